package business_test

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"syrup/core/demo"
)

func TestFurtherQuestionsTakeOneCall(t *testing.T) {
	t.Parallel()
	checkQuestions(t, slices.Concat(listRevenueAnalyses(), listFulfilmentQuestions(), listProcurementQuestions(),
		listOpenItemQuestions(), listLedgerQuestions(), listMasterDataQuestions()))
}

func listRevenueAnalyses() []question {
	inLastYear := "|filter=date in " + lastYear
	revenue, orders := getRevenueOf(lastYear), getTable("A_SalesOrder").wherePrefix("SalesOrderDate", lastYear)
	sumInEuros := func(year string) table {
		return getRevenueOf(year).whereIn(salesCurrency, "EUR").sumBy(netAmount, "SoldToParty")
	}
	changes := compareSums(sumInEuros(lastYear), sumInEuros(previousYear), netAmountSum, "SoldToParty")
	items := getRevenueItems().wherePrefix("BillingDocumentDate", lastYear)
	pumps := items.whereIn("Material", "TG12").whereIn(salesCurrency, "EUR")
	recent := getCountedOrders().whereBetween("SalesOrderDate", formatDay(-179), today)
	japaneseYear := now.AddDate(0, 0, 1-now.Day()).AddDate(-1, -3, 0).Year()
	return []question{
		ask("Our five best customers, in one currency?",
			"entity=revenue"+inLastYear+"|groupBy=customer|aggregate=sum(amount)|currency=EUR|top=5",
			revenueConversion.convert(revenue, "EUR").sumBy(netAmount, "SoldToParty").takeLargest(5, netAmountSum, ""),
			"SoldToParty", netAmountSum),
		ask("Which euro customers grew most?",
			"entity=revenue"+inLastYear+" and currency = EUR|groupBy=customer|aggregate=sum(amount)"+
				"|compare=previous year|sort=change desc|top=3",
			changes.takeLargest(3, netAmountSum+" change", ""), listComparisonColumns(netAmountSum, "SoldToParty")...),
		ask("Revenue by material group, with shares?",
			"entity=revenue"+inLastYear+" and currency = USD|groupBy=material group|aggregate=sum(amount), share(amount)",
			addShares(items.whereIn(salesCurrency, "USD").sumBy("NetAmount", "MaterialGroup"), "NetAmount"),
			"MaterialGroup", "sum(NetAmount)", "share(NetAmount)"),
		askRatio("The average selling price of a pump?",
			"entity=revenue items"+inLastYear+" and material = TG12 and currency = EUR"+
				"|aggregate=sum(amount)/sum(quantity)",
			"sum(NetAmount)/sum(BillingQuantity)", pumps.sum("NetAmount"), pumps.sum("BillingQuantity")),
		ask("Our margin by material group?",
			"entity=revenue"+inLastYear+" and currency = EUR|groupBy=material group|aggregate=sum(margin)",
			items.whereIn(salesCurrency, "EUR").negateWhere(isCreditMemo, "CostAmount").
				addNumber("Margin", func(row demo.Row) *big.Rat {
					return subtract(parseNumber(row["NetAmount"]), parseNumber(row["CostAmount"]))
				}).sumBy("Margin", "MaterialGroup"), "MaterialGroup", "sum(Margin)"),
		askRatio("What part of the orders was rejected?",
			"entity=sales orders"+inLastYear+"|aggregate=count where (status = rejected) / count",
			"count where (status = rejected)/count",
			countRows(orders.whereIn("OverallSDDocumentRejectionSts", "C")), countRows(orders)),
		ask("Which French customers ordered before, but not in the last 180 days?",
			"entity=customers|filter=country = France and has sales orders and "+
				"has no sales orders where (date in last 180 days)",
			getCustomers().whereIn("Country", "FR").semiJoin(getCountedOrders(), "Customer=SoldToParty").
				antiJoin(recent, "Customer=SoldToParty"), "Customer"),
		ask("How many orders came in on each day of a week?",
			"entity=sales orders|filter=date in "+lastYear+"-03-02.."+lastYear+"-03-08|groupBy=day(date)|aggregate=count",
			getCountedOrders().whereBetween("SalesOrderDate", lastYear+"-03-02", lastYear+"-03-08").
				sumBy("", "SalesOrderDate").copyField("day(SalesOrderDate)", "SalesOrderDate"), "day(SalesOrderDate)",
			"count"),
		ask("Japan's revenue in its last fiscal year?",
			"entity=revenue|filter=company code = 1510 and date in last fiscal year|aggregate=sum(amount)",
			getRevenue().whereIn("CompanyCode", "1510").whereIn("FiscalYear", strconv.Itoa(japaneseYear)).sumBy(netAmount),
			netAmountSum),
		ask("Umsatz je Land im letzten Jahr?",
			"entity=Umsatz|filter=Datum in letztes Jahr|groupBy=Land|aggregate=sum(Betrag)",
			revenue.sumBy(netAmount, "Country", salesCurrency), "Country", netAmountSum),
	}
}

func listFulfilmentQuestions() []question {
	deliveries, quotations := getTable("A_OutbDeliveryHeader"), getTable("A_SalesQuotation")
	invoice := getRevenueItems().whereIn("SalesDocument", "1200").whereIn("SDDocumentCategory", "M")[0]
	delivery, invoiceID := invoice["ReferenceSDDocument"], invoice["BillingDocument"]
	returned := getTable("A_CustomerReturnItem").whereIn("SalesDocumentRjcnReason", "").
		join(getTable("A_CustomerReturn"), "CustomerReturn").wherePrefix("CustomerReturnDate", lastYear)
	return []question{
		ask("What happened to order 1200?", "entity=sales orders|filter=order = 1200|expand=flow", nil).
			expectText(delivery, invoiceID, "payment"),
		ask("Which order does this invoice come from?", "entity=invoices|filter=invoice = "+invoiceID+"|expand=flow", nil).
			expectText("1200", delivery),
		ask("Was this delivery billed?", "entity=deliveries|filter=delivery = "+delivery+"|expand=flow", nil).
			expectText("1200", invoiceID),
		ask("What was shipped but not billed?", "entity=deliveries|filter=not billed",
			deliveries.whereIn("OverallGoodsMovementStatus", "C").whereIn("OverallDelivReltdBillgStatus", "A", "B"),
			"DeliveryDocument"),
		ask("Which orders were shipped but not billed?", "entity=sales orders|filter=status = not billed",
			getTable("A_SalesOrder").semiJoin(getTable("A_OutbDeliveryItem").whereIn("GoodsMovementStatus", "C").
				whereIn("DeliveryRelatedBillingStatus", "A"), "SalesOrder=ReferenceSDDocument"), "SalesOrder"),
		ask("Which deliveries are past their goods issue date?", "entity=deliveries|filter=overdue",
			deliveries.whereIn("OverallGoodsMovementStatus", "A").whereBetween("PlannedGoodsIssueDate", "", yesterday),
			"DeliveryDocument"),
		ask("How many deliveries left late, by shipping point?",
			"entity=deliveries|filter=late|groupBy=shipping point|aggregate=count",
			deliveries.filter(func(row demo.Row) bool { return row["ActualGoodsMovementDate"] > row["PlannedGoodsIssueDate"] }).
				sumBy("", "ShippingPoint"), "ShippingPoint", "count"),
		ask("Which customers have the largest backlog?",
			"entity=backlog|filter=currency = USD|groupBy=customer|aggregate=sum(amount)|top=3",
			getBacklog().whereIn(salesCurrency, "USD").sumBy("OpenAmount", "SoldToParty").
				takeLargest(3, "sum(OpenAmount)", ""), "SoldToParty", "sum(OpenAmount)"),
		ask("Which orders are stuck in the credit check?", "entity=sales orders|filter=status = credit block",
			getTable("A_SalesOrder").whereIn("TotalCreditCheckStatus", "B"), "SalesOrder"),
		ask("What are our open quotations worth?", "entity=quotations|filter=open|aggregate=count, sum(amount)",
			quotations.whereIn("OverallSDProcessStatus", "A").whereBetween("BindingPeriodValidityEndDate", today, "9999").
				sumBy(netAmount, salesCurrency), salesCurrency, "count", netAmountSum),
		askRatio("What part of the quotations became orders?",
			"entity=quotations|aggregate=count where (has sales orders) / count",
			"count where (has sales orders)/count",
			countRows(quotations.semiJoin(getCountedOrders(), "SalesQuotation=ReferenceSDDocument")),
			countRows(quotations)),
		ask("Which product groups come back most?",
			"entity=returns|filter=date in "+lastYear+"|groupBy=material group|aggregate=sum(amount)",
			returned.sumBy("NetAmount", "MaterialGroup", salesCurrency), "MaterialGroup", salesCurrency, "sum(NetAmount)"),
		ask("Which credit memo requests await release?", "entity=credit memo requests|filter=blocked",
			getTable("A_CreditMemoRequest").whereNotIn("HeaderBillingBlockReason", ""), "CreditMemoRequest"),
	}
}

func isCredit(row demo.Row) bool { return row["DebitCreditCode"] == "H" }

func getPostedSupplierInvoices() table {
	return getTable("A_SupplierInvoice").whereIn("SupplierInvoiceStatus", "5").whereIn("ReverseDocument", "")
}

func listProcurementQuestions() []question {
	itemKey, invoiceKey := []string{"PurchaseOrder", "PurchaseOrderItem"}, []string{"SupplierInvoice", "FiscalYear"}
	receipts := getTable("A_MaterialDocumentItem").whereIn("GoodsMovementRefDocType", "B").
		join(getTable("A_MaterialDocumentHeader"), "MaterialDocument", "MaterialDocumentYear")
	invoiceItems := getTable("A_SuplrInvcItemPurOrdRef").semiJoin(getPostedSupplierInvoices(), invoiceKey...)
	dueLines := getTable("A_PurchaseOrderScheduleLine").whereBetween("ScheduleLineDeliveryDate", "", yesterday)
	spend := getSpend().wherePrefix("PurchaseOrderDate", lastYear).whereIn(purchaseCurrency, "EUR")
	orderedInvoice := invoiceItems.whereIn("PurchaseOrder", "4500000100")[0]
	scheduled := receipts.wherePrefix("PostingDate", lastYear).join(getTable("PurchaseOrderScheduleLine"), itemKey...)
	isSupplierCredit := func(row demo.Row) bool { return row["SupplierInvoiceIsCreditMemo"] == "X" }
	return []question{
		ask("Which purchase order items are overdue?", "entity=purchase order items|filter=overdue",
			getOpenPurchaseItems().semiJoin(dueLines, "PurchaseOrder=PurchasingDocument",
				"PurchaseOrderItem=PurchasingDocumentItem"),
			itemKey...),
		ask("What was received but not invoiced?", "entity=purchase order items|filter=received not invoiced",
			getSpend().semiJoin(receipts, itemKey...).antiJoin(invoiceItems, itemKey...), itemKey...),
		ask("Was purchase order 4500000100 received, invoiced and paid?",
			"entity=purchase orders|filter=order = 4500000100|expand=flow", nil).
			expectText(orderedInvoice["ReferenceDocument"], orderedInvoice["SupplierInvoice"], "payment"),
		ask("How much TG11 did we receive from suppliers?",
			"entity=goods receipts|filter=material = TG11 and date in "+lastYear+"|groupBy=plant|aggregate=sum(quantity)",
			receipts.whereIn("Material", "TG11").wherePrefix("PostingDate", lastYear).
				negateWhere(isCredit, "QuantityInBaseUnit").sumBy("QuantityInBaseUnit", "Plant"),
			"Plant", "sum(QuantityInBaseUnit)"),
		ask("What were last month's goods receipts worth?",
			"entity=goods receipts|filter=date in last month|aggregate=sum(amount)",
			receipts.wherePrefix("PostingDate", lastMonth).join(getTable("PurchaseOrderItem"), itemKey...).
				addField("ReceivedValue", func(row demo.Row) string {
					value := divide(multiplyFields(row, "QuantityInEntryUnit", "NetAmount"),
						parseNumber(row["OrderQuantity"]))
					return value.FloatString(getDecimalCount(row[purchaseCurrency]))
				}).negateWhere(isCredit, "ReceivedValue").sumBy("ReceivedValue", purchaseCurrency), "sum(ReceivedValue)"),
		ask("Which order and receipt does this supplier invoice belong to?",
			"entity=supplier invoices|expand=flow|filter=number = "+orderedInvoice["SupplierInvoice"]+
				" and fiscal year = "+orderedInvoice["FiscalYear"], nil).
			expectText("4500000100", orderedInvoice["ReferenceDocument"], "payment"),
		askRatio("What part of the receipts came late?",
			"entity=goods receipts|filter=date in "+lastYear+"|aggregate=count where (late) / count",
			"count where (late)/count",
			countRows(scheduled.filter(func(row demo.Row) bool { return row["PostingDate"] > row["ScheduleLineDeliveryDate"] })),
			countRows(scheduled)),
		ask("Which purchase orders were invoiced without any goods receipt?",
			"entity=purchase orders|filter=has no goods receipts and has supplier invoices",
			getTable("A_PurchaseOrder").antiJoin(receipts, "PurchaseOrder").semiJoin(invoiceItems, "PurchaseOrder"),
			"PurchaseOrder"),
		ask("Euro spend by the supplier's country?",
			"entity=spend|filter=date in "+lastYear+" and currency = EUR|groupBy=country|aggregate=sum(NetValue)",
			spend.sumBy("NetValue", "AddressCountry"), spendSum),
		ask("Which suppliers got no order last year?",
			"entity=suppliers|filter=has no purchase orders where (date in last year)",
			getSuppliers().antiJoin(getCountedPurchaseOrders().wherePrefix("PurchaseOrderDate", lastYear), "Supplier"),
			"Supplier"),
		ask("What did Northgate invoice us?",
			"entity=supplier invoices|filter=supplier = Northgate and date in "+lastYear+"|aggregate=sum(amount)",
			getPostedSupplierInvoices().whereIn("InvoicingParty", "17300001").wherePrefix("PostingDate", lastYear).
				negateWhere(isSupplierCredit, "InvoiceGrossAmount").sumBy("InvoiceGrossAmount"), "sum(InvoiceGrossAmount)"),
		ask("Which supplier invoices are parked?", "entity=supplier invoices|filter=status = parked",
			getTable("A_SupplierInvoice").whereIn("SupplierInvoiceStatus", "A"), invoiceKey...),
		ask("Which requisitions still need an order?", "entity=requisition items|filter=open",
			getTable("A_PurchaseRequisitionItem").whereIn("PurchasingDocument", "").whereIn("IsDeleted", "").
				whereIn("IsClosed", "").whereNotIn("PurReqnReleaseStatus", "08"), "PurchaseRequisition"),
		ask("Which purchase orders await approval?", "entity=purchase orders|filter=status = in approval",
			getTable("A_PurchaseOrder").whereIn("PurchasingProcessingStatus", "03"), "PurchaseOrder"),
		ask("Which supplier contracts have expired?", "entity=Einkaufskontrakte|filter=abgelaufen",
			getTable("A_PurchaseContract").whereBetween("ValidityEndDate", "", yesterday), "PurchaseContract"),
		ask("Which announced deliveries have not arrived?", "entity=inbound deliveries|filter=overdue",
			getTable("A_InbDeliveryHeader").whereIn("OverallGoodsMovementStatus", "A", "B").
				whereBetween("DeliveryDate", "", yesterday), "DeliveryDocument"),
		ask("What does Northgate charge for TG11?", "entity=info records|filter=supplier = Northgate and material = TG11",
			getTable("A_PurgInfoRecdOrgPlantData").whereIn("Supplier", "17300001").whereIn("Material", "TG11"),
			"NetPriceAmount", "MaterialPriceUnitQty"),
	}
}

// sumByAge returns every bucket, also one that has no items.
func sumByAge(items table) table {
	items = addDueDates(items)
	var buckets table
	last := "9999"
	for i, name := range []string{"not due", "1-30", "31-60", "61-90", "over 90"} {
		first := formatDay(-30 * i)
		if name == "over 90" {
			first = ""
		}
		sum := items.whereBetween("DueDate", first, last).sum(localAmount)
		buckets = append(buckets, demo.Row{"age": name, localAmountSum: sum.FloatString(2)})
		last = formatDay(-30*i - 1)
	}
	return buckets
}

func listOpenItemQuestions() []question {
	cube := getTable("A_OperationalAcctgDocItemCube").whereIn("FinancialAccountType", "D")
	receivables := getReceivables().whereIn("SpecialGLCode", "")
	german := receivables.whereIn("CompanyCode", "1010")
	sent := cube.whereNotIn("BillingDocument", "").
		whereIn("AccountingDocumentCategory", "").
		whereIn("DebitCreditCode", "S")
	withRemainder, others := sent.partition(cube.whereIn("FollowOnDocumentType", "V"),
		"CompanyCode", "FiscalYear=InvoiceReferenceFiscalYear", "AccountingDocument=InvoiceReference")
	paid := others.whereIn("IsCleared", "true").whereIn("IsReversed", "").whereIn("IsReversal", "")
	unpaid := slices.Concat(getReceivables(), withRemainder)
	countPaid := func(invoice demo.Row) string {
		return "entity=invoices|filter=invoice = " + invoice["BillingDocument"] + " and paid|aggregate=count"
	}
	withPayment, withoutPayment := sent.whereIn("IsCleared", "").partition(cube.whereIn("FollowOnDocumentType", "Z"),
		"CompanyCode", "FiscalYear=InvoiceReferenceFiscalYear", "AccountingDocument=InvoiceReference")
	statuses := table{
		{"BillingDocument": paid[0]["BillingDocument"], "PaymentStatus": "paid"},
		{"BillingDocument": withRemainder[0]["BillingDocument"], "PaymentStatus": "partly paid"},
		{"BillingDocument": withPayment[0]["BillingDocument"], "PaymentStatus": "partly paid"},
		{"BillingDocument": withoutPayment[0]["BillingDocument"], "PaymentStatus": "not paid"},
		{"BillingDocument": sent.whereIn("IsReversed", "true")[0]["BillingDocument"], "PaymentStatus": "cancelled"},
	}
	keyDate := lastYear + "-06-30"
	openThen := cube.whereIn("AccountingDocumentCategory", "").whereIn("SpecialGLCode", "").
		whereBetween("PostingDate", "", keyDate).
		filter(func(row demo.Row) bool { return row["ClearingDate"] == "" || row["ClearingDate"] > keyDate })
	byToday := conversion{localAmount, localCurrency, "", findSystemRate}
	return []question{
		ask("Ageing of the German receivables?",
			"entity=receivables|filter=company code = 1010|groupBy=age|aggregate=sum(amount)",
			sumByAge(german), "age", localAmountSum),
		ask("Who owes us most that is overdue?",
			"entity=receivables|filter=overdue and company code = 1010|groupBy=customer|aggregate=sum(amount)|top=3",
			getOverdueItems(german).sumBy(localAmount, "Customer").takeLargest(3, localAmountSum, ""), "Customer",
			localAmountSum),
		askRatio("What part of the receivables is overdue?",
			"entity=receivables|filter=company code = 1010|aggregate=sum(amount) where (overdue) / sum(amount)",
			localAmountSum+" where (overdue)/"+localAmountSum,
			getOverdueItems(german).sum(localAmount), german.sum(localAmount)),
		ask("All receivables in euros?", "entity=receivables|aggregate=sum(amount)|currency=EUR",
			byToday.convert(receivables, "EUR").sumBy(localAmount), localAmountSum),
		ask("What was open at the half-year?",
			"entity=customer line items|filter=date <= "+keyDate+" and (clearing date is empty or clearing date > "+keyDate+")"+
				"|aggregate=sum(amount)", openThen.sumBy(localAmount, localCurrency), localCurrency, localAmountSum),
		ask("What must we pay in the next 14 days?",
			"entity=payables|filter=due date in "+today+".."+formatDay(14)+"|aggregate=sum(amount)",
			addDueDates(getPayables()).whereBetween("DueDate", today, formatDay(14)).sumBy("PayableAmount", localCurrency),
			localCurrency, payableSum),
		ask("Welche Verbindlichkeiten sind überfällig?", "entity=Verbindlichkeiten|filter=überfällig|aggregate=sum(Betrag)",
			getOverdueItems(getPayables()).sumBy("PayableAmount", localCurrency), localCurrency, payableSum),
		ask("Was a paid invoice paid?", countPaid(paid[0]), table{{"count": "1"}}, "count"),
		ask("Was an open invoice paid?", countPaid(sent.whereIn("IsCleared", "")[0]), table{{"count": "0"}}, "count"),
		ask("Was an invoice with a residual item paid?", countPaid(withRemainder[0]), table{{"count": "0"}}, "count"),
		ask(
			"What is the payment status of these invoices?",
			"entity=invoices|fields=payment status|filter=invoice in ("+strings.Join(
				statuses.format("BillingDocument"),
				", ",
			)+")",
			statuses,
			"BillingDocument",
			"PaymentStatus",
		),
		ask("How much is more than 45 days overdue?", "entity=receivables|filter=days overdue > 45|aggregate=sum(amount)",
			addDueDates(receivables).whereBetween("DueDate", "", formatDay(-46)).sumBy(localAmount, localCurrency),
			localCurrency, localAmountSum),
		ask("Was a cancelled invoice paid?", countPaid(sent.whereIn("IsReversed", "true")[0]), table{{"count": "0"}},
			"count"),
		ask("Which of Acme's invoices are unpaid?", "entity=invoices|filter=customer = Acme and unpaid",
			getRevenue().whereIn("SoldToParty", acme).semiJoin(unpaid, "BillingDocument"), "BillingDocument"),
		ask("Which blocked suppliers do we still owe money?", "entity=suppliers|filter=blocked and has payables",
			getBlockedSuppliers().semiJoin(getPayables(), "Supplier"), "Supplier").expectText("blocked"),
		ask("What did customers pay us last month?",
			"entity=incoming payments|filter=date in last month|aggregate=sum(amount)",
			getTable("A_OperationalAcctgDocItemCube").whereIn("AccountingDocumentType", "DZ").
				whereIn("GLAccount", "11001000").
				wherePrefix("PostingDate", lastMonth).copyField("PaidAmount", localAmount).
				sumBy("PaidAmount", localCurrency), localCurrency, "sum(PaidAmount)"),
	}
}

func listLedgerQuestions() []question {
	lines := getLeadingLedger("GLAccountLineItem").whereIn("CompanyCode", "1010")
	postings := lines.whereNotIn("FiscalPeriod", "000")
	income := postings.whereIn("GLAccountType", "P").whereIn("FiscalYear", lastYear)
	sumTravel := func(year string) table {
		return postings.whereIn("GLAccount", "61008000").whereIn("FiscalYear", year).sumBy(localAmount, "CostCenter")
	}
	inGermany := "|filter=company code = 1010 and "
	return []question{
		ask("What was the German profit?", "entity=profit"+inGermany+"fiscal year = "+lastYear+"|aggregate=sum(amount)",
			income.addNegated("Profit", localAmount).sumBy("Profit"), "sum(Profit)"),
		ask("The balance of each account at the end of June?",
			"entity=trial balance"+inGermany+"fiscal year = "+lastYear+" and period <= 6",
			lines.whereIn("FiscalYear", lastYear).whereBetween("FiscalPeriod", "000", "006").
				sumBy(localAmount, "GLAccount"),
			"GLAccount", localAmountSum).expectText("Bank"),
		ask("How much is in the German bank account?",
			"entity=G/L line items"+inGermany+"account = 11001000|aggregate=sum(amount)",
			postings.whereIn("GLAccount", "11001000").sumBy(localAmount), localAmountSum),
		ask("Travel costs by cost centre against the year before?",
			"entity=G/L line items"+inGermany+"account = Travel Expenses and date in "+lastYear+
				"|groupBy=cost center|aggregate=sum(amount)|compare=previous year",
			compareSums(sumTravel(lastYear), sumTravel(previousYear), localAmountSum, "CostCenter"),
			listComparisonColumns(localAmountSum, "CostCenter")...).expectText("Administration"),
		ask("Depreciation in each ledger?",
			"entity=journal entries"+inGermany+"account = 64000000 and ledger in (0L, 2L) and fiscal year = "+lastYear+
				"|aggregate=sum(amount)",
			getTable("A_JournalEntryItemBasic").whereIn("CompanyCode", "1010").whereIn("GLAccount", "64000000").
				whereIn("LedgerFiscalYear", lastYear).sumBy(localAmount, "Ledger"), "Ledger", localAmountSum),
	}
}

func listMasterDataQuestions() []question {
	unrestricted := getTable("A_MatlStkInAcctMod").whereIn("InventoryStockType", "01").
		whereNotIn("InventorySpecialStockType", "E").sumBy(stockQuantity, "Material", "Plant")
	short := getTable("A_ProductSupplyPlanning").join(unrestricted, "Product=Material", "Plant").
		filter(func(row demo.Row) bool {
			return parseNumber(row[stockQuantitySum]).Cmp(parseNumber(row["ReorderThresholdQuantity"])) < 0
		})
	prices := getTable("A_SlsPrcgCndnRecdValidity").join(getTable("A_SlsPrcgConditionRecord"), "ConditionRecord").
		whereIn("ConditionIsDeleted", "").whereBetween("ConditionValidityEndDate", today, "9999-12-31")
	bomItems := getTable("MaterialBOMItem")
	component := bomItems[0]["BillOfMaterialComponent"]
	openWork := getTable("MaintenanceOrder").filter(func(row demo.Row) bool {
		return !strings.Contains(row["SystemStatusText"], "TECO")
	})
	soldRecently := getCountedOrderItems().whereBetween("SalesOrderDate", formatDay(-6), today)
	return []question{
		ask("Which products are below their reorder point?", "entity=reorder points|filter=status = below reorder point",
			short, "Product", "Plant"),
		ask("Which products did nobody order in the last 7 days?",
			"entity=products|filter=has no sales order items where (date in last 7 days)",
			getTable("A_Product").antiJoin(soldRecently, "Product=Material"), "Product"),
		ask("What is the list price of TG12?", "entity=prices|filter=material = TG12 and valid",
			prices.whereIn("Material", "TG12"), "ConditionRecord", "SalesOrganization").expectText("441.6", "EUR"),
		ask("What is a Centrifugal Pump 100 made of?", "entity=BOM|filter=material = Centrifugal Pump 100 and plant = 1010",
			bomItems.whereIn("Material", "TG12").whereIn("Plant", "1010"), "BillOfMaterialComponent",
			"BillOfMaterialItemQuantity"),
		ask("Where is this part used?",
			"entity=Stücklisten|filter=Komponente = "+component+"|groupBy=Material|aggregate=count",
			bomItems.whereIn("BillOfMaterialComponent", component).sumBy("", "Material"), "Material"),
		ask("Which production orders are late?", "entity=Fertigungsaufträge|filter=überfällig",
			getTable("A_ProductionOrder_2").whereIn("OrderIsDelivered", "").
				whereBetween("MfgOrderPlannedEndDate", "", yesterday),
			"ManufacturingOrder"),
		ask("Which maintenance orders are open?", "entity=maintenance orders|filter=open", openWork, "MaintenanceOrder"),
		ask("Which machines break down most?", "entity=maintenance notifications|groupBy=equipment|aggregate=count",
			getTable("MaintenanceNotification").sumBy("", "TechnicalObject"), "TechnicalObject", "count"),
		ask("How many machines has each plant?", "entity=machines|groupBy=plant|aggregate=count",
			table{{"MaintenancePlant": "1010", "count": "12"}, {"MaintenancePlant": "1710", "count": "12"}},
			"MaintenancePlant", "count"),
		ask("Which plants do we have?", "entity=Werke", getTable("A_Plant"), "Plant", "PlantName"),
	}
}
