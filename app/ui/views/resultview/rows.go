package resultview

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

// pageSizes are offered besides the size that the call asked for.
var pageSizes = []int{100, 1000}

// sortOrder is the order that the user chose. column is an index into the display columns.
type sortOrder struct {
	isSet, isDescending bool
	column              int
	// argument is the same order as a value of the sort argument, or "" if the core cannot sort so.
	argument string
}

func (v *view) buildRowsTab() fyne.CanvasObject {
	table := *v.result.Table
	remarks := widgets.Caption(i18n.Join(table.Notices...))
	widgets.ShowIf(len(table.Notices) > 0, remarks)
	if len(table.Rows) == 0 {
		return widgets.Column(6, widgets.Notice(widgets.Info, i18n.T("No rows match.")), remarks)
	}
	columns := listDisplayColumns(table)
	headers := make([]widgets.GridColumn, len(columns))
	for i, column := range columns {
		headers[i] = widgets.GridColumn{Title: column.formatTitle(), IsNumeric: column.isNumeric()}
	}
	if v.order.isSet && v.order.column < len(headers) {
		headers[v.order.column].SortMark = " ↑"
		if v.order.isDescending {
			headers[v.order.column].SortMark = " ↓"
		}
	}
	grid := widgets.NewGrid(headers, formatRows(columns, table.Rows), func(index int) {
		v.sortBy(index, columns[index])
	})
	const rowPitch, minRowCount = 26, 5
	content := widgets.MinSize(0, float32(rowPitch*(1+min(len(table.Rows), minRowCount))+4), grid)
	if all := listSeries(table); len(all) > 0 {
		content = widgets.GridWithChart(content, grid.GetContentWidth(), buildChartPane(all))
	}
	return widgets.Column(6, remarks, widgets.Grow(content), v.buildPager(table))
}

// buildChartPane shows one series at a time, since amounts of different currencies share no axis.
func buildChartPane(all []series) fyne.CanvasObject {
	plot, scope := widgets.Grow(), widgets.Caption("").Truncate().Align(fyne.TextAlignTrailing)
	show := func(index int) {
		shown := all[index]
		scope.SetText("")
		if len(shown.points) < shown.groupCount {
			scope.SetText(i18n.T("The first %d of %d", len(shown.points), shown.groupCount))
		}
		widgets.SetChildren(plot, widgets.NewChart(shown.points, shown.isLine, i18n.FormatCompact))
	}
	show(0)
	var title fyne.CanvasObject = widgets.Caption(all[0].title).Bold().NoWrap()
	if len(all) > 1 {
		var titles []string
		for _, one := range all {
			titles = append(titles, one.title)
		}
		title = widgets.MinSize(190, 0, widgets.NewSelect(titles, show))
	}
	return widgets.Column(6, widgets.Row(title, widgets.Grow(scope)), plot)
}

func isComplete(table report.Table) bool { return table.Skip == 0 && table.NextSkip == 0 }

// formatPosition locates the page. A ranking within each currency pages by rank, so its rows have no position.
func formatPosition(table report.Table) string {
	first, last := i18n.FormatInt(table.Skip+1), i18n.FormatInt(table.Skip+len(table.Rows))
	switch {
	case table.RankCount > 0:
		return i18n.T("Ranks %s–%s in each list", first, i18n.FormatInt(table.Skip+table.RankCount))
	case table.Total >= 0:
		return i18n.T("Rows %s–%s of %s", first, last, i18n.FormatInt(table.Total))
	}
	return i18n.T("Rows %s–%s", first, last)
}

func (v *view) buildPager(table report.Table) fyne.CanvasObject {
	if isComplete(table) {
		return widgets.Caption(i18n.N(len(table.Rows), "%s row", "%s rows"))
	}
	loadAt := func(skip int, previousSkips []int) {
		v.load(v.result.Call.WithArgument("skip", strconv.Itoa(skip)), v.order, previousSkips)
	}
	previous := widgets.NewButton(i18n.T("Previous"), theme.NavigateBackIcon(), func() {
		if count := len(v.previousSkips); count > 0 {
			loadAt(v.previousSkips[count-1], v.previousSkips[:count-1])
		} else {
			loadAt(0, nil)
		}
	}).Flat()
	next := widgets.NewButton(i18n.T("Next"), theme.NavigateNextIcon(), func() {
		loadAt(table.NextSkip, append(slices.Clip(v.previousSkips), table.Skip))
	}).Flat()
	next.IconPlacement = widget.ButtonIconTrailingText
	widgets.EnableIf(table.Skip > 0, previous)
	widgets.EnableIf(table.NextSkip > 0, next)
	pager := widgets.Panes(widgets.SmallGap,
		widgets.Grow(widgets.Row(widgets.Grow(widgets.Caption(formatPosition(table)).Truncate()))))
	for _, size := range pageSizes {
		if size > cmp.Or(table.RankCount, len(table.Rows)) {
			pager.Add(widgets.NewButton(i18n.T("Show %s", i18n.FormatInt(size)), nil, func() {
				v.load(v.result.Call.WithArgument("skip", "").WithArgument("top", strconv.Itoa(size)), v.order, nil)
			}).Flat())
		}
	}
	pager.Add(previous)
	pager.Add(next)
	return pager
}

// sortBy sorts a complete result in memory. Of any other it sorts all rows through the core, and not only the page.
func (v *view) sortBy(index int, column displayColumn) {
	order := sortOrder{isSet: true, column: index, isDescending: column.isNumeric()}
	if v.order.isSet && v.order.column == index {
		order.isDescending = !v.order.isDescending
	}
	if !column.isName {
		order.argument = column.Name + " asc"
		if order.isDescending {
			order.argument = column.Name + " desc"
		}
	}
	table := *v.result.Table
	switch {
	case isComplete(table):
		table.Rows = sortRows(table, column, order.isDescending)
		v.result.Table, v.order = &table, order
		v.showTab(tabRows)
	case column.isName:
		v.task.ShowNotice(widgets.Info, i18n.T("Sorting by name needs all rows on one page."))
	default:
		v.load(v.result.Call.WithArgument("skip", "").WithArgument("sort", order.argument), order, nil)
	}
}

// getSortedCall returns the call with the order that the grid shows.
// A call with a top keeps its own order, which decides what its rows are.
func (v *view) getSortedCall() report.Call {
	if v.order.argument == "" || v.result.Call.GetArgument("top") != "" {
		return v.result.Call
	}
	return v.result.Call.WithArgument("sort", v.order.argument)
}

// load replaces the result by that of call, and keeps it if the call fails.
func (v *view) load(call report.Call, order sortOrder, previousSkips []int) {
	system := v.result.System
	v.task.Fetch(i18n.T("Reading the rows"),
		func(ctx context.Context, onProgress interaction.ProgressFunc) (state.Result, error) {
			return v.Queries.Run(ctx, system, call, onProgress)
		}, func(result state.Result) {
			if result.Table == nil {
				v.task.ShowNotice(widgets.Error, result.Text)
				return
			}
			v.result, v.order, v.previousSkips = result, order, previousSkips
			v.showTab(tabRows)
		})
}
