package business_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

func TestRevenueCountsEachSaleOnce(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	inLastYear := "entity=invoices|filter=date in " + lastYear
	s.assertCount(t, inLastYear, getRevenueOf(lastYear))
	s.assertRows(t, inLastYear+"|aggregate=count, sum(amount)", getRevenueOf(lastYear).sumBy(netAmount, salesCurrency),
		salesCurrency, "count", netAmountSum)

	// The filter selects one sale that was invoiced, cancelled and invoiced again.
	cancelled := getTable("A_BillingDocument").whereIn("SDDocumentCategory", "N")[0]
	sale := getRevenue().whereIn("SoldToParty", cancelled["SoldToParty"]).
		whereIn("BillingDocumentDate", cancelled["BillingDocumentDate"])
	filter := "entity=invoices|filter=customer = " + cancelled["SoldToParty"] + " and date = " +
		sale[0]["BillingDocumentDate"]
	s.assertRows(t, filter+"|sort=amount desc", sale, "BillingDocument")
	s.assertAnswerContains(t, filter, cancelled["BillingDocument"], cancelled["CancelledBillingDocument"])
	s.assertRows(t, "entity=invoices|filter=invoice = "+cancelled["BillingDocument"], table{cancelled}, "BillingDocument")
	s.assertRows(t, "entity=invoices|sort=amount desc", getRevenue().takeLargest(5, netAmount, salesCurrency),
		salesCurrency, netAmount)
}

func TestRevenueIsNetAndTiesToTheLedger(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	posted := getLeadingLedger("GLAccountLineItem").whereIn("GLAccount", "41000000").wherePrefix("PostingDate", lastYear).
		addNegated(netAmount, "AmountInTransactionCurrency")
	call := "entity=revenue|filter=date in " + lastYear + "|aggregate=sum(amount)"
	s.assertRows(t, call, posted.sumBy(netAmount, salesCurrency), salesCurrency, netAmountSum)
	s.assertRows(
		t,
		call+"|groupBy=customer"+allRows,
		getRevenueOf(lastYear).sumBy(netAmount, "SoldToParty", salesCurrency),
		"SoldToParty",
		salesCurrency,
		netAmountSum,
	)
	s.assertRows(t, call+"|groupBy=material"+allRows, getRevenueItems().wherePrefix("BillingDocumentDate", lastYear).
		sumBy("NetAmount", "Material", salesCurrency), "Material", salesCurrency, "sum(NetAmount)")
}

func TestOnlyKnownBillingCategoriesAreRevenue(t *testing.T) {
	t.Parallel()
	documents := getTable("A_BillingDocument")
	for _, category := range []string{"DPRQ", "DPCC", "ICPF", "U", "P", "5", "6"} {
		if len(documents.whereIn("SDDocumentCategory", category)) == 0 {
			t.Fatalf("the demo has no billing document of category %s", category)
		}
	}
	unknown := getRevenue()[:1].addField("SDDocumentCategory", func(demo.Row) string { return "PBD" }).
		addField("BillingDocument", func(demo.Row) string { return "99000001" })
	s := startSystem(t, replaceRows(getServices(), "A_BillingDocument", slices.Concat(documents, unknown)))
	s.assertRows(t, "entity=revenue|aggregate=sum(amount)", getRevenue().sumBy(netAmount, salesCurrency),
		salesCurrency, netAmountSum)
}

func TestSalesOrderStates(t *testing.T) {
	t.Parallel()
	orders := getTable("A_SalesOrder")
	check := func(t *testing.T, s *system) {
		s.assertRows(t, "entity=sales orders|filter=overdue"+allRows, getOverdueOrders(), "SalesOrder")
		s.assertCount(t, "entity=sales orders|filter=delivered", getCountedOrders().whereIn("OverallDeliveryStatus", "C"))
		s.assertAnswerContains(t, "entity=sales orders|filter=delivered|aggregate=count", "goods issue")
		blocked := orders.filter(func(row demo.Row) bool {
			return row["TotalCreditCheckStatus"] == "B" || row["DeliveryBlockReason"]+row["HeaderBillingBlockReason"] != ""
		})
		s.assertRows(t, "entity=sales orders|filter=blocked"+allRows, blocked, "SalesOrder")
		s.assertAnswerContains(t, "entity=sales orders|filter=blocked and order = "+
			orders.whereIn("TotalCreditCheckStatus", "B")[0]["SalesOrder"], "credit")
	}
	forEachProtocol(t, check)
	t.Run("V2 of 2020", func(t *testing.T) {
		services := listServicesExcept(salesPathV4)
		index := slices.IndexFunc(services, func(s demo.Service) bool { return s.Path == salesPath })
		services[index].Metadata = readFile(t, harness.Shared(t, "edmx", "API_SALES_ORDER_SRV.2020.edmx"))
		check(t, startSystem(t, services))
	})
}

func TestOpenOrderValuePointsToTheBacklog(t *testing.T) {
	t.Parallel()
	forEachProtocol(t, func(t *testing.T, s *system) {
		s.assertAnswerContains(t, "entity=sales orders|filter=status = open|aggregate=sum(amount)", "backlog")
		s.assertRows(t, "entity=backlog|aggregate=sum(amount)",
			getBacklog().sumBy("OpenAmount", salesCurrency), salesCurrency, "sum(OpenAmount)")
	})
}

func TestBlockedPartnersShowTheKindOfBlock(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	s.assertRows(t, "entity=suppliers|filter=blocked"+allRows, getBlockedSuppliers(), "Supplier")
	supplier := getTable("A_Supplier").whereIn("PurchasingIsBlocked", "true").whereIn("PostingIsBlocked", "")[0]
	s.assertAnswerContains(t, "entity=suppliers|filter=blocked and supplier = "+supplier["Supplier"], "purchasing")
	blocked := getCustomers().join(getTable("A_Customer"), "Customer").filter(func(row demo.Row) bool {
		return row["BusinessPartnerIsBlocked"]+row["OrderIsBlockedForCustomer"]+row["DeliveryIsBlocked"]+
			row["BillingIsBlockedForCustomer"]+row["PostingIsBlocked"] != ""
	})
	s.assertRows(t, "entity=customers|filter=blocked"+allRows, blocked, "Customer")
}

func TestSpendLeavesOutRejectedAndHeldOrders(t *testing.T) {
	t.Parallel()
	forEachProtocol(t, func(t *testing.T, s *system) {
		s.assertRows(t, "entity=spend|aggregate=count, sum(NetValue)",
			getSpend().sumBy("NetValue", purchaseCurrency),
			purchaseCurrency, "count", spendSum)
		s.assertAnswerContains(t, "entity=spend|aggregate=sum(NetValue)", "deleted", "rejected", "held")
		open := getOpenPurchaseItems()
		s.assertRows(t, "entity=purchase order items|filter=open"+allRows, open, "PurchaseOrder", "PurchaseOrderItem")
		s.assertRows(t, "entity=purchase orders|filter=open"+allRows, open.sumBy("", "PurchaseOrder"), "PurchaseOrder")
	})
}

func TestAccountsAndPeriodsComeCompleteAndInOrder(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	call := "entity=journal entries|filter=company code = 1010 and fiscal year = " + previousYear + "|aggregate=sum(amount)"
	entries := getLeadingLedger("A_JournalEntryItemBasic").whereIn("CompanyCode", "1010").
		whereIn("LedgerFiscalYear", previousYear)
	s.assertOrderedRows(t, call+"|groupBy=account", entries.sumBy(localAmount, "GLAccount"), "GLAccount", localAmountSum)
	s.assertOrderedRows(t, call+"|groupBy=period", entries.sumBy(localAmount, "FiscalPeriod"), "FiscalPeriod")
	s.assertAnswerContains(t, call+"|groupBy=account", "Sales Revenue", "Travel Expenses")
}

func TestAStockConditionTestsTheMaterialsTotal(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	totals := getTable("A_MatlStkInAcctMod").sumBy(stockQuantity, "Material")
	for _, limit := range []string{"100", "500"} {
		below := totals.filter(func(row demo.Row) bool {
			return parseNumber(row[stockQuantitySum]).Cmp(parseNumber(limit)) < 0
		})
		s.assertRows(t, "entity=stock|groupBy=material|aggregate=sum(quantity)|filter=sum(quantity) < "+limit+allRows,
			below, "Material", stockQuantitySum)
	}
}

func TestAFieldThatIsBlankInEveryRowIsReported(t *testing.T) {
	t.Parallel()
	forEachProtocol(t, func(t *testing.T, s *system) {
		for _, call := range []string{
			"entity=sales orders|filter=OverallOrdReltdBillgStatus != completed|aggregate=count",
			"entity=sales orders|filter=OverallOrdReltdBillgStatus = completed",
			"entity=revenue|filter=CityCode = Lyon|aggregate=sum(amount)",
			"entity=invoices|filter=InvoiceClearingStatus = C",
		} {
			s.assertAnswerContains(t, call, "not filled")
		}
		inLyon := getRevenue().semiJoin(getCustomers().whereIn("CityName", "Lyon"), "SoldToParty=Customer")
		s.assertRows(t, "entity=revenue|filter=city = Lyon|aggregate=sum(amount)", inLyon.sumBy(netAmount), netAmountSum)
	})
}

func TestACustomerNumberIsEchoedWithItsName(t *testing.T) {
	t.Parallel()
	forEachProtocol(t, func(t *testing.T, s *system) {
		// Customer 17100009 is Pemberton, while business partner 17100009 is Halvorsen.
		for _, entity := range []string{"sales orders", "revenue", "receivables"} {
			for _, aggregate := range []string{"", "|aggregate=count", "|aggregate=sum(amount)"} {
				s.assertAnswerContains(t, "entity="+entity+"|filter=customer = 17100009"+aggregate, "Pemberton")
			}
		}
	})
}

func TestARequestedNameIsGivenInLongListsAndExports(t *testing.T) {
	t.Parallel()
	forEachProtocol(t, func(t *testing.T, s *system) {
		expected := getTable("A_SalesOrder")[:30].join(getCustomers(), "SoldToParty=Customer").
			copyField("SoldToPartyName", "BusinessPartnerFullName")
		s.assertRows(t, "entity=sales orders|fields=customer name|top=30", expected, "SalesOrder", "SoldToPartyName")

		output := filepath.Join(t.TempDir(), "orders.csv")
		harness.New(t).MustRun("export", "--env-file", s.envFile, "--out", output,
			"entity=sales orders", "fields=customer name", "filter=order <= 30")
		file, err := os.Open(output)
		requireNoError(t, err)
		defer file.Close()
		records, err := csv.NewReader(file).ReadAll()
		requireNoError(t, err)
		for i, row := range expected {
			if !slices.Contains(records[i+1], row["SoldToPartyName"]) {
				t.Fatalf("export row %q lacks the name %q", records[i+1], row["SoldToPartyName"])
			}
		}
	})
}

func TestAUsersColumnsKeepTheCountingRules(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	s.writeConfigFile(t, "glossary.yaml", `entities:
  - name: billingDocument
    paths: [API_BILLING_DOCUMENT_SRV/A_BillingDocument]
    columns: [BillingDocument, PayerParty, TotalNetAmount]
`)
	for _, name := range []string{"billingDocument", "revenue", "Umsatz"} {
		s.assertRows(t, "entity="+name+"|aggregate=sum(amount)", getRevenue().sumBy(netAmount, salesCurrency),
			salesCurrency, netAmountSum)
		if text := s.queryText(t, "entity="+name); !strings.Contains(text, "PayerParty") {
			t.Errorf("entity=%s lacks the user's columns:\n%s", name, text)
		}
	}
}

func TestTheLeadingLedgerIsReadFromTheSystem(t *testing.T) {
	t.Parallel()
	services := getServices()
	for _, set := range []string{"A_Ledger", "A_LedgerText", "A_JournalEntryItemBasic"} {
		services = replaceRows(services, set, getTable(set).addField("Ledger", func(row demo.Row) string {
			return strings.Replace(row["Ledger"], "0L", "LL", 1)
		}))
	}
	depreciation := getLeadingLedger("A_JournalEntryItemBasic").whereIn("GLAccount", "64000000")
	startSystem(t, services).assertRows(t, "entity=journal entries|filter=account = 64000000|aggregate=sum(amount)",
		depreciation.sumBy(localAmount, localCurrency), localCurrency, localAmountSum)
}

func TestAnInactiveServiceIsNamed(t *testing.T) {
	t.Parallel()
	s := startSystem(t, listServicesExcept(v2Root+"API_OPLACCTGDOCITEMCUBE_SRV"))
	s.assertErrorContains(t, "entity=receivables", "API_OPLACCTGDOCITEMCUBE_SRV", "administrator")
	s.assertErrorContains(t, "entity=invoices|filter=paid", "API_OPLACCTGDOCITEMCUBE_SRV")
}
