// Package executor runs a plan against a Source. Rows stream through the operators in batches, so memory grows with
// the number of groups and not with the number of rows.
package executor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// Executor runs the queries of one call. It is not safe for concurrent use.
type Executor struct {
	Source Source
	// Build plans a query. Joins call it for their subqueries, whose keys are known only at run time.
	Build     func(plan.Query) (plan.Node, error)
	Budget    *Budget
	Converter Converter
	// Cache shares and retains totals. It can be nil.
	Cache *Cache

	provenance Provenance
	// semiJoinKeys, if set, retains the keys of each semi-join by its plan. A LookupJoin repeats them for each batch.
	semiJoinKeys map[string][]value.Row
}

// Provenance says where the figures of a result are from.
type Provenance struct {
	// ReadAt is when the oldest cached part was read. It is zero if nothing came from the cache.
	ReadAt      time.Time
	RateSources []string
}

func (p *Provenance) merge(other Provenance) {
	if p.ReadAt.IsZero() || !other.ReadAt.IsZero() && other.ReadAt.Before(p.ReadAt) {
		p.ReadAt = other.ReadAt
	}
	for _, source := range other.RateSources {
		p.addRateSource(source)
	}
}

func (p *Provenance) addRateSource(source string) {
	if !slices.Contains(p.RateSources, source) {
		p.RateSources = append(p.RateSources, source)
	}
}

// Outcome locates the emitted rows among all matches.
type Outcome struct {
	// Total is the number of all rows or groups, or -1 if it is unknown.
	Total   int
	HasMore bool
	// Ranks holds each row's position in its partition, or its line, counted from the start of the page.
	// It is nil for a plain sequence of rows.
	Ranks []int
	// IsEmpty is true if no row matched the filter.
	IsEmpty bool
	Provenance
}

// execution is the state of one plan.
type execution struct {
	*Executor
	outcome Outcome
	// hasTotal is true once an operator has set outcome.Total.
	hasTotal    bool
	isGrouped   bool
	sourceSizes map[string]int
	// evaluationErr is the first error of an expression. Operators check it after each batch.
	evaluationErr error
}

// operator is an opened node.
type operator struct {
	layout *layout
	run    func(EmitFunc) error
}

// Run passes the rows of query to emit.
func (e *Executor) Run(ctx context.Context, query plan.Query, emit EmitFunc) (Outcome, error) {
	root, err := e.Build(query)
	if err != nil {
		return Outcome{}, err
	}
	if join, isSemiJoin := root.(plan.SemiJoin); isSemiJoin {
		return e.runSemiJoin(ctx, join, emit)
	}
	x := &execution{Executor: e}
	opened, err := x.open(ctx, root)
	if err != nil {
		return Outcome{}, err
	}
	rowCount := 0
	err = opened.run(func(rows []value.Row) error {
		rowCount += len(rows)
		return emit(rows)
	})
	if !x.hasTotal {
		x.outcome.Total = rowCount
	}
	if !x.isGrouped {
		x.outcome.IsEmpty = rowCount == 0 && x.outcome.Total <= 0 && (query.Page.Skip == 0 || x.outcome.Total == 0)
	}
	x.outcome.Provenance = e.provenance
	return x.outcome, err
}

// Collect returns all rows of query.
func (e *Executor) Collect(ctx context.Context, query plan.Query) (rows []value.Row, outcome Outcome, err error) {
	outcome, err = e.Run(ctx, query, appendTo(&rows))
	return rows, outcome, err
}

func appendTo(all *[]value.Row) EmitFunc {
	return func(rows []value.Row) error {
		*all = append(*all, rows...)
		return nil
	}
}

func (x *execution) open(ctx context.Context, node plan.Node) (operator, error) {
	switch n := node.(type) {
	case plan.Scan:
		run := func(emit EmitFunc) error {
			if plan.IsFalse(n.Filter) {
				return nil
			}
			return x.Source.Scan(ctx, n, x.Budget, emit)
		}
		return operator{newScanLayout(n), run}, nil
	case plan.TopScan:
		return operator{newScanLayout(n.Scan), func(emit EmitFunc) error { return x.runTopScan(ctx, n, emit) }}, nil
	case plan.Summary:
		return x.openGroups(ctx, n, n.Keys, n.Calls, func() ([]value.Row, error) { return x.summarize(ctx, n) }), nil
	case plan.Aggregate:
		return x.openGroups(ctx, n, n.Keys, n.Calls, func() ([]value.Row, error) { return x.aggregate(ctx, n) }), nil
	case plan.Limit:
		return x.openLimit(ctx, n)
	}
	input, err := x.open(ctx, plan.GetInput(node))
	if err != nil {
		return operator{}, err
	}
	compiler := x.newCompiler(ctx, input.layout)
	var opened operator
	switch n := node.(type) {
	case plan.Filter:
		opened = x.newFilter(input, compiler.compilePredicate(n.Predicate))
	case plan.LookupJoin:
		opened = x.newLookupJoin(ctx, n, input, compiler)
	case plan.Unnest:
		opened = x.newUnnest(n, input)
	case plan.Windows:
		opened = x.newWindows(n, input, compiler)
	case plan.Sort:
		opened = x.newSort(input, compiler.compileOrder(n.Keys))
	case plan.Project:
		opened = x.newProject(n.Projection, input, compiler)
	default:
		return operator{}, fmt.Errorf("executor: unexpected node %T", node)
	}
	return opened, x.evaluationErr
}

// mapBatches returns the operator that transforms each batch of input.
func (x *execution) mapBatches(
	input operator,
	output *layout,
	transform func([]value.Row) ([]value.Row, error),
) operator {
	return operator{output, func(emit EmitFunc) error {
		return input.run(func(rows []value.Row) error {
			rows, err := transform(rows)
			switch {
			case err != nil:
				return err
			case x.evaluationErr != nil || len(rows) == 0:
				return x.evaluationErr
			}
			return emit(rows)
		})
	}}
}

func (x *execution) newFilter(input operator, matches predicateFunc) operator {
	return x.mapBatches(input, input.layout, func(rows []value.Row) (matching []value.Row, _ error) {
		for _, row := range rows {
			if matches(row) {
				matching = append(matching, row)
			}
		}
		return matching, nil
	})
}

func (x *execution) newProject(projection plan.Projection, input operator, compiler compiler) operator {
	if input.layout.startsWith(projection.Exprs) && len(input.layout.children) == 0 {
		return x.mapBatches(input, nil, func(rows []value.Row) ([]value.Row, error) {
			trimmed := make([]value.Row, len(rows))
			for i, row := range rows {
				trimmed[i].Values = row.Values[:len(projection.Exprs):len(projection.Exprs)]
			}
			return trimmed, nil
		})
	}
	project := compiler.compileProjection(projection)
	return x.mapBatches(input, nil, func(rows []value.Row) ([]value.Row, error) { return project(rows), nil })
}

// layout maps the expressions that an operator provides to their positions in a row.
type layout struct {
	indexes  map[string]int
	width    int
	children map[string]childLayout
}

type childLayout struct {
	*layout
	index int
}

func newLayout[T plan.Expr](expressions []T) *layout {
	return extendLayout(&layout{}, expressions)
}

// extendLayout returns the layout of rows to which the values of expressions were appended.
func extendLayout[T plan.Expr](base *layout, expressions []T) *layout {
	extended := &layout{
		indexes:  make(map[string]int, base.width+len(expressions)),
		width:    base.width,
		children: base.children,
	}
	maps.Copy(extended.indexes, base.indexes)
	for _, expression := range expressions {
		extended.indexes[expression.String()] = extended.width
		extended.width++
	}
	return extended
}

func newScanLayout(scan plan.Scan) *layout {
	root := newChildLayout(plan.ChildScan{Fields: scan.Fields, Children: scan.Children})
	if scan.Subtotals == nil {
		return root
	}
	return extendLayout(root, scan.Subtotals)
}

func newChildLayout(scan plan.ChildScan) *layout {
	result := newLayout(scan.Fields)
	if len(scan.Children) > 0 {
		result.children = map[string]childLayout{}
	}
	for i, child := range scan.Children {
		result.children[schema.JoinPath(child.Steps)] = childLayout{newChildLayout(child), i}
	}
	return result
}

func (l *layout) startsWith(expressions []plan.Expr) bool {
	for i, expression := range expressions {
		if index, isFound := l.indexes[expression.String()]; !isFound || index != i {
			return false
		}
	}
	return true
}
