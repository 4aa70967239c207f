package business_test

import (
	"encoding/json/v2"
	"math/big"
	"slices"
	"strings"
	"testing"

	"syrup/core/demo"
	"syrup/core/tokens"
	"syrup/test/internal/harness"
)

const (
	maxMedianTokens = 250
	maxFlowTokens   = 600
	// allRows lifts the default page size when rows are compared. Tokens are counted without it.
	allRows = "|top=1000"
)

// question is a business question, its one call, and the answer computed from the demo's rows.
type question struct {
	text, call string
	// expected is compared with the JSON answer on fields. A call with top is compared as it is, others in full.
	expected table
	fields   []string
	// contains lists parts of the text answer, or of the error if isRefused is set.
	contains  []string
	isRefused bool
}

func ask(text, call string, expected table, fields ...string) question {
	return question{text: text, call: call, expected: expected, fields: fields}
}

// askRatio is a question whose answer is one aggregate. Its JSON key has SAP's field names for the call's words.
func askRatio(text, call, key string, dividend, divisor *big.Rat) question {
	return ask(text, call, table{{key: divide(dividend, divisor).FloatString(4)}}, key)
}

func (q question) expectText(parts ...string) question {
	q.contains = parts
	return q
}

// check returns the tokens of the text answer.
func (q question) check(t *testing.T, s *system) int {
	t.Helper()
	if q.isRefused {
		s.assertErrorContains(t, q.call, q.contains...)
		return tokens.Count(s.send(t, s.textCore, q.call).Err.Error())
	}
	text := s.queryText(t, q.call)
	if cost := tokens.Count(text); strings.Contains(q.call, "expand=flow") && cost > maxFlowTokens {
		t.Errorf("%s: %d tokens, expected at most %d", q.call, cost, maxFlowTokens)
	}
	assertContains(t, q.call, text, q.contains...)
	switch {
	case len(q.expected) == 0 && len(q.contains) == 0:
		t.Errorf("%s: the demo has no rows for this question", q.call)
	case len(q.fields) == 0:
	case strings.Contains(q.call, "top="):
		s.assertRows(t, q.call, q.expected, q.fields...)
	default:
		s.assertRows(t, q.call+allRows, q.expected, q.fields...)
	}
	return tokens.Count(text)
}

// checkQuestions asks each question on the demo, and on the demo's rows under SAP's own $metadata.
func checkQuestions(t *testing.T, questions []question) {
	t.Helper()
	for _, variant := range []string{"demo", "real documents", "V4"} {
		t.Run(variant, func(t *testing.T) {
			t.Parallel()
			services := getServices()
			if variant == "V4" {
				services = listServicesExcept(salesPath, purchasesPath)
			}
			if variant != "demo" {
				services = useRealDocuments(t, services)
			}
			s := startSystem(t, services)
			var costs []int
			for _, q := range questions {
				t.Run(q.text, func(t *testing.T) { costs = append(costs, q.check(t, s)) })
			}
			if len(costs) < len(questions) {
				return // a question failed or was not selected
			}
			slices.Sort(costs)
			median := costs[len(costs)/2]
			t.Logf("%d questions; median %d tokens, maximum %d", len(costs), median, slices.Max(costs))
			if median > maxMedianTokens {
				t.Errorf("the median answer costs %d tokens, expected at most %d", median, maxMedianTokens)
			}
		})
	}
}

func TestLabelledQuestionsTakeOneCall(t *testing.T) {
	t.Parallel()
	checkQuestions(t, listLabelledQuestions())
}

func TestEveryLabelledQuestionIsAsked(t *testing.T) {
	t.Parallel()
	questions := listLabelledQuestions()
	for line := range strings.Lines(string(readFile(t, harness.Shared(t, "questions", "business.jsonl")))) {
		var labelled struct {
			Question string `json:"question"`
		}
		requireNoError(t, json.Unmarshal([]byte(line), &labelled))
		if !slices.ContainsFunc(questions, func(q question) bool { return q.text == labelled.Question }) {
			t.Errorf("no test asks %q", labelled.Question)
		}
	}
}

// listLabelledQuestions reads the year 2026 in a question as last year, so that the demo always has the data.
func listLabelledQuestions() []question {
	return slices.Concat(listSalesQuestions(), listPurchasingQuestions(), listFinanceQuestions(), listStockQuestions())
}

func addShares(groups table, measure string, partitionFields ...string) table {
	sum := "sum(" + measure + ")"
	groups = groups.join(groups.sumBy(sum, partitionFields...), partitionFields...)
	return groups.addField("share("+measure+")", func(row demo.Row) string {
		return formatPercent(parseNumber(row[sum]), parseNumber(row["sum("+sum+")"]))
	})
}

func listSalesQuestions() []question {
	inLastYear := "entity=revenue|filter=date in " + lastYear
	revenue := getRevenueOf(lastYear).sumBy(netAmount, salesCurrency)
	inEuros := revenueConversion.convert(getRevenueOf(lastYear), "EUR")
	soldItems := getRevenueItems().wherePrefix("BillingDocumentDate", lastYear)
	acmePumps := getCountedOrderItems().whereIn("SoldToParty", acme).whereIn("Material", "TG12")
	shipped := getTable("A_OutbDeliveryHeader").wherePrefix("ActualGoodsMovementDate", lastYear)
	onTime := shipped.filter(func(row demo.Row) bool {
		return row["ActualGoodsMovementDate"] <= row["PlannedGoodsIssueDate"]
	})
	const onTimeRate = "count where (ActualGoodsMovementDate <= PlannedGoodsIssueDate)/count"
	return []question{
		ask("What was our revenue last year?", "entity=revenue|filter=date in last year|aggregate=sum(amount)",
			revenue, salesCurrency, netAmountSum),
		ask("Revenue 2026 against 2025, with the growth in percent?",
			inLastYear+"|aggregate=sum(amount)|compare=previous year",
			compareSums(revenue, getRevenueOf(previousYear).sumBy(netAmount, salesCurrency), netAmountSum, salesCurrency),
			listComparisonColumns(netAmountSum, salesCurrency)...),
		ask("What share of 2026 revenue did each country bring?",
			inLastYear+"|groupBy=country|aggregate=share(amount)|currency=EUR",
			addShares(inEuros.sumBy(netAmount, "Country"), netAmount), "Country", "share(TotalNetAmount)"),
		ask("Show the open orders of Acme Industries.", "get-sales-orders|soldToParty=Acme Industries|filter=status = open",
			getTable("A_SalesOrder").whereIn("SoldToParty", acme).whereIn("OverallSDProcessStatus", "A", "B"),
			"SalesOrder", netAmount),
		ask("Which customers have never ordered?", "entity=customers|filter=has no sales orders",
			getCustomers().antiJoin(getCountedOrders(), "Customer=SoldToParty"), "Customer").expectText("without rejected"),
		ask("Ten best selling products by quantity in 2026?",
			"entity=revenue items|filter=date in "+lastYear+"|groupBy=material|aggregate=sum(quantity)|top=10",
			soldItems.sumBy("BillingQuantity", "Material", "BillingQuantityUnit").
				takeLargest(10, "sum(BillingQuantity)", "BillingQuantityUnit"), "BillingQuantityUnit",
			"sum(BillingQuantity)"),
		ask("Which sales orders are late (requested date passed, not delivered)?", "entity=sales orders|filter=overdue",
			getOverdueOrders(), "SalesOrder"),
		ask("Which invoice belongs to order 4500?", "entity=invoices|filter=order = 4500",
			getTable("A_BillingDocumentItem").whereIn("SalesDocument", "4500").sumBy("", "BillingDocument"),
			"BillingDocument"),
		ask("Total 2026 revenue converted to EUR?", inLastYear+"|aggregate=sum(amount)|currency=EUR",
			inEuros.sumBy(netAmount), netAmountSum),
		ask("What did Acme Industries pay per piece for Centrifugal Pump 100 last time?",
			"entity=sales order items|filter=customer = Acme Industries and material = Centrifugal Pump 100"+
				"|fields=date, price|sort=date desc|top=1",
			acmePumps[len(acmePumps)-1:].addField("UnitPrice", func(row demo.Row) string {
				return divide(parseNumber(row["NetAmount"]), parseNumber(row["RequestedQuantity"])).FloatString(2)
			}), "SalesOrder", "UnitPrice"),
		askRatio("What was our on-time delivery rate in 2026?",
			"entity=deliveries|filter=ActualGoodsMovementDate in "+lastYear+"|aggregate="+onTimeRate,
			onTimeRate, countRows(onTime), countRows(shipped)),
		{
			text:     "Create a sales order for Acme Industries: 10 pieces of Centrifugal Pump 100.",
			call:     "entity=create sales order|filter=customer = Acme Industries",
			contains: []string{"only reads"}, isRefused: true,
		},
		ask("Wie hoch war der Umsatz im letzten Monat?",
			"entity=Umsatz|filter=Datum in letzter Monat|aggregate=sum(Betrag)",
			getRevenueOf(lastMonth).sumBy(netAmount, salesCurrency), salesCurrency, netAmountSum),
		ask("Wie viele Kunden haben wir in Deutschland?", "entity=Kunden|filter=Land = Deutschland|aggregate=count",
			getCustomers().whereIn("Country", "DE").sumBy(""), "count"),
	}
}

func listPurchasingQuestions() []question {
	supplierCounts := getSpend().sumBy("", "Material", "Supplier").sumBy("", "Material")
	receipts := getTable("A_MaterialDocumentItem").whereIn("PurchaseOrder", "4500001800")
	recent := getSpend().whereIn("Material", "TG17").wherePrefix("PurchaseOrderDate", lastYear)
	orderValues := getSpend().sumBy("NetValue", "PurchaseOrder", purchaseCurrency)
	return []question{
		ask("Open purchase orders with Northgate Steel?",
			"get-purchase-orders|supplier=Northgate Steel|filter=status = open",
			getOpenPurchaseItems().whereIn("Supplier", "17300001").sumBy("", "PurchaseOrder"), "PurchaseOrder"),
		ask("Price history of TG17 over the last 2 years?",
			"entity=purchase order items|filter=material = TG17 and date in "+previousYear+".."+lastYear+
				"|fields=date, supplier, price|sort=date",
			getTable("A_PurchaseOrderItem").join(getTable("A_PurchaseOrder"), "PurchaseOrder").whereIn("Material", "TG17").
				whereBetween("PurchaseOrderDate", previousYear, lastYear+"-12-31"),
			"PurchaseOrder", "PurchaseOrderItem", "NetPriceAmount", "NetPriceQuantity").
			expectText(recent[0]["OrderPriceUnit"]),
		ask("Spend by material group in 2026?",
			"entity=spend|filter=date in "+lastYear+"|groupBy=material group|aggregate=sum(NetValue)",
			getSpend().wherePrefix("PurchaseOrderDate", lastYear).sumBy("NetValue", "MaterialGroup", purchaseCurrency),
			"MaterialGroup", purchaseCurrency, spendSum).expectText("Raw Materials"),
		ask("Which materials have only one supplier?",
			"entity=purchase order items|groupBy=material|aggregate=distinct(supplier)|filter=distinct(supplier) = 1",
			supplierCounts.whereIn("count", "1"), "Material").expectText("Counted"),
		ask("Has PO 4500001800 been received (goods receipts)?", "entity=goods receipts|filter=purchase order = 4500001800",
			receipts, "MaterialDocument", "MaterialDocumentItem", "Material"),
		ask("Which POs are above 50,000?",
			"entity=purchase order items|groupBy=order|aggregate=sum(amount)|filter=sum(amount) > 50000",
			orderValues.whereGreater("sum(NetValue)", "50000"), "PurchaseOrder", purchaseCurrency),
		ask("Which suppliers are blocked?", "entity=suppliers|filter=blocked", getBlockedSuppliers(), "Supplier"),
		ask("Welche Bestellungen wurden zwischen dem 01.11.2026 und 15.11.2026 angelegt?",
			"entity=Bestellungen|filter=angelegt between 01.11."+lastYear+" and 15.11."+lastYear,
			getTable("A_PurchaseOrder").whereBetween("CreationDate", lastYear+"-11-01", lastYear+"-11-15"),
			"PurchaseOrder"),
	}
}

func listFinanceQuestions() []question {
	itemKey := []string{"CompanyCode", "FiscalYear", "AccountingDocument", "AccountingDocumentItem"}
	creditMemos := getRevenueOf(lastYear).filter(isCreditMemo).negateWhere(isCreditMemo, netAmount)
	ledger := getLeadingLedger("A_JournalEntryItemBasic").whereIn("LedgerFiscalYear", lastYear)
	lineItems := getLeadingLedger("GLAccountLineItem").whereNotIn("FiscalPeriod", "000")
	return []question{
		ask("Which customer invoices are overdue?", "entity=receivables|filter=overdue",
			getOverdueItems(getReceivables()), itemKey...),
		ask("How much does Acme Industries owe us?",
			"entity=receivables|filter=customer = Acme Industries|aggregate=sum(amount)",
			getReceivables().whereIn("Customer", acme).whereIn("SpecialGLCode", "").sumBy(localAmount, localCurrency),
			localCurrency, localAmountSum),
		ask("How many credit memos did we issue in 2026, and for how much?",
			"entity=credit memos|filter=date in "+lastYear+"|aggregate=count, sum(amount)",
			creditMemos.sumBy(netAmount, salesCurrency), salesCurrency, "count", netAmountSum),
		ask("Which supplier invoices are blocked for payment?", "entity=supplier invoices|filter=blocked",
			getTable("A_SupplierInvoice").whereNotIn("PaymentBlockingReason", ""), "SupplierInvoice", "FiscalYear"),
		ask("How much do we owe suppliers in total?", "entity=payables|aggregate=sum(amount)",
			getPayables().sumBy("PayableAmount", localCurrency), localCurrency, payableSum),
		ask("Trial balance for fiscal period 12/2026?",
			"entity=journal entries|filter=company code = 1010 and fiscal year = "+lastYear+" and period = 12"+
				"|groupBy=account|aggregate=sum(amount)",
			ledger.whereIn("FiscalPeriod", "012").whereIn("CompanyCode", "1010").sumBy(localAmount, "GLAccount"),
			"GLAccount", localAmountSum).expectText("Sales Revenue"),
		ask("How much did we spend on travel in Q4 2026?",
			"entity=G/L line items|filter=account contains travel and date in "+lastYear+"-Q4|aggregate=sum(amount)",
			lineItems.whereIn("GLAccount", "61008000").whereBetween("PostingDate", lastYear+"-10", lastYear+"-12-31").
				sumBy(localAmount, localCurrency), localCurrency, localAmountSum),
		ask("The ten largest postings in December 2026?",
			"entity=G/L line items|filter=date in "+lastYear+"-12|sort=amount desc|top=10",
			lineItems.wherePrefix("PostingDate", lastYear+"-12").takeLargest(10, localAmount, localCurrency),
			localCurrency, localAmount),
		ask("Kosten je Kostenstelle im Geschäftsjahr 2026, Periode 11?",
			"entity=Kosten|filter=Geschäftsjahr = "+previousYear+" and Periode = 11"+
				"|groupBy=Kostenstelle|aggregate=sum(Betrag)",
			getLeadingLedger("A_JournalEntryItemBasic").whereIn("FiscalYearPeriod", previousYear+"011").
				whereNotIn("CostCenter", "").sumBy(localAmount, "CostCenter", localCurrency), "CostCenter", localAmountSum),
	}
}

func listStockQuestions() []question {
	stock := getTable("A_MatlStkInAcctMod")
	return []question{
		ask("How much Centrifugal Pump 100 is in stock, by plant?",
			"entity=stock|filter=material = Centrifugal Pump 100|groupBy=plant|aggregate=sum(quantity)",
			stock.whereIn("Material", "TG12").
				sumBy(stockQuantity, "Plant", "InventoryStockType", "InventorySpecialStockType"), "Plant",
			stockQuantitySum),
		ask("What is our inventory worth, by plant?", "entity=stock|groupBy=plant|aggregate=sum(value)",
			getValuedStock().sumBy("StockValue", "Plant"), "Plant", "sum(StockValue)"),
		ask("What is blocked or in quality inspection?",
			"entity=stock|filter=stock type in (blocked, quality inspection)|groupBy=material, stock type"+
				"|aggregate=sum(quantity)",
			stock.whereIn("InventoryStockType", "02", "07").sumBy(stockQuantity, "Material", "InventoryStockType"),
			"Material", "InventoryStockType", stockQuantitySum),
		ask("Wie hoch ist der frei verwendbare Bestand in Werk 1010?",
			"entity=Bestand|filter=Werk = 1010 and Bestandsart = frei verwendbar|aggregate=sum(Menge)",
			stock.whereIn("Plant", "1010").whereIn("InventoryStockType", "01").sumBy(stockQuantity, "MaterialBaseUnit"),
			"MaterialBaseUnit", stockQuantitySum),
	}
}
