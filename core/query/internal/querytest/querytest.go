// Package querytest binds calls to a small fixed model with a fixed clock, for tests that need no server.
package querytest

import (
	"bytes"
	_ "embed"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"syrup/core/demo"
	"syrup/core/glossary"
	"syrup/core/odata"
	"syrup/core/query/binder"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/query/syntax"
)

// Now is a Wednesday evening, eight hours behind UTC.
var Now = time.Date(2027, time.March, 17, 20, 0, 0, 0, time.FixedZone("PST", -8*60*60))

var shouldUpdate = flag.Bool("update", false, "rewrite the golden files")

var (
	//go:embed model.txt
	modelText string
	//go:embed glossary.yaml
	glossaryText []byte
)

// NewSchema returns the schema of the test model, in OData V2 or V4.
func NewSchema(t *testing.T, isV4 bool) *schema.Schema {
	t.Helper()
	header := "service API_RENTAL_SRV\n"
	if isV4 {
		header = "service API_RENTAL_SRV v4\n"
	}
	model, err := odata.ParseMetadata(bytes.NewReader(demo.RenderMetadata(header + modelText)))
	requireNoError(t, err)
	glossaryPath := filepath.Join(t.TempDir(), glossary.FileName)
	requireNoError(t, os.WriteFile(glossaryPath, glossaryText, 0o600))
	words, err := glossary.Load(glossaryPath)
	requireNoError(t, err)
	service := schema.Service{
		Root: "/sap/opu/odata/sap/API_RENTAL_SRV", ShortPath: "API_RENTAL_SRV", Name: "API_RENTAL_SRV", Model: model,
	}
	names := &schema.Schema{Glossary: words}
	names.Open = func(entry *glossary.Entity) (*schema.Entity, error) {
		return names.NewEntity(service, model.Set(filepath.Base(entry.Paths[0])), entry), nil
	}
	return names
}

// Bind binds a call that is written as "ENTITY | name=value | name=value".
func Bind(names *schema.Schema, call string) (*plan.Statement, error) {
	parts := strings.Split(call, " | ")
	arguments := map[string]string{}
	for _, part := range parts[1:] {
		name, text, _ := strings.Cut(part, "=")
		arguments[name] = text
	}
	parsed, err := syntax.ParseQuery(syntax.Arguments{
		Filter: arguments["filter"], Fields: arguments["fields"], Expand: arguments["expand"],
		GroupBy: arguments["groupBy"], Aggregate: arguments["aggregate"], Sort: arguments["sort"],
	})
	if err != nil {
		return nil, err
	}
	entity, err := names.OpenNamed(parts[0])
	if err != nil {
		return nil, err
	}
	return binder.Bind(entity, binder.Request{
		Query: parsed, EntityName: parts[0], Compare: arguments["compare"], Currency: arguments["currency"], Now: Now,
	})
}

// CheckGolden compares the output of describe with a golden file. In the file, a line that starts with "> " is a
// call, and the lines up to the next blank one are its expected output.
func CheckGolden(t *testing.T, path string, describe func(call string) string) {
	t.Helper()
	content, err := os.ReadFile(path)
	requireNoError(t, err)
	var blocks []string
	for block := range strings.SplitSeq(strings.TrimSpace(string(content)), "\n\n") {
		call, expected, _ := strings.Cut(strings.TrimPrefix(block, "> "), "\n")
		actual := strings.TrimSpace(describe(call))
		if actual != expected && !*shouldUpdate {
			t.Errorf("%s\nactual:\n%s\nexpected:\n%s", call, actual, expected)
		}
		blocks = append(blocks, "> "+call+"\n"+actual+"\n")
	}
	if *shouldUpdate {
		requireNoError(t, os.WriteFile(path, []byte(strings.Join(blocks, "\n")), 0o600))
	}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
