package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"syrup/core/glossary"
	"syrup/core/odata"
	"syrup/core/query/queryerr"
	"syrup/core/textmatch"
)

// Relationship leads from a row to related rows.
type Relationship struct {
	Name     string
	From, To *Entity
	Many     bool
	// IsNavigation is true if the service declares the relationship, so that $expand and paths can follow it.
	IsNavigation bool
	// Links are the join fields. They come from a referential constraint or from the glossary, never from equal
	// names alone, and are empty if neither has them.
	Links []odata.Link
	// Where is a further condition on the related rows, in the filter language.
	Where string
}

// ParseLinks reads the glossary's join fields, each "Field" or "From=To".
func ParseLinks(pairs []string) []odata.Link {
	links := make([]odata.Link, len(pairs))
	for i, pair := range pairs {
		from, to, _ := strings.Cut(pair, "=")
		links[i] = odata.Link{From: strings.TrimSpace(from), To: strings.TrimSpace(cmp.Or(to, from))}
	}
	return links
}

// ResolveLinks returns the join columns of both sides, or nil if they are unknown or the system lacks one.
func (r *Relationship) ResolveLinks() (from, to []*Column) {
	for _, link := range r.Links {
		from, to = append(from, r.From.FindCandidate(link.From)), append(to, r.To.FindCandidate(link.To))
	}
	if slices.Contains(from, nil) || slices.Contains(to, nil) {
		return nil, nil
	}
	return from, to
}

// FindRelationship resolves a navigation (with or without "to_" or "_"), a glossary relation, or a word for one.
// It returns nil if there is none.
func (e *Entity) FindRelationship(name string) *Relationship {
	if navigation, isFound := e.Type.Navigation(name); isFound {
		return e.newNavigation(navigation)
	}
	synonyms, _ := glossary.Lookup(e.Entry.Words, name)
	for _, candidate := range append([]string{name}, synonyms...) {
		if relation, isFound := glossary.Lookup(e.Entry.Relations, candidate); isFound {
			return e.newRelation(candidate, relation)
		}
		key := getNavigationKey(candidate)
		for _, navigation := range e.Type.Navigations {
			if getNavigationKey(navigation.Name) == key {
				return e.newNavigation(navigation)
			}
		}
	}
	return nil
}

func getNavigationKey(name string) string {
	return textmatch.Key(strings.TrimPrefix(strings.ToLower(name), "to_"))
}

func (e *Entity) newNavigation(navigation odata.Navigation) *Relationship {
	target := e.Schema.NewEntity(e.Service, e.Service.Model.Target(e.Set, navigation), nil)
	relationship := &Relationship{
		Name: navigation.Name, From: e, To: target, Many: navigation.Many, IsNavigation: true, Links: navigation.Links,
	}
	if relationship.Links == nil {
		relationship.Links = e.findGlossaryLinks(navigation.Name)
	}
	// The glossary states the links of a document and its items once, at the document.
	if relationship.Links == nil && !navigation.Many {
		for _, inverse := range target.Type.Navigations {
			if inverse.Type == e.Type.Name && relationship.Links == nil {
				for _, link := range target.findGlossaryLinks(inverse.Name) {
					relationship.Links = append(relationship.Links, odata.Link{From: link.To, To: link.From})
				}
			}
		}
	}
	return relationship
}

func (e *Entity) findGlossaryLinks(navigationName string) []odata.Link {
	pairs, isFound := glossary.Lookup(e.Entry.Links, strings.TrimPrefix(navigationName, "to_"))
	if !isFound {
		return nil
	}
	return ParseLinks(pairs)
}

func (e *Entity) newRelation(name string, relation glossary.Relation) *Relationship {
	target := e.Schema.tryOpen(relation.Entity)
	if target == nil {
		return nil
	}
	return &Relationship{
		Name: name, From: e, To: target, Many: !relation.One, Links: ParseLinks(relation.On), Where: relation.Where,
	}
}

// tryOpen returns nil if the entity cannot be opened, and records the error for explainFailure.
func (s *Schema) tryOpen(name string) *Entity {
	entity, err := s.OpenNamed(name)
	if err != nil {
		s.openErr = cmp.Or(s.openErr, err)
		return nil
	}
	return entity
}

// explainFailure returns the error of a service that a name depended on, or else fallback.
func (s *Schema) explainFailure(fallback error) error { return cmp.Or(s.openErr, fallback) }

// ResolveNavigation is FindRelationship for expand, which only a navigation supports.
func (e *Entity) ResolveNavigation(name string) (*Relationship, error) {
	relationship := e.FindRelationship(name)
	switch {
	case relationship != nil && relationship.IsNavigation:
		return relationship, nil
	case relationship != nil && len(e.Entry.Flow) > 0:
		return nil, queryerr.New(queryerr.Unsupported, "%.40q is in another service.", name).WithFix("Use expand=flow.")
	case len(e.Type.Navigations) == 0:
		return nil, queryerr.New(queryerr.UnknownField, "%s has no navigations to expand.", e.Set.Name)
	}
	var names []string
	for _, navigation := range e.Type.Navigations {
		names = append(names, navigation.Name)
	}
	return nil, queryerr.New(queryerr.UnknownField, "%s has no navigation %.40q.", e.Set.Name, name).
		WithFix("Nearest: %s.", strings.Join(textmatch.FindNearest(name, names, 4), ", "))
}

// ResolveRelated resolves the entity of "has ENTITY": by relationship name, by the name of a relationship's target,
// or by a reference of that entity to this partner or product.
func (e *Entity) ResolveRelated(name string) (*Relationship, error) {
	e.Schema.openErr = nil
	relationship := e.FindRelationship(name)
	if entry := e.Schema.Glossary.FindEntity(name); relationship == nil && entry != nil {
		relationship = e.findRelationshipTo(entry)
		if relationship == nil {
			relationship = e.findRelationToItems(entry)
		}
	}
	if relationship != nil {
		return relationship, nil
	}
	err := queryerr.New(queryerr.UnknownField, "%s has no known relationship to %.40q.", e, name)
	if len(e.Entry.Relations) > 0 {
		err.Fix = "It has: " + strings.Join(slices.Sorted(maps.Keys(e.Entry.Relations)), ", ") + "."
	} else {
		err.Fix = "Start from customers, suppliers, products or a document."
	}
	return nil, e.Schema.explainFailure(err)
}

func (e *Entity) findRelationshipTo(entry *glossary.Entity) *Relationship {
	words := e.Schema.Glossary
	for _, name := range slices.Sorted(maps.Keys(e.Entry.Relations)) {
		if words.FindEntity(e.Entry.Relations[name].Entity) == entry {
			return e.newRelation(name, e.Entry.Relations[name])
		}
	}
	for _, navigation := range e.Type.Navigations {
		if relationship := e.newNavigation(navigation); relationship.To.Entry == entry {
			return relationship
		}
	}
	for _, name := range slices.Sorted(maps.Keys(words.Directories)) {
		directory := words.Directories[name]
		own := e.findDirect(name)
		if own == nil || own.GetDirectory() != name || len(own.Steps) > 0 {
			continue
		}
		isMaster := words.FindEntity(cmp.Or(directory.Master, directory.Entity)) == e.Entry
		if !isMaster && (len(e.Type.Keys) == 0 || e.Type.Keys[0] != own.Name) {
			continue
		}
		target := e.Schema.tryOpen(entry.Name)
		if target == nil {
			return nil
		}
		other := target.findDirect(name)
		if other == nil || other.GetDirectory() != name {
			continue
		}
		if other.IsMultiValued() {
			// A document names its products in its items, which reach the document's fields through their parent.
			target, other = other.Owner, other.TrimSteps(len(other.Steps))
		}
		links := []odata.Link{{From: own.Name, To: other.GetPath()}}
		return &Relationship{Name: entry.Name, From: e, To: target, Many: true, Links: links}
	}
	return nil
}

// findRelationToItems returns a relation to the items of entry, as a purchase order has to its supplier invoices.
func (e *Entity) findRelationToItems(entry *glossary.Entity) *Relationship {
	isDocument := func(parent *Relationship) bool { return parent.To.Entry == entry }
	for _, name := range slices.Sorted(maps.Keys(e.Entry.Relations)) {
		relation := e.newRelation(name, e.Entry.Relations[name])
		if relation != nil && slices.ContainsFunc(relation.To.GetParents(), isDocument) {
			return relation
		}
	}
	return nil
}

// findReferenced resolves a field of the partner or product that a row refers to: "customer country", or "country"
// alone if the directory lists it.
func (e *Entity) findReferenced(name string) *Column {
	words := strings.FieldsFunc(name, func(character rune) bool { return strings.ContainsRune(" _./", character) })
	directories := e.Schema.Glossary.Directories
	var references []*Column
	for _, directoryName := range slices.Sorted(maps.Keys(directories)) {
		isListed := slices.ContainsFunc(directories[directoryName].Fields, func(field string) bool {
			return textmatch.Key(field) == textmatch.Key(name)
		})
		if !isListed {
			continue
		}
		if reference := e.findDirect(directoryName); reference != nil {
			references = append(references, reference)
		}
	}
	if reference := e.chooseMainReference(references); reference != nil {
		return reference.findMasterColumn(name)
	}
	for count := 1; count < len(words); count++ {
		if reference := e.findDirect(strings.Join(words[:count], " ")); reference != nil {
			if column := reference.findMasterColumn(strings.Join(words[count:], " ")); column != nil {
				return column
			}
		}
	}
	return nil
}

// chooseMainReference returns the only reference, or the one that the entry's columns or words name.
// A purchase order item has both a supplier and a customer, and "country" means the supplier's.
func (e *Entity) chooseMainReference(references []*Column) *Column {
	if len(references) > 1 {
		references = slices.DeleteFunc(references, func(reference *Column) bool {
			return !slices.Contains(reference.Owner.Entry.Columns, reference.Name)
		})
	}
	if len(references) != 1 {
		return nil
	}
	return references[0]
}

// findMasterColumn resolves name in the master record that the column refers to.
func (c *Column) findMasterColumn(name string) *Column {
	directory, isReference := c.Owner.Schema.Glossary.Directories[c.GetDirectory()]
	if !isReference {
		return nil
	}
	master := c.Owner.Schema.tryOpen(cmp.Or(directory.Master, directory.Entity))
	if master == nil || master.Set == c.Owner.Set {
		return nil
	}
	column := master.findDirect(name)
	if column == nil {
		return nil
	}
	if column.Name == directory.Name || column.Name == directory.ID {
		// Names are attached to the ID after the rows are read.
		return c
	}
	step := &Relationship{Name: c.Name, From: c.Owner, To: master, Links: []odata.Link{{From: c.Name, To: directory.ID}}}
	return column.PrependSteps(append(slices.Clone(c.Steps), step)...).WithTitle(c.Name + "/" + column.Name)
}

func newUnknownEntryError(name string) error {
	return queryerr.New(queryerr.InvalidGlossary, "The glossary has no entity %.40q.", name).
		WithFix("The user must correct glossary.yaml.")
}
