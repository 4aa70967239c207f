package data_test

import (
	"strings"
	"testing"

	"syrup/core/demo"
)

// newVisitSystem serves visits in 2023 and 2024. None has a Grade.
func newVisitSystem(t *testing.T, d dialect) *system {
	const model = "set Visits\n  *ID 4; Host 40; Town 40; Grade 1U; Kind 4U; Day Date; Fee 9.2 unit=Currency; Currency 3U"
	visits := []demo.Row{
		{"ID": "V1", "Host": "Kühne", "Town": "München", "Kind": "AA", "Day": "2023-02-14", "Fee": "1.00",
			"Currency": "EUR"},
		{"ID": "V2", "Host": "Weber", "Town": "Hamburg", "Kind": "BB", "Day": "2024-11-20", "Fee": "2.00",
			"Currency": "EUR"},
	}
	return newSystem(t, demo.Options{}, d.newCustomService(model, map[string][]demo.Row{"Visits": visits}))
}

// emptyResultShapes are the arguments of a list, a count, a total and groups.
var emptyResultShapes = []string{"", "|aggregate=count", "|aggregate=sum(Fee)", "|groupBy=Kind|aggregate=count"}

// describeResult returns the text of an answer or of an error, since either may name a cause.
func (s *system) describeResult(call string) string {
	result := s.call(asText, call)
	if result.Err != nil {
		return result.Err.Error()
	}
	return result.Body
}

var blankFieldWords = []string{"blank", "not filled", "empty in"}

func TestAnEmptyResultNamesAFieldThatIsBlankInEveryRow(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := newVisitSystem(t, d)
		for _, shape := range emptyResultShapes {
			for _, condition := range []string{"Grade = A", "Kind = AA and Grade in (A, B)"} {
				call := d.formatEntity("Visits") + "filter=" + condition + shape
				text := s.describeResult(call)
				assertContains(t, call, text, "Grade")
				assertContainsAny(t, call, text, blankFieldWords...)
			}
		}
	})
}

func TestAnEmptyResultNamesAnotherSpellingOfTheValue(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := newVisitSystem(t, d)
		for _, shape := range emptyResultShapes {
			for condition, spelling := range map[string]string{
				"Host = Kuehne": "Kühne", "Town = Munchen": "München", "Town = Hamburk": "Hamburg",
			} {
				call := d.formatEntity("Visits") + "filter=" + condition + shape
				assertContains(t, call, s.describeResult(call), spelling)
			}
		}
	})
}

func TestAnEmptyResultNamesThePeriodOfTheData(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := newVisitSystem(t, d)
		for _, shape := range emptyResultShapes {
			s.assertResponseContains(d.formatEntity("Visits")+"filter=Day in 2019"+shape, "2023-02-14")
			s.assertResponseContains(d.formatEntity("Visits")+"filter=Kind = BB and Day > 2025-06-30"+shape, "2024-11-20")
		}
	})
}

func TestAnEmptyResultWithoutACauseClaimsNone(t *testing.T) {
	runOnEachDialect(t, func(t *testing.T, d dialect) {
		s := newVisitSystem(t, d)
		for _, condition := range []string{"Host = Weber and Kind = AA", "Day in 2023-08"} {
			call := d.formatEntity("Visits") + "filter=" + condition
			text := s.assertResponseContains(call, "No rows")
			for _, claim := range append([]string{"outside"}, blankFieldWords...) {
				if strings.Contains(text, claim) {
					t.Errorf("%s: unexpected %q in:\n%s", call, claim, text)
				}
			}
		}
	})
}

func TestReversedBoundsAreNamedAsTheCause(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for _, filter := range []string{"amount between 900 and 80", "date between today and yesterday"} {
		s.assertResponseContains("entity=sales orders|aggregate=count|filter="+filter, "count: 0", "above its upper bound")
	}
}
