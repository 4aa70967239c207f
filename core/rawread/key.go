package rawread

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"uuid"

	"syrup/core/odata"
	"syrup/core/query/syntax"
	"syrup/core/value"
)

// rewriteKey writes each value of a key predicate as the literal that its field and the service's version need:
// a model often quotes a GUID as text, or leaves a number unquoted. A key that it cannot parse is returned unchanged.
func rewriteKey(version odata.Version, rowType *odata.EntityType, key string) string {
	if key == "" {
		return key
	}
	text := key
	beforeQuote, _, _ := strings.Cut(key, "'")
	isPositional := !strings.Contains(beforeQuote, "=")
	if isPositional && len(rowType.Keys) == 1 {
		text = "(" + rowType.Keys[0] + "=" + key[1:]
	}
	parsed, err := syntax.ParseFilter(text)
	if err != nil {
		return key
	}
	var parts []string
	for _, pair := range parsed.ListConjuncts() {
		property := rowType.Property(pair.Term.Name)
		if pair.Operator == syntax.Empty {
			pair.Operator, pair.Values = syntax.Equal, []string{""}
		}
		if property == nil || pair.Operator != syntax.Equal || len(pair.Values) != 1 {
			return key
		}
		canonical, isValid := parseKeyValue(property.Kind, pair.Values[0])
		if !isValid {
			return key
		}
		literal := version.FormatLiteral(property, canonical)
		if !isPositional {
			literal = property.Name + "=" + literal
		}
		parts = append(parts, literal)
	}
	return "(" + strings.Join(parts, ",") + ")"
}

func parseKeyValue(kind value.Kind, text string) (canonical string, isValid bool) {
	switch {
	case kind == value.String || kind == value.Boolean:
		return text, true
	case kind == value.GUID:
		id, err := uuid.Parse(text)
		return id.String(), err == nil
	case kind == value.Binary:
		data, err := hex.DecodeString(text)
		if err != nil {
			data, err = odata.DecodeBinary(text)
		}
		return base64.StdEncoding.EncodeToString(data), err == nil
	case kind.IsNumber():
		number, err := syntax.ParseNumber(text, true)
		return number, err == nil
	case kind.IsDate():
		instant, isValid := value.ParseInstant(text)
		if kind == value.Date {
			text = instant.Format("2006-01-02")
		}
		return text, isValid
	}
	return "", false
}
