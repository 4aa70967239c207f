package demo

import (
	"slices"
	"strings"
	"time"
)

// Capability is a set of query features that Options can turn off without a
// declaration in $metadata.
type Capability uint

// The capabilities. Combine them with |.
const (
	// Skip is $skip.
	Skip Capability = 1 << iota
	// Top is $top.
	Top
	// OrderBy is $orderby.
	OrderBy
	// InlineCount is $inlinecount on V2 and $count=true on V4.
	InlineCount
	// CountSegment is the path segment /$count. It can be refused but not ignored.
	CountSegment
	// Apply is $apply.
	Apply
	// PathFilter is a filter on a to-one path.
	PathFilter
	// LambdaFilter is a filter with any or all.
	LambdaFilter
)

// Options selects the quirks of a Gateway. The zero value is an ordinary strict
// system that asks for no logon.
type Options struct {
	// User and Password turn on Basic logon with a session cookie.
	User, Password string
	// PageSize is the most rows in one response. V4 services page in any case:
	// by 100 without $top, and by 5,000 with it.
	PageSize int
	// NextLinkHost is the host, with or without a scheme, that next links name.
	NextLinkHost string
	// MaxURLLength, if positive, is the length of path and query above which the answer is 414.
	MaxURLLength int
	// ForbidV2Catalog and ForbidV4Catalog answer 403 for that catalog.
	ForbidV2Catalog, ForbidV4Catalog bool

	// Refuse answers 400 to a request that uses one of these capabilities, or 501 for Apply.
	Refuse Capability
	// Ignore answers as if the option were absent. For PathFilter and
	// LambdaFilter it drops each top-level AND term that uses one.
	Ignore Capability
	// RefusePathFilters is Refuse with PathFilter, and names the path in its error.
	RefusePathFilters bool
	// IgnoreFilters checks $filter and then drops it, as hand-written services do.
	IgnoreFilters bool
	// ReadFirstCondition evaluates only the first condition on a field that is
	// restricted to a single value or an interval. The default is a 400.
	ReadFirstCondition bool
	// MisreadUnbracketedRanges drops the upper bound of a range that shares its
	// brackets with a condition on another field.
	MisreadUnbracketedRanges bool
	// RequireUnitInFilter answers 400 on V4 to a $filter on an amount or quantity without one on its unit.
	RequireUnitInFilter bool
	// AllowToLower accepts tolower and toupper.
	AllowToLower bool
	// ServeUnaddressableSets reads a set despite sap:addressable="false", as custom services do.
	ServeUnaddressableSets bool

	// NullForAbsentText sends null for a text field that a Row lacks. That null
	// equals the literal null but not ''.
	NullForAbsentText bool
	// OmitTimeZones sends timestamps, still in UTC, without Z or +0000.
	OmitTimeZones bool

	// RequestDelay is added to each request, and RowDelay for each row of a collection in its response.
	RequestDelay, RowDelay time.Duration
	// TimeoutAboveRows, if positive, is the number of rows in one response above which the answer is 504.
	TimeoutAboveRows int
	// DisableCompression sends plain bodies whatever Accept-Encoding says, which saves processor time.
	DisableCompression bool

	// Record keeps the requests for Gateway.Requests.
	Record bool
}

// restrictParameters refuses or deletes the query options that o turns off.
func (o *Options) restrictParameters(params parameters) error {
	for _, option := range []struct {
		name       string
		capability Capability
	}{
		{"$apply", Apply}, {"$inlinecount", InlineCount}, {"$count", InlineCount},
		{"$orderby", OrderBy}, {"$skip", Skip}, {"$top", Top},
	} {
		_, present := params[option.name]
		switch {
		case o.Ignore&option.capability != 0:
			delete(params, option.name)
		case !present || o.Refuse&option.capability == 0:
		case option.capability == Apply:
			return notImplemented("System query option $apply is not supported")
		default:
			return badRequest("System query option '%s' is not supported", option.name)
		}
	}
	return nil
}

// applyOptions adds to the model of the service at servicePath what its $metadata does not declare.
func (m *model) applyOptions(servicePath string, options Options) {
	// SAP's sandbox accepts a subset of $apply on this service.
	acceptsApply := strings.HasPrefix(servicePath, v4Root+"sap/api_salesorder/")
	for _, set := range m.sets {
		if acceptsApply && !set.supportsApply {
			set.supportsApply, set.limitedApply = true, true
		}
	}
	for _, t := range m.types {
		for _, p := range t.properties {
			p.absentIsNull = options.NullForAbsentText && p.kind == kindString && !slices.Contains(t.keys, p)
		}
	}
}
