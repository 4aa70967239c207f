package business_test

import (
	"math/big"
	"slices"
	"strconv"
	"sync"
	"time"

	"syrup/core/demo"
)

// This file states the counting rules of docs/glossary.md a second time, over the demo's rows.

const (
	acme             = "17100001"
	netAmount        = "TotalNetAmount"
	netAmountSum     = "sum(TotalNetAmount)"
	salesCurrency    = "TransactionCurrency"
	purchaseCurrency = "DocumentCurrency"
	localAmount      = "AmountInCompanyCodeCurrency"
	localAmountSum   = "sum(AmountInCompanyCodeCurrency)"
	localCurrency    = "CompanyCodeCurrency"
	payableSum       = "sum(PayableAmount)"
	spendSum         = "sum(NetValue)"
	stockQuantity    = "MatlWrhsStkQtyInMatlBaseUnit"
	stockQuantitySum = "sum(MatlWrhsStkQtyInMatlBaseUnit)"
)

var (
	today        = formatDay(0)
	yesterday    = formatDay(-1)
	lastYear     = strconv.Itoa(now.Year() - 1)
	previousYear = strconv.Itoa(now.Year() - 2)
	lastMonth    = now.AddDate(0, 0, -now.Day()).Format("2006-01")
)

func formatDay(offset int) string { return now.AddDate(0, 0, offset).Format(time.DateOnly) }

func isCreditMemo(row demo.Row) bool {
	return row["SDDocumentCategory"] == "O" || row["SDDocumentCategory"] == "6"
}

func keepRevenue(rows table) table {
	return rows.whereIn("SDDocumentCategory", "M", "P", "5", "O", "6").
		whereNotIn("BillingDocumentIsCancelled", "true").whereNotIn("BillingDocumentCategory", "P")
}

var getRevenue = sync.OnceValue(func() table {
	return keepRevenue(getTable("A_BillingDocument")).negateWhere(isCreditMemo, netAmount)
})

var getRevenueItems = sync.OnceValue(func() table {
	items := getTable("A_BillingDocumentItem").join(getTable("A_BillingDocument"), "BillingDocument")
	return keepRevenue(items).negateWhere(isCreditMemo, "NetAmount", "BillingQuantity")
})

func getRevenueOf(period string) table {
	return getRevenue().wherePrefix("BillingDocumentDate", period)
}

func getCountedOrders() table {
	return getTable("A_SalesOrder").whereNotIn("OverallSDDocumentRejectionSts", "C")
}

var getCountedOrderItems = sync.OnceValue(func() table {
	return getTable("A_SalesOrderItem").whereIn("SalesDocumentRjcnReason", "").
		join(getTable("A_SalesOrder"), "SalesOrder")
})

func getOverdueOrders() table {
	return getCountedOrders().whereIn("OverallDeliveryStatus", "A", "B").
		whereBetween("RequestedDeliveryDate", "", yesterday)
}

// getBacklog values the undelivered quantity of each item at the item's price.
func getBacklog() table {
	items := getCountedOrderItems().whereIn("DeliveryStatus", "A", "B").
		join(getTable("A_SalesOrderScheduleLine"), "SalesOrder", "SalesOrderItem")
	return items.addNumber("OpenAmount", func(row demo.Row) *big.Rat {
		open := subtract(parseNumber(row["RequestedQuantity"]), parseNumber(row["DeliveredQtyInOrderQtyUnit"]))
		return divide(open.Mul(open, parseNumber(row["NetAmount"])), parseNumber(row["RequestedQuantity"]))
	})
}

func getCountedPurchaseOrders() table {
	return getTable("A_PurchaseOrder").whereNotIn("PurchasingProcessingStatus", "08").
		whereNotIn("PurchasingCompletenessStatus", "true")
}

var getSpend = sync.OnceValue(func() table {
	orders := getCountedPurchaseOrders()
	items := getTable("A_PurchaseOrderItem").whereNotIn("PurchasingDocumentDeletionCode", "L").
		semiJoin(orders, "PurchaseOrder").join(orders, "PurchaseOrder")
	items = items.addNumber("NetValue", func(row demo.Row) *big.Rat {
		return divide(multiplyFields(row, "OrderQuantity", "NetPriceAmount", "OrderPriceUnitToOrderUnitNmrtr"),
			multiplyFields(row, "NetPriceQuantity", "OrdPriceUnitToOrderUnitDnmntr"))
	})
	return items.negateWhere(func(row demo.Row) bool { return row["IsReturnsItem"] == "true" }, "NetValue")
})

func getOpenPurchaseItems() table {
	return getSpend().filter(func(row demo.Row) bool {
		if row["GoodsReceiptIsExpected"] == "true" {
			return row["IsCompletelyDelivered"] != "true"
		}
		return row["IsFinallyInvoiced"] != "true"
	})
}

func getOpenItems(accountType string) table {
	return getTable("A_OperationalAcctgDocItemCube").whereIn("FinancialAccountType", accountType).
		whereIn("ClearingDate", "").whereIn("AccountingDocumentCategory", "")
}

func getReceivables() table { return getOpenItems("D") }

func getPayables() table {
	return getOpenItems("K").addNegated("PayableAmount", localAmount)
}

func getLeadingLedger(set string) table { return getTable(set).whereIn("Ledger", "0L") }

// getPartners returns each business partner with its address.
var getPartners = sync.OnceValue(func() table {
	return getTable("A_BusinessPartner").join(getTable("A_BusinessPartnerAddress"), "BusinessPartner")
})

func getCustomers() table { return getPartners().whereNotIn("Customer", "") }
func getSuppliers() table { return getPartners().whereNotIn("Supplier", "") }

func getBlockedSuppliers() table {
	return getSuppliers().join(getTable("A_Supplier"), "Supplier").filter(func(row demo.Row) bool {
		return slices.ContainsFunc([]string{
			"BusinessPartnerIsBlocked", "PurchasingIsBlocked", "PostingIsBlocked", "PaymentIsBlockedForSupplier",
		}, func(field string) bool { return row[field] == "true" })
	})
}

// getValuedStock leaves out a supplier's consignment stock, which the company does not own.
func getValuedStock() table {
	stock := getTable("A_MatlStkInAcctMod").whereNotIn("InventorySpecialStockType", "K").
		join(getTable("A_ProductValuation"), "Material=Product", "Plant=ValuationArea")
	return stock.addField("StockValue", func(row demo.Row) string {
		price := "MovingAveragePrice"
		if row["InventoryValuationProcedure"] == "S" {
			price = "StandardPrice"
		}
		return divide(multiplyFields(row, stockQuantity, price), parseNumber(row["PriceUnitQty"])).FloatString(2)
	})
}

// findSystemRate returns the units of target that one unit of source buys on day, by SAP's rates of type M.
func findSystemRate(source, target, day string) *big.Rat {
	var newest demo.Row
	for _, row := range getActiveRates()[source+target] {
		if row["ExchangeRateEffectiveDateFoEd"] <= day {
			newest = row
		}
	}
	rate := parseNumber(newest["AbsoluteExchangeRate"])
	if newest["ExchRateIsIndirectQuotation"] == "X" {
		rate.Inv(rate)
	}
	rate.Mul(rate, parseNumber(newest["NumberOfTargetCurrencyUnits"]))
	return divide(rate, parseNumber(newest["NumberOfSourceCurrencyUnits"]))
}

// getActiveRates returns the rates of each pair, oldest first.
var getActiveRates = sync.OnceValue(func() map[string]table {
	byPair := map[string]table{}
	for _, row := range getTable("C_CurrencyExchangeRate").whereIn("ExchangeRateType", "M") {
		if pair := row["SourceCurrency"] + row["TargetCurrency"]; row["IsActiveEntity"] == "true" {
			byPair[pair] = append(byPair[pair], row)
		}
	}
	return byPair
})

func getDecimalCount(currency string) int {
	if currency == "JPY" {
		return 0
	}
	return 2
}

// conversion converts the amount of each row at the date in dateField, or today if that is empty.
type conversion struct {
	amountField, currencyField, dateField string
	findRate                              func(source, target, day string) *big.Rat
}

func (c conversion) convert(rows table, target string) table {
	converted := rows.addField(c.amountField, func(row demo.Row) string {
		amount, day := parseNumber(row[c.amountField]), today
		if c.dateField != "" {
			day = row[c.dateField]
		}
		if row[c.currencyField] != target {
			amount.Mul(amount, c.findRate(row[c.currencyField], target, day))
		}
		return amount.FloatString(getDecimalCount(target))
	})
	return converted.addField(c.currencyField, func(demo.Row) string { return target })
}

var revenueConversion = conversion{netAmount, salesCurrency, "BillingDocumentDate", findSystemRate}

// compareSums adds the columns of compare to groups. A group that one period lacks counts as 0 there.
func compareSums(current, previous table, column string, keys ...string) table {
	previous = previous.copyField(column+" previous", column).addField(column, func(demo.Row) string { return "0" })
	groups := slices.Concat(current.join(previous, keys...), previous.antiJoin(current, keys...))
	groups = groups.addNumber(column+" previous", func(row demo.Row) *big.Rat {
		return parseNumber(row[column+" previous"])
	})
	groups = groups.addNumber(column+" change", func(row demo.Row) *big.Rat {
		return subtract(parseNumber(row[column]), parseNumber(row[column+" previous"]))
	})
	return groups.addField(column+" change %", func(row demo.Row) string {
		base := parseNumber(row[column+" previous"])
		return formatPercent(parseNumber(row[column+" change"]), base.Abs(base))
	})
}

func listComparisonColumns(column string, keys ...string) []string {
	return append(slices.Clone(keys), column, column+" previous", column+" change", column+" change %")
}

func countRows(rows table) *big.Rat { return big.NewRat(int64(len(rows)), 1) }

// addDueDates gives a partial payment the due date of its invoice, and every other item its own.
func addDueDates(items table) table {
	invoices := getTable("A_OperationalAcctgDocItemCube").whereNotIn("NetDueDate", "").whereIn("InvoiceReference", "").
		copyField("InvoiceDueDate", "NetDueDate")
	items = items.join(invoices.sumBy("", "CompanyCode", "FiscalYear", "AccountingDocument", "InvoiceDueDate"),
		"CompanyCode", "InvoiceReferenceFiscalYear=FiscalYear", "InvoiceReference=AccountingDocument")
	return items.addField("DueDate", func(row demo.Row) string {
		if row["FollowOnDocumentType"] == "Z" {
			return row["InvoiceDueDate"]
		}
		return row["NetDueDate"]
	})
}

func getOverdueItems(items table) table {
	return addDueDates(items).whereBetween("DueDate", "", yesterday)
}
