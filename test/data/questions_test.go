package data_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"syrup/core/demo"
	"syrup/core/tokens"
)

// question is an everyday question, its one call, and the answer worked out from the rows.
type question struct {
	name, call string
	expected   []demo.Row
	fields     []string
	// expectedParts are parts of the text answer. With no fields, the call must fail with them.
	expectedParts []string
}

func listCountedOrders() []demo.Row {
	return filterRows(getRows("A_SalesOrder"), func(row demo.Row) bool {
		return row["OverallSDDocumentRejectionSts"] != "C"
	})
}

// listSpendItems are the purchase order items that count, with their supplier and value.
func listSpendItems() []demo.Row {
	items := filterRows(getRows("A_PurchaseOrderItem"), func(row demo.Row) bool {
		return row["PurchasingDocumentDeletionCode"] != "L"
	})
	orders := filterRows(getRows("A_PurchaseOrder"), func(row demo.Row) bool {
		isRejected, isHeld := row["PurchasingProcessingStatus"] == "08", row["PurchasingCompletenessStatus"] == "true"
		return !isRejected && !isHeld
	})
	items = filterIn(items, "PurchaseOrder", listValues(orders, "PurchaseOrder")...)
	items = addField(items, "Supplier", newLookup(getRows("A_PurchaseOrder"), "PurchaseOrder", "Supplier",
		"PurchaseOrder"))
	return addField(items, "NetValue", func(row demo.Row) string {
		value := new(big.Rat).Mul(parseNumber(row["OrderQuantity"]), parseNumber(row["NetPriceAmount"]))
		value.Quo(value, parseNumber(row["NetPriceQuantity"]))
		value.Mul(value, parseNumber(row["OrderPriceUnitToOrderUnitNmrtr"])).Quo(value,
			parseNumber(row["OrdPriceUnitToOrderUnitDnmntr"]))
		if row["IsReturnsItem"] == "true" {
			value.Neg(value)
		}
		return value.FloatString(6)
	})
}

// listRevenueDocuments are the billing documents that count, with credit memos negative.
func listRevenueDocuments() []demo.Row {
	documents := filterIn(getRows("A_BillingDocument"), "SDDocumentCategory", "M", "P", "5", "O", "6")
	documents = filterRows(documents, func(row demo.Row) bool {
		return row["BillingDocumentIsCancelled"] != "true" && row["BillingDocumentCategory"] != "P"
	})
	return addField(documents, "TotalNetAmount", func(row demo.Row) string {
		if category := row["SDDocumentCategory"]; category == "O" || category == "6" {
			return "-" + row["TotalNetAmount"]
		}
		return row["TotalNetAmount"]
	})
}

func filterByPrefix(rows []demo.Row, field, prefix string) []demo.Row {
	return filterRows(rows, func(row demo.Row) bool { return strings.HasPrefix(row[field], prefix) })
}

func listSalesQuestions() []question {
	orders, now := getRows("A_SalesOrder"), time.Now()
	customerName := newLookup(getRows("A_BusinessPartner"), "Customer", "BusinessPartnerFullName", "SoldToParty")
	monthEnd := now.AddDate(0, 0, -now.Day())
	lastMonth := filterByPrefix(orders, "SalesOrderDate", monthEnd.Format("2006-01"))
	lastYear := fmt.Sprint(now.Year() - 1)
	months := addField(filterByPrefix(listCountedOrders(), "SalesOrderDate", lastYear), "month(SalesOrderDate)",
		func(row demo.Row) string { return row["SalesOrderDate"][:7] })
	acme := filterIn(orders, "SoldToParty", "17100001")
	withTG11 := filterIn(orders, "SalesOrder",
		listValues(filterIn(getRows("A_SalesOrderItem"), "Material", "TG11"), "SalesOrder")...)
	order := []string{"SalesOrder", "SoldToParty", "SalesOrderDate", "TotalNetAmount", "TransactionCurrency"}
	return []question{
		{"top customers", "entity=sales orders|groupBy=SoldToParty|aggregate=sum(TotalNetAmount)",
			addField(rankByAmount(sumBy(listCountedOrders(), "TotalNetAmount", "SoldToParty", "TransactionCurrency"),
				"sum(TotalNetAmount)", "TransactionCurrency", 5), "SoldToPartyName", customerName),
			[]string{"SoldToParty", "SoldToPartyName", "TransactionCurrency", "sum(TotalNetAmount)"},
			[]string{"Halvorsen", "without rejected orders"}},
		{"open orders", "entity=sales orders|filter=status = open|aggregate=count",
			sumBy(filterIn(orders, "OverallSDProcessStatus", "A", "B"), ""), []string{"count"}, []string{"(A, B)"}},
		{"last month", "entity=sales orders|filter=date in last month", lastMonth[:5], order,
			[]string{fmt.Sprint("of ", len(lastMonth)),
				monthEnd.Format("2006-01") + "-01.." + monthEnd.Format(time.DateOnly)}},
		{"largest orders", "entity=sales orders|sort=TotalNetAmount desc", rankByAmount(listCountedOrders(),
			"TotalNetAmount", "TransactionCurrency", 5), order, []string{"in each TransactionCurrency"}},
		{
			"sales by month",
			"entity=sales orders|groupBy=month(SalesOrderDate)|aggregate=sum(TotalNetAmount)|filter=date in " + lastYear,
			sumBy(months, "TotalNetAmount", "month(SalesOrderDate)", "TransactionCurrency"),
			[]string{"month(SalesOrderDate)", "TransactionCurrency", "sum(TotalNetAmount)"},
			[]string{lastYear + "-01,", lastYear + "-12,"},
		},
		{"order with items", "entity=sales orders|filter=SalesOrder = 42|expand=items",
			filterIn(orders, "SalesOrder", "42"), order,
			listValues(filterIn(getRows("A_SalesOrderItem"), "SalesOrder", "42"), "NetAmount")},
		{"a customer's orders", "get-sales-orders|soldToParty=acme", acme[:5], order,
			[]string{fmt.Sprint("of ", len(acme)), "Acme Industries Inc."}},
		{"customer number unlike partner number", "get-sales-orders|soldToParty=halvorsen",
			filterIn(orders, "SoldToParty", "17100010")[:5], order, []string{"Halvorsen"}},
		{"several candidates", "get-sales-orders|soldToParty=summit", nil, nil,
			[]string{"17100006", "17100007", "17100008"}},
		{"ID with zeros", "get-sales-orders|soldToParty=0017100001", acme[:5], order,
			[]string{fmt.Sprint("of ", len(acme))}},
		{"next page", "get-sales-orders|skip=5", orders[5:10], order, []string{"Rows 6-10 of 5000; more: skip=10"}},
		{"orders with a product", "entity=sales orders|filter=material = TG11", withTG11[:5], order,
			[]string{fmt.Sprint("of ", len(withTG11))}},
		{"misspelt field", "get-sales-orders|fields=NetAmount", nil, nil, []string{"TotalNetAmount"}},
	}
}

func listPurchaseQuestions() []question {
	return []question{
		{"spend by supplier", "entity=purchase order items|groupBy=supplier|aggregate=sum(NetValue)",
			rankByAmount(sumBy(listSpendItems(), "NetValue", "Supplier", "DocumentCurrency"), "sum(NetValue)",
				"DocumentCurrency", 5),
			[]string{"Supplier", "DocumentCurrency", "sum(NetValue)"}, []string{"deleted", "returns negative"}},
		{"next purchase orders", "get-purchase-orders|skip=5", getRows("A_PurchaseOrder")[5:10],
			[]string{"PurchaseOrder", "Supplier", "PurchaseOrderDate"}, []string{"Rows 6-10 of 2000"}},
		{"a supplier's orders", "get-purchase-orders|supplier=brandt", filterIn(getRows("A_PurchaseOrder"), "Supplier",
			"17300003")[:5], []string{"PurchaseOrder", "Supplier"}, []string{"Brandt"}},
	}
}

func listOtherQuestions() []question {
	all, addresses := getRows("A_BusinessPartner"), getRows("A_BusinessPartnerAddress")
	acme := filterIn(addresses, "BusinessPartner", "17100001")[0]
	german := filterRows(filterIn(all, "BusinessPartner", listValues(filterIn(addresses, "Country", "DE"),
		"BusinessPartner")...), func(row demo.Row) bool { return row["Customer"] != "" })
	pumps := listValues(filterRows(getRows("A_ProductDescription"),
		func(row demo.Row) bool {
			return strings.Contains(strings.ToLower(row["ProductDescription"]),
				"pump")
		}), "Product")
	stock := []string{"Material", "InventoryStockType", "InventorySpecialStockType", "MaterialBaseUnit"}
	const quantity = "MatlWrhsStkQtyInMatlBaseUnit"
	pumpStock := sumBy(filterIn(getRows("A_MatlStkInAcctMod"), "Material", pumps...), quantity, stock...)
	slices.SortStableFunc(pumpStock, func(a, b demo.Row) int {
		return strings.Compare(a[stock[0]]+a[stock[1]]+a[stock[2]], b[stock[0]]+b[stock[1]]+b[stock[2]])
	})
	lastYear := fmt.Sprint(time.Now().Year() - 1)
	partner := []string{"BusinessPartner", "BusinessPartnerFullName"}
	return []question{
		{"address", "entity=business partners|filter=name contains acme|expand=address",
			filterIn(all, "BusinessPartner", "17100001"), partner, []string{acme["StreetName"], acme["CityName"]}},
		{"other letter case", "get-business-partners|nameContains=mcdonald",
			filterIn(all, "BusinessPartner", "17100003", "17100004"), partner, []string{"McDonald", "MCDONALD"}},
		{"apostrophe", "get-business-partners|nameContains=o'brien & sons",
			filterIn(all, "BusinessPartner", "17100005"), partner, nil},
		{"next partners", "get-business-partners|skip=5", sortByID(all, "BusinessPartner")[5:10], partner,
			[]string{"Rows 6-10 of 2000"}},
		{"stock of pumps", "entity=stock|filter=material contains pump", pumpStock[:20],
			append(stock, "sum("+quantity+")"), []string{"Centrifugal Pump", "01=unrestricted"}},
		{"customers in Germany", "entity=customers|filter=country = DE", sortByID(german, "BusinessPartner")[:5],
			partner, []string{fmt.Sprint("of ", len(german))}},
		{"revenue", "entity=revenue|filter=date in last year|aggregate=sum(amount)",
			sumBy(filterByPrefix(listRevenueDocuments(), "BillingDocumentDate", lastYear), "TotalNetAmount",
				"TransactionCurrency"),
			[]string{"TransactionCurrency", "sum(TotalNetAmount)"}, []string{"cancelled", "credit memos"}},
		{"leading ledger", "entity=journal entries|groupBy=CompanyCode|aggregate=sum(amount)|sort=CompanyCode",
			sumBy(filterIn(getRows("A_JournalEntryItemBasic"), "Ledger", "0L"), "AmountInCompanyCodeCurrency",
				"CompanyCode", "CompanyCodeCurrency"),
			[]string{"CompanyCode", "sum(AmountInCompanyCodeCurrency)"}, []string{"leading ledger"}},
		{"no service", "entity=payslips", nil, nil, []string{"No known service"}},
	}
}

// sortByID orders rows as SAP orders IDs: numbers by size, then text.
func sortByID(rows []demo.Row, field string) []demo.Row {
	padded := func(row demo.Row) string {
		if strings.Trim(row[field], "0123456789") == "" {
			return fmt.Sprintf("%040s", row[field])
		}
		return row[field]
	}
	return slices.SortedStableFunc(slices.Values(rows), func(a, b demo.Row) int {
		return strings.Compare(padded(a), padded(b))
	})
}

func TestEverydayQuestionsTakeOneCall(t *testing.T) {
	t.Parallel()
	orders := slices.Concat(listSalesQuestions(), listPurchaseQuestions())
	all := slices.Concat(orders, listOtherQuestions())
	for _, dialect := range []struct {
		name             string
		services         []demo.Service
		usesSAPDocuments bool
		questions        []question
	}{
		{"V2", listServicesExcept(salesV4, purchasesV4), false, all},
		{"V4", listServicesExcept(sales, purchases), false, orders},
		{"V2 under SAP's documents", listServicesExcept(salesV4, purchasesV4), true, all},
		{"V4 under SAP's documents", listServicesExcept(sales, purchases), true, orders},
	} {
		t.Run(dialect.name, func(t *testing.T) {
			if dialect.usesSAPDocuments {
				dialect.services = useSAPDocuments(t, dialect.services)
			}
			s := newSystem(t, demo.Options{}, dialect.services...)
			forModel, forProgram := s.startServer(), s.startServer("--format", "json", "--max-tokens", "100000")
			var costs []int
			for _, q := range dialect.questions {
				t.Run(q.name, func(t *testing.T) {
					tool, args := parseCall(q.call)
					reply := forModel.Call(tool, args)
					if reply.IsError != (q.fields == nil) {
						t.Fatalf("%s: %+v", q.call, reply)
					}
					assertContains(t, q.call, reply.Text, q.expectedParts...)
					costs = append(costs, tokens.Count(reply.Text))
					if costs[len(costs)-1] > 600 {
						t.Errorf("%d tokens:\n%s", costs[len(costs)-1], reply.Text)
					}
					if !reply.IsError {
						assertSameRows(t, q.call, decodeRows(t, forProgram.Answer(tool, args)), q.expected, q.fields...)
					}
				})
			}
			slices.Sort(costs)
			if costs[len(costs)/2] > 250 {
				t.Errorf("the median answer costs %d tokens", costs[len(costs)/2])
			}
		})
	}
}

func TestAWarmCallMakesOneRequest(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for _, call := range []string{
		"get-business-partners", "get-sales-orders", "get-purchase-orders", "get-business-partners|nameContains=mcdonald",
		"get-sales-orders|soldToParty=acme", "get-sales-orders|soldToParty=17100001|filter=status = open",
		"entity=sales orders|filter=status = open|aggregate=count",
		"entity=sales orders|filter=SalesOrder = 42|expand=items",
	} {
		s.assertResponseContains(call)
		s.takeRequests()
		s.assertResponseContains(call)
		if len(s.requests) != 1 || !strings.Contains(s.requests[0], "$select=") {
			t.Errorf("%s sent %q", call, s.requests)
		}
	}
}

func TestARestartDownloadsNoMetadata(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for start := range 2 {
		client := s.startServer()
		client.Tools()
		if sent := s.takeRequests(); len(sent) > 0 {
			t.Fatalf("start-up sent %q", sent)
		}
		client.Answer(parseCall("get-sales-orders"))
		client.Close()
		if downloaded := strings.Contains(strings.Join(s.takeRequests(), " "), "$metadata"); downloaded != (start == 0) {
			t.Errorf("start %d: downloaded $metadata: %v", start, downloaded)
		}
	}
}
