// Package sqlitefile opens SQLite files that several processes share.
package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Options configure a connection.
type Options struct {
	// Create creates the file, readable by its owner only, if it does not exist.
	Create bool
	// BusyTimeout is how long one statement waits for a lock that another process holds.
	BusyTimeout time.Duration
	// Pragmas are set on connecting, and have the form "journal_mode(WAL)".
	Pragmas []string
}

// Open returns a database with one connection. A transaction takes the write lock when it begins, unless it is
// read-only: SQLite ignores the busy timeout when a transaction upgrades its lock.
func Open(path string, options Options) (*sql.DB, error) {
	if options.Create {
		if err := createFile(path); err != nil {
			return nil, err
		}
	}
	pragmas := []string{fmt.Sprintf("busy_timeout(%d)", options.BusyTimeout.Milliseconds()), "synchronous(NORMAL)"}
	parameters := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": append(pragmas, options.Pragmas...)}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: parameters.Encode(),
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// createFile sets the mode, which SQLite would leave world-readable. The journal files inherit it.
func createFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	// A new database must not replay the journal of one that was deleted. Windows refuses while that is still open.
	_ = removeFiles(path+"-wal", path+"-shm")
	return file.Close()
}

// Remove deletes a database and its journal files, if they exist.
func Remove(path string) error { return removeFiles(path+"-wal", path+"-shm", path) }

func removeFiles(paths ...string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// IsCorrupt reports whether err is SQLite's report of a damaged file, or of a file that is not a database.
func IsCorrupt(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return false
	}
	const primaryCodeMask = 0xff
	code := failure.Code() & primaryCodeMask
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// Transact runs work in a write transaction, which it commits unless work fails.
func Transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // The error of work is the cause.
		return err
	}
	return tx.Commit()
}

// ScanRows runs query and calls scan for each row.
func ScanRows(tx *sql.Tx, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
