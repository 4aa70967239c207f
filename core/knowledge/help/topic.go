package help

import (
	"cmp"
	"net/url"
	"strings"
)

const (
	idPrefix   = "sap-help-"
	publicHost = "help.sap.com"
)

// topic is all that is needed to read a page, so that an id can be fetched with no second search.
type topic struct {
	product, deliverable string
	// name is a loio, SAP's 32 hex digits for a topic, or a readable slug.
	name string
	// version is empty for the latest.
	version string
}

func (t topic) id() string {
	id := idPrefix + t.product + "/" + t.deliverable + "/" + t.name
	if t.version != "" {
		id += "~" + t.version
	}
	return id
}

// file is the topic as the portal's URLs spell it.
func (t topic) file() string {
	if isLoio(t.name) {
		return t.name + ".html"
	}
	return t.name
}

func (t topic) url() string {
	address := url.URL{
		Scheme: "https",
		Host:   publicHost,
		Path:   "/docs/" + t.product + "/" + t.deliverable + "/" + t.file(),
	}
	if t.version != "" {
		address.RawQuery = url.Values{"version": {t.version}}.Encode()
	}
	return address.String()
}

// parseTopic reads an id or a page's address. A bare loio gives a topic with no deliverable.
func parseTopic(id string) (t topic, ok bool) {
	path, isID := strings.CutPrefix(id, idPrefix)
	path, t.version, _ = strings.Cut(path, "~")
	if isLoio(path) {
		t.name = path
		return t, true
	}
	if !isID {
		address, err := url.Parse(id)
		if err != nil || cmp.Or(address.Host, publicHost) != publicHost || !strings.HasPrefix(address.Path, "/docs/") {
			return t, false
		}
		path, t.version = strings.TrimPrefix(address.Path, "/docs/"), address.Query().Get("version")
	}
	parts := strings.Split(strings.TrimSuffix(path, "/"), "/")
	if len(parts) != 3 {
		return t, false
	}
	t.product, t.deliverable, t.name = parts[0], parts[1], parts[2]
	if loio := strings.TrimSuffix(t.name, ".html"); isLoio(loio) {
		t.name = loio
	}
	return t, t.product != "" && t.deliverable != "" && t.name != ""
}

func isLoio(text string) bool { return len(text) == 32 && strings.Trim(text, "0123456789abcdef") == "" }
