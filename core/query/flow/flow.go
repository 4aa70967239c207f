// Package flow follows a document to those before and after it, across services, by the steps in the glossary.
package flow

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"syrup/core/glossary"
	"syrup/core/query/catalog"
	"syrup/core/query/lookup"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/result"
	"syrup/core/value"
)

// maxRowsPerStep bounds the rows that one step reads for a page of documents.
const maxRowsPerStep = 20_000

// The columns of a flow.
const (
	stepColumn = iota
	documentColumn
	dateColumn
	amountColumn
	unitColumn
	statusColumn
)

// Layout is the layout of the rows that Read returns.
var Layout = result.Layout{KeyCount: 2, Columns: []result.Column{
	stepColumn:     {Name: "Step", Kind: value.String},
	documentColumn: {Name: "Document", Kind: value.String},
	dateColumn:     {Name: "Date", Kind: value.Date},
	amountColumn:   {Name: "Value", Kind: value.Decimal, UnitColumn: "Unit"},
	unitColumn:     {Name: "Unit", Kind: value.String},
	statusColumn:   {Name: "Status", Kind: value.String},
}}

// record is a row of one step: its join fields by name, and the index of the root row that it belongs to.
type record struct {
	fields    map[string]string
	rootIndex int
}

type tracer struct {
	reader lookup.Reader
	steps  []glossary.FlowStep
	// records holds the rows of each step by its name, and the root rows under "".
	records map[string][]record
	flows   []value.Children
}

// Read returns the flow of each of rows, whose first values are the keys of selection.
func Read(
	ctx context.Context,
	reader lookup.Reader,
	selection *plan.Selection,
	rows []value.Row,
	notes *plan.Notes,
) ([]value.Children, error) {
	t := &tracer{
		reader:  reader,
		steps:   selection.Entity.Entry.Flow,
		records: map[string][]record{},
		flows:   make([]value.Children, len(rows)),
	}
	for rootIndex, row := range rows {
		root := record{map[string]string{}, rootIndex}
		for i, key := range selection.Outputs[:selection.KeyCount] {
			root.fields[key.Name] = row.Values[i]
		}
		t.records[""] = append(t.records[""], root)
	}
	for _, step := range t.steps {
		err := t.readStep(ctx, step)
		if catalog.IsUnavailable(err) || queryerr.HasCode(err, queryerr.UnknownField) {
			notes.AddNotice(
				"The flow lacks the step \"" + step.Step + "\" and what follows it, since " + step.Entity + " cannot be read here.",
			)
		} else if err != nil {
			return nil, err
		}
	}
	for i := range t.flows {
		t.flows[i].Total = len(t.flows[i].Rows)
	}
	return t.flows, nil
}

func (t *tracer) readStep(ctx context.Context, step glossary.FlowStep) error {
	links := schema.ParseLinks(step.On)
	// joinFields are the step's own join fields, and then those that later steps start from.
	var joinFields []string
	for _, link := range links {
		joinFields = append(joinFields, link.To)
	}
	for _, later := range t.steps {
		for _, link := range schema.ParseLinks(later.On) {
			if later.From == step.Step {
				joinFields = append(joinFields, link.From)
			}
		}
	}
	if len(t.records[step.From]) == 0 {
		return nil
	}
	query, outputs, err := t.reader.NewQuery(
		step.Entity,
		step.Where,
		append(slices.Clone(joinFields), step.Document, step.Date, step.Amount, step.Status)...)
	if err != nil {
		return err
	}
	shown := outputs[len(joinFields):]
	var unit plan.Expr = plan.NewText("")
	if len(shown[2].Units) > 0 {
		unit = shown[2].Units[0].Expr
	}
	keys := query.Projection.Exprs[:len(links)]
	kinds := plan.ListKinds(keys)
	rootsByKey, rawKeys := map[string][]int{}, []string{}
	for _, earlier := range t.records[step.From] {
		parts := make([]string, len(links))
		for i, link := range links {
			parts[i] = earlier.fields[link.From]
		}
		key := strings.Join(parts, value.KeySeparator)
		normalized := plan.NormalizeKey(key, kinds)
		if parts[0] != "" && !slices.Contains(rootsByKey[normalized], earlier.rootIndex) {
			rootsByKey[normalized], rawKeys = append(rootsByKey[normalized], earlier.rootIndex), append(rawKeys, key)
		}
	}
	query.Where = plan.And(query.Where, plan.NewKeySet(keys, rawKeys))
	query.Projection.Exprs = append(slices.Clone(query.Projection.Exprs), unit)
	query.Order = plan.SortAscending(plan.ListExprs([]plan.Output{shown[1], shown[0]}))
	rows, err := t.reader.Runner.Collect(ctx, query, maxRowsPerStep)
	for _, row := range rows {
		fields := map[string]string{}
		for i, name := range joinFields {
			fields[name] = row.Values[i]
		}
		values := row.Values[len(joinFields):]
		for _, rootIndex := range rootsByKey[plan.NormalizeKey(strings.Join(row.Values[:len(links)], value.KeySeparator), kinds)] {
			t.records[step.Step] = append(t.records[step.Step], record{fields, rootIndex})
			if step.Document != "" {
				t.addLine(
					rootIndex,
					[]string{step.Step, values[0], values[1], values[2], values[4], describeStatus(shown[3], values[3])},
				)
			}
		}
	}
	return err
}

func describeStatus(status plan.Output, code string) string {
	if status.Column == nil {
		return code
	}
	return cmp.Or(status.Column.GetCodes().Meanings[code], code)
}

// addLine adds the items of one document up to one line for each unit and status.
func (t *tracer) addLine(rootIndex int, line []string) {
	flow := &t.flows[rootIndex]
	for _, row := range flow.Rows {
		if !slices.Equal(row.Values[:amountColumn], line[:amountColumn]) ||
			!slices.Equal(row.Values[unitColumn:], line[unitColumn:]) {
			continue
		}
		var sum, term value.Number
		if value.ParseNumber(row.Values[amountColumn], &sum) && value.ParseNumber(line[amountColumn], &term) &&
			value.Calculate(&sum, &sum, '+', &term) {
			row.Values[amountColumn] = value.FormatNumber(&sum)
		}
		return
	}
	flow.Rows = append(flow.Rows, value.Row{Values: line})
}
