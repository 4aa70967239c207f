package secrets

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"path/filepath"

	"syrup/core/files"
	"syrup/core/problem"
)

const sealingKey Key = "encryption key"

// ErrUnreadable means that a secret is damaged, or that the keychain has lost the key that sealed it.
var ErrUnreadable error = &problem.Error{
	Kind:   problem.CredentialsMissing,
	Cause:  "A saved secret cannot be read: it was changed outside Syrup, or the keychain was reset.",
	Action: "save it again",
}

// Seal encrypts data for a file, with AES-256-GCM under a key that it keeps in the keychain.
func (s *Store) Seal(plain []byte) ([]byte, error) {
	key, err := s.keychainGet(sealingKey)
	if isLost(err) {
		key, err = s.createSealingKey()
	}
	if err != nil {
		return nil, err
	}
	box, err := newBox(key)
	if err != nil {
		return nil, err
	}
	return box.Seal([]byte(versionPrefix), nil, plain, nil), nil
}

// Unseal returns what Seal was given.
func (s *Store) Unseal(sealed []byte) ([]byte, error) {
	boxed, err := cutVersion(string(sealed))
	if err != nil {
		return nil, err
	}
	key, err := s.keychainGet(sealingKey)
	if errors.Is(err, ErrNotFound) {
		return nil, ErrUnreadable
	} else if err != nil {
		return nil, err
	}
	box, err := newBox(key)
	if err != nil {
		return nil, err
	}
	plain, err := box.Open(nil, nil, []byte(boxed), nil)
	if err != nil {
		return nil, ErrUnreadable
	}
	return plain, nil
}

// createSealingKey holds a lock, as a second key would make unreadable all that the first has sealed.
func (s *Store) createSealingKey() (string, error) {
	unlock, err := files.Lock(context.Background(), filepath.Join(s.dir, "key"))
	if err != nil {
		return "", err
	}
	defer unlock()
	key, err := s.keychainGet(sealingKey)
	if !isLost(err) {
		return key, err
	}
	key = rand.Text() + rand.Text()
	return key, s.keychainSet(sealingKey, key)
}

func isLost(err error) bool { return errors.Is(err, ErrNotFound) || errors.Is(err, ErrUnreadable) }

func newBox(key string) (cipher.AEAD, error) {
	sum := sha256.Sum256([]byte(key))
	block, err := aes.NewCipher(sum[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
