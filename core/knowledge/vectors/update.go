package vectors

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"

	"syrup/core/meter"
	"syrup/core/modelserver"
	"syrup/core/sqlitefile"
)

// batchSize is the number of chunks in one request and one transaction, and so the most that a cancellation loses.
const batchSize = 32

// Page is the text to embed for one page.
type Page struct {
	// Key changes whenever the page does.
	Key    int64
	Chunks []Chunk
}

// Chunk is the text behind one vector.
type Chunk struct {
	// Passage is the index, within the page, of the passage that the text comes from.
	Passage int
	Text    string
}

// ComputeKey hashes data to 63 bits.
func ComputeKey(data string) int64 {
	digest := sha256.Sum256([]byte(data))
	return int64(binary.BigEndian.Uint64(digest[:]) >> 1)
}

// Selection is the user's choice of a server and a model. An empty field keeps the earlier choice, if there is one.
type Selection struct {
	// Options has the saved URL, which applies if URL is empty and no vectors are stored.
	Options    modelserver.Options
	URL, Model string
}

// Enable embeds the pages with the selected model, and returns the number of vectors added. Vectors of another model
// are replaced, once the selected one has answered.
func (s *Store) Enable(ctx context.Context, selection Selection, pages []Page) (addedCount int, err error) {
	unlock, err := s.lock()
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := s.file.Check(ctx); errors.Is(err, sqlitefile.ErrUnusable) {
		if err := sqlitefile.Remove(s.file.Path); err != nil {
			return 0, err
		}
	}
	stored, err := s.readModel()
	if err != nil && !errors.Is(err, ErrDisabled) {
		return 0, err
	}
	e, err := selection.connect(ctx, stored)
	if err != nil {
		return 0, err
	}
	err = s.file.Write(func(db *sql.DB) error {
		err := sqlitefile.Transact(ctx, db, func(tx *sql.Tx) error { return saveModel(tx, e.model, stored) })
		if err == nil {
			addedCount, err = updatePages(ctx, db, e.model, pages, func() (*embedder, error) { return e, nil })
		}
		return err
	})
	return addedCount, err
}

// connect returns an embedder that has its fingerprint.
func (selection Selection) connect(ctx context.Context, stored Model) (*embedder, error) {
	options := selection.Options
	if selection.URL != "" {
		options.URL = selection.URL
	} else if stored.URL != "" {
		options = stored.applyTo(options)
	}
	e, err := connect(ctx, options, cmp.Or(selection.Model, stored.Name))
	if err != nil {
		return nil, err
	}
	if selection.URL == "" && stored.URL != "" {
		e.model.usesAPIKey = stored.usesAPIKey
	}
	_, err = e.embed(ctx, "")
	return e, err
}

func saveModel(tx *sql.Tx, model, stored Model) error {
	if model.Name != stored.Name || !stored.matchesFingerprint(model.fingerprint) {
		if err := deleteAll(tx); err != nil {
			return err
		}
	}
	const replace = "REPLACE INTO model (rowid, name, url, uses_api_key, fingerprint) VALUES (1, ?, ?, ?, ?)"
	_, err := tx.Exec(replace, model.Name, model.URL, model.usesAPIKey, model.fingerprint.quantize())
	return err
}

// Refresh embeds the chunks that have no vector with the stored model, and deletes the vectors that no page uses. It
// sends no request if none is missing. It fails with ErrDisabled before it calls readPages.
func (s *Store) Refresh(
	ctx context.Context, options modelserver.Options, readPages func() ([]Page, error),
) (addedCount int, err error) {
	if _, err := s.readModel(); err != nil {
		return 0, err
	}
	unlock, err := s.lock()
	if err != nil {
		return 0, err
	}
	defer unlock()
	stored, err := s.readModel()
	if err != nil {
		return 0, err
	}
	pages, err := readPages()
	if err != nil {
		return 0, err
	}
	err = s.file.Write(func(db *sql.DB) (err error) {
		addedCount, err = updatePages(ctx, db, stored, pages, func() (*embedder, error) {
			return reconnect(ctx, options, stored)
		})
		return err
	})
	return addedCount, err
}

// updatePages publishes the pages that are complete, even if it is cancelled or the server fails.
func updatePages(
	ctx context.Context, db *sql.DB, model Model, pages []Page, getEmbedder func() (*embedder, error),
) (addedCount int, err error) {
	var missing []string
	var totalCount int
	err = sqlitefile.Transact(ctx, db, func(tx *sql.Tx) error {
		storedIDs, err := readIDs(tx, "SELECT id FROM vectors")
		missing, totalCount = findMissingTexts(pages, storedIDs)
		return err
	})
	if err != nil {
		return 0, err
	}
	if len(missing) > 0 {
		var e *embedder
		if e, err = getEmbedder(); err == nil {
			addedCount, err = addVectors(ctx, db, e, missing, totalCount)
		}
	}
	publishError := sqlitefile.Transact(context.WithoutCancel(ctx), db, func(tx *sql.Tx) error {
		return publishPages(tx, pages, len(model.fingerprint))
	})
	return addedCount, cmp.Or(err, publishError)
}

// findMissingTexts returns the distinct texts that have no vector, and the number of all distinct texts.
func findMissingTexts(pages []Page, storedIDs map[int64]bool) (missing []string, totalCount int) {
	seen := map[int64]bool{}
	for _, page := range pages {
		for _, chunk := range page.Chunks {
			id := ComputeKey(chunk.Text)
			if !seen[id] && !storedIDs[id] {
				missing = append(missing, chunk.Text)
			}
			seen[id] = true
		}
	}
	return missing, len(seen)
}

func addVectors(ctx context.Context, db *sql.DB, e *embedder, texts []string, totalCount int) (int, error) {
	addedCount := 0
	reportProgress := func() {
		meter.From(ctx).Progress("Embedding", int64(totalCount-len(texts)+addedCount), int64(totalCount))
	}
	reportProgress()
	for batch := range slices.Chunk(texts, batchSize) {
		vectors, err := e.embedDocuments(ctx, batch)
		if err != nil {
			return addedCount, err
		}
		err = sqlitefile.Transact(context.WithoutCancel(ctx), db, func(tx *sql.Tx) error {
			for i, text := range batch {
				if _, err := tx.Exec("INSERT INTO vectors VALUES (?, ?)", ComputeKey(text), vectors[i].quantize()); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return addedCount, err
		}
		addedCount += len(batch)
		reportProgress()
	}
	return addedCount, nil
}
