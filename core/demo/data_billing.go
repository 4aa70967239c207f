package demo

import (
	"slices"
	"strconv"
	"time"
)

// billingKind is a billing type with its two categories and its number range.
type billingKind struct {
	documentType string
	// category is SDDocumentCategory, and billingCategory is BillingDocumentCategory.
	category, billingCategory string
	firstNumber               int
	// sign is that of the receivable; a pro forma invoice has none.
	sign int
}

var (
	invoice                = billingKind{"F2", "M", "L", 90000001, 1}
	invoiceCancellation    = billingKind{"S1", "N", "L", 90000001, -1}
	creditMemo             = billingKind{"G2", "O", "A", 90000001, -1}
	creditMemoCancellation = billingKind{"S2", "S", "A", 90000001, 1}
	proFormaInvoice        = billingKind{"F5", "U", "B", 90000001, 0}
	debitMemo              = billingKind{"L2", "P", "A", 91000001, 1}
	// The classic down payment request has the SDDocumentCategory of an invoice.
	classicDownPaymentRequest = billingKind{"FAZ", "M", "P", 92000001, 1}
	downPaymentRequest        = billingKind{"DPR", "DPRQ", "P", 92000001, 1}
	downPaymentCancellation   = billingKind{"DPC", "DPCC", "P", 92000001, -1}
	intercompanyInvoice       = billingKind{"IV", "5", "I", 93000001, 1}
	intercompanyCreditMemo    = billingKind{"IG", "6", "I", 93000001, -1}
	intercompanyProForma      = billingKind{"IVPF", "ICPF", "I", 93000001, 0}
)

func (k billingKind) isDownPayment() bool  { return k.billingCategory == "P" }
func (k billingKind) isIntercompany() bool { return k.billingCategory == "I" }

// billingDocument has positive amounts whatever its kind, as in SAP.
type billingDocument struct {
	number, accountingDocument int
	kind                       billingKind
	order                      *salesOrder
	delivery                   *delivery
	// company issues the document to payer, in the currency of the order.
	company *market
	payer   *partner
	day     time.Time
	items   []int // indexes into order.items
	// percent is the billed share of the items' value.
	percent   int
	cancelled bool
	cancels   *billingDocument
	// settledWith is the invoice whose payment also clears this document.
	settledWith *billingDocument
}

// orderBilling collects the billing documents of one order.
type orderBilling struct {
	order     *salesOrder
	delivery  *delivery
	documents []*billingDocument
}

func (ob *orderBilling) addDocument(kind billingKind, day time.Time, items []int, percent int) *billingDocument {
	b := &billingDocument{
		kind: kind, order: ob.order, delivery: ob.delivery, company: ob.order.market(), payer: ob.order.customer,
		day: day, items: items, percent: percent,
	}
	ob.documents = append(ob.documents, b)
	return b
}

func (ob *orderBilling) cancelDocument(b *billingDocument, kind billingKind) {
	b.cancelled = true
	ob.addDocument(kind, b.day, b.items, b.percent).cancels = b
}

// addDownPaymentRequest requests 30% of the first item. It returns nil if no request stays valid.
func (ob *orderBilling) addDownPaymentRequest() *billingDocument {
	o := ob.order
	if o.items[0].rejected || o.number%97 != 20 && (!o.isStalled() || o.number/53%8 < 6) {
		return nil
	}
	if o.number%3 == 0 {
		return ob.addDocument(classicDownPaymentRequest, o.ordered, []int{0}, 30)
	}
	request := ob.addDocument(downPaymentRequest, o.ordered, []int{0}, 30)
	if o.number%5 == 2 {
		ob.cancelDocument(request, downPaymentCancellation)
		return nil
	}
	return request
}

func (ob *orderBilling) addInvoice(today time.Time) *billingDocument {
	o, items := ob.order, ob.delivery.items
	if o.number%31 == 3 {
		ob.addDocument(proFormaInvoice, o.ordered, items, 100)
	}
	if o.number%29 == 4 {
		ob.cancelDocument(ob.addDocument(invoice, o.due, items, 100), invoiceCancellation)
	}
	final := ob.addDocument(invoice, o.due, items, 100)
	memoDay := o.due.AddDate(0, 0, 2)
	if memoDay.After(today) {
		return final
	}
	if o.number%23 == 6 {
		memo := ob.addDocument(creditMemo, memoDay, items[:1], 100)
		memo.settledWith = final
		if o.number%10 == 9 {
			ob.cancelDocument(memo, creditMemoCancellation)
		}
	}
	if o.number%43 == 8 && o.market().code != germanCompanyCode {
		ob.addDocument(debitMemo, memoDay, items[:1], 10)
	}
	return final
}

// addIntercompanyDocuments bills the British affiliate at 70% of the sales price.
func (ob *orderBilling) addIntercompanyDocuments(supplying *market, affiliate *partner) {
	o, items, first := ob.order, ob.delivery.items, len(ob.documents)
	ob.addDocument(intercompanyProForma, o.due, items, 70)
	final := ob.addDocument(intercompanyInvoice, o.due, items, 70)
	if o.number%4 == 1 {
		ob.addDocument(intercompanyCreditMemo, o.due, items[:1], 10).settledWith = final
	}
	for _, b := range ob.documents[first:] {
		b.company, b.payer = supplying, affiliate
	}
}

func (c *company) generateBillingDocuments() []*billingDocument {
	deliveryByOrder := map[*salesOrder]*delivery{}
	for _, d := range c.deliveries() {
		deliveryByOrder[d.order] = d
	}
	affiliate := findAffiliate(c.partners())
	var documents []*billingDocument
	for _, o := range c.salesOrders() {
		ob := orderBilling{order: o, delivery: deliveryByOrder[o]}
		request := ob.addDownPaymentRequest()
		if o.billed {
			final := ob.addInvoice(c.today)
			if request != nil {
				request.settledWith = final
			}
			if o.isIntercompany() {
				ob.addIntercompanyDocuments(markets[0], affiliate)
			}
		}
		documents = append(documents, ob.documents...)
	}
	slices.SortStableFunc(documents, func(a, b *billingDocument) int { return a.day.Compare(b.day) })
	numbers := numberRanges{}
	for _, b := range documents {
		b.number = numbers.takeNumber(numberRange{first: b.kind.firstNumber})
		if b.kind.sign != 0 {
			b.accountingDocument = numbers.takeNumber(b.company.getNumberRange(9400000001, b.day))
		}
	}
	return documents
}

func (b *billingDocument) id() string { return strconv.Itoa(b.number) }

func (b *billingDocument) getItemAmounts(index int) (net, tax int) {
	net = b.order.items[index].net * b.percent / 100
	if b.kind.isIntercompany() {
		return net, 0 // an export
	}
	return net, b.company.computeTax(net)
}

func (b *billingDocument) sumAmounts() (net, tax int) {
	for _, index := range b.items {
		itemNet, itemTax := b.getItemAmounts(index)
		net, tax = net+itemNet, tax+itemTax
	}
	return net, tax
}

func (c *company) billingRows() []Row {
	return mapRows(c.billingDocuments(), func(b *billingDocument) Row {
		m := b.order.market()
		net, tax := b.sumAmounts()
		row := Row{
			"BillingDocument": b.id(), "SDDocumentCategory": b.kind.category, "BillingDocumentType": b.kind.documentType,
			"BillingDocumentCategory": b.kind.billingCategory, "BillingDocumentDate": date(b.day),
			"CreationDate": date(b.day), "LastChangeDateTime": timestamp(b.day, b.number),
			"SalesOrganization": b.company.code, "CompanyCode": b.company.code, "DistributionChannel": "10",
			"Division": "00", "SoldToParty": b.payer.customer, "PayerParty": b.payer.customer,
			"Country": b.payer.location.country, "TransactionCurrency": m.currency, "CustomerPaymentTerms": paymentTerms,
			"TotalNetAmount": m.amount(net), "TaxAmount": m.amount(tax), "TotalGrossAmount": m.amount(net + tax),
			"BillingDocumentIsCancelled": when(b.cancelled, "true"), "OverallSDProcessStatus": complete,
			"OverallBillingStatus": notStarted, "AccountingTransferStatus": "D",
		}
		if b.accountingDocument != 0 {
			row["FiscalYear"] = strconv.Itoa(b.company.getFiscalPeriod(b.day).year)
			row["AccountingDocument"], row["AccountingPostingStatus"] = strconv.Itoa(b.accountingDocument), complete
			row["AccountingTransferStatus"], row["OverallBillingStatus"] = complete, complete
		}
		if b.cancels != nil {
			row["CancelledBillingDocument"] = b.cancels.id()
		}
		return row
	})
}

func (c *company) billingItemRows() []Row {
	var rows []Row
	for _, b := range c.billingDocuments() {
		for i, index := range b.items {
			item, m := b.order.items[index], b.order.market()
			net, tax := b.getItemAmounts(index)
			quantity := strconv.Itoa(item.quantity)
			row := Row{
				"BillingDocument": b.id(), "BillingDocumentItem": itemNumber(i), "CreationDate": date(b.day),
				"Material": item.product.id, "MaterialGroup": item.product.group, "Plant": b.order.getPlant(),
				"BillingDocumentItemText": item.product.english, "BillingQuantity": quantity,
				"BillingQuantityUnit": item.product.unit, "BillingQuantityInBaseUnit": quantity,
				"BaseUnit":  item.product.unit,
				"NetAmount": m.amount(net), "TaxAmount": m.amount(tax), "TransactionCurrency": m.currency,
				"CostAmount":    m.amount(item.quantity * m.fromCents(item.product.getCost()) * b.percent / 100),
				"SalesDocument": b.order.id(), "SalesDocumentItem": itemNumber(index),
				"ReferenceSDDocument": b.order.id(), "ReferenceSDDocumentItem": itemNumber(index),
			}
			if b.kind.billingCategory == invoice.billingCategory || b.kind.isIntercompany() {
				row["ReferenceSDDocument"], row["ReferenceSDDocumentItem"] = b.delivery.id(), itemNumber(i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}
