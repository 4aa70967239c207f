package planner

import (
	"cmp"
	"slices"
	"strings"

	"syrup/core/odata"
	"syrup/core/query/plan"
	"syrup/core/value"
)

// Lengths in bytes of a percent-encoded URL.
const (
	// reservedLength covers the host, the path, $orderby, the key range of a page and the paging options.
	reservedLength = 1000
	// maxSelectLength is the length above which the source omits $select if the URL needs the room.
	maxSelectLength = 2400
	// minFilterBudget is what a filter can take in any request.
	minFilterBudget = plan.MaxURLLength - reservedLength - maxSelectLength
	// minBatchLength is the room that other conjuncts must leave for a batch.
	minBatchLength = 800
)

// maxBatchCount bounds the requests for one list of values. Beyond it, one read of all rows is cheaper.
const maxBatchCount = 60

func getFilterBudget(fields []plan.Field, children []plan.ChildProjection) int {
	const childAllowance = 600
	length := childAllowance * len(children)
	for _, field := range fields {
		// A path also appears in $expand.
		length += (len(field.String()) + len(",")) * (1 + len(field.Column.Steps))
	}
	return plan.MaxURLLength - reservedLength - min(length, maxSelectLength)
}

// estimateLength returns an upper bound of the length of predicate in a URL.
func estimateLength(predicate plan.Predicate) (length int) {
	switch typed := predicate.(type) {
	case plan.Conjunction:
		for _, operand := range typed.Operands {
			length += estimateLength(operand) + len("()")
		}
	case plan.Disjunction:
		return estimateLength(plan.Conjunction{Operands: typed.Operands})
	case plan.Exists:
		const variablePrefix = "xx%2F"
		comparisonCount := 0
		for _, comparison := range plan.Collect[plan.Comparison](typed.Join.Where) {
			comparisonCount += len(comparison.Values) + 1
		}
		return 2*len(
			typed.Join.GetPath(),
		) + len(
			"%2Fany(x%3A)%20and%20",
		) + estimateLength(
			typed.Join.Where,
		) + comparisonCount*len(
			variablePrefix,
		)
	case plan.Comparison:
		for _, text := range typed.Values {
			length += estimateTestLength(typed, text)
		}
	}
	return length
}

func estimateTestLength(comparison plan.Comparison, text string) int {
	field, isField := comparison.Left.(plan.Field)
	if !isField {
		return 0
	}
	column := field.Column
	literal := odata.Escape(column.Owner.Service.Model.Version.FormatLiteral(column.Property, text))
	length := len(odata.Escape(field.String())) + len("%20eq%20") + len(literal) + len("%20or%20")
	if plan.IsTextSearch(comparison.Operator) || comparison.IgnoresCase {
		length += len("substringof()")
	}
	if comparison.IsNegated {
		length++
	}
	if text == "" || plan.IsRange(comparison.Operator) {
		// The source may add a test for null.
		length *= 2
	}
	return length
}

// needsOneRequestPerValue reports whether predicate lists several values of a field that takes only one.
func needsOneRequestPerValue(predicate plan.Predicate) bool {
	equality, isEquality := plan.AsEquality(predicate)
	field, isField := equality.Left.(plan.Field)
	return isEquality && isField && isRestricted(field) && len(equality.Values) > 1
}

func getBatchCost(predicate plan.Predicate) int {
	isRequired := func(field plan.Field) bool {
		return slices.Contains(field.Column.Owner.Set.Required, field.Column.Name)
	}
	if slices.ContainsFunc(plan.Collect[plan.Field](predicate), isRequired) {
		return 0
	}
	return estimateLength(predicate)
}

// addBatches divides a list of values into lists of at most budget bytes. It returns nil if predicate is not such a
// list, or needs too many requests. Spellings of one ID stay together, since a service may match a row by each.
func (u fieldUsage) addBatches(predicate plan.Predicate, budget int) (batches []plan.Predicate) {
	equality, isEquality := plan.AsEquality(predicate)
	if !isEquality {
		if estimateLength(predicate) <= budget && u.add(predicate) {
			return []plan.Predicate{predicate}
		}
		return nil
	}
	if !u.add(equality) {
		return nil
	}
	isOnePerRequest := needsOneRequestPerValue(predicate)
	values := slices.SortedFunc(slices.Values(equality.Values), func(a, b string) int {
		return cmp.Or(value.String.Compare(value.NormalizeID(a), value.NormalizeID(b)), strings.Compare(a, b))
	})
	start, length := 0, 0
	flush := func(end int) {
		equality.Values = values[start:end]
		if isOnePerRequest {
			equality.Values = equality.Values[len(equality.Values)-1:]
		}
		batches = append(batches, equality)
		start, length = end, 0
	}
	for i, text := range values {
		testLength := estimateTestLength(equality, text)
		startsNewID := i > 0 && value.NormalizeID(text) != value.NormalizeID(values[i-1])
		if startsNewID && (isOnePerRequest || length+2*testLength > budget) {
			flush(i)
		}
		if len(batches) == maxBatchCount {
			return nil
		}
		length += testLength
	}
	flush(len(values))
	return batches
}
