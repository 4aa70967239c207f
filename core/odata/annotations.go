package odata

import (
	"cmp"
	"slices"
	"strings"
)

// edmxAnnotation is a vocabulary annotation, or one property of a record in it.
type edmxAnnotation struct {
	Term         string           `xml:",attr"`
	Qualifier    string           `xml:",attr"`
	Property     string           `xml:",attr"`
	String       string           `xml:",attr"`
	Bool         string           `xml:",attr"`
	Path         string           `xml:",attr"`
	PropertyPath string           `xml:",attr"`
	Record       []edmxAnnotation `xml:"Record>PropertyValue"`
	Collection   struct {
		Strings []string     `xml:"String"`
		Paths   []string     `xml:"PropertyPath"`
		Records []edmxRecord `xml:"Record"`
	}
}

type edmxRecord struct {
	Values []edmxAnnotation `xml:"PropertyValue"`
}

func member(record []edmxAnnotation, name string) edmxAnnotation {
	for _, value := range record {
		if value.Property == name {
			return value
		}
	}
	return edmxAnnotation{}
}

// holds reads a tag, which is true unless it says otherwise or depends on the row.
func (a edmxAnnotation) holds() bool { return a.Bool != "false" && a.Path == "" }

// term returns a short name such as "Common.Label", whatever alias the document uses. Qualified variants get none.
func (b *modelBuilder) term(annotation edmxAnnotation) string {
	if annotation.Qualifier != "" {
		return ""
	}
	parts := slices.DeleteFunc(
		strings.Split(b.qualified(annotation.Term), "."),
		func(part string) bool { return strings.EqualFold(part, "v1") },
	)
	return strings.Join(parts[max(len(parts)-2, 0):], ".")
}

func (b *modelBuilder) annotateType(entityType *EntityType, annotations []edmxAnnotation) {
	for _, annotation := range annotations {
		switch b.term(annotation) {
		case "Common.Label":
			entityType.Label = annotation.String
		case "Common.ResultContext":
			entityType.Parameters = annotation.holds()
		case "UI.LineItem":
			for _, record := range annotation.Collection.Records {
				if path := member(record.Values, "Value").Path; path != "" {
					entityType.LineItems = append(entityType.LineItems, path)
				}
			}
		}
	}
}

func (b *modelBuilder) annotateProperty(property *Property, prefix string, annotations []edmxAnnotation) {
	for _, annotation := range annotations {
		switch b.term(annotation) {
		case "Common.Label":
			property.Label = cmp.Or(annotation.String, property.Label)
		case "Common.Text":
			property.Text = within(prefix, annotation.Path)
		case "Measures.ISOCurrency", "Measures.Unit":
			property.Unit = within(prefix, annotation.Path)
		case "Common.IsCurrency":
			property.IsCurrency = annotation.holds()
		case "Common.IsUnit":
			property.IsUnit = annotation.holds()
		case "Common.IsUpperCase":
			property.UpperCase = annotation.holds()
		case "UI.Hidden":
			property.Hidden = annotation.holds()
		}
	}
}

func (b *modelBuilder) annotateSet(set *Set, annotations []edmxAnnotation) {
	for _, annotation := range annotations {
		record := annotation.Record
		paths := func(name string) []string { return member(record, name).Collection.Paths }
		switch b.term(annotation) {
		case "Common.Label":
			set.Label = cmp.Or(annotation.String, set.Label)
		case "Capabilities.TopSupported":
			set.NoTop = !annotation.holds()
		case "Capabilities.SkipSupported":
			set.NoSkip = !annotation.holds()
		case "Capabilities.CountRestrictions":
			set.NoCount = !member(record, "Countable").holds()
		case "Aggregation.ApplySupported":
			// V2 documents carry the term too, but $apply is V4's.
			set.CanApply = b.model.Version == V4
		case "Capabilities.SortRestrictions":
			set.NoSort = slices.Concat(set.NoSort, paths("NonSortableProperties"), b.allUnless(set, member(record, "Sortable")))
		case "Capabilities.FilterRestrictions":
			set.RequiresFilter = set.RequiresFilter || member(record, "RequiresFilter").Bool == "true"
			set.Required = slices.Concat(set.Required, paths("RequiredProperties"))
			set.NoFilter = slices.Concat(
				set.NoFilter,
				paths("NonFilterableProperties"),
				b.allUnless(set, member(record, "Filterable")),
			)
			for _, restriction := range member(record, "FilterExpressionRestrictions").Collection.Records {
				name := []string{member(restriction.Values, "Property").PropertyPath}
				switch member(restriction.Values, "AllowedExpressions").String {
				case "SingleValue":
					set.SingleValue, set.EqualOnly = slices.Concat(set.SingleValue, name), slices.Concat(set.EqualOnly, name)
				case "SingleRange":
					set.SingleRange = slices.Concat(set.SingleRange, name)
				case "MultiValue":
					set.EqualOnly = slices.Concat(set.EqualOnly, name)
				}
			}
		}
	}
}

// allUnless returns every property of the set, unless the capability holds.
func (b *modelBuilder) allUnless(set *Set, capability edmxAnnotation) (all []string) {
	if capability.Bool == "false" {
		for _, property := range b.model.Types[set.Type].Properties {
			all = append(all, property.Name)
		}
	}
	return all
}
