package business_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"syrup/core/demo"
)

// table evaluates queries in memory. No method changes its receiver.
type table []demo.Row

// getTable returns the rows of the first service that has the entity set.
func getTable(set string) table {
	for _, service := range getServices() {
		if rows := service.Rows[set]; rows != nil {
			return rows
		}
	}
	panic("the demo has no entity set " + set)
}

func (rows table) filter(predicate func(demo.Row) bool) table {
	return slices.DeleteFunc(slices.Clone(rows), func(row demo.Row) bool { return !predicate(row) })
}

func (rows table) whereIn(field string, values ...string) table {
	set := map[string]bool{}
	for _, value := range values {
		set[value] = true
	}
	return rows.filter(func(row demo.Row) bool { return set[row[field]] })
}

func (rows table) whereNotIn(field string, values ...string) table {
	return rows.filter(func(row demo.Row) bool { return !slices.Contains(values, row[field]) })
}

func (rows table) wherePrefix(field, prefix string) table {
	return rows.filter(func(row demo.Row) bool { return strings.HasPrefix(row[field], prefix) })
}

// whereBetween keeps the rows whose field, as text, is filled and lies in the closed interval.
func (rows table) whereBetween(field, first, last string) table {
	return rows.filter(func(row demo.Row) bool { return row[field] != "" && row[field] >= first && row[field] <= last })
}

func (rows table) whereGreater(field, limit string) table {
	return rows.filter(func(row demo.Row) bool { return parseNumber(row[field]).Cmp(parseNumber(limit)) > 0 })
}

func (rows table) addField(field string, compute func(demo.Row) string) table {
	extended := make(table, len(rows))
	for i, row := range rows {
		extended[i] = maps.Clone(row)
		extended[i][field] = compute(row)
	}
	return extended
}

func (rows table) addNumber(field string, compute func(demo.Row) *big.Rat) table {
	return rows.addField(field, func(row demo.Row) string { return compute(row).FloatString(14) })
}

func (rows table) copyField(field, source string) table {
	return rows.addField(field, func(row demo.Row) string { return row[source] })
}

func (rows table) addNegated(field, source string) table {
	return rows.addNumber(field, func(row demo.Row) *big.Rat { return new(big.Rat).Neg(parseNumber(row[source])) })
}

func (rows table) negateWhere(predicate func(demo.Row) bool, fields ...string) table {
	for _, field := range fields {
		rows = rows.addNumber(field, func(row demo.Row) *big.Rat {
			value := parseNumber(row[field])
			if predicate(row) {
				value.Neg(value)
			}
			return value
		})
	}
	return rows
}

// buildKey ignores leading zeros, which differ between SAP's services.
func buildKey(row demo.Row, fields []string) string {
	var key strings.Builder
	for _, field := range fields {
		key.WriteString(strings.TrimLeft(row[field], "0") + "|")
	}
	return key.String()
}

// parseJoinFields splits "Field" and "Own=Other" pairs.
func parseJoinFields(pairs []string) (own, other []string) {
	for _, pair := range pairs {
		left, right, _ := strings.Cut(pair, "=")
		own, other = append(own, left), append(other, cmp.Or(right, left))
	}
	return own, other
}

// join adds the fields of the matching row of others. A row's own fields take precedence.
func (rows table) join(others table, on ...string) table {
	ownFields, otherFields := parseJoinFields(on)
	index := map[string]demo.Row{}
	for _, other := range others {
		index[buildKey(other, otherFields)] = other
	}
	joined := make(table, len(rows))
	for i, row := range rows {
		joined[i] = demo.Row{}
		maps.Copy(joined[i], index[buildKey(row, ownFields)])
		maps.Copy(joined[i], row)
	}
	return joined
}

// partition separates the rows that have a match in others from those that have none.
func (rows table) partition(others table, on ...string) (matched, unmatched table) {
	ownFields, otherFields := parseJoinFields(on)
	keys := map[string]bool{}
	for _, other := range others {
		keys[buildKey(other, otherFields)] = true
	}
	hasMatch := func(row demo.Row) bool { return keys[buildKey(row, ownFields)] }
	return rows.filter(hasMatch), rows.filter(func(row demo.Row) bool { return !hasMatch(row) })
}

func (rows table) semiJoin(others table, on ...string) table {
	matched, _ := rows.partition(others, on...)
	return matched
}

func (rows table) antiJoin(others table, on ...string) table {
	_, unmatched := rows.partition(others, on...)
	return unmatched
}

// sumBy returns a row for each group, in the order of the fields, with "count" and "sum(measure)".
func (rows table) sumBy(measure string, fields ...string) table {
	groups := map[string]table{}
	for i, key := range rows.format(fields...) {
		groups[key] = append(groups[key], rows[i])
	}
	var sums table
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		group := demo.Row{
			"count": strconv.Itoa(len(groups[key])), "sum(" + measure + ")": groups[key].sum(measure).FloatString(14),
		}
		for _, field := range fields {
			group[field] = groups[key][0][field]
		}
		sums = append(sums, group)
	}
	return sums
}

func (rows table) sum(measure string) *big.Rat {
	total := new(big.Rat)
	for _, row := range rows {
		total.Add(total, parseNumber(row[measure]))
	}
	return total
}

// takeLargest returns the limit largest rows by measure within each value of partitionField.
func (rows table) takeLargest(limit int, measure, partitionField string) table {
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b demo.Row) int {
		return parseNumber(b[measure]).Cmp(parseNumber(a[measure]))
	})
	counts := map[string]int{}
	return rows.filter(func(row demo.Row) bool {
		counts[row[partitionField]]++
		return counts[row[partitionField]] <= limit
	})
}

// format returns a line for each row. Numbers lose the trailing zeros of their fraction.
func (rows table) format(fields ...string) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		values := make([]string, len(fields))
		for index, field := range fields {
			values[index] = row[field]
			if strings.Contains(row[field], ".") && strings.Trim(row[field], "-.0123456789") == "" {
				values[index] = strings.TrimSuffix(strings.TrimRight(row[field], "0"), ".")
			}
			if values[index] == "-0" {
				values[index] = "0"
			}
		}
		lines[i] = strings.Join(values, " ")
	}
	return lines
}

func parseNumber(text string) *big.Rat {
	value, isNumber := new(big.Rat).SetString(cmp.Or(text, "0"))
	if !isNumber {
		panic(fmt.Sprintf("%q is not a number", text))
	}
	return value
}

func multiplyFields(row demo.Row, fields ...string) *big.Rat {
	product := big.NewRat(1, 1)
	for _, field := range fields {
		product.Mul(product, parseNumber(row[field]))
	}
	return product
}

func divide(dividend, divisor *big.Rat) *big.Rat { return new(big.Rat).Quo(dividend, divisor) }
func subtract(a, b *big.Rat) *big.Rat            { return new(big.Rat).Sub(a, b) }

// formatPercent is empty if whole is zero.
func formatPercent(part, whole *big.Rat) string {
	if whole.Sign() == 0 {
		return ""
	}
	return divide(part, divide(whole, big.NewRat(100, 1))).FloatString(2)
}
