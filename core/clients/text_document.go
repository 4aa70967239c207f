package clients

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"syrup/core/files"
)

// errUnsupportedLayout is an edit that would have changed more than its own member.
var errUnsupportedLayout = errors.New("its layout is one that Syrup cannot edit safely")

// table is a decoded TOML table or YAML mapping. Its values are whatever the user's file holds.
type table = map[string]any

// textSyntax edits the text of a line-based format. Its texts end in a line break, and use \n.
type textSyntax interface {
	// decode's errors quote no value, which may be another server's secret.
	decode(text string) (table, error)
	// setMember takes a value that is not an object.
	setMember(text string, path []string, value jsontext.Value) (string, error)
	removeMember(text string, path []string) (string, error)
}

// textDocument is a TOML or YAML config. It decodes the result of each edit, and keeps
// the edit only if the member is as asked and all outside Syrup's entry is unchanged.
type textDocument struct {
	syntax textSyntax
	text   string
	root   table
	// usesCRLF and isUnterminated describe the file's own line breaks.
	usesCRLF, isUnterminated bool
	err                      error
}

func parseTextDocument(syntax textSyntax, data []byte, serversKey string) (*textDocument, error) {
	data, err := files.DecodeText(data)
	if err != nil {
		return nil, err
	}
	d := &textDocument{
		syntax:         syntax,
		text:           strings.ReplaceAll(string(data), "\r\n", "\n"),
		usesCRLF:       bytes.Contains(data, []byte("\r\n")),
		isUnterminated: len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")),
	}
	if d.isUnterminated {
		d.text += "\n"
	}
	if d.root, err = syntax.decode(d.text); err != nil {
		return nil, err
	}
	if _, isTable := d.root[serversKey].(table); !isTable && d.root[serversKey] != nil {
		return nil, fmt.Errorf("%s must hold named entries", serversKey)
	}
	return d, nil
}

func (d *textDocument) encode() ([]byte, error) {
	text := d.text
	if d.isUnterminated {
		text = strings.TrimSuffix(text, "\n")
	}
	if d.usesCRLF {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), d.err
}

func (d *textDocument) getValue(path ...string) jsontext.Value { return lookUpValue(d.root, path) }

func lookUpValue(root table, path []string) jsontext.Value {
	var value any = root
	for _, name := range path {
		parent, _ := value.(table)
		if value = parent[name]; value == nil {
			return nil
		}
	}
	encoded, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		// JSON cannot hold all that YAML can, but the member exists.
		return jsontext.Value("null")
	}
	return encoded
}

func (d *textDocument) setValue(value jsontext.Value, path ...string) {
	var members map[string]jsontext.Value
	if value.Kind() == '{' && json.Unmarshal(value, &members) == nil {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			d.setValue(members[name], append(slices.Clip(path), name)...)
		}
		return
	}
	text, err := d.syntax.setMember(d.text, path, value)
	d.commit(text, err, path, value)
}

func (d *textDocument) removeValue(path ...string) {
	if d.getValue(path...) != nil {
		text, err := d.syntax.removeMember(d.text, path)
		d.commit(text, err, path, nil)
	}
}

// commit keeps text if path holds expected in it, and nothing differs outside the entry at path[:2].
func (d *textDocument) commit(text string, editErr error, path []string, expected jsontext.Value) {
	root, err := d.syntax.decode(text)
	if editErr != nil || err != nil || !isSameValue(lookUpValue(root, path), expected) ||
		formatWithoutEntry(root, path) != formatWithoutEntry(d.root, path) {
		d.err = errUnsupportedLayout
		return
	}
	d.text, d.root = text, root
}

// formatWithoutEntry returns a comparable form of root, in which no servers equal an empty table of them.
func formatWithoutEntry(root table, path []string) string {
	servers, _ := root[path[0]].(table)
	servers, root = maps.Clone(servers), maps.Clone(root)
	delete(servers, path[1])
	delete(root, path[0])
	return fmt.Sprintf("%q %q", root, servers)
}

func isSameValue(first, second jsontext.Value) bool {
	first, second = first.Clone(), second.Clone()
	// An invalid or absent value stays as it is.
	_, _ = first.Canonicalize(), second.Canonicalize()
	return bytes.Equal(first, second)
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}
