package demo

import (
	"strconv"
	"time"
)

// unorderedRequisitionCount is the number of requisitions that have no purchase order.
const unorderedRequisitionCount = 60

type requisitionItem struct {
	requisition     string
	index           int
	market          *market
	product         *product
	quantity        int
	created, due    time.Time
	serial          int
	purchasingGroup string
}

func (item requisitionItem) buildRow() Row {
	price := item.market.fromCents(item.product.getCost())
	return Row{
		"PurchaseRequisition": item.requisition, "PurchaseRequisitionItem": itemNumber(item.index),
		"PurchaseRequisitionType": "NB", "PurchaseRequisitionItemText": item.product.english,
		"Material": item.product.id, "MaterialGroup": item.product.group,
		"RequestedQuantity": strconv.Itoa(item.quantity), "BaseUnit": item.product.unit,
		"PurchaseRequisitionPrice": item.market.amount(price), "PurReqnPriceQuantity": "1",
		"ItemNetAmount": item.market.amount(price * item.quantity), "PurReqnItemCurrency": item.market.currency,
		"Plant": item.market.code, "CompanyCode": item.market.code, "PurchasingOrganization": item.market.code,
		"PurchasingGroup": item.purchasingGroup, "CreationDate": date(item.created), "DeliveryDate": date(item.due),
		"CreatedByUser": getUserID(item.serial), "PurReqnReleaseStatus": purchaseApproved, "ProcessingStatus": "N",
	}
}

func (c *company) requisitionItemRows() []Row {
	rows := c.mapPurchaseItems(func(o *purchaseOrder, index int) Row {
		if o.getRequisitionID() == "" {
			return nil
		}
		item := o.items[index]
		row := requisitionItem{
			requisition: o.getRequisitionID(), index: index, market: o.market(), product: item.product,
			quantity: item.toBaseQuantity(item.quantity), created: laterDate(c.firstDay, o.ordered.AddDate(0, 0, -3)),
			due: o.due, serial: o.serial, purchasingGroup: o.getGroup(),
		}.buildRow()
		row["PurchasingDocument"], row["PurchasingDocumentItem"] = o.id(), itemNumber(index)
		row["ProcessingStatus"], row["OrderedQuantity"] = "B", row["RequestedQuantity"]
		row["Supplier"] = o.supplier.supplier
		return row
	})
	random := newRandom(12)
	for i := range unorderedRequisitionCount {
		created := c.today.AddDate(0, 0, 2*(i+1-unorderedRequisitionCount))
		row := requisitionItem{
			requisition: strconv.Itoa(10100001 + i), market: pickSkewed(random, markets),
			product: pickUniform(random, c.products()), quantity: 1 + random.IntN(80),
			created: created, due: created.AddDate(0, 0, 30), serial: i, purchasingGroup: "001",
		}.buildRow()
		switch i % 10 {
		case 1:
			row["IsDeleted"] = "X"
		case 3:
			row["IsClosed"] = "true"
		case 5:
			row["PurReqnReleaseStatus"], row["ReleaseIsNotCompleted"] = purchaseRejected, "true"
		case 7, 9:
			row["PurReqnReleaseStatus"], row["ReleaseIsNotCompleted"] = purchaseInApproval, "true"
		}
		rows = append(rows, row)
	}
	return rows
}

func (c *company) requisitionRows() []Row {
	return mapRows(c.requisitionItemRows(), func(item Row) Row {
		if item["PurchaseRequisitionItem"] != itemNumber(0) {
			return nil
		}
		return Row{
			"PurchaseRequisition": item["PurchaseRequisition"], "PurchaseRequisitionType": "NB",
			"PurReqnDescription": item["PurchaseRequisitionItemText"],
		}
	})
}
