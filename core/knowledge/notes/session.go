package notes

import (
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"syrup/core/files"
	"syrup/core/secrets"
	"syrup/core/settings"
)

const sessionVersion = 1

// session is a verified sign-in. Only its cookies ever change.
type session struct {
	// Started is the first sign-in, from which the age counts. Renewed is the latest.
	Started time.Time `json:"started"`
	Renewed time.Time `json:"renewed"`
	// Passport is the file that signed in, if any.
	Passport string `json:"passport,omitempty"`
	// InBrowser is set when SAP answers this session only inside a browser.
	InBrowser bool `json:"inBrowser,omitzero"`

	jar *jar
}

type sessionFile struct {
	Version int `json:"version"`
	session
	Cookies []setCookie `json:"cookies"`
}

func sessionPath(home settings.Home) string { return filepath.Join(home.Data, "notes", "session") }

// sessionStore holds the session in memory and, where there is a keychain, in a sealed file that all cores share.
type sessionStore struct {
	config  Config
	path    string
	secrets *secrets.Store

	mu      sync.Mutex
	current *session
	// seen is the file as it was when current was read from it or written to it.
	seen files.Stamp
}

// load returns the session, or nil. It reads the file only after another core has changed it.
func (s *sessionStore) load() *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if info, changed := s.stat(); changed && info.Size() == 0 {
		s.current, s.seen = nil, info
	} else if changed {
		// A file that cannot be read may be waiting for a locked keychain, so it is tried again.
		if saved, err := s.read(); err != nil {
			slog.Debug("The saved SAP Notes session is ignored", "error", err)
		} else if s.seen = info; saved.Passport == "" || s.config.PassportFile == "" || saved.Passport == s.config.PassportFile {
			s.current = saved
		}
	}
	if s.current != nil && time.Since(s.current.Started) > s.config.MaxAge {
		s.blank()
	}
	return s.current
}

func (s *sessionStore) stat() (stamp files.Stamp, changed bool) {
	stamp = files.ReadStamp(s.path)
	return stamp, !stamp.Equal(s.seen)
}

func (s *sessionStore) read() (*session, error) {
	sealed, err := os.ReadFile(s.path)
	if err != nil {
		return nil, err
	}
	plain, err := s.secrets.Unseal(sealed)
	if err != nil {
		return nil, err
	}
	if err := files.CheckVersion(s.path, plain, sessionVersion); err != nil {
		return nil, err
	}
	var file sessionFile
	if err := json.Unmarshal(plain, &file); err != nil || file.Version != sessionVersion {
		return nil, errors.New("it has an unknown format")
	}
	file.jar = newJar(file.Cookies)
	return &file.session, nil
}

// save makes fresh the session. After an error it lives in this process alone.
func (s *sessionStore) save(fresh *session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = fresh
	fresh.jar.takeChange()
	if _, err := s.read(); errors.Is(err, files.ErrNewerFormat) {
		s.seen = files.Stamp{} // No later write then takes the file for this core's.
		return err
	}
	s.seen, _ = s.stat()
	return s.write(true)
}

// keepCookies saves the cookies that SAP has rotated, which the other cores need.
func (s *sessionStore) keepCookies(used *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if used == s.current && used.jar.takeChange() && s.seen.Exists() {
		if err := s.write(false); err != nil {
			slog.Debug("The SAP Notes session was not saved", "error", err)
		}
	}
}

// drop ends a session that SAP no longer takes.
func (s *sessionStore) drop(ended *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ended != nil && ended == s.current {
		s.blank()
	}
}

// blank empties the file and leaves it, as the sign that this user has set SAP Notes up.
func (s *sessionStore) blank() {
	s.current = nil
	if !s.seen.Exists() {
		return
	}
	if err := s.replaceFile(nil, false); err != nil {
		slog.Warn("The ended SAP Notes session could not be erased", "error", err)
	}
}

func (s *sessionStore) write(overrule bool) error {
	plain, err := json.Marshal(sessionFile{sessionVersion, *s.current, s.current.jar.entries()})
	if err != nil {
		return err
	}
	sealed, err := s.secrets.Seal(plain)
	if err != nil {
		return err
	}
	return s.replaceFile(sealed, overrule)
}

// replaceFile gives way, unless told to overrule, to whatever another core has done to the file, such as signing out.
func (s *sessionStore) replaceFile(content []byte, overrule bool) error {
	return s.locked(func() error {
		if _, changed := s.stat(); changed && !overrule {
			return nil
		}
		err := files.Write(s.path, content)
		s.seen, _ = s.stat()
		return err
	})
}

// remove ends the session of every core.
func (s *sessionStore) remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current, s.seen = nil, files.Stamp{}
	return s.locked(func() error { return os.RemoveAll(s.path) })
}

func (s *sessionStore) locked(change func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	unlock, err := files.Lock(ctx, s.path)
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}
