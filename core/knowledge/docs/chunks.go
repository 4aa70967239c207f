package docs

import (
	"slices"
	"strings"
	"unicode"

	"syrup/core/knowledge/vectors"
)

const (
	// maxChunkBytes keeps a chunk near 150 tokens, and to one subject. Small models are trained on 256 at most.
	maxChunkBytes = 640
	// minChunkBytes excludes the remainder of a section that holds only captions between code blocks.
	minChunkBytes = 120
	// maxLinkedShare excludes lines that consist of links, such as tables of contents.
	maxLinkedShare = 0.7
)

// splitIntoChunks returns the texts to embed: each is part of a passage's prose, under the headings that lead to it.
// Code is excluded: keywords match it better, and it is half the tokens.
func splitIntoChunks(l library, passages []section) []vectors.Chunk {
	var (
		chunks    []vectors.Chunk
		ancestors []section
		extractor proseExtractor
	)
	subject := strings.TrimLeftFunc(l.title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, p := range passages {
		startsSection := p.level > 0 || i == 0
		if startsSection {
			// The first section is the page's title, which stays above all others.
			if i > 0 {
				ancestors = append(ancestors[:1], slices.DeleteFunc(ancestors[1:], func(s section) bool {
					return s.level >= p.level
				})...)
			}
			ancestors = append(ancestors, p)
			extractor = proseExtractor{}
		}
		prose := extractor.extract(p.text)
		if len(prose) < minChunkBytes && !startsSection || p.text == "" && i > 0 {
			continue
		}
		heading := subject + ": " + joinHeadings(ancestors)
		for _, part := range splitEvenly(prose, maxChunkBytes) {
			chunks = append(chunks, vectors.Chunk{Passage: i, Text: strings.TrimSpace(heading + "\n" + part)})
		}
	}
	return chunks
}

// joinHeadings names the page, the section's parent and the section.
func joinHeadings(ancestors []section) string {
	headings := []string{ancestors[0].heading}
	for _, s := range ancestors[max(1, len(ancestors)-2):] {
		headings = append(headings, s.heading)
	}
	return strings.Join(headings, " > ")
}

// proseExtractor reads the passages of one section in order, since a code block may span several.
type proseExtractor struct{ inCodeBlock bool }

func (e *proseExtractor) extract(markdown string) string {
	var lines []string
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimLeft(line, " \t>")
		if strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			e.inCodeBlock = !e.inCodeBlock
			continue
		}
		// Headings inside a section are labels such as "Note" and "Procedure".
		if e.inCodeBlock || strings.HasPrefix(trimmed, "##") {
			continue
		}
		plain, linkedBytes := extractPlainText(line)
		plain = strings.Join(strings.FieldsFunc(strings.Map(dropEmphasis, plain), isSpaceOrBar), " ")
		isLinkList := float64(linkedBytes) > maxLinkedShare*float64(len(plain))
		if strings.ContainsFunc(plain, unicode.IsLetter) && !isLinkList && !isTemplateHeading(plain) {
			lines = append(lines, plain)
		}
	}
	return strings.Join(lines, "\n")
}

func isSpaceOrBar(r rune) bool { return unicode.IsSpace(r) || r == '|' }

func dropEmphasis(r rune) rune {
	if r == '`' || r == '*' {
		return -1
	}
	return r
}
