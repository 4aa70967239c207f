package syntax

import (
	"path"
	"strings"
)

// ParseFilter parses a filter in plain words or in OData's V2 or V4 spelling.
func ParseFilter(text string) (Condition, error) {
	p, err := newParser(strings.TrimRight(strings.TrimPrefix(text, "$filter="), "; "))
	if err != nil {
		return Condition{}, err
	}
	p.markInformalConjunctions()
	condition, err := p.parseDisjunction()
	if err == nil && p.peek().kind != tokenEnd {
		err = p.newExpectedError(`"and", "or" or the end`)
	}
	return condition, err
}

func (p *parser) parseDisjunction() (Condition, error) {
	return p.parseChain(Or, p.parseConjunction, "or", "||")
}

func (p *parser) parseConjunction() (Condition, error) {
	return p.parseChain(And, p.parseUnary, "and", "&&", ",")
}

func (p *parser) parseChain(
	operator Operator, parseOperand func() (Condition, error), separators ...string,
) (Condition, error) {
	var operands []Condition
	for hasMore := true; hasMore; hasMore = p.accept(separators...) {
		operand, err := parseOperand()
		if err != nil {
			return Condition{}, err
		}
		operands = append(operands, operand)
	}
	if len(operands) == 1 {
		return operands[0], nil
	}
	return Condition{Operator: operator, Operands: operands}, nil
}

func (p *parser) parseUnary() (Condition, error) {
	defer p.ascend()
	if err := p.descend(); err != nil {
		return Condition{}, err
	}
	next := p.peek()
	lower := strings.ToLower(next.text)
	isCall := next.kind == tokenWord && p.peekAt(1).is("(")
	switch {
	case p.accept("not", "nicht"):
		condition, err := p.parseUnary()
		return negate(condition), err
	case next.is("(") && !p.isBracketedTerm():
		return p.parseBracketed()
	case next.is("has") && p.isHasAhead():
		return p.parseHas()
	case isCall && next.is("contains", "substringof", "startswith", "endswith"):
		return p.parseTextFunction(lower)
	case isCall && equalsAny(path.Ext(lower), ".contains", ".startswith", ".endswith"):
		return p.parseTextMethod()
	case isCall && (strings.HasSuffix(lower, "/any") || strings.HasSuffix(lower, "/all")):
		return p.parseLambda()
	}
	return p.parseComparison()
}

func (p *parser) parseBracketed() (Condition, error) {
	if err := p.expect("("); err != nil {
		return Condition{}, err
	}
	condition, err := p.parseDisjunction()
	if err != nil {
		return Condition{}, err
	}
	return condition, p.expect(")")
}

// parseWhere parses the condition after "where". A single comparison needs no brackets.
func (p *parser) parseWhere() (Condition, error) {
	if p.peek().is("(") {
		return p.parseBracketed()
	}
	return p.parseUnary()
}

// isBracketedTerm reports whether the next bracket groups arithmetic, as in (sum(a) - sum(b)) > 0.
func (p *parser) isBracketedTerm() bool {
	for distance, depth := 0, 0; p.peekAt(distance).kind != tokenEnd; distance++ {
		switch current := p.peekAt(distance); {
		case current.is("("):
			depth++
		case current.is(")") && depth > 1:
			depth--
		case current.is(")"):
			following := p.peekAt(distance + 1)
			return following.is("=", "!=", "<", "<=", ">", ">=") ||
				following.kind == tokenWord && isArithmeticOperator(following.text[0])
		}
	}
	return false
}

// isHasAhead distinguishes "has no orders" from a comparison of a field whose name starts with "has".
func (p *parser) isHasAhead() bool {
	start := p.index
	defer func() { p.index = start }()
	p.index++
	if _, err := p.parseName(); err != nil {
		return p.lambdaPrefix != ""
	}
	_, length := p.matchOperator()
	return length == 0
}

// parseHas parses "has [no] ENTITY [where (…)]".
func (p *parser) parseHas() (Condition, error) {
	p.index++
	isNegated := p.accept("no")
	outerPrefix := p.lambdaPrefix
	p.lambdaPrefix = ""
	defer func() { p.lambdaPrefix = outerPrefix }()
	name, err := p.parseName()
	if err != nil {
		return Condition{}, err
	}
	condition := Condition{Operator: Has, Term: Term{Name: name}}
	if p.accept("where") {
		where, err := p.parseWhere()
		if err != nil {
			return Condition{}, err
		}
		condition.Operands = []Condition{where}
	}
	if isNegated {
		return negate(condition), nil
	}
	return condition, nil
}

// parseTextFunction parses contains(F,'x') and its relatives, with an optional "eq true" or "eq false".
func (p *parser) parseTextFunction(name string) (Condition, error) {
	p.index += 2
	condition := Condition{Operator: Operator(name), Values: make([]string, 1), IsQuoted: true}
	if name == "substringof" {
		condition.Operator = Contains
	}
	parseField := func() (err error) {
		condition.Term, err = p.parseOperand()
		return err
	}
	parseText := func() (err error) {
		condition.Values[0], _, err = p.parseValue(true)
		return err
	}
	first, second := parseField, parseText
	if p.peek().kind == tokenQuoted && !p.peekAt(2).is(")") || name == "substringof" && p.peekAt(2).kind != tokenQuoted {
		first, second = parseText, parseField
	}
	steps := []func() error{first, func() error { return p.expect(",") }, second, func() error { return p.expect(")") }}
	for _, step := range steps {
		if err := step(); err != nil {
			return Condition{}, err
		}
	}
	if p.acceptPhrase("eq false", "= false", "ne true") {
		return negate(condition), nil
	}
	p.acceptPhrase("eq true", "= true")
	return condition, nil
}

// parseTextMethod parses name.contains('x') and its relatives.
func (p *parser) parseTextMethod() (Condition, error) {
	field, method, _ := strings.CutLast(p.peek().text, ".")
	p.index += 2
	text, _, err := p.parseValue(true)
	if err != nil {
		return Condition{}, err
	}
	return NewComparison(field, Operator(strings.ToLower(method)), text), p.expect(")")
}

// parseLambda parses Items/any(i: i/Field eq 1). "all(x)" becomes "not any(not x)".
func (p *parser) parseLambda() (Condition, error) {
	call := p.peek().text
	navigation, err := p.trimLambdaPrefix(call[:len(call)-len("/any")])
	if err != nil {
		return Condition{}, err
	}
	p.index += 2
	condition := Condition{Operator: Any, Term: Term{Name: navigation}}
	if p.accept(")") {
		return condition, nil
	}
	variable, _, hasColon := strings.Cut(p.text[p.peek().start:], ":")
	if !hasColon || len(strings.Fields(variable)) != 1 {
		return Condition{}, p.newExpectedError(`a variable such as "i:"`)
	}
	// The colon can be inside a token, as in "i:i/Field".
	bodyStart := p.peek().start + len(variable) + 1
	for p.peek().kind != tokenEnd && p.peek().end <= bodyStart {
		p.index++
	}
	if first := &p.tokens[p.index]; first.start < bodyStart {
		first.text, first.start = p.text[bodyStart:first.end], bodyStart
	}
	outerPrefix := p.lambdaPrefix
	p.lambdaPrefix = strings.TrimSpace(variable) + "/"
	body, err := p.parseDisjunction()
	p.lambdaPrefix = outerPrefix
	if err != nil {
		return Condition{}, err
	}
	if strings.EqualFold(call[len(call)-len("all"):], "all") {
		condition.Operands = []Condition{negate(body)}
		return negate(condition), p.expect(")")
	}
	condition.Operands = []Condition{body}
	return condition, p.expect(")")
}
