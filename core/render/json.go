package render

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"syrup/core/answer"
	"syrup/core/report"
	"syrup/core/result"
	"syrup/core/value"
)

func (t table) writeJSON(size extent) answer.Answer {
	rows := t.selectRows(size.rowCount)
	var remarks textWriter
	remarks.addLines(t.formatHeading(size.rowCount, len(rows)))
	remarks.addLines(listMarks(t.Layout, rows)...)
	remarks.addTruncatedChildren(t.Layout, rows, size.childCount)
	remarks.addNotices(t.Notices)
	return answer.Answer{
		Body:    string(appendRows(nil, t.Layout, rows, size.childCount, t.IsGrouped)),
		Remarks: remarks.String(),
	}
}

func (w *textWriter) addTruncatedChildren(layout result.Layout, parents []value.Row, limit int) {
	for index, child := range layout.Children {
		if shownCount, total, isPartial := countChildren(index, parents, limit); shownCount < total || isPartial {
			w.addLines(formatChildHeading(child, index, parents, limit))
		}
		var rows []value.Row
		for _, parent := range parents {
			rows = append(rows, getChildren(parent, index).Rows...)
		}
		w.addTruncatedChildren(child.Layout, rows, limit)
	}
}

func appendRows(buffer []byte, layout result.Layout, rows []value.Row, childLimit int, showsAllNames bool) []byte {
	buffer = append(buffer, '[')
	for rowIndex, row := range rows {
		if rowIndex > 0 {
			buffer = append(buffer, ',')
		}
		buffer = append(buffer, '{')
		for i, column := range layout.Columns {
			text := getValue(row, i)
			buffer = appendValue(appendName(buffer, column.Name), column.Kind, text)
			if name := column.Names[text]; name != "" && (showsAllNames || column.ShowsName) {
				buffer = appendString(appendName(buffer, column.NewNameColumn().Name), name)
			}
		}
		for i, child := range layout.Children {
			children := getChildren(row, i).Rows
			buffer = appendRows(
				appendName(buffer, child.Name),
				child.Layout,
				children[:min(childLimit, len(children))],
				childLimit,
				false,
			)
		}
		buffer = append(buffer, '}')
	}
	return append(buffer, ']')
}

func appendName(buffer []byte, name string) []byte {
	if buffer[len(buffer)-1] != '{' {
		buffer = append(buffer, ',')
	}
	return append(appendString(buffer, name), ':')
}

// appendValue writes decimals and long integers as strings, which no reader rounds.
func appendValue(buffer []byte, kind value.Kind, text string) []byte {
	switch {
	case text == "" && kind != value.String:
		return append(buffer, "null"...)
	case kind == value.Boolean || kind == value.Integer || kind == value.Double,
		kind == value.Other && (text[0] == '[' || text[0] == '{'):
		return appendJSON(buffer, text)
	}
	return appendString(buffer, text)
}

func appendString(buffer []byte, text string) []byte {
	start := len(buffer)
	// The only error is invalid UTF-8, which is replaced.
	buffer, _ = jsontext.AppendQuote(buffer, text)
	return escapeInvisibleJSON(buffer, start)
}

// appendJSON writes text unchanged if it is JSON, and otherwise as a string.
func appendJSON(buffer []byte, text string) []byte {
	if !jsontext.Value(text).IsValid() {
		return appendString(buffer, text)
	}
	return escapeInvisibleJSON(append(buffer, text...), len(buffer))
}

// escapeInvisibleJSON replaces each invisible character from start on by its JSON escape, which decodes to the same text.
func escapeInvisibleJSON(buffer []byte, start int) []byte {
	if !slices.ContainsFunc(buffer[start:], func(character byte) bool { return character > '~' }) {
		return buffer
	}
	text := string(buffer[start:])
	buffer = buffer[:start]
	for _, character := range text {
		if character <= '~' || report.EscapeInvisible(string(character)) == string(character) {
			buffer = utf8.AppendRune(buffer, character)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, character) {
			buffer = fmt.Appendf(buffer, `\u%04X`, unit)
		}
	}
	return buffer
}
