package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"syrup/core/answer"
	"syrup/core/result"
	"syrup/core/value"
)

// maxNamedEmptyFields is the number of empty fields that are named. More would crowd out the values.
const maxNamedEmptyFields = 8

// textWriter builds an answer line by line.
type textWriter struct{ strings.Builder }

func (w *textWriter) addLines(lines ...string) {
	for _, line := range lines {
		if line != "" {
			w.startLine()
			w.WriteString(line)
		}
	}
}

func (w *textWriter) addNotices(notices []string) {
	for _, notice := range notices {
		w.addLines(answer.EscapeLine(notice))
	}
}

func (w *textWriter) startLine() {
	if w.Len() > 0 {
		w.WriteByte('\n')
	}
}

func (t table) writeText(size extent) answer.Answer {
	var w textWriter
	rows, layout := t.selectRows(size.rowCount), t.Layout
	w.addLines(t.formatHeading(size.rowCount, len(rows)))
	isPivot := t.IsPivot &&
		slices.ContainsFunc(
			rows,
			func(row value.Row) bool { return row.Values[t.KeyCount-1] != rows[0].Values[t.KeyCount-1] },
		)
	hasNameColumn := func(index int) bool {
		column := layout.Columns[index]
		return len(column.Names) > 0 && (column.ShowsName || t.IsGrouped && isMostlyDistinct(rows, index))
	}
	omittedCount := len(layout.Columns) - size.fieldCount
	layout, rows = insertNameColumns(layout, rows, hasNameColumn)
	shown := layout.Columns[:len(layout.Columns)-omittedCount]
	switch {
	case len(rows) == 0:
	case len(rows) == 1:
		w.addRecord(shown, rows[0])
	case isPivot:
		w.addPivot(layout, rows)
	default:
		w.addGrid(shown, rows, layout.KeyCount, t.IsGrouped)
	}
	if omittedCount > 0 && len(rows) > 0 {
		w.addLines(
			fmt.Sprintf(
				"Cut to fit: %d more fields, from %s on. Select those needed.",
				omittedCount,
				layout.Columns[len(shown)].Name,
			),
		)
	}
	w.addExplanations(layout, rows)
	w.addChildren(layout, rows, size.childCount)
	w.addNotices(t.Notices)
	return answer.Answer{Body: w.String()}
}

// isMostlyDistinct reports whether names cost fewer tokens beside their IDs than in a line of their own.
func isMostlyDistinct(rows []value.Row, index int) bool {
	distinct := map[string]bool{}
	for _, row := range rows {
		distinct[row.Values[index]] = true
	}
	return 3*len(distinct) >= 2*len(rows)
}

// insertNameColumns moves the names of the selected columns into columns of their own.
func insertNameColumns(
	layout result.Layout,
	rows []value.Row,
	isSelected func(index int) bool,
) (result.Layout, []value.Row) {
	columns := layout.Columns
	for index := len(columns) - 1; index >= 0; index-- {
		if !isSelected(index) {
			continue
		}
		column := columns[index]
		layout.Columns = slices.Insert(slices.Clone(layout.Columns), index+1, column.NewNameColumn())
		layout.Columns[index].Names = nil
		if index < layout.KeyCount-1 || index < layout.KeyCount && !layout.HasMarks {
			layout.KeyCount++
		}
		rows = slices.Clone(rows)
		for i, row := range rows {
			rows[i].Values = slices.Insert(slices.Clone(row.Values), index+1, column.Names[row.Values[index]])
		}
	}
	return layout, rows
}

// addRecord writes one row as key-value lines, and the names of its empty fields in one line.
func (w *textWriter) addRecord(columns []result.Column, row value.Row) {
	var empty []string
	for i, column := range columns {
		if text := getValue(row, i); text == "" {
			empty = append(empty, quoteHeader(column))
		} else {
			w.addLines(quoteHeader(column) + ": " + formatWithMeaning(column, text))
		}
	}
	if len(empty) > maxNamedEmptyFields {
		w.addLines(fmt.Sprintf("The %d other fields are empty.", len(empty)))
	} else if len(empty) > 0 {
		w.addLines("Empty: " + strings.Join(empty, ", "))
	}
}

func quoteHeader(column result.Column) string { return quote(column.Name) }

func formatWithMeaning(column result.Column, text string) string {
	if meaning := column.Meanings[text]; meaning != "" {
		return cmp.Or(quote(text), `""`) + " (" + meaning + ")"
	}
	return cmp.Or(quote(text), `""`)
}

// addGrid writes rows as CSV, after one line with the columns that are the same in all of them.
func (w *textWriter) addGrid(columns []result.Column, rows []value.Row, keyCount int, isGrouped bool) {
	var varying []int
	var constants, header []string
	var lastLegend string
	for i, column := range columns {
		first := getValue(rows[0], i)
		canBeConstant := len(rows) > 1 || first == "" && len(columns) > 2*maxNamedEmptyFields
		isConstant := canBeConstant &&
			!slices.ContainsFunc(rows, func(row value.Row) bool { return getValue(row, i) != first })
		// Each aggregate stays in the table, and so does a row's last key.
		mustStay := isGrouped && i >= keyCount || !isGrouped && i == max(keyCount-1, 0)
		if isConstant && !mustStay {
			constants = append(constants, quoteHeader(column)+"="+formatWithMeaning(column, first))
			continue
		}
		title, legend := quoteHeader(column), formatLegend(column, i, rows)
		if legend != "" && legend == lastLegend {
			title += " (same)"
		} else if legend != "" {
			title += " (" + legend + ")"
		}
		varying, header, lastLegend = append(varying, i), append(header, title), legend
	}
	filled := slices.DeleteFunc(slices.Clone(constants), func(pair string) bool { return strings.HasSuffix(pair, `=""`) })
	if emptyCount := len(constants) - len(filled); emptyCount > maxNamedEmptyFields {
		constants = slices.Concat(filled, []string{fmt.Sprintf("%d other fields empty", emptyCount)})
	}
	if len(constants) > 0 {
		w.addLines("These rows: " + strings.Join(constants, ", "))
	}
	w.addLines(strings.Join(header, ","))
	w.addRows(rows, varying)
}

func (w *textWriter) addRows(rows []value.Row, indexes []int) {
	const typicalValueLength = 10
	w.Grow(len(rows) * len(indexes) * typicalValueLength)
	for _, row := range rows {
		w.startLine()
		for position, index := range indexes {
			if position > 0 {
				w.WriteByte(',')
			}
			text := getValue(row, index)
			if len(indexes) == 1 && (text == "" || strings.Contains(text, " ")) {
				// Alone on its line, a phrase would read as one of Syrup's.
				w.WriteString(forceQuote(text))
			} else {
				w.WriteString(quote(text))
			}
		}
	}
}

// formatLegend explains the codes that occur in rows.
func formatLegend(column result.Column, index int, rows []value.Row) string {
	var entries []string
	for code, meaning := range column.Meanings {
		if slices.ContainsFunc(rows, func(row value.Row) bool { return getValue(row, index) == code }) {
			entries = append(entries, code+"="+meaning)
		}
	}
	slices.Sort(entries)
	return strings.Join(entries, "; ")
}

// addPivot writes a line for each period, and for each aggregate a column for each currency or unit.
func (w *textWriter) addPivot(layout result.Layout, rows []value.Row) {
	unitIndex, aggregates := layout.KeyCount-1, layout.Columns[layout.KeyCount:]
	units := listUnits(rows, unitIndex)
	columns := slices.Clone(layout.Columns[:unitIndex])
	for _, aggregate := range aggregates {
		// The line above the table names the first aggregate.
		prefix := strings.TrimPrefix(aggregate.Name+" ", aggregates[0].Name+" ")
		for _, unit := range units {
			columns = append(columns, result.Column{Name: prefix + cmp.Or(unit, "none")})
		}
	}
	var lines []value.Row
	for _, row := range rows {
		if len(lines) == 0 || !slices.Equal(lines[len(lines)-1].Values[:unitIndex], row.Values[:unitIndex]) {
			lines = append(
				lines,
				value.Row{Values: slices.Concat(row.Values[:unitIndex], make([]string, len(columns)-unitIndex))},
			)
		}
		for i := range aggregates {
			lines[len(lines)-1].Values[unitIndex+i*len(units)+slices.Index(units, row.Values[unitIndex])] = row.Values[layout.KeyCount+i]
		}
	}
	w.addLines(answer.EscapeLine(aggregates[0].Name + " in each " + layout.Columns[unitIndex].Name + ":"))
	w.addGrid(columns, lines, unitIndex, true)
}

// listUnits merges the order in which the lines have their units, although a line can lack some.
func listUnits(rows []value.Row, index int) (units []string) {
	position := 0
	for i, row := range rows {
		if i > 0 && !slices.Equal(rows[i-1].Values[:index], row.Values[:index]) {
			position = 0
		}
		if known := slices.Index(units, row.Values[index]); known >= 0 {
			position = known
		} else {
			units = slices.Insert(units, position, row.Values[index])
		}
		position++
	}
	return units
}

// addExplanations names the IDs that the rows show, and lists the marked rows.
func (w *textWriter) addExplanations(layout result.Layout, rows []value.Row) {
	var named []result.Column
	var entries [][]string
	for i, column := range layout.Columns {
		var names []string
		isListed := map[string]bool{}
		for rowIndex := 0; column.Names != nil && rowIndex < len(rows); rowIndex++ {
			if id := getValue(rows[rowIndex], i); column.Names[id] != "" && !isListed[id] {
				isListed[id], names = true, append(names, quote(id)+"="+quoteName(column.Names[id]))
			}
		}
		if names != nil {
			named, entries = append(named, column), append(entries, names)
		}
	}
	for i, column := range named {
		// A customer and a supplier can have the same number.
		label := "Names: "
		if len(named) > 1 {
			label = column.Name + " names: "
		}
		w.addLines(label + strings.Join(entries[i], "; "))
	}
	w.addLines(listMarks(layout, rows)...)
}

// addChildren writes one table for each child. Its rows start with their parent's key, unless there is one parent.
func (w *textWriter) addChildren(parent result.Layout, parents []value.Row, limit int) {
	if len(parents) == 0 {
		return
	}
	keyCount := max(parent.KeyCount, min(1, len(parent.Columns)))
	if len(parents) == 1 {
		keyCount = 0
	}
	for index, child := range parent.Children {
		layout := child.Layout
		layout.Columns, layout.KeyCount = slices.Concat(parent.Columns[:keyCount], child.Columns), keyCount+child.KeyCount
		for i := range keyCount {
			layout.Columns[i].Names = nil
		}
		var rows []value.Row
		for _, parentRow := range parents {
			children := getChildren(parentRow, index).Rows
			for _, row := range children[:min(limit, len(children))] {
				key := make([]string, keyCount, keyCount+len(row.Values))
				copy(key, parentRow.Values)
				rows = append(rows, value.Row{Values: append(key, row.Values...), Children: row.Children})
			}
		}
		w.addLines(formatChildHeading(child, index, parents, limit))
		if len(rows) > 0 {
			w.addGrid(layout.Columns, rows, layout.KeyCount, false)
			w.addExplanations(layout, rows)
			w.addChildren(layout, rows, limit)
		}
	}
}
