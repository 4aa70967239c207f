// Package report holds the plain types that the core prints with --format json and the app reads.
//
// A command prints its result as one JSON value on stdout. While it works it prints
// Progress lines on stderr. If it fails, it prints a Failure line there and exits with 1.
package report

import (
	"encoding/json/jsontext"
	"time"
)

// Progress is one step of long work. Total is 0 while it is unknown.
type Progress struct {
	Message string `json:"message"`
	Done    int64  `json:"done"`
	Total   int64  `json:"total"`
	// SecondsLeft is extrapolated from the rate so far. It is 0 while it is unknown.
	SecondsLeft int `json:"secondsLeft,omitzero"`
}

// Failure says why a command failed.
type Failure struct {
	Error string `json:"error"`
}

// Request is one HTTP request that a call made. It holds no header and no body.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	// Status is 0 if no response came.
	Status   int           `json:"status"`
	Bytes    int64         `json:"bytes"`
	Duration time.Duration `json:"duration"`
}

// Savings compares a call's answer with what SAP's plain responses would have cost, in o200k tokens.
type Savings struct {
	Before int `json:"before"`
	After  int `json:"after"`
	// Estimated marks a Before that includes fields which Syrup never asked for.
	Estimated bool `json:"estimated,omitzero"`
}

// Saved is how many tokens the model was spared. It is 0 without a Before.
func (s Savings) Saved() int {
	if s.Before == 0 {
		return 0
	}
	return s.Before - s.After
}

// Factor is how many times smaller the answer is. It is 0 without a Before.
func (s Savings) Factor() float64 {
	if s.After == 0 {
		return 0
	}
	return float64(s.Before) / float64(s.After)
}

// InspectKey in a tool call's _meta asks for an Inspection under the same key in the result's _meta.
// Such a call waits for slow work.
const InspectKey = "syrup/inspect"

// Inspection shows what lay behind an answer.
type Inspection struct {
	Savings
	// Plain is the start of what SAP sent.
	Plain    string    `json:"plain"`
	Requests []Request `json:"requests"`
	// System is the system that was read, or empty for a knowledge tool.
	System string `json:"system,omitempty"`
	// Table is the whole page of a data result, or nil.
	Table *Table `json:"table,omitzero"`
}

// ToolList is the result of `tools`.
type ToolList struct {
	Tools []Tool `json:"tools"`
	// Tokens is what the list takes of a model's window: the sum over its tools.
	Tokens int `json:"tokens"`
}

// Tool is one tool as a model sees it.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	InputSchema jsontext.Value `json:"inputSchema"`
	// Sources switch the tool on; any one of them is enough.
	Sources []string `json:"sources"`
	Tokens  int      `json:"tokens"`
	// Exportable marks a tool that `export` takes.
	Exportable bool `json:"exportable,omitzero"`
}

// Listening is the line that `serve --http` prints once it accepts calls.
type Listening struct {
	// URL is the MCP endpoint.
	URL string `json:"url"`
}

// Token is the result of `token`.
type Token struct {
	Token string `json:"token"`
}
