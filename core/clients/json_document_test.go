package clients

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"
)

// drawObject writes an object with blanks and numbered comments wherever they are legal.
func drawObject(t *rapid.T, depth int, names []string, comments *int) string {
	gap := func() string {
		*comments++
		kind := rapid.SampledFrom([]string{"", "", " ", "\n  ", "\r\n\t", "/*#*/", " // # \n", "\n//#\r\n "}).Draw(t, "gap")
		return strings.ReplaceAll(kind, "#", fmt.Sprintf("<%d>", *comments))
	}
	var members []string
	for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 3).Draw(t, "names") {
		value := rapid.SampledFrom([]string{"null", "1.50", `"// \"}"`, "[1,]", "{}"}).Draw(t, "value")
		if name == "mcpServers" {
			value = "null"
		}
		if depth < 2 && name != "syrup" && rapid.IntRange(0, 3).Draw(t, "nested") > 0 {
			value = drawObject(t, depth+1, []string{"syrup", "Syrup", "a/b~"}, comments)
		}
		colon := ":"
		if name != "syrup" {
			colon = gap() + ":" + gap()
		}
		members = append(members, gap()+`"`+name+`"`+colon+value+gap())
	}
	if len(members) > 0 && rapid.Bool().Draw(t, "trailing comma") {
		members = append(members, "")
	}
	return "{" + strings.Join(members, ",") + gap() + "}"
}

// othersIn decodes a config as a client would, and takes Syrup's entry out.
func othersIn(t rapid.TB, text string) (others map[string]any, entry any) {
	standard, err := hujson.Standardize([]byte(text))
	if err == nil {
		// Numbers are kept as text, since a float64 cannot hold them all.
		keepNumbers := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *any) error {
			*value = nil // Of two members with one name, the last counts.
			if decoder.PeekKind() == '0' {
				*value = jsontext.Value(nil)
			}
			return errors.ErrUnsupported
		})
		err = json.Unmarshal(standard, &others, json.WithUnmarshalers(keepNumbers),
			jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	servers, _ := others["mcpServers"].(map[string]any)
	entry = servers["syrup"]
	if delete(servers, "syrup"); len(servers) == 0 {
		delete(others, "mcpServers")
	}
	return others, entry
}

func TestClientsOwnSaveIsNotOverwritten(t *testing.T) {
	const theirs = `{"projects": {}}`
	path := filepath.Join(t.TempDir(), "mcp.json")
	file, err := readConfig(Other, path)
	if err := errors.Join(err, os.WriteFile(path, []byte(theirs), 0o600)); err != nil {
		t.Fatal(err)
	}
	err = file.save([]byte("{}"))
	if kept, _ := os.ReadFile(path); err == nil || string(kept) != theirs {
		t.Errorf("the config is %s, %v", kept, err)
	}
}

func TestEditsKeepEverythingElse(t *testing.T) {
	comment := regexp.MustCompile(`<\d+>`)
	rapid.Check(t, func(t *rapid.T) {
		original := drawObject(t, 0, []string{"mcpServers", "mcpServers", "theme"}, new(int))
		others, _ := othersIn(t, original)
		command := rapid.String().Filter(func(s string) bool { return !comment.MatchString(s) }).Draw(t, "command")
		text := original
		for _, register := range rapid.SliceOfN(rapid.Bool(), 1, 3).Draw(t, "edits") {
			doc, err := parseJSONDocument([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			file := &config{document: doc}
			var expected any
			if register {
				file.writeEntry(Entry{Command: command, Args: []string{command}})
				expected = map[string]any{"command": command, "args": []any{command}}
			} else {
				file.removeEntry()
			}
			text = string(doc.pack())

			if got, entry := othersIn(t, text); !reflect.DeepEqual(got, others) || !reflect.DeepEqual(entry, expected) {
				t.Fatalf("values changed from\n%s\nto\n%s", original, text)
			}
			if !slices.Equal(comment.FindAllString(text, -1), comment.FindAllString(original, -1)) {
				t.Fatalf("comments changed from\n%s\nto\n%s", original, text)
			}
			if strict := func(s string) bool { return jsontext.Value(s).IsValid(jsontext.AllowDuplicateNames(true)) }; strict(
				original,
			) &&
				!strict(text) {
				t.Fatalf("plain JSON became\n%s", text)
			}
		}
	})
}
