package demo

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// supplierInvoice has positive amounts, credit memos included. Its number restarts each fiscal year.
type supplierInvoice struct {
	number int
	order  *purchaseOrder
	day    time.Time
	items  []supplierInvoiceItem

	isCreditMemo, isParked, isBlocked bool
	// isSubsequentDebit marks an invoice that adds value to its items, but no quantity.
	isSubsequentDebit    bool
	reverses, reversedBy *supplierInvoice
}

type supplierInvoiceItem struct {
	index, quantity, net int
}

func (c *company) generateSupplierInvoices() []*supplierInvoice {
	var invoices []*supplierInvoice
	for _, o := range c.purchaseOrders() {
		if !o.invoiced.After(c.today) {
			invoices = append(invoices, o.buildInvoices()...)
		}
	}
	slices.SortStableFunc(invoices, func(a, b *supplierInvoice) int { return a.day.Compare(b.day) })
	numbers := numberRanges{}
	for _, v := range invoices {
		v.number = numbers.takeNumber(numberRange{first: 5105600001, year: v.getFiscalYear()})
	}
	return invoices
}

// buildInvoice returns the invoice for the order's ordinary items, or the credit memo for its returns.
func (o *purchaseOrder) buildInvoice(forReturns bool) *supplierInvoice {
	v := &supplierInvoice{order: o, day: o.invoiced, isCreditMemo: forReturns, isParked: o.hasParkedInvoice()}
	for i, item := range o.items {
		quantity := item.invoicedQuantity
		if v.isParked {
			quantity = item.receivedQuantity
		}
		if quantity > 0 && item.returned == forReturns {
			v.items = append(v.items, supplierInvoiceItem{i, quantity, item.computeNetAmount(quantity)})
		}
	}
	return v
}

func (o *purchaseOrder) buildInvoices() []*supplierInvoice {
	var invoices []*supplierInvoice
	if o.serial%47 == 9 && !o.hasParkedInvoice() {
		wrong, reversal := o.buildInvoice(false), o.buildInvoice(false)
		wrong.reversedBy, reversal.reverses, reversal.isCreditMemo = reversal, wrong, true
		invoices = append(invoices, wrong, reversal)
	}
	final := o.buildInvoice(false)
	final.isBlocked = o.serial%79 == 14
	invoices = append(invoices, final, o.buildInvoice(true))
	if o.serial%67 == 30 && !o.hasParkedInvoice() {
		surcharge := o.buildInvoice(false)
		surcharge.isSubsequentDebit = true
		for i := range surcharge.items {
			surcharge.items[i].net /= 20
		}
		invoices = append(invoices, surcharge)
	}
	return slices.DeleteFunc(invoices, func(v *supplierInvoice) bool { return len(v.items) == 0 })
}

func (v *supplierInvoice) id() string         { return strconv.Itoa(v.number) }
func (v *supplierInvoice) getFiscalYear() int { return v.order.market().getFiscalPeriod(v.day).year }

func (v *supplierInvoice) sumAmounts() (net, tax int) {
	for _, item := range v.items {
		net += item.net
	}
	return net, v.order.market().computeTax(net)
}

func (c *company) supplierInvoiceRows() []Row {
	return mapRows(c.supplierInvoices(), func(v *supplierInvoice) Row {
		m := v.order.market()
		net, tax := v.sumAmounts()
		row := Row{
			"SupplierInvoice": v.id(), "FiscalYear": strconv.Itoa(v.getFiscalYear()), "CompanyCode": m.code,
			"DocumentDate": date(v.day), "PostingDate": date(v.day), "CreationDate": date(v.day),
			"InvoicingParty": v.order.supplier.supplier, "AccountingDocumentType": "RE",
			"SupplierInvoiceIDByInvcgParty": "INV-" + strconv.Itoa(100000+(v.number+v.order.serial)*7919%900000),
			"InvoiceGrossAmount":            m.amount(net + tax), "DocumentCurrency": m.currency,
			"PaymentTerms": paymentTerms, "DueCalculationBaseDate": date(v.day),
			"NetPaymentDays": strconv.Itoa(paymentTermDays), "PaymentBlockingReason": when(v.isBlocked, "A"),
			"SupplierInvoiceStatus": cmp.Or(when(v.isParked, "A"), "5"),
			"IsReversal":            when(v.reverses != nil, "true"), "IsReversed": when(v.reversedBy != nil, "true"),
			"SupplierInvoiceIsCreditMemo": when(v.isCreditMemo, "X"),
		}
		if other := cmp.Or(v.reverses, v.reversedBy); other != nil {
			row["ReverseDocument"], row["ReverseDocumentFiscalYear"] = other.id(), row["FiscalYear"]
		}
		return row
	})
}

func (c *company) supplierInvoiceItemRows() []Row {
	var rows []Row
	for _, v := range c.supplierInvoices() {
		o, receipts := v.order, c.goodsReceipts()[v.order]
		for i, line := range v.items {
			item := o.items[line.index]
			row := Row{
				"SupplierInvoice": v.id(), "FiscalYear": strconv.Itoa(v.getFiscalYear()),
				"SupplierInvoiceItem": strconv.Itoa(i + 1), "PurchaseOrder": o.id(),
				"PurchaseOrderItem": itemNumber(line.index), "Plant": o.market().code,
				"SupplierInvoiceItemAmount": o.market().amount(line.net), "DocumentCurrency": o.market().currency,
				"QuantityInPurchaseOrderUnit": strconv.Itoa(line.quantity), "PurchaseOrderQuantityUnit": item.orderUnit,
				"PurchaseOrderQtyUnitSAPCode": item.orderUnit, "IsSubsequentDebitCredit": when(v.isSubsequentDebit, "X"),
			}
			if item.receivedQuantity > 0 {
				receipt := receipts[len(receipts)-1]
				index := slices.IndexFunc(receipt.items, func(received movementItem) bool {
					return received.references["PurchaseOrderItem"] == row["PurchaseOrderItem"]
				})
				row["ReferenceDocument"], row["ReferenceDocumentFiscalYear"] = receipt.id(), receipt.year()
				row["ReferenceDocumentItem"] = strconv.Itoa(index + 1)
			}
			rows = append(rows, dropEmptyFields(row))
		}
	}
	return rows
}
