package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"
)

const derivedBusyTimeout = 5 * time.Second

var (
	// ErrEmpty means that the file does not exist or has no schema yet.
	ErrEmpty = errors.New("the database has not been created")
	// ErrUnusable means that the file is corrupt or has another schema version, and must be rebuilt.
	ErrUnusable = errors.New("the database is corrupt or has another schema version")
)

// Derived is a database that can be rebuilt from other data, such as a search index. One process writes it, or
// replaces the file, while others read. It is safe for concurrent use.
type Derived struct {
	Path string
	// Version is stored as user_version.
	Version int
	// Schema creates the tables. It may start with the pragmas that only an empty file accepts, such as page_size.
	Schema string

	mu       sync.Mutex
	reader   *sql.DB
	fileInfo fs.FileInfo
}

// Read runs work on one snapshot of the database. Calls are serialised, and share a connection that stays open.
func (d *Derived) Read(work func(*sql.Tx) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.connectReader()
	if err == nil {
		err = readSnapshot(d.reader, work)
	}
	if err = classifyError(err); errors.Is(err, ErrUnusable) {
		_ = d.closeReader() // Windows cannot replace a file that is open.
	}
	return err
}

func readSnapshot(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(context.Background(), &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return work(tx)
}

func (d *Derived) connectReader() error {
	info, err := os.Stat(d.Path)
	if err != nil || !os.SameFile(info, d.fileInfo) {
		_ = d.closeReader() // The file was replaced.
	}
	if errors.Is(err, fs.ErrNotExist) {
		return ErrEmpty
	}
	if err == nil && d.reader == nil {
		// A reader leaves caching to the operating system.
		d.reader, err = d.connect(Options{Pragmas: []string{"cache_size(16)"}})
		d.fileInfo = info
	}
	return err
}

// Write runs work on a connection of its own, after creating the file and its schema if necessary.
// The caller excludes other writers.
func (d *Derived) Write(work func(*sql.DB) error) error {
	db, err := d.connect(Options{Create: true})
	if err != nil {
		return classifyError(err)
	}
	defer db.Close()
	// While a reader has the file open, closing would leave a journal as large as the data written.
	defer func() { _, _ = db.Exec("PRAGMA wal_checkpoint(TRUNCATE)") }()
	return classifyError(work(db))
}

func (d *Derived) connect(options Options) (*sql.DB, error) {
	options.BusyTimeout = derivedBusyTimeout
	db, err := Open(d.Path, options)
	if err != nil {
		return nil, err
	}
	var version int
	err = db.QueryRow("PRAGMA user_version").Scan(&version)
	switch {
	case err != nil || version == d.Version:
	case version != 0:
		err = ErrUnusable
	case options.Create:
		_, err = db.Exec(fmt.Sprintf("%s; PRAGMA journal_mode = WAL; PRAGMA user_version = %d", d.Schema, d.Version))
	default:
		err = ErrEmpty
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Check reads the whole file, and returns ErrUnusable if it is corrupt.
func (d *Derived) Check(ctx context.Context) error {
	return d.Read(func(tx *sql.Tx) error {
		var result string
		if err := tx.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&result); err != nil {
			return err
		}
		if result != "ok" {
			return ErrUnusable
		}
		return nil
	})
}

// Close closes the reader's connection. A later Read opens it again.
func (d *Derived) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.closeReader()
}

func (d *Derived) closeReader() error {
	if d.reader == nil {
		return nil
	}
	err := d.reader.Close()
	d.reader = nil
	return err
}

func classifyError(err error) error {
	if IsCorrupt(err) {
		return ErrUnusable
	}
	return err
}
