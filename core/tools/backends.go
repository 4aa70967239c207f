package tools

import (
	"errors"

	"syrup/core/settings"
)

// Backends holds what outlives a call: connections, sessions, indexes. Each opens at its first use.
type Backends struct {
	Home        settings.Home
	Environment settings.Environment
	// System pins the data tools to one system. Empty follows the user's current choice.
	System string
	// RowLimit overrides the saved row limit unless it is 0.
	RowLimit int
	// Explain makes the row tools answer with their plan, and read no rows.
	Explain bool
	// LocalFiles is set where the client runs on this computer, so that a tool may save a file for it.
	LocalFiles bool

	data      dataBackend
	notes     notesBackend
	knowledge knowledgeBackend
}

// Close releases whatever was opened.
func (b *Backends) Close() error {
	return errors.Join(b.notes.close(), b.knowledge.close())
}
