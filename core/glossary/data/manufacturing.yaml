entities:
  - name: productionOrder
    also: [manufacturing orders, Fertigungsauftrag, Fertigungsaufträge]
    about: orders to make a product, with quantities and dates
    paths: [API_PRODUCTION_ORDER_2_SRV/A_ProductionOrder_2]
    columns: [ManufacturingOrder, Material, ProductionPlant, MfgOrderPlannedStartDate, MfgOrderPlannedEndDate,
      TotalQuantity, MfgOrderConfirmedYieldQty, OrderIsReleased, OrderIsDelivered]
    words:
      number: [ManufacturingOrder]
      order: [ManufacturingOrder]
      date: [MfgOrderPlannedStartDate]
      quantity: [TotalQuantity]
      components: [ProductionOrderComponent]
      operations: [ProductionOrderOperation]
      items: [ProductionOrderItem]
    links: {ProductionOrderComponent: [ManufacturingOrder]}
    states:
      open: OrderIsDelivered is empty and OrderIsTechnicallyCompleted is empty and OrderIsClosed is empty and OrderIsMarkedForDeletion is empty
      overdue: open and MfgOrderPlannedEndDate < today
      released: OrderIsReleased = X
      delivered: OrderIsDelivered = X

  - name: productionComponent
    also: [production order components, reservations, Auftragskomponenten, Reservierungen]
    about: materials that production orders need, and what was issued
    paths: [API_PRODUCTION_ORDER_2_SRV/A_ProductionOrderComponent_2]
    columns: [ManufacturingOrder, Material, Plant, MatlCompRequirementDate, RequiredQuantity, WithdrawnQuantity]
    words:
      order: [ManufacturingOrder]
      production order: [ManufacturingOrder]
      component: [Material]
      date: [MatlCompRequirementDate]
      quantity: [RequiredQuantity]
    states:
      open: ReservationIsFinallyIssued = false and WithdrawnQuantity < RequiredQuantity
    rules:
      - {field: MatlCompIsMarkedForDeletion, keep: MatlCompIsMarkedForDeletion = false,
        says: without deleted components,
        marks: Deleted}

  - name: billOfMaterial
    also: [bills of material, bills of materials, BOM, Stückliste, Stücklisten]
    about: the components of a product, one row for each; filter by component for where-used
    paths: ["API_BILL_OF_MATERIAL_SRV;v=0002/MaterialBOMItem"]
    columns: [Material, Plant, BillOfMaterialVariant, BillOfMaterialItemNumber, BillOfMaterialComponent,
      BillOfMaterialItemQuantity]
    links: {BillOfMaterial: [BillOfMaterial, BillOfMaterialCategory, BillOfMaterialVariant, Material, Plant]}
    words:
      component: [BillOfMaterialComponent]
      quantity: [BillOfMaterialItemQuantity]
      base quantity: [to_BillOfMaterial/BOMHeaderQuantityInBaseUnit]
      alternative: [BillOfMaterialVariant]
    states:
      valid: ValidityStartDate <= today and not ValidityEndDate < today
    rules:
      - {field: IsDeleted, keep: IsDeleted = false, says: without deleted items, marks: Deleted}

  - name: billOfMaterialHeader
    also: [BOM headers, Stücklistenkopf, Stücklistenköpfe]
    about: which products have a bill of material, with usage and base quantity
    paths: ["API_BILL_OF_MATERIAL_SRV;v=0002/MaterialBOM"]
    columns: [Material, Plant, BillOfMaterialVariant, BillOfMaterialVariantUsage, BOMHeaderQuantityInBaseUnit,
      HeaderValidityStartDate]
    links: {BillOfMaterialItem: [BillOfMaterial, BillOfMaterialCategory, BillOfMaterialVariant, Material, Plant]}
    words: {items: [BillOfMaterialItem], usage: [BillOfMaterialVariantUsage], quantity: [BOMHeaderQuantityInBaseUnit]}

  - name: equipment
    also: [machines, technical objects, Equipments, Maschine, Maschinen]
    about: machines and other maintained objects, as they are today
    paths: [API_EQUIPMENT/Equipment]
    where: ValidityEndDate > today
    columns: [Equipment, EquipmentName, MaintenancePlant, FunctionalLocation, CostCenter, AssetManufacturerName]
    words:
      number: [Equipment]
      name: [EquipmentName]
      plant: [MaintenancePlant]
      location: [FunctionalLocation]
      manufacturer: [AssetManufacturerName]
      date: [AcquisitionDate]
      amount: [AcquisitionValue]
    relations:
      maintenance orders: {entity: maintenanceOrder, on: [Equipment]}
      maintenance notifications: {entity: maintenanceNotification, on: [Equipment=TechnicalObject]}
    states:
      active: EquipmentIsInactive = false and EquipmentIsMarkedForDeletion = false
      inactive: EquipmentIsInactive = true

  - name: maintenanceNotification
    also: [notifications, malfunction reports, breakdowns, Instandhaltungsmeldung, Instandhaltungsmeldungen, Meldungen,
      Störmeldungen]
    about: reported malfunctions and requests for maintenance
    paths: [API_MAINTNOTIFICATION/MaintenanceNotification]
    columns: [MaintenanceNotification, NotificationText, TechnicalObject, TechnicalObjectDescription, MaintPriority,
      NotificationCreationDate, NotifProcessingPhase, MaintenanceOrder]
    words:
      number: [MaintenanceNotification]
      text: [NotificationText]
      date: [NotificationCreationDate]
      due date: [RequiredEndDate]
      equipment: [TechnicalObject]
      plant: [MaintenancePlant]
      priority: [MaintPriority]
      type: [NotificationType]
      status: [NotifProcessingPhase]
      order: [MaintenanceOrder]
    states:
      open: NotifProcessingPhase in (1, 2, 3)
      overdue: NotifProcessingPhase in (1, 2, 3) and RequiredEndDate < today
      complete: NotifProcessingPhase = 4
      breakdown: MaintenanceObjectIsDown = true
    rules:
      - {field: NotifProcessingPhase, keep: NotifProcessingPhase != 5, says: without deleted notifications}

  - name: maintenanceOrder
    also: [work orders, PM orders, Instandhaltungsauftrag, Instandhaltungsaufträge, Wartungsaufträge]
    about: repairs and planned maintenance
    paths: ["API_MAINTENANCEORDER;v=0002/MaintenanceOrder"]
    columns: [MaintenanceOrder, MaintenanceOrderDesc, Equipment, EquipmentName, MaintPriority, MaintOrdBasicStartDate,
      MaintOrdBasicEndDate, SystemStatusText]
    words:
      number: [MaintenanceOrder]
      order: [MaintenanceOrder]
      text: [MaintenanceOrderDesc]
      date: [MaintOrdBasicStartDate]
      due date: [MaintOrdBasicEndDate]
      plant: [MaintenancePlant]
      priority: [MaintPriority]
      type: [MaintenanceOrderType]
    # The status is a text in the logon language. These are its English and German abbreviations.
    states:
      open: >-
        (SystemStatusText contains CRTD or SystemStatusText contains REL or SystemStatusText contains EROF
        or SystemStatusText contains FREI) and not complete
      complete: >-
        SystemStatusText contains TECO or SystemStatusText contains CLSD or SystemStatusText contains TABG
        or SystemStatusText contains ABGS
      overdue: open and MaintOrdBasicEndDate < today
    remarks:
      open: {means: "created or released, by the English or German status text", languages: [EN, DE]}
      complete: {means: "technically completed or closed, by the English or German status text", languages: [EN, DE]}
