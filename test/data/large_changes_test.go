package data_test

import (
	"encoding/json/v2"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"testing"

	"syrup/core/demo"
)

// hasSubsetSum reports whether exactly count of the amounts add up to target.
func hasSubsetSum(amounts []*big.Rat, count int, target *big.Rat) bool {
	if count <= 0 || count > len(amounts) {
		return count == 0 && target.Sign() == 0
	}
	return hasSubsetSum(amounts[1:], count-1, new(big.Rat).Sub(target, amounts[0])) ||
		hasSubsetSum(amounts[1:], count, target)
}

// readOrder returns the amount and currency of an order that exists now.
func (s *largeSystem) readOrder(d dialect, salesOrder string) demo.Row {
	target := fmt.Sprintf("%s/%s('%s')?$select=TotalNetAmount,TransactionCurrency", d.salesPath, d.orderSet, salesOrder)
	request := httptest.NewRequest(http.MethodGet, target, nil)
	request.Header.Set("Accept", "application/json;IEEE754Compatible=true")
	type order struct{ TotalNetAmount, TransactionCurrency string }
	var body struct {
		order
		V2 order `json:"d"`
	}
	requireNoError(s.t, json.Unmarshal(s.recordResponse(request).Body.Bytes(), &body))
	return demo.Row{
		"TotalNetAmount":      body.TotalNetAmount + body.V2.TotalNetAmount,
		"TransactionCurrency": body.TransactionCurrency + body.V2.TransactionCurrency,
	}
}

// An order changes before every request. A total must hold each unchanged order once, and any subset of the others.
func TestEachUnchangedRowCountsOnceUnderLiveChanges(t *testing.T) {
	t.Parallel()
	const runCount, orderCount = 100, 170_000 // over 10,000 of them are open
	open := map[string]demo.Row{}
	var openOrders []demo.Row
	initial := dialectV2.newLargeSystem(t, demo.LargeOptions{OrderCount: orderCount, PartnerCount: 1000}).company
	for row := range initial.IterateRows("A_SalesOrder", "SalesOrder", "TotalNetAmount", "TransactionCurrency",
		"OverallSDProcessStatus") {
		if row["OverallSDProcessStatus"] != "C" {
			open[row["SalesOrder"]], openOrders = row, append(openOrders, row)
		}
	}
	initialTotals := sumBy(openOrders, "TotalNetAmount", "TransactionCurrency")
	for seed := range uint64(runCount) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := []dialect{dialectV2, dialectV2, dialectV2, dialectV4}[seed%4]
			s := d.newLargeSystem(t, demo.LargeOptions{
				Refuse: demo.Apply, PageSize: []int{0, 1000, 2500}[seed%3],
				OrderCount: orderCount, PartnerCount: 1000, ChangesPerRequest: []int{3, 1, 2}[seed%3], Seed: seed,
			})
			totals := s.queryRows(orderTotal + "|filter=status = open")
			var removed, inserted []demo.Row
			for _, change := range s.company.ListChanges() {
				if change.Kind == demo.OrderInserted {
					inserted = append(inserted, s.readOrder(d, change.SalesOrder))
				} else {
					removed = append(removed, open[change.SalesOrder])
				}
			}
			if len(totals) != len(initialTotals) || len(removed)+len(inserted) < 3 {
				t.Fatalf("%d currencies, expected %d; %d changes", len(totals), len(initialTotals),
					len(removed)+len(inserted))
			}
			for _, before := range initialTotals {
				currency := before["TransactionCurrency"]
				total := filterIn(totals, "TransactionCurrency", currency)[0]
				// What the answer holds beyond the unchanged orders.
				excessSum := new(big.Rat).Sub(parseNumber(total[orderSum]), parseNumber(before[orderSum]))
				excessCount := int(parseNumber(total["count"]).Num().Int64() - parseNumber(before["count"]).Num().Int64())
				var changedAmounts []*big.Rat
				for _, order := range filterIn(removed, "TransactionCurrency", currency) {
					excessSum.Add(excessSum, parseNumber(order["TotalNetAmount"]))
					excessCount++
					changedAmounts = append(changedAmounts, parseNumber(order["TotalNetAmount"]))
				}
				for _, order := range filterIn(inserted, "TransactionCurrency", currency) {
					changedAmounts = append(changedAmounts, parseNumber(order["TotalNetAmount"]))
				}
				if !hasSubsetSum(changedAmounts, excessCount, excessSum) {
					t.Errorf("%s: %d rows worth %s beyond the unchanged ones are no subset of the changed %v",
						currency, excessCount, excessSum.FloatString(2), changedAmounts)
				}
			}
		})
	}
}
