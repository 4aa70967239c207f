package answer

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"syrup/core/knowledge"
	"syrup/core/tokens"
)

// AllPages asks Page for the whole document in one answer.
const AllPages = -1

const (
	// maxPageCharacters bounds one answer, whatever the budget.
	maxPageCharacters = 75_000
	// leastPageTokens is the room that a page needs for its text.
	leastPageTokens = 30
	// widestPageNote stands in for the note while pages are measured.
	widestPageNote = "Page 9999 of 9999; more: page=9999"
)

// ParsePage reads a page argument: a number, "all", or nothing for the first page.
func ParsePage(text string) (int, error) {
	if strings.EqualFold(text, "all") {
		return AllPages, nil
	}
	page, err := strconv.Atoi(text)
	if text != "" && (err != nil || page < 0) {
		return 0, fmt.Errorf("page must be a number from 1, or all, not %q.", tokens.Clip(text, 20))
	}
	return max(page, 1), nil
}

// Page lays out one page of a document, or AllPages. The text format shows title, URL and text;
// the JSON format is the document with that page's text. Pages end at natural boundaries and join up to the whole text.
func Page(document knowledge.Document, page int, style Style) (Answer, error) {
	p := pager{document, style}
	p.document.Title = tokens.Clip(strings.Join(strings.Fields(document.Title), " "), max(style.Budget/5, 60))
	if !p.fits("", widestPageNote, style.Budget*2/3) {
		p.document.Metadata = nil
	}
	if page <= 1 && p.fits(document.Text, "", style.Budget) {
		return p.render(document.Text, ""), nil
	}
	if !p.fits("", widestPageNote, style.Budget-leastPageTokens) {
		return Answer{}, fmt.Errorf("The title and link of this document leave no room for its text in %d tokens. "+
			"The user must raise --max-tokens.", style.Budget)
	}
	pages := p.split()
	if page == AllPages {
		if abridged, fits := p.abridge(pages); fits {
			return abridged, nil
		}
	}
	page = max(page, 1)
	if page > len(pages) {
		return Answer{}, fmt.Errorf("page must be from 1 to %d, or all, not %d.", len(pages), page)
	}
	note := fmt.Sprintf("Page %d of %d", page, len(pages))
	if page < len(pages) {
		note += fmt.Sprintf("; more: page=%d", page+1)
	}
	return p.render(pages[page-1].lead+pages[page-1].text, note), nil
}

type pager struct {
	document knowledge.Document
	style    Style
}

func (p pager) render(text, note string) Answer {
	if p.style.Format == JSON {
		document := p.document
		document.Text = text
		if document.Metadata == nil {
			document.Metadata = map[string]string{}
		}
		return Answer{Body: compactJSON(document), Remarks: note}
	}
	var head strings.Builder
	for _, line := range []string{p.document.Title, p.document.URL, note} {
		if line != "" {
			head.WriteString(line + "\n")
		}
	}
	return Answer{Body: strings.TrimSpace(head.String() + "\n" + text)}
}

// compactJSON leaves <, > and & as they are, since their escapes cost three tokens each.
func compactJSON[T any](value T) string {
	// Strings and finite numbers always encode.
	encoded, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return string(encoded)
}

func (p pager) whole(text, note string) string {
	rendered := p.render(text, note)
	return rendered.Body + "\n" + rendered.Remarks
}

func (p pager) fits(text, note string, budget int) bool {
	return utf8.RuneCountInString(text) <= maxPageCharacters && tokens.Fits(p.whole(text, note), budget)
}

// part is one page. lead repeats the opening of the listing or table that text continues.
type part struct{ lead, text string }

// split cuts the text into pages. Each page's length is guessed from the last one's, so most are counted once.
func (p pager) split() []part {
	const aim = 0.96
	frame := tokens.Cost(p.whole("", widestPageNote))
	room, bytesPerToken := float64(p.style.Budget-frame), 4.0
	var pages []part
	lead := ""
	for rest := p.document.Text; rest != "" || pages == nil; {
		for limit := maxPageCharacters - len(lead); ; {
			text := leadingPart(rest, min(limit, int(aim*room*bytesPerToken)-len(lead)))
			cost := tokens.Cost(p.whole(lead+text, widestPageNote))
			bytesPerToken = float64(len(lead+text)) / float64(max(cost-frame, 1))
			// The margin covers tokens that merge differently beside the real note.
			if cost <= p.style.Budget-2 || len(text) <= utf8.UTFMax {
				pages, rest = append(pages, part{lead, text}), rest[len(text):]
				// A program joins the pages up, so it gets no lead.
				if lead = reopening(lead+text, rest); p.style.Format == JSON || len(lead) > int(room/2) {
					lead = ""
				}
				break
			}
			limit = len(text) - 1
		}
	}
	return pages
}

// abridge keeps the first 60% and the last 20% of what one answer holds, and says which pages have the rest.
func (p pager) abridge(pages []part) (abridged Answer, fits bool) {
	text := p.document.Text
	total := utf8.RuneCountInString(text)
	limit := len(text) * maxPageCharacters / max(total, 1)
	if start := text[:min(len(text), limit)]; !tokens.Fits(start, p.style.Budget) {
		limit = len(start) * p.style.Budget / tokens.Cost(start)
	}
	for limit = min(limit, len(text)); limit >= 100; limit = limit * 9 / 10 {
		head, tail := leadingPart(text, limit*6/10), trailingPart(text, limit*2/10)
		end := len(text) - len(tail)
		notice := fmt.Sprintf("[%d of %d characters are left out here. Read them with %s.]",
			utf8.RuneCountInString(text[len(head):end]), total, pageRange(pages, len(head), end))
		if head = strings.TrimRight(head, "\n"); openFence(head) != "" {
			head += "\n" + fenceOf(openFence(head))
		}
		if kept := head + "\n\n" + notice + "\n\n" + reopening(text[:end], tail) + tail; p.fits(kept, "", p.style.Budget) {
			return p.render(kept, ""), true
		}
	}
	return Answer{}, false
}

// pageRange names the pages that hold the bytes from start to end.
func pageRange(pages []part, start, end int) string {
	first, last, offset := 1, 1, 0
	for _, page := range pages {
		if offset += len(page.text); offset <= start {
			first++
		}
		if offset < end {
			last++
		}
	}
	if first == last {
		return fmt.Sprintf("page=%d", first)
	}
	return fmt.Sprintf("page=%d to page=%d", first, last)
}

// reopening returns the lines that after needs if it is read without before: a listing's fence, or a table's head.
func reopening(before, after string) string {
	if fence := openFence(before); fence != "" || !strings.HasPrefix(after, "|") {
		return fence
	}
	var head []string
	for line := range strings.Lines(before) {
		if !strings.HasPrefix(line, "|") {
			head = nil
		} else if len(head) < 2 {
			head = append(head, line)
		}
	}
	if len(head) < 2 || !strings.HasSuffix(before, "\n") {
		return ""
	}
	return head[0] + head[1]
}

// openFence returns the line that opens the listing in which text ends, if any.
func openFence(text string) (opening string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch fence := fenceOf(line); {
		case len(fence) < 3:
		case opening == "" && !strings.Contains(line[len(fence):], "`"):
			opening = line + "\n"
		case fence == line && strings.HasPrefix(fence, fenceOf(opening)):
			opening = ""
		}
	}
	return opening
}

func fenceOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, "`~"))] }

// textBoundaries are the places to cut, best first. The cut falls after the first width bytes of the mark.
var textBoundaries = [...]struct {
	mark  string
	width int
}{{"\n\n#", 2}, {"\n\n", 2}, {"\n", 1}, {". ", 2}, {" ", 1}}

// leadingPart returns the start of text, at most limit bytes but at least a character, ending at the best boundary near
// the limit.
func leadingPart(text string, limit int) string {
	if limit = max(limit, utf8.UTFMax); len(text) <= limit {
		return text
	}
	from := limit * 7 / 10
	for _, boundary := range textBoundaries {
		if at := strings.LastIndex(text[from:limit], boundary.mark); at >= 0 {
			return text[:from+at+boundary.width]
		}
	}
	for back := range utf8.UTFMax {
		if utf8.RuneStart(text[limit-back]) {
			return text[:limit-back]
		}
	}
	return text[:limit]
}

// trailingPart returns the end of text, at most limit bytes, starting at the best boundary near the limit.
func trailingPart(text string, limit int) string {
	text = text[len(text)-limit:]
	for _, boundary := range textBoundaries {
		if at := strings.Index(text[:limit*3/10], boundary.mark); at >= 0 {
			return text[at+boundary.width:]
		}
	}
	return strings.ToValidUTF8(text, "")
}
