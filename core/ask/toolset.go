package ask

import (
	"context"
	"encoding/json/jsontext"

	"syrup/core/activity"
	"syrup/core/modelserver"
	"syrup/core/report"
	"syrup/core/server"
)

// ServerToolset runs Syrup's tools in this process, by the call path that MCP clients use.
type ServerToolset struct{ Server *server.Server }

// ListTools returns the tools of the sources that are enabled.
func (s ServerToolset) ListTools(context.Context) ([]modelserver.Tool, error) {
	var list []modelserver.Tool
	for _, tool := range s.Server.ListTools() {
		list = append(list, modelserver.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema()})
	}
	return list, nil
}

// CallTool waits for slow work, where an MCP client would be told to repeat the call.
func (s ServerToolset) CallTool(
	ctx context.Context, call report.AskCall, onProgress func(report.Progress),
) report.AskCall {
	result := s.Server.Call(ctx, server.Request{
		Client: activity.ClientAsk, Tool: call.Tool, Arguments: jsontext.Value(call.Arguments),
		Wait: true, OnProgress: onProgress,
	})
	call.Text = result.Body
	call.Inspection = new(result.Inspection())
	if result.Err != nil {
		call.Text = result.Err.Error()
		call.IsError = true
	}
	return call
}
