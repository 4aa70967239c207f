package demo_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/demo"
)

const (
	partners    = "/sap/opu/odata/sap/API_BUSINESS_PARTNER"
	sales       = "/sap/opu/odata/sap/API_SALES_ORDER_SRV"
	purchases   = "/sap/opu/odata/sap/API_PURCHASEORDER_PROCESS_SRV"
	billing     = "/sap/opu/odata/sap/API_BILLING_DOCUMENT_SRV"
	products    = "/sap/opu/odata/sap/API_PRODUCT_SRV"
	stock       = "/sap/opu/odata/sap/API_MATERIAL_STOCK_SRV"
	journal     = "/sap/opu/odata/sap/API_JOURNALENTRYITEMBASIC_SRV"
	salesV4     = "/sap/opu/odata4/sap/api_salesorder/srvd_a2x/sap/salesorder/0001"
	purchasesV4 = "/sap/opu/odata4/sap/api_purchaseorder_2/srvd_a2x/sap/purchaseorder/0001"
	tickets     = "/sap/opu/odata4/sap/zfieldservice/srvd/sap/zfieldservice/0001"
	catalogV2   = "/sap/opu/odata/IWFND/CATALOGSERVICE;v=2"
	catalogV4   = "/sap/opu/odata4/iwfnd/config/default/iwfnd/catalog/0002"
)

var (
	testDay  = time.Date(2026, 3, 15, 0, 0, 0, 0, time.UTC)
	services = sync.OnceValue(func() []demo.Service { return demo.Services(testDay) })
	standard = sync.OnceValue(func() *demo.Gateway { return demo.NewGateway(demo.Options{}, services()...) })
)

func service(path string) demo.Service {
	for _, s := range services() {
		if s.Path == path {
			return s
		}
	}
	panic("no service at " + path)
}

// get asks for JSON unless headers, given as name, value, say otherwise. The
// query of the target is written plainly and escaped here.
func get(handler http.Handler, target string, headers ...string) *httptest.ResponseRecorder {
	path, query, _ := strings.Cut(target, "?")
	query = strings.NewReplacer("%26", "&", "%3D", "=", "%24", "$").Replace(url.QueryEscape(query))
	request := httptest.NewRequest(http.MethodGet, strings.TrimSuffix(path+"?"+query, "?"), nil)
	request.Header.Set("Accept", "application/json, application/xml, text/plain")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

// page is a collection in either OData version.
type page struct {
	Rows []map[string]jsontext.Value
	Next string
}

func read(t *testing.T, handler http.Handler, target string) page {
	t.Helper()
	response := get(handler, target)
	var body struct {
		D struct {
			Results []map[string]jsontext.Value `json:"results"`
			Next    string                      `json:"__next"`
		} `json:"d"`
		Value []map[string]jsontext.Value `json:"value"`
		Next  string                      `json:"@odata.nextLink"`
	}
	if err := json.Unmarshal(response.Body.Bytes(), &body); err != nil || response.Code != http.StatusOK {
		t.Fatalf("%s: status %d, %v: %.400s", target, response.Code, err, response.Body)
	}
	return page{append(body.D.Results, body.Value...), body.D.Next + body.Next}
}

func (p page) column(name string) []string {
	values := make([]string, len(p.Rows))
	for i, row := range p.Rows {
		values[i] = strings.Trim(string(row[name]), `"`)
	}
	return values
}

// reply is a request and what its response must be. An expected text that starts
// with ! must be absent.
type reply struct {
	target   string
	status   int
	expected []string
}

func ok(target string, expected ...string) reply { return reply{target, http.StatusOK, expected} }
func bad(target string, expected ...string) reply {
	return reply{target, http.StatusBadRequest, expected}
}

func check(t *testing.T, handler http.Handler, replies ...reply) {
	t.Helper()
	for _, r := range replies {
		response := get(handler, r.target)
		body := response.Body.String()
		if response.Code != r.status {
			t.Errorf("%s: status %d, expected %d: %.300s", r.target, response.Code, r.status, body)
			continue
		}
		if strings.Contains(response.Header().Get("Content-Type"), "json") && !jsontext.Value(body).IsValid() {
			t.Errorf("%s: invalid JSON: %.600s", r.target, body)
		}
		for _, expected := range r.expected {
			if text, absent := strings.CutPrefix(expected, "!"); strings.Contains(body, text) == absent {
				t.Errorf("%s: expected %s in %.900s", r.target, expected, body)
			}
		}
	}
}

func count(rows []demo.Row, matches func(demo.Row) bool) int {
	total := 0
	for _, row := range rows {
		if matches(row) {
			total++
		}
	}
	return total
}

func v2Count(total int) string { return fmt.Sprintf(`"__count":"%d"`, total) }
func v4Count(total int) string { return fmt.Sprintf(`"@odata.count":%d,`, total) }
