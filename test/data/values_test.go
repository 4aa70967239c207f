package data_test

import (
	"net/http"
	"strings"
	"testing"

	"syrup/core/answer"
	"syrup/core/demo"
	"syrup/test/internal/harness"
)

const thingsPath = v2 + "ZODD_SRV"

// newThingsService keeps its types and its container in two schemas, as some of SAP's do.
func newThingsService(rows map[string][]demo.Row) demo.Service {
	return demo.Service{Path: thingsPath, Title: "Oddities", Rows: rows, Metadata: []byte(`<edmx:Edmx Version="1.0"
  xmlns:edmx="http://schemas.microsoft.com/ado/2007/06/edmx" xmlns:sap="http://www.sap.com/Protocols/SAPData"><edmx:DataServices>
<Schema Namespace="Types" xmlns="http://schemas.microsoft.com/ado/2008/09/edm">
  <EntityType Name="Thing"><Key><PropertyRef Name="Id"/></Key>
    <Property Name="Id" Type="Edm.String" MaxLength="10"/>
    <Property Name="Code" Type="Edm.String" MaxLength="4"/>
    <Property Name="Name" Type="Edm.String" MaxLength="80"/>
    <Property Name="Amount" Type="Edm.Decimal" Precision="31" Scale="2" sap:unit="Currency"/>
    <Property Name="Currency" Type="Edm.String" MaxLength="5" sap:semantics="currency-code"/>
    <Property Name="Day" Type="Edm.DateTime" sap:display-format="Date"/>
    <Property Name="Changed" Type="Edm.DateTimeOffset"/>
    <Property Name="Clock" Type="Edm.Time"/>
    <Property Name="Active" Type="Edm.Boolean"/>
    <Property Name="Weight" Type="Edm.Int32" sap:filterable="false" sap:sortable="false"/>
  </EntityType>
  <EntityType Name="Part"><Key><PropertyRef Name="Guid"/><PropertyRef Name="Line"/></Key>
    <Property Name="Guid" Type="Edm.Guid"/><Property Name="Line" Type="Edm.Int64"/>
    <Property Name="Plant" Type="Edm.String" MaxLength="4" sap:required-in-filter="true"/>
  </EntityType>
</Schema>
<Schema Namespace="Sets" xmlns="http://schemas.microsoft.com/ado/2008/09/edm"><EntityContainer Name="All">
  <EntitySet Name="Things" EntityType="Types.Thing"/><EntitySet Name="Parts" EntityType="Types.Part" sap:requires-filter="true"/>
</EntityContainer></Schema></edmx:DataServices></edmx:Edmx>`)}
}

const things = "entity=ZODD_SRV/Things|"

func newThingsSystem(t *testing.T, rows ...demo.Row) *system {
	t.Helper()
	return newSystem(t, demo.Options{}, newThingsService(map[string][]demo.Row{"Things": rows}))
}

func TestTextStaysTextInARequest(t *testing.T) {
	t.Parallel()
	values := []string{"/UI2/X", "O'Brien", "a|b+c&d", "50%20", "x') or ('1", "a#b?c=d", "Kühne"}
	var rows []demo.Row
	for _, value := range values {
		rows = append(rows, demo.Row{"Id": value, "Name": value + " Ltd"})
	}
	s := newThingsSystem(t, rows...)
	for i, value := range values {
		quoted := "'" + strings.ReplaceAll(value, "'", "''") + "'"
		for _, condition := range []string{"Id = " + quoted, "Name contains " + quoted} {
			result := s.callTool(t.Context(), asJSON, "query-sap",
				harness.Args{"entity": "ZODD_SRV/Things", "filter": condition, "fields": "Name"})
			requireNoError(t, result.Err)
			assertSameRows(t, condition, decodeRows(t, result.Body), rows[i:i+1], "Id", "Name")
		}
	}
	s.assertResponseContains("get-sap-data|endpoint="+thingsPath+"/Things('/UI2/X')", "/UI2/X Ltd")
	s.assertResponseContains("get-sap-data|endpoint="+thingsPath+"/Things('%2FUI2%2FX')", "/UI2/X Ltd")
	s.assertResponseContains("get-sap-data|endpoint="+thingsPath+"/Things('O''Brien')", "O'Brien Ltd")
}

func TestNoValueCanPoseAsARowOrARemark(t *testing.T) {
	t.Parallel()
	s := newThingsSystem(t, demo.Row{"Id": "1", "Name": "x\n2,Forged\nNames: 1=Other"},
		demo.Row{"Id": "2", "Name": `say "hi", twice`})
	expected := "Rows 1-2 of 2\nId,Name\n1,\"x\\n2,Forged\\nNames: 1=Other\"\n2,\"say \"\"hi\"\", twice\""
	if text := s.assertResponseContains(things + "fields=Name"); text != expected {
		t.Errorf("actual\n%s\nexpected\n%s", text, expected)
	}
}

func TestIDsAreFoundWithAndWithoutZeros(t *testing.T) {
	t.Parallel()
	rows := []demo.Row{{"Id": "0500000000", "Code": "0004"}, {"Id": "7", "Code": "4"}, {"Id": "8", "Code": "0009"}}
	s := newThingsSystem(t, rows...)
	for condition, expected := range map[string][]demo.Row{
		"Id = 500000000": rows[:1], "Id = 0500000000": rows[:1], "Id = 0000000007": rows[1:2],
		"Id in (500000000, 007)": {rows[0], rows[1]},
		"Code = 0004":            rows[:1], "Code = 4": rows[1:2], "Code = 9": rows[2:], "Code != 4": {rows[0], rows[2]},
		"Code in (4, 9)": rows[1:],
	} {
		assertSameRows(t, condition, s.queryRows(things+"fields=Code|filter="+condition), expected, "Id", "Code")
	}
}

func TestLongDecimalsAreExact(t *testing.T) {
	t.Parallel()
	const long = "12345678901234567890123456789.01"
	s := newThingsSystem(t, demo.Row{"Id": "1", "Amount": long, "Currency": "EUR"},
		demo.Row{"Id": "2", "Amount": "0.09", "Currency": "EUR"})
	s.assertResponseContains(things+"fields=Amount", long, "Currency=EUR")
	s.assertResponseContains(things+"aggregate=sum(Amount),avg(Amount)", "12345678901234567890123456789.10",
		"6172839450617283945061728394.55")
	s.assertResponseContains(things+"filter=Amount > 12345678901234567890123456789", "Row 1 of 1")
}

func TestDatesAndTimesAreRewritten(t *testing.T) {
	t.Parallel()
	s := newThingsSystem(t)
	s.stubResponse("/Things", http.StatusOK, "application/json", `{"d":{"results":[
		{"Id":"1","Day":"\/Date(253402214400000)\/","Changed":"\/Date(1659430517461)\/","Clock":"PT20H17M49S","Name":"/Date(0)/"},
		{"Id":"2","Day":"\/Date(-62135769600000)\/","Changed":"\/Date(1667260800000+0000)\/","Clock":"PT00H00M00S"},
		{"Id":"3","Day":"\/Date(1667260800000)\/","Changed":null,"Clock":null}]}}`)
	const call = things + "fields=Day,Changed,Clock,Name"
	// West of Greenwich, midnight in UTC is still the day before.
	core := harness.New(t, "TZ=America/Los_Angeles")
	assertContains(t, call, core.Serve("--env-file", s.envFile).Answer(parseCall(call)),
		"1,9999-12-31,2022-08-02T08:55:17.461Z,20:17:49,/Date(0)/", ",2022-11-01T00:00:00Z,00:00:00,", "3,2022-11-01,,,")
}

func TestTypedKeysAndRequiredFilters(t *testing.T) {
	t.Parallel()
	const guid = "00163e30-4e2a-1ed8-8483-a08c52249f04"
	s := newSystem(t, demo.Options{}, newThingsService(map[string][]demo.Row{"Parts": {
		{"Guid": guid, "Line": "9007199254740993", "Plant": "1710"},
		{"Guid": guid, "Line": "9007199254740992", "Plant": "1710"},
	}}))
	s.assertErrorContains("entity=ZODD_SRV/Parts", "needs a filter on Plant")
	if sent := s.takeRequests(); len(sent) != 1 {
		t.Errorf("sent %q", sent)
	}
	s.assertResponseContains(
		"entity=ZODD_SRV/Parts|filter=Plant = 1710 and Guid = "+guid+" and Line = 9007199254740993",
		"Row 1 of 1",
		"9007199254740993",
	)
	s.assertResponseContains("get-sap-data|endpoint="+thingsPath+"/Parts(Guid=guid'"+guid+"',Line=9007199254740992L)",
		"Plant: 1710")
}

func TestEveryListedFieldIsAccepted(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	s.gateway.SetRows(sales, "A_SalesOrder", nil)
	for _, entity := range []string{"businessPartner", "salesOrder", "purchaseOrder", "purchaseOrderItem",
		tickets + "/Ticket"} {
		listed := map[string]string{}
		for line := range strings.Lines(s.assertResponseContains("list-entity-fields|entity=" + entity)) {
			title, names, _ := strings.Cut(strings.TrimSpace(line), ": ")
			listed[title] = names
		}
		if listed["Default fields"] == "" || listed["Other fields"] == "" || listed["Navigations, for expand"] == "" {
			t.Fatalf("%s: %v", entity, listed)
		}
		s.queryRows("entity=" + entity + "|top=1|fields=" + listed["Default fields"] + "," + listed["Other fields"])
		s.queryRows("entity=" + entity + "|top=1|expand=" + listed["Navigations, for expand"])
	}
	s.assertResponseContains("list-entity-fields|entity=sales orders|q=status", "OverallSDProcessStatus", "A=not started")
	s.assertErrorContains("get-sales-orders|fields=to_Item", "expand")
	s.assertResponseContains("get-sales-orders", "No rows")
}

func TestAYearOfRevenueFitsASmallModelsBudget(t *testing.T) {
	t.Parallel()
	const call = "entity=revenue|filter=date in last year|groupBy=month(date)|aggregate=sum(amount)"
	result := newSystem(t, demo.Options{}).call(answer.Style{Format: answer.Text, Budget: 1000}, call)
	assertContains(t, call, result.Body, "USD,EUR,GBP,JPY", "-01,", "-12,")
}

func TestAnswersFitTheBudgetAndSayHowToGoOn(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for _, budget := range []int{answer.MinBudget, 500, 1000} {
		for call, hint := range map[string]string{
			"get-sales-orders|top=1000":                              "more: skip=",
			"get-sales-orders|top=50|sort=amount desc":               "more: ",
			"get-business-partners|fields=*|top=50":                  "more: skip=",
			"entity=sales orders|top=100|expand=items":               "more: skip=",
			"entity=sales orders|groupBy=customer|top=1000":          "more: skip=",
			"entity=sales orders|groupBy=date|top=1000":              "more: skip=",
			"get-sap-data|endpoint=" + sales + "/A_SalesOrder":       "more: $skip=",
			"get-sap-data|raw=true|endpoint=" + sales + "/$metadata": "Cut after",
			"list-entity-fields|entity=purchaseOrderItem":            "Other fields",
		} {
			result := s.call(answer.Style{Format: answer.Text, Budget: budget}, call)
			if result.Err != nil {
				t.Fatalf("%s in %d tokens: %v", call, budget, result.Err)
			}
			assertContains(t, call, result.Body, hint)
			if countTokensDigitByDigit(result.Body) > budget {
				t.Errorf("%s: %d tokens, over %d", call, countTokensDigitByDigit(result.Body), budget)
			}
		}
	}
}
