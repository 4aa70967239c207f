package binder

import (
	"fmt"
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

func (s scope) bindCondition(condition syntax.Condition) (plan.Predicate, error) {
	switch condition.Operator {
	case syntax.Not:
		if state, isState := s.findNegatedState(condition.Operands[0]); isState {
			return s.bindCondition(state)
		}
		s.isTopLevelConjunct, s.isNegated = false, !s.isNegated
		operand, err := s.bindCondition(condition.Operands[0])
		if err != nil {
			return nil, err
		}
		return operand.Negate(), nil
	case syntax.And:
		return s.bindConjunction(s.combinePeriodParts(condition.ListConjuncts()))
	case syntax.Or:
		return s.bindDisjunction(condition.Operands)
	case syntax.Any, syntax.Has:
		return s.bindRelated(condition)
	}
	if s.isGroupScope {
		return s.bindGroupTest(condition)
	}
	if predicate, isState, err := s.bindStateTest(condition); isState {
		return predicate, err
	}
	if predicate, isFiscal, err := s.bindFiscalTest(condition); isFiscal {
		return predicate, err
	}
	condition, err := s.rewriteInformalTest(s.expandShorthand(condition))
	switch {
	case err != nil:
		return nil, err
	case len(condition.Operands) > 0:
		return s.bindCondition(condition)
	}
	return s.bindRowTest(condition)
}

// bindConjunction merges the tests of one child, so that "city = Paris and country = FR" means one address.
// Two values of one field stay separate, since only two children can satisfy them.
func (s scope) bindConjunction(conditions []syntax.Condition) (plan.Predicate, error) {
	var operands []plan.Predicate
	joinIndexes, testedNames := map[string]int{}, map[string]bool{}
	for _, condition := range conditions {
		operand, err := s.bindCondition(condition)
		if err != nil {
			return nil, err
		}
		exists, isJoin := operand.(plan.Exists)
		if !isJoin || exists.IsNegated || len(condition.Values) == 0 || s.listStates(condition) != nil {
			operands = append(operands, operand)
			continue
		}
		path, name := exists.Join.GetPath(), condition.Term.Name
		if column := s.entity.Find(name); column != nil {
			name = column.GetPath()
		}
		index, hasJoin := joinIndexes[path]
		isRepeated := testedNames[name] && !plan.IsRange(condition.Operator) && exists.Join.GetRelationship().Many
		testedNames[name] = !plan.IsRange(condition.Operator)
		if merged, isMergeable := getOperand(operands, index).(plan.Exists); hasJoin && isMergeable && !isRepeated {
			merged.Join.Where = plan.And(plan.AppendUnique(
				slices.Clone(plan.ListConjuncts(merged.Join.Where)), plan.ListConjuncts(exists.Join.Where)...)...)
			operands[index] = merged
			continue
		}
		if !hasJoin {
			joinIndexes[path] = len(operands)
		}
		operands = append(operands, operand)
	}
	return plan.And(operands...), nil
}

func getOperand(operands []plan.Predicate, index int) plan.Predicate {
	if index >= len(operands) {
		return nil
	}
	return operands[index]
}

// bindDisjunction omits an alternative from the glossary whose field this release lacks, as long as another remains.
func (s scope) bindDisjunction(conditions []syntax.Condition) (plan.Predicate, error) {
	s.isTopLevelConjunct = false
	var operands []plan.Predicate
	var lastErr error
	for _, condition := range conditions {
		operand, err := s.bindCondition(condition)
		switch {
		case err == nil:
			operands = append(operands, operand)
		case !s.isGlossary || !queryerr.HasCode(err, queryerr.UnknownField):
			return nil, err
		default:
			lastErr = err
		}
	}
	if operands == nil {
		return nil, lastErr
	}
	return plan.Or(operands...), nil
}

// bindRelated binds any(…) and has. Only has applies the counting rules of the related entity.
func (s scope) bindRelated(condition syntax.Condition) (plan.Predicate, error) {
	name := condition.Term.Name
	if s.isGroupScope {
		return nil, newMixedScopeError()
	}
	if flag := s.entity.FindDeclared(
		"has " + name,
	); flag != nil && condition.Operands == nil &&
		flag.Kind == value.Boolean {
		return s.bindRowTest(syntax.NewComparison("has "+name, syntax.Equal, "true"))
	}
	operands := condition.Operands
	if s.entity.FindRelationship(name) == nil {
		var states []syntax.Condition
		name, states = SplitState(s.entity.Schema.Glossary, name)
		operands = slices.Concat(states, operands)
	}
	relationship, err := s.entity.ResolveRelated(name)
	if err != nil {
		return nil, err
	}
	exists, err := s.bindExists(append(slices.Clone(s.prefix), relationship), func(inner scope) (plan.Predicate, error) {
		return inner.bindCondition(syntax.NewConjunction(operands))
	})
	if err == nil && condition.Operator == syntax.Has {
		exists.Join.Rules, err = s.enter(relationship.To, nil).bindRules()
	}
	return exists, err
}

func (s scope) bindExists(
	steps []*schema.Relationship,
	bindWhere func(scope) (plan.Predicate, error),
) (plan.Exists, error) {
	join, err := s.bindJoin(steps)
	if err != nil {
		return plan.Exists{}, err
	}
	inner := s.enter(join.GetRelationship().To, nil)
	inner.isNegated = false
	// The dates of related rows are not the period that compare shifts.
	periodCount := len(s.periodTests)
	where, err := bindWhere(inner)
	s.periodTests = s.periodTests[:periodCount]
	join.Where = plan.And(where, join.Where)
	return plan.Exists{Join: join}, err
}

// expandShorthand rewrites "year = 2026", a bare status code such as "partly done", and a bare period.
func (s scope) expandShorthand(condition syntax.Condition) syntax.Condition {
	name := condition.Term.Name
	unit := syntax.GetCalendarUnitName(name)
	isCalendarUnit := unit != ""
	if !condition.Term.IsField() || !isCalendarUnit && condition.Operator != syntax.Word ||
		s.entity.FindDeclared(name) != nil {
		return condition
	}
	if isCalendarUnit {
		condition.Term = syntax.Term{Function: unit, Name: "date"}
		return condition
	}
	if status := s.entity.FindDeclared("status"); status != nil && status.GetCodes().Find(name) != nil {
		return syntax.NewComparison("status", syntax.Equal, name)
	}
	if _, err := syntax.ParsePeriod(name, s.Now); err == nil {
		return syntax.NewComparison("date", syntax.Equal, name)
	}
	return condition
}

func (s scope) bindRowTest(condition syntax.Condition) (plan.Predicate, error) {
	term := condition.Term
	_, isCalendarUnit := syntax.CalendarUnits[term.Function]
	if !term.IsField() && !isCalendarUnit && term.Function != "date" ||
		isCountWord(term) && s.entity.Find(term.Name) == nil {
		subject, err := s.bindRowTerm(term)
		if err != nil {
			return nil, queryerr.AddPrefix("filter", err)
		}
		return s.bindTest(subject, condition)
	}
	column, err := s.resolve(term.Name)
	if err != nil && condition.Operator == syntax.Word && !s.isGlossary && queryerr.HasCode(err, queryerr.UnknownField) {
		return nil, queryerr.New(queryerr.UnknownField, "filter: %.40q is not a valid predicate; expected FIELD OPERATOR VALUE.", term.Name).
			WithFix(`Quote a value that holds "and", "or" or a comma.%s`, s.describeStates())
	} else if err != nil {
		return nil, err
	}
	s.recordFieldReading(term.Name, column)
	if isItemTotal(term.Name, column) {
		subject, err := s.bindRollup(plan.Sum, column, nil)
		if err != nil {
			return nil, queryerr.AddPrefix("filter", err)
		}
		s.showInList(subject)
		return s.bindTest(subject, condition)
	}
	return s.bindColumnTest(column, condition)
}

func (s scope) bindRowTerm(term syntax.Term) (plan.Output, error) {
	if isCountWord(term) {
		term = syntax.Term{Function: "count", Name: s.entity.ListColumns()[0].Name}
	}
	return s.bindArithmetic(term, s.bindRowOperand)
}

func isCountWord(term syntax.Term) bool {
	return term.Function == "" && strings.EqualFold(term.Name, "count") ||
		term.Function == "count" && term.Name == "" && term.Operands == nil
}

// bindColumnTest binds a test of a column behind a join or a to-many navigation as a semi-join.
func (s scope) bindColumnTest(column *schema.Column, condition syntax.Condition) (plan.Predicate, error) {
	index := column.FindSubqueryStep()
	if index < 0 || !column.IsMultiValued() && s.findRightField(column.Kind, column, condition) != nil {
		subject, err := s.bindOutput(column)
		if err != nil {
			return nil, err
		}
		return s.bindTest(subject, condition)
	}
	// A row without the one related row has the empty value.
	testsMissingRow := condition.Operator == syntax.Empty && !column.Steps[index].Many
	exists, err := s.bindExists(column.Steps[:index+1], func(inner scope) (plan.Predicate, error) {
		test, err := inner.bindColumnTest(column.TrimSteps(index+1), condition)
		if err != nil {
			return nil, err
		}
		return plan.NegateIf(testsMissingRow, test), nil
	})
	return plan.NegateIf(testsMissingRow, exists), err
}

func (s scope) recordFieldReading(word string, column *schema.Column) {
	switch notes := &s.statement.Notes; {
	case s.isGlossary:
	case column.GuessedFrom != "":
		notes.AddReading(column.GuessedFrom, column.Title)
	case !strings.EqualFold(word, column.Title) && !strings.Contains(word, "/"):
		notes.FieldReadings = append(notes.FieldReadings, fmt.Sprintf("%.40s = %s", word, column.Title))
	}
}

// bindTest binds the operator and the right side of a test.
func (s scope) bindTest(subject plan.Output, condition syntax.Condition) (plan.Predicate, error) {
	column, kind := subject.Column, subject.Expr.Kind()
	_, isCalendarUnit := syntax.CalendarUnits[condition.Term.Function]
	switch {
	case kind == value.Other:
		return nil, queryerr.New(queryerr.Unsupported, "filter: %s holds a list and cannot be compared.", subject.Name)
	case column != nil && column.IsServerSum():
		return nil, queryerr.New(queryerr.Unsupported, "filter: SAP sums %s before it answers.", subject.Name).
			WithFix("Use groupBy, and filter on sum(%s).", subject.Name)
	case (isCalendarUnit || condition.Term.Function == "date") && !kind.IsDate():
		return nil, queryerr.New(queryerr.Unsupported, "filter: %.60s needs a date.", condition.Term).
			WithFix("Compare the field itself.")
	case condition.Operator == syntax.Word && kind != value.Boolean && (column == nil || column.MaxLength != 1):
		return nil, queryerr.New(queryerr.Syntax, "filter: %s needs a comparison.", subject.Name).
			WithFix("Write %s = value.", subject.Name)
	case condition.Operator == syntax.Word:
		condition.Operator, condition.Values, condition.IsQuoted = syntax.Equal, []string{"true"}, true
	case condition.Operator == syntax.Empty:
		return plan.NewIsEmpty(subject.Expr), nil
	}
	right, isField, err := s.bindRightSide(subject, condition)
	if err != nil {
		return nil, err
	}
	if isField {
		return s.bindFieldComparison(subject, condition.Operator, right)
	}
	predicate, err := s.bindConstants(subject, condition)
	return predicate, queryerr.AddPrefix(subject.Name, err)
}

// bindRightSide returns the right side of a test if it is an aggregate or a field, and not a constant.
func (s scope) bindRightSide(
	subject plan.Output,
	condition syntax.Condition,
) (right plan.Output, isField bool, err error) {
	switch column := s.findRightField(subject.Expr.Kind(), subject.Column, condition); {
	case condition.Right != nil && s.isGroupScope:
		right, err = s.bindTested(*condition.Right)
	case condition.Right != nil:
		right, err = s.bindRowTerm(*condition.Right)
	case column != nil && !s.isGroupScope:
		right, err = s.bindOutput(column.PrependSteps(s.prefix...))
	default:
		return right, false, nil
	}
	return right, true, err
}

// findRightField returns the field that an unquoted value names. For text, only a technical name or a reference of the
// same kind counts, since any word can also be a value.
func (s scope) findRightField(kind value.Kind, left *schema.Column, condition syntax.Condition) *schema.Column {
	if condition.IsQuoted || len(condition.Values) != 1 || plan.IsTextSearch(condition.Operator) {
		return nil
	}
	name := condition.Values[0]
	if name == "" || name[0] <= '9' {
		return nil
	}
	var column *schema.Column
	if kind.IsNumber() || kind.IsDate() {
		if _, err := syntax.ParsePeriod(name, s.Now); err != nil {
			column = s.entity.Find(name)
		}
	} else if column = s.entity.FindExact(name); column == nil && left != nil && left.GetDirectory() != "" {
		if column = s.entity.FindCandidate(name); column != nil && column.GetDirectory() != left.GetDirectory() {
			return nil
		}
	}
	if column == nil || column.IsMultiValued() {
		return nil
	}
	return column
}

func (s scope) bindFieldComparison(
	left plan.Output,
	operator syntax.Operator,
	right plan.Output,
) (plan.Predicate, error) {
	leftKind, rightKind := left.Expr.Kind(), right.Expr.Kind()
	isComparable := leftKind == rightKind || leftKind.IsNumber() && rightKind.IsNumber() ||
		leftKind.IsDate() && rightKind.IsDate()
	if !isComparable || plan.IsTextSearch(operator) {
		return nil, queryerr.New(queryerr.InvalidValue, "filter: %s is a %s, and %s a %s.", left.Name, leftKind, right.Name, rightKind).
			WithFix("Compare fields of one type, or quote a value.")
	}
	if err := s.checkSameUnits(left, right); err != nil {
		return nil, err
	}
	if (leftKind == value.Timestamp) != (rightKind == value.Timestamp) {
		// A day is compared with the day on which the timestamp falls.
		left.Expr = plan.Bucket{Unit: "day", Date: left.Expr, Location: s.Now.Location()}
		right.Expr = plan.Bucket{Unit: "day", Date: right.Expr, Location: s.Now.Location()}
	}
	return plan.FieldComparison{Left: left.Expr, Operator: operator, Right: right.Expr}, nil
}
