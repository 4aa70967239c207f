// Package saplogon reads the systems that SAP Logon lists, and guesses their HTTPS addresses.
package saplogon

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"syrup/core/files"
	"syrup/core/report"
	"syrup/core/settings"
)

const (
	maxFileBytes = 16 << 20
	maxFileCount = 32
)

// landscape is a SAPUILandscape.xml.
type landscape struct {
	XMLName        xml.Name        `xml:"Landscape"`
	Services       []service       `xml:"Services>Service"`
	MessageServers []messageServer `xml:"Messageservers>Messageserver"`
	Includes       []struct {
		URL string `xml:"url,attr"`
	} `xml:"Includes>Include"`
}

type service struct {
	Type     string `xml:"type,attr"`
	UUID     string `xml:"uuid,attr"`
	Name     string `xml:"name,attr"`
	SystemID string `xml:"systemid,attr"`
	// Server is host:32NN, or a logon group if MessageServerID is set.
	Server          string `xml:"server,attr"`
	MessageServerID string `xml:"msid,attr"`
	RouterID        string `xml:"routerid,attr"`
	SNCName         string `xml:"sncname,attr"`
	URL             string `xml:"url,attr"`
	// Link is the UUID of the service that a Reference starts.
	Link     string `xml:"link,attr"`
	Client   string `xml:"client,attr"`
	User     string `xml:"user,attr"`
	Language string `xml:"language,attr"`
}

type messageServer struct {
	UUID     string `xml:"uuid,attr"`
	Name     string `xml:"name,attr"`
	Host     string `xml:"host,attr"`
	RouterID string `xml:"routerid,attr"`
}

// ListEntries returns the systems in file and in the files that it includes, sorted by name.
// An empty file selects SAP Logon's own. warnings names the files that were left out. It sends no HTTP request.
func ListEntries(file string) (entries []report.SAPLogonEntry, warnings []string, err error) {
	paths := findDefaultFiles()
	if file != "" {
		paths = []string{files.AbsolutePath(file)}
	}
	var merged landscape
	rootCount := len(paths)
	// Includes lengthen paths during the loop.
	for index := 0; index < len(paths) && index < maxFileCount; index++ {
		loaded, err := readLandscape(paths[index])
		switch {
		case err != nil && file != "" && index == 0:
			return nil, nil, err
		case err != nil && (index >= rootCount || !errors.Is(err, fs.ErrNotExist)):
			warnings = append(warnings, err.Error())
		}
		merged.Services = append(merged.Services, loaded.Services...)
		merged.MessageServers = append(merged.MessageServers, loaded.MessageServers...)
		for _, include := range loaded.Includes {
			if included, isFile := resolveInclude(paths[index], include.URL); !isFile {
				const message = "The shared list at %q was not fetched. Download it, and give it with --file."
				warnings = append(warnings, fmt.Sprintf(message, included))
			} else if !slices.Contains(paths, included) {
				paths = append(paths, included)
			}
		}
	}
	return merged.listEntries(), warnings, nil
}

func readLandscape(path string) (landscape, error) {
	data, err := files.ReadLimit(path, maxFileBytes)
	if err != nil {
		return landscape{}, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// ReadLimit has already decoded UTF-16, whatever the declaration says.
		if utf8.Valid(data) {
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	var loaded landscape
	if err := decoder.Decode(&loaded); err != nil {
		return landscape{}, fmt.Errorf("%s is not a SAPUILandscape.xml (%w).", path, err)
	}
	return loaded, nil
}

// resolveInclude returns the path that an Include's URL names, or a URL of another scheme without its password.
func resolveInclude(includingPath, text string) (path string, isFile bool) {
	address, err := url.Parse(strings.ReplaceAll(text, `\`, "/"))
	switch {
	case err != nil || len(address.Scheme) <= 1:
		// A scheme of one letter is a drive.
		path = strings.TrimPrefix(text, "file:///")
	case !strings.EqualFold(address.Scheme, "file"):
		return address.Redacted(), false
	case strings.HasSuffix(address.Host, ":"):
		path = address.Host + address.Path
	case address.Host != "" && address.Host != "localhost":
		path = "//" + address.Host + address.Path
	case len(address.Path) > 2 && address.Path[2] == ':':
		path = address.Path[1:]
	default:
		path = address.Path
	}
	return files.ResolvePath(filepath.Dir(includingPath), filepath.FromSlash(path)), true
}

func (l landscape) listEntries() []report.SAPLogonEntry {
	services, servers := map[string]service{}, map[string]messageServer{}
	usedServers := map[string]bool{}
	for _, listed := range l.Services {
		services[listed.UUID], usedServers[listed.MessageServerID] = listed, true
	}
	listed := slices.Clone(l.Services)
	for _, server := range l.MessageServers {
		servers[server.UUID] = server
		if !usedServers[server.UUID] {
			listed = append(listed, service{Name: server.Name, MessageServerID: server.UUID})
		}
	}
	entries, seen := []report.SAPLogonEntry{}, map[service]bool{}
	for _, shortcut := range listed {
		target := shortcut
		if shortcut.Link != "" {
			target = services[shortcut.Link]
		}
		entry := newEntry(shortcut, target, servers[target.MessageServerID])
		if len(entry.Addresses) > 0 && !seen[shortcut] {
			entries, seen[shortcut] = append(entries, entry), true
		}
	}
	slices.SortStableFunc(entries, func(a, b report.SAPLogonEntry) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return entries
}

// newEntry describes a service. shortcut is the same service, or a Reference to it.
func newEntry(shortcut, target service, server messageServer) report.SAPLogonEntry {
	entry := report.SAPLogonEntry{
		Name:         cleanText(cmp.Or(shortcut.Name, target.Name, target.SystemID)),
		SystemID:     cleanText(cmp.Or(target.SystemID, server.Name)),
		Client:       cleanText(cmp.Or(shortcut.Client, target.Client)),
		User:         cleanText(cmp.Or(shortcut.User, target.User)),
		Language:     cleanText(cmp.Or(shortcut.Language, target.Language)),
		SingleSignOn: target.SNCName != "",
	}
	if address, err := settings.ParseAddress(target.URL); err == nil {
		entry.Addresses = []report.AddressGuess{{URL: address.URL}}
		entry.Client, entry.Language = cmp.Or(entry.Client, address.Client), cmp.Or(entry.Language, address.Language)
		return entry
	}
	// A message server's own instance number says nothing about the ports of the application servers.
	host, instance := server.Host, "00"
	if target.MessageServerID == "" {
		host, instance = splitServer(target.Server)
	}
	for _, port := range []string{"443", "443" + instance} {
		if address, err := settings.ParseAddress(net.JoinHostPort(strings.TrimSpace(host), port)); err == nil {
			entry.Addresses = append(entry.Addresses, report.AddressGuess{URL: address.URL})
		}
	}
	if target.RouterID != "" || server.RouterID != "" || strings.Count(target.Server, "/H/") > 1 {
		entry.Remark = "SAP GUI reaches it through a SAProuter, which HTTPS does not use. It may need a VPN."
	}
	return entry
}

// splitServer reads host:32NN, and the route string /H/host/S/32NN of SAP GUI for Java.
func splitServer(server string) (host, instance string) {
	if _, lastHop, isRoute := strings.CutLast(server, "/H/"); isRoute {
		server = strings.Replace(lastHop, "/S/", ":", 1)
	}
	host, port, err := net.SplitHostPort(server)
	if err != nil {
		return server, "00"
	}
	if instance, isDispatcher := strings.CutPrefix(port, "32"); isDispatcher && len(instance) == 2 {
		return host, instance
	}
	return host, "00"
}

// cleanText keeps a file's text to one printable line.
func cleanText(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
