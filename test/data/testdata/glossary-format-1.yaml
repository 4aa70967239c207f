# Every key that the manual of release 0.1.0 describes.
entities:
  - name: billed
    also: [Abrechnungen]
    about: invoices before credit memos
    paths: [API_BILLING_DOCUMENT_SRV/A_BillingDocument]
    where: TransactionCurrency = EUR
    columns: [BillingDocument, PayerParty, TotalNetAmount, BillingDocumentIsCancelled]
    words: {worth: [TotalNetAmount]}
    states: {void: BillingDocumentIsCancelled = true}
    lacks: {disputed: No service tells disputes.}
    rules:
      - {field: BillingDocumentIsCancelled, keep: BillingDocumentIsCancelled = false, says: without void ones}
      - {field: SDDocumentCategory, apart: SDDocumentCategory = O, as: credits, says: credits apart}
    caveat: {field: BillingDocumentIsCancelled, when: BillingDocumentIsCancelled = true, says: Void, inGroups: Some are void.}
  - name: bought
    paths: [API_PURCHASEORDER_PROCESS_SRV/A_PurchaseOrderItem]
    through: [PurchaseOrder]
    units: {NetPriceAmount: "DocumentCurrency, NetPriceQuantity"}
    computed:
      Worth: {native: NetAmount, price: NetPriceAmount, quantity: OrderQuantity, times: [OrderPriceUnitToOrderUnitNmrtr],
        per: [NetPriceQuantity, OrdPriceUnitToOrderUnitDnmntr], says: Worth is computed.}
    summary: {groupBy: Supplier, aggregate: sum(Worth), sort: Supplier}
    rules:
      - {field: IsReturnsItem, negate: IsReturnsItem = true, measures: [Worth], says: returns negative}
      - {field: Plant, split: true}
words:
  zahler: [PayerParty]
codes:
  DistributionChannel: {meanings: {"10": direct}, words: {own: ["10"]}}
references:
  PayerParty: payer
directories:
  payer: {entity: businessPartner, id: Customer, name: BusinessPartnerFullName, searchTerm: SearchTerm1}
