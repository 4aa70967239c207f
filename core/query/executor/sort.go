package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"syrup/core/query/plan"
	"syrup/core/value"
)

// rowOrder is a compiled list of sort keys.
type rowOrder struct {
	keys      []plan.SortKey
	kinds     []value.Kind
	getValues []valueFunc
}

// keyedRow is a row with its evaluated sort keys.
type keyedRow struct {
	row  value.Row
	keys []sortValue
}

type sortValue struct {
	text string
	// number decides most comparisons of numbers without parsing them again.
	number float64
}

func (c compiler) compileOrder(keys []plan.SortKey) rowOrder {
	expressions := plan.ListSortExprs(keys)
	return rowOrder{keys, plan.ListKinds(expressions), c.compileAll(expressions)}
}

func (o rowOrder) appendKeyed(keyed []keyedRow, rows []value.Row) []keyedRow {
	for _, row := range rows {
		keys := make([]sortValue, len(o.keys))
		for i, getValue := range o.getValues {
			keys[i].text = getValue(row)
			if o.kinds[i].IsNumber() && keys[i].text != "" {
				keys[i].number, _ = strconv.ParseFloat(keys[i].text, 64)
			}
		}
		keyed = append(keyed, keyedRow{row, keys})
	}
	return keyed
}

func (o rowOrder) compare(a, b keyedRow) int {
	for i, key := range o.keys {
		left, right := a.keys[i], b.keys[i]
		order := cmp.Compare(left.number, right.number)
		if order == 0 || left.text == "" || right.text == "" {
			order = o.kinds[i].Compare(left.text, right.text)
		}
		if order != 0 && key.Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

func (o rowOrder) sort(rows []value.Row) []value.Row {
	keyed := o.appendKeyed(nil, rows)
	slices.SortStableFunc(keyed, o.compare)
	return listRows(keyed)
}

func listRows(keyed []keyedRow) []value.Row {
	rows := make([]value.Row, len(keyed))
	for i, entry := range keyed {
		rows[i] = entry.row
	}
	return rows
}

func (x *execution) newSort(input operator, order rowOrder) operator {
	return operator{input.layout, func(emit EmitFunc) error {
		var keyed []keyedRow
		err := input.run(func(rows []value.Row) error {
			keyed = order.appendKeyed(keyed, rows)
			return x.evaluationErr
		})
		if err != nil {
			return err
		}
		slices.SortFunc(keyed, order.compare)
		for batch := range slices.Chunk(keyed, batchSize) {
			if err := emit(listRows(batch)); err != nil {
				return err
			}
		}
		return nil
	}}
}

// batchSize is the number of rows in which a sorted result is passed on.
const batchSize = 5000

func (x *execution) openLimit(ctx context.Context, limit plan.Limit) (operator, error) {
	sort, isSorted := limit.Input.(plan.Sort)
	if !isSorted {
		input, err := x.open(ctx, limit.Input)
		return operator{input.layout, func(emit EmitFunc) error { return x.limitStream(input, limit.Page, emit) }}, err
	}
	input, err := x.open(ctx, sort.Input)
	if err != nil {
		return operator{}, err
	}
	compiler := x.newCompiler(ctx, input.layout)
	top := &topRows{
		Limit: limit, order: compiler.compileOrder(sort.Keys), sizes: map[string]int{},
		getPartition: compiler.compileKey(limit.Page.PartitionBy), getLine: compiler.compileKey(limit.Page.LineBy),
	}
	return operator{input.layout, func(emit EmitFunc) error { return x.limitSorted(input, top, emit) }}, x.evaluationErr
}

var errPageComplete = errors.New("executor: the page is complete")

// limitStream cuts a page from rows that arrive in order. It reads on to count them, unless they are many.
func (x *execution) limitStream(input operator, page plan.Page, emit EmitFunc) error {
	count := 0
	err := input.run(func(rows []value.Row) error {
		start, end := min(max(page.Skip-count, 0), len(rows)), len(rows)
		if page.Top > 0 {
			end = min(max(page.Skip+page.Top-count, 0), len(rows))
		}
		count += len(rows)
		x.outcome.HasMore = x.outcome.HasMore || end < len(rows)
		if start < end {
			if err := emit(rows[start:end]); err != nil {
				return err
			}
		}
		isLarge := max(x.Budget.expected.Load(), x.Budget.read.Load()) > int64(min(LargeRowCount, x.Budget.Limit))
		if x.outcome.HasMore && !x.hasTotal && isLarge {
			return errPageComplete
		}
		return nil
	})
	if errors.Is(err, errPageComplete) {
		count, err = -1, nil
	}
	x.setTotal(count)
	return err
}

// setTotal records the number of all rows, unless the service has already reported it.
func (x *execution) setTotal(total int) {
	if !x.hasTotal {
		x.outcome.Total, x.hasTotal = total, true
	}
}

// topRows retains the rows that can be on the page of a sorted input.
type topRows struct {
	plan.Limit
	order                 rowOrder
	getPartition, getLine valueFunc
	rows                  []keyedRow
	// sizes counts the rows of each partition.
	sizes map[string]int
}

func (x *execution) limitSorted(input operator, top *topRows, emit EmitFunc) error {
	page := top.Page
	total, trimLength := 0, batchSize
	err := input.run(func(rows []value.Row) error {
		total += len(rows)
		for _, row := range rows {
			top.sizes[top.getPartition(row)]++
		}
		top.rows = top.order.appendKeyed(top.rows, rows)
		if len(top.rows) >= trimLength && page.Top > 0 && len(page.LineBy) == 0 && !x.isGrouped {
			top.trim(page.Skip + page.Top + 1)
			trimLength = 2*len(top.rows) + batchSize
		}
		return x.evaluationErr
	})
	if err != nil {
		return err
	}
	slices.SortFunc(top.rows, top.order.compare)
	if x.sourceSizes != nil {
		top.sizes = x.sourceSizes
	}
	if top.OrdersPartitionsBySize {
		top.sortPartitionsBySize()
	}
	var selected []value.Row
	lastRank := -1
	top.visitRanks(func(entry keyedRow, rank int) {
		lastRank = rank
		switch rank -= page.Skip; {
		case page.Top > 0 && rank >= page.Top:
			x.outcome.HasMore = true
		case rank >= 0:
			selected, x.outcome.Ranks = append(selected, entry.row), append(x.outcome.Ranks, rank)
		}
	})
	if len(page.LineBy) > 0 {
		total = lastRank + 1
	} else if len(top.sizes) < 2 {
		x.outcome.Ranks = nil
	}
	x.setTotal(total)
	return emit(selected)
}

// sortPartitionsBySize moves the largest partition first. It sorts runs of rows, since partitions are few.
func (t *topRows) sortPartitionsBySize() {
	var runs [][]keyedRow
	for start, end := 0, 0; start < len(t.rows); start = end {
		partition := t.getPartition(t.rows[start].row)
		for end < len(t.rows) && t.getPartition(t.rows[end].row) == partition {
			end++
		}
		runs = append(runs, t.rows[start:end])
	}
	slices.SortStableFunc(runs, func(a, b []keyedRow) int {
		return cmp.Compare(t.sizes[t.getPartition(b[0].row)], t.sizes[t.getPartition(a[0].row)])
	})
	t.rows = slices.Concat(runs...)
}

// trim drops the rows beyond the first count of each partition.
func (t *topRows) trim(count int) {
	slices.SortFunc(t.rows, t.order.compare)
	var retained []keyedRow
	t.visitRanks(func(entry keyedRow, rank int) {
		if rank < count {
			retained = append(retained, entry)
		}
	})
	t.rows = retained
}

// visitRanks passes each sorted row to visit, with its position in its partition or the number of its line.
func (t *topRows) visitRanks(visit func(entry keyedRow, rank int)) {
	rank := 0
	var lastPartition, lastLine string
	for i, entry := range t.rows {
		partition, line := t.getPartition(entry.row), t.getLine(entry.row)
		switch {
		case i == 0 || partition != lastPartition:
			rank = 0
		case len(t.Page.LineBy) == 0 || line != lastLine:
			rank++
		}
		lastPartition, lastLine = partition, line
		visit(entry, rank)
	}
}
