package clients

import (
	"context"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"path/filepath"

	"syrup/core/files"
)

const historyVersion = 1

// history is what Syrup did to each client. It tells an erased entry from none, and serves undo.
type history struct {
	Version int               `json:"version"`
	Clients map[string]record `json:"clients"`
}

type record struct {
	// Registered holds the options of the entry that the config should have, if any.
	Registered *Options    `json:"registered,omitempty"`
	Last       *lastChange `json:"last,omitempty"`
}

type lastChange struct {
	Path string `json:"path"`
	// Created is set if there was no file, and so is no backup.
	Created bool `json:"created,omitzero"`
	// SHA256 is that of the file as Syrup left it.
	SHA256 string `json:"sha256"`
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (r *Registry) historyPath() string { return filepath.Join(r.home.Config, "clients.json") }

// readHistory starts afresh if the file is damaged: the clients' own files say what matters.
func (r *Registry) readHistory() (history, error) {
	var saved history
	data, _ := files.Read(r.historyPath())
	if json.Unmarshal(data, &saved) != nil || saved.Version != historyVersion || saved.Clients == nil {
		empty := history{Version: historyVersion, Clients: map[string]record{}}
		return empty, files.CheckVersion(r.historyPath(), data, historyVersion)
	}
	return saved, nil
}

// update runs change on a client's record, one process at a time, and saves the record.
func (r *Registry) update(client Client, change func(*record) error) error {
	unlock, err := files.Lock(context.Background(), r.historyPath())
	if err != nil {
		return err
	}
	defer unlock()

	saved, err := r.readHistory()
	if err != nil {
		return err
	}
	changed := saved.Clients[client.ID]
	if err := change(&changed); err != nil {
		return err
	}
	saved.Clients[client.ID] = changed
	data, err := json.Marshal(saved, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return err
	}
	if err := files.Write(r.historyPath(), data); err != nil {
		return fmt.Errorf("The config of %s is as you asked, but Syrup could not note that for undo. %w", client.Name, err)
	}
	return nil
}
