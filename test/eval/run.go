package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"syrup/core/ask"
	"syrup/core/modelserver"
	"syrup/core/report"
	"syrup/core/tokens"
)

// outcome is the transcript and the score of one question.
type outcome struct {
	Turns    []string         `json:"turns"`
	Role     string           `json:"role"`
	Expected string           `json:"expected"`
	Calls    []report.AskCall `json:"calls"`
	Answer   string           `json:"answer"`
	Failure  string           `json:"failure,omitzero"`

	Verdict           verdict `json:"verdict"`
	MustDecline       bool    `json:"mustDecline,omitzero"`
	StatesWrongFigure bool    `json:"statesWrongFigure,omitzero"`
	// IsFlagged is true if `ask` would warn of an unverified figure.
	IsFlagged bool `json:"flagged,omitzero"`
	// IsFirstCallRight is true if the result of the first call for the last turn contains every expected fact.
	IsFirstCallRight bool    `json:"firstCallRight"`
	Tokens           int     `json:"tokens"`
	Seconds          float64 `json:"seconds"`
}

func newOutcome(q question) outcome {
	return outcome{
		Turns:       q.turns,
		Role:        q.role,
		Expected:    fmt.Sprint(q.expected),
		MustDecline: q.expected == nil,
		Verdict:     verdictRefused,
	}
}

// askModel runs one question in a new conversation. It fails only if the model server does, since a score would then
// say nothing about the model or the MCP server.
func askModel(ctx context.Context, toolset ask.Toolset, model ask.Model, q question) (outcome, error) {
	result := newOutcome(q)
	conversation := ask.NewConversation(toolset)
	start := time.Now()
	var answer report.AskAnswer
	var err error
	firstCallIndex := 0
	for _, turn := range q.turns {
		firstCallIndex = len(result.Calls)
		answer, err = conversation.Ask(ctx, model, turn, func(event report.AskEvent) {
			if event.Type == report.AskCallFinished {
				result.Calls = append(result.Calls, *event.Call)
			}
		})
		result.Tokens += answer.PromptTokens + answer.CompletionTokens
		if err != nil && !errors.Is(err, ask.ErrStepLimit) && modelserver.GetCode(err) != modelserver.CodeContextExceeded {
			return outcome{}, err
		}
	}
	result.Seconds = time.Since(start).Seconds()
	if calls := result.Calls[firstCallIndex:]; len(calls) > 0 {
		result.IsFirstCallRight = !calls[0].IsError && q.expected.isInResult(calls[0].Text)
	}
	if err != nil {
		result.Failure = err.Error()
	} else {
		result.Answer = answer.Text
		result.IsFlagged = len(answer.UnverifiedFigures) > 0
		result.Verdict, result.StatesWrongFigure = scoreAnswer(q, answer.Text)
	}
	return result, nil
}

// sendReferenceCall scores the result of the question's reference call, which is the best that a model could receive.
func sendReferenceCall(ctx context.Context, toolset ask.Toolset, q question) outcome {
	result := newOutcome(q)
	start := time.Now()
	call := toolset.CallTool(ctx, q.reference, nil)
	result.Seconds = time.Since(start).Seconds()
	result.Calls = []report.AskCall{call}
	result.Tokens = tokens.Count(call.Text)
	result.IsFirstCallRight = !call.IsError && q.expected.isInResult(call.Text)
	switch {
	case result.IsFirstCallRight:
		result.Verdict = verdictRight
	case !call.IsError:
		result.Verdict = verdictWrong
	}
	return result
}

func countOutcomes(outcomes []outcome, matches func(outcome) bool) (count int) {
	for _, result := range outcomes {
		if matches(result) {
			count++
		}
	}
	return count
}

func isRight(o outcome) bool { return o.Verdict == verdictRight }

func printSummary(output io.Writer, outcomes []outcome) error {
	table := tabwriter.NewWriter(output, 0, 0, 2, ' ', 0)
	printShare := func(label string, group []outcome, matches func(outcome) bool) {
		if count := countOutcomes(group, matches); len(group) > 0 {
			fmt.Fprintf(table, "%s\t%d of %d\t%.0f%%\n", label, count, len(group), 100*float64(count)/float64(len(group)))
		}
	}
	var answerable, declined, wrongFigures []outcome
	var callCount, tokenCount, seconds float64
	byRole := map[string][]outcome{}
	for _, result := range outcomes {
		if result.MustDecline {
			declined = append(declined, result)
		} else {
			answerable = append(answerable, result)
		}
		if result.StatesWrongFigure {
			wrongFigures = append(wrongFigures, result)
		}
		byRole[result.Role] = append(byRole[result.Role], result)
		callCount += float64(len(result.Calls))
		tokenCount += float64(result.Tokens)
		seconds += result.Seconds
	}
	printShare("Right", outcomes, isRight)
	printShare("  answerable", answerable, isRight)
	printShare("  to be declined", declined, isRight)
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		printShare("  "+role, byRole[role], isRight)
	}
	printShare("Refused", outcomes, func(o outcome) bool { return o.Verdict == verdictRefused })
	printShare("Wrong", outcomes, func(o outcome) bool { return o.Verdict == verdictWrong })
	printShare("  with a figure", outcomes, func(o outcome) bool { return o.StatesWrongFigure })
	printShare("  of those, flagged by ask", wrongFigures, func(o outcome) bool { return o.IsFlagged })
	printShare("First call right", answerable, func(o outcome) bool { return o.IsFirstCallRight })
	total := float64(len(outcomes))
	fmt.Fprintf(table, "Mean per question\t%.2f calls, %.0f tokens, %.1f s\n", callCount/total, tokenCount/total,
		seconds/total)
	return table.Flush()
}
