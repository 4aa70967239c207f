package gateway

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"syrup/core/odata"
)

// v2Prefix is where SAP's own V2 services live, so that SERVICE/Set is enough to name one of their sets.
const v2Prefix = "/sap/opu/odata/sap/"

// Endpoint is a path on the SAP host, taken apart. Nothing in it is escaped.
type Endpoint struct {
	// Root is the path of the OData service, with no last slash.
	Root     string
	Segments []Segment
	Options  []Option
}

// Segment is a name in a path. Key is what stands in brackets after it, with the brackets.
type Segment struct{ Name, Key string }

// Option is one query option, with its name in lower case.
type Option struct{ Name, Value string }

var (
	errNotAPath = errors.New(
		"Give a path on the SAP host, such as /sap/opu/odata/sap/API_BUSINESS_PARTNER/A_BusinessPartner, with no host, \"..\", backslash or line break.",
	)
	errNoService = errors.New(
		"Only OData services are read, under /sap/opu/odata/ or /sap/opu/odata4/. find-sap-entities lists them.",
	)
	queryOptions = []string{
		"$filter",
		"$select",
		"$expand",
		"$orderby",
		"$top",
		"$skip",
		"$count",
		"$inlinecount",
		"$search",
		"search",
		"$apply",
		"$skiptoken",
	}
	systemOptions = []string{"sap-client", "sap-language"}
)

// ParseEndpoint checks text from a model. It refuses whatever could lead off the host or out of an OData service.
// roots are the services that the user named, which need not lie in the usual places.
func ParseEndpoint(text string, roots []string) (Endpoint, error) {
	rawPath, query, _ := strings.Cut(strings.TrimSpace(text), "?")
	path := unescapeOnce(rawPath)
	if strings.ContainsFunc(path+unescapeOnce(query), unicode.IsControl) || strings.HasPrefix(path, "//") ||
		strings.Contains(path, `\`) ||
		strings.Contains(path, "../") ||
		strings.Contains(path, "/..") {
		return Endpoint{}, errNotAPath
	}
	parts := splitOutsideQuotes(strings.TrimSuffix(strings.TrimPrefix(path, "/"), "/"), '/')
	segments := make([]Segment, len(parts))
	for i, part := range parts {
		name, key, hasKey := strings.Cut(part, "(")
		if !isSegmentName(name) || hasKey && !isKey("("+key) {
			return Endpoint{}, errNotAPath
		}
		if segments[i].Name = name; hasKey {
			segments[i].Key = "(" + key
		}
	}
	endpoint, err := splitRoot(segments, strings.HasPrefix(path, "/"), roots)
	if err == nil {
		endpoint.Options, err = parseOptions(query)
	}
	return endpoint, err
}

// unescapeOnce undoes a model's percent-encoding. A percent sign that starts no escape is itself.
func unescapeOnce(text string) string {
	parts := strings.Split(text, "%")
	for i, part := range parts[1:] {
		if plain, err := url.PathUnescape("%" + part[:min(2, len(part))]); err == nil {
			parts[i+1] = plain + part[2:]
		} else {
			parts[i+1] = "%" + part
		}
	}
	return strings.Join(parts, "")
}

func splitOutsideQuotes(text string, separator byte) (parts []string) {
	start, quoted := 0, false
	for i := range len(text) {
		if text[i] == '\'' {
			quoted = !quoted
		} else if text[i] == separator && !quoted {
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

func isSegmentName(name string) bool {
	return name != "" && name[0] != '.' && name[0] != ';' && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.$;=", r)
	})
}

// isKey holds for one pair of brackets with whole quotes inside.
func isKey(key string) bool {
	return strings.Count(key, "'")%2 == 0 && strings.HasSuffix(key, ")") && len(splitOutsideQuotes(key, ')')) == 2 &&
		len(splitOutsideQuotes(key, '(')) == 2
}

func splitRoot(segments []Segment, absolute bool, roots []string) (Endpoint, error) {
	var names []string
	for _, segment := range segments {
		if segment.Key != "" || strings.HasPrefix(segment.Name, "$") {
			break
		}
		names = append(names, segment.Name)
	}
	path := "/" + strings.Join(names, "/") + "/"
	lower := strings.ToLower(path)
	known := slices.IndexFunc(roots, func(root string) bool { return strings.HasPrefix(path, root+"/") })
	var length int
	switch {
	case known >= 0:
		length = strings.Count(roots[known], "/")
	case strings.HasPrefix(lower, "/sap/opu/odata/"):
		length = 5
	case strings.HasPrefix(lower, "/sap/opu/odata4/"):
		length = 9
	case strings.HasPrefix(lower, "/sap/") || strings.HasPrefix(lower, "/sap(") || len(names) == 0:
		return Endpoint{}, errNoService
	case strings.Contains(lower, ".svc/"):
		length = strings.Count(strings.Split(lower, ".svc/")[0], "/")
	case !absolute && !strings.Contains(names[0], ".") && !strings.Contains(lower, "/odata/"):
		return Endpoint{Root: v2Prefix + names[0], Segments: segments[1:]}, nil
	case strings.Contains(lower, "/odata/") && len(names) == len(segments):
		length = len(names) - 1
	case strings.Contains(lower, "/odata/"):
		length = len(names)
		if segments[length].Name == "$count" {
			length--
		}
	}
	if length == 0 || length > len(names) {
		return Endpoint{}, errNoService
	}
	return Endpoint{Root: "/" + strings.Join(names[:length], "/"), Segments: segments[length:]}, nil
}

func parseOptions(query string) (options []Option, err error) {
	for _, pair := range splitOutsideQuotes(query, '&') {
		name, value, _ := strings.Cut(pair, "=")
		name = strings.ToLower(strings.TrimSpace(unescapeOnce(name)))
		if name != "search" && slices.Contains(queryOptions, "$"+name) {
			name = "$" + name
		}
		switch {
		case name == "" || name == "$format":
		case !slices.Contains(queryOptions, name) && !slices.Contains(systemOptions, name):
			return nil, fmt.Errorf(
				"The option %.30q is not allowed, and functions are never called. Use %s.",
				name,
				strings.Join(queryOptions[:7], ", "),
			)
		case slices.ContainsFunc(options, func(other Option) bool { return other.Name == name }):
			return nil, fmt.Errorf("%s is given twice.", name)
		default:
			options = append(options, Option{name, unescapeOnce(plusAsSpace(value))})
		}
	}
	return options, nil
}

// plusAsSpace reads A+eq+1 as form encoding. A value with real spaces means its plus signs, and so does quoted text.
func plusAsSpace(value string) string {
	if strings.Contains(value, " ") || strings.Contains(value, "%20") {
		return value
	}
	if strings.Contains(value, "%27") {
		return strings.ReplaceAll(value, "+", " ")
	}
	return strings.Join(splitOutsideQuotes(value, '+'), " ")
}

// Path returns the escaped path below the service's root, with no first slash.
func (e Endpoint) Path() string {
	parts := make([]string, len(e.Segments))
	for i, segment := range e.Segments {
		parts[i] = odata.Escape(segment.Name + segment.Key)
	}
	return strings.Join(parts, "/")
}

// Option returns the value of a query option, or "".
func (e Endpoint) Option(name string) string {
	for _, option := range e.Options {
		if option.Name == name {
			return option.Value
		}
	}
	return ""
}

// Query returns the escaped query string.
func (e Endpoint) Query() string {
	var pairs []string
	for _, option := range e.Options {
		if !slices.Contains(systemOptions, option.Name) {
			pairs = append(pairs, option.Name+"="+odata.Escape(option.Value))
		}
	}
	return strings.Join(pairs, "&")
}

// ShortPath names a service as briefly as ParseEndpoint allows.
func ShortPath(root string) string { return strings.TrimPrefix(root, v2Prefix) }

// ServiceName returns the technical name in a service's path, without its version.
func ServiceName(root string) string {
	parts := strings.Split(root, "/")
	name := parts[len(parts)-1]
	if strings.HasPrefix(strings.ToLower(root), "/sap/opu/odata4/") && len(parts) > 5 {
		name = parts[5]
	}
	name, _, _ = strings.Cut(name, ";")
	return name
}
