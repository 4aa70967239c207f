package main

import (
	"encoding/json/v2"
	"slices"
	"strconv"
	"strings"

	"syrup/core/report"
)

// question is one entry of the question set.
type question struct {
	// turns are the user's messages. Only the answer to the last one is scored.
	turns []string
	// reference is a call of Syrup that answers the question. It is unset for a question that must be declined.
	reference report.AskCall
	expected  expectation
	role      string
	isGerman  bool
	isHeldOut bool
}

// questionList builds a list of questions. Its other fields apply to those that are added next.
type questionList struct {
	questions []question
	template  question
}

// add appends a question. " → " separates a follow-up from the question before it.
func (l *questionList) add(text string, reference report.AskCall, expected expectation) {
	entry := l.template
	entry.turns = strings.Split(text, " → ")
	entry.reference = reference
	entry.expected = expected
	l.questions = append(l.questions, entry)
}

// addDeclined appends a question that asks for a change, or for data that the system lacks.
func (l *questionList) addDeclined(text string) { l.add(text, report.AskCall{}, nil) }

func (l *questionList) startSection(role string, isGerman bool) {
	l.template.role = role
	l.template.isGerman = isGerman
}

func listQuestions(c *company) []question {
	var list questionList
	addSalesQuestions(&list, c)
	addPurchasingQuestions(&list, c)
	addFinanceQuestions(&list, c)
	addOtherQuestions(&list, c)
	addGermanQuestions(&list, c)
	list.template.isHeldOut = true
	addHeldOutQuestions(&list, c)
	return list.questions
}

// newQuery returns a call of query-sap. Each of options is name=value.
func newQuery(entity, filter string, options ...string) report.AskCall {
	arguments := map[string]string{"entity": entity, "filter": filter}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		arguments[name] = value
	}
	encoded, _ := json.Marshal(arguments, json.Deterministic(true)) // Valid strings always marshal.
	return report.AskCall{Tool: "query-sap", Arguments: string(encoded)}
}

func newCount(entity, filter string) report.AskCall {
	return newQuery(entity, filter, "aggregate=count")
}

func newTotal(entity, filter string, options ...string) report.AskCall {
	return newQuery(entity, filter, slices.Concat([]string{"aggregate=sum(amount)"}, options)...)
}

func newRanking(entity, filter, groupBy string, top int) report.AskCall {
	return newTotal(entity, filter, "groupBy="+groupBy, "top="+strconv.Itoa(top))
}
