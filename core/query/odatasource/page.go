package odatasource

import (
	"context"
	"slices"

	"syrup/core/meter"
	"syrup/core/odata"
	"syrup/core/query/executor"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

const (
	// smallestServerCap is the fewest rows to which services limit a response.
	smallestServerCap = 100
	// An order that has not been verified yet is read with orderSampleSize rows. It counts as verified once
	// minProvenPairs adjacent rows differ in the right direction, which a random order does once in 362,880 times.
	orderSampleSize = 20
	minProvenPairs  = 8
	maxAttempts     = 3
)

// ReadPage implements executor.Source.
func (s *Source) ReadPage(ctx context.Context, request executor.PageRequest) (executor.Page, error) {
	request.Scan.Batches = nil
	r := s.newSetReader(request.Scan, nil)
	sent := r.planPage(request)
	rows, response, err := r.readRows(ctx, sent)
	for attempt := 1; attempt < maxAttempts && isInterrupted(err); attempt++ {
		rows, response, err = r.readRows(ctx, sent)
	}
	if err == nil {
		err = r.verifyPage(ctx, sent, rows)
	}
	if err != nil {
		return executor.Page{}, err
	}
	start := min(request.Skip-sent.skip, len(rows))
	page := executor.Page{Rows: rows[start:min(start+request.Top, len(rows))], Total: response.Count}
	// The count can be missing, or be that of the page alone.
	reached := sent.skip + len(rows)
	if page.Total < reached || page.Total == reached && r.entity.Service.MayBeHandWritten() {
		page.Total = -1
		mayBeCapped := len(rows) > 0 && len(rows)%smallestServerCap == 0 && !r.entity.Service.IsReleasedAPI()
		if len(rows) < sent.top && !mayBeCapped && (len(rows) > 0 || sent.skip == 0) {
			page.Total = reached
		}
	}
	page.HasMore = len(page.Rows) > 0 && page.Total < 0 || page.Total > request.Skip+len(page.Rows)
	s.reportSpared(ctx, r, response, rows)
	r.trim(page.Rows)
	return page, nil
}

// planPage returns the options of the request, which can ask for more rows than the page has.
func (r *setReader) planPage(request executor.PageRequest) options {
	service := r.entity.Service
	sent := options{
		filter: request.Scan.Filter, order: slices.Concat(request.Order, request.TieBreakers),
		skip: request.Skip, top: request.Top, includesCount: request.IncludesTotal,
	}
	if service.MayBeHandWritten() || request.IncludesTotal && !r.scan.Capabilities.Has(schema.Count) {
		// Without a reliable count, one further row shows whether others follow.
		sent.top++
	}
	if !r.scan.Capabilities.Has(schema.Skip) || !service.IsReleasedAPI() && sent.skip+sent.top <= smallestServerCap {
		sent.top, sent.skip = sent.top+sent.skip, 0
	}
	isOrderInDoubt := len(request.Order) > 0 || len(sent.order) > 0 && !service.IsReleasedAPI()
	if isOrderInDoubt && !r.isVerified(r.entity, formatOrder(sent.order)) {
		sent.top = max(sent.top, orderSampleSize)
	}
	return sent
}

// readRows reads the rows of one page, which the service can split over several responses.
func (r *setReader) readRows(ctx context.Context, request options) (rows []value.Row, response odata.Page, err error) {
	responseStart, firstCount := 0, -1
	reader := odata.Reader{OnPage: func() { responseStart = len(rows) }}
	reader.OnCount = func(count int) error {
		if responseStart == 0 {
			firstCount = count
		} else if count != firstCount && firstCount > request.skip+responseStart {
			return newRowsMovedError()
		}
		return nil
	}
	// Without their key, different rows can have equal values.
	isUnread := func(key plan.Field) bool { return plan.IndexOf(r.fields, key) < 0 }
	canDetectRepeats := len(request.order) > 0 && !slices.ContainsFunc(r.listIdentity(), isUnread)
	reader.OnRow = func(row value.Row) error {
		repeats := func(other value.Row) bool { return slices.Equal(other.Values, row.Values) }
		switch {
		case len(rows) == request.top:
			return schema.NewCapabilityError(r.entity, schema.Top, schema.Proven)
		case len(rows) == responseStart && canDetectRepeats && slices.ContainsFunc(rows, repeats):
			return newRowsMovedError()
		}
		rows = append(rows, row)
		return nil
	}
	response, err = r.send(ctx, request, request.top, reader)
	return rows, response, err
}

// verifyPage checks that the service applied $orderby and $skip.
func (r *setReader) verifyPage(ctx context.Context, sent options, rows []value.Row) error {
	provenCount, isPlausible := r.checkOrder(rows, sent.order)
	if !isPlausible {
		return schema.NewCapabilityError(r.entity, schema.OrderBy, schema.Proven)
	}
	if provenCount >= minProvenPairs && len(rows) >= orderSampleSize {
		r.setVerified(r.entity, formatOrder(sent.order))
	}
	const feature = "$skip"
	if sent.skip == 0 || len(rows) == 0 || r.isVerified(r.entity, feature) {
		return nil
	}
	sent.skip, sent.top, sent.includesCount = 0, 1, false
	first, _, err := r.readRows(meter.Uncounted(ctx), sent)
	if err != nil {
		return err
	}
	if len(first) > 0 && slices.Equal(first[0].Values, rows[0].Values) {
		return schema.NewCapabilityError(r.entity, schema.Skip, schema.Proven)
	}
	r.setVerified(r.entity, feature)
	return nil
}

// DescribeRequests returns the first request of each read that a leaf node makes, with its query not encoded.
func (s *Source) DescribeRequests(leaf plan.Node) (requests []string) {
	var scan plan.Scan
	var describe func(plan.Scan) (*setReader, options)
	describePage := func(request executor.PageRequest) func(plan.Scan) (*setReader, options) {
		return func(scan plan.Scan) (*setReader, options) {
			request.Scan = scan
			r := s.newSetReader(scan, nil)
			return r, r.planPage(request)
		}
	}
	switch n := leaf.(type) {
	case plan.TopScan:
		request := executor.PageRequest{
			Order:         n.Order,
			TieBreakers:   n.TieBreakers,
			Skip:          n.Skip,
			Top:           n.Top,
			IncludesTotal: !n.SkipsCount,
		}
		if n.Partition != nil {
			request.Order = append([]plan.SortKey{{Expr: *n.Partition}}, n.Order...)
		}
		scan, describe = n.Scan, describePage(request)
	case plan.Summary:
		scan, describe = n.Scan, describePage(executor.PageRequest{Top: executor.SampleRowCount, IncludesTotal: true})
	case plan.Scan:
		scan = n
		describe = func(scan plan.Scan) (*setReader, options) {
			current := s.newScanner(scan, &executor.Budget{Limit: maxSubtotalPageSize})
			return current.setReader, current.getFirstRequest(scan.Filter)
		}
	}
	if describe == nil || plan.IsFalse(scan.Filter) {
		return nil
	}
	for _, filter := range listFilters(scan) {
		part := scan
		part.Filter, part.Batches = filter, nil
		r, request := describe(part)
		query, _ := r.formatQuery(request)
		requests = append(
			requests,
			"GET "+r.entity.Service.Root+"/"+r.getPath()+"?"+query.Format(r.entity.Service.Model.Version),
		)
	}
	return requests
}

// listFilters returns the whole filter of each batch.
func listFilters(scan plan.Scan) []plan.Predicate {
	if scan.Batches == nil {
		return []plan.Predicate{scan.Filter}
	}
	filters := make([]plan.Predicate, len(scan.Batches))
	for i, batch := range scan.Batches {
		filters[i] = plan.And(scan.Filter, batch)
	}
	return filters
}
