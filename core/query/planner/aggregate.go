package planner

import (
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// maxSummaryKeys bounds the groupings of a Summary, whose requests multiply with each one.
const maxSummaryKeys = 2

func compareCalls(a, b plan.Call) int { return strings.Compare(a.String(), b.String()) }

// buildAggregate leaves the work to SAP's database where it can: by single-row requests, by $apply, or else by
// reading the rows.
func (b *builder) buildAggregate(keys []plan.Expr, calls []plan.Call) (plan.Node, error) {
	inputs := slices.Concat(keys, toExprs(calls))
	scan, residual, err := b.buildScan(inputs, nil)
	if err != nil {
		return nil, err
	}
	aggregate := plan.Aggregate{Keys: keys, Calls: calls}
	canSummarize := plan.IsTrue(residual) && b.canSummarize(scan, keys, calls)
	if subtotals, partials, isPossible := b.planSubtotals(scan, residual, keys, calls); isPossible {
		aggregate.Partials = partials
		canSummarize = canSummarize && countVariableKeys(keys) == 0
		inputs = slices.Concat(keys, toExprs(partials))
		aggregate.Input = subtotals
	} else {
		aggregate.Input = scan
	}
	computed := &rowPipeline{node: aggregate.Input}
	computed.filter(residual)
	computed.provide(inputs...)
	aggregate.Input = computed.node
	if canSummarize {
		return plan.Summary{Scan: scan, Keys: keys, Calls: calls, Fallback: aggregate}, nil
	}
	if b.query.ForbidsScan {
		return nil, queryerr.New(queryerr.Unsupported, "%s cannot be summarized without reading its rows.", b.entity)
	}
	return aggregate, nil
}

func countVariableKeys(keys []plan.Expr) (count int) {
	for _, key := range keys {
		if _, isConstant := key.(plan.Literal); !isConstant {
			count++
		}
	}
	return count
}

// canSummarize reports whether each call is a count or an ordered read of one row, and each key has few values.
func (b *builder) canSummarize(scan plan.Scan, keys []plan.Expr, calls []plan.Call) bool {
	keyCount := countVariableKeys(keys)
	hasRequestFeatures := scan.Capabilities.Has(schema.Count | schema.Top | schema.FewBuckets)
	if !hasRequestFeatures || b.entity.Type.Analytical || keyCount > maxSummaryKeys || scan.Children != nil ||
		scan.Batches != nil && (keyCount > 0 || len(calls) > 1) {
		return false
	}
	for _, key := range keys {
		if !b.isBucketKey(key) {
			return false
		}
	}
	for _, call := range calls {
		isCount := call.Function == plan.Count && call.Value == nil
		isExtreme := (call.Function == plan.Min || call.Function == plan.Max) && call.NegateWhen == nil &&
			b.isRangeField(call.Value) &&
			(call.Value.Kind().IsDate() || call.Value.Kind().IsNumber() && b.canPushDown(plan.NewNonEmptyTest(call.Value)))
		if !isCount && !isExtreme || call.Where != nil && !b.canAddToFilter(call.Where) {
			return false
		}
	}
	return true
}

func (b *builder) isBucketKey(key plan.Expr) bool {
	switch typed := key.(type) {
	case plan.Literal:
		return true
	case plan.Bucket:
		return typed.Date.Kind() == value.Date && b.isRangeField(typed.Date)
	case plan.Field:
		const maxBucketCodeLength = 5
		column := typed.Column
		isShortCode := column.Kind == value.String && column.MaxLength > 0 && column.MaxLength <= maxBucketCodeLength
		return (isShortCode || column.Kind == value.Boolean && !column.IsNullable()) && b.isRangeField(key)
	}
	return false
}

// isRangeField reports whether the service can sort by expression, and accepts any further condition on it.
func (b *builder) isRangeField(expression plan.Expr) bool {
	field, isField := expression.(plan.Field)
	return isField && b.isSortable(field) && field.Column.AcceptsRanges() && !field.Column.IsSingleRange()
}

// canAddToFilter reports whether predicate can be sent along with any other filter.
func (b *builder) canAddToFilter(predicate plan.Predicate) bool {
	return b.canPushDown(predicate) && estimateLength(predicate) <= reservedLength/2 &&
		!slices.ContainsFunc(plan.Collect[plan.Field](predicate), isRestricted)
}

// planSubtotals lets $apply group by every field that is needed other than as the argument of a sum or an extreme.
// The partial calls then merge those subtotals, which also evaluates periods, signs and local conditions.
func (b *builder) planSubtotals(
	scan plan.Scan,
	residual plan.Predicate,
	keys []plan.Expr,
	calls []plan.Call,
) (plan.Scan, []plan.Call, bool) {
	if !scan.Capabilities.Has(schema.Apply) || scan.Children != nil {
		return scan, nil, false
	}
	needed := append(slices.Clone(keys), residual)
	partials := make([]plan.Call, len(calls))
	scan.Subtotals = []plan.Call{plan.RowCount}
	for i, call := range calls {
		field, isField := call.Value.(plan.Field)
		isPlain := isField && isPlainField(field)
		isExtreme := call.Function == plan.Min || call.Function == plan.Max
		partial := call
		switch {
		case call.Function == plan.Count:
			partial.Function, partial.Value = plan.Sum, plan.RowCount
			if call.Value != nil {
				partial.Where = plan.And(call.Where, plan.NewNonEmptyTest(call.Value))
			}
		case isPlain && (call.Function == plan.Sum || isExtreme && call.NegateWhen == nil && call.Kind().IsNumber()):
			subtotal := plan.Call{Function: call.Function, Value: field}
			scan.Subtotals, partial.Value = plan.AppendUnique(scan.Subtotals, subtotal), subtotal
		case call.Function == plan.Sum:
			return scan, nil, false
		default:
			needed = append(needed, call.Value)
		}
		partials[i] = partial
		needed = append(needed, partial.Where, partial.NegateWhen)
	}
	scan.Fields, scan.HasAlternative = plan.Collect[plan.Field](needed...), false
	// Grouping by a number, a timestamp or the key would return about as many rows as there are.
	isUnfit := func(field plan.Field) bool {
		kind := field.Kind()
		return !isPlainField(field) || kind == value.Decimal || kind == value.Double || kind == value.Timestamp ||
			slices.Equal(b.entity.Type.Keys, []string{field.Column.Name})
	}
	return scan, partials, !slices.ContainsFunc(scan.Fields, isUnfit)
}

func isPlainField(field plan.Field) bool {
	return len(field.Column.Steps) == 0 && !strings.Contains(field.Column.Name, "/")
}
