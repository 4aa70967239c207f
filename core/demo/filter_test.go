package demo_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/demo"
)

// order is the reference form of a row, which a claim tests without the gateway.
type order struct {
	number, cents, day int // day 0 is no date
	reference          string
}

// claim is one condition in both dialects, and its meaning.
type claim struct {
	v2, v4 string
	holds  func(order) bool
}

var (
	numbers    = rapid.IntRange(1, 12)
	cents      = rapid.SampledFrom([]int{-1000, -950, -5, 0, 5, 50, 950, 1000, 10000})
	references = rapid.StringOfN(rapid.RuneFrom([]rune("aA' (:,é")), 0, 3, -1)
)

func amount(cents int) string  { return strconv.FormatFloat(float64(cents)/100, 'f', 2, 64) }
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func drawComparison(t *rapid.T) claim {
	operator := rapid.SampledFrom([]string{"eq", "eq", "ne", "lt", "le", "gt", "ge"}).Draw(t, "operator")
	accepts := func(sign int) bool {
		return map[string]bool{"eq": sign == 0, "ne": sign != 0, "lt": sign < 0, "le": sign <= 0, "gt": sign > 0,
			"ge": sign >= 0}[operator]
	}
	compare := func(field, v2, v4 string, holds func(order) bool) claim {
		return claim{field + " " + operator + " " + v2, field + " " + operator + " " + v4, holds}
	}
	n, c, text := numbers.Draw(t, "number"), cents.Draw(t, "cents"), references.Draw(t, "text")
	switch rapid.IntRange(0, 4).Draw(t, "field") {
	case 0:
		return compare("SalesOrder", fmt.Sprintf("'%d'", n), fmt.Sprintf("'%05d'", n), func(o order) bool {
			return accepts(cmp.Compare(o.number, n))
		})
	case 1:
		return compare("TotalNetAmount", amount(c)+"0M", amount(c), func(o order) bool {
			return accepts(cmp.Compare(o.cents, c))
		})
	case 2:
		day := fmt.Sprintf("2024-01-%02d", n)
		return compare("SalesOrderDate", "datetime'"+day+"T00:00:00'", day, func(o order) bool {
			return o.day == 0 && operator == "ne" || o.day != 0 && accepts(cmp.Compare(o.day, n))
		})
	case 3:
		return compare("PurchaseOrderByCustomer", quote(text), quote(text), func(o order) bool {
			return accepts(cmp.Compare(o.reference, text))
		})
	}
	return claim{
		"substringof(" + quote(text) + ",PurchaseOrderByCustomer)",
		"contains(PurchaseOrderByCustomer," + quote(text) + ")",
		func(o order) bool { return strings.Contains(o.reference, text) },
	}
}

func drawClaim(t *rapid.T, depth int) claim {
	form := rapid.IntRange(0, min(depth, 1)*3).Draw(t, "form")
	if form == 0 {
		return drawComparison(t)
	}
	a, b := drawClaim(t, depth-1), drawClaim(t, depth-1)
	switch form {
	case 1:
		return claim{"not (" + a.v2 + ")", "not (" + a.v4 + ")", func(o order) bool { return !a.holds(o) }}
	case 2:
		return claim{a.v2 + " and " + b.v2, a.v4 + " and " + b.v4, func(o order) bool { return a.holds(o) && b.holds(o) }}
	}
	return claim{"(" + a.v2 + " or " + b.v2 + ")", "(" + a.v4 + " or " + b.v4 + ")", func(o order) bool {
		return a.holds(o) || b.holds(o)
	}}
}

func drawOrders(t *rapid.T) ([]order, []demo.Row) {
	orders, rows := make([]order, 12), make([]demo.Row, 12)
	for i := range orders {
		o := order{i + 1, cents.Draw(t, "cents"), rapid.IntRange(0, 12).Draw(t, "day"), references.Draw(t, "reference")}
		orders[i], rows[i] = o, demo.Row{"SalesOrder": strconv.Itoa(o.number), "TotalNetAmount": amount(o.cents),
			"PurchaseOrderByCustomer": o.reference}
		if o.day != 0 {
			rows[i]["SalesOrderDate"] = fmt.Sprintf("2024-01-%02d", o.day)
		}
	}
	return orders, rows
}

func TestFiltersAgreeWithPlainEvaluation(t *testing.T) {
	gateway := demo.NewGateway(demo.Options{}, service(sales), service(salesV4))
	type sample struct {
		orders []order
		rows   []demo.Row
		claim  claim
	}
	samples := rapid.Custom(func(t *rapid.T) sample {
		orders, rows := drawOrders(t)
		return sample{orders, rows, drawClaim(t, 3)}
	})
	for seed := range 1000 {
		s := samples.Example(seed)
		slices.SortStableFunc(s.orders, func(a, b order) int { return cmp.Compare(b.cents, a.cents) })
		var expected []string
		for _, o := range s.orders {
			if s.claim.holds(o) {
				expected = append(expected, strconv.Itoa(o.number))
			}
		}
		gateway.SetRows(sales, "A_SalesOrder", s.rows)
		gateway.SetRows(salesV4, "SalesOrder", s.rows)
		const options = "?$select=SalesOrder&$orderby=TotalNetAmount desc,SalesOrder&$filter="
		for _, target := range []string{sales + "/A_SalesOrder" + options + s.claim.v2,
			salesV4 + "/SalesOrder" + options + s.claim.v4} {
			if got := read(t, gateway, target).column("SalesOrder"); !slices.Equal(got, expected) {
				t.Fatalf("seed %d: %s gave %v, expected %v, of %+v", seed, target, got, expected, s.orders)
			}
		}
	}
}
