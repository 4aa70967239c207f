package demo

import (
	"cmp"
	"iter"
	"slices"
)

// indexFrame is a frame of virtual rows: the index of the row under test, then that of each enclosing any or all.
type indexFrame []int

// virtualScan is the resultSet of a query on a virtual table. It keeps no rows between reads.
type virtualScan struct {
	data  *snapshot
	table *virtualTable
	set   *entitySet
	query *query
	// rootRanges and matches together are the filter. matches is nil if the ranges are exact.
	rootRanges []indexRange
	matches    func(indexFrame) bool
}

// newVirtualScan prepares a query whose steps are all filters.
func (s *snapshot) newVirtualScan(set *entitySet, q *query) *virtualScan {
	v := s.getVirtualTable(set)
	scan := &virtualScan{data: s, table: v, set: set, query: q, rootRanges: []indexRange{{0, v.rootCount}}}
	terms := listConjuncts(q.where)
	for _, step := range q.steps {
		terms = append(terms, listConjuncts(step.where)...)
	}
	var predicates []func(indexFrame) bool
	for _, term := range terms {
		ranges, isExact := v.findKeyRanges(&term)
		scan.rootRanges = intersectRanges(scan.rootRanges, ranges)
		if !isExact {
			predicates = append(predicates, s.compileIndexPredicate(term, []*virtualTable{v}))
		}
	}
	if q.search != "" {
		predicates = append(predicates, func(f indexFrame) bool {
			return len(search([]Row{buildVirtualRow(v.columns, f[0])}, q.search)) > 0
		})
	}
	if len(predicates) > 0 {
		scan.matches = combinePredicates(predicates, false)
	}
	return scan
}

func listConjuncts(c condition) []condition {
	if c.matches == nil {
		return nil
	}
	if c.operator != "and" || c.subject != nil {
		return []condition{c}
	}
	var terms []condition
	for _, operand := range c.operands {
		terms = append(terms, listConjuncts(operand)...)
	}
	return terms
}

// combinePredicates returns their OR if decisive is true, and their AND if it is false.
func combinePredicates(predicates []func(indexFrame) bool, decisive bool) func(indexFrame) bool {
	return func(f indexFrame) bool {
		for _, predicate := range predicates {
			if predicate(f) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

// compileIndexPredicate translates c to row indexes. tables holds the table of each position of the frame.
func (s *snapshot) compileIndexPredicate(c condition, tables []*virtualTable) func(indexFrame) bool {
	if subject := c.subject; subject != nil {
		read := s.newVirtualReader(tables[subject.variable], subject.path.through, subject.path.property)
		return func(f indexFrame) bool { return c.accepts(read(f[subject.variable])) }
	}
	if c.collection != nil {
		return s.compileIndexLambda(c, tables)
	}
	operands := c.operands
	if c.operator == "or" {
		operands = mergeAlternativesByField(operands)
	}
	var predicates []func(indexFrame) bool
	for _, operand := range operands {
		predicates = append(predicates, s.compileIndexPredicate(operand, tables))
	}
	if c.operator == "not" {
		return func(f indexFrame) bool { return !predicates[0](f) }
	}
	return combinePredicates(predicates, c.operator == "or")
}

// mergeAlternativesByField joins the operands of an OR that test the same field, so that it is computed once.
func mergeAlternativesByField(operands []condition) []condition {
	var groups [][]condition
	for _, operand := range operands {
		i := slices.IndexFunc(groups, func(group []condition) bool { return group[0].hasSubjectOf(operand) })
		if i < 0 {
			groups = append(groups, []condition{operand})
		} else {
			groups[i] = append(groups[i], operand)
		}
	}
	merged := make([]condition, len(groups))
	for i, group := range groups {
		merged[i] = newDisjunction(group)
	}
	return merged
}

func (s *snapshot) compileIndexLambda(c condition, tables []*virtualTable) func(indexFrame) bool {
	source := c.collection
	owner, follow := s.followVirtualPath(tables[source.variable], source.path.through)
	children := s.getVirtualTable(source.path.collection.target)
	body := s.compileIndexPredicate(c.operands[0], append(slices.Clip(tables), children))
	isAll := c.operator == "all"
	inner := make(indexFrame, len(tables)+1)
	return func(f indexFrame) bool {
		ownerIndex := follow(f[source.variable])
		if ownerIndex < 0 {
			return isAll
		}
		copy(inner, f)
		linked := owner.findLinkedIndexes(children, ownerIndex)
		for child := linked.start; child < linked.end; child++ {
			inner[len(f)] = child
			if children.exists(child) && body(inner) != isAll {
				return !isAll
			}
		}
		return isAll
	}
}

// iterateIndexes yields the index of each matching row, in key order or its reverse.
func (scan *virtualScan) iterateIndexes(isDescending bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		ranges, slotCount, f := slices.Clone(scan.rootRanges), scan.table.slotCount, make(indexFrame, 1)
		if isDescending {
			slices.Reverse(ranges)
		}
		for _, roots := range ranges {
			start, end := roots.start*slotCount, roots.end*slotCount
			for i := start; i < end; i++ {
				f[0] = i
				if isDescending {
					f[0] = start + end - 1 - i
				}
				if scan.table.exists(f[0]) && (scan.matches == nil || scan.matches(f)) && !yield(f[0]) {
					return
				}
			}
		}
	}
}

func (scan *virtualScan) countRows() int {
	count := 0
	for range scan.iterateIndexes(false) {
		count++
	}
	return count
}

func (scan *virtualScan) readRows(offset, limit int) []Row {
	if limit == 0 {
		return nil
	}
	columns := scan.selectColumns()
	var rows []Row
	position := 0
	for index := range scan.iterateInOrder(offset + limit) {
		position++
		if position > offset {
			rows = append(rows, buildVirtualRow(columns, index))
		}
		if len(rows) == limit {
			break
		}
	}
	return rows
}

// selectColumns returns the columns that the response needs.
func (scan *virtualScan) selectColumns() virtualColumns {
	shape := scan.query.shape
	if shape.selected == nil || len(shape.expanded) > 0 {
		return scan.table.columns
	}
	columns := virtualColumns{}
	for _, p := range scan.set.typ.properties {
		isNeeded := shape.selected[p] || p == scan.set.etag || slices.Contains(scan.set.typ.keys, p)
		if compute := scan.table.columns[p.path]; compute != nil && isNeeded {
			columns[p.path] = compute
		}
	}
	return columns
}

// iterateInOrder yields at least the first rowCount matching indexes in the order of
// $orderby. No order is descending key order, and so are ties: a client must not rely on either.
func (scan *virtualScan) iterateInOrder(rowCount int) iter.Seq[int] {
	order, keys := scan.query.order, scan.set.typ.keys
	if len(order) == 0 {
		return scan.iterateIndexes(true)
	}
	for i, key := range order[:min(len(order), len(keys))] {
		if key.path.property != keys[i] || len(key.path.through) > 0 || key.descending != order[0].descending {
			return slices.Values(scan.selectFirstIndexes(rowCount))
		}
	}
	return scan.iterateIndexes(order[0].descending)
}

// selectFirstIndexes returns the first rowCount indexes in order, in memory proportional to rowCount.
func (scan *virtualScan) selectFirstIndexes(rowCount int) []int {
	type candidate struct {
		index  int
		values []string
	}
	order := scan.query.order
	readers := make([]func(int) string, len(order))
	for k, key := range order {
		readers[k] = scan.data.newVirtualReader(scan.table, key.path.through, key.path.property)
	}
	compareValues := func(k int, a, b string) int {
		if order[k].descending {
			a, b = b, a
		}
		return order[k].path.property.compare(a, b)
	}
	compare := func(a, b candidate) int {
		for k := range order {
			if sign := compareValues(k, a.values[k], b.values[k]); sign != 0 {
				return sign
			}
		}
		return cmp.Compare(b.index, a.index)
	}
	const spareCapacity = 64
	var candidates []candidate
	var cutoff []string // the values of the last row that is still needed
	for index := range scan.iterateIndexes(true) {
		first := order[0].path.property.toInternal(readers[0](index))
		if cutoff != nil && compareValues(0, first, cutoff[0]) > 0 {
			continue
		}
		values := []string{first}
		for k := 1; k < len(order); k++ {
			values = append(values, order[k].path.property.toInternal(readers[k](index)))
		}
		candidates = append(candidates, candidate{index, values})
		if len(candidates) == 2*rowCount+spareCapacity {
			slices.SortFunc(candidates, compare)
			candidates, cutoff = candidates[:rowCount], candidates[rowCount-1].values
		}
	}
	slices.SortFunc(candidates, compare)
	indexes := make([]int, min(rowCount, len(candidates)))
	for i := range indexes {
		indexes[i] = candidates[i].index
	}
	return indexes
}

// groupVirtualRows runs a query with a grouping step: up to that step on indexes, and the rest on the groups.
func (s *snapshot) groupVirtualRows(set *entitySet, q *query) []Row {
	grouping := slices.IndexFunc(q.steps, func(step transformation) bool { return step.isGrouping })
	scan := s.newVirtualScan(set, &query{steps: q.steps[:grouping], search: q.search})
	groups := q.steps[grouping].group(scan.iterateIndexes(true), func(c column) func(int) string {
		return s.newVirtualReader(scan.table, c.through, c.field)
	})
	rest := *q
	rest.steps, rest.search = q.steps[grouping+1:], ""
	return s.run(&rest, groups)
}
