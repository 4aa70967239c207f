entities:
  - name: salesOrder
    also: [orders, sales, customer orders, Kundenauftrag, Kundenaufträge, Auftrag, Aufträge]
    about: customers' orders with net value and status
    paths:
      - API_SALES_ORDER_SRV/A_SalesOrder
      - /sap/opu/odata4/sap/api_salesorder/srvd_a2x/sap/salesorder/0001/SalesOrder
    columns: [SalesOrder, SalesOrderType, SalesOrganization, SoldToParty, SalesOrderDate, TotalNetAmount,
      TransactionCurrency, OverallSDProcessStatus, delivery status]
    words:
      id: &order [SalesOrder]
      number: *order
      order: *order
      date: [SalesOrderDate]
      order date: [SalesOrderDate]
      delivery date: [RequestedDeliveryDate]
      type: [SalesOrderType]
      order type: [SalesOrderType]
      status: [OverallSDProcessStatus]
      delivery status: [OverallDeliveryStatus, OverallTotalDeliveryStatus]
      company: [BillingCompanyCode, organization/CompanyCode]
      order value: [TotalNetAmount]
      customer name: [SoldToParty]
      sales order: *order
      material group: [Item/material group]
      product group: [Item/material group]
      quantity: [Item/RequestedQuantity]
      plant: [Item/plant]
      items: [Item]
      material: [Item/material]
      product: [Item/material]
    links: {Item: [SalesOrder], Partner: [SalesOrder], Text: [SalesOrder], PricingElement: [SalesOrder]}
    relations:
      organization: {entity: salesOrganization, on: [SalesOrganization], one: true}
      deliveries: {entity: deliveryItem, on: [SalesOrder=ReferenceSDDocument]}
      invoices: {entity: billingDocumentItem, on: [SalesOrder=SalesDocument]}
    computed:
      Block:
        all: true
        cases:
          - {when: TotalCreditCheckStatus = B, is: credit}
          - {when: DeliveryBlockReason is not empty, is: delivery}
          - {when: HeaderBillingBlockReason is not empty, is: billing}
    states:
      open: OverallSDProcessStatus in (A, B)
      complete: OverallSDProcessStatus = C and OverallSDDocumentRejectionSts != C
      delivered: delivery status = C and OverallSDDocumentRejectionSts != C
      rejected: OverallSDDocumentRejectionSts = C
      cancelled: rejected
      # A rejected order keeps its delivery status A.
      overdue: delivery status in (A, B) and RequestedDeliveryDate < today and OverallSDDocumentRejectionSts != C
      late: overdue
      blocked: TotalCreditCheckStatus = B or DeliveryBlockReason is not empty or HeaderBillingBlockReason is not empty
      credit block: TotalCreditCheckStatus = B
      not billed: has deliveries where (not billed)
      unpaid: has invoices where (unpaid)
    remarks:
      all: {sums: Order totals include rejected items; entity=salesOrderItem leaves them out.}
      open: {sums: Order totals include delivered and rejected items; entity=backlog has what is still to deliver.}
      overdue:
        means: not fully delivered after RequestedDeliveryDate
        sums: Order totals include delivered and rejected items; entity=backlog has what is still to deliver.
        shows: [RequestedDeliveryDate]
      unpaid: {means: has an invoice that is open in accounting}
      not billed: {means: "goods were issued, and are not fully billed"}
      delivered: {means: "deliveries exist for all items, with or without goods issue"}
      blocked: {means: "credit, delivery or billing block", shows: [Block]}
    lacks:
      paid: An order can have several invoices. Use filter=unpaid, or expand=flow for one order.
    flow:
      - &deliveryItems {step: delivery items, entity: deliveryItem, on: [SalesOrder=ReferenceSDDocument]}
      - &deliveries {step: delivery, entity: delivery, from: delivery items, on: [DeliveryDocument],
        document: DeliveryDocument, date: DeliveryDate, status: GoodsIssue}
      - &invoices {step: billing, entity: billingDocumentItem, on: [SalesOrder=SalesDocument],
        document: BillingDocument, date: date, amount: NetAmount, status: kind}
      - &receivables {step: payment, entity: customerLineItem, from: billing, on: [BillingDocument],
        where: IsReversed = false and IsReversal = false,
        document: SettlementDocument, date: SettlementDate, amount: AmountInTransactionCurrency, status: PaymentStatus}
      - &followUps {step: part of it, entity: customerLineItem, from: payment,
        on: [AccountingDocument=InvoiceReference, CompanyCode, FiscalYear=InvoiceReferenceFiscalYear],
        document: AccountingDocument, date: PostingDate, amount: AmountInTransactionCurrency, status: PaymentStatus}
    rules:
      - {field: OverallSDDocumentRejectionSts, keep: OverallSDDocumentRejectionSts != C, says: without rejected orders,
        marks: Rejected}
    caveat:
      field: OverallSDProcessStatus
      when: OverallSDDocumentRejectionSts = C
      says: Rejected, not complete
      inGroups: Status C includes rejected orders.

  - name: salesOrderItem
    also: [order items, sales order lines, sales items, Kundenauftragsposition, Kundenauftragspositionen,
      Auftragspositionen]
    about: ordered products with quantity and net value
    paths: &itemPaths
      - API_SALES_ORDER_SRV/A_SalesOrderItem
      - /sap/opu/odata4/sap/api_salesorder/srvd_a2x/sap/salesorder/0001/SalesOrderItem
    columns: [SalesOrder, SalesOrderItem, material, SalesOrderItemText, RequestedQuantity, NetAmount, SDProcessStatus]
    through: [SalesOrder]
    words: &itemWords
      order: [SalesOrder]
      sales order: [SalesOrder]
      item: [SalesOrderItem]
      text: [SalesOrderItemText]
      description: [SalesOrderItemText]
      quantity: [RequestedQuantity]
      status: [SDProcessStatus]
      price: [UnitPrice]
    links: &itemLinks {ScheduleLine: [SalesOrder, SalesOrderItem]}
    relations:
      deliveries: {entity: deliveryItem, on: [SalesOrder=ReferenceSDDocument, SalesOrderItem=ReferenceSDDocumentItem]}
      invoices: {entity: billingDocumentItem, on: [SalesOrder=SalesDocument, SalesOrderItem=SalesDocumentItem]}
    units: &priceUnits {UnitPrice: "TransactionCurrency, RequestedQuantitySAPUnit"}
    computed:
      UnitPrice: &unitPrice {expression: NetAmount / RequestedQuantity, like: NetAmount, label: Unit Price}
    states:
      open: SDProcessStatus in (A, B)
      complete: SDProcessStatus = C and SalesDocumentRjcnReason is empty
      overdue: DeliveryStatus in (A, B) and SalesDocumentRjcnReason is empty and SalesOrder/RequestedDeliveryDate < today
      rejected: SalesDocumentRjcnReason is not empty
    rules:
      - {field: SalesDocumentRjcnReason, keep: SalesDocumentRjcnReason is empty, says: without rejected items,
        marks: Rejected}
    caveat:
      field: SDProcessStatus
      when: SalesDocumentRjcnReason is not empty
      says: Rejected, not complete
      inGroups: Status C includes rejected items.

  - name: backlog
    also: [order backlog, open order items, Auftragsbestand]
    about: what is still to be delivered, with open quantity and value
    paths: *itemPaths
    # A rejected item keeps its delivery status A.
    where: DeliveryStatus in (A, B) and SalesDocumentRjcnReason is empty
    columns: [SalesOrder, SalesOrderItem, customer, material, SalesOrderItemText, delivery date, OpenQuantity,
      OpenAmount]
    through: [SalesOrder]
    words: {<<: *itemWords, amount: &openAmount [OpenAmount], value: *openAmount,
      quantity: [OpenQuantity], due date: [SalesOrder/RequestedDeliveryDate]}
    links: *itemLinks
    units: *priceUnits
    computed:
      UnitPrice: *unitPrice
      OpenQuantity:
        expression: RequestedQuantity - sum(ScheduleLine/DeliveredQtyInOrderQtyUnit)
        like: RequestedQuantity
        label: Open Quantity
      OpenAmount:
        expression: NetAmount * OpenQuantity / RequestedQuantity
        like: NetAmount
        label: Open Value
        says: OpenAmount is the net value of the quantity that has no delivery yet.
    states:
      open: DeliveryStatus in (A, B)
      overdue: due date < today

  - name: delivery
    also: [outbound deliveries, shipments, Lieferung, Lieferungen, Auslieferungen]
    about: outbound deliveries with picking and goods issue
    paths: ["API_OUTBOUND_DELIVERY_SRV;v=0002/A_OutbDeliveryHeader"]
    columns: [DeliveryDocument, DeliveryDocumentType, SoldToParty, ShippingPoint, DeliveryDate,
      ActualGoodsMovementDate, OverallPickingStatus, OverallGoodsMovementStatus]
    words:
      number: [DeliveryDocument]
      delivery: [DeliveryDocument]
      date: [DeliveryDate]
      goods issue date: [ActualGoodsMovementDate]
      weight: [HeaderGrossWeight]
      status: [OverallGoodsMovementStatus]
      items: [DeliveryDocumentItem]
      material: [DeliveryDocumentItem/Material]
      order: [DeliveryDocumentItem/ReferenceSDDocument]
      sales order: [DeliveryDocumentItem/ReferenceSDDocument]
    units: {HeaderGrossWeight: HeaderWeightUnit, HeaderNetWeight: HeaderWeightUnit, HeaderVolume: HeaderVolumeUnit}
    links: {DeliveryDocumentItem: [DeliveryDocument]}
    states:
      open: OverallGoodsMovementStatus in (A, B)
      delivered: shipped
      overdue: OverallGoodsMovementStatus in (A, B) and PlannedGoodsIssueDate < today
      shipped: OverallGoodsMovementStatus = C
      late: ActualGoodsMovementDate > PlannedGoodsIssueDate
      on time: ActualGoodsMovementDate <= PlannedGoodsIssueDate
      billed: OverallDelivReltdBillgStatus = C
      not billed: OverallGoodsMovementStatus = C and OverallDelivReltdBillgStatus in (A, B)
    relations:
      invoices: {entity: billingDocumentItem, on: [DeliveryDocument=ReferenceSDDocument]}
    computed:
      GoodsIssue:
        cases:
          - {when: OverallGoodsMovementStatus = C, is: goods issued}
          - {when: OverallGoodsMovementStatus = B, is: partly issued}
          - {is: no goods issue}
    flow:
      - {step: delivery items, entity: deliveryItem, on: [DeliveryDocument]}
      - &orders {step: order, entity: salesOrder, from: delivery items, on: [ReferenceSDDocument=SalesOrder],
        document: SalesOrder, date: SalesOrderDate, amount: TotalNetAmount, status: OverallSDProcessStatus}
      - {<<: *invoices, on: [DeliveryDocument=ReferenceSDDocument]}
      - *receivables
      - *followUps

  - name: deliveryItem
    also: [outbound delivery items, Lieferposition, Lieferpositionen]
    about: delivered products and quantities
    paths: ["API_OUTBOUND_DELIVERY_SRV;v=0002/A_OutbDeliveryItem"]
    columns: [DeliveryDocument, DeliveryDocumentItem, Material, DeliveryDocumentItemText, ActualDeliveryQuantity,
      Plant, ReferenceSDDocument, GoodsMovementStatus]
    through: [header]
    words: {delivery: [DeliveryDocument], quantity: [ActualDeliveryQuantity], order: [ReferenceSDDocument],
      sales order: [ReferenceSDDocument], status: [GoodsMovementStatus]}
    relations:
      header: {entity: delivery, on: [DeliveryDocument], one: true}
    states:
      not billed: GoodsMovementStatus = C and DeliveryRelatedBillingStatus in (A, B)
      late: header/ActualGoodsMovementDate > header/PlannedGoodsIssueDate
      on time: header/ActualGoodsMovementDate <= header/PlannedGoodsIssueDate
    units:
      ActualDeliveryQuantity: DeliveryQuantityUnit
      OriginalDeliveryQuantity: DeliveryQuantityUnit
      ActualDeliveredQtyInBaseUnit: BaseUnit
      ItemGrossWeight: ItemWeightUnit
      ItemNetWeight: ItemWeightUnit
      ItemVolume: ItemVolumeUnit

  - name: billingDocument
    also: [revenue, turnover, invoices, customer invoices, billing, Faktura, Fakturen, Umsatz, Ausgangsrechnungen,
      Rechnung, Rechnungen, Umsätze, Erlöse]
    about: net revenue; invoices and credit memos to customers
    paths: &billingPaths [API_BILLING_DOCUMENT_SRV/A_BillingDocument]
    columns: &billingColumns [BillingDocument, SDDocumentCategory, SoldToParty, BillingDocumentDate, TotalNetAmount,
      TransactionCurrency]
    words: &billingWords
      number: [BillingDocument]
      invoice: [BillingDocument]
      date: [BillingDocumentDate]
      revenue: [TotalNetAmount]
      category: [SDDocumentCategory]
      type: [SDDocumentCategory]
      payer: [PayerParty]
      payment status: [PaymentStatus]
      paid: [PaymentStatus]
      due date: [posting/NetDueDate]
      items: [Item]
      material: [Item/Material]
      product: [Item/Material]
      material group: [Item/MaterialGroup]
      product group: [Item/MaterialGroup]
      quantity: [Item/BillingQuantity]
      margin: [Item/Margin]
      plant: [Item/Plant]
      order: [Item/SalesDocument]
      sales order: [Item/SalesDocument]
    links: &billingLinks {Item: [BillingDocument], Partner: [BillingDocument]}
    relations: &billingRelations
      postings: {entity: customerLineItem, on: [BillingDocument]}
      posting: {entity: customerLineItem, on: [BillingDocument], one: true}
    computed:
      Kind:
        cases:
          - {when: BillingDocumentIsCancelled = true, is: cancelled}
          - {when: "SDDocumentCategory in (N, S, DPCC)", is: cancellation}
          - {when: "SDDocumentCategory in (U, ICPF)", is: pro forma}
          - {when: BillingDocumentCategory = P, is: down payment request}
          - {when: "SDDocumentCategory in (O, 6)", is: credit memo}
          - {when: SDDocumentCategory = P, is: debit memo}
          - {is: invoice}
      PaymentStatus: &paymentStatus
        cases:
          - {when: has postings where (IsReversed = true or IsReversal = true), is: cancelled}
          - {when: has postings where (partly paid), is: partly paid}
          - {when: has postings where (unpaid), is: not paid}
          - {when: has postings where (paid), is: paid}
          - {is: not in accounting}
    states:
      cancelled: BillingDocumentIsCancelled = true
      paid: has postings where (paid)
      partly paid: has postings where (partly paid)
      unpaid: has postings where (unpaid)
      open: unpaid
      overdue: has postings where (overdue)
    remarks:
      paid: {means: "cleared in accounting, not by a cancellation, and with no open remainder"}
      unpaid: &unpaid
        means: open in accounting
        sums: These are whole net invoice values; entity=receivables has what is owed, with tax and partial payments.
      overdue: {<<: *unpaid, means: open in accounting after the due date}
    flow:
      - {step: invoice items, entity: billingDocumentItem, on: [BillingDocument]}
      - {<<: *orders, from: invoice items, on: [SalesDocument=SalesOrder]}
      - {<<: *deliveries, from: invoice items, on: [ReferenceSDDocument=DeliveryDocument]}
      - {<<: *receivables, from: ""}
      - *followUps
    rules: &revenueRules
      - {field: SDDocumentCategory, negate: "SDDocumentCategory in (O, 6)", says: credit memos subtracted,
        marks: Credit memos,
        measures: [TotalNetAmount, TaxAmount, TotalGrossAmount, NetAmount, GrossAmount, CostAmount, Margin,
          BillingQuantity,
          BillingQuantityInBaseUnit]}
      - {field: BillingDocumentIsCancelled, keep: BillingDocumentIsCancelled = false,
        says: &notRevenue "without cancelled, pro forma and down payment documents", marks: Cancelled}
      - {field: SDDocumentCategory, keep: "SDDocumentCategory in (M, P, 5, O, 6)", says: *notRevenue,
        marks: Not revenue}
      - {field: BillingDocumentCategory, keep: BillingDocumentCategory != P, says: *notRevenue, marks: Not revenue}

  - name: creditMemo
    also: [credit notes, Gutschrift, Gutschriften]
    about: credit memos to customers, as positive amounts
    paths: *billingPaths
    where: SDDocumentCategory in (O, 6)
    columns: *billingColumns
    words: *billingWords
    links: *billingLinks
    relations: *billingRelations
    computed: {PaymentStatus: *paymentStatus}
    rules:
      - {field: BillingDocumentIsCancelled, keep: BillingDocumentIsCancelled = false, says: without cancelled documents,
        marks: Cancelled}

  - name: billingDocumentItem
    also: [invoice items, billing items, revenue items, Fakturaposition, Fakturapositionen]
    about: net revenue by product
    paths: [API_BILLING_DOCUMENT_SRV/A_BillingDocumentItem]
    columns: [BillingDocument, BillingDocumentItem, Material, BillingDocumentItemText, BillingQuantity, NetAmount,
      SalesDocument]
    through: [BillingDocument]
    words: {quantity: [BillingQuantity], revenue: [NetAmount], margin: [Margin], price: [UnitPrice],
      invoice: [BillingDocument], order: [SalesDocument], sales order: [SalesDocument],
      text: [BillingDocumentItemText], kind: [BillingDocument/Kind], date: [BillingDocument/BillingDocumentDate]}
    units: {UnitPrice: "TransactionCurrency, BillingQuantityUnit"}
    computed:
      UnitPrice: {expression: NetAmount / BillingQuantity, like: NetAmount, label: Unit Price}
      Margin: {expression: NetAmount - CostAmount, like: NetAmount, says: Margin is NetAmount less CostAmount.}
    relations: *billingRelations
    states:
      cancelled: BillingDocumentIsCancelled = true
      paid: has postings where (paid)
      unpaid: has postings where (unpaid)
    rules: *revenueRules

  - name: salesQuotation
    also: [quotations, quotes, offers, Angebot, Angebote, Kundenangebote]
    about: offers to customers, with value and validity
    paths: [API_SALES_QUOTATION_SRV/A_SalesQuotation]
    columns: [SalesQuotation, SoldToParty, SalesQuotationDate, BindingPeriodValidityEndDate, TotalNetAmount,
      TransactionCurrency, OverallSDProcessStatus]
    words:
      number: [SalesQuotation]
      quotation: [SalesQuotation]
      date: [SalesQuotationDate]
      valid from: [BindingPeriodValidityStartDate]
      valid to: [BindingPeriodValidityEndDate]
      type: [SalesQuotationType]
      status: [OverallSDProcessStatus]
      items: [Item]
      material: [Item/Material]
      product: [Item/Material]
      material group: [Item/MaterialGroup]
      product group: [Item/MaterialGroup]
      quantity: [Item/RequestedQuantity]
    links: {Item: [SalesQuotation]}
    relations:
      sales orders: {entity: salesOrder, on: [SalesQuotation=ReferenceSDDocument]}
    states:
      open: OverallSDProcessStatus in (A, B) and not BindingPeriodValidityEndDate < today
      expired: OverallSDProcessStatus in (A, B) and BindingPeriodValidityEndDate < today
      won: OverallSDProcessStatus in (B, C) and OverallSDDocumentRejectionSts != C
      rejected: OverallSDDocumentRejectionSts = C
    caveat:
      field: OverallSDProcessStatus
      when: OverallSDDocumentRejectionSts = C
      says: Rejected, not complete
      inGroups: Status C includes rejected quotations.

  - name: salesQuotationItem
    also: [quotation items, quote items, Angebotsposition, Angebotspositionen]
    about: offered products with quantity and net value
    paths: [API_SALES_QUOTATION_SRV/A_SalesQuotationItem]
    columns: [SalesQuotation, SalesQuotationItem, Material, SalesQuotationItemText, RequestedQuantity, NetAmount,
      SDProcessStatus]
    through: [SalesQuotation]
    words: {quotation: [SalesQuotation], quantity: [RequestedQuantity], status: [SDProcessStatus]}
    states:
      rejected: SalesDocumentRjcnReason is not empty
    rules:
      - {field: AlternativeToItem, keep: "AlternativeToItem in ('', 0)", says: without alternative items}

  - name: salesContract
    also: [contracts, customer contracts, Kundenkontrakt, Kundenkontrakte, Verkaufskontrakte]
    about: outline agreements with customers
    paths: [/sap/opu/odata4/sap/api_salescontract/srvd_a2x/sap/salescontract/0001/SalesContract]
    columns: [SalesContract, SalesContractType, SoldToParty, SalesContractValidityStartDate,
      SalesContractValidityEndDate, TotalNetAmount, TransactionCurrency, OverallSDProcessStatus]
    words:
      number: [SalesContract]
      contract: [SalesContract]
      date: [SalesContractDate]
      valid from: [SalesContractValidityStartDate]
      valid to: [SalesContractValidityEndDate]
      status: [OverallSDProcessStatus]
      items: [Item]
      material: [Item/Product]
    links: {Item: [SalesContract]}
    states:
      valid: SalesContractValidityStartDate <= today and not SalesContractValidityEndDate < today
      expired: SalesContractValidityEndDate < today
      rejected: &rejected OverallSDDocumentRejectionSts = C
    rules:
      - {field: OverallSDDocumentRejectionSts, keep: OverallSDDocumentRejectionSts != C,
        says: without rejected contracts}

  - name: salesContractItem
    also: [customer contract items, Kundenkontraktpositionen]
    about: agreed and released quantities of customer contracts
    paths: [/sap/opu/odata4/sap/api_salescontract/srvd_a2x/sap/salescontract/0001/SalesContractItem]
    columns: [SalesContract, SalesContractItem, Product, RequestedQuantity, SlsContrItemReleasedQuantity, NetAmount]
    through: [SalesContract]
    words: {contract: [SalesContract], quantity: [RequestedQuantity], released quantity: [SlsContrItemReleasedQuantity]}
    rules:
      - &withoutRejectedItems {field: SalesDocumentRjcnReason, keep: SalesDocumentRjcnReason is empty,
        says: without rejected items}

  - name: customerReturn
    also: [returns, sales returns, return orders, RMA, Retoure, Retouren, Kundenretouren]
    about: goods that customers send back
    paths: [API_CUSTOMER_RETURN_SRV/A_CustomerReturn]
    columns: [CustomerReturn, SoldToParty, CustomerReturnDate, TotalNetAmount, TransactionCurrency, SDDocumentReason,
      OverallSDProcessStatus]
    words:
      number: [CustomerReturn]
      date: [CustomerReturnDate]
      reason: [SDDocumentReason]
      status: [OverallSDProcessStatus]
      items: [Item]
      material: [Item/Material]
      product: [Item/Material]
      material group: [Item/MaterialGroup]
      product group: [Item/MaterialGroup]
      quantity: [Item/RequestedQuantity]
    links: {Item: [CustomerReturn]}
    states: {open: "OverallSDProcessStatus in (A, B)", rejected: *rejected}
    rules:
      - {field: OverallSDDocumentRejectionSts, keep: OverallSDDocumentRejectionSts != C, says: without rejected returns,
        marks: Rejected}

  - name: customerReturnItem
    also: [return items, returned products, Retourenposition, Retourenpositionen]
    about: returned products with quantity, value and reason
    paths: [API_CUSTOMER_RETURN_SRV/A_CustomerReturnItem]
    columns: [CustomerReturn, CustomerReturnItem, Material, RequestedQuantity, NetAmount, ReturnReason, SDProcessStatus]
    through: [CustomerReturn]
    words: {quantity: [RequestedQuantity], status: [SDProcessStatus]}
    rules: [*withoutRejectedItems]

  - name: creditMemoRequest
    also: [credit requests, Gutschriftsanforderung, Gutschriftsanforderungen]
    about: credits that customers asked for, before billing
    paths: [API_CREDIT_MEMO_REQUEST_SRV/A_CreditMemoRequest]
    columns: [CreditMemoRequest, SoldToParty, CreditMemoRequestDate, TotalNetAmount, TransactionCurrency,
      HeaderBillingBlockReason, OverallSDProcessStatus]
    words:
      number: [CreditMemoRequest]
      date: [CreditMemoRequestDate]
      reason: [SDDocumentReason]
      status: [OverallSDProcessStatus]
      items: [Item]
      material: [Item/Material]
      product: [Item/Material]
      material group: [Item/MaterialGroup]
      product group: [Item/MaterialGroup]
      quantity: [Item/RequestedQuantity]
    links: {Item: [CreditMemoRequest]}
    states:
      open: OverallSDProcessStatus in (A, B)
      blocked: HeaderBillingBlockReason is not empty
      rejected: *rejected
    rules:
      - {field: OverallSDDocumentRejectionSts, keep: OverallSDDocumentRejectionSts != C,
        says: without rejected requests,
        marks: Rejected}

  - name: creditMemoRequestItem
    also: [credit request items, Gutschriftsanforderungspositionen]
    about: products and values in credit memo requests
    paths: [API_CREDIT_MEMO_REQUEST_SRV/A_CreditMemoRequestItem]
    columns: [CreditMemoRequest, CreditMemoRequestItem, Material, RequestedQuantity, NetAmount, SDProcessStatus]
    through: [CreditMemoRequest]
    words: {quantity: [RequestedQuantity], status: [SDProcessStatus]}
    rules: [*withoutRejectedItems]

  - name: salesPrice
    also: [prices, list prices, price list, conditions, Preis, Preise, Verkaufspreise, Konditionen]
    about: prices and discounts by condition type, product, customer and validity
    paths: [API_SLSPRICINGCONDITIONRECORD_SRV/A_SlsPrcgCndnRecdValidity]
    where: to_SlsPrcgConditionRecord/ConditionIsDeleted = false
    columns: [ConditionType, Material, Customer, SalesOrganization, ConditionValidityStartDate,
      ConditionValidityEndDate, price]
    through: [SlsPrcgConditionRecord]
    links: {SlsPrcgConditionRecord: [ConditionRecord]}
    words:
      price: [SlsPrcgConditionRecord/ConditionRateValue]
      amount: [SlsPrcgConditionRecord/ConditionRateValue]
      currency: [SlsPrcgConditionRecord/ConditionRateValueUnit]
      customer: [Customer]
      type: [ConditionType]
      date: [ConditionValidityStartDate]
      valid from: [ConditionValidityStartDate]
      valid to: [ConditionValidityEndDate]
    states:
      valid: ConditionValidityStartDate <= today and ConditionValidityEndDate >= today
      expired: ConditionValidityEndDate < today

  - name: conditionRecord
    also: [Konditionssatz, Konditionssätze]
    about: rates of sales conditions; salesPrice says to what they apply
    paths: [API_SLSPRICINGCONDITIONRECORD_SRV/A_SlsPrcgConditionRecord]
    columns: [ConditionRecord, ConditionType, ConditionRateValue, ConditionIsDeleted]
    words: {price: [ConditionRateValue], type: [ConditionType]}
    units: {ConditionRateValue: "ConditionRateValueUnit, ConditionQuantity, ConditionQuantityUnit"}
    rules:
      - {field: ConditionIsDeleted, keep: ConditionIsDeleted = false, says: without deleted records}
