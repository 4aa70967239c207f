package syntax

import (
	"slices"
	"strconv"
	"strings"

	"syrup/core/query/queryerr"
)

// Statement holds the source text of the clauses of an SQL query on one table.
type Statement struct{ Select, From, Where, GroupBy, Having, OrderBy, Limit, Offset string }

// SplitStatement splits a SELECT statement, or an entity or a filter that is followed by later clauses, as in
// "status = open order by date limit 3". isStatement is false for text that has no clause keyword.
func SplitStatement(text string, isFilter bool) (statement Statement, isStatement bool, err error) {
	p, err := newParser(strings.TrimRight(text, "; \n"))
	if err != nil {
		// The parser of the argument reports the error.
		return Statement{}, false, nil //nolint:nilerr
	}
	clause := &statement.From
	isSelect, isDistinct := p.accept("select"), false
	switch {
	case isSelect:
		clause, isStatement = &statement.Select, true
		isDistinct = p.accept("distinct")
		if p.peek().is("top") && isNumber(p.peekAt(1).text) {
			statement.Limit = p.peekAt(1).text
			p.index += 2
		}
	case isFilter:
		clause = &statement.Where
		p.accept("where")
		isStatement = p.index > 0
	}
	for start, depth := p.peek().start, 0; ; {
		end := p.peek()
		if isSelect && (end.is("select") || depth == 0 && end.is("join", "union")) {
			return Statement{}, false, queryerr.New(queryerr.Syntax, "SQL joins and subqueries are not supported.").
				WithFix(`Name one entity, and related data in its filter, as in entity=revenue filter="country = DE".`)
		}
		var next *string
		if depth == 0 {
			next = p.acceptClauseKeyword(&statement, clause)
		}
		if next == nil && end.kind != tokenEnd {
			depth += getDepthChange(end)
			p.index++
			continue
		}
		*clause = strings.TrimSpace(p.text[start:end.start])
		if next == nil {
			break
		}
		if *next != "" {
			return Statement{}, false, queryerr.New(queryerr.Syntax, "The clause %.20q occurs twice.", end.text)
		}
		clause, start, isStatement = next, p.peek().start, true
	}
	statement.resolveSelectList(isDistinct)
	return statement, isStatement, nil
}

// acceptClauseKeyword consumes the keyword of a clause that can follow current, and returns that clause or nil.
func (p *parser) acceptClauseKeyword(s *Statement, current *string) *string {
	// A field such as "credit limit" is followed by an operator, not by a number.
	isBeforeCount := p.peekAt(1).kind == tokenWord && isNumber(p.peekAt(1).text) &&
		(p.peekAt(2).kind == tokenEnd || p.peekAt(2).is("limit", "offset"))
	switch {
	case current == &s.Select && p.accept("from"):
		return &s.From
	case current == &s.From && p.accept("where"):
		return &s.Where
	case p.acceptPhrase("group by"):
		return &s.GroupBy
	case current == &s.GroupBy && p.accept("having"):
		return &s.Having
	case p.acceptPhrase("order by", "sort by"):
		return &s.OrderBy
	case isBeforeCount && p.accept("limit"):
		return &s.Limit
	case isBeforeCount && p.accept("offset"):
		return &s.Offset
	}
	return nil
}

func getDepthChange(t token) int {
	switch {
	case t.is("(", "["):
		return 1
	case t.is(")", "]"):
		return -1
	}
	return 0
}

// resolveSelectList replaces the positions and the aliases of fields in GroupBy and OrderBy by what they refer to.
// The aliases of aggregates stay, since sort and filter accept them.
func (s *Statement) resolveSelectList(isDistinct bool) {
	selected := SplitList(s.Select)
	references := map[string]string{}
	for i, text := range selected {
		items, err := ParseList(text)
		if err != nil || len(items) != 1 {
			continue
		}
		references[strconv.Itoa(i+1)] = items[0].String()
		if _, isAggregate := ParseAggregate(text); !isAggregate && items[0].Alias != "" {
			selected[i] = items[0].String()
			references[strings.ToLower(items[0].Alias)] = selected[i]
		}
	}
	s.Select = strings.Join(selected, ", ")
	for _, clause := range []*string{&s.GroupBy, &s.OrderBy} {
		keys := SplitList(*clause)
		for i, key := range keys {
			name, direction, _ := strings.Cut(key, " ")
			if target, isFound := references[strings.ToLower(name)]; isFound {
				keys[i] = strings.TrimSpace(target + " " + direction)
			}
		}
		*clause = strings.Join(keys, ", ")
	}
	switch {
	case s.Select == "*":
		// The default columns are what a model can read; all fields of an SAP entity exceed the answer's budget.
		s.Select = ""
	case isDistinct && s.GroupBy == "":
		s.GroupBy, s.Select = s.Select, ""
	}
}

// SplitList returns the source text of each comma-separated item. Text that cannot be tokenized is one item.
func SplitList(text string) []string {
	tokens, err := tokenize(text)
	if err != nil {
		return []string{text}
	}
	var items []string
	start, depth := 0, 0
	for _, t := range tokens {
		depth += getDepthChange(t)
		if t.kind == tokenEnd || depth == 0 && t.is(",") {
			items = append(items, strings.TrimSpace(text[start:t.start]))
			start = t.end
		}
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// ParseAggregate parses one list item, and reports whether it calls an aggregate function.
func ParseAggregate(text string) (item Item, isAggregate bool) {
	items, err := ParseList(text)
	if err != nil || len(items) != 1 {
		return Item{}, false
	}
	return items[0], items[0].Contains(func(term Term) bool { return IsAggregateName(term.Function) })
}

// IsDisjunction reports whether a filter needs brackets as an operand of "and". It is true for an invalid filter.
func IsDisjunction(filter string) bool {
	condition, err := ParseFilter(filter)
	return err != nil || condition.Operator == Or
}

// Quote returns text as a literal of the filter language.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
