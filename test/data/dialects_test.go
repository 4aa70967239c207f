package data_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"syrup/core/demo"
)

// dialect is one OData version, with the paths of the services that speak it.
type dialect struct {
	name, salesPath, orderSet, customPath string
	// modelFlags follows the service's name in a model for demo.RenderMetadata.
	modelFlags string
	// otherPaths are the services that hold the same documents in the other version.
	otherPaths []string
}

var (
	dialectV2 = dialect{"V2", sales, "A_SalesOrder", v2 + "ZCUSTOM_SRV", "", []string{salesV4, purchasesV4}}
	dialectV4 = dialect{
		"V4", salesV4, "SalesOrder", "/sap/opu/odata4/sap/zcustom/srvd/sap/zcustom/0001", " v4",
		[]string{sales, purchases},
	}
)

// runOnEachDialect runs check as a parallel subtest on V2 and on V4.
func runOnEachDialect(t *testing.T, check func(t *testing.T, d dialect)) {
	t.Helper()
	t.Parallel()
	for _, d := range []dialect{dialectV2, dialectV4} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			check(t, d)
		})
	}
}

// newCompanySystem serves the demo company with its orders in this dialect only.
func (d dialect) newCompanySystem(t *testing.T, options demo.Options) *system {
	t.Helper()
	return newSystem(t, options, listServicesExcept(d.otherPaths...)...)
}

// newCustomService renders the sets of a model in the format of core/demo/models.
func (d dialect) newCustomService(model string, rows map[string][]demo.Row) demo.Service {
	metadata := demo.RenderMetadata("service Custom" + d.modelFlags + "\n" + model)
	return demo.Service{Path: d.customPath, Title: "Custom", Metadata: metadata, Rows: rows}
}

// formatEntity returns the start of a call on a set of the custom service.
func (d dialect) formatEntity(set string) string { return "entity=" + d.customPath + "/" + set + "|" }

// assertRows checks the fields of the rows of a call, in order.
func (s *system) assertRows(call string, expected []demo.Row, fields ...string) {
	s.t.Helper()
	assertSameRows(s.t, call, s.queryRows(call), expected, fields...)
}

// assertRowSet checks the fields of the rows of a call, in any order.
func (s *system) assertRowSet(call string, expected []demo.Row, fields ...string) {
	s.t.Helper()
	assertSameRowSet(s.t, call, s.queryRows(call), expected, fields...)
}

func assertSameRowSet(t fatalReporter, call string, actual, expected []demo.Row, fields ...string) {
	t.Helper()
	actualLines, expectedLines := formatRows(actual, fields...), formatRows(expected, fields...)
	slices.Sort(actualLines)
	slices.Sort(expectedLines)
	if slices.Equal(actualLines, expectedLines) {
		return
	}
	subtract := func(sorted, others []string) []string {
		const maxReportedLines = 20
		rest := slices.DeleteFunc(slices.Clone(sorted), func(line string) bool {
			_, found := slices.BinarySearch(others, line)
			return found
		})
		return rest[:min(len(rest), maxReportedLines)]
	}
	t.Fatalf("%s: %v: %d rows, expected %d\nunexpected %q\n   missing %q", call, fields, len(actual), len(expected),
		subtract(actualLines, expectedLines), subtract(expectedLines, actualLines))
}

// assertRowSetOrError is assertRowSet for a call that may fail, with a message that contains one of causes.
func (s *system) assertRowSetOrError(call string, causes []string, expected []demo.Row, fields ...string) {
	s.t.Helper()
	result := s.call(asJSON, call)
	if result.Err == nil {
		assertSameRowSet(s.t, call, decodeRows(s.t, result.Body), expected, fields...)
	} else {
		assertContainsAny(s.t, call, result.Err.Error(), causes...)
	}
}

func assertContainsAny(t *testing.T, call, text string, alternatives ...string) {
	t.Helper()
	if !slices.ContainsFunc(alternatives, func(part string) bool { return strings.Contains(text, part) }) {
		t.Errorf("%s: expected one of %q in:\n%s", call, alternatives, text)
	}
}

// assertCount checks aggregate=count on a call.
func (s *system) assertCount(call string, expected int) {
	s.t.Helper()
	s.assertRows(call+"|aggregate=count", []demo.Row{{"count": strconv.Itoa(expected)}}, "count")
}

var listTotalPattern = regexp.MustCompile(`^Rows? [\d-]+ of (\d+)`)

// assertListTotal checks the number of matching rows that a list states in its first line.
func (s *system) assertListTotal(call string, expected int) {
	s.t.Helper()
	text := s.assertResponseContains(call)
	if match := listTotalPattern.FindStringSubmatch(text); match == nil || match[1] != strconv.Itoa(expected) {
		s.t.Errorf("%s: expected a total of %d in:\n%s", call, expected, text)
	}
}

// filterGreater returns the rows whose numeric field exceeds limit.
func filterGreater(rows []demo.Row, field, limit string) []demo.Row {
	return filterRows(rows, func(row demo.Row) bool { return parseNumber(row[field]).Cmp(parseNumber(limit)) > 0 })
}

// filterRequests returns the requests that contain part.
func filterRequests(requests []string, part string) []string {
	return slices.DeleteFunc(slices.Clone(requests), func(request string) bool {
		return !strings.Contains(request, part)
	})
}

// excludeRejected applies the counting rule of sales orders.
func excludeRejected(orders []demo.Row) []demo.Row {
	return filterRows(orders, func(row demo.Row) bool { return row["OverallSDDocumentRejectionSts"] != "C" })
}
