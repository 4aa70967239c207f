entities:
  - name: purchaseOrder
    also: [POs, Bestellung, Bestellungen]
    about: orders to suppliers; their values are in purchaseOrderItem
    paths:
      - API_PURCHASEORDER_PROCESS_SRV/A_PurchaseOrder
      - /sap/opu/odata4/sap/api_purchaseorder_2/srvd_a2x/sap/purchaseorder/0001/PurchaseOrder
    columns: [PurchaseOrder, PurchaseOrderType, CompanyCode, Supplier, AddressName, AddressCityName, AddressRegion,
      PurchaseOrderDate, DocumentCurrency, PurchasingProcessingStatus]
    words:
      id: &order [PurchaseOrder]
      number: *order
      order: *order
      purchase order: *order
      spend: [PurchaseOrderItem/NetValue]
      date: [PurchaseOrderDate]
      order date: [PurchaseOrderDate]
      type: [PurchaseOrderType]
      status: [PurchasingProcessingStatus]
      supplier name: [Supplier]
      country: [AddressCountry, SupplierAddress/Country]
      city: [AddressCityName, SupplierAddress/CityName]
      items: [PurchaseOrderItem]
      material: [PurchaseOrderItem/Material]
      product: [PurchaseOrderItem/Material]
      plant: [PurchaseOrderItem/Plant]
      amount: &value [PurchaseOrderItem/NetValue]
      value: *value
      net value: *value
      material group: [PurchaseOrderItem/MaterialGroup]
      quantity: [PurchaseOrderItem/OrderQuantity]
    links: {PurchaseOrderItem: [PurchaseOrder]}
    relations:
      receipts: {entity: goodsReceipt, on: [PurchaseOrder]}
      invoices: {entity: supplierInvoiceItem, on: [PurchaseOrder]}
    states:
      open: has items where (to receive) and valid
      overdue: has items where (to receive and past due) and valid
      delivered: >-
        has no items where (to receive) and has items where (IsCompletelyDelivered = true or IsFinallyInvoiced = true)
      complete: delivered
      valid: PurchasingProcessingStatus != 08 and PurchasingCompletenessStatus = false
      received not invoiced: has items where (received not invoiced)
      held: PurchasingCompletenessStatus = true
    remarks:
      open: &open {means: "not yet fully received, or invoiced where no receipt is expected"}
      overdue: &overdue {means: open after a scheduled delivery date}
      delivered: {means: no item is open}
    flow:
      - &receipts {step: goods receipt, entity: goodsReceipt, on: [PurchaseOrder],
        document: MaterialDocument, date: date, amount: QuantityInEntryUnit, status: Kind}
      - {step: invoice, entity: supplierInvoiceItem, on: [PurchaseOrder],
        document: SupplierInvoice, date: date, amount: SupplierInvoiceItemAmount, status: kind}
      - &payments {step: payment, entity: supplierLineItem, from: invoice,
        on: [AccountingReference=OriginalReferenceDocument],
        where: ReferenceDocumentType = RMRP and IsReversed = false and IsReversal = false,
        document: SettlementDocument, date: SettlementDate, amount: InvoicedAmount, status: PaymentStatus}
    rules:
      - &notRejected {field: PurchasingProcessingStatus, keep: PurchasingProcessingStatus != 08,
        says: without rejected and held orders, marks: Rejected}
      - &notHeld {field: PurchasingCompletenessStatus, keep: PurchasingCompletenessStatus = false,
        says: without rejected and held orders, marks: Held}

  - name: purchaseOrderItem
    also: [spend, purchases, PO items, purchase order lines, Bestellposition, Bestellpositionen, Einkaufsvolumen]
    about: spend; ordered products with quantity, price and NetValue
    paths:
      - API_PURCHASEORDER_PROCESS_SRV/A_PurchaseOrderItem
      - /sap/opu/odata4/sap/api_purchaseorder_2/srvd_a2x/sap/purchaseorder/0001/PurchaseOrderItem
    columns: [PurchaseOrder, PurchaseOrderItem, Material, PurchaseOrderItemText, Plant, OrderQuantity, NetValue,
      IsCompletelyDelivered, IsReturnsItem, PurchasingDocumentDeletionCode]
    through: [PurchaseOrder]
    words:
      order: [PurchaseOrder]
      purchase order: [PurchaseOrder]
      item: [PurchaseOrderItem]
      text: [PurchaseOrderItemText]
      description: [PurchaseOrderItemText]
      quantity: [OrderQuantity]
      price: [NetPriceAmount]
      spend: [NetValue]
      delivery date: [ScheduledDate]
      due date: [ScheduledDate]
      schedule: &schedule [ScheduleLine, PurchaseOrderScheduleLineTP]
      schedule lines: *schedule
    # A price is for so many of a unit, and is compared only with its like.
    units: {NetPriceAmount: "DocumentCurrency, NetPriceQuantity, OrderPriceUnit"}
    computed:
      NetValue:
        native: NetAmount
        price: NetPriceAmount
        quantity: OrderQuantity
        times: [OrderPriceUnitToOrderUnitNmrtr]
        per: [NetPriceQuantity, OrdPriceUnitToOrderUnitDnmntr]
        says: NetValue is computed as quantity x price / price unit.
      ScheduledDate:
        expression: max(schedule lines/ScheduleLineDeliveryDate)
        like: schedule lines/ScheduleLineDeliveryDate
        label: Last Scheduled Date
      ReceivedQuantity: {expression: sum(receipts/QuantityInEntryUnit), like: OrderQuantity, label: Received Quantity}
      # A subsequent debit or credit repeats the quantity of its invoice.
      InvoicedQuantity:
        expression: sum(invoices/QuantityInPurchaseOrderUnit) where (IsSubsequentDebitCredit is empty)
        like: OrderQuantity
        label: Invoiced Quantity
    links: {PurchaseOrderScheduleLineTP: [PurchaseOrder, PurchaseOrderItem]}
    relations:
      receipts: {entity: goodsReceipt, on: [PurchaseOrder, PurchaseOrderItem]}
      invoices: {entity: supplierInvoiceItem, on: [PurchaseOrder, PurchaseOrderItem]}
    states:
      to receive: >-
        PurchasingDocumentDeletionCode != L and (GoodsReceiptIsExpected = true and IsCompletelyDelivered = false or
        GoodsReceiptIsExpected = false and IsFinallyInvoiced = false)
      past due: has schedule lines where (ScheduleLineDeliveryDate < today)
      open: to receive and PurchasingProcessingStatus != 08 and PurchasingCompletenessStatus = false
      overdue: open and past due
      delivered: IsCompletelyDelivered = true
      complete: delivered
      deleted: PurchasingDocumentDeletionCode = L
      returns: IsReturnsItem = true
      received not invoiced: >-
        PurchasingDocumentDeletionCode != L and IsFinallyInvoiced = false and
        (IsReturnsItem = false and ReceivedQuantity > InvoicedQuantity or
        IsReturnsItem = true and ReceivedQuantity < InvoicedQuantity)
    remarks:
      open: *open
      overdue: *overdue
      received not invoiced: {means: more received than invoiced, shows: [ReceivedQuantity, InvoicedQuantity]}
    rules:
      - {field: PurchasingDocumentDeletionCode, keep: PurchasingDocumentDeletionCode != L, says: without deleted items,
        marks: Deleted}
      - {field: IsReturnsItem, negate: IsReturnsItem = true, says: returns negative, marks: Returns,
        measures: [NetValue, NetAmount, GrossAmount, EffectiveAmount, OrderQuantity]}
      - *notRejected
      - *notHeld

  - name: goodsReceipt
    also: [Wareneingang, Wareneingänge]
    about: goods received for purchase orders, less reversals and returns
    paths: [API_MATERIAL_DOCUMENT_SRV/A_MaterialDocumentItem]
    where: GoodsMovementRefDocType = B
    columns: [MaterialDocumentYear, MaterialDocument, MaterialDocumentItem, date, PurchaseOrder, Material, Plant,
      GoodsMovementType, QuantityInBaseUnit]
    through: [MaterialDocumentHeader]
    words:
      amount: [ReceivedValue]
      currency: [order item/DocumentCurrency]
      <<: &movementWords
        date: [MaterialDocumentHeader/PostingDate]
        document: [MaterialDocument]
        number: [MaterialDocument]
        quantity: [QuantityInBaseUnit]
        order: [PurchaseOrder]
        purchase order: [PurchaseOrder]
        movement type: [GoodsMovementType]
        type: [GoodsMovementType]
    relations:
      order item: {entity: purchaseOrderItem, on: [PurchaseOrder, PurchaseOrderItem], one: true}
    units: {ReceivedValue: order item/DocumentCurrency}
    computed:
      ReceivedValue:
        expression: QuantityInEntryUnit * order item/NetValue / order item/OrderQuantity
        like: order item/NetPriceAmount
        label: Received Value
        says: ReceivedValue is the received quantity at the order's price.
      Kind:
        cases:
          - {when: GoodsMovementIsCancelled = true, is: reversed}
          - {when: ReversedMaterialDocument is not empty, is: reversal}
          - {when: DebitCreditCode = H, is: return}
          - {is: received}
    states:
      late: date > order item/ScheduledDate
      on time: date <= order item/ScheduledDate
    remarks:
      late: {means: posted after the order item's last scheduled date}
      on time: {means: posted by the order item's last scheduled date}
    rules:
      - {field: DebitCreditCode, negate: DebitCreditCode = H, measures: [QuantityInBaseUnit, QuantityInEntryUnit,
        ReceivedValue],
        says: reversals and returns subtracted, marks: Reversals and returns}

  - name: goodsMovement
    also: [material documents, stock movements, Warenbewegung, Warenbewegungen, Materialbeleg, Materialbelege]
    about: receipts, issues and transfers of stock; issues are negative in totals
    paths: [API_MATERIAL_DOCUMENT_SRV/A_MaterialDocumentItem]
    columns: [MaterialDocumentYear, MaterialDocument, MaterialDocumentItem, date, Material, Plant, GoodsMovementType,
      QuantityInBaseUnit]
    through: [MaterialDocumentHeader]
    words: *movementWords
    rules:
      - {field: DebitCreditCode, negate: DebitCreditCode = H, measures: [QuantityInBaseUnit, QuantityInEntryUnit],
        says: decreases of stock negative, marks: Decreases}

  - name: goodsIssue
    also: [Warenausgang, Warenausgänge]
    about: goods issued for deliveries, less reversals
    paths: [API_MATERIAL_DOCUMENT_SRV/A_MaterialDocumentItem]
    where: GoodsMovementType in (601, 602)
    columns: [MaterialDocumentYear, MaterialDocument, MaterialDocumentItem, date, Delivery, Customer, Material, Plant,
      QuantityInBaseUnit]
    through: [MaterialDocumentHeader]
    words: *movementWords
    rules:
      - {field: DebitCreditCode, negate: DebitCreditCode = S, measures: [QuantityInBaseUnit, QuantityInEntryUnit],
        says: reversals subtracted, marks: Reversals}

  - name: purchaseRequisition
    also: [requisitions, PRs, Bestellanforderung, Bestellanforderungen, Banf]
    about: requests to buy; their details are in purchaseRequisitionItem
    paths: [API_PURCHASEREQ_PROCESS_SRV/A_PurchaseRequisitionHeader]
    columns: [PurchaseRequisition, PurchaseRequisitionType, PurReqnDescription]
    words:
      number: [PurchaseRequisition]
      description: [PurReqnDescription]
      items: [PurchaseReqnItem]
      date: [PurchaseReqnItem/CreationDate]
      material: [PurchaseReqnItem/Material]
      amount: [PurchaseReqnItem/ItemNetAmount]
      plant: [PurchaseReqnItem/Plant]
    links: {PurchaseReqnItem: [PurchaseRequisition]}
    states:
      open: has items where (open)
      in approval: has items where (in approval)

  - name: purchaseRequisitionItem
    also: [requisition items, Bestellanforderungspositionen]
    about: requested products with quantity, value and delivery date
    paths: [API_PURCHASEREQ_PROCESS_SRV/A_PurchaseRequisitionItem]
    columns: [PurchaseRequisition, PurchaseRequisitionItem, Material, PurchaseRequisitionItemText, RequestedQuantity,
      ItemNetAmount, Plant, DeliveryDate, PurchasingDocument]
    words: {date: [CreationDate], quantity: [RequestedQuantity], amount: [ItemNetAmount], value: [ItemNetAmount],
      price: [PurchaseRequisitionPrice], currency: [PurReqnItemCurrency]}
    units: {PurchaseRequisitionPrice: "PurReqnItemCurrency, PurReqnPriceQuantity, BaseUnit"}
    states:
      open: PurchasingDocument is empty and IsClosed = false and IsDeleted is empty and PurReqnReleaseStatus != 08
      overdue: open and DeliveryDate < today
      in approval: PurReqnReleaseStatus in (03, 04)
      rejected: PurReqnReleaseStatus = 08
    rules:
      - {field: IsDeleted, keep: IsDeleted is empty, says: without deleted items, marks: Deleted}

  - name: supplierInvoice
    also: [vendor invoices, incoming invoices, Eingangsrechnung, Eingangsrechnungen, Lieferantenrechnungen]
    about: invoices and credit memos from suppliers
    paths: [API_SUPPLIERINVOICE_PROCESS_SRV/A_SupplierInvoice]
    columns: [SupplierInvoice, FiscalYear, CompanyCode, InvoicingParty, PostingDate, InvoiceGrossAmount,
      DocumentCurrency, SupplierInvoiceIsCreditMemo, SupplierInvoiceStatus, ReverseDocument]
    words:
      number: [SupplierInvoice]
      invoice: [SupplierInvoice]
      date: [PostingDate]
      amount: [InvoiceGrossAmount]
      value: [InvoiceGrossAmount]
      status: [SupplierInvoiceStatus]
      items: [SuplrInvcItemPurOrdRef]
      order: [SuplrInvcItemPurOrdRef/PurchaseOrder]
      purchase order: [SuplrInvcItemPurOrdRef/PurchaseOrder]
      due date: [posting/NetDueDate]
      payment status: [PaymentStatus]
      paid: [PaymentStatus]
    links: {SuplrInvcItemPurOrdRef: [SupplierInvoice, FiscalYear]}
    relations:
      postings: &postings
        {entity: supplierLineItem, on: [AccountingReference=OriginalReferenceDocument],
          where: ReferenceDocumentType = RMRP}
      posting: {<<: *postings, one: true}
    computed:
      AccountingReference: &accountingReference {expression: "concat(SupplierInvoice, FiscalYear)",
        like: SupplierInvoice}
      Kind:
        cases:
          - {when: ReverseDocument is not empty, is: reversed or reversal}
          - {when: "SupplierInvoiceStatus not in ('', 4, 5)", is: not posted}
          - {when: SupplierInvoiceIsCreditMemo = X, is: credit memo}
          - {is: posted}
      PaymentStatus:
        cases:
          - {when: ReverseDocument is not empty, is: reversed}
          - {when: has postings where (partly paid), is: partly paid}
          - {when: has postings where (unpaid), is: not paid}
          - {when: has postings where (paid), is: paid}
          - {is: not posted}
    states:
      blocked: PaymentBlockingReason is not empty
      reversed: ReverseDocument is not empty
      paid: has postings where (paid)
      partly paid: has postings where (partly paid)
      unpaid: has postings where (unpaid)
      open: unpaid
      overdue: has postings where (overdue)
    remarks:
      paid: {means: "cleared in accounting, not by a reversal, and with no open remainder"}
      unpaid: &unpaid
        means: open in accounting
        sums: These are whole invoice values; entity=payables has what is owed after partial payments.
      overdue: {<<: *unpaid, means: open in accounting after the due date}
    flow:
      - {step: invoice, entity: supplierInvoiceItem, on: [SupplierInvoice, FiscalYear]}
      - {step: order, entity: purchaseOrderItem, from: invoice, on: [PurchaseOrder, PurchaseOrderItem],
        document: PurchaseOrder, date: PurchaseOrderDate, amount: NetValue, status: PurchasingProcessingStatus}
      - {<<: *receipts, from: invoice, on: [PurchaseOrder, PurchaseOrderItem]}
      - *payments
    rules: &invoiceRules
      # The reversed invoice and its reversal each name the other in ReverseDocument.
      - {field: ReverseDocument, keep: ReverseDocument is empty, says: without reversed invoices and reversals,
        marks: Reversed or reversal}
      - {field: SupplierInvoiceStatus, keep: "SupplierInvoiceStatus in ('', 4, 5)", says: "posted only, not parked",
        marks: Not posted}
      - {field: SupplierInvoiceIsCreditMemo, negate: SupplierInvoiceIsCreditMemo = X, says: credit memos subtracted,
        marks: Credit memos, measures: [InvoiceGrossAmount, SupplierInvoiceItemAmount, QuantityInPurchaseOrderUnit]}

  - name: supplierInvoiceItem
    also: [vendor invoice items, Eingangsrechnungspositionen]
    about: invoiced purchase order items
    paths: [API_SUPPLIERINVOICE_PROCESS_SRV/A_SuplrInvcItemPurOrdRef]
    columns: [SupplierInvoice, FiscalYear, SupplierInvoiceItem, PurchaseOrder, PurchaseOrderItem,
      QuantityInPurchaseOrderUnit, SupplierInvoiceItemAmount]
    through: [header]
    words: {amount: &itemAmount [SupplierInvoiceItemAmount], value: *itemAmount,
      quantity: [QuantityInPurchaseOrderUnit],
      order: [PurchaseOrder], date: [header/PostingDate], kind: [header/Kind]}
    relations:
      header: {entity: supplierInvoice, on: [SupplierInvoice, FiscalYear], one: true}
    computed:
      AccountingReference: *accountingReference
    rules: *invoiceRules

  - name: purchaseContract
    also: [supplier contracts, purchasing contracts, outline agreements, Einkaufskontrakt, Einkaufskontrakte, Kontrakte,
      Rahmenvertrag, Rahmenverträge]
    about: outline agreements with suppliers
    paths: ["API_PURCHASECONTRACT_PROCESS_SRV;v=0002/A_PurchaseContract"]
    columns: [PurchaseContract, PurchaseContractType, Supplier, ValidityStartDate, ValidityEndDate,
      PurchaseContractTargetAmount, DocumentCurrency]
    words:
      number: [PurchaseContract]
      contract: [PurchaseContract]
      date: [ValidityStartDate]
      amount: [PurchaseContractTargetAmount]
      items: [PurchaseContractItem]
      material: [PurchaseContractItem/Material]
    links: {PurchaseContractItem: [PurchaseContract]}
    states:
      valid: ValidityStartDate <= today and not ValidityEndDate < today
      expired: ValidityEndDate < today
    rules:
      - {field: PurchasingDocumentDeletionCode, keep: PurchasingDocumentDeletionCode != L,
        says: without deleted contracts}

  - name: purchaseContractItem
    also: [supplier contract items, contract items, Kontraktposition, Kontraktpositionen]
    about: agreed products, quantities and prices of supplier contracts
    paths: ["API_PURCHASECONTRACT_PROCESS_SRV;v=0002/A_PurchaseContractItem"]
    columns: [PurchaseContract, PurchaseContractItem, Material, Plant, TargetQuantity, ContractNetPriceAmount]
    through: [PurchaseContract]
    words: {contract: [PurchaseContract], quantity: [TargetQuantity], price: [ContractNetPriceAmount]}
    units: {ContractNetPriceAmount: "DocumentCurrency, NetPriceQuantity, OrderPriceUnit"}
    rules:
      - {field: PurchasingContractDeletionCode, keep: PurchasingContractDeletionCode != L, says: without deleted items,
        marks: Deleted}

  - name: infoRecord
    also: [purchasing info records, purchase prices, supplier prices, sources of supply, Infosatz, Infosätze,
      Einkaufsinfosätze, Einkaufspreise]
    about: each supplier's price and lead time for a product
    paths: [API_INFORECORD_PROCESS_SRV/A_PurgInfoRecdOrgPlantData]
    columns: [PurchasingInfoRecord, Supplier, Material, PurchasingOrganization, Plant, NetPriceAmount,
      MaterialPlannedDeliveryDurn, PriceValidityEndDate]
    through: [PurgInfoRecd]
    links: {PurgInfoRecd: [PurchasingInfoRecord]}
    words:
      number: [PurchasingInfoRecord]
      price: [NetPriceAmount]
      amount: [NetPriceAmount]
      lead time: [MaterialPlannedDeliveryDurn]
      valid to: [PriceValidityEndDate]
      last order: [LastReferencingPurchaseOrder]
    units: {NetPriceAmount: "Currency, MaterialPriceUnitQty, PurchaseOrderPriceUnit"}
    rules:
      - {field: IsMarkedForDeletion, keep: IsMarkedForDeletion = false, says: without deleted records, marks: Deleted}
      - {field: IsDeleted, keep: IsDeleted = false, marks: Deleted}

  - name: inboundDelivery
    also: [shipping notifications, ASN, Anlieferung, Anlieferungen, Lieferavis]
    about: deliveries that suppliers have announced
    paths: ["API_INBOUND_DELIVERY_SRV;v=0002/A_InbDeliveryHeader"]
    columns: [DeliveryDocument, Supplier, DeliveryDate, ActualGoodsMovementDate, OverallGoodsMovementStatus]
    words:
      number: [DeliveryDocument]
      delivery: [DeliveryDocument]
      date: [DeliveryDate]
      status: [OverallGoodsMovementStatus]
      items: [DeliveryDocumentItem]
      material: [DeliveryDocumentItem/Material]
      plant: [DeliveryDocumentItem/Plant]
      order: [DeliveryDocumentItem/ReferenceSDDocument]
      purchase order: [DeliveryDocumentItem/ReferenceSDDocument]
    links: {DeliveryDocumentItem: [DeliveryDocument]}
    states:
      open: OverallGoodsMovementStatus in (A, B)
      overdue: OverallGoodsMovementStatus in (A, B) and DeliveryDate < today
      received: OverallGoodsMovementStatus = C

  - name: inboundDeliveryItem
    also: [Anlieferposition, Anlieferpositionen]
    about: announced products and quantities
    paths: ["API_INBOUND_DELIVERY_SRV;v=0002/A_InbDeliveryItem"]
    columns: [DeliveryDocument, DeliveryDocumentItem, Material, ActualDeliveryQuantity, Plant, ReferenceSDDocument,
      GoodsMovementStatus]
    through: [header]
    relations:
      header: {entity: inboundDelivery, on: [DeliveryDocument], one: true}
    words:
      delivery: [DeliveryDocument]
      quantity: [ActualDeliveryQuantity]
      order: [ReferenceSDDocument]
      purchase order: [ReferenceSDDocument]
      status: [GoodsMovementStatus]
    units: {ActualDeliveryQuantity: DeliveryQuantityUnit}
