// Package terms turns technical text into search terms, and finds the part of a text that answers a query.
package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes leaves out hashes and encoded data.
const maxWordBytes = 80

// maxCachedWords bounds an Analyzer's memory to about five megabytes.
const maxCachedWords = 20_000

// Kind says how a term stands to the text.
type Kind uint8

// The kinds of terms, for the text "@UI.LineItem".
const (
	Word   Kind = iota // ui, lineitem
	Part               // line, item
	Joined             // uilineitem
)

// Token is one term of a text: stemmed, in lower case, of letters and digits only.
type Token struct {
	Term string
	Kind Kind
	// Start and End are the bytes of the word that it comes from.
	Start, End int
}

// Analyzer finds terms. It remembers the words it has met, so it serves one goroutine. The zero value is ready.
type Analyzer struct {
	words map[string]word
}

type word struct {
	folded, term string
	parts        []string
	capitals     bool
}

// Tokens yields the terms of text in order. Identifiers count whole and split; words such as "the" are left out.
func (a *Analyzer) Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		previous, previousEnd := word{}, 0
		for start, end := range scanWords(text) {
			w := a.analyze(text[start:end])
			if formsOneName(previous, text[previousEnd:start], w) {
				if !yield(Token{a.analyze(previous.folded + w.folded).term, Joined, start, end}) {
					return
				}
			}
			previous, previousEnd = w, end
			if w.term != "" && !yield(Token{w.term, Word, start, end}) {
				return
			}
			for _, part := range w.parts {
				if !yield(Token{part, Part, start, end}) {
					return
				}
			}
		}
	}
}

func (a *Analyzer) analyze(text string) word {
	if len(text) > 2*maxWordBytes {
		return word{}
	}
	if w, known := a.words[text]; known {
		return w
	}
	text = strings.Clone(text)
	w := word{
		folded:   fold(text),
		capitals: len(text) > 1 && text == strings.ToUpper(text) && text != strings.ToLower(text),
	}
	w.term = stem(w.folded)
	if parts := split(text); len(parts) > 1 {
		for _, part := range parts {
			if term := stem(fold(part)); len(term) > 1 {
				w.parts = append(w.parts, term)
			}
		}
	}
	if a.words == nil || len(a.words) >= maxCachedWords {
		a.words = make(map[string]word, 1024)
	}
	a.words[text] = w
	return w
}

// scanWords yields the bounds of each run of letters, digits and underscores. Scripts without spaces count by the
// character.
func scanWords(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := -1
		for at, r := range text {
			var inWord, alone bool
			if r < utf8.RuneSelf {
				inWord = 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_'
			} else if alone = unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana); !alone {
				inWord = unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn) && !unicode.Is(unicode.Variation_Selector, r)
			}
			switch {
			case inWord && start < 0:
				start = at
			case !inWord && start >= 0:
				if !yield(start, at) {
					return
				}
				start = -1
			}
			if alone && !yield(at, at+utf8.RuneLen(r)) {
				return
			}
		}
		if start >= 0 {
			yield(start, len(text))
		}
	}
}

// formsOneName reports whether two words make one name, as in cds.spawn, /UI5/X or ABAP's ALL ENTRIES.
func formsOneName(first word, between string, second word) bool {
	switch between {
	case "", ".", "-", "/", "#", ":", "~", "::", "->", "=>":
		return first.folded != "" && second.folded != ""
	case " ":
		return first.capitals && second.capitals
	}
	return false
}

// split cuts an identifier at underscores and changes of case: ODataListBinding gives OData, List and Binding.
func split(identifier string) []string {
	var parts []string
	for piece := range strings.FieldsFuncSeq(identifier, func(r rune) bool { return r == '_' }) {
		upper := func(i int) bool { return 'A' <= piece[i] && piece[i] <= 'Z' }
		lower := func(i int) bool { return i < len(piece) && 'a' <= piece[i] && piece[i] <= 'z' }
		start := 0
		for i := 1; i < len(piece); i++ {
			// The last capital of an acronym starts the next word, unless it is a plural such as URLs.
			startsWord := lower(i+1) && i-start > 1 && (piece[i+1] != 's' || lower(i+2))
			if upper(i) && (lower(i-1) || startsWord) {
				parts, start = append(parts, piece[start:i]), i
			}
		}
		parts = append(parts, piece[start:])
	}
	return parts
}

// fold drops case, accents and underscores.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

func stem(folded string) string {
	switch folded {
	case "a", "an", "and", "are", "as", "at", "be", "by", "can", "for", "in", "is", "it", "of", "or", "s", "t", "that",
		"the", "this", "to", "with", "you", "your":
		return ""
	}
	if len(folded) > maxWordBytes {
		return ""
	}
	if term := stemIrregular(folded); term != "" {
		return term
	}
	env := snowballstem.NewEnv(folded)
	english.Stem(env)
	return env.Current()
}
