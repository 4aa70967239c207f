package syntax

import "strings"

// ParseList parses comma-separated terms, each with an optional "as name" and "asc" or "desc". "-F" means "F desc".
func ParseList(text string) ([]Item, error) {
	p, err := newParser(text)
	if err != nil {
		return nil, err
	}
	p.acceptPhrase("group by", "order by")
	p.accept("[")
	var items []Item
	for p.peek().kind != tokenEnd && !p.peek().is("]") {
		item, err := p.parseItem()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
		if !p.accept(",", "and") {
			break
		}
	}
	p.accept("]")
	if p.peek().kind != tokenEnd {
		return nil, p.newExpectedError("a comma")
	}
	return items, nil
}

func (p *parser) parseItem() (item Item, err error) {
	if next := p.peek(); next.kind == tokenWord && strings.HasPrefix(next.text, "-") {
		p.splitToken(1)
		p.index++
		item.Descending = true
	}
	if item.Term, err = p.parseTerm(); err != nil {
		return Item{}, err
	}
	// The columns of a comparison are named like "sum(amount) change", and sort accepts every column's name.
	if item.Function != "" && p.peek().is("change", "previous") {
		item.Term = Term{Name: item.String() + " " + p.peek().text}
		p.index++
		if p.accept("%") {
			item.Name += " %"
		}
	}
	if p.accept("as") {
		if item.Alias, err = p.parseName(); err != nil {
			return Item{}, err
		}
	}
	p.splitAtColon()
	p.accept(":")
	if p.accept("desc", "descending", "absteigend") {
		item.Descending = true
	} else {
		p.accept("asc", "ascending", "aufsteigend")
	}
	return item, nil
}
