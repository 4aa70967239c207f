// Package result defines the plain data that a read of SAP produces. Text, JSON, exports and the app all render it.
package result

import "syrup/core/value"

// Result is a page of rows or groups.
type Result struct {
	Layout
	Rows []value.Row
	// IsGrouped marks totals.
	IsGrouped bool
	// Skip and Total locate the page among all matches. Total is -1 if it is unknown.
	Skip, Total int
	HasMore     bool
	// PartitionName names the columns within which rows were ranked and paged.
	// Ranks then holds each row's position in its partition, counted from 0 at the start of the page.
	PartitionName string
	Ranks         []int
	// IsPivot spreads each aggregate over the values of the last key. Ranks then holds each row's line.
	IsPivot bool
	// SkipParameter is the argument that selects a later page. If it is empty, Continuation says how to get the rest.
	SkipParameter, Continuation string
	// Condition is repeated if nothing matched.
	Condition string
	// Notices say what was interpreted, what was counted, and where the data is from.
	Notices []string
}

// Layout describes rows.
type Layout struct {
	Columns  []Column
	Children []Child
	// KeyCount is the number of leading columns that identify a row.
	KeyCount int
	// HasMarks is true if each row has a further value after those of Columns: a remark on that row, or "".
	HasMarks bool
}

// Column is one column, with what explains its values.
type Column struct {
	// Name is for a model or a program, and Label for a person.
	Name, Label string
	Kind        value.Kind
	IsPeriod    bool
	// UnitColumn is the Name of the column that holds the currency or unit.
	UnitColumn string
	// Meanings explain codes, and Names name the partners, products or accounts behind IDs.
	Meanings, Names map[string]string
	// ShowsName puts each name in a column of its own, even in a long list.
	ShowsName bool
	// IsSupplement marks an aggregate that the call did not ask for. Text omits it if it is 0 in every row.
	IsSupplement bool
}

// Child is a table of children under each row.
type Child struct {
	Layout
	Name string
	// Continuation says how to get the children that were left out.
	Continuation string
}

// NewTextLayout returns a layout of text columns, of which the first is the key.
func NewTextLayout(names ...string) Layout {
	layout := Layout{KeyCount: 1}
	for _, name := range names {
		layout.Columns = append(layout.Columns, Column{Name: name, Kind: value.String})
	}
	return layout
}

// AddRow appends a row, and counts it in Total.
func (r *Result) AddRow(values ...string) {
	r.Rows = append(r.Rows, value.Row{Values: values})
	r.Total = len(r.Rows)
}

// NewNameColumn returns the column that holds the names of this column's IDs.
func (c Column) NewNameColumn() Column {
	name := Column{Name: c.Name + "Name", Kind: value.String}
	if c.Label != "" {
		name.Label = c.Label + " name"
	}
	return name
}

// List is a title with some names.
type List struct {
	Title string
	Items []string
}
