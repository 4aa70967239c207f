package binder

import (
	"fmt"
	"slices"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// bindParameters moves the parameters of a view from the conditions into the view's arguments.
func (s scope) bindParameters() error {
	view := s.entity.View
	if view == nil {
		return nil
	}
	pathConditions, err := parseKeyPredicate(view)
	if err != nil {
		return queryerr.AddPrefix("entity", err)
	}
	s.Conditions = slices.Concat(s.Conditions, pathConditions)
	view.Arguments = nil
	var missing []string
	for _, name := range view.Parameters.Keys {
		parameter := s.entity.NewColumn(view.Parameters.Property(name))
		index := slices.IndexFunc(s.Conditions, func(condition syntax.Condition) bool {
			return condition.Operator == syntax.Equal && len(condition.Values) == 1 &&
				strings.EqualFold(condition.Term.String(), name)
		})
		given := parameter.Default
		switch {
		case index >= 0:
			given = s.Conditions[index].Values[0]
			s.Conditions = slices.Delete(s.Conditions, index, index+1)
		case given == "":
			missing = append(missing, fmt.Sprintf("%s = <%s>", name, parameter.Kind))
			continue
		default:
			s.echo(name, given)
		}
		argument, err := s.bindArgument(parameter, given)
		if err != nil {
			return queryerr.AddPrefix(name, err)
		}
		view.Arguments = append(view.Arguments, argument)
	}
	if missing != nil {
		const maxListed = 5
		return queryerr.New(queryerr.MissingFilter, "%s needs parameters.", view.Set.Name).
			WithFix("Add filter=%s", strings.Join(missing[:min(len(missing), maxListed)], " and "))
	}
	return nil
}

func parseKeyPredicate(view *schema.View) ([]syntax.Condition, error) {
	text := view.KeyPredicate
	if text == "" {
		return nil, nil
	}
	beforeQuote, _, _ := strings.Cut(text, "'")
	if len(view.Parameters.Keys) == 1 && !strings.Contains(beforeQuote, "=") {
		text = "(" + view.Parameters.Keys[0] + "=" + text[1:]
	}
	condition, err := syntax.ParseFilter(text)
	return condition.ListConjuncts(), err
}

// bindArgument returns the canonical value of a parameter. Of a period it takes the start.
func (s scope) bindArgument(parameter *schema.Column, given string) (string, error) {
	if parameter.Kind == value.String {
		return given, nil
	}
	condition := syntax.Condition{Operator: syntax.Equal, IsOData: true}
	if parameter.Kind.IsDate() {
		condition.Operator = syntax.GreaterOrEqual
	}
	subject := plan.Output{Expr: plan.Field{Column: parameter}, Name: parameter.Name, Column: parameter}
	predicate, err := s.bindConstant(subject, condition, given)
	if err != nil {
		return "", err
	}
	comparison, _ := plan.ListConjuncts(predicate)[0].(plan.Comparison)
	if parameter.Kind.IsDate() && comparison.Values[0] != given {
		s.echo(parameter.Name, comparison.Values[0])
	}
	return comparison.Values[0], nil
}
