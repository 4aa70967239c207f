package harness

import (
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// ClientName is how a Client introduces itself, and so its name in the activity log.
const ClientName = "test-client"

// Client is an MCP client that is connected to a process over stdio.
type Client struct {
	t testing.TB
	// MCP is the client underneath, for what Call and Tools leave out.
	MCP     *client.Client
	Command *exec.Cmd
	// Close ends the input and waits for the process, whose log is then complete. The end of the test calls it too.
	Close func()
}

// Args are the arguments of a call.
type Args map[string]any

// Reply is the result of a call.
type Reply struct {
	// Text is the first block, and Remarks the second, if any.
	Text, Remarks string
	IsError       bool
}

// Serve starts syrup-mcp with the arguments and connects to it.
func (c *Core) Serve(args ...string) *Client {
	c.t.Helper()
	return Connect(c.t, c.Command(args...))
}

// Connect starts any command, such as one from a client's config file, and connects to it.
func Connect(t testing.TB, command *exec.Cmd) *Client {
	t.Helper()
	stdin, err := command.StdinPipe()
	must(t, err)
	stdout, err := command.StdoutPipe()
	must(t, err)
	if command.Stderr == nil {
		command.Stderr = t.Output()
	}
	must(t, command.Start())
	c := &Client{t: t, MCP: client.NewClient(transport.NewIO(stdout, stdin, nil)), Command: command}
	c.Close = sync.OnceFunc(func() {
		_ = c.MCP.Close()
		if err := command.Wait(); err != nil {
			t.Errorf("the server did not exit cleanly: %v", err)
		}
	})
	t.Cleanup(c.Close)
	must(t, c.MCP.Start(t.Context()))
	_, err = c.MCP.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: mcp.ProtocolVersion20251125,
		ClientInfo:      mcp.Implementation{Name: ClientName, Version: "1"},
	}})
	must(t, err)
	return c
}

// Tools returns the tool list.
func (c *Client) Tools() []mcp.Tool {
	c.t.Helper()
	list, err := c.MCP.ListTools(c.t.Context(), mcp.ListToolsRequest{})
	must(c.t, err)
	return list.Tools
}

// Call calls a tool. A protocol error fails the test.
func (c *Client) Call(tool string, args Args) Reply {
	c.t.Helper()
	result, err := c.MCP.CallTool(
		c.t.Context(),
		mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}},
	)
	must(c.t, err)
	var blocks []string
	for _, content := range result.Content {
		blocks = append(blocks, mcp.GetTextFromContent(content))
	}
	return Reply{Text: blocks[0], Remarks: strings.Join(blocks[1:], "\n"), IsError: result.IsError}
}

// Answer returns the text of a call, and fails the test if it is an error.
func (c *Client) Answer(tool string, args Args) string {
	c.t.Helper()
	reply := c.Call(tool, args)
	if reply.IsError {
		c.t.Fatalf("%s %v: %s", tool, args, reply.Text)
	}
	return reply.Text
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
