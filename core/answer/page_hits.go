package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"syrup/core/knowledge"
	"syrup/core/tokens"
)

const (
	// leastSnippetBytes is how short snippets get before hits are dropped.
	leastSnippetBytes = 120
	hitTitleBytes     = 160
)

// Hits lays out search results under their remarks. To fit the budget it shortens the longest snippets, then drops the
// last hits.
func Hits(hits []knowledge.Hit, remarks []string, style Style) (Answer, error) {
	width := leastSnippetBytes
	for _, hit := range hits {
		width = max(width, len(hit.Snippet))
	}
	notes := strings.TrimSpace(strings.Join(remarks, "\n"))
	for count := len(hits); ; {
		left := ""
		if count < len(hits) {
			left = fmt.Sprintf("\nThe best %d of %d hits fit the token budget.", count, len(hits))
		}
		laidOut := layOutHits(hits[:count], width, strings.TrimSpace(notes+left), style.Format)
		switch {
		case tokens.Fits(laidOut.Body+"\n"+laidOut.Remarks, style.Budget):
			return laidOut, nil
		case width > leastSnippetBytes:
			width = max(width*4/5, leastSnippetBytes)
		case count > 1:
			count--
		case width > 0:
			width, notes = 0, tokens.Clip(notes, style.Budget/4)
		default:
			return Answer{}, fmt.Errorf("One hit does not fit in %d tokens. The user must raise --max-tokens.", style.Budget)
		}
	}
}

func layOutHits(hits []knowledge.Hit, width int, remarks string, format Format) Answer {
	shown := append([]knowledge.Hit{}, hits...)
	for i, hit := range shown {
		shown[i].Title, shown[i].Snippet = shortened(hit.Title, hitTitleBytes), shortened(hit.Snippet, width)
	}
	if format == JSON {
		return Answer{Body: compactJSON(map[string][]knowledge.Hit{"results": shown}), Remarks: remarks}
	}
	blocks := []string{remarks}
	for _, hit := range shown {
		// Each part keeps to its line, and the snippet is quoted, so that no text can pose as another hit.
		lines := []string{
			fmt.Sprintf("⭐️ **%s** (Score: %.2f)", EscapeLine(hit.ID), hit.Score),
			EscapeLine(cmp.Or(hit.Library, "📄") + ": " + hit.Title),
		}
		if hit.Snippet != "" {
			lines = append(lines, "> "+strings.Join(strings.Fields(hit.Snippet), " "))
		}
		if hit.URL != hit.ID {
			lines = append(lines, EscapeLine(hit.URL))
		}
		blocks = append(blocks, strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
	}
	return Answer{Body: strings.TrimSpace(strings.Join(blocks, "\n\n"))}
}

func shortened(text string, width int) string {
	switch {
	case len(text) <= width:
		return text
	case width == 0:
		return ""
	}
	return strings.TrimSpace(leadingPart(text, width)) + "…"
}
