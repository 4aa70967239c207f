package binder

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"syrup/core/glossary"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// bindName binds the field with that name.
func (s scope) bindName(name string) (plan.Output, error) {
	column, err := s.resolve(name)
	if err != nil {
		return plan.Output{}, err
	}
	output, err := s.bindOutput(column)
	output.RequestsName = isNameWord(name, column)
	return output, err
}

// isNameWord reports whether a word such as "customer name" asks for the name behind the column's ID.
func isNameWord(word string, column *schema.Column) bool {
	lower := strings.ToLower(word)
	return column.GetDirectory() != "" && (strings.HasSuffix(lower, "name") || strings.HasSuffix(lower, "description"))
}

// bindOutput binds a column with its units. An amount is converted if the scope has a currency.
func (s scope) bindOutput(column *schema.Column) (plan.Output, error) {
	output, err := s.bindPlainOutput(column)
	if err != nil {
		return output, err
	}
	units := column.GetUnits()
	for _, unit := range units {
		bound, err := s.bindPlainOutput(unit)
		if err != nil {
			return output, err
		}
		output.Units = append(output.Units, bound)
	}
	index := slices.IndexFunc(units, (*schema.Column).HoldsCurrency)
	if s.currency == "" || index < 0 {
		return output, nil
	}
	if slices.ContainsFunc(units[index+1:], (*schema.Column).HoldsCurrency) {
		return output, queryerr.New(queryerr.Unsupported, "The service does not say which currency %s is in.", column.Title).
			WithFix("Repeat the call with currency=none.")
	}
	output.Expr, err = s.bindConversion(column, output.Expr, output.Units[index].Expr)
	output.Units[index].Expr = plan.NewText(s.currency)
	return output, err
}

func (s scope) bindPlainOutput(column *schema.Column) (plan.Output, error) {
	s.currency = ""
	expression, err := s.bindColumn(column)
	return plan.Output{
		Expr:   expression,
		Name:   column.Title,
		Label:  cmp.Or(column.Label, column.Title),
		Column: column,
	}, err
}

// bindColumn returns the expression that computes a column.
func (s scope) bindColumn(column *schema.Column) (plan.Expr, error) {
	index := column.FindSubqueryStep()
	switch {
	case index >= 0 && !column.Steps[index].Many:
		join, err := s.bindJoin(column.Steps[:index+1])
		if err != nil {
			return nil, err
		}
		inner, err := s.enter(column.Steps[index].To, nil).bindColumn(column.TrimSteps(index + 1))
		return plan.Lookup{Join: join, Value: inner}, err
	case index >= 0 && (column.Formula != nil || !column.Steps[index].IsNavigation):
		return nil, newMultiValuedError(column)
	case column.Formula != nil:
		return s.enter(column.Owner, column.Steps).bindFormula(column.Name, *column.Formula)
	}
	return plan.Field{Column: column}, nil
}

// bindFormula binds a computed field. Its amounts are converted only if the scope has a currency.
func (s scope) bindFormula(name string, formula glossary.Formula) (plan.Expr, error) {
	if !s.isGlossary {
		s.statement.Notes.AddNotice(formula.Says)
	}
	s, err := s.enterGlossary(name)
	switch {
	case err != nil:
		return nil, err
	case formula.Cases != nil:
		return s.bindCases(formula)
	case formula.Expression == "":
		return s.bindPriceFormula(formula), nil
	}
	term, err := syntax.ParseTerm(formula.Expression)
	if err != nil {
		return nil, err
	}
	computed, err := s.bindArithmetic(term, s.bindRowOperand)
	if err != nil || !term.Contains(isDivision) || formula.Like == "" {
		return computed.Expr, err
	}
	template, err := s.bindName(formula.Like)
	return plan.Round{Value: computed.Expr, ScaleOf: template.Expr}, err
}

func isDivision(term syntax.Term) bool { return term.Operator == '/' }

// bindCases omits a case whose field the system lacks.
func (s scope) bindCases(formula glossary.Formula) (plan.Expr, error) {
	s.isTopLevelConjunct, s.isNegated = false, false
	bound := plan.Case{JoinsAll: formula.All, Separator: " + "}
	var lastErr error
	for _, branch := range formula.Cases {
		when, err := s.bindGlossaryCondition(branch.When)
		switch {
		case err == nil:
			bound.Branches = append(bound.Branches, plan.Branch{When: when, Then: plan.NewText(branch.Is)})
		case !queryerr.HasCode(err, queryerr.UnknownField):
			return nil, err
		default:
			lastErr = err
		}
	}
	if bound.Branches == nil {
		return plan.NewText(""), lastErr
	}
	return bound, nil
}

// bindPriceFormula rounds each row to the decimal places of its price, as SAP does when it stores the value.
func (s scope) bindPriceFormula(formula glossary.Formula) plan.Expr {
	getField := func(name string) plan.Expr {
		property := s.entity.Type.Property(name)
		if property == nil {
			return nil
		}
		return plan.Field{Column: s.entity.NewColumn(property).PrependSteps(s.prefix...)}
	}
	price := getField(formula.Price)
	var product plan.Expr = plan.Arithmetic{Operator: '*', Left: price, Right: getField(formula.Quantity)}
	for i, name := range slices.Concat(formula.Times, formula.Per) {
		operator := byte('*')
		if i >= len(formula.Times) {
			operator = '/'
		}
		if factor := getField(name); factor != nil {
			nonZero := plan.NewIf(plan.NewIn(factor, "", "0"), plan.NewNumber("1"), factor)
			product = plan.Arithmetic{Operator: operator, Left: product, Right: nonZero}
		}
	}
	return plan.Round{Value: product, ScaleOf: price}
}

// bindConversion prefers an amount that SAP booked in the target currency to one that is converted.
func (s scope) bindConversion(column *schema.Column, amount, currency plan.Expr) (plan.Expr, error) {
	owner := s.enter(column.Owner, column.Steps)
	booked := column.Owner.Entry.Booked
	if column.Formula != nil && slices.Contains(booked, column.Formula.Like) {
		return owner.bindFormula(column.Name, *column.Formula)
	}
	date, err := owner.bindConversionDate()
	if err != nil {
		return nil, err
	}
	converted := plan.Convert{Amount: amount, Currency: currency, Date: date, Target: s.currency}
	if !slices.Contains(booked, column.Name) {
		return converted, nil
	}
	s.statement.Notes.AddNotice("Amounts that SAP booked in " + s.currency + " are taken as booked.")
	branches := []plan.Branch{{When: plan.NewIn(currency, s.currency), Then: amount}}
	owner.currency = ""
	for _, name := range booked {
		other := column.Owner.FindExact(name)
		if other == nil || name == column.Name {
			continue
		}
		alternative, err := owner.bindOutput(other.PrependSteps(column.Steps...))
		if err != nil {
			return nil, err
		}
		if len(alternative.Units) == 1 {
			branches = append(
				branches,
				plan.Branch{When: plan.NewIn(alternative.Units[0].Expr, s.currency), Then: alternative.Expr},
			)
		}
	}
	return plan.Case{Branches: append(branches, plan.Branch{When: plan.True, Then: converted})}, nil
}

func (s scope) getToday() plan.Literal {
	return plan.Literal{Value: s.Now.Format(time.DateOnly), Type: value.Date}
}

// bindConversionDate returns the date of a row, or today for a row that has none.
func (s scope) bindConversionDate() (plan.Expr, error) {
	today := s.getToday()
	name := cmp.Or(s.entity.Entry.ConvertsAt, "date")
	date := s.entity.FindDeclared(name)
	if name == "today" || date == nil || !date.Kind.IsDate() || date.IsMultiValued() {
		s.statement.Notes.AddNotice("The rates are today's.")
		return today, nil
	}
	bound, err := s.bindPlainOutput(date.PrependSteps(s.prefix...))
	return plan.Coalesce{Values: []plan.Expr{bound.Expr, today}}, err
}

// bindArithmetic binds the operators of a term, and calls bindOperand for the rest.
func (s scope) bindArithmetic(
	term syntax.Term,
	bindOperand func(syntax.Term) (plan.Output, error),
) (plan.Output, error) {
	if term.Number != "" {
		return plan.Output{Expr: plan.NewNumber(term.Number), Name: term.Number, Label: term.Number}, nil
	}
	if term.Operator == 0 {
		return bindOperand(term)
	}
	left, err := s.bindArithmetic(term.Operands[0], bindOperand)
	if err != nil {
		return left, err
	}
	right, err := s.bindArithmetic(term.Operands[1], bindOperand)
	if err != nil {
		return right, err
	}
	areDates := term.Operator == '-' && left.Expr.Kind().IsDate() && right.Expr.Kind().IsDate()
	if !areDates && (!left.Expr.Kind().IsNumber() || !right.Expr.Kind().IsNumber()) {
		return left, queryerr.New(queryerr.Unsupported, "%.80s needs two numbers, or two dates to subtract.", term)
	}
	if term.Operator == '+' || term.Operator == '-' {
		if err := s.checkSameUnits(left, right); err != nil {
			return left, err
		}
	}
	// The operands' names replace the call's words, inside the brackets that the term needs.
	names := term
	names.Operands = []syntax.Term{replaceName(term.Operands[0], left), replaceName(term.Operands[1], right)}
	return plan.Output{
		Expr:  plan.Arithmetic{Operator: term.Operator, Left: left.Expr, Right: right.Expr},
		Name:  names.String(),
		Label: left.Label + " " + string(term.Operator) + " " + right.Label,
		Units: plan.AppendOutputs(slices.Clone(left.Units), right.Units...),
	}, nil
}

// replaceName returns a term that formats as the name of bound, with the precedence of original.
func replaceName(original syntax.Term, bound plan.Output) syntax.Term {
	if original.Operator == 0 {
		return syntax.Term{Name: bound.Name}
	}
	return syntax.Term{Operator: original.Operator, Operands: []syntax.Term{{Name: bound.Name}}}
}

// checkSameUnits refuses to add or compare values whose currencies or units are in different fields.
func (s scope) checkSameUnits(left, right plan.Output) error {
	if s.isGlossary || len(left.Units) == 0 || len(right.Units) == 0 {
		return nil
	}
	isCurrency := func(unit plan.Output) bool { return unit.Column.HoldsCurrency() }
	hasCurrency := slices.ContainsFunc(left.Units, isCurrency) || slices.ContainsFunc(right.Units, isCurrency)
	if !hasCurrency || plan.Equal(left.Units[0].Expr, right.Units[0].Expr) {
		return nil
	}
	return queryerr.New(queryerr.Unsupported, "%.60s is in %s, and %.60s in %s.", left.Name, left.Units[0].Name, right.Name, right.Units[0].Name).
		WithFix("Use values of one currency, or add the argument currency.")
}

// bindRowOperand binds a field, today, coalesce(A, B), or an aggregate over related rows.
func (s scope) bindRowOperand(term syntax.Term) (plan.Output, error) {
	if (term.Function == "coalesce" || term.Function == "concat" && s.isGlossary) && len(term.Operands) > 1 {
		return s.bindCombination(term)
	}
	if term.IsField() && term.Name == "today" {
		return plan.Output{Expr: s.getToday(), Name: term.Name, Label: "Today"}, nil
	}
	function := syntax.GetAggregateName(term.Function)
	if term.Name == "" || term.Function != "" && function == "" || term.Function == "" && term.Where != nil {
		return plan.Output{}, queryerr.New(queryerr.Unsupported, "%.60s is not supported here.", term).WithFix("Use a field.")
	}
	column, err := s.resolve(term.Name)
	switch {
	case err != nil:
		return plan.Output{}, err
	case column.IsMultiValued() && slices.Contains([]string{"sum", "min", "max", "count"}, function):
		return s.bindRollup(plan.Function(function), column, term.Where)
	case function != "":
		return plan.Output{}, queryerr.New(queryerr.Unsupported, "%.40s applies to groups.", term).
			WithFix(`Add groupBy in query-sap, and join it to the rest with "and".`)
	case isItemTotal(term.Name, column):
		return s.bindRollup(plan.Sum, column, nil)
	case column.IsMultiValued():
		return plan.Output{}, newMultiValuedError(column)
	}
	return s.bindOutput(column)
}

// bindCombination binds coalesce or concat.
func (s scope) bindCombination(term syntax.Term) (output plan.Output, err error) {
	var values []plan.Expr
	for _, operand := range slices.Backward(term.Operands) {
		if output, err = s.bindArithmetic(operand, s.bindRowOperand); err != nil {
			return output, err
		}
		values = slices.Insert(values, 0, output.Expr)
	}
	output.Expr = plan.Coalesce{Values: values}
	if term.Function == "concat" {
		joined := plan.Case{JoinsAll: true}
		for _, part := range values {
			joined.Branches = append(joined.Branches, plan.Branch{When: plan.True, Then: part})
		}
		output.Expr = joined
	}
	return output, nil
}

// isItemTotal is true for a word such as "amount" where only the items have amounts. It means their sum.
func isItemTotal(name string, column *schema.Column) bool {
	return column.IsMultiValued() && column.Kind.IsNumber() && !strings.ContainsAny(name, "/.")
}

// bindRollup aggregates a column over the related rows that count. A sum or a count of no rows is 0.
func (s scope) bindRollup(function plan.Function, column *schema.Column, where *syntax.Condition) (plan.Output, error) {
	index := column.FindSubqueryStep()
	inner := s.enter(column.Steps[index].To, nil)
	inner.isTopLevelConjunct = false
	join, err := s.bindJoin(column.Steps[:index+1])
	if err != nil {
		return plan.Output{}, err
	}
	innerColumn := column.TrimSteps(index + 1)
	if len(join.Left) == 0 || innerColumn.IsMultiValued() || inner.entity.Set.NotAddressable {
		return plan.Output{}, newMultiValuedError(column)
	}
	if join.Rules, err = inner.bindRules(); err != nil {
		return plan.Output{}, err
	}
	item, err := inner.bindOutput(innerColumn)
	if err != nil {
		return item, err
	}
	call := plan.Call{Function: function, Value: item.Expr, Sources: []string{column.Name}}
	if where != nil {
		if call.Where, err = inner.bindCondition(*where); err != nil {
			return item, err
		}
	}
	output := plan.Output{Expr: plan.Lookup{Join: join, Value: call}, Name: innerColumn.Name, Label: item.Label}
	if function == plan.Sum || function == plan.Count {
		output.Expr = plan.Coalesce{Values: []plan.Expr{output.Expr, plan.NewNumber("0")}}
	}
	if s.isGlossary || function == plan.Count || len(item.Units) == 0 {
		return output, nil
	}
	// Items share their document's currency, but not a unit of measure.
	currency := s.entity.FindDeclared("currency")
	if len(item.Units) > 1 || !item.Units[0].Column.HoldsCurrency() || currency == nil || currency.IsMultiValued() {
		return output, newMultiValuedError(column)
	}
	unit, err := s.bindPlainOutput(currency.PrependSteps(s.prefix...))
	if s.currency != "" {
		unit.Expr = item.Units[0].Expr
	}
	output.Units = []plan.Output{unit}
	return output, err
}

// bindJoin binds the last of steps, with the scope and the condition of its target.
func (s scope) bindJoin(steps []*schema.Relationship) (join plan.Join, err error) {
	prefix, relationship := steps[:len(steps)-1], steps[len(steps)-1]
	join.Steps, join.IsFromGlossary = steps, s.isGlossary
	inner := s.enter(relationship.To, nil)
	inner.currency, inner.isTopLevelConjunct, inner.isNegated = "", false, false
	leftColumns, rightColumns := relationship.ResolveLinks()
	if leftColumns == nil && !relationship.IsNavigation {
		return join, queryerr.New(
			queryerr.UnknownField,
			"This system lacks the fields that join %s to %s.",
			relationship.From,
			relationship.To,
		)
	}
	for i := range leftColumns {
		left, err := s.bindPlainOutput(leftColumns[i].PrependSteps(prefix...))
		if err != nil {
			return join, err
		}
		right, err := inner.bindPlainOutput(rightColumns[i])
		if err != nil {
			return join, err
		}
		join.Left, join.Right = append(join.Left, left.Expr), append(join.Right, right.Expr)
	}
	own, err := inner.bindEntityScope()
	if err != nil {
		return join, err
	}
	where, err := inner.bindGlossaryCondition(relationship.Where)
	join.Where = plan.And(own, where)
	return join, err
}

func newMultiValuedError(column *schema.Column) error {
	err := queryerr.New(queryerr.Unsupported, "A row has several values of %s.", column.Name)
	step := column.Steps[column.FindSubqueryStep()]
	switch {
	case column.Owner.Set.NotAddressable:
		return err.WithFix("Use expand=%s and read the values.", column.Steps[0].Name)
	case column.Kind.IsNumber() && len(step.Links) == 1:
		return err.WithFix(
			"Use query-sap with entity=%s; for each row's total add groupBy=%s and aggregate=sum(%s), which sort and filter can name.",
			column.Owner,
			step.Links[0].To,
			column.Name,
		)
	}
	return err.WithFix("Use query-sap with entity=%s.", column.Owner)
}
