package value

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// Compare orders two values of the kind. The empty value sorts first, and numbers compare exactly.
func (k Kind) Compare(a, b string) int {
	switch {
	case a == b || a == "" || b == "":
	case k.IsNumber():
		return compareNumbers(a, b)
	case k.IsDate() && (len(a) != len(time.DateOnly) || len(b) != len(time.DateOnly)):
		instantA, _ := ParseInstant(a)
		instantB, _ := ParseInstant(b)
		return instantA.Compare(instantB)
	case k == String:
		return compareIDs(a, b)
	}
	return strings.Compare(a, b)
}

func compareNumbers(a, b string) int {
	// Rounding to float64 is monotonic, so only a tie needs all digits.
	floatA, _ := strconv.ParseFloat(a, 64)
	floatB, _ := strconv.ParseFloat(b, 64)
	if floatA != floatB {
		return cmp.Compare(floatA, floatB)
	}
	var exactA, exactB Number
	if !ParseNumber(a, &exactA) || !ParseNumber(b, &exactB) {
		return strings.Compare(a, b)
	}
	return exactA.Cmp(&exactB)
}

// compareIDs orders text as SAP orders zero-padded IDs: numbers by magnitude, before all other text.
func compareIDs(a, b string) int {
	isNumberA, isNumberB := IsDigits(a), IsDigits(b)
	switch {
	case isNumberA && isNumberB:
		trimmedA, trimmedB := strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
		return cmp.Or(cmp.Compare(len(trimmedA), len(trimmedB)), strings.Compare(trimmedA, trimmedB), strings.Compare(a, b))
	case isNumberA:
		return -1
	case isNumberB:
		return 1
	}
	return strings.Compare(a, b)
}

// IsDigits reports whether text is one or more ASCII digits.
func IsDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// TrimZeros removes the leading zeros of an all-digit ID, so that "000010" equals "10". Other text is unchanged.
func TrimZeros(id string) string {
	if len(id) < 2 || id[0] != '0' || !IsDigits(id) {
		return id
	}
	return cmp.Or(strings.TrimLeft(id, "0"), "0")
}

// NormalizeID maps all spellings of an ID that a service may treat as equal to one string.
func NormalizeID(id string) string { return strings.ToLower(TrimZeros(id)) }

// ParseInstant parses a calendar day or an RFC 3339 timestamp. A timestamp without a zone is in UTC.
func ParseInstant(text string) (instant time.Time, isValid bool) {
	layout := time.RFC3339Nano
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	instant, err := time.Parse(layout, text)
	if err != nil {
		instant, err = time.Parse("2006-01-02T15:04:05", text)
	}
	return instant, err == nil
}

// AddMonths adds calendar months and clamps to the last day of the month: 31 March minus one month is 28 February.
func AddMonths(day time.Time, monthCount int) time.Time {
	shifted := day.AddDate(0, monthCount, 0)
	if shifted.Day() != day.Day() {
		return shifted.AddDate(0, 0, -shifted.Day())
	}
	return shifted
}
