package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"syrup/core/glossary"
	"syrup/core/odata"
	"syrup/core/query/queryerr"
	"syrup/core/textmatch"
	"syrup/core/value"
)

// maxPathDepth limits the relationships in one path.
const maxPathDepth = 5

// FindExact returns the property, computed field or path of exactly that name, or nil.
func (e *Entity) FindExact(name string) *Column {
	if property := e.Type.Property(name); property != nil {
		return e.NewColumn(property)
	}
	if formula, isComputed := e.Entry.Computed[name]; isComputed {
		return e.newComputedColumn(name, formula)
	}
	return e.findPath(name, (*Entity).FindCandidate)
}

func (e *Entity) findPath(path string, findRest func(*Entity, string) *Column) *Column {
	head, rest, isPath := strings.Cut(path, "/")
	if !isPath || strings.Count(rest, "/") >= maxPathDepth {
		return nil
	}
	step := e.FindRelationship(head)
	if step == nil {
		return nil
	}
	column := findRest(step.To, rest)
	if column == nil {
		return nil
	}
	column = column.PrependSteps(step)
	column.Title = column.GetPath()
	return column
}

func (e *Entity) newComputedColumn(name string, formula glossary.Formula) *Column {
	if native := e.Type.Property(formula.Native); native != nil {
		return e.NewColumn(native).WithTitle(name)
	}
	property := &odata.Property{Name: name, Kind: value.String, Label: formula.Label}
	if formula.Cases == nil {
		template := e.Type.Property(cmp.Or(formula.Like, formula.Price))
		switch {
		case template != nil:
			property.Kind, property.Measure = template.Kind, template.Measure
			property.Unit = template.Unit
		case strings.Contains(formula.Like, "/"), formula.Like == "" && formula.Expression != "":
			// The template is in a related entity, or there is none, so the entry's units name the unit.
			property.Kind = value.Decimal
			if related := e.findPath(formula.Like, (*Entity).FindCandidate); related != nil {
				property.Kind = related.Kind
			}
		default:
			return nil
		}
		if formula.Like != "" {
			property.Unit = cmp.Or(e.Entry.Units[formula.Like], property.Unit)
		} else if formula.Expression == "" && e.Type.Property(formula.Quantity) == nil {
			return nil
		}
	}
	column := e.NewColumn(property)
	column.Formula = &formula
	return column
}

// FindCandidate resolves a name in the glossary: a field, or in lower case one of the entity's words.
func (e *Entity) FindCandidate(name string) *Column {
	column := e.FindExact(name)
	if column != nil || name == "" || !unicode.IsLower(rune(name[0])) {
		return column
	}
	return e.findWord(name, e.FindExact)
}

func (e *Entity) findWord(word string, findCandidate func(string) *Column) *Column {
	for _, words := range []map[string][]string{e.Entry.Words, e.Schema.Glossary.Words} {
		candidates, _ := glossary.Lookup(words, word)
		for _, name := range candidates {
			if column := findCandidate(name); column != nil {
				return column
			}
		}
	}
	return nil
}

// findOwn resolves a field in any letter case, or a glossary word.
func (e *Entity) findOwn(name string) *Column {
	if property := e.Type.Property(name); property != nil {
		return e.NewColumn(property)
	}
	// The entity's own word takes priority over a field that differs from it only in letter case.
	for _, candidate := range e.Entry.Words[name] {
		if column := e.FindCandidate(candidate); column != nil {
			return column
		}
	}
	compact := nameSeparators.Replace(name)
	for i := range e.Type.Properties {
		property := &e.Type.Properties[i]
		if strings.EqualFold(property.Name, name) || strings.EqualFold(property.Name, compact) {
			return e.NewColumn(property)
		}
	}
	for computed := range e.Entry.Computed {
		if strings.EqualFold(computed, compact) {
			return e.FindExact(computed)
		}
	}
	return e.findWord(name, e.FindCandidate)
}

var nameSeparators = strings.NewReplacer(" ", "", "_", "", ".", "/")

// findDirect resolves a name without guessing: an own field or word, a path, a parent's field, or a label.
func (e *Entity) findDirect(name string) *Column {
	if column := e.findOwn(name); column != nil {
		return column
	}
	if column := e.findPath(strings.Replace(name, ".", "/", 1), (*Entity).Find); column != nil {
		return column
	}
	for _, parent := range e.GetParents() {
		if column := parent.To.findOwn(name); column != nil && !column.IsMultiValued() {
			return column.inheritFrom(parent)
		}
	}
	key := textmatch.Key(name)
	labelled := e.SelectProperties(func(property *odata.Property) bool {
		return key != "" && property.Label != "" && textmatch.Key(property.Label) == key
	})
	if len(labelled) == 1 {
		return labelled[0]
	}
	return nil
}

// GetParents returns the to-one relationships whose fields can be named as if they were the entity's own.
func (e *Entity) GetParents() (parents []*Relationship) {
	for _, name := range e.Entry.Through {
		if parent := e.FindRelationship(name); parent != nil {
			parents = append(parents, parent)
		}
	}
	return parents
}

// inheritFrom returns a parent's column, under its own title unless the child has a field of that name.
func (c *Column) inheritFrom(parent *Relationship) *Column {
	inherited := c.PrependSteps(parent)
	if parent.From.Type.Property(c.Title) != nil {
		inherited.Title = inherited.GetPath()
	}
	return inherited
}

// Find resolves a name from a call, or returns nil.
func (e *Entity) Find(name string) *Column {
	if column := e.findDirect(name); column != nil {
		return column
	}
	// "customer group" is the document's own field before it is the customer's group, but "city" alone is the
	// partner's city before it is a guess at CityCode.
	if !strings.ContainsAny(name, " _") {
		if column := e.findReferenced(name); column != nil {
			return column
		}
		return e.guess(name)
	}
	if column := e.guess(name); column != nil {
		return column
	}
	return e.findReferenced(name)
}

// FindDeclared is Find without guesses and without joins to a referenced record.
func (e *Entity) FindDeclared(name string) *Column { return e.findDirect(name) }

// Resolve is Find with an error that names what would work.
func (e *Entity) Resolve(name string) (*Column, error) {
	e.Schema.openErr = nil
	if column := e.Find(name); column != nil {
		return column, nil
	}
	if relationship := e.FindRelationship(name); relationship != nil && relationship.IsNavigation {
		return nil, queryerr.New(queryerr.Unsupported, "%s is a navigation, not a field.", relationship.Name).
			WithFix("Use query-sap with expand=%s.", relationship.Name)
	}
	if head, rest, isPath := strings.Cut(name, "/"); isPath && !strings.Contains(rest, "/") {
		if step := e.FindRelationship(head); step != nil {
			return step.To.Resolve(rest)
		}
	}
	return nil, e.Schema.explainFailure(
		queryerr.New(queryerr.UnknownField, "%s has no field %.40q.", cmp.Or(e.Entry.Name, e.Set.Name), name).
			WithFix("%s list-entity-fields shows all.", e.suggestFields(name)))
}

// ListColumns returns the entity's properties and computed fields.
func (e *Entity) ListColumns() []*Column {
	columns := e.SelectProperties(nil)
	for _, name := range slices.Sorted(maps.Keys(e.Entry.Computed)) {
		if column := e.FindExact(name); column != nil {
			columns = append(columns, column)
		}
	}
	return columns
}
