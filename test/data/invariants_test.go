package data_test

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

// businessEntity is an entity with counting rules, and what the invariants may ask of it.
type businessEntity struct {
	name, currencyField string
	keys, groups        []string
	predicates          []string
}

var businessEntities = []businessEntity{
	{"orders", "TransactionCurrency", []string{"SalesOrder"}, []string{"customer", "month(date)", "status"}, []string{
		"status = open", "status = rejected", "overdue", "currency = EUR", "amount > 5000", "amount < 900 USD",
		"customer contains tools", "date in last year", "delivery date < today", "OverallSDDocumentRejectionSts >= B",
	}},
	{"order items", "TransactionCurrency", []string{"SalesOrder", "SalesOrderItem"},
		[]string{"material", "customer", "year(date)"}, []string{
			"status = open", "status = rejected", "material contains pump", "quantity > 20", "quantity > 10 pcs",
			"currency != USD", "date in last year", "customer contains tools",
		}},
	{"revenue", "TransactionCurrency", []string{"BillingDocument"},
		[]string{"customer", "quarter(date)", "CompanyCode"}, []string{
			"type = credit memo", "type = invoice", "BillingDocumentIsCancelled = true", "amount > 5000", "currency = EUR",
			"date in last year", "CancelledBillingDocument is empty",
		}},
	{"spend", "DocumentCurrency", []string{"PurchaseOrder", "PurchaseOrderItem"},
		[]string{"supplier", "material", "year(date)"}, []string{
			"open", "returns", "quantity > 50", "material contains valve", "currency = USD", "date in last year",
		}},
}

// newSampledSystem serves about 3% of the orders and billing documents, with their children, so that a call is quick.
func newSampledSystem(t *testing.T, d dialect) *system {
	services := listServicesExcept(d.otherPaths...)
	for i, service := range services {
		key := map[string]string{
			sales: "SalesOrder", salesV4: "SalesOrder", purchases: "PurchaseOrder", purchasesV4: "PurchaseOrder",
			v2 + "API_BILLING_DOCUMENT_SRV": "BillingDocument",
		}[service.Path]
		if key == "" {
			continue
		}
		services[i].Rows = map[string][]demo.Row{}
		for set, rows := range service.Rows {
			// Runs of consecutive numbers keep a cancellation beside its invoice.
			const period, runLength = 211, 6
			services[i].Rows[set] = filterRows(rows, func(row demo.Row) bool {
				return parseNumber(row[key]).Num().Int64()%period < runLength
			})
		}
	}
	return newSystem(t, demo.Options{}, services...)
}

// entitySample is a random entity and filter on a system.
type entitySample struct {
	businessEntity
	t      *rapid.T
	system *system
	filter string
}

// checkInvariant checks an invariant on random entities and filters, in both dialects.
func checkInvariant(t *testing.T, invariant func(t *rapid.T, sample entitySample)) {
	t.Parallel()
	systems := []*system{newSampledSystem(t, dialectV2), newSampledSystem(t, dialectV4)}
	rapid.Check(t, func(t *rapid.T) {
		entity := businessEntities[rapid.IntRange(0, len(businessEntities)-1).Draw(t, "entity")]
		filter := drawLogic(t, 2, func(t *rapid.T) predicate {
			return predicate{text: rapid.SampledFrom(entity.predicates).Draw(t, "predicate")}
		})
		s := systems[rapid.IntRange(0, 1).Draw(t, "dialect")]
		t.Logf("entity=%s filter=%s", entity.name, filter.text)
		invariant(t, entitySample{entity, t, s, filter.text})
		s.takeRequests()
	})
}

func (sample entitySample) queryRows(args harness.Args) []demo.Row {
	sample.t.Helper()
	all := harness.Args{"entity": sample.name, "filter": sample.filter, "top": 1000}
	maps.Copy(all, args)
	result := sample.system.callTool(sample.t.Context(), asJSON, "query-sap", all)
	if result.Err != nil {
		sample.t.Fatalf("%v: %v", all, result.Err)
	}
	return decodeRows(sample.t, result.Body)
}

// sumColumn returns the non-zero totals of field for each value of groupField, as text.
func sumColumn(rows []demo.Row, field, groupField string) map[string]string {
	totals := map[string]string{}
	for _, group := range sumBy(rows, field, groupField) {
		if total := parseNumber(group["sum("+field+")"]); total.Sign() != 0 {
			totals[group[groupField]] = total.FloatString(6)
		}
	}
	return totals
}

// findSumField returns the name under which the rows hold their sum.
func findSumField(rows []demo.Row) string {
	for _, row := range rows {
		for _, field := range slices.Sorted(maps.Keys(row)) {
			if strings.HasPrefix(field, "sum(") {
				return field
			}
		}
	}
	return ""
}

func TestACountEqualsTheCountBesideASum(t *testing.T) {
	checkInvariant(t, func(t *rapid.T, sample entitySample) {
		alone := sumColumn(sample.queryRows(harness.Args{"aggregate": "count"}), "count", "")
		other := rapid.SampledFrom([]string{"sum(amount)", "max(amount)", "avg(amount)", "max(date)"}).Draw(t,
			"aggregate")
		beside := sumColumn(sample.queryRows(harness.Args{"aggregate": "count," + other}), "count", "")
		if !maps.Equal(alone, beside) {
			t.Fatalf("count is %v alone, and %v beside %s", alone, beside, other)
		}
	})
}

func TestGroupsAddUpToTheTotal(t *testing.T) {
	checkInvariant(t, func(t *rapid.T, sample entitySample) {
		group := rapid.SampledFrom(sample.groups).Draw(t, "group")
		total := sample.queryRows(harness.Args{"aggregate": "sum(amount),count"})
		groups := sample.queryRows(harness.Args{"aggregate": "sum(amount),count", "groupBy": group})
		for _, field := range []string{"count", findSumField(total)} {
			expected, actual := sumColumn(total, field, sample.currencyField), sumColumn(groups, field,
				sample.currencyField)
			if !maps.Equal(actual, expected) {
				t.Fatalf("%s by %s adds up to %v, and the total is %v", field, group, actual, expected)
			}
		}
	})
}

func TestAnExportAddsUpToTheAnswer(t *testing.T) {
	checkInvariant(t, func(t *rapid.T, sample entitySample) {
		total := sample.queryRows(harness.Args{"aggregate": "sum(amount)"})
		expected := sumColumn(total, findSumField(total), sample.currencyField)
		path, output := sample.system.runExport("rows.csv", "--home", sample.system.home, "entity="+sample.name,
			"filter="+sample.filter)
		if output.Code != 0 {
			t.Fatalf("export: %s", output.Stderr)
		}
		rows := readCSV(sample.system.t, path)
		if len(rows) == 0 && len(expected) == 0 {
			return
		}
		totals := map[string]map[string]string{}
		for field := range rows[0] {
			isText := slices.ContainsFunc(rows, func(row demo.Row) bool {
				_, isNumber := new(big.Rat).SetString(row[field])
				return !isNumber && row[field] != ""
			})
			if !isText && (strings.Contains(field, "Amount") || strings.Contains(field, "Value")) {
				totals[field] = sumColumn(rows, field, sample.currencyField)
			}
			if totals[field] != nil && maps.Equal(totals[field], expected) {
				return
			}
		}
		t.Fatalf("no column adds up to %v: %v", expected, totals)
	})
}

func TestAFilterAndItsNegationPartitionTheRows(t *testing.T) {
	checkInvariant(t, func(t *rapid.T, sample entitySample) {
		matching := sample.queryRows(nil)
		others := sample.queryRows(harness.Args{"filter": "not (" + sample.filter + ")"})
		all := sample.queryRows(harness.Args{"filter": ""})
		assertSameRowSet(t, fmt.Sprint(len(matching), " matching rows and the others"), slices.Concat(matching, others),
			all, sample.keys...)
	})
}
