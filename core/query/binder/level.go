package binder

import (
	"fmt"
	"slices"

	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
)

// levelUse lists the names that a total uses, by role.
type levelUse struct {
	summed, grouped, filtered []string
	// hasOtherAggregate is true if an aggregate counts or compares documents, and so has no meaning on items.
	hasOtherAggregate bool
}

// chooseLevel returns the entity whose rows a total adds up. The revenue of a product is that of its items, so plain
// words move a sum there. A sum of the document's own field stays, and the answer says what it holds.
func (b *binder) chooseLevel(entity *schema.Entity) (*schema.Entity, error) {
	use := b.newScope(entity).listLevelUse()
	findChild := func(names []string) *schema.Column {
		for _, name := range names {
			if column := findTestedColumn(
				entity,
				name,
			); column != nil && column.IsMultiValued() &&
				column.Steps[0].IsNavigation {
				return column
			}
		}
		return nil
	}
	child := findChild(slices.Concat(use.summed, use.grouped, use.filtered))
	grouped, filtered := findChild(use.grouped), findChild(use.filtered)
	notes := &b.statement.Notes
	switch {
	case child == nil:
	case len(use.summed) == 0:
		if grouped != nil && filtered != nil && grouped.Steps[0].Name == filtered.Steps[0].Name {
			notes.AddNotice(fmt.Sprintf("The filter picks rows, and each then counts under all its values of %s.", grouped.Name))
		}
	case use.meansSameFor(entity, child.Steps[0].To):
		notes.AddReading(b.EntityName, child.Steps[0].To.String())
		return child.Steps[0].To, nil
	case grouped != nil:
		return nil, queryerr.New(queryerr.Unsupported, "A row can fall under several values of %s, so a sum would count it twice.", grouped.Name).
			WithFix("Use entity=%s.", grouped.Owner)
	case filtered != nil && !filtered.Kind.IsNumber():
		notes.AddNotice(
			fmt.Sprintf(
				"Whole rows are summed, not just their matching %s; for those use entity=%s.",
				filtered.Steps[0].Name,
				filtered.Owner,
			),
		)
	}
	return entity, nil
}

func (s scope) listLevelUse() (use levelUse) {
	addAggregates := func(term syntax.Term) {
		term.Contains(func(part syntax.Term) bool {
			if part.Operator != 0 || part.Number != "" {
				return false
			}
			part = s.completeAggregate(part)
			if part.Function == "sum" || part.Function == "share" || part.Function == "avg" {
				use.summed = append(use.summed, part.Name)
			}
			isAdditive := part.Function == "sum" || part.Function == "share" && part.Name != ""
			use.hasOtherAggregate = use.hasOtherAggregate || part.Function != "" && (!isAdditive || part.Where != nil)
			return false
		})
	}
	for _, item := range slices.Concat(s.Aggregate, s.Sort) {
		addAggregates(item.Term)
	}
	for _, item := range s.GroupBy {
		if syntax.GetCalendarUnitName(item.Name) != "" && s.entity.FindDeclared(item.Name) == nil {
			item.Name = "date"
		}
		use.grouped = append(use.grouped, item.Name)
	}
	for _, condition := range s.Conditions {
		if condition.Operator == syntax.Has {
			// "has items where …" selects whole documents.
			use.hasOtherAggregate = true
		}
		for _, term := range s.expandShorthand(condition).ListTerms() {
			if containsAggregate(term) && len(s.GroupBy) > 0 {
				addAggregates(term)
			} else {
				use.filtered = append(use.filtered, term.Name)
			}
		}
	}
	return use
}

// findTestedColumn returns the column that a filter names. For the navigation of any(…), it is the children's key.
func findTestedColumn(entity *schema.Entity, name string) *schema.Column {
	if column := entity.Find(name); column != nil {
		return column
	}
	if step := entity.FindRelationship(name); step != nil && len(step.To.GetKeys()) > 0 {
		return step.To.GetKeys()[0].PrependSteps(step)
	}
	return nil
}

// meansSameFor reports whether the call asks the same of the items: it sums by plain words such as "amount", and its
// other names lead to the same fields from there. Two tests of one item field can mean two items, and a test of the
// items' amount means their total.
func (u levelUse) meansSameFor(documents, items *schema.Entity) bool {
	if u.hasOtherAggregate || len(items.Entry.Through) == 0 {
		return false
	}
	isTested := map[string]bool{}
	for i, name := range slices.Concat(u.filtered, u.grouped) {
		inDocuments, inItems := documents.Find(name), items.Find(name)
		if inDocuments == nil || inItems == nil || inDocuments.Name != inItems.Name {
			return false
		}
		if i < len(u.filtered) && inDocuments.IsMultiValued() {
			if inDocuments.Kind.IsNumber() || isTested[inDocuments.Name] {
				return false
			}
			isTested[inDocuments.Name] = true
		}
	}
	return !slices.ContainsFunc(u.summed, func(name string) bool {
		column := items.Find(name)
		return column == nil || len(column.Steps) > 0
	})
}
