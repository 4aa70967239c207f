// Package fiscal resolves "this fiscal year" and its relatives. No released API serves the fiscal calendar, so it is
// derived from the year and period that SAP gave each company code's latest posting.
package fiscal

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"syrup/core/query/catalog"
	"syrup/core/query/lookup"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// periodsPerYear is the number of regular periods. Higher ones are special periods of the year's last month.
const periodsPerYear = 12

// year is one fiscal year. Its periods are assumed to be calendar months.
type year struct {
	number int
	start  time.Time
}

func (y year) add(count int) year { return year{y.number + count, y.start.AddDate(count, 0, 0)} }

func (y year) getPeriod() syntax.Period { return syntax.Period{Start: y.start, End: y.add(1).start} }

// Resolve returns the predicate of a deferred fiscal year, before its negation.
func Resolve(
	ctx context.Context,
	reader lookup.Reader,
	deferred plan.Deferred,
	notes *plan.Notes,
) (plan.Predicate, error) {
	current, err := readCurrentYears(ctx, reader)
	if err != nil {
		return nil, err
	}
	// Companies with the same year share one condition.
	companies, tests := map[string][]string{}, map[string]plan.Predicate{}
	for _, company := range slices.Sorted(maps.Keys(current)) {
		description, test := newYearTest(deferred, current[company], syntax.GetDay(reader.Now))
		companies[description], tests[description] = append(companies[description], company), test
	}
	descriptions := slices.Sorted(maps.Keys(tests))
	if len(descriptions) == 1 {
		notes.AddReading(deferred.Text, descriptions[0])
		return tests[descriptions[0]], nil
	}
	var alternatives []plan.Predicate
	var readings []string
	for _, description := range descriptions {
		const maxListed = 4
		listed := companies[description]
		readings = append(readings, description+" in "+strings.Join(listed[:min(len(listed), maxListed)], "/"))
		if deferred.Company != nil {
			alternatives = append(alternatives, plan.And(plan.NewIn(deferred.Company, listed...), tests[description]))
		}
	}
	if deferred.Company == nil {
		return nil, queryerr.New(queryerr.InvalidValue, "%.30q differs by company code, which these rows lack: %.150s.", deferred.Text, strings.Join(readings, ", ")).
			WithFix("Give the dates, as in date in %s.", descriptions[0])
	}
	notes.AddReading(deferred.Text, strings.Join(readings, ", "))
	return plan.Or(alternatives...), nil
}

func newYearTest(deferred plan.Deferred, current year, today time.Time) (description string, test plan.Predicate) {
	offset := deferred.FiscalYear.Offset
	if deferred.FiscalYear.Number != 0 {
		offset = deferred.FiscalYear.Number - current.number
	}
	selected := current.add(offset)
	period, hasDate := selected.getPeriod(), deferred.Left.Kind().IsDate()
	if deferred.IsYearToDate && hasDate {
		period.End = syntax.Year.AddTo(today, offset).AddDate(0, 0, 1)
	}
	if deferred.Year == nil || deferred.IsYearToDate && hasDate {
		return period.String(), plan.NewDayRange(deferred.Left, period)
	}
	if deferred.IsYearToDate {
		return fmt.Sprint("all of ", selected.number), plan.NewIn(deferred.Year, strconv.Itoa(selected.number))
	}
	return strconv.Itoa(selected.number), plan.NewIn(deferred.Year, strconv.Itoa(selected.number))
}

// readCurrentYears returns the fiscal year that contains today, by company code.
func readCurrentYears(ctx context.Context, reader lookup.Reader) (map[string]year, error) {
	today := syntax.GetDay(reader.Now)
	for _, calendar := range reader.Schema.Glossary.FiscalCalendars {
		query, outputs, err := reader.NewQuery(calendar.Entity, calendar.Date+" in last 400 days",
			calendar.Company, calendar.Date, calendar.Year, calendar.Period)
		var rows []value.Row
		if err == nil {
			// Period 0 is the balance carried forward.
			query.Where = plan.And(query.Where, plan.NewComparison(outputs[3].Expr, syntax.GreaterOrEqual, "001"))
			query.Order = []plan.SortKey{{Expr: outputs[1].Expr, Descending: true}}
			query.Page = plan.Page{Top: 1, PartitionBy: []plan.Expr{outputs[0].Expr}}
			rows, err = reader.CollectCached(ctx, query, 0)
		}
		if catalog.IsUnavailable(err) || err == nil && len(rows) == 0 {
			continue
		} else if err != nil {
			return nil, err
		}
		years := map[string]year{}
		for _, row := range rows {
			years[row.Values[0]] = deriveCurrentYear(row.Values[1:], today)
		}
		return years, nil
	}
	return nil, queryerr.New(queryerr.ServiceUnavailable, "No active service has postings from which the fiscal year could be derived.").
		WithFix("Give the dates, as in date in %d-04..%d-03.", today.Year()-1, today.Year())
}

// deriveCurrentYear takes the date, fiscal year and period of a posting.
func deriveCurrentYear(posting []string, today time.Time) year {
	date, _ := value.ParseInstant(posting[0])
	number, _ := strconv.Atoi(posting[1])
	period, _ := strconv.Atoi(posting[2])
	derived := year{number, syntax.Month.GetPeriod(date).Start.AddDate(0, 1-min(period, periodsPerYear), 0)}
	for !today.Before(derived.add(1).start) {
		derived = derived.add(1)
	}
	return derived
}
