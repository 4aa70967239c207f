package data_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

const thingsV4 = `<edmx:Edmx Version="4.0" xmlns:edmx="http://docs.oasis-open.org/odata/ns/edmx">
<edmx:Reference Uri="m"><edmx:Include Namespace="Org.OData.Measures.V1" Alias="M"/></edmx:Reference>
<edmx:DataServices><Schema Namespace="Types" Alias="T" xmlns="http://docs.oasis-open.org/odata/ns/edm">
  <EntityType Name="Thing"><Key><PropertyRef Name="Id"/></Key>
    <Property Name="Id" Type="Edm.String" MaxLength="10" Nullable="false"/>
    <Property Name="Code" Type="Edm.String" MaxLength="4"/>
    <Property Name="Name" Type="Edm.String" MaxLength="80"/>
    <Property Name="Amount" Type="Edm.Decimal" Precision="31" Scale="2"><Annotation Term="M.ISOCurrency" Path="Currency"/></Property>
    <Property Name="Currency" Type="Edm.String" MaxLength="5"/>
    <Property Name="Day" Type="Edm.Date"/>
    <Property Name="Active" Type="Edm.Boolean"/>
    <Property Name="Weight" Type="Edm.Int32"/>
  </EntityType>
  <EntityContainer Name="All"><EntitySet Name="Things" EntityType="T.Thing"/>%s</EntityContainer>
</Schema></edmx:DataServices></edmx:Edmx>`

// Few values make ties and matches common.
var (
	names = rapid.SampledFrom([]string{"Acme", "ACME Ltd", "acme & sons", "O'Brien", "Kühne", "KÜHNE AG", "a, b",
		""})
	codes   = rapid.SampledFrom([]string{"AA", "AB", "B", ""})
	amounts = rapid.SampledFrom([]string{"-7.50", "0.00", "0.10", "0.20", "9.99", "10.00", "100.00",
		"12345678901234567890.01"})
	currencies = rapid.SampledFrom([]string{"EUR", "JPY", "USD"})
	days       = rapid.SampledFrom([]string{"2023-12-31", "2024-01-01", "2024-01-31", "2024-02-29", "2024-04-01",
		"2024-12-31", "2025-01-01"})
	weights = rapid.SampledFrom([]string{"-1", "0", "2", "10"})
)

func drawThings(t *rapid.T) []demo.Row {
	rows := make([]demo.Row, rapid.IntRange(0, 40).Draw(t, "rows"))
	for i := range rows {
		rows[i] = demo.Row{
			"Id": fmt.Sprint("T", 100+i), "Code": codes.Draw(t, "code"), "Name": names.Draw(t, "name"),
			"Amount":   amounts.Draw(t, "amount"),
			"Currency": currencies.Draw(t, "currency"), "Day": days.Draw(t, "day"), "Weight": weights.Draw(t, "weight"),
			"Active": fmt.Sprint(rapid.Bool().Draw(t, "active")),
		}
	}
	return rows
}

// predicate is a filter and its plain meaning.
type predicate struct {
	text    string
	matches func(demo.Row) bool
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func drawComparison(t *rapid.T, field, value string, compare func(demo.Row) int) predicate {
	operators := map[string][]int{"=": {0}, "eq": {0}, "!=": {-1, 1}, "ne": {-1, 1}, "<": {-1}, "le": {-1, 0}, ">": {1},
		">=": {0, 1}}
	operator := rapid.SampledFrom(slices.Sorted(maps.Keys(operators))).Draw(t, "operator")
	return predicate{field + " " + operator + " " + value, func(row demo.Row) bool {
		return slices.Contains(operators[operator], compare(row))
	}}
}

func drawThingPredicate(t *rapid.T) predicate {
	switch rapid.IntRange(0, 8).Draw(t, "kind") {
	case 0:
		amount := amounts.Draw(t, "amount")
		return drawComparison(t, "Amount", amount, func(row demo.Row) int {
			return parseNumber(row["Amount"]).Cmp(parseNumber(amount))
		})
	case 1:
		weight := weights.Draw(t, "weight")
		return drawComparison(t, "weight", weight, func(row demo.Row) int {
			return parseNumber(row["Weight"]).Cmp(parseNumber(weight))
		})
	case 2:
		period := days.Draw(t, "day")[:rapid.SampledFrom([]int{4, 7, 10}).Draw(t, "precision")]
		return drawComparison(t, "Day", period, func(row demo.Row) int {
			return strings.Compare(row["Day"][:len(period)], period)
		})
	case 3:
		from, to := days.Draw(t, "from"), days.Draw(t, "to")
		return predicate{"Day between " + from + " and " + to, func(row demo.Row) bool {
			return from <= row["Day"] && row["Day"] <= to
		}}
	case 4:
		one, other := codes.Draw(t, "one"), codes.Draw(t, "other")
		return predicate{"Code in (" + quote(one) + ", " + quote(strings.ToLower(other)) + ")",
			func(row demo.Row) bool { return row["Code"] == one || row["Code"] == other }}
	case 5:
		searches := map[string]func(string, string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix,
			"endswith": strings.HasSuffix, "=": strings.EqualFold}
		operator := rapid.SampledFrom(slices.Sorted(maps.Keys(searches))).Draw(t, "search")
		text := rapid.SampledFrom([]string{"acme", "ACME", "o'b", "ühne", "&", ", b", "ltd"}).Draw(t, "text")
		return predicate{"Name " + operator + " " + quote(text), func(row demo.Row) bool {
			return searches[operator](strings.ToLower(row["Name"]), strings.ToLower(text))
		}}
	case 6:
		return predicate{"Name is empty", func(row demo.Row) bool { return row["Name"] == "" }}
	case 7:
		currency := currencies.Draw(t, "currency")
		return predicate{"Currency = " + currency, func(row demo.Row) bool { return row["Currency"] == currency }}
	}
	return predicate{"Active", func(row demo.Row) bool { return row["Active"] == "true" }}
}

func drawThingFilter(t *rapid.T, depth int) predicate {
	if depth == 0 || rapid.IntRange(0, 2).Draw(t, "simple") == 0 {
		return drawThingPredicate(t)
	}
	a, b := drawThingFilter(t, depth-1), drawThingFilter(t, depth-1)
	return rapid.SampledFrom([]predicate{
		{"(" + a.text + " and " + b.text + ")", func(row demo.Row) bool { return a.matches(row) && b.matches(row) }},
		{"(" + a.text + " or " + b.text + ")", func(row demo.Row) bool { return a.matches(row) || b.matches(row) }},
		{"not (" + a.text + ")", func(row demo.Row) bool { return !a.matches(row) }},
	}).Draw(t, "joined")
}

// slicePage cuts skip and top from the rows of each value of a field.
func slicePage(rows []demo.Row, within string, skip, top int) []demo.Row {
	rank := map[string]int{}
	return filterRows(rows, func(row demo.Row) bool {
		rank[row[within]]++
		return rank[row[within]] > skip && rank[row[within]] <= skip+top
	})
}

// checkOnEachDialect checks a property on random rows, given the arguments so far and the rows that meet their filter.
func checkOnEachDialect(t *testing.T, property func(t *rapid.T, args harness.Args,
	matching []demo.Row) (expected []demo.Row, fields []string)) {
	t.Parallel()
	for name, service := range map[string]demo.Service{
		"V2": newThingsService(nil),
		"V4": {Path: tickets, Metadata: fmt.Appendf(nil, thingsV4, "")},
		"V4 with $apply": {Path: tickets,
			Metadata: fmt.Appendf(nil, thingsV4, `<Annotation Term="Org.OData.Aggregation.V1.ApplySupported"/>`)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSystem(t, demo.Options{PageSize: 7}, service)
			rapid.Check(t, func(t *rapid.T) {
				rows, condition := drawThings(t), drawThingFilter(t, 3)
				s.gateway.SetRows(service.Path, "Things", rows)
				args := harness.Args{"entity": service.Path + "/Things", "filter": condition.text}
				expected, fields := property(t, args, filterRows(rows, condition.matches))
				result := s.callTool(t.Context(), asJSON, "query-sap", args)
				if result.Err != nil {
					t.Fatalf("%v: %v", args, result.Err)
				}
				assertSameRows(t, fmt.Sprint(args), decodeRows(t, result.Body), expected, fields...)
				s.takeRequests()
			})
		})
	}
}

func TestListsAgreeWithAPlainEvaluation(t *testing.T) {
	checkOnEachDialect(t, func(t *rapid.T, args harness.Args, rows []demo.Row) ([]demo.Row, []string) {
		field := rapid.SampledFrom([]string{"Id", "Amount", "Day", "Weight", "Code"}).Draw(t, "sort")
		direction := rapid.SampledFrom([]int{1, -1}).Draw(t, "direction")
		skip, top, within := rapid.IntRange(0, 9).Draw(t, "skip"), rapid.IntRange(1, 20).Draw(t, "top"), ""
		args["fields"], args["skip"], args["top"], args["sort"] = "Name,Amount", skip, top, field+map[int]string{-1: " desc"}[direction]
		if field == "Amount" {
			within = "Currency"
		}
		comparePartitions := newPartitionOrder(rows, within)
		slices.SortStableFunc(rows, func(a, b demo.Row) int {
			order := strings.Compare(a[field], b[field])
			if field == "Amount" || field == "Weight" {
				order = parseNumber(a[field]).Cmp(parseNumber(b[field]))
			}
			return cmp.Or(comparePartitions(a, b), direction*order)
		})
		return slicePage(rows, within, skip, top), []string{"Id", "Name", "Amount", "Currency"}
	})
}

func TestTotalsAgreeWithAPlainEvaluation(t *testing.T) {
	checkOnEachDialect(t, func(t *rapid.T, args harness.Args, rows []demo.Row) ([]demo.Row, []string) {
		rows = addField(rows, "month(Day)", func(row demo.Row) string { return row["Day"][:7] })
		group := rapid.SampledFrom([]string{"Code", "Active", "Day", "month(Day)"}).Draw(t, "group")
		other := rapid.SampledFrom([]string{"count", "max(Amount)", "avg(Amount)", "distinct(Weight)"}).Draw(t,
			"aggregate")
		skip, top, least := rapid.IntRange(0, 2).Draw(t, "skip"), rapid.IntRange(1, 5).Draw(t, "top"), amounts.Draw(t,
			"least")
		args["groupBy"], args["aggregate"], args["sort"], args["skip"], args["top"] = group, "sum(Amount),"+other, "sum(Amount) desc", skip, top
		groups := sumBy(rows, "Amount", "Currency", group)
		for _, one := range groups {
			members := filterIn(filterIn(rows, group, one[group]), "Currency", one["Currency"])
			one["max(Amount)"] = rankByAmount(members, "Amount", "", 1)[0]["Amount"]
			one["distinct(Weight)"] = fmt.Sprint(len(sumBy(members, "", "Weight")))
			one["avg(Amount)"] = parseNumber("").Quo(parseNumber(one["sum(Amount)"]),
				parseNumber(one["count"])).FloatString(2)
		}
		// The order of the currencies follows all matching rows, also those of groups that a condition removes.
		groups = rankByAmount(groups, "sum(Amount)", "Currency", len(groups))
		if rapid.Bool().Draw(t, "having") {
			args["filter"] = fmt.Sprint(args["filter"], " and sum(Amount) > ", least)
			groups = filterRows(groups, func(row demo.Row) bool {
				return parseNumber(row["sum(Amount)"]).Cmp(parseNumber(least)) > 0
			})
		}
		return slicePage(groups, "Currency", skip, top), []string{"Currency", group, "sum(Amount)", other}
	})
}
