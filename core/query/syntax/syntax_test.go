package syntax_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"syrup/core/query/syntax"
)

// formatCondition writes an expression with all its brackets and quotes.
func formatCondition(expr syntax.Condition) string {
	var parts []string
	for _, arg := range expr.Operands {
		parts = append(parts, formatCondition(arg))
	}
	if expr.Term.String() != "" {
		return strings.TrimSpace(fmt.Sprintf("%s %s %s", expr.Term, expr.Operator, strings.Join(append(parts,
			expr.Values...), "|")))
	}
	return fmt.Sprintf("%s(%s)", expr.Operator, strings.Join(parts, ", "))
}

func TestSpellings(t *testing.T) {
	for text, expected := range map[string]string{
		"a = 1 or b = 2 and not c":                               "or(a = 1, and(b = 2, not(c word)))",
		"Sold-To Party != Acme Inc.":                             "not(Sold-To Party = Acme Inc.)",
		"name contains O'Brien":                                  "name contains O'Brien",
		"name = 'O''Brien and Sons'":                             "name = O'Brien and Sons",
		"name = “Acme”":                                          "name = Acme",
		"a in (1, 'b, c')":                                       "a = 1|b, c",
		"date in last 30 days":                                   "date = last 30 days",
		"a between 1 and 2 and b is not empty":                   "and(and(a >= 1, a <= 2), not(b is empty))",
		"amount > 1,000.50, b < 2":                               "and(amount > 1,000.50, b < 2)",
		"substringof('x',Name) eq false":                         "not(Name contains x)",
		"contains(tolower(Name),'x')":                            "Name contains x",
		"Day ge datetime'2024-01-31T00:00:00'":                   "Day >= 2024-01-31T00:00:00",
		"_Item/all(i:i/Material eq 'TG11')":                      "not(_Item any not(Material = TG11))",
		"name like 'ac%' and sum(amount) >= 10":                  "and(name startswith ac, sum(amount) >= 10)",
		"has no sales orders where (date in last 90 days) and b": "and(not(sales orders has date = last 90 days), b word)",
		"has draft = true":                                       "has draft = true",
		"date in 2026-01..2026-03":                               "and(date >= 2026-01, date <= 2026-03)",
		"in last fiscal year":                                    "date = last fiscal year",
		"(sum(a) - sum(b))/count > 0":                            "(sum(a)-sum(b))/count > 0",
		"a eq null":                                              "a is empty",
	} {
		if expr, err := syntax.ParseFilter(text); err != nil || formatCondition(expr) != expected {
			t.Errorf("%s: got %s, %v; expected %s", text, formatCondition(expr), err, expected)
		}
	}
}

func TestListsParseArithmetic(t *testing.T) {
	for text, expected := range map[string]string{
		"sum(amount)/sum(quantity), count":                "sum(amount)/sum(quantity); count",
		"count where (status = rejected) / count":         "count where (status = rejected)/count",
		"100*count where (a = 1 or b = 2)/count as rate":  "100*count where (a = 1 or b = 2)/count",
		"sum(a)-(sum(b)+sum(c))*2, sum(quantity * price)": "sum(a)-(sum(b)+sum(c))*2; sum(quantity*price)",
		"to_Order/Supplier, Sold-To Party, -amount, *":    "to_Order/Supplier; Sold-To Party; amount; *",
		"sum(amount) change % desc":                       "sum(amount) change %",
	} {
		items, err := syntax.ParseList(text)
		var terms []string
		for _, item := range items {
			terms = append(terms, item.String())
		}
		if actual := strings.Join(terms, "; "); err != nil || actual != expected {
			t.Errorf("%s: got %s, %v; expected %s", text, actual, err, expected)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("(", depth) + "a = 1" + strings.Repeat(")", depth) }
	if _, err := syntax.ParseFilter(nested(syntax.MaxDepth)); err != nil {
		t.Error(err)
	}
	for text, expected := range map[string]string{
		"a = 'x": "never closed", "(a = 1": `Expected ")"`, "a =": "Expected a value", "a = 1)": "or the end",
		"a like 'x%y'": "wildcard", nested(syntax.MaxDepth + 1): "maximum of 32", nested(8000): "maximum of 32",
	} {
		if _, err := syntax.ParseFilter(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40s: got %v; expected %q", text, err, expected)
		}
	}
}

func TestAnyQuotedTextIsOneValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOfN(rapid.OneOf(rapid.RuneFrom([]rune(`'"\(),= a`)), rapid.Rune()), 1, -1, -1).Draw(t, "value")
		expr, err := syntax.ParseFilter("name = '" + strings.ReplaceAll(value, "'", "''") + "'")
		if expected := syntax.NewComparison("name", syntax.Equal, value); err != nil || !reflect.DeepEqual(expr, expected) {
			t.Fatalf("got %+v, %v", expr, err)
		}
	})
}

func TestPeriods(t *testing.T) {
	// A Sunday, late in the day in a zone where UTC has moved on to the next month.
	now := time.Date(2024, 3, 31, 23, 0, 0, 0, time.FixedZone("", -7*3600))
	for text, expected := range map[string]string{
		"2025-W01": "2024-12-30..2025-01-05", "31.01.2024": "2024-01-31", "2024-02": "2024-02-01..2024-02-29",
		"2023": "2023-01-01..2023-12-31", "Q2 2024": "2024-04-01..2024-06-30",
		"today": "2024-03-31", "last 30 days": "2024-03-02..2024-03-31", "this week": "2024-03-25..2024-03-31",
		"last week":  "2024-03-18..2024-03-24",
		"last month": "2024-02-01..2024-02-29", "last quarter": "2023-10-01..2023-12-31", "This Year": "2024-01-01..2024-12-31",
		"01/02/2024": "day or the month first", "2024-02-30": "is not a date", "last 0 days": "is not a date",
	} {
		if period, err := syntax.ParsePeriod(text, now); err == nil && period.String() != expected ||
			err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %s, %v; expected %s", text, period, err, expected)
		}
	}
}

func TestNumbers(t *testing.T) {
	for text, expected := range map[string]string{
		"-12.50": "-12.50", "1,000,000": "1000000", "1.234,56": "1234.56", "1'000.5": "1000.5",
		"1,234": "Write 1234 or 1.234", "10.000": "Write 10000 or 10.", "1.234": "1.234", "5M": "not a number",
	} {
		if number, err := syntax.ParseNumber(text, false); err == nil && number != expected ||
			err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %s, %v; expected %s", text, number, err, expected)
		}
	}
}

func FuzzFilter(f *testing.F) {
	for _, text := range []string{
		"a in (1,'b') or not x/any(i:i/c between 1 and 2)", "substringof('x',tolower(N)) eq true",
		"-sum(a) as b desc, count(distinct c)", "last 3 months", "1.234,5",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if expr, err := syntax.ParseFilter(text); err == nil && expr.Operator == "" {
			t.Error("a filter with no condition")
		}
		if items, err := syntax.ParseList(text); err == nil &&
			len(items) > strings.Count(strings.ToLower(text), "and")+strings.Count(text, ",")+1 {
			t.Errorf("%d items", len(items))
		}
		if period, err := syntax.ParsePeriod(text, time.Now()); err == nil && period.End.Before(period.Start) {
			t.Errorf("the period %s runs backwards", period)
		}
		if number, err := syntax.ParseNumber(text, true); err == nil && strings.Trim(number, "-.0123456789") != "" {
			t.Errorf("%q passed as a number", number)
		}
	})
}
