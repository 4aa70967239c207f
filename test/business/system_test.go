// Package business_test asks business questions through the data tools, and compares each answer with a value
// computed from the demo's rows. It imports nothing of the query engine.
package business_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/answer"
	"syrup/core/demo"
	"syrup/core/server"
	"syrup/core/settings"
	"syrup/core/tools"
	"syrup/test/internal/harness"
)

const (
	v2Root          = "/sap/opu/odata/sap/"
	salesPath       = v2Root + "API_SALES_ORDER_SRV"
	purchasesPath   = v2Root + "API_PURCHASEORDER_PROCESS_SRV"
	ratesPath       = v2Root + "FAC_CURRENCY_EXCHANGE_RATE_SRV"
	salesPathV4     = "/sap/opu/odata4/sap/api_salesorder/srvd_a2x/sap/salesorder/0001"
	purchasesPathV4 = "/sap/opu/odata4/sap/api_purchaseorder_2/srvd_a2x/sap/purchaseorder/0001"
	ticketsPath     = "/sap/opu/odata4/sap/zfieldservice/srvd/sap/zfieldservice/0001"
)

var now = time.Now()

// getServices returns the demo's services. Their rows are shared, so tests must not change them.
var getServices = sync.OnceValue(func() []demo.Service { return demo.Services(now) })

func listServicesExcept(paths ...string) []demo.Service {
	return slices.DeleteFunc(slices.Clone(getServices()), func(s demo.Service) bool {
		return slices.Contains(paths, s.Path)
	})
}

// replaceRows returns the services with other rows in each entity set of that name.
func replaceRows(services []demo.Service, set string, rows table) []demo.Service {
	services = slices.Clone(services)
	for i, service := range services {
		if service.Rows[set] != nil {
			services[i].Rows = map[string][]demo.Row{set: rows}
			for name, others := range service.Rows {
				if name != set {
					services[i].Rows[name] = others
				}
			}
		}
	}
	return services
}

// readRealDocument returns the $metadata that SAP publishes for the service at servicePath.
func readRealDocument(t *testing.T, servicePath string) []byte {
	t.Helper()
	name := strings.Replace(path.Base(servicePath), ";v=", "_", 1)
	switch {
	case name == "API_BUSINESS_PARTNER":
		name += ".recent"
	case !strings.HasPrefix(servicePath, v2Root):
		name = "V4_" + strings.ToUpper(path.Base(path.Dir(servicePath))) + "_" + name
	}
	files, err := filepath.Glob(filepath.Join(harness.Shared(t), "edmx*", name+".edmx"))
	if err != nil || len(files) != 1 {
		t.Fatalf("expected one document named %s, found %q (%v)", name, files, err)
	}
	return readFile(t, files[0])
}

func useRealDocuments(t *testing.T, services []demo.Service) []demo.Service {
	t.Helper()
	services = slices.Clone(services)
	for i, service := range services {
		if service.Path != ticketsPath {
			services[i].Metadata = readRealDocument(t, service.Path)
		}
	}
	return services
}

// reporter is the part of testing.TB that *rapid.T also implements.
type reporter interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func requireNoError(t reporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func readFile(t reporter, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	requireNoError(t, err)
	return content
}

// system is a Gateway on loopback with two cores: one answers in text, the other in JSON.
type system struct {
	home, envFile      string
	textCore, jsonCore *server.Server
	parent             *testing.T
}

func startSystem(t *testing.T, services []demo.Service) *system {
	t.Helper()
	listener := httptest.NewServer(demo.NewGateway(demo.Options{DisableCompression: true}, services...))
	t.Cleanup(listener.Close)
	s := &system{home: t.TempDir(), envFile: filepath.Join(t.TempDir(), "sap.env"), parent: t}
	requireNoError(t, os.WriteFile(s.envFile, []byte("SAP_HOST="+listener.URL+"\nSAP_USER=READER\nSAP_PASS=x\n"), 0o600))
	environment, err := settings.ReadEnvironment(s.envFile)
	requireNoError(t, err)
	startCore := func(style answer.Style) *server.Server {
		core := server.New(server.Options{
			Tools: tools.All(), Home: settings.NewHome(s.home), Environment: environment, Style: style,
		})
		t.Cleanup(func() { _ = core.Close() })
		return core
	}
	s.textCore = startCore(answer.Style{Format: answer.Text, Budget: answer.DefaultBudget})
	s.jsonCore = startCore(answer.Style{Format: answer.JSON, Budget: answer.Unlimited})
	return s
}

// forEachProtocol runs test on a system with the V2 order services, and on one with the V4 order services.
func forEachProtocol(t *testing.T, test func(*testing.T, *system)) {
	t.Helper()
	t.Run("V2", func(t *testing.T) { test(t, startSystem(t, listServicesExcept(salesPathV4, purchasesPathV4))) })
	t.Run("V4", func(t *testing.T) { test(t, startSystem(t, listServicesExcept(salesPath, purchasesPath))) })
}

func (s *system) writeConfigFile(t reporter, name, content string) {
	t.Helper()
	requireNoError(t, os.WriteFile(filepath.Join(s.home, name), []byte(content), 0o600))
}

// send makes a call written as "tool|name=value|name=value". Without a tool name, it calls query-sap.
func (s *system) send(t reporter, core *server.Server, call string) server.Result {
	t.Helper()
	tool, arguments := "query-sap", map[string]string{}
	for part := range strings.SplitSeq(call, "|") {
		if name, value, isArgument := strings.Cut(part, "="); isArgument {
			arguments[name] = value
		} else {
			tool = part
		}
	}
	encoded, err := json.Marshal(arguments)
	requireNoError(t, err)
	return core.Call(s.parent.Context(), server.Request{Tool: tool, Arguments: encoded, Terminal: true})
}

func (s *system) queryText(t reporter, call string) string {
	t.Helper()
	result := s.send(t, s.textCore, call)
	if result.Err != nil {
		t.Fatalf("%s: %v", call, result.Err)
	}
	return result.Body
}

// queryRows returns the JSON answer. A member that is not a string stays JSON, and null is "".
func (s *system) queryRows(t reporter, call string) table {
	t.Helper()
	result := s.send(t, s.jsonCore, call)
	if result.Err != nil {
		t.Fatalf("%s: %v", call, result.Err)
	}
	var objects []map[string]jsontext.Value
	requireNoError(t, json.Unmarshal([]byte(result.Body), &objects))
	rows := make(table, len(objects))
	for i, object := range objects {
		rows[i] = demo.Row{}
		for name, raw := range object {
			var text string
			if json.Unmarshal(raw, &text) != nil {
				text = string(raw)
			}
			rows[i][name] = text
		}
	}
	return rows
}

func assertContains(t reporter, call, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.ToLower(text), strings.ToLower(part)) {
			t.Errorf("%s: expected %q in:\n%s", call, part, text)
		}
	}
}

func (s *system) assertAnswerContains(t reporter, call string, parts ...string) {
	t.Helper()
	assertContains(t, call, s.queryText(t, call), parts...)
}

func (s *system) assertErrorContains(t reporter, call string, parts ...string) {
	t.Helper()
	result := s.send(t, s.textCore, call)
	if result.Err == nil {
		t.Fatalf("%s: expected an error, got:\n%s", call, result.Body)
	}
	assertContains(t, call, result.Err.Error(), parts...)
}

// assertRows compares the fields of the answer's rows with those of expected, in any order.
func (s *system) assertRows(t reporter, call string, expected table, fields ...string) {
	t.Helper()
	actual := s.queryRows(t, call)
	assertEqualLines(t, call, actual, slices.Sorted(slices.Values(actual.format(fields...))),
		slices.Sorted(slices.Values(expected.format(fields...))))
}

func (s *system) assertOrderedRows(t reporter, call string, expected table, fields ...string) {
	t.Helper()
	actual := s.queryRows(t, call)
	assertEqualLines(t, call, actual, actual.format(fields...), expected.format(fields...))
}

// assertCount compares the call's count with the length of expected, which must have rows.
func (s *system) assertCount(t reporter, call string, expected table) {
	t.Helper()
	if len(expected) == 0 {
		t.Fatalf("%s: the demo has no such rows", call)
	}
	s.assertRows(t, call+"|aggregate=count", expected.sumBy(""), "count")
}

func assertEqualLines(t reporter, call string, rows table, actual, expected []string) {
	t.Helper()
	if slices.Equal(actual, expected) {
		return
	}
	index := 0
	for index < min(len(actual), len(expected)) && actual[index] == expected[index] {
		index++
	}
	t.Errorf("%s: %d rows, expected %d; from row %d:\n  actual   %q\n  expected %q\n  first row: %v",
		call, len(actual), len(expected), index+1,
		actual[index:min(len(actual), index+4)], expected[index:min(len(expected), index+4)], rows[:min(1, len(rows))])
}
