package data_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"syrup/core/answer"
	"syrup/core/demo"
)

func TestASumStaysAtItsLevel(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	items := filterIn(filterIn(getRows("A_SalesOrderItem"), "Material", "TG11"), "SalesDocumentRjcnReason", "")
	const ofProduct = "entity=orders|filter=material = TG11 and currency != XXX and date > 2000|aggregate=sum(amount)"
	assertSameRows(t, ofProduct, s.queryRows(ofProduct), sumBy(items, "NetAmount", "TransactionCurrency"),
		"TransactionCurrency", "sum(NetAmount)")
	s.assertResponseContains(ofProduct, "orders = salesOrderItem")
	const spend = "entity=purchase orders|aggregate=sum(amount)"
	assertSameRows(t, spend, s.queryRows(spend), sumBy(listSpendItems(), "NetValue", "DocumentCurrency"),
		"DocumentCurrency", "sum(NetValue)")
	s.assertResponseContains("entity=orders|filter=material = TG11|aggregate=sum(TotalNetAmount)",
		"Whole rows are summed", "entity=salesOrderItem")
	s.assertErrorContains("entity=orders|groupBy=material|aggregate=sum(TotalNetAmount)", "count it twice")
	for _, call := range []string{
		"filter=material = TG11 and amount > 10000", "filter=material = TG11 and material = TG12",
		"filter=material = TG11 and overdue", "filter=items/any(i: i/Material = TG11)",
	} {
		s.assertResponseContains("entity=orders|aggregate=sum(amount)|"+call, "sum(TotalNetAmount)",
			"Whole rows are summed")
	}
	// A purchase order has no amount of its own, so it takes the sum of its items.
	orderValues := sumBy(listSpendItems(), "NetValue", "PurchaseOrder", "DocumentCurrency")
	largeOrders := filterGreater(orderValues, "sum(NetValue)", "20000")
	largeItems := filterIn(listSpendItems(), "PurchaseOrder", listValues(largeOrders, "PurchaseOrder")...)
	s.assertRowSet(spend+"|filter=amount > 20000", sumBy(largeItems, "NetValue", "DocumentCurrency"),
		"DocumentCurrency", "sum(NetValue)")
	maxima := addField(rankByAmount(orderValues, "sum(NetValue)", "DocumentCurrency", 1), "max(NetValue)",
		func(row demo.Row) string { return row["sum(NetValue)"] })
	s.assertRowSet("entity=purchase orders|aggregate=max(amount)", maxima, "DocumentCurrency", "max(NetValue)")
	s.assertErrorContains("entity=order items|aggregate=sum(TotalNetAmount)", "belongs to salesOrder")
	s.assertResponseContains("entity=stock|filter=quantity < 20", "Rows 1-5", "Plant")
}

func TestRulesYieldOnlyToAFilterThatAsksForTheirRows(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	delivered := filterRows(listSpendItems(), func(row demo.Row) bool {
		expectsNoReceipt := row["IsFinallyInvoiced"] == "true" && row["GoodsReceiptIsExpected"] != "true"
		return row["IsCompletelyDelivered"] == "true" || expectsNoReceipt
	})
	rejected := filterRows(getRows("A_SalesOrderItem"), func(row demo.Row) bool {
		return row["SalesDocumentRjcnReason"] != ""
	})
	memos := filterRows(filterIn(getRows("A_BillingDocument"), "SDDocumentCategory", "O"), func(row demo.Row) bool {
		return row["BillingDocumentIsCancelled"] != "true"
	})
	invoicesOrAcme := filterRows(listRevenueDocuments(), func(row demo.Row) bool {
		return row["SDDocumentCategory"] == "M" || row["SoldToParty"] == "17100001"
	})
	for _, c := range []struct {
		call             string
		rows             []demo.Row
		amount, currency string
	}{
		{"entity=revenue|filter=type != pro forma", listRevenueDocuments(), "TotalNetAmount", "TransactionCurrency"},
		{"entity=revenue|filter=type in (invoice, credit memo)",
			filterIn(listRevenueDocuments(), "SDDocumentCategory", "M", "O"), "TotalNetAmount", "TransactionCurrency"},
		{"entity=revenue|filter=type is not empty", listRevenueDocuments(), "TotalNetAmount", "TransactionCurrency"},
		{"entity=revenue|filter=type = invoice or customer = 17100001", invoicesOrAcme, "TotalNetAmount",
			"TransactionCurrency"},
		{"entity=journal entries|filter=Ledger != 0L and account = 64000000",
			filterIn(filterIn(getRows("A_JournalEntryItemBasic"), "Ledger", "2L"), "GLAccount", "64000000"),
			"AmountInCompanyCodeCurrency", "CompanyCodeCurrency"},
		{"entity=spend|filter=returns", addField(filterIn(listSpendItems(), "IsReturnsItem", "true"), "NetValue",
			func(row demo.Row) string { return row["NetValue"][1:] }), "NetValue", "DocumentCurrency"},
		{"entity=revenue|filter=type = credit memo", memos, "TotalNetAmount", "TransactionCurrency"},
		{"entity=spend|filter=not open", delivered, "NetValue", "DocumentCurrency"},
		{"entity=spend|filter=IsReturnsItem in (true, false)", listSpendItems(), "NetValue", "DocumentCurrency"},
		{"entity=order items|filter=status = rejected", rejected, "NetAmount", "TransactionCurrency"},
		{"entity=rejected orders", filterIn(getRows("A_SalesOrder"), "OverallSDDocumentRejectionSts", "C"),
			"TotalNetAmount", "TransactionCurrency"},
	} {
		t.Run(c.call, func(t *testing.T) {
			actual := s.queryRows(c.call + "|aggregate=sum(amount)")
			assertSameRows(t, c.call, actual, sumBy(c.rows, c.amount, c.currency), c.currency, "sum("+c.amount+")")
		})
	}
	s.assertResponseContains("entity=revenue|aggregate=max(amount)", "Counted:", "cancelled")
}

func TestGroupsAreRankedWithinTheirPeriod(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	orders := addField(filterIn(listCountedOrders(), "TransactionCurrency", "EUR"), "year(SalesOrderDate)",
		func(row demo.Row) string { return row["SalesOrderDate"][:4] })
	const call = "entity=orders|filter=currency = EUR|groupBy=year(date),customer|aggregate=sum(amount)|top=2"
	fields := []string{"year(SalesOrderDate)", "SoldToParty", "sum(TotalNetAmount)"}
	assertSameRows(t, call, s.queryRows(call),
		rankByAmount(sumBy(orders, "TotalNetAmount", fields[:2]...), fields[2], fields[0], 2), fields...)
	tooMany := s.call(answer.Style{Format: answer.Text, Budget: 500},
		"entity=orders|groupBy=month(date),customer|aggregate=sum(amount)|top=2")
	assertContains(t, "too many rankings", tooMany.Body, "sum(TotalNetAmount)",
		"more: filter on the later values of month", "Ranks 1-2 in each")
	s.assertResponseContains("entity=orders|groupBy=type|filter=count > 4000|aggregate=sum(amount)",
		"Groups are split by TransactionCurrency")
}

func TestWordsMeanWhatTheCallerMeans(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	s.assertResponseContains("entity=customers|filter=number = 17100010", "Halvorsen")
	s.assertResponseContains("entity=suppliers|filter=id = 17300003", "Brandt")
	s.assertResponseContains("get-business-partners|nameContains=*acme*", "Acme Industries")
	s.assertResponseContains("get-sales-orders|soldToParty=[17100001,17100002]",
		fmt.Sprint("of ", len(filterIn(getRows("A_SalesOrder"), "SoldToParty", "17100001", "17100002"))))
	s.assertResponseContains("entity=revenue|filter=type = F2", "No rows match", "type = SDDocumentCategory")
	s.assertErrorContains("get-sales-orders|sort=customer name", "give no order")
	s.assertErrorContains("get-sales-orders|filter=amount > 1.500", "1500 or 1.5")

	s.takeRequests()
	s.assertResponseContains("get-sales-orders|filter=delivery date < 2025")
	s.assertResponseContains("get-sales-orders|filter=order = 42 and material = TG12")
	assertContains(t, "requests", strings.Join(s.takeRequests(), "\n"), "RequestedDeliveryDate ne null",
		"Material eq 'TG12' and SalesOrder eq '42'")
}

func TestHalfDonePagingOfAHandWrittenService(t *testing.T) {
	t.Parallel()
	var rows []demo.Row
	for i := range 250 {
		rows = append(rows, demo.Row{"Id": fmt.Sprint(1000 + i), "Amount": "1.00", "Currency": "EUR"})
	}
	s := newSystem(t, demo.Options{PageSize: 100}, newThingsService(map[string][]demo.Row{"Things": rows}))
	// It sends at most 100 rows with no link, and counts only those.
	s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/Things") {
			return false
		}
		body := s.recordResponse(r).Body.String()
		count := fmt.Sprintf(`"__count":"%d"`, strings.Count(body, `"Id"`))
		writeBody(w, "application/json", []byte(strings.NewReplacer(`"__count":"250"`, count, "__next", "other",
			`"1.00"`, `"1.00-"`).Replace(body)))
		return true
	})
	s.assertResponseContains(things+"top=3", "Rows 1-3; more: skip=3")
	s.assertResponseContains(things+"skip=248", "Rows 249-250 of 250")
	s.assertResponseContains(things+"aggregate=sum(Amount)", "-250.00")
	s.assertResponseContains(things+"aggregate=count", "count: 250")
}

func TestChildrenThatSAPHoldsBackAreNoticed(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for path, body := range map[string]string{
		sales + "/A_SalesOrder": `{"d":{"results":[{"SalesOrder":"1","to_Item":{"results":[{"SalesOrderItem":"10"}],"__next":"more"}}]}}`,
		salesV4 + "/SalesOrder": `{"value":[{"SalesOrder":"1","_Item@odata.nextLink":"more","_Item":[{"SalesOrderItem":"10"}]}]}`,
	} {
		s.stubResponse(path, http.StatusOK, "application/json", body)
		s.assertResponseContains("get-sap-data|endpoint="+path, "only 1 of more")
		s.assertResponseContains("entity="+path+"|expand=items", "only 1 of more")
	}
}

func TestDraftsStandApartWhenAskedFor(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	const both = "entity=" + tickets + "/Ticket|filter=IsActiveEntity in (true, false)|"
	s.assertResponseContains(both+"top=50", "IsActiveEntity", ",false")
	assertSameRows(t, both, s.queryRows(both+"aggregate=count"), sumBy(getRows("Ticket"), "", "IsActiveEntity"),
		"IsActiveEntity", "count")
}

func TestAFilterOnItemsReadsOnlyThoseOfMatchingOrders(t *testing.T) {
	t.Parallel()
	withTG11 := filterIn(getRows("A_SalesOrder"), "SalesOrder",
		listValues(filterIn(getRows("A_SalesOrderItem"), "Material", "TG11"), "SalesOrder")...)
	const call = "get-sales-orders|filter=material = TG11 and customer = 17100001|top=1000"
	for _, refuses := range []bool{true, false} {
		s := newSystem(t, demo.Options{RefusePathFilters: refuses})
		assertSameRows(t, call, s.queryRows(call), filterIn(withTG11, "SoldToParty", "17100001"), "SalesOrder")
		assertContains(t, call, strings.Join(s.takeRequests(), "\n"),
			"Material eq 'TG11' and to_SalesOrder/SoldToParty eq '17100001'")
	}
}
