// Package clients registers Syrup in the config files of MCP clients, leaving all else in them as it is.
package clients

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// entryName has letters only: some clients misread a server name with - or _.
const entryName = "syrup"

// Client is an MCP client and where it keeps its servers.
type Client struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// MaxTokens is the answer size that suits the client's models.
	MaxTokens int `json:"-"`
	// Caution is what to do before the config is changed, if anything.
	Caution string `json:"-"`
	// Restart says how to make the client load a changed config, or where to paste the block.
	Restart string `json:"-"`
	// Tip is what else the client needs before it calls tools, if anything.
	Tip string `json:"-"`

	// locations are tried in order. If none exists, the last that the operating system has is used.
	locations []location
	// findOverride returns the directory that the user chose for the config file, if any.
	findOverride func(Host) string
	// sharedWith is the ID of a client that creates the same directory. If that one is installed,
	// only the config file shows that this one is too.
	sharedWith string
	// isPackaged clients read the last of locations until their package has a file of its own, as Windows arranges.
	isPackaged bool
	// usesHTTP clients start no program.
	usesHTTP bool
	layout   layout
}

// location is a config file, and the directory or file whose presence shows that the client uses it.
type location struct {
	base baseDirectory
	// marker is relative to base, and may end in *.
	marker string
	// file is relative to marker.
	file string
}

// layout is how a config file holds an entry. The zero value is JSON with mcpServers, command, args and env.
type layout struct {
	// syntax is nil for JSON with comments.
	syntax                         textSyntax
	serversKey, commandKey, envKey string
	// isArray means that the servers are an array of objects with a name and a UUID.
	isArray bool
	// launchKey names the object within the entry that holds the command, if there is one.
	launchKey string
	// hasType means that the entry names its transport.
	hasType bool
	// defaults are members that the client requires, and that the user may change afterwards.
	defaults []defaultMember
}

// defaultMember is a dotted path within the entry, and a JSON value.
type defaultMember struct{ path, value string }

// Find returns the client of that ID, ignoring case, spaces and punctuation.
func Find(name string) (Client, error) {
	var ids []string
	for _, client := range slices.Concat(All, Manual) {
		if strings.EqualFold(keepLetters(name), keepLetters(client.ID)) {
			return client, nil
		}
		ids = append(ids, client.ID)
	}
	return Client{}, fmt.Errorf("No client is named %q. Clients: %s.", name, strings.Join(ids, ", "))
}

// FindSibling returns the client that shares this one's directory, but not its config file.
func (c Client) FindSibling() (sibling Client, found bool) {
	if c.sharedWith == "" {
		return Client{}, false
	}
	sibling, err := Find(c.sharedWith)
	return sibling, err == nil
}

// HasConfigFile is false for the clients in Manual.
func (c Client) HasConfigFile() bool { return len(c.locations) > 0 }

func keepLetters(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), "")
}

func (l layout) getServersKey() string { return cmp.Or(l.serversKey, "mcpServers") }

// getEntryPath returns the path of Syrup's entry, or of a member in it.
func (l layout) getEntryPath(members ...string) []string {
	return append([]string{l.getServersKey(), entryName}, members...)
}

// getLaunchPath returns the path of a member beside the command.
func (l layout) getLaunchPath(members ...string) []string {
	if l.launchKey != "" {
		members = append([]string{l.launchKey}, members...)
	}
	return l.getEntryPath(members...)
}

func (l layout) getCommandPath() []string { return l.getLaunchPath(cmp.Or(l.commandKey, "command")) }

func (l layout) getVariablePath(name string) []string {
	return l.getLaunchPath(cmp.Or(l.envKey, "env"), name)
}
