package demo

import (
	"slices"
	"strconv"
)

const purchaseContractCount = 30

// infoRecord holds the conditions of a supplier's latest order of a product.
type infoRecord struct {
	serial int
	order  *purchaseOrder
	item   purchaseItem
}

func (c *company) listInfoRecords() []*infoRecord {
	type source struct {
		supplier *partner
		product  *product
	}
	var records []*infoRecord
	bySource := map[source]*infoRecord{}
	for _, o := range c.purchaseOrders() {
		for _, item := range o.items {
			key := source{o.supplier, item.product}
			if bySource[key] == nil {
				bySource[key] = &infoRecord{serial: len(records) + 1}
				records = append(records, bySource[key])
			}
			bySource[key].order, bySource[key].item = o, item
		}
	}
	return records
}

func (r *infoRecord) buildSharedRow() Row {
	return Row{
		"PurchasingInfoRecord": strconv.Itoa(5300000000 + r.serial), "Supplier": r.order.supplier.supplier,
		"Material": r.item.product.id, "PurgDocOrderQuantityUnit": r.item.orderUnit,
	}
}

func (c *company) infoRecordRows() []Row {
	return mapRows(c.listInfoRecords(), func(r *infoRecord) Row {
		row := r.buildSharedRow()
		row["IsDeleted"] = when(r.serial%97 == 5, "true")
		return row
	})
}

func (c *company) infoRecordPriceRows() []Row {
	return mapRows(c.listInfoRecords(), func(r *infoRecord) Row {
		row, m := r.buildSharedRow(), r.order.market()
		row["PurchasingInfoRecordCategory"], row["PurchasingOrganization"], row["Plant"] = "0", m.code, m.code
		row["NetPriceAmount"], row["Currency"] = m.amount(r.item.price), m.currency
		row["MaterialPriceUnitQty"], row["PurchaseOrderPriceUnit"] = strconv.Itoa(r.item.priceQuantity), r.item.product.unit
		row["MaterialPlannedDeliveryDurn"] = strconv.Itoa(int(r.order.due.Sub(r.order.ordered).Hours() / 24))
		row["LastReferencingPurchaseOrder"], row["PriceValidityEndDate"] = r.order.id(), endOfTime
		row["IsMarkedForDeletion"] = when(r.serial%89 == 7, "true")
		return row
	})
}

// listContractOrders returns the orders whose supplier and products also have a two-year contract.
func (c *company) listContractOrders() []*purchaseOrder {
	return slices.DeleteFunc(slices.Clone(c.purchaseOrders()), func(o *purchaseOrder) bool {
		return o.serial%(purchaseOrderCount/purchaseContractCount) != 1
	})
}

func (o *purchaseOrder) getContractID() string { return strconv.Itoa(4600000000 + o.serial) }

func (c *company) purchaseContractRows() []Row {
	return mapRows(c.listContractOrders(), func(o *purchaseOrder) Row {
		m, target := o.market(), 0
		for _, item := range o.items {
			target += item.computeNetAmount(item.quantity * 10)
		}
		return Row{
			"PurchaseContract": o.getContractID(), "PurchaseContractType": "MK", "Supplier": o.supplier.supplier,
			"CompanyCode": m.code, "PurchasingOrganization": m.code, "PurchasingGroup": o.getGroup(),
			"CreationDate": date(o.ordered), "ValidityStartDate": date(o.ordered),
			"ValidityEndDate": date(o.ordered.AddDate(2, 0, -1)), "PurchasingProcessingStatus": purchaseApproved,
			"PurchaseContractTargetAmount": m.amount(target), "DocumentCurrency": m.currency,
		}
	})
}

func (c *company) purchaseContractItemRows() []Row {
	var rows []Row
	for _, o := range c.listContractOrders() {
		for i, item := range o.items {
			rows = append(rows, dropEmptyFields(Row{
				"PurchaseContract": o.getContractID(), "PurchaseContractItem": itemNumber(i), "Material": item.product.id,
				"MaterialGroup": item.product.group, "PurchaseContractItemText": item.product.english,
				"Plant": o.market().code, "TargetQuantity": strconv.Itoa(item.quantity * 10),
				"OrderQuantityUnit": item.orderUnit, "OrderPriceUnit": item.product.unit,
				"ContractNetPriceAmount": o.market().amount(item.price), "DocumentCurrency": o.market().currency,
				"NetPriceQuantity":               strconv.Itoa(item.priceQuantity),
				"PurchasingContractDeletionCode": when(item.deleted, "L"),
			}))
		}
	}
	return rows
}

// listAnnouncedItems returns the indexes of the items in the order's inbound delivery. One order in ten has one.
func (o *purchaseOrder) listAnnouncedItems() []int {
	var indexes []int
	for i, item := range o.items {
		isExpected := item.expectsReceipt && !item.deleted && !item.returned
		if o.serial%10 == 4 && o.status == purchaseApproved && isExpected {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (o *purchaseOrder) getInboundDeliveryID() string { return strconv.Itoa(180000001 + o.serial/10) }

func (c *company) inboundDeliveryRows() []Row {
	return mapRows(c.purchaseOrders(), func(o *purchaseOrder) Row {
		var ordered, received int
		for _, index := range o.listAnnouncedItems() {
			ordered, received = ordered+o.items[index].quantity, received+o.items[index].receivedQuantity
		}
		if ordered == 0 {
			return nil
		}
		return Row{
			"DeliveryDocument": o.getInboundDeliveryID(), "DeliveryDocumentType": "EL", "Supplier": o.supplier.supplier,
			"CreationDate": date(o.ordered), "DeliveryDate": date(o.due),
			"OverallGoodsMovementStatus": getProgressStatus(received, ordered),
			"ActualGoodsMovementDate":    when(received > 0, date(o.received)),
		}
	})
}

func (c *company) inboundDeliveryItemRows() []Row {
	var rows []Row
	for _, o := range c.purchaseOrders() {
		for i, index := range o.listAnnouncedItems() {
			item := o.items[index]
			rows = append(rows, Row{
				"DeliveryDocument": o.getInboundDeliveryID(), "DeliveryDocumentItem": padDigits(itemNumber(i), 6),
				"ReferenceSDDocument": o.id(), "ReferenceSDDocumentItem": padDigits(itemNumber(index), 6),
				"Material": item.product.id, "DeliveryDocumentItemText": item.product.english, "Plant": o.market().code,
				"ActualDeliveryQuantity": strconv.Itoa(item.quantity), "DeliveryQuantityUnit": item.orderUnit,
				"GoodsMovementStatus": getProgressStatus(item.receivedQuantity, item.quantity),
			})
		}
	}
	return rows
}
