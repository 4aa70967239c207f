// Package secrets keeps passwords, keys and tokens in the OS keychain.
package secrets

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"syrup/core/files"
	"syrup/core/settings"
)

const (
	formatVersion = 1
	// maxKeychainBytes stays below the limits of Windows (2,560) and of macOS (about 3,000, with the name).
	maxKeychainBytes = 2000
)

// ErrNotFound means that no such secret is saved.
var ErrNotFound = errors.New("The keychain holds no such secret.")

// Key names a secret.
type Key string

func (k Key) digest() string {
	sum := sha256.Sum256([]byte(k))
	return hex.EncodeToString(sum[:12])
}

// HTTPToken admits a client to the HTTP server.
const HTTPToken Key = "HTTP token"

// PassphraseKey names the passphrase of a client certificate or an SAP Passport.
func PassphraseKey(file string) Key { return Key("certificate " + file) }

// SystemKey names a system's secret by all that decides who receives it, so that no other host, client or user finds it.
func SystemKey(system settings.System) Key {
	if system.Method() == settings.LogonCertificate {
		return PassphraseKey(system.CertificateFile)
	}
	account := fmt.Sprintf("%s %s client=%s user=%q", system.Method(), system.URL, system.Client, system.User)
	return Key(strings.TrimSpace(account + " " + system.TokenURL))
}

// TokenKey names the tokens of a system's OAuth sign-in.
func TokenKey(system settings.System) Key { return "tokens " + SystemKey(system) }

// Store reads and writes secrets. It waits at most ten seconds for an answer of the keychain.
type Store struct {
	dir string
}

// record is the file that accompanies a secret.
type record struct {
	Version int `json:"version"`
	// Revision is random, and so says nothing about the secret.
	Revision string `json:"revision"`
	// Sealed is a secret too large for the keychain.
	Sealed []byte `json:"sealed,omitempty"`
	// Stale is set while the keychain may hold another value than the one that Revision stands for.
	Stale bool `json:"stale,omitzero"`
}

// Open touches neither a file nor the keychain.
func Open(home settings.Home) *Store { return &Store{dir: filepath.Join(home.Config, "secrets")} }

// Get returns a secret, or ErrNotFound.
func (s *Store) Get(key Key) (string, error) {
	saved, err := s.readRecord(key)
	if err != nil {
		return "", err
	}
	if saved.Sealed == nil {
		return s.keychainGet(key)
	}
	value, err := s.Unseal(saved.Sealed)
	return string(value), err
}

// Set saves a secret. Saving the same value again keeps its revision.
func (s *Store) Set(key Key, value string) error {
	before, _ := s.readRecord(key) // Get gives its error.
	old, err := s.Get(key)
	if errors.Is(err, files.ErrNewerFormat) || errors.Is(err, errNoAnswer) {
		return err
	}
	if err == nil && old == value && before.Revision != "" && !before.Stale {
		return nil
	}
	saved := record{Revision: rand.Text()}
	if len(value) > maxKeychainBytes {
		if saved.Sealed, err = s.Seal([]byte(value)); err != nil {
			return err
		}
		if err := s.writeRecord(key, saved); err != nil {
			return err
		}
		return s.keychainDelete(key)
	}
	// A full disk stops the save here, with the old value in place. After a kill further on, saving again finishes it.
	before.Stale = true
	if before.Revision != "" {
		if err := s.writeRecord(key, before); err != nil {
			return err
		}
	}
	if err := s.keychainSet(key, value); err != nil {
		return err
	}
	return s.writeRecord(key, saved)
}

// Delete forgets a secret, if there is one.
func (s *Store) Delete(key Key) error {
	if _, err := s.Get(key); errors.Is(err, files.ErrNewerFormat) || errors.Is(err, errNoAnswer) {
		return err
	}
	if err := s.keychainDelete(key); err != nil {
		return err
	}
	return files.Remove(s.path(key))
}

// Optional returns a secret that may never have been saved. In that case it is empty, and no keychain is needed.
func (s *Store) Optional(key Key) (string, error) {
	if s.Revision(key) == "" {
		return "", nil
	}
	return s.Get(key)
}

// Revision changes whenever the secret does, and is empty if none was saved. It does not touch the keychain.
func (s *Store) Revision(key Key) string {
	saved, _ := s.readRecord(key)
	return saved.Revision
}

// readRecord takes even a damaged file for the sign that a secret was saved: the keychain may still have it.
func (s *Store) readRecord(key Key) (saved record, err error) {
	path := s.path(key)
	data, err := files.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, nil
	}
	if json.Unmarshal(data, &saved) != nil || saved.Version != formatVersion || saved.Revision == "" {
		return record{Revision: "unknown", Stale: true}, files.CheckVersion(path, data, formatVersion)
	}
	return saved, nil
}

func (s *Store) writeRecord(key Key, saved record) error {
	saved.Version = formatVersion
	data, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return files.Write(s.path(key), data)
}

func (s *Store) path(key Key) string { return filepath.Join(s.dir, key.digest()+".json") }
