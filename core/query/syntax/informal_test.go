package syntax

import (
	"reflect"
	"testing"
	"time"
)

func TestInformalFiltersParseLikeTheirCanonicalForms(t *testing.T) {
	for informal, canonical := range map[string]string{
		"a = 1 und b = 2 oder c = 3":                "a = 1 and b = 2 or c = 3",
		"status:open; amount: > 5;":                 "status = open and amount > 5",
		"amount is more than 1.5 million EUR":       "amount > 1500000 EUR",
		"date from 2026-03 and a between 1k and 2k": "date >= 2026-03 and a between 1000 and 2000",
		"5 < amount":                             "amount > 5",
		"date von 2026-01 bis März 2026":         "date between 2026-01 and März 2026",
		"(date > current_date - 7) and a = 1":    "date > 7 days ago and a = 1",
		"date >= today - 7":                      "date >= 7 days ago",
		"date >= CURRENT_DATE - 1":               "date >= 1 days ago",
		"date >= dateadd(month, -3, getdate())":  "date >= last 3 months",
		"strftime('%Y', date) = 2026":            "year(date) = 2026",
		"name.startsWith('A')":                   "startswith(name, 'A')",
		"extract(month from order date) = today": "month(order date) = today",
	} {
		actual, err := ParseFilter(informal)
		expected, _ := ParseFilter(canonical)
		if err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("ParseFilter(%q) = %+v, %v; expected %+v", informal, actual, err, expected)
		}
	}
}

func TestInformalKeywordsStayPartOfNamesAndValues(t *testing.T) {
	for _, c := range [][2]string{
		{"name", "Müller und Söhne"}, {"name", "Brien & Sons"}, {"name", "R&D"}, {"name", "Re: a;b"}, {"name", "Back to Work"},
		{"name", "3k"}, {"valid from", "2026"}, {"created on", "today"}, {"over delivery", "5"}, {"time", "14:30:00"},
	} {
		actual, err := ParseFilter(c[0] + " = " + c[1])
		expected := Condition{Operator: Equal, Term: Term{Name: c[0]}, Values: []string{c[1]}}
		if err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("ParseFilter(%s = %s) = %+v, %v", c[0], c[1], actual, err)
		}
	}
}

func TestGermanAndInformalPeriods(t *testing.T) {
	now := time.Date(2027, time.March, 10, 12, 0, 0, 0, time.UTC)
	for text, expected := range map[string]string{
		"letzter Monat":             "2027-02-01..2027-02-28",
		"den letzten 7 Tagen":       "2027-03-04..2027-03-10",
		"Vorjahr":                   "2026-01-01..2026-12-31",
		"3. März 2026":              "2026-03-03",
		"Dez. 2026":                 "2026-12-01..2026-12-31",
		"the third quarter of 2026": "2026-07-01..2026-09-30",
		"2. Halbjahr 2026":          "2026-07-01..2026-12-31",
	} {
		if actual, err := ParsePeriod(text, now); err != nil || actual.String() != expected {
			t.Errorf("ParsePeriod(%q) = %s, %v; expected %s", text, actual, err, expected)
		}
	}
}
