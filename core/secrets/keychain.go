package secrets

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/zalando/go-keyring"

	"syrup/core/files"
	"syrup/core/problem"
	"syrup/core/secrets/internal/bus"
)

const (
	service         = "Syrup"
	versionPrefix   = "syrup1:"
	keychainTimeout = 10 * time.Second
)

var (
	errNoAnswer error = &problem.Error{
		Kind:   problem.Keychain,
		Cause:  "The keychain did not answer.",
		Action: "unlock it, or allow Syrup in its prompt, and try again",
	}

	// callSlot admits one call at a time, so that an unanswered prompt holds one goroutine and no more.
	callSlot = make(chan struct{}, 1)
)

// Check says why the keychain cannot be used, if so. On Linux it also notes where the keychain is,
// for cores that clients start without the desktop's environment; the app calls it when it starts.
func (s *Store) Check() error {
	_, err := s.callKeyring(func() (string, error) { return "", nil })
	return err
}

var unsafeInAccount = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\w .:/=@-]`) })

// account is the key's name in the keychain: words for the user, and a digest that tells keys apart.
// Windows ignores the name's letter case and limits its length, and macOS's `security -i` misreads \ and ' in it.
func (k Key) account() string {
	return fmt.Sprintf("%.200s %s", unsafeInAccount().ReplaceAllString(string(k), ""), k.digest())
}

func (s *Store) keychainGet(key Key) (string, error) {
	stored, err := s.callKeyring(func() (string, error) { return keyring.Get(service, key.account()) })
	if err != nil {
		return "", err
	}
	return cutVersion(stored)
}

// cutVersion takes the format's version off a keychain entry or sealed data.
func cutVersion(stored string) (string, error) {
	if value, known := strings.CutPrefix(stored, versionPrefix); known {
		return value, nil
	}
	var version int
	if _, err := fmt.Sscanf(stored, "syrup%d:", &version); err == nil && version > formatVersion {
		return "", fmt.Errorf("A secret %w", files.ErrNewerFormat)
	}
	return "", ErrUnreadable
}

func (s *Store) keychainSet(key Key, value string) error {
	_, err := s.callKeyring(func() (string, error) { return "", keyring.Set(service, key.account(), versionPrefix+value) })
	return err
}

func (s *Store) keychainDelete(key Key) error {
	_, err := s.callKeyring(func() (string, error) { return "", keyring.Delete(service, key.account()) })
	if !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

// callKeyring runs a call of go-keyring, which has no deadline of its own.
func (s *Store) callKeyring(call func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), keychainTimeout)
	defer cancel()
	select {
	case callSlot <- struct{}{}:
	case <-ctx.Done():
		return "", errNoAnswer
	}
	var value string
	done := make(chan error, 1)
	go func() {
		defer func() { <-callSlot }()
		err := bus.FindKeychain(ctx, filepath.Join(s.dir, "session-bus"))
		if err != nil {
			done <- problem.Wrap(problem.Keychain, err)
			return
		}
		value, err = call()
		done <- explainKeyringError(err)
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", errNoAnswer
	}
}

func explainKeyringError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, keyring.ErrNotFound):
		return ErrNotFound
	}
	cause := fmt.Sprintf("The keychain refused (%v).", err)
	return &problem.Error{Kind: problem.Keychain, Cause: cause, Action: "unlock it and try again", Err: err}
}
