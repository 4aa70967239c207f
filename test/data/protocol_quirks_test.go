package data_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"syrup/core/demo"
)

func TestATransientFailureDoesNotDisablePathFilters(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		const call, pathFilter = "entity=order items|filter=customer = 17100001|top=1000", "SalesOrder/SoldToParty eq"
		var hasFailed atomic.Bool
		s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.Contains(r.URL.Query().Get("$filter"), pathFilter) || hasFailed.Swap(true) {
				return false
			}
			w.WriteHeader(http.StatusInternalServerError)
			return true
		})
		orders := filterIn(getRows("A_SalesOrder"), "SoldToParty", "17100001")
		expected := filterIn(getRows("A_SalesOrderItem"), "SalesOrder", listValues(orders, "SalesOrder")...)
		s.assertRowSetOrError(call, []string{"500"}, expected, "SalesOrder", "SalesOrderItem")
		s.takeRequests()
		s.assertRowSet(call, expected, "SalesOrder", "SalesOrderItem")
		if requests := s.takeRequests(); !hasFailed.Load() || len(filterRequests(requests, pathFilter)) == 0 {
			t.Errorf("the second call sent no path filter: %q", requests)
		}
	})
}

func TestWrongServiceNamesAreNotRequestedAgain(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for i := range 6 {
		s.assertErrorContains(fmt.Sprintf("entity=ZWRONG%d_SRV/Things", i))
	}
	s.takeRequests()
	for range 2 {
		s.assertErrorContains("entity=gadgets", "gadgets")
		if requests := filterRequests(s.takeRequests(), "$metadata"); len(requests) > 0 {
			t.Errorf("an unknown entity requested %q", requests)
		}
	}
}

func TestJoinKeysNeverComeFromEqualNames(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		const model = "set Authors\n  *ID 4; Name 20\n  >Books many Books %s\n" +
			"set Books\n  *ID 4; WriterID 4; Title 20\n  >Author one Authors %s"
		authors := []demo.Row{{"ID": "A", "Name": "Ada"}, {"ID": "B", "Name": "Ben"}}
		books := []demo.Row{{"ID": "A", "WriterID": "B", "Title": "X"}, {"ID": "B", "WriterID": "A", "Title": "Y"}}
		// V4 declares a constraint on one of the two partner navigations only.
		declaration := map[string]string{"V2": "on=ID:WriterID", "V4": "partner=Author"}[d.name]
		declared := d.newCustomService(fmt.Sprintf(model, declaration, "on=WriterID:ID"), nil)
		undeclared := d.newCustomService(fmt.Sprintf(model, "", ""), nil)
		undeclared.Joins = map[string]map[string]string{"Authors/Books": {"ID": "WriterID"},
			"Books/Author": {"WriterID": "ID"}}
		declared.Rows = map[string][]demo.Row{"Authors": authors, "Books": books}
		undeclared.Rows = declared.Rows
		for _, options := range []demo.Options{{}, {Refuse: demo.PathFilter | demo.LambdaFilter}} {
			withConstraint, withoutConstraint := newSystem(t, options, declared), newSystem(t, options, undeclared)
			for call, expected := range map[string][]demo.Row{
				d.formatEntity("Authors") + "filter=books/title = X":       authors[1:],
				d.formatEntity("Authors") + "filter=not (books/title = X)": authors[:1],
				d.formatEntity("Books") + "filter=author/name = Ada":       books[1:],
			} {
				withConstraint.assertRows(call, expected, "ID")
				withoutConstraint.assertRowSetOrError(call, []string{"Books", "Author"}, expected, "ID")
			}
		}
	})
}

// listTimeEntries returns one entry for each of three persons on the 15th of four months.
func listTimeEntries() []demo.Row {
	var entries []demo.Row
	for _, person := range []string{"P1", "P2", "P3"} {
		for _, day := range []string{"2016-12-15", "2017-01-15", "2017-02-15", "2017-03-15"} {
			entries = append(entries, demo.Row{"ID": fmt.Sprint("E", 10+len(entries)), "Person": person, "Day": day})
		}
	}
	return entries
}

func TestEachRangeHasItsOwnBrackets(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		entries := listTimeEntries()
		service := d.newCustomService("set Entries\n  *ID 4; Person 4U; Day Date",
			map[string][]demo.Row{"Entries": entries})
		s := newSystem(t, demo.Options{MisreadUnbracketedRanges: true}, service)
		for _, condition := range []string{
			"Person = P1 and Day in 2017-01",
			"Day between 2017-01-01 and 2017-01-31 and Person = P1",
			"Day >= 2017-01-01 and Person = P1 and Day <= 2017-01-31",
		} {
			s.assertRows(d.formatEntity("Entries")+"filter="+condition, entries[1:2], "ID")
			s.assertCount(d.formatEntity("Entries")+"filter="+condition, 1)
		}
	})
}

func TestARestrictedFieldGetsOneConditionInARequest(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		const model = "set Entries\n  *ID 4; Person 4U restriction=single-value; Day Date restriction=interval"
		entries := listTimeEntries()
		service := d.newCustomService(model, map[string][]demo.Row{"Entries": entries})
		for _, readsFirstOnly := range []bool{true, false} {
			s := newSystem(t, demo.Options{ReadFirstCondition: readsFirstOnly}, service)
			for condition, expected := range map[string][]demo.Row{
				"Person = P1 or Person = P3":        filterIn(entries, "Person", "P1", "P3"),
				"Person in (P2, P3)":                filterIn(entries, "Person", "P2", "P3"),
				"Person != P1":                      filterIn(entries, "Person", "P2", "P3"),
				"Day in 2016 or Day in 2017-03":     filterIn(entries, "Day", "2016-12-15", "2017-03-15"),
				"Day in 2017 and Day >= 2017-03-01": filterIn(entries, "Day", "2017-03-15"),
				"Person in (P1, P2) and Day < 2017": filterIn(filterIn(entries, "Person", "P1", "P2"), "Day",
					"2016-12-15"),
			} {
				call := d.formatEntity("Entries") + "filter=" + condition
				s.assertRows(call+"|top=20", expected, "ID")
				s.assertCount(call, len(expected))
			}
		}
	})
}

func TestABinaryKeyIsFilteredAndJoined(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		const model = "set Scans\n  *Hash Binary; Title 20\n  >Pages many Pages on=Hash\nset Pages\n  *ID 4; Hash Binary; Text 20"
		scans := []demo.Row{{"Hash": "Cv8=", "Title": "First"}, {"Hash": "+/+/", "Title": "Second"}}
		pages := []demo.Row{{"ID": "P1", "Hash": "Cv8=", "Text": "one"}, {"ID": "P2", "Hash": "+/+/", "Text": "two"}}
		service := d.newCustomService(model, map[string][]demo.Row{"Scans": scans, "Pages": pages})
		s := newSystem(t, demo.Options{Refuse: demo.LambdaFilter}, service)
		entity := d.formatEntity("Scans") + "fields=Title|"
		for i, page := range pages {
			joined := s.queryRows(entity + "filter=Pages/Text = " + page["Text"])
			assertSameRows(t, page["Text"], joined, scans[i:i+1], "Title")
			s.assertRows(entity+"filter=Hash = '"+joined[0]["Hash"]+"'", scans[i:i+1], "Title")
		}
	})
}

func TestAnUnaddressableSetIsTriedAndListed(t *testing.T) {
	t.Parallel()
	rows := []demo.Row{{"ID": "1"}}
	service := dialectV2.newCustomService("set Gauges unaddressable\n  *ID 4", map[string][]demo.Row{"Gauges": rows})
	service.Title = "Pressure gauges"
	s := newSystem(t, demo.Options{ServeUnaddressableSets: true}, service)
	s.assertResponseContains("find-sap-entities|q=gauges", "ZCUSTOM_SRV/Gauges")
	s.assertRows("entity=ZCUSTOM_SRV/Gauges", rows, "ID")
	newSystem(t, demo.Options{}, service).assertErrorContains("entity=ZCUSTOM_SRV/Gauges", "Gauges")
}

func TestASetThatRefusesCountsIsReadWithoutThem(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		orders := getRows("A_SalesOrder")
		for _, refused := range []demo.Capability{demo.InlineCount, demo.InlineCount | demo.CountSegment} {
			s := d.newCompanySystem(t, demo.Options{Refuse: refused | demo.Apply})
			s.assertRows("entity=orders", orders[:5], "SalesOrder")
			s.takeRequests()
			s.assertRows("entity=orders|skip=5", orders[5:10], "SalesOrder")
			if requests := s.takeRequests(); len(filterRequests(requests, "$inlinecount"))+len(filterRequests(requests,
				"$count=")) > 0 {
				t.Errorf("the refusal was not remembered: %q", requests)
			}
			s.assertCount("entity=orders|filter=status = open", len(filterIn(orders, "OverallSDProcessStatus", "A", "B")))
			s.assertRowSet(orderTotal, computeOrderTotal(orders), orderTotalFields...)
		}
	})
}

func TestLongListsFitTheURLLimit(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		const maxURLLength = 6 << 10
		s := d.newLargeSystem(t, demo.LargeOptions{
			MaxURLLength: maxURLLength, OrderCount: 3000, PartnerCount: 1000, ProductCount: 1000,
		})
		orders, items := s.listRows("A_SalesOrder"), s.listRows("A_SalesOrderItem")
		customers := listValues(sumBy(orders, "", "SoldToParty"), "SoldToParty")[:50]
		materials := listValues(sumBy(items, "", "Material"), "Material")[:100]
		orders = filterIn(orders, "SoldToParty", customers...)
		items = filterIn(filterIn(items, "Material", materials...), "SalesOrder", listValues(orders, "SalesOrder")...)
		orders = filterIn(orders, "SalesOrder", listValues(items, "SalesOrder")...)
		filter := fmt.Sprintf("|top=1000|filter=material in (%s) and customer in (%s)",
			strings.Join(materials, ","), strings.Join(customers, ","))
		s.assertRows("entity=order items"+filter, items, "SalesOrder", "SalesOrderItem")
		s.assertRows("entity=orders"+filter, orders, "SalesOrder")
		s.assertCount("entity=order items"+filter, len(filterIn(items, "SalesDocumentRjcnReason", "")))
		if longest := s.maxURLLength.Load(); longest > maxURLLength || len(orders) == 0 {
			t.Errorf("the longest URL has %d bytes; %d orders match", longest, len(orders))
		}
	})
}

func TestAnErrorBodyWithStatus200GivesSAPsMessage(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		const message = "Sales area is locked"
		body := map[string]string{
			"V2": `{"error":{"code":"ZSD/001","message":{"lang":"en","value":"` + message + `"}}}`,
			"V4": `{"error":{"code":"ZSD/001","message":"` + message + `"}}`,
		}[d.name]
		s.stubResponse("/"+d.orderSet, http.StatusOK, "application/json", body)
		for _, call := range []string{"entity=orders", orderTotal,
			"get-sap-data|endpoint=" + d.salesPath + "/" + d.orderSet} {
			s.assertErrorContains(call, message)
		}
	})
}

func TestAtomAndV3GiveRowsOrTheCause(t *testing.T) {
	t.Parallel()
	service := dialectV2.newCustomService("set Notes\n  *ID 4", nil)
	call, expected := dialectV2.formatEntity("Notes"), []demo.Row{{"ID": "N1"}}
	s := newSystem(t, demo.Options{}, service)
	s.stubResponse(
		"/Notes",
		http.StatusOK,
		"application/atom+xml;type=feed;charset=utf-8",
		`<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="http://schemas.microsoft.com/ado/2007/08/dataservices/metadata"
 xmlns:d="http://schemas.microsoft.com/ado/2007/08/dataservices"><m:count>1</m:count>
<entry><content type="application/xml"><m:properties><d:ID>N1</d:ID></m:properties></content></entry></feed>`,
	)
	s.assertRowSetOrError(call, []string{"Atom"}, expected, "ID")

	service.Metadata = bytes.Replace(service.Metadata, []byte(`DataServiceVersion="2.0"`),
		[]byte(`DataServiceVersion="3.0"`), 1)
	s = newSystem(t, demo.Options{}, service)
	s.stubResponse("/Notes", http.StatusOK, "application/json;odata=minimalmetadata",
		`{"odata.metadata":"$metadata#Notes","odata.count":"1","value":[{"ID":"N1"}]}`)
	s.assertRowSetOrError(call, []string{"V3", "3.0"}, expected, "ID")

	// A link to the next page has another name in V3, and must not be overlooked.
	s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		body := `{"odata.metadata":"$metadata#Notes","value":[{"ID":"N1"}],"odata.nextLink":"Notes?$skiptoken=N1"}`
		if r.URL.Query().Has("$skiptoken") {
			body = `{"odata.metadata":"$metadata#Notes","value":[{"ID":"N2"}]}`
		}
		writeBody(w, "application/json;odata=minimalmetadata", []byte(body))
		return true
	})
	s.assertRowSetOrError(call, []string{"V3", "3.0"}, append(expected, demo.Row{"ID": "N2"}), "ID")
}

func TestARawPathIsWrittenInTheServicesDialect(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		const id = "79ce3e30-4e2a-1ed8-8483-a08c52249f04"
		rows := []demo.Row{{"ID": id, "Title": "First"}, {"ID": strings.Replace(id, "7", "8", 1), "Title": "Second"}}
		s := newSystem(t, demo.Options{},
			d.newCustomService("set Notes\n  *ID Guid; Title 20", map[string][]demo.Row{"Notes": rows}))
		call := "get-sap-data|endpoint=" + d.customPath + "/Notes"
		for _, key := range []string{"'" + id + "'", id, "guid'" + id + "'", "ID='" + id + "'"} {
			s.assertResponseContains(call+"("+key+")", "First")
		}
		for _, option := range []string{"$count=true", "$inlinecount=allpages"} {
			s.assertResponseContains(call+"?$top=1&"+option, "of 2")
		}
	})
}

func TestAViewsParametersAreListedInBothFormats(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	const call = "list-entity-fields|entity=" + tickets + "/TicketCost"
	s.assertResponseContains(call, "P_Year")
	if names := listValues(s.queryRows(call), "name"); !slices.Contains(names, "P_Year") {
		t.Errorf("the JSON format lists %q, without P_Year", names)
	}
}

func TestEqualExtremesOnTwoPagesAreNoMovedRows(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		rows := map[string][]demo.Row{"Entries": listTimeEntries()}
		s := newSystem(t, demo.Options{PageSize: 2}, d.newCustomService("set Entries\n  *ID 4; Day Date", rows))
		s.assertResponseContains(d.formatEntity("Entries")+"aggregate=min(Day),max(Day)", "2016-12-15", "2017-03-15")
	})
}

func TestZeroIsNotEmptyWhereNullMeansZero(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		rows := []demo.Row{{"ID": "A", "Size": "0"}, {"ID": "B", "Size": "7"}}
		service := d.newCustomService("set Boxes\n  *ID 4; Size Int32 nullable", map[string][]demo.Row{"Boxes": rows})
		s := newSystem(t, demo.Options{}, service)
		s.assertRows(d.formatEntity("Boxes")+"aggregate=min(Size)", []demo.Row{{"min(Size)": "0"}}, "min(Size)")
		s.assertRows(d.formatEntity("Boxes")+"filter=Size is not empty", rows, "ID")
		s.assertRows(d.formatEntity("Boxes")+"filter=not (Size > -1)", nil, "ID")
	})
}
