package binder

import (
	"cmp"
	"slices"
	"strings"

	"syrup/core/glossary"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
)

// bindStateTest binds "overdue", "overdue = true" or "status in (open, rejected)", and reports whether condition is one.
func (s scope) bindStateTest(condition syntax.Condition) (predicate plan.Predicate, isState bool, err error) {
	if reason := s.findLackedState(condition); reason != "" {
		return nil, true, queryerr.New(queryerr.Unsupported, "%s", reason)
	}
	states := s.listStates(condition)
	if states == nil {
		return nil, false, nil
	}
	isInverted := len(condition.Values) == 1 && parseBoolean(condition.Values[0]) == "false"
	s.isNegated = s.isNegated != isInverted
	s.isTopLevelConjunct = s.isTopLevelConjunct && len(states) == 1 && !isInverted
	// The dates inside a state are not the period that compare shifts.
	periodCount := len(s.periodTests)
	alternatives := make([]plan.Predicate, len(states))
	for i, state := range states {
		if alternatives[i], err = s.bindState(state); err != nil {
			return nil, true, err
		}
	}
	s.periodTests = s.periodTests[:periodCount]
	return plan.NegateIf(isInverted, plan.Or(alternatives...)), true, nil
}

func (s scope) bindState(state string) (plan.Predicate, error) {
	text, isDefined := glossary.Lookup(s.entity.Entry.States, state)
	if !isDefined {
		return s.bindRowTest(syntax.NewComparison("status", syntax.Equal, state))
	}
	// A synonym is defined by the name of another state.
	if definition, isSynonym := s.entity.Entry.States[text]; isSynonym {
		s.echo(state, text)
		state, text = text, definition
	}
	remark, hasRemark := glossary.Lookup(s.entity.Entry.Remarks, state)
	if remark.Languages != nil && s.Language != "" && !slices.Contains(remark.Languages, s.Language) {
		return nil, queryerr.New(queryerr.Unsupported, "%.30q cannot be told in the logon language %s.", state, s.Language).
			WithFix("The user can set the system's language to %s.", strings.Join(remark.Languages, " or "))
	}
	s.echo(state, cmp.Or(remark.Means, text))
	if hasRemark && !s.isGlossary && !s.isNegated && s.entity == s.statement.Entity {
		s.remarks = append(s.remarks, remark)
	}
	predicate, err := s.bindGlossaryCondition(text)
	if err != nil || !s.isNegated {
		return predicate, err
	}
	// "Not open" does not ask for deleted items, although "open" tests their field.
	return plan.Transform(predicate, func(expression plan.Expr) plan.Expr {
		if comparison, isComparison := expression.(plan.Comparison); isComparison {
			comparison.IsImplicit = true
			return comparison
		}
		return expression
	}), nil
}

// findNegatedState returns the test of a state such as "not billed", which is narrower than the negation of "billed".
func (s scope) findNegatedState(operand syntax.Condition) (syntax.Condition, bool) {
	name := "not " + operand.Term.Name
	_, isState := glossary.Lookup(s.entity.Entry.States, name)
	return syntax.Condition{
		Operator: syntax.Word,
		Term:     syntax.Term{Name: name},
	}, isState &&
		operand.Operator == syntax.Word
}

// findLackedState returns the reason why the service cannot tell a state that condition names, or "".
func (s scope) findLackedState(condition syntax.Condition) string {
	name := condition.Term.Name
	words := []string{name}
	if strings.HasSuffix(strings.ToLower(name), "status") && s.entity.FindExact(name) == nil {
		words = condition.Values
	}
	for _, word := range words {
		if reason, isFound := glossary.Lookup(s.entity.Entry.Lacks, word); isFound {
			return reason
		}
	}
	return ""
}

// listStates returns the states that condition names, or nil.
func (s scope) listStates(condition syntax.Condition) []string {
	name := condition.Term.Name
	if !condition.Term.IsField() || len(s.entity.Entry.States) == 0 {
		return nil
	}
	isState := func(word string) bool {
		_, isFound := glossary.Lookup(s.entity.Entry.States, word)
		return isFound
	}
	isEqual := condition.Operator == syntax.Equal
	if condition.Operator == syntax.Word ||
		isEqual && len(condition.Values) == 1 && parseBoolean(condition.Values[0]) != "" {
		for _, state := range []string{name, strings.TrimPrefix(strings.ToLower(name), "is")} {
			if isState(state) && s.entity.FindExact(name) == nil {
				return []string{state}
			}
		}
		return nil
	}
	if !isEqual || !slices.ContainsFunc(condition.Values, isState) {
		return nil
	}
	if strings.EqualFold(name, "status") || strings.EqualFold(name, "state") {
		return condition.Values
	}
	status, named := s.entity.FindDeclared("status"), s.entity.FindDeclared(name)
	if status != nil && named != nil && status.Equal(named) && !s.isGlossary {
		return condition.Values
	}
	return nil
}

func (s scope) describeStates() string {
	const maxListed = 10
	names := s.entity.Entry.ListStateNames()
	if names == nil {
		return ""
	}
	return " States: " + strings.Join(names[:min(len(names), maxListed)], ", ") + "."
}
