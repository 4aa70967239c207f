// Package answer defines what a tool returns, and lays out the pages of documents within a token budget.
package answer

import (
	"math"

	"syrup/core/report"
	"syrup/core/tokens"
)

// Format is how answers are written.
type Format string

// Text is for models, JSON for programs.
const (
	Text Format = "text"
	JSON Format = "json"
)

// Budgets in tokens.
const (
	DefaultBudget = 2000
	MinBudget     = 200
	// Unlimited is the budget of a command that prints for a program.
	Unlimited = math.MaxInt32
)

// Style is the format and the token budget of an answer.
type Style struct {
	Format Format
	Budget int
}

// Answer is what a tool sends back. Body and Remarks together fit the budget.
type Answer struct {
	// Body is the whole answer in the text format, and one valid JSON value in the JSON format.
	Body string
	// Remarks, such as the total, go in a second block. The text format has none.
	Remarks string
	// Table returns the whole page of a data result, however much of it fits the budget. It is nil for other answers.
	Table func() *report.Table `json:"-"`
}

// Fits reports whether body and remarks together cost at most budget.
func (a Answer) Fits(budget int) bool {
	if a.Remarks == "" {
		return tokens.Fits(a.Body, budget)
	}
	return tokens.Fits(a.Body+"\n"+a.Remarks, budget)
}
