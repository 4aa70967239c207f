package odatasource

import (
	"slices"
	"strings"

	"syrup/core/odata"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
)

// selection is the tree of $select and $expand.
type selection struct {
	name     string
	fields   []string
	expanded []*selection
}

// descend returns the level behind steps, adding it if it is new.
func (s *selection) descend(steps []*schema.Relationship) *selection {
	for _, step := range steps {
		index := slices.IndexFunc(s.expanded, func(level *selection) bool { return level.name == step.Name })
		if index < 0 {
			index = len(s.expanded)
			s.expanded = append(s.expanded, &selection{name: step.Name})
		}
		s = s.expanded[index]
	}
	return s
}

// add selects fields and children, and returns the shape that decodes them.
func (s *selection) add(fields []plan.Field, children []plan.ChildScan) *odata.Shape {
	shape := &odata.Shape{}
	for _, field := range fields {
		shape.Add(field.String(), field.Kind())
		level := s.descend(field.Column.Steps)
		// Gateway selects a complex value only as a whole.
		name, _, _ := strings.Cut(field.Column.Name, "/")
		if !slices.Contains(level.fields, name) {
			level.fields = append(level.fields, name)
		}
	}
	for _, child := range children {
		childShape := s.descend(child.Steps).add(child.Fields, child.Children)
		childShape.Path, childShape.Keep = schema.JoinPath(child.Steps), child.MaxRows
		shape.AddChild(childShape)
	}
	return shape
}

// format returns the values of $select and $expand.
func (s *selection) format(version odata.Version) (selected, expanded string) {
	if version == odata.V4 {
		return s.formatNested()
	}
	fields, navigations := s.listPaths("")
	return strings.Join(fields, ","), strings.Join(navigations, ",")
}

func (s *selection) listPaths(prefix string) (fields, navigations []string) {
	for _, field := range s.fields {
		fields = append(fields, prefix+field)
	}
	for _, level := range s.expanded {
		innerFields, innerNavigations := level.listPaths(prefix + level.name + "/")
		fields = append(fields, innerFields...)
		navigations = append(append(navigations, prefix+level.name), innerNavigations...)
	}
	return fields, navigations
}

func (s *selection) formatNested() (selected, expanded string) {
	var parts []string
	for _, level := range s.expanded {
		var options []string
		innerSelected, innerExpanded := level.formatNested()
		if innerSelected != "" {
			options = append(options, "$select="+innerSelected)
		}
		if innerExpanded != "" {
			options = append(options, "$expand="+innerExpanded)
		}
		parts = append(parts, level.name+"("+strings.Join(options, ";")+")")
	}
	return strings.Join(s.fields, ","), strings.Join(parts, ",")
}
