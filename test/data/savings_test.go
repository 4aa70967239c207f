package data_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"syrup/core/answer"
	"syrup/core/demo"
	"syrup/core/tokens"
)

var typedTools = []string{"get-business-partners", "get-sales-orders", "get-purchase-orders"}

// countTokensDigitByDigit counts text as a model does that has a token for each digit.
func countTokensDigitByDigit(text string) int {
	count := tokens.Count(text)
	for _, digits := range regexp.MustCompile(`[0-9]+`).FindAllString(text, -1) {
		count += len(digits) - tokens.Count(digits)
	}
	return count
}

func TestAnswersAreSmallerThanCompactJSON(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for top, factor := range map[int]float64{5: 1.5, 50: 2} {
		var ours, compact int
		for _, tool := range typedTools {
			call := fmt.Sprint(tool, "|top=", top)
			result := s.call(answer.Style{Format: answer.Text, Budget: answer.Unlimited}, call)
			requireNoError(t, result.Err)
			ours, compact = ours+tokens.Count(result.Body), compact+tokens.Count(s.call(asJSON, call).Body)
		}
		t.Logf("%d rows: %d tokens, as JSON %d", top, ours, compact)
		if float64(ours)*factor > float64(compact) {
			t.Errorf("%d rows: not %v times smaller", top, factor)
		}
	}
}

func withinFifteenPercent(t *testing.T, name string, estimate int, body string) {
	t.Helper()
	exact := tokens.Count(body)
	t.Logf("%s: estimated %d, exactly %d", name, estimate, exact)
	if math.Abs(float64(estimate-exact)) > 0.15*float64(exact) {
		t.Errorf("%s: the estimate is off by over 15%%", name)
	}
}

func TestBeforeIsNearTheUnselectedResponse(t *testing.T) {
	t.Parallel()
	for name, services := range map[string][]demo.Service{"V2": listServicesExcept(salesV4, purchasesV4),
		"V4": listServicesExcept(sales, purchases)} {
		s := newSystem(t, demo.Options{}, services...)
		for _, call := range []string{"", "|top=50", "|skip=1000", "|fields=date"} {
			for _, tool := range typedTools {
				s.assertResponseContains(tool + call)
				s.takeRequests()
				savings := s.call(asText, tool+call).Savings()
				request := httptest.NewRequestWithContext(
					t.Context(),
					http.MethodGet,
					s.address+strings.ReplaceAll(
						regexp.MustCompile(`\$select=[^&]*&`).ReplaceAllString(s.takeRequests()[0], ""),
						" ",
						"%20",
					),
					nil,
				)
				request.SetBasicAuth("READER", "right horse")
				request.Header.Set("Accept", "application/json")
				withinFifteenPercent(t, name+" "+tool+call, savings.Before, s.recordResponse(request).Body.String())
				if !savings.Estimated {
					t.Errorf("%s is not marked as an estimate", tool+call)
				}
			}
		}
	}
}

func TestBeforeIsNearRecordedResponses(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, document, service, set, call string }{
		{"v2_A_BusinessPartner_list.mock.json", "API_BUSINESS_PARTNER", partners, "A_BusinessPartner",
			"get-business-partners|top=10"},
		{"v2_A_BusinessPartner_entity.mock.json", "API_BUSINESS_PARTNER", partners, "A_BusinessPartner",
			"get-business-partners"},
		{"v2_A_SalesOrder_entity_expand_item.json", "API_SALES_ORDER_SRV", sales, "A_SalesOrder", "get-sales-orders"},
	} {
		var recorded struct {
			D jsontext.Value `json:"d"`
		}
		var list struct {
			Results []map[string]jsontext.Value `json:"results"`
		}
		requireNoError(t, json.Unmarshal(readSharedFile(t, "responses", "gateway", c.file), &recorded))
		requireNoError(t, json.Unmarshal(recorded.D, &list))
		if list.Results == nil {
			requireNoError(t, json.Unmarshal([]byte("["+string(recorded.D)+"]"), &list.Results))
		}
		document := readSharedFile(t, "edmx", c.document+".edmx")
		s := newSystem(t, demo.Options{},
			demo.Service{Path: c.service, Metadata: buildRecordedMetadata(document, c.set+"Type", list.Results[0])})
		s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path != c.service+"/"+c.set {
				return false
			}
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(formatSelectedFields(list.Results, strings.Split(r.URL.Query().Get("$select"), ","))))
			return true
		})
		result := s.call(asText, c.call)
		requireNoError(t, result.Err)
		withinFifteenPercent(t, c.file, result.Savings().Before, formatSelectedFields(list.Results, nil))
	}
}

// buildRecordedMetadata takes from a type the members that came with later releases than the recorded row.
func buildRecordedMetadata(document []byte, entityType string, row map[string]jsontext.Value) []byte {
	member := regexp.MustCompile(
		`(?s)<Property Name="(\w+)"[^>]*?(/>|[^/]>.*?</Property>)|<NavigationProperty Name="(\w+)"[^>]*?(/>|[^/]>.*?</NavigationProperty>)`,
	)
	return regexp.MustCompile(`(?s)<EntityType Name="`+entityType+`".*?</EntityType>`).ReplaceAllFunc(document,
		func(declaration []byte) []byte {
			return member.ReplaceAllFunc(declaration, func(one []byte) []byte {
				if match := member.FindSubmatch(one); row[string(match[1])+string(match[3])] == nil {
					return nil
				}
				return one
			})
		})
}

// formatSelectedFields writes rows as Gateway would for a $select, or for none. Expanded children are left out.
func formatSelectedFields(rows []map[string]jsontext.Value, fields []string) string {
	var kept []map[string]jsontext.Value
	for _, row := range rows {
		members := map[string]jsontext.Value{}
		for name, value := range row {
			if (fields == nil || name == "__metadata" || slices.Contains(fields, name)) &&
				!strings.Contains(string(value), `"results"`) {
				members[name] = value
			}
		}
		kept = append(kept, members)
	}
	encoded, _ := json.Marshal(kept, json.Deterministic(true))
	body := jsontext.Value(`{"d":{"results":` + string(encoded) + `}}`)
	_ = body.Format()
	return string(body)
}
