package tools_test

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"syrup/core/server"
	"syrup/core/settings"
	"syrup/core/tools"
)

var update = flag.Bool("update", false, "rewrite the snapshot of the tool list")

func TestTheToolListMatchesItsSnapshot(t *testing.T) {
	const path = "testdata/tools.json"
	type definition struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		InputSchema jsontext.Value `json:"inputSchema"`
	}
	day := time.Date(2030, time.January, 31, 0, 0, 0, 0, time.UTC)
	var definitions []definition
	for _, tool := range tools.All() {
		definitions = append(definitions, definition{tool.Name, tool.Description, tool.FormatSchema(day)})
	}
	actual, err := json.Marshal(definitions, jsontext.WithIndent("  "))
	if err == nil && *update {
		err = os.WriteFile(path, actual, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if expected, err := os.ReadFile(path); err != nil || !bytes.Equal(actual, expected) {
		t.Errorf("the tools differ from %s (%v). If that is meant, run `go test ./core/tools -update`.", path, err)
	}
}

func TestSchemasUseOnlyWhatEveryRuntimeTakes(t *testing.T) {
	for _, tool := range tools.All() {
		var schema struct {
			Type       string
			Properties map[string]struct{ Type, Description string }
			Required   []string
		}
		err := json.Unmarshal(tool.Schema(), &schema, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
		if err != nil || schema.Type != "object" {
			t.Errorf("%s: %v in %s", tool.Name, err, tool.Schema())
		}
		for name, property := range schema.Properties {
			if !slices.Contains([]string{"string", "integer", "boolean"}, property.Type) {
				t.Errorf("%s: %s has the type %q", tool.Name, name, property.Type)
			}
		}
	}
}

func TestTheToolListIsShort(t *testing.T) {
	for _, c := range []struct {
		sources      []settings.Source
		tools, limit int
	}{{[]settings.Source{settings.SourceData}, 8, 950}, {settings.AllSources, 15, 1400}} {
		list := server.Describe(server.Offered(tools.All(), c.sources))
		if t.Logf("%d tools: %d tokens", len(list.Tools), list.Tokens); len(list.Tools) != c.tools || list.Tokens > c.limit {
			t.Errorf("expected %d tools in at most %d tokens", c.tools, c.limit)
		}
	}
}

func TestSchemaGivesTodaysDate(t *testing.T) {
	tool, _ := tools.Find(tools.All(), "query-sap")
	before := time.Now().Format(time.DateOnly)
	schema := string(tool.Schema())
	if !strings.Contains(schema, "Today is "+before) &&
		!strings.Contains(schema, "Today is "+time.Now().Format(time.DateOnly)) {
		t.Errorf("schema = %s; expected today's date", schema)
	}
}
