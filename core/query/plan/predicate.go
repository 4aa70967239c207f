package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// Predicate is a boolean expression in negation normal form. The logic is two-valued: every row satisfies either
// a predicate or its negation, also where a field is empty.
type Predicate interface {
	Expr
	Negate() Predicate
}

type boolean struct{}

func (boolean) Kind() value.Kind { return value.Boolean }

// Conjunction is true if all Operands are. Build it with And.
type Conjunction struct {
	boolean
	Operands []Predicate
}

// Disjunction is true if one of Operands is. Build it with Or.
type Disjunction struct {
	boolean
	Operands []Predicate
}

// The constant predicates.
var (
	True  Predicate = Conjunction{}
	False Predicate = Disjunction{}
)

// Comparison tests Left against constants. An empty number or date is neither less nor greater than any value.
type Comparison struct {
	boolean
	Left     Expr
	Operator syntax.Operator
	// Values are the alternatives of Equal, in which "" is the empty value. Other operators have one value.
	Values []string
	// IsNegated is never set for a range operator.
	IsNegated   bool
	IgnoresCase bool
	// IsLocalOnly marks a test that SAP would evaluate wrongly.
	IsLocalOnly bool
	// IsImplicit marks a test that the call did not ask for, which therefore switches no counting rule off.
	IsImplicit bool
	// IsFromGlossary marks a part of a state or of an entity's own condition, whose values need no diagnosis.
	IsFromGlossary bool
}

// FieldComparison tests Left against Right. It is false if one of them is empty and Operator is a range operator.
type FieldComparison struct {
	boolean
	Left, Right Expr
	Operator    syntax.Operator
	IsNegated   bool
}

// KeySet is true if Left is one of Keys, which were read from SAP. The parts of a key are joined by value.KeySeparator.
// Leading zeros do not matter: SAP's services write the same item number as 10 and as 000010.
type KeySet struct {
	boolean
	Left      []Expr
	Keys      []string
	IsNegated bool
}

// Exists is true if a related row satisfies Join.Where: a semi-join, or if negated an anti-join.
type Exists struct {
	boolean
	Join      Join
	IsNegated bool
}

// LookupKind is what a Deferred predicate needs to be looked up.
type LookupKind string

// The lookups.
const (
	// NameEquals finds the one ID whose name is Text.
	NameEquals LookupKind = "name"
	// NameSearch finds all IDs whose name or number satisfies Operator.
	NameSearch LookupKind = "search"
	// StoredForm finds out whether the code Text exists as written, or only as one of Alternatives.
	StoredForm LookupKind = "stored form"
	// InFiscalYear finds the days of FiscalYear.
	InFiscalYear LookupKind = "fiscal year"
)

// Deferred is a test whose values must be read from SAP. The engine replaces it before planning.
type Deferred struct {
	boolean
	Lookup LookupKind
	Column *schema.Column
	// Left is the bound form of Column.
	Left         Expr
	Operator     syntax.Operator
	Text         string
	Alternatives []string
	FiscalYear   syntax.FiscalYear
	// Company and Year are the company code and fiscal year of the row, where the entity has them.
	Company, Year Expr
	// IsYearToDate ends a fiscal year on the day that corresponds to today.
	IsYearToDate bool
	IsNegated    bool
}

// IsTrue reports whether predicate is the constant True or nil.
func IsTrue(predicate Predicate) bool {
	conjunction, isConjunction := predicate.(Conjunction)
	return predicate == nil || isConjunction && len(conjunction.Operands) == 0
}

// IsFalse reports whether predicate is the constant False.
func IsFalse(predicate Predicate) bool {
	disjunction, isDisjunction := predicate.(Disjunction)
	return isDisjunction && len(disjunction.Operands) == 0
}

// And returns the flattened conjunction of predicates. Nil counts as True.
func And(predicates ...Predicate) Predicate {
	var operands []Predicate
	for _, predicate := range predicates {
		if IsFalse(predicate) {
			return False
		}
		operands = append(operands, ListConjuncts(predicate)...)
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return Conjunction{Operands: operands}
}

// Or returns the flattened disjunction of predicates, in which equality tests of one expression are merged.
func Or(predicates ...Predicate) Predicate {
	var operands []Predicate
	for _, predicate := range predicates {
		if IsTrue(predicate) {
			return True
		}
		for _, operand := range ListDisjuncts(predicate) {
			operands = appendDisjunct(operands, operand)
		}
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return Disjunction{Operands: operands}
}

func appendDisjunct(operands []Predicate, added Predicate) []Predicate {
	next, isEquality := AsEquality(added)
	for i := 0; isEquality && i < len(operands); i++ {
		earlier, isMergeable := AsEquality(operands[i])
		hasSameFlags := earlier.IgnoresCase == next.IgnoresCase && earlier.IsLocalOnly == next.IsLocalOnly &&
			earlier.IsImplicit == next.IsImplicit
		if isMergeable && hasSameFlags && Equal(earlier.Left, next.Left) {
			earlier.Values = sortValues(slices.Concat(earlier.Values, next.Values))
			operands[i] = earlier
			return operands
		}
	}
	return append(operands, added)
}

// AsEquality returns predicate if it is a non-negated Equal comparison.
func AsEquality(predicate Predicate) (comparison Comparison, isEquality bool) {
	comparison, isComparison := predicate.(Comparison)
	return comparison, isComparison && comparison.Operator == syntax.Equal && !comparison.IsNegated
}

// ListConjuncts returns the predicates that must all be true.
func ListConjuncts(predicate Predicate) []Predicate {
	switch typed := predicate.(type) {
	case nil:
		return nil
	case Conjunction:
		return typed.Operands
	}
	return []Predicate{predicate}
}

// ListDisjuncts returns the predicates of which one must be true.
func ListDisjuncts(predicate Predicate) []Predicate {
	if disjunction, isDisjunction := predicate.(Disjunction); isDisjunction {
		return disjunction.Operands
	}
	return []Predicate{predicate}
}

// NewComparison returns the test of left against one value.
func NewComparison(left Expr, operator syntax.Operator, constant string) Comparison {
	return Comparison{Left: left, Operator: operator, Values: []string{constant}}
}

// NewIn returns the test that left equals one of values.
func NewIn(left Expr, values ...string) Predicate {
	if len(values) == 0 {
		return False
	}
	return Comparison{Left: left, Operator: syntax.Equal, Values: sortValues(slices.Clone(values))}
}

// NewIsEmpty returns the test that left is empty.
func NewIsEmpty(left Expr) Predicate { return NewIn(left, "") }

// NewNonEmptyTest returns the test that left has a value. It is True for a number that cannot be null.
func NewNonEmptyTest(left Expr) Predicate {
	field, isField := left.(Field)
	if isField && field.Kind() != value.String && !field.Column.IsNullable() && len(field.Column.Steps) == 0 {
		return True
	}
	return NewIsEmpty(left).Negate()
}

// NewKeySet returns the test that left is one of keys.
func NewKeySet(left []Expr, keys []string) Predicate {
	if len(keys) == 0 {
		return False
	}
	return KeySet{Left: left, Keys: keys}
}

func sortValues(values []string) []string {
	slices.Sort(values)
	return slices.Compact(values)
}

var oppositeRanges = map[syntax.Operator]syntax.Operator{
	syntax.Less: syntax.GreaterOrEqual, syntax.GreaterOrEqual: syntax.Less,
	syntax.Greater: syntax.LessOrEqual, syntax.LessOrEqual: syntax.Greater,
}

// IsRange reports whether operator is one of < <= > >=.
func IsRange(operator syntax.Operator) bool { return oppositeRanges[operator] != "" }

// IsLowerBound reports whether operator is > or >=.
func IsLowerBound(operator syntax.Operator) bool {
	return operator == syntax.Greater || operator == syntax.GreaterOrEqual
}

// IsTextSearch reports whether operator tests a part of a text.
func IsTextSearch(operator syntax.Operator) bool {
	return operator == syntax.Contains || operator == syntax.StartsWith || operator == syntax.EndsWith
}

func negateAll(predicates []Predicate) []Predicate {
	negated := make([]Predicate, len(predicates))
	for i, predicate := range predicates {
		negated[i] = predicate.Negate()
	}
	return negated
}

// Negate implements Predicate.
func (c Conjunction) Negate() Predicate { return Or(negateAll(c.Operands)...) }

// Negate implements Predicate.
func (d Disjunction) Negate() Predicate { return And(negateAll(d.Operands)...) }

// Negate implements Predicate. The negation of a range includes the empty value, which the range excludes.
func (c Comparison) Negate() Predicate {
	if !IsRange(c.Operator) {
		c.IsNegated = !c.IsNegated
		return c
	}
	c.Operator = oppositeRanges[c.Operator]
	field, isField := c.Left.(Field)
	if !c.ExcludesEmptyFromRanges() || isField && !field.Column.IsNullable() && len(field.Column.Steps) == 0 {
		return c
	}
	return Or(c, Comparison{Left: c.Left, Operator: syntax.Equal, Values: []string{""}, IsImplicit: true})
}

// ExcludesEmptyFromRanges is false for text, of which the empty one is the smallest.
func (c Comparison) ExcludesEmptyFromRanges() bool { return c.Left.Kind() != value.String }

// Negate implements Predicate.
func (f FieldComparison) Negate() Predicate {
	f.IsNegated = !f.IsNegated
	return f
}

// Negate implements Predicate.
func (k KeySet) Negate() Predicate {
	k.IsNegated = !k.IsNegated
	return k
}

// Negate implements Predicate.
func (e Exists) Negate() Predicate {
	e.IsNegated = !e.IsNegated
	return e
}

// Negate implements Predicate.
func (d Deferred) Negate() Predicate {
	d.IsNegated = !d.IsNegated
	return d
}

// NegateIf returns predicate, or its negation if isNegated.
func NegateIf(isNegated bool, predicate Predicate) Predicate {
	if isNegated {
		return predicate.Negate()
	}
	return predicate
}

func (c Conjunction) String() string {
	if len(c.Operands) == 0 {
		return "true"
	}
	return "(" + JoinStrings(c.Operands, " and ") + ")"
}

func (d Disjunction) String() string {
	if len(d.Operands) == 0 {
		return "false"
	}
	return "(" + JoinStrings(d.Operands, " or ") + ")"
}

func (c Comparison) String() string {
	left := c.Left.String()
	if c.IgnoresCase {
		left = "lower(" + left + ")"
	}
	return formatNegation(c.IsNegated) + left + " " + string(c.Operator) + " " + formatValues(c.Values)
}

func (f FieldComparison) String() string {
	return fmt.Sprintf("%s%s %s %s", formatNegation(f.IsNegated), f.Left, f.Operator, f.Right)
}

func (k KeySet) String() string {
	return formatNegation(k.IsNegated) + JoinStrings(k.Left, ",") + " in " + formatValues(k.Keys)
}

func (e Exists) String() string { return formatNegation(e.IsNegated) + "exists " + e.Join.String() }

func (d Deferred) String() string {
	return fmt.Sprintf("%s%s %s %s(%q)", formatNegation(d.IsNegated), d.Left, d.Operator, d.Lookup, d.Text)
}

func formatNegation(isNegated bool) string {
	if isNegated {
		return "not "
	}
	return ""
}

// formatValues abbreviates a long list to its length and its hash, which still identifies it.
func formatValues(values []string) string {
	const maxListed = 12
	if len(values) > maxListed {
		hash := sha256.Sum256([]byte(strings.Join(values, "\x01")))
		return fmt.Sprintf("<%d values %x>", len(values), hash[:12])
	}
	quoted := make([]string, len(values))
	for i, text := range values {
		quoted[i] = strconv.Quote(text)
	}
	return strings.Join(quoted, "|")
}
