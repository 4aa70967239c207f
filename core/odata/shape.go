package odata

import (
	"strings"

	"syrup/core/value"
)

// Column is a value to read, by its path from the row.
type Column struct {
	Path string
	Kind value.Kind
}

// Shape says which members of a row to keep. A closed Shape may be used by several decoders at once.
type Shape struct {
	// Path leads from the parent's row to a child's rows.
	Path     string
	Columns  []Column
	Children []*Shape
	// Keep limits the rows that a child keeps for each parent. 0 keeps all.
	Keep int

	root node
	// An open shape grows by each member that it meets, and takes kinds from the model.
	model      *Model
	entityType *EntityType
}

// node is a member of a row: a column, a child, or an object with members of its own.
type node struct {
	path     string
	isColumn bool
	index    int
	child    *Shape
	members  map[string]*node
}

// OpenShape returns a Shape that keeps every member but SAP's bookkeeping. Its rows may be shorter than its columns.
func OpenShape(model *Model, entityType *EntityType) *Shape {
	return &Shape{model: model, entityType: entityType}
}

// Add returns the index of the column at path, adding it if it is new.
func (s *Shape) Add(path string, kind value.Kind) int {
	member := s.node(path)
	if !member.isColumn {
		member.isColumn, member.index = true, len(s.Columns)
		s.Columns = append(s.Columns, Column{path, kind})
	}
	return member.index
}

// AddChild makes child the shape of the rows at its path, and returns its index.
func (s *Shape) AddChild(child *Shape) int {
	member := s.node(child.Path)
	member.child, member.index = child, len(s.Children)
	s.Children = append(s.Children, child)
	return member.index
}

// addOpenChild makes a member of an open shape hold rows, and returns its index.
func (s *Shape) addOpenChild(parent *node, name string) int {
	member := parent.member(name)
	// V2 wraps children in "results", whose name is no part of their path.
	path := strings.TrimSuffix(member.path, "/results")
	_, target := s.declared(path)
	member.child, member.index = OpenShape(s.model, target), len(s.Children)
	member.child.Path, member.child.Keep = path, keptChildren
	s.Children = append(s.Children, member.child)
	return member.index
}

func (s *Shape) node(path string) *node {
	current := &s.root
	for name := range strings.SplitSeq(path, "/") {
		current = current.member(name)
	}
	return current
}

func (n *node) member(name string) *node {
	if n.members[name] == nil {
		if n.members == nil {
			n.members = map[string]*node{}
		}
		n.members[name] = &node{path: strings.TrimPrefix(n.path+"/"+name, "/")}
	}
	return n.members[name]
}

// declared follows a path through the model: to a property, to the type of a navigation, or to nothing.
func (s *Shape) declared(path string) (*Property, *EntityType) {
	current := s.entityType
	for current != nil && path != "" {
		if property := current.Property(path); property != nil {
			return property, nil
		}
		var name string
		name, path, _ = strings.Cut(path, "/")
		navigation, _ := current.Navigation(name)
		current = s.model.Types[navigation.Type]
	}
	return nil, current
}
