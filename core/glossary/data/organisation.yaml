entities:
  - name: plant
    also: [sites, factories, Werk, Werke]
    about: plants with their company code
    paths: [API_PLANT_SRV/A_Plant]
    columns: [Plant, PlantName, CompanyCode]
    words: {name: [PlantName]}

  - name: storageLocation
    also: [Lagerort, Lagerorte]
    about: storage locations of each plant
    paths: [API_STORAGELOCATION_SRV/StorageLocation]
    columns: [Plant, StorageLocation, StorageLocationName]
    words: {name: [StorageLocationName]}

  - name: salesOrganization
    also: [sales organisations, sales orgs, Verkaufsorganisation, Verkaufsorganisationen]
    about: sales organisations with currency and company code
    paths: [API_SALESORGANIZATION_SRV/A_SalesOrganization]
    columns: [SalesOrganization, SalesOrganizationCurrency, CompanyCode]
    links: {Text: [SalesOrganization]}
    words: {name: [Text/SalesOrganizationName], currency: [SalesOrganizationCurrency]}
