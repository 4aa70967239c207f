package tools_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/query/syntax"
	"syrup/core/tools"
)

// readArgs returns the arguments without the record of rewrites.
func readArgs(toolName, object string) (tools.Args, error) {
	tool, _ := tools.Find(tools.All(), toolName)
	args, err := tool.ReadArgs(jsontext.Value(object))
	maps.DeleteFunc(args, func(name, _ string) bool { return strings.HasPrefix(name, "(") })
	return args, err
}

func TestReadArgsConvertsUnambiguousVariants(t *testing.T) {
	for object, expected := range map[string]tools.Args{
		`{"top":"5","skip":5.0}`:                        {"top": "5", "skip": "5"},
		`{"limit":3,"SOLDTOPARTY":"acme"}`:              {"top": "3", "soldToParty": "acme"},
		`{"$top":3,"top":"3"}`:                          {"top": "3"},
		`{"soldToParty":12345678901234567890}`:          {"soldToParty": "12345678901234567890"},
		`{"fields":["A","B"],"sort":"[\"A desc\"]"}`:    {"fields": "A,B", "sort": "A desc"},
		`{"filter":null,"fields":"","other":null}`:      {},
		`{"groupBy":"None","filter":"*","sort":[null]}`: {},
		`null`:                                  {},
		`"{\"top\":2}"`:                         {"top": "2"},
		`{"filter":"a = <|\"|>x y<|\"|>"}`:      {"filter": `a = "x y"`},
		`{"filter":"'a' = 'b'"}`:                {"filter": `'a' = 'b'`},
		`{"filter":"a = 1 or b = 2","plant":7}`: {"filter": "(a = 1 or b = 2) and plant = 7"},
		`{"filter":"credit limit > 5"}`:         {"filter": "credit limit > 5"},
		`{"filter":"note = 'order by date'"}`:   {"filter": "note = 'order by date'"},
		`{"soldToParty":"R&D &copy"}`:           {"soldToParty": "R&D &copy"},
		`{"order":"DESC","sort":"date"}`:        {"sort": "date desc"},
		// These fields are not a select list, so they are left for the binder to reject.
		`{"fields":"date","aggregate":"count"}`: {"fields": "date", "aggregate": "count"},
	} {
		if actual, err := readArgs("GET_sales_orders", object); err != nil || !maps.Equal(actual, expected) {
			t.Errorf("ReadArgs(%s) = %v, %v; expected %v", object, actual, err, expected)
		}
	}
}

func TestReadArgsKeepsTheTextOfASearch(t *testing.T) {
	for _, text := range []string{`"exact phrase"`, "&amp; in XML views", "{path}", "{}", "none"} {
		object, _ := json.Marshal(map[string]string{"query": text, "wait_for_previous": "true"})
		actual, err := readArgs("search", string(object))
		if err != nil || len(actual) != 1 || actual["query"]+actual["q"] != text {
			t.Errorf("ReadArgs(%s) = %v, %v; expected the text unchanged", object, actual, err)
		}
	}
}

func TestReadArgsErrors(t *testing.T) {
	for object, expected := range map[string]string{
		`{"language":"EN"}`:                                "takes: soldToParty, filter, fields, sort, top, skip.",
		`{"top":1,"limit":2}`:                              "given twice",
		`{"top":1,"top":2}`:                                "given twice",
		`{"top":1,"filter":"a = 1 limit 2"}`:               "given twice",
		`{"fields":{"a":1}}`:                               "must be text",
		`{"filter":{"field":"a","value":1,"not":{}}}`:      "must be text",
		`{"sort":{"amount":"largest"}}`:                    `such as "amount desc"`,
		`{"sort":"a desc","order":"asc"}`:                  "Unknown argument",
		`{"filter":"select * from revenue"}`:               "Call query-sap",
		`[1]`:                                              "must be a JSON object",
		`{"top":1} {}`:                                     "must be a JSON object",
		`{"filter":` + strings.Repeat("[", 5000) + `}`:     "must be a JSON object",
		`{"filter":"` + strings.Repeat("a", 16<<10) + `"}`: "longer than 16 KB",
	} {
		if _, err := readArgs("get-sales-orders", object); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("ReadArgs(%.60s) error = %v; expected %q", object, err, expected)
		}
	}
}

func TestValueOfAFilterObjectStaysOneValue(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		"'", " or ", " and ", ")", "(", ",", "x", "ü", "1", " = ", "..", ";", " limit 1", `\`,
	})
	rapid.Check(t, func(t *rapid.T) {
		text := "N" + strings.Join(rapid.SliceOfN(fragments, 0, 8).Draw(t, "fragments"), "") + "n"
		object, _ := json.Marshal(map[string]map[string]string{"filter": {"name": text}})
		args, err := readArgs("get-sales-orders", string(object))
		if err != nil {
			t.Fatal(err)
		}
		actual, err := syntax.ParseFilter(args["filter"])
		if err != nil || !reflect.DeepEqual(actual, syntax.NewComparison("name", syntax.Equal, text)) {
			t.Errorf("ParseFilter(%q) = %+v, %v; expected name = %q", args["filter"], actual, err, text)
		}
	})
}

func TestArbitraryArgumentsNeverPanic(t *testing.T) {
	words := rapid.SampledFrom(
		strings.Fields(`select from where group order by limit top distinct having as desc sum( count
		( ) , * ' " : ; & und - -a a b:c 1 2026-01-01 50k < >= = in between to now() current_date revenue <|"|> [ ] { }`),
	)
	names := rapid.SampledFrom(
		strings.Fields("entity filter fields groupBy aggregate sort order status query count having"),
	)
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{" ", ""}).Draw(t, "separator")
		texts := rapid.Map(rapid.SliceOfN(words, 0, 9), func(list []string) string { return strings.Join(list, separator) })
		object, _ := json.Marshal(rapid.MapOfN(names, texts, 0, 3).Draw(t, "arguments"))
		args, _ := readArgs("get-sales-orders", string(object))
		_, _ = syntax.ParseQuery(syntax.Arguments{Filter: args["filter"], Aggregate: args["aggregate"], Sort: args["sort"]})
		if args, err := readArgs("query-sap", string(object)); err == nil && args["entity"] == "" {
			t.Errorf("ReadArgs(%s) succeeded without an entity", object)
		}
	})
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"entity":"orders","top":"1e3","fields":["a",1,null],"$skip":2.0}`)
	f.Add(`{"entity":"[\"null\"]","top":-0}`)
	f.Add(`{"entity":"select a, sum(b) from c group by 1","filter":{"$or":[{"a":{"gt":1}}]}}`)
	f.Fuzz(func(t *testing.T, object string) {
		args, err := readArgs("query-sap", object)
		if err != nil {
			return
		}
		if top, err := args.Int("top", 5, 1, 1000); args["entity"] == "" || err == nil && (top < 1 || top > 1000) {
			t.Errorf("accepted %v", args)
		}
	})
}
