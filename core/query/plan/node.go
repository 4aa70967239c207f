package plan

import (
	"slices"

	"syrup/core/query/schema"
)

// Node is an operator of an executable plan. It produces rows whose columns are identified by expressions.
type Node interface{ isNode() }

type node struct{}

func (node) isNode() {}

// Scan reads rows of one entity set. It holds only what the service is expected to apply itself.
type Scan struct {
	node
	Entity       *schema.Entity
	Capabilities schema.Capabilities
	Fields       []Field
	Children     []ChildScan
	// Filter goes into every request, and each of Batches into one. No row is in two batches.
	Filter  Predicate
	Batches []Predicate
	// Subtotals, if set, make the service group by Fields. Each row then has their values after those of Fields.
	Subtotals []Call
	// IsOrdered asks for the rows in the order of their key.
	IsOrdered bool
	// MayStopEarly is true if the consumer may not need all rows, so that their number alone is no reason to refuse.
	MayStopEarly bool
	// HasAlternative is copied from the Query.
	HasAlternative bool
	// LocalField names a field whose condition is evaluated locally, for the message at the row limit.
	LocalField string
}

// ChildScan expands a to-many navigation.
type ChildScan struct {
	Steps    []*schema.Relationship
	Fields   []Field
	Children []ChildScan
	// MaxRows limits the children that are retained for each parent. 0 retains all.
	MaxRows int
}

// TopScan reads the rows that the service orders and cuts itself: one page for each batch and partition.
type TopScan struct {
	node
	Scan  Scan
	Order []SortKey
	// TieBreakers complete Order, as far as the service can sort by them.
	TieBreakers []SortKey
	Skip, Top   int
	// Partition is the field within which rows are ranked, or nil.
	Partition *Field
	// KnownTotal, unless 0, is the number of all rows, of which Scan selects exactly the page that starts at KnownSkip.
	KnownTotal, KnownSkip int
	SkipsCount            bool
}

// Summary computes counts and extremes with single-row requests, for each bucket of its Keys.
// If there are Keys and the set is small, Fallback is cheaper and runs instead.
type Summary struct {
	node
	Scan     Scan
	Keys     []Expr
	Calls    []Call
	Fallback Aggregate
}

// Filter passes the rows that satisfy Predicate.
type Filter struct {
	node
	Input     Node
	Predicate Predicate
}

// SemiJoin reads the keys of the related rows first, and then runs Outer with those keys in place of Predicate.
type SemiJoin struct {
	node
	Predicate Exists
	// Inner returns the join keys of the related rows.
	Inner, Outer Query
	// IsOrderedByKey is true if Outer lists rows in the order of the join key, so that the first keys can suffice.
	IsOrderedByKey bool
}

// LookupJoin appends values from at most one row of Inner to each row, so that no sum fans out.
type LookupJoin struct {
	node
	Input   Node
	Left    []Expr
	Lookups []Lookup
	// Inner returns the join keys, and then a value for each of Lookups.
	Inner Query
}

// Unnest repeats a row for each distinct combination of Fields among its children.
type Unnest struct {
	node
	Input Node
	// Fields are multi-valued, behind the same ChildScan.
	Fields []Field
	// TakesFirst uses only the child with the smallest ChildKeys.
	TakesFirst bool
	ChildKeys  []Field
}

// Aggregate groups rows by Keys. Without Keys it produces one row, unless the input is empty and a call is not a count.
type Aggregate struct {
	node
	Input Node
	Keys  []Expr
	Calls []Call
	// Partials are the calls that are computed, if Input holds subtotals. Each stands for the call at its index.
	Partials []Call
}

// Windows appends the value of each window to each group.
type Windows struct {
	node
	Input   Node
	Windows []Window
}

// Sort orders rows. Under a Limit, it retains only those that can be on the page.
type Sort struct {
	node
	Input Node
	Keys  []SortKey
}

// Limit selects a page of its ordered input.
type Limit struct {
	node
	Input Node
	Page  Page
	// OrdersPartitionsBySize puts the partitions with the most rows first.
	OrdersPartitionsBySize bool
}

// Project computes the result's columns.
type Project struct {
	node
	Input      Node
	Projection Projection
}

// ListDimensions returns the fields by which an analytical set groups. A description adds nothing to its code.
func ListDimensions(fields []Field) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(field Field) bool {
		describes := func(other Field) bool {
			return other.Column.Text == field.Column.Name && other.Column.Name != field.Column.Name
		}
		return field.Column.Measure || slices.ContainsFunc(fields, describes)
	})
}
