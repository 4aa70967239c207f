package resultview

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"syrup/app/i18n"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

// maxBars is the most groups that a bar chart shows.
const maxBars = 10

// displayColumn is a column of the grid: a column of the table, or the names that belong to its IDs.
type displayColumn struct {
	report.Column
	index  int
	isName bool
}

func listDisplayColumns(table report.Table) (columns []displayColumn) {
	for index, column := range table.Columns {
		columns = append(columns, displayColumn{column, index, false})
		if len(column.Names) > 0 {
			columns = append(columns, displayColumn{column, index, true})
		}
	}
	return columns
}

func isNumeric(column report.Column) bool {
	return column.Kind == report.KindDecimal || column.Kind == report.KindInteger
}

func formatLabel(column report.Column) string {
	return i18n.Translate(cmp.Or(column.Label, column.Name))
}

func (c displayColumn) isNumeric() bool { return !c.isName && isNumeric(c.Column) }

func (c displayColumn) formatTitle() string {
	if c.isName {
		return i18n.T("Name")
	}
	return formatLabel(c.Column)
}

// getValue returns the cell's plain value: a name, a code's meaning, or the value as SAP has it.
func (c displayColumn) getValue(row []string) string {
	value := row[c.index]
	if c.isName {
		return c.Names[value]
	}
	return cmp.Or(c.Meanings[value], value)
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ")

func flattenText(text string) string { return lineBreaks.Replace(report.EscapeInvisible(text)) }

// formatCell returns the cell as a person reads it.
func (c displayColumn) formatCell(row []string) string {
	value := c.getValue(row)
	switch {
	case c.isName:
	case c.isNumeric():
		return i18n.FormatDecimal(value)
	case c.Kind == report.KindDate:
		if date, err := time.Parse(time.DateOnly, value); err == nil {
			return i18n.FormatDate(date)
		}
	case c.Kind == report.KindBoolean && value == "true":
		return i18n.T("Yes")
	case c.Kind == report.KindBoolean && value == "false":
		return i18n.T("No")
	case value != row[c.index]:
		value = i18n.Translate(value)
	}
	return flattenText(value)
}

func formatRows(columns []displayColumn, rows [][]string) [][]string {
	formatted := make([][]string, len(rows))
	for i, row := range rows {
		formatted[i] = make([]string, len(columns))
		for j, column := range columns {
			formatted[i][j] = column.formatCell(row)
		}
	}
	return formatted
}

// formatForClipboard writes tab-separated rows that a spreadsheet reads as numbers and text, and never as formulas.
func formatForClipboard(table report.Table, decimalSeparator string) string {
	columns := listDisplayColumns(table)
	// A spreadsheet removes the quotes around a pasted cell, and reads an unbalanced one across cells.
	encodeText := func(text string) string {
		text = report.CellText(flattenText(text))
		if strings.HasPrefix(text, `"`) {
			return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		return text
	}
	cells := make([]string, len(columns))
	for i, column := range columns {
		cells[i] = encodeText(column.formatTitle())
	}
	lines := []string{strings.Join(cells, "\t")}
	for _, row := range table.Rows {
		for i, column := range columns {
			value := column.getValue(row)
			if _, isNumber := parseNumber(value); isNumber && column.isNumeric() {
				cells[i] = strings.Replace(value, ".", decimalSeparator, 1)
			} else {
				cells[i] = encodeText(value)
			}
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	return strings.Join(lines, "\n") + "\n"
}

func parseNumber(text string) (number float64, isNumber bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsInf(number, 0) && !math.IsNaN(number)
}

// findUnitIndex returns the index of the column that holds the currency or unit of column, or -1.
func findUnitIndex(table report.Table, column report.Column) int {
	return slices.IndexFunc(table.Columns, func(other report.Column) bool {
		return column.UnitColumn != "" && other.Name == column.UnitColumn
	})
}

// listUnits returns the distinct currencies or units of column, in the order of the rows.
func listUnits(table report.Table, column report.Column) (units []string) {
	unitIndex := findUnitIndex(table, column)
	if unitIndex < 0 {
		return nil
	}
	for _, row := range table.Rows {
		if !slices.Contains(units, row[unitIndex]) {
			units = append(units, row[unitIndex])
		}
	}
	return units
}

// sortRows returns the rows in the order of column. Amounts are compared only within a currency or unit,
// and empty cells come last.
func sortRows(table report.Table, column displayColumn, isDescending bool) [][]string {
	unitIndex, units := findUnitIndex(table, column.Column), listUnits(table, column.Column)
	return slices.SortedStableFunc(slices.Values(table.Rows), func(a, b []string) int {
		if unitIndex >= 0 && a[unitIndex] != b[unitIndex] {
			return cmp.Compare(slices.Index(units, a[unitIndex]), slices.Index(units, b[unitIndex]))
		}
		left, right := column.getValue(a), column.getValue(b)
		if left == "" || right == "" {
			return cmp.Compare(len(right), len(left))
		}
		order := strings.Compare(strings.ToLower(left), strings.ToLower(right))
		// IDs such as 9 and 10 are text, and still sort by their value.
		leftNumber, isLeftNumber := parseNumber(left)
		rightNumber, isRightNumber := parseNumber(right)
		if isLeftNumber && isRightNumber {
			order = cmp.Compare(leftNumber, rightNumber)
		}
		if isDescending {
			return -order
		}
		return order
	})
}

// series is what one chart shows: one measure, in one currency or unit.
type series struct {
	title  string
	points []widgets.ChartPoint
	isLine bool
	// groupCount is the number of groups, of which points may be only the first.
	groupCount int
}

// listSeries returns the charts that a table of totals allows. Each has at least two points.
func listSeries(table report.Table) (all []series) {
	if !table.Grouped {
		return nil
	}
	for index, measure := range table.Columns {
		if index < table.KeyCount || !isNumeric(measure) {
			continue
		}
		units := listUnits(table, measure)
		if units == nil {
			units = []string{""}
		}
		for _, unit := range units {
			if built := buildSeries(table, index, unit); len(built.points) > 1 {
				all = append(all, built)
			}
		}
	}
	return all
}

func buildSeries(table report.Table, measureIndex int, unit string) series {
	measure := table.Columns[measureIndex]
	unitIndex := findUnitIndex(table, measure)
	var keys []displayColumn
	for index, column := range table.Columns[:table.KeyCount] {
		if index != unitIndex {
			keys = append(keys, displayColumn{column, index, false})
		}
	}
	built := series{
		title: i18n.Join(formatLabel(measure), unit), isLine: len(keys) == 1 && keys[0].Kind == report.KindPeriod,
	}
	for _, row := range table.Rows {
		value, isNumber := parseNumber(row[measureIndex])
		if !isNumber || unitIndex >= 0 && row[unitIndex] != unit {
			continue
		}
		labels := make([]string, len(keys))
		for i, key := range keys {
			labels[i] = cmp.Or(flattenText(key.Names[row[key.index]]), key.formatCell(row), "–")
		}
		built.points = append(built.points, widgets.ChartPoint{Label: i18n.Join(labels...), Value: value})
	}
	built.groupCount = len(built.points)
	if built.isLine {
		// Periods are written so that their text sorts by time, whatever order the rows have.
		slices.SortStableFunc(built.points, func(a, b widgets.ChartPoint) int {
			return strings.Compare(a.Label, b.Label)
		})
	} else {
		built.points = built.points[:min(len(built.points), maxBars)]
	}
	return built
}
