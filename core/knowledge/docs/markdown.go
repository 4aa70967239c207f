package docs

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"go.yaml.in/yaml/v3"
)

const (
	// maxHeadingBytes tells a heading from a paragraph that happens to stand above a rule.
	maxHeadingBytes = 600
	// maxNesting counts quotes, lists and their items. What lies deeper is plain text.
	maxNesting = 16
)

// page is a Markdown file, cut at its headings.
type page struct {
	// file is relative to the library; path is what ids call it.
	file, path string
	title      string
	front      frontMatter
	// loio is SAP's id of the topic.
	loio     string
	sections []section
}

type frontMatter struct {
	Title, Description, Synopsis, ID, Slug, Permalink string
}

// section runs from a heading to the next one of any level.
type section struct {
	level   int
	heading string
	// anchor names the section in Syrup's ids; fragment is the id that its author gave it, if any.
	anchor, fragment string
	text             string
}

// parsePage reads Markdown with LF line ends. link gives the form in which a link's target is kept.
func parsePage(file string, source []byte, link func(target string) string) page {
	p := page{file: file, path: getPagePath(file)}
	source = p.takeFrontMatter(source)
	if _, rest, found := bytes.Cut(source[:min(len(source), 200)], []byte("<!-- loio")); found {
		loio, _, _ := bytes.Cut(rest, []byte(" "))
		p.loio = string(loio)
	}

	headings, code := parseOutline(source)
	cleaner := cleaner{source: string(source), code: code, link: link}
	current, from := section{}, 0
	finish := func(to int) {
		if current.text = cleaner.clean(from, to); current.text != "" || current.level > 0 {
			p.sections = append(p.sections, current)
		}
	}
	taken := map[string]int{"top": 1}
	scanned, commentEnd, lastClose := 0, 0, bytes.LastIndex(source, []byte("-->"))
	for _, h := range headings {
		if commentEnd <= h.start && h.start < lastClose {
			commentEnd, scanned = cleaner.findCommentEnd(scanned, h.start), h.start
		}
		if p.loio != "" && h.level > 1 && isTemplateHeading(h.text) || h.start < commentEnd {
			continue
		}
		// Right under another heading, one of level 6 is how authors give that a second anchor.
		if h.level == 6 && current.level > 0 && len(bytes.TrimSpace(source[from:h.start])) == 0 {
			from = h.end
			continue
		}
		finish(h.start)
		current, from = section{level: h.level}, h.end
		current.heading, current.fragment = parseHeading(h.text)
		current.anchor = cmp.Or(slugify(current.heading), "section")
		for base := current.anchor; taken[current.anchor] > 0; taken[base]++ {
			current.anchor = fmt.Sprintf("%s-%d", base, taken[base])
		}
		taken[current.anchor]++
	}
	finish(len(source))
	p.resolveTitle()
	return p
}

// isTemplateHeading reports the headings of SAP's topic templates. What they part is one answer, and stays one section.
func isTemplateHeading(text string) bool {
	switch strings.TrimSpace(text) {
	case "Context", "Prerequisites", "Prerequisite", "Procedure", "Result", "Results", "Next Steps", "Example",
		"Preview", "Coding", "Symptom", "Reason and Prerequisites", "Solution", "Related Information":
		return true
	}
	return false
}

// getPagePath drops the extension of Markdown. Code keeps its own, since x.abap and x.cds may stand side by side.
func getPagePath(file string) string {
	if isMarkdown(file) {
		return strings.TrimSuffix(file, path.Ext(file))
	}
	return file
}

func isMarkdown(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".md" || extension == ".mdx" || extension == ".markdown"
}

func (p *page) takeFrontMatter(source []byte) []byte {
	rest, opened := bytes.CutPrefix(bytes.TrimLeft(source, "\n"), []byte("---"))
	front, body, closed := bytes.Cut(rest, []byte("\n---"))
	if !opened || !closed {
		return source
	}
	// Text between two rules is no mapping, and stays.
	var node yaml.Node
	if yaml.Unmarshal(front, &node) != nil || len(node.Content) == 0 || node.Content[0].Kind != yaml.MappingNode {
		return source
	}
	_ = node.Decode(&p.front) // A member of another type is left empty.
	return body
}

// resolveTitle makes the first section the page's own: it bears the title and holds whatever came before the first
// heading.
func (p *page) resolveTitle() {
	var preamble string
	if len(p.sections) > 0 && p.sections[0].level == 0 {
		preamble, p.sections = p.sections[0].text, p.sections[1:]
	}
	if !p.opensWithTitle() {
		name := strings.NewReplacer("-", " ", "_", " ").Replace(path.Base(p.path))
		p.sections = append(
			[]section{{level: 1, heading: cmp.Or(strings.TrimSpace(p.front.Title), name), anchor: "top"}},
			p.sections...)
	}
	first := &p.sections[0]
	summary := strings.TrimSpace(cmp.Or(p.front.Description, p.front.Synopsis))
	first.text = joinParagraphs(summary, preamble, first.text)
	p.title = first.heading
}

// opensWithTitle reports whether the first heading is of level 1, or else stands above all the others of a page with no
// other title.
func (p *page) opensWithTitle() bool {
	if len(p.sections) == 0 {
		return false
	}
	level := p.sections[0].level
	return level == 1 ||
		p.front.Title == "" && len(p.sections) > 1 &&
			!slices.ContainsFunc(p.sections[1:], func(s section) bool { return s.level <= level })
}

func joinParagraphs(paragraphs ...string) string {
	var joined strings.Builder
	for _, paragraph := range paragraphs {
		if paragraph != "" && joined.Len() > 0 {
			joined.WriteString("\n\n")
		}
		joined.WriteString(paragraph)
	}
	return joined.String()
}

type span struct{ start, end int }

type heading struct {
	span
	level int
	text  string
}

// depthLimitedParser opens no block below maxNesting others, since the parser takes quadratic time over deep ones.
type depthLimitedParser struct{ parser.BlockParser }

func (s depthLimitedParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	// A list that was opened must get its item.
	if depth > maxNesting && parent.Kind() != ast.KindList && s.Trigger() != nil {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

func newBlockParser() parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i, block := range blocks {
		blocks[i].Value = depthLimitedParser{block.Value.(parser.BlockParser)}
	}
	return parser.NewParser(parser.WithBlockParsers(blocks...))
}

// parseOutline finds the headings that stand outside lists and quotes, and the lines of code.
func parseOutline(source []byte) (headings []heading, code []span) {
	lineStart := func(at int) int { return bytes.LastIndexByte(source[:at], '\n') + 1 }
	lineEnd := func(at int) int {
		if n := bytes.IndexByte(source[at:], '\n'); n >= 0 {
			return at + n + 1
		}
		return len(source)
	}
	root := newBlockParser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() != ast.TypeBlock || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		lines := node.Lines()
		start, end := lineStart(lines.At(0).Start), lineEnd(max(lines.At(lines.Len()-1).Stop-1, 0))
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			if closing := source[end:lineEnd(end)]; len(bytes.Trim(closing, "> \t\n`~")) == 0 {
				end += len(closing)
			}
			code = append(code, span{lineStart(start - 1), end})
		case *ast.CodeBlock:
			code = append(code, span{start, end})
		case *ast.Heading:
			if underlined := !bytes.Contains(source[start:lines.At(0).Start], []byte("#")); underlined {
				end = lineEnd(end)
			}
			if node.Parent() == root && end-start <= maxHeadingBytes {
				headings = append(headings, heading{span{start, end}, node.Level, string(lines.Value(source))})
			}
		}
		return ast.WalkContinue, nil
	})
	return headings, code
}

// parseHeading returns a heading without its markup, and the id that its author gave it, if any.
func parseHeading(raw string) (plain, fragment string) {
	// Site generators take attributes, as in "Title {#id .class}", and components, as in "Title <Beta />".
	if at := strings.LastIndex(raw, "{"); at >= 0 && strings.HasSuffix(raw, "}") {
		attributes := strings.TrimLeft(raw[at+1:len(raw)-1], " :")
		if strings.HasPrefix(attributes, "#") || strings.HasPrefix(attributes, ".") {
			_, id, _ := strings.Cut(attributes, "#")
			fragment, _, _ = strings.Cut(id, " ")
			raw = strings.TrimSpace(raw[:at])
		}
	}
	if at := strings.LastIndex(raw, "<"); at > 0 && strings.HasSuffix(raw, "/>") {
		raw = raw[:at]
	}
	cleaner := cleaner{source: raw, link: func(string) string { return "" }}
	return strings.Join(
		strings.Fields(strings.NewReplacer("`", "", "*", "").Replace(cleaner.clean(0, len(raw)))),
		" ",
	), fragment
}

// slugify is text in lower case, with a hyphen for each run of other characters than letters and digits.
func slugify(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isAlphanumeric(r) }), "-")
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
