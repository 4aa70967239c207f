package demo

import "strings"

// shape is what $select and $expand leave of each entity.
type shape struct {
	set *entitySet
	// selected and linked are nil if there is no $select.
	selected map[*property]bool
	linked   map[*navigation]bool
	expanded map[*navigation]*expansion
}

type expansion struct {
	query    *query
	children func(Row) []Row
}

func (s *snapshot) compileShape(set *entitySet, params parameters) (*shape, error) {
	list := func(name string) []string {
		if params[name] == "" {
			return nil
		}
		return splitOutside(params[name], ',')
	}
	if s.model.v4 {
		return s.compileV4Shape(set, list("$select"), list("$expand"))
	}
	return s.compileV2Shape(set, list("$select"), list("$expand"))
}

func newShape(set *entitySet, selects []string) *shape {
	result := &shape{set: set, expanded: map[*navigation]*expansion{}}
	if len(selects) > 0 {
		result.selected, result.linked = map[*property]bool{}, map[*navigation]bool{}
	}
	return result
}

func (sh *shape) selectWhole(properties ...*property) {
	for _, p := range properties {
		sh.selected[p] = true
		sh.selectWhole(p.members...)
	}
}

func (s *snapshot) compileV2Shape(set *entitySet, selects, expands []string) (*shape, error) {
	result := newShape(set, selects)
	childSelects, whole := map[*navigation][]string{}, map[*navigation]bool{}
	for _, item := range selects {
		name, rest, nested := strings.Cut(item, "/")
		switch p, nav := set.typ.property(name), set.typ.navigation(name); {
		case item == "*":
			result.selectWhole(set.typ.properties...)
			for _, each := range set.typ.navigations {
				result.linked[each] = true
			}
		case p != nil && !nested:
			result.selectWhole(p)
		case nav != nil && nested:
			result.linked[nav], childSelects[nav] = true, append(childSelects[nav], rest)
		case nav != nil:
			result.linked[nav], whole[nav] = true, true
		default:
			return nil, segmentNotFound(item)
		}
	}
	childExpands, requested := map[*navigation][]string{}, map[*navigation]bool{}
	for _, item := range expands {
		name, rest, nested := strings.Cut(item, "/")
		nav := set.typ.navigation(name)
		if nav == nil {
			return nil, segmentNotFound(name)
		}
		requested[nav] = true
		if nested {
			childExpands[nav] = append(childExpands[nav], rest)
		}
	}
	for _, nav := range set.typ.navigations {
		if !requested[nav] && childSelects[nav] == nil {
			continue
		}
		child, err := s.compileV2Shape(nav.target, childSelects[nav], childExpands[nav])
		if err != nil {
			return nil, err
		}
		if whole[nav] {
			child.selected, child.linked = nil, nil
		}
		if requested[nav] {
			result.expanded[nav] = &expansion{&query{set: nav.target, top: -1, shape: child}, s.newJoiner(nav)}
		}
	}
	return result, nil
}

func (s *snapshot) compileV4Shape(set *entitySet, selects, expands []string) (*shape, error) {
	result := newShape(set, selects)
	for _, item := range selects {
		// Gateway sends the key whether or not it is selected.
		result.selectWhole(set.typ.keys...)
		if err := s.selectV4(result, item); err != nil {
			return nil, err
		}
	}
	for _, item := range expands {
		name, arguments, hasOptions := cutCall(item)
		nav := set.typ.navigation(name)
		if nav == nil {
			return nil, unknownProperty(name, set.typ)
		}
		if result.expanded[nav] != nil {
			return nil, badRequest("Navigation property '%s' is expanded twice", name)
		}
		nested := parameters{}
		for _, option := range splitOutside(arguments, ';') {
			key, value, _ := strings.Cut(option, "=")
			if hasOptions && !strings.HasPrefix(key, "$") {
				return nil, badRequest("Invalid option '%s' in $expand", option)
			}
			nested[key] = value
		}
		child, err := s.compile(nav.target, nested, false)
		if err != nil {
			return nil, err
		}
		result.expanded[nav] = &expansion{child, s.newJoiner(nav)}
	}
	return result, nil
}

func (s *snapshot) selectV4(result *shape, item string) error {
	t, segments := result.set.typ, strings.Split(item, "/")
	if item == "*" {
		result.selectWhole(t.properties...)
		for _, derived := range t.derived {
			result.selectWhole(derived.properties...)
		}
		return nil
	}
	if t.navigation(item) != nil {
		return nil
	}
	if derived := s.model.cast(t, segments[0]); derived != nil && len(segments) > 1 {
		t, segments = derived, segments[1:]
	}
	candidates := t.properties
	for _, name := range segments {
		p := findProperty(candidates, name)
		if p == nil {
			return unknownProperty(name, t)
		}
		result.selected[p], candidates = true, p.members
	}
	result.selectWhole(candidates...)
	return nil
}
