package syntax

import (
	"slices"
	"strings"
)

// aggregateNames maps each spelling of an aggregate function to its canonical name.
var aggregateNames = map[string]string{
	"count": "count", "sum": "sum", "total": "sum", "avg": "avg", "average": "avg", "mean": "avg", "min": "min",
	"max": "max", "distinct": "distinct", "countdistinct": "distinct", "count_distinct": "distinct", "share": "share",
	"anzahl": "count", "summe": "sum", "durchschnitt": "avg", "mittelwert": "avg", "minimum": "min", "maximum": "max",
}

// GetAggregateName returns the canonical name of an aggregate function, or "" if name is not one.
func GetAggregateName(name string) string { return aggregateNames[strings.ToLower(name)] }

// IsAggregateName reports whether name is an aggregate function.
func IsAggregateName(name string) bool { return GetAggregateName(name) != "" }

// ParseTerm parses an arithmetic expression, such as the formula of a computed field.
func ParseTerm(text string) (Term, error) {
	p, err := newParser(text)
	if err != nil {
		return Term{}, err
	}
	term, err := p.parseTerm()
	if err == nil && p.peek().kind != tokenEnd {
		err = p.newExpectedError("an operator or the end")
	}
	return term, err
}

func (p *parser) parseTerm() (Term, error) {
	return p.parseOperations("+-", func() (Term, error) { return p.parseOperations("*/", p.parseOperand) })
}

// maxOperations bounds the depth of the left-nested tree of one chain of operators.
const maxOperations = 32

func (p *parser) parseOperations(operators string, parseOperand func() (Term, error)) (Term, error) {
	left, err := parseOperand()
	for count := 0; err == nil && count < maxOperations; count++ {
		next := p.peek()
		if next.kind != tokenWord || !strings.Contains(operators, next.text[:1]) {
			break
		}
		p.splitToken(1)
		p.index++
		var right Term
		right, err = parseOperand()
		left = Term{Operator: next.text[0], Operands: []Term{left, right}}
	}
	return left, err
}

func isArithmeticOperator(character byte) bool { return strings.IndexByte("+-*/", character) >= 0 }

// splitToken divides the next word after length bytes. The lexer cannot: "/" and "-" also occur in paths and labels.
func (p *parser) splitToken(length int) {
	word := p.peek()
	if length <= 0 || length >= len(word.text) {
		return
	}
	p.tokens[p.index] = token{tokenWord, word.text[:length], word.start, word.start + length}
	p.tokens = slices.Insert(p.tokens, p.index+1, token{tokenWord, word.text[length:], word.start + length, word.end})
}

// splitAtOperator ends the next word before its first arithmetic operator. "/" and "-" are operators only next to a
// number, a count or a function call.
func (p *parser) splitAtOperator() {
	word := p.peek()
	for i := 1; word.kind == tokenWord && i < len(word.text); i++ {
		if !isArithmeticOperator(word.text[i]) {
			continue
		}
		before, after := word.text[:i], word.text[i+1:]
		isCallAfter := (after == "" || IsAggregateName(after)) && p.peekAt(1).is("(")
		isBesideCount := strings.EqualFold(before, "count") || isNumber(before) && strings.EqualFold(after, "count")
		if word.text[i] == '*' || word.text[i] == '+' || isCallAfter || isBesideCount {
			p.splitToken(i)
			return
		}
	}
}

func isNumber(text string) bool {
	return text != "" && len(text) <= maxNumberLength && isDigit(text[0]) && isDigit(text[len(text)-1]) &&
		strings.Count(text, ".") <= 1 && strings.Trim(text, "0123456789.") == ""
}

func (p *parser) parseOperand() (term Term, err error) {
	defer p.ascend()
	if err := p.descend(); err != nil {
		return Term{}, err
	}
	p.splitAtColon()
	p.splitAtOperator()
	first := p.peek()
	switch {
	case p.accept("("):
		if term, err = p.parseTerm(); err != nil {
			return Term{}, err
		}
		return term, p.expect(")")
	case first.kind == tokenWord && p.peekAt(1).is("("):
		term, err = p.parseCall()
	default:
		term.Name, err = p.parseName()
		if first.kind == tokenWord && isNumber(term.Name) {
			term = Term{Number: term.Name}
		}
	}
	if err != nil || !p.accept("where") {
		return term, err
	}
	start := p.peek()
	where, err := p.parseWhere()
	if err != nil {
		return Term{}, err
	}
	term.Where, term.WhereText = &where, p.text[start.start:p.tokens[p.index-1].end]
	if start.is("(") {
		term.WhereText = strings.TrimSuffix(term.WhereText[1:], ")")
	}
	return term, nil
}

func (p *parser) parseCall() (Term, error) {
	term := Term{Function: strings.ToLower(p.peek().text)}
	p.index += 2
	if term.Function == "count" && p.accept("distinct") {
		term.Function = "distinct"
	}
	for hasMore := !p.accept("*") && !p.peek().is(")"); hasMore; hasMore = p.accept(",") {
		argument, err := p.parseTerm()
		if err != nil {
			return Term{}, err
		}
		term.Operands = append(term.Operands, argument)
	}
	if len(term.Operands) == 1 && term.Operands[0].IsField() {
		term.Name, term.Operands = term.Operands[0].Name, nil
	}
	if equalsAny(term.Function, "tolower", "toupper", "lower", "upper") && term.Name != "" {
		// Text is always compared without regard to letter case.
		term.Function = ""
	}
	if unit := GetCalendarUnitName(term.Function); unit != "" {
		term.Function = unit
	}
	return convertSQLCall(term), p.expect(")")
}

// parseName parses a field or entity name, which can have several words.
func (p *parser) parseName() (string, error) {
	first := p.peek()
	if first.kind != tokenWord && first.kind != tokenQuoted {
		return "", p.newExpectedError("a field")
	}
	name := first.text
	for p.index++; first.kind == tokenWord && p.continuesName(); p.index++ {
		p.splitAtOperator()
		name = p.text[first.start:p.peek().end]
	}
	return p.trimLambdaPrefix(name)
}

func (p *parser) continuesName() bool {
	p.splitAtColon()
	next := p.peek()
	if next.kind != tokenWord || isArithmeticOperator(next.text[0]) ||
		next.is("and", "or", "asc", "desc", "ascending", "descending", "aufsteigend", "absteigend", "as", "where") {
		return false
	}
	_, length := p.matchOperator()
	return length == 0
}
