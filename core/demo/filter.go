package demo

import (
	"slices"
	"strings"
)

// operand is a field, perhaps inside tolower or toupper.
type operand struct {
	path     fieldPath
	variable int
	convert  func(string) string
}

// isOwnField reports whether the operand is a field of the filtered row itself.
func (o *operand) isOwnField() bool { return o != nil && o.variable == 0 && len(o.path.through) == 0 }

// toInternal returns the spelling under which a plain value of the operand is compared.
func (o *operand) toInternal(plain string) string {
	internal := o.path.property.toInternal(plain)
	if o.convert != nil {
		return o.convert(internal)
	}
	return internal
}

type variable struct {
	name string
	set  *entitySet
}

// maxFilterDepth bounds the recursion of the parser.
const maxFilterDepth = 200

type filterParser struct {
	data      *snapshot
	tokens    []string
	depth     int
	variables []variable
	// operators records how each of the row's own fields is compared.
	operators map[string][]string
}

// compileFilter also returns the operators used on each field of the set.
func (s *snapshot) compileFilter(set *entitySet, text string) (condition, map[string][]string, error) {
	if set.refusesFilter {
		return condition{}, nil, badRequest("Entity set '%s' cannot be filtered", set.name)
	}
	p := filterParser{data: s, tokens: tokenize(text), variables: []variable{{"$it", set}},
		operators: map[string][]string{}}
	compiled, err := p.parseDisjunction()
	if err == nil && len(p.tokens) > 0 {
		err = p.newSyntaxError()
	}
	if err != nil {
		return condition{}, nil, err
	}
	if !s.options.ReadFirstCondition {
		err = checkRestrictions(set.typ, p.operators)
	}
	if compiled.capabilities&s.options.Refuse != 0 {
		err = badRequest("Filtering on a navigation path is not supported")
	}
	if s.options.IgnoreFilters {
		return condition{}, p.operators, err
	}
	return dropConjuncts(compiled, s.options.Ignore), p.operators, err
}

// tokenize splits a filter into brackets, commas and words. A quoted literal is
// one word with its prefix; the colon after a lambda variable ends a word.
func tokenize(text string) []string {
	var tokens []string
	start, quoted := 0, false
	for i := range len(text) {
		c := text[i]
		if c == '\'' {
			quoted = !quoted
		}
		endsVariable := c == ':' && (start == i || text[start] > '9')
		if quoted || !endsVariable && !strings.ContainsRune(" (),", rune(c)) {
			continue
		}
		if start < i {
			tokens = append(tokens, text[start:i])
		}
		start = i + 1
		if c != ' ' {
			tokens = append(tokens, text[i:start])
		}
	}
	if start < len(text) {
		tokens = append(tokens, text[start:])
	}
	return tokens
}

func (p *filterParser) peek(ahead int) string {
	if ahead < len(p.tokens) {
		return p.tokens[ahead]
	}
	return ""
}

func (p *filterParser) next() string {
	token := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *filterParser) accept(token string) bool {
	if p.peek(0) != token {
		return false
	}
	p.next()
	return true
}

func (p *filterParser) expect(token string) error {
	if !p.accept(token) {
		return p.newSyntaxError()
	}
	return nil
}

func (p *filterParser) newSyntaxError() error {
	if len(p.tokens) == 0 {
		return badRequest("The filter expression ends too early")
	}
	return badRequest("Invalid token '%s' detected in the filter expression", p.tokens[0])
}

func (p *filterParser) parseSeries(separator string, parse func() (condition, error)) ([]condition, error) {
	var parts []condition
	for more := true; more; more = p.accept(separator) {
		part, err := parse()
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func (p *filterParser) parseDisjunction() (condition, error) {
	parts, err := p.parseSeries("or", p.parseConjunction)
	if err != nil {
		return condition{}, err
	}
	either := newDisjunction(parts)
	if p.data.options.ReadFirstCondition && either.allowsOneCondition() {
		return parts[0], nil
	}
	return either, nil
}

func (p *filterParser) parseConjunction() (condition, error) {
	parts, err := p.parseSeries("and", p.parseTerm)
	if err != nil {
		return condition{}, err
	}
	if p.data.options.ReadFirstCondition {
		parts = dropRepeatedConditions(parts)
	}
	if p.data.options.MisreadUnbracketedRanges {
		parts = dropUnbracketedUpperBounds(parts)
	}
	return newConjunction(parts), nil
}

func (p *filterParser) parseTerm() (condition, error) {
	p.depth++
	if p.depth > maxFilterDepth {
		return condition{}, badRequest("The filter expression is nested too deeply")
	}
	defer func() { p.depth-- }()
	var inner condition
	var err error
	switch word := p.peek(0); {
	case word == "not":
		// "not" binds tighter than a comparison, so that needs brackets.
		p.next()
		if isComparison(p.peek(1)) {
			return inner, badRequest("Operator 'not' needs a Boolean operand, not '%s'", p.peek(0))
		}
		inner, err = p.parseTerm()
		return negate(inner), err
	case p.accept("("):
		if inner, err = p.parseDisjunction(); err == nil {
			err = p.expect(")")
		}
	case p.peek(1) != "(" || word == "tolower" || word == "toupper":
		return p.parseComparison()
	case strings.HasSuffix(word, "/any") || strings.HasSuffix(word, "/all"):
		inner, err = p.parseLambda()
	default:
		inner, err = p.parseTextFunction()
	}
	if err != nil {
		return inner, err
	}
	return p.parseBooleanSuffix(inner), nil
}

// parseBooleanSuffix reads the optional "eq true" after a condition.
func (p *filterParser) parseBooleanSuffix(inner condition) condition {
	operator, value := p.peek(0), p.peek(1)
	if operator != "eq" && operator != "ne" || value != "true" && value != "false" {
		return inner
	}
	p.tokens = p.tokens[2:]
	if (operator == "eq") != (value == "true") {
		return negate(inner)
	}
	return inner
}

func isComparison(word string) bool {
	return slices.Contains([]string{"eq", "ne", "gt", "ge", "lt", "le"}, word)
}

func (p *filterParser) parseComparison() (condition, error) {
	left, err := p.parseOperand()
	if err != nil {
		return condition{}, err
	}
	field, operator, text := left.path.property, "eq", "true"
	if isComparison(p.peek(0)) {
		operator, text = p.next(), p.next()
	} else if field.kind != kindBoolean || !p.data.model.v4 {
		return condition{}, p.newSyntaxError()
	}
	p.recordOperator(left, operator)
	if text == "null" && operator != "eq" && operator != "ne" {
		return condition{}, badRequest("Operator '%s' cannot be used with null", operator)
	}
	// ABAP has no null: it stands for the initial value.
	literal := field.getPlain(nil)
	if text != "null" {
		if literal, err = parseLiteral(field, text, p.data.model.v4); err != nil {
			return condition{}, err
		}
		if literal == "" && field.digits {
			literal = "0"
		}
	}
	bound, accepts := field.toInternal(literal), newOrderTest(operator)
	ordered := operator != "eq" && operator != "ne"
	compiled := p.newPredicate(left, operator, func(plain string) bool {
		switch {
		case plain == Null:
			return !ordered && (operator == "eq") == (text == "null")
		case literal == Null:
			return operator == "ne"
		case ordered && plain == "" && field.kind.isNullable():
			return false
		}
		return accepts(field.compare(left.toInternal(plain), bound))
	})
	compiled.bound = bound
	if operator == "eq" && left.isOwnField() && left.convert == nil {
		// Null shares its internal value with empty text and zero.
		compiled.field, compiled.values, compiled.exact = field, []string{bound}, bound != ""
	}
	return compiled, nil
}

func newOrderTest(operator string) func(order int) bool {
	less := operator == "lt" || operator == "le" || operator == "ne"
	greater := operator == "gt" || operator == "ge" || operator == "ne"
	equal := operator == "eq" || operator == "le" || operator == "ge"
	return func(order int) bool { return order < 0 && less || order > 0 && greater || order == 0 && equal }
}

func (p *filterParser) parseTextFunction() (condition, error) {
	name, v4 := p.next(), p.data.model.v4
	p.next()
	var matches func(value, part string) bool
	switch {
	case name == "startswith":
		matches = strings.HasPrefix
	case name == "endswith":
		matches = strings.HasSuffix
	case name == "contains" && v4, name == "substringof" && !v4:
		matches = strings.Contains
	default:
		return condition{}, badRequest("Function or operator '%s' is not supported", name)
	}
	var text string
	if name == "substringof" {
		text = p.next()
		if !p.accept(",") {
			return condition{}, p.newSyntaxError()
		}
	}
	subject, err := p.parseOperand()
	if err != nil {
		return condition{}, err
	}
	if name != "substringof" && p.accept(",") {
		text = p.next()
	}
	part, quoted := unquote(text, "")
	if !quoted || subject.path.property.kind != kindString {
		return condition{}, badRequest("Function '%s' needs a string property and a string literal", name)
	}
	p.recordOperator(subject, name)
	compiled := p.newPredicate(subject, name, func(plain string) bool {
		return plain != Null && matches(subject.toInternal(plain), part)
	})
	compiled.substring = part
	return compiled, p.expect(")")
}

func (p *filterParser) parseLambda() (condition, error) {
	if !p.data.model.v4 {
		return condition{}, badRequest("Lambda operators are not supported in OData V2")
	}
	source, err := p.resolvePath(p.next())
	if err != nil {
		return condition{}, err
	}
	nav := source.path.collection
	if nav == nil || len(source.path.rest) != 1 {
		return condition{}, badRequest("'%s' does not name a collection", source.path.text)
	}
	p.next()
	all := source.path.rest[0] == "all"
	body := newConjunction(nil)
	if all || p.peek(0) != ")" {
		p.variables = append(p.variables, variable{p.next(), nav.target})
		if err := p.expect(":"); err != nil {
			return body, err
		}
		if body, err = p.parseDisjunction(); err != nil {
			return body, err
		}
		p.variables = p.variables[:len(p.variables)-1]
	}
	owner, children := p.data.newPathFollower(source.path.through), p.data.newJoiner(nav)
	compiled := condition{operator: source.path.rest[0], operands: []condition{body}, collection: &source}
	compiled.capabilities = LambdaFilter | body.capabilities
	compiled.matches = func(f frame) bool {
		inner := append(slices.Clip(f), nil)
		for _, child := range children(owner(f[source.variable])) {
			inner[len(f)] = child
			if body.matches(inner) != all {
				return !all
			}
		}
		return all
	}
	return compiled, p.expect(")")
}

func (p *filterParser) parseOperand() (operand, error) {
	if len(p.tokens) == 0 {
		return operand{}, p.newSyntaxError()
	}
	word := p.next()
	if !p.accept("(") {
		return p.resolveValuePath(word)
	}
	convert := map[string]func(string) string{"tolower": strings.ToLower, "toupper": strings.ToUpper}[word]
	if convert == nil || !p.data.options.AllowToLower {
		return operand{}, badRequest("Function '%s' is not supported", word)
	}
	inner, err := p.resolveValuePath(p.next())
	if err != nil {
		return inner, err
	}
	if inner.path.property.kind != kindString {
		return inner, badRequest("Function '%s' needs a string property", word)
	}
	inner.convert = convert
	return inner, p.expect(")")
}

func (p *filterParser) resolveValuePath(text string) (operand, error) {
	found, err := p.resolvePath(text)
	switch {
	case err != nil:
	case found.path.collection != nil:
		err = badRequest("Left hand expression of memberaccess operation has wrong cardinality: '%s' leads to many",
			found.path.collection.name)
	case !found.path.property.kind.isPrimitive():
		err = badRequest("'%s' is not a primitive property", text)
	}
	return found, err
}

// resolvePath resolves a path, from a lambda variable or the row, and checks that each
// step of it may be filtered on.
func (p *filterParser) resolvePath(text string) (operand, error) {
	var found operand
	first, rest, _ := strings.Cut(text, "/")
	for i, v := range p.variables {
		if v.name == first && p.data.model.v4 {
			found.variable, text = i, rest
		}
	}
	set := p.variables[found.variable].set
	var err error
	if found.path, err = p.data.model.resolve(set.typ, text); err != nil {
		return found, err
	}
	if len(found.path.through) > 0 && p.data.options.RefusePathFilters {
		return found, badRequest("Filtering on navigation path '%s' is not supported", text)
	}
	refused := false
	for _, nav := range append(slices.Clip(found.path.through), found.path.collection) {
		if nav != nil {
			refused = refused || nav.unfiltered || slices.Contains(set.unfiltered, nav.name)
			set = nav.target
		}
	}
	if field := found.path.property; refused ||
		field != nil && (field.unfiltered || slices.Contains(set.unfiltered, field.path)) {
		return found, badRequest("Property '%s' is not filterable", text)
	}
	return found, nil
}

func (p *filterParser) recordOperator(o operand, operator string) {
	if o.variable == 0 {
		p.operators[o.path.text] = append(p.operators[o.path.text], operator)
	}
}

// newPredicate returns the condition that the plain value of subject passes accepts.
func (p *filterParser) newPredicate(subject operand, operator string, accepts func(plain string) bool) condition {
	owner := p.data.newPathFollower(subject.path.through)
	compiled := condition{operator: operator, subject: &subject, accepts: accepts}
	compiled.matches = func(f frame) bool { return accepts(subject.path.property.getPlain(owner(f[subject.variable]))) }
	if len(subject.path.through) > 0 {
		compiled.capabilities = PathFilter
	}
	return compiled
}
