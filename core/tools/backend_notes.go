package tools

import (
	"sync"

	"syrup/core/knowledge"
	"syrup/core/knowledge/notes"
)

type notesBackend struct {
	mu      sync.Mutex
	config  notes.Config
	account *notes.Account
}

func (b *notesBackend) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.account != nil {
		b.account.Close()
		b.account = nil
	}
	return nil
}

func noteTools() []Tool { return []Tool{noteSearchTool(), noteGetTool()} }

// noteLibrary returns SAP's notes, or the demo's for a user who has chosen the demo system and has not set SAP Notes
// up.
func (b *Backends) noteLibrary(call Call) (*notes.Library, error) {
	config, err := notes.Configure(notes.SAP, b.Home, call.Settings, b.Environment)
	if err != nil {
		return nil, err
	}
	if system, _ := call.Settings.Resolve(b.System, b.Environment); config.RequestsDemo(system) {
		return notes.Demo(), nil
	}
	b.notes.mu.Lock()
	defer b.notes.mu.Unlock()
	if b.notes.account == nil || b.notes.config != config {
		account, err := notes.Open(config)
		if err != nil {
			return nil, err
		}
		if b.notes.account != nil {
			b.notes.account.Close()
		}
		b.notes.config, b.notes.account = config, account
	}
	return b.notes.account.Library(), nil
}

// noteSource returns SAP Notes for search and fetch.
func (b *Backends) noteSource(call Call) (knowledge.Source, error) {
	library, err := b.noteLibrary(call)
	if err != nil {
		return nil, err
	}
	return library, nil
}
