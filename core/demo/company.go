package demo

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Services returns the built-in services with their rows. The data is invented,
// is the same for a given calendar day, and covers the three years up to it.
// Each call returns fresh rows, which the caller may change.
func Services(day time.Time) []Service {
	var services []Service
	for _, s := range builtIn(calendarDay(day)) {
		service := s.describe()
		service.Rows = map[string][]Row{}
		for set, load := range s.rows {
			service.Rows[set] = load()
		}
		services = append(services, service)
	}
	return services
}

// rowLoaders holds, for each entity set, the function that generates its rows.
type rowLoaders = map[string]func() []Row

func builtIn(day time.Time) []source {
	c := newCompany(day)
	return slices.Concat(c.listMasterDataSources(), c.listLogisticsSources(), c.listFinanceSources(), c.listV4Sources(),
		c.listTradeSources(), c.listManufacturingSources())
}

func declareV2(name, title, modelName string, rows rowLoaders) source {
	return declared(v2Root+"sap/"+name, title, modelName, rows)
}

func declareV4(name, title, modelName string, rows rowLoaders) source {
	return declared(v4Root+"sap/"+name, title, modelName, rows)
}

func (c *company) listMasterDataSources() []source {
	return []source{
		declareV2("API_BUSINESS_PARTNER", "Business Partner", "business_partner", rowLoaders{
			"A_BusinessPartner": c.partnerRows, "A_BusinessPartnerAddress": c.addressRows,
			"A_AddressEmailAddress": c.emailRows, "A_AddressPhoneNumber": c.phoneRows,
			"A_BusinessPartnerRole": c.roleRows, "A_Customer": c.customerRows, "A_Supplier": c.supplierRows,
			"A_CustomerSalesArea": c.customerSalesAreaRows, "A_SupplierPurchasingOrg": c.supplierPurchasingRows,
		}),
		declareV2("API_PRODUCT_SRV", "Product Master", "product", rowLoaders{
			"A_Product": c.productRows, "A_ProductDescription": c.descriptionRows,
			"A_ProductPlant": c.productPlantRows, "A_ProductValuation": c.valuationRows,
			"A_ProductSupplyPlanning": c.supplyPlanningRows,
		}),
		declareV2("API_PRODUCTGROUP_SRV", "Product Group", "product_group", rowLoaders{
			"A_ProductGroup": productGroupRows, "A_ProductGroupText": productGroupTextRows,
		}),
		declareV2("API_PLANT_SRV", "Plant", "plant", rowLoaders{"A_Plant": plantRows}),
		declareV2("API_STORAGELOCATION_SRV", "Storage Location", "storage_location", rowLoaders{
			"StorageLocation": storageLocationRows,
		}),
		declareV2("API_SALESORGANIZATION_SRV", "Sales Organization", "sales_organisation", rowLoaders{
			"A_SalesOrganization": salesOrganisationRows, "A_SalesOrganizationText": salesOrganisationTextRows,
		}),
	}
}

func (c *company) listLogisticsSources() []source {
	return []source{
		declareV2("API_SALES_ORDER_SRV", "Sales Order", "sales_order", rowLoaders{
			"A_SalesOrder": c.salesOrderRows, "A_SalesOrderItem": c.salesItemRows,
			"A_SalesOrderHeaderPartner": c.salesPartnerRows, "A_SalesOrderScheduleLine": c.salesScheduleRows,
			"A_SalesOrderSubsqntProcFlow": c.salesFlowRows,
		}),
		declareV2("API_OUTBOUND_DELIVERY_SRV;v=0002", "Outbound Delivery", "outbound_delivery", rowLoaders{
			"A_OutbDeliveryHeader": c.deliveryRows, "A_OutbDeliveryItem": c.deliveryItemRows,
		}),
		declareV2("API_BILLING_DOCUMENT_SRV", "Billing Document", "billing_document", rowLoaders{
			"A_BillingDocument": c.billingRows, "A_BillingDocumentItem": c.billingItemRows,
		}),
		declareV2("API_PURCHASEREQ_PROCESS_SRV", "Purchase Requisition", "purchase_requisition", rowLoaders{
			"A_PurchaseRequisitionHeader": c.requisitionRows, "A_PurchaseRequisitionItem": c.requisitionItemRows,
		}),
		declareV2("API_PURCHASEORDER_PROCESS_SRV", "Purchase Order", "purchase_order", rowLoaders{
			"A_PurchaseOrder": c.purchaseOrderRows, "A_PurchaseOrderItem": c.purchaseItemRows,
			"A_PurchaseOrderScheduleLine": c.purchaseScheduleRows,
		}),
		declareV2("API_SUPPLIERINVOICE_PROCESS_SRV", "Supplier Invoice", "supplier_invoice", rowLoaders{
			"A_SupplierInvoice": c.supplierInvoiceRows, "A_SuplrInvcItemPurOrdRef": c.supplierInvoiceItemRows,
		}),
		declareV2("API_MATERIAL_STOCK_SRV", "Material Stock", "material_stock", rowLoaders{
			"A_MaterialStock": c.stockedMaterialRows, "A_MatlStkInAcctMod": c.stockRows,
		}),
		declareV2("API_MATERIAL_DOCUMENT_SRV", "Material Document", "material_document", rowLoaders{
			"A_MaterialDocumentHeader": c.materialDocumentRows, "A_MaterialDocumentItem": c.materialDocumentItemRows,
		}),
		declareV2("API_PRODUCTION_ORDER_2_SRV", "Production Order", "production_order", rowLoaders{
			"A_ProductionOrder_2": c.productionOrderRows, "A_ProductionOrderComponent_2": c.productionComponentRows,
		}),
	}
}

func (c *company) listFinanceSources() []source {
	return []source{
		declareV2("API_JOURNALENTRYITEMBASIC_SRV", "Journal Entry Item", "journal_entry", rowLoaders{
			"A_JournalEntryItemBasic": c.journalRows, "A_CompanyCode": companyCodeRows, "A_CostCenter": costCenterRows,
			"A_ProfitCenter": profitCenterRows, "A_GLAccountInChartOfAccounts": glAccountRows,
		}),
		declareV2("API_OPLACCTGDOCITEMCUBE_SRV", "Accounting Document", "accounting_document", rowLoaders{
			"A_OperationalAcctgDocItemCube": c.operationalItemRows,
		}),
		declareV2("API_GLACCOUNTLINEITEM", "G/L Account Line Item", "gl_line_item", rowLoaders{
			"GLAccountLineItem": c.glLineItemRows,
		}),
		declareV2("API_GLACCOUNTINCHARTOFACCOUNTS_SRV", "G/L Account", "gl_account", rowLoaders{
			"A_GLAccountInChartOfAccounts": glAccountRows, "A_GLAccountText": glAccountTextRows,
		}),
		declareV2("API_LEDGER_SRV", "Ledger", "ledger", rowLoaders{
			"A_Ledger": ledgerRows, "A_LedgerText": ledgerTextRows,
		}),
		declareV2("API_COMPANYCODE_SRV", "Company Code", "company_code", rowLoaders{
			"A_CompanyCode": companyCodeRows,
		}),
		declareV2("API_COSTCENTER_SRV", "Cost Center", "cost_center", rowLoaders{
			"A_CostCenter": costCenterRows, "A_CostCenterText": costCenterTextRows,
		}),
		declareV2("FAC_CURRENCY_EXCHANGE_RATE_SRV", "Currency Exchange Rates", "exchange_rate", rowLoaders{
			"C_CurrencyExchangeRate": c.exchangeRateRows,
		}),
	}
}

func (c *company) listTradeSources() []source {
	return []source{
		declareV2("API_SALES_QUOTATION_SRV", "Sales Quotation", "sales_quotation", rowLoaders{
			"A_SalesQuotation": c.quotationRows, "A_SalesQuotationItem": c.quotationItemRows,
		}),
		declareV2("API_CUSTOMER_RETURN_SRV", "Customer Return", "customer_return", rowLoaders{
			"A_CustomerReturn": c.returnRows, "A_CustomerReturnItem": c.returnItemRows,
		}),
		declareV2("API_CREDIT_MEMO_REQUEST_SRV", "Credit Memo Request", "credit_memo_request", rowLoaders{
			"A_CreditMemoRequest": c.creditRequestRows, "A_CreditMemoRequestItem": c.creditRequestItemRows,
		}),
		declareV2("API_SLSPRICINGCONDITIONRECORD_SRV", "Sales Price", "sales_price", rowLoaders{
			"A_SlsPrcgConditionRecord": c.priceRecordRows, "A_SlsPrcgCndnRecdValidity": c.priceValidityRows,
		}),
		declareV2("API_INFORECORD_PROCESS_SRV", "Purchasing Info Record", "info_record", rowLoaders{
			"A_PurchasingInfoRecord": c.infoRecordRows, "A_PurgInfoRecdOrgPlantData": c.infoRecordPriceRows,
		}),
		declareV2("API_PURCHASECONTRACT_PROCESS_SRV;v=0002", "Purchase Contract", "purchase_contract", rowLoaders{
			"A_PurchaseContract": c.purchaseContractRows, "A_PurchaseContractItem": c.purchaseContractItemRows,
		}),
		declareV2("API_INBOUND_DELIVERY_SRV;v=0002", "Inbound Delivery", "inbound_delivery", rowLoaders{
			"A_InbDeliveryHeader": c.inboundDeliveryRows, "A_InbDeliveryItem": c.inboundDeliveryItemRows,
		}),
	}
}

func (c *company) listManufacturingSources() []source {
	return []source{
		declareV2("API_BILL_OF_MATERIAL_SRV;v=0002", "Bill of Material", "bill_of_material", rowLoaders{
			"MaterialBOM": c.bomRows, "MaterialBOMItem": c.bomItemRows,
		}),
		declareV2("API_EQUIPMENT", "Equipment", "equipment", rowLoaders{"Equipment": c.machineRows}),
		declareV2("API_MAINTNOTIFICATION", "Maintenance Notification", "maintenance_notification", rowLoaders{
			"MaintenanceNotification": c.notificationRows,
		}),
		declareV2("API_MAINTENANCEORDER;v=0002", "Maintenance Order", "maintenance_order", rowLoaders{
			"MaintenanceOrder": c.maintenanceOrderRows,
		}),
	}
}

func (c *company) listV4Sources() []source {
	return []source{
		declareV4("api_salesorder/srvd_a2x/sap/salesorder/0001", "Sales Order (V4)", "sales_order_v4", rowLoaders{
			"SalesOrder": c.salesOrderRowsV4, "SalesOrderItem": c.salesItemRowsV4,
			"SalesOrderPartner": c.salesPartnerRows, "SalesOrderScheduleLine": c.salesScheduleRowsV4,
		}),
		declareV4("api_purchaseorder_2/srvd_a2x/sap/purchaseorder/0001", "Purchase Order (V4)",
			"purchase_order_v4", rowLoaders{
				"PurchaseOrder": c.purchaseOrderRowsV4, "PurchaseOrderItem": c.purchaseItemRowsV4,
				"PurchaseOrderSupplierAddress": c.supplierAddressRowsV4, "PurchaseOrderScheduleLine": c.purchaseScheduleRowsV4,
			}),
		declareV4("zfieldservice/srvd/sap/zfieldservice/0001", "Field Service Tickets", "field_service", rowLoaders{
			"Ticket": c.ticketRows, "Ticket/_Visit": c.visitRows, "Equipment": c.equipmentRows,
			"TicketCost/Set": c.ticketCostRows,
		}),
	}
}

// company is the invented business. Its documents are generated once, when first needed,
// and are far smaller than the rows built from them.
type company struct {
	firstDay, today   time.Time
	partners          func() []*partner
	products          func() []*product
	salesOrders       func() []*salesOrder
	deliveries        func() []*delivery
	billingDocuments  func() []*billingDocument
	purchaseOrders    func() []*purchaseOrder
	goodsReceipts     func() map[*purchaseOrder][]*materialDocument
	materialDocuments func() []*materialDocument
	supplierInvoices  func() []*supplierInvoice
	journalEntries    func() []*journalEntry
}

func newCompany(today time.Time) *company {
	c := &company{firstDay: today.AddDate(-3, 0, 0), today: today}
	c.partners = sync.OnceValue(c.generatePartners)
	c.products = sync.OnceValue(generateProducts)
	c.salesOrders = sync.OnceValue(c.generateSalesOrders)
	c.deliveries = sync.OnceValue(c.generateDeliveries)
	c.billingDocuments = sync.OnceValue(c.generateBillingDocuments)
	c.purchaseOrders = sync.OnceValue(c.generatePurchaseOrders)
	c.goodsReceipts = sync.OnceValue(c.generateGoodsReceipts)
	c.materialDocuments = sync.OnceValue(c.generateMaterialDocuments)
	c.supplierInvoices = sync.OnceValue(c.generateSupplierInvoices)
	c.journalEntries = sync.OnceValue(c.generateJournalEntries)
	return c
}

// iterateMonths yields the first day of each month that has data.
func (c *company) iterateMonths() iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		month := c.firstDay.AddDate(0, 0, 1-c.firstDay.Day())
		for !month.After(c.today) && yield(month) {
			month = month.AddDate(0, 1, 0)
		}
	}
}

func earlierDate(a, b time.Time) time.Time {
	return slices.MinFunc([]time.Time{a, b}, time.Time.Compare)
}

func laterDate(a, b time.Time) time.Time {
	return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare)
}

func calendarDay(moment time.Time) time.Time {
	year, month, day := moment.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// spreadDate spreads count documents evenly from the first day to today.
func (c *company) spreadDate(i, count int) time.Time {
	days := int(c.today.Sub(c.firstDay).Hours()/24) + 1
	return c.firstDay.AddDate(0, 0, i*days/count)
}

// newRandom returns a fixed sequence; each kind of document has its own seed.
func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 2024)) }

func pickUniform[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// pickSkewed picks early choices more often, as a few partners bring most business.
func pickSkewed[T any](random *rand.Rand, choices []T) T {
	return choices[random.IntN(1+random.IntN(1+random.IntN(len(choices))))]
}

func mapRows[T any](facts []T, row func(T) Row) []Row {
	rows := make([]Row, 0, len(facts))
	for _, fact := range facts {
		if r := row(fact); r != nil {
			rows = append(rows, dropEmptyFields(r))
		}
	}
	return rows
}

func dropEmptyFields(row Row) Row {
	for name, value := range row {
		if value == "" {
			delete(row, name)
		}
	}
	return row
}

func formatHundredths(count int) string {
	if count < 0 {
		return "-" + formatHundredths(-count)
	}
	digits := padDigits(strconv.Itoa(count), 3)
	return digits[:len(digits)-2] + "." + digits[len(digits)-2:]
}

func date(day time.Time) string { return day.Format(time.DateOnly) }

// formatOfficeTime derives a time within office hours from a document number.
func formatOfficeTime(number int) string {
	return fmt.Sprintf("%02d:%02d:%02d", 8+number%10, number*7%60, number*13%60)
}

func timestamp(day time.Time, number int) string {
	return date(day) + "T" + formatOfficeTime(number) + "Z"
}

func getUserID(number int) string { return "CB99800000" + strconv.Itoa(21+number%7) }

func guid(family, number int) string {
	random := rand.New(rand.NewPCG(uint64(family), uint64(number)))
	return fmt.Sprintf("%08x-%04x-1ede-%04x-%012x",
		random.Uint32(), random.IntN(1<<16), 0x8000+random.IntN(1<<14), random.Uint64()>>16)
}

func itemNumber(index int) string { return strconv.Itoa(10 * (index + 1)) }
