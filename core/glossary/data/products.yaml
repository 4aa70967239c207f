entities:
  - name: product
    also: [materials, articles, material master, Produkt, Produkte, Materialien, Artikel]
    about: the material master
    paths: [API_PRODUCT_SRV/A_Product]
    columns: [Product, ProductType, ProductGroup, BaseUnit, CreationDate, IsMarkedForDeletion]
    words:
      id: &product [Product]
      number: *product
      # A product is found by its description, and shown with it.
      name: *product
      description: *product
      product description: *product
      texts: [Description]
      type: [ProductType]
      group: [ProductGroup]
      material group: [ProductGroup]
      date: [CreationDate]
      weight: [GrossWeight]
      plant: [Plant/Plant]
      material type: [ProductType]
    links: {Description: [Product], Plant: [Product], Valuation: [Product]}

  - name: materialGroup
    also: [product groups, Warengruppe, Warengruppen]
    about: names of material groups in each language
    paths: [API_PRODUCTGROUP_SRV/A_ProductGroupText]
    columns: [MaterialGroup, Language, MaterialGroupName]
    words: {name: [MaterialGroupName]}

  - name: productDescription
    also: [material descriptions, Materialkurztext, Materialkurztexte]
    about: names of products in each language
    paths: [API_PRODUCT_SRV/A_ProductDescription]
    columns: [Product, Language, ProductDescription]
    words: {name: [ProductDescription], description: [ProductDescription]}

  - name: stock
    also: [inventory, material stock, stock levels, Bestand, Bestände, Lagerbestand]
    about: quantities on hand by plant, location and stock type
    paths: [API_MATERIAL_STOCK_SRV/A_MatlStkInAcctMod]
    columns: [Material, Plant, StorageLocation, Batch, InventoryStockType, InventorySpecialStockType,
      MatlWrhsStkQtyInMatlBaseUnit, MaterialBaseUnit]
    words:
      quantity: &quantity [MatlWrhsStkQtyInMatlBaseUnit]
      stock: *quantity
      unit: [MaterialBaseUnit]
      name: [Material]
      description: [Material]
      location: [StorageLocation]
      type: &type [InventoryStockType]
      stock type: *type
      status: *type
      special stock: [InventorySpecialStockType]
      amount: [StockValue]
      currency: [valuation/Currency]
    relations:
      valuation: &valuation
        {entity: productValuation, on: [Material=Product, Plant=ValuationArea], where: ValuationType is empty,
          one: true}
      at standard: {<<: *valuation, where: ValuationType is empty and InventoryValuationProcedure = S}
    units: {StockValue: valuation/Currency}
    computed:
      StockValue:
        expression: >-
          MatlWrhsStkQtyInMatlBaseUnit * coalesce(at standard/StandardPrice, valuation/MovingAveragePrice)
          / valuation/PriceUnitQty
        like: valuation/StandardPrice
        label: Stock Value
        says: StockValue is quantity x today's valuation price, not the ledger's balance.
    summary: {groupBy: Material, aggregate: sum(quantity), sort: Material}
    rules:
      - {field: InventoryStockType, split: true, measures: *quantity}
      - {field: InventorySpecialStockType, split: true, measures: *quantity}
      - {field: InventorySpecialStockType, keep: InventorySpecialStockType != K, measures: [StockValue],
        says: "without suppliers' consignment", marks: Consignment}

  - name: productPlant
    also: [material plant data, Werksdaten]
    about: purchasing and planning settings of a product in each plant
    paths: [API_PRODUCT_SRV/A_ProductPlant]
    columns: [Product, Plant, PurchasingGroup, ProcurementType, MRPType, ProfitCenter, IsMarkedForDeletion]

  - name: productValuation
    also: [valuation prices, standard prices, standard costs, Materialbewertung, Bewertungspreise]
    about: the price at which each plant values a product
    paths: [API_PRODUCT_SRV/A_ProductValuation]
    columns: [Product, ValuationArea, InventoryValuationProcedure, StandardPrice, MovingAveragePrice]
    words: {plant: [ValuationArea]}
    units:
      StandardPrice: &priceUnit "Currency, PriceUnitQty, BaseUnit"
      MovingAveragePrice: *priceUnit

  - name: supplyPlanning
    also: [MRP data, reorder points, safety stock, Dispositionsdaten, Meldebestand, Sicherheitsbestand]
    about: reorder point, safety stock and lead time of a product in each plant
    paths: [API_PRODUCT_SRV/A_ProductSupplyPlanning]
    columns: [Product, Plant, MRPType, ReorderThresholdQuantity, SafetyStockQuantity, UnrestrictedStock]
    words:
      reorder point: [ReorderThresholdQuantity]
      safety stock: [SafetyStockQuantity]
      lead time: [PlannedDeliveryDurationInDays]
      MRP controller: [MRPResponsible]
    relations:
      stock: {entity: stock, on: [Product=Material, Plant],
        where: "InventoryStockType = 01 and InventorySpecialStockType in ('', K)"}
    computed:
      UnrestrictedStock: {expression: "sum(stock/MatlWrhsStkQtyInMatlBaseUnit)", like: SafetyStockQuantity}
    states:
      below reorder point: UnrestrictedStock < ReorderThresholdQuantity
      below safety stock: UnrestrictedStock < SafetyStockQuantity
