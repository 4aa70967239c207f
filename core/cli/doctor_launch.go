package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/net/http/httpproxy"

	"syrup/core/clients"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/version"
)

const launchTimeout = 15 * time.Second

// testLaunch starts the command that registration writes, with the few variables that clients pass on.
func (p *program) testLaunch(ctx context.Context, saved settings.Settings, system settings.System) report.Stage {
	stage := report.Stage{Name: "Launch as a client", Outcome: report.Failed}
	core, err := clients.FindCore()
	if err != nil {
		stage.Detail = err.Error()
		return stage
	}
	entry := clients.NewEntry(core, p.home, clients.Options{System: p.system, EnvFile: p.environment.File()})
	count, err := countLaunchedTools(ctx, entry)
	if err != nil {
		stage.Detail = fmt.Sprintf("%s did not list its tools (%v).", core, err)
		stage.Fix = "Check that security software lets it start, or install Syrup again."
		return stage
	}
	stage.Outcome, stage.Detail = report.Passed, fmt.Sprintf("%d tools listed", count)
	if lost := p.listLostVariables(system); len(lost) > 0 {
		stage.Outcome = report.Warning
		stage.Detail += ", but clients will not pass on " + strings.Join(lost, ", ") + "."
		stage.Fix = "Save the system with `syrup-mcp system add`, or register with --env-file."
		if strings.HasPrefix(lost[0], "KRB5") {
			stage.Fix = "Keep the ticket in /tmp/krb5cc_UID and the configuration in /etc/krb5.conf."
		}
	} else if saved.Paused {
		stage.Outcome = report.Warning
		stage.Detail += ", but access is paused."
		stage.Fix = "Resume it in the tray menu, or run `syrup-mcp resume`."
	}
	return stage
}

// listLostVariables names what this test took from its own environment.
func (p *program) listLostVariables(system settings.System) []string {
	if system.IsDemo() || system.URL == "" {
		return nil
	}
	names := slices.Clone(settings.SystemVariables)
	if system.Logon == settings.LogonKerberos {
		names = append(names, "KRB5CCNAME", "KRB5_CONFIG")
	}
	lost := slices.DeleteFunc(names, func(name string) bool { return os.Getenv(name) == "" || p.environment.InFile(name) })
	if system.Proxy == "" && system.ProxyBy(httpproxy.FromEnvironment()) != "" {
		lost = append(lost, "the proxy variables")
	}
	return lost
}

func countLaunchedTools(ctx context.Context, entry clients.Entry) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	launched, err := client.NewStdioMCPClientWithOptions(entry.Command, nil, entry.Args,
		transport.WithCommandFunc(func(_ context.Context, command string, _, args []string) (*exec.Cmd, error) {
			process := exec.CommandContext(ctx, command, args...)
			process.Env = buildStrippedEnvironment(entry.Env)
			process.Dir = os.TempDir()
			return process, nil
		}))
	if err != nil {
		return 0, err
	}
	defer launched.Close()
	clientInfo := mcp.Implementation{Name: "Syrup doctor", Version: version.Number}
	hello := mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: clientInfo}}
	if _, err := launched.Initialize(ctx, hello); err != nil {
		return 0, err
	}
	listed, err := launched.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return 0, err
	}
	if len(listed.Tools) == 0 {
		return 0, errors.New("the list is empty")
	}
	return len(listed.Tools), nil
}

// buildStrippedEnvironment returns what the official MCP SDKs give a server.
func buildStrippedEnvironment(registered map[string]string) []string {
	kept := "HOME LOGNAME PATH SHELL TERM USER"
	if runtime.GOOS == "windows" {
		kept = "APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PROCESSOR_ARCHITECTURE " +
			"SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE"
	}
	variables := []string{}
	for name := range strings.FieldsSeq(kept) {
		if value, found := os.LookupEnv(name); found {
			variables = append(variables, name+"="+value)
		}
	}
	for name, value := range registered {
		variables = append(variables, name+"="+value)
	}
	return variables
}
