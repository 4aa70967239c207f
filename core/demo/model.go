package demo

import (
	"slices"
	"strings"
)

// model is what the gateway knows of a $metadata document.
type model struct {
	v4       bool
	sets     map[string]*entitySet
	setNames []string
	// types holds each entity type under its namespace and under its alias.
	types map[string]*entityType
}

type entityType struct {
	namespace, name string
	base            *entityType
	derived         map[string]*entityType // descendants, by plain name
	properties      []*property            // inherited ones first
	keys            []*property
	navigations     []*navigation
	actions         []string
	analytical      bool
	parameters      bool
}

type property struct {
	name string
	// path is the key in a Row: the name, after those of enclosing complex values.
	path      string
	typeName  string
	kind      kind
	maxLength int
	members   []*property
	enum      *enumType
	// padded marks ALPHA and digit fields, which SAP keeps with leading zeros.
	padded     bool
	digits     bool
	measure    bool
	unfiltered bool
	unsorted   bool
	required   bool
	etag       bool
	// computed marks the alias of an aggregate.
	computed    bool
	restriction string
	// unit is, on V4, the name of the field with the currency or unit of an amount or quantity.
	unit string
	// absentIsNull is set on text fields under Options.NullForAbsentText.
	absentIsNull bool
}

type enumType struct {
	names  []string // qualified by namespace and by alias
	values map[string]string
	first  string
}

type navigation struct {
	name       string
	many       bool
	contained  bool
	unfiltered bool
	targetType *entityType
	target     *entitySet
	// constraint maps the source's fields to the target's, as declared.
	constraint map[string]string
	partner    string
	from, to   []*property
}

type entitySet struct {
	name string
	typ  *entityType
	// ancestorKeys are the keys that a contained entity carries for its parents.
	ancestorKeys   []*property
	etag           *property
	hidden         bool
	requiresFilter bool
	refusesFilter  bool
	refusesTop     bool
	refusesSkip    bool
	refusesCount   bool
	searchable     bool
	supportsApply  bool
	// limitedApply marks a set that accepts a subset of $apply without declaring it.
	limitedApply bool
	unfiltered   []string
	unsorted     []string
	required     []string
}

func (t *entityType) qualifiedName() string { return t.namespace + "." + t.name }

func (t *entityType) navigation(name string) *navigation {
	for _, nav := range t.navigations {
		if nav.name == name {
			return nav
		}
	}
	return nil
}

func (t *entityType) property(name string) *property { return findProperty(t.properties, name) }

// getRowType returns the type of one row, which may be derived from t.
func (t *entityType) getRowType(row Row) *entityType {
	if len(t.derived) > 0 {
		if derived := t.derived[row[TypeKey]]; derived != nil {
			return derived
		}
	}
	return t
}

func (t *entityType) derivesFrom(ancestor *entityType) bool {
	return t != nil && (t == ancestor || t.base.derivesFrom(ancestor))
}

func findProperty(properties []*property, name string) *property {
	for _, p := range properties {
		if p.name == name {
			return p
		}
	}
	return nil
}

// cast returns the type that a qualified name gives, if it is t or derives from it.
func (m *model) cast(t *entityType, name string) *entityType {
	if named := m.types[name]; named.derivesFrom(t) {
		return named
	}
	return nil
}

// fieldPath is a path such as to_SalesOrder/SoldToParty, resolved. It ends at a
// property, or at a to-many navigation, with the segments after that in rest.
type fieldPath struct {
	text       string
	through    []*navigation
	property   *property
	collection *navigation
	rest       []string
}

func (m *model) resolve(t *entityType, text string) (fieldPath, error) {
	path := fieldPath{text: text}
	segments := strings.Split(text, "/")
	for i, name := range segments {
		if path.property != nil {
			path.property = findProperty(path.property.members, name)
			if path.property == nil {
				return path, unknownProperty(name, t)
			}
			continue
		}
		path.property = t.property(name)
		if path.property != nil {
			continue
		}
		if derived := m.cast(t, name); derived != nil && m.v4 {
			t = derived
			continue
		}
		nav := t.navigation(name)
		if nav == nil {
			return path, unknownProperty(name, t)
		}
		if nav.many {
			path.collection, path.rest = nav, segments[i+1:]
			return path, nil
		}
		path.through, t = append(path.through, nav), nav.targetType
	}
	if path.property == nil {
		return path, badRequest("'%s' is not a primitive property", text)
	}
	return path, nil
}

// resolveValue resolves a path that must give one primitive value for each row.
func (m *model) resolveValue(t *entityType, text string) (fieldPath, error) {
	path, err := m.resolve(t, text)
	if err == nil && (path.property == nil || !path.property.kind.isPrimitive()) {
		err = badRequest("'%s' is not a single primitive value", text)
	}
	return path, err
}

// link gives every navigation its target set and the fields that join the two.
func (m *model) link(joins map[string]map[string]string) {
	queue := make([]*entitySet, 0, len(m.setNames))
	setOfType := map[*entityType]*entitySet{}
	for _, name := range m.setNames {
		set := m.sets[name]
		queue = append(queue, set)
		if setOfType[set.typ] == nil {
			setOfType[set.typ] = set
		}
	}
	linked := map[*navigation]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		set := queue[0]
		navigations := slices.Clone(set.typ.navigations)
		for _, derived := range set.typ.derived {
			navigations = append(navigations, derived.navigations...)
		}
		for _, nav := range navigations {
			if linked[nav] {
				continue
			}
			linked[nav] = true
			for t := nav.targetType; nav.target == nil && t != nil && !nav.contained; t = t.base {
				nav.target = setOfType[t]
			}
			if nav.target == nil {
				nav.target = &entitySet{
					name: set.name + "/" + nav.name, typ: nav.targetType,
					ancestorKeys:  slices.Concat(set.ancestorKeys, set.typ.keys),
					supportsApply: set.supportsApply, searchable: m.v4,
				}
				queue = append(queue, nav.target)
			}
			nav.join(set, joins[set.name+"/"+nav.name])
		}
	}
}

func (nav *navigation) join(source *entitySet, explicit map[string]string) {
	target := nav.targetType
	pairs := explicit
	if len(pairs) == 0 {
		pairs = nav.getDeclaredPairs()
	}
	if len(pairs) == 0 && nav.contained {
		nav.from, nav.to = nav.target.ancestorKeys, nav.target.ancestorKeys
		return
	}
	if len(pairs) == 0 {
		pairs = findSharedKeys(source.typ, target, nav.many)
	}
	for from, to := range pairs {
		if a, b := source.typ.property(from), target.property(to); a != nil && b != nil {
			nav.from, nav.to = append(nav.from, a), append(nav.to, b)
		}
	}
}

func (nav *navigation) getDeclaredPairs() map[string]string {
	partner := nav.targetType.navigation(nav.partner)
	if len(nav.constraint) > 0 || partner == nil {
		return nav.constraint
	}
	pairs := map[string]string{}
	for to, from := range partner.constraint {
		pairs[from] = to
	}
	return pairs
}

// findSharedKeys pairs the key of the "one" side with the other side's fields of the
// same names. If neither key is there in full, the keys' common part must do.
func findSharedKeys(source, target *entityType, many bool) map[string]string {
	common := func(keys, others []*property) map[string]string {
		pairs := map[string]string{}
		for _, key := range keys {
			if findProperty(others, key.name) != nil {
				pairs[key.name] = key.name
			}
		}
		return pairs
	}
	if pairs := common(target.keys, source.properties); !many && len(pairs) == len(target.keys) {
		return pairs
	}
	if pairs := common(source.keys, target.properties); len(pairs) == len(source.keys) {
		return pairs
	}
	return common(source.keys, target.keys)
}
