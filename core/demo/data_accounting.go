package demo

import (
	"slices"
	"strconv"
	"time"
)

// Values of AccountingDocumentCategory. A normal document has none.
const (
	notedItem      = "S"
	parkedDocument = "V"
	carryForward   = "C"
)

// journalEntry is an accounting document.
type journalEntry struct {
	number       int
	documentType string
	category     string
	// company posts the entry, in the currency of transaction.
	company, transaction *market
	day                  time.Time
	period               fiscalPeriod
	// onlyLedger restricts the entry to one ledger. Such an entry has no entry view.
	onlyLedger           string
	billing              *billingDocument
	supplierInvoice      *supplierInvoice
	reverses, reversedBy *journalEntry
	lines                []*journalLine
}

type journalLine struct {
	entry   *journalEntry
	account *glAccount
	// amount is in minor units of the transaction currency; a credit is negative.
	amount int
	// localAmount is in company code currency, and globalAmount in US cents.
	localAmount, globalAmount int
	costCenter                *costCenter
	text                      string

	customer, supplier *partner
	specialGLCode      string
	due                time.Time
	clearedBy          *journalEntry
	// invoice is the item that a partial payment (followOnType Z) or a residual item (V) refers to.
	invoice      *journalLine
	followOnType string
}

func (e *journalEntry) addLine(line journalLine) *journalLine {
	line.entry = e
	e.lines = append(e.lines, &line)
	return &line
}

// isPosted is false for noted items and parked documents, which are in no ledger.
func (e *journalEntry) isPosted() bool {
	return e.category != notedItem && e.category != parkedDocument
}

// reverseEntry links a cancellation to its original and clears their partner lines against each other.
func (e *journalEntry) reverseEntry(original *journalEntry) {
	e.reverses, original.reversedBy = original, e
	e.lines[0].clearedBy, original.lines[0].clearedBy = e, e
}

// journal collects the entries up to today.
type journal struct {
	today   time.Time
	entries []*journalEntry
}

func (j *journal) addEntry(documentType string, company *market, day time.Time) *journalEntry {
	e := &journalEntry{
		documentType: documentType, company: company, transaction: company, day: day, period: company.getFiscalPeriod(day),
	}
	j.entries = append(j.entries, e)
	return e
}

func (c *company) generateJournalEntries() []*journalEntry {
	j := &journal{today: c.today}
	j.postReceivables(c.billingDocuments())
	j.postPayables(c.supplierInvoices())
	c.postPeriodicEntries(j)
	slices.SortStableFunc(j.entries, func(a, b *journalEntry) int { return a.day.Compare(b.day) })
	firstNumbers := map[string]int{"SA": 100000001, "AF": 300000001, "DZ": 1400000001, "KZ": 1500000001, "RE": 5100000001}
	numbers := numberRanges{}
	for _, e := range j.entries {
		if e.number == 0 {
			e.number = numbers.takeNumber(e.company.getNumberRange(firstNumbers[e.documentType], e.day))
		}
		e.convertAmounts()
	}
	return j.entries
}

// convertAmounts fills the local and global amounts. The last line takes the rounding difference.
func (e *journalEntry) convertAmounts() {
	balance := 0
	for i, line := range e.lines {
		line.globalAmount = e.transaction.convertToCents(line.amount, e.day)
		if i > 0 && i == len(e.lines)-1 {
			line.globalAmount = -balance
		}
		balance += line.globalAmount
		line.localAmount = line.amount
	}
	if e.transaction == e.company {
		return
	}
	// Only the US company code posts in a foreign currency, and its invoices are paid at the booked rate.
	balance = 0
	for i, line := range e.lines {
		if line.invoice != nil {
			line.globalAmount = e.transaction.convertToCents(line.amount, line.invoice.entry.day)
		}
		if i == len(e.lines)-1 {
			line.globalAmount = -balance
		}
		balance += line.globalAmount
		line.localAmount = line.globalAmount
	}
}

func (j *journal) postBillingDocument(b *billingDocument) *journalEntry {
	e := j.addEntry("RV", b.company, b.day)
	e.number, e.billing, e.transaction = b.accountingDocument, b, b.order.market()
	net, tax := b.sumAmounts()
	receivable := e.addLine(journalLine{
		account: receivablesAccount, amount: b.kind.sign * (net + tax), customer: b.payer,
		due: b.day.AddDate(0, 0, paymentTermDays),
	})
	if b.kind.isDownPayment() {
		e.category = notedItem
		receivable.account, receivable.specialGLCode, receivable.due = requestsAccount, "F", b.day
		return e
	}
	e.addLine(journalLine{account: revenueAccount, amount: -b.kind.sign * net})
	if tax != 0 {
		e.addLine(journalLine{account: outputTaxAccount, amount: -b.kind.sign * tax})
	}
	return e
}

func (j *journal) postReceivables(documents []*billingDocument) {
	entries := map[*billingDocument]*journalEntry{}
	for _, b := range documents {
		if b.kind.sign == 0 {
			continue
		}
		entries[b] = j.postBillingDocument(b)
		if b.cancels != nil {
			entries[b].reverseEntry(entries[b.cancels])
		}
	}
	var invoices []*billingDocument
	credits := map[*billingDocument][]*journalLine{}
	for _, b := range documents {
		switch {
		case b.kind.sign == 0 || b.cancelled || b.cancels != nil:
		case b.kind.isDownPayment():
			if received := j.postDownPayment(entries[b].lines[0]); received != nil {
				credits[b.settledWith] = append(credits[b.settledWith], received)
			}
		case b.settledWith != nil:
			credits[b.settledWith] = append(credits[b.settledWith], entries[b].lines[0])
		default:
			invoices = append(invoices, b)
		}
	}
	for _, b := range invoices {
		item, day := entries[b].lines[0], b.day.AddDate(0, 0, 10+b.number*7%45)
		switch {
		case day.After(j.today) || b.number%61 == 5:
		case b.number%67 == 9:
			j.postPartialPayment(item, day)
		case b.number%71 == 13:
			j.postResidualPayment(item, day)
		default:
			j.postFullPayment(append([]*journalLine{item}, credits[b]...), day)
		}
	}
}

// postDownPayment returns the special G/L item of the payment, or nil if the request stays unpaid.
func (j *journal) postDownPayment(request *journalLine) *journalLine {
	day := request.entry.day.AddDate(0, 0, 3)
	if day.After(j.today) || request.entry.billing.order.number%2 == 0 && request.entry.billing.order.isStalled() {
		return nil
	}
	e := j.addPaymentEntry(request, day)
	request.clearedBy = e
	received := e.addLine(journalLine{
		account: downPaymentsAccount, amount: -request.amount, customer: request.customer, specialGLCode: "A", due: day,
	})
	e.addBankLine()
	return received
}

func (j *journal) postSupplierInvoice(v *supplierInvoice) *journalEntry {
	e := j.addEntry("RE", v.order.market(), v.day)
	e.supplierInvoice, e.category = v, when(v.isParked, parkedDocument)
	net, tax := v.sumAmounts()
	if v.isCreditMemo {
		net, tax = -net, -tax
	}
	e.addLine(journalLine{
		account: payablesAccount, amount: -net - tax, supplier: v.order.supplier, due: v.day.AddDate(0, 0, paymentTermDays),
	})
	e.addLine(journalLine{account: materialAccount, amount: net, costCenter: productionCenter})
	e.addLine(journalLine{account: inputTaxAccount, amount: tax})
	return e
}

func (j *journal) postPayables(invoices []*supplierInvoice) {
	entries := map[*supplierInvoice]*journalEntry{}
	var orders []*purchaseOrder
	openItems := map[*purchaseOrder][]*journalLine{}
	for _, v := range invoices {
		e := j.postSupplierInvoice(v)
		entries[v] = e
		if v.reverses != nil {
			e.reverseEntry(entries[v.reverses])
		}
		if v.isParked || v.isBlocked || v.reverses != nil || v.reversedBy != nil {
			continue
		}
		if openItems[v.order] == nil {
			orders = append(orders, v.order)
		}
		openItems[v.order] = append(openItems[v.order], e.lines[0])
	}
	for _, o := range orders {
		items := openItems[o]
		day := items[0].due.AddDate(0, 0, o.serial%7-2)
		switch {
		case day.After(j.today) || o.serial%59 == 3:
		case o.serial%73 == 11 && items[0].amount < 0:
			j.postPartialPayment(items[0], day)
		default:
			j.postFullPayment(items, day)
		}
	}
}

func (j *journal) addPaymentEntry(item *journalLine, day time.Time) *journalEntry {
	documentType := "DZ"
	if item.supplier != nil {
		documentType = "KZ"
	}
	e := j.addEntry(documentType, item.entry.company, day)
	e.transaction = item.entry.transaction
	return e
}

// addPartnerLine posts amount to the account of item, due on the entry's day.
func (e *journalEntry) addPartnerLine(item *journalLine, amount int) *journalLine {
	return e.addLine(journalLine{
		account: item.account, amount: amount, customer: item.customer, supplier: item.supplier,
		specialGLCode: item.specialGLCode, due: e.day, invoice: item,
	})
}

func (e *journalEntry) clearItem(item *journalLine) {
	item.clearedBy = e
	e.addPartnerLine(item, -item.amount).clearedBy = e
}

// addBankLine balances the entry.
func (e *journalEntry) addBankLine() {
	balance := 0
	for _, line := range e.lines {
		balance += line.amount
	}
	if balance != 0 {
		e.addLine(journalLine{account: bankAccount, amount: -balance})
	}
}

func (j *journal) postFullPayment(items []*journalLine, day time.Time) {
	e := j.addPaymentEntry(items[0], day)
	for _, item := range items {
		e.clearItem(item)
	}
	e.addBankLine()
}

// postPartialPayment pays 40%. The invoice and the payment both stay open.
func (j *journal) postPartialPayment(item *journalLine, day time.Time) {
	e := j.addPaymentEntry(item, day)
	e.addPartnerLine(item, -item.amount*2/5).followOnType = "Z"
	e.addBankLine()
}

// postResidualPayment pays 80%, clears the invoice, and opens an item with a new due date for the rest.
func (j *journal) postResidualPayment(item *journalLine, day time.Time) {
	e := j.addPaymentEntry(item, day)
	e.clearItem(item)
	residual := e.addPartnerLine(item, item.amount/5)
	residual.followOnType, residual.due = "V", day.AddDate(0, 0, paymentTermDays)
	e.addBankLine()
}

func (j *journal) postGLEntry(m *market, day time.Time, debit journalLine, credit *glAccount) *journalEntry {
	e := j.addEntry("SA", m, day)
	e.addLine(debit)
	e.addLine(journalLine{account: credit, amount: -debit.amount, text: debit.text})
	return e
}

// postPeriodicEntries posts the opening balance and each month's costs. The ledgers differ in depreciation alone.
func (c *company) postPeriodicEntries(j *journal) {
	type companyPeriod struct {
		company *market
		period  fiscalPeriod
	}
	revenue := map[companyPeriod]int{}
	for _, e := range j.entries {
		if e.billing != nil && e.isPosted() && e.transaction == e.company {
			revenue[companyPeriod{e.company, e.period}] -= e.lines[1].amount
		}
	}
	random := newRandom(13)
	for _, m := range markets {
		for _, asset := range []*glAccount{bankAccount, machineryAccount} {
			opening := journalLine{account: asset, amount: m.fromCents(50000000), text: "Opening balance"}
			j.postGLEntry(m, c.firstDay, opening, capitalAccount)
		}
		for month := range c.iterateMonths() {
			monthEnd, period := month.AddDate(0, 1, -1), m.getFiscalPeriod(month)
			day := earlierDate(monthEnd, c.today)
			for _, expense := range []journalLine{
				{account: salariesAccount, costCenter: salesCenter, amount: revenue[companyPeriod{m, period}] / 5},
				{account: rentAccount, costCenter: administrationCenter, amount: m.fromCents(250000)},
				{account: travelAccount, costCenter: salesCenter, amount: m.fromCents(60000 + random.IntN(240000))},
				{account: travelAccount, costCenter: administrationCenter, amount: m.fromCents(5000 + random.IntN(60000))},
			} {
				expense.text = expense.account.english + " " + month.Format("01/2006")
				j.postGLEntry(m, day, expense, bankAccount)
			}
			for i, l := range ledgers {
				expense := journalLine{
					account: depreciationAccount, costCenter: productionCenter, amount: m.fromCents(400000 + i*150000),
				}
				e := j.postGLEntry(m, day, expense, accumulatedAccount)
				e.documentType, e.onlyLedger = "AF", l.id
			}
			if period.period == 12 && monthEnd.Before(c.today) {
				expense := journalLine{
					account: auditAccount, costCenter: administrationCenter, amount: m.fromCents(900000),
					text: "Audit " + strconv.Itoa(period.year),
				}
				j.postGLEntry(m, day, expense, accrualsAccount).period.period = 13 // a special period
			}
		}
	}
}
