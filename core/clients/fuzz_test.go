package clients

import (
	"bytes"
	"encoding/json/jsontext"
	"reflect"
	"testing"
)

func packConfig(file *config) []byte { return file.document.(*jsonDocument).pack() }

func FuzzConfig(f *testing.F) {
	for _, seed := range []string{
		"", "// nothing", "\uFEFF{\r\n\t\"mcpServers\": {\"a\": {\"args\": [1,],}, /* b */ }\r\n}",
		`{"mcpServers":{"syrup":{"env":{"XDG_DATA_HOME":"x"},"args":"a"}, // mine` + "\n" + `"syrup":7},"theme":null} // end`,
		`{"mcpServers":null}`, `{"mcp\u0053ervers":[]}`,
	} {
		f.Add([]byte(seed))
	}
	entry := Entry{
		Command: `C:\Syrup & Co\syrup-mcp.exe`,
		Args:    []string{"serve"},
		Env:     map[string]string{"XDG_CONFIG_HOME": "/c"},
	}
	f.Fuzz(func(t *testing.T, original []byte) {
		file, err := parseConfig(Other, original)
		if err != nil {
			return
		}
		others, _ := othersIn(t, string(packConfig(file))+"\n")
		for _, register := range []bool{true, false} {
			if register {
				file.writeEntry(entry)
			} else {
				file.removeEntry()
			}
			text := bytes.Clone(packConfig(file))
			if file, err = parseConfig(Other, text); err != nil {
				t.Fatalf("%v in %q", err, text)
			}
			got, found := file.readEntry()
			if kept, _ := othersIn(
				t,
				string(text)+"\n",
			); !reflect.DeepEqual(kept, others) || found != register ||
				found && !reflect.DeepEqual(got, entry) {
				t.Fatalf("it became %q", text)
			}
			if jsontext.Value(original).IsValid() && !jsontext.Value(text).IsValid() {
				t.Fatalf("plain JSON became %q", text)
			}
		}
	})
}
