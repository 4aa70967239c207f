// Package conversion supplies exchange rates: those of the user's file, and else those of SAP.
package conversion

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"

	"golang.org/x/text/currency"

	"syrup/core/files"
	"syrup/core/query/catalog"
	"syrup/core/query/lookup"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/rates"
	"syrup/core/value"
)

// sapSource names SAP's rates in an answer.
const sapSource = "SAP"

// maxQuoteCount bounds the rows that are read for one pair.
const maxQuoteCount = 200_000

// ParseCurrency returns the ISO code of the currency argument, or "" if it switches conversion off.
func ParseCurrency(text string) (string, error) {
	code := strings.ToUpper(text)
	if code == "" || code == "NONE" || code == "ORIGINAL" {
		return "", nil
	}
	if _, err := currency.ParseISO(code); err != nil {
		return "", queryerr.New(queryerr.InvalidValue, "currency: %.20q is not an ISO currency code.", text).
			WithFix("Write it like EUR, or none for the original currencies.")
	}
	return code, nil
}

// File is the user's rates file. It is read again after it changes, and is safe for concurrent use.
type File struct {
	Path string

	mutex sync.Mutex
	table *rates.Table
	stamp files.Stamp
}

// load returns nil if there is no file.
func (f *File) load() (*rates.Table, error) {
	stamp := files.ReadStamp(f.Path)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.table == nil || !stamp.Equal(f.stamp) {
		table, err := rates.Load(f.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		f.table, f.stamp = table, stamp
	}
	return f.table, nil
}

// Converter converts the amounts of one call. It implements executor.Converter.
type Converter struct {
	file   *File
	reader lookup.Reader

	getFileTable func() (*rates.Table, error)
	sapTables    map[pair]*rates.Table
}

// pair selects SAP's quotes between two currencies or, if isWide, of either of them.
type pair struct {
	from, to string
	isWide   bool
}

// NewConverter performs no I/O.
func NewConverter(file *File, reader lookup.Reader) *Converter {
	return &Converter{
		file:         file,
		reader:       reader,
		getFileTable: sync.OnceValues(file.load),
		sapTables:    map[pair]*rates.Table{},
	}
}

// GetVersion implements executor.Converter.
func (c *Converter) GetVersion() string { return files.ReadStamp(c.file.Path).String() }

// Convert implements executor.Converter.
func (c *Converter) Convert(
	ctx context.Context,
	amount *value.Number,
	from, to, date string,
) (source string, err error) {
	table, err := c.getFileTable()
	if err != nil {
		return "", err
	}
	rate, isFound := table.Find(from, to, date)
	source = rates.FileName
	// The quotes of other pairs are read only if a cross rate is needed.
	for _, isWide := range []bool{false, true} {
		if isFound {
			break
		}
		if table, err = c.getSAPTable(ctx, pair{from, to, isWide}); err != nil {
			return "", err
		}
		rate, isFound = table.Find(from, to, date)
		source = sapSource
	}
	if !isFound || !value.Calculate(amount, amount, '*', &rate.Numerator) ||
		!value.Calculate(amount, amount, '/', &rate.Denominator) {
		return "", queryerr.New(queryerr.MissingRate, "There is no exchange rate from %.5q to %s on %s.", from, to, date).
			WithFix("The user can add it to %s in Syrup's config directory, with the columns date,from,to,rate. currency=none keeps the original currencies.", rates.FileName)
	}
	return source, nil
}

// getSAPTable returns nil if the system does not serve rates.
func (c *Converter) getSAPTable(ctx context.Context, selected pair) (*rates.Table, error) {
	table, isLoaded := c.sapTables[selected]
	source := c.reader.Schema.Glossary.Rates
	if isLoaded || source == nil {
		return table, nil
	}
	query, outputs, err := c.reader.NewQuery(source.Entity, "",
		source.Date, source.From, source.To, source.Rate, source.FromUnits, source.ToUnits, source.Indirect)
	var rows []value.Row
	if err == nil {
		isFrom, isTo := plan.NewIn(
			outputs[1].Expr,
			selected.from,
			selected.to,
		), plan.NewIn(
			outputs[2].Expr,
			selected.from,
			selected.to,
		)
		matches := plan.And(isFrom, isTo)
		if selected.isWide {
			matches = plan.Or(isFrom, isTo)
		}
		query.Where = plan.And(query.Where, matches)
		rows, err = c.reader.CollectCached(ctx, query, maxQuoteCount)
	}
	if err != nil && !catalog.IsUnavailable(err) {
		return nil, err
	}
	var quotes []rates.Quote
	for _, row := range rows {
		quotes = append(quotes, newQuote(row.Values))
	}
	c.sapTables[selected] = rates.NewTable(quotes)
	return c.sapTables[selected], nil
}

// newQuote applies the factors of a rate. A negative rate is an indirect quotation, which divides.
func newQuote(values []string) rates.Quote {
	quote := rates.Quote{Date: values[0], From: values[1], To: values[2]}
	var rate value.Number
	if !value.ParseNumber(values[3], &rate) {
		return quote
	}
	numerator, denominator := &quote.Rate.Numerator, &quote.Rate.Denominator
	parseFactor(values[4], denominator)
	parseFactor(values[5], numerator)
	scaled := numerator
	if rate.Negative || values[6] == "X" || values[6] == "true" {
		scaled = denominator
	}
	value.Calculate(scaled, scaled, '*', rate.Abs(&rate))
	return quote
}

func parseFactor(text string, factor *value.Number) {
	if !value.ParseNumber(text, factor) || factor.IsZero() {
		factor.SetInt64(1)
	}
}
