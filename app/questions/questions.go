// Package questions stores the calls that a user has saved under a name.
package questions

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"syrup/core/files"
	"syrup/core/report"
	"syrup/core/settings"
)

// FileName is the file in the config directory.
const FileName = "questions.json"

const (
	formatVersion = 1
	lockTimeout   = 5 * time.Second
)

// Question is a saved call. It holds no result and no system: it runs on the system in use.
type Question struct {
	Name string `json:"name"`
	report.Call
}

type document struct {
	Version   int        `json:"version"`
	Questions []Question `json:"questions"`
}

// Store reads and writes the file. It is safe for concurrent use.
type Store struct{ path string }

// NewStore touches no file.
func NewStore(home settings.Home) Store { return Store{filepath.Join(home.Config, FileName)} }

// Load returns the questions in the order in which they were saved.
func (s Store) Load() ([]Question, error) {
	data, err := files.Read(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := files.CheckVersion(s.path, data, formatVersion); err != nil {
		return nil, err
	}
	var stored document
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("%s is not valid (%w). Correct or delete it.", s.path, err)
	}
	return stored.Questions, nil
}

// Find returns the index of the question of that name, in any letter case, or -1.
func Find(list []Question, name string) int {
	return slices.IndexFunc(list, func(question Question) bool { return strings.EqualFold(question.Name, name) })
}

// Put adds question, or replaces the one of its name.
func (s Store) Put(question Question) error {
	return s.update(func(list []Question) []Question {
		if index := Find(list, question.Name); index >= 0 {
			return slices.Replace(list, index, index+1, question)
		}
		return append(list, question)
	})
}

// Remove deletes the question of that name, if there is one.
func (s Store) Remove(name string) error {
	return s.update(func(list []Question) []Question {
		return slices.DeleteFunc(list, func(question Question) bool { return strings.EqualFold(question.Name, name) })
	})
}

// update never replaces a file that it cannot read.
func (s Store) update(change func([]Question) []Question) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	unlock, err := files.Lock(ctx, s.path)
	if err != nil {
		return err
	}
	defer unlock()
	list, err := s.Load()
	if err != nil {
		return err
	}
	data, err := json.Marshal(document{formatVersion, change(list)}, report.JSONOptions, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return files.Write(s.path, append(data, '\n'))
}
