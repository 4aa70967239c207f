// Package tools defines the MCP tools: for each its schema, its arguments, one call down, and its answer.
package tools

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
	"time"

	"syrup/core/answer"
	"syrup/core/query"
	"syrup/core/settings"
)

// Tool is one MCP tool. No tool changes SAP data.
type Tool struct {
	Name        string
	Description string
	// Aliases are further names that can be called but are not listed.
	Aliases []string
	// Sources switch the tool on; any one of them is enough.
	Sources []settings.Source
	Params  []Param
	// WritesFiles marks a tool that saves a file on this computer. It is offered only to local clients,
	// and is not annotated read-only.
	WritesFiles bool
	// Run's error is shown to the model, so it says how to fix the call.
	Run func(context.Context, Call) (answer.Answer, error)
	// NewRequest is set for the tools whose result can be exported. maxTop bounds the argument top.
	NewRequest func(call Call, maxTop int) (query.Request, error)
}

// Type is a parameter's JSON Schema type.
type Type string

// The types that every runtime can send. The zero value means String.
const (
	String  Type = "string"
	Integer Type = "integer"
	Boolean Type = "boolean"
)

// Param declares one parameter, for both the schema and the argument reader.
type Param struct {
	Name        string
	Type        Type
	Description string
	Required    bool
	// Unlisted parameters are accepted but cost no tokens in the schema.
	Unlisted bool
	// Aliases are other names that models use for it.
	Aliases []string
}

// Call is one use of a tool.
type Call struct {
	Args
	Style answer.Style
	// Settings are the saved settings as they stand at this call.
	Settings settings.Settings
	// Sources are those that are switched on for this client.
	Sources  []settings.Source
	Backends *Backends
}

// All returns every tool, in the order of the tool list.
func All() []Tool { return slices.Concat(dataTools(), noteTools(), knowledgeTools()) }

// Find returns the tool of that name or alias, in any letter case and with "-" and "_" swapped.
func Find(tools []Tool, name string) (Tool, bool) {
	for _, tool := range tools {
		if hasName(name, tool.Name) || hasName(name, tool.Aliases...) {
			return tool, true
		}
	}
	return Tool{}, false
}

// Enabled reports whether one of sources switches the tool on.
func (t Tool) Enabled(sources []settings.Source) bool {
	return slices.ContainsFunc(t.Sources, func(source settings.Source) bool { return slices.Contains(sources, source) })
}

// Schema returns the tool's flat JSON Schema, with properties in their declared order.
func (t Tool) Schema() jsontext.Value { return t.FormatSchema(time.Now()) }

// FormatSchema is Schema for a given day. A model otherwise takes the year in which it was trained for the current one,
// so {today}, {month} and {year} in a parameter's description stand for that day, its month and its year.
func (t Tool) FormatSchema(today time.Time) jsontext.Value {
	dates := strings.NewReplacer(
		"{today}", today.Format(time.DateOnly), "{month}", today.Format("2006-01"), "{year}", today.Format("2006"))
	type property struct {
		Type        Type   `json:"type"`
		Description string `json:"description,omitempty"`
	}
	var properties, required []string
	for _, param := range t.Params {
		if param.Unlisted {
			continue
		}
		if param.Type == "" {
			param.Type = String
		}
		name := `"` + param.Name + `"`
		encoded, _ := json.Marshal(property{param.Type, dates.Replace(param.Description)}) // Strings always marshal.
		properties = append(properties, name+":"+string(encoded))
		if param.Required {
			required = append(required, name)
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + "}"
	if len(required) > 0 {
		schema += `,"required":[` + strings.Join(required, ",") + "]"
	}
	return jsontext.Value(schema + "}")
}

var nameSeparators = strings.NewReplacer("-", "", "_", "", "$", "", " ", "")

// foldName returns name in lower case and without separators.
func foldName(name string) string {
	return strings.ToLower(nameSeparators.Replace(strings.TrimSpace(name)))
}

// hasName reports whether given is one of names, apart from letter case and separators.
func hasName(given string, names ...string) bool {
	given = foldName(given)
	return given != "" && slices.ContainsFunc(names, func(name string) bool { return given == foldName(name) })
}
