package demo

import (
	"slices"
	"strings"
)

// frame holds the row under test, then the row of each enclosing any or all.
type frame []Row

// condition is a compiled $filter, or a part of one. The zero value matches every row.
type condition struct {
	matches func(frame) bool
	// operator is and, or, not, any or all, with operands; or a comparison or a text function.
	operator string
	operands []condition
	// collection is the path that any or all ranges over.
	collection *operand
	// subject is set if the condition reads one field only. accepts then tests a plain value of that field.
	subject *operand
	accepts func(plain string) bool
	// bound is the internal value of a comparison's literal.
	bound string
	// substring is the literal of a text function.
	substring string
	// If field is set, only rows with one of these internal values can match, so
	// an index finds them. If exact is set too, all such rows do match.
	field  *property
	values []string
	exact  bool
	// capabilities holds PathFilter and LambdaFilter if the condition uses them.
	capabilities Capability
}

// newCompound returns the part of a condition that and, or and not share.
func newCompound(operator string, operands []condition) condition {
	compound := condition{operator: operator, operands: operands}
	for i, part := range operands {
		compound.capabilities |= part.capabilities
		if i == 0 {
			compound.subject = part.subject
		} else if !compound.hasSubjectOf(part) {
			compound.subject = nil
		}
	}
	return compound
}

func (c *condition) hasSubjectOf(other condition) bool {
	return c.subject != nil && other.subject != nil &&
		c.subject.variable == other.subject.variable && c.subject.path.text == other.subject.path.text
}

func newDisjunction(parts []condition) condition {
	if len(parts) == 1 {
		return parts[0]
	}
	either := newCompound("or", parts)
	either.matches = func(f frame) bool {
		return containsResult(parts, true, func(c *condition) bool { return c.matches(f) })
	}
	either.accepts = func(plain string) bool {
		return containsResult(parts, true, func(c *condition) bool { return c.accepts(plain) })
	}
	either.addSubstringPrefilter()
	field, exact := parts[0].field, true
	var values []string
	for _, part := range parts {
		if field == nil || part.field != field {
			return either
		}
		values, exact = append(values, part.values...), exact && part.exact
	}
	slices.Sort(values)
	either.field, either.values, either.exact = field, slices.Compact(values), exact
	if exact {
		either.accepts = func(plain string) bool {
			_, found := slices.BinarySearch(either.values, field.toInternal(plain))
			return found
		}
		either.matches = func(f frame) bool { return either.accepts(field.getPlain(f[0])) }
	}
	return either
}

// addSubstringPrefilter speeds up a disjunction of many spellings of one text: a
// value that lacks the text in lower case is rejected after a single search.
func (c *condition) addSubstringPrefilter() {
	var folded []string
	for _, part := range c.operands {
		folded = append(folded, strings.ToLower(part.substring))
	}
	slices.Sort(folded)
	folded = slices.Compact(folded)
	if c.subject == nil || folded[0] == "" || len(folded) > len(c.operands)/2 {
		return
	}
	field, accepts := c.subject.path.property, c.accepts
	c.accepts = func(plain string) bool {
		lower := strings.ToLower(field.toInternal(plain))
		return slices.ContainsFunc(folded, func(part string) bool { return strings.Contains(lower, part) }) &&
			accepts(plain)
	}
}

func newConjunction(parts []condition) condition {
	if len(parts) == 1 {
		return parts[0]
	}
	both := newCompound("and", parts)
	both.matches = func(f frame) bool {
		return !containsResult(parts, false, func(c *condition) bool { return c.matches(f) })
	}
	both.accepts = func(plain string) bool {
		return !containsResult(parts, false, func(c *condition) bool { return c.accepts(plain) })
	}
	for _, part := range parts {
		// A long list is likely one of keys, and a single value a status.
		if len(part.values) > len(both.values) {
			both.field, both.values = part.field, part.values
		}
	}
	return both
}

// containsResult reports whether evaluate returns result for one of the parts.
func containsResult(parts []condition, result bool, evaluate func(*condition) bool) bool {
	for i := range parts {
		if evaluate(&parts[i]) == result {
			return true
		}
	}
	return false
}

func negate(c condition) condition {
	negation := newCompound("not", []condition{c})
	negation.matches = func(f frame) bool { return !c.matches(f) }
	negation.accepts = func(plain string) bool { return !c.accepts(plain) }
	return negation
}

func (c *condition) filter(rows []Row) []Row {
	if c.matches == nil {
		return rows
	}
	f := make(frame, 1)
	return keep(rows, func(row Row) bool {
		f[0] = row
		return c.matches(f)
	})
}
