package planner

import (
	"cmp"
	"slices"
	"strings"

	"syrup/core/query/plan"
)

// Default page sizes.
const (
	defaultRowCount   = 5
	defaultGroupCount = 20
	unlimited         = 0
)

// chooseTop returns the call's top, or else defaultTop. An export has no default limit.
func (r *rewriter) chooseTop(defaultTop int) int {
	if r.IsExport {
		return r.Top
	}
	return cmp.Or(r.Top, defaultTop)
}

// removeConstants removes the units that conversion has made constant.
func removeConstants(outputs []plan.Output) []plan.Output {
	return slices.DeleteFunc(slices.Clone(outputs), func(output plan.Output) bool {
		_, isConstant := output.Expr.(plan.Literal)
		return isConstant
	})
}

// orderRows ranks an amount within its currency, and breaks ties by the key, so that pages do not overlap.
func (r *rewriter) orderRows() {
	query := &r.answer.Query
	for i, item := range r.Sort {
		units := removeConstants(item.Output.Units)
		if i == 0 {
			r.answer.Partition = units
		} else {
			query.Order = append(query.Order, plan.SortAscending(plan.ListExprs(units))...)
		}
		query.Order = append(query.Order, plan.SortKey{Expr: item.Output.Expr, Descending: item.Descending})
	}
	identity := plan.NewFields(r.Entity.GetKeys())
	if r.Entity.Type.Analytical {
		identity = toExprs(plan.ListDimensions(plan.Collect[plan.Field](plan.ListExprs(r.Selection.Outputs)...)))
	}
	query.TieBreakers = plan.SortAscending(identity)
	query.Page = plan.Page{
		Skip:        r.Skip,
		Top:         r.chooseTop(defaultRowCount),
		PartitionBy: plan.ListExprs(r.answer.Partition),
	}
}

func toExprs[T plan.Expr](expressions []T) []plan.Expr {
	converted := make([]plan.Expr, len(expressions))
	for i, expression := range expressions {
		converted[i] = expression
	}
	return converted
}

// orderGroups lists sequences completely and in their own order, and ranks other groups by the first aggregate,
// within each period and currency.
func (r *rewriter) orderGroups() {
	asked := slices.DeleteFunc(
		slices.Clone(r.Groups[:r.askedGroupCount]),
		func(group plan.Output) bool { return group.Describes != "" },
	)
	sequences := slices.DeleteFunc(slices.Clone(asked), func(group plan.Output) bool { return group.Sequence == nil })
	sort := r.Sort
	var partition []plan.Output
	hasOnlyPeriodSequences := !slices.ContainsFunc(sequences, func(group plan.Output) bool { return !group.IsPeriod })
	if len(sort) == 0 && len(asked) > len(sequences) && hasOnlyPeriodSequences {
		sort, partition = []plan.SortItem{{Output: r.Measures[0], Descending: true}}, sequences
	}
	defaultTop := defaultGroupCount
	if len(sort) > 0 && plan.FindOutput(r.Measures, sort[0].Output.Expr) >= 0 {
		ranked := sort[0].Output
		partition = plan.AppendOutputs(slices.Clone(partition), removeConstants(ranked.Units)...)
		if len(ranked.Units) > 0 {
			defaultTop = defaultRowCount
		}
		if _, splitBy := r.listWholeGroup(ranked); splitBy != nil {
			r.Notes.AddNotice("Groups are split by " + strings.Join(splitBy, " and ") + ", and ranked in those parts.")
		}
	}
	isComplete := len(asked) == 0 || len(sequences) > 0 && (len(r.Sort) == 0 || len(asked) == 1 && asked[0].IsPeriod)
	if isComplete {
		defaultTop = unlimited
	}
	query := &r.answer.Query
	for _, group := range partition {
		query.Order = append(query.Order, r.listSortKeys(group)...)
	}
	for _, item := range sort {
		query.Order = append(
			query.Order,
			plan.SortKey{Expr: cmp.Or(item.Output.Sequence, item.Output.Expr), Descending: item.Descending},
		)
	}
	for _, group := range r.Groups {
		query.TieBreakers = append(query.TieBreakers, r.listSortKeys(group)...)
	}
	switch {
	case len(partition) > 0 && len(partition) == len(removeConstants(r.Groups)):
		// Each currency would be a ranking of one.
		partition, defaultTop = nil, unlimited
	case isComplete && r.Top == 0:
		// What does not fit is paged as one list.
		partition = nil
	}
	query.IsGrouped, query.GroupBy, query.Having = true, plan.ListExprs(r.Groups), r.Having
	query.Page = plan.Page{Skip: r.Skip, Top: r.chooseTop(defaultTop), PartitionBy: plan.ListExprs(partition)}
	r.answer.Partition = partition
	r.answer.Selection = &plan.Selection{
		Entity:   r.Entity,
		Outputs:  slices.Concat(r.Groups, r.Measures),
		KeyCount: len(r.Groups),
	}
	if len(sequences) > 0 && len(partition) == 0 && r.canPivot(sort) {
		r.answer.IsPivot, query.Page.LineBy = true, query.GroupBy[:len(r.Groups)-1]
	}
}

// listSortKeys returns the order of a grouping. Currencies come in order of their number of rows, so that a cut
// never drops the main ones.
func (r *rewriter) listSortKeys(group plan.Output) []plan.SortKey {
	key := plan.SortKey{Expr: cmp.Or(group.Sequence, group.Expr)}
	_, isConstant := group.Expr.(plan.Literal)
	if group.Column == nil || !group.Column.HoldsCurrency() || isConstant || r.isPinned(group) {
		return []plan.SortKey{key}
	}
	rowCount := plan.Window{Function: plan.Sum, Value: plan.RowCount, PartitionBy: []plan.Expr{group.Expr}}
	return []plan.SortKey{{Expr: rowCount, Descending: true}, key}
}

// canPivot reports whether the last grouping is a currency or unit that the order leaves adjacent within each line.
func (r *rewriter) canPivot(sort []plan.SortItem) bool {
	last := len(r.Groups) - 1
	if r.IsExport || last < r.askedGroupCount {
		return false
	}
	isUnit := slices.ContainsFunc(
		r.Measures,
		func(measure plan.Output) bool { return plan.FindOutput(measure.Units, r.Groups[last].Expr) >= 0 },
	)
	return isUnit &&
		!slices.ContainsFunc(
			sort,
			func(item plan.SortItem) bool { return plan.FindOutput(r.Groups[:last], item.Output.Expr) < 0 },
		)
}
