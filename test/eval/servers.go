package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os/exec"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"syrup/core/modelserver"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

// mcpToolset is the union of the tools of some MCP servers, which it reaches over stdio.
type mcpToolset struct {
	clients []*client.Client
	tools   []modelserver.Tool
	owners  map[string]*client.Client
}

// startServers starts each command with home as its user directory. The demo's address replaces {host} in a command,
// and is also in SAP_HOST.
func startServers(ctx context.Context, commands [][]string, demoURL, home string) (*mcpToolset, error) {
	environment := append(harness.Stripped(home), "SAP_HOST="+demoURL, "SAP_USER=eval", "SAP_PASS=eval")
	toolset := &mcpToolset{owners: map[string]*client.Client{}}
	for _, words := range commands {
		var args []string
		for _, word := range words[1:] {
			args = append(args, strings.ReplaceAll(word, "{host}", demoURL))
		}
		if err := toolset.addServer(ctx, words[0], args, environment); err != nil {
			toolset.stopServers()
			return nil, fmt.Errorf("starting %s: %w", words[0], err)
		}
	}
	return toolset, nil
}

func (t *mcpToolset) addServer(ctx context.Context, program string, args, environment []string) error {
	// The library's own command would inherit this process's environment, with any SAP_* variables of a real system.
	newCommand := func(ctx context.Context, _ string, _, _ []string) (*exec.Cmd, error) {
		command := exec.CommandContext(ctx, program, args...)
		command.Env = environment
		return command, nil
	}
	server, err := client.NewStdioMCPClientWithOptions(program, nil, args, transport.WithCommandFunc(newCommand))
	if err != nil {
		return err
	}
	t.clients = append(t.clients, server)
	if _, err := server.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: mcp.ProtocolVersion20251125, ClientInfo: mcp.Implementation{Name: "syrup-eval", Version: "1"},
	}}); err != nil {
		return err
	}
	// The typed ListTools would reorder the properties of each schema, and so change the prompt.
	response, err := server.GetTransport().SendRequest(ctx, transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId("tools"), Method: string(mcp.MethodToolsList),
	})
	if err != nil {
		return err
	}
	var list struct {
		Tools []report.Tool `json:"tools"`
	}
	if err := json.Unmarshal(response.Result, &list); err != nil {
		return fmt.Errorf("decoding tools/list: %w", err)
	}
	for _, tool := range list.Tools {
		t.tools = append(t.tools, modelserver.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.InputSchema})
		t.owners[tool.Name] = server
	}
	return nil
}

func (t *mcpToolset) stopServers() {
	for _, server := range t.clients {
		_ = server.Close() // The exit code of a server does not affect the scores.
	}
}

func (t *mcpToolset) ListTools(context.Context) ([]modelserver.Tool, error) { return t.tools, nil }

func (t *mcpToolset) CallTool(ctx context.Context, call report.AskCall, _ func(report.Progress)) report.AskCall {
	server, isListed := t.owners[call.Tool]
	if !isListed {
		server = t.clients[0]
	}
	result, err := server.CallTool(ctx, mcp.CallToolRequest{
		Params: mcp.CallToolParams{Name: call.Tool, Arguments: jsontext.Value(call.Arguments)},
	})
	if err != nil {
		call.Text = err.Error()
		call.IsError = true
		return call
	}
	var blocks []string
	for _, content := range result.Content {
		blocks = append(blocks, mcp.GetTextFromContent(content))
	}
	call.Text = strings.Join(blocks, "\n")
	call.IsError = result.IsError
	return call
}
