package value

import "strings"

// Row is one record: a value for each column, and the rows of each expanded to-many relationship.
type Row struct {
	Values   []string
	Children []Children
}

// Children are the rows behind one to-many relationship of a row.
type Children struct {
	Rows []Row
	// Total also counts the rows that were received but not retained.
	Total int
	// Partial is true if the service withheld further rows.
	Partial bool
}

// KeySeparator joins the parts of a composite key.
const KeySeparator = "\x00"

// JoinKey returns the values at indexes as one map key.
func (r Row) JoinKey(indexes []int) string {
	if len(indexes) == 1 {
		return r.Values[indexes[0]]
	}
	parts := make([]string, len(indexes))
	for i, index := range indexes {
		parts[i] = r.Values[index]
	}
	return strings.Join(parts, KeySeparator)
}

// EstimateSize returns the approximate heap size of the row in bytes.
func (r Row) EstimateSize() int {
	const stringHeaderSize = 16
	size := 0
	for _, text := range r.Values {
		size += len(text) + stringHeaderSize
	}
	for _, children := range r.Children {
		for _, child := range children.Rows {
			size += child.EstimateSize()
		}
	}
	return size
}
