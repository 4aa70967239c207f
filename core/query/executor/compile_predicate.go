package executor

import (
	"slices"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// compilePredicate treats nil as True.
func (c compiler) compilePredicate(predicate plan.Predicate) predicateFunc {
	switch p := predicate.(type) {
	case nil:
		return c.compileJunction(nil, false)
	case plan.Conjunction:
		return c.compileJunction(p.Operands, false)
	case plan.Disjunction:
		return c.compileJunction(p.Operands, true)
	case plan.Comparison:
		getLeft, matches := c.compileValue(p.Left), p.NewMatcher()
		return func(row value.Row) bool { return matches(getLeft(row)) }
	case plan.FieldComparison:
		return c.compileFieldComparison(p)
	case plan.KeySet:
		return c.compileKeySet(p)
	case plan.Exists:
		return c.compileExists(p)
	}
	c.fail(
		queryerr.New(queryerr.Unsupported, "%.80s cannot be evaluated here.", predicate).
			WithFix("Move the condition to filter."),
	)
	return func(value.Row) bool { return false }
}

// compileJunction returns decisive as soon as an operand does.
func (c compiler) compileJunction(operands []plan.Predicate, decisive bool) predicateFunc {
	functions := make([]predicateFunc, len(operands))
	for i, operand := range operands {
		functions[i] = c.compilePredicate(operand)
	}
	return func(row value.Row) bool {
		for _, matches := range functions {
			if matches(row) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func (c compiler) compileFieldComparison(comparison plan.FieldComparison) predicateFunc {
	getLeft, getRight := c.compileValue(comparison.Left), c.compileValue(comparison.Right)
	kind, isRange := comparison.Left.Kind(), plan.IsRange(comparison.Operator)
	return func(row value.Row) bool {
		left, right := getLeft(row), getRight(row)
		isDefined := !isRange || left != "" && right != ""
		return (isDefined && plan.SatisfiesOrder(comparison.Operator, kind.Compare(left, right))) != comparison.IsNegated
	}
}

func (c compiler) compileKeySet(keySet plan.KeySet) predicateFunc {
	getKey, kinds := c.compileKey(keySet.Left), plan.ListKinds(keySet.Left)
	keys := make(map[string]bool, len(keySet.Keys))
	for _, key := range keySet.Keys {
		keys[plan.NormalizeKey(key, kinds)] = true
	}
	return func(row value.Row) bool { return keys[plan.NormalizeKey(getKey(row), kinds)] != keySet.IsNegated }
}

// compileExists tests the expanded children of a row.
func (c compiler) compileExists(exists plan.Exists) predicateFunc {
	child := c.layout.children[exists.Join.GetPath()]
	c.layout = child.layout
	matches := c.compilePredicate(exists.Join.Where)
	return func(row value.Row) bool {
		children := row.Children[child.index]
		isFound := slices.ContainsFunc(children.Rows, matches)
		if children.Partial && !isFound {
			c.fail(newPartialChildrenError(exists.Join.GetRelationship()))
		}
		return isFound != exists.IsNegated
	}
}

func newPartialChildrenError(relationship *schema.Relationship) error {
	return queryerr.New(queryerr.Unsupported, "SAP sent only part of %s, so the result would be incomplete.", relationship.Name).
		WithFix("Use entity=%s.", relationship.To)
}
