package settings

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"syrup/core/files"
)

const (
	formatVersion    = 1
	settingsFileName = "settings.json"
	backupSuffix     = ".bak"
)

// ErrDamaged is in the error about a settings file that does not parse. Restore repairs that.
var ErrDamaged = errors.New("is damaged")

type settingsFile struct {
	Version int `json:"version"`
	Settings
}

// Store reads and writes the settings file. It is safe for concurrent use, also across processes.
type Store struct {
	path string

	mu     sync.Mutex
	stamp  files.Stamp
	cached Settings
}

// NewStore touches no file.
func NewStore(home Home) *Store {
	return &Store{path: filepath.Join(home.Config, settingsFileName)}
}

// Load returns the saved settings, parsing the file only after it changed. Callers must not modify its slices.
func (s *Store) Load() (Settings, error) {
	stamp := files.ReadStamp(s.path)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !stamp.Exists() || !stamp.Equal(s.stamp) {
		loaded, err := s.read()
		if err != nil {
			return Settings{}, err
		}
		s.stamp, s.cached = stamp, loaded
	}
	return s.cached, nil
}

// Update applies change to the saved settings under a lock and saves them whole or not at all.
func (s *Store) Update(change func(*Settings) error) error {
	unlock, err := files.Lock(context.Background(), s.path)
	if err != nil {
		return err
	}
	defer unlock()

	current, err := s.read()
	if err != nil {
		return err
	}
	if err := change(&current); err != nil {
		return err
	}
	data, err := json.Marshal(settingsFile{Version: formatVersion, Settings: current}, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if err := files.Write(s.path, data); err != nil {
		return err
	}
	// The settings are saved even if their backup is not.
	_ = files.Write(s.path+backupSuffix, data)
	return nil
}

// Restore replaces damaged settings by the copy of the last save, and keeps the damaged file beside them.
func (s *Store) Restore() error {
	unlock, err := files.Lock(context.Background(), s.path)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := s.read(); !errors.Is(err, ErrDamaged) {
		return err
	}
	backup, err := files.Read(s.path + backupSuffix)
	if err == nil {
		_, err = parseSettings(backup)
	}
	if err != nil {
		return fmt.Errorf("There is no good copy of the last save. Mend %s, or delete it and add the systems again.", s.path)
	}
	damaged, err := os.ReadFile(s.path)
	if err != nil {
		return &files.ReadError{Path: s.path, Err: err}
	}
	if err := files.Write(s.path+".damaged", damaged); err != nil {
		return err
	}
	return files.Write(s.path, backup)
}

func (s *Store) read() (Settings, error) {
	data, err := files.Read(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return Settings{}, nil
	} else if err != nil {
		return Settings{}, err
	}
	if err := files.CheckVersion(s.path, data, formatVersion); err != nil {
		return Settings{}, err
	}
	saved, err := parseSettings(data)
	if err != nil {
		return Settings{}, fmt.Errorf("%s %w (%.100v). Mend it, or restore the last save, "+
			"in the Syrup app or with `syrup-mcp system restore`.", s.path, ErrDamaged, err)
	}
	return saved, nil
}

func parseSettings(data []byte) (Settings, error) {
	var file settingsFile
	// A misspelt allowedServices would allow every service, and be lost at the next save.
	err := json.Unmarshal(data, &file, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if syntax, found := errors.AsType[*jsontext.SyntacticError](err); found {
		return Settings{}, fmt.Errorf("at line %d: %w", 1+bytes.Count(data[:syntax.ByteOffset], []byte("\n")), syntax.Err)
	}
	if semantic, found := errors.AsType[*json.SemanticError](err); found && errors.Is(err, json.ErrUnknownName) {
		return Settings{}, fmt.Errorf("unknown field %q", semantic.JSONPointer.LastToken())
	} else if found {
		return Settings{}, fmt.Errorf("the value of %q has the wrong type", semantic.JSONPointer)
	}
	if err != nil {
		return Settings{}, err
	}
	if file.Version != formatVersion {
		return Settings{}, fmt.Errorf(`it lacks "version": %d`, formatVersion)
	}
	return file.Settings, nil
}
