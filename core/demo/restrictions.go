package demo

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// checkRestrictions compares the operators used on each field with its sap:filter-restriction.
func checkRestrictions(t *entityType, operators map[string][]string) error {
	for _, p := range t.properties {
		used := operators[p.path]
		if len(used) == 0 {
			continue
		}
		allowed := true
		switch spelled := strings.Join(slices.Sorted(slices.Values(used)), " "); p.restriction {
		case "single-value":
			allowed = spelled == "eq"
		case "multi-value":
			allowed = !slices.ContainsFunc(used, func(operator string) bool { return operator != "eq" })
		case "interval":
			allowed = slices.Contains([]string{"eq", "ge", "le", "ge le"}, spelled)
		}
		if !allowed {
			return badRequest("The filter on property '%s' violates its restriction '%s'", p.name, p.restriction)
		}
	}
	return nil
}

// checkUnitFilter refuses a filter on an amount or quantity that has no condition on its currency or unit.
func checkUnitFilter(t *entityType, operators map[string][]string) error {
	for _, p := range t.properties {
		if len(operators[p.path]) > 0 && p.unit != "" && len(operators[p.unit]) == 0 {
			message := fmt.Sprintf("Filter contains unit/currency amount '%s' without matching unit/currency", p.name)
			return &gatewayError{http.StatusBadRequest, "/IWBEP/CM_V4S_RUN/031", message}
		}
	}
	return nil
}

// allowsOneCondition reports whether c reads only a field that is restricted to one value or one interval.
func (c *condition) allowsOneCondition() bool {
	if !c.subject.isOwnField() {
		return false
	}
	restriction := c.subject.path.property.restriction
	return restriction == "single-value" || restriction == "interval"
}

func (c *condition) isLowerBound() bool { return c.operator == "ge" || c.operator == "gt" }
func (c *condition) isUpperBound() bool { return c.operator == "le" || c.operator == "lt" }

// dropRepeatedConditions keeps the first AND term on each restricted field, and the other bound of its interval.
func dropRepeatedConditions(terms []condition) []condition {
	var kept []condition
	for _, term := range terms {
		isRepeated := term.allowsOneCondition() && slices.ContainsFunc(kept, func(earlier condition) bool {
			completesInterval := term.subject.path.property.restriction == "interval" &&
				(earlier.isLowerBound() && term.isUpperBound() || earlier.isUpperBound() && term.isLowerBound())
			return earlier.hasSubjectOf(term) && !completesInterval
		})
		if !isRepeated {
			kept = append(kept, term)
		}
	}
	return kept
}

// dropUnbracketedUpperBounds removes the upper bound of each range among three or more AND terms.
func dropUnbracketedUpperBounds(terms []condition) []condition {
	if len(terms) < 3 {
		return terms
	}
	return slices.DeleteFunc(slices.Clone(terms), func(term condition) bool {
		return term.isUpperBound() && slices.ContainsFunc(terms, func(other condition) bool {
			return other.isLowerBound() && other.hasSubjectOf(term)
		})
	})
}

// dropConjuncts removes the top-level AND terms that use an ignored capability. The result matches a superset.
func dropConjuncts(c condition, ignored Capability) condition {
	if c.capabilities&ignored == 0 {
		return c
	}
	var terms []condition
	if c.operator == "and" {
		for _, term := range c.operands {
			terms = append(terms, dropConjuncts(term, ignored))
		}
	}
	return newConjunction(terms)
}
