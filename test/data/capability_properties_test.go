package data_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

// shipmentQuery is the arguments of a call, and the result of their plain evaluation.
type shipmentQuery struct {
	args     harness.Args
	expected []demo.Row
	fields   []string
	// partition is the field within whose values the order of the rows is checked. "*" checks no order.
	partition string
}

func compareInstants(a, b string) int {
	// An empty value parses as the zero time, and so sorts first.
	first, _ := time.Parse(time.RFC3339, a)
	second, _ := time.Parse(time.RFC3339, b)
	return first.Compare(second)
}

func drawListQuery(t *rapid.T, rows []demo.Row) shipmentQuery {
	field := rapid.SampledFrom([]string{"ID", "Amount", "Weight", "Day", "Changed", "Code", "Carrier/Zone"}).Draw(t,
		"sort")
	direction := rapid.SampledFrom([]string{"asc", "desc"}).Draw(t, "direction")
	skip, top := rapid.IntRange(0, 6).Draw(t, "skip"), rapid.IntRange(1, 12).Draw(t, "top")
	partition := map[string]string{"Amount": "Currency", "Weight": "WeightUnit"}[field]
	slices.SortStableFunc(rows, func(a, b demo.Row) int {
		if direction == "desc" {
			a, b = b, a
		}
		switch {
		case partition != "":
			return parseNumber(a[field]).Cmp(parseNumber(b[field]))
		case field == "Changed":
			return compareInstants(a[field], b[field])
		}
		return strings.Compare(a[field], b[field])
	})
	return shipmentQuery{
		args: harness.Args{"fields": "Note,Amount,Carrier/Name", "sort": field + " " + direction, "skip": skip,
			"top": top},
		expected: slicePage(rows, partition, skip, top), partition: partition,
		fields: []string{"ID", "Note", "Amount", "Currency", "Carrier/Name"},
	}
}

func drawTotalQuery(t *rapid.T, rows []demo.Row) shipmentQuery {
	groupFields := []string{"", "Code", "Carrier/Zone", "month(Day)", "month(Changed)", "day(Changed)", "Active"}
	group := rapid.SampledFrom(groupFields).Draw(t, "group")
	measure := rapid.SampledFrom([]string{"", "Amount", "Weight"}).Draw(t, "measure")
	unit, sum := map[string]string{"Amount": "Currency", "Weight": "WeightUnit"}[measure], "sum("+measure+")"
	aggregates := []string{"count"}
	if measure != "" {
		aggregates = append(aggregates, sum)
	}
	aggregates = append(aggregates, rapid.SampledFrom([][]string{nil, {"min(Day)"}, {"max(Day)"}}).Draw(t, "extreme")...)
	groups := sumBy(rows, measure, group, unit)
	for _, result := range groups {
		dates := listValues(filterIn(filterIn(rows, group, result[group]), unit, result[unit]), "Day")
		dates = slices.DeleteFunc(dates, func(day string) bool { return day == "" })
		if len(dates) > 0 {
			result["min(Day)"], result["max(Day)"] = slices.Min(dates), slices.Max(dates)
		}
	}
	query := shipmentQuery{
		args:     harness.Args{"groupBy": group, "aggregate": strings.Join(aggregates, ","), "top": 1000},
		expected: groups, fields: append(aggregates, group, unit), partition: "*",
	}
	if group != "" && rapid.Bool().Draw(t, "hasGroupCondition") {
		aggregate := rapid.SampledFrom(aggregates[:min(2, 1+len(measure))]).Draw(t, "tested")
		limit := rapid.SampledFrom([]string{"0", "1", "2", "10"}).Draw(t, "limit")
		query.args["filter"] = " and " + aggregate + " > " + limit
		query.expected = filterGreater(groups, aggregate, limit)
		if aggregate == "count" {
			// A count has no unit, so it is that of the whole group.
			accepted := filterGreater(sumBy(rows, "", group), aggregate, limit)
			query.expected = filterIn(groups, group, listValues(accepted, group)...)
		}
	}
	return query
}

func (q shipmentQuery) assertResult(t *rapid.T, description string, actual []demo.Row) {
	t.Helper()
	if q.partition == "*" {
		// A total of no rows may be a row with a count of 0.
		actual = filterRows(actual, func(row demo.Row) bool { return row["count"] != "0" })
		assertSameRowSet(t, description, actual, q.expected, q.fields...)
		return
	}
	for _, rows := range [][]demo.Row{actual, q.expected} {
		slices.SortStableFunc(rows, func(a, b demo.Row) int { return cmp.Compare(a[q.partition], b[q.partition]) })
	}
	assertSameRows(t, description, actual, q.expected, q.fields...)
}

// shipmentSystem is the real program in a time zone, connected to a service with some quirks.
type shipmentSystem struct {
	*system
	client *harness.Client
	zone   *time.Location
}

func startShipmentSystem(t *testing.T, d dialect, options demo.Options, zoneName string) shipmentSystem {
	options.PageSize = 7
	s := newSystem(t, options, d.newCustomService(shipmentModel, nil))
	zone, err := time.LoadLocation(zoneName)
	requireNoError(t, err)
	args := []string{"--env-file", s.envFile, "--format", "json", "--max-tokens", "100000"}
	return shipmentSystem{s, harness.New(t, "TZ="+zoneName).Serve(args...), zone}
}

// checkShipmentQueries compares random queries with their plain evaluation, on a service with one of the
// variants each. isClearError decides on an error, and is nil if none is allowed.
func checkShipmentQueries(t *testing.T, d dialect, variants map[string]demo.Options, isClearError func(string) bool) {
	var names []string
	systems := map[string]shipmentSystem{}
	for name := range variants {
		names = append(names, name)
	}
	slices.Sort(names)
	for i, name := range names {
		systems[name] = startShipmentSystem(t, d, variants[name],
			[]string{"America/Los_Angeles", "Pacific/Auckland", "UTC"}[i%3])
	}
	callCount, errorCount := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom(names).Draw(t, "variant")
		s := systems[name]
		data := drawShipmentData(t, s.zone)
		for set, rows := range map[string][]demo.Row{"Shipments": data.shipments, "Carriers": data.carriers,
			"Parcels": data.parcels} {
			s.gateway.SetRows(d.customPath, set, rows)
		}
		for _, drawQuery := range []func(*rapid.T, []demo.Row) shipmentQuery{drawListQuery, drawTotalQuery} {
			condition := drawLogic(t, 2, data.drawPredicate)
			query := drawQuery(t, filterRows(data.listFlatRows(), condition.matches))
			groupCondition, _ := query.args["filter"].(string)
			query.args["entity"], query.args["filter"] = d.customPath+"/Shipments", condition.text+groupCondition
			reply := s.client.Call("query-sap", query.args)
			description := fmt.Sprintf("%s in %s: %v\n%s\n", name, s.zone, query.args,
				strings.Join(s.takeRequests(), "\n"))
			callCount++
			switch {
			case !reply.IsError:
				query.assertResult(t, description, decodeRows(t, reply.Text))
			case isClearError != nil && isClearError(reply.Text):
				errorCount++
			default:
				t.Fatalf("%s%s", description, reply.Text)
			}
		}
	})
	if errorCount > callCount/2 {
		t.Errorf("%d of %d calls failed, which shows too little", errorCount, callCount)
	}
}

func TestQueriesAgreeWithAPlainEvaluation(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		checkShipmentQueries(t, d, map[string]demo.Options{
			"no quirk":             {},
			"nulls":                {NullForAbsentText: true},
			"no time zones":        {OmitTimeZones: true},
			"unbracketed ranges":   {MisreadUnbracketedRanges: true},
			"unit in every filter": {RequireUnitInFilter: true},
		}, nil)
	})
}

func TestQueriesAgreeWithAPlainEvaluationThroughApply(t *testing.T) {
	t.Parallel()
	d := dialectV4
	d.modelFlags += " apply"
	checkShipmentQueries(t, d, map[string]demo.Options{"no quirk": {}, "nulls": {NullForAbsentText: true}}, nil)
}

// listCapabilityVariants returns the options that turn off each capability of a dialect in turn.
func listCapabilityVariants(d dialect, newOptions func(demo.Capability) demo.Options) map[string]demo.Options {
	variants := map[string]demo.Options{
		"$skip": newOptions(demo.Skip), "$top": newOptions(demo.Top), "$orderby": newOptions(demo.OrderBy),
		"$count": newOptions(demo.InlineCount | demo.CountSegment), "to-one paths": newOptions(demo.PathFilter),
	}
	if d.name == "V4" {
		variants["$apply"], variants["any and all"] = newOptions(demo.Apply), newOptions(demo.LambdaFilter)
	}
	return variants
}

// blamesService reports whether an error names the service as its cause, and was not clipped.
func blamesService(message string) bool {
	causes := []string{"SAP", "service", "ignore"}
	return !strings.HasSuffix(message, "…") && !strings.Contains(message, "fault of its own") &&
		slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(message, cause) })
}

func TestARefusedCapabilityGivesTheSameAnswerOrAClearError(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		d.modelFlags += " apply"
		variants := listCapabilityVariants(d, func(c demo.Capability) demo.Options { return demo.Options{Refuse: c} })
		checkShipmentQueries(t, d, variants, blamesService)
	})
}

func TestAnIgnoredCapabilityGivesTheSameAnswerOrAClearError(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		d.modelFlags += " apply"
		variants := listCapabilityVariants(d, func(c demo.Capability) demo.Options { return demo.Options{Ignore: c} })
		checkShipmentQueries(t, d, variants, blamesService)
	})
}
