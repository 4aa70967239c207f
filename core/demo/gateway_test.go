package demo_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/demo"
)

func TestLogonEarnsASessionAndGzip(t *testing.T) {
	server := httptest.NewServer(demo.NewGateway(demo.Options{User: "ALICE", Password: "secret"}, service(products)))
	defer server.Close()
	client := server.Client()
	client.Jar, _ = cookiejar.New(nil)
	for _, attempt := range []struct {
		password, expectedBody string
		expectedStatus         int
	}{{"", "<html>", 401}, {"wrong", "<html>", 401}, {"secret", "60", 200}, {"", "60", 200}} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+products+"/A_Product/$count",
			nil)
		if attempt.password != "" {
			request.SetBasicAuth("alice", attempt.password)
		}
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != attempt.expectedStatus || !strings.Contains(string(body), attempt.expectedBody) ||
			!response.Uncompressed {
			t.Errorf("%+v: status %d, gzip %t: %s", attempt, response.StatusCode, response.Uncompressed, body)
		}
	}
}

func TestMetadataIsRevalidated(t *testing.T) {
	modified := get(standard(), sales+"/$metadata").Header().Get("Last-Modified")
	status := get(standard(), sales+"/$metadata", "If-Modified-Since", modified).Code
	if status != http.StatusNotModified {
		t.Errorf("unchanged document: status %d", status)
	}
	changed := demo.NewGateway(demo.Options{}, demo.Service{Path: sales, Metadata: service(products).Metadata})
	if status := get(changed, sales+"/$metadata", "If-Modified-Since", modified).Code; status != http.StatusOK {
		t.Errorf("changed document: status %d", status)
	}
}

func TestFormatsFollowAccept(t *testing.T) {
	for _, c := range []struct {
		target, accept, expected string
		status                   int
	}{
		{sales + "/$metadata", "application/json", `{"error":`, 406},
		{sales + "/A_SalesOrder/$count", "application/json", `{"error":`, 406},
		{sales + "/A_SalesOrder?$top=1", "*/*", "<error ", 406},
		{sales + "/A_SalesOrder?$top=1&$format=json", "*/*", `{"d":`, 200},
		{sales + "/", "*/*", `<app:collection href="A_SalesOrder">`, 200},
		{"/sap/opu/odata/sap/ZNONE_SRV/$metadata", "application/xml", "<code>/IWFND/MED/170</code>", 403},
		{"/elsewhere", "*/*", "<html>", 404},
	} {
		if response := get(standard(), c.target, "Accept", c.accept); response.Code != c.status ||
			!strings.Contains(response.Body.String(), c.expected) {
			t.Errorf("%+v: status %d: %.200s", c, response.Code, response.Body)
		}
	}
}

func TestCatalogs(t *testing.T) {
	v2 := catalogV2 + "/ServiceCollection"
	v4 := catalogV4 + "/ServiceGroups?$expand=DefaultSystem($expand=Services)"
	listed := []reply{
		ok(v2, `"ID":"API_SALES_ORDER_SRV_0001"`, `"Description":"Sales Order"`, `"TechnicalServiceVersion":1`,
			"!odata4"),
		ok(v4+"&$filter=GroupId eq 'API_SALESORDER'", `"ServiceUrl":"`+salesV4+`/?sap-client=100"`, "!purchaseorder"),
	}
	check(t, standard(), listed...)
	check(t, demo.NewGateway(demo.Options{ForbidV2Catalog: true}, services()...), reply{v2, http.StatusForbidden, nil},
		listed[1])
	check(t, demo.NewGateway(demo.Options{ForbidV4Catalog: true}, services()...), reply{v4, http.StatusForbidden, nil},
		listed[0])
}

func TestQuirks(t *testing.T) {
	with := func(options demo.Options) *demo.Gateway { return demo.NewGateway(options, services()...) }
	check(t, with(demo.Options{AllowToLower: true}),
		ok(partners+"/A_Customer?$inlinecount=allpages&$filter=substringof('mcdonald',tolower(CustomerName))",
			v2Count(2)))
	check(t, with(demo.Options{IgnoreFilters: true}), ok(sales+"/A_SalesOrder/$count?$filter=SalesOrder eq '1'", "5000"))
	check(t, with(demo.Options{RefusePathFilters: true}),
		bad(sales+"/A_SalesOrderItem?$filter=to_SalesOrder/SalesOrder eq '1'"))
	check(t, with(demo.Options{PageSize: 2, NextLinkHost: "inner.invalid:8000"}),
		ok(products+"/A_Product?sap-client=100",
			`"__next":"http://inner.invalid:8000`+products+`/A_Product?$skiptoken=2"`))
	check(t, demo.NewGateway(demo.Options{}, demo.Service{Path: sales, Metadata: []byte("<html>")}),
		reply{sales + "/$metadata", http.StatusInternalServerError, []string{"$metadata"}})
}

func TestNextLinksGiveEachRowOnce(t *testing.T) {
	for _, c := range []struct {
		target                 string
		pageSize, first, total int
	}{
		{sales + "/A_SalesOrder?$select=SalesOrder", 700, 700, 5000},
		{sales + "/A_SalesOrder?$select=SalesOrder&$skip=10&$top=1000", 300, 300, 1000},
		{salesV4 + "/SalesOrder?$select=SalesOrder&$filter=SalesOrder le '250'", 0, 100, 250},
		{salesV4 + "/SalesOrderPartner?$filter=PartnerFunction ne 'X'&$top=6000", 0, 5000, 6000},
	} {
		gateway := demo.NewGateway(demo.Options{PageSize: c.pageSize}, services()...)
		seen, total := map[string]bool{}, 0
		for target := c.target; target != ""; {
			p := read(t, gateway, target)
			if total == 0 && len(p.Rows) != c.first {
				t.Errorf("%s: first page of %d, expected %d", c.target, len(p.Rows), c.first)
			}
			for _, row := range p.Rows {
				seen[string(row["SalesOrder"])+string(row["PartnerFunction"])] = true
			}
			total += len(p.Rows)
			target, _ = url.QueryUnescape(p.Next)
		}
		if total != c.total || len(seen) != c.total {
			t.Errorf("%s: %d rows, %d distinct, expected %d", c.target, total, len(seen), c.total)
		}
	}
}

func TestSetRowsAndRequests(t *testing.T) {
	gateway := demo.NewGateway(demo.Options{Record: true}, service(products))
	const target = products + "/A_Product?$orderby=Product&$top=1&$expand=to_Description"
	check(t, gateway, ok(target, `"Product":"TG11"`))
	const awkward = "/UI2/O'X a|b+c&d"
	gateway.SetRows(products, "A_Product",
		[]demo.Row{{"Product": awkward, "CreationDate": "9999-12-31", "ProductOldID": "\"\\\n"}})
	const escaped = "/A_Product('%2FUI2%2FO''X%20a%7Cb%2Bc%26d')"
	check(t, gateway,
		ok(target, escaped, `"to_Description":{"results":[]}`, `Date(253402214400000)`, `"ProductOldID":"\"\\\u000a"`),
		ok(products+escaped, awkward),
		reply{products + strings.ReplaceAll(escaped, "%2F", "/"), http.StatusNotFound, nil})
	if got := gateway.Requests(); len(got) != 4 || got[0] != target {
		t.Errorf("Requests() = %q", got)
	}
	if got := standard().Requests(); len(got) != 0 {
		t.Errorf("recorded without Record: %q", got)
	}
}

func TestTransportReachesToday(t *testing.T) {
	client := &http.Client{Transport: demo.Transport()}
	before := time.Now().Format(time.DateOnly)
	response, err := client.Get("https://demo.invalid" + sales + "/A_SalesOrder('5000')/SalesOrderDate/$value")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != before && string(body) != time.Now().Format(time.DateOnly) {
		t.Errorf("the last order is of %s", body)
	}
}

func largeGateway(size int) *demo.Gateway {
	large := service(sales)
	large.Rows = map[string][]demo.Row{"A_SalesOrder": make([]demo.Row, size)}
	for i := range size {
		large.Rows["A_SalesOrder"][i] = demo.Row{"SalesOrder": strconv.Itoa(i + 1), "TotalNetAmount": "1.50"}
	}
	return demo.NewGateway(demo.Options{}, large)
}

const largePage = sales + "/A_SalesOrder?$select=SalesOrder&$filter=TotalNetAmount gt 1M&$orderby=SalesOrder&$top=1000&$skip="

func TestParallelPagesFitTogether(t *testing.T) {
	gateway := largeGateway(8000)
	pages := make([]string, 8)
	var group sync.WaitGroup
	for i := range pages {
		group.Go(func() { pages[i] = get(gateway, largePage+strconv.Itoa(i*1000)).Body.String() })
	}
	group.Wait()
	for i, body := range pages {
		edges := []string{`"SalesOrder":"` + strconv.Itoa(i*1000+1) + `"`,
			`"SalesOrder":"` + strconv.Itoa(i*1000+1000) + `"}]`}
		if slices.ContainsFunc(edges, func(edge string) bool { return !strings.Contains(body, edge) }) {
			t.Errorf("page %d lacks one of %v", i, edges)
		}
	}
}

func BenchmarkPaging200000Rows(b *testing.B) {
	gateway := largeGateway(200000)
	for b.Loop() {
		for skip := 0; skip < 200000; skip += 1000 {
			get(gateway, largePage+strconv.Itoa(skip))
		}
	}
}

func BenchmarkFilterBy300Keys(b *testing.B) {
	gateway, next := largeGateway(200000), 0
	for b.Loop() {
		keys := make([]string, 300)
		for i := range keys {
			next = next%200000 + 1
			keys[i] = "SalesOrder eq '" + strconv.Itoa(next) + "'"
		}
		get(gateway, sales+"/A_SalesOrder?$select=SalesOrder&$orderby=SalesOrder&$filter="+strings.Join(keys, " or "))
	}
}
