package demo_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"syrup/core/demo"
)

const libraryModel = `
set Authors
  *ID 4; Name 20
  >Books many Books on=ID:AuthorID
set Books
  *ID 4; AuthorID 4; Genre 4 restriction=single-value; Year Int32 restriction=interval; Note 20
  Price 9.2 unit=Currency; Currency 3U; Changed DateTimeOffset
  >Author one Authors on=AuthorID:ID
set Scans unaddressable
  *Hash Binary
`

const (
	libraryV2 = "/sap/opu/odata/sap/ZLIBRARY_SRV"
	libraryV4 = "/sap/opu/odata4/sap/zlibrary/srvd/sap/zlibrary/0001"
)

func newLibrary(options demo.Options) *demo.Gateway {
	rows := map[string][]demo.Row{
		"Authors": {{"ID": "1", "Name": "Ada"}, {"ID": "2", "Name": "Ben"}},
		"Books": {
			{"ID": "1", "AuthorID": "2", "Genre": "A", "Year": "2001", "Note": "x", "Changed": "2024-01-31T23:30:00Z"},
			{"ID": "2", "AuthorID": "1", "Genre": "B", "Year": "2002", "Note": "", "Price": demo.Null},
			{"ID": "3", "AuthorID": "1", "Genre": "C", "Year": "2003", "Price": "5.00", "Currency": "EUR"},
		},
		"Scans": {{"Hash": "Cv8="}},
	}
	return demo.NewGateway(options,
		demo.Service{Path: libraryV2, Metadata: demo.RenderMetadata("service Library" + libraryModel), Rows: rows},
		demo.Service{Path: libraryV4, Metadata: demo.RenderMetadata("service Library v4 apply" + libraryModel),
			Rows: rows})
}

func TestOptionsChangeWhichRowsMatch(t *testing.T) {
	for _, c := range []struct {
		options                          demo.Options
		query, expectedWith, expectedOff string
	}{
		{demo.Options{Ignore: demo.Skip}, "$skip=1", "123", "23"},
		{demo.Options{Ignore: demo.Top}, "$top=1", "123", "1"},
		{demo.Options{Ignore: demo.PathFilter}, "$filter=ID ne '3' and not (Author/Name eq 'Ben')", "12", "2"},
		{demo.Options{MisreadUnbracketedRanges: true}, "$filter=ID ne '1' and Year ge 2001 and Year le 2002", "23", "2"},
		{demo.Options{MisreadUnbracketedRanges: true}, "$filter=ID ne '1' and (Year ge 2001 and Year le 2002)", "2", "2"},
		{demo.Options{NullForAbsentText: true}, "$filter=Note eq ''", "2", "23"},
		{demo.Options{NullForAbsentText: true}, "$filter=Note eq null", "3", "23"},
		{demo.Options{NullForAbsentText: true}, "$filter=Note ne ''", "13", "1"},
		{demo.Options{NullForAbsentText: true}, "$filter=Note lt 'y'", "12", "123"},
		{demo.Options{}, "$filter=Price lt 9", "13", "13"},
		{demo.Options{ReadFirstCondition: true}, "$filter=Genre eq 'B' or Genre eq 'C'", "2", ""},
		{demo.Options{ReadFirstCondition: true}, "$filter=Year ge 2001 and Year le 2002 and Year ge 2002", "12", ""},
		{demo.Options{ReadFirstCondition: true}, "$filter=(Year ge 2000 and Year le 2001) or Year ge 2003", "1", ""},
	} {
		for _, root := range []string{libraryV2, libraryV4} {
			target := root + "/Books?$orderby=ID&" + c.query
			for options, expected := range map[demo.Options]string{c.options: c.expectedWith, {}: c.expectedOff} {
				if expected == "" {
					check(t, newLibrary(options), bad(target, "restriction"))
				} else if actual := strings.Join(read(t, newLibrary(options),
					target).column("ID"), ""); actual != expected {
					t.Errorf("%s with %+v: IDs %s, expected %s", target, options, actual, expected)
				}
			}
		}
	}
}

func TestRefusedCapabilities(t *testing.T) {
	for capability, refusal := range map[demo.Capability]reply{
		demo.Skip:         bad(libraryV2 + "/Books?$skip=1"),
		demo.Top:          bad(libraryV2 + "/Books?$top=1"),
		demo.OrderBy:      bad(libraryV4 + "/Books?$orderby=ID"),
		demo.InlineCount:  bad(libraryV2 + "/Books?$inlinecount=allpages"),
		demo.CountSegment: bad(libraryV4 + "/Books/$count"),
		demo.PathFilter:   bad(libraryV2 + "/Books?$filter=Author/Name eq 'Ada'"),
		demo.LambdaFilter: bad(libraryV4 + "/Authors?$filter=Books/any(b:b/Note eq 'x')"),
		demo.Apply:        {libraryV4 + "/Books?$apply=aggregate($count as n)", http.StatusNotImplemented, nil},
	} {
		check(t, newLibrary(demo.Options{Refuse: capability}), refusal)
		check(t, newLibrary(demo.Options{Refuse: ^capability}), ok(refusal.target))
	}
}

func TestIgnoredCapabilities(t *testing.T) {
	gateway := newLibrary(demo.Options{Ignore: demo.InlineCount | demo.Apply | demo.LambdaFilter | demo.OrderBy})
	check(t, gateway,
		ok(libraryV2+"/Books?$inlinecount=allpages", "!__count"),
		ok(libraryV4+"/Books?$count=true", "!@odata.count"),
		ok(libraryV4+"/Books?$apply=aggregate($count as n)", `!"n"`, `"Genre":"C"`),
		ok(libraryV4+"/Authors?$filter=Books/any(b:b/Note eq 'x')", "Ada", "Ben"))
	ascending := read(t, gateway, libraryV2+"/Books?$orderby=ID").column("ID")
	descending := read(t, gateway, libraryV2+"/Books?$orderby=ID desc").column("ID")
	if !slices.Equal(ascending, descending) {
		t.Errorf("$orderby took effect: %v and %v", ascending, descending)
	}
}

func TestWireOptions(t *testing.T) {
	longTarget := libraryV2 + "/Books?$filter=ID eq '1'" + strings.Repeat(" or ID eq '1'", 20)
	check(t, newLibrary(demo.Options{}),
		ok(libraryV2+"/Books('1')", `+0000)`), ok(libraryV4+"/Books('1')", `23:30:00Z"`),
		ok(libraryV2+"/Books('3')", `"Note":""`), bad(libraryV2+"/Scans"), ok(longTarget),
		ok(libraryV4+"/Books?$filter=Price gt 1"))
	options := demo.Options{
		OmitTimeZones: true, NullForAbsentText: true, ServeUnaddressableSets: true,
		MaxURLLength: 200, RequireUnitInFilter: true,
	}
	check(t, newLibrary(options),
		ok(libraryV2+"/Books('1')", `Date(1706743800000)`), ok(libraryV4+"/Books('1')", `23:30:00"`),
		ok(libraryV2+"/Books('3')", `"Note":null`), ok(libraryV2+"/Books('2')", `"Note":""`),
		ok(libraryV2+"/Scans?$filter=Hash eq X'0AFF'", "Scans(binary'0AFF')", `"Cv8="`),
		bad(libraryV2+"/Scans?$filter=Hash eq binary'Cv8='"),
		reply{longTarget, http.StatusRequestURITooLong, nil},
		bad(libraryV4+"/Books?$filter=Price gt 1", "CM_V4S_RUN/031"),
		ok(libraryV4+"/Books?$filter=Price gt 1 and Currency eq 'EUR'"))
}

func TestV4SalesOrdersAcceptUndeclaredApply(t *testing.T) {
	const apply = salesV4 + "/SalesOrder?$apply="
	const totals = "groupby((TransactionCurrency),aggregate(TotalNetAmount with sum as Total,$count as N))"
	check(t, standard(),
		ok(salesV4+"/$metadata", "!ApplySupported"),
		ok(apply+totals+"&$orderby=TransactionCurrency", `"Total":`),
		ok(apply+"filter(TotalNetAmount gt 5 and TransactionCurrency eq 'EUR')/"+totals, "!USD"),
		bad(apply+"filter(TotalNetAmount gt 5)/"+totals, "CM_V4S_RUN/031"),
		reply{apply + totals + "&$orderby=Total desc", http.StatusNotImplemented, nil},
		reply{apply + "aggregate(SoldToParty with countdistinct as N)", http.StatusNotImplemented, nil},
		reply{purchasesV4 + "/PurchaseOrder?$apply=aggregate($count as N)", http.StatusNotImplemented, nil})
}
