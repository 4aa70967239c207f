// Package syntax parses the filter language and the list arguments (fields, expand, groupBy, aggregate, sort) into
// syntax trees. It knows no entity: names and values stay text for the binder to resolve.
package syntax

import (
	"slices"
	"strings"
)

// Operator is the operation of a Condition.
type Operator string

// The operators. "Not equal" and similar forms parse as Not of one of these.
const (
	And Operator = "and"
	Or  Operator = "or"
	Not Operator = "not"
	// Any is true if a row behind the navigation Term.Name satisfies all Operands.
	Any Operator = "any"
	// Has is true if a related row of the entity Term.Name satisfies all Operands.
	Has Operator = "has"
	// Word is a name without a comparison, such as "overdue" or a boolean field.
	Word Operator = "word"
	// Equal is true for any one of Values.
	Equal          Operator = "="
	Less           Operator = "<"
	LessOrEqual    Operator = "<="
	Greater        Operator = ">"
	GreaterOrEqual Operator = ">="
	Contains       Operator = "contains"
	StartsWith     Operator = "startswith"
	EndsWith       Operator = "endswith"
	Empty          Operator = "is empty"
)

// Condition is a node of a parsed filter.
type Condition struct {
	Operator Operator
	Operands []Condition
	Term     Term
	Values   []string
	// Right replaces Values in a comparison with an aggregate, as in sum(a) > sum(b).
	Right *Term
	// IsQuoted is true if the value was quoted, and so cannot name a field.
	IsQuoted bool
	// IsOData is true for OData's own spelling, in which 12.5M is a decimal and not twelve million.
	IsOData bool
}

// Term is a field, a number, a function call or an arithmetic operation.
type Term struct {
	// Function is in lower case. Its argument is the field Name, or else Operands.
	Function string
	Name     string
	Number   string
	// Operator is one of + - * / between two Operands, or 0.
	Operator byte
	Operands []Term
	// Where restricts an aggregate to some rows. WhereText is its source text.
	Where     *Condition
	WhereText string
}

// Item is one entry of a list argument.
type Item struct {
	Term
	Descending bool
	// Alias is the name after "as", by which sort and filter can refer to an aggregate.
	Alias string
}

// IsField reports whether the term is a bare name.
func (t Term) IsField() bool { return t.Name != "" && t.Function == "" && t.Where == nil }

// String formats the term as answers show it.
func (t Term) String() string { return t.Format(func(leaf Term) string { return leaf.formatLeaf() }) }

// Format writes the arithmetic of the term with the necessary brackets, and calls formatLeaf for its operands.
func (t Term) Format(formatLeaf func(Term) string) string {
	if t.Operator == 0 {
		return formatLeaf(t)
	}
	parts := make([]string, len(t.Operands))
	for i, operand := range t.Operands {
		parts[i] = operand.Format(formatLeaf)
		bindsWeaker := getPrecedence(operand.Operator) < getPrecedence(t.Operator)
		if bindsWeaker || i == 1 && getPrecedence(operand.Operator) == getPrecedence(t.Operator) {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, string(t.Operator))
}

func (t Term) formatLeaf() string {
	var argument strings.Builder
	argument.WriteString(t.Name + t.Number)
	for i, operand := range t.Operands {
		if i > 0 {
			argument.WriteString(",")
		}
		argument.WriteString(operand.String())
	}
	text := t.Function + argument.String()
	if t.Function != "" && argument.String() != "" {
		text = t.Function + "(" + argument.String() + ")"
	}
	if t.Where != nil {
		text += " where (" + t.WhereText + ")"
	}
	return text
}

func getPrecedence(operator byte) int {
	switch operator {
	case '+', '-':
		return 1
	case '*', '/':
		return 2
	}
	return 3
}

// Contains reports whether the term or one of its operands satisfies matches.
func (t Term) Contains(matches func(Term) bool) bool {
	return matches(t) || slices.ContainsFunc(t.Operands, func(operand Term) bool { return operand.Contains(matches) })
}

// NewComparison returns the comparison of a field with literal values.
func NewComparison(field string, operator Operator, values ...string) Condition {
	return Condition{Operator: operator, Term: Term{Name: field}, Values: values, IsQuoted: true}
}

// NewConjunction returns the condition that all of conditions are true.
func NewConjunction(conditions []Condition) Condition {
	return Condition{Operator: And, Operands: conditions}
}

func negate(condition Condition) Condition {
	return Condition{Operator: Not, Operands: []Condition{condition}}
}

// ListTerms returns the terms that the condition tests, without those inside any(…) and has.
func (c Condition) ListTerms() (terms []Term) {
	if c.Operator != And && c.Operator != Or && c.Operator != Not {
		return []Term{c.Term}
	}
	for _, operand := range c.Operands {
		terms = append(terms, operand.ListTerms()...)
	}
	return terms
}

// ListConjuncts returns the conditions that must all be true.
func (c Condition) ListConjuncts() []Condition {
	if c.Operator != And {
		return []Condition{c}
	}
	var conjuncts []Condition
	for _, operand := range c.Operands {
		conjuncts = append(conjuncts, operand.ListConjuncts()...)
	}
	return conjuncts
}
