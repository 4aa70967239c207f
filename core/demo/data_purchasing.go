package demo

import (
	"strconv"
	"time"
)

const purchaseOrderCount = 2000

// Values of PurchasingProcessingStatus.
const (
	purchaseActive     = "02"
	purchaseInApproval = "03"
	purchaseApproved   = "05"
	purchaseRejected   = "08"
)

type purchaseOrder struct {
	serial       int
	supplier     *partner
	ordered, due time.Time
	// received and invoiced are the posting dates of the goods receipt and the invoice.
	received, invoiced time.Time
	status             string
	held               bool
	items              []purchaseItem
}

type purchaseItem struct {
	product   *product
	quantity  int
	orderUnit string
	// price is for priceQuantity of the product's units. An order unit holds
	// numerator/denominator of those.
	price, priceQuantity   int
	numerator, denominator int
	// receivedQuantity and invoicedQuantity are in the order unit.
	receivedQuantity, invoicedQuantity int
	deleted, returned                  bool
	expectsReceipt, finallyInvoiced    bool
}

func (item purchaseItem) toBaseQuantity(quantity int) int {
	return quantity * item.numerator / item.denominator
}

// computeNetAmount is exact for the order quantity, which is generated so that nothing needs rounding.
func (item purchaseItem) computeNetAmount(quantity int) int {
	return quantity * item.numerator * item.price / (item.denominator * item.priceQuantity)
}

func (item purchaseItem) isDelivered() bool { return item.receivedQuantity == item.quantity }

func (c *company) generatePurchaseOrders() []*purchaseOrder {
	random, suppliers := newRandom(4), c.filterPartners(getSupplierID)
	orders := make([]*purchaseOrder, purchaseOrderCount)
	itemSerial := 0
	for i := range orders {
		o := &purchaseOrder{
			serial: i + 1, supplier: pickSkewed(random, suppliers), ordered: c.spreadDate(i, len(orders)),
			status: purchaseApproved,
		}
		o.due = o.ordered.AddDate(0, 0, 7+random.IntN(30))
		o.received = earlierDate(c.today, o.due.AddDate(0, 0, o.serial*5%9-5))
		o.invoiced = o.received.AddDate(0, 0, 2+o.serial%9)
		switch {
		case o.due.After(c.today) && i%4 == 0:
			o.status = purchaseInApproval
		case i%151 == 75:
			o.status = purchaseRejected
		case i%151 == 33:
			o.status, o.held = purchaseActive, true
		}
		for range 1 + random.IntN(3) {
			itemSerial++
			p := pickSkewed(random, c.products())
			item := purchaseItem{
				product: p, quantity: 1 + random.IntN(50), orderUnit: p.unit,
				price:         o.market().fromCents(p.cents * (55 + random.IntN(15)) / 100),
				priceQuantity: 1, numerator: 1, denominator: 1,
				deleted: itemSerial%29 == 9, returned: itemSerial%31 == 12,
			}
			item.expectsReceipt = itemSerial%37 != 20 || item.returned
			item.plantPricing(itemSerial)
			if o.status == purchaseApproved && !item.deleted && !o.due.After(c.today) {
				item.plantHistory(itemSerial, !o.invoiced.After(c.today) && !o.hasParkedInvoice())
			}
			o.items = append(o.items, item)
		}
		orders[i] = o
	}
	return orders
}

// plantPricing makes quantity times price the wrong value for some items.
func (item *purchaseItem) plantPricing(serial int) {
	if serial%7 == 3 {
		item.priceQuantity, item.price, item.quantity = 10, item.price*10+3, (item.quantity/5+1)*10
	}
	switch {
	case serial%11 != 4:
	case item.product.unit == "PC":
		item.orderUnit, item.numerator = "BOX", 12
	default:
		item.orderUnit, item.numerator, item.denominator, item.quantity = "PAC", 5, 2, item.quantity*2
	}
}

// plantHistory sets the received and invoiced quantities of an item that is due.
func (item *purchaseItem) plantHistory(serial int, isInvoicePosted bool) {
	fulfilled := item.quantity
	switch serial % 46 {
	case 6:
		fulfilled = 0
	case 29:
		fulfilled = item.quantity / 2 / item.denominator * item.denominator
	}
	if item.expectsReceipt {
		item.receivedQuantity = fulfilled
	}
	if isInvoicePosted && serial%43 != 17 {
		item.invoicedQuantity = fulfilled
	}
	// The final invoice indicator is manual, so some fully invoiced items lack it.
	item.finallyInvoiced = item.invoicedQuantity == item.quantity && (serial%5 != 0 || !item.expectsReceipt)
}

func (o *purchaseOrder) hasParkedInvoice() bool { return o.serial%53 == 21 }
func (o *purchaseOrder) market() *market        { return o.supplier.location.market }
func (o *purchaseOrder) id() string             { return strconv.Itoa(4500000000 + o.serial) }
func (o *purchaseOrder) getGroup() string       { return "00" + strconv.Itoa(1+o.serial%3) }

// getRequisitionID is empty for the two orders in three that have no requisition.
func (o *purchaseOrder) getRequisitionID() string {
	return when(o.serial%3 == 0, strconv.Itoa(10000000+o.serial/3))
}

// buildHeaderRow returns the fields that V2 and V4 share.
func (o *purchaseOrder) buildHeaderRow() Row {
	m := o.market()
	return Row{
		"PurchaseOrder": o.id(), "PurchaseOrderType": "NB", "CompanyCode": m.code, "PurchasingOrganization": m.code,
		"PurchasingGroup": o.getGroup(), "Supplier": o.supplier.supplier, "InvoicingParty": o.supplier.supplier,
		"PurchaseOrderDate": date(o.ordered), "CreationDate": date(o.ordered), "CreatedByUser": getUserID(o.serial),
		"LastChangeDateTime": timestamp(o.ordered, o.serial), "DocumentCurrency": m.currency, "ExchangeRate": "1.00000",
		"PurchasingProcessingStatus": o.status, "PurchasingCompletenessStatus": when(o.held, "true"),
		"ReleaseIsNotCompleted": when(o.status != purchaseApproved && !o.held, "true"),
		"Language":              "EN", "PaymentTerms": paymentTerms,
	}
}

func (c *company) purchaseOrderRows() []Row {
	return mapRows(c.purchaseOrders(), func(o *purchaseOrder) Row {
		row, s := o.buildHeaderRow(), o.supplier
		row["AddressName"], row["AddressStreetName"], row["AddressHouseNumber"] = s.name, s.street, s.houseNumber()
		row["AddressCityName"], row["AddressPostalCode"] = s.location.city, s.location.postalCode
		row["AddressRegion"], row["AddressCountry"] = s.location.region, s.location.country
		return row
	})
}

func (c *company) purchaseOrderRowsV4() []Row {
	return mapRows(c.purchaseOrders(), func(o *purchaseOrder) Row {
		row := o.buildHeaderRow()
		row["SupplierAddressID"] = o.supplier.addressID()
		return row
	})
}

func (c *company) supplierAddressRowsV4() []Row {
	return mapRows(c.purchaseOrders(), func(o *purchaseOrder) Row {
		s := o.supplier
		return Row{
			"PurchaseOrder": o.id(), "SupplierAddressID": s.addressID(), "AddresseeFullName": s.name,
			"OrganizationName1": s.name, "StreetName": s.street, "HouseNumber": s.houseNumber(),
			"CityName": s.location.city, "PostalCode": s.location.postalCode,
			"Region": s.location.region, "Country": s.location.country,
		}
	})
}

func (c *company) mapPurchaseItems(buildRow func(o *purchaseOrder, index int) Row) []Row {
	var rows []Row
	for _, o := range c.purchaseOrders() {
		for i := range o.items {
			if row := buildRow(o, i); row != nil {
				rows = append(rows, dropEmptyFields(row))
			}
		}
	}
	return rows
}

func (o *purchaseOrder) buildItemRow(index int) Row {
	item, m, requisition := o.items[index], o.market(), o.getRequisitionID()
	return Row{
		"PurchaseOrder": o.id(), "PurchaseOrderItem": itemNumber(index), "PurchaseOrderItemCategory": "0",
		"Material": item.product.id, "MaterialGroup": item.product.group, "PurchaseOrderItemText": item.product.english,
		"Plant": m.code, "OrderQuantity": strconv.Itoa(item.quantity), "PurchaseOrderQuantityUnit": item.orderUnit,
		"NetPriceAmount": m.amount(item.price), "DocumentCurrency": m.currency,
		"NetPriceQuantity": strconv.Itoa(item.priceQuantity), "OrderPriceUnit": item.product.unit,
		"OrderPriceUnitToOrderUnitNmrtr": strconv.Itoa(item.numerator),
		"OrdPriceUnitToOrderUnitDnmntr":  strconv.Itoa(item.denominator),
		"PurchasingDocumentDeletionCode": when(item.deleted, "L"), "IsReturnsItem": when(item.returned, "true"),
		"IsCompletelyDelivered": when(item.isDelivered(), "true"), "IsFinallyInvoiced": when(item.finallyInvoiced, "true"),
		"GoodsReceiptIsExpected": when(item.expectsReceipt, "true"), "InvoiceIsExpected": "true",
		"AccountAssignmentCategory": when(!item.expectsReceipt, "K"),
		"PurchaseRequisition":       requisition, "PurchaseRequisitionItem": when(requisition != "", itemNumber(index)),
	}
}

func (c *company) purchaseItemRows() []Row { return c.mapPurchaseItems((*purchaseOrder).buildItemRow) }

func (c *company) purchaseItemRowsV4() []Row {
	return c.mapPurchaseItems(func(o *purchaseOrder, index int) Row {
		row, item := o.buildItemRow(index), o.items[index]
		net := o.market().amount(item.computeNetAmount(item.quantity))
		row["NetAmount"], row["GrossAmount"] = net, net
		row["CompanyCode"], row["BaseUnit"] = o.market().code, item.product.unit
		return row
	})
}

func (o *purchaseOrder) buildScheduleRow(index int) Row {
	return Row{
		"ScheduleLine": "1", "ScheduleLineDeliveryDate": date(o.due),
		"ScheduleLineOrderQuantity": strconv.Itoa(o.items[index].quantity),
		"PurchaseOrderQuantityUnit": o.items[index].orderUnit,
	}
}

func (c *company) purchaseScheduleRows() []Row {
	return c.mapPurchaseItems(func(o *purchaseOrder, index int) Row {
		row := o.buildScheduleRow(index)
		row["PurchasingDocument"], row["PurchasingDocumentItem"] = o.id(), itemNumber(index)
		return row
	})
}

func (c *company) purchaseScheduleRowsV4() []Row {
	return c.mapPurchaseItems(func(o *purchaseOrder, index int) Row {
		row, item := o.buildScheduleRow(index), o.items[index]
		row["PurchaseOrder"], row["PurchaseOrderItem"] = o.id(), itemNumber(index)
		row["OpenPurchaseOrderQuantity"] = strconv.Itoa(item.quantity - item.receivedQuantity)
		return row
	})
}
