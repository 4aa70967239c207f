package odatasource

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"syrup/core/odata"
	"syrup/core/query/executor"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
	"syrup/core/web"
)

// Page sizes in rows.
const (
	// firstPageSize is small, so that the count refuses an oversized read before a large page is produced.
	firstPageSize = 1000
	// maxPageSize is the most that SAP's newer services send at once.
	maxPageSize = 5000
	minPageSize = 100
	// quickPageSize is the size of a first page while long reads use all of their connections.
	quickPageSize = 50
	// maxSubtotalPageSize is large, since the database repeats the whole aggregation for each page.
	maxSubtotalPageSize = 100_000
)

// The page size doubles after a page that was faster than fastPageDuration, and halves after a slower one than
// slowPageDuration, which keeps requests well inside the timeouts of front ends.
const (
	fastPageDuration = 5 * time.Second
	slowPageDuration = 20 * time.Second
)

// scanner reads every row of a scan exactly once, or fails.
type scanner struct {
	*setReader
	budget   *executor.Budget
	identity []plan.Field
	// order is by as much of the identity as the service can sort by.
	order []plan.SortKey

	pageSize, sizeLimit atomic.Int64
	// expectedCount adds up the counts of all batches.
	expectedCount atomic.Int64
}

// Scan implements executor.Source.
func (s *Source) Scan(ctx context.Context, scan plan.Scan, budget *executor.Budget, emit executor.EmitFunc) error {
	if scan.Subtotals != nil {
		if hasRows, err := s.verifyApply(ctx, scan); err != nil || !hasRows {
			return err
		}
	}
	current := s.newScanner(scan, budget)
	accept := func(rows []value.Row) error {
		if scan.Subtotals != nil {
			// An aggregation of no rows has one row with the count 0.
			rows = slices.DeleteFunc(rows, func(row value.Row) bool { return row.Values[len(scan.Fields)] == "0" })
		}
		if err := budget.Add(ctx, scan, len(rows)); err != nil || len(rows) == 0 {
			return err
		}
		return emit(current.trim(rows))
	}
	filters := listFilters(scan)
	if len(filters) == 1 {
		return current.read(ctx, filters[0], accept)
	}
	return mergeReads(ctx, false, accept, func(_ context.Context, start func(readFunc)) error {
		for _, filter := range filters {
			start(func(ctx context.Context, emit executor.EmitFunc) error { return current.read(ctx, filter, emit) })
		}
		return nil
	})
}

func (s *Source) newScanner(scan plan.Scan, budget *executor.Budget) *scanner {
	keys := plan.ListKeyFields(scan.Entity)
	current := &scanner{setReader: s.newSetReader(scan, keys), budget: budget}
	current.identity = current.listIdentity()
	for _, field := range current.identity {
		if field.Column.IsSortable() && scan.Capabilities.Has(schema.OrderBy) {
			current.order = append(current.order, plan.SortKey{Expr: field})
		}
	}
	size, limit := firstPageSize, maxPageSize
	if scan.Subtotals != nil {
		size, limit = maxSubtotalPageSize, maxSubtotalPageSize
	}
	current.pageSize.Store(int64(min(size, max(budget.GetRemaining()+1, 2))))
	current.sizeLimit.Store(int64(limit))
	return current
}

// canPage reports whether the service can order by the whole identity, and cut the rows.
func (s *scanner) canPage() bool {
	return len(s.identity) > 0 && len(s.order) == len(s.identity) && s.scan.Capabilities.Has(schema.Top)
}

func (s *scanner) read(ctx context.Context, filter plan.Predicate, emit executor.EmitFunc) error {
	switch {
	case s.canPage() && s.canPageByKey(0):
		return (&keyPager{scanner: s, filter: filter, pinned: plan.True}).read(ctx, emit)
	case s.canPage() && s.scan.Capabilities.Has(schema.Skip):
		return s.readByOffset(ctx, filter, emit)
	}
	return s.readByLinks(ctx, filter, emit)
}

// getFirstRequest returns the options of the request that starts a read.
func (s *scanner) getFirstRequest(filter plan.Predicate) options {
	request := options{filter: filter, order: s.order, includesCount: s.scan.Subtotals == nil}
	switch {
	case s.canPage() && (s.canPageByKey(0) || s.scan.Capabilities.Has(schema.Skip)):
		request.top = int(s.pageSize.Load())
	case s.scan.Capabilities.Has(schema.Top) && (s.scan.Subtotals == nil || len(s.identity) > 0):
		// Without $top, RAP services send only 100 rows at a time.
		request.top = s.budget.GetRemaining() + 1
	}
	return request
}

// expect reports the count of a batch, and refuses a read that is too large for the limit or for its plan.
func (s *scanner) expect(rowCount int) error {
	total := int(s.expectedCount.Add(int64(rowCount)))
	if s.scan.HasAlternative && total > min(executor.LargeRowCount, s.budget.GetRemaining()) {
		return schema.NewCapabilityError(s.entity, schema.FewRows, schema.Transient)
	}
	return s.budget.Expect(s.scan, rowCount)
}

// fetchedPage is one response, held in memory until it is known to be complete.
type fetchedPage struct {
	rows []value.Row
	// count is -1 if the service gave none.
	count int
	// size is the number of rows that was asked for.
	size    int
	hasLink bool
}

// fetch reads one page of the current size. After a timeout it asks for a smaller one, and after an interruption for
// the same one again.
func (s *scanner) fetch(ctx context.Context, request options, isFirst bool) (page fetchedPage, err error) {
	if isFirst && !s.isAggregated() && s.scan.Batches == nil {
		// The read may be a quick look-up, so it does not wait. If long reads are busy, it starts with few rows.
		release, isAcquired := s.tryAcquireLongRead()
		if !isAcquired {
			return s.fetchQuickPage(ctx, request)
		}
		defer release()
	} else {
		release, err := s.acquireLongRead(ctx)
		if err != nil {
			return page, err
		}
		defer release()
	}
	for attempt := 1; ; {
		request.top = int(s.pageSize.Load())
		start := time.Now()
		page, err = s.fetchOnce(ctx, request)
		switch {
		case err == nil:
			s.adaptPageSize(page, time.Since(start))
			return page, nil
		case isTimeout(err, isFirst) && request.top > minPageSize && ctx.Err() == nil:
			smaller := int64(max(min(request.top, 2*maxPageSize)/2, minPageSize))
			s.sizeLimit.Store(smaller)
			s.pageSize.Store(smaller)
		case isInterrupted(err) && attempt < maxAttempts:
			attempt++
		default:
			return page, err
		}
	}
}

// fetchQuickPage reads a first page that is small enough for the connection of quick calls.
func (s *scanner) fetchQuickPage(ctx context.Context, request options) (fetchedPage, error) {
	request.top = min(quickPageSize, int(s.pageSize.Load()))
	page, err := s.fetchOnce(ctx, request)
	for attempt := 1; attempt < maxAttempts && isInterrupted(err); attempt++ {
		page, err = s.fetchOnce(ctx, request)
	}
	return page, err
}

// isTimeout reports whether SAP took too long. A work process that exceeds its time ends in a 500, but on a first
// page that status more likely has another cause.
func isTimeout(err error, isFirst bool) bool {
	status := getStatus(err)
	_, hasFallback := errors.AsType[*schema.CapabilityError](err)
	return status == http.StatusGatewayTimeout || status == http.StatusInternalServerError && !isFirst && !hasFallback ||
		status == 0 && web.ClassifyError(err).Kind == web.Timeout
}

func (s *scanner) fetchOnce(ctx context.Context, request options) (fetchedPage, error) {
	page := fetchedPage{size: request.top}
	reader := odata.Reader{OnRow: func(row value.Row) error {
		if len(page.rows) == request.top {
			return schema.NewCapabilityError(s.entity, schema.Top, schema.Proven)
		}
		page.rows = append(page.rows, row)
		return nil
	}}
	// Two rows are the least with which a page makes progress.
	response, err := s.send(ctx, request, min(2, request.top), reader)
	page.count, page.hasLink = response.Count, response.Next != ""
	return page, err
}

func (s *scanner) adaptPageSize(page fetchedPage, duration time.Duration) {
	size := int64(page.size)
	switch {
	case duration > slowPageDuration:
		size = max(size/2, minPageSize)
	case duration < fastPageDuration/2:
		size *= maxPageSize / firstPageSize
	case duration < fastPageDuration:
		size *= 2
	}
	s.pageSize.Store(min(size, s.sizeLimit.Load()))
}

// mayBeCapped reports whether a service could have cut a page to a round size without saying so.
func (s *scanner) mayBeCapped(page fetchedPage) bool {
	return len(page.rows) > 0 && len(page.rows)%smallestServerCap == 0 && !s.entity.Service.IsReleasedAPI()
}
