package planner

import (
	"maps"
	"slices"

	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// fieldTest is one comparison of the call's filter, as counting rules see it.
type fieldTest struct {
	plan.Comparison
	column *schema.Column
	// predicate is the comparison itself, or the join to the parent row that contains it.
	predicate plan.Predicate
	// isTopLevelConjunct is true if every row of the result satisfies the test.
	isTopLevelConjunct bool
}

// listFieldTests returns the explicit comparisons in predicate, also those of a parent row behind a to-one join.
func listFieldTests(predicate plan.Predicate, isTopLevelConjunct bool) (tests []fieldTest) {
	switch typed := predicate.(type) {
	case plan.Conjunction:
		for _, operand := range typed.Operands {
			tests = append(tests, listFieldTests(operand, isTopLevelConjunct)...)
		}
	case plan.Disjunction:
		for _, operand := range typed.Operands {
			tests = append(tests, listFieldTests(operand, false)...)
		}
	case plan.Exists:
		if !typed.IsNegated && !typed.Join.GetRelationship().Many {
			tests = listFieldTests(typed.Join.Where, isTopLevelConjunct)
		}
		for i := range tests {
			tests[i].predicate = predicate
		}
	case plan.Comparison:
		if field, isField := typed.Left.(plan.Field); isField && !typed.IsImplicit {
			tests = []fieldTest{{typed, field.Column, typed, isTopLevelConjunct}}
		}
	}
	return tests
}

// selectTests returns the tests of the field with that name.
func selectTests(tests []fieldTest, name string) []fieldTest {
	return slices.DeleteFunc(slices.Clone(tests), func(test fieldTest) bool { return test.column.Name != name })
}

// isPositiveEquality reports whether the test lists the values that it accepts.
func (t fieldTest) isPositiveEquality() bool {
	_, isEquality := plan.AsEquality(t.Comparison)
	return isEquality
}

// pinsOneValue reports whether every row of the result has the same value in the field.
func (t fieldTest) pinsOneValue() bool {
	return t.isTopLevelConjunct && t.isPositiveEquality() && len(t.Values) == 1
}

// asksBeyond reports whether the test asks for rows that keep rejects: by naming one of their values, or by accepting
// none of the values that keep accepts. A test that merely lets such rows through does not.
func (t fieldTest) asksBeyond(keep plan.Predicate) bool {
	isKept := func(text string) bool { return canSatisfy(keep, t.column.Name, text) }
	if t.isPositiveEquality() {
		return slices.ContainsFunc(t.Values, func(text string) bool { return !isKept(text) })
	}
	accepts := t.NewMatcher()
	accepted := slices.DeleteFunc(t.listDomain(keep), func(text string) bool { return !accepts(text) })
	return len(accepted) > 0 && !slices.ContainsFunc(accepted, isKept)
}

// selectsOnly reports whether every row of the result satisfies condition because of this test.
func (t fieldTest) selectsOnly(condition plan.Predicate) bool {
	canFail := func(text string) bool { return canSatisfy(condition.Negate(), t.column.Name, text) }
	return t.isTopLevelConjunct && t.isPositiveEquality() && !slices.ContainsFunc(t.Values, canFail)
}

// listDomain returns values that represent all that the tested field can hold.
func (t fieldTest) listDomain(keep plan.Predicate) []string {
	if t.column.Kind == value.Boolean {
		return []string{"false", "true"}
	}
	domain := slices.Collect(maps.Keys(t.column.GetCodes().Meanings))
	if domain == nil {
		const anyOtherValue = "\uffff"
		domain = []string{anyOtherValue}
	}
	for _, test := range selectTests(listFieldTests(keep, false), t.column.Name) {
		domain = append(domain, test.Values...)
	}
	return append(domain, "")
}

// canSatisfy reports whether a row whose field name holds text can satisfy predicate.
func canSatisfy(predicate plan.Predicate, name, text string) bool {
	check := func(operand plan.Predicate) bool { return canSatisfy(operand, name, text) }
	switch typed := predicate.(type) {
	case plan.Conjunction:
		return !slices.ContainsFunc(typed.Operands, func(operand plan.Predicate) bool { return !check(operand) })
	case plan.Disjunction:
		return slices.ContainsFunc(typed.Operands, check)
	case plan.Exists:
		return check(plan.NegateIf(typed.IsNegated, typed.Join.Where))
	case plan.Comparison:
		if field, isField := typed.Left.(plan.Field); isField && field.Column.Name == name {
			return typed.NewMatcher()(text)
		}
	}
	return true
}

// isLookupByKey reports whether the filter names particular documents or rows.
func isLookupByKey(entity *schema.Entity, tests []fieldTest) bool {
	isNamed := func(name string) bool {
		return slices.ContainsFunc(selectTests(tests, name), func(test fieldTest) bool {
			return test.isTopLevelConjunct && test.isPositiveEquality() && len(test.column.Steps) == 0
		})
	}
	if number := entity.FindCandidate("number"); number != nil && isNamed(number.Name) {
		return true
	}
	keys := entity.GetVisibleKeys()
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key *schema.Column) bool { return !isNamed(key.Name) })
}
