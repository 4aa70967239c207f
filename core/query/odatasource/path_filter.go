package odatasource

import (
	"context"

	"syrup/core/meter"
	"syrup/core/odata"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// verifyPathFilters checks that a custom service applies the paths in a filter that matched some rows. Rows cannot
// show that for a count, for subtotals or for any(), so it adds a condition on the path that no row can satisfy.
func (r *setReader) verifyPathFilters(ctx context.Context, filter plan.Predicate) error {
	if r.entity.Service.IsReleasedAPI() {
		return nil
	}
	for feature, contradiction := range listPathContradictions(filter) {
		if r.isVerified(r.entity, feature) {
			continue
		}
		scan := r.scan
		scan.Subtotals, scan.Children = nil, nil
		request := options{filter: plan.And(filter, contradiction)}
		if scan.Capabilities.Has(schema.Top) {
			request.top = 1
		}
		reject := func(value.Row) error { return schema.NewCapabilityError(r.entity, schema.PathFilter, schema.Proven) }
		probe := r.newSetReader(scan, nil)
		if _, err := probe.send(meter.Uncounted(ctx), request, 1, odata.Reader{OnRow: reject}); err != nil {
			return err
		}
		r.setVerified(r.entity, feature)
	}
	return nil
}

// listPathContradictions returns a predicate that is false for every row for each navigation in predicate, by its path.
func listPathContradictions(predicate plan.Predicate) map[string]plan.Predicate {
	contradict := func(comparison plan.Comparison) plan.Predicate {
		equality := plan.NewIn(comparison.Left, comparison.Values[0])
		return plan.And(equality, equality.Negate())
	}
	contradictions := map[string]plan.Predicate{}
	for _, comparison := range plan.Collect[plan.Comparison](predicate) {
		if field, isField := comparison.Left.(plan.Field); isField && len(field.Column.Steps) > 0 {
			contradictions[schema.JoinPath(field.Column.Steps)] = contradict(comparison)
		}
	}
	for _, exists := range plan.Collect[plan.Exists](predicate) {
		if comparisons := plan.Collect[plan.Comparison](exists.Join.Where); len(comparisons) > 0 {
			exists.Join.Where = contradict(comparisons[0])
			contradictions[exists.Join.GetPath()] = exists
		}
	}
	return contradictions
}
