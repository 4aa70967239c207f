package ask

import (
	"slices"

	"syrup/core/modelserver"
	"syrup/core/tokens"
)

// Token estimates for the parts of a prompt that only the server's chat template knows.
const (
	messageOverheadTokens = 12
	toolOverheadTokens    = 20
	toolPreambleTokens    = 120
	// minReplyTokens is the part of the context window that is reserved for a reply.
	minReplyTokens = 512
)

const removedResult = "This result was removed to fit the context window. Repeat the call to read it again."

// history is the list of messages that is sent to the model. It starts with a user message.
type history []modelserver.Message

func (h history) estimateTokens() int {
	total := 0
	for _, message := range h {
		total += messageOverheadTokens + tokens.Cost(message.Content)
		for _, call := range message.ToolCalls {
			total += messageOverheadTokens + tokens.Cost(call.Name+call.Arguments)
		}
	}
	return total
}

func estimateToolTokens(tools []modelserver.Tool) int {
	total := toolPreambleTokens
	for _, tool := range tools {
		total += toolOverheadTokens + tokens.Cost(tool.Name+tool.Description+string(tool.Schema))
	}
	return total
}

// compact removes content until the history fits budget or nothing more can be removed, and reports whether it did.
func (h *history) compact(budget int) (changed bool) {
	for h.estimateTokens() > budget && (h.removeOldestResult() || h.removeOldestTurn()) {
		changed = true
	}
	return changed
}

// removeOldestResult keeps the call, from which a follow-up question is derived, and keeps unread results.
func (h history) removeOldestResult() bool {
	readCount := len(h)
	for readCount > 0 && h[readCount-1].Role == modelserver.RoleTool {
		readCount--
	}
	index := slices.IndexFunc(h[:readCount], func(message modelserver.Message) bool {
		return message.Role == modelserver.RoleTool && len(message.Content) > len(removedResult)
	})
	if index >= 0 {
		h[index].Content = removedResult
	}
	return index >= 0
}

// removeOldestTurn removes the first question with its replies, unless it is the current one.
func (h *history) removeOldestTurn() bool {
	index := slices.IndexFunc((*h)[1:], func(message modelserver.Message) bool {
		return message.Role == modelserver.RoleUser
	})
	if index >= 0 {
		*h = (*h)[1+index:]
	}
	return index >= 0
}
