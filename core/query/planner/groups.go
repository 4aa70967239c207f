package planner

import (
	"slices"
	"strings"

	"syrup/core/query/plan"
)

// addUnitGroups groups by the currency or unit of each aggregate, so that no value is added across them.
func (r *rewriter) addUnitGroups() {
	for _, measure := range r.Measures {
		for _, unit := range measure.Units {
			if plan.FindOutput(r.Groups, unit.Expr) >= 0 {
				continue
			}
			if slices.ContainsFunc(r.Groups, func(group plan.Output) bool { return group.Name == unit.Name }) {
				// The original currency is a grouping, and this is the one that the amounts were converted to.
				unit.Name, unit.Label = "ConvertedCurrency", "Converted to"
			}
			r.Groups = append(r.Groups, unit)
		}
	}
}

// expandComparison computes each aggregate for both periods in one scan, and adds the change between them.
func (r *rewriter) expandComparison() {
	comparison := r.Comparison
	if comparison == nil {
		return
	}
	r.Where = plan.And(r.Where, plan.Or(comparison.Current, comparison.Previous))
	align := func(output plan.Output) plan.Output {
		if aligned, isShifted := comparison.Aligned[output.Expr.String()]; isShifted {
			output.Expr = aligned
			if output.Sequence != nil {
				output.Sequence = aligned
			}
		}
		return output
	}
	for i, group := range r.Groups {
		r.Groups[i] = align(group)
	}
	for i, item := range r.Sort {
		r.Sort[i].Output = r.newVariant(align(item.Output), item.Variant)
	}
	for i, tested := range r.Tested {
		r.Tested[i] = r.newVariant(tested, plan.CurrentValue)
	}
	r.Having = transformCalls(r.Having, restrictCall(comparison.Current))
	var measures []plan.Output
	for _, measure := range r.Measures {
		variants := []plan.Variant{plan.CurrentValue, plan.PreviousValue, plan.Change, plan.ChangePercent}
		if !measure.Expr.Kind().IsNumber() {
			variants = variants[:2]
		}
		for _, variant := range variants {
			measures = append(measures, r.newVariant(measure, variant))
		}
	}
	r.Measures = measures
}

func (r *rewriter) newVariant(measure plan.Output, variant plan.Variant) plan.Output {
	current := transformCalls(measure.Expr, restrictCall(r.Comparison.Current))
	previous := transformCalls(measure.Expr, restrictCall(r.Comparison.Previous))
	change := plan.Arithmetic{Operator: '-', Left: current, Right: previous}
	switch variant {
	case plan.CurrentValue:
		measure.Expr = current
		return measure
	case plan.PreviousValue:
		measure.Expr = previous
	case plan.Change:
		measure.Expr = change
	case plan.ChangePercent:
		// From a loss of 100 to one of 50 is a rise.
		magnitude := plan.NewIf(plan.NewComparison(previous, "<", "0"), plan.NewNegative(previous), previous)
		measure.Expr = plan.NewPercentage(change, magnitude)
	}
	measure.Name, measure.Label = measure.Name+" "+string(variant), measure.Label+", "+string(variant)
	return measure
}

// listWholeGroup returns the groups that define one whole group for measure, and those that only split it because
// another aggregate has a currency or unit.
func (r *rewriter) listWholeGroup(measure plan.Output) (whole []plan.Expr, splitBy []string) {
	for i, group := range r.Groups {
		_, isConstant := group.Expr.(plan.Literal)
		isOwn := plan.FindOutput(r.splitGroups, group.Expr) >= 0 || plan.FindOutput(measure.Units, group.Expr) >= 0
		if i < r.askedGroupCount || isOwn || isConstant || r.isPinned(group) {
			whole = append(whole, group.Expr)
		} else {
			splitBy = append(splitBy, group.Name)
		}
	}
	return whole, splitBy
}

// isPinned reports whether the filter leaves a grouping only one value.
func (r *rewriter) isPinned(group plan.Output) bool {
	return slices.ContainsFunc(listFieldTests(r.Where, true), func(test fieldTest) bool {
		return test.pinsOneValue() && plan.Equal(test.Left, group.Expr)
	})
}

// testWholeGroups makes "count > 10" test a customer's rows in all currencies, although a sum splits them.
func (r *rewriter) testWholeGroups() {
	for _, tested := range r.Tested {
		whole, splitBy := r.listWholeGroup(tested)
		if splitBy == nil {
			continue
		}
		notice := "Groups are split by " + strings.Join(splitBy, " and ")
		isDistinct := func(call plan.Call) bool { return call.Function == plan.Distinct }
		if slices.ContainsFunc(plan.Collect[plan.Call](tested.Expr), isDistinct) ||
			len(plan.Collect[plan.Window](tested.Expr)) > 0 {
			r.Notes.AddNotice(notice + ", and filtered in those parts. For whole groups leave out the other aggregates.")
			continue
		}
		r.Notes.AddNotice(notice + "; the condition tests each whole group.")
		widened := transformCalls(tested.Expr, func(call plan.Call) plan.Expr {
			function := call.Function
			if function == plan.Count {
				function = plan.Sum
			}
			return plan.Window{Function: function, Value: call, PartitionBy: whole}
		})
		replace := func(operand plan.Expr) plan.Expr {
			if plan.Equal(operand, tested.Expr) {
				return widened
			}
			return operand
		}
		r.Having = plan.Transform(r.Having, func(expression plan.Expr) plan.Expr {
			switch typed := expression.(type) {
			case plan.Comparison:
				typed.Left = replace(typed.Left)
				return typed
			case plan.FieldComparison:
				typed.Left, typed.Right = replace(typed.Left), replace(typed.Right)
				return typed
			}
			return expression
		})
	}
}
