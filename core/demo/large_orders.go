package demo

import (
	"strconv"
	"time"
)

const (
	largeItemSlotCount = 3
	// largeGapInterval leaves each hundredth order number unused, for live inserts in the middle of the table.
	largeGapInterval = 100
	// largeMaxLeadTime is the most days between an order and its requested delivery.
	largeMaxLeadTime = 28
)

// largeOrderState decides the status fields of an order and of its items.
type largeOrderState int

const (
	largeOrderComplete largeOrderState = iota
	largeOrderNotStarted
	largeOrderPartlyDelivered
	largeOrderRejected
)

// largeStatuses holds the process, delivery and rejection status of each state.
var largeStatuses = [...][3]string{
	largeOrderComplete:        {"C", "C", "A"},
	largeOrderNotStarted:      {"A", "A", "A"},
	largeOrderPartlyDelivered: {"B", "B", "A"},
	largeOrderRejected:        {"C", "A", "C"},
}

// largeOrders computes sales orders and their billing documents. 6.2% are open and 2% rejected. The
// orders are in two number ranges, from 1 and from 60000001, and each range spans three years.
type largeOrders struct {
	// The roots from initialRootCount on are free for live inserts at the end of the table.
	rootCount, initialRootCount, secondRangeRoot int
	partners                                     *largePartners
	products                                     *largeProducts
	// dates starts three years ago and runs past today, which has the index lastDay.
	dates   []string
	lastDay int
	changes map[int]ChangeKind
}

func newLargeOrders(count int, today time.Time, partners *largePartners, products *largeProducts) *largeOrders {
	initialRootCount := count + (count-1)/(largeGapInterval-1)
	o := &largeOrders{
		rootCount: initialRootCount + count/largeGapInterval + 1, initialRootCount: initialRootCount,
		secondRangeRoot: initialRootCount * 7 / 10, partners: partners, products: products, changes: map[int]ChangeKind{},
	}
	for day := today.AddDate(-3, 0, 0); !day.After(today.AddDate(0, 0, largeMaxLeadTime)); day = day.AddDate(0, 0, 1) {
		o.dates = append(o.dates, day.Format(time.DateOnly))
	}
	o.lastDay = len(o.dates) - 1 - largeMaxLeadTime
	return o
}

func (o *largeOrders) existsInitially(root int) bool {
	return root < o.initialRootCount && root%largeGapInterval != largeGapInterval-1
}

func (o *largeOrders) exists(root int) bool {
	if len(o.changes) > 0 {
		if kind, isChanged := o.changes[root]; isChanged {
			return kind != OrderDeleted
		}
	}
	return o.existsInitially(root)
}

// findChangeableRoot returns the first root from start on, cyclically, to which a change of this kind applies.
func (o *largeOrders) findChangeableRoot(kind ChangeKind, start int) (root int, found bool) {
	if kind == OrderInserted && start%2 == 0 {
		start = o.initialRootCount
	}
	for step := range o.rootCount {
		root = (start + step) % o.rootCount
		state := o.getInitialState(root)
		isOpen := o.existsInitially(root) && (state == largeOrderNotStarted || state == largeOrderPartlyDelivered)
		isEligible := kind == OrderInserted && !o.existsInitially(root) || kind != OrderInserted && isOpen
		if isEligible && o.changes[root] == 0 {
			return root, true
		}
	}
	return 0, false
}

func (o *largeOrders) getInitialState(root int) largeOrderState {
	switch permille := hashIndex(root, streamStatus, 1000); {
	case !o.existsInitially(root), permille < 50:
		return largeOrderNotStarted
	case permille < 62:
		return largeOrderPartlyDelivered
	case permille < 82:
		return largeOrderRejected
	}
	return largeOrderComplete
}

func (o *largeOrders) getState(root int) largeOrderState {
	state := o.getInitialState(root)
	if state != largeOrderComplete && o.changes[root] == OrderCompleted {
		return largeOrderComplete
	}
	return state
}

// getItemState delivers the first item of a partly delivered order.
func (o *largeOrders) getItemState(index int) largeOrderState {
	state := o.getState(index / largeItemSlotCount)
	switch {
	case state != largeOrderPartlyDelivered:
		return state
	case index%largeItemSlotCount == 0:
		return largeOrderComplete
	}
	return largeOrderNotStarted
}

func (o *largeOrders) formatNumber(root int) string {
	if root < o.secondRangeRoot {
		return strconv.Itoa(1 + root)
	}
	return strconv.Itoa(60_000_001 + root - o.secondRangeRoot)
}

// getDay returns an index of dates. The second number range ends a week ago, so the highest key is not the latest order.
func (o *largeOrders) getDay(root int) int {
	switch {
	case !o.existsInitially(root):
		return o.lastDay
	case root < o.secondRangeRoot:
		return root * (o.lastDay + 1) / o.secondRangeRoot
	}
	return (root - o.secondRangeRoot) * (o.lastDay - 6) / (o.initialRootCount - o.secondRangeRoot)
}

func (o *largeOrders) formatDate(root int) string { return o.dates[o.getDay(root)] }

func (o *largeOrders) formatDeliveryDate(root int) string {
	return o.dates[o.getDay(root)+1+hashIndex(root, streamLeadTime, largeMaxLeadTime)]
}

// getBuyerRank favours low ranks, as a few customers bring most business.
func (o *largeOrders) getBuyerRank(root int) int {
	return hashIndex(root, streamCustomer, 1+hashIndex(root, streamCustomerLimit, len(o.partners.buyers)))
}

func (o *largeOrders) getCustomerID(root int) string {
	return o.partners.buyerIDs[o.getBuyerRank(root)]
}

func (o *largeOrders) getLocation(root int) *largeLocation {
	return o.partners.getLocation(o.partners.buyers[o.getBuyerRank(root)])
}

func (o *largeOrders) getCurrency(root int) string { return o.getLocation(root).currency }

func (o *largeOrders) getCompanyCode(root int) string {
	switch o.getCurrency(root) {
	case "EUR":
		return "1010"
	case "GBP":
		return "1110"
	case "JPY":
		return "1510"
	}
	return "1710"
}

func (o *largeOrders) countItems(root int) int {
	count := 1 + hashIndex(root, streamItemCount, largeItemSlotCount)
	if count == 1 && o.getInitialState(root) == largeOrderPartlyDelivered {
		return 2
	}
	return count
}

func (o *largeOrders) getProduct(index int) int {
	return hashIndex(index, streamProduct, 1+hashIndex(index, streamProductLimit, o.products.count))
}

func (o *largeOrders) getQuantity(index int) int { return 1 + hashIndex(index, streamQuantity, 40) }

// computeItemAmount returns the net value in the smallest units of the location's currency.
func (o *largeOrders) computeItemAmount(index int, location *largeLocation) int {
	return o.getQuantity(index) * (o.products.getPriceInCents(o.getProduct(index)) * location.unitsPerDollar / 100)
}

func (o *largeOrders) formatTotalAmount(root int) string {
	location, total := o.getLocation(root), 0
	for slot := range o.countItems(root) {
		total += o.computeItemAmount(root*largeItemSlotCount+slot, location)
	}
	return location.formatAmount(total)
}

func (o *largeOrders) formatItemAmount(index int) string {
	location := o.getLocation(index / largeItemSlotCount)
	return location.formatAmount(o.computeItemAmount(index, location))
}

func (o *largeOrders) formatQuantity(index int) string { return strconv.Itoa(o.getQuantity(index)) }
func (o *largeOrders) formatProductID(index int) string {
	return o.products.formatID(o.getProduct(index))
}
func (o *largeOrders) getUnit(index int) string {
	return o.products.getFamily(o.getProduct(index)).unit
}

func (o *largeOrders) getProductGroup(index int) string {
	return o.products.getFamily(o.getProduct(index)).group
}

func (o *largeOrders) formatItemText(index int) string {
	return o.products.formatDescription(o.getProduct(index), false)
}

func formatLargeItemNumber(index int) string { return strconv.Itoa(10 + index%largeItemSlotCount*10) }

// inheritColumn turns a column of the orders into one of their items.
func inheritColumn(compute func(root int) string) func(int) string {
	return func(index int) string { return compute(index / largeItemSlotCount) }
}

func newStatusColumn(getState func(int) largeOrderState, position int) func(int) string {
	return func(index int) string { return largeStatuses[getState(index)][position] }
}

func (o *largeOrders) newHeaderTable(exists func(root int) bool, columns virtualColumns) *virtualTable {
	return &virtualTable{rootCount: o.rootCount, slotCount: 1, exists: exists, columns: columns}
}

func (o *largeOrders) newItemTable(headerExists func(root int) bool, columns virtualColumns) *virtualTable {
	exists := func(index int) bool {
		root := index / largeItemSlotCount
		return index%largeItemSlotCount < o.countItems(root) && headerExists(root)
	}
	return &virtualTable{rootCount: o.rootCount, slotCount: largeItemSlotCount, exists: exists, columns: columns}
}

func (o *largeOrders) listHeaderColumns() virtualColumns {
	return virtualColumns{
		"SalesOrder": o.formatNumber, "SalesOrderType": newConstantColumn("OR"), "SalesOrganization": o.getCompanyCode,
		"DistributionChannel": newConstantColumn("10"), "OrganizationDivision": newConstantColumn("00"),
		"SoldToParty": o.getCustomerID, "SalesOrderDate": o.formatDate, "CreationDate": o.formatDate,
		"RequestedDeliveryDate": o.formatDeliveryDate,
		"LastChangeDateTime":    func(root int) string { return o.formatDate(root) + "T09:30:00Z" },
		"TotalNetAmount":        o.formatTotalAmount, "TransactionCurrency": o.getCurrency,
		"OverallSDProcessStatus":        newStatusColumn(o.getState, 0),
		"OverallDeliveryStatus":         newStatusColumn(o.getState, 1),
		"OverallSDDocumentRejectionSts": newStatusColumn(o.getState, 2),
	}
}

func (o *largeOrders) listItemColumns() virtualColumns {
	isRejected := func(index int) bool { return o.getItemState(index) == largeOrderRejected }
	return virtualColumns{
		"SalesOrder": inheritColumn(o.formatNumber), "SalesOrderItem": formatLargeItemNumber,
		"SalesOrderItemCategory": newConstantColumn("TAN"), "SalesOrderItemText": o.formatItemText,
		"RequestedQuantity": o.formatQuantity, "RequestedQuantitySAPUnit": o.getUnit,
		"NetAmount": o.formatItemAmount, "TransactionCurrency": inheritColumn(o.getCurrency),
		"SDProcessStatus": newStatusColumn(o.getItemState, 0), "DeliveryStatus": newStatusColumn(o.getItemState, 1),
		"SalesDocumentRjcnReason": newConditionalColumn(isRejected, newConstantColumn("70")),
	}
}

func (o *largeOrders) newV2Tables() map[string]*virtualTable {
	newQuantityColumn := func(state largeOrderState) func(int) string {
		return newConditionalColumn(func(index int) bool { return o.getItemState(index) == state }, o.formatQuantity)
	}
	return map[string]*virtualTable{
		"A_SalesOrder": o.newHeaderTable(o.exists, mergeColumns(o.listHeaderColumns(), virtualColumns{
			"OverallTotalDeliveryStatus": newStatusColumn(o.getState, 1),
		})),
		"A_SalesOrderItem": o.newItemTable(o.exists, mergeColumns(o.listItemColumns(), virtualColumns{
			"Material": o.formatProductID, "MaterialGroup": o.getProductGroup, "RequestedQuantityUnit": o.getUnit,
			"ProductionPlant": inheritColumn(o.getCompanyCode),
		})),
		"A_SalesOrderScheduleLine": o.newItemTable(o.exists, virtualColumns{
			"SalesOrder": inheritColumn(o.formatNumber), "SalesOrderItem": formatLargeItemNumber,
			"ScheduleLine": newConstantColumn("1"), "RequestedDeliveryDate": inheritColumn(o.formatDeliveryDate),
			"ScheduleLineOrderQuantity": o.formatQuantity, "OrderQuantityUnit": o.getUnit,
			"OrderQuantitySAPUnit":          o.getUnit,
			"DeliveredQtyInOrderQtyUnit":    newQuantityColumn(largeOrderComplete),
			"OpenConfdDelivQtyInOrdQtyUnit": newQuantityColumn(largeOrderNotStarted),
		}),
	}
}

func (o *largeOrders) newV4Tables() map[string]*virtualTable {
	return map[string]*virtualTable{
		"SalesOrder": o.newHeaderTable(o.exists, o.listHeaderColumns()),
		"SalesOrderItem": o.newItemTable(o.exists, mergeColumns(o.listItemColumns(), virtualColumns{
			"Product": o.formatProductID, "ProductGroup": o.getProductGroup, "Plant": inheritColumn(o.getCompanyCode),
			"RequestedDeliveryDate":     inheritColumn(o.formatDeliveryDate),
			"SDDocumentRejectionStatus": newStatusColumn(o.getItemState, 2),
		})),
	}
}

// newBillingTables bills each order that is complete at the start: 2% by a credit memo, and 1% by a pro forma invoice.
func (o *largeOrders) newBillingTables() map[string]*virtualTable {
	isBilled := func(root int) bool { return o.getInitialState(root) == largeOrderComplete }
	formatNumber := func(root int) string { return strconv.Itoa(90_000_001 + root) }
	formatDate := func(root int) string { return o.dates[min(o.getDay(root)+5, o.lastDay)] }
	newKindColumn := func(invoice, creditMemo, proForma string) func(int) string {
		return func(root int) string {
			switch root % 100 {
			case 7, 57:
				return creditMemo
			case 31:
				return proForma
			}
			return invoice
		}
	}
	return map[string]*virtualTable{
		"A_BillingDocument": o.newHeaderTable(isBilled, virtualColumns{
			"BillingDocument": formatNumber, "SDDocumentCategory": newKindColumn("M", "O", "U"),
			"BillingDocumentType":     newKindColumn("F2", "G2", "F8"),
			"BillingDocumentCategory": newKindColumn("L", "A", "L"),
			"BillingDocumentDate":     formatDate, "CreationDate": formatDate,
			"SalesOrganization": o.getCompanyCode, "CompanyCode": o.getCompanyCode,
			"SoldToParty": o.getCustomerID, "PayerParty": o.getCustomerID,
			"Country":        func(root int) string { return o.getLocation(root).country },
			"TotalNetAmount": o.formatTotalAmount, "TransactionCurrency": o.getCurrency,
			"OverallSDProcessStatus": newConstantColumn("C"), "AccountingTransferStatus": newKindColumn("C", "C", "D"),
		}),
		"A_BillingDocumentItem": o.newItemTable(isBilled, virtualColumns{
			"BillingDocument": inheritColumn(formatNumber), "BillingDocumentItem": formatLargeItemNumber,
			"CreationDate": inheritColumn(formatDate), "Material": o.formatProductID, "MaterialGroup": o.getProductGroup,
			"BillingDocumentItemText": o.formatItemText, "BillingQuantity": o.formatQuantity,
			"BillingQuantityUnit":       o.getUnit,
			"BillingQuantityInBaseUnit": o.formatQuantity, "BaseUnit": o.getUnit,
			"NetAmount": o.formatItemAmount, "TransactionCurrency": inheritColumn(o.getCurrency),
			"SalesDocument": inheritColumn(o.formatNumber), "SalesDocumentItem": formatLargeItemNumber,
		}),
	}
}
