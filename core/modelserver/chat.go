package modelserver

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// Role is the author of a Message.
type Role string

// The message roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one entry of a conversation.
type Message struct {
	Role    Role
	Content string
	// ToolCalls are the calls that an assistant message requests.
	ToolCalls []ToolCall
	// ToolCallID identifies the call that a tool message answers.
	ToolCallID string
}

// ToolCall is a model's request to run a tool. Arguments is the model's text, which may be invalid JSON.
type ToolCall struct {
	ID        string
	Name      string
	Arguments string
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Schema      jsontext.Value
}

// ChatRequest is the input of one completion.
type ChatRequest struct {
	Model    string
	Messages []Message
	Tools    []Tool
	// MaxTokens bounds the reply. Temperature is the sampling temperature. Zero selects the server's default.
	MaxTokens   int
	Temperature float32
	Seed        *int
}

// Delta is a fragment of a streamed reply.
type Delta struct {
	Text string
	// Reasoning is a fragment of the model's chain of thought, which is not part of the reply.
	Reasoning string
}

// ChatResponse is a complete reply.
type ChatResponse struct {
	Message Message
	// Truncated is true if the reply ended at the token limit.
	Truncated bool
	// PromptTokens and CompletionTokens are the server's counts, or 0 if it reports none.
	PromptTokens     int
	CompletionTokens int
}

var errIncompleteStream = errors.New("the response stream ended before the reply was complete")

// StreamChat requests a completion, and calls onDelta for each fragment of text as it arrives.
func (c *Client) StreamChat(ctx context.Context, request ChatRequest, onDelta func(Delta)) (ChatResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, inferenceTimeout)
	defer cancel()
	stream, err := c.api.CreateChatCompletionStream(ctx, request.toWireFormat())
	if err != nil {
		return ChatResponse{}, c.classifyError(ctx, request.Model, err)
	}
	defer stream.Close()
	response, err := readStream(stream, onDelta)
	if err != nil {
		return ChatResponse{}, c.classifyError(ctx, request.Model, err)
	}
	return response, nil
}

func readStream(stream *openai.ChatCompletionStream, onDelta func(Delta)) (ChatResponse, error) {
	var response ChatResponse
	var text strings.Builder
	var calls toolCallAccumulator
	var finishReason openai.FinishReason
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return ChatResponse{}, err
		}
		if chunk.Usage != nil {
			response.PromptTokens = chunk.Usage.PromptTokens
			response.CompletionTokens = chunk.Usage.CompletionTokens
		}
		for _, choice := range chunk.Choices {
			finishReason = cmp.Or(choice.FinishReason, finishReason)
			text.WriteString(choice.Delta.Content)
			for _, fragment := range choice.Delta.ToolCalls {
				calls.add(fragment)
			}
			delta := Delta{Text: choice.Delta.Content, Reasoning: choice.Delta.ReasoningContent}
			if delta != (Delta{}) {
				onDelta(delta)
			}
		}
	}
	if finishReason == "" {
		return ChatResponse{}, errIncompleteStream
	}
	response.Message = Message{Role: RoleAssistant, Content: text.String(), ToolCalls: calls.calls}
	response.Truncated = finishReason == openai.FinishReasonLength
	return response, nil
}

// toolCallAccumulator joins the fragments of streamed tool calls.
type toolCallAccumulator struct {
	calls []ToolCall
	// positions maps a fragment's index to the position of its call in calls.
	positions map[int]int
}

func (a *toolCallAccumulator) add(fragment openai.ToolCall) {
	index := *cmp.Or(fragment.Index, new(0))
	position, found := a.positions[index]
	// Some servers give every call the index 0, so a new ID also starts a call.
	if !found || fragment.ID != "" && fragment.ID != a.calls[position].ID {
		if a.positions == nil {
			a.positions = map[int]int{}
		}
		position = len(a.calls)
		a.positions[index] = position
		a.calls = append(a.calls, ToolCall{ID: fragment.ID})
	}
	call := &a.calls[position]
	call.Name = cmp.Or(call.Name, fragment.Function.Name)
	call.Arguments += fragment.Function.Arguments
}

func (r ChatRequest) toWireFormat() openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{
		Model:         r.Model,
		MaxTokens:     r.MaxTokens, //nolint:staticcheck // Ollama and LM Studio document max_tokens only.
		Temperature:   r.Temperature,
		Seed:          r.Seed,
		StreamOptions: &openai.StreamOptions{IncludeUsage: true},
	}
	for _, message := range r.Messages {
		encoded := openai.ChatCompletionMessage{
			Role: string(message.Role), Content: message.Content, ToolCallID: message.ToolCallID,
		}
		for _, call := range message.ToolCalls {
			encoded.ToolCalls = append(encoded.ToolCalls, openai.ToolCall{
				ID: call.ID, Type: openai.ToolTypeFunction,
				Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
			})
		}
		request.Messages = append(request.Messages, encoded)
	}
	for _, tool := range r.Tools {
		request.Tools = append(request.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema},
		})
	}
	return request
}
