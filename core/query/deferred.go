package query

import (
	"context"
	"slices"
	"strings"

	"syrup/core/query/catalog"
	"syrup/core/query/fiscal"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
)

// resolveDeferred replaces the predicates whose values must be read from SAP.
func (c *call) resolveDeferred(ctx context.Context, statement *plan.Statement) (err error) {
	resolved := map[string]plan.Predicate{}
	statement.TransformAll(func(expression plan.Expr) plan.Expr {
		deferred, isDeferred := expression.(plan.Deferred)
		if !isDeferred || err != nil {
			return expression
		}
		key := deferred.String()
		if resolved[key] == nil && deferred.Lookup == plan.InFiscalYear {
			resolved[key], err = fiscal.Resolve(ctx, c.reader, deferred, &statement.Notes)
		} else if resolved[key] == nil {
			resolved[key], err = c.names.Resolve(ctx, deferred, &statement.Notes)
		}
		if err != nil {
			return expression
		}
		return plan.NegateIf(deferred.IsNegated, resolved[key])
	})
	for i := 0; err == nil && i < len(statement.Rules); i++ {
		err = c.resolveRule(ctx, &statement.Rules[i])
	}
	return err
}

// resolveRule replaces the values that a rule keeps by those that SAP reports, such as the leading ledger.
// Where that service does not answer, the glossary's values stay.
func (c *call) resolveRule(ctx context.Context, rule *plan.Rule) error {
	source := rule.Definition.Lookup
	keep, isEquality := plan.AsEquality(rule.Keep)
	if source == nil || !isEquality {
		return nil
	}
	query, _, err := c.reader.NewQuery(source.Entity, source.Filter, source.Field)
	if err != nil {
		return ignoreUnavailable(err)
	}
	rows, err := c.reader.CollectCached(ctx, query, 0)
	if err != nil || len(rows) == 0 {
		return ignoreUnavailable(err)
	}
	var values []string
	for _, row := range rows {
		values = append(values, row.Values[0])
	}
	slices.Sort(values)
	rule.Keep = plan.NewIn(keep.Left, values...)
	rule.Definition.Says = strings.Replace(rule.Definition.Says, keep.Values[0], strings.Join(values, " and "), 1)
	return nil
}

func ignoreUnavailable(err error) error {
	if catalog.IsUnavailable(err) || queryerr.HasCode(err, queryerr.UnknownField) {
		return nil
	}
	return err
}
