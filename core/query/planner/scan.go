package planner

import (
	"slices"
	"strings"

	"syrup/core/odata"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
)

// maxShownChildren limits the children of one row that a list holds in memory.
const maxShownChildren = 1000

// buildScan returns the scan that reads the inputs of expressions, and the part of the filter that remains to be
// evaluated locally.
func (b *builder) buildScan(
	expressions []plan.Expr,
	children []plan.ChildProjection,
) (scan plan.Scan, residual plan.Predicate, err error) {
	capabilities := b.getCapabilities()
	selected := plan.Collect[plan.Field](append(slices.Clone(expressions), b.query.Where)...)
	split := b.splitFilter(b.query.Where, getFilterBudget(selected, children))
	scan = plan.Scan{
		Entity: b.entity, Capabilities: capabilities, Filter: split.pushed, Batches: split.batches,
		HasAlternative: (b.query.HasAlternative || split.hasAlternative) && capabilities.Has(schema.FewRows),
	}
	if localFields := plan.Collect[plan.Field](split.residual); len(localFields) > 0 {
		scan.LocalField = localFields[0].Column.Title
	}
	root := plan.ChildScan{}
	if err := b.selectFields(&root, append(slices.Clone(expressions), split.residual), children); err != nil {
		return scan, nil, err
	}
	scan.Fields, scan.Children = root.Fields, root.Children
	return scan, split.residual, checkRequiredFilters(scan)
}

// selectFields adds to scan what expressions and the projections of children read.
func (b *builder) selectFields(scan *plan.ChildScan, expressions []plan.Expr, children []plan.ChildProjection) error {
	if scan.Steps != nil && len(plan.Collect[plan.Lookup](expressions...)) > 0 {
		return queryerr.New(queryerr.Unsupported, "Fields of another service are not available behind %s.", schema.JoinPath(scan.Steps)).
			WithFix("Use entity=%s.", scan.Steps[len(scan.Steps)-1].To)
	}
	for _, projection := range children {
		child := getChildScan(scan, []*schema.Relationship{projection.Relationship}, maxShownChildren)
		if err := b.selectFields(child, projection.Exprs, projection.Children); err != nil {
			return err
		}
	}
	for _, field := range plan.Collect[plan.Field](expressions...) {
		if !field.Column.IsMultiValued() {
			scan.Fields = plan.AppendUnique(scan.Fields, field)
			continue
		}
		steps := getChildSteps(field.Column)
		inner := plan.Field{Column: field.Column.TrimSteps(len(steps))}
		if inner.Column.IsMultiValued() {
			return queryerr.New(queryerr.Unsupported, "A row has several values of %s.", field.Column.Name).
				WithFix("Use entity=%s.", field.Column.Owner)
		}
		child := getChildScan(scan, steps, 0)
		child.Fields = plan.AppendUnique(child.Fields, inner)
		if b.query.TakesFirstChild {
			child.Fields = plan.AppendUnique(child.Fields, plan.ListKeyFields(steps[len(steps)-1].To)...)
		}
	}
	for _, exists := range plan.Collect[plan.Exists](expressions...) {
		relationship := exists.Join.GetRelationship()
		if !relationship.IsNavigation || !relationship.Many {
			return queryerr.New(queryerr.Unsupported, "The service cannot filter %s through %s.", relationship.From.Set.Name, relationship.Name).
				WithFix("Filter on a field behind it, as in %s/Field = value.", relationship.Name)
		}
		inputs := append(plan.NewFields(relationship.To.GetKeys()), exists.Join.Where)
		if err := b.selectFields(getChildScan(scan, exists.Join.Steps, 0), inputs, nil); err != nil {
			return err
		}
	}
	return nil
}

// getChildScan returns the scan of the children behind steps, adding it if it is new.
func getChildScan(parent *plan.ChildScan, steps []*schema.Relationship, maxRows int) *plan.ChildScan {
	path := schema.JoinPath(steps)
	index := slices.IndexFunc(
		parent.Children,
		func(child plan.ChildScan) bool { return schema.JoinPath(child.Steps) == path },
	)
	if index < 0 {
		index = len(parent.Children)
		parent.Children = append(parent.Children, plan.ChildScan{Steps: steps, MaxRows: maxRows})
	}
	child := &parent.Children[index]
	child.MaxRows = min(child.MaxRows, maxRows)
	return child
}

// checkRequiredFilters refuses a scan that lacks a filter which the set demands.
func checkRequiredFilters(scan plan.Scan) error {
	set := scan.Entity.Set
	if plan.IsFalse(scan.Filter) || len(set.Required) == 0 && !set.RequiresFilter {
		return nil
	}
	filtered := plan.Collect[plan.Field](append(toExprs(scan.Batches[:min(len(scan.Batches), 1)]), scan.Filter)...)
	missing := slices.DeleteFunc(slices.Clone(set.Required), func(name string) bool {
		return slices.ContainsFunc(filtered, func(field plan.Field) bool { return field.Column.GetPath() == name })
	})
	if len(missing) > 0 {
		const maxListed = 6
		return queryerr.New(queryerr.MissingFilter, "%s needs a filter on %s.", set.Name, strings.Join(missing[:min(len(missing), maxListed)], ", ")).
			WithFix(`Add filter=%s = value, joined with "and".`, missing[0])
	}
	if len(filtered) > 0 || !set.RequiresFilter {
		return nil
	}
	filterable := scan.Entity.SelectProperties(
		func(property *odata.Property) bool { return !slices.Contains(set.NoFilter, property.Name) },
	)
	if len(filterable) == 0 {
		return queryerr.New(queryerr.MissingFilter, "%s needs a filter, yet lets no field be filtered.", set.Name).
			WithFix("Read it by key with get-sap-data.")
	}
	return queryerr.New(queryerr.MissingFilter, "%s needs a filter, such as %s = value.", set.Name, filterable[0].Name)
}
