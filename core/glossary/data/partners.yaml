entities:
  - name: businessPartner
    also: [partners, BP, Geschäftspartner]
    about: persons and organisations
    paths: &partnerPaths [API_BUSINESS_PARTNER/A_BusinessPartner]
    columns: [BusinessPartner, BusinessPartnerFullName, BusinessPartnerCategory, BusinessPartnerGrouping, Customer,
      Supplier, CreatedByUser, CreationDate]
    words: &partnerWords
      name: [BusinessPartnerFullName]
      id: [BusinessPartner]
      number: [BusinessPartner]
      partner: [BusinessPartner]
      date: [CreationDate]
      category: [BusinessPartnerCategory]
      type: [BusinessPartnerCategory]
      grouping: [BusinessPartnerGrouping]
      address: [BusinessPartnerAddress]
      country: [BusinessPartnerAddress/Country]
      region: [BusinessPartnerAddress/Region]
      city: [BusinessPartnerAddress/CityName]
      city name: [BusinessPartnerAddress/CityName]
      street: [BusinessPartnerAddress/StreetName]
      postal code: [BusinessPartnerAddress/PostalCode]
      phone: &phone [BusinessPartnerAddress/PhoneNumber/PhoneNumber]
      phone number: *phone
      email: &email [BusinessPartnerAddress/EmailAddress/EmailAddress]
      email address: *email
      bank: [BusinessPartnerBank]
      roles: [BusinessPartnerRole]
      contacts: [BusinessPartnerContact]
    links: &partnerLinks
      BusinessPartnerAddress: [BusinessPartner]
      BusinessPartnerBank: [BusinessPartner]
      BusinessPartnerRole: [BusinessPartner]
      BusinessPartnerTax: [BusinessPartner]
      Customer: [Customer]
      Supplier: [Supplier]
    states:
      blocked: BusinessPartnerIsBlocked = true

  - name: customer
    also: [clients, Kunde, Kunden, Debitor, Debitoren]
    about: business partners that are customers
    paths: *partnerPaths
    where: Customer is not empty
    columns: [BusinessPartner, Customer, BusinessPartnerFullName, BusinessPartnerCategory, CreationDate]
    words: {<<: *partnerWords, id: [Customer], number: [Customer]}
    through: [Customer]
    links: *partnerLinks
    computed:
      Block:
        all: true
        cases:
          - {when: BusinessPartnerIsBlocked = true, is: central}
          - {when: Customer/OrderIsBlockedForCustomer is not empty, is: orders}
          - {when: Customer/DeliveryIsBlocked is not empty, is: deliveries}
          - {when: Customer/BillingIsBlockedForCustomer is not empty, is: billing}
          - {when: Customer/PostingIsBlocked = true, is: posting}
    states:
      blocked: >-
        BusinessPartnerIsBlocked = true or Customer/OrderIsBlockedForCustomer is not empty or
        Customer/DeliveryIsBlocked is not empty or Customer/BillingIsBlockedForCustomer is not empty or
        Customer/PostingIsBlocked = true
    remarks:
      blocked: {means: "blocked centrally, or for orders, deliveries, billing or posting", shows: [Block]}

  - name: supplier
    also: [vendors, Lieferant, Lieferanten, Kreditor, Kreditoren]
    about: business partners that are suppliers
    paths: *partnerPaths
    where: Supplier is not empty
    columns: [BusinessPartner, Supplier, BusinessPartnerFullName, BusinessPartnerCategory, CreationDate]
    words: {<<: *partnerWords, id: [Supplier], number: [Supplier]}
    through: [Supplier]
    links: *partnerLinks
    computed:
      Block:
        all: true
        cases:
          - {when: BusinessPartnerIsBlocked = true, is: central}
          - {when: Supplier/PurchasingIsBlocked = true, is: purchasing}
          - {when: Supplier/PostingIsBlocked = true, is: posting}
          - {when: Supplier/PaymentIsBlockedForSupplier = true, is: payment}
    states:
      blocked: >-
        BusinessPartnerIsBlocked = true or Supplier/PurchasingIsBlocked = true or Supplier/PostingIsBlocked = true or
        Supplier/PaymentIsBlockedForSupplier = true
    remarks:
      blocked: {means: "blocked centrally, or for purchasing, posting or payment", shows: [Block]}

  - name: address
    also: [business partner addresses, partner addresses, Adresse, Adressen, Anschrift]
    about: street, city and country of business partners
    paths: [API_BUSINESS_PARTNER/A_BusinessPartnerAddress]
    columns: [BusinessPartner, AddressID, StreetName, HouseNumber, PostalCode, CityName, Region, Country]
    words:
      partner: [BusinessPartner]
      name: [BusinessPartner]
      city: [CityName]
      street: [StreetName]
      email: [EmailAddress]
      phone: [PhoneNumber]
    links: {EmailAddress: [AddressID], PhoneNumber: [AddressID]}

  - name: customerMaster
    also: [customer master data, Debitorenstamm, Kundenstamm]
    about: account group, blocks and tax numbers of customers
    paths: [API_BUSINESS_PARTNER/A_Customer]
    columns: [Customer, CustomerName, CustomerAccountGroup, OrderIsBlockedForCustomer, PostingIsBlocked, CreationDate]
    words: {name: [CustomerName], date: [CreationDate]}

  - name: supplierMaster
    also: [supplier master data, vendor master, Kreditorenstamm, Lieferantenstamm]
    about: account group, blocks and tax numbers of suppliers
    paths: [API_BUSINESS_PARTNER/A_Supplier]
    columns: [Supplier, SupplierName, SupplierAccountGroup, PurchasingIsBlocked, PostingIsBlocked, CreationDate]
    words: {name: [SupplierName], date: [CreationDate]}

  - name: customerSalesArea
    also: [customer payment terms, customer sales data, Vertriebsbereichsdaten]
    about: payment terms, Incoterms and blocks of customers in each sales area
    paths: [API_BUSINESS_PARTNER/A_CustomerSalesArea]
    columns: [Customer, SalesOrganization, DistributionChannel, Division, CustomerPaymentTerms,
      IncotermsClassification, Currency, OrderIsBlockedForCustomer]
    words: {name: [Customer]}

  - name: supplierPurchasingOrg
    also: [supplier payment terms, supplier purchasing data, Einkaufsorganisationsdaten]
    about: payment terms, Incoterms and blocks of suppliers in each purchasing organisation
    paths: [API_BUSINESS_PARTNER/A_SupplierPurchasingOrg]
    columns: [Supplier, PurchasingOrganization, PaymentTerms, IncotermsClassification, PurchaseOrderCurrency,
      PurchasingIsBlockedForSupplier]
    words: {name: [Supplier]}
