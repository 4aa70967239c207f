package binder

import (
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/textmatch"
)

// Decimal places of computed aggregates.
const (
	minAverageScale = 2
	ratioScale      = 4
)

var functionLabels = map[string]string{
	"count": "Count of", "sum": "Total", "avg": "Average", "min": "Minimum", "max": "Maximum", "distinct": "Distinct",
	"share": "Share (%) of",
}

func isAggregate(term syntax.Term) bool {
	return syntax.IsAggregateName(term.Function) || isCountWord(term)
}

func containsAggregate(term syntax.Term) bool { return term.Contains(isAggregate) }

// addMeasure binds an aggregate, and adds it to the statement if it is new.
func (s scope) addMeasure(item syntax.Item) (plan.Output, error) {
	s.isGroupScope, s.isTopLevelConjunct, s.isNegated = false, false, false
	output, err := s.bindArithmetic(item.Term, s.bindAggregate)
	if err != nil {
		return output, err
	}
	if len(plan.Collect[plan.Call](output.Expr)) == 0 {
		return output, newAggregateError(item.Term)
	}
	if item.Contains(isDivision) && item.Operator != 0 {
		output.Expr = plan.Round{Value: output.Expr, MinScale: ratioScale}
	}
	if item.Alias != "" {
		s.aliases[textmatch.Key(item.Alias)] = output
		output.Label = item.Alias
	}
	s.statement.Measures = plan.AppendOutputs(s.statement.Measures, output)
	return output, nil
}

func newAggregateError(term syntax.Term) error {
	return queryerr.New(queryerr.Unsupported, "aggregate does not accept %.60q.", term).
		WithFix("Use count, sum(F), avg(F), min(F), max(F), distinct(F) or share(F).")
}

// completeAggregate supplies what a term omits: the field of a bare "sum", and the function of a bare amount.
func (s scope) completeAggregate(term syntax.Term) syntax.Term {
	isBareFunction := term.Function == "" && syntax.IsAggregateName(term.Name)
	if isBareFunction {
		term.Function, term.Name = term.Name, ""
	}
	if term.Function == "" {
		if column := s.entity.Find(term.Name); column != nil && column.Kind.IsNumber() {
			term.Function = "sum"
		}
	}
	term.Function = syntax.GetAggregateName(term.Function)
	if term.Function == "share" && strings.EqualFold(term.Name, "count") {
		term.Name = ""
		return term
	}
	if term.Function != "" && term.Function != "count" && term.Name == "" && term.Operands == nil {
		term.Name = "amount"
		if s.entity.Find("amount") == nil {
			term.Name = "quantity"
		}
	}
	return term
}

// bindAggregate binds one aggregate function with its optional condition.
func (s scope) bindAggregate(given syntax.Term) (output plan.Output, err error) {
	if output, isAlias := s.aliases[textmatch.Key(given.Name)]; isAlias && given.IsField() {
		return output, nil
	}
	term := s.completeAggregate(given)
	if term.Function == "" || len(term.Operands) > 1 {
		return output, newAggregateError(given)
	}
	var call plan.Call
	if term.Where != nil {
		if call.Where, err = s.bindCondition(*term.Where); err != nil {
			return output, err
		}
	}
	argument, err := s.bindAggregateArgument(term)
	if err != nil {
		return output, queryerr.AddPrefix("aggregate", err)
	}
	call.Value = argument.Expr
	output = newAggregateOutput(term, call, argument)
	if s.entity.Type.Analytical && !s.isKnownOnAnalyticalSet(term.Function, argument) {
		return output, queryerr.New(queryerr.Unsupported, "SAP sums %s before it answers, so %s cannot be known.", s.entity.Set.Name, output.Name).
			WithFix("Use sum(F) of an amount, or distinct(F) of another field.")
	}
	return output, nil
}

func (s scope) isKnownOnAnalyticalSet(function string, argument plan.Output) bool {
	isServerSum := argument.Column != nil && argument.Column.IsServerSum()
	switch function {
	case "sum", "share":
		return isServerSum
	case "min", "max", "distinct":
		return argument.Column != nil && !isServerSum
	}
	return false
}

// bindAggregateArgument returns an output without Expr for a count of rows.
func (s scope) bindAggregateArgument(term syntax.Term) (argument plan.Output, err error) {
	inner := syntax.Term{Name: term.Name}
	switch {
	case len(term.Operands) == 1 && term.Operands[0].Number != "" && term.Function == "count":
		return argument, nil
	case len(term.Operands) == 1 && term.Function == "share" && term.Operands[0].Function == "sum":
		inner.Name = term.Operands[0].Name
	case len(term.Operands) == 1:
		inner = term.Operands[0]
	case term.Name == "":
		return argument, nil
	}
	adds := term.Function == "sum" || term.Function == "avg" || term.Function == "share"
	var sources []*schema.Column
	argument, err = s.bindArithmetic(inner, func(operand syntax.Term) (plan.Output, error) {
		if _, isPeriod := syntax.CalendarUnits[operand.Function]; isPeriod {
			return s.bindGroup(operand)
		}
		output, err := s.bindRowOperand(operand)
		if err == nil && output.Column != nil {
			sources = append(sources, output.Column)
		} else if column := s.entity.Find(operand.Name); err == nil && column != nil {
			output.Sources = []*schema.Column{column}
		}
		return output, err
	})
	if err != nil {
		return argument, err
	}
	argument.Sources = append(argument.Sources, sources...)
	column := argument.Column
	switch {
	case adds && !argument.Expr.Kind().IsNumber():
		return argument, queryerr.New(queryerr.Unsupported, "%s is a %s and cannot be added up.", argument.Name, argument.Expr.Kind()).
			WithFix("Use count or distinct(%s).", argument.Name)
	case adds && column != nil && column.IsShared():
		return argument, queryerr.New(queryerr.Unsupported, "%s belongs to %s, and would count once for each row here.", column.Name, column.Owner).
			WithFix("Use sum(amount) or another field of these rows, or entity=%s.", column.Owner)
	case term.Function == "count" && column != nil && slices.Equal(s.entity.Type.Keys, []string{column.GetPath()}):
		return plan.Output{}, nil
	}
	return argument, nil
}

func newAggregateOutput(term syntax.Term, call plan.Call, argument plan.Output) plan.Output {
	output := plan.Output{Name: term.Function, Label: "Count", Units: argument.Units, Sources: argument.Sources}
	if argument.Expr != nil {
		output.Name += "(" + argument.Name + ")"
		output.Label = functionLabels[term.Function] + " " + argument.Label
	} else if term.Function == "share" {
		output.Name, output.Label = "share(count)", "Share (%) of count"
	}
	if term.Where != nil {
		output.Name += " where (" + term.WhereText + ")"
		output.Label += " where " + term.WhereText
	}
	for _, source := range argument.Sources {
		if !source.IsMultiValued() {
			call.Sources = append(call.Sources, source.Name)
		}
	}
	withFunction := func(function plan.Function) plan.Call {
		call.Function = function
		return call
	}
	switch term.Function {
	case "avg":
		sum := withFunction(plan.Sum)
		quotient := plan.Arithmetic{Operator: '/', Left: sum, Right: withFunction(plan.Count)}
		output.Expr = plan.Round{Value: quotient, ScaleOf: sum, MinScale: minAverageScale}
	case "share":
		function := plan.Sum
		if argument.Expr == nil {
			function = plan.Count
		}
		part := withFunction(function)
		// The whole ignores the aggregate's own condition.
		whole := part
		whole.Where = nil
		output.Expr = plan.NewPercentage(
			part,
			plan.Window{Function: plan.Sum, Value: whole, PartitionBy: plan.ListExprs(argument.Units)},
		)
	case "count", "distinct":
		output.Expr, output.Units = withFunction(plan.Function(term.Function)), nil
	default:
		output.Expr = withFunction(plan.Function(term.Function))
		if !output.Expr.Kind().IsNumber() {
			output.Column = argument.Column
		}
	}
	return output
}
