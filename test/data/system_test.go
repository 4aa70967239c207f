// Package data_test checks the data tools against a Gateway on loopback, and against answers worked out from its rows.
package data_test

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
	v2          = "/sap/opu/odata/sap/"
	partners    = v2 + "API_BUSINESS_PARTNER"
	sales       = v2 + "API_SALES_ORDER_SRV"
	purchases   = v2 + "API_PURCHASEORDER_PROCESS_SRV"
	salesV4     = "/sap/opu/odata4/sap/api_salesorder/srvd_a2x/sap/salesorder/0001"
	purchasesV4 = "/sap/opu/odata4/sap/api_purchaseorder_2/srvd_a2x/sap/purchaseorder/0001"
	tickets     = "/sap/opu/odata4/sap/zfieldservice/srvd/sap/zfieldservice/0001"
)

// getServices is the demo's services. Their rows are shared, so tests must not change them.
var getServices = sync.OnceValue(func() []demo.Service { return demo.Services(time.Now()) })

func getRows(set string) []demo.Row {
	for _, service := range getServices() {
		if rows := service.Rows[set]; rows != nil {
			return rows
		}
	}
	panic("the demo has no " + set)
}

// listServicesExcept returns the demo's services less those at the paths.
func listServicesExcept(paths ...string) []demo.Service {
	return slices.DeleteFunc(slices.Clone(getServices()), func(service demo.Service) bool {
		return slices.Contains(paths, service.Path)
	})
}

// useSAPDocuments serves the demo's rows under the $metadata that SAP publishes.
func useSAPDocuments(t *testing.T, services []demo.Service) []demo.Service {
	t.Helper()
	services = slices.Clone(services)
	for i, service := range services {
		file := map[string]string{partners: "API_BUSINESS_PARTNER.recent", salesV4: "V4_SALESORDER_0001",
			purchasesV4: "V4_PURCHASEORDER_0001"}[service.Path]
		file = cmp.Or(file, strings.Replace(filepath.Base(service.Path), ";v=", "_", 1)) + ".edmx"
		// The questions use only the services whose documents are in this directory.
		if document, err := os.ReadFile(filepath.Join(harness.Shared(t, "edmx"), file)); err == nil {
			services[i].Metadata = document
		} else if slices.Contains([]string{partners, sales, salesV4, purchases, purchasesV4}, service.Path) {
			t.Fatal(err)
		}
	}
	return services
}

func readSharedFile(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(harness.Shared(t, path...))
	requireNoError(t, err)
	return content
}

// fatalReporter is what both *testing.T and *rapid.T offer.
type fatalReporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

func requireNoError(t fatalReporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// system is a Gateway on loopback, and a core that is connected to it.
type system struct {
	t       *testing.T
	gateway *demo.Gateway
	address string
	home    string
	envFile string
	// rowLimit, if set before the first call, replaces the default limit.
	rowLimit int
	cores    map[answer.Style]*server.Server

	mu sync.Mutex
	// intercept, if set, answers in place of the Gateway unless it returns false.
	intercept func(http.ResponseWriter, *http.Request) bool
	requests  []string
}

func newSystem(t *testing.T, options demo.Options, services ...demo.Service) *system {
	t.Helper()
	if len(services) == 0 {
		services = getServices()
	}
	options.User, options.Password = "READER", "right horse"
	s := &system{t: t, gateway: demo.NewGateway(options, services...), home: t.TempDir(),
		cores: map[answer.Style]*server.Server{}}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.address, s.envFile = listener.URL, filepath.Join(t.TempDir(), "sap.env")
	requireNoError(t, os.WriteFile(s.envFile, []byte("SAP_HOST="+s.address+"\nSAP_USER=READER\nSAP_PASS=right horse\n"),
		0o600))
	return s
}

func (s *system) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	plain, _ := url.QueryUnescape(r.URL.RequestURI())
	s.mu.Lock()
	intercept := s.intercept
	s.requests = append(s.requests, plain)
	s.mu.Unlock()
	if intercept == nil || !intercept(w, r) {
		s.gateway.ServeHTTP(w, r)
	}
}

func (s *system) setInterceptor(intercept func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// stubResponse answers the requests whose path ends in suffix with a fixed body.
func (s *system) stubResponse(suffix string, status int, contentType, body string) {
	s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, suffix) {
			return false
		}
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
		return true
	})
}

// recordResponse returns the Gateway's answer, uncompressed.
func (s *system) recordResponse(r *http.Request) *httptest.ResponseRecorder {
	r = r.Clone(r.Context())
	r.Header.Del("Accept-Encoding")
	recorder := httptest.NewRecorder()
	s.gateway.ServeHTTP(recorder, r)
	return recorder
}

// takeRequests returns the decoded requests since it was last called.
func (s *system) takeRequests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// startServer starts the real program on this system.
func (s *system) startServer(args ...string) *harness.Client {
	return harness.New(s.t).Serve(append([]string{"--home", s.home, "--env-file", s.envFile}, args...)...)
}

var (
	asText = answer.Style{Format: answer.Text, Budget: answer.DefaultBudget}
	asJSON = answer.Style{Format: answer.JSON, Budget: answer.Unlimited}
)

func (s *system) getCore(style answer.Style) *server.Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cores[style] == nil {
		environment, err := settings.ReadEnvironment(s.envFile)
		requireNoError(s.t, err)
		core := server.New(server.Options{
			Tools: tools.All(), Home: settings.NewHome(s.home), Environment: environment, Style: style, RowLimit: s.rowLimit,
		})
		s.t.Cleanup(func() { _ = core.Close() })
		s.cores[style] = core
	}
	return s.cores[style]
}

// parseCall reads a call written as "tool|name=value|name=value". A call that starts with an argument is for query-sap.
func parseCall(call string) (tool string, args harness.Args) {
	tool, args = "query-sap", harness.Args{}
	for i, part := range strings.Split(call, "|") {
		if name, value, isArgument := strings.Cut(part, "="); isArgument {
			args[name] = value
		} else if i == 0 {
			tool = part
		}
	}
	return tool, args
}

func (s *system) callTool(ctx context.Context, style answer.Style, tool string, args harness.Args) server.Result {
	arguments, err := json.Marshal(args)
	requireNoError(s.t, err)
	result := s.getCore(style).Call(ctx, server.Request{Tool: tool, Arguments: arguments, Terminal: true})
	if result.Err != nil && wasClipped(result.Err.Error()) {
		s.t.Errorf("%s %.200s: the error exceeded 120 tokens: %v", tool, arguments, result.Err)
	}
	return result
}

func (s *system) call(style answer.Style, call string) server.Result {
	tool, args := parseCall(call)
	return s.callTool(s.t.Context(), style, tool, args)
}

// assertResponseContains checks that a call is answered, with all of the parts.
func (s *system) assertResponseContains(call string, parts ...string) string {
	s.t.Helper()
	result := s.call(asText, call)
	if result.Err != nil {
		s.t.Fatalf("%s: %v", call, result.Err)
	}
	assertContains(s.t, call, result.Body, parts...)
	return result.Body
}

// assertErrorContains checks that a call fails, with all of the parts in its message.
func (s *system) assertErrorContains(call string, parts ...string) {
	s.t.Helper()
	result := s.call(asText, call)
	if result.Err == nil {
		s.t.Fatalf("%s was answered:\n%s", call, result.Body)
	}
	assertContains(s.t, call, result.Err.Error(), parts...)
}

func assertContains(t *testing.T, call, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s: expected %q in:\n%s", call, part, text)
		}
	}
}

func (s *system) queryRows(call string) []demo.Row {
	s.t.Helper()
	result := s.call(asJSON, call)
	if result.Err != nil {
		s.t.Fatalf("%s: %v", call, result.Err)
	}
	return decodeRows(s.t, result.Body)
}

// decodeRows reads an answer in the JSON format. Whatever is not a string stays JSON, and null is "".
func decodeRows(t fatalReporter, body string) []demo.Row {
	t.Helper()
	var objects []map[string]jsontext.Value
	requireNoError(t, json.Unmarshal([]byte(body), &objects))
	rows := make([]demo.Row, len(objects))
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

// formatRows writes some fields of each row, for comparing. A number loses the zeros at the end of its fraction.
func formatRows(rows []demo.Row, fields ...string) []string {
	all := make([]string, len(rows))
	for i, row := range rows {
		values := make([]string, len(fields))
		for n, field := range fields {
			values[n] = row[field]
			if strings.Contains(values[n], ".") && strings.Trim(values[n], "-.0123456789") == "" {
				values[n] = strings.TrimSuffix(strings.TrimRight(values[n], "0"), ".")
			}
		}
		all[i] = strings.Join(values, " ")
	}
	return all
}

func assertSameRows(t fatalReporter, call string, actual, expected []demo.Row, fields ...string) {
	t.Helper()
	if actualLines, expectedLines := formatRows(actual, fields...), formatRows(expected,
		fields...); !slices.Equal(actualLines, expectedLines) {
		t.Fatalf("%s: %v\n  actual %q\nexpected %q", call, fields, actualLines, expectedLines)
	}
}

func filterRows(rows []demo.Row, keep func(demo.Row) bool) []demo.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row demo.Row) bool { return !keep(row) })
}

func filterIn(rows []demo.Row, field string, values ...string) []demo.Row {
	isListed := make(map[string]bool, len(values))
	for _, value := range values {
		isListed[value] = true
	}
	return filterRows(rows, func(row demo.Row) bool { return isListed[row[field]] })
}

func listValues(rows []demo.Row, field string) []string {
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[field]
	}
	return values
}

func parseNumber(text string) *big.Rat {
	value, isNumber := new(big.Rat).SetString(cmp.Or(text, "0"))
	if !isNumber {
		panic(fmt.Sprintf("%q is no number", text))
	}
	return value
}

// sumBy returns a row for each group, ordered by the fields, with its sum and count.
func sumBy(rows []demo.Row, amount string, fields ...string) []demo.Row {
	groups := map[string][]demo.Row{}
	for i, key := range formatRows(rows, fields...) {
		groups[key] = append(groups[key], rows[i])
	}
	var sums []demo.Row
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		sum, group := new(big.Rat), demo.Row{"count": fmt.Sprint(len(groups[key]))}
		for _, row := range groups[key] {
			sum.Add(sum, parseNumber(row[amount]))
		}
		for _, field := range fields {
			group[field] = groups[key][0][field]
		}
		group["sum("+amount+")"] = sum.FloatString(14)
		sums = append(sums, group)
	}
	for i, field := range fields {
		if strings.HasSuffix(field, "Currency") {
			compareCurrencies := newPartitionOrder(rows, field)
			slices.SortStableFunc(sums, func(a, b demo.Row) int {
				leading := formatRows([]demo.Row{a, b}, fields[:i]...)
				return cmp.Or(strings.Compare(leading[0], leading[1]), compareCurrencies(a, b))
			})
		}
	}
	return sums
}

// newPartitionOrder compares rows by a field: currencies by their number of rows or of grouped rows, and others by value.
func newPartitionOrder(rows []demo.Row, field string) func(a, b demo.Row) int {
	rowCounts := map[string]int{}
	if strings.HasSuffix(field, "Currency") {
		for _, row := range rows {
			count, _ := strconv.Atoi(cmp.Or(row["count"], "1"))
			rowCounts[row[field]] += count
		}
	}
	return func(a, b demo.Row) int {
		return cmp.Or(rowCounts[b[field]]-rowCounts[a[field]], strings.Compare(a[field], b[field]))
	}
}

// rankByAmount returns the top rows by an amount within each currency. Ties keep their order.
func rankByAmount(rows []demo.Row, amount, currency string, top int) []demo.Row {
	type rankedRow struct {
		row    demo.Row
		amount *big.Rat
	}
	ranked, comparePartitions := make([]rankedRow, len(rows)), newPartitionOrder(rows, currency)
	for i, row := range rows {
		ranked[i] = rankedRow{row, parseNumber(row[amount])}
	}
	slices.SortStableFunc(ranked, func(a, b rankedRow) int {
		if a.row[currency] != b.row[currency] {
			return comparePartitions(a.row, b.row)
		}
		return b.amount.Cmp(a.amount)
	})
	rows = make([]demo.Row, len(rows))
	for i := range ranked {
		rows[i] = ranked[i].row
	}
	taken := map[string]int{}
	return filterRows(rows, func(row demo.Row) bool {
		taken[row[currency]]++
		return taken[row[currency]] <= top
	})
}

// addField returns copies of the rows that have one more field.
func addField(rows []demo.Row, field string, value func(demo.Row) string) []demo.Row {
	copies := make([]demo.Row, len(rows))
	for i, row := range rows {
		copies[i] = maps.Clone(row)
		copies[i][field] = value(row)
	}
	return copies
}

// newLookup returns a function that gives a field of the other row whose key equals a row's field from.
func newLookup(others []demo.Row, key, field, from string) func(demo.Row) string {
	values := map[string]string{}
	for _, other := range others {
		values[other[key]] = other[field]
	}
	return func(row demo.Row) string { return values[row[from]] }
}
