package demo

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// memo computes each value once, however many requests ask at the same time.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]func() V
}

// maxMemoEntries bounds a memo; a full one starts afresh.
const maxMemoEntries = 48

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	entry := m.entries[key]
	if entry == nil {
		if m.entries == nil || len(m.entries) >= maxMemoEntries {
			m.entries = map[K]func() V{}
		}
		entry = sync.OnceValue(compute)
		m.entries[key] = entry
	}
	m.mu.Unlock()
	return entry()
}

// table is the rows of one entity set, in an arbitrary order like a database's.
type table struct {
	rows    func() []Row
	indexes memo[string, map[string][]Row]
	// virtual is set if the rows are computed on demand.
	virtual *virtualTable
}

func newTable(load func() []Row) *table {
	return &table{rows: sync.OnceValue(func() []Row {
		rows := slices.Clone(load())
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		return rows
	})}
}

// getIndex returns the rows by the indexKey of the fields.
func (t *table) getIndex(fields []*property) map[string][]Row {
	var name strings.Builder
	for _, field := range fields {
		name.WriteString(field.path + ",")
	}
	return t.indexes.get(name.String(), func() map[string][]Row {
		index := map[string][]Row{}
		for _, row := range t.rows() {
			key := formatIndexKey(fields, fields, row)
			index[key] = append(index[key], row)
		}
		return index
	})
}

// newLookup returns a function that finds the rows whose target fields equal the source fields of a row.
func (t *table) newLookup(source, target []*property) func(Row) []Row {
	if t.virtual != nil {
		return func(row Row) []Row { return t.virtual.findRows(source, target, row) }
	}
	index := sync.OnceValue(func() map[string][]Row { return t.getIndex(target) })
	return func(row Row) []Row { return index()[formatIndexKey(source, target, row)] }
}

// formatIndexKey spells a row's values of the source fields as the target fields would.
func formatIndexKey(source, target []*property, row Row) string {
	if len(source) == 1 {
		return target[0].toInternal(source[0].getPlain(row))
	}
	var key strings.Builder
	for i, field := range source {
		key.WriteString(target[i].toInternal(field.getPlain(row)))
		key.WriteByte(0)
	}
	return key.String()
}

// snapshot is a service's data at one moment. A request works on one snapshot.
type snapshot struct {
	model   *model
	options Options
	tables  map[string]*table
	// sorted holds whole tables in some order, and views the results of queries.
	sorted memo[[2]string, []Row]
	views  memo[viewKey, []Row]
}

func (s *snapshot) withRows(set string, rows []Row) *snapshot {
	tables := maps.Clone(s.tables)
	tables[set] = newTable(func() []Row { return rows })
	return &snapshot{model: s.model, options: s.options, tables: tables}
}

func (s *snapshot) getTable(set *entitySet) *table {
	if t := s.tables[set.name]; t != nil {
		return t
	}
	return newTable(func() []Row { return nil })
}

// newJoiner returns a function that gives the rows that a navigation leads to.
func (s *snapshot) newJoiner(nav *navigation) func(Row) []Row {
	if len(nav.from) == 0 {
		return func(Row) []Row { return nil }
	}
	lookUp := s.getTable(nav.target).newLookup(nav.from, nav.to)
	return func(row Row) []Row {
		if row == nil {
			return nil
		}
		return lookUp(row)
	}
}

// newPathFollower returns a function that walks to-one navigations, to nil at a gap.
func (s *snapshot) newPathFollower(path []*navigation) func(Row) Row {
	steps := make([]func(Row) []Row, len(path))
	for i, nav := range path {
		steps[i] = s.newJoiner(nav)
	}
	return func(row Row) Row {
		for _, step := range steps {
			rows := step(row)
			if len(rows) == 0 {
				return nil
			}
			row = rows[0]
		}
		return row
	}
}

func keep(rows []Row, matches func(Row) bool) []Row {
	var kept []Row
	for _, row := range rows {
		if matches(row) {
			kept = append(kept, row)
		}
	}
	return kept
}
