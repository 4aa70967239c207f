// Package planner turns a bound statement into an executable plan by pure rewrite rules. It performs no I/O.
//
// Rewrite applies what the answer means: counting rules, units, the comparison of periods, order and paging.
// Build decides how it is computed: join strategies, pushdown and batching, for the capabilities of each entity set.
package planner

import (
	"slices"

	"syrup/core/query/plan"
)

// Answer is a statement after all rewrite rules: the query to run, and how to present its rows.
type Answer struct {
	Query plan.Query
	// Selection describes the query's columns. For a total, its keys are the groups.
	Selection *plan.Selection
	// Partition are the columns within which rows are ranked.
	Partition []plan.Output
	// IsPivot is true if the last key is a currency or unit that is best shown as one column for each value.
	IsPivot bool
	// Counted is the part of Query.Where that the counting rules added.
	Counted plan.Predicate
	Notes   plan.Notes
}

// rewriter holds the copy of a statement that the rules transform.
type rewriter struct {
	plan.Statement
	answer Answer
	// askedGroupCount is the number of leading Groups that the call named.
	askedGroupCount int
	// splitGroups are the groups that counting rules added.
	splitGroups []plan.Output
}

// Rewrite applies all rules of meaning to a statement that holds no plan.Deferred predicate.
func Rewrite(statement *plan.Statement) *Answer {
	r := &rewriter{Statement: *statement, askedGroupCount: len(statement.Groups)}
	r.Notes.Readings, r.Notes.Notices = slices.Clone(r.Notes.Readings), slices.Clone(r.Notes.Notices)
	r.answer.Counted = plan.True
	r.TransformAll(r.applyJoinRules)
	rules := []func(){r.applyListRules, r.addDraftColumn, r.orderRows}
	if r.Selection == nil {
		rules = []func(){
			r.applyTotalRules,
			r.addDraftGroup,
			r.addUnitGroups,
			r.expandComparison,
			r.testWholeGroups,
			r.orderGroups,
		}
	}
	for _, rule := range rules {
		rule()
	}
	query := &r.answer.Query
	query.Entity, query.Where = r.Entity, plan.And(r.Where, r.Scope, r.answer.Counted)
	query.Projection = newProjection(r.answer.Selection)
	r.answer.Notes = r.Notes
	return &r.answer
}

// newProjection returns the outputs of a selection, followed by its mark if it has one.
func newProjection(selection *plan.Selection) plan.Projection {
	projection := plan.Projection{Exprs: plan.ListExprs(selection.Outputs)}
	if selection.Mark != nil {
		projection.Exprs = append(projection.Exprs, selection.Mark)
	}
	for _, child := range selection.Children {
		order := plan.SortAscending(plan.ListExprs(child.Outputs[:max(child.KeyCount, 1)]))
		projection.Children = append(projection.Children,
			plan.ChildProjection{Relationship: child.Relationship, Projection: newProjection(child), Order: order})
	}
	return projection
}

// transformCalls rewrites each aggregate call in expression.
func transformCalls[T plan.Expr](expression T, rewrite func(plan.Call) plan.Expr) T {
	return plan.Transform(expression, func(current plan.Expr) plan.Expr {
		if call, isCall := current.(plan.Call); isCall {
			return rewrite(call)
		}
		return current
	})
}

// transformAggregates rewrites each aggregate call of the statement, wherever it is used.
func (r *rewriter) transformAggregates(rewrite func(plan.Call) plan.Expr) {
	r.Having = transformCalls(r.Having, rewrite)
	for _, outputs := range [][]plan.Output{r.Measures, r.Tested} {
		for i := range outputs {
			outputs[i].Expr = transformCalls(outputs[i].Expr, rewrite)
		}
	}
	for i := range r.Sort {
		r.Sort[i].Output.Expr = transformCalls(r.Sort[i].Output.Expr, rewrite)
	}
}

// restrictCall returns the rewrite that adds a condition to a call.
func restrictCall(where plan.Predicate) func(plan.Call) plan.Expr {
	return func(call plan.Call) plan.Expr {
		call.Where = plan.And(call.Where, where)
		return call
	}
}
