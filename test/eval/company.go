package main

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"syrup/core/demo"
)

// The customer and supplier numbers of the partners that questions name.
const (
	acme      = "17100001"
	obrien    = "17100005"
	halvorsen = "17100010"
	kuehne    = "17109001"
	lakeshore = "USCU_L01"
	northgate = "17300001"
	brandt    = "17300003"
	whitlock  = "17300002"
)

// company holds the demo's tables, with the counting rules of docs/glossary.md applied where a comment says so.
type company struct {
	today string
	// year is the last complete year, and earlierYear the one before it.
	year, earlierYear                                           string
	lastYear, yearBefore, lastMonth, last30Days, march, quarter period

	sets map[string]rows
	// partyNames and productNames map IDs to the names by which an answer may refer to them.
	partyNames, productNames map[string][]string

	partners, customers, suppliers rows
	// orders and orderItems are without rejected ones; allOrders and allOrderItems have them.
	allOrders, orders, openOrders, allOrderItems, orderItems rows
	// revenue and revenueItems have negative credit memos, and no cancelled documents or down payments.
	billingDocuments, revenue, revenueItems rows
	// purchaseOrders are without rejected and held ones; spend is their undeleted items, with negative returns.
	allPurchaseOrders, purchaseOrders, spend rows
	// receivables and payables are open items in company code currency. Payables are positive.
	receivables, payables rows
	// ledger is the leading ledger.
	ledger                                                 rows
	deliveries, supplierInvoices, stock, products, tickets rows
}

func newCompany(today time.Time, services []demo.Service) *company {
	newYear := time.Date(today.Year()-1, time.January, 1, 0, 0, 0, 0, time.UTC)
	c := &company{
		today: today.Format(time.DateOnly),
		year:  strconv.Itoa(newYear.Year()), earlierYear: strconv.Itoa(newYear.Year() - 1),
		lastYear: newPeriod(newYear, 12, 0), yearBefore: newPeriod(newYear.AddDate(-1, 0, 0), 12, 0),
		march: newPeriod(newYear.AddDate(0, 2, 0), 1, 0), quarter: newPeriod(newYear.AddDate(0, 6, 0), 3, 0),
		lastMonth:  newPeriod(time.Date(today.Year(), today.Month()-1, 1, 0, 0, 0, 0, time.UTC), 1, 0),
		last30Days: newPeriod(today.AddDate(0, 0, -29), 0, 30),
		sets:       map[string]rows{},
	}
	for _, service := range services {
		for name, set := range service.Rows {
			c.sets[name] = set
		}
	}
	c.loadMasterData()
	c.loadSales()
	c.loadPurchasing()
	c.loadFinance()
	return c
}

func (c *company) loadMasterData() {
	c.partners = c.sets["A_BusinessPartner"].join(c.sets["A_BusinessPartnerAddress"], "BusinessPartner")
	c.customers = c.partners.whereNot("Customer", "")
	c.suppliers = c.partners.whereNot("Supplier", "")
	c.partyNames = map[string][]string{}
	for _, partner := range c.partners {
		// The first two words identify a company; a model often drops the legal form.
		name := strings.Join(strings.Fields(partner["BusinessPartnerFullName"])[:2], " ")
		c.partyNames[partner["Customer"]] = []string{name}
		c.partyNames[partner["Supplier"]] = []string{name}
	}
	c.productNames = map[string][]string{}
	for _, text := range c.sets["A_ProductDescription"] {
		id := text["Product"]
		c.productNames[id] = append(c.productNames[id], id, text["ProductDescription"])
	}
	c.products = c.sets["A_Product"].join(c.sets["A_ProductDescription"].where("Language", "EN"), "Product")
	c.stock = c.sets["A_MatlStkInAcctMod"].addAliases("", "MatlWrhsStkQtyInMatlBaseUnit")
	c.tickets = c.sets["Ticket"].where("IsActiveEntity", "true").addAliases("ReportedDate", "RepairCost", "Currency")
}

func (c *company) loadSales() {
	c.allOrders = c.sets["A_SalesOrder"].addAliases(
		"SalesOrderDate",
		"TotalNetAmount",
		"TransactionCurrency",
		"SoldToParty",
	)
	c.orders = c.allOrders.whereNot("OverallSDDocumentRejectionSts", "C")
	c.openOrders = c.orders.where("OverallSDProcessStatus", "A", "B")
	c.allOrderItems = c.sets["A_SalesOrderItem"].addAliases("", "NetAmount").join(c.allOrders, "SalesOrder")
	c.orderItems = c.allOrderItems.where("SalesDocumentRjcnReason", "")
	c.deliveries = c.sets["A_OutbDeliveryHeader"].addAliases("DeliveryDate", "", "", "SoldToParty")
	c.billingDocuments = c.sets["A_BillingDocument"].
		addAliases("BillingDocumentDate", "TotalNetAmount", "TransactionCurrency", "SoldToParty")
	counted := c.billingDocuments.where("SDDocumentCategory", "M", "P", "5", "O", "6").
		whereNot("BillingDocumentIsCancelled", "true").whereNot("BillingDocumentCategory", "P")
	measures := []string{"amount", "BillingQuantity"}
	c.revenue = counted.negate(measures, "SDDocumentCategory", "O", "6")
	c.revenueItems = c.sets["A_BillingDocumentItem"].addAliases("", "NetAmount").join(counted, "BillingDocument").
		negate(measures, "SDDocumentCategory", "O", "6")
}

func (c *company) loadPurchasing() {
	c.allPurchaseOrders = c.sets["A_PurchaseOrder"].addAliases("PurchaseOrderDate", "", "DocumentCurrency", "Supplier")
	c.purchaseOrders = c.allPurchaseOrders.whereNot("PurchasingProcessingStatus", "08").
		whereNot("PurchasingCompletenessStatus", "true")
	c.spend = c.sets["PurchaseOrderItem"].addAliases("", "NetAmount").join(c.purchaseOrders, "PurchaseOrder").
		whereNot("PurchasingDocumentDeletionCode", "L").negate([]string{"amount"}, "IsReturnsItem", "true")
	c.supplierInvoices = c.sets["A_SupplierInvoice"].
		addAliases("PostingDate", "InvoiceGrossAmount", "DocumentCurrency", "InvoicingParty")
}

func (c *company) loadFinance() {
	open := c.sets["A_OperationalAcctgDocItemCube"].whereNot("IsCleared", "true").where("AccountingDocumentCategory", "")
	// A partial payment falls due with its open invoice.
	invoices := open.whereNot("NetDueDate", "")
	open = invoices.transform(func(item demo.Row) {
		if reference := item["InvoiceReference"]; reference != "" {
			for _, invoice := range invoices.where("AccountingDocument", reference).where("CompanyCode", item["CompanyCode"]).
				where("FiscalYear", item["InvoiceReferenceFiscalYear"]) {
				item["NetDueDate"] = invoice["NetDueDate"]
			}
		}
	})
	aliases := []string{"PostingDate", "AmountInCompanyCodeCurrency", "CompanyCodeCurrency"}
	c.receivables = open.where("FinancialAccountType", "D").addAliases(slices.Concat(aliases, []string{"Customer"})...)
	c.payables = open.where("FinancialAccountType", "K").addAliases(slices.Concat(aliases, []string{"Supplier"})...).
		negate([]string{"amount"}, "FinancialAccountType", "K")
	c.ledger = c.sets["A_JournalEntryItemBasic"].where("Ledger", "0L").addAliases("", aliases[1], aliases[2])
}

// selectPostings returns the postings of a company code in the last complete fiscal year, on the account of that name.
func (c *company) selectPostings(companyCode, accountName string) rows {
	return c.ledger.where("CompanyCode", companyCode).where("LedgerFiscalYear", c.year).
		whereContains("GLAccountName", accountName)
}

// expectTopParties expects the names of the limit partners with the largest sums.
func (c *company) expectTopParties(table rows, limit int) expectation {
	return expectKeys(table.groupBy("party").takeLargest(limit), "key", c.partyNames)
}

// expectTopProducts expects the limit products with the largest sums.
func (c *company) expectTopProducts(table rows, limit int) expectation {
	return expectKeys(table.groupBy("Material").takeLargest(limit), "key", c.productNames)
}

// expectOpenAmount accepts the sum of open items with or without down payments, which a user may mean either way.
func expectOpenAmount(items rows) expectation {
	return expectEither(items.sumAmount(), items.where("SpecialGLCode", "").sumAmount())
}

// expectStock accepts the unrestricted quantity with or without special stock.
func expectStock(stock rows) expectation {
	unrestricted := stock.where("InventoryStockType", "01")
	return expectEither(unrestricted.sumAmount(), unrestricted.where("InventorySpecialStockType", "").sumAmount())
}
