package planner

import (
	"slices"

	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
)

// planJoins chooses a strategy for each plan.Exists, in this order of preference:
//
//  1. V4's any(), in the request itself.
//  2. A SemiJoin, which reads the related keys first. It is returned as the root node.
//  3. A LookupJoin that counts the related rows of each row, where the related set is large or no filter is involved.
//  4. $expand with local evaluation, where the join keys are unknown.
func (b *builder) planJoins() plan.Node {
	query := &b.query
	query.Where = b.rewritePathFilters(query.Where)
	conjuncts := plan.ListConjuncts(query.Where)
	for _, exists := range plan.Collect[plan.Exists](query.Where) {
		isTopLevelConjunct := plan.IndexOf(conjuncts, exists) >= 0
		if isTopLevelConjunct && b.canPushDownAny(exists) || !canJoinByKey(exists.Join) {
			continue
		}
		if b.restrictions.GetCapabilities(exists.Join.GetRelationship().To).Has(schema.FewRows) {
			return b.newSemiJoin(exists, isTopLevelConjunct)
		}
		query.Where = plan.Replace(query.Where, exists, countRelatedRows(exists))
	}
	rewrite := func(expression plan.Expr) plan.Expr {
		if exists, isExists := expression.(plan.Exists); isExists && canJoinByKey(exists.Join) {
			return countRelatedRows(exists)
		}
		return expression
	}
	transformAll := func(expressions []plan.Expr) []plan.Expr {
		transformed := make([]plan.Expr, len(expressions))
		for i, expression := range expressions {
			transformed[i] = plan.Transform(expression, rewrite)
		}
		return transformed
	}
	transformKeys := func(keys []plan.SortKey) []plan.SortKey {
		keys = slices.Clone(keys)
		for i := range keys {
			keys[i].Expr = plan.Transform(keys[i].Expr, rewrite)
		}
		return keys
	}
	query.Projection.Exprs, query.GroupBy = transformAll(query.Projection.Exprs), transformAll(query.GroupBy)
	query.Page.PartitionBy, query.Page.LineBy = transformAll(query.Page.PartitionBy), transformAll(query.Page.LineBy)
	query.Order, query.TieBreakers = transformKeys(query.Order), transformKeys(query.TieBreakers)
	query.Having = plan.Transform(query.Having, rewrite)
	return nil
}

func canJoinByKey(join plan.Join) bool {
	return len(join.Left) > 0 && !join.GetRelationship().To.Set.NotAddressable
}

func countRelatedRows(exists plan.Exists) plan.Predicate {
	return plan.NegateIf(!exists.IsNegated, plan.NewIsEmpty(plan.Lookup{Join: exists.Join, Value: plan.RowCount}))
}

func (b *builder) newSemiJoin(exists plan.Exists, isTopLevelConjunct bool) plan.SemiJoin {
	join, query := exists.Join, b.query
	inner := plan.Query{
		Entity:         join.GetRelationship().To,
		Where:          plan.And(join.Where, b.narrowJoin(join)),
		Projection:     plan.Projection{Exprs: join.Right},
		HasAlternative: true,
	}
	keys := plan.NewFields(b.entity.GetKeys())
	right, isField := join.Right[0].(plan.Field)
	joinsOnKey := len(keys) == 1 && len(join.Left) == 1 && plan.Equal(join.Left[0], keys[0]) && isField &&
		right.Column.IsSortable()
	listsByKey := !query.IsGrouped && len(query.Order) == 0 && query.Page.Top > 0
	return plan.SemiJoin{
		Predicate: exists, Inner: inner, Outer: query,
		IsOrderedByKey: joinsOnKey && listsByKey && isTopLevelConjunct && !exists.IsNegated,
	}
}

// narrowJoin restates the outer conjuncts for the related rows, so that fewer of them are read: on the first join
// key, or through the navigation back to their parent.
func (b *builder) narrowJoin(join plan.Join) plan.Predicate {
	relationship := join.GetRelationship()
	inner := pushdownRules{relationship.To, b.restrictions}
	var parent *schema.Relationship
	if parents := relationship.To.GetParents(); relationship.IsNavigation && len(join.Steps) == 1 && len(parents) > 0 {
		if parents[0].IsNavigation && parents[0].To.Set == b.entity.Set {
			parent = parents[0]
		}
	}
	narrowed := plan.True
	for _, conjunct := range plan.ListConjuncts(b.query.Where) {
		comparison, isComparison := conjunct.(plan.Comparison)
		field, isField := comparison.Left.(plan.Field)
		_, isEquality := plan.AsEquality(conjunct)
		switch {
		case !isComparison || !isField:
			continue
		case plan.Equal(field, join.Left[0]) && (relationship.IsNavigation || isEquality):
			comparison.Left = join.Right[0]
		case parent != nil && len(field.Column.Steps) == 0:
			comparison.Left = plan.Field{Column: field.Column.PrependSteps(parent)}
		default:
			continue
		}
		if inner.canPushDown(comparison) && fitsField(comparison) &&
			estimateLength(plan.And(narrowed, comparison)) <= minFilterBudget {
			narrowed = plan.And(narrowed, comparison)
		}
	}
	return narrowed
}

// rewritePathFilters turns the tests of a to-one path into a join by key, on a set that refuses paths in a filter.
// A test that an absent row would satisfy stays, and is evaluated locally.
func (b *builder) rewritePathFilters(where plan.Predicate) plan.Predicate {
	if b.getCapabilities().Has(schema.PathFilter) {
		return where
	}
	var conjuncts []plan.Predicate
	joinIndexes := map[string]int{}
	for _, conjunct := range plan.ListConjuncts(where) {
		comparison, isComparison := conjunct.(plan.Comparison)
		field, isField := comparison.Left.(plan.Field)
		if !isComparison || !isField || len(field.Column.Steps) == 0 || comparison.NewMatcher()("") {
			conjuncts = append(conjuncts, conjunct)
			continue
		}
		step := field.Column.Steps[0]
		left, right := step.ResolveLinks()
		comparison.Left = plan.Field{Column: field.Column.TrimSteps(1)}
		join := plan.Join{
			Steps: []*schema.Relationship{step},
			Left:  plan.NewFields(left),
			Right: plan.NewFields(right),
			Where: comparison,
		}
		index, hasJoin := joinIndexes[step.Name]
		switch {
		case !canJoinByKey(join) || step.To.HasDrafts():
			conjuncts = append(conjuncts, conjunct)
		case hasJoin:
			earlier, _ := conjuncts[index].(plan.Exists)
			join.Where = plan.And(earlier.Join.Where, comparison)
			conjuncts[index] = plan.Exists{Join: join}
		default:
			joinIndexes[step.Name] = len(conjuncts)
			conjuncts = append(conjuncts, plan.Exists{Join: join})
		}
	}
	return plan.And(conjuncts...)
}

// canPushDownAny reports whether V4's any() can express a semi-join. SAP cannot negate it.
func (r pushdownRules) canPushDownAny(exists plan.Exists) bool {
	relationship := exists.Join.GetRelationship()
	inner := pushdownRules{relationship.To, r.restrictions}
	return r.entity.SupportsLambda() && r.getCapabilities().Has(schema.PathFilter) &&
		relationship.IsNavigation && relationship.Many && !exists.IsNegated && !plan.IsFalse(exists.Join.Where) &&
		inner.canPushDown(exists.Join.Where) && estimateLength(exists) <= minFilterBudget &&
		!slices.ContainsFunc(plan.Collect[plan.Field](exists.Join.Where), isRestricted)
}

// newLookupJoin provides the first of lookups, and the others that read the same related rows in the same way.
func newLookupJoin(input plan.Node, lookups []plan.Lookup) plan.LookupJoin {
	first := lookups[0]
	isAggregate := func(lookup plan.Lookup) bool {
		_, isCall := lookup.Value.(plan.Call)
		return isCall
	}
	node := plan.LookupJoin{Input: input, Left: first.Join.Left}
	node.Inner = plan.Query{
		Entity:          first.Join.GetRelationship().To,
		Where:           first.Join.Where,
		IsGrouped:       isAggregate(first),
		TakesFirstChild: true,
		Projection:      plan.Projection{Exprs: slices.Clone(first.Join.Right)},
	}
	if node.Inner.IsGrouped {
		node.Inner.GroupBy = first.Join.Right
	}
	for _, lookup := range lookups {
		if lookup.Join.String() == first.Join.String() && isAggregate(lookup) == isAggregate(first) {
			node.Lookups = append(node.Lookups, lookup)
			node.Inner.Projection.Exprs = append(node.Inner.Projection.Exprs, lookup.Value)
		}
	}
	return node
}

// newUnnest provides the first of fields, and the others behind the same navigation.
func newUnnest(input plan.Node, fields []plan.Field, takesFirst bool) plan.Unnest {
	steps := getChildSteps(fields[0].Column)
	node := plan.Unnest{Input: input, TakesFirst: takesFirst}
	for _, field := range fields {
		if schema.JoinPath(getChildSteps(field.Column)) == schema.JoinPath(steps) {
			node.Fields = append(node.Fields, field)
		}
	}
	if takesFirst {
		node.ChildKeys = plan.ListKeyFields(steps[len(steps)-1].To)
	}
	return node
}

// getChildSteps returns the steps of a multi-valued column up to its to-many navigation.
func getChildSteps(column *schema.Column) []*schema.Relationship {
	return column.Steps[:column.FindSubqueryStep()+1]
}

// fitsField reports whether no value is longer than the compared field, which SAP would refuse.
func fitsField(comparison plan.Comparison) bool {
	field, isField := comparison.Left.(plan.Field)
	return isField &&
		(comparison.Operator != syntax.Equal || !slices.ContainsFunc(comparison.Values, field.Column.IsTooLong))
}
