package executor

import (
	"context"
	"slices"

	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// maxPartitionCount bounds the requests of a ranking, which are one for each currency or unit.
const maxPartitionCount = 60

func (x *execution) runTopScan(ctx context.Context, node plan.TopScan, emit EmitFunc) error {
	if plan.IsFalse(node.Scan.Filter) {
		return nil
	}
	request := PageRequest{
		Scan: node.Scan, Order: node.Order, TieBreakers: node.TieBreakers, Skip: node.Skip, Top: node.Top,
		IncludesTotal: !node.SkipsCount && node.KnownTotal == 0,
	}
	var page Page
	var err error
	if node.Partition != nil {
		page, err = x.readRankings(ctx, request, *node.Partition)
	} else {
		page, err = x.readBatches(ctx, request)
	}
	if err != nil {
		return err
	}
	if node.KnownTotal > 0 {
		if len(page.Rows) != node.Top {
			// The user can be authorised for an item and not for its document.
			return schema.NewCapabilityError(node.Scan.Entity, schema.KeysExist, schema.Transient)
		}
		page.Total, page.HasMore = node.KnownTotal, node.KnownSkip+node.Top < node.KnownTotal
	}
	x.setTotal(page.Total)
	x.outcome.HasMore = page.HasMore
	return emit(page.Rows)
}

// readBatches reads the page of each batch. With several, the result holds candidates in no order.
func (x *execution) readBatches(ctx context.Context, request PageRequest) (merged Page, err error) {
	batches := request.Scan.Batches
	if batches == nil {
		return x.Source.ReadPage(ctx, request)
	}
	pages := make([]Page, len(batches))
	err = runParallel(ctx, len(batches), func(ctx context.Context, index int) (err error) {
		pages[index], err = x.Source.ReadPage(ctx, withFilter(request, batches[index]))
		return err
	})
	for _, page := range pages {
		merged.Rows = append(merged.Rows, page.Rows...)
		if merged.Total >= 0 {
			merged.Total += page.Total
		}
		if page.Total < 0 {
			merged.Total = -1
		}
	}
	return merged, err
}

func withFilter(request PageRequest, added plan.Predicate) PageRequest {
	request.Scan.Filter = plan.And(request.Scan.Filter, added)
	return request
}

// readRankings asks for the top rows of the first currency, then for those of the first of the rest, and so on.
// The falling counts give each currency's number of rows.
func (x *execution) readRankings(
	ctx context.Context,
	request PageRequest,
	partition plan.Field,
) (merged Page, err error) {
	index := plan.IndexOf(request.Scan.Fields, partition)
	isPinned := slices.ContainsFunc(plan.ListConjuncts(request.Scan.Filter), func(conjunct plan.Predicate) bool {
		equality, isEquality := plan.AsEquality(conjunct)
		return isEquality && len(equality.Values) == 1 && plan.Equal(equality.Left, partition)
	})
	if !isPinned {
		request.Order = append([]plan.SortKey{{Expr: partition}}, request.Order...)
	}
	x.sourceSizes = map[string]int{}
	var seen []string
	previousTotal := 0
	for len(seen) < maxPartitionCount {
		page, err := x.Source.ReadPage(ctx, withFilter(request, plan.NewIn(partition, seen...).Negate()))
		if err != nil {
			return merged, err
		}
		if seen == nil {
			merged.Total = page.Total
		} else if page.Total >= 0 && previousTotal >= 0 {
			x.sourceSizes[seen[len(seen)-1]] += previousTotal - page.Total
		}
		previousTotal = page.Total
		isLast := !page.HasMore || isPinned
		for rows, isFirst := page.Rows, true; len(rows) > 0; isFirst = false {
			unit := rows[0].Values[index]
			length := slices.IndexFunc(rows, func(row value.Row) bool { return row.Values[index] != unit })
			if length < 0 && !isFirst && !isLast {
				break // This ranking has only begun, so the next request reads it.
			} else if length < 0 {
				length = len(rows)
			}
			if slices.Contains(seen, unit) {
				return merged, schema.NewCapabilityError(request.Scan.Entity, schema.OrderBy, schema.Proven)
			}
			x.sourceSizes[unit], previousTotal = length, previousTotal-length
			merged.Rows, seen, rows = append(merged.Rows, rows[:length]...), append(seen, unit), rows[length:]
		}
		if isLast || len(page.Rows) == 0 {
			return merged, nil
		}
	}
	return merged, schema.NewCapabilityError(request.Scan.Entity, schema.FewBuckets, schema.Transient)
}
