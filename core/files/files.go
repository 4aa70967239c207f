// Package files reads, writes and locks the small files that the app and every core share.
package files

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes     = 1 << 20
	lockPollInterval = 5 * time.Millisecond
)

// ErrNewerFormat ends the error about stored data that this Syrup must neither read nor replace.
var ErrNewerFormat = errors.New("was saved by a newer Syrup, and is left as it is. The user must update Syrup.")

// ReadError is a file that could not be opened or read.
type ReadError struct {
	Path string
	Err  error
}

func (e *ReadError) Error() string {
	return fmt.Sprintf("%s cannot be read (%v). Check the path and the file's permissions.", e.Path, findRootCause(e.Err))
}

func (e *ReadError) Unwrap() error { return e.Err }

// WriteError is a file that could not be saved. The file is unchanged.
type WriteError struct {
	Path string
	Err  error
}

func (e *WriteError) Error() string {
	return fmt.Sprintf(
		"%s cannot be saved (%v), and is as it was. Check the free disk space and the folder's permissions.",
		e.Path,
		findRootCause(e.Err),
	)
}

func (e *WriteError) Unwrap() error { return e.Err }

// findRootCause drops the wrappers that repeat a path.
func findRootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// CheckVersion refuses JSON whose version is above supported. It reads no other member, since those may have changed.
func CheckVersion(path string, data []byte, supported int) error {
	var header struct {
		Version int `json:"version,case:ignore"`
	}
	if json.Unmarshal(data, &header) == nil && header.Version > supported {
		return fmt.Errorf("%s %w", path, ErrNewerFormat)
	}
	return nil
}

// Read reads a file of up to 1 MB, which an editor may have saved with a byte-order mark or as UTF-16.
func Read(path string) ([]byte, error) { return ReadLimit(path, maxFileBytes) }

// ReadLimit is Read with a limit of maxBytes.
func ReadLimit(path string, maxBytes int) ([]byte, error) {
	var file *os.File
	err := retryFileOperation(func() (err error) {
		file, err = os.Open(path)
		return err
	})
	if err != nil {
		return nil, &ReadError{path, err}
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if err != nil {
		return nil, &ReadError{path, err}
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s is larger than %d MB, so it is not the file that Syrup needs.", path, maxBytes>>20)
	}
	return DecodeText(data)
}

// DecodeText drops a byte-order mark, and turns UTF-16 into UTF-8.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Write saves a file atomically, through any symbolic link. A new file is readable by its owner only.
func Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return &WriteError{path, err}
	}
	if err := retryFileOperation(func() error { return atomic.WriteFile(path, bytes.NewReader(data)) }); err != nil {
		return &WriteError{path, err}
	}
	return nil
}

// Remove deletes a file, if it exists.
func Remove(path string) error {
	if err := retryFileOperation(func() error { return os.Remove(path) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// retryFileOperation retries for two seconds on Windows, which neither replaces a file
// that another core or a virus scanner has open, nor opens one that is being replaced.
func retryFileOperation(operation func() error) error {
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		err := operation()
		if err == nil || runtime.GOOS != "windows" || errors.Is(err, fs.ErrNotExist) || time.Now().After(deadline) {
			return err
		}
	}
}

// Lock waits until no other goroutine or process holds the lock that belongs to path. A process's exit releases it.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	return PollLock(ctx, func() (func(), error) { return TryLock(path) })
}

// PollLock calls tryLock until it returns an unlock function or an error.
func PollLock(ctx context.Context, tryLock func() (unlock func(), err error)) (unlock func(), err error) {
	for {
		if unlock, err := tryLock(); unlock != nil || err != nil {
			return unlock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPollInterval):
		}
	}
}

// TryLock is Lock without waiting: unlock is nil if the lock is held.
func TryLock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, &WriteError{path, err}
	}
	lock := flock.New(path + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, &WriteError{path, err}
	}
	if !locked {
		return nil, nil
	}
	return func() { _ = lock.Close() }, nil
}
