package binder_test

import (
	"fmt"
	"strings"
	"testing"

	"syrup/core/query/internal/querytest"
	"syrup/core/query/plan"
)

func TestStatementsMatchTheGoldenFile(t *testing.T) {
	names := querytest.NewSchema(t, false)
	querytest.CheckGolden(t, "testdata/statements.golden", func(call string) string {
		statement, err := querytest.Bind(names, call)
		if err != nil {
			return "error: " + err.Error()
		}
		return formatStatement(statement)
	})
}

func formatStatement(statement *plan.Statement) string {
	lines := []string{"entity: " + statement.Entity.String()}
	addLine := func(title, text string) {
		if text != "" && text != plan.True.String() {
			lines = append(lines, title+": "+text)
		}
	}
	addLine("where", statement.Where.String())
	addLine("groups", plan.JoinStrings(plan.ListExprs(statement.Groups), ", "))
	addLine("measures", plan.JoinStrings(plan.ListExprs(statement.Measures), ", "))
	if statement.Having != nil {
		addLine("having", statement.Having.String())
	}
	if comparison := statement.Comparison; comparison != nil {
		addLine("compare", fmt.Sprint(comparison.Current, " with ", comparison.Previous))
	}
	addLine("readings", strings.Join(statement.Notes.Readings, "; "))
	addLine("notices", strings.Join(statement.Notes.Notices, " "))
	return strings.Join(lines, "\n")
}
