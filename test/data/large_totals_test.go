package data_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/answer"
	"syrup/core/demo"
	"syrup/test/internal/harness"
)

const topCustomers = "entity=sales orders|groupBy=customer|aggregate=sum(amount)"

var topCustomerFields = []string{"TransactionCurrency", "SoldToParty", orderSum}

func sumByCustomer(orders []demo.Row) []demo.Row {
	return sumBy(excludeRejected(orders), "TotalNetAmount", "SoldToParty", "TransactionCurrency")
}

func rankCustomers(sums []demo.Row, skip, top int) []demo.Row {
	return slicePage(rankByAmount(sums, orderSum, "TransactionCurrency", skip+top), "TransactionCurrency", skip, top)
}

func TestTopCustomersOfManyOrdersAreExact(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		// V2 reads more than 200,000 rows, which was once the limit.
		s := d.newLargeSystem(t, demo.LargeOptions{OrderCount: map[string]int{"V2": 210_000}[d.name]})
		expected := s.addCustomerNames(rankCustomers(sumByCustomer(s.listOrders()), 0, 5))
		s.assertRowSet(topCustomers, expected, append(topCustomerFields, "SoldToPartyName")...)
		for _, request := range filterRequests(s.takeRequests(), "$skip=") {
			if !strings.Contains(request, "$apply") && !regexp.MustCompile(`\$top=\d(&|$)`).MatchString(request) {
				t.Errorf("a large read pages by $skip: %s", request)
			}
		}
	})
}

func TestRevenueByMonthOfManyInvoicesIsExact(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{OrderCount: 40_000})
	documents := s.listRows("A_BillingDocument", "SDDocumentCategory", "BillingDocumentDate", "TotalNetAmount",
		"TransactionCurrency")
	documents = filterByPrefix(filterIn(documents, "SDDocumentCategory", "M", "O"), "BillingDocumentDate",
		fmt.Sprint(time.Now().Year()-1))
	const month = "month(BillingDocumentDate)"
	for _, document := range documents {
		document[month] = document["BillingDocumentDate"][:7]
		if document["SDDocumentCategory"] == "O" {
			document["TotalNetAmount"] = "-" + document["TotalNetAmount"]
		}
	}
	s.assertRowSet("entity=revenue|filter=date in last year|groupBy=month(date)|aggregate=sum(amount)",
		sumBy(documents, "TotalNetAmount", month, "TransactionCurrency"), month, "TransactionCurrency", orderSum)
}

func TestExtremesAndCountsByBucketReadNoRows(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newLargeSystem(t, demo.LargeOptions{})
		const year, status = "year(SalesOrderDate)", "OverallSDProcessStatus"
		orders := addField(excludeRejected(s.listOrders()), year, func(row demo.Row) string {
			return row["SalesOrderDate"][:4]
		})
		dates := listValues(orders, "SalesOrderDate")
		extremes := []demo.Row{{"min(SalesOrderDate)": slices.Min(dates), "max(SalesOrderDate)": slices.Max(dates)}}
		for _, c := range []struct {
			arguments       string
			expected        []demo.Row
			fields          []string
			maxRequestCount int
		}{
			{"aggregate=max(date)", extremes, []string{"max(SalesOrderDate)"}, 5},
			{"aggregate=min(date),max(date)", extremes, []string{"min(SalesOrderDate)", "max(SalesOrderDate)"}, 6},
			{"aggregate=count|groupBy=year(date)", sumBy(orders, "", year), []string{year, "count"}, 12},
			{"aggregate=count|groupBy=status", sumBy(orders, "", status), []string{status, "count"}, 12},
		} {
			s.assertRowSet("entity=orders|"+c.arguments, c.expected, c.fields...)
			// V4 may send one group for each day.
			s.assertWork(c.arguments, c.maxRequestCount, map[string]int{"V2": 100, "V4": 1200}[d.name])
		}
	})
}

func TestATotalOnV4OrdersTakesOneRequestOnceApplyIsTrusted(t *testing.T) {
	t.Parallel()
	for name, d := range map[string]dialect{"V4 alone": dialectV4, "V4 beside V2": {}} {
		s := d.newLargeSystem(t, demo.LargeOptions{})
		orders := s.listOrders()
		s.assertRowSet(orderTotal, computeOrderTotal(orders), orderTotalFields...)
		s.assertWork(name+", first total", 4, 1200)
		open := filterIn(orders, "OverallSDProcessStatus", "A", "B")
		s.assertRowSet(orderTotal+"|filter=status = open", computeOrderTotal(open), orderTotalFields...)
		s.assertWork(name+", second total", 1, 27)
		// The service refuses countdistinct.
		distinct := []demo.Row{{"distinct(SoldToParty)": fmt.Sprint(len(sumBy(open, "", "SoldToParty")))}}
		s.assertRows("entity=orders|filter=status = open|aggregate=distinct(customer)", distinct, "distinct(SoldToParty)")
	}
}

func TestAnIgnoredApplyIsNotTrusted(t *testing.T) {
	t.Parallel()
	s := dialectV4.newLargeSystem(t, demo.LargeOptions{Ignore: demo.Apply, OrderCount: 12_000})
	s.assertRowSet(orderTotal, computeOrderTotal(s.listOrders()), orderTotalFields...)
}

func TestPagesShrinkAfterAGatewayTimeout(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		options := demo.Options{TimeoutAboveRows: 900, Refuse: demo.Apply}
		s := d.newLargeSystem(t, demo.LargeOptions{Options: options, OrderCount: 12_000})
		s.assertRowSet(orderTotal, computeOrderTotal(s.listOrders()), orderTotalFields...)
		s.assertWork(orderTotal, 100, 13_000)
	})
}

func TestOnlyAFailedPageIsReadAgain(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{PageSize: 1000})
	var mu sync.Mutex
	pageCount := 0
	s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		if !isOrderPageRequest(r) {
			return false
		}
		pageCount++
		if pageCount != 15 {
			return false
		}
		body := s.recordResponse(r).Body.Bytes()
		writeBody(w, "application/json", body[:len(body)/2])
		_ = http.NewResponseController(w).Flush()
		resetConnection(w)
		return true
	})
	s.assertRowSet(orderTotal, computeOrderTotal(s.listOrders()), orderTotalFields...)
	s.assertWork(orderTotal, 60, largeOrderCount+5000)
}

func TestASlowSystemIsReadToTheEndOnAtMostThreeConnections(t *testing.T) {
	t.Parallel()
	options := demo.Options{RequestDelay: 20 * time.Millisecond, RowDelay: 100 * time.Microsecond}
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{Options: options})
	var mu sync.Mutex
	activeCount, maxActiveCount := 0, 0
	addActive := func(delta int) {
		mu.Lock()
		defer mu.Unlock()
		activeCount += delta
		maxActiveCount = max(maxActiveCount, activeCount)
	}
	s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if !isOrderPageRequest(r) {
			return false
		}
		addActive(1)
		body := s.recordResponse(r).Body.Bytes()
		addActive(-1)
		writeBody(w, "application/json", body)
		return true
	})
	s.assertRowSet(orderTotal, computeOrderTotal(s.listOrders()), orderTotalFields...)
	if maxActiveCount < 2 || maxActiveCount > 3 {
		t.Errorf("%d pages were read at a time, expected 2 or 3", maxActiveCount)
	}
}

func TestARepeatedTotalReadsNoRowsAndGivesItsTime(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{})
	sums := sumByCustomer(s.listOrders())
	s.assertRowSet(topCustomers, rankCustomers(sums, 0, 5), topCustomerFields...)
	s.takeRequests()
	s.assertRowSet(topCustomers+"|skip=5", rankCustomers(sums, 5, 5), topCustomerFields...)
	s.assertRowSet(topCustomers+"|top=2", rankCustomers(sums, 0, 2), topCustomerFields...)
	s.queryRows(topCustomers + "|sort=sum(amount) asc")
	repeated := s.call(asJSON, topCustomers)
	if !regexp.MustCompile(`\b\d\d:\d\d\b`).MatchString(repeated.Remarks) {
		t.Errorf("the remarks give no time of reading: %q", repeated.Remarks)
	}
	if requests := filterRequests(s.takeRequests(), sales); len(requests) > 0 {
		t.Errorf("orders were requested again: %q", requests)
	}
	for range 2 {
		s.queryRows("entity=orders|top=1000")
		if len(filterRequests(s.takeRequests(), sales)) == 0 {
			t.Error("a list was answered without a request")
		}
	}
}

// startCalls runs each call in a goroutine, and returns a function that waits for their rows.
func (s *system) startCalls(calls ...string) (wait func() [][]demo.Row) {
	var group sync.WaitGroup
	bodies := make([]string, len(calls))
	for i, call := range calls {
		group.Go(func() {
			result := s.call(asJSON, call)
			bodies[i] = result.Body
			if result.Err != nil {
				s.t.Errorf("%s: %v", call, result.Err)
			}
		})
	}
	s.t.Cleanup(group.Wait)
	return func() (results [][]demo.Row) {
		group.Wait()
		for _, body := range bodies {
			results = append(results, decodeRows(s.t, body))
		}
		return results
	}
}

// assertLookUpIsAnswered checks a call that must not wait for blocked pages.
func (s *largeSystem) assertLookUpIsAnswered() {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), eventTimeout)
	defer cancel()
	result := s.callTool(ctx, asJSON, "query-sap", harness.Args{"entity": "orders", "filter": "order = 42"})
	requireNoError(s.t, result.Err)
	assertSameRows(s.t, "look-up", decodeRows(s.t, result.Body), []demo.Row{{"SalesOrder": "42"}}, "SalesOrder")
}

func TestEqualTotalsShareOneScanAndDoNotBlockALookUp(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{})
	blocked, release := s.blockOrderPages(0)
	wait := s.startCalls(slices.Repeat([]string{orderTotal}, 6)...)
	waitForEvent(t, blocked, "the first page")
	s.assertLookUpIsAnswered()
	release()
	expected := computeOrderTotal(s.listOrders())
	for _, rows := range wait() {
		assertSameRowSet(t, orderTotal, rows, expected, orderTotalFields...)
	}
	s.assertWork("six equal totals", 60, largeOrderCount*11/10)
}

func TestDifferentTotalsLeaveAConnectionForALookUp(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{OrderCount: 12_000})
	blocked, release := s.blockOrderPages(0)
	var calls []string
	for i := range 6 {
		calls = append(calls, fmt.Sprint(orderTotal, "|filter=order > ", i+1))
	}
	wait := s.startCalls(calls...)
	for range 3 {
		waitForEvent(t, blocked, "three pages in flight")
	}
	s.assertLookUpIsAnswered()
	if len(blocked) > 0 {
		t.Errorf("%d pages are in flight, expected at most 3", 3+len(blocked))
	}
	release()
	orders := s.listOrders()
	for i, rows := range wait() {
		assertSameRowSet(t, calls[i], rows, computeOrderTotal(orders[i+1:]), orderTotalFields...)
	}
}

func TestTheRowLimitIsCheckedBeforeTheFirstLargePage(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{})
	command := []string{"call", "--env-file", s.envFile, "query-sap", "entity=orders", "aggregate=sum(amount)",
		"--row-limit"}
	output := harness.New(t).Run(append(command, "15000")...)
	if output.Code != 1 {
		t.Errorf("exit code %d, expected 1: %s", output.Code, output.Stdout)
	}
	assertContains(t, "--row-limit 15000", output.Stderr, "--row-limit", "15000")
	s.assertWork("a refused total", 4, 2000)
	harness.New(t).MustRun(append(command, strconv.Itoa(largeOrderCount))...)
}

func TestCurrenciesComeInOrderOfTheirRowCount(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newLargeSystem(t, demo.LargeOptions{})
		orders := excludeRejected(s.listOrders())
		expected := listValues(rankByAmount(sumBy(orders, "", "TransactionCurrency"), "count", "", 4),
			"TransactionCurrency")
		const largestOrders = "entity=orders|sort=amount desc"
		for _, call := range []string{largestOrders, topCustomers, "entity=orders|aggregate=sum(amount)"} {
			currencies := slices.Compact(listValues(s.queryRows(call), "TransactionCurrency"))
			if len(currencies) != 27 || !slices.Equal(currencies[:4], expected) {
				t.Errorf("%s: currencies %v, expected 27 that start with %v", call, currencies, expected)
			}
		}
		text := s.call(answer.Style{Format: answer.Text, Budget: 1000}, largestOrders).Body
		for _, order := range rankByAmount(filterIn(orders, "TransactionCurrency", "EUR", "USD"), "TotalNetAmount",
			"TransactionCurrency", 1) {
			assertContains(t, largestOrders, text, order["TotalNetAmount"], order["TransactionCurrency"])
		}
	})
}

func TestAHugeMetadataDocumentIsRefused(t *testing.T) {
	t.Parallel()
	s := newThingsSystem(t)
	const property = "<Property/>"
	properties := strings.Repeat(property, 30<<20/len(property))
	document := strings.Replace(string(newThingsService(nil).Metadata), "</Key>", "</Key>"+properties, 1)
	s.stubResponse("/$metadata", http.StatusOK, "application/xml", document)
	s.assertErrorContains(things, "$metadata")
}

// Both sides of each join are too large to be read once and for all, so the orders are looked up in batches.
func TestAJoinThroughTwoLargeSetsReadsItsKeysOnce(t *testing.T) {
	t.Parallel()
	s := dialectV2.newLargeSystem(t, demo.LargeOptions{OrderCount: 30_000})
	isInCity, isLocalCustomer := map[string]bool{}, map[string]bool{}
	for _, address := range s.listRows("A_BusinessPartnerAddress", "BusinessPartner", "CityName") {
		if strings.EqualFold(address["CityName"], "Frankfurt am Main") {
			isInCity[address["BusinessPartner"]] = true
		}
	}
	for _, partner := range s.listRows("A_BusinessPartner", "BusinessPartner", "Customer") {
		isLocalCustomer[partner["Customer"]] = isInCity[partner["BusinessPartner"]]
	}
	orders := filterRows(s.listOrders(), func(order demo.Row) bool { return isLocalCustomer[order["SoldToParty"]] })
	s.assertRowSet("entity=sales orders|filter=city = Frankfurt am Main|aggregate=sum(amount)",
		sumBy(excludeRejected(orders), "TotalNetAmount", "TransactionCurrency"), "TransactionCurrency", orderSum)
	const maxAddressRequests = 15
	if count := len(filterRequests(s.takeRequests(), "A_BusinessPartnerAddress?")); count > maxAddressRequests {
		t.Errorf("%d requests for addresses, expected at most %d", count, maxAddressRequests)
	}
}
