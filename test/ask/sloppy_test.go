package ask_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"syrup/core/report"
	"syrup/test/internal/harness"
)

var measuredCalls = flag.String("calls", "testdata/held-out-calls.jsonl", "the `FILE` of TestAcceptanceRate")

type toolCall struct {
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
}

// callPair is an imprecise call and the clean call that was meant.
type callPair struct {
	Question string   `json:"question"`
	Sloppy   toolCall `json:"sloppy"`
	Clean    toolCall `json:"clean"`
	// Error, if set, is a part of the expected error. Echo is a part of the expected answer.
	Error string `json:"error"`
	Echo  string `json:"echo"`
}

// readCallPairs replaces 2026 and 2025 by the last two complete years, for which the demo has data on any day.
func readCallPairs(t *testing.T, path string) []callPair {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	year := time.Now().Year()
	years := strings.NewReplacer("2027", fmt.Sprint(year), "2026", fmt.Sprint(year-1), "2025", fmt.Sprint(year-2))
	return decodeLines[callPair](t, years.Replace(string(data)))
}

// sendCall returns the text of a call's result, and its table, which is nil after an error.
func sendCall(t *testing.T, client *harness.Client, call toolCall) (string, *report.Table) {
	t.Helper()
	result, err := client.MCP.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{
		Name: call.Tool, Arguments: call.Arguments, Meta: mcp.NewMetaFromMap(map[string]any{report.InspectKey: true}),
	}})
	if err != nil {
		return err.Error(), nil
	}
	var inspection report.Inspection
	encoded, err := json.Marshal(result.Meta.AdditionalFields[report.InspectKey])
	if err == nil {
		err = json.Unmarshal(encoded, &inspection, report.JSONOptions)
	}
	if err != nil {
		t.Fatal(err)
	}
	return mcp.GetTextFromContent(result.Content[0]), inspection.Table
}

// hasSameRows reports whether actual has the rows of expected, in order. Columns may be added, renamed or reordered,
// and a list of records may show other fields of the same keys.
func hasSameRows(actual, expected *report.Table) bool {
	return actual.Total == expected.Total && actual.Grouped == expected.Grouped &&
		slices.EqualFunc(actual.Rows, expected.Rows, func(actualRow, expectedRow []string) bool {
			if !expected.Grouped {
				expectedRow = expectedRow[:max(1, expected.KeyCount)]
			}
			return !slices.ContainsFunc(expectedRow, func(value string) bool { return !slices.Contains(actualRow, value) })
		})
}

type callOutcome string

const (
	outcomeAccepted  callOutcome = "accepted"
	outcomeRejected  callOutcome = "rejected"
	outcomeSuggested callOutcome = "empty, with the nearest values"
	outcomeDifferent callOutcome = "answers another question"
)

func compareCalls(t *testing.T, client *harness.Client, pair callPair) (outcome callOutcome, text string) {
	t.Helper()
	cleanText, expected := sendCall(t, client, pair.Clean)
	if expected == nil {
		t.Errorf("the clean call %s fails: %s", pair.Clean.Arguments, cleanText)
		return outcomeRejected, cleanText
	}
	text, actual := sendCall(t, client, pair.Sloppy)
	switch {
	case actual == nil:
		return outcomeRejected, text
	case hasSameRows(actual, expected):
		return outcomeAccepted, text
	case strings.Contains(text, "Nearest: ") || strings.Contains(text, "In use: "):
		return outcomeSuggested, text
	}
	return outcomeDifferent, text + "\nexpected:\n" + cleanText
}

func checkCallPairs(t *testing.T, pairs []callPair) {
	t.Helper()
	client := newCore(t).Serve("--demo")
	for _, pair := range pairs {
		expected := outcomeAccepted
		if pair.Error != "" {
			expected = outcomeRejected
		} else if strings.HasPrefix(pair.Echo, "Nearest: ") {
			expected = outcomeSuggested
		}
		outcome, text := compareCalls(t, client, pair)
		if outcome != expected || !strings.Contains(text, pair.Error+pair.Echo) {
			t.Errorf("%s %s: %s; expected %s with %q\n%s",
				pair.Sloppy.Tool, pair.Sloppy.Arguments, outcome, expected, pair.Error+pair.Echo, text)
		}
	}
}

func TestImpreciseCallsAnswerLikeTheirCleanForms(t *testing.T) {
	checkCallPairs(t, readCallPairs(t, "testdata/imprecise-calls.jsonl"))
}

func TestSharedSloppyCalls(t *testing.T) {
	// The meaning of these is not certain, so the right result is an error that leads to the clean call.
	expectedErrors := map[string]string{
		"revenue desc":    "groupBy=customer",
		"region = Europe": "country",
		"Akme":            "Acme Industries",
		"/SERVICE/":       "query-sap",
		"not yet":         "open",
		"inventory":       "quantity",
	}
	pairs := readCallPairs(t, harness.Shared(t, "questions", "sloppy-calls.jsonl"))
	for i, pair := range pairs {
		for marker, message := range expectedErrors {
			if strings.Contains(string(pair.Sloppy.Arguments), marker) {
				pairs[i].Error = message
			}
		}
	}
	checkCallPairs(t, pairs)
}

// TestAcceptanceRate prints the figure of docs/benchmarks.md with -v.
func TestAcceptanceRate(t *testing.T) {
	client := newCore(t).Serve("--demo")
	pairs := readCallPairs(t, *measuredCalls)
	counts := map[callOutcome]int{}
	for _, pair := range pairs {
		outcome, text := compareCalls(t, client, pair)
		counts[outcome]++
		if outcome != outcomeAccepted {
			t.Logf("%s: %s %s\n%s", outcome, pair.Sloppy.Tool, pair.Sloppy.Arguments, text)
		}
	}
	t.Logf("of %d calls: %v", len(pairs), counts)
	if counts[outcomeAccepted]*100 < len(pairs)*80 || counts[outcomeDifferent] > 0 {
		t.Error("expected at least 80% accepted, and none that answers another question")
	}
}
