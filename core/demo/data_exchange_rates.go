package demo

import (
	"fmt"
	"math"
	"time"
)

// getDollarValue returns the US dollars that one unit of the currency buys. It changes monthly, within 3% of list prices.
func (m *market) getDollarValue(day time.Time) float64 {
	if m.currency == "USD" {
		return 1
	}
	month := day.Year()*12 + int(day.Month())
	return m.getMinorUnits() / float64(m.perDollar) * (1 + float64((month*7+m.perDollar)%13-6)/200)
}

func (m *market) getMinorUnits() float64 {
	if m.currency == "JPY" {
		return 1
	}
	return 100
}

// quotation is how SAP's rate table holds one currency pair.
type quotation struct {
	source, target           *market
	sourceUnits, targetUnits int
	isIndirect               bool
}

func listRateQuotations() []quotation {
	usd, eur, gbp, jpy := markets[0], markets[1], markets[2], markets[3]
	return []quotation{
		{eur, usd, 1, 1, false}, {gbp, usd, 1, 1, false}, {jpy, usd, 100, 1, false},
		{usd, eur, 1, 1, true}, {gbp, eur, 1, 1, true}, {jpy, eur, 100, 1, false},
		{usd, gbp, 1, 1, true}, {eur, gbp, 1, 1, false}, {jpy, gbp, 100, 1, false},
		{usd, jpy, 1, 100, false}, {eur, jpy, 1, 100, false}, {gbp, jpy, 1, 100, false},
	}
}

// getAbsoluteRate returns the stored rate without its sign, at SAP's five decimals.
func (q quotation) getAbsoluteRate(day time.Time) float64 {
	rate := q.source.getDollarValue(day) / q.target.getDollarValue(day) * float64(q.sourceUnits) / float64(q.targetUnits)
	if q.isIndirect {
		rate = 1 / rate
	}
	return math.Round(rate*1e5) / 1e5
}

// convertToCents converts minor units to US cents at the day's rate of type M.
func (m *market) convertToCents(units int, day time.Time) int {
	if m.currency == "USD" {
		return units
	}
	// The pairs with USD as target are direct, and quoted for 100 minor units.
	q := quotation{source: m, target: markets[0], sourceUnits: int(100 / m.getMinorUnits()), targetUnits: 1}
	return int(math.Round(float64(units) * q.getAbsoluteRate(day)))
}

func (q quotation) buildRow(rateType string, day time.Time, absolute float64) Row {
	format := func(rate float64) string { return fmt.Sprintf("%.5f", rate) }
	row := Row{
		"ExchangeRateType": rateType, "SourceCurrency": q.source.currency, "TargetCurrency": q.target.currency,
		"ExchangeRateEffectiveDate": day.Format("20060102"), "ExchangeRateEffectiveDateFoEd": date(day),
		"ExchangeRate": format(absolute), "AbsoluteExchangeRate": format(absolute),
		"NumberOfSourceCurrencyUnits": fmt.Sprint(q.sourceUnits), "NumberOfTargetCurrencyUnits": fmt.Sprint(q.targetUnits),
		"DraftUUID": "00000000-0000-0000-0000-000000000000", "IsActiveEntity": "true",
	}
	if q.isIndirect {
		row["ExchangeRate"], row["ExchRateIsIndirectQuotation"] = format(-absolute), "X"
	}
	return row
}

// exchangeRateRows has monthly rates of type M, yearly planning rates of type P, and one draft of each pair.
func (c *company) exchangeRateRows() []Row {
	var rows []Row
	for _, q := range listRateQuotations() {
		for month := range c.iterateMonths() {
			rows = append(rows, q.buildRow("M", month, q.getAbsoluteRate(month)))
			if month.Month() == time.January {
				rows = append(rows, q.buildRow("P", month, q.getAbsoluteRate(month)*1.1))
			}
		}
		draft := q.buildRow("M", c.today, q.getAbsoluteRate(c.today)*2)
		delete(draft, "IsActiveEntity")
		draft["DraftUUID"] = guid(10, len(rows))
		rows = append(rows, draft)
	}
	return rows
}
