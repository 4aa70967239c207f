package syntax

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// getDateOffsetPatterns match the SQL dialects' spellings of a time before today, at the start of a value.
var getDateOffsetPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const (
		today = `(?:current_date|current_timestamp|curdate|getdate|sysdate|now|today)(?:\(\))?`
		unit  = `(?P<unit>day|week|month|year)s?`
		count = `(?P<count>\d{1,5})`
	)
	var patterns []*regexp.Regexp
	for _, pattern := range []string{
		today + ` *- *(?:interval +)?'?` + count + `'?(?: *` + unit + `|d)?'?(?:$|[ )])`,
		`date_sub\(` + today + `, *interval +` + count + ` +` + unit + `\)`,
		`dateadd\('?` + unit + `'?, *-` + count + `, *` + today + `\)`,
		`date(?:time)?\('now', *'-` + count + ` +` + unit + `'\)`,
	} {
		patterns = append(patterns, regexp.MustCompile(`^(?i)`+pattern))
	}
	return patterns
})

// acceptDateOffset consumes a value such as CURRENT_DATE - 30, and returns it in the words that ParsePeriod reads.
// After ">=" it is SQL's idiom for the last 30 days.
func (p *parser) acceptDateOffset(operator Operator) (text string, isFound bool) {
	first := p.peek()
	rest := p.text[first.start:]
	if first.kind != tokenWord || isDigit(rest[0]) || !strings.ContainsAny(rest, "-(") {
		return "", false
	}
	for i, pattern := range getDateOffsetPatterns() {
		match := pattern.FindStringSubmatch(rest)
		if match == nil {
			continue
		}
		end := first.start + len(match[0])
		if i == 0 && strings.HasSuffix(match[0], ")") {
			end-- // The bracket closes an enclosing condition.
		}
		for p.peek().kind != tokenEnd && p.peek().start < end {
			p.index++
		}
		unit := strings.ToLower(cmp.Or(match[pattern.SubexpIndex("unit")], "day"))
		count := match[pattern.SubexpIndex("count")]
		isSinceYesterday := count == "1" && unit == "day"
		if operator == GreaterOrEqual && !isSinceYesterday && !strings.HasPrefix(strings.ToLower(rest), "today") {
			return "last " + count + " " + unit + "s", true
		}
		return count + " " + unit + "s ago", true
	}
	return "", false
}

// getDateFormatUnit returns the calendar unit by which a format of strftime, DATE_FORMAT or TO_CHAR groups, or "".
func getDateFormatUnit(format string) string {
	switch strings.ToLower(format) {
	case "%y", "yyyy":
		return "year"
	case "%y-%m", "yyyy-mm":
		return "month"
	}
	return ""
}

// convertSQLCall rewrites EXTRACT(YEAR FROM F), DATE_TRUNC('month', F) and strftime('%Y', F) to year(F) and month(F).
func convertSQLCall(call Term) Term {
	var unit, field string
	switch hasTwoFields := len(call.Operands) == 2 && call.Operands[0].IsField() && call.Operands[1].IsField(); {
	case call.Function == "extract":
		if words := strings.Fields(call.Name); len(words) > 2 && strings.EqualFold(words[1], "from") {
			unit, field = words[0], strings.Join(words[2:], " ")
		}
	case !hasTwoFields:
	case equalsAny(call.Function, "date_trunc", "datetrunc", "date_part", "datepart"):
		unit, field = call.Operands[0].Name, call.Operands[1].Name
	case call.Function == "strftime":
		unit, field = getDateFormatUnit(call.Operands[0].Name), call.Operands[1].Name
	case equalsAny(call.Function, "date_format", "to_char"):
		unit, field = getDateFormatUnit(call.Operands[1].Name), call.Operands[0].Name
	}
	if unit = GetCalendarUnitName(unit); unit != "" {
		return Term{Function: unit, Name: field}
	}
	return call
}
