package schema

import (
	"fmt"
	"slices"

	"syrup/core/odata"
)

// Capabilities is a set of optional request features and planning assumptions for one entity set.
type Capabilities uint16

// The request features, in the order in which a refused request is retried without them.
const (
	// Apply is $apply. Every V4 set is assumed to have it, since SAP's APIs accept it without declaring it.
	Apply Capabilities = 1 << iota
	// ToLower is the filter function tolower.
	ToLower
	// PathFilter is a filter on a to-one path, or V4's any().
	PathFilter
	// AmountFilter is a filter on an amount or quantity that does not fix its currency or unit.
	AmountFilter
	// NullLiteral is a comparison of text or a number with null.
	NullLiteral
	// TextSearch is contains, startswith and endswith.
	TextSearch
	// KeyRange is paging by a range condition on the key.
	KeyRange
	Count
	Skip
	OrderBy
	Top

	// The planning assumptions depend on the filter, so they are withdrawn for one call only.

	// FewRows assumes that a read is small enough to need no alternative plan.
	FewRows
	// FewBuckets assumes that a grouping has few enough values for one request each.
	FewBuckets
	// KeysExist assumes that each key read from a related set has a row that the user can see.
	KeysExist
)

var capabilityNames = map[Capabilities]string{
	Apply:        "$apply",
	ToLower:      "tolower",
	PathFilter:   "a filter on a path",
	NullLiteral:  "null",
	TextSearch:   "text search",
	AmountFilter: "a filter on an amount",
	KeyRange:     "a key range",
	Count:        "$count",
	Skip:         "$skip",
	OrderBy:      "$orderby",
	Top:          "$top",
	FewRows:      "a small read",
	FewBuckets:   "few groups",
	KeysExist:    "visible keys",
}

// String names a single capability.
func (c Capabilities) String() string { return capabilityNames[c] }

// Has reports whether the set contains all of other.
func (c Capabilities) Has(other Capabilities) bool { return c&other == other }

// GetFirst returns the lowest capability in the set.
func (c Capabilities) GetFirst() Capabilities { return c & -c }

// Restrictions are the capabilities that entity sets were found to lack, by Entity.GetID.
type Restrictions map[string]Capabilities

// GetCapabilities returns what entity declares or is assumed to support, without its restrictions.
func (r Restrictions) GetCapabilities(entity *Entity) Capabilities {
	set, model := entity.Set, entity.Service.Model
	var lacking Capabilities
	if len(r) > 0 {
		lacking = r[entity.GetID()]
	}
	removeIf := func(isLacking bool, capability Capabilities) {
		if isLacking {
			lacking |= capability
		}
	}
	removeIf(model.Version != odata.V4 || entity.Type.Analytical, Apply)
	removeIf(!slices.Contains(model.Functions, "tolower"), ToLower)
	removeIf(entity.Service.IsReleasedAPI(), NullLiteral)
	removeIf(set.NoCount, Count)
	removeIf(set.NoSkip, Skip)
	removeIf(set.NoTop, Top)
	return ^lacking
}

// IsFilterable reports whether the service declares that it can filter on the column.
func (c *Column) IsFilterable() bool {
	return c.Formula == nil && !c.IsServerSum() && c.FindSubqueryStep() < 0 &&
		!slices.Contains(c.Owner.Set.NoFilter, c.Name)
}

// AcceptsRanges reports whether a filter on the column can be more than a list of equal values.
func (c *Column) AcceptsRanges() bool {
	return c.IsFilterable() && !slices.Contains(c.Owner.Set.EqualOnly, c.Name)
}

// IsSingleValue reports whether a filter can give the column only one value.
func (c *Column) IsSingleValue() bool { return slices.Contains(c.Owner.Set.SingleValue, c.Name) }

// IsSingleRange reports whether a filter can give the column only one value or one interval.
func (c *Column) IsSingleRange() bool { return slices.Contains(c.Owner.Set.SingleRange, c.Name) }

// IsSortable reports whether the service can order by the column. Few services can order by a path.
func (c *Column) IsSortable() bool {
	return len(c.Steps) == 0 && c.Formula == nil && !slices.Contains(c.Owner.Set.NoSort, c.Name)
}

// SupportsFunction reports whether the service has a filter function. A service that lists none is assumed to.
func (e *Entity) SupportsFunction(name string) bool {
	functions := e.Service.Model.Functions
	return len(functions) == 0 || slices.Contains(functions, name)
}

// SupportsLambda reports whether the service has V4's any().
func (e *Entity) SupportsLambda() bool {
	return e.Service.Model.Version == odata.V4 && e.SupportsFunction("any")
}

// CapabilityError reports that a plan relied on a capability that an entity set lacks. The engine plans again without it.
type CapabilityError struct {
	EntityID string
	// Capability can be several if a request was refused, since a refusal does not say which one caused it.
	Capability Capabilities
	// Evidence says how much the failure proves.
	Evidence Evidence
	// Err is SAP's refusal, if there was one.
	Err error
}

// Evidence is the certainty of a CapabilityError.
type Evidence uint8

// The kinds of evidence.
const (
	// Transient evidence applies to the current call only.
	Transient Evidence = iota
	// Suspected evidence is a refusal of a request that used the capability. A success without it confirms it.
	Suspected
	// Proven evidence is a response that ignored the capability.
	Proven
)

// NewCapabilityError returns the error that entity lacks capability.
func NewCapabilityError(entity *Entity, capability Capabilities, evidence Evidence) *CapabilityError {
	return &CapabilityError{EntityID: entity.GetID(), Capability: capability, Evidence: evidence}
}

func (e *CapabilityError) Error() string {
	if e.Err != nil {
		return e.Err.Error()
	}
	return fmt.Sprintf("The service does not apply %s correctly. Narrow the filter.", e.Capability)
}

func (e *CapabilityError) Unwrap() error { return e.Err }
