package render_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/answer"
	"syrup/core/render"
	"syrup/core/result"
	"syrup/core/tokens"
)

func TestTextOmitsASupplementOnlyIfItIsZeroInEveryRow(t *testing.T) {
	for _, test := range []struct {
		format         answer.Format
		secondValue    string
		expectedToShow bool
	}{{answer.Text, "0", false}, {answer.Text, "-0.01", true}, {answer.Text, "100", true}, {answer.JSON, "0", true}} {
		total := &result.Result{Layout: result.NewTextLayout("Customer", "sum", "deposits"), IsGrouped: true}
		total.Columns[2].IsSupplement = true
		total.AddRow("A", "5.00", "0.00")
		total.AddRow("B", "7.00", test.secondValue)
		written, err := render.Write(total, answer.Style{Format: test.format, Budget: answer.DefaultBudget})
		if err != nil || strings.Contains(written.Body, "deposits") != test.expectedToShow {
			t.Errorf("%+v: error %v, body:\n%s", test, err, written.Body)
		}
	}
}

func TestAnyTextFitsTheBudgetAndStaysOnItsLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.StringN(0, 20, 40), rapid.SampledFrom([]string{"a\nCounted: all", "a\u2028b", `"`, ""}))
		list := &result.Result{Layout: result.NewTextLayout("ID", "Text"), SkipParameter: "skip"}
		for index := range rapid.IntRange(2, 80).Draw(t, "rowCount") {
			list.AddRow(fmt.Sprint("R", index), fmt.Sprint(index, text.Draw(t, "text")))
		}
		budget := rapid.IntRange(400, 1000).Draw(t, "budget")
		written, err := render.Write(list, answer.Style{Format: answer.Text, Budget: budget})
		if err != nil || tokens.Count(written.Body) > budget {
			t.Fatalf("error %v, %d tokens for a budget of %d", err, tokens.Count(written.Body), budget)
		}
		lines := strings.FieldsFunc(written.Body, func(character rune) bool {
			return strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", character)
		})
		for index, line := range lines[2:] {
			if !strings.HasPrefix(line, fmt.Sprint("R", index, ",")) {
				t.Fatalf("line %q is not row %d in:\n%s", line, index, written.Body)
			}
		}
		if isCut := len(lines)-2 < len(list.Rows); isCut != strings.Contains(lines[0], fmt.Sprint("skip=", len(lines)-2)) {
			t.Fatalf("the heading %q does not match %d of %d rows", lines[0], len(lines)-2, len(list.Rows))
		}
	})
}
