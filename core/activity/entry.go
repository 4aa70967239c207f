// Package activity is the log of tool calls that every core writes and the app reads.
// It holds no response body and no secret.
package activity

import (
	"time"

	"syrup/core/problem"
	"syrup/core/report"
)

// The client names of Syrup's own calls.
const (
	// ClientApp runs the calls that a user picks in the app.
	ClientApp = "Syrup"
	// ClientTerminal runs `call` and `export`.
	ClientTerminal = "terminal"
	// ClientAsk runs the calls of the model behind `ask`.
	ClientAsk = "Syrup Ask"
)

// Outcome is how a call ended.
type Outcome string

// The outcomes of a call. An unfinished call ran past its time limit, and its work went on.
const (
	Answered     Outcome = "answered"
	Failed       Outcome = "failed"
	LogonRefused Outcome = "logon-refused"
	Cancelled    Outcome = "cancelled"
	Unfinished   Outcome = "unfinished"
)

// IsError reports whether the call failed, at the logon or later.
func (o Outcome) IsError() bool { return o == Failed || o == LogonRefused }

// Entry is one tool call.
type Entry struct {
	// ID is given by the log.
	ID     int64     `json:"id"`
	Time   time.Time `json:"time"`
	Client string    `json:"client"`
	// System is empty for a call that reads no SAP system.
	System string `json:"system,omitempty"`
	Tool   string `json:"tool"`
	// Arguments is the JSON object that the client sent, cut if it is very long.
	Arguments string  `json:"arguments"`
	Outcome   Outcome `json:"outcome"`
	// Error is what the client was told in place of an answer.
	Error string `json:"error,omitempty"`
	// Fault classifies Error. Only the latest of each system is stored, in its Contact.
	Fault    problem.Kind  `json:"-"`
	Duration time.Duration `json:"duration"`
	// Requests are the first of the call's RequestCount requests.
	Requests     []report.Request `json:"requests,omitempty"`
	RequestCount int              `json:"requestCount"`
	// Before is 0 for a call that has nothing to compare with, such as a failed one.
	report.Savings
}

// Filter chooses entries. Its zero value chooses all.
type Filter struct {
	Client, Tool, System string
	// ErrorsOnly chooses the calls that failed.
	ErrorsOnly bool
	// Text is looked for, in any letter case, in the client, system, tool, arguments and error.
	Text string
	// Offset skips the newest matches. A Limit of 0 means no limit.
	Offset, Limit int
}

// Totals sums calls. Before and After cover only the calls that have a Before.
type Totals struct {
	Calls  int `json:"calls"`
	Errors int `json:"errors"`
	report.Savings
}

// Choices are the values that a Filter can take, sorted.
type Choices struct {
	Clients, Tools, Systems []string
}

// Status is the state of the log, cheap enough to poll several times a second.
type Status struct {
	// Revision differs from an earlier one if entries or contacts have changed since.
	Revision int64
	// Busy means that some core is working on a call, or ended one a moment ago.
	Busy bool
}
