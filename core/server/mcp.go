package server

import (
	"cmp"
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"syrup/core/report"
	"syrup/core/version"
)

const (
	// dispatcher is the one tool that mcp-go knows. Every call is renamed to it, so that Call alone deals with names.
	dispatcher = "dispatch"
	// watchInterval is how soon a client hears of a change in the settings between its calls.
	watchInterval = time.Second
)

// protocol returns an MCP server that follows the settings until ctx ends.
func (s *Server) protocol(
	ctx context.Context, hooks *mcpserver.Hooks, options ...mcpserver.ServerOption,
) *mcpserver.MCPServer {
	hooks.AddBeforeCallTool(func(_ context.Context, _ any, request *mcp.CallToolRequest) {
		request.Header.Set(mcp.HeaderName, request.Params.Name)
		request.Params.Name = dispatcher
	})
	hooks.AddAfterListTools(func(_ context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		result.Tools = s.describeTools()
	})
	protocol := mcpserver.NewMCPServer("syrup", version.Number,
		append(options, mcpserver.WithTitle("Syrup"),
			mcpserver.WithToolCapabilities(true), mcpserver.WithHooks(hooks))...)
	protocol.AddTool(mcp.NewTool(dispatcher), s.dispatch)
	go s.watch(ctx, protocol, s.fingerprintTools())
	return protocol
}

func (s *Server) describeTools() []mcp.Tool {
	described := []mcp.Tool{}
	for _, tool := range s.ListTools() {
		described = append(described, mcp.Tool{
			Name:           tool.Name,
			Description:    tool.Description,
			RawInputSchema: tool.Schema(),
			Annotations: mcp.ToolAnnotation{
				ReadOnlyHint: new(!tool.WritesFiles), IdempotentHint: new(!tool.WritesFiles),
				DestructiveHint: new(false), OpenWorldHint: new(true),
			},
		})
	}
	return described
}

// fingerprintTools changes whenever the tool list does. A schema may hold today's date.
func (s *Server) fingerprintTools() string {
	return time.Now().Format(time.DateOnly) + names(s.ListTools())
}

// watch tells clients when the tool list changes.
func (s *Server) watch(ctx context.Context, protocol *mcpserver.MCPServer, fingerprint string) {
	for tick := time.Tick(watchInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if current := s.fingerprintTools(); current != fingerprint {
			fingerprint = current
			protocol.SendNotificationToAllClients(mcp.MethodNotificationToolsListChanged, nil)
		}
	}
}

func (s *Server) dispatch(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	meta := cmp.Or(call.Params.Meta, &mcp.Meta{})
	_, isInspected := meta.AdditionalFields[report.InspectKey]
	result := s.Call(ctx, Request{
		Client:     clientName(ctx, call),
		Tool:       call.Header.Get(mcp.HeaderName),
		Arguments:  call.Params.RawArguments,
		Wait:       isInspected,
		OnProgress: progressNotifier(ctx, meta.ProgressToken),
	})
	var reply *mcp.CallToolResult
	switch {
	case result.unknownTool:
		return nil, mcpserver.NewHandlerError(invalidParams{result.Err})
	case result.Err != nil:
		reply = mcp.NewToolResultError(result.Err.Error())
	default:
		reply = mcp.NewToolResultText(result.Body)
		if result.Remarks != "" {
			reply.Content = append(reply.Content, mcp.NewTextContent(result.Remarks))
		}
	}
	if isInspected {
		reply.Meta = mcp.NewMetaFromMap(map[string]any{report.InspectKey: result.Inspection()})
	}
	return reply, nil
}

// Inspection returns what lay behind the answer. It counts tokens, so it is slow.
func (r Result) Inspection() report.Inspection {
	inspection := report.Inspection{Savings: r.Savings(), System: r.system}
	if r.Table != nil {
		inspection.Table = r.Table()
	}
	if r.meter != nil {
		inspection.Plain, inspection.Requests = r.meter.Plain(), r.meter.Requests()
	}
	return inspection
}

// progressNotifier reports the seconds waited,
// since the protocol wants a figure that only rises and a call has several steps.
func progressNotifier(ctx context.Context, token mcp.ProgressToken) func(report.Progress) {
	if token == nil {
		return nil
	}
	started := time.Now()
	return func(step report.Progress) {
		// A client that has stopped reading loses only the notice.
		_ = mcpserver.ServerFromContext(ctx).SendNotificationToClient(ctx,
			string(mcp.MethodNotificationProgress), map[string]any{
				"progressToken": token, "progress": time.Since(started).Seconds(), "message": DescribeProgress(step),
				"_meta": map[string]any{report.InspectKey: step},
			})
	}
}

func clientName(ctx context.Context, call mcp.CallToolRequest) string {
	var info mcp.Implementation
	if session, known := mcpserver.ClientSessionFromContext(ctx).(mcpserver.SessionWithClientInfo); known {
		info = session.GetClientInfo()
	}
	return cmp.Or(info.Title, info.Name, clientOfSession(call.Header.Get(mcpserver.HeaderKeySessionID)),
		call.Header.Get("User-Agent"), "unknown")
}

// invalidParams is the protocol error that the specification asks for when a tool is unknown.
type invalidParams struct{ error }

func (e invalidParams) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{Error: mcp.JSONRPCErrorDetails{Code: mcp.INVALID_PARAMS, Message: e.Error()}}
}
