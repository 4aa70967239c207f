package odatasource

import (
	"slices"
	"strings"

	"syrup/core/odata"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

var rangeOperators = map[syntax.Operator]string{
	syntax.Less: "lt", syntax.LessOrEqual: "le", syntax.Greater: "gt", syntax.GreaterOrEqual: "ge",
}

// filterWriter writes a predicate as $filter. Every value becomes a typed literal, so no text can become syntax.
type filterWriter struct {
	version odata.Version
	// canCompareNull is false for a service that refuses to compare text with null.
	canCompareNull bool
	// used collects the optional features that the text relies on.
	used schema.Capabilities
}

// write returns "" for True. prefix is the variable of the enclosing any(), with its slash.
func (w *filterWriter) write(predicate plan.Predicate, prefix string) string {
	conjuncts := plan.ListConjuncts(predicate)
	var groups [][]string
	isWritten := make([]bool, len(conjuncts))
	for i, conjunct := range conjuncts {
		if isWritten[i] {
			continue
		}
		// Both bounds of a range stand together in brackets. One of SAP's APIs misreads them among other conditions.
		group := []string{w.writeOperand(conjunct, prefix)}
		if partner := findOppositeBound(conjuncts, i, isWritten); partner >= 0 {
			group, isWritten[partner] = append(group, w.writeOperand(conjuncts[partner], prefix)), true
		}
		if field, isNeeded := needsNullExclusion(conjuncts, conjunct); isNeeded {
			groups = append(groups, group)
			group = []string{prefix + field.String() + " ne null"}
		}
		groups = append(groups, group)
	}
	parts := make([]string, len(groups))
	for i, group := range groups {
		parts[i] = joinOperands(group, "and")
		if len(groups) == 1 {
			parts[i] = strings.Join(group, " and ")
		}
	}
	return strings.Join(parts, " and ")
}

func asRange(predicate plan.Predicate) (comparison plan.Comparison, isRange bool) {
	comparison, isComparison := predicate.(plan.Comparison)
	return comparison, isComparison && plan.IsRange(comparison.Operator)
}

// findOppositeBound returns the index of a later conjunct that bounds the same field from the other side, or -1.
func findOppositeBound(conjuncts []plan.Predicate, index int, isWritten []bool) int {
	bound, isRange := asRange(conjuncts[index])
	for i := index + 1; isRange && i < len(conjuncts); i++ {
		other, isOtherRange := asRange(conjuncts[i])
		if isOtherRange && !isWritten[i] && plan.Equal(other.Left, bound.Left) &&
			plan.IsLowerBound(other.Operator) != plan.IsLowerBound(bound.Operator) {
			return i
		}
	}
	return -1
}

// needsNullExclusion is true for an upper bound on a date without a lower one: SAP stores an empty date as the earliest.
func needsNullExclusion(conjuncts []plan.Predicate, conjunct plan.Predicate) (plan.Field, bool) {
	bound, isRange := asRange(conjunct)
	field, _ := bound.Left.(plan.Field)
	if !isRange || plan.IsLowerBound(bound.Operator) || !field.Kind().IsDate() || !field.Column.IsNullable() ||
		field.Column.IsSingleRange() {
		return field, false
	}
	return field, !slices.ContainsFunc(conjuncts, func(predicate plan.Predicate) bool {
		other, isOtherRange := asRange(predicate)
		return isOtherRange && plan.IsLowerBound(other.Operator) && plan.Equal(other.Left, field)
	})
}

func joinOperands(operands []string, operator string) string {
	if len(operands) == 1 {
		return operands[0]
	}
	return "(" + strings.Join(operands, " "+operator+" ") + ")"
}

// writeOperand returns text that binds as tightly as a single comparison.
func (w *filterWriter) writeOperand(predicate plan.Predicate, prefix string) string {
	switch p := predicate.(type) {
	case plan.Disjunction:
		parts := make([]string, len(p.Operands))
		for i, operand := range p.Operands {
			parts[i] = w.write(operand, prefix)
			_, needsExclusion := needsNullExclusion(nil, operand)
			if len(plan.ListConjuncts(operand)) > 1 || needsExclusion {
				parts[i] = "(" + parts[i] + ")"
			}
		}
		return joinOperands(parts, "or")
	case plan.Exists:
		w.used |= schema.PathFilter
		path := prefix + p.Join.GetPath()
		if plan.IsTrue(p.Join.Where) {
			return path + "/any()"
		}
		variable := "x" + strings.TrimSuffix(prefix, "/")
		return path + "/any(" + variable + ":" + w.write(p.Join.Where, variable+"/") + ")"
	}
	comparison := predicate.(plan.Comparison)
	w.used |= plan.ListRequiredCapabilities(comparison)
	var parts []string
	for _, text := range comparison.Values {
		parts = append(parts, w.writeTests(comparison, prefix, text)...)
	}
	if comparison.IsNegated {
		return joinOperands(parts, "and")
	}
	return joinOperands(parts, "or")
}

// writeTests returns the test of one value, and the test for null if the comparison treats that as the empty text.
func (w *filterWriter) writeTests(comparison plan.Comparison, prefix, text string) []string {
	column := comparison.Left.(plan.Field).Column
	path := prefix + column.GetPath()
	operand := path
	if comparison.IgnoresCase {
		operand, text = "tolower("+path+")", strings.ToLower(text)
	}
	literal := w.version.FormatLiteral(column.Property, text)
	operator, nullOperator := rangeOperators[comparison.Operator], "eq"
	switch {
	case comparison.Operator == syntax.Contains:
		return []string{w.version.Contains(operand, literal)}
	case plan.IsTextSearch(comparison.Operator):
		return []string{string(comparison.Operator) + "(" + operand + "," + literal + ")"}
	case comparison.IsNegated:
		operator, nullOperator = "ne", "ne"
	case comparison.Operator == syntax.Equal:
		operator = "eq"
	}
	acceptsEmptyText := text == "" || operator == "lt" || operator == "le"
	mayBeNull := column.Kind == value.String && acceptsEmptyText && (column.IsNullable() || len(column.Steps) > 0)
	switch {
	case mayBeNull && w.canCompareNull && !column.IsSingleValue() && !column.IsSingleRange():
		w.used |= schema.NullLiteral
		return []string{operand + " " + operator + " " + literal, path + " " + nullOperator + " null"}
	case mayBeNull && comparison.IsNegated && len(column.Steps) > 0:
		// The field of an absent row is null, which is unequal to '' but not greater.
		operator = "gt"
	}
	return []string{operand + " " + operator + " " + literal}
}
