package data_test

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"syrup/core/demo"
)

const (
	// largeOrderCount is well above the 10,000 rows from which a read goes by key ranges.
	largeOrderCount = 24_000
	// largePartnerCount is above the 20,000 names that are matched in memory.
	largePartnerCount = 25_000
	// eventTimeout only bounds a test that would otherwise hang.
	eventTimeout = time.Minute
)

// largeSystem is a system whose gateway is a demo.LargeCompany.
type largeSystem struct {
	*system
	company *demo.LargeCompany
	// maxURLLength is the longest path and query so far, unless a test replaces the interceptor.
	maxURLLength atomic.Int64
}

// newLargeSystem serves orders in this dialect only. The zero dialect serves both.
func (d dialect) newLargeSystem(t *testing.T, options demo.LargeOptions) *largeSystem {
	t.Helper()
	options.OrderCount = cmp.Or(options.OrderCount, largeOrderCount)
	options.PartnerCount = cmp.Or(options.PartnerCount, largePartnerCount)
	options.OmitV2Sales, options.OmitV4Sales = d.name == "V4", d.name == "V2"
	options.DisableCompression = true
	s := &largeSystem{system: newSystem(t, demo.Options{}, demo.Service{}), company: demo.NewLargeCompany(options)}
	s.gateway = s.company.Gateway
	var mu sync.Mutex
	s.setInterceptor(func(_ http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		s.maxURLLength.Store(max(s.maxURLLength.Load(), int64(len(r.URL.RequestURI()))))
		return false
	})
	return s
}

func (s *largeSystem) listRows(set string, fields ...string) []demo.Row {
	return slices.Collect(s.company.IterateRows(set, fields...))
}

// listOrders returns the fields of the orders that totals need.
func (s *largeSystem) listOrders() []demo.Row {
	return s.listRows("A_SalesOrder", "SalesOrder", "SoldToParty", "SalesOrderDate", "TotalNetAmount",
		"TransactionCurrency", "OverallSDProcessStatus", "OverallSDDocumentRejectionSts")
}

// addCustomerNames returns copies of rows with the name of their SoldToParty.
func (s *largeSystem) addCustomerNames(rows []demo.Row) []demo.Row {
	names := s.listRows("A_BusinessPartner", "Customer", "BusinessPartnerFullName")
	return addField(rows, "SoldToPartyName", newLookup(names, "Customer", "BusinessPartnerFullName", "SoldToParty"))
}

// assertWork checks the requests, apart from $metadata, and the rows since the previous check.
func (s *largeSystem) assertWork(call string, maxRequestCount, maxRowCount int) {
	s.t.Helper()
	requests := slices.DeleteFunc(s.takeRequests(), func(request string) bool {
		return strings.Contains(request, "$metadata")
	})
	rowCount := s.company.TakeStatistics().RowCount
	if len(requests) > maxRequestCount || rowCount > maxRowCount {
		s.t.Errorf("%s: %d requests and %d rows, expected at most %d and %d:\n%.3000s",
			call, len(requests), rowCount, maxRequestCount, maxRowCount, strings.Join(requests, "\n"))
	}
}

// isOrderPageRequest reports whether r reads many V2 orders, unlike a probe, a count or a look-up.
func isOrderPageRequest(r *http.Request) bool {
	const minPageSize = 100
	top, err := strconv.Atoi(r.URL.Query().Get("$top"))
	return strings.HasSuffix(r.URL.Path, "/A_SalesOrder") && (err != nil || top >= minPageSize)
}

// blockOrderPages lets passCount page requests through, and holds each later one until release is called
// or its client cancels it. blocked receives a value for each request that is held.
func (s *largeSystem) blockOrderPages(passCount int64) (blocked <-chan struct{}, release func()) {
	const maxBlockedCount = 1000
	arrivals, gate := make(chan struct{}, maxBlockedCount), make(chan struct{})
	var pageCount atomic.Int64
	s.setInterceptor(func(_ http.ResponseWriter, r *http.Request) bool {
		if isOrderPageRequest(r) && pageCount.Add(1) > passCount {
			arrivals <- struct{}{}
			select {
			case <-gate:
			case <-r.Context().Done():
			}
		}
		return false
	})
	release = sync.OnceFunc(func() { close(gate) })
	s.t.Cleanup(release)
	return arrivals, release
}

func waitForEvent[T any](t *testing.T, events <-chan T, description string) T {
	t.Helper()
	select {
	case event := <-events:
		return event
	case <-time.After(eventTimeout):
		t.Fatalf("timed out waiting for %s", description)
		panic("unreachable")
	}
}
