package demo

import (
	"maps"
	"slices"
	"strconv"
	"time"
)

const productionOrderCount = 150

// materialDocument is a goods movement. Its number restarts each calendar year.
type materialDocument struct {
	number, firstNumber int
	day                 time.Time
	// transactionType is InventoryTransactionType: WE receipt, WF from production, WL for a delivery, WA other.
	transactionType string
	items           []movementItem
	cancelled       bool
	reverses        *materialDocument
}

type movementItem struct {
	movementType string
	product      *product
	plant        string
	// quantity is unsigned and in the base unit; isCredit marks a decrease of stock.
	quantity int
	isCredit bool
	// references holds the fields that name the preceding document.
	references Row
}

// generateGoodsReceipts returns the material documents of each purchase order, in posting order.
func (c *company) generateGoodsReceipts() map[*purchaseOrder][]*materialDocument {
	byOrder := map[*purchaseOrder][]*materialDocument{}
	var all []*materialDocument
	for _, o := range c.purchaseOrders() {
		receipt := o.buildGoodsReceipt()
		if len(receipt.items) == 0 {
			continue
		}
		if o.serial%41 == 7 { // posted in error, reversed and posted again
			wrong, reversal := o.buildGoodsReceipt(), o.buildGoodsReceipt()
			wrong.cancelled, reversal.reverses = true, wrong
			for i, item := range reversal.items {
				reversal.items[i].movementType, reversal.items[i].isCredit = item.movementType[:2]+"2", !item.isCredit
			}
			byOrder[o] = []*materialDocument{wrong, reversal}
		}
		byOrder[o] = append(byOrder[o], receipt)
		all = append(all, byOrder[o]...)
	}
	numberMaterialDocuments(all)
	return byOrder
}

func (o *purchaseOrder) buildGoodsReceipt() *materialDocument {
	document := &materialDocument{firstNumber: 5000000001, day: o.received, transactionType: "WE"}
	for i, item := range o.items {
		if item.receivedQuantity == 0 {
			continue
		}
		movementType := "101"
		if item.returned {
			movementType = "161"
		}
		document.items = append(document.items, movementItem{
			movementType: movementType, product: item.product, plant: o.market().code,
			quantity: item.toBaseQuantity(item.receivedQuantity), isCredit: item.returned,
			references: Row{
				"PurchaseOrder": o.id(), "PurchaseOrderItem": itemNumber(i), "Supplier": o.supplier.supplier,
				"GoodsMovementRefDocType": "B", "IsCompletelyDelivered": when(item.isDelivered(), "true"),
				"EntryUnit": item.orderUnit, "QuantityInEntryUnit": strconv.Itoa(item.receivedQuantity),
			},
		})
	}
	return document
}

func numberMaterialDocuments(documents []*materialDocument) {
	slices.SortStableFunc(documents, func(a, b *materialDocument) int { return a.day.Compare(b.day) })
	numbers := numberRanges{}
	for _, d := range documents {
		d.number = numbers.takeNumber(numberRange{first: d.firstNumber, year: d.day.Year()})
	}
}

func (c *company) generateMaterialDocuments() []*materialDocument {
	var documents []*materialDocument
	for _, d := range c.deliveries() {
		if d.order.goodsIssued {
			documents = append(documents, d.buildGoodsIssue())
		}
	}
	for _, o := range c.generateProductionOrders() {
		if o.isDelivered {
			documents = append(documents, o.buildGoodsReceipt(), o.buildStockTransfer())
		}
	}
	numberMaterialDocuments(documents)
	for _, o := range c.purchaseOrders() {
		documents = append(documents, c.goodsReceipts()[o]...)
	}
	return documents
}

func (d *delivery) buildGoodsIssue() *materialDocument {
	document := &materialDocument{firstNumber: 4900000001, day: d.order.due, transactionType: "WL"}
	for i, index := range d.items {
		item := d.order.items[index]
		document.items = append(document.items, movementItem{
			movementType: "601", product: item.product, plant: d.order.getPlant(),
			quantity: item.deliveredQuantity, isCredit: true,
			references: Row{
				"Delivery": d.id(), "DeliveryItem": itemNumber(i), "Customer": d.order.customer.customer,
				"GoodsMovementRefDocType": "L",
			},
		})
	}
	return document
}

func (d *materialDocument) id() string   { return strconv.Itoa(d.number) }
func (d *materialDocument) year() string { return strconv.Itoa(d.day.Year()) }

func (c *company) materialDocumentRows() []Row {
	return mapRows(c.materialDocuments(), func(d *materialDocument) Row {
		return Row{
			"MaterialDocument": d.id(), "MaterialDocumentYear": d.year(), "InventoryTransactionType": d.transactionType,
			"PostingDate": date(d.day), "DocumentDate": date(d.day), "CreationDate": date(d.day),
			"CreationTime": formatOfficeTime(d.number), "CreatedByUser": getUserID(d.number),
		}
	})
}

func (c *company) materialDocumentItemRows() []Row {
	var rows []Row
	for _, d := range c.materialDocuments() {
		for i, item := range d.items {
			quantity := strconv.Itoa(item.quantity)
			row := Row{
				"MaterialDocument": d.id(), "MaterialDocumentYear": d.year(), "MaterialDocumentItem": strconv.Itoa(i + 1),
				"Material": item.product.id, "Plant": item.plant, "StorageLocation": getStorageLocation(item.plant),
				"GoodsMovementType": item.movementType, "DebitCreditCode": getDebitCreditCode(item.isCredit),
				"QuantityInBaseUnit": quantity, "MaterialBaseUnit": item.product.unit,
				"QuantityInEntryUnit": quantity, "EntryUnit": item.product.unit,
				"CompanyCodeCurrency":      findMarket(item.plant).currency,
				"GoodsMovementIsCancelled": when(d.cancelled, "true"),
			}
			maps.Copy(row, item.references)
			if d.reverses != nil {
				row["ReversedMaterialDocument"], row["ReversedMaterialDocumentYear"] = d.reverses.id(), d.reverses.year()
				row["ReversedMaterialDocumentItem"] = row["MaterialDocumentItem"]
			}
			rows = append(rows, dropEmptyFields(row))
		}
	}
	return rows
}

type productionOrder struct {
	id, plant   string
	product     *product
	quantity    int
	start, end  time.Time
	isDelivered bool
}

func (c *company) generateProductionOrders() []productionOrder {
	random := newRandom(11)
	finished := slices.DeleteFunc(slices.Clone(c.products()), func(p *product) bool { return !p.isFinishedGood() })
	orders := make([]productionOrder, productionOrderCount)
	for i := range orders {
		o := productionOrder{
			id: strconv.Itoa(1000001 + i), plant: markets[i%2].code, product: pickUniform(random, finished),
			quantity: 50 + 10*random.IntN(40), start: c.spreadDate(i, len(orders)),
		}
		o.end = o.start.AddDate(0, 0, 10+random.IntN(15))
		o.isDelivered = !o.end.After(c.today) && i%29 != 17
		orders[i] = o
	}
	return orders
}

func (o productionOrder) buildGoodsReceipt() *materialDocument {
	return &materialDocument{firstNumber: 5010000001, day: o.end, transactionType: "WF", items: []movementItem{{
		movementType: "101", product: o.product, plant: o.plant, quantity: o.quantity,
		references: Row{"ManufacturingOrder": o.id, "GoodsMovementRefDocType": "F", "StorageLocation": o.plant[:3] + "B"},
	}}}
}

// buildStockTransfer moves the order's output out of the production location. A transfer has two rows.
func (o productionOrder) buildStockTransfer() *materialDocument {
	receipt := movementItem{movementType: "311", product: o.product, plant: o.plant, quantity: o.quantity}
	issue := receipt
	issue.isCredit, issue.references = true, Row{"StorageLocation": o.plant[:3] + "B"}
	return &materialDocument{
		firstNumber: 4900000001, day: o.end, transactionType: "WA", items: []movementItem{issue, receipt},
	}
}

func (c *company) productionOrderRows() []Row {
	return mapRows(c.generateProductionOrders(), func(o productionOrder) Row {
		quantity := strconv.Itoa(o.quantity)
		return Row{
			"ManufacturingOrder": o.id, "ManufacturingOrderType": "YBM1", "Material": o.product.id,
			"ProductionPlant": o.plant, "Plant": o.plant, "CompanyCode": o.plant, "MfgOrderCreationDate": date(o.start),
			"MfgOrderPlannedStartDate": date(o.start), "MfgOrderPlannedEndDate": date(o.end),
			"TotalQuantity": quantity, "MfgOrderConfirmedYieldQty": when(o.isDelivered, quantity),
			"ProductionUnit": o.product.unit, "ProductionUnitSAPCode": o.product.unit, "OrderIsReleased": "X",
			"OrderIsConfirmed": when(o.isDelivered, "X"), "OrderIsDelivered": when(o.isDelivered, "X"),
		}
	})
}
