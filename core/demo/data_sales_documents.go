package demo

import (
	"strconv"
	"time"
)

// salesDocument is a quotation, a return or a credit memo request. Their services differ only in field names.
type salesDocument struct {
	id       string
	customer *partner
	day      time.Time
	items    []salesItem
	// reference is the invoice that a return or a credit memo request refers to.
	reference        string
	isDone, rejected bool
}

// getQuotationID is empty for the seven orders in eight that have no quotation.
func (o *salesOrder) getQuotationID() string {
	return when(o.number%8 == 3, strconv.Itoa(20000001+o.number/8))
}

// listQuotations returns the quotations that became orders, and others that are open, expired or rejected.
func (c *company) listQuotations() []salesDocument {
	var documents []salesDocument
	for _, o := range c.salesOrders() {
		d := salesDocument{customer: o.customer, day: laterDate(c.firstDay, o.ordered.AddDate(0, 0, -6)), items: o.items}
		switch {
		case o.getQuotationID() != "":
			d.id, d.isDone = o.getQuotationID(), true
		case o.number%16 == 6:
			d.id, d.items, d.rejected = strconv.Itoa(21000001+o.number/16), o.items[:1], o.number%3 == 0
		default:
			continue
		}
		documents = append(documents, d)
	}
	return documents
}

// listCreditRequests returns the returns or the credit memo requests. Each credit memo follows one of the two.
func (c *company) listCreditRequests(forReturns bool) []salesDocument {
	firstNumber := 70000001
	if forReturns {
		firstNumber = 60000001
	}
	var documents []salesDocument
	for _, b := range c.billingDocuments() {
		if (b.order.number%2 == 0) != forReturns {
			continue
		}
		d := salesDocument{
			id: strconv.Itoa(firstNumber + len(documents)), customer: b.payer, day: b.day,
			items: []salesItem{b.order.items[b.items[0]]},
		}
		switch {
		case b.kind == creditMemo:
			d.reference, d.isDone = b.settledWith.id(), !b.cancelled
		case b.kind == invoice && !b.cancelled && b.order.number%151 == 50:
			d.reference, d.rejected = b.id(), b.order.number%3 == 0
		default:
			continue
		}
		documents = append(documents, d)
	}
	return documents
}

func (d salesDocument) getStatus() string {
	if d.isDone || d.rejected {
		return complete
	}
	return notStarted
}

// buildHeaderRow names the fields after kind, such as SalesQuotation.
func (d salesDocument) buildHeaderRow(kind, documentType string) Row {
	m, total := d.customer.location.market, 0
	for _, item := range d.items {
		total += item.net
	}
	row := Row{
		kind: d.id, kind + "Type": documentType, kind + "Date": date(d.day), "CreationDate": date(d.day),
		"SalesOrganization": m.code, "SoldToParty": d.customer.customer,
		"TotalNetAmount": m.amount(total), "TransactionCurrency": m.currency,
		"ReferenceSDDocument": d.reference, "ReferenceSDDocumentCategory": when(d.reference != "", invoice.category),
		"OverallSDProcessStatus": d.getStatus(), "OverallSDDocumentRejectionSts": notStarted,
	}
	if d.rejected {
		row["OverallSDDocumentRejectionSts"] = complete
	}
	return row
}

func buildSalesDocumentItemRows(documents []salesDocument, kind string, unitFields ...string) []Row {
	var rows []Row
	for _, d := range documents {
		m := d.customer.location.market
		for i, item := range d.items {
			row := Row{
				kind: d.id, kind + "Item": itemNumber(i), kind + "ItemText": item.product.english,
				"Material": item.product.id, "MaterialGroup": item.product.group,
				"RequestedQuantity": strconv.Itoa(item.quantity), "RequestedQuantityUnit": item.product.unit,
				"NetAmount": m.amount(item.net), "TransactionCurrency": m.currency, "SDProcessStatus": d.getStatus(),
				"SalesDocumentRjcnReason": when(d.rejected, "70"), "ReferenceSDDocument": d.reference,
			}
			for _, field := range unitFields {
				row[field] = item.product.unit
			}
			rows = append(rows, dropEmptyFields(row))
		}
	}
	return rows
}

func (c *company) quotationRows() []Row {
	return mapRows(c.listQuotations(), func(d salesDocument) Row {
		row := d.buildHeaderRow("SalesQuotation", "QT")
		row["BindingPeriodValidityStartDate"] = date(d.day)
		row["BindingPeriodValidityEndDate"] = date(d.day.AddDate(0, 0, 60))
		return row
	})
}

func (c *company) quotationItemRows() []Row {
	return buildSalesDocumentItemRows(c.listQuotations(), "SalesQuotation", "RequestedQuantitySAPUnit")
}

func (c *company) returnRows() []Row {
	return mapRows(c.listCreditRequests(true), func(d salesDocument) Row {
		row := d.buildHeaderRow("CustomerReturn", "CBAR")
		row["SDDocumentReason"] = "10" + strconv.Itoa(1+d.customer.serial%3)
		return row
	})
}

func (c *company) returnItemRows() []Row {
	return buildSalesDocumentItemRows(c.listCreditRequests(true), "CustomerReturn")
}

func (c *company) creditRequestRows() []Row {
	return mapRows(c.listCreditRequests(false), func(d salesDocument) Row {
		row := d.buildHeaderRow("CreditMemoRequest", "CR")
		row["HeaderBillingBlockReason"] = when(d.getStatus() == notStarted, "08")
		return row
	})
}

func (c *company) creditRequestItemRows() []Row {
	return buildSalesDocumentItemRows(c.listCreditRequests(false), "CreditMemoRequest", "RequestedQuantitySAPUnit")
}

// buildPriceRows returns the condition records and their validities: for each product and sales organisation
// a former and a current list price, and for some a deleted record that is still within its validity.
func (c *company) buildPriceRows() (records, validities []Row) {
	changeDay := c.today.AddDate(-1, 0, 0)
	for _, m := range markets {
		for _, p := range c.products() {
			addPrice := func(percent int, first time.Time, last string) Row {
				id := padDigits(strconv.Itoa(len(records)+1), 10)
				validities = append(validities, Row{
					"ConditionRecord": id, "ConditionType": "PPR0", "ConditionValidityStartDate": date(first),
					"ConditionValidityEndDate": last, "Material": p.id, "SalesOrganization": m.code,
				})
				records = append(records, Row{
					"ConditionRecord": id, "ConditionType": "PPR0", "ConditionQuantity": "1",
					"ConditionQuantityUnit":  p.unit,
					"ConditionRateValue":     m.amount(m.fromCents(p.cents * percent / 100)),
					"ConditionRateValueUnit": m.currency,
				})
				return records[len(records)-1]
			}
			addPrice(96, c.firstDay, date(changeDay.AddDate(0, 0, -1)))
			addPrice(100, changeDay, endOfTime)
			if p.serial%10 == 2 {
				addPrice(10, changeDay, endOfTime)["ConditionIsDeleted"] = "true"
			}
		}
	}
	return records, validities
}

func (c *company) priceRecordRows() []Row {
	records, _ := c.buildPriceRows()
	return records
}

func (c *company) priceValidityRows() []Row {
	_, validities := c.buildPriceRows()
	return validities
}
