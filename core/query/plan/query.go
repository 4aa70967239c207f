package plan

import (
	"fmt"

	"syrup/core/query/schema"
)

// Query is one relational query over one entity, with every rule applied. The planner turns it into a Node.
// The engine's own look-ups build one directly.
type Query struct {
	Entity *schema.Entity
	Where  Predicate
	// IsGrouped makes Projection, Having and Order expressions over GroupBy and Calls.
	IsGrouped bool
	GroupBy   []Expr
	Having    Predicate

	Projection Projection
	// Order is the order that was asked for, and TieBreakers make it total.
	Order, TieBreakers []SortKey
	Page               Page

	// TakesFirstChild reads a multi-valued field from the first child alone, in the order of its key.
	TakesFirstChild bool
	// HasAlternative makes a large read fail with a CapabilityError for FewRows, so that another plan is tried.
	HasAlternative bool
	// ForbidsScan refuses a total that single-row requests cannot compute.
	ForbidsScan bool
	// SkipsCount is true if the caller has no use for the total number of rows.
	SkipsCount bool
}

// Projection computes the values of a result row and of its children.
type Projection struct {
	Exprs    []Expr
	Children []ChildProjection
}

// ChildProjection is the projection of the rows behind a to-many navigation. They are sorted by Order.
type ChildProjection struct {
	Relationship *schema.Relationship
	Projection
	Order []SortKey
}

// SortKey is one expression of an order. The empty value sorts first.
type SortKey struct {
	Expr       Expr
	Descending bool
}

func (k SortKey) String() string {
	if k.Descending {
		return k.Expr.String() + " desc"
	}
	return k.Expr.String()
}

// SortAscending returns an ascending key for each expression.
func SortAscending(expressions []Expr) []SortKey {
	keys := make([]SortKey, len(expressions))
	for i, expression := range expressions {
		keys[i].Expr = expression
	}
	return keys
}

// ListSortExprs returns the expression of each key.
func ListSortExprs(keys []SortKey) []Expr {
	expressions := make([]Expr, len(keys))
	for i, key := range keys {
		expressions[i] = key.Expr
	}
	return expressions
}

// Page selects a range of the ordered rows.
type Page struct {
	// Top of 0 means no limit.
	Skip, Top int
	// PartitionBy applies Skip and Top within each partition, which makes a ranking.
	// In a list, the partitions with the most rows come first.
	PartitionBy []Expr
	// LineBy makes consecutive rows with equal values count as one, so that no page ends within a period.
	LineBy []Expr
}

// IsUnlimited reports whether the page is all rows.
func (p Page) IsUnlimited() bool { return p.Skip == 0 && p.Top == 0 }

// String identifies the rows that the query returns.
func (q Query) String() string {
	return fmt.Sprint(
		q.Entity.GetID(),
		q.Entity.View,
		q.Projection.Exprs,
		q.Where,
		q.IsGrouped,
		q.GroupBy,
		q.Having,
		q.Order,
		q.Page,
	)
}
