package planner

import (
	"slices"
	"strings"
	"unicode"

	"syrup/core/query/plan"
	"syrup/core/query/syntax"
)

// A fragment with n cased letters has 2^n spellings, so the number of letters is small.
const (
	maxWholeTextLetters = 5
	fragmentLetters     = 4
	minFragmentLetters  = 2
)

// listCaseVariants returns a case-sensitive superset of a comparison that ignores case, for services without tolower:
// every spelling of the text's first letters, and of its last. No row that matches in any letter case fails it.
// It returns a predicate that cannot be pushed down if there is no such superset.
func listCaseVariants(comparison plan.Comparison) plan.Predicate {
	if !comparison.IgnoresCase || comparison.IsNegated {
		return comparison
	}
	// More values leave room for fewer spellings of each.
	letterCount := max(fragmentLetters-len(comparison.Values)/2, minFragmentLetters)
	alternatives := make([]plan.Predicate, len(comparison.Values))
	for i, text := range comparison.Values {
		runes := []rune(text)
		if len(comparison.Values) == 1 && countCasedLetters(runes) <= maxWholeTextLetters ||
			countCasedLetters(runes) <= letterCount {
			alternatives[i] = newSpellingTest(comparison.Left, comparison.Operator, runes)
			continue
		}
		headOperator, tailOperator := syntax.Contains, syntax.Contains
		if comparison.Operator == syntax.Equal || comparison.Operator == syntax.StartsWith {
			headOperator = syntax.StartsWith
		}
		head := takeLetters(runes, letterCount)
		slices.Reverse(runes)
		tail := takeLetters(runes, letterCount)
		slices.Reverse(tail)
		alternatives[i] = plan.And(
			newSpellingTest(comparison.Left, headOperator, head),
			newSpellingTest(comparison.Left, tailOperator, tail),
		)
	}
	return plan.Or(alternatives...)
}

func listCases(letter rune) []rune {
	cases := []rune{letter, unicode.ToLower(letter), unicode.ToUpper(letter)}
	slices.Sort(cases)
	return slices.Compact(cases)
}

func countCasedLetters(runes []rune) (count int) {
	for _, letter := range runes {
		if len(listCases(letter)) > 1 {
			count++
		}
	}
	return count
}

// takeLetters returns the longest prefix with at most letterCount cased letters. ABAP ignores a trailing blank.
func takeLetters(runes []rune, letterCount int) []rune {
	length := 0
	for length < len(runes) && countCasedLetters(runes[:length+1]) <= letterCount {
		length++
	}
	return []rune(strings.TrimRight(string(runes[:length]), " "))
}

func newSpellingTest(left plan.Expr, operator syntax.Operator, runes []rune) plan.Predicate {
	spellings := []string{""}
	for _, letter := range runes {
		var extended []string
		for _, spelling := range spellings {
			for _, variant := range listCases(letter) {
				extended = append(extended, spelling+string(variant))
			}
		}
		spellings = extended
	}
	tests := make([]plan.Predicate, len(spellings))
	for i, spelling := range spellings {
		tests[i] = plan.NewComparison(left, operator, spelling)
	}
	return plan.Or(tests...)
}
