package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"syrup/core/answer"
	"syrup/core/result"
	"syrup/core/tokens"
	"syrup/core/value"
)

// formatHeading locates the page and says how to get the next. rankCount is the length of the longest ranking, or of
// the page.
func (t table) formatHeading(rankCount, rowCount int) string {
	const maxConditionTokens = 80
	noun, title := "rows", "Rows"
	if t.IsGrouped {
		noun, title = "groups", "Groups"
	}
	isRanked := t.Ranks != nil && !t.IsPivot
	switch {
	case rowCount == 0 && t.Skip > 0 && t.Total != 0:
		return fmt.Sprintf("No %s past the first %d%s.", noun, t.Skip, formatTotal("; there are ", t.Total))
	case rowCount == 0 && t.Condition != "":
		return "No rows match " + answer.EscapeLine(tokens.Clip(t.Condition, maxConditionTokens))
	case rowCount == 0:
		return "No rows."
	case !t.IsGrouped && t.Total == 1 && t.Skip == 0:
		return "Row 1 of 1"
	case t.IsGrouped && t.Total == rankCount && t.Skip == 0 && !isRanked:
		return ""
	}
	heading := fmt.Sprintf("%s %d-%d%s", title, t.Skip+1, t.Skip+rankCount, formatTotal(" of ", t.Total))
	if isRanked {
		heading = fmt.Sprintf(
			"Ranks %d-%d in each %s%s",
			t.Skip+1,
			t.Skip+rankCount,
			t.PartitionName,
			formatTotal("; all "+noun+": ", t.Total),
		)
	}
	switch {
	case !t.HasMore && rowCount == len(t.Rows):
		return heading
	case t.SkipParameter == "":
		return heading + "; more: " + t.Continuation
	}
	return fmt.Sprintf("%s; more: %s=%d", heading, t.SkipParameter, t.Skip+rankCount)
}

func formatTotal(prefix string, total int) string {
	if total < 0 {
		return ""
	}
	return prefix + strconv.Itoa(total)
}

func formatChildHeading(child result.Child, index int, parents []value.Row, limit int) string {
	shownCount, total, isPartial := countChildren(index, parents, limit)
	switch {
	case isPartial:
		return fmt.Sprintf("%s: only %d of more; %s", child.Name, shownCount, child.Continuation)
	case shownCount < total:
		return fmt.Sprintf("%s: only %d of %d; %s", child.Name, shownCount, total, child.Continuation)
	case total == 0:
		return child.Name + ": none"
	}
	return child.Name + ":"
}

// listMarks returns a line for each distinct mark, with the keys of the rows that have it.
func listMarks(layout result.Layout, rows []value.Row) (lines []string) {
	var marks []string
	keys := map[string][]string{}
	for _, row := range rows {
		if !layout.HasMarks || row.Values[len(layout.Columns)] == "" {
			continue
		}
		mark := row.Values[len(layout.Columns)]
		if !slices.Contains(marks, mark) {
			marks = append(marks, mark)
		}
		keys[mark] = append(keys[mark], quote(strings.Join(row.Values[:max(layout.KeyCount, 1)], "/")))
	}
	for _, mark := range marks {
		lines = append(lines, mark+": "+strings.Join(keys[mark], ", "))
	}
	return lines
}
