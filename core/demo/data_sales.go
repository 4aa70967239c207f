package demo

import (
	"strconv"
	"time"
)

const salesOrderCount = 5000

// Values of SAP's status fields.
const (
	notStarted = "A"
	partlyDone = "B"
	complete   = "C"
)

type salesOrder struct {
	number   int
	customer *partner
	ordered  time.Time
	// requested is the customer's date; due is the day of goods issue and billing.
	requested, due time.Time
	items          []salesItem
	// goodsIssued and billed apply to the order's delivery, if it has one.
	goodsIssued, billed                            bool
	creditBlocked, deliveryBlocked, billingBlocked bool
}

type salesItem struct {
	product       *product
	quantity, net int
	// deliveredQuantity is the quantity in a delivery, with or without goods issue.
	deliveredQuantity int
	rejected          bool
}

func (c *company) generateSalesOrders() []*salesOrder {
	random, customers := newRandom(3), c.filterPartners(getCustomerID)
	orders := make([]*salesOrder, salesOrderCount)
	for i := range orders {
		o := &salesOrder{number: i + 1, customer: pickSkewed(random, customers), ordered: c.spreadDate(i, len(orders))}
		o.due = o.ordered.AddDate(0, 0, 3+random.IntN(25))
		rejected, partlyRejected := o.number%41 == 7, o.number%37 == 5
		partlyOverdue := o.number%59 == 13
		count := 1 + random.IntN(3)
		if partlyRejected || partlyOverdue {
			count = max(count, 2)
		}
		for k := range count {
			item := salesItem{product: pickSkewed(random, c.products()), quantity: 1 + random.IntN(40)}
			item.net = item.quantity * o.market().fromCents(item.product.cents*(90+random.IntN(21))/100)
			item.rejected = rejected || partlyRejected && k == 1
			if !item.rejected && !o.due.After(c.today) && !o.isStalled() && (!partlyOverdue || k == 0) {
				item.deliveredQuantity = item.quantity
				o.goodsIssued, o.billed = true, true
			}
			o.items = append(o.items, item)
		}
		o.setRequestedDate()
		if !rejected {
			o.plantFulfilmentCase(c.today)
		}
		orders[i] = o
	}
	return orders
}

// isStalled marks the orders that are never billed, however old they are.
func (o *salesOrder) isStalled() bool { return o.number%53 == 11 }

// setRequestedDate makes one shipment in seven late and one in five early.
func (o *salesOrder) setRequestedDate() {
	o.requested = o.due
	switch {
	case !o.goodsIssued:
	case o.number%7 == 2:
		o.requested = laterDate(o.ordered, o.due.AddDate(0, 0, -1-o.number%6))
	case o.number%5 == 1:
		o.requested = o.due.AddDate(0, 0, 1+o.number%3)
	}
}

// plantFulfilmentCase blocks an undelivered order, or stops it between delivery and billing.
func (o *salesOrder) plantFulfilmentCase(today time.Time) {
	stalledCase := -1
	if o.isStalled() {
		stalledCase = o.number / 53 % 8
	}
	isDue := !o.due.After(today)
	switch {
	case o.billed:
	case stalledCase == 1:
		o.creditBlocked = true
	case stalledCase == 2:
		o.deliveryBlocked = true
	case o.market().code == germanCompanyCode: // it delivers, issues and bills in one step
	case stalledCase == 3 && isDue, !o.isStalled() && !isDue && !o.due.After(today.AddDate(0, 0, 2)):
		o.deliverAllItems()
	case stalledCase == 4 && isDue:
		o.deliverAllItems()
		o.goodsIssued, o.billingBlocked = true, true
	case stalledCase == 5 && isDue && o.items[0].quantity > 1:
		o.items[0].deliveredQuantity = o.items[0].quantity / 2
		o.goodsIssued = true
	}
}

func (o *salesOrder) deliverAllItems() {
	for i, item := range o.items {
		if !item.rejected {
			o.items[i].deliveredQuantity = item.quantity
		}
	}
}

// listDeliveredItems returns the indexes of the items in the order's delivery.
func (o *salesOrder) listDeliveredItems() []int {
	var indexes []int
	for i, item := range o.items {
		if item.deliveredQuantity > 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (o *salesOrder) market() *market { return o.customer.location.market }
func (o *salesOrder) id() string      { return strconv.Itoa(o.number) }

func getProgressStatus(done, total int) string {
	switch done {
	case 0:
		return notStarted
	case total:
		return complete
	}
	return partlyDone
}

// getSalesStatuses follows SAP: a rejected item counts as processed and keeps delivery status A.
func getSalesStatuses(items ...salesItem) (process, delivery, rejection string) {
	var total, delivered, rejected int
	for _, item := range items {
		total += item.quantity
		delivered += item.deliveredQuantity
		if item.rejected {
			rejected += item.quantity
		}
	}
	return getProgressStatus(delivered+rejected, total), getProgressStatus(delivered, total-rejected),
		getProgressStatus(rejected, total)
}

func (o *salesOrder) sumNetAmount() int {
	total := 0
	for _, item := range o.items {
		total += item.net
	}
	return total
}

// buildHeaderRow returns the fields that V2 and V4 share.
func (o *salesOrder) buildHeaderRow() Row {
	m, ordered, quotationID := o.market(), date(o.ordered), o.getQuotationID()
	process, delivery, rejection := getSalesStatuses(o.items...)
	creditStatus := "A" // checked and approved
	if o.creditBlocked {
		creditStatus = "B"
	} else if o.number%19 == 4 {
		creditStatus = "D" // released after a block
	}
	return Row{
		"SalesOrder": o.id(), "SalesOrderType": "OR", "SalesOrganization": m.code, "DistributionChannel": "10",
		"OrganizationDivision": "00", "SoldToParty": o.customer.customer, "CreatedByUser": getUserID(o.number),
		"CreationDate": ordered, "SalesOrderDate": ordered, "PricingDate": ordered,
		"RequestedDeliveryDate": date(o.requested), "LastChangeDateTime": timestamp(o.ordered, o.number),
		"PurchaseOrderByCustomer": "PO-" + strconv.Itoa(10000+o.number*7919%90000),
		"TotalNetAmount":          m.amount(o.sumNetAmount()), "TransactionCurrency": m.currency,
		"OverallSDProcessStatus": process, "OverallDeliveryStatus": delivery, "OverallSDDocumentRejectionSts": rejection,
		"ShippingCondition": "01", "IncotermsClassification": "EXW", "CustomerPaymentTerms": paymentTerms,
		"TotalCreditCheckStatus": creditStatus, "ReferenceSDDocument": quotationID,
		"ReferenceSDDocumentCategory": when(quotationID != "", "B"),
	}
}

func (o *salesOrder) addBlocks(row Row) Row {
	if o.deliveryBlocked {
		row["DeliveryBlockReason"], row["TotalBlockStatus"] = "01", complete
	}
	if o.billingBlocked {
		row["HeaderBillingBlockReason"], row["TotalBlockStatus"] = "02", complete
	}
	return row
}

func (c *company) salesOrderRows() []Row {
	return mapRows(c.salesOrders(), func(o *salesOrder) Row {
		row := o.addBlocks(o.buildHeaderRow())
		row["OverallTotalDeliveryStatus"] = row["OverallDeliveryStatus"]
		if row["OverallSDDocumentRejectionSts"] == complete {
			row["OverallTotalDeliveryStatus"] = complete // nothing remains to be delivered
		}
		return row
	})
}

func (c *company) salesOrderRowsV4() []Row {
	return mapRows(c.salesOrders(), func(o *salesOrder) Row { return o.addBlocks(o.buildHeaderRow()) })
}

// mapSalesItems returns a row for each item: its key, and the fields that fill adds.
func (c *company) mapSalesItems(fill func(Row, *salesOrder, salesItem)) []Row {
	var rows []Row
	for _, o := range c.salesOrders() {
		for i, item := range o.items {
			row := Row{"SalesOrder": o.id(), "SalesOrderItem": itemNumber(i)}
			fill(row, o, item)
			rows = append(rows, dropEmptyFields(row))
		}
	}
	return rows
}

// getConfirmedQuantity is zero for a rejected item and under a credit block.
func (o *salesOrder) getConfirmedQuantity(item salesItem) int {
	if item.rejected || o.creditBlocked {
		return 0
	}
	return item.quantity
}

func (o *salesOrder) fillItemRow(row Row, item salesItem) {
	row["SalesOrderItemCategory"], row["SalesOrderItemText"] = "TAN", item.product.english
	row["RequestedQuantity"], row["RequestedQuantitySAPUnit"] = strconv.Itoa(item.quantity), item.product.unit
	row["ConfdDelivQtyInOrderQtyUnit"] = strconv.Itoa(o.getConfirmedQuantity(item))
	row["OrderQuantitySAPUnit"] = item.product.unit
	row["NetAmount"], row["TransactionCurrency"] = o.market().amount(item.net), o.market().currency
	row["SDProcessStatus"], row["DeliveryStatus"], _ = getSalesStatuses(item)
	row["SalesDocumentRjcnReason"] = when(item.rejected, "70")
}

func (c *company) salesItemRows() []Row {
	return c.mapSalesItems(func(row Row, o *salesOrder, item salesItem) {
		o.fillItemRow(row, item)
		row["Material"], row["MaterialGroup"] = item.product.id, item.product.group
		row["RequestedQuantityUnit"], row["ProductionPlant"] = item.product.unit, o.getPlant()
	})
}

func (c *company) salesItemRowsV4() []Row {
	return c.mapSalesItems(func(row Row, o *salesOrder, item salesItem) {
		o.fillItemRow(row, item)
		row["Product"], row["ProductGroup"] = item.product.id, item.product.group
		row["Plant"], row["RequestedDeliveryDate"] = o.getPlant(), date(o.requested)
		_, _, row["SDDocumentRejectionStatus"] = getSalesStatuses(item)
	})
}

// isIntercompany marks the British orders that the US plant supplies.
func (o *salesOrder) isIntercompany() bool {
	return o.market().code == britishCompanyCode && o.number%11 == 2
}

func (o *salesOrder) getPlant() string {
	if o.isIntercompany() {
		return usCompanyCode
	}
	return o.market().code
}

func fillSalesScheduleRow(row Row, o *salesOrder, item salesItem) {
	confirmed := o.getConfirmedQuantity(item)
	row["ScheduleLine"], row["OrderQuantitySAPUnit"] = "1", item.product.unit
	row["RequestedDeliveryDate"] = date(o.requested)
	row["ConfirmedDeliveryDate"] = when(confirmed > 0, date(o.requested))
	row["ScheduleLineOrderQuantity"] = strconv.Itoa(item.quantity)
	row["ConfdOrderQtyByMatlAvailCheck"] = strconv.Itoa(confirmed)
	row["DeliveredQtyInOrderQtyUnit"] = strconv.Itoa(item.deliveredQuantity)
	row["OpenConfdDelivQtyInOrdQtyUnit"] = strconv.Itoa(confirmed - item.deliveredQuantity)
}

func (c *company) salesScheduleRows() []Row {
	return c.mapSalesItems(func(row Row, o *salesOrder, item salesItem) {
		fillSalesScheduleRow(row, o, item)
		row["OrderQuantityUnit"] = item.product.unit
	})
}

func (c *company) salesScheduleRowsV4() []Row { return c.mapSalesItems(fillSalesScheduleRow) }

func (c *company) salesPartnerRows() []Row {
	var rows []Row
	for _, o := range c.salesOrders() {
		for _, function := range []string{"SP", "SH"} {
			rows = append(rows, Row{"SalesOrder": o.id(), "PartnerFunction": function, "Customer": o.customer.customer})
		}
	}
	return rows
}

func (c *company) salesFlowRows() []Row {
	var rows []Row
	addRow := func(o *salesOrder, document, category string, created time.Time) {
		rows = append(rows, Row{
			"SalesOrder": o.id(), "DocRelationshipUUID": guid(9, len(rows)), "SubsequentDocument": document,
			"SubsequentDocumentCategory": category, "CreationDate": date(created),
		})
	}
	for _, d := range c.deliveries() {
		addRow(d.order, d.id(), "J", d.created)
	}
	for _, b := range c.billingDocuments() {
		addRow(b.order, b.id(), b.kind.category, b.day)
	}
	return rows
}
