package settings

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Address is what a typed host or a pasted URL says about a system.
type Address struct {
	// URL is scheme, host and an optional path prefix, with no last slash.
	URL      string
	Client   string
	Language string
}

// ParseAddress reads a host, a host:port, or any Fiori or service URL of a system. Without a scheme it means HTTPS.
// Its errors never repeat the text, which may hold a password.
func ParseAddress(text string) (Address, error) {
	// Chats and mails put marks of no width around what is copied.
	text = strings.TrimFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`"'<> `, r) })
	text, _, _ = strings.Cut(text, "#")
	if !strings.Contains(text, "://") {
		text = "https://" + strings.TrimPrefix(text, "//")
	}
	parsed, err := url.Parse(text)
	if err != nil || !isWebURL(parsed) {
		return Address{}, errors.New("The address is not a host such as sap.example.com:44300, nor an http or https URL.")
	}
	if parsed.User != nil {
		return Address{}, errors.New("The address holds a user or a password. Give those separately.")
	}
	address := Address{URL: Origin(parsed) + pathPrefix(parsed.EscapedPath())}
	for name, values := range parsed.Query() {
		switch strings.ToLower(name) {
		case "sap-client":
			address.Client = values[0]
		case "sap-language":
			address.Language = values[0]
		}
	}
	return address, nil
}

func isWebURL(address *url.URL) bool {
	if port := address.Port(); port != "" {
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return false
		}
	}
	host := address.Hostname()
	ip, notIP := netip.ParseAddr(host)
	isHost := notIP == nil && ip.Zone() == "" || host != "" && !strings.ContainsFunc(host, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune(".-_", r)
	})
	return isHost && (address.Scheme == "https" || address.Scheme == "http") && !strings.HasSuffix(address.Host, ":")
}

// Origin spells scheme, host and port in one way, so that equal strings mean the same server.
func Origin(address *url.URL) string {
	defaultPort := ":443"
	if address.Scheme == "http" {
		defaultPort = ":80"
	}
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}

// pathPrefix keeps what a reverse proxy puts before SAP's own paths: /sap/…, /sap(session)/… and the launchpad's /ui.
func pathPrefix(path string) string {
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	own := slices.IndexFunc(segments, func(segment string) bool {
		segment = strings.ToLower(segment)
		return segment == "sap" || segment == "ui" || strings.HasPrefix(segment, "sap(")
	})
	if own >= 0 {
		segments = segments[:own]
	}
	// A last quote would be trimmed when the address is read again.
	return strings.ReplaceAll(strings.Join(append([]string{""}, segments...), "/"), "'", "%27")
}

// IsLoopback reports whether a URL names this machine.
func IsLoopback(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost")
}

// ParseProxy reads a proxy as users type it, such as proxy:8080 or http://user:password@proxy:8080.
func ParseProxy(text string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "http://" + text
	}
	proxy, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || proxy.Hostname() == "" || proxy.Path+proxy.RawQuery+proxy.Fragment != "" ||
		!slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		// The parse error would repeat a password.
		return nil, errors.New("The proxy is not a URL such as http://proxy:8080 or http://user@proxy:8080. " +
			`In a user or password, write \ as %5C, / as %2F and # as %23.`)
	}
	return proxy, nil
}
