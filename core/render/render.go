// Package render writes a result as text or JSON, within a token budget.
package render

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"syrup/core/answer"
	"syrup/core/query/queryerr"
	"syrup/core/report"
	"syrup/core/result"
	"syrup/core/value"
)

const defaultChildCount = 20

// extent is how much of a result is written. For rankings and pivots, rowCount counts ranks and lines.
type extent struct{ rowCount, childCount, fieldCount int }

// table is a result that is being written.
type table struct{ *result.Result }

// Write returns as much of a result as fits: first with fewer rows, then with fewer children, and then with fewer
// fields of the one row.
func Write(written *result.Result, style answer.Style) (answer.Answer, error) {
	shown := table{written}
	if style.Format != answer.JSON {
		shown = shown.omitZeroSupplements()
	}
	rendered, err := shown.fit(style)
	rendered.Table = func() *report.Table { return NewReportTable(written) }
	return rendered, err
}

func (t table) omitZeroSupplements() table {
	for index, column := range slices.Backward(t.Columns) {
		isNonZero := func(row value.Row) bool { return strings.Trim(row.Values[index], "-0.") != "" }
		if !column.IsSupplement || slices.ContainsFunc(t.Rows, isNonZero) {
			continue
		}
		narrowed := *t.Result
		narrowed.Columns, narrowed.Rows = slices.Delete(slices.Clone(t.Columns), index, index+1), slices.Clone(t.Rows)
		for i, row := range t.Rows {
			narrowed.Rows[i].Values = slices.Delete(slices.Clone(row.Values), index, index+1)
		}
		t = table{&narrowed}
	}
	return t
}

func (t table) fit(style answer.Style) (answer.Answer, error) {
	write := t.writeText
	if style.Format == answer.JSON {
		write = t.writeJSON
	}
	size := extent{rowCount: len(t.Rows), childCount: defaultChildCount, fieldCount: len(t.Columns)}
	if len(t.Ranks) > 0 {
		size.rowCount = slices.Max(t.Ranks) + 1
	}
	if style.Format == answer.JSON || len(t.Rows) == 1 {
		size.childCount = style.Budget
	}
	// Each row and each child costs at least one token, which bounds the search by the budget.
	size.rowCount = min(size.rowCount, style.Budget)
	if whole := write(size); whole.Fits(style.Budget) {
		return whole, nil
	}
	rankCount, fits := size.rowCount, func() bool { return write(size).Fits(style.Budget) }
	switch {
	case shrink(&size.rowCount, fits) || shrink(&size.childCount, fits):
	case t.Ranks != nil:
		return t.flatten(rankCount).fit(style)
	case style.Format == answer.JSON || t.IsGrouped || !shrink(&size.fieldCount, fits):
		return answer.Answer{}, queryerr.New(queryerr.Unsupported, "Even one row is larger than the answer can be.").
			WithFix("Ask for fewer fields or aggregates.")
	}
	return write(size), nil
}

// flatten is for so many rankings that not even the first row of each fits. It shows the first rankings whole.
func (t table) flatten(rankCount int) table {
	flat := *t.Result
	flat.Ranks, flat.Skip, flat.Total, flat.HasMore, flat.IsPivot, flat.SkipParameter = nil, 0, -1, false, false, ""
	if t.IsPivot {
		flat.Continuation = "filter on " + t.Columns[t.KeyCount-1].Name + ", or add the argument currency"
		return table{&flat}
	}
	flat.Continuation = "filter on the later values of " + t.PartitionName
	notice := fmt.Sprintf(
		"Ranks %d-%d in each %s do not all fit; these come first.",
		t.Skip+1,
		t.Skip+rankCount,
		t.PartitionName,
	)
	flat.Notices = append([]string{notice}, t.Notices...)
	return table{&flat}
}

// shrink sets size to the largest value at which fits is true, or to 1 if there is none.
func shrink(size *int, fits func() bool) bool {
	limit := *size
	try := func(candidate int) bool {
		*size = candidate
		return fits()
	}
	// Doubling keeps the work near the size of what fits, however much was asked for.
	low := 0
	for step := 1; low+step <= limit && try(low+step); step *= 2 {
		low += step
	}
	high := min(limit, 2*low)
	low += sort.Search(high-low, func(i int) bool { return !try(low + i + 1) })
	*size = max(low, min(limit, 1))
	return low > 0
}

// selectRows returns the first count rows, or the first count of each ranking.
func (t table) selectRows(count int) (rows []value.Row) {
	if t.Ranks == nil {
		return t.Rows[:count]
	}
	for i, row := range t.Rows {
		if t.Ranks[i] < count {
			rows = append(rows, row)
		}
	}
	return rows
}

// getValue tolerates the short rows of get-sap-data, whose columns are discovered while it reads.
func getValue(row value.Row, index int) string {
	if index < len(row.Values) {
		return row.Values[index]
	}
	return ""
}

func getChildren(row value.Row, index int) value.Children {
	if index < len(row.Children) {
		return row.Children[index]
	}
	return value.Children{}
}

func countChildren(index int, parents []value.Row, limit int) (shownCount, total int, isPartial bool) {
	for _, parent := range parents {
		children := getChildren(parent, index)
		shownCount += min(limit, len(children.Rows))
		total += children.Total
		isPartial = isPartial || children.Partial
	}
	return shownCount, total, isPartial
}
