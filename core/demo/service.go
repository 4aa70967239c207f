// Package demo is a stand-in for SAP Gateway, OData V2 and V4, driven by a
// $metadata document and rows. It shares no code with the client, so that each
// checks the other.
package demo

// Row is one entity, with values in plain form: dates as 2024-01-31, timestamps
// as RFC 3339 in UTC, times as 20:17:49, decimals as digits, booleans as true or
// false, enums by member name, collections as JSON, and members of a complex
// value under keys such as Address/City. An absent key is the type's initial
// value, or null for dates, timestamps and GUIDs.
type Row map[string]string

// TypeKey is the member of a Row that names its derived type, without namespace.
const TypeKey = "@type"

// Service is one OData service.
type Service struct {
	// Path is the service root, such as /sap/opu/odata/sap/API_SALES_ORDER_SRV.
	Path string
	// Title is the description shown in the catalog.
	Title string
	// Metadata is the EDMX document. It decides the OData version.
	Metadata []byte
	// Rows holds the rows of each entity set. Contained entities go under
	// "Set/Navigation" and carry their parents' keys. A row of a parameterised
	// view that carries a parameter is shown for that value only.
	Rows map[string][]Row
	// Joins gives, for "Set/Navigation", the target's field for each field of the
	// source. Other navigations follow referential constraints or shared key names.
	Joins map[string]map[string]string
	// AlphaFields names the fields with ALPHA conversion, which $metadata does
	// not reveal, in addition to SAP's usual document and partner numbers.
	AlphaFields []string
}
