package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"syrup/core/demo"
)

// rows is a table of the demo. Its methods compute expected values, and share no code with the query engine.
type rows []demo.Row

// period is the first and the last day of a range, as YYYY-MM-DD.
type period struct{ first, last string }

func newPeriod(first time.Time, months, days int) period {
	return period{first.Format(time.DateOnly), first.AddDate(0, months, days-1).Format(time.DateOnly)}
}

func parseNumber(text string) float64 {
	number, _ := strconv.ParseFloat(text, 64) // An absent value is 0.
	return number
}

func formatNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func (r rows) filter(keep func(demo.Row) bool) rows {
	return slices.DeleteFunc(slices.Clone(r), func(row demo.Row) bool { return !keep(row) })
}

func (r rows) where(field string, values ...string) rows {
	return r.filter(func(row demo.Row) bool { return slices.Contains(values, row[field]) })
}

func (r rows) whereNot(field string, values ...string) rows {
	return r.filter(func(row demo.Row) bool { return !slices.Contains(values, row[field]) })
}

func (r rows) whereAbove(field string, limit float64) rows {
	return r.filter(func(row demo.Row) bool { return parseNumber(row[field]) > limit })
}

func (r rows) whereBefore(field, day string) rows {
	return r.filter(func(row demo.Row) bool { return row[field] != "" && row[field] < day })
}

func (r rows) whereContains(field, text string) rows {
	return r.filter(func(row demo.Row) bool { return strings.Contains(strings.ToLower(row[field]), text) })
}

func (r rows) during(p period) rows {
	return r.filter(func(row demo.Row) bool { return p.first <= row["date"] && row["date"] <= p.last })
}

func (r rows) inCurrency(code string) rows { return r.where("currency", code) }

// addAliases copies fields to the names date, amount, currency and party, in that order. "" skips a name.
func (r rows) addAliases(fields ...string) rows {
	names := []string{"date", "amount", "currency", "party"}
	return r.transform(func(row demo.Row) {
		for i, field := range fields {
			if field != "" {
				row[names[i]] = row[field]
			}
		}
	})
}

// transform returns changed copies of the rows.
func (r rows) transform(change func(demo.Row)) rows {
	result := make(rows, len(r))
	for i, row := range r {
		result[i] = maps.Clone(row)
		change(result[i])
	}
	return result
}

// join adds to each row the fields that it lacks from the parent with the same key, and drops rows without a parent.
func (r rows) join(parents rows, key string) rows {
	index := map[string]demo.Row{}
	for _, parent := range parents {
		index[parent[key]] = parent
	}
	return r.filter(func(row demo.Row) bool { return index[row[key]] != nil }).transform(func(row demo.Row) {
		for field, value := range index[row[key]] {
			row[field] = cmp.Or(row[field], value)
		}
	})
}

// negate changes the sign of fields in the rows in which field has one of values.
func (r rows) negate(fields []string, field string, values ...string) rows {
	return r.transform(func(row demo.Row) {
		for _, name := range fields {
			if slices.Contains(values, row[field]) {
				row[name] = formatNumber(-parseNumber(row[name]))
			}
		}
	})
}

func (r rows) count() float64 { return float64(len(r)) }

func (r rows) sum(field string) (total float64) {
	for _, row := range r {
		total += parseNumber(row[field])
	}
	return total
}

func (r rows) sumAmount() float64 { return r.sum("amount") }

func (r rows) averageAmount() float64 { return r.sumAmount() / max(r.count(), 1) }

// listValues returns the distinct values of a field, in ascending order.
func (r rows) listValues(field string) []string {
	values := make([]string, len(r))
	for i, row := range r {
		values[i] = row[field]
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func (r rows) countDistinct(field string) float64 { return float64(len(r.listValues(field))) }

// groupBy returns one row for each value of field, with that value as "key" and the sum of its amounts.
func (r rows) groupBy(field string) (groups rows) {
	members := map[string]rows{}
	for _, row := range r {
		members[row[field]] = append(members[row[field]], row)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		group := members[key]
		groups = append(groups, demo.Row{
			"key": key, "amount": formatNumber(group.sumAmount()),
		})
	}
	return groups
}

// takeLargest returns the limit rows with the largest amounts.
func (r rows) takeLargest(limit int) rows {
	sorted := slices.SortedStableFunc(slices.Values(r), func(a, b demo.Row) int {
		return cmp.Compare(parseNumber(b["amount"]), parseNumber(a["amount"]))
	})
	return sorted[:min(limit, len(sorted))]
}

func (r rows) listNumbers(field string) []float64 {
	numbers := make([]float64, len(r))
	for i, row := range r {
		numbers[i] = parseNumber(row[field])
	}
	return numbers
}
