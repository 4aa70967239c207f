package demo

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const localDateTime = "2006-01-02T15:04:05"

// parseLiteral returns the plain value of a URL literal, which must be written
// as the property's type and the OData version demand.
func parseLiteral(p *property, text string, v4 bool) (string, error) {
	value, ok := parseLiteralValue(p, text, v4)
	if !ok {
		return "", badRequest("Invalid literal %s for property '%s' of type %s", text, p.name, p.typeName)
	}
	if p.kind == kindString && p.maxLength > 0 && utf8.RuneCountInString(value) > p.maxLength {
		return "", badRequest("Value %s violates facet information 'maxlength=%d' of property '%s'", text, p.maxLength,
			p.name)
	}
	return value, nil
}

func parseLiteralValue(p *property, text string, v4 bool) (string, bool) {
	switch {
	case p.kind == kindString:
		return unquote(text, "")
	case p.kind == kindBoolean:
		return text, text == "true" || text == "false"
	case p.kind.isNumeric():
		return parseNumberLiteral(p.kind, text, v4)
	case p.kind == kindEnum:
		return parseEnumLiteral(p.enum, text)
	case p.kind == kindBinary:
		return parseBinaryLiteral(text, v4)
	}
	if !v4 {
		var ok bool
		text, ok = unquote(text, getV2LiteralPrefix(p.kind))
		if !ok {
			return "", false
		}
	}
	switch p.kind {
	case kindGUID:
		return text, isGUID(text)
	case kindTime:
		return parseTimeLiteral(text, v4)
	case kindDate:
		_, err := time.Parse(time.DateOnly, text)
		return text, err == nil
	case kindDateTime:
		return parseTimestampLiteral(text, "")
	default:
		return parseTimestampLiteral(text, "Z07:00")
	}
}

func getV2LiteralPrefix(k kind) string {
	switch k {
	case kindGUID:
		return "guid"
	case kindTime:
		return "time"
	case kindDate, kindDateTime:
		return "datetime"
	case kindTimestamp:
		return "datetimeoffset"
	default:
		return ""
	}
}

func unquote(text, prefix string) (string, bool) {
	inner, opened := strings.CutPrefix(text, prefix+"'")
	inner, closed := strings.CutSuffix(inner, "'")
	doubled := !strings.Contains(strings.ReplaceAll(inner, "''", ""), "'")
	return strings.ReplaceAll(inner, "''", "'"), opened && closed && doubled
}

func parseNumberLiteral(k kind, text string, v4 bool) (string, bool) {
	digits := strings.TrimRight(text, "mMlLdDfF")
	suffix := strings.ToUpper(text[len(digits):])
	float, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "+-.0123456789eE") != "" || v4 && suffix != "" {
		return "", false
	}
	number := strings.TrimPrefix(digits, "+")
	if strings.ContainsAny(digits, "eE") {
		number = strconv.FormatFloat(float, 'f', -1, 64)
	}
	bits := 32
	if v4 && k != kindInteger || suffix == "L" {
		bits = 64
	}
	_, err = strconv.ParseInt(digits, 10, bits)
	ok := err == nil && (suffix == "" || suffix == "L" && k != kindInteger)
	switch k {
	case kindDecimal:
		ok = ok || (v4 || suffix == "M") && !strings.ContainsAny(digits, "eE")
	case kindFloat:
		ok = ok || suffix == "" || suffix == "D" || suffix == "F"
	default:
	}
	return number, ok
}

func parseEnumLiteral(enum *enumType, text string) (string, bool) {
	prefix, _, _ := strings.Cut(text, "'")
	member, ok := unquote(text, prefix)
	_, known := enum.values[member]
	return member, ok && known && slices.Contains(enum.names, prefix)
}

func parseBinaryLiteral(text string, v4 bool) (string, bool) {
	inner, ok := unquote(text, "binary")
	decode := base64.URLEncoding.DecodeString
	if !v4 {
		decode = hex.DecodeString
		if !ok {
			inner, ok = unquote(text, "X")
		}
	}
	data, err := decode(inner)
	return base64.StdEncoding.EncodeToString(data), ok && err == nil
}

func isGUID(text string) bool {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	data, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	return err == nil && len(data) == 16
}

func parseTimeLiteral(text string, v4 bool) (string, bool) {
	if v4 {
		clock, err := time.Parse(time.TimeOnly, text)
		if err != nil {
			clock, err = time.Parse("15:04", text)
		}
		return clock.Format(time.TimeOnly), err == nil
	}
	span, isPeriod := strings.CutPrefix(text, "PT")
	duration, err := time.ParseDuration(strings.ToLower(span))
	return time.Time{}.Add(duration).Format(time.TimeOnly), isPeriod && err == nil && duration >= 0 &&
		duration < 24*time.Hour
}

// maxFractionDigits is the precision of an ABAP timestamp.
const maxFractionDigits = 7

func parseTimestampLiteral(text, zone string) (string, bool) {
	moment, err := time.Parse(localDateTime+zone, text)
	if err != nil {
		moment, err = time.Parse("2006-01-02T15:04"+zone, text)
	}
	_, fraction, _ := strings.Cut(text, ".")
	digits := len(fraction) - len(strings.TrimLeft(fraction, "0123456789"))
	return moment.UTC().Format(time.RFC3339Nano), err == nil && digits <= maxFractionDigits
}

// parseTimestamp reads a row's date or timestamp.
func parseTimestamp(plain string) (time.Time, error) {
	if len(plain) == len(time.DateOnly) {
		return time.Parse(time.DateOnly, plain)
	}
	return time.Parse(localDateTime, strings.TrimSuffix(plain, "Z"))
}

// formatV2Literal writes a row's value as a V2 key literal, not yet escaped for a URL.
func formatV2Literal(p *property, plain string) string {
	switch p.kind {
	case kindBoolean, kindInteger, kindFloat:
		return plain
	case kindInt64:
		return plain + "L"
	case kindDecimal:
		return plain + "M"
	case kindBinary:
		data, _ := base64.StdEncoding.DecodeString(plain) // rows hold valid Base64
		return "binary'" + strings.ToUpper(hex.EncodeToString(data)) + "'"
	case kindTime:
		plain = formatV2Time(plain)
	case kindDateTime:
		plain = strings.TrimSuffix(plain, "Z")
		if len(plain) == len(time.DateOnly) {
			plain += "T00:00:00"
		}
	default:
	}
	return getV2LiteralPrefix(p.kind) + "'" + strings.ReplaceAll(plain, "'", "''") + "'"
}

func formatV2Time(plain string) string {
	return "PT" + strings.Replace(strings.Replace(plain, ":", "H", 1), ":", "M", 1) + "S"
}

// splitOutside splits at each separator that is outside quotes and brackets.
func splitOutside(text string, separator byte) []string {
	var parts []string
	start, depth, quoted := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

// cutCall splits name(arguments). Text of any other form is all name.
func cutCall(text string) (name, arguments string, isCall bool) {
	name, arguments, opened := strings.Cut(text, "(")
	arguments, closed := strings.CutSuffix(arguments, ")")
	if !opened || !closed {
		return text, "", false
	}
	return name, arguments, true
}
