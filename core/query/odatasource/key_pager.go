package odatasource

import (
	"context"
	"slices"
	"sync/atomic"

	"syrup/core/meter"
	"syrup/core/query/executor"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// minProvenPagePairs adjacent rows in the right order prove that the service applies $orderby to a scan.
const minProvenPagePairs = 32

// keyPager pages by a range condition on one part of the key, so that rows which are posted, changed or deleted
// meanwhile shift no other row.
//
// Each page withholds its last rows, which share one value, and the next page starts at that value. This overlap shows
// that the service applied the range. If one value fills a whole page, its rows are paged by the next part of the key.
// Conditions therefore stay plain conjunctions, which every service that filters can evaluate.
type keyPager struct {
	*scanner
	filter plan.Predicate
	// pinned fixes the parts of the key before level.
	pinned plan.Predicate
	level  int

	// count is the number of rows at the start, or -1.
	count                  int
	readCount, largestPage atomic.Int64
	provenPairs            atomic.Int64
}

// keyRange is the part of the rows that is still to be read.
type keyRange struct {
	// start is inclusive unless excludesStart. end is exclusive, and open unless hasEnd.
	start, end            string
	excludesStart, hasEnd bool
}

func (s *scanner) canPageByKey(level int) bool {
	if level >= len(s.identity) || !s.scan.Capabilities.Has(schema.KeyRange) {
		return false
	}
	column := s.identity[level].Column
	hasOrder := column.Kind == value.String || column.Kind == value.GUID || column.Kind.IsNumber() || column.Kind.IsDate()
	return hasOrder && column.AcceptsRanges() && !column.IsSingleRange() && !column.IsNullable()
}

func (p *keyPager) getKey(row value.Row) string {
	return row.Values[plan.IndexOf(p.fields, p.identity[p.level])]
}

func (p *keyPager) newRequest(bounds ...plan.Predicate) options {
	return options{filter: p.filter, keyRange: plan.And(p.pinned, plan.And(bounds...)), order: p.order[p.level:]}
}

func (p *keyPager) newRangeRequest(remaining keyRange) options {
	key, lower := p.identity[p.level], syntax.GreaterOrEqual
	if remaining.excludesStart {
		lower = syntax.Greater
	}
	bounds := []plan.Predicate{plan.NewComparison(key, lower, remaining.start)}
	if remaining.hasEnd {
		bounds = append(bounds, plan.NewComparison(key, syntax.Less, remaining.end))
	}
	return p.newRequest(bounds...)
}

// read reads the first page, and then the rest in parallel ranges.
func (p *keyPager) read(ctx context.Context, emit executor.EmitFunc) error {
	request := p.newRequest()
	request.includesCount = p.scan.Subtotals == nil
	first, err := p.fetch(ctx, request, p.level == 0)
	if err != nil {
		return err
	}
	p.count = first.count
	if p.level == 0 && p.count >= 0 {
		if err := p.expect(p.count); err != nil {
			return err
		}
	}
	remaining, hasMore, err := p.emitPage(ctx, first, keyRange{}, emit)
	if err != nil || !hasMore {
		return err
	}
	if rangeSize := p.getRangeSize(); rangeSize == 0 {
		err = p.readRange(ctx, remaining, emit)
	} else {
		err = mergeReads(ctx, p.scan.IsOrdered, emit, func(ctx context.Context, start func(readFunc)) error {
			return p.startRanges(ctx, remaining, rangeSize, start)
		})
	}
	// Too few rows were seen to prove the order, so nothing else excuses a difference from the count.
	isUnproven := p.provenPairs.Load() < minProvenPagePairs && p.count >= 0 && int(p.readCount.Load()) != p.count
	if err == nil && isUnproven {
		return schema.NewCapabilityError(p.entity, schema.KeyRange, schema.Transient)
	}
	return err
}

// getRangeSize returns the number of rows for each parallel range, or 0 if the rest is best read in sequence.
func (p *keyPager) getRangeSize() int {
	pageSize := int(p.pageSize.Load())
	remaining := p.count - int(p.readCount.Load())
	if remaining <= 2*pageSize || !p.scan.Capabilities.Has(schema.Skip) || p.scan.MayStopEarly {
		return 0
	}
	size := remaining/executor.MaxParallelReads + 1
	if p.scan.IsOrdered {
		// A range that waits for its turn is held in memory.
		size = min(size, orderedBufferPages*(pageSize-1))
	}
	return size
}

// startRanges divides the remaining rows. A one-row read with $skip finds each boundary; any key is a valid boundary,
// so a row that moves meanwhile does no harm.
func (p *keyPager) startRanges(ctx context.Context, remaining keyRange, rangeSize int, start func(readFunc)) error {
	startRange := func(current keyRange) {
		start(func(ctx context.Context, emit executor.EmitFunc) error { return p.readRange(ctx, current, emit) })
	}
	for rowCount := p.count - int(p.readCount.Load()); rowCount > rangeSize; rowCount -= rangeSize {
		request := p.newRangeRequest(remaining)
		request.skip, request.top = rangeSize, 1
		release, err := p.acquireLongRead(ctx)
		if err != nil {
			return err
		}
		boundary, err := p.fetchOnce(meter.Uncounted(ctx), request)
		release()
		// Without a further boundary, the rest is one range.
		if err != nil || len(boundary.rows) == 0 || p.getKey(boundary.rows[0]) == remaining.start {
			break
		}
		current := remaining
		current.end, current.hasEnd = p.getKey(boundary.rows[0]), true
		startRange(current)
		remaining = keyRange{start: current.end}
	}
	startRange(remaining)
	return nil //nolint:nilerr // A failed boundary probe only costs parallelism.
}

func (p *keyPager) readRange(ctx context.Context, remaining keyRange, emit executor.EmitFunc) error {
	for hasMore := true; hasMore; {
		page, err := p.fetch(ctx, p.newRangeRequest(remaining), false)
		if err == nil {
			err = p.verifyStart(ctx, page, remaining)
		}
		if err != nil {
			return err
		}
		if remaining, hasMore, err = p.emitPage(ctx, page, remaining, emit); err != nil {
			return err
		}
	}
	return nil
}

// verifyStart checks that a page starts where its range does. If it does not, the rows with that key must be gone.
func (p *keyPager) verifyStart(ctx context.Context, page fetchedPage, current keyRange) error {
	hasStart := func(row value.Row) bool { return p.getKey(row) == current.start }
	hasEnd := func(row value.Row) bool { return current.hasEnd && p.getKey(row) == current.end }
	startIndex := slices.IndexFunc(page.rows, hasStart)
	rangeError := schema.NewCapabilityError(p.entity, schema.KeyRange, schema.Proven)
	switch {
	case startIndex > 0 || startIndex == 0 && current.excludesStart || slices.ContainsFunc(page.rows, hasEnd):
		return rangeError
	case startIndex == 0 || current.excludesStart:
		return nil
	}
	request := p.newRequest(plan.NewIn(p.identity[p.level], current.start))
	request.top = 1
	probe, err := p.fetchOnce(meter.Uncounted(ctx), request)
	if err == nil && len(probe.rows) > 0 {
		// The row can also have left the filter and returned.
		rangeError.Evidence = schema.Transient
		return rangeError
	}
	return err
}

// emitPage emits the rows of a page that are known to be complete, and returns the range that remains.
func (p *keyPager) emitPage(
	ctx context.Context,
	page fetchedPage,
	current keyRange,
	emit executor.EmitFunc,
) (remaining keyRange, hasMore bool, err error) {
	rows := page.rows
	hasMore = p.hasMoreAfter(page)
	provenCount, isPlausible := p.checkOrder(rows, p.order[p.level:])
	if !isPlausible && (hasMore || p.scan.IsOrdered || p.readCount.Load() > 0) {
		return current, false, schema.NewCapabilityError(p.entity, schema.OrderBy, schema.Proven)
	}
	p.provenPairs.Add(int64(provenCount))
	if hasMore {
		current.start, current.excludesStart = p.getKey(rows[len(rows)-1]), false
		index := plan.IndexOf(p.fields, p.identity[p.level])
		for len(rows) > 0 && rows[len(rows)-1].Values[index] == current.start {
			rows = rows[:len(rows)-1]
		}
	}
	if !hasMore || len(rows) > 0 {
		p.readCount.Add(int64(len(rows)))
		return current, hasMore, emit(rows)
	}
	if !p.canPageByKey(p.level + 1) {
		return current, false, schema.NewCapabilityError(p.entity, schema.KeyRange, schema.Transient)
	}
	inner := &keyPager{scanner: p.scanner, filter: p.filter, level: p.level + 1}
	inner.pinned = plan.And(p.pinned, plan.NewIn(p.identity[p.level], current.start))
	err = inner.read(ctx, emit)
	p.readCount.Add(inner.readCount.Load())
	p.provenPairs.Add(inner.provenPairs.Load())
	current.excludesStart = true
	return current, true, err
}

// hasMoreAfter also suspects a page that a service cut short without a next link.
func (p *keyPager) hasMoreAfter(page fetchedPage) bool {
	length := int64(len(page.rows))
	isLargest := length >= p.largestPage.Load()
	if isLargest {
		p.largestPage.Store(length)
	}
	isBelowCount := int(p.readCount.Load()+length) < p.count
	return length > 0 && (page.hasLink || len(page.rows) == page.size || isLargest && isBelowCount || p.mayBeCapped(page))
}
