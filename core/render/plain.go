package render

import (
	"fmt"
	"slices"
	"strings"

	"syrup/core/answer"
	"syrup/core/report"
	"syrup/core/result"
	"syrup/core/tokens"
)

// WriteLists writes each list that has items on one line. Over the budget, all are cut to one length, and continuation
// says how to see more.
func WriteLists(lists []result.List, continuation string, notices []string, budget int) answer.Answer {
	write := func(itemLimit int) string {
		var w textWriter
		for _, list := range lists {
			line := list.Title + ": " + answer.EscapeLine(strings.Join(list.Items[:min(itemLimit, len(list.Items))], ", "))
			if len(list.Items) > itemLimit {
				line += fmt.Sprintf(" and %d more; %s", len(list.Items)-itemLimit, continuation)
			}
			if len(list.Items) > 0 {
				w.addLines(line)
			}
		}
		w.addNotices(notices)
		return w.String()
	}
	itemLimit := len(slices.MaxFunc(lists, func(a, b result.List) int { return len(a.Items) - len(b.Items) }).Items)
	fits := func() bool { return tokens.Fits(write(itemLimit), budget) }
	if !fits() {
		shrink(&itemLimit, fits)
	}
	return answer.Answer{Body: tokens.Clip(write(itemLimit), budget)}
}

// WriteRaw writes a body as it is, cut to the budget with a notice. In the JSON format, a body that is cut or is not
// JSON becomes a string.
func WriteRaw(body string, isTruncated bool, notices []string, style answer.Style) answer.Answer {
	write := func(length int) answer.Answer {
		text, remarks := body, notices
		if length < len(body) || isTruncated {
			text = strings.ToValidUTF8(body[:length], "")
			remarks = append(
				[]string{fmt.Sprintf("Cut after %d bytes. Narrow it with $select and $top, or leave out raw.", len(text))},
				notices...)
		}
		if style.Format == answer.Text {
			return answer.Answer{Body: strings.Join(append([]string{report.EscapeInvisible(text)}, remarks...), "\n")}
		}
		return answer.Answer{Body: string(appendJSON(nil, text)), Remarks: strings.Join(remarks, "\n")}
	}
	length := len(body)
	fits := func() bool { return write(length).Fits(style.Budget) }
	if !fits() {
		shrink(&length, fits)
	}
	return write(length)
}
