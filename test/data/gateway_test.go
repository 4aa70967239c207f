package data_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"syrup/core/demo"
)

const orderTotal = "entity=sales orders|aggregate=sum(TotalNetAmount),count"

var orderTotalFields = []string{"TransactionCurrency", "sum(TotalNetAmount)", "count"}

func computeOrderTotal(orders []demo.Row) []demo.Row {
	return sumBy(filterRows(orders, func(row demo.Row) bool { return row["OverallSDDocumentRejectionSts"] != "C" }),
		"TotalNetAmount", "TransactionCurrency")
}

func TestNextLinksAreFollowedOnTheConfiguredHost(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"", "https://internal.invalid:44300"} {
		for _, services := range [][]demo.Service{listServicesExcept(salesV4), listServicesExcept(sales)} {
			s := newSystem(t, demo.Options{PageSize: 333, NextLinkHost: host}, services...)
			assertSameRows(t, host, s.queryRows(orderTotal), computeOrderTotal(getRows("A_SalesOrder")),
				orderTotalFields...)
			assertSameRows(t, host, s.queryRows("get-sales-orders|top=1000|skip=7"), getRows("A_SalesOrder")[7:1007],
				"SalesOrder")
		}
	}
}

// A set that cannot be filtered by its key is paged by $skip, which tolerates no row that moves.
func TestRowsThatMoveBetweenOffsetPagesRestartATotalOnce(t *testing.T) {
	t.Parallel()
	const model = "set Fees\n  *ID 6 nofilter; Amount 9.2 unit=Currency; Currency 3U"
	var fees []demo.Row
	for i := range 350 {
		fees = append(fees, demo.Row{"ID": fmt.Sprint("F", 100+i), "Amount": fmt.Sprint(i + 1), "Currency": "EUR"})
	}
	call := dialectV2.formatEntity("Fees") + "aggregate=sum(Amount)"
	for name, getRowsAfter := range map[string]func(changeCount int) []demo.Row{
		"deleted": func(changeCount int) []demo.Row { return fees[2+changeCount:] },
		"posted":  func(changeCount int) []demo.Row { return fees[2-changeCount:] },
	} {
		for _, changeCount := range []int{1, 2} {
			t.Run(fmt.Sprint(name, changeCount), func(t *testing.T) {
				service := dialectV2.newCustomService(model, map[string][]demo.Row{"Fees": getRowsAfter(0)})
				s := newSystem(t, demo.Options{PageSize: 100}, service)
				var attemptCount atomic.Int64
				s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
					if !r.URL.Query().Has("$inlinecount") {
						return false
					}
					page := s.recordResponse(r)
					if attempt := int(attemptCount.Add(1)); attempt <= changeCount {
						s.gateway.SetRows(service.Path, "Fees", getRowsAfter(attempt))
					}
					maps.Copy(w.Header(), page.Header())
					_, _ = page.Body.WriteTo(w)
					return true
				})
				if changeCount == 1 {
					s.assertRows(call, sumBy(getRowsAfter(1), "Amount"), "sum(Amount)")
				} else {
					s.assertErrorContains(call, "added or removed")
				}
				if attemptCount.Load() != 2 {
					t.Errorf("%d attempts, expected 2", attemptCount.Load())
				}
			})
		}
	}
}

func TestARefusedPathFilterIsJoinedByKey(t *testing.T) {
	t.Parallel()
	for _, services := range [][]demo.Service{listServicesExcept(purchasesV4), listServicesExcept(purchases)} {
		s := newSystem(t, demo.Options{RefusePathFilters: true}, services...)
		const call = "entity=spend|filter=supplier = brandt|aggregate=sum(NetValue)"
		assertSameRows(t, call, s.queryRows(call), sumBy(filterIn(listSpendItems(), "Supplier", "17300003"), "NetValue",
			"DocumentCurrency"), "DocumentCurrency", "sum(NetValue)")
	}
}

func TestAnIgnoredFilterIsAnError(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{IgnoreFilters: true})
	for _, condition := range []string{"date in last month", "amount > 30000", "customer = 17100001",
		"CompleteDeliveryIsDefined = true"} {
		s.assertErrorContains("get-sales-orders|filter="+condition, "ignored the filter")
		s.assertErrorContains("entity=sales orders|aggregate=count|filter="+condition, "ignored the filter")
		s.assertErrorContains(orderTotal+"|filter="+condition, "ignored the filter")
	}
}

func TestABodyThatIsNotWholeIsAnError(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	const row = `{"SalesOrder":"1","TotalNetAmount":"5.00","TransactionCurrency":"EUR"}`
	for _, body := range []string{`{"d":{"results":[` + row + `,`, `{"d":{"results":[` + row + `]`, ``, `{}`,
		`{"d":{}}`, `[]`, `{"d":{"results":[]}}{`} {
		s.stubResponse("/A_SalesOrder", http.StatusOK, "application/json", body)
		for _, call := range []string{"get-sales-orders", orderTotal,
			"get-sap-data|endpoint=" + sales + "/A_SalesOrder"} {
			s.assertErrorContains(call, "cut off or is not OData")
		}
	}
}

func TestATotalPastTheLimitIsRefusedWithItsCount(t *testing.T) {
	t.Parallel()
	s := dialectV2.newCompanySystem(t, demo.Options{})
	s.stubResponse("/A_SalesOrder", http.StatusOK, "application/json", `{"d":{"__count":"2000001","results":[]}}`)
	s.assertErrorContains(orderTotal, "2000001 rows", "2000000", "Narrow the filter", "--row-limit")
	// The first request finds that the set is large, and the second follows the search for a V4 service.
	if sent := filterRequests(s.takeRequests(), "/A_SalesOrder"); len(sent) > 2 {
		t.Errorf("sent %q", sent)
	}
}

func TestEndlessLinksAreRefused(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	s.stubResponse("/A_SalesOrder", http.StatusOK, "application/json",
		`{"d":{"results":[],"__next":"A_SalesOrder?$skiptoken=1"}}`)
	s.assertErrorContains("get-sales-orders", "in a circle")
	s.assertErrorContains(orderTotal, "in a circle")
}

func TestSAPComputesWhatItCan(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	active := filterIn(getRows("Ticket"), "IsActiveEntity", "true")
	for _, c := range []struct {
		call, option string
		expected     []demo.Row
		fields       []string
	}{
		{"entity=" + tickets + "/Ticket|aggregate=sum(RepairCost),count",
			"$apply=filter(IsActiveEntity eq true)/groupby((Currency)",
			sumBy(active, "RepairCost", "Currency"), []string{"Currency", "sum(RepairCost)", "count"}},
		{"entity=journal entries|filter=Ledger = 2L|aggregate=sum(AmountInGlobalCurrency)",
			"$select=Ledger,GlobalCurrency,AmountInGlobalCurrency&",
			sumBy(filterIn(getRows("A_JournalEntryItemBasic"), "Ledger", "2L"), "AmountInGlobalCurrency",
				"GlobalCurrency"), []string{"GlobalCurrency", "sum(AmountInGlobalCurrency)"}},
	} {
		assertSameRows(t, c.call, s.queryRows(c.call), c.expected, c.fields...)
		sent := s.takeRequests()
		assertContains(t, c.call, sent[len(sent)-1], c.option)
	}
	s.assertResponseContains("entity=journal entries|filter=Ledger in (0L, 2L)|aggregate=sum(amount)", "0L,", "2L,")
	s.assertErrorContains("entity=journal entries|aggregate=count", "SAP sums")
}

func TestV4Features(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	all, entity := getRows("Ticket"), "entity="+tickets+"/Ticket|"
	active := filterIn(all, "IsActiveEntity", "true")
	for condition, expected := range map[string][]demo.Row{
		"":                       active,
		"IsActiveEntity = false": filterIn(all, "IsActiveEntity", "false"),
		"Priority = urgent":      filterIn(active, "Priority", "Urgent"),
		"Site/Country = de":      filterIn(active, "Site/Country", "DE"),
		"Remark is not empty":    filterRows(active, func(row demo.Row) bool { return row["Remark"] != "" }),
		"TicketUUID = " + strings.ToUpper(active[3]["TicketUUID"]): active[3:4],
	} {
		assertSameRows(t, condition, s.queryRows(entity+"aggregate=count|filter="+condition), sumBy(expected, ""),
			"count")
	}
	for _, text := range []string{s.assertResponseContains(entity+"top=2", "TicketNumber", "Subject"),
		s.assertResponseContains("get-sap-data|endpoint=" + tickets + "/Ticket?$top=2")} {
		if strings.ContainsAny(text, "#@") {
			t.Errorf("an action or an etag is a column:\n%s", text)
		}
	}
	s.assertResponseContains(entity+"top=1|expand=visits", "_Visit", "Technician")
	s.assertResponseContains("entity=Equipment", "EquipmentName")
	s.takeRequests()
	s.assertErrorContains("entity="+tickets+"/TicketCost", "P_Year")
	if sent := s.takeRequests(); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
	year := getRows("TicketCost/Set")[0]["P_Year"]
	expected := sumBy(filterIn(getRows("TicketCost/Set"), "P_Year", year), "RepairCost", "Currency")
	for _, call := range []string{"entity=" + tickets + "/TicketCost|filter=P_Year = " + year,
		"entity=" + tickets + "/TicketCost('" + year + "')/Set"} {
		assertSameRows(t, call, s.queryRows(call+"|aggregate=sum(RepairCost)"), expected, "Currency", "sum(RepairCost)")
	}
}

func TestForbiddenCatalogs(t *testing.T) {
	t.Parallel()
	newSystem(t, demo.Options{ForbidV2Catalog: true}).assertResponseContains("find-sap-entities|q=service tickets",
		tickets+"/Ticket", "refused the V2 catalog")
	s := newSystem(t, demo.Options{ForbidV2Catalog: true, ForbidV4Catalog: true})
	s.assertResponseContains("find-sap-entities|q=Lieferanten", "supplier", "refused the V2 and V4 catalog")
	s.assertResponseContains("entity=A_Product", "TG11")
	s.assertResponseContains("entity=API_PRODUCT_SRV/A_ProductDescription", "TG11")
}

func TestRecordedCatalogs(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	bodies := map[string][]byte{
		"ServiceCollection": readSharedFile(t, "responses", "gateway", "v2_catalog_ServiceCollection.json"),
		"ServiceGroups":     readSharedFile(t, "responses", "gateway", "v4_catalog_ServiceGroups.json"),
	}
	s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		body := bodies[r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]]
		if body != nil {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(body)
		}
		return body != nil
	})
	s.assertResponseContains("find-sap-entities|q=travel", "/sap/opu/odata4/")
}

func TestAnyPathIsRead(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	const get = "get-sap-data|endpoint="
	order := filterIn(getRows("A_SalesOrder"), "SalesOrder", "42")[0]
	s.assertResponseContains(get+sales+"/A_SalesOrder('42')", "SalesOrderDate: "+order["SalesOrderDate"])
	s.assertResponseContains(get+sales[1:]+"/A_SalesOrder('42')/to_Item?$select=Material", "TG")
	s.assertResponseContains(get+sales+"/A_SalesOrder('42')?$expand=to_Item&$select=SalesOrder,to_Item/Material",
		"to_Item:", "TG")
	s.assertResponseContains(get+sales+"/A_SalesOrder?$select=SalesOrder&$top=2&$skip=2",
		"Rows 3-4 of 5000; more: $skip=4")
	s.assertResponseContains(get+sales+"/A_SalesOrder/$count", "5000")
	s.assertResponseContains(get+sales+"/A_SalesOrder('42')/SoldToParty/$value", order["SoldToParty"])
	s.assertResponseContains(get+sales+"/$metadata", "A_SalesOrderItem")
	s.assertResponseContains(get+sales+"/$metadata|raw=true", "<edmx:Edmx", "Cut after")
	s.assertResponseContains(get+sales+"/A_SalesOrder('42')?$select=SalesOrderDate|raw=true", "__metadata", "/Date(")
	s.assertResponseContains(get+salesV4+"/SalesOrder('42')?$expand=_Item($select=Product)&$select=SalesOrder",
		"_Item:", "TG")
	if sent := strings.Join(s.takeRequests(), "\n"); strings.Contains(sent, "$format") {
		t.Errorf("sent $format:\n%s", sent)
	}
}

func TestOnlyEntityDataOnTheHostIsRead(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	const order = sales + "/A_SalesOrder"
	s.assertResponseContains("get-sales-orders|fields=SalesOrder")
	s.takeRequests()
	for _, endpoint := range []string{
		s.address + order, "//host.invalid" + order, `\\host.invalid` + order, `/\host.invalid` + order,
		"@host.invalid" + order,
		sales + "/../../../../public/bc/icf/logoff", sales + "/%2e%2e/x", sales + "/%252e%252e/x",
		order + "\r\nX-Header: 1", order + "?$filter=a%0d%0ab",
		"/sap/public/bc/icf/logoff", sales + "/Delete?Id='1'", sales + "/Delete", order + "('1')/Release",
		sales + "/$batch", order + "?sap-user=OTHER", order + "?sap-client=999",
	} {
		s.assertErrorContains("get-sap-data|endpoint=" + endpoint)
		s.assertErrorContains("entity=" + endpoint)
	}
	if sent := slices.DeleteFunc(s.takeRequests(),
		func(request string) bool { return request == sales+"/$metadata" }); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestNamesPastTheLocalLimitAreSentAsSpellings(t *testing.T) {
	t.Parallel()
	many := slices.Clone(getRows("A_BusinessPartner"))
	for i := range 19_000 {
		many = append(many, demo.Row{"BusinessPartner": fmt.Sprint(30_000_000 + i),
			"BusinessPartnerFullName": fmt.Sprint("Partner ", i)})
	}
	s := newSystem(t, demo.Options{})
	s.gateway.SetRows(partners, "A_BusinessPartner", many)
	const call = "get-business-partners|nameContains=mcdonald"
	s.assertResponseContains(call, "McDonald Farm", "MCDONALD TOOLING")
	s.takeRequests()
	s.assertResponseContains(call)
	if sent := s.takeRequests(); len(sent) != 1 || !strings.Contains(sent[0], "substringof(") {
		t.Errorf("sent %q", sent)
	}
}

func TestNumbersStandAloneIfNamesAreRefused(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{}, listServicesExcept(partners)...)
	if text := s.assertResponseContains("get-sales-orders|soldToParty=17100001", "17100001"); strings.Contains(text,
		"Names:") {
		t.Error(text)
	}
	s.assertErrorContains("get-business-partners", "not activated")
	s.assertErrorContains("get-sales-orders|soldToParty=Acme Industries", "Give its number")
	s.assertErrorContains("get-sales-orders|soldToParty=acme", "Give its number")
}

func TestSAPsErrorsAreShortAndNameTheirCause(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for file, c := range map[string]struct {
		status                    int
		contentType, expectedPart string
	}{
		"error_v2_no_service_found.xml":            {http.StatusForbidden, "application/xml", "not activated"},
		"error_v2_not_implemented.xml":             {http.StatusNotImplemented, "application/xml", "by key"},
		"error_403_ucon_blocked.html":              {http.StatusForbidden, "text/html", "UCON"},
		"error_403_service_cannot_be_reached.html": {http.StatusForbidden, "text/html", "SICF"},
		"error_v2_errordetails.json":               {http.StatusBadRequest, "application/json", "Correct the request"},
		"error_v2_404_segment_de.json":             {http.StatusNotFound, "application/json", "Segment"},
	} {
		s.stubResponse("/A_SalesOrder", c.status, c.contentType, string(readSharedFile(t, "responses", "gateway", file)))
		s.assertErrorContains("get-sales-orders", c.expectedPart)
	}
}
