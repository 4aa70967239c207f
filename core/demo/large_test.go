package demo_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"syrup/core/demo"
)

// copyToMemory serves the current rows of a large company from ordinary tables.
func copyToMemory(large *demo.LargeCompany) *demo.Gateway {
	var copies []demo.Service
	for root, sets := range map[string][]string{
		sales:    {"A_SalesOrder", "A_SalesOrderItem", "A_SalesOrderScheduleLine"},
		salesV4:  {"SalesOrder", "SalesOrderItem"},
		billing:  {"A_BillingDocument", "A_BillingDocumentItem"},
		partners: {"A_BusinessPartner", "A_BusinessPartnerAddress", "A_AddressEmailAddress", "A_Customer", "A_Supplier"},
		products: {"A_Product", "A_ProductDescription"},
	} {
		rows := map[string][]demo.Row{}
		for _, set := range sets {
			rows[set] = slices.Collect(large.IterateRows(set))
		}
		copies = append(copies, demo.Service{Path: root, Metadata: get(large, root+"/$metadata").Body.Bytes(),
			Rows: rows})
	}
	return demo.NewGateway(demo.Options{}, copies...)
}

// joinSpellings returns an OR of substringof tests for each letter case of word.
func joinSpellings(word, field string) string {
	var tests []string
	for mask := range 1 << len(word) {
		spelling := []byte(word)
		for i := range spelling {
			spelling[i] -= byte(mask>>i&1) * ('a' - 'A')
		}
		tests = append(tests, fmt.Sprintf("substringof('%s',%s)", spelling, field))
	}
	return strings.Join(tests, " or ")
}

func TestComputedTablesAnswerAsStoredTables(t *testing.T) {
	large := demo.NewLargeCompany(demo.LargeOptions{OrderCount: 1500, PartnerCount: 1000, ProductCount: 1000,
		Day: testDay})
	large.ApplyChanges(40)
	stored := copyToMemory(large)
	const (
		orders   = sales + "/A_SalesOrder?$inlinecount=allpages&$select=SalesOrder,TotalNetAmount&"
		items    = sales + "/A_SalesOrderItem?$inlinecount=allpages&$orderby=SalesOrder,SalesOrderItem&$top=30&$filter="
		ordersV4 = salesV4 + "/SalesOrder?$count=true&$orderby=SalesOrder&$select=SoldToParty&$filter="
		names    = partners + "/A_BusinessPartner?$orderby=BusinessPartner&$select=BusinessPartnerFullName&$filter="
		totals   = "groupby((TransactionCurrency),aggregate(TotalNetAmount with sum as S,SalesOrderDate with max as D,$count as N))"
	)
	for _, target := range []string{
		orders + "$orderby=SalesOrder",
		orders + "$orderby=SalesOrder desc&$top=7&$skip=3",
		orders + "$orderby=SalesOrder&$filter=SalesOrder ge '95' and SalesOrder lt '0000001003'",
		orders + "$orderby=SalesOrder&$filter=SalesOrder gt '1000' and SalesOrder le '60000009' and OverallSDProcessStatus ne 'C'",
		orders + "$orderby=SalesOrder&$filter=not (SalesOrder gt '9') or SalesOrder eq '60000002' or SalesOrder eq '7'",
		orders + "$orderby=SalesOrder&$filter=SalesOrder eq '12' or SalesOrder eq '3' or SalesOrder eq '5000' or SalesOrder lt '5'",
		orders + "$orderby=TotalNetAmount desc,SalesOrder&$top=5&$skip=2&$filter=TransactionCurrency eq 'EUR'",
		orders + "$orderby=OverallSDProcessStatus,SalesOrder&$top=3",
		sales + "/A_SalesOrder/$count?$filter=SalesOrderDate ge datetime'2025-01-01T00:00:00'",
		sales + "/A_SalesOrder('60000001')",
		sales + "/A_SalesOrder('42')/to_Item?$orderby=SalesOrderItem&$expand=to_SalesOrder,to_ScheduleLine",
		items + "SalesOrder gt '7' or (SalesOrder eq '7' and SalesOrderItem gt '10')",
		items + "to_SalesOrder/OverallSDProcessStatus eq 'B' and DeliveryStatus eq 'A'",
		billing + "/A_BillingDocumentItem?$orderby=BillingDocument,BillingDocumentItem&$filter=to_BillingDocument/SDDocumentCategory eq 'O'",
		ordersV4 + "_Item/any(i:i/RequestedQuantity gt 38 and i/ProductGroup eq 'L001')",
		ordersV4 + "_Item/all(i:i/RequestedQuantity gt 30) and not _Partner/any()",
		salesV4 + "/SalesOrder?$orderby=TransactionCurrency&$apply=filter(OverallSDProcessStatus ne 'C')/" + totals,
		salesV4 + "/SalesOrder?$apply=filter(SalesOrder eq '0')/aggregate($count as N,TotalNetAmount with sum as S)",
		names + joinSpellings("thysse", "BusinessPartnerFullName") + " or SearchTerm1 eq 'BOFA'",
		names + "Customer eq '10000007' or Customer eq '10000450'",
		partners + "/A_BusinessPartner?$orderby=BusinessPartner&$skip=398&$top=4&$expand=to_Customer,to_BusinessPartnerAddress/to_EmailAddress",
		products + "/A_ProductDescription?$orderby=Product,Language&$filter=substringof('HYDROMAX',ProductDescription)",
	} {
		actual, expected := get(large, target), get(stored, target)
		if expected.Code != http.StatusOK || strings.Contains(expected.Body.String(), `"results":[]}}`) {
			t.Errorf("%s selects no rows: %.300s", target, expected.Body)
		}
		if actual.Body.String() != expected.Body.String() {
			t.Errorf("%s:\n  actual %.600s\nexpected %.600s", target, actual.Body, expected.Body)
		}
	}
}

func TestLargeCompanyHasItsDefaultSize(t *testing.T) {
	large := demo.NewLargeCompany(demo.LargeOptions{Day: testDay})
	const frankfurt = "CityName eq 'Frankfurt am Main' or CityName eq 'FRANKFURT AM MAIN'"
	check(t, large,
		ok(sales+"/A_SalesOrder?$top=0&$inlinecount=allpages", v2Count(1_000_000)),
		ok(partners+"/A_BusinessPartner?$top=0&$inlinecount=allpages", v2Count(100_000)),
		ok(partners+"/A_BusinessPartnerAddress?$top=0&$inlinecount=allpages&$filter="+frankfurt, v2Count(8000)),
		ok(salesV4+"/SalesOrder?$top=0&$count=true&$apply=groupby((TransactionCurrency))", v4Count(27)))
	names := map[string]bool{}
	for row := range large.IterateRows("A_BusinessPartner", "BusinessPartnerFullName") {
		names[strings.ToLower(row["BusinessPartnerFullName"])] = true
	}
	if len(names) != 100_000 || !names["bank of america"] || !names["siemens ag"] {
		t.Errorf("%d distinct names, expected 100000 with the planted ones", len(names))
	}
}

func TestLiveChangesAffectOnlyTheListedOrders(t *testing.T) {
	options := demo.LargeOptions{OrderCount: 2000, PartnerCount: 1000, Day: testDay, ChangesPerRequest: 30, Seed: 7}
	large := demo.NewLargeCompany(options)
	expected := map[string]string{}
	for row := range large.IterateRows("A_SalesOrder") {
		expected[row["SalesOrder"]] = row["OverallSDProcessStatus"]
	}
	get(large, sales+"/$metadata")
	orders := read(t, large, sales+"/A_SalesOrder?$select=SalesOrder,OverallSDProcessStatus")
	kinds := map[demo.ChangeKind]bool{}
	for _, change := range large.ListChanges() {
		kinds[change.Kind] = true
		switch change.Kind {
		case demo.OrderCompleted:
			expected[change.SalesOrder] = "C"
		case demo.OrderInserted:
			expected[change.SalesOrder] = "A"
		case demo.OrderDeleted:
			delete(expected, change.SalesOrder)
		}
	}
	actual, statuses := map[string]string{}, orders.column("OverallSDProcessStatus")
	for i, number := range orders.column("SalesOrder") {
		actual[number] = statuses[i]
	}
	if len(kinds) != 3 || !maps.Equal(actual, expected) {
		t.Errorf("%d kinds of change; %d orders, expected %d with equal statuses", len(kinds), len(actual), len(expected))
	}
	twin := demo.NewLargeCompany(options)
	twin.ApplyChanges(60)
	if !slices.Equal(twin.ListChanges(), large.ListChanges()) {
		t.Error("the same seed gave other changes")
	}
}

func TestDelaysTimeoutsAndStatistics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := demo.Options{RequestDelay: 2 * time.Second, RowDelay: 10 * time.Millisecond, TimeoutAboveRows: 100}
		large := demo.NewLargeCompany(demo.LargeOptions{
			Options: options, OrderCount: 2000, PartnerCount: 1000, ChangeInterval: time.Second,
		})
		start := time.Now()
		check(t, large, ok(sales+"/A_SalesOrder?$top=100"),
			reply{sales + "/A_SalesOrder?$top=101", http.StatusGatewayTimeout, nil})
		if elapsed := time.Since(start); elapsed != 5*time.Second || len(large.ListChanges()) != 5 {
			t.Errorf("%d changes in %v of virtual time, expected 5 in 5s", len(large.ListChanges()), elapsed)
		}
		if statistics := large.TakeStatistics(); statistics != (demo.Statistics{RequestCount: 2, RowCount: 100}) {
			t.Errorf("statistics %+v, expected 2 requests and 100 rows", statistics)
		}
	})
}

func BenchmarkLargeCompany(b *testing.B) {
	large := demo.NewLargeCompany(demo.LargeOptions{PartnerCount: 500_000, Day: testDay})
	const orders = sales + "/A_SalesOrder?$select=SalesOrder,SoldToParty,TotalNetAmount,TransactionCurrency&"
	for name, target := range map[string]string{
		"page":    orders + "$orderby=SalesOrder&$top=5000&$filter=SalesOrder gt '500000' and SalesOrder lt '600000'",
		"probe":   orders + "$orderby=SalesOrder&$top=1&$skip=900000&$filter=OverallSDDocumentRejectionSts ne 'C'",
		"count":   sales + "/A_SalesOrder/$count?$filter=SalesOrderDate ge datetime'2025-01-01T00:00:00'",
		"latest":  orders + "$orderby=SalesOrderDate desc&$top=1",
		"largest": orders + "$orderby=TotalNetAmount desc,SalesOrder&$top=5&$filter=TransactionCurrency eq 'EUR'",
		"apply":   salesV4 + "/SalesOrder?$apply=groupby((SoldToParty,TransactionCurrency),aggregate(TotalNetAmount with sum as S))",
		"names":   partners + "/A_BusinessPartner?$filter=" + joinSpellings("thysse", "BusinessPartnerFullName"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				large.ApplyChanges(0) // discards cached results
				if response := get(large, target); response.Code != http.StatusOK {
					b.Fatal(response.Body)
				}
			}
		})
	}
}
