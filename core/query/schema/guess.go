package schema

import (
	"slices"
	"strings"
	"unicode"

	"syrup/core/textmatch"
)

// fillerWords are the words of SAP's field names that people omit, as textmatch.Key writes them ("ha" is Has).
var fillerWords = []string{
	"is",
	"ha",
	"header",
	"document",
	"overall",
	"total",
	"amount",
	"code",
	"id",
	"reason",
	"number",
	"indicator",
}

// guess returns the one field that plain words can mean, such as HeaderBillingBlockReason for "billing block".
// A name in SAP's own style is never guessed: NetAmount means a field of exactly that name.
func (e *Entity) guess(name string) *Column {
	words := textmatch.SplitWords(name)
	if len(words) == 0 || len(words) > 1 && !strings.ContainsAny(name, " _") && unicode.IsUpper(rune(name[0])) {
		return nil
	}
	var wholeMatches, suffixMatches []*Column
	for _, column := range e.listColumnsWithInherited() {
		match := column.MatchWords(words)
		switch {
		case match.SharedCount < len(words) || match.trailingCount > 0:
		case match.leadingCount == 0:
			wholeMatches = append(wholeMatches, column)
		case len(words) > 1:
			suffixMatches = append(suffixMatches, column)
		}
	}
	matches := wholeMatches
	if matches == nil {
		matches = suffixMatches
	}
	// The entity's own fields take priority over its parent's.
	if len(matches) == 0 || len(matches) > 1 && len(matches[0].Steps) == len(matches[1].Steps) {
		return nil
	}
	matches[0].GuessedFrom = name
	return matches[0]
}

func (e *Entity) listColumnsWithInherited() []*Column {
	columns := e.ListColumns()
	for _, parent := range e.GetParents() {
		for _, column := range parent.To.ListColumns() {
			if e.Type.Property(column.Name) == nil {
				columns = append(columns, column.inheritFrom(parent))
			}
		}
	}
	return columns
}

// WordMatch says how a field's name or label compares with some words.
type WordMatch struct {
	// SharedCount counts the words that it has in the same order: a unit price is not a price unit.
	SharedCount int
	// leadingCount and trailingCount count its other words, without fillers, before and after the last shared one.
	leadingCount, trailingCount int
}

func (m WordMatch) getScore() int { return 100*m.SharedCount - 2*m.trailingCount - m.leadingCount }

// MatchWords returns the match of the column's title or label, whichever is closer.
func (c *Column) MatchWords(words []string) (best WordMatch) {
	for _, text := range []string{c.Title, c.Label} {
		rest := textmatch.SplitWords(text)
		var match WordMatch
		for _, word := range words {
			index := slices.IndexFunc(rest, func(own string) bool { return isWordForm(own, word) })
			if index >= 0 {
				match.SharedCount++
				match.leadingCount += countSignificant(rest[:index])
				rest = rest[index+1:]
			}
		}
		match.trailingCount = countSignificant(rest)
		if match.getScore() > best.getScore() {
			best = match
		}
	}
	return best
}

func countSignificant(words []string) (count int) {
	for _, word := range words {
		if !slices.Contains(fillerWords, word) {
			count++
		}
	}
	return count
}

// isWordForm recognizes endings (Block, blocked) and SAP's two kinds of abbreviation (Deliv, Rjcn).
func isWordForm(own, word string) bool {
	const minStemLength = 5
	sharesStem := min(len(own), len(word)) >= minStemLength &&
		(strings.HasPrefix(own, word) || strings.HasPrefix(word, own))
	if own == word || sharesStem {
		return true
	}
	if len(own) < 3 || own[0] != word[0] || strings.ContainsAny(own[1:], "aeiou") {
		return false
	}
	for _, letter := range own {
		var isFound bool
		if _, word, isFound = strings.Cut(word, string(letter)); !isFound {
			return false
		}
	}
	return true
}

// suggestFields names the fields that are most like an unknown name, or else the entity's plain words.
func (e *Entity) suggestFields(unknown string) string {
	const maxSuggestions, maxWords = 4, 14
	words, columns := textmatch.SplitWords(unknown), e.listColumnsWithInherited()
	titles := ListTitles(columns)
	suggestions := slices.DeleteFunc(textmatch.FindNearest(unknown, titles, 2), func(title string) bool {
		return textmatch.GetDistance(unknown, title) > textmatch.Unrelated
	})
	for _, column := range textmatch.SelectBest(columns, maxSuggestions, func(column *Column) int {
		if match := column.MatchWords(words); match.SharedCount*2 >= len(words) {
			return match.getScore()
		}
		return 0
	}) {
		if !slices.Contains(suggestions, column.Title) && len(suggestions) < maxSuggestions {
			suggestions = append(suggestions, column.Title)
		}
	}
	if len(suggestions) == 0 && len(e.Entry.Words) > 0 {
		plainWords := e.Entry.ListWordNames()
		return "It has, among others: " + strings.Join(plainWords[:min(len(plainWords), maxWords)], ", ") + "."
	}
	if len(suggestions) == 0 {
		suggestions = textmatch.FindNearest(unknown, titles, 3)
	}
	return "Nearest: " + strings.Join(suggestions, ", ") + "."
}
