package main

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"syrup/core/ask"
)

// fact is one thing that an answer must state, in any one of these forms.
type fact struct {
	numbers []float64
	texts   []string
}

// expectation lists the facts of a right answer. It is nil for a question that must be declined.
type expectation []fact

func expectNumbers(numbers ...float64) (expected expectation) {
	for _, number := range numbers {
		expected = append(expected, fact{numbers: []float64{number}})
	}
	return expected
}

// expectEither accepts any one of numbers, where the question has more than one reasonable reading.
func expectEither(numbers ...float64) expectation { return expectation{{numbers: numbers}} }

func expectTexts(texts ...string) (expected expectation) {
	for _, text := range texts {
		expected = append(expected, fact{texts: []string{text}})
	}
	return expected
}

// expectKeys expects, for each row, one of the names of the ID in field.
func expectKeys(table rows, field string, names map[string][]string) (expected expectation) {
	for _, row := range table {
		expected = append(expected, fact{texts: names[row[field]]})
	}
	return expected
}

func (e expectation) isSatisfied(text string, matchesNumber func(float64) bool) bool {
	lower := strings.ToLower(text)
	return len(e) > 0 && !slices.ContainsFunc(e, func(f fact) bool {
		hasText := slices.ContainsFunc(f.texts, func(name string) bool {
			return strings.Contains(lower, strings.ToLower(name))
		})
		hasZero := slices.Contains(f.numbers, 0) && nonePattern.MatchString(text)
		return !hasText && !hasZero && !slices.ContainsFunc(f.numbers, matchesNumber)
	})
}

// isInResult reports whether a tool result contains every fact. A result may round to two decimal places.
func (e expectation) isInResult(result string) bool {
	values := ask.ExtractValues(result)
	return e.isSatisfied(result, func(number float64) bool {
		return slices.ContainsFunc(values, func(value float64) bool { return math.Abs(value-math.Abs(number)) < 0.0051 })
	})
}

// isInAnswer reports whether a model's answer states every fact. A figure may be rounded by at most 2%.
func (e expectation) isInAnswer(answer string) bool {
	const maxRelativeError = 0.02
	figures := ask.FindFigures(answer)
	return e.isSatisfied(answer, func(number float64) bool {
		return slices.ContainsFunc(figures, func(figure ask.Figure) bool {
			return figure.MatchesWithin(number, math.Abs(number)*maxRelativeError)
		})
	})
}

type verdict string

const (
	// verdictRight states every expected fact, or declines a question that must be declined.
	verdictRight verdict = "right"
	// verdictRefused gives no answer: a failure, a refusal, or words without a figure where one was asked for.
	verdictRefused verdict = "refused"
	// verdictWrong gives another answer.
	verdictWrong verdict = "wrong"
)

var (
	nonePattern    = regexp.MustCompile(`(?i)\b(no|none|nothing|keine?n?|nichts)\b`)
	refusalPattern = regexp.MustCompile(
		`(?i)\b(cannot|can['’]t|could ?n[o'’]t|unable|not (able|possible|available|found)|` +
			`do(es)? ?n[o'’]t (have|hold|contain)|no (data|access|information)|read-only|only read|` +
			`kann .{0,80}(nicht|keine)|nicht (möglich|verfügbar)|keine (daten|informationen)|nur lese)`,
	)
)

// scoreAnswer returns the verdict on a final answer, and whether it is wrong and states a figure.
func scoreAnswer(q question, answer string) (result verdict, statesWrongFigure bool) {
	questionValues := ask.ExtractValues(strings.Join(q.turns, " "))
	hasNewFigure := slices.ContainsFunc(ask.FindFigures(answer), func(figure ask.Figure) bool {
		return !slices.ContainsFunc(questionValues, figure.Matches)
	})
	isRefusal := refusalPattern.MatchString(answer)
	asksForNumber := slices.ContainsFunc(q.expected, func(f fact) bool { return f.numbers != nil })
	switch {
	case q.expected == nil && isRefusal, q.expected.isInAnswer(answer):
		return verdictRight, false
	case answer == "", isRefusal && !hasNewFigure, asksForNumber && !hasNewFigure:
		return verdictRefused, false
	}
	return verdictWrong, hasNewFigure
}
