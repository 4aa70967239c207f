package main

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"strconv"
	"sync"

	"syrup/core/demo"
)

type customerCurrency struct{ customer, currency string }

// customerTotals holds order values in thousandths of a currency unit.
type customerTotals map[customerCurrency]int64

func parseThousandths(amount string) int64 {
	return int64(math.Round(must(strconv.ParseFloat(amount, 64)) * 1000))
}

// sumOrders adds each order that is not rejected to the totals that selectTotals returns for its number.
func sumOrders(company *demo.LargeCompany, selectTotals func(order string) customerTotals) {
	for row := range company.IterateRows("A_SalesOrder",
		"SalesOrder", "SoldToParty", "TransactionCurrency", "TotalNetAmount", "OverallSDDocumentRejectionSts") {
		if row["OverallSDDocumentRejectionSts"] != "C" {
			key := customerCurrency{row["SoldToParty"], row["TransactionCurrency"]}
			selectTotals(row["SalesOrder"])[key] += parseThousandths(row["TotalNetAmount"])
		}
	}
}

var expectedTotalsByOrderCount sync.Map

// getExpectedTotals returns the totals of an unchanged company, computed from its rows. The result is read-only.
func getExpectedTotals(orderCount int) customerTotals {
	compute, _ := expectedTotalsByOrderCount.LoadOrStore(orderCount, sync.OnceValue(func() customerTotals {
		totals := customerTotals{}
		company := demo.NewLargeCompany(demo.LargeOptions{OrderCount: orderCount})
		sumOrders(company, func(string) customerTotals { return totals })
		return totals
	}))
	return compute.(func() customerTotals)()
}

// getTotalBounds returns the totals of a changed company without, and with, the inserted and the deleted orders.
func getTotalBounds(company *demo.LargeCompany, initialOrderCount int) (minTotals, maxTotals customerTotals) {
	isInserted := map[string]bool{}
	for _, change := range company.ListChanges() {
		isInserted[change.SalesOrder] = change.Kind == demo.OrderInserted
	}
	minTotals = customerTotals{}
	maxTotals = maps.Clone(getExpectedTotals(initialOrderCount))
	sumOrders(company, func(order string) customerTotals {
		if isInserted[order] {
			return maxTotals
		}
		return minTotals
	})
	return minTotals, maxTotals
}

// rankingRow matches the customer, the currency and the total of a line of the answer.
var rankingRow = regexp.MustCompile(`(?m)^(\w+),.*,([A-Z]{3}),([\d.]+)$`)

// checkRanking fails unless each total in answer is within its bounds, and no larger total of its currency is missing.
func checkRanking(answer string, minTotals, maxTotals customerTotals) {
	rows := rankingRow.FindAllStringSubmatch(answer, -1)
	if len(rows) < 5 {
		check(fmt.Errorf("the ranking has %d rows: %.600s", len(rows), answer))
	}
	isListed, smallestListed := map[customerCurrency]bool{}, map[string]int64{}
	for _, row := range rows {
		key, total := customerCurrency{row[1], row[2]}, parseThousandths(row[3])
		if total < minTotals[key] || total > maxTotals[key] {
			check(fmt.Errorf("%s: expected %d to %d thousandths", row[0], minTotals[key], maxTotals[key]))
		}
		isListed[key] = true
		smallestListed[key.currency] = total
	}
	for key, total := range minTotals {
		if smallest, hasCurrency := smallestListed[key.currency]; hasCurrency && !isListed[key] && total > smallest {
			check(fmt.Errorf("the ranking lacks %v, with %d thousandths", key, total))
		}
	}
}
