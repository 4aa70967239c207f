package tools

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
	"strings"
)

// maxJSONDepth bounds the nesting of a call's arguments.
const maxJSONDepth = 16

var errNotAnObject = errors.New("not a JSON object")

// jsonValue is a JSON value that keeps the order of members and every digit of a number.
type jsonValue struct {
	kind jsontext.Kind
	// text is the content of a string, a number or a boolean.
	text    string
	items   []jsonValue
	members []jsonMember
	// size is the length of the value's source text in bytes.
	size int
}

type jsonMember struct {
	name  string
	value jsonValue
}

// parseArguments returns the members of an object. It unwraps one that is encoded as a string, or is the only member of
// an envelope such as {"arguments": {…}}.
func parseArguments(object jsontext.Value) ([]jsonMember, error) {
	if len(object) == 0 {
		return nil, nil
	}
	value, err := parseJSON(object)
	if err != nil {
		return nil, err
	}
	value = value.decodeString()
	if len(value.members) == 1 && hasName(value.members[0].name, "arguments", "parameters", "args", "params", "input") {
		if inner := value.members[0].value.decodeString(); inner.kind == '{' {
			value = inner
		}
	}
	if value.kind != '{' && value.kind != 'n' {
		return nil, errNotAnObject
	}
	return value.members, nil
}

func parseJSON(text []byte) (jsonValue, error) {
	decoder := jsontext.NewDecoder(
		bytes.NewBuffer(text),
		jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true),
	)
	value, err := decodeValue(decoder)
	if err != nil {
		return jsonValue{}, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return jsonValue{}, errNotAnObject
	}
	return value, nil
}

func decodeValue(decoder *jsontext.Decoder) (jsonValue, error) {
	start := decoder.InputOffset()
	token, err := decoder.ReadToken()
	if err != nil || decoder.StackDepth() > maxJSONDepth {
		return jsonValue{}, errNotAnObject
	}
	value := jsonValue{kind: token.Kind()}
	switch value.kind {
	case '{', '[':
		err = value.decodeChildren(decoder)
	case '0':
		value.text = strings.TrimSuffix(token.String(), ".0")
	case '"', 't', 'f':
		value.text = token.String()
	}
	value.size = int(decoder.InputOffset() - start)
	return value, err
}

func (v *jsonValue) decodeChildren(decoder *jsontext.Decoder) error {
	var children []jsonValue
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		child, err := decodeValue(decoder)
		if err != nil {
			return err
		}
		children = append(children, child)
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	if v.kind == '[' {
		v.items = children
		return nil
	}
	for pair := range slices.Chunk(children, 2) {
		v.members = append(v.members, jsonMember{pair[0].text, pair[1]})
	}
	return nil
}

// decodeString returns the array, object or null that a string encodes, as JSON or as a Python literal, or else v.
func (v jsonValue) decodeString() jsonValue {
	text := strings.TrimSpace(v.text)
	if v.kind != '"' || text != "null" && !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return v
	}
	if !strings.Contains(text, `"`) {
		text = strings.ReplaceAll(text, "'", `"`)
	}
	if decoded, err := parseJSON([]byte(text)); err == nil {
		return decoded
	}
	return v
}

var (
	// templateQuotes are the string delimiters of Gemma's chat templates, which some runtimes leave in arguments.
	templateQuotes = []string{`<|"|>`, "<escape>"}
	// htmlEntities is not html.UnescapeString, which also changes "&copy" and "&not" in names and URLs.
	htmlEntities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`,
		"&apos;", "'", "&#39;", "'", "&#x27;", "'")
)

// normalize removes the encoding artefacts of models and runtimes from every string. With isData it also removes HTML
// entities and enclosing quotes, both of which are significant in a documentation search.
func (v jsonValue) normalize(isData bool) jsonValue {
	if v.kind == '"' {
		for _, quote := range templateQuotes {
			v.text = strings.ReplaceAll(removeQuotes(v.text, quote), quote, `"`)
		}
		if isData {
			v.text = removeQuotes(htmlEntities.Replace(v.text), `"`, "'", "`")
		}
		// A search for "{path}" or "{}" is text.
		if isData || !strings.HasPrefix(v.text, "{") {
			v = v.decodeString()
		}
	}
	for i := range v.items {
		v.items[i] = v.items[i].normalize(isData)
	}
	for i := range v.members {
		v.members[i].value = v.members[i].value.normalize(isData)
	}
	return v
}

// removeQuotes removes surrounding white space, and one of quotes if it occurs at both ends and nowhere else.
func removeQuotes(text string, quotes ...string) string {
	text = strings.TrimSpace(text)
	for _, quote := range quotes {
		if strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) && strings.Count(text, quote) == 2 {
			return strings.TrimSpace(text[len(quote) : len(text)-len(quote)])
		}
	}
	return text
}

func (v jsonValue) isScalar() bool { return v.kind != '{' && v.kind != '[' }

// isEmpty reports whether v is null, "", {} or a list of such values.
func (v jsonValue) isEmpty() bool {
	return v.text == "" && len(v.members) == 0 &&
		!slices.ContainsFunc(v.items, func(item jsonValue) bool { return !item.isEmpty() })
}

func (v jsonValue) containsObject() bool {
	return v.kind == '{' || slices.ContainsFunc(v.items, jsonValue.containsObject)
}

// findMember returns the value of the first member that has one of names.
func (v jsonValue) findMember(names ...string) (jsonValue, bool) {
	for _, member := range v.members {
		if hasName(member.name, names...) {
			return member.value, true
		}
	}
	return jsonValue{}, false
}

// formatList returns the text of a scalar, or the items of a list joined by commas.
func formatList(value jsonValue) (string, error) {
	return joinItems(value, func(jsonValue) (string, error) { return "", errors.New("must be text, not an object") })
}

// joinItems is formatList with a function that converts an object to text.
func joinItems(value jsonValue, formatObject func(jsonValue) (string, error)) (string, error) {
	switch {
	case value.isScalar():
		return value.text, nil
	case value.kind == '{':
		return formatObject(value)
	}
	var texts []string
	for _, item := range value.items {
		if item.isEmpty() {
			continue
		}
		if item.kind == '[' {
			return "", errors.New("must be text, not a list of lists")
		}
		text, err := joinItems(item, formatObject)
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ","), nil
}
