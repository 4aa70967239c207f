package executor

import (
	"context"
	"slices"
	"strconv"
	"time"

	"syrup/core/meter"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

const (
	// SampleRowCount rows come with the first count, to show whether the service applied the filter.
	SampleRowCount = 5
	// countRowCount rows come with a later count. With one row, a count of the page alone would look like a total.
	countRowCount = 2
	// maxBucketCount bounds the groups that get requests of their own.
	maxBucketCount = 120
)

// bucket is one group of a Summary.
type bucket struct {
	filter plan.Predicate
	keys   []string
}

// summarizer computes one Summary. Its requests are probes, which do not count as saved tokens.
type summarizer struct {
	*execution
	plan.Summary
}

// summarize returns a row for each group that has rows.
func (x *execution) summarize(ctx context.Context, node plan.Summary) ([]value.Row, error) {
	if plan.IsFalse(node.Scan.Filter) {
		return nil, nil
	}
	s := summarizer{x, node}
	probeCtx := meter.Uncounted(ctx)
	total, err := s.count(probeCtx, plan.True, SampleRowCount)
	if err != nil || total == 0 {
		return nil, err
	}
	isGrouped := slices.ContainsFunc(node.Keys, func(key plan.Expr) bool { return len(plan.Collect[plan.Field](key)) > 0 })
	if isGrouped && total <= min(LargeRowCount, x.Budget.GetRemaining()) {
		return x.aggregate(ctx, node.Fallback)
	}
	buckets := []bucket{{filter: plan.True}}
	for _, key := range node.Keys {
		if buckets, err = s.splitBuckets(probeCtx, buckets, key); err != nil {
			return nil, err
		}
	}
	rows := make([]value.Row, len(buckets))
	err = runParallel(probeCtx, len(buckets), func(ctx context.Context, index int) (err error) {
		rowCount := total
		if isGrouped {
			rowCount, err = s.count(ctx, buckets[index].filter, countRowCount)
		}
		if err == nil && rowCount > 0 {
			rows[index], err = s.computeBucket(ctx, buckets[index], rowCount)
		}
		return err
	})
	rows = slices.DeleteFunc(rows, func(row value.Row) bool { return row.Values == nil })
	for _, row := range rows {
		for _, text := range row.Values[len(node.Keys):] {
			meter.From(ctx).Received([]byte(text + "\n"))
		}
	}
	return rows, err
}

func (s summarizer) computeBucket(ctx context.Context, current bucket, rowCount int) (row value.Row, err error) {
	row.Values = slices.Clone(current.keys)
	for _, call := range s.Calls {
		filter, count, text := plan.And(current.filter, call.Where), rowCount, ""
		switch {
		case call.Function != plan.Count:
			text, err = s.readExtreme(ctx, filter, call.Value, call.Function == plan.Max)
		case call.Where != nil:
			count, err = s.count(ctx, filter, countRowCount)
			fallthrough
		default:
			text = strconv.Itoa(count)
		}
		if err != nil {
			return value.Row{}, err
		}
		row.Values = append(row.Values, text)
	}
	return row, nil
}

func (s summarizer) count(ctx context.Context, filter plan.Predicate, rowCount int) (int, error) {
	if plan.IsFalse(filter) {
		return 0, nil
	}
	page, err := s.readBatches(ctx, withFilter(PageRequest{Scan: s.Scan, Top: rowCount, IncludesTotal: true}, filter))
	if err == nil && page.Total < 0 {
		err = schema.NewCapabilityError(s.Scan.Entity, schema.Count, schema.Transient)
	}
	return page.Total, err
}

// readExtreme returns the smallest or the largest non-empty value of field.
func (s summarizer) readExtreme(
	ctx context.Context,
	filter plan.Predicate,
	field plan.Expr,
	isLargest bool,
) (string, error) {
	order := []plan.SortKey{{Expr: field, Descending: isLargest}}
	text, isFound, err := s.readFirst(ctx, plan.And(filter, plan.NewNonEmptyTest(field)), field, order)
	if isFound && !plan.IsComparable(field.Kind(), text) {
		// The service orders a value that cannot be parsed, so the rows must be read.
		return "", schema.NewCapabilityError(s.Scan.Entity, schema.FewBuckets, schema.Transient)
	}
	return text, err
}

func (s summarizer) readFirst(
	ctx context.Context,
	filter plan.Predicate,
	field plan.Expr,
	order []plan.SortKey,
) (text string, isFound bool, err error) {
	if plan.IsFalse(filter) {
		return "", false, nil
	}
	page, err := s.Source.ReadPage(ctx, withFilter(PageRequest{Scan: s.Scan, Order: order, Top: 1}, filter))
	if err != nil || len(page.Rows) == 0 {
		return "", false, err
	}
	return page.Rows[0].Values[plan.IndexOf(s.Scan.Fields, field)], true, nil
}

// splitBuckets divides each bucket by the values of key.
func (s summarizer) splitBuckets(ctx context.Context, buckets []bucket, key plan.Expr) (split []bucket, err error) {
	var parts []bucket
	switch typed := key.(type) {
	case plan.Literal:
		parts = []bucket{{plan.True, []string{typed.Value}}}
	case plan.Bucket:
		parts, err = s.listPeriods(ctx, typed)
	default:
		parts, err = s.listValues(ctx, key)
	}
	if err == nil && len(buckets)*len(parts) > maxBucketCount {
		err = schema.NewCapabilityError(s.Scan.Entity, schema.FewBuckets, schema.Transient)
	}
	for _, outer := range buckets {
		for _, part := range parts {
			split = append(split, bucket{plan.And(outer.filter, part.filter), slices.Concat(outer.keys, part.keys)})
		}
	}
	return split, err
}

// listPeriods returns the periods from the first date to the last, and the rows without a date.
func (s summarizer) listPeriods(ctx context.Context, key plan.Bucket) (periods []bucket, err error) {
	var bounds [2]time.Time
	err = runParallel(ctx, len(bounds), func(ctx context.Context, index int) error {
		text, err := s.readExtreme(ctx, plan.True, key.Date, index == 1)
		bounds[index], _ = value.ParseInstant(text)
		return err
	})
	unit := syntax.CalendarUnits[key.Unit]
	for day := bounds[0]; !bounds[1].IsZero() && !day.After(bounds[1]) && len(periods) <= maxBucketCount; {
		period := unit.GetPeriod(day)
		periods = append(
			periods,
			bucket{plan.NewDayRange(key.Date, period), []string{formatBucket(key.Unit, day.Format(time.DateOnly))}},
		)
		day = period.End
	}
	return append(periods, bucket{plan.NewNonEmptyTest(key.Date).Negate(), []string{""}}), err
}

// listValues finds the values of a code by asking for a row that has none of those found so far.
func (s summarizer) listValues(ctx context.Context, key plan.Expr) (buckets []bucket, err error) {
	const maxValueCount = 40
	var seen []string
	for len(seen) < maxValueCount {
		text, isFound, err := s.readFirst(ctx, plan.NewIn(key, seen...).Negate(), key, nil)
		if err != nil || !isFound {
			return buckets, err
		}
		seen, buckets = append(seen, text), append(buckets, bucket{plan.NewIn(key, text), []string{text}})
	}
	return nil, schema.NewCapabilityError(s.Scan.Entity, schema.FewBuckets, schema.Transient)
}
