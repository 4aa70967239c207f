package planner

import (
	"slices"

	"syrup/core/query/plan"
	"syrup/core/query/schema"
)

// builder builds the plan of one query.
type builder struct {
	pushdownRules
	query plan.Query
}

// Build returns the executable plan of query, given what the entity sets are known to lack.
// If the root is a plan.SemiJoin, its queries are built in turn when they run.
func Build(query plan.Query, restrictions schema.Restrictions) (plan.Node, error) {
	b := &builder{pushdownRules{query.Entity, restrictions}, query}
	if node := b.planJoins(); node != nil {
		return node, nil
	}
	if b.query.IsGrouped {
		return b.buildGroups()
	}
	return b.buildRows()
}

func (b *builder) buildRows() (plan.Node, error) {
	query := b.query
	order := slices.Concat(plan.SortAscending(query.Page.PartitionBy), query.Order, query.TieBreakers)
	sortExprs := plan.ListSortExprs(order)
	scan, residual, err := b.buildScan(slices.Concat(query.Projection.Exprs, sortExprs), query.Projection.Children)
	if err != nil {
		return nil, err
	}
	page := query.Page
	var input plan.Node
	isSorted := len(order) == 0
	if topScan, isPossible := b.buildTopScan(scan, residual); isPossible {
		input = topScan
		// One request returns the page itself. Several return candidates for it.
		if isSorted = topScan.Partition == nil && topScan.Scan.Batches == nil; isSorted {
			page.Skip = 0
		}
	} else {
		scan.IsOrdered = b.canScanInOrder(scan)
		scan.MayStopEarly = scan.IsOrdered && page.Top > 0
		input, isSorted = scan, isSorted || scan.IsOrdered
	}
	computed := &rowPipeline{node: input, takesFirstChild: query.TakesFirstChild}
	computed.filter(residual)
	if !isSorted {
		computed.provide(sortExprs...)
		computed.node = plan.Sort{Input: computed.node, Keys: order}
	}
	if !page.IsUnlimited() || len(page.PartitionBy) > 0 {
		isCurrency := func(expression plan.Expr) bool {
			field, isField := expression.(plan.Field)
			return isField && field.Column.HoldsCurrency()
		}
		computed.node = plan.Limit{
			Input:                  computed.node,
			Page:                   page,
			OrdersPartitionsBySize: slices.ContainsFunc(page.PartitionBy, isCurrency),
		}
	}
	// Values that are only shown are looked up for the rows of the page alone.
	computed.provide(query.Projection.Exprs...)
	return plan.Project{Input: computed.node, Projection: query.Projection}, nil
}

// canScanInOrder reports whether a scan in the order of the key already has the order of the query.
func (b *builder) canScanInOrder(scan plan.Scan) bool {
	return len(b.query.Order) == 0 && len(b.query.TieBreakers) > 0 && scan.Batches == nil &&
		b.areSortable(b.query.TieBreakers)
}

func (b *builder) areSortable(keys []plan.SortKey) bool {
	return !slices.ContainsFunc(keys, func(key plan.SortKey) bool { return !b.isSortable(key.Expr) })
}

func (b *builder) isSortable(expression plan.Expr) bool {
	field, isField := expression.(plan.Field)
	return isField && field.Column.IsSortable() && b.getCapabilities().Has(schema.OrderBy)
}

// buildTopScan leaves order and paging to the service, if it applies the whole filter and can sort as asked.
func (b *builder) buildTopScan(scan plan.Scan, residual plan.Predicate) (top plan.TopScan, isPossible bool) {
	query, page := b.query, b.query.Page
	if page.Top == 0 || !plan.IsTrue(residual) || !scan.Capabilities.Has(schema.Top|schema.OrderBy) ||
		!b.areSortable(query.Order) {
		return top, false
	}
	top = plan.TopScan{Scan: scan, Order: query.Order, Skip: page.Skip, Top: page.Top, SkipsCount: query.SkipsCount}
	top.TieBreakers = slices.DeleteFunc(
		slices.Clone(query.TieBreakers),
		func(key plan.SortKey) bool { return !b.isSortable(key.Expr) },
	)
	switch {
	case len(page.PartitionBy) > 1:
		return top, false
	case len(page.PartitionBy) == 1:
		field, _ := page.PartitionBy[0].(plan.Field)
		if !b.isSortable(page.PartitionBy[0]) || !field.Column.AcceptsRanges() || field.Column.IsSingleRange() ||
			scan.Batches != nil || !scan.Capabilities.Has(schema.FewBuckets) {
			return top, false
		}
		top.Partition = &field
	case scan.Batches == nil:
		return top, true
	case b.selectPageOfKeys(&top):
		return top, true
	}
	// One row more than the page shows whether a ranking continues.
	top.Skip, top.Top = 0, page.Skip+page.Top+1
	return top, true
}

// selectPageOfKeys reads only the page's rows, if the filter is nothing but a long list of the entity's own keys.
func (b *builder) selectPageOfKeys(top *plan.TopScan) bool {
	keySet, isKeySet := b.query.Where.(plan.KeySet)
	keys := plan.NewFields(b.entity.GetKeys())
	if !isKeySet || len(keys) != 1 || len(keySet.Left) != 1 || !plan.Equal(keySet.Left[0], keys[0]) || len(top.Order) > 0 ||
		!top.Scan.Capabilities.Has(schema.KeysExist) ||
		top.Skip >= len(keySet.Keys) {
		return false
	}
	sorted := slices.SortedFunc(slices.Values(keySet.Keys), keys[0].Kind().Compare)
	pageKeys := sorted[top.Skip:min(top.Skip+top.Top, len(sorted))]
	filter := plan.NewIn(keys[0], pageKeys...)
	if estimateLength(filter) > minFilterBudget {
		return false
	}
	top.Scan.Filter, top.Scan.Batches = filter, nil
	top.KnownTotal, top.KnownSkip, top.Skip, top.Top = len(sorted), top.Skip, 0, len(pageKeys)
	return true
}

func (b *builder) buildGroups() (plan.Node, error) {
	query := b.query
	order := slices.Concat(query.Order, query.TieBreakers)
	above := slices.Concat(query.Projection.Exprs, plan.ListSortExprs(order), []plan.Expr{query.Having})
	// A fixed order of the calls makes equal totals equal plans, whatever they are sorted by.
	calls := plan.AppendUnique(plan.Collect[plan.Call](above...), plan.RowCount)
	slices.SortFunc(calls, compareCalls)
	node, err := b.buildAggregate(query.GroupBy, calls)
	if err != nil {
		return nil, err
	}
	if windows := plan.Collect[plan.Window](above...); windows != nil {
		node = plan.Windows{Input: node, Windows: windows}
	}
	if !plan.IsTrue(query.Having) {
		node = plan.Filter{Input: node, Predicate: query.Having}
	}
	if len(order) > 0 {
		node = plan.Sort{Input: node, Keys: order}
	}
	if !query.Page.IsUnlimited() || len(query.Page.PartitionBy)+len(query.Page.LineBy) > 0 {
		node = plan.Limit{Input: node, Page: query.Page}
	}
	return plan.Project{Input: node, Projection: query.Projection}, nil
}

// rowPipeline adds the operators that provide looked-up and multi-valued columns, each once and as late as possible.
type rowPipeline struct {
	node            plan.Node
	takesFirstChild bool
	provided        []plan.Expr
}

// filter first applies the conjuncts that need no join, so that fewer rows are looked up.
func (p *rowPipeline) filter(predicate plan.Predicate) {
	var direct, joined []plan.Predicate
	for _, conjunct := range plan.ListConjuncts(predicate) {
		if len(plan.Collect[plan.Lookup](conjunct)) == 0 {
			direct = append(direct, conjunct)
		} else {
			joined = append(joined, conjunct)
		}
	}
	for _, part := range []plan.Predicate{plan.And(direct...), plan.And(joined...)} {
		if !plan.IsTrue(part) {
			p.provide(part)
			p.node = plan.Filter{Input: p.node, Predicate: part}
		}
	}
}

func (p *rowPipeline) provide(expressions ...plan.Expr) {
	isProvided := func(expression plan.Expr) bool { return plan.IndexOf(p.provided, expression) >= 0 }
	fields := slices.DeleteFunc(plan.Collect[plan.Field](expressions...), func(field plan.Field) bool {
		return !field.Column.IsMultiValued() || isProvided(field)
	})
	for len(fields) > 0 {
		unnest := newUnnest(p.node, fields, p.takesFirstChild)
		p.node, p.provided = unnest, append(p.provided, toExprs(unnest.Fields)...)
		fields = slices.DeleteFunc(fields, func(field plan.Field) bool { return isProvided(field) })
	}
	lookups := slices.DeleteFunc(
		plan.Collect[plan.Lookup](expressions...),
		func(lookup plan.Lookup) bool { return isProvided(lookup) },
	)
	for len(lookups) > 0 {
		join := newLookupJoin(p.node, lookups)
		p.node, p.provided = join, append(p.provided, toExprs(join.Lookups)...)
		lookups = slices.DeleteFunc(lookups, func(lookup plan.Lookup) bool { return isProvided(lookup) })
	}
}
