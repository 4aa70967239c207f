package demo

import (
	"slices"
	"strings"
)

// resource is what the path of a request leads to.
type resource struct {
	set *entitySet
	// rows is unused while whole is set: a table is reached through its indexes.
	rows     []Row
	table    *table
	single   bool
	direct   bool
	property *property
	// suffix is $count or $value, if the path ends in one.
	suffix string
}

func (r *resource) listRows() []Row {
	if r.table != nil {
		return r.table.rows()
	}
	return r.rows
}

func (s *snapshot) locate(segments []string) (*resource, error) {
	r := &resource{}
	for i, segment := range segments {
		name, key, hasKey := cutCall(segment)
		var err error
		if i == 0 {
			err = s.startPath(r, name, hasKey)
		} else {
			err = s.followSegment(r, name)
		}
		if err == nil && hasKey {
			err = s.selectByKey(r, name, key)
		}
		if err != nil {
			return nil, err
		}
	}
	if r.set.typ.parameters && !r.single {
		return nil, badRequest("Entity set '%s' needs values for its parameters", r.set.name)
	}
	return r, nil
}

func (s *snapshot) startPath(r *resource, name string, hasKey bool) error {
	set := s.model.sets[name]
	if set == nil {
		return segmentNotFound(name)
	}
	if set.hidden && !hasKey && !s.options.ServeUnaddressableSets {
		return badRequest("Entity set '%s' is not addressable; read it through a navigation", name)
	}
	*r = resource{set: set, table: s.getTable(set), direct: true}
	return nil
}

func (s *snapshot) followSegment(r *resource, name string) error {
	t := r.set.typ
	switch derived := s.model.cast(t, name); {
	case r.suffix != "", r.single && len(r.rows) == 0:
		return segmentNotFound(name)
	case name == "$count" && !r.single, name == "$value" && r.property != nil && r.property.kind.isPrimitive():
		r.suffix = name
	case r.property != nil:
		r.property = findProperty(r.property.members, name)
		if r.property == nil {
			return segmentNotFound(name)
		}
	case derived != nil:
		narrowed := *r.set
		narrowed.typ = derived
		r.rows = keep(r.listRows(), func(row Row) bool { return t.getRowType(row).derivesFrom(derived) })
		r.set, r.table = &narrowed, nil
	case r.single && t.property(name) != nil:
		r.property = t.property(name)
	case r.single && t.navigation(name) != nil:
		s.navigate(r, t.navigation(name))
	default:
		return segmentNotFound(name)
	}
	return nil
}

func (s *snapshot) navigate(r *resource, nav *navigation) {
	parent, t := r.rows[0], r.set.typ
	*r = resource{set: nav.target, single: !nav.many, direct: t.parameters}
	if !t.parameters || !nav.many {
		r.rows = s.newJoiner(nav)(parent)
		return
	}
	r.rows = keep(s.getTable(nav.target).rows(), func(row Row) bool {
		return !slices.ContainsFunc(t.keys, func(key *property) bool {
			return row[key.path] != "" && key.getInternal(row) != key.getInternal(parent)
		})
	})
}

// selectByKey narrows a collection to the entity with a key.
func (s *snapshot) selectByKey(r *resource, name, predicate string) error {
	if r.single || r.suffix != "" {
		return badRequest("Segment '%s' takes no key", name)
	}
	keys := r.set.typ.keys
	values, err := parseKey(keys, predicate, s.model.v4)
	if err != nil {
		return err
	}
	switch requested := formatIndexKey(keys, keys, values); {
	case r.set.typ.parameters:
		r.rows = []Row{values}
	case r.table != nil:
		r.rows = r.table.newLookup(keys, keys)(values)
	default:
		r.rows = keep(r.rows, func(row Row) bool { return formatIndexKey(keys, keys, row) == requested })
	}
	if len(r.rows) == 0 {
		return segmentNotFound(r.set.typ.name)
	}
	r.single, r.table = true, nil
	return nil
}

func parseKey(keys []*property, predicate string, v4 bool) (Row, error) {
	values := Row{}
	parts := splitOutside(predicate, ',')
	for _, part := range parts {
		var key *property
		if named := splitOutside(part, '='); len(named) == 2 {
			key, part = findProperty(keys, named[0]), named[1]
		} else if len(keys) == 1 {
			key = keys[0]
		}
		if key == nil {
			break
		}
		value, err := parseLiteral(key, part, v4)
		if err != nil {
			return nil, err
		}
		values[key.path] = value
	}
	if len(values) != len(keys) || len(parts) != len(keys) {
		names := make([]string, len(keys))
		for i, key := range keys {
			names[i] = key.name
		}
		return nil, badRequest("Invalid key predicate; expected values for %s", strings.Join(names, ", "))
	}
	return values, nil
}
