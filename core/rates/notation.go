package rates

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cell is one value of the file, with its line number.
type cell struct {
	line int
	text string
}

// notation is one regional way to write a value. parse reports false for text that the notation does not allow.
type notation[T comparable] struct {
	name  string
	parse func(text string) (T, bool)
}

// columnType describes the dates or the rates of a file.
type columnType[T comparable] struct {
	name      string
	notations []notation[T]
	// invalidFix and ambiguousFix end the messages about a value that no notation allows, or several do.
	invalidFix, ambiguousFix string
}

// selectNotation returns the notation that all cells follow. One file has one notation, so 17/02/2026 in any
// line determines 05/01/2026 in another. It fails if the notations that remain disagree about a cell.
func (c columnType[T]) selectNotation(cells iter.Seq[cell]) (notation[T], *FileError) {
	candidates := slices.Clone(c.notations)
	var decidingCell cell
	for current := range cells {
		candidateCount := len(candidates)
		candidates = slices.DeleteFunc(candidates, func(n notation[T]) bool { return !n.allows(current.text) })
		if len(candidates) == 0 {
			return notation[T]{}, c.describeRejection(current, decidingCell)
		}
		if len(candidates) < candidateCount {
			decidingCell = current
		}
	}
	for _, other := range candidates[1:] {
		for current := range cells {
			first, _ := candidates[0].parse(current.text)
			second, _ := other.parse(current.text)
			if first != second {
				return notation[T]{}, newCellError(current, c.name, "is ambiguous: it can have %s or %s. %s",
					candidates[0].name, other.name, c.ambiguousFix)
			}
		}
	}
	return candidates[0], nil
}

func (n notation[T]) allows(text string) bool {
	_, ok := n.parse(text)
	return ok
}

func (c columnType[T]) describeRejection(rejected, decidingCell cell) *FileError {
	if slices.ContainsFunc(c.notations, func(n notation[T]) bool { return n.allows(rejected.text) }) {
		return newCellError(rejected, c.name, "has another notation than %q in line %d. Write every %s the same way.",
			decidingCell.text, decidingCell.line, c.name)
	}
	return newCellError(rejected, c.name, "is not valid. %s", c.invalidFix)
}

var dateColumn = columnType[dateKey]{
	name: "date",
	notations: []notation[dateKey]{
		{"the day first", newDateParser("2/1/2006", "2-1-2006", "2/1/06", "2-1-06")},
		{"the month first", newDateParser("1/2/2006", "1-2-2006", "1/2/06", "1-2-06")},
		{"the year first", newDateParser("06/01/02", "06-01-02")},
	},
	invalidFix:   "Write it as YYYY-MM-DD, such as 2026-01-31, or delete the line.",
	ambiguousFix: "Write the dates as YYYY-MM-DD.",
}

// unambiguousDateLayouts mean the same in every region. Dates with points have the day first.
var unambiguousDateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2. 1. 2006", "2.1.06",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "January 2, 2006",
}

// midnightSuffixes are what spreadsheets and databases append to a date without a time.
var midnightSuffixes = []string{"T00:00:00Z", "T00:00:00", " 00:00:00", " 0:00:00", " 00:00", " 0:00"}

func newDateParser(regionalLayouts ...string) func(string) (dateKey, bool) {
	return func(text string) (dateKey, bool) {
		for _, suffix := range midnightSuffixes {
			text = strings.TrimSuffix(text, suffix)
		}
		for _, layouts := range [...][]string{unambiguousDateLayouts, regionalLayouts} {
			for _, layout := range layouts {
				if date, err := time.Parse(layout, text); err == nil {
					return dateKey(date.Year()*10000 + int(date.Month())*100 + date.Day()), true
				}
			}
		}
		return 0, false
	}
}

func (d dateKey) String() string { return fmt.Sprintf("%04d-%02d-%02d", d/10000, d/100%100, d%100) }

// decimal is the positive number coefficient × 10^exponent, without trailing zeros in coefficient.
type decimal struct {
	coefficient int64
	exponent    int32
}

const (
	// maxRateDigits is the number of significant digits that an int64 holds. Spreadsheets write at most 17.
	maxRateDigits = 18
	// maxRateExponent bounds the exponent of scientific notation.
	maxRateExponent = 30
)

// newRateColumn returns the notations of rates in a file whose fields are separated by delimiter.
func newRateColumn(delimiter rune) columnType[decimal] {
	// Where commas separate the fields, a point is the decimal separator: 1.125 is never 1125.
	separatorsWithComma := ". '’"
	if delimiter == ',' {
		separatorsWithComma = " '’"
	}
	return columnType[decimal]{
		name: "rate",
		notations: []notation[decimal]{
			{"a decimal point", func(text string) (decimal, bool) { return parseRate(text, ".", ", '’") }},
			{"a decimal comma", func(text string) (decimal, bool) { return parseRate(text, ",", separatorsWithComma) }},
		},
		invalidFix:   "Write a positive number of at most 18 digits, such as 1.0875, or delete the line.",
		ambiguousFix: "Write it with four decimal places, or without a thousands separator.",
	}
}

// parseRate parses a positive number whose integer part may be grouped by one of groupSeparators.
func parseRate(text, decimalSeparator, groupSeparators string) (decimal, bool) {
	exponent := 0
	if index := strings.IndexAny(text, "eE"); index >= 0 {
		var err error
		exponent, err = strconv.Atoi(text[index+1:])
		if err != nil || exponent < -maxRateExponent || exponent > maxRateExponent {
			return decimal{}, false
		}
		text = text[:index]
	}
	integer, fraction, _ := strings.Cut(strings.TrimPrefix(text, "+"), decimalSeparator)
	digits := removeGrouping(integer, groupSeparators) + fraction
	significant := strings.TrimRight(digits, "0")
	exponent += len(digits) - len(significant) - len(fraction)
	significant = strings.TrimLeft(significant, "0")
	coefficient, err := strconv.ParseUint(significant, 10, 64)
	if err != nil || len(significant) > maxRateDigits || len(digits) > 2*maxRateExponent {
		return decimal{}, false
	}
	return decimal{coefficient: int64(coefficient), exponent: int32(exponent)}, true
}

// removeGrouping returns integer without its thousands separators, or unchanged if they are not well-formed.
func removeGrouping(integer, separators string) string {
	if len(integer) < len("1,000") {
		return integer
	}
	index := strings.IndexAny(integer, separators)
	if index < 1 || index > 3 || integer[0] == '0' {
		return integer
	}
	groups := strings.Split(integer, string([]rune(integer[index:])[0]))
	if slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 }) {
		return integer
	}
	return strings.Join(groups, "")
}
