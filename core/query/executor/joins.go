package executor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"syrup/core/meter"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

const (
	// leadingKeyCount is the number of related rows whose keys are tried first for a list in key order.
	leadingKeyCount = 500
	// maxCountedKeys is the number of related rows up to which such a list also gets its exact total.
	maxCountedKeys = 3000
)

func (e *Executor) runSemiJoin(ctx context.Context, join plan.SemiJoin, emit EmitFunc) (Outcome, error) {
	innerCtx := meter.Uncounted(ctx)
	if join.IsOrderedByKey {
		leading := join.Inner
		leading.Order, leading.Page = plan.SortAscending(leading.Projection.Exprs), plan.Page{Top: leadingKeyCount}
		rows, outcome, err := e.Collect(innerCtx, leading)
		switch {
		case err != nil:
			return Outcome{}, err
		case !outcome.HasMore:
			return e.Run(ctx, substituteKeys(join, listDistinctKeys(rows)), emit)
		case outcome.Total > maxCountedKeys:
			outcome, isComplete, err := e.runWithLeadingKeys(ctx, join, listDistinctKeys(rows), emit)
			if isComplete || err != nil {
				return outcome, err
			}
		}
	}
	readKeys := func() ([]value.Row, error) {
		rows, _, err := e.Collect(innerCtx, join.Inner)
		return rows, err
	}
	planText := plan.Format(join)
	rows, isRetained := e.semiJoinKeys[planText]
	var err error
	switch {
	case isRetained:
	case join.Outer.IsGrouped:
		rows, err = e.loadCached(ctx, join, readKeys)
	default:
		rows, err = readKeys()
	}
	if err != nil {
		return Outcome{}, err
	}
	if e.semiJoinKeys != nil {
		e.semiJoinKeys[planText] = rows
	}
	return e.Run(ctx, substituteKeys(join, listDistinctKeys(rows)), emit)
}

// runWithLeadingKeys answers from the first keys of a large related set, if they fill the page. The total is then unknown.
func (e *Executor) runWithLeadingKeys(
	ctx context.Context,
	join plan.SemiJoin,
	keys []string,
	emit EmitFunc,
) (outcome Outcome, isComplete bool, err error) {
	const keysPerRequest = 100
	for _, count := range slices.Compact([]int{min(keysPerRequest, len(keys)), len(keys)}) {
		rows, outcome, err := e.Collect(ctx, substituteKeys(join, keys[:count]))
		if err != nil {
			return outcome, false, err
		}
		if outcome.HasMore {
			outcome.Total = -1
			return outcome, true, emit(rows)
		}
	}
	return outcome, false, nil
}

// listDistinctKeys returns the keys in the order of their first rows. An empty key joins nothing.
func listDistinctKeys(rows []value.Row) (keys []string) {
	isListed := map[string]bool{}
	for _, row := range rows {
		key := strings.Join(row.Values, value.KeySeparator)
		if row.Values[0] != "" && !isListed[key] {
			isListed[key], keys = true, append(keys, key)
		}
	}
	return keys
}

func substituteKeys(join plan.SemiJoin, keys []string) plan.Query {
	keySet := plan.NewKeySet(join.Predicate.Join.Left, slices.Sorted(slices.Values(keys)))
	outer := join.Outer
	outer.Where = plan.Replace(outer.Where, join.Predicate, plan.NegateIf(join.Predicate.IsNegated, keySet))
	return outer
}

// subqueryRunner runs the inner queries of a LookupJoin within the call's own budget.
type subqueryRunner struct {
	executor     *Executor
	semiJoinKeys map[string][]value.Row
}

func (r subqueryRunner) Collect(ctx context.Context, query plan.Query, _ int) ([]value.Row, error) {
	// The total that the join belongs to is cached as a whole, and a list must ask SAP.
	uncached := *r.executor
	uncached.Cache, uncached.semiJoinKeys = nil, r.semiJoinKeys
	rows, outcome, err := uncached.Collect(meter.Uncounted(ctx), query)
	r.executor.provenance.merge(outcome.Provenance)
	return rows, err
}

func (x *execution) newLookupJoin(
	ctx context.Context,
	node plan.LookupJoin,
	input operator,
	compiler compiler,
) operator {
	getKey := compiler.compileKey(node.Left)
	reader := NewKeyedReader(subqueryRunner{x.Executor, map[string][]value.Row{}}, node.Inner, len(node.Left))
	noMatch := make([]string, len(node.Lookups))
	return x.mapBatches(input, extendLayout(input.layout, node.Lookups), func(rows []value.Row) ([]value.Row, error) {
		keys := make([]string, len(rows))
		for i, row := range rows {
			keys[i] = getKey(row)
		}
		if err := reader.Load(ctx, keys); err != nil {
			return nil, err
		}
		joined := make([]value.Row, len(rows))
		for i, row := range rows {
			values := reader.Get(keys[i])
			if values == nil {
				values = noMatch
			}
			joined[i] = value.Row{Values: slices.Concat(row.Values, values), Children: row.Children}
		}
		return joined, nil
	})
}

func (x *execution) newUnnest(node plan.Unnest, input operator) operator {
	steps := node.Fields[0].Column.Steps
	steps = steps[:node.Fields[0].Column.FindSubqueryStep()+1]
	child := input.layout.children[schema.JoinPath(steps)]
	indexes := make([]int, len(node.Fields))
	for i, field := range node.Fields {
		indexes[i] = child.indexes[field.Column.TrimSteps(len(steps)).GetPath()]
	}
	var keyOrder []plan.SortKey
	for _, key := range node.ChildKeys {
		keyOrder = append(keyOrder, plan.SortKey{Expr: key})
	}
	order := compiler{execution: x, layout: child.layout}.compileOrder(keyOrder)
	noChild := []value.Row{{Values: make([]string, child.width)}}
	return x.mapBatches(
		input,
		extendLayout(input.layout, node.Fields),
		func(rows []value.Row) (repeated []value.Row, _ error) {
			for _, row := range rows {
				children := row.Children[child.index]
				switch {
				case children.Partial:
					return nil, newPartialChildrenError(steps[len(steps)-1])
				case len(children.Rows) == 0:
					children.Rows = noChild
				case node.TakesFirst:
					children.Rows = order.sort(children.Rows)[:1]
				}
				distinct := map[string]value.Row{}
				for _, childRow := range children.Rows {
					distinct[childRow.JoinKey(indexes)] = childRow
				}
				for _, key := range slices.Sorted(maps.Keys(distinct)) {
					values := slices.Grow(slices.Clone(row.Values), len(indexes))
					for _, index := range indexes {
						values = append(values, distinct[key].Values[index])
					}
					repeated = append(repeated, value.Row{Values: values, Children: row.Children})
				}
			}
			return repeated, nil
		},
	)
}
