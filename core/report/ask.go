package report

// ModelList is the result of `ask --list-models`, and of `ask --save` without a question.
type ModelList struct {
	// URL is the base URL of the server.
	URL string `json:"url"`
	// Models are the chat models, the most suitable first.
	Models []Model `json:"models"`
	// Selected is the name of the model that `ask` would use. It is empty if the server lacks the saved model.
	Selected string `json:"selected"`
}

// Model is a chat model of a model server.
type Model struct {
	Name string `json:"name"`
	// Loaded is true if the server reports that the model is in memory.
	Loaded bool `json:"loaded,omitzero"`
	// ContextWindow is the context length in tokens, or 0 if it is unknown.
	ContextWindow int `json:"contextWindow,omitzero"`
	// ToolsUnsupported is true if the server reports that the model cannot call tools.
	ToolsUnsupported bool `json:"toolsUnsupported,omitzero"`
}

// AskInput is one line on the stdin of `ask --interactive --format json`. Exactly one field is set.
type AskInput struct {
	// Question continues the conversation. It is queued while an earlier question is being answered.
	Question string `json:"question,omitzero"`
	// Cancel stops the question that is being answered. The conversation remains.
	Cancel bool `json:"cancel,omitzero"`
	// Reset clears the conversation.
	Reset bool `json:"reset,omitzero"`
}

// AskEventType identifies the fields of an AskEvent that are set.
type AskEventType string

// The event types. Each question ends with exactly one of AskAnswered, AskCancelled and AskFailed.
const (
	// AskStarted has URL and Model. It is the first event of a question once a model has been selected.
	AskStarted AskEventType = "started"
	// AskReasoning has Text, a fragment of the model's chain of thought.
	AskReasoning AskEventType = "reasoning"
	// AskText has Text, a fragment of the model's words.
	AskText AskEventType = "text"
	// AskCallStarted has Call, without its result. Text that preceded it is not part of the answer.
	AskCallStarted AskEventType = "callStarted"
	// AskProgress has Progress, of the running call.
	AskProgress AskEventType = "progress"
	// AskCallFinished has Call, with its result.
	AskCallFinished AskEventType = "callFinished"
	// AskAnswered has Answer.
	AskAnswered AskEventType = "answered"
	// AskCancelled has no other field.
	AskCancelled AskEventType = "cancelled"
	// AskFailed has Failure.
	AskFailed AskEventType = "failed"
)

// AskEvent is one line on the stdout of `ask --format json`.
type AskEvent struct {
	Type     AskEventType `json:"type"`
	URL      string       `json:"url,omitzero"`
	Model    string       `json:"model,omitzero"`
	Text     string       `json:"text,omitzero"`
	Call     *AskCall     `json:"call,omitzero"`
	Progress *Progress    `json:"progress,omitzero"`
	Answer   *AskAnswer   `json:"answer,omitzero"`
	Failure  *AskFailure  `json:"failure,omitzero"`
}

// AskCall is a tool call that the model made.
type AskCall struct {
	// Tool is the tool's name, and Arguments the model's JSON text, which may be invalid.
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	// Text is the result that the model received. If IsError is true, it is the error message.
	Text    string `json:"text,omitzero"`
	IsError bool   `json:"isError,omitzero"`
	// Inspection has the result of a data tool as a table, and the requests behind it.
	Inspection *Inspection `json:"inspection,omitzero"`
}

// AskAnswer is the model's final reply to a question.
type AskAnswer struct {
	Text string `json:"text"`
	// UnverifiedFigures are the numbers in Text, as written there, that occur in no result and no question.
	UnverifiedFigures []string `json:"unverifiedFigures,omitempty"`
	// Warnings are sentences for the user, such as that the model called no tool or that its reply was cut off.
	Warnings  []string `json:"warnings,omitempty"`
	CallCount int      `json:"callCount"`
	// PromptTokens and CompletionTokens are sums over the question's requests, as counted by the server.
	PromptTokens     int `json:"promptTokens"`
	CompletionTokens int `json:"completionTokens"`
	// ContextTokens is how much of ContextWindow the conversation occupies after the answer.
	ContextTokens int `json:"contextTokens"`
	ContextWindow int `json:"contextWindow"`
}

// AskFailure says why `ask` failed. On stderr it takes the place of Failure, whose field it includes.
type AskFailure struct {
	// Error is a message that names the fix.
	Error string `json:"error"`
	// Code is empty or one of: invalidUrl, hostNotAllowed, noServer, unauthorized, noModel, unknownModel,
	// toolsUnsupported, contextExceeded, timeout, requestFailed, stepLimit.
	Code string `json:"code,omitzero"`
	// Host is the host to allow if Code is hostNotAllowed.
	Host string `json:"host,omitzero"`
}
