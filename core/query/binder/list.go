package binder

import (
	"slices"
	"strings"

	"syrup/core/odata"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
)

// FlowName is the value of expand that asks for the document flow.
const FlowName = "flow"

// bindList binds a call that asks for rows.
func (s scope) bindList() error {
	selection, err := s.newSelection(nil)
	if err != nil {
		return err
	}
	s.statement.Selection = selection
	if err := s.bindFields(selection); err != nil {
		return err
	}
	if err := s.bindExpand(selection); err != nil {
		return err
	}
	if err := s.bindRowOrder(selection); err != nil {
		return queryerr.AddPrefix("sort", err)
	}
	if err := s.bindWhere(s.Conditions); err != nil {
		return err
	}
	for _, remark := range s.remarks {
		for _, name := range remark.Shows {
			if column := s.entity.FindCandidate(name); column != nil {
				if err := s.show(selection, column); err != nil {
					return err
				}
			}
		}
	}
	if s.IsExport && (len(selection.Children) > 0 || s.statement.IncludesFlow) {
		err := queryerr.New(queryerr.Unsupported, "An export is one flat table.").WithFix("Leave out expand.")
		if len(selection.Children) > 0 {
			err = err.WithFix("Export entity=%s for the children.", selection.Children[0].Entity)
		}
		return err
	}
	if len(selection.Outputs) == 0 {
		return queryerr.New(queryerr.Unsupported, "%s declares no fields.", s.entity.Set.Name)
	}
	err = s.completeSelection(selection)
	s.statement.Rules = selection.Rules
	return err
}

// newSelection starts with the keys that the parent does not share.
func (s scope) newSelection(relationship *schema.Relationship) (*plan.Selection, error) {
	selection := &plan.Selection{Entity: s.entity, Relationship: relationship}
	err := s.show(selection, removeLinked(relationship, s.entity.GetVisibleKeys())...)
	selection.KeyCount = len(selection.Outputs)
	return selection, err
}

func removeLinked(relationship *schema.Relationship, columns []*schema.Column) []*schema.Column {
	if relationship == nil {
		return columns
	}
	return slices.DeleteFunc(columns, func(column *schema.Column) bool {
		return slices.ContainsFunc(relationship.Links, func(link odata.Link) bool { return link.To == column.GetPath() })
	})
}

// show adds columns to a selection. A multi-valued one goes to the table of its children.
func (s scope) show(selection *plan.Selection, columns ...*schema.Column) error {
	for _, column := range columns {
		if !column.IsMultiValued() {
			output, err := s.bindOutput(column)
			if err != nil {
				return err
			}
			selection.Outputs = plan.AppendOutputs(selection.Outputs, output)
			continue
		}
		step := column.Steps[0]
		if !step.Many || !step.IsNavigation {
			return queryerr.AddPrefix("fields", newMultiValuedError(column))
		}
		child, err := s.getChild(selection, step)
		if err != nil {
			return err
		}
		inner := column.TrimSteps(1)
		if err := s.enter(step.To, nil).show(child, inner.WithTitle(inner.GetPath())); err != nil {
			return err
		}
	}
	return nil
}

// showInList adds a computed value that the filter tests to the list, if the call is one.
func (s scope) showInList(output plan.Output) {
	if selection := s.statement.Selection; selection != nil && s.entity == selection.Entity && !s.isGlossary {
		selection.Outputs = plan.AppendOutputs(selection.Outputs, output)
	}
}

func (s scope) getChild(parent *plan.Selection, step *schema.Relationship) (*plan.Selection, error) {
	for _, child := range parent.Children {
		if child.Relationship.Name == step.Name {
			return child, nil
		}
	}
	child, err := s.enter(step.To, nil).newSelection(step)
	parent.Children = append(parent.Children, child)
	return child, err
}

func (s scope) bindFields(selection *plan.Selection) error {
	if len(s.Fields) == 0 {
		return s.showDefaults(selection)
	}
	for _, item := range s.Fields {
		if !item.IsField() {
			return queryerr.New(queryerr.Unsupported, "fields accepts plain fields, not %.40s.", item.Term).
				WithFix("Put it in query-sap's aggregate or groupBy.")
		}
		if (item.Name == "*" || strings.EqualFold(item.Name, "all")) && s.entity.FindDeclared(item.Name) == nil {
			if err := s.show(selection, s.entity.SelectProperties(nil)...); err != nil {
				return err
			}
			continue
		}
		column, err := s.resolve(item.Name)
		if err != nil {
			return err
		}
		if err := s.show(selection, column); err != nil {
			return err
		}
		for i, output := range selection.Outputs {
			if output.Column != nil && output.Column.Equal(column) && isNameWord(item.Name, column) {
				selection.Outputs[i].RequestsName = true
			}
		}
	}
	return nil
}

// showDefaults omits a default column that needs a service or a field which this system lacks.
func (s scope) showDefaults(selection *plan.Selection) error {
	for _, column := range removeLinked(selection.Relationship, s.entity.GetDefaultColumns()) {
		if err := s.show(selection, column); err != nil && !isMissingFromSystem(err) {
			return err
		}
	}
	return nil
}

// bindExpand shows the default columns behind each navigation, unless fields named some of them.
func (s scope) bindExpand(selection *plan.Selection) error {
	for _, item := range s.Expand {
		if strings.EqualFold(item.String(), FlowName) || strings.EqualFold(item.String(), "document flow") {
			if len(s.entity.Entry.Flow) == 0 {
				return queryerr.New(queryerr.Unsupported, "%s has no document flow.", s.entity).
					WithFix("Use expand=flow on sales orders, deliveries, invoices or purchase orders.")
			}
			s.statement.IncludesFlow = true
			continue
		}
		step, err := s.entity.ResolveNavigation(item.String())
		if err != nil {
			return err
		}
		if err := s.expand(selection, step); err != nil {
			return err
		}
	}
	return nil
}

func (s scope) expand(selection *plan.Selection, step *schema.Relationship) error {
	if step.Many {
		child, err := s.getChild(selection, step)
		if err != nil || len(child.Outputs) > child.KeyCount {
			return err
		}
		return s.enter(step.To, nil).showDefaults(child)
	}
	for _, column := range removeLinked(step, step.To.GetDefaultColumns()) {
		column = column.PrependSteps(step)
		if err := s.show(selection, column.WithTitle(column.GetPath())); err != nil && !isMissingFromSystem(err) {
			return err
		}
	}
	return nil
}

func (s scope) bindRowOrder(selection *plan.Selection) error {
	for _, item := range s.Sort {
		if !item.IsField() {
			return queryerr.New(queryerr.Unsupported, "%.40s orders groups.", item.Term).
				WithFix("Add groupBy in query-sap, or sort by a field.")
		}
		output, err := s.bindRowOperand(item.Term)
		if err != nil {
			return err
		}
		if output.Column != nil && isNameWord(item.Name, output.Column) {
			return newNameOrderError(output)
		}
		selection.Outputs = plan.AppendOutputs(selection.Outputs, output)
		s.statement.Sort = append(s.statement.Sort, plan.SortItem{Output: output, Descending: item.Descending})
	}
	return nil
}

func newNameOrderError(output plan.Output) error {
	return queryerr.New(queryerr.Unsupported, "names are looked up after the rows are chosen, so they give no order.").
		WithFix("Sort by %s or another field.", output.Name)
}

// completeSelection adds the units, the counting rules and the caveat to a selection and to its children.
func (s scope) completeSelection(selection *plan.Selection) (err error) {
	if len(selection.Outputs) == 0 {
		selection.Relationship.Links = nil
		if err := s.showDefaults(selection); err != nil {
			return err
		}
	}
	selection.Outputs = addUnits(selection.Outputs)
	if selection.Relationship == nil {
		if selection.Rules, err = s.bindRules(); err != nil {
			return err
		}
	}
	caveat := s.entity.Entry.Caveat
	showsCaveatField := func(output plan.Output) bool { return output.Column != nil && output.Column.GetPath() == caveat.Field }
	if caveat != nil && slices.ContainsFunc(selection.Outputs, showsCaveatField) {
		if selection.Caveat, err = s.bindGlossaryCondition(caveat.When); err != nil && !isMissingFromSystem(err) {
			return err
		}
	}
	for _, child := range selection.Children {
		if err := s.enter(child.Entity, nil).completeSelection(child); err != nil {
			return err
		}
	}
	return nil
}

// addUnits puts the currency or unit after each amount that lacks it. The currency of a converted amount replaces
// the original one, which would mislead.
func addUnits(outputs []plan.Output) (all []plan.Output) {
	outputs = slices.Clone(outputs)
	for _, output := range outputs {
		for _, unit := range output.Units {
			index := slices.IndexFunc(
				outputs,
				func(other plan.Output) bool { return other.Column != nil && other.Column.Equal(unit.Column) },
			)
			if index >= 0 {
				outputs[index].Expr = unit.Expr
			}
		}
	}
	for _, output := range outputs {
		all = append(all, output)
		for _, unit := range output.Units {
			hasName := func(other plan.Output) bool { return other.Name == unit.Name && plan.Equal(other.Expr, unit.Expr) }
			if !slices.ContainsFunc(outputs, hasName) && !slices.ContainsFunc(all, hasName) {
				all = append(all, unit)
			}
		}
	}
	return all
}
