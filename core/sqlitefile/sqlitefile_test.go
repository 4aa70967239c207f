package sqlitefile_test

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"syrup/core/sqlitefile"
)

func newCounter(path string, version int) *sqlitefile.Derived {
	const schema = "CREATE TABLE counter (value); INSERT INTO counter VALUES (0)"
	return &sqlitefile.Derived{Path: path, Version: version, Schema: schema}
}

func incrementCounter(t *testing.T, counter *sqlitefile.Derived, result error) {
	t.Helper()
	err := counter.Write(func(db *sql.DB) error {
		return sqlitefile.Transact(t.Context(), db, func(tx *sql.Tx) error {
			_, err := tx.Exec("UPDATE counter SET value = value + 1")
			return errors.Join(err, result)
		})
	})
	if !errors.Is(err, result) {
		t.Fatalf("Write returned %v, expected %v", err, result)
	}
}

func assertCounter(t *testing.T, counter *sqlitefile.Derived, expected int, expectedError error) {
	t.Helper()
	var value int
	err := counter.Read(func(tx *sql.Tx) error { return tx.QueryRow("SELECT value FROM counter").Scan(&value) })
	if value != expected || !errors.Is(err, expectedError) {
		t.Errorf("Read returned %d, %v; expected %d, %v", value, err, expected, expectedError)
	}
}

func TestReaderSeesCommittedWritesOnly(t *testing.T) {
	// These characters have a meaning in a URI.
	counter := newCounter(filepath.Join(t.TempDir(), "100% ü #1.db"), 1)
	defer counter.Close()
	assertCounter(t, counter, 0, sqlitefile.ErrEmpty)
	incrementCounter(t, counter, nil)
	assertCounter(t, counter, 1, nil)
	incrementCounter(t, counter, errors.New("rollback"))
	incrementCounter(t, counter, nil)
	assertCounter(t, counter, 2, nil)

	if runtime.GOOS == "windows" {
		return // Windows has no file modes, and cannot delete an open file.
	}
	if info, err := os.Stat(counter.Path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("Stat returned %v, %v; expected mode 0600", info, err)
	}
	if err := sqlitefile.Remove(counter.Path); err != nil {
		t.Fatal(err)
	}
	incrementCounter(t, counter, nil)
	assertCounter(t, counter, 1, nil)
}

func TestOtherVersionAndCorruptFileAreUnusable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "counter.db")
	incrementCounter(t, newCounter(path, 2), nil)
	assertCounter(t, newCounter(path, 1), 0, sqlitefile.ErrUnusable)
	if err := os.WriteFile(path, []byte("This is not a database."), 0o600); err != nil {
		t.Fatal(err)
	}
	assertCounter(t, newCounter(path, 2), 0, sqlitefile.ErrUnusable)
}
