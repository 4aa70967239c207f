package planner

import (
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// pushdownRules decide which predicates an entity set can evaluate itself.
type pushdownRules struct {
	entity       *schema.Entity
	restrictions schema.Restrictions
}

// inclusiveOperators widens a strict bound, since an interval of SAP includes both of its ends.
var inclusiveOperators = map[syntax.Operator]syntax.Operator{
	syntax.Less: syntax.LessOrEqual, syntax.Greater: syntax.GreaterOrEqual,
}

func (r pushdownRules) getCapabilities() schema.Capabilities {
	return r.restrictions.GetCapabilities(r.entity)
}

// canPushDown reports whether the service can evaluate predicate exactly, if it is the only condition on its fields.
func (r pushdownRules) canPushDown(predicate plan.Predicate) bool {
	cannotPushDown := func(operand plan.Predicate) bool { return !r.canPushDown(operand) }
	switch typed := predicate.(type) {
	case plan.Conjunction:
		return !slices.ContainsFunc(typed.Operands, cannotPushDown)
	case plan.Disjunction:
		return !slices.ContainsFunc(typed.Operands, cannotPushDown)
	case plan.Comparison:
		return r.canPushDownComparison(typed) && !confusesNullWithZero(typed)
	}
	return false
}

func (r pushdownRules) canPushDownComparison(comparison plan.Comparison) bool {
	field, isField := comparison.Left.(plan.Field)
	if !isField || comparison.IsLocalOnly || !field.Column.IsFilterable() {
		return false
	}
	column, operator := field.Column, comparison.Operator
	if (operator != syntax.Equal || comparison.IsNegated) && !column.AcceptsRanges() {
		return false
	}
	if _, isStrict := inclusiveOperators[operator]; isStrict && column.IsSingleRange() {
		return false
	}
	if plan.IsTextSearch(operator) && (comparison.IsNegated || !column.Owner.SupportsFunction(string(operator))) {
		return false
	}
	return r.getCapabilities().Has(plan.ListRequiredCapabilities(comparison))
}

// confusesNullWithZero is true for a test whether a number, flag or time is empty. ABAP stores no null, and reads it
// as the initial value, so the service would also select or exclude 0, false and midnight.
func confusesNullWithZero(comparison plan.Comparison) bool {
	kind := comparison.Left.Kind()
	return (kind.IsNumber() || kind == value.Boolean || kind == value.Time) && slices.Contains(comparison.Values, "")
}

// filterSplit is a filter divided between the service and the executor.
type filterSplit struct {
	// pushed goes into every request, and each of batches into one.
	pushed  plan.Predicate
	batches []plan.Predicate
	// residual is evaluated locally. Where the service received only a superset of a conjunct, it is here too.
	residual plan.Predicate
	// hasAlternative is true if more can be pushed down once the set is known to be large.
	hasAlternative bool
}

// candidate is a predicate that can be pushed down, and the conjunct that remains if it is not, or if it is a superset.
type candidate struct {
	predicate, conjunct plan.Predicate
	isExact             bool
}

// splitFilter divides where, so that the pushed part takes at most budget bytes of a URL.
func (r pushdownRules) splitFilter(where plan.Predicate, budget int) filterSplit {
	if plan.IsFalse(where) {
		return filterSplit{pushed: plan.False, residual: plan.True}
	}
	var split filterSplit
	var pushed, residual []plan.Predicate
	var oversized []candidate
	usage := fieldUsage{}
	for _, current := range r.listCandidates(where, &split) {
		length := estimateLength(current.predicate)
		switch {
		case plan.IsFalse(current.predicate):
			return filterSplit{pushed: plan.False, residual: plan.True}
		case plan.IsTrue(current.predicate):
		case needsOneRequestPerValue(current.predicate) || length > budget-minBatchLength:
			oversized = append(oversized, current)
			continue
		case usage.add(current.predicate):
			pushed, budget = append(pushed, current.predicate), budget-length
			if current.isExact && !admitsEmptyDates(current.predicate) {
				continue
			}
		}
		residual = plan.AppendUnique(residual, current.conjunct)
	}
	// The batches of the shortest list take the fewest requests. A list that the set requires goes first.
	slices.SortStableFunc(
		oversized,
		func(a, b candidate) int { return getBatchCost(a.predicate) - getBatchCost(b.predicate) },
	)
	for _, current := range oversized {
		if split.batches == nil {
			split.batches = usage.addBatches(current.predicate, budget)
			if split.batches != nil && current.isExact {
				continue
			}
		}
		residual = plan.AppendUnique(residual, current.conjunct)
	}
	if len(split.batches) == 1 {
		pushed, split.batches = append(pushed, split.batches[0]), nil
	}
	split.pushed, split.residual = plan.And(pushed...), plan.And(residual...)
	return split
}

// listCandidates returns the exact candidates first, so that they have priority within the budget.
func (r pushdownRules) listCandidates(where plan.Predicate, split *filterSplit) []candidate {
	var exact, supersets []candidate
	for _, conjunct := range plan.ListConjuncts(where) {
		lowered := plan.Transform(conjunct, lowerKeySet)
		exists, isExists := conjunct.(plan.Exists)
		if isExists && r.canPushDownAny(exists) || r.canPushDown(lowered) && !spreadsRestrictedField(lowered) {
			exact = append(exact, candidate{lowered, conjunct, true})
			continue
		}
		superset := r.relax(lowered)
		hasCaseVariants := slices.ContainsFunc(
			plan.Collect[plan.Comparison](conjunct),
			func(test plan.Comparison) bool { return test.IgnoresCase },
		)
		// Custom code can misread many alternatives, so a hand-written service gets them only if it is too large to read.
		if hasCaseVariants && r.entity.Service.MayBeHandWritten() && r.getCapabilities().Has(schema.FewRows) &&
			len(r.entity.Set.Required) == 0 {
			superset, split.hasAlternative = plan.True, split.hasAlternative || !plan.IsTrue(superset)
		}
		supersets = append(supersets, candidate{plan.True, conjunct, false})
		for _, part := range plan.ListConjuncts(superset) {
			supersets = append(supersets, candidate{part, conjunct, false})
		}
	}
	return append(exact, supersets...)
}

// lowerKeySet rewrites a set of single keys as a comparison, with each number also in its unpadded form.
func lowerKeySet(expression plan.Expr) plan.Expr {
	keySet, isKeySet := expression.(plan.KeySet)
	if !isKeySet || len(keySet.Left) != 1 {
		return expression
	}
	field, isField := keySet.Left[0].(plan.Field)
	if !isField {
		return expression
	}
	return plan.NegateIf(keySet.IsNegated, newKeyComparison(field, keySet.Keys))
}

func newKeyComparison(field plan.Field, keys []string) plan.Predicate {
	values := slices.Clone(keys)
	for _, key := range keys {
		if unpadded := value.TrimZeros(
			key,
		); unpadded != key && field.Kind() == value.String &&
			!field.Column.IsSingleValue() {
			values = append(values, unpadded)
		}
	}
	return plan.NewIn(field, slices.DeleteFunc(values, field.Column.IsTooLong)...)
}

// relax returns a predicate that the service can evaluate, and that every row satisfying predicate also satisfies.
func (r pushdownRules) relax(predicate plan.Predicate) plan.Predicate {
	switch typed := predicate.(type) {
	case plan.Conjunction:
		return plan.And(r.relaxAll(typed.Operands)...)
	case plan.Disjunction:
		relaxed := plan.Or(r.relaxAll(typed.Operands)...)
		if spreadsRestrictedField(relaxed) {
			return getHull(relaxed)
		}
		return relaxed
	case plan.KeySet:
		return r.relaxKeySet(typed)
	case plan.Comparison:
		if r.canPushDown(typed) || !typed.IsNegated && r.canPushDownComparison(typed) {
			return typed
		}
		if inclusive, isStrict := inclusiveOperators[typed.Operator]; isStrict {
			typed.Operator = inclusive
			if field, isField := typed.Left.(plan.Field); isField && field.Column.IsSingleRange() {
				return r.relax(typed)
			}
			return plan.True
		}
		if variants := listCaseVariants(typed); r.canPushDown(variants) {
			return variants
		}
	}
	return plan.True
}

func (r pushdownRules) relaxAll(predicates []plan.Predicate) []plan.Predicate {
	relaxed := make([]plan.Predicate, len(predicates))
	for i, predicate := range predicates {
		relaxed[i] = r.relax(predicate)
	}
	return relaxed
}

// relaxKeySet tests the first part of composite keys, and the parts that the set requires. An item number is not
// sent, since services pad it differently.
func (r pushdownRules) relaxKeySet(keySet plan.KeySet) plan.Predicate {
	relaxed := plan.True
	for i, left := range keySet.Left {
		field, isField := left.(plan.Field)
		if keySet.IsNegated || !isField || i > 0 && !slices.Contains(r.entity.Set.Required, field.Column.Name) {
			continue
		}
		parts := make([]string, len(keySet.Keys))
		for keyIndex, key := range keySet.Keys {
			parts[keyIndex] = strings.Split(key, value.KeySeparator)[i]
		}
		relaxed = plan.And(relaxed, r.relax(newKeyComparison(field, parts)))
	}
	return relaxed
}

func isRestricted(field plan.Field) bool {
	return field.Column.IsSingleValue() || field.Column.IsSingleRange()
}

// spreadsRestrictedField reports whether predicate tests a single-value or single-range field in a way that a service
// could truncate to its first condition: among alternatives, or by excluding a value.
func spreadsRestrictedField(predicate plan.Predicate) bool {
	if comparison, isComparison := predicate.(plan.Comparison); isComparison && !comparison.IsNegated {
		return false
	}
	return slices.ContainsFunc(plan.Collect[plan.Field](predicate), isRestricted)
}

// admitsEmptyDates is true for an upper bound on a single-range date. SAP stores an empty date as the earliest of all,
// and such a field takes no second condition that excludes it.
func admitsEmptyDates(predicate plan.Predicate) bool {
	comparison, isComparison := predicate.(plan.Comparison)
	field, isField := comparison.Left.(plan.Field)
	return isComparison && isField && field.Column.IsSingleRange() && field.Column.IsNullable() &&
		(comparison.Operator == syntax.Less || comparison.Operator == syntax.LessOrEqual)
}

// getHull returns the smallest interval that contains all alternatives, on each single-range field that they all bound.
func getHull(predicate plan.Predicate) plan.Predicate {
	hull := plan.True
	for _, field := range plan.Collect[plan.Field](predicate) {
		for _, operator := range []syntax.Operator{syntax.GreaterOrEqual, syntax.LessOrEqual} {
			if bound, isBounded := findOuterBound(predicate, field, operator); isBounded && field.Column.IsSingleRange() {
				hull = plan.And(hull, plan.NewComparison(field, operator, bound))
			}
		}
	}
	return hull
}

func findOuterBound(
	predicate plan.Predicate,
	field plan.Field,
	operator syntax.Operator,
) (bound string, isBounded bool) {
	var bounds []string
	for _, alternative := range plan.ListDisjuncts(predicate) {
		count := len(bounds)
		for _, conjunct := range plan.ListConjuncts(alternative) {
			test, isComparison := conjunct.(plan.Comparison)
			isSameSide := plan.IsRange(test.Operator) && plan.IsLowerBound(test.Operator) == plan.IsLowerBound(operator)
			if isComparison && plan.Equal(test.Left, field) && !test.IsNegated && (isSameSide || test.Operator == syntax.Equal) {
				bounds = append(bounds, test.Values...)
			}
		}
		if len(bounds) == count || slices.Contains(bounds, "") {
			return "", false
		}
	}
	if plan.IsLowerBound(operator) {
		return slices.MinFunc(bounds, field.Kind().Compare), true
	}
	return slices.MaxFunc(bounds, field.Kind().Compare), true
}

// fieldUsage records, by path, which bounds of a single-value or single-range field a request already has.
type fieldUsage map[string]struct{ hasLower, hasUpper bool }

// add records predicate, and reports whether its field can take it along with the earlier ones.
func (u fieldUsage) add(predicate plan.Predicate) bool {
	comparison, isComparison := predicate.(plan.Comparison)
	field, isField := comparison.Left.(plan.Field)
	if !isComparison || !isField || !isRestricted(field) {
		return !spreadsRestrictedField(predicate) || isExists(predicate)
	}
	isRange := plan.IsRange(comparison.Operator)
	setsLower := !isRange || plan.IsLowerBound(comparison.Operator)
	setsUpper := !isRange || !setsLower
	used := u[field.String()]
	if comparison.IsNegated || used.hasLower && setsLower || used.hasUpper && setsUpper {
		return false
	}
	used.hasLower, used.hasUpper = used.hasLower || setsLower, used.hasUpper || setsUpper
	u[field.String()] = used
	return true
}

func isExists(predicate plan.Predicate) bool {
	_, isJoin := predicate.(plan.Exists)
	return isJoin
}
