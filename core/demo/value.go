package demo

import (
	"cmp"
	"strings"
)

// kind groups the EDM types by how they are written and compared.
type kind int

const (
	kindString kind = iota
	kindBoolean
	kindInteger
	kindInt64
	kindDecimal
	kindFloat
	kindDate
	kindDateTime
	kindTimestamp
	kindTime
	kindGUID
	kindBinary
	kindEnum
	kindComplex
	kindCollection
	kindStream
)

func getKind(typeName string) kind {
	switch strings.TrimPrefix(typeName, "Edm.") {
	case "Boolean":
		return kindBoolean
	case "Byte", "SByte", "Int16", "Int32":
		return kindInteger
	case "Int64":
		return kindInt64
	case "Decimal":
		return kindDecimal
	case "Double", "Single", "Float":
		return kindFloat
	case "Date":
		return kindDate
	case "DateTime":
		return kindDateTime
	case "DateTimeOffset":
		return kindTimestamp
	case "Time", "TimeOfDay":
		return kindTime
	case "Guid":
		return kindGUID
	case "Binary":
		return kindBinary
	case "Stream":
		return kindStream
	}
	if strings.HasPrefix(typeName, "Collection(") {
		return kindCollection
	}
	return kindString
}

func (k kind) isNumeric() bool   { return k >= kindInteger && k <= kindFloat }
func (k kind) isTemporal() bool  { return k >= kindDate && k <= kindTimestamp }
func (k kind) isPrimitive() bool { return k < kindComplex }

// isNullable reports whether an absent value is null, not an initial value.
func (k kind) isNullable() bool { return k.isTemporal() || k == kindGUID }

// Null is the value in a Row that is null whatever its type, such as the sum of no rows.
const Null = "\x00"

// getPlain returns the property's value in a row, or the type's initial value.
func (p *property) getPlain(row Row) string {
	value, present := row[p.path]
	switch {
	case value != "":
		return value
	case !present && p.absentIsNull:
		return Null
	case p.kind.isNumeric(), p.digits && p.kind == kindString:
		return "0"
	case p.kind == kindBoolean:
		return "false"
	case p.kind == kindTime:
		return "00:00:00"
	case p.kind == kindEnum:
		return p.enum.first
	}
	return ""
}

// toInternal returns the one spelling under which a value is compared and indexed.
func (p *property) toInternal(plain string) string {
	switch {
	case plain == Null:
		return ""
	case p.padded:
		return padDigits(plain, cmp.Or(p.maxLength, 10))
	case p.kind.isNumeric():
		return trimNumber(plain)
	case p.kind.isTemporal():
		return strings.TrimSuffix(trimFraction(strings.TrimSuffix(plain, "Z")), "T00:00:00")
	case p.kind == kindGUID:
		return strings.ToLower(plain)
	case p.kind == kindEnum:
		return p.enum.values[plain]
	}
	return plain
}

func (p *property) getInternal(row Row) string { return p.toInternal(p.getPlain(row)) }

// compare orders two internal values.
func (p *property) compare(a, b string) int {
	if p.kind.isNumeric() || p.kind == kindEnum {
		return compareNumbers(a, b)
	}
	return strings.Compare(a, b)
}

func padDigits(value string, width int) string {
	if value == "" || len(value) >= width ||
		strings.ContainsFunc(value, func(r rune) bool { return r < '0' || r > '9' }) {
		return value
	}
	return strings.Repeat("0", width-len(value)) + value
}

func trimFraction(value string) string {
	if !strings.Contains(value, ".") {
		return value
	}
	return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
}

// trimNumber drops the zeros that do not count; zero itself becomes empty.
func trimNumber(value string) string {
	digits, negative := strings.CutPrefix(value, "-")
	digits = strings.TrimLeft(trimFraction(digits), "0")
	if negative && digits != "" {
		return "-" + digits
	}
	return digits
}

// compareNumbers orders two trimmed numbers of any length exactly.
func compareNumbers(a, b string) int {
	a, aNegative := strings.CutPrefix(a, "-")
	b, bNegative := strings.CutPrefix(b, "-")
	aWhole, _, _ := strings.Cut(a, ".")
	bWhole, _, _ := strings.Cut(b, ".")
	magnitude := cmp.Or(cmp.Compare(len(aWhole), len(bWhole)), strings.Compare(a, b))
	switch {
	case aNegative && bNegative:
		return -magnitude
	case aNegative:
		return -1
	case bNegative:
		return 1
	}
	return magnitude
}
