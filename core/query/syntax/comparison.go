package syntax

import (
	"strings"

	"syrup/core/query/queryerr"
)

// These operators exist only during parsing.
const (
	like    Operator = "like"
	between Operator = "between"
	// from is between with an optional upper bound.
	from Operator = "from"
)

type operatorSpellings struct {
	operator  Operator
	isNegated bool
	spellings []string
}

// operators are matched in this order, so a phrase precedes its own prefix.
var operators = []operatorSpellings{
	{Empty, true, []string{"is not empty", "is not null", "is not blank", "not empty"}},
	{Empty, false, []string{"is empty", "is null", "is blank"}},
	{
		Equal,
		true,
		[]string{"!=", "<>", "≠", "ne", "is not in", "not in", "is not", "not equal to", "not equals", "ungleich"},
	},
	{LessOrEqual, false, []string{"<=", "≤", "le", "until"}},
	{GreaterOrEqual, false, []string{">=", "≥", "ge", "since"}},
	{Less, false, []string{"<", "lt", "is before", "before"}},
	{Greater, false, []string{">", "gt", "is after", "after"}},
	{Contains, true, []string{"not contains", "does not contain"}},
	{Contains, false, []string{"contains", "enthält"}},
	{StartsWith, true, []string{"not startswith"}},
	{StartsWith, false, []string{"startswith", "starts with"}},
	{EndsWith, true, []string{"not endswith"}},
	{EndsWith, false, []string{"endswith", "ends with"}},
	{like, true, []string{"not like", "not ilike"}},
	{like, false, []string{"like", "ilike"}},
	{between, true, []string{"not between"}},
	{between, false, []string{"is between", "between"}},
	{Equal, false, []string{"=", "==", "eq", "equals", "is in", "in", "is equal to", "is", "ist", ":"}},
}

// matchOperator returns the comparison operator that follows and its length in tokens, which is 0 if there is none.
func (p *parser) matchOperator() (match operatorSpellings, length int) {
	if match, length = p.matchInformalOperator(); length > 0 {
		return match, length
	}
	for _, candidate := range operators {
		for _, spelling := range candidate.spellings {
			if length := p.matchPhrase(spelling); length > 0 {
				return candidate, length
			}
		}
	}
	return operatorSpellings{}, 0
}

func (p *parser) parseComparison() (Condition, error) {
	if p.isBoundFirst() {
		return p.parseBoundFirst()
	}
	// "in last fiscal year" omits the field.
	term := Term{Name: "date"}
	if !p.peek().is("in", "im", "since", "seit") || !p.peekAt(1).is("fiscal") && !startsQuantity(p.peekAt(1)) {
		var err error
		if term, err = p.parseTerm(); err != nil {
			return Condition{}, err
		}
	}
	p.splitAtColon()
	if p.peek().is(":") && p.peekAt(1).is("<", "<=", ">", ">=", "=", "!=") {
		p.index++
	}
	isOData := p.peek().is("eq", "ne", "lt", "le", "gt", "ge")
	match, length := p.matchOperator()
	if length == 0 {
		if next := p.peek(); next.kind != tokenEnd && !next.is("and", "or", "&&", "||", ")", ",") {
			return Condition{}, p.newExpectedError("a comparison such as =, > or contains")
		}
		if term.Number != "" {
			// A number without a comparison can only be a year.
			term = Term{Name: term.Number}
		}
		return Condition{Operator: Word, Term: term}, nil
	}
	p.index += length
	condition, err := p.parseRightSide(Condition{Operator: match.operator, Term: term, IsOData: isOData})
	if match.isNegated {
		condition = negate(condition)
	}
	return condition, err
}

func (p *parser) parseRightSide(condition Condition) (Condition, error) {
	switch {
	case condition.Operator == Empty:
		return condition, nil
	case condition.Operator == Equal && p.accept("(", "["):
		return p.parseValueList(condition)
	case IsAggregateName(p.peek().text) && p.peek().kind == tokenWord && p.peekAt(1).is("("):
		right, err := p.parseTerm()
		condition.Right = &right
		return condition, err
	}
	if offset, isOffset := p.acceptDateOffset(condition.Operator); isOffset {
		condition.Values = []string{offset}
		return condition, nil
	}
	text, isQuoted, err := p.parseValue(false)
	if err != nil {
		return Condition{}, err
	}
	condition.Values, condition.IsQuoted = []string{text}, isQuoted
	switch condition.Operator {
	case Less, LessOrEqual, Greater, GreaterOrEqual:
		if !isQuoted {
			condition.Values[0] = expandMagnitude(text)
		}
	case Equal:
		if first, last, isRange := cutRange(text); isRange && !isQuoted {
			return NewRange(condition, first, last), nil
		}
		if text == "" || !isQuoted && equalsAny(text, "null", "empty") {
			condition.Operator, condition.Values = Empty, nil
		}
	case like:
		return convertLikePattern(condition)
	case between, from:
		if first, last, isRange := cutRange(text, "und", "until"); isRange && !isQuoted {
			return NewRange(condition, first, last), nil
		}
		if condition.Operator == from && !p.peek().is("to", "bis") {
			condition.Operator = GreaterOrEqual
			return condition, nil
		}
		if !p.accept("and", "und", "to", "bis") {
			return Condition{}, p.newExpectedError(`"and"`)
		}
		last, _, err := p.parseValue(false)
		return NewRange(condition, expandMagnitude(text), expandMagnitude(last)), err
	}
	return condition, nil
}

// NewRange returns the test that the term of condition is from first to last, inclusive.
func NewRange(condition Condition, first, last string) Condition {
	lower, upper := condition, condition
	lower.Operator, lower.Values = GreaterOrEqual, []string{first}
	upper.Operator, upper.Values = LessOrEqual, []string{last}
	return NewConjunction([]Condition{lower, upper})
}

func (p *parser) parseValueList(condition Condition) (Condition, error) {
	condition.IsQuoted = true
	for hasMore := true; hasMore; hasMore = p.accept(",") {
		text, _, err := p.parseValue(true)
		if err != nil {
			return Condition{}, err
		}
		condition.Values = append(condition.Values, text)
	}
	if p.accept("]") {
		return condition, nil
	}
	return condition, p.expect(")")
}

func convertLikePattern(condition Condition) (Condition, error) {
	pattern := strings.ReplaceAll(condition.Values[0], "*", "%")
	hasPrefixWildcard, hasSuffixWildcard := strings.HasPrefix(pattern, "%"), strings.HasSuffix(pattern, "%")
	switch {
	case hasPrefixWildcard == hasSuffixWildcard:
		condition.Operator = Contains
	case hasPrefixWildcard:
		condition.Operator = EndsWith
	default:
		condition.Operator = StartsWith
	}
	condition.Values[0] = strings.Trim(pattern, "%")
	if strings.Contains(condition.Values[0], "%") {
		return Condition{}, queryerr.New(queryerr.Syntax, "A wildcard is allowed only at the start or the end.")
	}
	return condition, nil
}

// parseValue parses a quoted value, or unquoted words up to the next keyword. Outside a list, 1,000.50 is one value.
func (p *parser) parseValue(isInList bool) (text string, isQuoted bool, err error) {
	first := p.peek()
	if first.kind == tokenQuoted {
		p.index++
		return first.text, true, nil
	}
	if first.is("date", "timestamp") && p.peekAt(1).kind == tokenQuoted {
		p.index += 2
		return p.tokens[p.index-1].text, true, nil
	}
	wrapsLiteral := p.peekAt(1).is("(") && p.peekAt(2).kind == tokenQuoted && p.peekAt(3).is(")")
	if wrapsLiteral && first.is("tolower", "toupper", "date") {
		p.index += 4
		return p.tokens[p.index-2].text, true, nil
	}
	if first.kind != tokenWord {
		return "", false, p.newExpectedError("a value")
	}
	last := first
	for p.index++; ; p.index++ {
		next := p.peek()
		isDigitSeparator := !isInList && next.is(",") && isDigit(p.text[next.start-1]) &&
			next.end < len(p.text) && isDigit(p.text[next.end])
		if !isDigitSeparator && (next.kind != tokenWord || next.is("and", "or")) {
			break
		}
		last = next
	}
	if p.peek().is("(") && p.peekAt(1).is(")") && last.is("today", "now", "curdate", "current_date") {
		p.index += 2
	}
	return p.text[first.start:last.end], false, nil
}

func isDigit(character byte) bool { return '0' <= character && character <= '9' }
