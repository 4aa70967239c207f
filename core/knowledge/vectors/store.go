package vectors

import (
	"context"
	"database/sql"
	"errors"
	"os"

	"syrup/core/files"
	"syrup/core/sqlitefile"
)

// schemaVersion changes with the schema and with the encoding of its blobs.
const schemaVersion = 1

// The table model has one row while embedding is on. A vector's id is a hash of its text. pages.chunks has a record
// for each chunk of a page whose vectors are all stored; layout holds what those records were computed with.
const schema = `
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS model (
	name TEXT NOT NULL, url TEXT NOT NULL, uses_api_key INTEGER NOT NULL, fingerprint BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, components BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS pages (key INTEGER PRIMARY KEY, chunks BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS layout (generation INTEGER NOT NULL, centroid BLOB NOT NULL)`

var (
	// ErrDisabled means that the user has not turned embedding on.
	ErrDisabled = errors.New("no vectors are stored")
	// ErrLocked means that another process is changing the vectors.
	ErrLocked = errors.New("Another process is embedding the documentation. Wait for it, or cancel it.")
)

// Store is the file of vectors. It is safe for concurrent use, and sees what other processes change.
type Store struct {
	file sqlitefile.Derived
	// table is guarded by file.Read.
	table   *table
	queries queryClient
}

// Open touches no file.
func Open(path string) *Store {
	return &Store{file: sqlitefile.Derived{Path: path, Version: schemaVersion, Schema: schema}}
}

// Close releases the file. A later call opens it again.
func (s *Store) Close() error { return s.file.Close() }

// read runs work on a snapshot that has a model. It fails with ErrDisabled or sqlitefile.ErrUnusable.
func (s *Store) read(work func(*sql.Tx, Model) error) error {
	err := s.file.Read(func(tx *sql.Tx) error {
		var model Model
		var fingerprint []byte
		row := tx.QueryRow("SELECT name, url, uses_api_key, fingerprint FROM model")
		err := row.Scan(&model.Name, &model.URL, &model.usesAPIKey, &fingerprint)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrDisabled
		} else if err != nil {
			return err
		}
		if model.fingerprint, err = dequantize(fingerprint); err != nil {
			return sqlitefile.ErrUnusable
		}
		return work(tx, model)
	})
	if errors.Is(err, sqlitefile.ErrEmpty) {
		return ErrDisabled
	}
	return err
}

func (s *Store) readModel() (model Model, err error) {
	err = s.read(func(_ *sql.Tx, stored Model) error {
		model = stored
		return nil
	})
	return model, err
}

// Status describes the stored vectors.
type Status struct {
	Model Model
	// PageKeys has the pages whose vectors are all stored.
	PageKeys  map[int64]bool
	FileBytes int64
}

// ReadStatus fails with ErrDisabled or sqlitefile.ErrUnusable.
func (s *Store) ReadStatus() (status Status, err error) {
	err = s.read(func(tx *sql.Tx, model Model) error {
		info, err := os.Stat(s.file.Path)
		if err != nil {
			return err
		}
		status = Status{Model: model, FileBytes: info.Size()}
		status.PageKeys, err = readIDs(tx, "SELECT key FROM pages")
		return err
	})
	return status, err
}

func readIDs(tx *sql.Tx, query string) (map[int64]bool, error) {
	ids := map[int64]bool{}
	return ids, sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
		var id int64
		err := row.Scan(&id)
		ids[id] = true
		return err
	}, query)
}

// lock excludes other writers. It does not wait, since embedding can take an hour.
func (s *Store) lock() (unlock func(), err error) {
	unlock, err = files.TryLock(s.file.Path)
	if err == nil && unlock == nil {
		return nil, ErrLocked
	}
	return unlock, err
}

// Clear deletes all vectors, which turns embedding off.
func (s *Store) Clear(ctx context.Context) error {
	if _, err := s.readModel(); errors.Is(err, ErrDisabled) {
		return nil
	}
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	// The file stays, since Windows cannot delete it while a server has it open.
	err = s.file.Write(func(db *sql.DB) error { return sqlitefile.Transact(ctx, db, deleteAll) })
	if errors.Is(err, sqlitefile.ErrUnusable) {
		return sqlitefile.Remove(s.file.Path)
	}
	return err
}

func deleteAll(tx *sql.Tx) error {
	_, err := tx.Exec("DELETE FROM model; DELETE FROM vectors; DELETE FROM pages; DELETE FROM layout")
	return err
}
