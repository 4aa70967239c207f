# What holds for every entity. The form of these files is described in docs/glossary.md.
words:
  amount: [TotalNetAmount, NetAmount, NetValue]
  currency: [TransactionCurrency, DocumentCurrency, Currency, CurrencyCode]
  created: &created [CreationDate, CreatedAt]
  created on: *created
  created by: [CreatedByUser, CreatedBy]
  changed: [LastChangeDate, LastChangeDateTime, ChangedAt]
  customer: [SoldToParty, Customer]
  vendor: &supplier [Supplier, InvoicingParty]
  supplier: *supplier
  material: &material [Material, Product]
  product: *material
  company: [CompanyCode]
  valid from: [ValidityStartDate]
  valid to: [ValidityEndDate]
  payment terms: [CustomerPaymentTerms, PaymentTerms]
  storage location: [StorageLocation]
  purchasing group: [PurchasingGroup]
  purchasing org: [PurchasingOrganization]
  purchasing organisation: [PurchasingOrganization]
  clearing date: [ClearingDate]
  posting date: [PostingDate]
  profit centre: [ProfitCenter]
  batch: [Batch]
  country: [Country]
  material group: &materialGroup [MaterialGroup, ProductGroup]
  product group: *materialGroup
  account: [GLAccount]
  cost centre: [CostCenter]
  fiscal year: [FiscalYear, LedgerFiscalYear]
  period: [FiscalPeriod]
  sales org: [SalesOrganization]
  sales organisation: [SalesOrganization]
  plant: [Plant, ProductionPlant]

units:
  pcs: &pieces [PC, ST, EA]
  pieces: *pieces
  stück: *pieces
  stk: *pieces
  each: *pieces
  pc: *pieces
  st: *pieces
  ea: *pieces
  kg: [KG]
  kilograms: [KG]
  g: [G]
  lb: [LB]
  lbs: [LB]
  tonnes: [TO]
  metres: [M]
  meters: [M]
  l: [L]
  litres: [L]
  liters: [L]
  hours: [H, HR, STD]

sequences: [GLAccount, CostCenter, FiscalYear, LedgerFiscalYear, FiscalPeriod, FiscalYearPeriod]

fiscalCalendars:
  - {entity: accountingItem, company: CompanyCode, date: PostingDate, year: FiscalYear, period: FiscalPeriod}
  - {entity: glLineItem, company: CompanyCode, date: PostingDate, year: FiscalYear, period: FiscalPeriod}

rates:
  entity: exchangeRate
  # The key ExchangeRateEffectiveDate is text in an undocumented format.
  date: ExchangeRateEffectiveDateFoEd
  from: SourceCurrency
  to: TargetCurrency
  rate: ExchangeRate
  fromUnits: NumberOfSourceCurrencyUnits
  toUnits: NumberOfTargetCurrencyUnits
  indirect: ExchRateIsIndirectQuotation

directories:
  partner: {entity: businessPartner, id: BusinessPartner, name: BusinessPartnerFullName}
  customer:
    entity: businessPartner
    id: Customer
    name: BusinessPartnerFullName
    substitutes: [CustomerName]
    master: customer
    fields: &addressWords [country, region, city, postal code]
  supplier:
    entity: businessPartner
    id: Supplier
    name: BusinessPartnerFullName
    substitutes: [SupplierName, AddressName]
    master: supplier
    fields: *addressWords
  product:
    entity: productDescription
    id: Product
    name: ProductDescription
    language: Language
    substitutes: [SalesOrderItemText, PurchaseOrderItemText, BillingDocumentItemText, DeliveryDocumentItemText,
      PurchaseRequisitionItemText, SalesQuotationItemText]
    master: product
    fields: [material group, product group, material type, product type]
  material group: {entity: materialGroup, id: MaterialGroup, name: MaterialGroupName, language: Language}
  account: {entity: glAccountText, id: GLAccount, name: GLAccountName, language: Language, substitutes: [GLAccountName]}
  cost center: {entity: costCenterText, id: CostCenter, name: CostCenterName, language: Language,
    substitutes: [CostCenterName]}

references:
  BusinessPartner: partner
  Customer: customer
  SoldToParty: customer
  ShipToParty: customer
  BillToParty: customer
  PayerParty: customer
  Supplier: supplier
  InvoicingParty: supplier
  FixedSupplier: supplier
  Material: product
  Product: product
  SoldMaterial: product
  BillOfMaterialComponent: product
  MaterialGroup: material group
  ProductGroup: material group
  GLAccount: account
  CostCenter: cost center

codes:
  BusinessPartnerCategory:
    meanings: {"1": person, "2": organisation, "3": group}
    words: {organization: ["2"], company: ["2"], people: ["1"]}
  OverallSDProcessStatus: &progress
    meanings: {A: not started, B: partly done, C: complete}
    words: {open: [A, B], completed: [C], closed: [C], done: [C], partial: [B], in process: [B], in progress: [B]}
  SDProcessStatus: *progress
  OverallGoodsMovementStatus: *progress
  GoodsMovementStatus: *progress
  OverallPickingStatus: *progress
  PickingStatus: *progress
  OverallOrdReltdBillgStatus: *progress
  OverallDelivReltdBillgStatus: *progress
  OverallDeliveryStatus: &delivery
    meanings: {A: not started, B: partly done, C: complete}
    words: {open: [A, B], not delivered: [A], partly delivered: [B], partially delivered: [B], partial: [B],
      delivered: [C], fully delivered: [C], completed: [C]}
  OverallTotalDeliveryStatus: *delivery
  DeliveryStatus: *delivery
  OverallSDDocumentRejectionSts:
    meanings: {A: nothing rejected, B: partly rejected, C: rejected}
  PurchasingProcessingStatus:
    meanings: {"01": in process, "02": active, "03": in approval, "04": partly approved, "05": approved, "08": rejected}
  PurchasingDocumentDeletionCode:
    meanings: {L: deleted, S: blocked}
  SDDocumentCategory:
    meanings: {C: order, J: delivery, M: invoice, N: invoice cancellation, O: credit memo, P: debit memo,
      S: credit memo cancellation,
      T: returns delivery, U: pro forma, "5": intercompany invoice, "6": intercompany credit memo,
      DPRQ: down payment request, DPCC: down payment request cancellation, ICPF: intercompany pro forma}
  TotalCreditCheckStatus:
    meanings: {A: passed, B: failed, C: partly released, D: released}
  GoodsMovementType:
    meanings: {"101": receipt, "102": receipt reversed, "122": returned to supplier, "161": returns order,
      "201": issue to cost centre,
      "261": issue to order, "301": transfer between plants, "311": transfer between locations, "551": scrapping,
      "561": initial stock, "601": issue for delivery, "602": issue for delivery reversed, "701": count gain, "702": count loss}
  NotifProcessingPhase:
    meanings: {"1": outstanding, "2": postponed, "3": in process, "4": complete, "5": deleted}
  InventoryValuationProcedure:
    meanings: {S: standard price, V: moving average}
  PurReqnReleaseStatus:
    meanings: {"01": in process, "02": active, "03": in approval, "04": partly approved, "05": approved, "08": rejected}
  DebitCreditCode:
    meanings: {S: debit, H: credit}
  FinancialAccountType:
    meanings: {D: customer, K: supplier, S: G/L, A: asset, M: material}
  AccountingDocumentCategory:
    meanings: {S: noted item, V: parked, D: recurring, M: sample, A: clearing, B: reset clearing,
      C: balance carried forward,
      L: not in the leading ledger}
  SupplierInvoiceStatus:
    meanings: {"1": scheduled, "2": deleted, "3": with errors, "4": posted but not complete, "5": posted,
      A: parked, B: parked and complete, C: parked and held, D: held, E: parked and released}
    words: {parked: [A, B, C, E], posted: ["", "4", "5"]}
  InventoryStockType:
    meanings: {"01": unrestricted, "02": quality inspection, "03": returns, "04": transfer between locations,
      "05": transfer between plants,
      "06": in transit, "07": blocked, "08": restricted}
    words: {available: ["01"], free: ["01"], unrestricted use: ["01"], quality: ["02"], inspection: ["02"]}
  InventorySpecialStockType:
    meanings: {E: for a sales order, K: supplier's consignment, O: at a subcontractor, Q: for a project,
      W: consignment at a customer}
  Country: &countries
    words: {
      Argentina: [AR], Australia: [AU], Austria: [AT], Österreich: [AT], Belgium: [BE], Belgien: [BE], Brazil: [BR],
        Canada: [CA], Chile: [CL],
      China: [CN], Colombia: [CO], Czechia: [CZ], Czech Republic: [CZ], Denmark: [DK], Dänemark: [DK], Egypt: [EG],
        Finland: [FI], France: [FR],
      Frankreich: [FR], Germany: [DE], Deutschland: [DE], Greece: [GR], Hungary: [HU], India: [IN], Indonesia: [ID],
        Ireland: [IE], Israel: [IL],
      Italy: [IT], Italien: [IT], Japan: [JP], Luxembourg: [LU], Malaysia: [MY], Mexico: [MX], Netherlands: [NL],
        Niederlande: [NL],
      New Zealand: [NZ], Norway: ["NO"], Philippines: [PH], Poland: [PL], Polen: [PL], Portugal: [PT], Romania: [RO],
        Saudi Arabia: [SA],
      Singapore: [SG], Slovakia: [SK], South Africa: [ZA], South Korea: [KR], Spain: [ES], Spanien: [ES], Sweden: [SE],
        Schweden: [SE],
      Switzerland: [CH], Schweiz: [CH], Taiwan: [TW], Thailand: [TH], Turkey: [TR], Ukraine: [UA],
        United Arab Emirates: [AE], UAE: [AE],
      United Kingdom: [GB], Great Britain: [GB], UK: [GB], Großbritannien: [GB], United States: [US], USA: [US],
        Vietnam: [VN]}
  AddressCountry: *countries
  CountryOfOrigin: *countries
  TransactionCurrency: &currencies
    words: {euro: [EUR], €: [EUR], £: [GBP], yen: [JPY], US dollar: [USD], pound sterling: [GBP]}
  DocumentCurrency: *currencies
  CompanyCodeCurrency: *currencies
