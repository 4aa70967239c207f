package value_test

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/value"
)

// The lengths cover both the int64 parser and SAP's longest decimal type.
var decimalText = rapid.StringMatching(`-?[0-9]{1,20}(\.[0-9]{1,11})?`)

func TestArithmeticAndOrderAgreeWithRationalNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		leftText, rightText := decimalText.Draw(t, "left"), decimalText.Draw(t, "right")
		scale := rapid.IntRange(0, 5).Draw(t, "scale")
		var left, right, actual value.Number
		if !value.ParseNumber(leftText, &left) || !value.ParseNumber(rightText, &right) {
			t.Fatalf("%s or %s did not parse", leftText, rightText)
		}
		exactLeft, _ := new(big.Rat).SetString(leftText)
		exactRight, _ := new(big.Rat).SetString(rightText)
		if order := value.Decimal.Compare(leftText, rightText); order != exactLeft.Cmp(exactRight) {
			t.Errorf("Compare(%s, %s) = %d", leftText, rightText, order)
		}
		var exact big.Rat
		operations := []func(a, b *big.Rat) *big.Rat{exact.Add, exact.Sub, exact.Mul, exact.Quo}
		for i, operator := range []byte("+-*/") {
			isDefined := operator != '/' || exactRight.Sign() != 0
			if value.Calculate(&actual, &left, operator, &right) != isDefined {
				t.Fatalf("%s %c %s: expected the result to be defined: %v", leftText, operator, rightText, isDefined)
			}
			if !isDefined {
				continue
			}
			// FloatString rounds half away from zero too, but keeps the sign of a zero.
			expected, _ := new(big.Rat).SetString(operations[i](exactLeft, exactRight).FloatString(scale))
			if !value.Round(&actual, scale) || value.FormatNumber(&actual) != expected.FloatString(scale) {
				t.Errorf("%s %c %s = %s, expected %s", leftText, operator, rightText, &actual, expected.FloatString(scale))
			}
		}
	})
}

func TestParseNumberRejectsWhatIsNotAFiniteNumber(t *testing.T) {
	for _, text := range []string{"", "-", "NaN", "INF", "1e999999999", "1,5", "1.2.3"} {
		if value.ParseNumber(text, new(value.Number)) {
			t.Errorf("ParseNumber accepted %q", text)
		}
	}
}
