package demo_test

import (
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"syrup/core/demo"
)

// findRows returns the rows of the first service that has the entity set.
func findRows(services []demo.Service, set string) []demo.Row {
	return services[slices.IndexFunc(services, func(s demo.Service) bool { return s.Rows[set] != nil })].Rows[set]
}

func joinKey(row demo.Row, fields ...string) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = strings.TrimLeft(row[field], "0")
	}
	return strings.Join(parts, "|")
}

func indexRows(rows []demo.Row, fields ...string) map[string]demo.Row {
	index := map[string]demo.Row{}
	for _, row := range rows {
		index[joinKey(row, fields...)] = row
	}
	return index
}

// totals holds sums of minor units or quantities by key.
type totals map[string]int

func assertEqualTotals(t *testing.T, subject string, actual, expected totals) {
	t.Helper()
	if len(actual) == 0 {
		t.Errorf("%s: no rows", subject)
	}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(actual)), slices.Collect(maps.Keys(expected))) {
		if actual[key] != expected[key] {
			t.Errorf("%s: %s has %d, expected %d", subject, key, actual[key], expected[key])
			return
		}
	}
}

// getRevenueSign is 0 for a billing document that is not revenue.
func getRevenueSign(document demo.Row) int {
	if document["BillingDocumentIsCancelled"] == "true" || document["BillingDocumentCategory"] == "P" {
		return 0
	}
	return map[string]int{"M": 1, "P": 1, "5": 1, "O": -1, "6": -1}[document["SDDocumentCategory"]]
}

func TestDocumentsAgree(t *testing.T) {
	// The second day is the first of a fiscal year, and follows a leap day by three years.
	for _, all := range [][]demo.Service{services(), demo.Services(time.Date(2027, 4, 1, 0, 0, 0, 0, time.UTC))} {
		checkRevenueTiesToLedger(t, all)
		checkLedgerBalances(t, all)
		checkOpenItems(t, all)
		checkOrderToCash(t, all)
		checkPurchaseToPay(t, all)
	}
}

func checkRevenueTiesToLedger(t *testing.T, all []demo.Service) {
	billed, posted := totals{}, totals{}
	for _, document := range findRows(all, "A_BillingDocument") {
		key := joinKey(document, "CompanyCode", "TransactionCurrency") + document["BillingDocumentDate"]
		billed[key] += getRevenueSign(document) * units(t, document["TotalNetAmount"])
	}
	for _, line := range findRows(all, "GLAccountLineItem") {
		if line["Ledger"] == "0L" && line["GLAccount"] == "41000000" {
			key := joinKey(line, "CompanyCode", "TransactionCurrency") + line["PostingDate"]
			posted[key] -= units(t, line["AmountInTransactionCurrency"])
		}
	}
	assertEqualTotals(t, "revenue account", posted, billed)
}

func checkLedgerBalances(t *testing.T, all []demo.Service) {
	const amount = "AmountInCompanyCodeCurrency"
	dimensions := []string{"Ledger", "CompanyCode", "FiscalYearPeriod", "GLAccount", "CostCenter"}
	documents, lineItems, summary := totals{}, totals{}, totals{}
	closing, opening := totals{}, totals{}
	for _, line := range findRows(all, "GLAccountLineItem") {
		for _, field := range []string{amount, "AmountInGlobalCurrency", "AmountInTransactionCurrency"} {
			documents[joinKey(line, "Ledger", "CompanyCode", "FiscalYear", "AccountingDocument")+field] +=
				units(t, line[field])
		}
		year, account := units(t, line["FiscalYear"]), joinKey(line, "Ledger", "CompanyCode", "GLAccount")
		closing[account+strconv.Itoa(year+1)] += units(t, line[amount])
		if line["FiscalPeriod"] != "000" {
			lineItems[joinKey(line, dimensions...)] += units(t, line[amount])
		} else if line["GLAccount"] != "33000000" {
			opening[account+strconv.Itoa(year)] += units(t, line[amount])
		}
	}
	for _, line := range findRows(all, "A_JournalEntryItemBasic") {
		summary[joinKey(line, dimensions...)] += units(t, line[amount])
	}
	maps.DeleteFunc(closing, func(key string, _ int) bool { return opening[key] == 0 })
	assertEqualTotals(t, "document balance", documents, nil)
	assertEqualTotals(t, "analytical view", summary, lineItems)
	assertEqualTotals(t, "period 000", opening, closing)
}

func checkOpenItems(t *testing.T, all []demo.Service) {
	const amount = "AmountInCompanyCodeCurrency"
	open, balances, clearings, invoiced, posted := totals{}, totals{}, totals{}, totals{}, totals{}
	for _, item := range findRows(all, "A_OperationalAcctgDocItemCube") {
		if item["FinancialAccountType"] == "S" || item["AccountingDocumentCategory"] != "" {
			continue
		}
		if item["IsCleared"] == "true" {
			clearings[joinKey(item, "CompanyCode", "ClearingDocFiscalYear", "ClearingAccountingDocument")] +=
				units(t, item[amount])
		} else {
			open[joinKey(item, "CompanyCode", "GLAccount", "Customer", "Supplier")] += units(t, item[amount])
		}
		if item["ReferenceDocumentType"] != "BKPF" {
			posted[joinKey(item, "OriginalReferenceDocument")] = abs(units(t, item["AmountInTransactionCurrency"]))
		}
		if item["ClearingDate"] != "" && item["ClearingDate"] < item["PostingDate"] {
			t.Fatalf("cleared before its posting date: %v", item)
		}
	}
	for _, line := range findRows(all, "GLAccountLineItem") {
		if line["Ledger"] == "0L" && line["FinancialAccountType"] != "S" {
			balances[joinKey(line, "CompanyCode", "GLAccount", "Customer", "Supplier")] += units(t, line[amount])
		}
	}
	for _, document := range findRows(all, "A_BillingDocument") {
		if document["AccountingDocument"] != "" && document["BillingDocumentCategory"] != "P" {
			invoiced[document["BillingDocument"]] = units(t, document["TotalGrossAmount"])
		}
	}
	for _, document := range findRows(all, "A_SupplierInvoice") {
		if document["SupplierInvoiceStatus"] == "5" {
			invoiced[document["SupplierInvoice"]+document["FiscalYear"]] = units(t, document["InvoiceGrossAmount"])
		}
	}
	assertEqualTotals(t, "open items", open, balances)
	assertEqualTotals(t, "cleared items", clearings, nil)
	assertEqualTotals(t, "posted invoices", posted, invoiced)
}

func abs(value int) int { return max(value, -value) }

func checkOrderToCash(t *testing.T, all []demo.Service) {
	scheduled, delivered, billable, billed, shipped, issued := totals{}, totals{}, totals{}, totals{}, totals{}, totals{}
	for _, line := range findRows(all, "A_SalesOrderScheduleLine") {
		scheduled[joinKey(line, "SalesOrder", "SalesOrderItem")] = units(t, line["DeliveredQtyInOrderQtyUnit"])
	}
	for _, item := range findRows(all, "A_OutbDeliveryItem") {
		quantity, key := units(t, item["ActualDeliveryQuantity"]), joinKey(item, "DeliveryDocument", "DeliveryDocumentItem")
		delivered[joinKey(item, "ReferenceSDDocument", "ReferenceSDDocumentItem")] += quantity
		if item["DeliveryRelatedBillingStatus"] == "C" {
			billable[key] = quantity
		}
		if item["GoodsMovementStatus"] == "C" {
			shipped[key] = quantity
		}
	}
	documents := indexRows(findRows(all, "A_BillingDocument"), "BillingDocument")
	for _, item := range findRows(all, "A_BillingDocumentItem") {
		if document := documents[item["BillingDocument"]]; document["BillingDocumentType"] == "F2" {
			key := joinKey(item, "ReferenceSDDocument", "ReferenceSDDocumentItem")
			billed[key] += getRevenueSign(document) * units(t, item["BillingQuantity"])
		}
	}
	for _, item := range findRows(all, "A_MaterialDocumentItem") {
		if item["GoodsMovementType"] == "601" {
			issued[joinKey(item, "Delivery", "DeliveryItem")] += units(t, item["QuantityInBaseUnit"])
		}
	}
	assertEqualTotals(t, "delivered quantity", delivered, scheduled)
	assertEqualTotals(t, "billed quantity", billed, billable)
	assertEqualTotals(t, "issued quantity", issued, shipped)
}

func checkPurchaseToPay(t *testing.T, all []demo.Service) {
	itemKey := []string{"PurchaseOrder", "PurchaseOrderItem"}
	fulfilled, received, invoiced, finallyInvoiced := totals{}, totals{}, totals{}, totals{}
	for _, line := range findRows(all, "PurchaseOrderScheduleLine") {
		fulfilled[joinKey(line, itemKey...)] = units(t, line["ScheduleLineOrderQuantity"]) -
			units(t, line["OpenPurchaseOrderQuantity"])
	}
	for _, item := range findRows(all, "A_MaterialDocumentItem") {
		sign := map[string]int{"101": 1, "102": -1, "161": 1, "162": -1}[item["GoodsMovementType"]]
		if item["GoodsMovementRefDocType"] == "B" {
			received[joinKey(item, itemKey...)] += sign * units(t, item["QuantityInEntryUnit"])
		}
	}
	for _, item := range findRows(all, "PurchaseOrderItem") {
		if item["IsFinallyInvoiced"] == "true" {
			finallyInvoiced[joinKey(item, itemKey...)] = units(t, item["NetAmount"])
		}
	}
	invoices := indexRows(findRows(all, "A_SupplierInvoice"), "SupplierInvoice", "FiscalYear")
	for _, item := range findRows(all, "A_SuplrInvcItemPurOrdRef") {
		header, key := invoices[joinKey(item, "SupplierInvoice", "FiscalYear")], joinKey(item, itemKey...)
		if header["ReverseDocument"] == "" && item["IsSubsequentDebitCredit"] == "" && finallyInvoiced[key] != 0 {
			invoiced[key] += units(t, item["SupplierInvoiceItemAmount"])
		}
	}
	assertEqualTotals(t, "received quantity", received, fulfilled)
	assertEqualTotals(t, "invoiced amount", invoiced, finallyInvoiced)
}

// Every model has SAP's sets, keys, types and lengths, so its rows can be served under SAP's document.
func TestEveryModelMatchesItsRealDocument(t *testing.T) {
	files := map[string]string{
		partners: "edmx/API_BUSINESS_PARTNER.recent", salesV4: "edmx/V4_SALESORDER_0001",
		purchasesV4: "edmx/V4_PURCHASEORDER_0001",
	}
	for _, s := range services() {
		if s.Path == tickets {
			continue
		}
		file := files[s.Path]
		if file == "" {
			file = findRealDocument(t, strings.Replace(path.Base(s.Path), ";v=", "_", 1))
		}
		swapped := s
		swapped.Metadata = realFile(t, file+".edmx")
		realSets, gateway := setsOf(t, swapped.Metadata), demo.NewGateway(demo.Options{}, swapped)
		for set, facts := range setsOf(t, s.Metadata) {
			compareTypes(t, facts, realSets[set])
			if len(s.Rows[set]) > 0 {
				check(t, gateway, ok(s.Path+"/"+set+"?$top=1", facts.Keys[0].Name))
			}
		}
	}
}

func findRealDocument(t *testing.T, name string) string {
	t.Helper()
	if _, err := os.Stat(path.Join(realData, "edmx", name+".edmx")); err == nil {
		return "edmx/" + name
	}
	return "edmx-apis/" + name
}
