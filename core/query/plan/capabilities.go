package plan

import (
	"slices"

	"syrup/core/query/schema"
	"syrup/core/value"
)

// MaxURLLength is the length in bytes that no request exceeds. Front ends refuse URLs from about 8 KB.
const MaxURLLength = 6000

// ListRequiredCapabilities returns the optional features that a request needs to evaluate comparison.
func ListRequiredCapabilities(comparison Comparison) (required schema.Capabilities) {
	field, isField := comparison.Left.(Field)
	if !isField {
		return 0
	}
	kind := field.Kind()
	if len(field.Column.Steps) > 0 {
		required |= schema.PathFilter
	}
	if comparison.IgnoresCase {
		required |= schema.ToLower
	}
	if IsTextSearch(comparison.Operator) {
		required |= schema.TextSearch
	}
	if kind.IsNumber() && field.Column.Unit != "" {
		required |= schema.AmountFilter
	}
	// An empty text can be written as '', and every service compares a date with null.
	if kind != value.String && !kind.IsDate() && slices.Contains(comparison.Values, "") {
		required |= schema.NullLiteral
	}
	// The text of an absent related row is empty, and only a test for null finds it.
	if kind == value.String && len(field.Column.Steps) > 0 && !comparison.IsNegated && comparison.NewMatcher()("") {
		required |= schema.NullLiteral
	}
	return required
}
