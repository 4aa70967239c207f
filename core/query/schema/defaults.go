package schema

import (
	"slices"
	"strings"

	"syrup/core/odata"
	"syrup/core/value"
)

// Bounds on the number of default columns of an entity that the glossary lacks.
const (
	minDefaultColumns = 5
	maxDefaultColumns = 10
)

// GetVisibleKeys returns the keys without those that only drafts need.
func (e *Entity) GetVisibleKeys() []*Column {
	keyCount := len(e.Type.Keys)
	return slices.DeleteFunc(e.GetKeys(), func(key *Column) bool {
		return keyCount > 2 && key.Name == "DraftUUID" || keyCount > 1 && key.Name == ActiveField
	})
}

// GetDefaultColumns returns the keys and the columns that a list shows unless the call names fields.
func (e *Entity) GetDefaultColumns() []*Column {
	columns := e.GetVisibleKeys()
	if len(e.Entry.Columns) == 0 {
		selector := columnSelector{entity: e, columns: columns}
		return AddUnits(selector.selectDefaults())
	}
	for _, name := range e.Entry.Columns {
		column := e.FindCandidate(name)
		if column == nil && name == strings.ToLower(name) {
			// A word can also be that of a parent.
			column = e.findDirect(name)
		}
		if column != nil && !column.IsMultiValued() {
			columns = append(columns, column)
		}
	}
	return AddUnits(columns)
}

// columnSelector chooses default columns from the annotations of $metadata.
type columnSelector struct {
	entity  *Entity
	columns []*Column
}

func (s *columnSelector) selectDefaults() []*Column {
	if s.entity.Type.Analytical {
		s.addAnalyticalColumns()
	} else {
		s.addRecordColumns()
	}
	s.add(minDefaultColumns-len(s.columns), nil)
	if len(s.columns) == 0 {
		all := s.entity.SelectProperties(nil)
		return all[:min(len(all), minDefaultColumns)]
	}
	return s.columns
}

// addAnalyticalColumns adds few dimensions, since each one splits the sums further.
func (s *columnSelector) addAnalyticalColumns() {
	isDimension := func(property *odata.Property) bool {
		return !property.Measure && !property.IsCurrency && !property.IsUnit &&
			!slices.Contains(s.entity.Set.NoFilter, property.Name)
	}
	s.add(2, func(property *odata.Property) bool { return isDimension(property) && s.isReference(property) })
	s.add(3-len(s.columns), isDimension)
	s.add(2, s.isDescription)
	s.add(2, func(property *odata.Property) bool { return property.Measure })
}

func (s *columnSelector) addRecordColumns() {
	// A row that is keyed by a GUID has another number by which people know it.
	if slices.ContainsFunc(s.columns, func(column *Column) bool { return column.Kind == value.GUID }) {
		s.add(1, matchSuffix("Number", "ID", "Id", "ForEdit"))
	}
	s.add(2, s.isDescription)
	for _, name := range s.entity.Type.LineItems {
		s.add(1, func(property *odata.Property) bool { return property.Name == name })
	}
	s.add(1, matchSuffix("Name", "Description", "Title", "Text"))
	s.add(2, func(property *odata.Property) bool { return property.Kind.IsNumber() && property.Unit != "" })
	s.add(1, func(property *odata.Property) bool {
		return property.Kind == value.Date || property.Kind == value.DateTime
	})
	s.add(1, matchSuffix("Status"))
	s.add(2, s.isReference)
}

// add appends up to limit properties that satisfy matches, each with its unit.
func (s *columnSelector) add(limit int, matches func(*odata.Property) bool) {
	for _, column := range s.entity.SelectProperties(matches) {
		if limit <= 0 {
			return
		}
		if s.isTechnical(column.Property) {
			continue
		}
		extended := AddUnits(append(slices.Clone(s.columns), column))
		if len(extended) > len(s.columns) && len(extended) <= maxDefaultColumns {
			s.columns = extended
			limit--
		}
	}
}

func (s *columnSelector) isReference(property *odata.Property) bool {
	return s.entity.Schema.Glossary.References[property.Name] != ""
}

func (s *columnSelector) isDescription(property *odata.Property) bool {
	return slices.ContainsFunc(
		s.columns,
		func(column *Column) bool { return column.Text == property.Name && !column.Measure },
	)
}

// isTechnical reports whether a property only controls a screen, or has no readable value.
func (s *columnSelector) isTechnical(property *odata.Property) bool {
	isUnreadable := property.Kind == value.Other || property.Kind == value.Binary || property.Kind == value.GUID
	isGeneratedKey := s.entity.Type.Analytical && slices.Contains(s.entity.Type.Keys, property.Name)
	return property.Hidden || isUnreadable || isGeneratedKey ||
		strings.HasPrefix(property.Name, "__") || strings.HasPrefix(property.Name, "Draft") ||
		hasAnySuffix(property.Name, "_ac", "_fc", "_mc", "_oc", "_F", "DraftEntity", "ActiveEntity", "URL")
}

func matchSuffix(suffixes ...string) func(*odata.Property) bool {
	return func(property *odata.Property) bool {
		return property.Kind == value.String && hasAnySuffix(property.Name, suffixes...)
	}
}

func hasAnySuffix(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}
