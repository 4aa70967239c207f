entities:
  - name: accountingItem
    also: [accounting document items, FI documents, Buchhaltungsbelege]
    about: items of accounting documents, with clearing and due dates
    paths: &itemPaths [API_OPLACCTGDOCITEMCUBE_SRV/A_OperationalAcctgDocItemCube]
    columns: [CompanyCode, FiscalYear, AccountingDocument, AccountingDocumentItem, PostingDate, GLAccount,
      AmountInCompanyCodeCurrency]
    words: &itemWords
      amount: &amount [AmountInCompanyCodeCurrency]
      currency: &currency [CompanyCodeCurrency]
      date: [PostingDate]
      number: [AccountingDocument]
      document: [AccountingDocument]
      invoice: [BillingDocument]
      due date: &dueDate [DueDate, NetDueDate]
      due: *dueDate
    booked: &itemAmounts [AmountInCompanyCodeCurrency, AmountInTransactionCurrency, AmountInAdditionalCurrency1]
    rules:
      - &postedOnly {field: AccountingDocumentCategory, keep: "AccountingDocumentCategory in ('', A, B)",
        says: "without noted, parked and sample items", lists: true, marks: Not a posting}

  - name: receivable
    also: [accounts receivable, AR, open items, open customer items, Forderungen, offene Posten, offene Forderungen]
    about: what customers owe now, with tax; due dates and ageing
    paths: *itemPaths
    where: FinancialAccountType = D and IsCleared = false
    columns: [CompanyCode, FiscalYear, AccountingDocument, AccountingDocumentItem, Customer, BillingDocument, DueDate,
      AmountInCompanyCodeCurrency]
    words: {<<: *itemWords, days overdue: [DaysOverdue], age: [DaysOverdue]}
    booked: *itemAmounts
    convertsAt: today
    relations: &itemRelations
      # A partial payment leaves its invoice open and is due with it. A residual item follows a cleared invoice.
      open invoice:
        entity: accountingItem
        on: [InvoiceReference=AccountingDocument, CompanyCode, InvoiceReferenceFiscalYear=FiscalYear,
          InvoiceItemReference=AccountingDocumentItem]
        where: IsCleared = false
        one: true
      partial payments:
        entity: accountingItem
        on: &followUps [AccountingDocument=InvoiceReference, CompanyCode, FiscalYear=InvoiceReferenceFiscalYear]
        where: IsCleared = false and FollowOnDocumentType = Z
      open remainders:
        entity: accountingItem
        on: *followUps
        where: IsCleared = false and FollowOnDocumentType = V
    computed: &openItemFields
      DaysOverdue: {expression: today - DueDate, label: Days Overdue}
      DueDate: {expression: "coalesce(open invoice/NetDueDate, NetDueDate)", like: NetDueDate, label: Due Date}
    states: &openItemStates
      open: IsCleared = false
      unpaid: open
      overdue: DueDate < today
      not due: DueDate >= today
    lacks: &openItemLacks
      paid: This entity has only open items. Use entity=invoices or supplier invoices, or customer or supplier line items.
    rules: &openItemRules
      - *postedOnly
      - {field: SpecialGLCode, apart: SpecialGLCode is not empty, as: special G/L,
        says: down payments and other special G/L items apart}

  - name: payable
    also: [accounts payable, AP, open supplier items, Verbindlichkeiten, offene Verbindlichkeiten]
    about: what is owed to suppliers now, with tax; due dates and ageing
    paths: *itemPaths
    where: FinancialAccountType = K and IsCleared = false
    columns: [CompanyCode, FiscalYear, AccountingDocument, AccountingDocumentItem, Supplier, DueDate, PayableAmount]
    words: {<<: *itemWords, amount: [PayableAmount], days overdue: [DaysOverdue], age: [DaysOverdue]}
    booked: *itemAmounts
    convertsAt: today
    relations: *itemRelations
    computed:
      <<: *openItemFields
      PayableAmount: &payableAmount
        {expression: 0 - AmountInCompanyCodeCurrency, like: AmountInCompanyCodeCurrency, label: Payable Amount}
    states: {<<: *openItemStates, blocked: PaymentBlockingReason is not empty}
    lacks: *openItemLacks
    rules: *openItemRules

  - name: customerLineItem
    also: [customer account, Debitorenposten]
    about: open and cleared items of customers
    paths: *itemPaths
    where: FinancialAccountType = D
    columns: [CompanyCode, FiscalYear, AccountingDocument, AccountingDocumentItem, Customer, BillingDocument,
      PostingDate,
      AmountInCompanyCodeCurrency, ClearingDate]
    words: *itemWords
    booked: *itemAmounts
    relations: *itemRelations
    computed: &lineItemFields
      SettlementDocument: {expression: "coalesce(ClearingAccountingDocument, AccountingDocument)",
        like: AccountingDocument}
      SettlementDate: {expression: "coalesce(ClearingDate, NetDueDate)", like: NetDueDate}
      PaymentStatus:
        cases:
          - {when: IsReversed = true or IsReversal = true, is: reversed}
          - {when: FollowOnDocumentType = Z, is: partial payment}
          - {when: IsCleared = false and FollowOnDocumentType = V, is: open remainder}
          - {when: IsCleared = false, is: not paid and due then}
          - {is: cleared}
    states: &lineItemStates
      open: IsCleared = false
      cleared: IsCleared = true
      paid: IsCleared = true and IsReversed = false and IsReversal = false and has no open remainders
      partly paid: has partial payments or has open remainders
      unpaid: IsCleared = false or has open remainders
      overdue: IsCleared = false and NetDueDate < today or has open remainders where (NetDueDate < today)
    rules: *openItemRules

  - name: supplierLineItem
    also: [vendor line items, supplier account, Kreditorenposten]
    about: open and cleared items of suppliers
    paths: *itemPaths
    where: FinancialAccountType = K
    columns: [CompanyCode, FiscalYear, AccountingDocument, AccountingDocumentItem, Supplier, PostingDate, PayableAmount,
      ClearingDate]
    words: {<<: *itemWords, amount: [PayableAmount]}
    booked: *itemAmounts
    relations: *itemRelations
    computed:
      <<: *lineItemFields
      PayableAmount: *payableAmount
      InvoicedAmount: {expression: 0 - AmountInTransactionCurrency, like: AmountInTransactionCurrency}
    states: *lineItemStates
    rules: *openItemRules

  - name: incomingPayment
    also: [customer payments, payments received, cash receipts, Zahlungseingang, Zahlungseingänge]
    about: what customers paid, by documents of type DZ
    paths: *itemPaths
    where: FinancialAccountType = D and AccountingDocumentType = DZ
    columns: [CompanyCode, FiscalYear, AccountingDocument, AccountingDocumentItem, Customer, PostingDate, PaidAmount]
    words: {<<: *itemWords, amount: [PaidAmount]}
    booked: *itemAmounts
    computed:
      PaidAmount: {expression: 0 - AmountInCompanyCodeCurrency, like: AmountInCompanyCodeCurrency, label: Paid Amount}
    remarks:
      all: {sums: These are the amounts credited to customers; they include any cash discount.}
    rules: &paymentRules
      - *postedOnly
      - {field: IsReversed, keep: IsReversed = false, says: without reversed payments, marks: Reversed}
      - {field: IsReversal, keep: IsReversal = false, says: without reversed payments, marks: Reversal}

  - name: outgoingPayment
    also: [supplier payments, vendor payments, payments made, Zahlungsausgang, Zahlungsausgänge]
    about: what was paid to suppliers, by documents of type KZ and ZP
    paths: *itemPaths
    where: FinancialAccountType = K and AccountingDocumentType in (KZ, ZP)
    columns: [CompanyCode, FiscalYear, AccountingDocument, AccountingDocumentItem, Supplier, PostingDate,
      AmountInCompanyCodeCurrency]
    words: *itemWords
    booked: *itemAmounts
    remarks:
      all: {sums: These are the amounts debited to suppliers; they include any cash discount.}
    rules: *paymentRules

  - name: journalEntryItem
    also: [journal entries, postings, general ledger, GL, actuals, Buchungen, Hauptbuch, Belegpositionen]
    about: general ledger amounts, such as costs and expenses, by account, cost centre, fiscal year and period; no dates
    paths: [API_JOURNALENTRYITEMBASIC_SRV/A_JournalEntryItemBasic]
    columns: [CompanyCode, LedgerFiscalYear, GLAccount, GLAccountName, AmountInCompanyCodeCurrency, CompanyCodeCurrency]
    words: &ledgerWords
      amount: *amount
      currency: *currency
      year: [LedgerFiscalYear]
      fiscal year: [LedgerFiscalYear]
    lacks:
      date: &noDates journalEntryItem has fiscal periods but no dates. Use entity=glLineItem, or fiscal year and period.
      posting date: *noDates
    booked: &ledgerAmounts [AmountInCompanyCodeCurrency, AmountInGlobalCurrency, AmountInTransactionCurrency]
    rules:
      - &leadingLedger
        field: Ledger
        keep: Ledger = 0L
        lookup: {entity: ledger, filter: IsLeadingLedger = true, field: Ledger}
        split: true
        says: leading ledger 0L; credits are negative, so all accounts together give 0

  - name: glLineItem
    also: [G/L line items, general ledger line items, Sachkontenposten, Einzelposten]
    about: general ledger postings with dates and document numbers
    paths: [API_GLACCOUNTLINEITEM/GLAccountLineItem]
    columns: [CompanyCode, FiscalYear, AccountingDocument, LedgerGLLineItem, PostingDate, GLAccount,
      AmountInCompanyCodeCurrency]
    words: {<<: *ledgerWords, date: [PostingDate], document: [AccountingDocument], number: [AccountingDocument]}
    booked: *ledgerAmounts
    rules:
      - *leadingLedger
      - {field: FiscalPeriod, keep: FiscalPeriod != 000, says: without balances carried forward}

  - name: trialBalance
    also: [balances, account balances, balance sheet, Saldenliste, Summen- und Saldenliste, Kontensalden, Bilanz]
    about: balance of each account; filter by fiscal year, and by period <= N for the end of a period
    paths: [API_GLACCOUNTLINEITEM/GLAccountLineItem]
    columns: [CompanyCode, LedgerFiscalYear, GLAccount, AmountInCompanyCodeCurrency]
    words: {<<: *ledgerWords, date: [PostingDate], balance: *amount}
    booked: *ledgerAmounts
    summary: {groupBy: GLAccount, aggregate: sum(amount)}
    remarks:
      all: {sums: "Period 000 carries the opening balance, so period <= N gives a balance and period = N only its movement."}
    rules:
      - *leadingLedger
      # Each year repeats the balances of the year before, so years are never added.
      - {field: LedgerFiscalYear, keep: LedgerFiscalYear != 0000, split: true}

  - name: profit
    also: [profit and loss, P&L, income statement, net income, earnings, Gewinn, Ergebnis, GuV]
    about: income less expenses; income is positive
    paths: [API_GLACCOUNTLINEITEM/GLAccountLineItem]
    where: GLAccountType in (P, N, S)
    columns: [CompanyCode, LedgerFiscalYear, GLAccount, Profit]
    words: {<<: *ledgerWords, date: [PostingDate], amount: [Profit]}
    booked: *ledgerAmounts
    computed:
      Profit: {expression: 0 - AmountInCompanyCodeCurrency, like: AmountInCompanyCodeCurrency, label: Profit}
    summary: {groupBy: CompanyCode, aggregate: sum(amount)}
    rules:
      - {<<: *leadingLedger, says: "leading ledger 0L; income is positive and expenses are negative"}

  - name: cost
    also: [expenses, Aufwand, Aufwendungen, cost centre costs, overheads, Kosten, Istkosten, Gemeinkosten]
    about: costs that are posted to cost centres
    paths: [API_GLACCOUNTLINEITEM/GLAccountLineItem]
    where: CostCenter is not empty and GLAccountType in (P, S)
    columns: [CompanyCode, LedgerFiscalYear, CostCenter, GLAccount, AmountInCompanyCodeCurrency]
    words: {<<: *ledgerWords, date: [PostingDate], cost: *amount}
    booked: *ledgerAmounts
    summary: {groupBy: CostCenter, aggregate: sum(amount)}
    rules:
      - {<<: *leadingLedger, says: leading ledger 0L; only postings with a cost centre}

  - name: ledger
    also: [Bücher]
    about: the ledgers, and which one leads
    paths: [API_LEDGER_SRV/A_Ledger]
    columns: [Ledger, IsLeadingLedger]

  - name: exchangeRate
    also: [currency rates, Wechselkurs, Wechselkurse]
    about: SAP's exchange rates of type M
    paths: [FAC_CURRENCY_EXCHANGE_RATE_SRV/C_CurrencyExchangeRate]
    where: ExchangeRateType = M
    columns: [ExchangeRateEffectiveDateFoEd, ExchangeRate, NumberOfSourceCurrencyUnits, NumberOfTargetCurrencyUnits]
    words: {date: [ExchangeRateEffectiveDateFoEd], from: [SourceCurrency], to: [TargetCurrency], rate: [ExchangeRate]}

  - name: glAccountText
    also: [account names, Kontenbezeichnungen]
    about: names of accounts in each language
    paths: [API_GLACCOUNTINCHARTOFACCOUNTS_SRV/A_GLAccountText]
    columns: [ChartOfAccounts, GLAccount, Language, GLAccountName]

  - name: costCenterText
    also: [cost centre names, Kostenstellenbezeichnungen]
    about: names of cost centres in each language
    paths: [API_COSTCENTER_SRV/A_CostCenterText]
    columns: [ControllingArea, CostCenter, Language, ValidityEndDate, CostCenterName]

  - name: costCenter
    also: [cost centres, Kostenstelle, Kostenstellen]
    about: cost centres with validity and person responsible
    paths: [API_COSTCENTER_SRV/A_CostCenter]
    columns: [ControllingArea, CostCenter, ValidityEndDate, CompanyCode, ProfitCenter, CostCenterCategory,
      CostCtrResponsiblePersonName]
    words: {name: [Text/CostCenterName], description: [Text/CostCenterDescription],
      responsible: [CostCtrResponsiblePersonName]}
    links: {Text: [CostCenter, ControllingArea, ValidityEndDate]}
    states:
      valid: ValidityStartDate <= today and ValidityEndDate >= today

  - name: profitCenter
    also: [profit centres, Profitcenter]
    about: profit centres with validity and segment
    paths: [API_JOURNALENTRYITEMBASIC_SRV/A_ProfitCenter]
    columns: [ControllingArea, ProfitCenter, ValidityEndDate, CompanyCode, Segment, ProfitCtrResponsiblePersonName]

  - name: companyCode
    also: [companies, Buchungskreis, Buchungskreise]
    about: legal entities with country and currency
    paths: [API_COMPANYCODE_SRV/A_CompanyCode, API_JOURNALENTRYITEMBASIC_SRV/A_CompanyCode]
    columns: [CompanyCode, CompanyCodeName, CityName, Country, Currency, ChartOfAccounts]
    words: {name: [CompanyCodeName], city: [CityName]}

  - name: glAccount
    also: [accounts, chart of accounts, Kontenplan, general ledger accounts, Sachkonto, Sachkonten]
    about: accounts in the charts of accounts
    paths:
      - API_GLACCOUNTINCHARTOFACCOUNTS_SRV/A_GLAccountInChartOfAccounts
      - API_JOURNALENTRYITEMBASIC_SRV/A_GLAccountInChartOfAccounts
    words: {name: [GLAccount], number: [GLAccount]}
    columns: [ChartOfAccounts, GLAccount, GLAccountGroup, GLAccountType, IsBalanceSheetAccount]
