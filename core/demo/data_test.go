package demo_test

import (
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"syrup/core/demo"
)

// units reads an amount as a count of its currency's smallest units.
func units(t *testing.T, amount string) int {
	t.Helper()
	value, err := strconv.Atoi(strings.Replace(amount, ".", "", 1))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestDataDependsOnTheDayAlone(t *testing.T) {
	again := demo.Services(time.Date(2026, 3, 15, 23, 30, 0, 0, time.FixedZone("west", -8*3600)))
	for i, s := range services() {
		for set, rows := range s.Rows {
			if len(rows) == 0 || !slices.EqualFunc(rows, again[i].Rows[set], maps.Equal) {
				t.Errorf("%s/%s is empty or differs between calls", s.Path, set)
			}
		}
	}
}

func TestHeaderTotalsEqualTheirItems(t *testing.T) {
	for _, c := range []struct{ path, headers, items, key string }{
		{sales, "A_SalesOrder", "A_SalesOrderItem", "SalesOrder"},
		{salesV4, "SalesOrder", "SalesOrderItem", "SalesOrder"},
		{billing, "A_BillingDocument", "A_BillingDocumentItem", "BillingDocument"},
	} {
		rows, sums := service(c.path).Rows, map[string]int{}
		for _, item := range rows[c.items] {
			sums[item[c.key]] += units(t, item["NetAmount"])
		}
		for _, header := range rows[c.headers] {
			if sums[header[c.key]] != units(t, header["TotalNetAmount"]) {
				t.Fatalf("items add up to %d: %v", sums[header[c.key]], header)
			}
		}
	}
}

func TestPurchaseValueOnV4FollowsFromV2(t *testing.T) {
	number := func(text string) *big.Rat {
		value, _ := new(big.Rat).SetString(text)
		return value
	}
	for i, item := range service(purchases).Rows["A_PurchaseOrderItem"] {
		value := number(item["OrderQuantity"])
		value.Mul(value, number(item["NetPriceAmount"])).Mul(value, number(item["OrderPriceUnitToOrderUnitNmrtr"]))
		value.Quo(value, number(item["NetPriceQuantity"])).Quo(value, number(item["OrdPriceUnitToOrderUnitDnmntr"]))
		if net := service(purchasesV4).Rows["PurchaseOrderItem"][i]["NetAmount"]; value.Cmp(number(net)) != 0 {
			t.Fatalf("NetAmount %s, expected %s: %v", net, value.FloatString(4), item)
		}
	}
}

func TestPlantedCases(t *testing.T) {
	const some = -1
	const (
		partner  = partners + "/A_BusinessPartner"
		order    = sales + "/A_SalesOrder"
		item     = purchases + "/A_PurchaseOrderItem"
		bill     = billing + "/A_BillingDocument"
		stocks   = stock + "/A_MatlStkInAcctMod"
		pastDate = "RequestedDeliveryDate lt datetime'2026-03-15T00:00:00'"
	)
	gateway := demo.NewGateway(demo.Options{AllowToLower: true}, services()...)
	for _, c := range []struct {
		set, filter string
		expected    int
	}{
		{partner, "BusinessPartner ne ''", 2000},
		{partner, "substringof('acme',tolower(BusinessPartnerFullName))", 1},
		{partner, "substringof('Summit',BusinessPartnerFullName)", 3},
		{partner, "BusinessPartner eq '17100010' and Customer eq '17100009'", 1},
		{partner, "BusinessPartner eq '17300002' and Supplier eq '17300003'", 1},
		{partners + "/A_BusinessPartnerAddress", "Country eq 'DE'", some},
		{order, "SoldToParty eq '17100001'", some},
		{order, "SoldToParty eq '17100010'", some},
		{order, "SoldToParty eq 'USCU_L01'", some},
		{order, "TransactionCurrency eq 'JPY'", some},
		{order, "SalesOrder eq '7' and OverallSDDocumentRejectionSts eq 'C' and OverallSDProcessStatus eq 'C'", 1},
		{order, "SalesOrder eq '5' and OverallSDDocumentRejectionSts eq 'B'", 1},
		{order, "SalesOrder eq '11' and OverallSDProcessStatus eq 'A' and " + pastDate, 1},
		{order, "SalesOrder eq '13' and OverallSDProcessStatus eq 'B' and " + pastDate, 1},
		{order, "OverallSDProcessStatus eq 'A' and not (" + pastDate + ")", some},
		{sales + "/A_SalesOrderItem", "Material eq 'TG11' and SalesDocumentRjcnReason ne ''", some},
		{purchases + "/A_PurchaseOrder", "PurchaseOrder ne ''", 2000},
		{item, "PurchasingDocumentDeletionCode eq 'L'", some},
		{item, "IsReturnsItem eq true and PurchasingDocumentDeletionCode eq ''", some},
		{item, "IsCompletelyDelivered eq false and PurchasingDocumentDeletionCode eq ''", some},
		{item, "NetPriceQuantity eq 10 and OrderPriceUnitToOrderUnitNmrtr eq 12", some},
		{item, "OrdPriceUnitToOrderUnitDnmntr eq 2", some},
		{bill, "SDDocumentCategory eq 'M' and BillingDocumentIsCancelled eq true", some},
		{bill, "SDDocumentCategory eq 'N' and CancelledBillingDocument ne ''", some},
		{bill, "SDDocumentCategory eq 'O' and BillingDocumentIsCancelled eq false", some},
		{bill, "SDDocumentCategory eq 'S'", some},
		{bill, "SDDocumentCategory eq 'U'", some},
		{bill, "BillingDocumentDate gt datetime'2026-03-15T00:00:00'", 0},
		{products + "/A_ProductDescription", "Language eq 'EN' and substringof('pump',tolower(ProductDescription))", 15},
		{stocks, "Material eq 'TG12' and InventorySpecialStockType eq 'K'", 1},
		{stocks, "InventorySpecialStockType eq 'E'", some},
		{stocks, "InventoryStockType eq '02'", some},
		{stocks, "InventoryStockType eq '07' and MaterialBaseUnit eq 'M'", some},
	} {
		body := get(gateway, c.set+"/$count?$filter="+c.filter).Body.String()
		if got, err := strconv.Atoi(body); err != nil || got != c.expected && (c.expected != some || got == 0) {
			t.Errorf("%s where %s: %s, expected %d", c.set, c.filter, body, c.expected)
		}
	}
}
