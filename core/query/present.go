package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"syrup/core/query/binder"
	"syrup/core/query/diagnosis"
	"syrup/core/query/executor"
	"syrup/core/query/flow"
	"syrup/core/query/names"
	"syrup/core/query/plan"
	"syrup/core/result"
	"syrup/core/value"
)

// maxNamedRows is the length of the longest list whose IDs are named without being asked for.
const maxNamedRows = 10

// newResult adds names, the document flow and the notices to the rows of a query.
func (c *call) newResult(
	ctx context.Context,
	current prepared,
	rows []value.Row,
	outcome executor.Outcome,
	notes plan.Notes,
) (*Result, error) {
	answered := &Result{
		Layout: newLayout(current.Selection), Rows: rows, IsGrouped: current.Query.IsGrouped,
		Skip: c.request.Skip, Total: outcome.Total, HasMore: outcome.HasMore, Ranks: outcome.Ranks, IsPivot: current.IsPivot,
		SkipParameter: "skip", Condition: c.describeConditions(),
	}
	var partitionNames []string
	for _, output := range current.Partition {
		partitionNames = append(partitionNames, output.Name)
	}
	answered.PartitionName = strings.Join(partitionNames, " and ")
	c.addNames(ctx, current.Selection, &answered.Layout, rows, answered.IsGrouped, &notes)
	c.echoFilteredNames(ctx, current, answered, &notes)
	if current.statement.IncludesFlow {
		flows, err := flow.Read(ctx, c.reader, current.Selection, rows, &notes)
		if err != nil {
			return nil, err
		}
		answered.Children = append(answered.Children, result.Child{
			Layout:       flow.Layout,
			Name:         binder.FlowName,
			Continuation: "for all, query the deliveries or invoices of this document",
		})
		for i := range rows {
			rows[i].Children = append(slices.Clip(rows[i].Children), flows[i])
		}
	}
	var explanation string
	if outcome.IsEmpty {
		// A word that was taken for the wrong field is the likeliest cause.
		notes.Readings = append(notes.Readings, notes.FieldReadings...)
		explanation = diagnosis.ExplainEmpty(ctx, c.reader, current.statement, current.Counted)
	} else {
		explanation = diagnosis.ExplainExclusion(ctx, c.reader, current.statement)
	}
	answered.Notices = c.listNotices(explanation, notes, outcome.Provenance)
	return answered, context.Cause(ctx)
}

func (c *call) listNotices(explanation string, notes plan.Notes, provenance executor.Provenance) (notices []string) {
	if explanation != "" {
		notices = append(notices, explanation)
	}
	var readings []string
	for _, reading := range notes.Readings {
		if !slices.Contains(readings, reading) {
			readings = append(readings, reading)
		}
	}
	if readings != nil {
		notices = append(notices, "Read as: "+strings.Join(readings, "; "))
	}
	notices = append(notices, notes.Notices...)
	if len(provenance.RateSources) > 0 {
		notices = append(notices, "Converted at the rates of "+strings.Join(provenance.RateSources, " and ")+".")
	}
	if !provenance.ReadAt.IsZero() {
		notices = append(notices, "Read from SAP at "+provenance.ReadAt.In(c.now.Location()).Format("15:04")+".")
	}
	return notices
}

func (c *call) describeConditions() string {
	var parts []string
	for _, condition := range c.request.Conditions {
		parts = append(parts, fmt.Sprint(condition.Term, " ", condition.Operator, " ", strings.Join(condition.Values, ", ")))
	}
	if c.request.Filter != "" {
		parts = append(parts, c.request.Filter)
	}
	return strings.Join(parts, " and ")
}

func newLayout(selection *plan.Selection) result.Layout {
	layout := result.Layout{KeyCount: selection.KeyCount, HasMarks: selection.Mark != nil}
	for _, output := range selection.Outputs {
		column := result.Column{
			Name: output.Name, Label: output.Label, Kind: output.Expr.Kind(),
			IsPeriod: output.IsPeriod, ShowsName: output.RequestsName, IsSupplement: output.IsSupplement,
		}
		if output.Column != nil {
			column.Meanings = output.Column.GetCodes().Meanings
		}
		if len(output.Units) > 0 {
			if index := plan.FindOutput(selection.Outputs, output.Units[0].Expr); index >= 0 {
				column.UnitColumn = selection.Outputs[index].Name
			}
		}
		layout.Columns = append(layout.Columns, column)
	}
	for _, child := range selection.Children {
		continuation := "for all, query entity=" + child.Entity.String()
		if child.Entity.Set.NotAddressable {
			continuation = "for all, read the navigation with get-sap-data"
		}
		layout.Children = append(
			layout.Children,
			result.Child{Layout: newLayout(child), Name: child.Relationship.Name, Continuation: continuation},
		)
	}
	return layout
}

const namesUnavailableNotice = "Names could not be read."

// addNames names the IDs of groups, of short lists, and of the columns whose names the call asked for.
// If SAP refuses, the IDs stand alone.
func (c *call) addNames(
	ctx context.Context,
	selection *plan.Selection,
	layout *result.Layout,
	rows []value.Row,
	namesAll bool,
	notes *plan.Notes,
) {
	if len(rows) == 0 {
		return
	}
	for i, output := range selection.Outputs {
		if !names.NeedsName(output, selection.Outputs) || !namesAll && !output.RequestsName && len(rows) > maxNamedRows {
			continue
		}
		var err error
		layout.Columns[i].Names, err = c.names.GetNames(ctx, output.Column.GetDirectory(), listValues(rows, i))
		if err != nil && output.RequestsName {
			notes.AddNotice(namesUnavailableNotice)
		}
	}
	for i, child := range selection.Children {
		var children []value.Row
		for _, row := range rows {
			children = append(children, row.Children[i].Rows...)
		}
		c.addNames(ctx, child, &layout.Children[i].Layout, children, false, notes)
	}
}

func listValues(rows []value.Row, index int) []string {
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row.Values[index]
	}
	return values
}

// echoFilteredNames names the IDs that the filter gives, unless the answer does so anyway. A customer's number can be
// another company's partner number, and only the name shows the mistake.
func (c *call) echoFilteredNames(ctx context.Context, current prepared, answered *Result, notes *plan.Notes) {
	const maxEchoedIDs = 3
	for _, id := range current.statement.GivenIDs[:min(len(current.statement.GivenIDs), maxEchoedIDs)] {
		isNamed := func(column result.Column) bool { return column.Names[id.Text] != "" }
		outputs := current.Selection.Outputs
		hasNameColumn := len(answered.Rows) > 0 && !names.NeedsName(plan.Output{Column: id.Column}, outputs)
		if hasNameColumn || slices.ContainsFunc(answered.Columns, isNamed) {
			continue
		}
		found, err := c.names.GetNames(ctx, id.Column.GetDirectory(), []string{id.Text})
		if name := found[id.Text]; name != "" {
			notes.AddReading(id.Column.GetDirectory()+" "+id.Text, fmt.Sprintf("%.60q", name))
		} else if err == nil && len(answered.Rows) == 0 {
			notes.AddNotice(fmt.Sprintf("No %s has the number %.40q.", id.Column.GetDirectory(), id.Text))
		}
	}
}

// exporter streams rows into a sink, with a name beside each ID.
type exporter struct {
	*call
	selection *plan.Selection
	notes     *plan.Notes
	rowCount  int
}

func (e *exporter) open(ctx context.Context) (executor.EmitFunc, error) {
	source := newLayout(e.selection)
	var layout result.Layout
	// directories holds the directory of each column that gets a name column.
	directories := make([]string, len(source.Columns))
	for i, output := range e.selection.Outputs {
		layout.Columns = append(layout.Columns, source.Columns[i])
		if names.NeedsName(output, e.selection.Outputs) {
			directories[i] = output.Column.GetDirectory()
			layout.Columns = append(layout.Columns, source.Columns[i].NewNameColumn())
		}
	}
	e.rowCount = 0
	return func(rows []value.Row) error {
		e.rowCount += len(rows)
		return e.sink.Write(e.insertNames(ctx, rows, directories, len(layout.Columns)))
	}, e.sink.Open(layout)
}

func (e *exporter) insertNames(ctx context.Context, rows []value.Row, directories []string, width int) []value.Row {
	named, values := make([]value.Row, len(rows)), make([]string, len(rows)*width)
	for i := range named {
		named[i].Values = values[i*width:][:0:width]
	}
	for index, directory := range directories {
		var found map[string]string
		if directory != "" && !slices.Contains(e.notes.Notices, namesUnavailableNotice) {
			var err error
			if found, err = e.names.GetNames(ctx, directory, listValues(rows, index)); err != nil {
				e.notes.AddNotice(namesUnavailableNotice)
			}
		}
		for i, row := range rows {
			named[i].Values = append(named[i].Values, row.Values[index])
			if directory != "" {
				named[i].Values = append(named[i].Values, found[row.Values[index]])
			}
		}
	}
	return named
}
