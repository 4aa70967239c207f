package report

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Call is a tool with its arguments as a person would type them. The core reads numbers and lists from text too.
type Call struct {
	Tool      string            `json:"tool"`
	Arguments map[string]string `json:"arguments"`
}

// ParseCall converts the JSON object of a call's arguments. isComplete is false if that is not an object,
// as when the activity log has cut it.
func ParseCall(tool, arguments string) (call Call, isComplete bool) {
	call = Call{Tool: tool, Arguments: map[string]string{}}
	var values map[string]jsontext.Value
	if json.Unmarshal([]byte(cmp.Or(arguments, "{}")), &values, jsontext.AllowDuplicateNames(true)) != nil {
		return call, false
	}
	for name, value := range values {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		if text != "" {
			call.Arguments[name] = text
		}
	}
	return call, true
}

// argumentAliases are the other names under which the row tools accept the arguments that a result view changes.
var argumentAliases = map[string][]string{
	"top": {"limit"}, "skip": {"offset"}, "sort": {"orderby", "sortby"}, "filter": {"where", "filters"},
	"entity": {"entityset", "entityname", "table"}, "aggregate": {"aggregates", "aggregation"},
}

var nameSeparators = strings.NewReplacer("-", "", "_", "", "$", "")

func isArgument(given, name string) bool {
	given = strings.ToLower(nameSeparators.Replace(given))
	return strings.EqualFold(given, name) || slices.Contains(argumentAliases[name], given)
}

// GetArgument returns the value of the named argument under any of its spellings, or "".
func (c Call) GetArgument(name string) string {
	for given, value := range c.Arguments {
		if isArgument(given, name) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// WithArgument returns a copy in which value replaces the named argument under all its spellings. "" removes it.
func (c Call) WithArgument(name, value string) Call {
	arguments := map[string]string{}
	maps.Copy(arguments, c.Arguments)
	maps.DeleteFunc(arguments, func(given, _ string) bool { return isArgument(given, name) })
	if value != "" {
		arguments[name] = value
	}
	return Call{Tool: c.Tool, Arguments: arguments}
}

// ListArguments returns each argument as its name, separator and its value, in the order of the names.
func (c Call) ListArguments(separator string) (pairs []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Arguments)) {
		pairs = append(pairs, name+separator+c.Arguments[name])
	}
	return pairs
}

// toolTitle is the title of a tool's calls. A non-empty argument names the value that follows the title.
type toolTitle struct{ title, argument string }

var toolTitles = map[string]toolTitle{
	"query-sap":             {title: "Query"},
	"get-business-partners": {"Business partners", "nameContains"},
	"get-sales-orders":      {"Sales orders", "soldToParty"},
	"get-purchase-orders":   {"Purchase orders", "supplier"},
	"find-sap-entities":     {"Entity search", "q"},
	"list-entity-fields":    {"Fields", "entity"},
	"get-sap-data":          {"OData request", "endpoint"},
	"export":                {"Export", "entity"},
	"export-sap-result":     {"Export", "format"},
	"search":                {"Documentation search", "query"},
	"fetch":                 {"Documentation page", "id"},
	"sap_help_search":       {"SAP Help search", "query"},
	"sap_help_get":          {"SAP Help page", "result_id"},
	"sap_community_search":  {"SAP Community search", "query"},
	"sap_note_search":       {"SAP Notes search", "q"},
	"sap_note_get":          {"SAP Note", "id"},
}

var (
	// selfEvidentField matches the start of a condition whose value says enough, as in "date in 2026".
	selfEvidentField = compileLazily(`(?i)^(date|status|year)\s*(=|\bin\b|\beq\b)\s*`)
	periodFunction   = compileLazily(`(?i)\b(year|quarter|month|week|day)\([^()]*\)`)
	conjunction      = compileLazily(`(?i)\s+and\s+`)
	lowerThenUpper   = compileLazily(`(\p{Ll})(\p{Lu})`)
)

// compileLazily keeps a pattern that only the app uses out of the start-up of syrup-mcp.
func compileLazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// FormatTitle says what the call asks, as in "Revenue by customer, 2026".
// translate maps an English word or phrase to the reader's language, and returns any other text unchanged.
func (c Call) FormatTitle(translate func(string) string) string {
	known := toolTitles[c.Tool]
	title := translate(cmp.Or(known.title, c.Tool))
	if entity := c.GetArgument("entity"); entity != "" && known.argument != "entity" {
		title = translate(FormatEntityName(entity))
	}
	if known.argument != "" && c.GetArgument(known.argument) != "" {
		title += ": " + c.GetArgument(known.argument)
	}
	if groupBy := trimList(c.GetArgument("groupBy")); groupBy != "" {
		keys := strings.Split(periodFunction().ReplaceAllString(groupBy, "$1"), ",")
		for i, key := range keys {
			keys[i] = translate(strings.TrimSpace(key))
		}
		title += " " + translate("by") + " " + strings.Join(keys, ", ")
	} else if aggregate := trimList(c.GetArgument("aggregate")); aggregate != "" {
		title += ": " + translate(aggregate)
	}
	if filter := trimList(c.GetArgument("filter")); filter != "" {
		for _, condition := range conjunction().Split(filter, -1) {
			title += ", " + translate(selfEvidentField().ReplaceAllString(condition, ""))
		}
	}
	return strings.Join(strings.Fields(title), " ")
}

// trimList turns a JSON array of strings into a comma-separated list, and returns any other text unchanged.
func trimList(text string) string {
	var items []string
	if json.Unmarshal([]byte(text), &items) != nil {
		return text
	}
	return strings.Join(items, ", ")
}

// FormatEntityName capitalizes an entity's name and splits it if it is in lower camel case: "Sales order item".
func FormatEntityName(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	if !unicode.IsLower(first) {
		return name
	}
	if !strings.ContainsAny(name, " /_") {
		name = strings.ToLower(lowerThenUpper().ReplaceAllString(name, "$1 $2"))
	}
	if rest, isLedger := strings.CutPrefix(name, "gl "); isLedger {
		return "G/L " + rest
	}
	return string(unicode.ToUpper(first)) + name[size:]
}
