// Package plan defines the typed expressions, statements and operator nodes that the engine's stages exchange.
// All of them are immutable values. The String of an expression is its identity: equal strings compute equal values.
package plan

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// Expr is a typed scalar expression.
type Expr interface {
	Kind() value.Kind
	String() string
}

// Field reads a stored column. It is never a computed field, and is behind navigations only.
type Field struct{ Column *schema.Column }

// Literal is a constant.
type Literal struct {
	Value string
	Type  value.Kind
}

// Arithmetic is one of + - * /. It is empty if an operand is, or on division by zero. Two dates subtract to days.
type Arithmetic struct {
	Operator    byte
	Left, Right Expr
}

// Round rounds Value to the decimal places of ScaleOf, which can be nil, and to at least MinScale.
type Round struct {
	Value, ScaleOf Expr
	MinScale       int
}

// Coalesce is the first of Values that is not empty.
type Coalesce struct{ Values []Expr }

// Case is the Then of the first branch whose When is true, or else empty. With JoinsAll, it joins those of all.
type Case struct {
	Branches  []Branch
	JoinsAll  bool
	Separator string
}

// Branch is one alternative of a Case.
type Branch struct {
	When Predicate
	Then Expr
}

// Bucket is the label of the day, week, month, quarter or year that contains Date.
type Bucket struct {
	Unit string
	Date Expr
	// Location is the zone in which a timestamp falls on a day.
	Location *time.Location
}

// Shift is Date moved forward by Interval.
type Shift struct {
	Date     Expr
	Interval syntax.Interval
}

// Convert is Amount in the currency Target, at the rate of Date, rounded to that currency's minor unit.
type Convert struct {
	Amount, Currency, Date Expr
	Target                 string
}

// Function is an aggregate function. Each one skips empty values.
type Function string

// The aggregate functions. An average is a Sum divided by a Count.
const (
	Count    Function = "count"
	Sum      Function = "sum"
	Min      Function = "min"
	Max      Function = "max"
	Distinct Function = "distinct"
)

// Call aggregates Value over the rows of a group. Value is nil for the number of rows.
type Call struct {
	Function Function
	Value    Expr
	// Where restricts the rows, and NegateWhen selects those whose value counts as negative. Both can be nil.
	Where, NegateWhen Predicate
	// Sources are the names of the fields in Value, by which counting rules recognize their measures.
	Sources []string
}

// RowCount is the number of rows of a group.
var RowCount = Call{Function: Count}

// Window aggregates Value over all groups with equal PartitionBy.
type Window struct {
	Function    Function
	Value       Expr
	PartitionBy []Expr
}

// Lookup is Value in the related row. If Value is a Call, it is aggregated over all related rows.
type Lookup struct {
	Join  Join
	Value Expr
}

// Join relates the rows of the current entity to those of another one.
type Join struct {
	// Steps are to-one navigations, followed by the relationship itself.
	Steps []*schema.Relationship
	// Left and Right are the join keys in both entities. They are empty if they are unknown.
	Left, Right []Expr
	// Where is in the scope of the related entity. Rules are its counting rules, until the planner applies them.
	Where Predicate
	Rules []Rule
	// IsFromGlossary is true inside a state or a computed field, which the answer explains as a whole.
	IsFromGlossary bool
}

// GetRelationship returns the last step.
func (j Join) GetRelationship() *schema.Relationship { return j.Steps[len(j.Steps)-1] }

// GetPath returns the names of the steps.
func (j Join) GetPath() string { return schema.JoinPath(j.Steps) }

func (j Join) String() string {
	if IsTrue(j.Where) {
		return j.GetPath()
	}
	return fmt.Sprintf("%s[%s]", j.GetPath(), j.Where)
}

// NewFields returns a Field for each column.
func NewFields(columns []*schema.Column) []Expr {
	fields := make([]Expr, len(columns))
	for i, column := range columns {
		fields[i] = Field{column}
	}
	return fields
}

// ListKeyFields returns a Field for each key of entity.
func ListKeyFields(entity *schema.Entity) []Field {
	return Collect[Field](NewFields(entity.GetKeys())...)
}

// NewText returns a text literal.
func NewText(text string) Literal { return Literal{text, value.String} }

// NewNumber returns a decimal literal.
func NewNumber(digits string) Literal { return Literal{digits, value.Decimal} }

// NewIf returns then where when is true, and otherwise elsewhere.
func NewIf(when Predicate, then, otherwise Expr) Expr {
	return Case{Branches: []Branch{{when, then}, {True, otherwise}}}
}

// NewNegative returns the negative of a number.
func NewNegative(number Expr) Expr { return Arithmetic{'-', NewNumber("0"), number} }

// NewPercentage returns part in percent of whole, with two decimal places.
func NewPercentage(part, whole Expr) Expr {
	const percentScale = 2
	return Round{Value: Arithmetic{'/', Arithmetic{'*', NewNumber("100"), part}, whole}, MinScale: percentScale}
}

// Kind implements Expr.
func (f Field) Kind() value.Kind { return f.Column.Kind }

// Kind implements Expr.
func (l Literal) Kind() value.Kind { return l.Type }

// Kind implements Expr.
func (Arithmetic) Kind() value.Kind { return value.Decimal }

// Kind implements Expr.
func (Round) Kind() value.Kind { return value.Decimal }

// Kind implements Expr.
func (c Coalesce) Kind() value.Kind { return c.Values[0].Kind() }

// Kind implements Expr.
func (c Case) Kind() value.Kind { return c.Branches[0].Then.Kind() }

// Kind implements Expr.
func (Bucket) Kind() value.Kind { return value.String }

// Kind implements Expr.
func (s Shift) Kind() value.Kind { return s.Date.Kind() }

// Kind implements Expr.
func (Convert) Kind() value.Kind { return value.Decimal }

// Kind implements Expr.
func (w Window) Kind() value.Kind { return w.Value.Kind() }

// Kind implements Expr.
func (l Lookup) Kind() value.Kind { return l.Value.Kind() }

// Kind implements Expr.
func (c Call) Kind() value.Kind {
	switch {
	case c.Function == Count || c.Function == Distinct:
		return value.Integer
	case c.Function == Sum && c.Value.String() != RowCount.String():
		return value.Decimal
	}
	return c.Value.Kind()
}

func (f Field) String() string { return f.Column.GetPath() }

func (l Literal) String() string {
	if l.Type.IsNumber() {
		return l.Value
	}
	return strconv.Quote(l.Value)
}

func (a Arithmetic) String() string { return fmt.Sprintf("(%s %c %s)", a.Left, a.Operator, a.Right) }

func (r Round) String() string {
	if r.ScaleOf == nil {
		return fmt.Sprintf("round(%s, %d)", r.Value, r.MinScale)
	}
	return fmt.Sprintf("round(%s, like %s, %d)", r.Value, r.ScaleOf, r.MinScale)
}

func (c Coalesce) String() string { return "coalesce(" + JoinStrings(c.Values, ", ") + ")" }

func (c Case) String() string {
	branches := make([]string, len(c.Branches))
	for i, branch := range c.Branches {
		branches[i] = fmt.Sprintf("%s: %s", branch.When, branch.Then)
	}
	if c.JoinsAll {
		return "concat(" + strings.Join(branches, "; ") + ")"
	}
	return "case(" + strings.Join(branches, "; ") + ")"
}

func (b Bucket) String() string { return b.Unit + "(" + b.Date.String() + ")" }

func (s Shift) String() string {
	return fmt.Sprintf("shift(%s, %d months, %d days)", s.Date, s.Interval.Months, s.Interval.Days)
}

func (c Convert) String() string {
	return fmt.Sprintf("convert(%s, %s to %s at %s)", c.Amount, c.Currency, c.Target, c.Date)
}

func (c Call) String() string {
	text := string(c.Function) + "("
	if c.Value != nil {
		text += c.Value.String()
	}
	if c.NegateWhen != nil {
		text += " negated when " + c.NegateWhen.String()
	}
	if c.Where != nil {
		text += " where " + c.Where.String()
	}
	return text + ")"
}

func (w Window) String() string {
	return fmt.Sprintf("%s(%s) over (%s)", w.Function, w.Value, JoinStrings(w.PartitionBy, ", "))
}

func (l Lookup) String() string { return fmt.Sprintf("%s->%s", l.Join, l.Value) }

// JoinStrings joins the String of each item.
func JoinStrings[T fmt.Stringer](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, separator)
}
