// Package value defines the values that pass through the query engine.
//
// A value is plain text in the canonical form of its Kind: decimal digits, "2024-01-31", RFC 3339, "20:17:49" or
// "true". Null is the empty string. Values therefore reach an answer digit for digit, and only arithmetic parses them.
package value

// Kind is the type of a value.
type Kind uint8

// The kinds. Other has no plain form, as for a collection, and stays JSON.
const (
	Other Kind = iota
	String
	Boolean
	Integer
	Int64
	Decimal
	Double
	Date
	DateTime
	Timestamp
	Time
	GUID
	Binary
	Enum
)

var kindNames = [...]string{
	Other: "list", String: "text", Boolean: "boolean", Integer: "integer", Int64: "integer", Decimal: "decimal",
	Double: "number", Date: "date", DateTime: "date", Timestamp: "timestamp", Time: "time", GUID: "guid",
	Binary: "binary", Enum: "code",
}

// String returns the name that answers and errors use.
func (k Kind) String() string { return kindNames[k] }

// IsNumber reports whether values of the kind can be added.
func (k Kind) IsNumber() bool { return k >= Integer && k <= Double }

// IsDate reports whether values of the kind lie on a calendar.
func (k Kind) IsDate() bool { return k >= Date && k <= Timestamp }
