package demo_test

import (
	"net/http"
	"slices"
	"testing"

	"syrup/core/demo"
)

func TestV2Bodies(t *testing.T) {
	const order = "http://example.com" + sales + "/A_SalesOrder('1')"
	check(t, standard(),
		ok(sales+"/A_SalesOrder('1')",
			`{"d":{"__metadata":{"id":"`+order+`","uri":"`+order+`","type":"API_SALES_ORDER_SRV.A_SalesOrderType"`,
			`"SalesOrderDate":"\/Date(1678838400000)\/"`, `+0000)\/"`, `"FixedValueDate":null`, `"SalesGroup":""`,
			`"CompleteDeliveryIsDefined":false`, `"to_Item":{"__deferred":{"uri":"`+order+`/to_Item"}}`),
		ok(partners+"/A_BusinessPartner('17100001')", `"CreationTime":"PT09H07M13S"`, `"LastChangeTime":"PT00H00M00S"`),
		ok(sales+"/A_SalesOrder?$top=0&$inlinecount=allpages", `{"d":{"__count":"5000","results":[]}}`),
		ok(sales+"/A_SalesOrder/$count", "5000"),
		ok(sales+"/", `{"d":{"EntitySets":["A_SalesOrder",`),
		ok(partners+"/A_Customer('17100001')/CustomerName", `{"d":{"CustomerName":"Acme Industries Inc."}}`),
		ok(partners+"/A_Customer('17100001')/CustomerName/$value", "Acme Industries Inc.", "!{"),
	)
}

func TestV2KeysAndNavigations(t *testing.T) {
	check(t, standard(),
		ok(sales+"/A_SalesOrderItem(SalesOrderItem='000010',SalesOrder='0000000042')/to_SalesOrder", `"SalesOrder":"42"`),
		ok(sales+"/A_SalesOrder('42')/to_Item", `A_SalesOrderItem(SalesOrder='42',SalesOrderItem='10')`),
		ok(partners+"/A_BusinessPartner('17100009')/to_Customer", `"Customer":"17100010"`, "Halvorsen"),
		ok(purchases+"/A_PurchaseOrder('4500000001')?$expand=to_PurchaseOrderItem/to_ScheduleLine",
			`"PurchasingDocument":"4500000001"`),
		ok(sales+"/A_SalesOrder('42')?$expand=to_Item&$select=SalesOrder,to_Item/Material", `"to_Item":{"results":[`,
			`"Material":"TG`, "!NetAmount"),
		ok(sales+"/A_SalesOrder('42')?$expand=to_Item&$select=SalesOrder", "!to_Item"),
		ok(partners+"/A_BusinessPartner('17100001')?$expand=to_Supplier", `"to_Supplier":null`),
		reply{partners + "/A_BusinessPartner('17100001')/to_Supplier", http.StatusNoContent, nil},
		reply{sales + "/A_SalesOrder('5001')", http.StatusNotFound, []string{"/IWBEP/CM_MGW_RT/020"}},
		reply{sales + "/A_SalesOrder?$select=NetAmount", http.StatusNotFound, []string{"'NetAmount'"}},
		bad(sales+"/A_SalesOrder(42)"),
		bad(sales+"/A_SalesOrderItem('42')", "SalesOrder, SalesOrderItem"),
		bad(sales+"/A_SalesOrder('42')?$top=1"),
	)
}

func TestV2Filters(t *testing.T) {
	const names = partners + "/A_BusinessPartner?$inlinecount=allpages&$select=BusinessPartnerFullName&$filter="
	const orders = sales + "/A_SalesOrder?$inlinecount=allpages&$top=0&$filter="
	acme := count(service(sales).Rows["A_SalesOrder"], func(r demo.Row) bool { return r["SoldToParty"] == "17100001" })
	check(t, standard(),
		ok(names+"substringof('McDonald',BusinessPartnerFullName)", v2Count(1)),
		ok(names+"substringof('mcdonald',BusinessPartnerFullName) eq true", v2Count(0)),
		ok(names+"startswith(BusinessPartnerFullName,'O''Brien')", v2Count(1)),
		ok(names+"CreationTime eq time'PT9H7M13S' and BusinessPartner eq '17100001'", v2Count(1)),
		ok(orders+"SoldToParty eq '0017100001'", v2Count(acme)),
		ok(orders+"CustomerPaymentTerms eq '4'", v2Count(0)),
		ok(orders+"SalesOrder le '10'", v2Count(10)),
		ok(orders+"FixedValueDate eq null", v2Count(5000)),
		ok(orders+"LastChangeDateTime lt datetimeoffset'2023-03-15T01:00:00+01:00'", v2Count(0)),
		ok(sales+"/A_SalesOrderItem?$filter=to_SalesOrder/SoldToParty eq '17100001'&$top=1", `"SalesOrderItem":`),
		bad(names+"substringof('acme',tolower(BusinessPartnerFullName))", "tolower"),
		bad(names+"contains(BusinessPartnerFullName,'Acme')"),
		bad(names+"BusinessPartnerFullName eq 'O'Brien'"),
		bad(names+"BusinessPartnerUUID eq '00000000-0000-0000-0000-000000000001'"),
		bad(orders+"SalesOrder eq 1"),
		bad(orders+"SalesOrder eq '12345678901'", "maxlength"),
		bad(orders+"TotalNetAmount gt 1.5"),
		bad(orders+"TotalNetAmount gt '1'"),
		bad(orders+"SalesOrderDate ge 2024-01-01"),
		bad(orders+"SalesOrderDate ge datetime'2024-02-30T00:00:00'"),
		bad(orders+"SalesOrderDate ge datetime'2024-01-01T00:00:00.000000000'"),
		bad(orders+"LastChangeDateTime ge datetime'2024-01-01T00:00:00'"),
		bad(orders+"to_Item/Material eq 'TG11'", "cardinality"),
		bad(orders+"to_Item/any(i:i/Material eq 'TG11')"),
		bad(orders+"SalesOrder in ('1','2')"),
		bad(orders+"not SalesOrder eq '1'"),
		bad(orders+"(SalesOrder eq '1'"),
		bad(orders+"Nothing eq '1'", `"errordetails":[{`),
		bad(sales+"/A_SalesOrder?$search=x"),
		bad(sales+"/A_SalesOrder?$count=true"),
		bad(sales+"/A_SalesOrder?$top=-1"),
		bad(sales+"/A_SalesOrder/$count?$format=json"),
		bad(sales+"/$metadata?$format=json"),
	)
}

func TestOrderIsStableOnlyWithOrderBy(t *testing.T) {
	numbers := func(options string) []string {
		return read(t, standard(), sales+"/A_SalesOrder?$select=SalesOrder&"+options).column("SalesOrder")
	}
	if got := numbers("$orderby=SalesOrder&$skip=8&$top=3"); !slices.Equal(got, []string{"9", "10", "11"}) {
		t.Errorf("ordered page = %v", got)
	}
	if paged := append(numbers("$top=5"), numbers("$top=5&$skip=5")...); slices.Equal(paged, numbers("$top=10")) {
		t.Errorf("unordered pages fit together: %v", paged)
	}
}

func TestAnalyticalSelectGroups(t *testing.T) {
	const items = journal + "/A_JournalEntryItemBasic?$inlinecount=allpages&"
	check(t, standard(),
		ok(items+"$select=Ledger,CompanyCodeCurrency,AmountInCompanyCodeCurrency", v2Count(8),
			`"AmountInCompanyCodeCurrency":"0.00"`),
		ok(items+"$select=AmountInCompanyCodeCurrency&$filter=GLAccount eq '64000000' and CompanyCode eq '1710' and "+
			"Ledger eq '0L' and LedgerFiscalYear eq '2025'", v2Count(1), `"48000.00"`),
		ok(items+"$select=ID,Ledger&$top=0", v2Count(len(service(journal).Rows["A_JournalEntryItemBasic"]))),
		bad(items+"$orderby=ID", "not sortable"),
		bad(items+"$filter=AmountInGlobalCurrency gt 0M", "not filterable"),
		bad(items+"$select=Ledger&$orderby=CompanyCode"),
	)
}
