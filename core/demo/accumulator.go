package demo

import (
	"iter"
	"math/big"
	"strconv"
	"strings"
)

// group returns a row for each combination of the dimensions' values, or a single row if there are
// no dimensions. newReader returns the function that reads the plain value of a column from a row.
func (t transformation) group[R any](rows iter.Seq[R], newReader func(column) func(R) string) []Row {
	var readDimensions, readMeasures []func(R) string
	for _, dimension := range t.dimensions {
		readDimensions = append(readDimensions, newReader(dimension))
	}
	for _, aggregate := range t.aggregates {
		if aggregate.method == "$count" {
			readMeasures = append(readMeasures, nil)
		} else {
			readMeasures = append(readMeasures, newReader(aggregate))
		}
	}
	var groups []Row
	var accumulators [][]accumulator
	indexes := map[string]int{}
	addGroup := func(key string, group Row) {
		indexes[key] = len(groups)
		groups, accumulators = append(groups, group), append(accumulators, make([]accumulator, len(t.aggregates)))
	}
	if len(t.dimensions) == 0 {
		addGroup("", Row{})
	}
	var key []byte
	for row := range rows {
		key = key[:0]
		for i, read := range readDimensions {
			value := read(row)
			if value != Null {
				value = t.dimensions[i].field.toInternal(value)
			}
			key = append(append(key, value...), 1)
		}
		index, isKnown := indexes[string(key)]
		if !isKnown {
			index = len(groups)
			addGroup(string(key), Row{})
			for i, read := range readDimensions {
				groups[index][t.dimensions[i].alias] = read(row)
			}
		}
		for i, read := range readMeasures {
			if read == nil {
				accumulators[index][i].count++
			} else {
				accumulators[index][i].add(&t.aggregates[i], read(row))
			}
		}
	}
	for index, group := range groups {
		for i, aggregate := range t.aggregates {
			group[aggregate.alias] = accumulators[index][i].formatResult(aggregate.method)
		}
	}
	return groups
}

// accumulator is the running state of one aggregate in one group.
type accumulator struct {
	count    int
	extreme  string
	distinct map[string]struct{}
	// The sum is unscaledSum / 10^scale.
	unscaledSum big.Int
	scale       int
	isInvalid   bool
}

func (a *accumulator) add(c *column, plain string) {
	if plain == Null || plain == "" && c.field.kind.isNullable() {
		return
	}
	a.count++
	switch c.method {
	case "countdistinct":
		if a.distinct == nil {
			a.distinct = map[string]struct{}{}
		}
		a.distinct[c.field.toInternal(plain)] = struct{}{}
	case "min", "max":
		order := c.field.compare(c.field.toInternal(plain), c.field.toInternal(a.extreme))
		if a.count == 1 || c.method == "min" && order < 0 || c.method == "max" && order > 0 {
			a.extreme = plain
		}
	default:
		a.addNumber(plain)
	}
}

func (a *accumulator) addNumber(plain string) {
	whole, fraction, _ := strings.Cut(plain, ".")
	if len(fraction) > a.scale {
		a.unscaledSum.Mul(&a.unscaledSum, computePowerOfTen(len(fraction)-a.scale))
		a.scale = len(fraction)
	}
	digits := whole + fraction + strings.Repeat("0", a.scale-len(fraction))
	if small, err := strconv.ParseInt(digits, 10, 64); err == nil {
		a.unscaledSum.Add(&a.unscaledSum, big.NewInt(small))
	} else if large, isNumber := new(big.Int).SetString(whole+fraction, 10); isNumber {
		a.unscaledSum.Add(&a.unscaledSum, large.Mul(large, computePowerOfTen(a.scale-len(fraction))))
	} else {
		a.isInvalid = true
	}
}

func computePowerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

func (a *accumulator) formatResult(method string) string {
	switch {
	case method == "$count":
		return strconv.Itoa(a.count)
	case method == "countdistinct":
		return strconv.Itoa(len(a.distinct))
	case a.count == 0 || a.isInvalid:
		return Null
	case method == "min" || method == "max":
		return a.extreme
	}
	total := new(big.Rat).SetFrac(&a.unscaledSum, computePowerOfTen(a.scale))
	if method == "sum" {
		return total.FloatString(a.scale)
	}
	const inexactAverageScale = 20
	average := total.Quo(total, big.NewRat(int64(a.count), 1))
	if scale, isExact := average.FloatPrec(); isExact {
		return average.FloatString(scale)
	}
	return average.FloatString(inexactAverageScale)
}
