package odata

import (
	"net/url"
	"strconv"
	"strings"
)

// Query is the options of one read, as plain text.
type Query struct {
	Select, Expand, Filter, OrderBy, Apply string
	// Top of 0 asks for no limit.
	Top, Skip int
	Count     bool
}

// Encode writes the query string, with each value escaped exactly once.
func (q Query) Encode(version Version) string { return q.join(version, Escape) }

// Format writes the query string unescaped, for a person to read.
func (q Query) Format(version Version) string {
	return q.join(version, func(text string) string { return text })
}

func (q Query) join(version Version, escape func(string) string) string {
	var options []string
	add := func(name, value string) {
		if value != "" && value != "0" {
			options = append(options, name+"="+escape(value))
		}
	}
	add("$apply", q.Apply)
	add("$select", q.Select)
	add("$expand", q.Expand)
	add("$filter", q.Filter)
	add("$orderby", q.OrderBy)
	add("$top", strconv.Itoa(q.Top))
	add("$skip", strconv.Itoa(q.Skip))
	if q.Count && version == V2 {
		add("$inlinecount", "allpages")
	} else if q.Count {
		add("$count", "true")
	}
	return strings.Join(options, "&")
}

// Escape encodes a query value or a path segment. It writes a space as %20 and leaves OData's own punctuation readable.
func Escape(text string) string {
	const hex = "0123456789ABCDEF"
	var escaped strings.Builder
	escaped.Grow(len(text) + 16)
	for i := range len(text) {
		c := text[i]
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-_.~,'()$*=", c) >= 0 {
			escaped.WriteByte(c)
		} else {
			escaped.Write([]byte{'%', hex[c>>4], hex[c&15]})
		}
	}
	return escaped.String()
}

// NextQuery returns the query string of a next link. The link's host and path are never used, so it cannot lead elsewhere.
func NextQuery(link string) string {
	_, query, _ := strings.Cut(link, "?")
	var options []string
	for option := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(option, "=")
		if name == "" || strings.HasPrefix(strings.ToLower(name), "sap-") {
			continue
		}
		name, value = unescape(name), unescape(value)
		options = append(options, Escape(name)+"="+Escape(value))
	}
	return strings.Join(options, "&")
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// Contains writes the version's test for a substring.
func (v Version) Contains(field, literal string) string {
	if v == V2 {
		return "substringof(" + literal + "," + field + ")"
	}
	return "contains(" + field + "," + literal + ")"
}

// Accept is the header that asks for rows as JSON, with V4's long numbers as exact strings.
func (v Version) Accept() string {
	if v == V2 {
		return "application/json"
	}
	return "application/json;IEEE754Compatible=true"
}
