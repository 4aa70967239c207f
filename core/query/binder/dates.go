package binder

import (
	"strconv"
	"time"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// periodTest is one top-level test of a date against a period.
type periodTest struct {
	subject  plan.Output
	operator syntax.Operator
	period   syntax.Period
}

// bindDate turns a comparison with a period into one with its bounds, so that "<= 2024" includes all of that year.
func (s scope) bindDate(subject plan.Output, condition syntax.Condition, given string) (plan.Predicate, error) {
	period, err := syntax.ParsePeriod(given, s.Now)
	if err != nil {
		return nil, err
	}
	if unit, hasUnit := syntax.CalendarUnits[condition.Term.Function]; hasUnit {
		enclosing := unit.GetPeriod(period.Start)
		if period.End.After(enclosing.End) {
			return nil, queryerr.New(queryerr.InvalidValue, "%.30q is more than one %s.", given, condition.Term.Function).
				WithFix("Write %.40s in %.30s, or give one %s.", condition.Term.Name, given, condition.Term.Function)
		}
		enclosing.IsRelative = period.IsRelative || !enclosing.Start.Equal(period.Start) || !enclosing.End.Equal(period.End)
		period = enclosing
	}
	if period.IsRelative && !s.isGlossary {
		s.statement.Notes.AddReading(given, period.String())
	}
	if s.isTopLevelConjunct && !s.isGroupScope {
		s.periodTests = append(s.periodTests, periodTest{subject, condition.Operator, period})
	}
	return s.newPeriodTest(subject, condition.Operator, period), nil
}

func (s scope) newPeriodTest(subject plan.Output, operator syntax.Operator, period syntax.Period) plan.Predicate {
	first, last, includesLast := s.formatBounds(subject, period)
	upTo, after := syntax.Less, syntax.GreaterOrEqual
	if includesLast {
		upTo, after = syntax.LessOrEqual, syntax.Greater
	}
	newBound := func(operator syntax.Operator, bound string) plan.Predicate {
		comparison := plan.NewComparison(subject.Expr, operator, bound)
		if subject.Expr.Kind() == value.String && !plan.IsLowerBound(operator) {
			// A date that is stored as text is blank or all zeros when it is empty.
			return plan.And(comparison, plan.NewComparison(subject.Expr, syntax.GreaterOrEqual,
				"0001"+"0101000000"[:len(bound)-4]))
		}
		return comparison
	}
	switch {
	case operator == syntax.GreaterOrEqual || operator == syntax.Less:
		return newBound(operator, first)
	case operator == syntax.LessOrEqual:
		return newBound(upTo, last)
	case operator == syntax.Greater:
		return newBound(after, last)
	case first == last:
		return plan.NewIn(subject.Expr, first)
	}
	return plan.And(
		plan.NewComparison(subject.Expr, syntax.GreaterOrEqual, first), plan.NewComparison(subject.Expr, upTo, last))
}

// formatBounds returns the bounds of period in the subject's type. The days of a timestamp are those of the user's zone.
func (s scope) formatBounds(subject plan.Output, period syntax.Period) (first, last string, includesLast bool) {
	start, end := period.Start, period.End
	lastIncluded := end
	if !period.IsInstant() {
		lastIncluded = end.Add(-time.Second)
	}
	switch kind := subject.Expr.Kind(); {
	case kind == value.String:
		layout := subject.Column.GetDigitLayout()
		return start.UTC().Format(layout), lastIncluded.UTC().Format(layout), true
	case kind == value.Date:
		return start.Format(time.DateOnly), lastIncluded.Format(time.DateOnly), true
	case kind == value.Timestamp && !period.IsInstant():
		start, end = s.toLocalMidnight(start), s.toLocalMidnight(end)
	}
	if end.UTC().Year() > 9999 {
		return start.UTC().Format(time.RFC3339Nano), "9999-12-31T23:59:59Z", true
	}
	return start.UTC().Format(time.RFC3339Nano), end.UTC().Format(time.RFC3339Nano), period.IsInstant()
}

func (s scope) toLocalMidnight(day time.Time) time.Time {
	if day.Year() <= 1 {
		return day
	}
	return time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, s.Now.Location())
}

// bindFiscalTest binds "in last fiscal year", and reports whether condition is such a test. It prefers the row's own
// fiscal year to its date, since fiscal periods need not follow the calendar.
func (s scope) bindFiscalTest(condition syntax.Condition) (predicate plan.Predicate, isFiscal bool, err error) {
	name, text := condition.Term.Name, condition.Term.Name
	if condition.Operator == syntax.Word {
		name = "date"
	} else if condition.Operator == syntax.Equal && len(condition.Values) == 1 {
		text = condition.Values[0]
	}
	year, isFiscal := syntax.ParseFiscalYear(text)
	if !isFiscal {
		return nil, false, nil
	}
	deferred := plan.Deferred{Lookup: plan.InFiscalYear, Operator: syntax.Equal, Text: text, FiscalYear: year}
	column, yearColumn := s.entity.Find(name), s.entity.FindCandidate("fiscal year")
	if yearColumn != nil && (name == "date" || column != nil && column.Equal(yearColumn)) {
		if deferred.Year, err = s.bindColumn(yearColumn.PrependSteps(s.prefix...)); err != nil {
			return nil, true, err
		}
		if year.Number != 0 {
			return plan.NewIn(deferred.Year, strconv.Itoa(year.Number)), true, nil
		}
		column = s.entity.FindDeclared("date")
	}
	isDate := column != nil && column.Kind == value.Date && !column.IsMultiValued()
	switch {
	case isDate:
		deferred.Left, err = s.bindColumn(column.PrependSteps(s.prefix...))
	case deferred.Year != nil:
		deferred.Left = deferred.Year
	default:
		err = queryerr.New(queryerr.InvalidValue, "filter: a fiscal year needs a date field, and %.40q is not one.", name).
			WithFix("Write date in %.30s.", text)
	}
	if company := s.entity.FindDeclared("company"); err == nil && company != nil && !company.IsMultiValued() {
		deferred.Company, err = s.bindColumn(company.PrependSteps(s.prefix...))
	}
	return deferred, true, err
}

// ageLimits are the upper limits of the ageing buckets, in days past the due date.
var ageLimits = []struct {
	days  int
	label string
}{{0, "not due"}, {30, "1-30"}, {60, "31-60"}, {90, "61-90"}}

// bindAge groups open items by their days past the due date. An item that is due today is not yet overdue.
func (s scope) bindAge() (plan.Output, error) {
	dueDate, err := s.bindName("due date")
	if err != nil {
		return plan.Output{}, queryerr.New(queryerr.UnknownField, "groupBy: age needs a due date, which %s lacks.", s.entity).
			WithFix("Use entity=receivables or entity=payables.")
	}
	var age plan.Case
	addBucket := func(when plan.Predicate, label string) {
		age.Branches = append(age.Branches, plan.Branch{When: when, Then: plan.NewText(label)})
	}
	for _, limit := range ageLimits {
		earliest := syntax.GetDay(s.Now).AddDate(0, 0, -limit.days).Format(time.DateOnly)
		addBucket(plan.NewComparison(dueDate.Expr, syntax.GreaterOrEqual, earliest), limit.label)
	}
	addBucket(plan.NewIsEmpty(dueDate.Expr).Negate(), "over 90")
	addBucket(plan.True, "no due date")
	var position plan.Case
	for i, branch := range age.Branches {
		label, _ := branch.Then.(plan.Literal)
		position.Branches = append(position.Branches, plan.Branch{
			When: plan.NewIn(age, label.Value), Then: plan.NewNumber(strconv.Itoa(i)),
		})
	}
	s.statement.Notes.AddReading("age", "days past the due date on "+s.Now.Format(time.DateOnly))
	return plan.Output{Expr: age, Name: "age", Label: "Days overdue", Sequence: position}, nil
}
