package render

import (
	"cmp"
	"slices"

	"syrup/core/report"
	"syrup/core/result"
	"syrup/core/value"
)

var reportKinds = map[value.Kind]report.ColumnKind{
	value.Boolean: report.KindBoolean, value.Integer: report.KindInteger, value.Int64: report.KindInteger,
	value.Decimal: report.KindDecimal, value.Double: report.KindDecimal, value.Date: report.KindDate,
	value.DateTime: report.KindDate, value.Timestamp: report.KindTimestamp, value.Time: report.KindTime,
}

// NewReportColumns converts columns to the plain form that exports and the app use.
func NewReportColumns(columns []result.Column) []report.Column {
	converted := make([]report.Column, len(columns))
	for i, column := range columns {
		converted[i] = report.Column{
			Name: column.Name, Label: cmp.Or(column.Label, column.Name), Kind: cmp.Or(reportKinds[column.Kind], report.KindText),
			UnitColumn: column.UnitColumn, Meanings: column.Meanings, Names: column.Names,
		}
		if column.IsPeriod {
			converted[i].Kind = report.KindPeriod
		}
	}
	return converted
}

// NewReportTable converts the whole page, without its children.
func NewReportTable(page *result.Result) *report.Table {
	converted := &report.Table{
		Columns: NewReportColumns(
			page.Columns,
		),
		Grouped:  page.IsGrouped,
		KeyCount: page.KeyCount,
		Skip:     page.Skip,
		Total:    page.Total,
		Notices:  slices.Concat(listMarks(page.Layout, page.Rows), page.Notices),
	}
	for _, row := range page.Rows {
		values := make([]string, len(page.Columns))
		copy(values, row.Values)
		converted.Rows = append(converted.Rows, values)
	}
	if len(page.Ranks) > 0 && slices.Max(page.Ranks)+1 < len(page.Rows) {
		converted.RankCount = slices.Max(page.Ranks) + 1
	}
	if page.HasMore {
		converted.NextSkip = page.Skip + cmp.Or(converted.RankCount, len(page.Rows))
	}
	return converted
}
