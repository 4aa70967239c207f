package plan

import (
	"slices"
	"strings"

	"syrup/core/odata"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// NewMatcher returns the function that tests one value of Left.
func (c Comparison) NewMatcher() func(string) bool {
	matches := c.newPositiveMatcher()
	if !c.IsNegated {
		return matches
	}
	return func(text string) bool { return !matches(text) }
}

func (c Comparison) newPositiveMatcher() func(string) bool {
	kind := c.Left.Kind()
	normalize := GetNormalizer(kind)
	if c.IgnoresCase {
		normalize = strings.ToLower
	}
	constant := normalize(c.Values[0])
	switch {
	case c.Operator == syntax.Contains:
		return func(text string) bool { return strings.Contains(normalize(text), constant) }
	case c.Operator == syntax.StartsWith:
		return func(text string) bool { return strings.HasPrefix(normalize(text), constant) }
	case c.Operator == syntax.EndsWith:
		return func(text string) bool { return strings.HasSuffix(normalize(text), constant) }
	case IsRange(c.Operator):
		return func(text string) bool {
			return IsComparable(kind, text) && SatisfiesOrder(c.Operator, kind.Compare(normalize(text), constant))
		}
	case kind.IsNumber() || kind.IsDate():
		return func(text string) bool {
			return slices.ContainsFunc(c.Values, func(other string) bool { return kind.Compare(text, other) == 0 })
		}
	}
	set := make(map[string]bool, len(c.Values))
	for _, text := range c.Values {
		set[normalize(text)] = true
	}
	return func(text string) bool { return set[normalize(text)] }
}

// GetNormalizer returns the function that maps equal values of kind to equal strings.
func GetNormalizer(kind value.Kind) func(string) string {
	switch kind {
	case value.GUID:
		return strings.ToLower
	case value.Binary:
		return func(text string) string {
			data, _ := odata.DecodeBinary(text)
			return string(data)
		}
	}
	return func(text string) string { return text }
}

// IsComparable reports whether text has a position in the order of kind.
func IsComparable(kind value.Kind, text string) bool {
	if kind.IsNumber() {
		var number value.Number
		return value.ParseNumber(text, &number)
	}
	return text != "" || kind == value.String
}

// SatisfiesOrder reports whether the result of a three-way comparison satisfies operator.
func SatisfiesOrder(operator syntax.Operator, order int) bool {
	switch operator {
	case syntax.Less:
		return order < 0
	case syntax.LessOrEqual:
		return order <= 0
	case syntax.Greater:
		return order > 0
	case syntax.GreaterOrEqual:
		return order >= 0
	}
	return order == 0
}

// NormalizeKey maps a join key to the form in which both sides are equal. kinds are those of its parts.
func NormalizeKey(key string, kinds []value.Kind) string {
	if len(kinds) == 1 {
		return value.TrimZeros(GetNormalizer(kinds[0])(key))
	}
	parts := strings.SplitN(key, value.KeySeparator, len(kinds))
	for i, part := range parts {
		parts[i] = NormalizeKey(part, kinds[i:i+1])
	}
	return strings.Join(parts, value.KeySeparator)
}

// ListKinds returns the kind of each expression.
func ListKinds(expressions []Expr) []value.Kind {
	kinds := make([]value.Kind, len(expressions))
	for i, expression := range expressions {
		kinds[i] = expression.Kind()
	}
	return kinds
}
