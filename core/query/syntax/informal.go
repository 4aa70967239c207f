package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file reads the informal spellings that small models and users write. Each of its words can also occur in a
// label or a name, such as "Valid From" and "Müller und Söhne", and so is a keyword only in the stated context.

// informalOperators are operators only before a number or a period.
var informalOperators = []operatorSpellings{
	{GreaterOrEqual, false, []string{"greater than or equal to", "at least", "on or after", "mindestens", "seit", "ab"}},
	{LessOrEqual, false, []string{"less than or equal to", "at most", "on or before", "up to", "höchstens", "bis"}},
	{Greater, false, []string{"greater than", "more than", "larger than", "above", "over", "größer als", "über", "nach"}},
	{Less, false, []string{"less than", "smaller than", "below", "under", "kleiner als", "unter", "vor"}},
	{between, false, []string{"zwischen"}},
	{from, false, []string{"from", "von", "vom"}},
	{Equal, false, []string{"during", "within", "on", "im", "am"}},
}

func (p *parser) matchInformalOperator() (match operatorSpellings, length int) {
	for _, candidate := range informalOperators {
		for _, spelling := range candidate.spellings {
			length := max(p.matchPhrase(spelling), p.matchPhrase("is "+spelling))
			if length > 0 && startsQuantity(p.peekAt(length)) {
				return candidate, length
			}
		}
	}
	return operatorSpellings{}, 0
}

// startsQuantity reports whether t can be the first token of a number or a period.
func startsQuantity(t token) bool {
	first, _ := utf8.DecodeRuneInString(t.text)
	if t.kind == tokenEnd || t.kind == tokenSymbol {
		return false
	}
	return unicode.IsDigit(first) || unicode.Is(unicode.Sc, first) || isPeriodWord(t.text)
}

// markInformalConjunctions turns "und", "oder", "&" and ";" into keywords where a comparison follows them.
func (p *parser) markInformalConjunctions() {
	defer func() { p.index = 0 }()
	for p.index = 0; p.peek().kind != tokenEnd; p.index++ {
		if word := p.peek(); word.kind == tokenWord {
			if index := strings.IndexAny(word.text, "&;"); index > 0 {
				p.splitToken(index)
			} else if index == 0 {
				p.splitToken(1)
			}
		}
		keyword := "and"
		if p.peek().is("oder") {
			keyword = "or"
		}
		if p.index > 0 && p.peek().is("und", "oder", "&", ";") && p.isComparisonAt(1) {
			p.tokens[p.index].text = keyword
		}
	}
}

// isComparisonAt reports whether a name of up to three words and an operator start at that distance.
func (p *parser) isComparisonAt(distance int) bool {
	const maxNameWords = 3
	start := p.index
	defer func() { p.index = start }()
	p.index += distance
	for range maxNameWords {
		word := p.peek()
		if word.kind != tokenWord || word.is("and", "or", "und", "oder") || isDigit(word.text[0]) {
			return false
		}
		p.index++
		if _, length := p.matchOperator(); length > 0 || strings.HasSuffix(word.text, ":") {
			return true
		}
	}
	return false
}

// splitAtColon makes a token of the colon in "status: open" and "amount:desc".
func (p *parser) splitAtColon() {
	word := p.peek()
	index := strings.IndexByte(word.text, ':')
	if word.kind != tokenWord || index < 0 || isDigit(word.text[0]) {
		return
	}
	start := p.index
	if index > 0 {
		p.splitToken(index)
		p.index++
	}
	p.splitToken(1)
	p.index = start
}

// cutRange splits "A..B", or a number or a period that is followed by "to" or by one of extraSeparators and another one.
func cutRange(text string, extraSeparators ...string) (first, last string, isRange bool) {
	if first, last, isRange = strings.Cut(text, ".."); isRange {
		return strings.TrimSpace(first), strings.TrimSpace(last), first != "" && last != ""
	}
	words := strings.Fields(text)
	index := slices.IndexFunc(words, func(word string) bool {
		return equalsAny(word, "to", "bis", "through") || equalsAny(word, extraSeparators...)
	})
	if index <= 0 || index == len(words)-1 ||
		!startsQuantity(token{kind: tokenWord, text: words[0]}) ||
		!startsQuantity(token{kind: tokenWord, text: words[index+1]}) {
		return "", "", false
	}
	return strings.Join(words[:index], " "), strings.Join(words[index+1:], " "), true
}

// parseBoundFirst parses "100 < amount" and "100 < amount <= 200".
func (p *parser) parseBoundFirst() (Condition, error) {
	mirrored := map[string]Operator{"<": Greater, "<=": GreaterOrEqual, ">": Less, ">=": LessOrEqual}
	bound := Condition{Operator: mirrored[p.peekAt(1).text], Values: []string{p.peek().text}}
	p.index += 2
	var err error
	if bound.Term, err = p.parseTerm(); err != nil {
		return Condition{}, err
	}
	if !p.peek().is("<", "<=", ">", ">=") {
		return bound, nil
	}
	other := Condition{Operator: Operator(p.peek().text), Term: bound.Term}
	p.index++
	other, err = p.parseRightSide(other)
	return NewConjunction([]Condition{bound, other}), err
}

func (p *parser) isBoundFirst() bool {
	first, field := p.peek(), p.peekAt(2)
	return first.text != "" && isDigit(first.text[0]) && p.peekAt(1).is("<", "<=", ">", ">=") &&
		field.kind == tokenWord && startsWithLetter(field.text)
}

// expandMagnitude writes out "50k" and "1.5 million", and keeps a unit that follows.
func expandMagnitude(text string) string {
	start := strings.IndexFunc(text, unicode.IsDigit)
	length := strings.IndexFunc(text[max(start, 0):], func(r rune) bool { return !unicode.IsDigit(r) && r != '.' })
	if start < 0 || length < 0 || strings.ContainsFunc(text[:start], unicode.IsLetter) {
		return text
	}
	number, rest := text[start:start+length], text[start+length:]
	for suffix, zeroCount := range map[string]int{"k": 3, "million": 6} {
		unit, hasSuffix := strings.CutPrefix(rest, suffix)
		if !hasSuffix && len(suffix) > 1 {
			// "5 k" would be kelvin, so only the word may follow a space.
			unit, hasSuffix = strings.CutPrefix(rest, " "+suffix)
		}
		whole, fraction, _ := strings.Cut(number, ".")
		// Three decimals could also be a German group of thousands.
		if hasSuffix && isNumber(number) && len(fraction) < 3 && (unit == "" || unit[0] == ' ') {
			return text[:start] + whole + fraction + strings.Repeat("0", zeroCount-len(fraction)) + unit
		}
	}
	return text
}

// convertAggregatePhrase reads "sum of amount" and "total amount" as sum(amount), as it does "sum" alone.
func convertAggregatePhrase(term Term) Term {
	words := strings.Fields(term.Name)
	if !term.IsField() || len(words) == 0 {
		return term
	}
	function := GetAggregateName(words[0])
	words = words[1:]
	if len(words) > 0 && equalsAny(words[0], "of", "von") {
		words = words[1:]
	}
	switch field := strings.Join(words, " "); {
	case function == "count" && (field == "" || field == "*"):
		return Term{Name: function}
	// "count of customers" can mean rows or distinct values, and "total orders" a count or a sum.
	case function == "" || function == "count" || strings.HasSuffix(field, "s"):
		return term
	case field != "":
		return Term{Function: function, Name: field}
	case function == "sum" || function == "avg":
		return Term{Function: function, Name: "amount"}
	}
	return term
}

// convertGroupPhrase reads "by customer" as customer, and "per month" and "monthly" as month.
func convertGroupPhrase(term Term) Term {
	if !term.IsField() {
		return term
	}
	if first, rest, _ := strings.Cut(term.Name, " "); rest != "" && equalsAny(first, "by", "per", "nach", "pro", "je") {
		term.Name = rest
	}
	if unit := GetCalendarUnitName(term.Name); unit != "" && strings.HasSuffix(strings.ToLower(term.Name), "ly") {
		term.Name = unit
	}
	return term
}
