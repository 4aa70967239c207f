package ask

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"pgregory.net/rapid"
)

func TestFindUnverifiedFigures(t *testing.T) {
	known := ExtractValues("customer,date,sum(amount),share\n17100002,2026-03-05,2599107.15,0.125\nTG12,,-1500,48.34")
	for text, expected := range map[string][]string{
		"Revenue was 2,599,107.15 EUR.":                     nil,
		"Der Umsatz betrug 2.599.107,15 €.":                 nil,
		"2'599'107.15 or 2\u202f599\u202f107,15":            nil,
		"About €2.6 million, 2,6 Mio. or 2599k":             nil,
		"2,599,107 EUR, or 12.5% and 48.3 %":                nil,
		"1. Customer 17100002\n2) **TG12** in Q1 (S/4HANA)": nil,
		"On 05.03.2026, that is March 5, 2026":              nil,
		"A credit of -1,500 or 1.500,00":                    nil,
		"Revenue was 2,599,170.15 EUR.":                     {"2,599,170.15"},
		"About 2.7 million, or 2.6 billion":                 {"2.7 million", "2.6 billion"},
		"Customer 17100003 grew by 7%, and TG13 by 7%":      {"17100003", "7%", "13"},
		"On 06.03.2026":       {"06"},
		"Together 2600607.15": {"2600607.15"},
	} {
		if actual := findUnverifiedFigures(text, known); !slices.Equal(actual, expected) {
			t.Errorf("findUnverifiedFigures(%q) = %q; expected %q", text, actual, expected)
		}
	}
}

func TestAmountIsVerifiedInEveryLocaleUnlessChanged(t *testing.T) {
	locales := []language.Tag{language.English, language.German, language.French, language.MustParse("de-CH")}
	rapid.Check(t, func(t *rapid.T) {
		cents := rapid.Int64Range(1, 1e13).Draw(t, "cents")
		printer := message.NewPrinter(rapid.SampledFrom(locales).Draw(t, "locale"))
		known := ExtractValues(fmt.Sprintf("sum: %d.%02d", cents/100, cents%100))
		exact := printer.Sprintf("It is %.2f EUR.", float64(cents)/100)
		if flagged := findUnverifiedFigures(exact, known); flagged != nil {
			t.Errorf("%q: flagged %q", exact, flagged)
		}
		changed := printer.Sprintf("It is %.2f EUR.", float64(cents+1)/100)
		if flagged := findUnverifiedFigures(changed, known); len(flagged) != 1 || !strings.Contains(changed, flagged[0]) {
			t.Errorf("%q: flagged %q; expected the amount", changed, flagged)
		}
	})
}
