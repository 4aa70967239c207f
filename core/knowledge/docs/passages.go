package docs

import (
	"encoding/binary"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"syrup/core/knowledge/terms"
)

const (
	// passageBytes is the size past which a section is scored in several passages.
	passageBytes    = 2000
	maxSummaryBytes = 400
)

// entry is a page as the index stores it.
type entry struct {
	path, title, url string
	hash             []byte
	size             int
	// lengths holds the number of terms in each passage, two bytes each.
	lengths  []byte
	passages []passage
}

// passage is a section, or a stretch of a long one. Those after a section's first have level 0.
type passage struct {
	section
	// terms has each term once, as "term_" followed by its evidence.
	terms string
}

// occurrence says how a passage uses a term: where it stands, and how often in the text.
type occurrence struct {
	fields fieldSet
	count  uint8
}

type fieldSet byte

const (
	inHeading fieldSet = 1 << iota
	// inParent is a heading above the passage's own.
	inParent
	inTitle
	// inTopic is the name of the page's directory, or its summary.
	inTopic

	// pageFields are the places that hold for all of a page's passages, and are stored with its first only.
	pageFields = inTitle | inTopic
)

// countSteps are the counts that the index tells apart.
var countSteps = [...]uint8{0, 1, 2, 3, 4, 6, 9, 14, 22, 40}

func (e occurrence) append(to []byte) []byte {
	step, exact := slices.BinarySearch(countSteps[:], e.count)
	if !exact {
		step--
	}
	return append(to, '_', 'a'+byte(e.fields), '0'+byte(step))
}

// decodeOccurrence reads the end of a stored term.
func decodeOccurrence(stored string) occurrence {
	return occurrence{
		fieldSet(stored[len(stored)-2] - 'a'),
		countSteps[(stored[len(stored)-1]-'0')%byte(len(countSteps))],
	}
}

// newEntry cuts a page into passages and finds their terms.
func newEntry(p page, l library, dir string, analyzer *terms.Analyzer) entry {
	e := entry{path: p.path, title: p.title, url: l.buildPublicURL(p, dir)}
	found := map[string]occurrence{}
	mark := func(text string, where fieldSet) {
		for token := range analyzer.Tokens(text) {
			found[token.Term] = occurrence{found[token.Term].fields | where, found[token.Term].count}
		}
	}
	var above []section
	var stored []byte
	for i, s := range p.sections {
		above = slices.DeleteFunc(above, func(other section) bool { return other.level >= s.level })
		e.size += len(s.heading) + len(s.text)
		part := s
		if part.fragment = ""; i > 0 {
			part.fragment = l.fragment.link(s)
		}
		for _, part.text = range splitEvenly(s.text, passageBytes) {
			clear(found)
			text, _ := extractPlainText(part.text)
			length := 0
			for token := range analyzer.Tokens(text) {
				found[token.Term] = occurrence{count: min(found[token.Term].count+1, countSteps[len(countSteps)-1])}
				if token.Kind == terms.Word {
					length++
				}
			}
			mark(s.heading, inHeading)
			for _, parent := range above {
				mark(parent.heading, inParent)
			}
			if e.passages == nil {
				mark(p.title, inTitle)
				mark(strings.ReplaceAll(path.Dir(p.path), "_", " "), inTopic)
				mark(extractSummary(text), inTopic)
			}
			stored = stored[:0]
			for term, use := range found {
				stored = append(use.append(append(stored, term...)), ' ')
			}
			e.passages = append(e.passages, passage{part, string(stored)})
			e.lengths = binary.BigEndian.AppendUint16(e.lengths, uint16(min(length, math.MaxUint16)))
			part.level = 0
		}
		if i > 0 {
			above = append(above, s)
		}
	}
	return e
}

// extractSummary returns a page's first paragraph if that is short, as SAP's descriptions of a topic are.
func extractSummary(opening string) string {
	if first, _, _ := strings.Cut(opening, "\n\n"); len(first) < maxSummaryBytes {
		return first
	}
	return ""
}

// splitEvenly cuts text into parts of about equal size, near maxBytes or below, at paragraphs where it can.
// The parts concatenate to text.
func splitEvenly(text string, maxBytes int) []string {
	var parts []string
	for len(text) > maxBytes {
		size := len(text) / (len(text)/maxBytes + 1)
		cut := size
		for !utf8.RuneStart(text[cut]) {
			cut--
		}
		for _, boundary := range []string{"\n\n", "\n", " "} {
			if at := strings.LastIndex(text[size/2:size*5/4], boundary); at >= 0 {
				cut = size/2 + at + len(boundary)
				break
			}
		}
		parts, text = append(parts, text[:cut]), text[cut:]
	}
	return append(parts, text)
}
