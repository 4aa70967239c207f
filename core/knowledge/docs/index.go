// Package docs keeps libraries of documentation on this computer: it downloads, indexes, searches and reads them.
package docs

import (
	"database/sql"
	"errors"
	"path/filepath"

	"syrup/core/knowledge/vectors"
	"syrup/core/sqlitefile"
)

// indexVersion changes with the schema, and with the way that text becomes terms.
const indexVersion = 1

// FTS5 holds the postings and rank.go scores them, since bm25() knows neither synonyms nor pages.
// A passage's id is its page's id, shifted by passageBits, plus its index in the page.
const schema = `
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS state (generation INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS pages (
	id INTEGER PRIMARY KEY AUTOINCREMENT, library TEXT NOT NULL, path TEXT NOT NULL, hash BLOB NOT NULL,
	title TEXT NOT NULL, url TEXT NOT NULL, size INTEGER NOT NULL, weight REAL NOT NULL, lengths BLOB NOT NULL,
	UNIQUE (library, path));
CREATE TABLE IF NOT EXISTS passages (
	id INTEGER PRIMARY KEY, level INTEGER NOT NULL, heading TEXT NOT NULL, anchor TEXT NOT NULL,
	fragment TEXT NOT NULL, text TEXT NOT NULL);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
	bag, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '_'");
CREATE VIRTUAL TABLE IF NOT EXISTS postings USING fts5vocab(terms, instance);
INSERT INTO terms (terms, rank) VALUES ('hashsize', 16000000);
INSERT INTO state SELECT 0 WHERE NOT EXISTS (SELECT * FROM state)`

const passageBits = 24

var (
	// ErrNoLibraries is the error of a search or fetch while the index is empty.
	ErrNoLibraries = errors.New("No documentation is installed. " +
		"The user must pick libraries under Sources in the Syrup app, or run `syrup-mcp docs sync`.")
	errDamaged = errors.New("The documentation index is damaged or of another version. " +
		"The user must run `syrup-mcp docs sync`, which rebuilds it.")
)

// Index is the user's libraries. It is safe for concurrent use, and sees what other processes change.
type Index struct {
	dir     string
	file    sqlitefile.Derived
	vectors *vectors.Store
	// ranker is guarded by file.Read.
	ranker *ranker
}

// Open touches no file.
func Open(dataDir string) *Index {
	dir := filepath.Join(dataDir, "docs")
	return &Index{
		dir:     dir,
		file:    sqlitefile.Derived{Path: filepath.Join(dir, "index.db"), Version: indexVersion, Schema: schema},
		vectors: vectors.Open(filepath.Join(dir, "vectors.db")),
	}
}

// Close releases the files. A later call opens them again.
func (x *Index) Close() error { return errors.Join(x.file.Close(), x.vectors.Close()) }

// read runs query on one snapshot of the index.
func (x *Index) read(query func(*sql.Tx) error) error { return translateError(x.file.Read(query)) }

// readRanked is read, with a ranker that matches the snapshot.
func (x *Index) readRanked(query func(*sql.Tx, *ranker) error) error {
	return x.read(func(tx *sql.Tx) error {
		var generation int64
		if err := tx.QueryRow("SELECT generation FROM state").Scan(&generation); err != nil {
			return err
		}
		if x.ranker == nil || x.ranker.generation != generation {
			loaded, err := loadSnapshot(tx, generation)
			if err != nil {
				return err
			}
			x.ranker = newRanker(loaded)
		}
		if len(x.ranker.pages) == 0 {
			return ErrNoLibraries
		}
		return query(tx, x.ranker)
	})
}

// translateError replaces the errors of the index file with ones that name the fix.
func translateError(err error) error {
	switch {
	case errors.Is(err, sqlitefile.ErrEmpty):
		return ErrNoLibraries
	case errors.Is(err, sqlitefile.ErrUnusable):
		return errDamaged
	}
	return err
}
