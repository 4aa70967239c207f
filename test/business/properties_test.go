package business_test

import (
	"flag"
	"fmt"
	"math/big"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"syrup/core/demo"
)

// TestMain makes the property tests repeatable and short. The command line overrides both flags.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// period is a closed interval of days with its text in a filter.
type period struct {
	text        string
	first, last time.Time
}

func (p period) selectRows(rows table, dateField string) table {
	return rows.whereBetween(dateField, p.first.Format(time.DateOnly), p.last.Format(time.DateOnly))
}

// newPeriod returns the month or quarter that starts in first.
func newPeriod(first time.Time, monthCount int) period {
	text := first.Format("2006-01")
	if monthCount == 3 {
		text = fmt.Sprintf("%d-Q%d", first.Year(), (first.Month()+2)/3)
	}
	return period{text, first, first.AddDate(0, monthCount, -1)}
}

// drawPeriod returns a month or a quarter of last year, and its length in months.
func drawPeriod(t *rapid.T) (period, int) {
	monthCount := rapid.SampledFrom([]int{1, 3}).Draw(t, "monthCount")
	month := 1 + monthCount*rapid.IntRange(0, 12/monthCount-1).Draw(t, "index")
	return newPeriod(time.Date(now.Year()-1, time.Month(month), 1, 0, 0, 0, 0, time.UTC), monthCount), monthCount
}

func TestASemiJoinNeverFansOut(t *testing.T) {
	t.Parallel()
	forEachProtocol(t, func(t *testing.T, s *system) {
		rapid.Check(t, func(t *rapid.T) {
			p, _ := drawPeriod(t)
			limit := strconv.Itoa(rapid.IntRange(0, 40).Draw(t, "quantity"))
			items := getCountedOrderItems().whereGreater("RequestedQuantity", limit)
			condition := "items where (RequestedQuantity > " + limit + " and SalesDocumentRjcnReason is empty)"
			matched, unmatched := p.selectRows(getCountedOrders(), "SalesOrderDate").partition(items, "SalesOrder")
			for keyword, expected := range map[string]table{"has": matched, "has no": unmatched} {
				call := fmt.Sprintf("entity=sales orders|filter=date in %s and %s %s|aggregate=count, sum(amount)",
					p.text, keyword, condition)
				if len(expected) > 0 {
					s.assertRows(t, call, expected.sumBy(netAmount, salesCurrency), salesCurrency, "count", netAmountSum)
				}
			}
		})
	})
}

func TestHasAndHasNoPartitionTheCustomers(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	rapid.Check(t, func(t *rapid.T) {
		p, _ := drawPeriod(t)
		country := rapid.SampledFrom([]string{"DE", "FR", "GB", "JP", "US"}).Draw(t, "country")
		orders := p.selectRows(getCountedOrders(), "SalesOrderDate")
		matched, unmatched := getCustomers().whereIn("Country", country).partition(orders, "Customer=SoldToParty")
		for keyword, expected := range map[string]table{"has": matched, "has no": unmatched} {
			s.assertRows(t, fmt.Sprintf("entity=customers|filter=country = %s and %s sales orders where (date in %s)%s",
				country, keyword, p.text, allRows), expected, "Customer")
		}
	})
}

// Each customer gets two more addresses here, so a join on the address could count an order three times.
func TestGroupsByAPartnersFieldAddUpToTheTotal(t *testing.T) {
	t.Parallel()
	addresses := getTable("A_BusinessPartnerAddress")
	all := addresses
	for _, prefix := range []string{"8", "9"} {
		all = append(addresses.addField("AddressID", func(row demo.Row) string { return prefix + row["AddressID"] }),
			all...)
	}
	s := startSystem(t, replaceRows(getServices(), "A_BusinessPartnerAddress", all))
	orders := getCountedOrders().join(getCustomers(), "SoldToParty=Customer")
	rapid.Check(t, func(t *rapid.T) {
		p, _ := drawPeriod(t)
		field := rapid.SampledFrom([][2]string{{"country", "Country"}, {"city", "CityName"}}).Draw(t, "field")
		call := "entity=sales orders|filter=date in " + p.text + "|groupBy=" + field[0] + "|aggregate=count, sum(amount)"
		s.assertRows(t, call+allRows, p.selectRows(orders, "SalesOrderDate").sumBy(netAmount, field[1], salesCurrency),
			salesCurrency, "count", netAmountSum)
	})
}

func TestAComparisonEqualsTwoSeparateCalls(t *testing.T) {
	t.Parallel()
	type subject struct{ entity, groupBy, key, currency, sum string }
	subjects := rapid.SampledFrom([]subject{
		{"revenue", "customer", "SoldToParty", salesCurrency, netAmountSum},
		{"revenue", "material", "Material", salesCurrency, "sum(NetAmount)"},
		{"sales orders", "sales org", "SalesOrganization", salesCurrency, netAmountSum},
		{"spend", "plant", "Plant", purchaseCurrency, "sum(NetValue)"},
	})
	s := startSystem(t, getServices())
	rapid.Check(t, func(t *rapid.T) {
		current, monthCount := drawPeriod(t)
		c, mode := subjects.Draw(t, "subject"), rapid.SampledFrom([]string{"year", "period"}).Draw(t, "mode")
		previous := newPeriod(current.first.AddDate(-1, 0, 0), monthCount)
		if mode == "period" {
			previous = newPeriod(current.first.AddDate(0, -monthCount, 0), monthCount)
		}
		call := "entity=" + c.entity + "|groupBy=" + c.groupBy + "|aggregate=sum(amount)" + allRows + "|filter=date in "
		expected := compareSums(s.queryRows(t, call+current.text), s.queryRows(t, call+previous.text), c.sum, c.key,
			c.currency)
		s.assertRows(t, call+current.text+"|compare=previous "+mode, expected,
			listComparisonColumns(c.sum, c.key, c.currency)...)
	})
}

func TestARunningYearIsComparedWithTheSameDays(t *testing.T) {
	t.Parallel()
	orders := getCountedOrders()
	current := orders.wherePrefix("SalesOrderDate", today[:4]).sumBy("")
	previous := orders.whereBetween("SalesOrderDate", lastYear, lastYear+today[4:]).sumBy("")
	startSystem(t, getServices()).assertRows(t,
		"entity=sales orders|filter=date in this year|aggregate=count|compare=previous year",
		compareSums(current, previous, "count"), listComparisonColumns("count")...)
}

var currencyCodes = []string{"EUR", "GBP", "JPY", "USD"}

func TestConversionUsesTheSystemsRateOfEachDocumentsDate(t *testing.T) {
	t.Parallel()
	s := startSystem(t, getServices())
	rapid.Check(t, func(t *rapid.T) {
		p, _ := drawPeriod(t)
		target := rapid.SampledFrom(currencyCodes).Draw(t, "target")
		expected := revenueConversion.convert(p.selectRows(getRevenue(), "BillingDocumentDate"), target)
		call := "entity=revenue|filter=date in " + p.text + "|aggregate=sum(amount)|currency=" + target
		s.assertRows(t, call, expected.sumBy(netAmount), netAmountSum)
		s.assertRows(t, call+"|groupBy=customer"+allRows, expected.sumBy(netAmount, "SoldToParty"), "SoldToParty",
			netAmountSum)
	})
}

func TestConversionPrefersTheUsersRates(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		p, _ := drawPeriod(rt)
		target := rapid.SampledFrom(currencyCodes).Draw(rt, "target")
		changeDay := p.first.AddDate(0, 0, rapid.IntRange(1, 27).Draw(rt, "changeDay")).Format(time.DateOnly)
		file, rates := "date,from,to,rate\n", map[string]*big.Rat{}
		for _, source := range currencyCodes {
			for _, day := range []string{"2000-01-01", changeDay} {
				if source == target {
					continue
				}
				rate := big.NewRat(rapid.Int64Range(1, 2_000_000).Draw(rt, "rate"), 10_000)
				from, to := source, target
				text := rate.FloatString(4)
				if rapid.Bool().Draw(rt, "isInverse") {
					from, to = target, source
					rate.Inv(rate)
				}
				file += strings.Join([]string{day, from, to, text}, ",") + "\n"
				rates[source+day] = rate
			}
		}
		byFile := revenueConversion
		byFile.findRate = func(source, _, day string) *big.Rat {
			if day < changeDay {
				return rates[source+"2000-01-01"]
			}
			return rates[source+changeDay]
		}
		s := startSystem(t, listServicesExcept(salesPath))
		s.writeConfigFile(rt, "exchange-rates.csv", file)
		call := "entity=revenue|filter=date in " + p.text + "|aggregate=sum(amount)|currency=" + target
		s.assertRows(rt, call, byFile.convert(p.selectRows(getRevenue(), "BillingDocumentDate"), target).sumBy(netAmount),
			netAmountSum)
		s.assertAnswerContains(rt, call, "exchange-rates.csv")
	})
}

func TestConversionPrefersABookedAmount(t *testing.T) {
	t.Parallel()
	expected := getLeadingLedger("A_JournalEntryItemBasic").whereIn("GLAccount", "41000000").
		copyField(localAmount, "AmountInGlobalCurrency").sumBy(localAmount)
	startSystem(t, listServicesExcept(ratesPath)).assertRows(t,
		"entity=journal entries|filter=account = 41000000|aggregate=sum(amount)|currency=USD", expected, localAmountSum)
}

func TestAMissingRateNamesThePairAndTheDate(t *testing.T) {
	t.Parallel()
	s := startSystem(t, listServicesExcept(ratesPath))
	s.writeConfigFile(t, "exchange-rates.csv", "date,from,to,rate\n"+today+",USD,EUR,0.9\n")
	s.assertErrorContains(t, "entity=revenue|filter=currency = USD and date in "+lastYear+"-03"+
		"|aggregate=sum(amount)|currency=EUR", "USD", "EUR", lastYear+"-03-")
}
