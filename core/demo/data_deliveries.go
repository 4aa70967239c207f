package demo

import (
	"slices"
	"strconv"
	"time"
)

// delivery is the one outbound delivery of a sales order.
type delivery struct {
	number  int
	order   *salesOrder
	created time.Time
	items   []int // indexes into order.items
}

func (c *company) generateDeliveries() []*delivery {
	var deliveries []*delivery
	for _, o := range c.salesOrders() {
		if items := o.listDeliveredItems(); len(items) > 0 {
			deliveries = append(deliveries, &delivery{order: o, created: o.due.AddDate(0, 0, -2), items: items})
		}
	}
	slices.SortStableFunc(deliveries, func(a, b *delivery) int { return a.created.Compare(b.created) })
	for i, d := range deliveries {
		d.number = 80000001 + i
	}
	return deliveries
}

func (d *delivery) id() string { return strconv.Itoa(d.number) }

func (d *delivery) getStatuses() (goodsMovement, billing, process string) {
	switch {
	case d.order.billed:
		return complete, complete, complete
	case d.order.goodsIssued:
		return complete, notStarted, partlyDone
	}
	return notStarted, notStarted, notStarted
}

func (c *company) deliveryRows() []Row {
	return mapRows(c.deliveries(), func(d *delivery) Row {
		o, weight := d.order, 0
		for _, index := range d.items {
			weight += o.items[index].deliveredQuantity * o.items[index].product.getGrossWeight()
		}
		goodsMovement, billing, process := d.getStatuses()
		return Row{
			"DeliveryDocument": d.id(), "DeliveryDocumentType": "LF", "SDDocumentCategory": "J",
			"SoldToParty": o.customer.customer, "ShipToParty": o.customer.customer,
			"SalesOrganization": o.market().code, "ShippingPoint": o.getPlant(), "CreatedByUser": getUserID(d.number),
			"CreationDate": date(d.created), "DocumentDate": date(d.created), "DeliveryDate": date(o.requested),
			"PlannedGoodsIssueDate": date(o.requested), "ActualGoodsMovementDate": when(o.goodsIssued, date(o.due)),
			"OverallGoodsMovementStatus": goodsMovement, "OverallPickingStatus": goodsMovement,
			"OverallDelivReltdBillgStatus": billing, "OverallSDProcessStatus": process,
			"HeaderBillingBlockReason": when(o.billingBlocked, "02"), "TransactionCurrency": o.market().currency,
			"HeaderGrossWeight": formatHundredths(weight), "HeaderWeightUnit": "KG", "IncotermsClassification": "EXW",
		}
	})
}

func (c *company) deliveryItemRows() []Row {
	var rows []Row
	for _, d := range c.deliveries() {
		goodsMovement, billing, process := d.getStatuses()
		for i, index := range d.items {
			item := d.order.items[index]
			quantity := strconv.Itoa(item.deliveredQuantity)
			// This API pads item numbers, unlike those of orders and billing documents.
			rows = append(rows, Row{
				"DeliveryDocument": d.id(), "DeliveryDocumentItem": padDigits(itemNumber(i), 6),
				"ReferenceSDDocument": d.order.id(), "ReferenceSDDocumentItem": padDigits(itemNumber(index), 6),
				"ReferenceSDDocumentCategory": "C", "DeliveryDocumentItemCategory": "TAN", "SDDocumentCategory": "J",
				"Material": item.product.id, "MaterialGroup": item.product.group,
				"DeliveryDocumentItemText": item.product.english, "CreationDate": date(d.created),
				"Plant": d.order.getPlant(), "StorageLocation": getStorageLocation(d.order.getPlant()),
				"ActualDeliveryQuantity": quantity, "OriginalDeliveryQuantity": quantity,
				"DeliveryQuantityUnit": item.product.unit, "ActualDeliveredQtyInBaseUnit": quantity,
				"BaseUnit": item.product.unit, "GoodsMovementType": "601", "GoodsMovementStatus": goodsMovement,
				"PickingStatus": goodsMovement, "DeliveryRelatedBillingStatus": billing, "SDProcessStatus": process,
			})
		}
	}
	return rows
}
