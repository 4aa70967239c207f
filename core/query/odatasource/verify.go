package odatasource

import (
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// newVerifier returns the check that a row satisfies the filter that was sent, or that $apply was applied.
func (r *setReader) newVerifier(filter plan.Predicate) func(value.Row) error {
	conjuncts := plan.ListConjuncts(filter)
	checks := make([]func(value.Row) bool, len(conjuncts))
	for i, conjunct := range conjuncts {
		checks[i] = r.compileLenient(conjunct)
	}
	return func(row value.Row) error {
		if r.scan.Subtotals != nil && row.Values[len(r.fields)] == "" {
			return schema.NewCapabilityError(r.entity, schema.Apply, schema.Proven)
		}
		for i, mayMatch := range checks {
			if !mayMatch(row) {
				return r.newIgnoredFilterError(conjuncts[i])
			}
		}
		return nil
	}
}

func (r *setReader) newIgnoredFilterError(conjunct plan.Predicate) error {
	writer := filterWriter{version: r.entity.Service.Model.Version}
	text := writer.write(conjunct, "")
	// These features have a fallback that does not depend on the service.
	const optional = schema.PathFilter | schema.ToLower | schema.TextSearch
	if r.scan.Subtotals != nil {
		return schema.NewCapabilityError(r.entity, schema.Apply, schema.Transient)
	} else if used := writer.used & optional; used != 0 {
		return schema.NewCapabilityError(r.entity, used.GetFirst(), schema.Proven)
	}
	return queryerr.New(queryerr.ServiceFault, "The service ignored the filter %.100s: it sent rows that do not meet it.", text).
		WithFix("Filter on other fields, such as the key.")
}

// compileLenient returns false only for a row that certainly fails predicate. Letter case, leading zeros, empty dates
// and the order of text are the service's to decide.
func (r *setReader) compileLenient(predicate plan.Predicate) func(value.Row) bool {
	var operands []func(value.Row) bool
	switch p := predicate.(type) {
	case plan.Conjunction:
		for _, operand := range p.Operands {
			operands = append(operands, r.compileLenient(operand))
		}
		return func(row value.Row) bool {
			return !slices.ContainsFunc(operands, func(mayMatch func(value.Row) bool) bool { return !mayMatch(row) })
		}
	case plan.Disjunction:
		for _, operand := range p.Operands {
			operands = append(operands, r.compileLenient(operand))
		}
		return func(row value.Row) bool {
			return slices.ContainsFunc(operands, func(mayMatch func(value.Row) bool) bool { return mayMatch(row) })
		}
	case plan.Comparison:
		if index := plan.IndexOf(r.fields, p.Left); index >= 0 {
			mayMatch := newLenientMatcher(p)
			return func(row value.Row) bool { return mayMatch(row.Values[index]) }
		}
	}
	return func(value.Row) bool { return true }
}

func newLenientMatcher(comparison plan.Comparison) func(string) bool {
	isText := comparison.Left.Kind() == value.String
	if _, isEquality := plan.AsEquality(comparison); isEquality && isText {
		ids := make(map[string]bool, len(comparison.Values))
		for _, text := range comparison.Values {
			ids[value.NormalizeID(text)] = true
		}
		return func(text string) bool { return ids[value.NormalizeID(text)] }
	}
	if !isText && !comparison.Left.Kind().IsDate() && slices.Contains(comparison.Values, "") {
		// Null can stand for the initial value of the type.
		return func(string) bool { return true }
	}
	comparison.IgnoresCase = comparison.IgnoresCase || plan.IsTextSearch(comparison.Operator)
	matches, constant, isRange := comparison.NewMatcher(), comparison.Values[0], plan.IsRange(comparison.Operator)
	return func(text string) bool {
		// A date that is read as empty can be a value such as /Date(NaN)/, which is not null to the service.
		isUndecided := text == "" && (isRange || comparison.IsNegated && comparison.Left.Kind().IsDate()) ||
			isRange && isText && (!value.IsDigits(text) || !value.IsDigits(constant))
		isPadded := isText && comparison.Operator != syntax.Equal && value.IsDigits(text) && strings.HasPrefix(constant, "0")
		return isUndecided || isPadded || matches(text)
	}
}

// checkOrder returns the number of adjacent rows that are certainly in the order of keys, and whether all can be.
func (r *setReader) checkOrder(rows []value.Row, keys []plan.SortKey) (provenCount int, isPlausible bool) {
	indexes := make([]int, len(keys))
	for i, key := range keys {
		indexes[i] = plan.IndexOf(r.fields, key.Expr)
	}
	for rowIndex := 1; rowIndex < len(rows); rowIndex++ {
		for i, key := range keys {
			if indexes[i] < 0 {
				break
			}
			previous, current := rows[rowIndex-1].Values[indexes[i]], rows[rowIndex].Values[indexes[i]]
			order, isCertain := compareInAnyCollation(key.Expr.Kind(), previous, current)
			if isCertain && order == 0 {
				continue
			}
			if isCertain && (order > 0) != key.Descending {
				return provenCount, false
			}
			if isCertain {
				provenCount++
			}
			break
		}
	}
	return provenCount, true
}

// compareInAnyCollation compares two values if every database orders them in the same way.
func compareInAnyCollation(kind value.Kind, a, b string) (order int, isCertain bool) {
	switch {
	case a == b:
		return 0, true
	case a == "" || b == "":
		return 0, false
	case kind.IsNumber() || kind.IsDate() || kind == value.Time || kind == value.Boolean:
		return kind.Compare(a, b), true
	case kind != value.String && kind != value.GUID:
		return 0, false
	case value.IsDigits(a) && value.IsDigits(b):
		// A number can be stored with or without padding.
		order = strings.Compare(a, b)
		return order, order == kind.Compare(a, b)
	case value.IsDigits(a) || value.IsDigits(b):
		return 0, false
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			class := classifyByte(a[i])
			return strings.Compare(a, b), class != 0 && class == classifyByte(b[i])
		}
	}
	return strings.Compare(a, b), true
}

func classifyByte(character byte) byte {
	for _, bounds := range []string{"09", "AZ", "az"} {
		if bounds[0] <= character && character <= bounds[1] {
			return bounds[0]
		}
	}
	return 0
}

func newRowsMovedError() error {
	return queryerr.New(queryerr.ConcurrentChange, "Rows were added or removed while SAP's pages were read, so the result would be wrong.").
		WithFix("Repeat the call, or filter on a closed period.")
}
