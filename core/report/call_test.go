package report_test

import (
	"testing"

	"syrup/core/report"
)

func TestFormatTitle(t *testing.T) {
	for _, test := range []struct{ tool, arguments, expected string }{
		{"query-sap", `{"entity":"revenue","groupBy":"customer","filter":"date in 2026"}`, "Revenue by customer, 2026"},
		{"query-sap", `{"Entity":"revenue","group_by":["month(date)","country"]}`, "Revenue by month, country"},
		{"query-sap", `{"entity":"salesOrderItem","aggregate":"count","where":"status = open"}`,
			"Sales order item: count, open"},
		{"get-sales-orders", `{"soldToParty":17,"top":null}`, "Sales orders: 17"},
		{"sap_note_get", `{"id":"2744792"}`, "SAP Note: 2744792"},
		{"query-sap", `{"entity":"cut off…`, "Query"},
	} {
		call, _ := report.ParseCall(test.tool, test.arguments)
		if title := call.FormatTitle(func(english string) string { return english }); title != test.expected {
			t.Errorf("title of %s = %q, expected %q", test.arguments, title, test.expected)
		}
	}
}
