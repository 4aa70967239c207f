package plan

import (
	"fmt"
	"strings"

	"syrup/core/query/schema"
)

// Format writes a plan as an indented tree, with one line for each node.
func Format(root Node) string {
	var text strings.Builder
	for depth := 0; root != nil; depth++ {
		fmt.Fprintf(&text, "%s%s\n", strings.Repeat("  ", depth), describeNode(root))
		root = GetInput(root)
	}
	return text.String()
}

// GetInput returns the node that produces the input of parent, or nil for a leaf.
func GetInput(parent Node) Node {
	switch n := parent.(type) {
	case Filter:
		return n.Input
	case LookupJoin:
		return n.Input
	case Unnest:
		return n.Input
	case Aggregate:
		return n.Input
	case Windows:
		return n.Input
	case Sort:
		return n.Input
	case Limit:
		return n.Input
	case Project:
		return n.Input
	}
	return nil
}

func describeNode(described Node) string {
	switch n := described.(type) {
	case Scan:
		return "Scan " + describeScan(n)
	case TopScan:
		text := fmt.Sprintf(
			"TopScan %s order [%s] skip %d top %d",
			describeScan(n.Scan),
			JoinStrings(n.Order, ", "),
			n.Skip,
			n.Top,
		)
		if n.Partition != nil {
			text += " in each " + n.Partition.String()
		}
		return text
	case Summary:
		return fmt.Sprintf(
			"Summary [%s] by [%s] of %s",
			JoinStrings(n.Calls, ", "),
			JoinStrings(n.Keys, ", "),
			describeScan(n.Scan),
		)
	case Filter:
		return "Filter " + n.Predicate.String()
	case SemiJoin:
		join := n.Predicate.Join
		return fmt.Sprintf(
			"SemiJoin %s[%s] in %s [%s] where %s",
			formatNegation(n.Predicate.IsNegated),
			JoinStrings(join.Left, ", "),
			n.Inner.Entity,
			JoinStrings(join.Right, ", "),
			n.Inner.Where,
		)
	case LookupJoin:
		return fmt.Sprintf("LookupJoin [%s] on [%s]", JoinStrings(n.Lookups, ", "), JoinStrings(n.Left, ", "))
	case Unnest:
		return fmt.Sprintf("Unnest [%s]", JoinStrings(n.Fields, ", "))
	case Aggregate:
		return fmt.Sprintf("Aggregate [%s] by [%s]", JoinStrings(n.Calls, ", "), JoinStrings(n.Keys, ", "))
	case Windows:
		return fmt.Sprintf("Windows [%s]", JoinStrings(n.Windows, ", "))
	case Sort:
		return fmt.Sprintf("Sort [%s]", JoinStrings(n.Keys, ", "))
	case Limit:
		text := fmt.Sprintf("Limit skip %d top %d", n.Page.Skip, n.Page.Top)
		if len(n.Page.PartitionBy) > 0 {
			text += fmt.Sprintf(" in each [%s]", JoinStrings(n.Page.PartitionBy, ", "))
		}
		return text
	case Project:
		return fmt.Sprintf("Project [%s]", JoinStrings(n.Projection.Exprs, ", "))
	}
	return ""
}

func describeScan(scan Scan) string {
	text := scan.Entity.Service.ShortPath + "/" + scan.Entity.Set.Name
	if scan.Entity.View != nil {
		text += fmt.Sprintf("%q", scan.Entity.View.Arguments)
	}
	text += " " + describeFields(scan.Fields, scan.Children)
	if scan.Subtotals != nil {
		text += fmt.Sprintf(" subtotals [%s]", JoinStrings(scan.Subtotals, ", "))
	}
	if !IsTrue(scan.Filter) {
		text += " where " + scan.Filter.String()
	}
	if scan.Batches != nil {
		text += fmt.Sprintf(" in batches [%s]", JoinStrings(scan.Batches, "; "))
	}
	return text
}

func describeFields(fields []Field, children []ChildScan) string {
	var text strings.Builder
	text.WriteString("[" + JoinStrings(fields, ", ") + "]")
	for _, child := range children {
		text.WriteString(" expand " + schema.JoinPath(child.Steps) + " " + describeFields(child.Fields, child.Children))
	}
	return text.String()
}

// UsesConversion reports whether the result of a plan depends on exchange rates.
func UsesConversion(root Node) bool { return strings.Contains(Format(root), "convert(") }

// GetLeaf returns the node at which the rows of root originate.
func GetLeaf(root Node) Node {
	for GetInput(root) != nil {
		root = GetInput(root)
	}
	return root
}
