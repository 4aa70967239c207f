package odata

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"syrup/core/value"
)

var edmKinds = map[string]value.Kind{
	"String": value.String, "Boolean": value.Boolean, "Byte": value.Integer, "SByte": value.Integer,
	"Int16": value.Integer, "Int32": value.Integer, "Int64": value.Int64, "Decimal": value.Decimal,
	"Double": value.Double, "Single": value.Double, "Float": value.Double, "Date": value.Date,
	"DateTime": value.DateTime, "DateTimeOffset": value.Timestamp, "Time": value.Time, "TimeOfDay": value.Time,
	"Guid": value.GUID, "Binary": value.Binary,
}

func kindOf(edmType string) value.Kind { return edmKinds[strings.TrimPrefix(edmType, "Edm.")] }

// FormatLiteral writes a canonical value of property in the URL syntax of the version.
func (v Version) FormatLiteral(property *Property, text string) string {
	instant := func() time.Time {
		parsed, _ := value.ParseInstant(text)
		return parsed.UTC()
	}
	switch kind := property.Kind; {
	case kind == value.String:
		return quoteLiteral(text)
	case text == "":
		return "null"
	case kind == value.Enum:
		return property.Enum + quoteLiteral(text)
	case kind == value.Binary:
		return v.formatBinary(text)
	case kind == value.Timestamp && v == V4:
		return instant().Format(time.RFC3339Nano)
	case v == V4:
		return formatUnquoted(text)
	}
	switch property.Kind {
	case value.Date, value.DateTime:
		return instant().Format("datetime'2006-01-02T15:04:05.9999999'")
	case value.Timestamp:
		return "datetimeoffset'" + instant().Format(time.RFC3339Nano) + "'"
	case value.Time:
		clock, _ := time.Parse(time.TimeOnly, text)
		return fmt.Sprintf("time'PT%02dH%02dM%02dS'", clock.Hour(), clock.Minute(), clock.Second())
	case value.GUID:
		return "guid" + quoteLiteral(text)
	case value.Decimal:
		return formatUnquoted(text) + "M"
	case value.Int64:
		return formatUnquoted(text) + "L"
	case value.Double:
		return formatUnquoted(text) + "d"
	}
	return formatUnquoted(text)
}

// formatBinary converts a JSON value, which is base64, to V2's hexadecimal or V4's base64url literal.
func (v Version) formatBinary(text string) string {
	data, _ := DecodeBinary(text)
	if v == V2 {
		return fmt.Sprintf("binary'%X'", data)
	}
	return "binary'" + base64.URLEncoding.EncodeToString(data) + "'"
}

// DecodeBinary decodes base64 in either alphabet, with or without padding.
func DecodeBinary(text string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(text))
}

func quoteLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// formatUnquoted quotes text that is not a number, date or GUID, so that a key from a faulty service cannot become syntax.
func formatUnquoted(text string) string {
	if strings.ContainsAny(text, " '\"(),/&;$@") {
		return quoteLiteral(text)
	}
	return text
}

// normalizeDate converts a wire value to a calendar day or an RFC 3339 timestamp. A calendar day never shifts with a
// time zone. An unparsable value of a date kind becomes empty, so that it is never compared.
func normalizeDate(wire string, kind value.Kind) string {
	instant, hasZone, isValid := parseEpochDate(wire)
	switch {
	case isValid:
	case !kind.IsDate() || wire == "":
		return wire
	default:
		instant, isValid = value.ParseInstant(wire)
		if !isValid {
			return ""
		}
		if kind == value.Date || len(wire) == len(time.DateOnly) && kind == value.DateTime {
			return wire[:len(time.DateOnly)]
		}
		if kind == value.Timestamp && strings.HasSuffix(wire, "Z") {
			return wire
		}
		instant = instant.UTC()
	}
	if kind == value.Date || kind != value.Timestamp && !hasZone && instant.Truncate(24*time.Hour).Equal(instant) {
		return instant.Format(time.DateOnly)
	}
	return instant.UTC().Format(time.RFC3339Nano)
}

// parseEpochDate parses /Date(ms)/ and /Date(ms+minutes)/, in which ms is the wall clock at the offset.
func parseEpochDate(wire string) (instant time.Time, hasZone, isValid bool) {
	inner, hasPrefix := strings.CutPrefix(wire, "/Date(")
	inner, hasSuffix := strings.CutSuffix(inner, ")/")
	if !hasPrefix || !hasSuffix {
		return time.Time{}, false, false
	}
	var minutes int64
	signIndex := strings.LastIndexAny(inner, "+-")
	if signIndex > 0 {
		minutes, _ = strconv.ParseInt(inner[signIndex:], 10, 16)
		inner = inner[:signIndex]
	}
	milliseconds, err := strconv.ParseInt(inner, 10, 64)
	instant = time.UnixMilli(milliseconds - minutes*60_000).UTC()
	if minutes != 0 {
		instant = instant.In(time.FixedZone("", int(minutes)*60))
	}
	return instant, signIndex > 0, err == nil && instant.Year() >= 0 && instant.Year() <= 9999
}

// normalizeTime converts a duration such as PT20H17M49S to a time of day.
func normalizeTime(wire string) string {
	text, isDuration := strings.CutPrefix(wire, "PT")
	duration, err := time.ParseDuration(strings.ToLower(text))
	if !isDuration || err != nil || duration < 0 || duration >= 24*time.Hour {
		return wire
	}
	return time.Time{}.Add(duration).Format("15:04:05.999999999")
}
