// Package rates looks up exchange rates by currency pair and date, and reads them from exchange-rates.csv.
package rates

import (
	"cmp"
	"slices"
	"sort"

	"github.com/cockroachdb/apd/v3"
)

// Rate is an exact fraction: a converted amount is amount × Numerator ÷ Denominator.
// Inverse and cross rates therefore add no rounding error. Both parts are read-only.
type Rate struct {
	Numerator, Denominator apd.Decimal
}

// Quote states that one unit of From buys Rate units of To, from Date (YYYY-MM-DD) on.
type Quote struct {
	Date, From, To string
	Rate           Rate
}

// Table is an immutable set of quotes. It is safe for concurrent use, and a nil Table is empty.
type Table struct {
	// series holds the entries of each quoted pair, in ascending order of date.
	series map[currencyPair][]entry
	// counterparts holds the sorted currencies that each currency is quoted against, in either direction.
	counterparts map[string][]string
}

type currencyPair struct{ from, to string }

// dateKey is a date as the number YYYYMMDD.
type dateKey int32

// entry is one quote in 24 bytes; the European Central Bank's history has over 200,000.
// Its rate is fraction if that is set, else coefficient × 10^exponent. With neither, the pair has no rate.
type entry struct {
	date        dateKey
	exponent    int32
	coefficient int64
	fraction    *Rate
}

func (e entry) hasRate() bool { return e.coefficient != 0 || e.fraction != nil }

func (e entry) getRate() (rate Rate) {
	if e.fraction != nil {
		return *e.fraction
	}
	rate.Numerator.SetFinite(e.coefficient, e.exponent)
	rate.Denominator.SetInt64(1)
	return rate
}

// NewTable indexes quotes. It ignores a quote whose Date is malformed or whose Rate is not positive.
// Of several quotes for one pair and date, the last applies.
func NewTable(quotes []Quote) *Table {
	series := map[currencyPair][]entry{}
	for _, quote := range quotes {
		date, ok := parseDateKey(quote.Date)
		if !ok || quote.Rate.Numerator.Sign() <= 0 || quote.Rate.Denominator.Sign() <= 0 {
			continue
		}
		var fraction Rate
		fraction.Numerator.Set(&quote.Rate.Numerator)
		fraction.Denominator.Set(&quote.Rate.Denominator)
		pair := currencyPair{quote.From, quote.To}
		series[pair] = append(series[pair], entry{date: date, fraction: &fraction})
	}
	return indexSeries(series)
}

func indexSeries(series map[currencyPair][]entry) *Table {
	counterparts := map[string][]string{}
	for pair, entries := range series {
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.date, b.date) })
		counterparts[pair.from] = append(counterparts[pair.from], pair.to)
		counterparts[pair.to] = append(counterparts[pair.to], pair.from)
	}
	for currency := range counterparts {
		slices.Sort(counterparts[currency])
		counterparts[currency] = slices.Compact(counterparts[currency])
	}
	return &Table{series: series, counterparts: counterparts}
}

// Find returns the rate from one currency to another on date (YYYY-MM-DD), and whether one exists.
// It takes the newest quote of the pair on or before date, in either direction. Without one, it takes
// the cross rate through the common currency whose older quote is the newest.
func (t *Table) Find(from, to, date string) (Rate, bool) {
	if from == to {
		return entry{coefficient: 1}.getRate(), true
	}
	key, ok := parseDateKey(date)
	if !ok || t == nil {
		return Rate{}, false
	}
	if rate, quoteDate := t.findQuote(from, to, key); quoteDate != 0 {
		return rate, true
	}
	return t.findCrossRate(from, to, key)
}

// findQuote returns the newest direct or inverse quote on or before date, and its date, which is 0 if there is none.
func (t *Table) findQuote(from, to string, date dateKey) (Rate, dateKey) {
	direct := findEntry(t.series[currencyPair{from, to}], date)
	inverse := findEntry(t.series[currencyPair{to, from}], date)
	switch {
	case direct.hasRate() && direct.date >= inverse.date:
		return direct.getRate(), direct.date
	case inverse.hasRate():
		rate := inverse.getRate()
		return Rate{Numerator: rate.Denominator, Denominator: rate.Numerator}, inverse.date
	}
	return Rate{}, 0
}

func (t *Table) findCrossRate(from, to string, date dateKey) (Rate, bool) {
	var first, second Rate
	var newestDate dateKey
	for _, common := range t.counterparts[from] {
		toCommon, firstDate := t.findQuote(from, common, date)
		fromCommon, secondDate := t.findQuote(common, to, date)
		if olderDate := min(firstDate, secondDate); olderDate > newestDate {
			first, second, newestDate = toCommon, fromCommon, olderDate
		}
	}
	if newestDate == 0 {
		return Rate{}, false
	}
	return Rate{
		Numerator:   multiplyPositive(&first.Numerator, &second.Numerator),
		Denominator: multiplyPositive(&first.Denominator, &second.Denominator),
	}, true
}

// findEntry returns the last of entries on or before date, or the zero entry.
func findEntry(entries []entry, date dateKey) entry {
	index := sort.Search(len(entries), func(i int) bool { return entries[i].date > date })
	if index == 0 {
		return entry{}
	}
	return entries[index-1]
}

// multiplyPositive returns the exact product of two positive decimals.
func multiplyPositive(a, b *apd.Decimal) (product apd.Decimal) {
	product.Coeff.Mul(&a.Coeff, &b.Coeff)
	product.Exponent = a.Exponent + b.Exponent
	return product
}

// parseDateKey converts text in the form YYYY-MM-DD. It runs for each converted row, so it checks only the form.
func parseDateKey(text string) (key dateKey, ok bool) {
	if len(text) != len("YYYY-MM-DD") || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	for _, index := range [...]int{0, 1, 2, 3, 5, 6, 8, 9} {
		digit := text[index] - '0'
		if digit > 9 {
			return 0, false
		}
		key = key*10 + dateKey(digit)
	}
	return key, key != 0
}
