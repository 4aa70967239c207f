// Package textmatch compares names approximately, for resolving plain words and for suggestions in errors.
package textmatch

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// Key normalizes a name so that letter case, spacing, punctuation and an English plural do not matter.
func Key(name string) string {
	key := strings.Map(func(character rune) rune {
		if isAlphanumeric(character) {
			return unicode.ToLower(character)
		}
		return -1
	}, name)
	switch {
	case strings.HasSuffix(key, "ies"):
		return key[:len(key)-3] + "y"
	case strings.HasSuffix(key, "sses"):
		return key[:len(key)-2]
	case strings.HasSuffix(key, "ss") || len(key) < 3:
		return key
	}
	return strings.TrimSuffix(key, "s")
}

func isAlphanumeric(character rune) bool {
	return unicode.IsLetter(character) || unicode.IsDigit(character)
}

// SplitFields splits text at everything but letters and digits.
func SplitFields(text string) []string {
	return strings.FieldsFunc(text, func(character rune) bool { return !isAlphanumeric(character) })
}

const maxWords = 20

var (
	stopWords       = []string{"the", "of", "for", "and", "by", "in"}
	searchStopWords = []string{"api", "srv", "sap", "data", "all", "list"}
)

// SplitWords returns the Key of each word of text. It also splits CamelCase, and drops stop words.
func SplitWords(text string) (words []string) {
	var spaced strings.Builder
	previous := ' '
	for _, character := range text {
		if unicode.IsUpper(character) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(character)
		previous = character
	}
	for _, word := range SplitFields(spaced.String()) {
		key := Key(word)
		if key != "" && len(words) < maxWords && !slices.Contains(stopWords, key) {
			words = append(words, key)
		}
	}
	return words
}

// SplitSearchWords returns the words of text that distinguish one service or entity from another.
func SplitSearchWords(text string) []string {
	return slices.DeleteFunc(SplitWords(text), func(word string) bool {
		return len(word) < 2 || slices.Contains(searchStopWords, word)
	})
}

// CountMatches returns how many of words occur in text.
func CountMatches(words []string, text string) (count int) {
	normalized := Key(text) + " " + strings.Join(SplitSearchWords(text), " ")
	for _, word := range words {
		if strings.Contains(normalized, word) {
			count++
		}
	}
	return count
}

// SelectBest returns up to limit items with a positive score, best first. Ties keep their order.
func SelectBest[T any](items []T, limit int, getScore func(T) int) []T {
	type scoredItem struct {
		item  T
		score int
	}
	var scored []scoredItem
	for _, item := range items {
		if score := getScore(item); score > 0 {
			scored = append(scored, scoredItem{item, score})
		}
	}
	slices.SortStableFunc(scored, func(a, b scoredItem) int { return cmp.Compare(b.score, a.score) })
	var best []T
	for _, entry := range scored[:min(limit, len(scored))] {
		best = append(best, entry.item)
	}
	return best
}

// Unrelated is added to the distance of two names that differ by more than a typing error.
const Unrelated = 100

// GetDistance returns the edit distance from a misspelled name, plus Unrelated unless name contains it or is near it.
func GetDistance(misspelled, name string) int {
	const maxLength, maxTypingErrors = 60, 2
	misspelled, name = strings.ToLower(misspelled[:min(len(misspelled), maxLength)]), strings.ToLower(name)
	editCount := levenshtein.ComputeDistance(misspelled, name)
	if editCount > maxTypingErrors && !strings.Contains(name, misspelled) {
		return Unrelated + editCount
	}
	return editCount
}

// FindNearest returns up to limit names that are most like a misspelled one.
func FindNearest(misspelled string, names []string, limit int) []string {
	return SelectBest(names, limit, func(name string) int { return math.MaxInt - GetDistance(misspelled, name) })
}

// Transliterate maps the usual spellings of a text to one: Kühne, KUEHNE and Kuhne all become "kuhne".
func Transliterate(text string) string {
	withoutAccents := strings.Map(func(character rune) rune {
		if unicode.Is(unicode.Mn, character) {
			return -1
		}
		return unicode.ToLower(character)
	}, norm.NFD.String(text))
	return transliterations.Replace(withoutAccents)
}

var transliterations = strings.NewReplacer("ae", "a", "oe", "o", "ue", "u", "ß", "ss", "ø", "o", "æ", "a", "ł", "l")

// Resembles reports whether each word of query starts a word of text, ignoring accents, punctuation and plurals.
func Resembles(text, query string) bool {
	textWords, queryWords := SplitFields(Transliterate(text)), SplitFields(Transliterate(query))
	for _, queryWord := range queryWords {
		stem := Key(queryWord)
		if !slices.ContainsFunc(
			textWords,
			func(word string) bool { return strings.HasPrefix(word, stem) || Key(word) == stem },
		) {
			return false
		}
	}
	return len(queryWords) > 0
}

// FindSimilar returns up to limit texts that resemble query, or whose start differs from it in under half its letters.
func FindSimilar(query string, texts []string, limit int) []string {
	normalizedQuery := []rune(Transliterate(query))
	return SelectBest(texts, limit, func(text string) int {
		if Resembles(text, query) {
			return Unrelated
		}
		normalized := []rune(Transliterate(text))
		prefix := normalized[:min(len(normalized), len(normalizedQuery))]
		return len(normalizedQuery) - 2*levenshtein.ComputeDistance(string(normalizedQuery), string(prefix))
	})
}

var umlauts = strings.NewReplacer("ae", "ä", "oe", "ö", "ue", "ü")

// ListSearchFragments returns words of which a text that resembles query is likely to contain one: the stems of its
// first and of its longest word, as written and with umlauts.
func ListSearchFragments(query string) (fragments []string) {
	const minLength = 3
	words := SplitFields(query)
	if len(words) == 0 {
		return nil
	}
	longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
	for _, word := range []string{words[0], longest} {
		for _, fragment := range []string{Key(word), umlauts.Replace(Key(word))} {
			if len(fragment) >= minLength && !strings.EqualFold(fragment, query) && !slices.Contains(fragments, fragment) {
				fragments = append(fragments, fragment)
			}
		}
	}
	return fragments
}
