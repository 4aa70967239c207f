package knowledge

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
)

// DecodeReply decodes the response of one of SAP's sites. Their interfaces are not documented, so it ignores the case
// of names, and tolerates repeated names and invalid UTF-8.
func DecodeReply[T any](body []byte, target *T) error {
	return json.Unmarshal(body, target,
		json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Scalar is a value that SAP sends as a string or as a number, and often padded.
type Scalar string

// UnmarshalJSON reads an array as its first non-empty item, and an object or null as "".
func (s *Scalar) UnmarshalJSON(data []byte) error {
	switch jsontext.Value(data).Kind() {
	case jsontext.KindString:
		var text string
		err := DecodeReply(data, &text)
		*s = Scalar(strings.TrimSpace(text))
		return err
	case jsontext.KindBeginArray:
		var items []Scalar
		err := DecodeReply(data, &items)
		*s = cmp.Or(items...)
		return err
	case jsontext.KindBeginObject, jsontext.KindNull:
		return nil
	}
	*s = Scalar(data)
	return nil
}

// JoinLines returns the value on one line.
func (s Scalar) JoinLines() string { return strings.Join(strings.Fields(string(s)), " ") }
