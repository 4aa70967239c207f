package odatasource

import (
	"context"
	"slices"

	"syrup/core/meter"
	"syrup/core/query/executor"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// verifyApply cross-checks $apply on a set that does not declare it: the subtotals of a few rows must equal those rows.
// It reports whether any row matches the scan.
func (s *Source) verifyApply(ctx context.Context, scan plan.Scan) (hasRows bool, err error) {
	const feature = "$apply"
	if scan.Entity.Set.CanApply || s.isVerified(scan.Entity, feature) {
		return true, nil
	}
	ctx = meter.Uncounted(ctx)
	keys := plan.ListKeyFields(scan.Entity)
	plain := scan
	plain.Fields, plain.Subtotals = plan.AppendUnique(slices.Clone(scan.Fields), keys...), nil
	for _, subtotal := range scan.Subtotals {
		plain.Fields = plan.AppendUnique(plain.Fields, plan.Collect[plan.Field](subtotal)...)
	}
	plain.Filter = listFilters(scan)[0]
	if !scan.Capabilities.Has(schema.Top) ||
		slices.ContainsFunc(keys, func(key plan.Field) bool { return !key.Column.IsFilterable() }) {
		return false, schema.NewCapabilityError(scan.Entity, schema.Apply, schema.Proven)
	}
	sample, err := s.ReadPage(ctx, executor.PageRequest{Scan: plain, Top: executor.SampleRowCount})
	switch {
	case err != nil || len(sample.Rows) == 0 && scan.Batches == nil:
		return false, err
	case len(sample.Rows) == 0:
		return false, schema.NewCapabilityError(scan.Entity, schema.Apply, schema.Transient)
	}
	alternatives := make([]plan.Predicate, len(sample.Rows))
	for i, row := range sample.Rows {
		for _, key := range keys {
			alternatives[i] = plan.And(alternatives[i], plan.NewIn(key, row.Values[plan.IndexOf(plain.Fields, key)]))
		}
	}
	request := options{filter: plan.Or(alternatives...), top: len(sample.Rows) + 1}
	subtotals, _, err := s.newSetReader(scan, nil).readRows(ctx, request)
	if err != nil {
		return false, err
	}
	if !matchesSample(scan, subtotals, plain.Fields, sample.Rows) {
		return false, schema.NewCapabilityError(scan.Entity, schema.Apply, schema.Proven)
	}
	s.setVerified(scan.Entity, feature)
	return true, nil
}

// matchesSample reports whether each row of subtotals has the count and the sums of the sample's rows in its group.
func matchesSample(scan plan.Scan, subtotals []value.Row, sampleFields []plan.Field, sample []value.Row) bool {
	width, coveredCount := len(scan.Fields), 0
	for _, subtotal := range subtotals {
		members := slices.DeleteFunc(slices.Clone(sample), func(row value.Row) bool {
			return !slices.Equal(row.Values[:width], subtotal.Values[:width])
		})
		coveredCount += len(members)
		for i, call := range scan.Subtotals {
			if call.Function != plan.Count && call.Function != plan.Sum {
				continue
			}
			var expected, actual, term value.Number
			for _, row := range members {
				text := "1"
				if call.Value != nil {
					text = row.Values[plan.IndexOf(sampleFields, call.Value)]
				}
				if value.ParseNumber(text, &term) {
					value.Calculate(&expected, &expected, '+', &term)
				}
			}
			text := subtotal.Values[width+i]
			if text != "" && !value.ParseNumber(text, &actual) || expected.Cmp(&actual) != 0 {
				return false
			}
		}
	}
	return coveredCount == len(sample)
}
