package plan

import (
	"slices"

	"syrup/core/glossary"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
)

// Statement is a bound request: what the call asked for, before counting rules and units are applied.
type Statement struct {
	Entity *schema.Entity
	// Where is the call's own filter. Scope is what the entity adds: its own condition, and no drafts.
	Where, Scope Predicate
	Rules        []Rule

	// Selection is what a list shows. It is nil for a total.
	Selection *Selection
	// IncludesFlow is true if the list is to be extended by its document flow.
	IncludesFlow bool

	Groups, Measures []Output
	// Having is the condition on groups, and Tested are the aggregates in it.
	Having     Predicate
	Tested     []Output
	Comparison *PeriodComparison

	Sort []SortItem
	// Top of 0 selects the default.
	Skip, Top int
	// IsExport asks for one flat table that is complete unless Top is set.
	IsExport bool

	// HasUnverifiedID is true if an ID was taken as written, so that an empty result calls for a second attempt.
	HasUnverifiedID bool
	// GivenIDs are the IDs of partners and products that the filter names by number.
	GivenIDs []GivenID
	Notes    Notes
}

// GivenID is a value that the filter compares a column with.
type GivenID struct {
	Column *schema.Column
	Text   string
}

// Notes explain an answer.
type Notes struct {
	// Readings echo how words were interpreted. Notices are whole sentences.
	Readings, Notices []string
	// FieldReadings say which field each word of the filter meant. They are worth their tokens only in an empty answer.
	FieldReadings []string
}

const maxReadings = 8

// AddReading records that given was interpreted as meaning.
func (n *Notes) AddReading(given, meaning string) {
	const maxGivenLength = 40
	if runes := []rune(given); len(runes) > maxGivenLength {
		given = string(runes[:maxGivenLength])
	}
	reading := given + " = " + meaning
	if !slices.Contains(n.Readings, reading) && len(n.Readings) < maxReadings {
		n.Readings = append(n.Readings, reading)
	}
}

// AddNotice records a sentence once.
func (n *Notes) AddNotice(notice string) {
	if notice != "" && !slices.Contains(n.Notices, notice) {
		n.Notices = append(n.Notices, notice)
	}
}

// Output is a column of the result.
type Output struct {
	Expr Expr
	// Name is the column's name in answers, and Label its header for a person.
	Name, Label string
	// Column supplies the meanings of codes and the directory of names. It is nil for an aggregate.
	Column *schema.Column
	// Sources are the fields that an aggregate is computed from.
	Sources []*schema.Column
	// Describes is the Name of the grouping whose description this column holds.
	Describes string
	// Units are the currency or unit of an amount or quantity.
	Units []Output
	// Sequence is set for a grouping that is listed completely and in the order of this expression.
	Sequence Expr
	IsPeriod bool
	// IsSupplement is true for an aggregate that a counting rule added.
	IsSupplement bool
	// RequestsName is true if the call asked for the name behind the column's ID.
	RequestsName bool
}

// Uses reports whether the output shows, aggregates or buckets column.
func (o Output) Uses(column *schema.Column) bool {
	if bucket, isBucket := o.Expr.(Bucket); isBucket {
		return Equal(bucket.Date, Field{column})
	}
	return o.Column != nil && o.Column.Equal(column) || schema.ContainsColumn(o.Sources, column)
}

// FindOutput returns the index of the output that computes expression, or -1.
func FindOutput(outputs []Output, expression Expr) int {
	return slices.IndexFunc(outputs, func(output Output) bool { return Equal(output.Expr, expression) })
}

// AppendOutputs appends those of added that compute something new.
func AppendOutputs(outputs []Output, added ...Output) []Output {
	for _, output := range added {
		if index := FindOutput(outputs, output.Expr); index < 0 {
			outputs = append(outputs, output)
		} else if output.RequestsName {
			outputs[index].RequestsName = true
		}
	}
	return outputs
}

// ListExprs returns the expression of each output.
func ListExprs(outputs []Output) []Expr {
	expressions := make([]Expr, len(outputs))
	for i, output := range outputs {
		expressions[i] = output.Expr
	}
	return expressions
}

// SortItem is one entry of the sort argument.
type SortItem struct {
	Output     Output
	Descending bool
	// Variant selects a column of a period comparison.
	Variant Variant
}

// Selection is what a list shows of one entity.
type Selection struct {
	Entity *schema.Entity
	// Relationship leads to the rows from those of the parent. It is nil at the root.
	Relationship *schema.Relationship
	// Outputs start with KeyCount key columns.
	Outputs  []Output
	KeyCount int
	Children []*Selection
	Rules    []Rule
	// Caveat selects the rows whose status would mislead. It is nil if that status is not shown.
	Caveat Predicate
	// Mark, which the planner sets, is the text that marks a row, or empty.
	Mark Expr
}

// Rule is a bound counting rule. Its predicates are nil where the definition has none.
type Rule struct {
	Definition          glossary.Rule
	Field               Output
	Keep, Negate, Apart Predicate
}

// PeriodComparison compares each aggregate over two periods.
type PeriodComparison struct {
	// Current and Previous replace the period of the filter.
	Current, Previous Predicate
	// Aligned replaces each grouping that would separate the two periods, by the String of its expression.
	Aligned map[string]Expr
}

// Variant is one of the columns that a comparison derives from an aggregate.
type Variant string

// The variants, as they follow the aggregate's name.
const (
	CurrentValue  Variant = ""
	PreviousValue Variant = "previous"
	Change        Variant = "change"
	ChangePercent Variant = "change %"
)

// TransformAll rewrites every expression of the statement, also inside joins and rules.
func (s *Statement) TransformAll(rewrite func(Expr) Expr) {
	s.Where, s.Scope = TransformAll(s.Where, rewrite), TransformAll(s.Scope, rewrite)
	s.Having = TransformAll(s.Having, rewrite)
	s.Groups, s.Measures = transformOutputs(s.Groups, rewrite), transformOutputs(s.Measures, rewrite)
	s.Tested = transformOutputs(s.Tested, rewrite)
	s.Sort = slices.Clone(s.Sort)
	for i, item := range s.Sort {
		s.Sort[i].Output = transformOutputs([]Output{item.Output}, rewrite)[0]
	}
	s.Rules = slices.Clone(s.Rules)
	for i, rule := range s.Rules {
		s.Rules[i].Keep, s.Rules[i].Negate = TransformAll(rule.Keep, rewrite), TransformAll(rule.Negate, rewrite)
	}
	if s.Selection != nil {
		s.Selection = s.Selection.transformAll(rewrite)
	}
	if s.Comparison != nil {
		comparison := *s.Comparison
		comparison.Current = TransformAll(comparison.Current, rewrite)
		comparison.Previous = TransformAll(comparison.Previous, rewrite)
		s.Comparison = &comparison
	}
}

func (s *Selection) transformAll(rewrite func(Expr) Expr) *Selection {
	transformed := *s
	transformed.Outputs, transformed.Children = transformOutputs(s.Outputs, rewrite), nil
	for _, child := range s.Children {
		transformed.Children = append(transformed.Children, child.transformAll(rewrite))
	}
	return &transformed
}

func transformOutputs(outputs []Output, rewrite func(Expr) Expr) []Output {
	transformed := slices.Clone(outputs)
	for i := range transformed {
		transformed[i].Expr = TransformAll(transformed[i].Expr, rewrite)
	}
	return transformed
}

// NewDayRange returns the test that a date lies in the half-open range of period.
func NewDayRange(date Expr, period syntax.Period) Predicate {
	const layout = "2006-01-02"
	return And(NewComparison(date, syntax.GreaterOrEqual, period.Start.Format(layout)),
		NewComparison(date, syntax.LessOrEqual, period.End.AddDate(0, 0, -1).Format(layout)))
}
