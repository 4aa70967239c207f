package report

// Table is one page of a data result as plain values, for the app's grid and for exports.
type Table struct {
	Columns []Column `json:"columns"`
	// Rows hold one value for each column: decimals digit for digit, dates as YYYY-MM-DD, "" for an empty value.
	Rows [][]string `json:"rows"`
	// Grouped marks totals. KeyCount is the number of leading columns that identify a row or a group.
	Grouped  bool `json:"grouped,omitzero"`
	KeyCount int  `json:"keyCount,omitzero"`
	// Skip is the offset of the first row. Total is the number of all matches, or -1 if it is unknown.
	Skip  int `json:"skip,omitzero"`
	Total int `json:"total"`
	// RankCount is the number of ranks on the page if the rows are ranked within each currency or group, and else 0.
	RankCount int `json:"rankCount,omitzero"`
	// NextSkip is the value of the skip argument that returns the next page, or 0 on the last page.
	NextSkip int      `json:"nextSkip,omitzero"`
	Notices  []string `json:"notices,omitempty"`
}

// ColumnKind is the type of a column's values.
type ColumnKind string

// The column kinds. A period is a year, quarter, month, week or day that groups are ordered by.
const (
	KindText      ColumnKind = "text"
	KindInteger   ColumnKind = "integer"
	KindDecimal   ColumnKind = "decimal"
	KindBoolean   ColumnKind = "boolean"
	KindDate      ColumnKind = "date"
	KindTimestamp ColumnKind = "timestamp"
	KindTime      ColumnKind = "time"
	KindPeriod    ColumnKind = "period"
)

// Column describes one column of a Table.
type Column struct {
	// Name is accepted by the sort argument. Label is the header for a person.
	Name  string     `json:"name"`
	Label string     `json:"label"`
	Kind  ColumnKind `json:"kind"`
	// UnitColumn is the Name of the column that holds the currency or unit of this column's values.
	UnitColumn string `json:"unitColumn,omitzero"`
	// Meanings explains codes. Names maps partner, product and account numbers to their names.
	Meanings map[string]string `json:"meanings,omitempty"`
	Names    map[string]string `json:"names,omitempty"`
}
