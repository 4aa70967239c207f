package clients

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"syrup/core/files"
)

// jsonDocument is JSON with comments, edited so that every byte outside the changed member stays.
// In a path, a name selects the element of an array that has it as its member "name".
type jsonDocument struct {
	root hujson.Value
	// newline and indent are the file's own, for the lines that an edit adds.
	newline, indent string
	// isUnterminated text got a last line break, without which a closing comment does not parse.
	isUnterminated bool
}

func parseJSONDocument(data []byte) (*jsonDocument, error) {
	// A byte-order mark makes Claude Desktop reset its config, so none is kept.
	text, err := files.DecodeText(data)
	if err != nil {
		return nil, err
	}
	d := &jsonDocument{newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	d.isUnterminated = len(text) > 0 && !bytes.HasSuffix(text, []byte("\n"))
	if d.isUnterminated {
		text = append(text, d.newline...)
	}
	if hujson.Extra(text).IsValid() {
		// Nothing but blanks and comments.
		text = append(text, "{}"+d.newline...)
	}
	if d.root, err = hujson.Parse(text); err != nil {
		cause := strings.TrimPrefix(err.Error(), "hujson: ")
		// The literal that hujson quotes may be another server's secret.
		if position, _, found := strings.Cut(cause, "invalid literal"); found {
			cause = position + `text needs straight double quotes, and \\ for each backslash`
		}
		return nil, errors.New(cause)
	}
	top, isObject := d.root.Value.(*hujson.Object)
	if !isObject {
		return nil, newKindError(text, "the file", &d.root, "an object in { }")
	}
	if len(top.Members) > 0 {
		if _, start, isOnOwnLine := bytes.CutLast(top.Members[0].Name.BeforeExtra, []byte("\n")); isOnOwnLine {
			d.indent = string(start[:len(start)-len(bytes.TrimLeft(start, " \t"))])
		}
	}
	return d, nil
}

func newKindError(text []byte, name string, value *hujson.Value, expected string) error {
	return fmt.Errorf("line %d: %s must be %s", 1+bytes.Count(text[:value.StartOffset], []byte("\n")), name, expected)
}

// checkServers refuses servers of another kind than the client reads.
func (d *jsonDocument) checkServers(client layout) error {
	expectedKind, expected := hujson.Kind('{'), "an object in { }"
	if client.isArray {
		expectedKind, expected = '[', "an array in [ ]"
	}
	servers := d.find(client.getServersKey())
	if servers == nil || servers.Value.Kind() == expectedKind || servers.Value.Kind() == 'n' {
		return nil
	}
	return newKindError(d.pack(), client.getServersKey(), servers, expected)
}

func (d *jsonDocument) encode() ([]byte, error) { return d.pack(), nil }

func (d *jsonDocument) getValue(path ...string) jsontext.Value {
	value := d.find(path...)
	if value == nil {
		return nil
	}
	standard := hujson.Value{Value: value.Clone().Value}
	standard.Standardize()
	return standard.Pack()
}

func (d *jsonDocument) setValue(value jsontext.Value, path ...string) {
	parsed, _ := hujson.Parse(value) // It is valid JSON.
	d.set(parsed.Value, path...)
}

func (d *jsonDocument) pack() []byte {
	if d.isUnterminated {
		return bytes.TrimSuffix(d.root.Pack(), []byte(d.newline))
	}
	return d.root.Pack()
}

// find returns the value at path, or nil. Of two members with one name it takes the last, as clients do.
func (d *jsonDocument) find(path ...string) *hujson.Value {
	value := &d.root
	for _, name := range path {
		if value = findChild(value, name); value == nil {
			return nil
		}
	}
	return value
}

func findChild(parent *hujson.Value, name string) *hujson.Value {
	switch container := parent.Value.(type) {
	case *hujson.Object:
		if i := lastIndex(container, name); i >= 0 {
			return &container.Members[i].Value
		}
	case *hujson.Array:
		if i := slices.IndexFunc(container.Elements, matchName(name)); i >= 0 {
			return &container.Elements[i]
		}
	}
	return nil
}

func matchName(name string) func(hujson.Value) bool {
	return func(element hujson.Value) bool {
		member := element.Find("/name")
		return member != nil && member.Value.Kind() == '"' && member.Value.(hujson.Literal).String() == name
	}
}

func (d *jsonDocument) findArray(path ...string) *hujson.Array {
	if value := d.find(path...); value != nil {
		array, _ := value.Value.(*hujson.Array)
		return array
	}
	return nil
}

func (d *jsonDocument) findObject(path ...string) *hujson.Object {
	if value := d.find(path...); value != nil {
		object, _ := value.Value.(*hujson.Object)
		return object
	}
	return nil
}

func lastIndex(object *hujson.Object, name string) int {
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

// set puts value at path, making objects of all that lies on the way.
func (d *jsonDocument) set(value hujson.ValueTrimmed, path ...string) {
	if old := d.find(path...); old != nil {
		old.Value = value
		return
	}
	parent, name := path[:len(path)-1], path[len(path)-1]
	if array := d.findArray(parent...); array != nil && len(parent) == 1 {
		d.appendElement(array, value, path)
		return
	}
	if d.findObject(parent...) == nil {
		d.set(&hujson.Object{}, parent...)
	}
	object := d.findObject(parent...)
	comments, blank := splitComments(object.AfterExtra)
	member := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: slices.Concat(comments, d.formatLineBreak(len(path))), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	}
	if len(object.Members) == 0 {
		blank = d.formatLineBreak(len(parent))
	} else if hasTrailingComma(object) {
		member.Value.AfterExtra = hujson.Extra{}
	}
	object.Members, object.AfterExtra = append(object.Members, member), blank
}

// appendElement adds an object to the array of servers, and gives it the last name of path unless it has one.
func (d *jsonDocument) appendElement(array *hujson.Array, value hujson.ValueTrimmed, path []string) {
	element := hujson.Value{BeforeExtra: d.formatLineBreak(len(path)), Value: value}
	if name := path[len(path)-1]; !matchName(name)(element) {
		element.Value = &hujson.Object{AfterExtra: d.formatLineBreak(len(path)), Members: []hujson.ObjectMember{{
			Name:  hujson.Value{BeforeExtra: d.formatLineBreak(len(path) + 1), Value: hujson.String("name")},
			Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.String(name)},
		}}}
	}
	if len(array.Elements) == 0 && len(array.AfterExtra) == 0 {
		array.AfterExtra = d.formatLineBreak(len(path) - 1)
	}
	array.Elements = append(array.Elements, element)
}

func removeElements(array *hujson.Array, name string) {
	array.Elements = slices.DeleteFunc(array.Elements, matchName(name))
	if count := len(array.Elements); count > 0 {
		// hujson writes a last comma whenever the last element has an AfterExtra.
		last := &array.Elements[count-1]
		array.AfterExtra, last.AfterExtra = slices.Concat(last.AfterExtra, array.AfterExtra), nil
	} else if len(bytes.TrimSpace(array.AfterExtra)) == 0 {
		array.AfterExtra = nil
	}
}

// removeValue deletes every member at path and keeps the comments around it.
func (d *jsonDocument) removeValue(path ...string) {
	if array := d.findArray(path[:len(path)-1]...); array != nil {
		removeElements(array, path[len(path)-1])
		return
	}
	object := d.findObject(path[:len(path)-1]...)
	if object == nil {
		return
	}
	i := lastIndex(object, path[len(path)-1])
	if i < 0 {
		return
	}
	member, trailingComma := object.Members[i], hasTrailingComma(object)
	object.Members = slices.Delete(object.Members, i, i+1)
	following := &object.AfterExtra
	if i < len(object.Members) {
		following = &object.Members[i].Name.BeforeExtra
	} else if i > 0 {
		// hujson writes a last comma whenever the last value has an AfterExtra.
		if last := &object.Members[i-1].Value; trailingComma {
			last.AfterExtra = append(hujson.Extra{}, last.AfterExtra...)
		} else {
			member.Name.BeforeExtra, last.AfterExtra = slices.Concat(last.AfterExtra, member.Name.BeforeExtra), nil
		}
	}
	*following = joinExtras(member.Name.BeforeExtra, joinExtras(member.Value.AfterExtra, *following))
	if len(object.Members) == 0 && len(bytes.TrimSpace(object.AfterExtra)) == 0 {
		object.AfterExtra = nil
	}
	d.removeValue(path...)
}

func (d *jsonDocument) formatLineBreak(depth int) hujson.Extra {
	return hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
}

func hasTrailingComma(object *hujson.Object) bool {
	return object.Members[len(object.Members)-1].Value.AfterExtra != nil
}

// splitComments parts extra after the line of its last comment.
func splitComments(extra hujson.Extra) (comments, blank hujson.Extra) {
	end := len(bytes.TrimRight(extra, " \t\r\n"))
	end += max(0, bytes.IndexAny(extra[end:], "\r\n"))
	return extra[:end], extra[end:]
}

// joinExtras puts the comments of first before second, leaving no empty line and no // comment open.
func joinExtras(first, second hujson.Extra) hujson.Extra {
	comments, _ := splitComments(first)
	if len(comments) > 0 && !bytes.HasPrefix(bytes.TrimPrefix(second, []byte("\r")), []byte("\n")) {
		comments = first
	}
	return slices.Concat(comments, second)
}
