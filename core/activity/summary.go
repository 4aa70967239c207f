package activity

import (
	"cmp"
	"database/sql"
	"slices"
	"time"

	"syrup/core/report"
	"syrup/core/settings"
)

// DefaultContextWindow is the context window of a small local model, in tokens.
const DefaultContextWindow = 8192

// Summary is the headline figure of savings. It covers the calls of models to real systems and sources:
// not the demo's, and not those that a person ran in the app or a terminal.
type Summary struct {
	CallCount int `json:"callCount"`
	// Saved is the sum of the calls' credits, in tokens.
	Saved int `json:"saved"`
	// MedianFactor is the median of Before ÷ After, or 0 without calls.
	MedianFactor float64 `json:"medianFactor"`
	// Days holds the last RetentionDays days, empty ones included. The last is today.
	Days []Day `json:"-"`
}

// Day is the savings of one calendar day.
type Day struct {
	// Date is local midnight.
	Date  time.Time
	Saved int
}

// SavedToday returns the savings since local midnight.
func (s Summary) SavedToday() int {
	if len(s.Days) == 0 {
		return 0
	}
	return s.Days[len(s.Days)-1].Saved
}

// creditTokens limits a call's savings to one context window, since no model could have read more.
func creditTokens(savings report.Savings, contextWindow int) int {
	return min(savings.Saved(), contextWindow)
}

// Summarize computes the Summary of the entries that match filter, whatever its Offset and Limit.
// A contextWindow of 0 means DefaultContextWindow.
func (l *Log) Summarize(filter Filter, contextWindow int) (Summary, error) {
	return l.summarizeDays(filter, contextWindow, RetentionDays)
}

// SumSavedToday returns Summary.SavedToday of all entries, and reads only those of today.
func (l *Log) SumSavedToday(contextWindow int) (int, error) {
	summary, err := l.summarizeDays(Filter{}, contextWindow, 1)
	return summary.Saved, err
}

func (l *Log) summarizeDays(filter Filter, contextWindow, dayCount int) (Summary, error) {
	contextWindow = cmp.Or(contextWindow, DefaultContextWindow)
	summary := Summary{Days: make([]Day, dayCount)}
	year, month, today := time.Now().Date()
	for i := range summary.Days {
		summary.Days[i].Date = time.Date(year, month, today-dayCount+1+i, 0, 0, 0, 0, time.Local)
	}
	const query = "SELECT time, before, after " + matching +
		" AND before > 0 AND system != :demo AND client NOT IN (:app, :terminal) ORDER BY time"
	parameters := append(filter.parametersSince(summary.Days[0].Date),
		sql.Named("demo", settings.DemoName), sql.Named("app", ClientApp), sql.Named("terminal", ClientTerminal))
	var factors []float64
	dayIndex := 0
	err := l.query(query, parameters, func(rows *sql.Rows) error {
		var started int64
		var savings report.Savings
		if err := rows.Scan(&started, &savings.Before, &savings.After); err != nil {
			return err
		}
		for dayIndex+1 < dayCount && started >= summary.Days[dayIndex+1].Date.UnixNano() {
			dayIndex++
		}
		credit := creditTokens(savings, contextWindow)
		summary.Days[dayIndex].Saved += credit
		summary.Saved += credit
		factors = append(factors, savings.Factor())
		return nil
	})
	summary.CallCount, summary.MedianFactor = len(factors), computeMedian(factors)
	return summary, err
}

func computeMedian(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
