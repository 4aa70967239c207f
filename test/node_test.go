package test

import (
	"bytes"
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"syrup/core/settings"
	"syrup/core/version"
	"syrup/test/internal/harness"
)

// nodeClientPlan and nodeClientOutcome are the input and output of node/client.js.
type nodeClientPlan struct {
	Command  string            `json:"command,omitempty"`
	Args     []string          `json:"args,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	URL      string            `json:"url,omitempty"`
	Token    string            `json:"token,omitempty"`
	Revision string            `json:"revision,omitempty"`
	Calls    []nodeClientCall  `json:"calls"`
}

type nodeClientCall struct {
	Name      string       `json:"name"`
	Arguments harness.Args `json:"arguments"`
	// want is a part of the reply, which is an error only if fails is set.
	expected string
	fails    bool
}

type nodeClientOutcome struct {
	Offered, Agreed, Version string
	Tools, Faults            []string
	Replies                  []harness.Reply
}

func nodeClientOverStdio(t *testing.T, core *harness.Core, calls []nodeClientCall, args ...string) nodeClientOutcome {
	t.Helper()
	plan := nodeClientPlan{Command: harness.Binary(t), Args: args, Env: map[string]string{}, Calls: calls}
	for _, entry := range core.Env {
		name, value, _ := strings.Cut(entry, "=")
		plan.Env[name] = value
	}
	return nodeClient(t, plan)
}

func nodeClient(t *testing.T, plan nodeClientPlan) (outcome nodeClientOutcome) {
	t.Helper()
	node := harness.Node(t, "client.js")
	input, _ := json.Marshal(plan)
	node.Stdin, node.Stderr = bytes.NewReader(input), t.Output()
	output, err := node.Output()
	if err != nil || json.Unmarshal(output, &outcome, json.MatchCaseInsensitiveNames(true)) != nil ||
		len(outcome.Faults) > 0 ||
		outcome.Version != version.Number {
		t.Fatalf("the client gave %s, %v", output, err)
	}
	for i, call := range plan.Calls {
		if reply := outcome.Replies[i]; reply.IsError != call.fails || !strings.Contains(reply.Text, call.expected) {
			t.Errorf("%s %v: expected %q, got %+v", call.Name, call.Arguments, call.expected, reply)
		}
	}
	return outcome
}

func TestTypeScriptClientListsAndCallsEveryTool(t *testing.T) {
	// The Help Portal and the Community are asked through a proxy that lets nothing out.
	proxy := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }),
	)
	defer proxy.Close()
	core := harness.New(t)
	if err := settings.NewStore(settings.NewHome(core.Home)).Update(func(saved *settings.Settings) error {
		saved.Sources, saved.Proxy = settings.AllSources[1:], proxy.URL
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	core.MustRun(
		"docs",
		"add",
		"handbook",
		createDirectory(t, map[string]string{"dunning.md": "# Dunning\n\nOverdue invoices are dunned on Fridays.\n"}),
	)

	calls := []nodeClientCall{
		{Name: "get-business-partners", Arguments: harness.Args{"top": 2}, expected: "Rows 1-2 of"},
		{Name: "get-sales-orders", Arguments: harness.Args{"top": "3", "skip": nil}, expected: "Rows 1-3 of"},
		{
			Name:      "get-purchase-orders",
			Arguments: harness.Args{"fields": []string{"Supplier", "CompanyCode"}},
			expected:  "Supplier",
		},
		{Name: "query-sap", Arguments: harness.Args{"entity": "sales orders", "aggregate": "count"}, expected: "count: "},
		{Name: "find-sap-entities", Arguments: harness.Args{"q": "sales order"}, expected: "salesOrderItem"},
		{Name: "list-entity-fields", Arguments: harness.Args{"entity": "salesOrder"}, expected: "TotalNetAmount"},
		{
			Name:      "get-sap-data",
			Arguments: harness.Args{"endpoint": "/sap/opu/odata/sap/API_SALES_ORDER_SRV/A_SalesOrder/$count"},
			expected:  "5000",
		},
		{Name: "export-sap-result", Arguments: harness.Args{"format": "csv"}, expected: ".csv"},
		{Name: "sap_note_search", Arguments: harness.Args{"q": "dump"}, expected: "9900001"},
		{Name: "sap_note_get", Arguments: harness.Args{"id": 9900001}, expected: "Symptom"},
		{Name: "search", Arguments: harness.Args{"query": "dunning", "source": "handbook"}, expected: "/handbook/dunning"},
		{Name: "fetch", Arguments: harness.Args{"id": "/handbook/dunning"}, expected: "on Fridays"},
		{Name: "sap_help_search", Arguments: harness.Args{"query": "dunning"}, expected: "SAP Help", fails: true},
		{Name: "sap_help_get", Arguments: harness.Args{"result_id": strings.Repeat("0a", 16)}, expected: "SAP Help", fails: true},
		{Name: "sap_community_search", Arguments: harness.Args{"query": "dunning"}, expected: "Community", fails: true},
	}
	listed := nodeClientOverStdio(t, core, calls, "--demo").Tools
	if !slices.EqualFunc(listed, calls, func(name string, call nodeClientCall) bool { return name == call.Name }) {
		t.Errorf("the list differs from the tools that were called: %v", listed)
	}
}

func createDirectory(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTypeScriptClientWorksOverHTTP(t *testing.T) {
	core := withToken(t)
	server := serveHTTP(t, core, "--demo")
	// The client's oldest revision is a draft from before the first published one, so there the two settle on another.
	for revision, kept := range map[string]bool{"oldest": false, "2024-11-05": true, "newest": true} {
		t.Run(revision, func(t *testing.T) {
			outcome := nodeClient(
				t,
				nodeClientPlan{URL: server.url, Token: bearerToken, Revision: revision, Calls: []nodeClientCall{
					{Name: "get-sales-orders", expected: "Rows 1-5 of", Arguments: harness.Args{}},
					{Name: "get_sales_orders", expected: "top must be", Arguments: harness.Args{"top": -1}, fails: true},
				}},
			)
			if len(outcome.Tools) != 7 || (outcome.Agreed == outcome.Offered) != kept {
				t.Errorf("offered %s, agreed on %s, listed %v", outcome.Offered, outcome.Agreed, outcome.Tools)
			}
			harness.WaitUntil(t, "the log", func() bool {
				entries := loggedCalls(t, core)
				return len(entries) > 0 && entries[0].Client == "typescript-client"
			})
		})
	}
}

// The suite's other scenarios need capabilities that Syrup does not declare, or tools with the suite's own names.
func TestConformanceScenarios(t *testing.T) {
	target, _ := url.Parse(serveHTTP(t, withToken(t), "--demo").url)
	// The suite cannot send a token, so a proxy adds it and passes Host and Origin on as they came.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		request.Out.URL.Scheme, request.Out.URL.Host = target.Scheme, target.Host
		request.Out.Header.Set("Authorization", "Bearer "+bearerToken)
	}})
	defer proxy.Close()
	allPassed := regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`)
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"} {
		t.Run(scenario, func(t *testing.T) {
			output, err := harness.Node(t, "node_modules/@modelcontextprotocol/conformance/dist/index.js", "server",
				"--url", proxy.URL+target.Path, "--scenario", scenario, "--output-dir", t.TempDir()).CombinedOutput()
			if err != nil || !allPassed.Match(output) {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func TestTypedToolsReadTheRealModelsFromSAPsMockServer(t *testing.T) {
	rows := createDirectory(t, map[string]string{
		"A_BusinessPartner.json": `[
			{"BusinessPartner":"1002","BusinessPartnerFullName":"Orion Retail LLC","BusinessPartnerName":"Orion Retail LLC","BusinessPartnerCategory":"2","Customer":"","Supplier":"77","CreationDate":"/Date(1667347200000)/"},
			{"BusinessPartner":"1001","BusinessPartnerFullName":"Cedar Bikes, Inc.","BusinessPartnerName":"Cedar Bikes, Inc.","BusinessPartnerCategory":"2","Customer":"55","Supplier":"","CreationDate":"/Date(1667260800000)/"}]`,
		"A_SalesOrder.json": `[
			{"SalesOrder":"3","SoldToParty":"56","SalesOrderDate":"/Date(1704240000000)/","TotalNetAmount":"7.00","TransactionCurrency":"JPY","OverallSDProcessStatus":"C"},
			{"SalesOrder":"1","SoldToParty":"55","SalesOrderDate":"/Date(1704067200000)/","TotalNetAmount":"1089.60","TransactionCurrency":"USD","OverallSDProcessStatus":"A"},
			{"SalesOrder":"2","SoldToParty":"55","SalesOrderDate":"/Date(1704153600000)/","TotalNetAmount":"20.50","TransactionCurrency":"EUR","OverallSDProcessStatus":"C"}]`,
		"A_PurchaseOrder.json": `[
			{"PurchaseOrder":"4500000001","Supplier":"77","AddressName":"Orion Retail LLC","AddressCityName":"Köln","PurchaseOrderDate":"/Date(1709164800000)/","DocumentCurrency":"EUR"},
			{"PurchaseOrder":"4500000002","Supplier":"78","AddressName":"Other","AddressCityName":"Lyon","PurchaseOrderDate":"/Date(1709251200000)/","DocumentCurrency":"EUR"}]`,
	})
	mock := harness.Node(
		t,
		"mockserver.js",
		rows,
		harness.Shared(t, "edmx", "API_BUSINESS_PARTNER.edmx"),
		harness.Shared(
			t,
			"edmx",
			"API_SALES_ORDER_SRV.edmx",
		),
		harness.Shared(t, "edmx", "API_PURCHASEORDER_PROCESS_SRV.edmx"),
	)
	mock.Stderr = t.Output()
	core := harness.New(t, "SAP_HOST="+harness.FirstLine(t, mock), "SAP_USER=ANNA", "SAP_PASS=unchecked")

	nodeClientOverStdio(t, core, []nodeClientCall{
		{Name: "get-business-partners", Arguments: harness.Args{"fields": "BusinessPartnerFullName,CreationDate"},
			expected: "1001,\"Cedar Bikes, Inc.\",2022-11-01\n1002,Orion Retail LLC,2022-11-02"},
		{Name: "get-business-partners", Arguments: harness.Args{"nameContains": "Orion"}, expected: "1002"},
		{Name: "get-sales-orders", Arguments: harness.Args{"top": 2}, expected: "Rows 1-2 of 3; more: skip=2"},
		{Name: "get-sales-orders", Arguments: harness.Args{"soldToParty": 55, "fields": "SalesOrderDate,TotalNetAmount"},
			expected: "1,2024-01-01,1089.60,USD\n2,2024-01-02,20.50,EUR"},
		{Name: "get-sales-orders", Arguments: harness.Args{"soldToParty": "Cedar"}, expected: "Rows 1-2 of 2"},
		{Name: "get-sales-orders", Arguments: harness.Args{"skip": 2}, expected: "2024-01-03"},
		{Name: "get-purchase-orders", Arguments: harness.Args{"supplier": "77"}, expected: "Köln"},
		{
			Name:      "get-purchase-orders",
			Arguments: harness.Args{"fields": "PurchaseOrderDate", "sort": "PurchaseOrderDate desc"},
			expected:  "4500000002,2024-03-01\n4500000001,2024-02-29",
		},
	})
}
