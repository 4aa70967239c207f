package syntax

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"syrup/core/query/queryerr"
	"syrup/core/value"
)

// Period is the half-open interval [Start, End). For an instant, the two are equal. Days are at midnight in UTC.
type Period struct {
	Start, End time.Time
	// IsRelative is true for a period that depends on today, which an answer must spell out.
	IsRelative bool
}

// String returns the first and the last day.
func (p Period) String() string {
	first, last := p.Start.Format(time.DateOnly), p.End.AddDate(0, 0, -1).Format(time.DateOnly)
	if last <= first {
		return first
	}
	return first + ".." + last
}

// IsInstant reports whether the period has no length.
func (p Period) IsInstant() bool { return p.Start.Equal(p.End) }

// Interval is a length of calendar time.
type Interval struct{ Months, Days int }

// The calendar units.
var (
	Day     = Interval{Days: 1}
	Week    = Interval{Days: 7}
	Month   = Interval{Months: 1}
	Quarter = Interval{Months: 3}
	Year    = Interval{Months: 12}
)

// CalendarUnits are the calendar units by name.
var CalendarUnits = map[string]Interval{"day": Day, "week": Week, "month": Month, "quarter": Quarter, "year": Year}

// AddTo returns start moved by count intervals.
func (i Interval) AddTo(start time.Time, count int) time.Time {
	return value.AddMonths(start, count*i.Months).AddDate(0, 0, count*i.Days)
}

// GetPeriod returns the day, week, month, quarter or year that contains day. A week starts on Monday.
func (i Interval) GetPeriod(day time.Time) Period {
	start := GetDay(day)
	switch {
	case i == Week:
		start = start.AddDate(0, 0, -(int(day.Weekday())+6)%7)
	case i.Months > 0:
		start = time.Date(day.Year(), time.Month((int(day.Month())-1)/i.Months*i.Months+1), 1, 0, 0, 0, 0, time.UTC)
	}
	return Period{Start: start, End: i.AddTo(start, 1)}
}

// GetDay returns the calendar day of instant in its own zone, at midnight in UTC.
func GetDay(instant time.Time) time.Time {
	return time.Date(instant.Year(), instant.Month(), instant.Day(), 0, 0, 0, 0, time.UTC)
}

var dateLayouts = []struct {
	length  Interval
	layouts []string
}{
	{Day, []string{"2006-1-2", "2.1.2006", "2006/1/2", "20060102", "2 January 2006", "January 2 2006", "January 2, 2006",
		"2 Jan 2006", "Jan 2 2006"}},
	{Month, []string{"2006-1", "1.2006", "1/2006", "2006/1", "January 2006", "Jan 2006"}},
	{Year, []string{"2006"}},
	{Interval{}, []string{time.RFC3339Nano, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04"}},
}

type periodPatterns struct{ quarter, half, week, fiscalYear *regexp.Regexp }

var getPeriodPatterns = sync.OnceValue(func() periodPatterns {
	return periodPatterns{
		quarter:    regexp.MustCompile(`^(?:(\d{4})[- ]?q([1-4])|(?:q([1-4])|([1-4]) quarter)[- /]?(\d{4}))$`),
		half:       regexp.MustCompile(`^(?:(\d{4})[- ]?h([12])|(?:h([12])|([12]) half)[- /]?(\d{4}))$`),
		week:       regexp.MustCompile(`^(\d{4})-?w(\d\d?)$`),
		fiscalYear: regexp.MustCompile(`^(?:(this|current|last|previous) (?:fiscal year|fy)|(?:fiscal year|fy) ?(\d{4}))$`),
	}
})

// ParsePeriod parses an instant, a day, a week, a month, a quarter, a year, or words such as "last month".
func ParsePeriod(text string, now time.Time) (Period, error) {
	text = strings.Join(strings.Fields(text), " ")
	lower := translatePeriod(text)
	if period, isFound := parseRelativePeriod(lower, GetDay(now)); isFound {
		period.IsRelative = true
		return period, nil
	}
	for _, group := range dateLayouts {
		spelling := lower
		if group.length == (Interval{}) {
			spelling = text
		}
		for _, layout := range group.layouts {
			if start, err := time.Parse(layout, spelling); err == nil {
				return Period{Start: start, End: group.length.AddTo(start, 1)}, nil
			}
		}
	}
	if match := getPeriodPatterns().quarter.FindStringSubmatch(lower); match != nil {
		year, _ := strconv.Atoi(match[1] + match[5])
		quarter, _ := strconv.Atoi(match[2] + match[3] + match[4])
		return Quarter.GetPeriod(time.Date(year, time.Month(3*quarter), 1, 0, 0, 0, 0, time.UTC)), nil
	}
	if match := getPeriodPatterns().half.FindStringSubmatch(lower); match != nil {
		year, _ := strconv.Atoi(match[1] + match[5])
		half, _ := strconv.Atoi(match[2] + match[3] + match[4])
		return Interval{Months: 6}.GetPeriod(time.Date(year, time.Month(6*half), 1, 0, 0, 0, 0, time.UTC)), nil
	}
	if match := getPeriodPatterns().week.FindStringSubmatch(lower); match != nil {
		year, _ := strconv.Atoi(match[1])
		week, _ := strconv.Atoi(match[2])
		// ISO week 1 contains 4 January.
		day := time.Date(year, time.January, 4+7*(week-1), 0, 0, 0, 0, time.UTC)
		if _, actualWeek := day.ISOWeek(); actualWeek == week {
			return Week.GetPeriod(day), nil
		}
	}
	if strings.Count(text, "/") == 2 {
		return Period{}, queryerr.New(queryerr.InvalidValue, "%.30q may have the day or the month first.", text).
			WithFix("Write it like 2024-01-31.")
	}
	return Period{}, queryerr.New(queryerr.InvalidValue, "%.30q is not a date.", text).
		WithFix("Write %s, %s, %d-Q1, %[3]d, today, last 30 days, this month or last year.",
			now.Format(time.DateOnly), now.Format("2006-01"), now.Year())
}

// FiscalYear is a fiscal year by its Number or, if that is 0, by its Offset from the current one.
type FiscalYear struct{ Number, Offset int }

// ParseFiscalYear parses "this fiscal year", "last fiscal year" and "fiscal year 2026".
func ParseFiscalYear(text string) (year FiscalYear, isFound bool) {
	lower := translatePeriod(text)
	if !strings.Contains(lower, "f") {
		return FiscalYear{}, false
	}
	match := getPeriodPatterns().fiscalYear.FindStringSubmatch(lower)
	if match == nil {
		return FiscalYear{}, false
	}
	year.Number, _ = strconv.Atoi(match[2])
	year.Offset = directions[match[1]]
	return year, true
}

var directions = map[string]int{"this": 0, "current": 0, "last": -1, "past": -1, "previous": -1, "ago": -1, "next": 1}

var relativeDays = map[string]string{
	"today": "this day", "now": "this day", "yesterday": "last day",
	"tomorrow": "next day",
}

func parseRelativePeriod(text string, today time.Time) (Period, bool) {
	tomorrow := Day.AddTo(today, 1)
	if text == "ytd" || text == "year to date" {
		return Period{Start: Year.GetPeriod(today).Start, End: tomorrow}, true
	}
	if replacement, isFound := relativeDays[text]; isFound {
		text = replacement
	}
	words := strings.Fields(text)
	if len(words) == 3 && words[2] == "ago" {
		words = []string{"ago", words[0], words[1]}
	}
	if len(words) < 2 || len(words) > 3 {
		return Period{}, false
	}
	unit, isUnit := CalendarUnits[strings.TrimSuffix(words[len(words)-1], "s")]
	direction, isDirection := directions[words[0]]
	if !isUnit || !isDirection {
		return Period{}, false
	}
	if len(words) == 2 {
		return unit.GetPeriod(unit.AddTo(unit.GetPeriod(today).Start, direction)), true
	}
	const maxDays = 1000 * 366
	count, err := strconv.Atoi(words[1])
	if err != nil || count < 1 || count > maxDays/(31*unit.Months+unit.Days) || direction == 0 {
		return Period{}, false
	}
	other := unit.AddTo(today, direction*count)
	switch {
	case words[0] == "ago":
		return Day.GetPeriod(other), true
	case direction < 0:
		return Period{Start: Day.AddTo(other, 1), End: tomorrow}, true
	}
	return Period{Start: today, End: other}, true
}
