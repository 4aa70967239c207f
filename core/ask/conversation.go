// Package ask has a language model answer questions through MCP tools.
//
// It sends no system prompt, so a model sees what it would see in any MCP client: the tool list and the results.
package ask

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"syrup/core/modelserver"
	"syrup/core/report"
)

const (
	// DefaultContextWindow is assumed if the server does not report the model's context length.
	DefaultContextWindow = 8192
	// maxSteps bounds the model's replies to one question, and maxCallsPerStep the tool calls in one reply.
	maxSteps        = 8
	maxCallsPerStep = 6
)

// ErrStepLimit is returned if the model still calls tools in its last permitted reply.
var ErrStepLimit = fmt.Errorf(
	"The model gave no answer in %d steps. Ask one thing at a time, or load a larger model.", maxSteps)

// The values of report.AskAnswer.Warnings.
const (
	warningNoCall    = "The model called no tool, so this answer is not based on SAP data."
	warningAllFailed = "Every tool call failed, so this answer is not based on SAP data."
	warningTruncated = "The answer was cut off at the token limit."
	warningEmpty     = "The model returned an empty answer."
	warningCompacted = "Earlier results were removed from the conversation to fit the model's context window."
)

// Toolset lists and runs tools.
type Toolset interface {
	ListTools(ctx context.Context) ([]modelserver.Tool, error)
	// CallTool returns call with its result. A failure is a result with IsError set, which the model may correct.
	CallTool(ctx context.Context, call report.AskCall, onProgress func(report.Progress)) report.AskCall
}

// Model is a chat model and the parameters of its requests.
type Model struct {
	Client *modelserver.Client
	Name   string
	// ContextWindow is the context length in tokens.
	ContextWindow int
	// MaxReplyTokens bounds one reply. Zero allows the rest of the context window.
	MaxReplyTokens int
	// Temperature and Seed are passed to the server. Their zero values select its defaults.
	Temperature float32
	Seed        *int
}

// SelectModel connects to a server and selects the chat model called name, or the most suitable one if name is empty.
func SelectModel(ctx context.Context, options modelserver.Options, name string) (Model, error) {
	client, err := modelserver.Connect(ctx, options, modelserver.KindChat)
	if err != nil {
		return Model{}, err
	}
	model, err := client.SelectModel(ctx, name, modelserver.KindChat)
	if err != nil {
		return Model{}, err
	}
	if model.ToolsUnsupported || model.Kind != modelserver.KindChat {
		return Model{}, &modelserver.Error{Code: modelserver.CodeToolsUnsupported, URL: client.URL(), Model: model.Name}
	}
	return Model{Client: client, Name: model.Name, ContextWindow: cmp.Or(model.ContextWindow, DefaultContextWindow)}, nil
}

// DescribeFailure converts an error of this package or of package modelserver to its JSON form.
func DescribeFailure(err error) *report.AskFailure {
	failure := &report.AskFailure{Error: err.Error()}
	if serverError, ok := errors.AsType[*modelserver.Error](err); ok {
		failure.Code = string(serverError.Code)
		failure.Host = serverError.Host
	} else if errors.Is(err, ErrStepLimit) {
		failure.Code = "stepLimit"
	}
	return failure
}

// Conversation is a sequence of questions that share one history. It is not safe for concurrent use.
type Conversation struct {
	toolset Toolset
	history history
	// knownValues are the numbers in the questions and results so far, including those removed from history.
	knownValues []float64
	// hasResult is true once a tool call has succeeded.
	hasResult bool
}

// NewConversation returns an empty conversation.
func NewConversation(toolset Toolset) *Conversation { return &Conversation{toolset: toolset} }

// Ask has model answer question, and passes every event before the final one to emit.
// After an error the conversation is unchanged, and the returned answer holds only the counts so far.
func (c *Conversation) Ask(
	ctx context.Context, model Model, question string, emit func(report.AskEvent),
) (report.AskAnswer, error) {
	tools, err := c.toolset.ListTools(ctx)
	if err != nil {
		return report.AskAnswer{}, err
	}
	emit(report.AskEvent{Type: report.AskStarted, URL: model.Client.URL(), Model: model.Name})
	current := &turn{Conversation: *c, model: model, tools: tools, emit: emit}
	current.history = append(slices.Clone(c.history), modelserver.Message{Role: modelserver.RoleUser, Content: question})
	current.knownValues = slices.Concat(c.knownValues, ExtractValues(question+" "+time.Now().Format(time.DateOnly)))
	current.answer.ContextWindow = model.ContextWindow
	if err := current.run(ctx); err != nil {
		return current.answer, err
	}
	*c = current.Conversation
	return current.answer, nil
}

// turn is the state of one question. It changes a copy of the conversation.
type turn struct {
	Conversation
	model  Model
	tools  []modelserver.Tool
	emit   func(report.AskEvent)
	answer report.AskAnswer
}

func (t *turn) run(ctx context.Context) error {
	for step := 1; ; step++ {
		response, err := t.requestReply(ctx)
		switch {
		case err != nil:
			return err
		// The arguments of a truncated call are incomplete, so it is not run.
		case len(response.Message.ToolCalls) == 0 || response.Truncated:
			t.finishAnswer(response)
			return nil
		case step == maxSteps:
			return ErrStepLimit
		}
		if err := t.runCalls(ctx, response.Message); err != nil {
			return err
		}
	}
}

func (t *turn) requestReply(ctx context.Context) (modelserver.ChatResponse, error) {
	// Some servers silently truncate a prompt that is too long, so the limit is enforced here.
	toolTokens := estimateToolTokens(t.tools)
	budget := t.model.ContextWindow - toolTokens - minReplyTokens
	if t.history.compact(budget) {
		t.addWarning(warningCompacted)
	}
	historyTokens := t.history.estimateTokens()
	if historyTokens > budget {
		return modelserver.ChatResponse{}, &modelserver.Error{Code: modelserver.CodeContextExceeded, Model: t.model.Name}
	}
	freeTokens := t.model.ContextWindow - toolTokens - historyTokens
	response, err := t.model.Client.StreamChat(ctx, modelserver.ChatRequest{
		Model: t.model.Name, Messages: t.history, Tools: t.tools, Temperature: t.model.Temperature, Seed: t.model.Seed,
		MaxTokens: min(freeTokens, cmp.Or(t.model.MaxReplyTokens, freeTokens)),
	}, t.emitDelta)
	t.answer.PromptTokens += response.PromptTokens
	t.answer.CompletionTokens += response.CompletionTokens
	t.answer.ContextTokens = cmp.Or(response.PromptTokens+response.CompletionTokens, toolTokens+historyTokens)
	return response, err
}

func (t *turn) emitDelta(delta modelserver.Delta) {
	if delta.Reasoning != "" {
		t.emit(report.AskEvent{Type: report.AskReasoning, Text: delta.Reasoning})
	}
	if delta.Text != "" {
		t.emit(report.AskEvent{Type: report.AskText, Text: delta.Text})
	}
}

func (t *turn) runCalls(ctx context.Context, reply modelserver.Message) error {
	reply.Content = removeReasoning(reply.Content)
	reply.ToolCalls = reply.ToolCalls[:min(len(reply.ToolCalls), maxCallsPerStep)]
	messages := []modelserver.Message{reply}
	for i := range reply.ToolCalls {
		request := &reply.ToolCalls[i]
		call := report.AskCall{Tool: request.Name, Arguments: cmp.Or(strings.TrimSpace(request.Arguments), "{}")}
		t.emit(report.AskEvent{Type: report.AskCallStarted, Call: new(call)})
		call = t.toolset.CallTool(ctx, call, func(progress report.Progress) {
			t.emit(report.AskEvent{Type: report.AskProgress, Progress: &progress})
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.emit(report.AskEvent{Type: report.AskCallFinished, Call: &call})
		t.answer.CallCount++
		t.hasResult = t.hasResult || !call.IsError
		// An error message repeats the model's own arguments, which verify nothing.
		if !call.IsError {
			t.knownValues = append(t.knownValues, ExtractValues(call.Text)...)
		}
		request.ID = cmp.Or(request.ID, fmt.Sprintf("call%05d", len(t.history)+i))
		// Servers reject a history in which the arguments of a call are not a JSON object.
		if arguments := jsontext.Value(request.Arguments); arguments.Kind() != '{' || !arguments.IsValid() {
			request.Arguments = "{}"
		}
		messages = append(messages, modelserver.Message{
			Role: modelserver.RoleTool, Content: call.Text, ToolCallID: request.ID,
		})
	}
	t.history = append(t.history, messages...)
	return nil
}

func (t *turn) finishAnswer(response modelserver.ChatResponse) {
	text := removeReasoning(response.Message.Content)
	t.answer.Text = text
	t.answer.UnverifiedFigures = findUnverifiedFigures(text, t.knownValues)
	switch {
	case response.Truncated:
		t.addWarning(warningTruncated)
	case text == "":
		t.addWarning(warningEmpty)
	}
	switch {
	case t.hasResult:
	case t.answer.CallCount == 0:
		t.addWarning(warningNoCall)
	default:
		t.addWarning(warningAllFailed)
	}
	// Servers reject an assistant message that has neither content nor calls.
	t.history = append(t.history, modelserver.Message{Role: modelserver.RoleAssistant, Content: cmp.Or(text, "…")})
}

func (t *turn) addWarning(warning string) {
	if !slices.Contains(t.answer.Warnings, warning) {
		t.answer.Warnings = append(t.answer.Warnings, warning)
	}
}

// removeReasoning drops the chain of thought that some servers leave at the start of a reply.
func removeReasoning(text string) string {
	if _, answer, found := strings.Cut(text, "</think>"); found {
		return strings.TrimSpace(answer)
	}
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "<think>") {
		return ""
	}
	return text
}
