package coreclient

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"syrup/core/activity"
	"syrup/core/report"
	"syrup/core/version"
)

const startTimeout = 20 * time.Second

// Session is a core that answers MCP on stdio.
type Session struct {
	client  *mcpclient.Client
	exited  chan struct{}
	exitErr error

	callCount atomic.Int64
	// observers maps the progress token of each running call to its ProgressFunc.
	observers sync.Map
}

// Serve starts a core that lives until ctx ends. It is pinned to system, unless that is empty.
func (c Client) Serve(ctx context.Context, system string, flags ...string) (*Session, error) {
	args := append([]string{"serve"}, flags...)
	if system != "" {
		args = append(args, "--system="+system)
	}
	running, err := c.start(ctx, nil, args...)
	if err != nil {
		return nil, err
	}
	s := &Session{
		client: mcpclient.NewClient(transport.NewIO(running.stdout, running.stdin, nil)),
		exited: make(chan struct{}),
	}
	go func() {
		s.exitErr = running.stderr.explainExit(running.Wait())
		_ = s.client.Close()
		close(s.exited)
	}()
	s.client.OnNotification(s.forwardProgress)

	handshake, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err = s.client.Start(ctx); err == nil {
		_, err = s.client.Initialize(handshake, mcp.InitializeRequest{Params: mcp.InitializeParams{
			ClientInfo: mcp.Implementation{Name: activity.ClientApp, Version: version.Number},
		}})
	}
	if err == nil {
		return s, nil
	}
	_ = running.Process.Kill()
	if exitErr := s.Wait(); handshake.Err() == nil {
		return nil, exitErr
	}
	return nil, errors.New("syrup-mcp does not answer.")
}

// Wait returns when the core has ended, and says why it did.
func (s *Session) Wait() error {
	<-s.exited
	return s.exitErr
}

// Reply is what a model would be told, and what lay behind it.
type Reply struct {
	Text    string
	IsError bool
	report.Inspection
}

// Call runs a tool and waits for slow work.
func (s *Session) Call(ctx context.Context, call report.Call, onProgress ProgressFunc) (Reply, error) {
	progressToken := strconv.FormatInt(s.callCount.Add(1), 10)
	s.observers.Store(progressToken, onProgress)
	defer s.observers.Delete(progressToken)
	response, err := s.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{
		Name: call.Tool, Arguments: call.Arguments,
		Meta: &mcp.Meta{ProgressToken: progressToken, AdditionalFields: map[string]any{report.InspectKey: true}},
	}})
	if err != nil {
		return Reply{}, fmt.Errorf("The call got no answer (%w). Run it again.", err)
	}
	reply := Reply{IsError: response.IsError}
	for _, content := range response.Content {
		reply.Text += mcp.GetTextFromContent(content)
	}
	if response.Meta != nil {
		reply.Inspection, err = decodeUntyped[report.Inspection](response.Meta.AdditionalFields[report.InspectKey])
	}
	return reply, err
}

// Field is one row of the JSON answer of list-entity-fields.
type Field struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	Type  string `json:"type"`
	Codes string `json:"codes"`
}

// ListFields returns all fields of entity on system, or on the one in use if system is empty.
func (c Client) ListFields(
	ctx context.Context, system, entity string, onProgress ProgressFunc,
) (fields []Field, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	session, err := c.Serve(ctx, system, "--format=json", "--max-tokens=1000000")
	if err != nil {
		return nil, err
	}
	call := report.Call{Tool: "list-entity-fields", Arguments: map[string]string{"entity": entity}}
	reply, err := session.Call(ctx, call, onProgress)
	if err != nil || reply.IsError {
		return nil, cmp.Or(err, errors.New(reply.Text))
	}
	// Remarks follow the array.
	err = json.UnmarshalDecode(jsontext.NewDecoder(strings.NewReader(reply.Text)), &fields)
	return fields, err
}

func (s *Session) forwardProgress(notification mcp.JSONRPCNotification) {
	progressToken, _ := notification.Params.AdditionalFields["progressToken"].(string)
	step, err := decodeUntyped[report.Progress](notification.Params.Meta[report.InspectKey])
	if observer, found := s.observers.Load(progressToken); found && err == nil {
		observer.(ProgressFunc)(step)
	}
}

// decodeUntyped gives a type to JSON that the protocol library decoded without one.
func decodeUntyped[T any](untyped any) (typed T, err error) {
	data, err := json.Marshal(untyped, report.JSONOptions)
	if err != nil {
		return typed, err
	}
	err = json.Unmarshal(data, &typed, report.JSONOptions)
	return typed, err
}
