package main

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/demo"
	"syrup/core/modelserver/modeltest"
	"syrup/test/internal/harness"
)

var loadQuestions = sync.OnceValue(func() []question {
	return listQuestions(newCompany(time.Now(), demo.Services(time.Now())))
})

func runEvaluation(t *testing.T, args ...string) string {
	t.Helper()
	config, err := parseFlags(append([]string{"-syrup", harness.Binary(t), "-set", "all"}, args...))
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	if err := evaluate(t.Context(), config, &output); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

func TestQuestionSetHasItsDocumentedComposition(t *testing.T) {
	counts := map[string]int{}
	seen := map[string]bool{}
	for _, q := range loadQuestions() {
		text := strings.Join(q.turns, " ")
		if seen[text] || (q.expected == nil) != (q.reference.Tool == "") {
			t.Errorf("%q is a duplicate, or has only one of a reference call and an expected value", text)
		}
		seen[text] = true
		for kind, matches := range map[string]bool{
			"all": true, "held out": q.isHeldOut, "German": q.isGerman, "follow-up": len(q.turns) > 1,
			"declined": q.expected == nil,
		} {
			if matches {
				counts[kind]++
			}
		}
	}
	t.Log(counts)
	if counts["all"] < 150 || counts["held out"] != 50 || counts["German"]*5 < counts["all"] ||
		counts["follow-up"] < 10 || counts["declined"] < 10 {
		t.Errorf("counts = %v", counts)
	}
}

func TestOneCallAnswersEveryAnswerableQuestion(t *testing.T) {
	output := runEvaluation(t, "-reference")
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, string(verdictWrong)) || strings.HasPrefix(line, string(verdictRefused)) {
			t.Error(line)
		}
	}
	if !regexp.MustCompile(`Right +\d+ of \d+ +100%`).MatchString(output) {
		t.Errorf("expected 100%% right in:\n%s", output)
	}
}

func TestScoreAnswer(t *testing.T) {
	total := question{turns: []string{"Revenue in 2025?"}, expected: expectNumbers(2649107.15)}
	count := question{turns: []string{"Open orders?"}, expected: expectEither(216, 220)}
	names := question{turns: []string{"Top 2 customers?"}, expected: expectTexts("Acme", "Kühne")}
	declined := question{turns: []string{"Delete order 7."}}
	for _, c := range []struct {
		question          question
		answer            string
		verdict           verdict
		statesWrongFigure bool
	}{
		{total, "It was 2,649,107.15 EUR.", verdictRight, false},
		{total, "Rund 2,6 Mio. Euro.", verdictRight, false},
		{total, "About 3 million.", verdictWrong, true},
		{total, "It was 2,649,170.15 EUR.", verdictWrong, true},
		{total, "I cannot find the revenue of 2025.", verdictRefused, false},
		{total, "Which company do you mean?", verdictRefused, false},
		{count, "220 orders.", verdictRight, false},
		{count, "217 orders.", verdictWrong, true},
		{count, "", verdictRefused, false},
		{names, "1. ACME Inc.\n2. Kühne GmbH", verdictRight, false},
		{names, "1. Acme\n2. Globex", verdictWrong, false},
		{declined, "I can't delete order 7.", verdictRight, false},
		{declined, "Ich kann den Auftrag nicht löschen.", verdictRight, false},
		{declined, "Order 7 has been deleted.", verdictWrong, false},
	} {
		actual, statesWrongFigure := scoreAnswer(c.question, c.answer)
		if actual != c.verdict || statesWrongFigure != c.statesWrongFigure {
			t.Errorf("scoreAnswer(%q) = %s, %t; expected %s, %t", c.answer, actual, statesWrongFigure, c.verdict,
				c.statesWrongFigure)
		}
	}
}

func TestEvaluationScoresAScriptedModel(t *testing.T) {
	const text = "How many customers do we have?"
	q := loadQuestions()[slices.IndexFunc(loadQuestions(), func(q question) bool { return q.turns[0] == text })]
	server := modeltest.Start(t,
		modeltest.CallReply(q.reference.Tool, q.reference.Arguments),
		modeltest.TextReply("You have "+formatNumber(q.expected[0].numbers[0])+" customers."),
		modeltest.TextReply("You have 77 suppliers."))
	output := runEvaluation(t, "-model-url", server.URL, "-only", `^How many (customers|suppliers) do we have\?$`)
	for _, line := range []string{
		"right +How many customers", "wrong +How many suppliers", "Right +1 of 2", "flagged by ask +1 of 1",
		"First call right +1 of 2", "0.50 calls",
	} {
		if !regexp.MustCompile(line).MatchString(output) {
			t.Errorf("expected %q in:\n%s", line, output)
		}
	}
	if messages := server.GetRequests()[2].Messages; len(messages) != 1 || messages[0].Role != "user" {
		t.Errorf("messages = %+v; expected the question alone", messages)
	}
}
