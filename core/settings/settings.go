// Package settings stores what the user chose, in one file that the app and every core share.
package settings

import (
	"cmp"
	"slices"
)

// DefaultRowLimit is how many rows one total or one export may read.
const DefaultRowLimit = 2_000_000

// Settings is the content of the settings file. It never holds a secret.
type Settings struct {
	Systems []System `json:"systems,omitempty"`
	// Current names the system that answers unless a client is pinned to another.
	Current string `json:"current,omitempty"`
	// Paused makes every core refuse calls.
	Paused bool `json:"paused,omitzero"`
	// Sources are the knowledge sources that are switched on. Data is always on.
	Sources []Source `json:"sources,omitempty"`
	// PassportFile is the SAP Passport that signs in to SAP Notes.
	PassportFile string `json:"passportFile,omitempty"`
	// Proxy carries the requests of the knowledge sources; each system has its own.
	Proxy string `json:"proxy,omitempty"`
	// RowLimit replaces DefaultRowLimit.
	RowLimit int `json:"rowLimit,omitzero"`
	// HTTPAddress makes the app serve MCP over HTTP there.
	HTTPAddress string `json:"httpAddress,omitempty"`
	// Welcomed is set once the first-run steps were finished or skipped.
	Welcomed bool `json:"welcomed,omitzero"`
	// Appearance is light, dark, or empty to follow the desktop.
	Appearance string `json:"appearance,omitempty"`
	// ContextWindow is the number of tokens that the app's bars are drawn against.
	ContextWindow int `json:"contextWindow,omitzero"`
	// ModelURL is the base URL of the OpenAI-compatible server. Empty searches loopback for LM Studio and Ollama.
	ModelURL string `json:"modelUrl,omitempty"`
	// Model is the chat model of `ask`.
	Model string `json:"model,omitempty"`
	// AllowedModelHosts are the hosts beyond loopback to which the user allows business data to be sent.
	AllowedModelHosts []string `json:"allowedModelHosts,omitempty"`
	// Language is the language of the app's texts, or empty to follow the desktop.
	Language string `json:"language,omitempty"`
}

// Source is a group of tools that is switched on or off as one.
type Source string

// The sources, as --sources spells them.
const (
	SourceData      Source = "data"
	SourceNotes     Source = "notes"
	SourceDocs      Source = "docs"
	SourceHelp      Source = "help"
	SourceCommunity Source = "community"
)

// AllSources lists every source in the order of the tool list.
var AllSources = []Source{SourceData, SourceNotes, SourceDocs, SourceHelp, SourceCommunity}

// Enabled reports whether a source is switched on.
func (s Settings) Enabled(source Source) bool {
	return source == SourceData || slices.Contains(s.Sources, source)
}

// Switch turns a knowledge source on or off.
func (s *Settings) Switch(source Source, on bool) {
	s.Sources = slices.DeleteFunc(slices.Clone(s.Sources), func(other Source) bool { return other == source })
	if on {
		s.Sources = append(s.Sources, source)
	}
}

// MaxRows is how many rows one total or one export may read.
func (s Settings) MaxRows() int { return cmp.Or(s.RowLimit, DefaultRowLimit) }
