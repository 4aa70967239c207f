package binder

import (
	"cmp"
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
	"syrup/core/textmatch"
)

// bindTotal binds a call that asks for groups or aggregates.
func (s scope) bindTotal() (err error) {
	statement := s.statement
	if len(s.Expand) > 0 {
		return queryerr.New(queryerr.Unsupported, "expand shows rows and cannot be combined with groupBy or aggregate.").
			WithFix("Leave it out; names of partners and products come anyway.")
	}
	for _, item := range s.GroupBy {
		if err := s.addGroup(item.Term); err != nil {
			return err
		}
	}
	for _, item := range s.Aggregate {
		if _, err := s.addMeasure(item); err != nil {
			return err
		}
	}
	if err := s.bindTotalFields(); err != nil {
		return err
	}
	for _, item := range s.Sort {
		sortItem, err := s.bindGroupSortItem(item)
		if err != nil {
			return err
		}
		statement.Sort = append(statement.Sort, sortItem)
	}
	rowConditions, groupConditions := s.splitConditions()
	groupScope := s
	groupScope.isGroupScope = true
	if statement.Having, err = groupScope.bindCondition(syntax.NewConjunction(groupConditions)); err != nil {
		return err
	}
	if len(statement.Measures) == 0 {
		if _, err := s.addMeasure(s.getDefaultMeasure()); err != nil {
			return err
		}
	}
	if err := s.bindWhere(rowConditions); err != nil {
		return err
	}
	s.addSumRemarks()
	if statement.Rules, err = s.bindRules(); err != nil {
		return err
	}
	return s.bindComparison()
}

// getDefaultMeasure returns count, or the amount for a set whose rows are already sums.
func (s scope) getDefaultMeasure() syntax.Item {
	if s.entity.Type.Analytical && s.entity.FindDeclared("amount") != nil {
		return syntax.Item{Function: "sum", Name: "amount"}
	}
	return syntax.Item{Name: "count"}
}

// splitConditions separates the conditions on rows from those on groups. A name that is both a field and an alias
// means the field.
func (s scope) splitConditions() (onRows, onGroups []syntax.Condition) {
	isGroupTerm := func(term syntax.Term) bool {
		return term.Contains(func(part syntax.Term) bool {
			_, isAlias := s.aliases[textmatch.Key(part.Name)]
			return isAggregate(part) || isAlias && part.IsField() && s.entity.FindDeclared(part.Name) == nil
		})
	}
	for _, condition := range s.Conditions {
		if len(s.statement.Groups) > 0 && slices.ContainsFunc(condition.ListTerms(), isGroupTerm) {
			onGroups = append(onGroups, condition)
		} else {
			onRows = append(onRows, condition)
		}
	}
	return onRows, onGroups
}

func (s scope) bindGroupTest(condition syntax.Condition) (plan.Predicate, error) {
	_, isAlias := s.aliases[textmatch.Key(condition.Term.Name)]
	if !containsAggregate(condition.Term) && !isAlias {
		return nil, newMixedScopeError()
	}
	subject, err := s.bindTested(condition.Term)
	if err != nil {
		return nil, err
	}
	if kind := subject.Expr.Kind(); !kind.IsNumber() && !kind.IsDate() || condition.Operator == syntax.Word {
		return nil, queryerr.New(queryerr.InvalidValue, "filter: %s is not compared with a number or a date.", subject.Name).
			WithFix("Write it like count > 10.")
	}
	subject.Column = nil
	return s.bindTest(subject, condition)
}

// bindTested binds an aggregate in a condition on groups. The answer shows it too.
func (s scope) bindTested(term syntax.Term) (plan.Output, error) {
	output, err := s.addMeasure(syntax.Item{Term: term})
	s.statement.Tested = append(s.statement.Tested, output)
	return output, err
}

func newMixedScopeError() error {
	return queryerr.New(queryerr.Unsupported, "filter: a condition on groups cannot be combined with one on rows by \"or\" or \"not\".").
		WithFix(`Join them with "and".`)
}

func (s scope) bindGroup(term syntax.Term) (plan.Output, error) {
	lower := strings.ToLower(term.Name)
	// In a filter "age" can name a computed number of days, but its groups are buckets.
	if declared := s.entity.FindDeclared(term.Name); term.IsField() && (declared == nil || declared.Formula != nil) {
		if unit := syntax.GetCalendarUnitName(lower); unit != "" {
			term = syntax.Term{Function: unit, Name: "date"}
		} else if slices.Contains([]string{"age", "ageing", "aging", "alter"}, lower) {
			return s.bindAge()
		}
	}
	_, isPeriod := syntax.CalendarUnits[term.Function]
	if term.Name == "" || term.Where != nil || term.Function != "" && !isPeriod {
		return plan.Output{}, newGroupTermError(term)
	}
	// A group shows an amount as it is stored.
	s.currency = ""
	output, err := s.bindName(term.Name)
	switch {
	case err != nil:
		return output, err
	case isPeriod && !output.Expr.Kind().IsDate():
		return output, newGroupTermError(term)
	case isPeriod:
		bucket := plan.Bucket{Unit: term.Function, Date: output.Expr, Location: s.Now.Location()}
		label := strings.ToUpper(term.Function[:1]) + term.Function[1:]
		return plan.Output{
			Expr:     bucket,
			Name:     term.Function + "(" + output.Name + ")",
			Label:    label,
			Sequence: bucket,
			IsPeriod: true,
		}, nil
	case output.Column.IsSequence():
		output.Sequence = output.Expr
	case output.Column.IsMultiValued():
		output.Name = output.Column.Name
	}
	return output, nil
}

func newGroupTermError(term syntax.Term) error {
	return queryerr.New(queryerr.Unsupported, "groupBy does not accept %.60s.", term).
		WithFix("Use fields, age, or year(F), quarter(F), month(F), week(F) or day(F) of a date.")
}

func (s scope) addGroup(term syntax.Term) error {
	output, err := s.bindGroup(term)
	if err != nil {
		return err
	}
	if output.Column != nil && output.Column.IsServerSum() {
		return queryerr.New(queryerr.Unsupported, "groupBy: SAP sums %s before it answers.", output.Name).
			WithFix("Put it in aggregate.")
	}
	groups := plan.AppendOutputs(s.statement.Groups, output)
	// A row can be repeated for the children of one navigation only.
	var navigation string
	for _, field := range plan.Collect[plan.Field](plan.ListExprs(groups)...) {
		if !field.Column.IsMultiValued() {
			continue
		}
		first := field.Column.Steps[0]
		navigation = cmp.Or(navigation, first.Name)
		if !first.Many || first.Name != navigation || field.Column.TrimSteps(1).FindSubqueryStep() >= 0 {
			return queryerr.AddPrefix("groupBy", newMultiValuedError(field.Column))
		}
	}
	s.statement.Groups = groups
	if output.Column == nil || !s.entity.Type.Analytical || output.Column.GetDirectory() != "" {
		return nil
	}
	// An analytical set has the description of a code in the same row.
	if name := output.Column.FindNameColumn(); name != nil {
		description, err := s.bindOutput(name)
		description.Describes = output.Name
		s.statement.Groups = plan.AppendOutputs(groups, description)
		return err
	}
	return nil
}

// bindTotalFields reads fields beside a total. Without groupBy they are its groups, and with it they can only repeat
// what the total shows anyway.
func (s scope) bindTotalFields() error {
	for _, item := range s.Fields {
		if item.Name == "*" || isCountWord(item.Term) {
			continue
		}
		output, err := s.bindGroup(item.Term)
		if err != nil {
			return err
		}
		usesField := func(measure plan.Output) bool {
			return output.Column != nil && (measure.Uses(output.Column) || findUnit(measure, output) >= 0)
		}
		isShown := plan.FindOutput(s.statement.Groups, output.Expr) >= 0 ||
			slices.ContainsFunc(s.statement.Measures, usesField)
		switch {
		case isShown:
		case len(s.GroupBy) == 0 && !output.Expr.Kind().IsNumber():
			if err := s.addGroup(item.Term); err != nil {
				return err
			}
		default:
			return queryerr.New(queryerr.Unsupported, "fields lists rows; a total shows only groupBy and aggregate.").
				WithFix("Put %.40s in one of those, or leave out fields.", item.Term)
		}
	}
	return nil
}

func findUnit(measure, unit plan.Output) int {
	return slices.IndexFunc(
		measure.Units,
		func(own plan.Output) bool { return unit.Column != nil && own.Column.Equal(unit.Column) },
	)
}

// sortVariants are the names of a comparison's columns, longest suffix first.
var sortVariants = []struct {
	suffix  string
	variant plan.Variant
}{
	{"change %", plan.ChangePercent}, {"change%", plan.ChangePercent}, {"change percent", plan.ChangePercent},
	{"growth", plan.ChangePercent}, {"change", plan.Change}, {"previous", plan.PreviousValue},
}

func (s scope) bindGroupSortItem(item syntax.Item) (sortItem plan.SortItem, err error) {
	sortItem.Descending = item.Descending
	for _, candidate := range sortVariants {
		name, isVariant := strings.CutSuffix(strings.ToLower(item.Name), candidate.suffix)
		if !isVariant || !item.IsField() || s.Compare == "" {
			continue
		}
		sortItem.Variant = candidate.variant
		if name = strings.TrimSpace(item.Name[:len(name)]); name == "" && len(s.statement.Measures) > 0 {
			sortItem.Output = s.statement.Measures[0]
			return sortItem, nil
		}
		if item.Term, err = syntax.ParseTerm(cmp.Or(name, s.getDefaultMeasure().String())); err != nil {
			return sortItem, err
		}
		break
	}
	sortItem.Output, err = s.bindGroupSortTerm(item.Term)
	return sortItem, queryerr.AddPrefix("sort", err)
}

// bindGroupSortTerm resolves a group, an aggregate, or a field that stands for its aggregate or its period.
func (s scope) bindGroupSortTerm(term syntax.Term) (plan.Output, error) {
	groups, measures := s.statement.Groups, s.statement.Measures
	if output, isAlias := s.aliases[textmatch.Key(term.Name)]; isAlias && term.IsField() {
		return output, nil
	}
	for _, measure := range measures {
		function, _, _ := strings.Cut(measure.Name, "(")
		if term.IsField() && function == syntax.GetAggregateName(term.Name) {
			return measure, nil
		}
	}
	if containsAggregate(term) {
		return s.addMeasure(syntax.Item{Term: term})
	}
	output, err := s.bindGroup(term)
	if index := findBound(groups, output); index >= 0 && output.RequestsName {
		return output, newNameOrderError(output)
	} else if index >= 0 {
		return groups[index], nil
	}
	if column := s.entity.Find(term.Name); column != nil && term.IsField() {
		for _, candidate := range slices.Concat(measures, groups) {
			if candidate.Uses(column) && findUnit(candidate, output) < 0 {
				return candidate, nil
			}
			if index := findUnit(candidate, output); index >= 0 {
				return candidate.Units[index], nil
			}
		}
		if column.Kind.IsNumber() {
			return s.addMeasure(syntax.Item{Function: "sum", Name: term.Name})
		}
	}
	example := "count"
	if len(measures) > 0 {
		example = measures[0].Name
	}
	return output, queryerr.New(queryerr.Unsupported, "groups cannot be ordered by %.40q.", term).Wrap(err).
		WithFix("Use what groupBy or aggregate holds, such as %.60s desc.", example)
}

func findBound(outputs []plan.Output, output plan.Output) int {
	if output.Expr == nil {
		return -1
	}
	return plan.FindOutput(outputs, output.Expr)
}

// addSumRemarks adds what the glossary says about sums of this entity, or of the states in the filter.
func (s scope) addSumRemarks() {
	calls := plan.Collect[plan.Call](plan.ListExprs(s.statement.Measures)...)
	if !slices.ContainsFunc(calls, func(call plan.Call) bool { return call.Function == plan.Sum }) {
		return
	}
	notice := s.entity.Entry.Remarks["all"].Sums
	for _, remark := range s.remarks {
		notice = cmp.Or(remark.Sums, notice)
	}
	s.statement.Notes.AddNotice(notice)
}
