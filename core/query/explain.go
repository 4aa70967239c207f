package query

import (
	"context"
	"slices"
	"strings"

	"syrup/core/query/binder"
	"syrup/core/query/executor"
	"syrup/core/query/plan"
	"syrup/core/query/planner"
	"syrup/core/value"
)

// placeholder stands for values that only a read of rows would give.
const placeholder = "?"

// explain plans the request with placeholders for the names and keys that it would look up.
func (c *call) explain(ctx context.Context) (string, error) {
	request, err := c.start(ctx)
	if err != nil {
		return "", err
	}
	statement, err := binder.Bind(c.entity, request)
	if err != nil {
		return "", err
	}
	var lines []string
	statement.TransformAll(func(expression plan.Expr) plan.Expr {
		deferred, isDeferred := expression.(plan.Deferred)
		if !isDeferred {
			return expression
		}
		if line := "Look up " + deferred.String(); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
		return plan.NegateIf(deferred.IsNegated, plan.NewIn(deferred.Left, placeholder))
	})
	answer := planner.Rewrite(statement)
	described, err := c.describeQuery(answer.Query)
	return strings.Join(slices.Concat(lines, described, c.listNotices("", answer.Notes, executor.Provenance{})), "\n"), err
}

// describeQuery returns the plan of query and its first requests, followed by those of its subqueries.
func (c *call) describeQuery(query plan.Query) ([]string, error) {
	root, err := c.runner.build(query)
	if err != nil {
		return nil, err
	}
	lines := append(
		[]string{strings.TrimSuffix(plan.Format(root), "\n")},
		c.source.DescribeRequests(plan.GetLeaf(root))...)
	var subqueries []plan.Query
	for node := root; node != nil; node = plan.GetInput(node) {
		switch join := node.(type) {
		case plan.SemiJoin:
			keys := plan.NegateIf(join.Predicate.IsNegated, newPlaceholderKeys(join.Predicate.Join.Left))
			join.Outer.Where = plan.Replace(join.Outer.Where, join.Predicate, keys)
			subqueries = append(subqueries, join.Inner, join.Outer)
		case plan.LookupJoin:
			join.Inner.Where = plan.And(join.Inner.Where, newPlaceholderKeys(join.Inner.Projection.Exprs[:len(join.Left)]))
			subqueries = append(subqueries, join.Inner)
		}
	}
	for _, subquery := range subqueries {
		described, err := c.describeQuery(subquery)
		if err != nil {
			return nil, err
		}
		lines = append(lines, described...)
	}
	return lines, nil
}

func newPlaceholderKeys(left []plan.Expr) plan.Predicate {
	return plan.NewKeySet(
		left,
		[]string{strings.Join(slices.Repeat([]string{placeholder}, len(left)), value.KeySeparator)},
	)
}
