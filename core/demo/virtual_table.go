package demo

import (
	"cmp"
	"maps"
	"slices"
	"sort"
)

// virtualColumns holds, for each field, the function that computes its plain value from a row index.
type virtualColumns = map[string]func(index int) string

// virtualTable is an entity set whose rows are computed from their index, so that it takes no memory.
//
// All virtual tables of one service share their roots, such as the orders. A table has slotCount
// indexes for each root, and index / slotCount is the root of a row. Rows in index order are in key
// order. A navigation leads to the rows of the same root; between two tables with the same number of
// slots it leads to the same index.
type virtualTable struct {
	rootCount, slotCount int
	// exists reports whether there is a row at an index. The first key is defined for every index.
	exists  func(index int) bool
	columns virtualColumns
	// keyAliases names the fields that are empty or equal to the first key.
	keyAliases []string
	// firstKey is set when the table joins a snapshot.
	firstKey *property
}

// indexRange is the indexes, or roots, from start up to but excluding end.
type indexRange struct{ start, end int }

func (s *snapshot) withVirtualTables(virtualTables map[string]*virtualTable) *snapshot {
	tables := maps.Clone(s.tables)
	for set, v := range virtualTables {
		v.firstKey = s.model.sets[set].typ.keys[0]
		tables[set] = newTable(func() []Row { return v.buildRows(indexRange{0, v.rootCount}) })
		tables[set].virtual = v
	}
	return &snapshot{model: s.model, options: s.options, tables: tables}
}

// newReader returns the function that gives the plain value of p at an index.
func (v *virtualTable) newReader(p *property) func(index int) string {
	compute, initial := v.columns[p.path], p.getPlain(nil)
	if compute == nil {
		return func(int) string { return initial }
	}
	return func(index int) string { return cmp.Or(compute(index), initial) }
}

func buildVirtualRow(columns virtualColumns, index int) Row {
	row := make(Row, len(columns))
	for field, compute := range columns {
		if value := compute(index); value != "" {
			row[field] = value
		}
	}
	return row
}

func (v *virtualTable) buildRows(roots indexRange) []Row {
	var rows []Row
	for index := roots.start * v.slotCount; index < roots.end*v.slotCount; index++ {
		if v.exists(index) {
			rows = append(rows, buildVirtualRow(v.columns, index))
		}
	}
	return rows
}

// findRoots returns the roots whose first key has an internal value. If there
// is none, the range is empty and starts at the first root with a greater key.
func (v *virtualTable) findRoots(internal string) indexRange {
	readKey := v.columns[v.firstKey.path]
	root, found := sort.Find(v.rootCount, func(root int) int {
		return v.firstKey.compare(internal, v.firstKey.toInternal(readKey(root*v.slotCount)))
	})
	if found {
		return indexRange{root, root + 1}
	}
	return indexRange{root, root}
}

// findRows returns the rows whose target fields equal the source fields of row.
func (v *virtualTable) findRows(source, target []*property, row Row) []Row {
	roots := indexRange{0, v.rootCount}
	if i := slices.Index(target, v.firstKey); i >= 0 {
		roots = v.findRoots(v.firstKey.toInternal(source[i].getPlain(row)))
	}
	key := formatIndexKey(source, target, row)
	return keep(v.buildRows(roots), func(candidate Row) bool { return formatIndexKey(target, target, candidate) == key })
}

// findKeyRanges returns, in order, ranges of roots outside which c matches no
// row. isExact is set if c matches every row inside them.
func (v *virtualTable) findKeyRanges(c *condition) (ranges []indexRange, isExact bool) {
	all := []indexRange{{0, v.rootCount}}
	if c.operator == "and" || c.operator == "or" {
		isExact = true
		var parts [][]indexRange
		for i := range c.operands {
			part, isPartExact := v.findKeyRanges(&c.operands[i])
			parts, isExact = append(parts, part), isExact && isPartExact
		}
		if c.operator == "or" {
			return mergeRanges(slices.Concat(parts...)), isExact
		}
		for _, part := range parts {
			all = intersectRanges(all, part)
		}
		return all, isExact
	}
	if !c.subject.isOwnField() || c.subject.convert != nil || c.bound == "" {
		return all, false
	}
	field := c.subject.path.property
	if field != v.firstKey && (c.operator != "eq" || !slices.Contains(v.keyAliases, field.path)) {
		return all, false
	}
	equal := v.findRoots(c.bound)
	switch c.operator {
	case "eq":
		return []indexRange{equal}, field == v.firstKey
	case "ge":
		return []indexRange{{equal.start, v.rootCount}}, true
	case "gt":
		return []indexRange{{equal.end, v.rootCount}}, true
	case "le":
		return []indexRange{{0, equal.end}}, true
	case "lt":
		return []indexRange{{0, equal.start}}, true
	}
	return all, false
}

func mergeRanges(ranges []indexRange) []indexRange {
	slices.SortFunc(ranges, func(a, b indexRange) int { return cmp.Compare(a.start, b.start) })
	var merged []indexRange
	for _, next := range ranges {
		if last := len(merged) - 1; last >= 0 && next.start <= merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

func intersectRanges(left, right []indexRange) []indexRange {
	var common []indexRange
	for _, a := range left {
		for _, b := range right {
			if overlap := (indexRange{max(a.start, b.start), min(a.end, b.end)}); overlap.start < overlap.end {
				common = append(common, overlap)
			}
		}
	}
	return common
}

// getVirtualTable returns an empty table for a set that is not virtual.
func (s *snapshot) getVirtualTable(set *entitySet) *virtualTable {
	return cmp.Or(s.getTable(set).virtual, &virtualTable{slotCount: 1, exists: func(int) bool { return false }})
}

// findLinkedIndexes returns the indexes of target to which a navigation leads from an index of v.
func (v *virtualTable) findLinkedIndexes(target *virtualTable, index int) indexRange {
	if v.slotCount == target.slotCount {
		return indexRange{index, index + 1}
	}
	start := index / v.slotCount * target.slotCount
	return indexRange{start, start + target.slotCount}
}

// followVirtualPath returns the table at the end of to-one navigations from v,
// and a function that maps an index of v to an index of that table, or to -1.
func (s *snapshot) followVirtualPath(v *virtualTable, path []*navigation) (*virtualTable, func(index int) int) {
	if len(path) == 0 {
		return v, func(index int) int { return index }
	}
	next := s.getVirtualTable(path[0].target)
	last, followRest := s.followVirtualPath(next, path[1:])
	return last, func(index int) int {
		linked := v.findLinkedIndexes(next, index).start
		if !next.exists(linked) {
			return -1
		}
		return followRest(linked)
	}
}

// newVirtualReader returns the function that gives, for an index of v, the plain value of field at the end of path.
func (s *snapshot) newVirtualReader(v *virtualTable, path []*navigation, field *property) func(index int) string {
	if len(path) == 0 {
		return v.newReader(field)
	}
	owner, follow := s.followVirtualPath(v, path)
	read := owner.newReader(field)
	return func(index int) string {
		if linked := follow(index); linked >= 0 {
			return read(linked)
		}
		return field.getPlain(nil)
	}
}
