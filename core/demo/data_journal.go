package demo

import (
	"cmp"
	"iter"
	"maps"
	"strconv"
	"strings"
	"time"
)

func getDebitCreditCode(isCredit bool) string {
	if isCredit {
		return "H"
	}
	return "S"
}

// buildSharedRow returns the fields that the operational cube and the G/L line items share.
func (line *journalLine) buildSharedRow(index int) Row {
	e := line.entry
	row := Row{
		"CompanyCode": e.company.code, "FiscalYear": strconv.Itoa(e.period.year), "FiscalPeriod": e.period.formatPeriod(),
		"AccountingDocument": strconv.Itoa(e.number), "AccountingDocumentItem": strconv.Itoa(index + 1),
		"AccountingDocumentType": e.documentType, "PostingDate": date(e.day), "FinancialAccountType": "S",
		"ChartOfAccounts": chartOfAccounts, "GLAccount": line.account.number,
		"DebitCreditCode":             getDebitCreditCode(line.amount < 0),
		"AmountInTransactionCurrency": e.transaction.amount(line.amount), "TransactionCurrency": e.transaction.currency,
		"AmountInCompanyCodeCurrency": e.company.amount(line.localAmount), "CompanyCodeCurrency": e.company.currency,
	}
	row["DocumentDate"] = row["PostingDate"]
	row.setNonEmpty("AccountingDocumentCategory", e.category)
	row.setNonEmpty("DocumentItemText", line.text)
	row.setNonEmpty("SpecialGLCode", line.specialGLCode)
	row.setNonEmpty("IsReversal", when(e.reverses != nil, "true"))
	row.setNonEmpty("IsReversed", when(e.reversedBy != nil, "true"))
	if line.costCenter != nil {
		row["CostCenter"] = e.company.code + line.costCenter.suffix
	}
	if line.customer != nil {
		row["FinancialAccountType"], row["Customer"] = "D", line.customer.customer
	}
	if line.supplier != nil {
		row["FinancialAccountType"], row["Supplier"] = "K", line.supplier.supplier
	}
	if clearing := line.clearedBy; clearing != nil {
		row["ClearingDate"], row["ClearingAccountingDocument"] = date(clearing.day), strconv.Itoa(clearing.number)
		row["ClearingDocFiscalYear"] = strconv.Itoa(clearing.period.year)
	}
	if line.followOnType != "" {
		referenced := line.invoice.entry
		row["InvoiceReference"], row["InvoiceItemReference"] = strconv.Itoa(referenced.number), "1"
		row["InvoiceReferenceFiscalYear"] = strconv.Itoa(referenced.period.year)
		row["FollowOnDocumentType"] = line.followOnType
	}
	return row
}

func (row Row) setNonEmpty(field, value string) {
	if value != "" {
		row[field] = value
	}
}

// getReference returns the type, the number and the context of the document that caused the entry.
func (e *journalEntry) getReference() (referenceType, document, context string) {
	year := strconv.Itoa(e.period.year)
	switch {
	case e.billing != nil:
		return "VBRK", padDigits(e.billing.id(), 10), ""
	case e.supplierInvoice != nil:
		return "RMRP", e.supplierInvoice.id(), year
	}
	return "BKPF", padDigits(strconv.Itoa(e.number), 10), e.company.code + year
}

// operationalItemRows is the entry view: no ledger-specific postings, but noted items and parked documents.
func (c *company) operationalItemRows() []Row {
	var rows []Row
	for _, e := range c.journalEntries() {
		if e.onlyLedger != "" {
			continue
		}
		referenceType, document, context := e.getReference()
		for i, line := range e.lines {
			row := line.buildSharedRow(i)
			row["ReferenceDocumentType"], row["OriginalReferenceDocument"] = referenceType, document+context
			row["GLAccountName"], row["CompanyCodeName"] = shortenName(line.account.english), e.company.name
			row["AmountInAdditionalCurrency1"], row["AdditionalCurrency1"] = formatHundredths(line.globalAmount), "USD"
			if e.billing != nil {
				row["BillingDocument"] = e.billing.id()
			}
			if other := cmp.Or(e.reverses, e.reversedBy); other != nil {
				row["ReverseDocument"], row["ReverseDocumentFiscalYear"] = strconv.Itoa(other.number), row["FiscalYear"]
			}
			if line.costCenter != nil {
				row["CostCenterName"] = line.costCenter.english
			}
			if line.customer != nil || line.supplier != nil {
				line.fillOpenItemFields(row)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (line *journalLine) fillOpenItemFields(row Row) {
	e := line.entry
	if line.customer != nil {
		row["CustomerName"] = line.customer.name
	} else {
		row["SupplierName"] = line.supplier.name
	}
	row["IsOpenItemManaged"], row["NetDueDate"], row["DueCalculationBaseDate"] = "X", date(line.due), row["PostingDate"]
	row.setNonEmpty("IsCleared", when(line.clearedBy != nil, "true"))
	row.setNonEmpty("PaymentTerms", when(line.due.After(e.day), paymentTerms))
	row.setNonEmpty("PaymentBlockingReason", when(e.supplierInvoice != nil && e.supplierInvoice.isBlocked, "A"))
	if e.billing != nil && e.billing.kind == creditMemo {
		row["InvoiceReference"] = "V" // not a document: the memo falls due by its own terms
	}
}

// iterateLedgerLines yields each posted line of a ledger with its index in the entry.
func (c *company) iterateLedgerLines(l ledger) iter.Seq2[int, *journalLine] {
	return func(yield func(int, *journalLine) bool) {
		for _, e := range c.journalEntries() {
			if !e.isPosted() || e.onlyLedger != "" && e.onlyLedger != l.id {
				continue
			}
			for i, line := range e.lines {
				if !yield(i, line) {
					return
				}
			}
		}
	}
}

// buildCarryForwardEntries returns period 000 of each fiscal year after the first: the balance of
// each balance sheet account, with the profit of earlier years in retained earnings.
func (c *company) buildCarryForwardEntries(l ledger) []*journalEntry {
	var entries []*journalEntry
	for _, m := range markets {
		for year := m.getFiscalPeriod(c.firstDay).year + 1; year <= m.getFiscalPeriod(c.today).year; year++ {
			e := &journalEntry{
				number: 900000001, category: carryForward, company: m, transaction: m, period: fiscalPeriod{year, 0},
				day: time.Date(year, m.firstMonth, 1, 0, 0, 0, 0, time.UTC),
			}
			balances := map[*glAccount]*journalLine{}
			for _, line := range c.iterateLedgerLines(l) {
				if line.entry.company != m || line.entry.period.year >= year {
					continue
				}
				account := line.account
				if account.isProfitAndLoss() {
					account = retainedEarningsAccount
				}
				if balances[account] == nil {
					balances[account] = e.addLine(journalLine{account: account})
				}
				balances[account].amount += line.localAmount
				balances[account].localAmount += line.localAmount
				balances[account].globalAmount += line.globalAmount
			}
			entries = append(entries, e)
		}
	}
	return entries
}

func (c *company) glLineItemRows() []Row {
	var rows []Row
	for _, l := range ledgers {
		addRow := func(index int, line *journalLine) {
			e, row := line.entry, line.buildSharedRow(index)
			row["ID"], row["LedgerGLLineItem"] = strconv.Itoa(len(rows)+1), padDigits(row["AccountingDocumentItem"], 6)
			row["Ledger"], row["SourceLedger"], row["LedgerFiscalYear"] = l.id, l.id, row["FiscalYear"]
			row["FiscalYearPeriod"], row["GLAccountType"] = e.period.formatYearPeriod(), line.account.getType()
			row["AmountInGlobalCurrency"], row["GlobalCurrency"] = formatHundredths(line.globalAmount), "USD"
			row["ReferenceDocumentType"], row["ReferenceDocument"], _ = e.getReference()
			row.setNonEmpty("ProfitCenter", when(line.account.isProfitAndLoss(), profitCenter))
			rows = append(rows, row)
		}
		for i, line := range c.iterateLedgerLines(l) {
			addRow(i, line)
		}
		for _, e := range c.buildCarryForwardEntries(l) {
			for i, line := range e.lines {
				addRow(i, line)
			}
		}
	}
	return rows
}

// journalRows sums the ledgers by the dimensions of the analytical view, which has no period 000.
func (c *company) journalRows() []Row {
	type dimensions struct {
		company, transaction *market
		period               fiscalPeriod
		account              *glAccount
		costCenter           *costCenter
	}
	var rows []Row
	for _, l := range ledgers {
		var keys []dimensions
		sums := map[dimensions]*journalLine{}
		for _, line := range c.iterateLedgerLines(l) {
			key := dimensions{line.entry.company, line.entry.transaction, line.entry.period, line.account, line.costCenter}
			if sums[key] == nil {
				keys, sums[key] = append(keys, key), &journalLine{}
			}
			sums[key].amount += line.amount
			sums[key].localAmount += line.localAmount
			sums[key].globalAmount += line.globalAmount
		}
		for _, key := range keys {
			m, sum := key.company, sums[key]
			row := Row{
				"ID": strconv.Itoa(len(rows) + 1), "Ledger": l.id, "LedgerName": l.name,
				"CompanyCode": m.code, "CompanyCodeName": m.name, "FiscalYearVariant": m.fiscalYearVariant,
				"LedgerFiscalYear": strconv.Itoa(key.period.year), "FiscalPeriod": key.period.formatPeriod(),
				"FiscalYearPeriod": key.period.formatYearPeriod(), "ChartOfAccounts": chartOfAccounts,
				"GLAccount": key.account.number, "GLAccountName": strings.ToUpper(key.account.english),
				"ControllingArea": controllingArea, "ProfitCenter": profitCenter,
				"AmountInTransactionCurrency": key.transaction.amount(sum.amount),
				"TransactionCurrency":         key.transaction.currency,
				"AmountInCompanyCodeCurrency": m.amount(sum.localAmount), "CompanyCodeCurrency": m.currency,
				"AmountInGlobalCurrency": formatHundredths(sum.globalAmount), "GlobalCurrency": "USD",
			}
			if center := key.costCenter; center != nil {
				maps.Copy(row, Row{"CostCenter": m.code + center.suffix, "CostCenterName": center.english})
			}
			rows = append(rows, row)
		}
	}
	return rows
}
