package syntax

import (
	"fmt"
	"strings"

	"syrup/core/query/queryerr"
)

// MaxDepth limits the nesting of conditions and terms.
const MaxDepth = 32

type parser struct {
	text   string
	tokens []token
	index  int
	depth  int
	// lambdaPrefix is the variable of the innermost any(x: …), with its slash.
	lambdaPrefix string
}

func newParser(text string) (*parser, error) {
	tokens, err := tokenize(text)
	return &parser{text: text, tokens: tokens}, err
}

func (p *parser) peek() token { return p.peekAt(0) }

func (p *parser) peekAt(distance int) token { return p.tokens[min(p.index+distance, len(p.tokens)-1)] }

// accept consumes the next token if it is one of spellings.
func (p *parser) accept(spellings ...string) bool {
	isFound := p.peek().is(spellings...)
	if isFound {
		p.index++
	}
	return isFound
}

// acceptPhrase consumes the next tokens if they are the words of one of phrases.
func (p *parser) acceptPhrase(phrases ...string) bool {
	for _, phrase := range phrases {
		if length := p.matchPhrase(phrase); length > 0 {
			p.index += length
			return true
		}
	}
	return false
}

// matchPhrase returns the number of tokens that phrase takes, or 0 if it does not follow.
func (p *parser) matchPhrase(phrase string) (length int) {
	for word := range strings.SplitSeq(phrase, " ") {
		if !p.peekAt(length).is(word) {
			return 0
		}
		length++
	}
	return length
}

func (p *parser) expect(spelling string) error {
	if !p.accept(spelling) {
		return p.newExpectedError(`"` + spelling + `"`)
	}
	return nil
}

func (p *parser) newExpectedError(expected string) error {
	position := "at the end"
	if next := p.peek(); next.kind != tokenEnd {
		position = fmt.Sprintf("at %.30q", p.text[next.start:])
	}
	return queryerr.New(queryerr.Syntax, "Expected %s %s.", expected, position)
}

// descend enters one nesting level. The caller must call ascend.
func (p *parser) descend() error {
	p.depth++
	// The innermost comparison and its field take one level each.
	if p.depth > MaxDepth+2 {
		return queryerr.New(queryerr.Syntax, "The nesting depth exceeds the maximum of %d.", MaxDepth)
	}
	return nil
}

func (p *parser) ascend() { p.depth-- }

// trimLambdaPrefix returns a field name without the variable of the enclosing any(…).
func (p *parser) trimLambdaPrefix(name string) (string, error) {
	field, hasPrefix := strings.CutPrefix(name, p.lambdaPrefix)
	if !hasPrefix {
		return "", queryerr.New(queryerr.Syntax, "Inside any(…), write %.60s.", p.lambdaPrefix+name)
	}
	return field, nil
}
