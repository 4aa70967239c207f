package data_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

const orderSum = "sum(TotalNetAmount)"

func TestOrderedComparisonsWithEmptyText(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		items := getRows("A_SalesOrderItem")
		emptyCount := len(filterIn(items, "SalesDocumentRjcnReason", ""))
		const call = "entity=order items|filter=SalesDocumentRjcnReason "
		s.assertListTotal(call+"gt ''", len(items)-emptyCount)
		s.assertCount(call+"gt ''", len(items)-emptyCount)
		s.assertListTotal(call+"le ''", emptyCount)
		s.assertListTotal(call+">= ''", len(items))
		s.assertResponseContains(call+"< ''", "No rows")
	})
}

func TestAConditionOnGroupsTakesACurrency(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		euroOrders := filterIn(listCountedOrders(), "TransactionCurrency", "EUR")
		groups := rankByAmount(sumBy(euroOrders, "TotalNetAmount", "SoldToParty"), orderSum, "", 4)
		limit := parseNumber(groups[3][orderSum]).FloatString(2)
		call := "entity=orders|groupBy=customer|filter=sum(amount) > " + limit + " EUR|aggregate="
		s.assertRows(call+"sum(amount)", groups[:3], "SoldToParty", orderSum)
		s.assertRowSet(call+"count", groups[:3], "SoldToParty", "count")
		s.assertRowSet(call+"count,sum(amount)", groups[:3], "SoldToParty", "count", orderSum)
	})
}

func TestANumberTakesAUnitOrACurrencyInWords(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{RequireUnitInFilter: true})
		pieces := filterIn(getRows("A_SalesOrderItem"), "RequestedQuantitySAPUnit", "PC")
		s.assertListTotal("entity=order items|filter=quantity > 10 pcs",
			len(filterGreater(pieces, "RequestedQuantity", "10")))
		yenOrders := filterIn(getRows("A_SalesOrder"), "TransactionCurrency", "JPY")
		s.assertListTotal("entity=orders|filter=amount > 1000000 yen",
			len(filterGreater(yenOrders, "TotalNetAmount", "1000000")))
		s.assertErrorContains("entity=orders|filter=amount > 10 Tsd", "Tsd")
		s.assertErrorContains("entity=orders|aggregate=count|filter=amount > 10 Tsd", "Tsd")
	})
}

func TestAnAmountFilterWithoutACurrencyHoldsInEachCurrency(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{RequireUnitInFilter: true})
		expected := computeOrderTotal(filterGreater(getRows("A_SalesOrder"), "TotalNetAmount", "30000"))
		s.assertRowSet(orderTotal+"|filter=amount > 30000", expected, orderTotalFields...)
	})
}

func TestEachElementOfAFilterListIsBracketed(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		expected := filterRows(filterIn(getRows("A_SalesOrder"), "TransactionCurrency", "EUR"), func(row demo.Row) bool {
			return row["OverallSDProcessStatus"] != "C" || row["OverallSDDocumentRejectionSts"] == "C"
		})
		filters := []string{"status = open or status = rejected", "currency = EUR"}
		args := harness.Args{"entity": "orders", "filter": filters, "top": 1000}
		result := s.callTool(t.Context(), asJSON, "query-sap", args)
		requireNoError(t, result.Err)
		assertSameRows(t, fmt.Sprint(args), decodeRows(t, result.Body), expected, "SalesOrder")
		s.assertListTotal(`entity=orders|filter=["`+strings.Join(filters, `","`)+`"]`, len(expected))
	})
}

func TestAPeriodFunctionComparesWholePeriods(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		orders, now := getRows("A_SalesOrder"), time.Now()
		lastYear := fmt.Sprint(now.Year() - 1)
		for condition, prefix := range map[string]string{
			"month(date) = today":                  now.Format("2006-01"),
			"year(date) = today":                   now.Format("2006"),
			"month(date) = " + lastYear + "-03-15": lastYear + "-03",
		} {
			s.assertListTotal("entity=orders|filter="+condition, len(filterByPrefix(orders, "SalesOrderDate", prefix)))
		}
		s.assertErrorContains("entity=orders|filter=month(date) = "+lastYear, "month")
	})
}

func TestAnAliasNeverTurnsARowFilterIntoAGroupFilter(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		const call = "entity=orders|groupBy=customer|aggregate=sum(amount) as amount,count|top=1000" +
			"|filter=amount > 30000 and currency = USD"
		matching := filterGreater(filterIn(listCountedOrders(), "TransactionCurrency", "USD"), "TotalNetAmount", "30000")
		s.assertRowSetOrError(call, []string{"amount"}, sumBy(matching, "", "SoldToParty"), "SoldToParty", "count")
	})
}

func TestACountingRuleHoldsUnderAFilterThatSelectsEveryRow(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		for _, condition := range []string{">= A", "<= C", "!= X", "is not empty"} {
			call := orderTotal + "|filter=OverallSDDocumentRejectionSts " + condition
			s.assertRowSet(call, computeOrderTotal(getRows("A_SalesOrder")), orderTotalFields...)
		}
	})
}

func TestALambdaWithALongListIsCounted(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		var quantities []string
		for i := range 99 {
			quantities = append(quantities, fmt.Sprint(3*i+1))
		}
		lastYear := fmt.Sprint(time.Now().Year() - 1)
		items := filterIn(getRows("A_SalesOrderItem"), "RequestedQuantity", quantities...)
		expected := filterIn(filterByPrefix(listCountedOrders(), "SalesOrderDate", lastYear), "SalesOrder",
			listValues(items, "SalesOrder")...)
		const format = "entity=orders|filter=items/any(i: i/RequestedQuantity in (%s)) and date in %s"
		s.assertCount(fmt.Sprintf(format, strings.Join(quantities, ","), lastYear), len(expected))
	})
}

func TestAnExportWithTopHasTheShapeOfOneWithout(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := d.newCompanySystem(t, demo.Options{})
		exportOrders := func(args ...string) (content string, exitCode int) {
			path, output := s.runExport("orders.csv", append(args, "entity=orders", "filter=order < 60")...)
			data, _ := os.ReadFile(path) // A refused export leaves no file.
			return string(data), output.Code
		}
		for _, args := range [][]string{nil, {"expand=items"}} {
			whole, wholeCode := exportOrders(args...)
			start, startCode := exportOrders(append(args, "top=3")...)
			if startCode != wholeCode || !strings.HasPrefix(whole, start) ||
				args == nil && strings.Count(start, "\n") != 4 {
				t.Errorf("%v: top=3 exits with %d, and no top with %d:\n%s\n%.600s", args, startCode, wholeCode, start,
					whole)
			}
		}
	})
}

func TestTodayIsTheUsersDay(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		const model = "set Events\n  *ID 4; LastChangeDateTime DateTimeOffset"
		s := newSystem(t, demo.Options{}, d.newCustomService(model, nil))
		for _, zoneName := range []string{"America/Los_Angeles", "Pacific/Kiritimati", "Asia/Kolkata"} {
			zone, err := time.LoadLocation(zoneName)
			requireNoError(t, err)
			client := harness.New(t, "TZ="+zoneName).Serve("--env-file", s.envFile, "--format", "json")
			for isSameDay := false; !isSameDay; {
				year, month, day := time.Now().In(zone).Date()
				var events []demo.Row
				for i, offset := range [][2]int{{0, -1}, {0, 0}, {1, -1}, {1, 0}} {
					instant := time.Date(year, month, day+offset[0], 0, 0, offset[1], 0, zone)
					events = append(events,
						demo.Row{"ID": fmt.Sprint("E", i), "LastChangeDateTime": instant.UTC().Format(time.RFC3339)})
				}
				s.gateway.SetRows(d.customPath, "Events", events)
				body := client.Answer(parseCall(d.formatEntity("Events") + "filter=LastChangeDateTime = today"))
				isSameDay = time.Now().In(zone).Day() == day
				if isSameDay {
					assertSameRows(t, zoneName, decodeRows(t, body), events[1:3], "ID")
				}
			}
		}
	})
}

func TestTimestampsWithoutAZoneAreUTC(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		const model = "set Events\n  *ID 4; Sent DateTimeOffset; Read DateTimeOffset nofilter nosort"
		var events []demo.Row
		for i, instant := range []string{"2024-03-10T08:00:00Z", "2024-03-10T09:00:00Z", "2025-06-15T12:00:00Z"} {
			events = append(events, demo.Row{"ID": fmt.Sprint("E", i), "Sent": instant, "Read": instant})
		}
		s := newSystem(t, demo.Options{OmitTimeZones: true},
			d.newCustomService(model, map[string][]demo.Row{"Events": events}))
		entity := d.formatEntity("Events")
		for _, field := range []string{"Sent", "Read"} {
			s.assertRows(entity+"filter="+field+" > 2024-03-10T08:30:00Z", events[1:], "ID")
			s.assertRows(entity+"filter="+field+" in 2024", events[:2], "ID")
			s.assertRows(entity+"top=1|sort="+field+" desc", events[2:], "ID")
			s.assertResponseContains(entity+"aggregate=max("+field+")", "2025-06-15T12:00:00")
		}
	})
}

func TestAnUnparsableDateIsNeverCompared(t *testing.T) {
	t.Parallel()
	const model = "set Events\n  *ID 4; Sent Date; Read Date nofilter nosort"
	events := []demo.Row{
		{"ID": "E1", "Sent": "2024-03-10", "Read": "2024-03-10"},
		{"ID": "E2", "Sent": "/Date(NaN)/", "Read": "/Date(NaN)/"},
		{"ID": "E3", "Sent": "2025-06-15", "Read": "2025-06-15"},
	}
	s := newSystem(t, demo.Options{}, dialectV2.newCustomService(model, map[string][]demo.Row{"Events": events}))
	entity := dialectV2.formatEntity("Events")
	for _, field := range []string{"Sent", "Read"} {
		s.assertResponseContains(entity+"aggregate=min("+field+")", "2024-03-10")
		s.assertResponseContains(entity+"aggregate=max("+field+")", "2025-06-15")
	}
	s.assertRows(entity+"filter=Read < 2025", events[:1], "ID")
	s.assertRows(entity+"filter=Read is empty", events[1:2], "ID")

	garbled := slices.Concat(events[:1], []demo.Row{{"ID": "E4", "Read": "yesterday"}})
	s.gateway.SetRows(dialectV2.customPath, "Events", garbled)
	causes := []string{"yesterday", "Read"}
	s.assertRowSetOrError(entity+"filter=Read < 2025", causes, events[:1], "ID")
	s.assertRowSetOrError(entity+"filter=Read > 2020", causes, events[:1], "ID")
	s.assertRowSetOrError(entity+"aggregate=max(Read)", causes, []demo.Row{{"max(Read)": "2024-03-10"}}, "max(Read)")
}

func TestNullTextIsEmpty(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		notes := []demo.Row{{"ID": "N1"}, {"ID": "N2", "Code": ""}, {"ID": "N3", "Code": "X"}}
		service := d.newCustomService("set Notes\n  *ID 4; Code 4U nullable", map[string][]demo.Row{"Notes": notes})
		s := newSystem(t, demo.Options{NullForAbsentText: true}, service)
		for condition, expected := range map[string][]demo.Row{
			"Code is empty": notes[:2], "Code = ''": notes[:2], "Code != X": notes[:2],
			"Code is not empty": notes[2:], "Code != ''": notes[2:], "not (Code is empty)": notes[2:],
		} {
			s.assertRows(d.formatEntity("Notes")+"filter="+condition, expected, "ID")
			s.assertCount(d.formatEntity("Notes")+"filter="+condition, len(expected))
		}
		s.assertRowSet(d.formatEntity("Notes")+"groupBy=Code|aggregate=count", sumBy(notes, "", "Code"), "Code", "count")
	})
}
