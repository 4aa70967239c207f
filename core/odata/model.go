// Package odata is the OData protocol, V2 and V4, with no I/O of its own:
// the model of a service, literals, URLs, streaming decode and errors.
package odata

import (
	"slices"
	"strings"

	"syrup/core/value"
)

// Version is the protocol version of a service.
type Version int

// The versions that SAP Gateway serves.
const (
	V2 Version = 2
	V4 Version = 4
)

// Model is what a $metadata document says, as far as a reader needs it.
type Model struct {
	Version Version
	// Types are the entity types by qualified name.
	Types map[string]*EntityType
	Sets  []*Set
	// Functions are the filter functions that a V4 service lists. Empty means that it lists none.
	Functions []string
}

// EntityType is the shape of a row, with inherited members included and complex members flattened.
type EntityType struct {
	Name, Label string
	Keys        []string
	Properties  []Property
	Navigations []Navigation
	// LineItems are the properties that the service's own list shows.
	LineItems []string
	// Analytical types are summed by SAP over the dimensions that $select leaves out.
	Analytical bool
	// Parameters marks the type whose key holds the parameters of a view.
	Parameters bool
}

// Property is one field. The member of a complex type is named like "Address/City".
type Property struct {
	Name, Label string
	Kind        value.Kind
	MaxLength   int
	Default     string
	// Unit and Text are paths to the field's currency or unit, and to its description.
	Unit, Text string
	// Enum is the qualified name of an enumeration, and Members are its values.
	Enum    string
	Members []string

	IsCurrency, IsUnit bool
	UpperCase, NotNull bool
	Measure            bool
	Hidden             bool
}

// Navigation leads from a row to related rows.
type Navigation struct {
	Name string
	// Type is the qualified name of the target's type.
	Type string
	Many bool
	// Links are the declared pairs of equal fields, if any.
	Links []Link
}

// Link pairs a field of a row with the field of a related row that equals it.
type Link struct{ From, To string }

// Set is an entity set and what the service allows on it.
type Set struct {
	Name, Label string
	// Type is the qualified name of its rows' type.
	Type string
	// Targets names the set that each navigation leads to.
	Targets   map[string]string
	Singleton bool

	NotAddressable         bool
	NoTop, NoSkip, NoCount bool
	RequiresFilter         bool
	CanApply               bool
	// Required fields must be in a filter. EqualOnly fields take no ranges, SingleValue fields no lists.
	// SingleRange fields take one value or one interval.
	Required, NoFilter, NoSort, EqualOnly, SingleValue, SingleRange []string
}

// Set returns the set of that name, in any letter case, or nil.
func (m *Model) Set(name string) *Set {
	index := slices.IndexFunc(m.Sets, func(set *Set) bool { return set.Name == name })
	if index < 0 {
		index = slices.IndexFunc(m.Sets, func(set *Set) bool { return strings.EqualFold(set.Name, name) })
	}
	if index < 0 {
		return nil
	}
	return m.Sets[index]
}

// Target returns the set that a navigation leads to. Contained rows get a set that is not addressable.
func (m *Model) Target(from *Set, navigation Navigation) *Set {
	if name, bound := from.Targets[navigation.Name]; bound {
		if set := m.Set(name); set != nil {
			return set
		}
	}
	for _, set := range m.Sets {
		if set.Type == navigation.Type && !set.Singleton {
			return set
		}
	}
	return &Set{Name: navigation.Name, Type: navigation.Type, NotAddressable: true}
}

// Property returns the property of exactly that name, or nil.
func (t *EntityType) Property(name string) *Property {
	for i := range t.Properties {
		if t.Properties[i].Name == name {
			return &t.Properties[i]
		}
	}
	return nil
}

// Navigation returns the navigation of exactly that name.
func (t *EntityType) Navigation(name string) (Navigation, bool) {
	index := slices.IndexFunc(t.Navigations, func(navigation Navigation) bool { return navigation.Name == name })
	if index < 0 {
		return Navigation{}, false
	}
	return t.Navigations[index], true
}
