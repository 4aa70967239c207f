package binder

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
	"syrup/core/textmatch"
)

// compareWords maps the values of the compare argument, by textmatch.Key, to whether they mean the previous year.
var compareWords = map[string]bool{
	"previousyear": true, "lastyear": true, "prioryear": true, "yoy": true, "year": true, "vorjahr": true,
	"previousfiscalyear": true, "lastfiscalyear": true,
	"previousperiod": false, "lastperiod": false, "priorperiod": false, "period": false, "vorperiode": false,
}

// compareUnits are values that mean the previous period only if the filter's period has that length.
var compareUnits = map[string]syntax.Interval{
	"previousmonth": syntax.Month, "lastmonth": syntax.Month, "vormonat": syntax.Month, "previousquarter": syntax.Quarter,
	"lastquarter": syntax.Quarter, "previousweek": syntax.Week, "lastweek": syntax.Week,
}

// bindComparison moves the period out of the filter, and derives the period that it is compared with.
func (s scope) bindComparison() error {
	if s.Compare == "" {
		return nil
	}
	key := textmatch.Key(s.Compare)
	isYear, isKnown := compareWords[key]
	shift, hasUnit := compareUnits[key]
	if isYear {
		shift = syntax.Year
	}
	if !isKnown && !hasUnit {
		return queryerr.New(queryerr.InvalidValue, "compare does not accept %.30q.", s.Compare).
			WithFix("Use compare=previous year or compare=previous period, with the later period in filter.")
	}
	s.statement.Comparison = &plan.PeriodComparison{Aligned: map[string]plan.Expr{}}
	if len(s.periodTests) > 0 {
		return s.compareDates(shift)
	}
	if s.compareDeferredFiscalYear() || s.compareFiscalPeriod(isYear) {
		return nil
	}
	return newNoPeriodError()
}

func newNoPeriodError() error {
	return queryerr.New(queryerr.MissingFilter, "compare needs one period in filter.").
		WithFix(`Add the later period with "and", as in date in this year.`)
}

// compareDates shifts the range of a date. A zero shift means the length of the range.
func (s scope) compareDates(shift syntax.Interval) error {
	subject := s.periodTests[0].subject
	var current syntax.Period
	for _, test := range s.periodTests {
		if !plan.Equal(test.subject.Expr, subject.Expr) || test.period.IsInstant() {
			return newNoPeriodError()
		}
		current = intersect(current, test)
	}
	tomorrow := syntax.GetDay(s.Now).AddDate(0, 0, 1)
	if current.End.IsZero() {
		current.End = tomorrow
	}
	if current.Start.IsZero() || !current.End.After(current.Start) {
		return newNoPeriodError()
	}
	if shift == (syntax.Interval{}) {
		shift = getLength(current)
	}
	if current.End.After(tomorrow) && current.Start.Before(tomorrow) {
		current.End = tomorrow
	}
	previous := syntax.Period{Start: shift.AddTo(current.Start, -1), End: shift.AddTo(current.End, -1)}
	if current.End.Day() != 1 {
		// The last day is shifted, so that 1-30 March is compared with all of February.
		previous.End = shift.AddTo(current.End.AddDate(0, 0, -1), -1).AddDate(0, 0, 1)
	}
	s.removeConjuncts(subject.Expr)
	comparison := s.statement.Comparison
	comparison.Current = s.newPeriodTest(subject, syntax.Equal, current)
	comparison.Previous = s.newPeriodTest(subject, syntax.Equal, previous)
	s.statement.Notes.AddNotice(fmt.Sprintf("Compared: %s with %s.", current, previous))
	s.alignGroups(subject.Expr, shift)
	if len(comparison.Aligned) > 0 && previous.End.After(current.Start) {
		return queryerr.New(queryerr.Unsupported, "The compared periods overlap, so their groups cannot be aligned.").
			WithFix("Filter on at most one year, or leave out compare.")
	}
	return nil
}

// intersect narrows period by one test. A zero bound is open.
func intersect(period syntax.Period, test periodTest) syntax.Period {
	var start, end time.Time
	switch test.operator {
	case syntax.GreaterOrEqual:
		start = test.period.Start
	case syntax.Greater:
		start = test.period.End
	case syntax.Less:
		end = test.period.Start
	case syntax.LessOrEqual:
		end = test.period.End
	default:
		start, end = test.period.Start, test.period.End
	}
	if start.After(period.Start) {
		period.Start = start
	}
	if !end.IsZero() && (period.End.IsZero() || end.Before(period.End)) {
		period.End = end
	}
	return period
}

// getLength returns the length of period in months if it consists of whole months, and in days otherwise.
func getLength(period syntax.Period) syntax.Interval {
	if period.Start.Day() == 1 && period.End.Day() == 1 {
		return syntax.Interval{
			Months: 12*(period.End.Year()-period.Start.Year()) + int(period.End.Month()-period.Start.Month()),
		}
	}
	const secondsPerDay = 24 * 60 * 60
	return syntax.Interval{Days: int((period.End.Unix() - period.Start.Unix()) / secondsPerDay)}
}

// removeConjuncts removes the top-level, non-negated comparisons of subject from the filter.
func (s scope) removeConjuncts(subject plan.Expr) {
	remaining := slices.DeleteFunc(
		slices.Clone(plan.ListConjuncts(s.statement.Where)),
		func(conjunct plan.Predicate) bool {
			comparison, isComparison := conjunct.(plan.Comparison)
			return isComparison && !comparison.IsNegated && plan.Equal(comparison.Left, subject)
		},
	)
	s.statement.Where = plan.And(remaining...)
}

// alignGroups moves the dates of the previous period forward, so that each month meets its counterpart in one group.
func (s scope) alignGroups(date plan.Expr, shift syntax.Interval) {
	comparison := s.statement.Comparison
	aligned := plan.NewIf(comparison.Current, date, plan.Shift{Date: date, Interval: shift})
	for _, group := range s.statement.Groups {
		if bucket, isBucket := group.Expr.(plan.Bucket); isBucket && plan.Equal(bucket.Date, date) {
			bucket.Date = aligned
			comparison.Aligned[group.Expr.String()] = bucket
		} else if plan.Equal(group.Expr, date) {
			comparison.Aligned[group.Expr.String()] = aligned
		}
	}
}

func (s scope) compareDeferredFiscalYear() bool {
	conjuncts := slices.Clone(plan.ListConjuncts(s.statement.Where))
	for i, conjunct := range conjuncts {
		current, isDeferred := conjunct.(plan.Deferred)
		if !isDeferred || current.Lookup != plan.InFiscalYear || current.IsNegated {
			continue
		}
		current.IsYearToDate = current.FiscalYear == syntax.FiscalYear{}
		previous := current
		previous.Text = "previous"
		if previous.FiscalYear.Number != 0 {
			previous.FiscalYear.Number--
		} else {
			previous.FiscalYear.Offset--
		}
		s.statement.Where = plan.And(slices.Delete(conjuncts, i, i+1)...)
		s.statement.Comparison.Current, s.statement.Comparison.Previous = current, previous
		if current.Left.Kind().IsDate() {
			s.alignGroups(current.Left, syntax.Year)
		}
		return true
	}
	return false
}

// compareFiscalPeriod shifts the values of the fiscal year and period fields.
func (s scope) compareFiscalPeriod(isYear bool) bool {
	const lastPeriod = 12
	yearField, year := s.findPinnedNumber("fiscal year")
	if yearField == nil {
		return false
	}
	comparison := s.statement.Comparison
	comparison.Current = plan.NewIn(yearField, strconv.Itoa(year))
	comparison.Previous = plan.NewIn(yearField, strconv.Itoa(year-1))
	comparison.Aligned[yearField.String()] = plan.NewText(strconv.Itoa(year))
	description := fmt.Sprintf("fiscal year %d with %d", year, year-1)
	if periodField, period := s.findPinnedNumber("period"); periodField != nil && !isYear {
		previousYear, previousPeriod := year, period-1
		if previousPeriod < 1 {
			previousYear, previousPeriod = year-1, lastPeriod
		}
		newTest := func(year, period int) plan.Predicate {
			return plan.And(
				plan.NewIn(yearField, strconv.Itoa(year)),
				plan.NewIn(periodField, fmt.Sprintf("%03d", period), strconv.Itoa(period)),
			)
		}
		comparison.Current, comparison.Previous = newTest(year, period), newTest(previousYear, previousPeriod)
		comparison.Aligned[periodField.String()] = plan.NewText(fmt.Sprintf("%03d", period))
		description = fmt.Sprintf("period %d/%d with %d/%d", period, year, previousPeriod, previousYear)
		s.removeConjuncts(periodField)
	}
	s.removeConjuncts(yearField)
	s.statement.Notes.AddNotice("Compared: " + description + ".")
	return true
}

// findPinnedNumber returns the field of word and the one number that the filter allows for it, or nil.
func (s scope) findPinnedNumber(word string) (plan.Expr, int) {
	column := s.entity.FindCandidate(word)
	if column == nil {
		return nil, 0
	}
	field := plan.Field{Column: column}
	for _, conjunct := range plan.ListConjuncts(s.statement.Where) {
		equality, isEquality := plan.AsEquality(conjunct)
		if !isEquality || !plan.Equal(equality.Left, field) {
			continue
		}
		number, err := strconv.Atoi(equality.Values[0])
		isOtherNumber := func(text string) bool { return strings.TrimLeft(text, "0") != strconv.Itoa(number) }
		if err == nil && !slices.ContainsFunc(equality.Values, isOtherNumber) {
			return field, number
		}
	}
	return nil, 0
}
