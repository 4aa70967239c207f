// Command syrup-mcp is Syrup's MCP server and command line.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	_ "syrup/cmd/syrup-mcp/internal/gcpolicy"
	"syrup/core/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	code := cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
