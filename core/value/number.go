package value

import (
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Number is an exact decimal number that keeps its scale: 12.50 stays 12.50.
type Number = apd.Decimal

const (
	// maxNumberLength and maxExponent keep a malformed value from allocating unbounded memory.
	maxNumberLength = 400
	maxExponent     = 400
	// quotientPrecision is more than twice the 31 digits of SAP's longest decimal type.
	quotientPrecision = 70
	// maxInt64Digits is the longest digit sequence that always fits an int64.
	maxInt64Digits = 18
)

// ParseNumber stores the finite decimal number text in result, and reports whether text is one.
func ParseNumber(text string, result *Number) bool {
	if parseShortNumber(text, result) {
		return true
	}
	if len(text) > maxNumberLength {
		return false
	}
	_, _, err := result.SetString(text)
	return err == nil && result.Form == apd.Finite && result.Exponent >= -maxExponent && result.Exponent <= maxExponent
}

// parseShortNumber parses the usual amount without allocating. A total calls it once for each row.
func parseShortNumber(text string, result *Number) bool {
	digits, isNegative := strings.CutPrefix(text, "-")
	whole, fraction, hasPoint := strings.Cut(digits, ".")
	if len(digits) > maxInt64Digits || !IsDigits(whole) || hasPoint && !IsDigits(fraction) {
		return false
	}
	var coefficient int64
	for i := range len(digits) {
		if digits[i] != '.' {
			coefficient = coefficient*10 + int64(digits[i]-'0')
		}
	}
	if isNegative {
		coefficient = -coefficient
	}
	result.SetFinite(coefficient, -int32(len(fraction)))
	return true
}

// FormatNumber writes number without an exponent and without a negative zero.
func FormatNumber(number *Number) string {
	if number.IsZero() {
		return strings.TrimPrefix(number.Text('f'), "-")
	}
	return number.Text('f')
}

// GetScale returns the number of decimal places of text, or 0 if it is not a number.
func GetScale(text string) int {
	var number Number
	if !ParseNumber(text, &number) {
		return 0
	}
	return max(-int(number.Exponent), 0)
}

// Calculate stores left OPERATOR right in result, for one of + - * /. Only a quotient is rounded.
// It reports false for a division by zero and for an overflow.
func Calculate(result, left *Number, operator byte, right *Number) bool {
	var err error
	switch operator {
	case '+':
		_, err = apd.BaseContext.Add(result, left, right)
	case '-':
		_, err = apd.BaseContext.Sub(result, left, right)
	case '*':
		_, err = apd.BaseContext.Mul(result, left, right)
	default:
		if right.Cmp(one) == 0 {
			result.Set(left)
			break
		}
		_, err = quotientContext.Quo(result, left, right)
		result.Reduce(result)
	}
	return err == nil
}

var (
	one             = apd.New(1, 0)
	quotientContext = apd.BaseContext.WithPrecision(quotientPrecision)
	roundingContext = apd.BaseContext.WithPrecision(maxNumberLength + 2*maxExponent)
)

// Round rounds number half away from zero to scale decimal places, and reports false for an overflow.
func Round(number *Number, scale int) bool {
	_, err := roundingContext.Quantize(number, number, -int32(scale))
	return err == nil
}
