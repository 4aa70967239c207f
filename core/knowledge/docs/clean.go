package docs

import (
	"bytes"
	"html"
	"slices"
	"strings"
)

// lookAhead bounds the search for the end of a tag, link or code span, so that unclosed ones take no quadratic time.
const lookAhead = 2000

// cleaner rids Markdown of what costs tokens and says nothing: comments, layout tags, images, escapes and blank runs.
// Code stays as it is.
type cleaner struct {
	source string
	// code holds the blocks of code that are still ahead.
	code []span
	// link rewrites a link's target; with no target, the link's text stands alone.
	link func(target string) string

	out []byte
	// brackets are the places in out of each "[" that may yet open a link.
	brackets []int
	// cellStart is the length of out at the start of the latest table cell.
	cellStart int
	inCell    bool
}

func (c *cleaner) clean(from, to int) string {
	c.out, c.brackets, c.cellStart, c.inCell = c.out[:0], c.brackets[:0], -1, false
	// A comment that is never closed is text.
	lastClose := from + strings.LastIndex(c.source[from:to], "-->")
	for at := from; at < to; {
		for len(c.code) > 0 && c.code[0].start < at {
			c.code = c.code[1:]
		}
		if len(c.code) > 0 && c.code[0].start == at {
			c.breakLine()
			c.out, at = append(c.out, c.source[at:c.code[0].end]...), c.code[0].end
			continue
		}
		end := to
		if len(c.code) > 0 {
			end = min(to, c.code[0].start)
		}
		if at < lastClose && strings.HasPrefix(c.source[at:], "<!--") {
			at += strings.Index(c.source[at:to], "-->") + len("-->")
			continue
		}
		at += c.consumeNext(c.source[at:end])
	}
	return string(bytes.TrimSpace(c.out))
}

// findCommentEnd returns where a comment ends that opens between from and at and is still open there, else 0.
func (c *cleaner) findCommentEnd(from, at int) int {
	open := strings.LastIndex(c.source[from:at], "\n<!--")
	if open < 0 {
		return 0
	}
	next, _ := slices.BinarySearchFunc(c.code, from+open+1, func(code span, at int) int { return code.end - 1 - at })
	if next < len(c.code) && c.code[next].start <= from+open {
		return 0
	}
	return from + open + strings.Index(c.source[from+open:], "-->")
}

// consumeNext copies or drops what rest starts with, and returns its length.
func (c *cleaner) consumeNext(rest string) int {
	near := rest[:min(len(rest), lookAhead)]
	switch rest[0] {
	case '\n':
		c.endLine()
		return 1
	case ' ', '\t':
		// Indentation nests lists; other runs only align tables.
		line := c.out[bytes.LastIndexByte(c.out[max(0, len(c.out)-40):], '\n')+1+max(0, len(c.out)-40):]
		if indenting := len(bytes.Trim(line, " \t>")) == 0; indenting || c.out[len(c.out)-1] != ' ' {
			c.out = append(c.out, rest[0])
		}
		return 1
	case '-':
		run := len(rest) - len(strings.TrimLeft(rest, "-"))
		c.out = append(c.out, rest[:min(run, 3)]...)
		return run
	case '\\':
		if len(rest) > 1 && strings.IndexByte(`\_()[]{}<>*#$.-+!~`, rest[1]) >= 0 {
			c.out = append(c.out, rest[1])
			return 2
		}
	case '`':
		length := measureCodeSpan(rest)
		c.out = append(c.out, rest[:length]...)
		return length
	case '&':
		if end := strings.IndexByte(near[:min(len(near), 10)], ';'); end > 0 {
			c.out = append(c.out, strings.ReplaceAll(html.UnescapeString(rest[:end+1]), "\u00a0", " ")...)
			return end + 1
		}
	case '<':
		if length := c.consumeTag(near); length > 0 {
			return length
		}
	case '{':
		// Site generators style a paragraph with {.class}.
		end := strings.IndexAny(near, "}\n")
		if end > 0 && near[end] == '}' && len(near) > 2 && near[1] == '.' && isAlphanumeric(rune(near[2])) {
			return end + 1
		}
	case '[':
		if contents := "[[toc]]"; strings.HasPrefix(rest, contents) {
			return len(contents)
		}
		c.brackets = append(c.brackets, len(c.out))
	case ']':
		if length := c.closeLink(near); length > 0 {
			return length
		}
	}
	length := 1
	for length < len(rest) && !isMarkup(rest[length]) {
		length++
	}
	c.out = append(c.out, rest[:length]...)
	return length
}

func isMarkup(b byte) bool {
	switch b {
	case '\n', ' ', '\t', '-', '\\', '`', '&', '<', '[', ']', '{':
		return true
	}
	return false
}

// endLine leaves at most one blank line, and none inside a table cell.
func (c *cleaner) endLine() {
	if len(c.out) == c.cellStart {
		return
	}
	c.out = bytes.TrimRight(c.out, " \t")
	if !bytes.HasSuffix(c.out, []byte("\n\n")) && (!c.inCell || !bytes.HasSuffix(c.out, []byte("\n"))) {
		c.out = append(c.out, '\n')
	}
}

func (c *cleaner) breakLine() {
	if len(c.out) > 0 && c.out[len(c.out)-1] != '\n' {
		c.out = append(c.out, '\n')
	}
}

// measureCodeSpan returns the length of the code that text starts with, or of its backticks if they close nothing.
func measureCodeSpan(text string) int {
	ticks := len(text) - len(strings.TrimLeft(text, "`"))
	body := text[ticks:]
	// Three backticks are a fence inside an HTML block, and may hold blank lines.
	if ticks < 3 {
		body, _, _ = strings.Cut(body[:min(len(body), lookAhead)], "\n\n")
	}
	if end := strings.Index(body, text[:ticks]); end >= 0 {
		return end + 2*ticks
	}
	return ticks
}

// consumeTag handles the HTML tag that text starts with. It returns 0 for anything else, such as <your-name> or
// <Button>.
func (c *cleaner) consumeTag(text string) int {
	end := strings.IndexByte(text, '>')
	if end < 0 {
		return 0
	}
	name, closing := strings.CutPrefix(text[1:end], "/")
	if at := strings.IndexAny(name, " \n\t/"); at >= 0 {
		name = name[:at]
	}
	if length := strings.Index(text, "</a>"); length > 0 && strings.HasPrefix(text, `<a href="#top">`) {
		return length + len("</a>")
	}
	switch name {
	case "tr":
		c.out = bytes.TrimRight(c.out, " \t\n")
		c.breakLine()
		c.cellStart = len(c.out)
	case "td", "th":
		if c.inCell = !closing; closing {
			c.out = bytes.TrimRight(c.out, " \t\n")
			if bytes.HasSuffix(c.out, []byte("```")) {
				c.breakLine()
			}
			c.out = append(c.out, " | "...)
		}
		c.cellStart = len(c.out)
	case "li":
		if !closing {
			c.breakLine()
			c.out = append(c.out, "- "...)
		}
	case "code":
		c.out = append(c.out, '`')
	case "br", "p", "dt", "dd", "summary", "h1", "h2", "h3", "h4", "h5", "h6":
		if len(c.out) > 0 && c.out[len(c.out)-1] > ' ' {
			c.out = append(c.out, ' ')
		}
	case "a",
		"b",
		"i",
		"u",
		"em",
		"strong",
		"span",
		"div",
		"img",
		"hr",
		"sup",
		"sub",
		"small",
		"kbd",
		"font",
		"center",
		"nobr",
		"pre",
		"ul",
		"ol",
		"dl",
		"details",
		"table",
		"thead",
		"tbody",
		"caption",
		"col",
		"colgroup",
		"figure",
		"figcaption":
	case "style", "script":
		if length := strings.Index(text, "</"+name+">"); length >= 0 && !closing {
			return length + len(name) + len("</>")
		}
		return 0
	default:
		return 0
	}
	return end + 1
}

// closeLink handles the "](target)" that text may start with.
func (c *cleaner) closeLink(text string) int {
	if len(c.brackets) == 0 {
		return 0
	}
	open := c.brackets[len(c.brackets)-1]
	c.brackets = c.brackets[:len(c.brackets)-1]
	length := measureLinkTarget(text)
	if length == 0 || open >= len(c.out) || len(c.out)-open > lookAhead {
		return 0
	}
	target, _, _ := strings.Cut(strings.TrimSpace(text[len("]("):length-1]), " ")
	target = c.link(strings.Trim(target, "<>"))
	if isImage := open > 0 && c.out[open-1] == '!'; isImage {
		c.out = c.out[:open-1]
	} else if target == "" || open == len(c.out)-1 || string(c.out[open+1:]) == target {
		c.out = append(c.out[:open], c.out[open+1:]...)
	} else {
		c.out = append(c.out, "]("+target+")"...)
	}
	return length
}

// measureLinkTarget returns the length of the "](target)" that text starts with, or 0.
func measureLinkTarget(text string) int {
	if !strings.HasPrefix(text, "](") {
		return 0
	}
	depth := 0
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// extractPlainText is cleaned text as a search sees it: without link targets, emphasis, quote marks and fences.
// linked counts the bytes that are the text of links.
func extractPlainText(text string) (plain string, linked int) {
	out := make([]byte, 0, len(text))
	for line := range strings.Lines(text) {
		line = strings.TrimLeft(line, " \t>")
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, ":::") {
			continue
		}
		if rest := strings.TrimLeft(line, "#"); len(line)-len(rest) > 1 && strings.HasPrefix(rest, " ") {
			line = strings.Trim(rest, " :\n") + ":\n"
		}
		// In a path or a power, ** is no emphasis.
		if strings.Count(line, "**")%2 == 0 && !strings.Contains(line, "**/") {
			line = strings.ReplaceAll(line, "**", "")
		}
		for {
			at := strings.Index(line, "](")
			if at < 0 {
				break
			}
			open, length := strings.LastIndexByte(line[:at], '['), measureLinkTarget(line[at:min(len(line), at+lookAhead)])
			if open < 0 || length == 0 || !strings.HasPrefix(line[at+2:], "/") && !strings.HasPrefix(line[at+2:], "http") {
				out, line = append(out, line[:at+2]...), line[at+2:]
				continue
			}
			out, line = append(append(out, line[:open]...), line[open+1:at]...), line[at+length:]
			linked += at - open
		}
		out = append(out, line...)
	}
	return string(out), linked
}
