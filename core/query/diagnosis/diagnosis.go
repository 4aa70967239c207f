// Package diagnosis finds out why a result is empty, or why a filter selects every row, with a few small requests.
// It is best effort: a probe that fails adds no explanation.
package diagnosis

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"syrup/core/query/lookup"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/textmatch"
	"syrup/core/value"
)

const (
	// maxTestedFields bounds the conditions that are examined.
	maxTestedFields = 4
	// maxProbedRows bounds the rows that one probe reads where the service cannot answer it directly.
	maxProbedRows   = 20_000
	maxListedValues = 6
)

// fieldTest is a comparison that every row of the result must satisfy, in the entity that owns its field.
type fieldTest struct {
	plan.Comparison
	field plan.Field
	title string
}

func listTests(predicate plan.Predicate) (tests []fieldTest) {
	for _, conjunct := range plan.ListConjuncts(predicate) {
		if exists, isExists := conjunct.(plan.Exists); isExists && !exists.IsNegated && !exists.Join.IsFromGlossary {
			tests = append(tests, listTests(exists.Join.Where)...)
		}
		comparison, isComparison := conjunct.(plan.Comparison)
		field, isField := comparison.Left.(plan.Field)
		if !isComparison || !isField || comparison.IsFromGlossary || field.Column.Owner.Set.NotAddressable {
			continue
		}
		own := plan.Field{Column: field.Column.TrimSteps(len(field.Column.Steps))}
		comparison.Left = own
		tests = append(tests, fieldTest{comparison, own, field.Column.Title})
	}
	return tests
}

type prober struct{ reader lookup.Reader }

// ExplainEmpty returns a sentence on why no row satisfies the statement, or "". counted is what its rules added.
func ExplainEmpty(ctx context.Context, reader lookup.Reader, statement *plan.Statement, counted plan.Predicate) string {
	tests := listTests(statement.Where)
	if explanation := explainReversedBounds(tests); explanation != "" {
		return explanation
	}
	p := prober{reader}
	if !plan.IsTrue(counted) && !plan.IsFalse(statement.Where) {
		if hasRow, isKnown := p.hasRow(ctx, statement.Entity, plan.And(statement.Where, statement.Scope)); isKnown && hasRow {
			return "Rows match the filter, but none of them counts."
		}
	}
	var examined []plan.Field
	for _, test := range tests {
		if plan.IndexOf(examined, test.field) >= 0 || len(examined) == maxTestedFields {
			continue
		}
		examined = append(examined, test.field)
		var explanation string
		switch kind := test.field.Kind(); {
		case kind.IsDate():
			explanation = p.explainDate(ctx, test, tests)
		case kind == value.String:
			explanation = p.explainText(ctx, test)
		}
		if explanation != "" {
			return explanation
		}
	}
	return ""
}

func explainReversedBounds(tests []fieldTest) string {
	for _, lower := range tests {
		for _, upper := range tests {
			areBounds := plan.IsRange(lower.Operator) && plan.IsLowerBound(lower.Operator) && !lower.IsNegated &&
				plan.IsRange(upper.Operator) && !plan.IsLowerBound(upper.Operator) && !upper.IsNegated
			if areBounds && lower.title == upper.title && lower.field.Kind().Compare(lower.Values[0], upper.Values[0]) > 0 {
				return "The lower bound of " + lower.title + " is above its upper bound. Write the smaller value first."
			}
		}
	}
	return ""
}

// ExplainExclusion returns a sentence if the filter excludes a value of a field that is blank in every row, or "".
func ExplainExclusion(ctx context.Context, reader lookup.Reader, statement *plan.Statement) string {
	for _, test := range listTests(statement.Where) {
		isExclusion := test.IsNegated && test.Operator == syntax.Equal && !slices.Contains(test.Values, "")
		if isExclusion && test.field.Kind() == value.String && !isIdentifier(test.field.Column) &&
			(prober{reader}).isBlank(ctx, test.field) {
			return test.title + " is not filled in any row, so the condition on it excludes nothing."
		}
	}
	return ""
}

func isIdentifier(column *schema.Column) bool {
	keys := column.Owner.Type.Keys
	return len(keys) > 0 && keys[0] == column.Name || column.HoldsCurrency()
}

func newProbe(entity *schema.Entity, where plan.Predicate, columns ...plan.Expr) plan.Query {
	return plan.Query{Entity: entity, Where: where, Projection: plan.Projection{Exprs: columns}, SkipsCount: true}
}

func (p prober) hasRow(ctx context.Context, entity *schema.Entity, where plan.Predicate) (hasRow, isKnown bool) {
	query := newProbe(entity, where, plan.Field{Column: entity.GetDefaultColumns()[0]})
	query.Page.Top = 1
	rows, err := p.reader.Collect(ctx, query, maxProbedRows)
	return len(rows) > 0, err == nil
}

// isBlank reports whether the set has rows, and none has a value in field.
func (p prober) isBlank(ctx context.Context, field plan.Field) bool {
	query := newProbe(field.Column.Owner, plan.NewIsEmpty(field).Negate(), field)
	query.Page.Top = 1
	rows, err := p.reader.CollectCached(ctx, query, maxProbedRows)
	if err != nil || len(rows) > 0 {
		return false
	}
	hasRow, _ := p.hasRow(ctx, field.Column.Owner, plan.True)
	return hasRow
}

func (p prober) explainDate(ctx context.Context, first fieldTest, tests []fieldTest) string {
	query := newProbe(
		first.field.Column.Owner,
		plan.True,
		plan.Call{Function: plan.Min, Value: first.field},
		plan.Call{Function: plan.Max, Value: first.field},
	)
	query.IsGrouped = true
	rows, err := p.reader.Collect(ctx, query, maxProbedRows)
	if err != nil || len(rows) == 0 {
		return ""
	}
	earliest, latest := rows[0].Values[0], rows[0].Values[1]
	if earliest == "" {
		return first.title + " is not filled in any row."
	}
	for _, test := range tests {
		if !plan.Equal(test.field, first.field) || test.IsNegated || test.Values[0] == "" {
			continue
		}
		matches, compare := test.NewMatcher(), test.field.Kind().Compare
		isOutside := !matches(earliest) && !matches(latest)
		if test.Operator == syntax.Equal {
			isOutside = compare(test.Values[len(test.Values)-1], earliest) < 0 || compare(test.Values[0], latest) > 0
		}
		if isOutside {
			return fmt.Sprintf("The period is outside the data: %s runs from %.10s to %.10s.", first.title, earliest, latest)
		}
	}
	return ""
}

func (p prober) explainText(ctx context.Context, test fieldTest) string {
	column := test.field.Column
	isKey := len(column.Owner.Type.Keys) > 0 && column.Owner.Type.Keys[0] == column.Name
	if isKey || test.NewMatcher()("") {
		return ""
	}
	if p.isBlank(ctx, test.field) {
		return test.title + " is not filled in any row."
	}
	if test.IsNegated || plan.IsRange(test.Operator) || column.GetDirectory() != "" {
		return ""
	}
	if hasRow, isKnown := p.hasRow(ctx, column.Owner, test.Comparison); hasRow || !isKnown {
		return ""
	}
	given := test.Values[0]
	values, isComplete := p.listValues(ctx, test.field, given)
	if similar := textmatch.FindSimilar(
		given,
		values,
		maxListedValues/2,
	); len(similar) > 0 &&
		(column.IsText() || len(values) > maxListedValues) {
		return fmt.Sprintf("No row has %s %.40q. Nearest: %s.", test.title, given, quoteAll(similar))
	}
	if isComplete && len(values) > 0 && len(values) <= maxListedValues {
		return fmt.Sprintf("No row has %s %.40q. In use: %s.", test.title, given, quoteAll(values))
	}
	return fmt.Sprintf("No row has %s %.40q.", test.title, given)
}

// listValues returns the distinct values of field or, in a large set, those that contain a respelled word of given.
func (p prober) listValues(ctx context.Context, field plan.Field, given string) (values []string, isComplete bool) {
	read := func(where plan.Predicate) bool {
		query := newProbe(field.Column.Owner, where, field)
		query.IsGrouped, query.GroupBy = true, query.Projection.Exprs
		rows, err := p.reader.Collect(ctx, query, maxProbedRows)
		for _, row := range rows {
			values = append(values, row.Values[0])
		}
		return err == nil
	}
	if isComplete = read(plan.True); !isComplete && field.Column.IsText() {
		for _, fragment := range textmatch.ListSearchFragments(given) {
			read(plan.Comparison{Left: field, Operator: syntax.Contains, Values: []string{fragment}, IgnoresCase: true})
		}
	}
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(text string) bool { return text == "" }), isComplete
}

func quoteAll(values []string) string {
	const maxLength = 50
	quoted := make([]string, len(values))
	for i, text := range values {
		runes := []rune(text)
		quoted[i] = strconv.Quote(string(runes[:min(len(runes), maxLength)]))
	}
	return strings.Join(quoted, ", ")
}
