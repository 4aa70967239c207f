package vectors

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"syrup/core/knowledge"
	"syrup/core/modelserver"
	"syrup/core/sqlitefile"
)

const (
	// queryTimeout is how long a search waits for the vector of its query.
	queryTimeout = 2500 * time.Millisecond
	// modelLoadTimeout is how long the request continues after that. Ollama stops loading a model when its client
	// disconnects, so a model that loads slowly would never become available.
	modelLoadTimeout = time.Minute
	maxQueryBytes    = 500
	// rescoredChunkCount is the number of a page's chunks whose vectors are read.
	rescoredChunkCount = 3
)

// ErrTimeout means that the model server did not embed the query within queryTimeout.
var ErrTimeout = errors.New("the model server did not respond in time")

// Query is the vector of a search's text.
type Query struct {
	model  Model
	vector vector
}

// queryClient keeps the connection of the previous search.
type queryClient struct {
	cached atomic.Pointer[cachedEmbedder]
}

type cachedEmbedder struct {
	// key describes the options and the model that the embedder was created for.
	key string
	*embedder
}

// EmbedQuery computes the vector of text with the stored model. It fails with ErrDisabled without sending a request.
func (s *Store) EmbedQuery(ctx context.Context, options modelserver.Options, text string) (Query, error) {
	model, err := s.readModel()
	if err != nil {
		return Query{}, err
	}
	query := Query{model: model}
	done := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), modelLoadTimeout)
		defer cancel()
		var err error
		query.vector, err = s.queries.embed(ctx, options, model, truncate(text, maxQueryBytes))
		done <- err
	}()
	select {
	case err := <-done:
		return query, err
	case <-time.After(queryTimeout):
		return Query{}, ErrTimeout
	case <-ctx.Done():
		return Query{}, ctx.Err()
	}
}

func (c *queryClient) embed(
	ctx context.Context, options modelserver.Options, model Model, text string,
) (vector, error) {
	key := fmt.Sprint(options, model)
	prefix, _ := model.getPrefixes()
	if cached := c.cached.Load(); cached != nil && cached.key == key {
		// After a failure the models are listed again, which tells a stopped server from a missing model.
		if vectors, err := cached.embed(ctx, prefix, text); err == nil {
			return vectors[0], nil
		}
	}
	e, err := reconnect(ctx, options, model)
	if err != nil {
		return nil, err
	}
	c.cached.Store(&cachedEmbedder{key, e})
	vectors, err := e.embed(ctx, prefix, text)
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Match is the chunk of a page that is nearest to a query.
type Match struct {
	PageKey int64
	Passage int
	// Similarity is the cosine of the two vectors after the centroid is subtracted from both. That puts unrelated
	// texts near 0 with any model.
	Similarity float64
	ChunkCount int
}

// Filter selects the pages of a search.
type Filter struct {
	// Includes reports whether a page takes part.
	Includes func(pageKey int64) bool
	// Required has the pages whose match is returned however distant it is.
	Required map[int64]bool
	// NearestCount is the number of pages to return for their similarity.
	NearestCount int
}

// FindNearest returns the matches of the required pages that have vectors, and of the approximately nearest pages, in
// no particular order. pageCount is the number of included pages that have vectors.
func (s *Store) FindNearest(query Query, filter Filter) (matches []Match, pageCount int, err error) {
	err = s.read(func(tx *sql.Tx, model Model) (err error) {
		if !model.matchesFingerprint(query.model.fingerprint) {
			return ErrOtherModel
		}
		if s.table, err = loadTable(tx, s.table, len(query.vector)); err != nil {
			return err
		}
		readVector, err := tx.Prepare("SELECT components FROM vectors WHERE id = ?")
		if err != nil {
			return err
		}
		defer readVector.Close()
		centered := query.vector.subtract(s.table.centroid)
		scan := scanner{table: s.table, query: centered, estimator: newEstimator(centered), readVector: readVector}
		var selected []int
		selected, pageCount = scan.selectPages(filter)
		for _, index := range selected {
			match, err := scan.rescorePage(s.table.pages[index])
			if err != nil {
				return err
			}
			matches = append(matches, match)
		}
		return nil
	})
	return matches, pageCount, err
}

// scanner compares the chunks of a table with one query.
type scanner struct {
	table      *table
	query      vector
	estimator  estimator
	readVector *sql.Stmt
}

// selectPages returns indexes into table.pages.
func (s scanner) selectPages(filter Filter) (selected []int, pageCount int) {
	var nearest, chunks []knowledge.Scored
	for index, page := range s.table.pages {
		if !filter.Includes(page.key) {
			continue
		}
		pageCount++
		chunks = s.estimateBestChunks(page, chunks[:0], 1)
		if len(chunks) == 0 {
			continue
		}
		if filter.Required[page.key] {
			selected = append(selected, index)
		}
		nearest = knowledge.InsertBest(nearest, knowledge.Scored{Index: index, Score: chunks[0].Score}, filter.NearestCount)
	}
	for _, page := range nearest {
		if !slices.Contains(selected, page.Index) {
			selected = append(selected, page.Index)
		}
	}
	return selected, pageCount
}

// estimateBestChunks appends to an empty list. The indexes are offsets into page.records.
func (s scanner) estimateBestChunks(page pageRecords, best []knowledge.Scored, count int) []knowledge.Scored {
	for offset := 0; offset < len(page.records); offset += getRecordSize(len(s.query)) {
		score := float64(s.estimator.estimate(page.records[offset+signatureOffset:]))
		if len(best) < count || score > best[count-1].Score {
			best = knowledge.InsertBest(best, knowledge.Scored{Index: offset, Score: score}, count)
		}
	}
	return best
}

func (s scanner) rescorePage(page pageRecords) (Match, error) {
	match := Match{PageKey: page.key, Similarity: -1, ChunkCount: len(page.records) / getRecordSize(len(s.query))}
	for _, chunk := range s.estimateBestChunks(page, nil, rescoredChunkCount) {
		record := page.records[chunk.Index:]
		var components []byte
		err := s.readVector.QueryRow(int64(binary.LittleEndian.Uint64(record))).Scan(&components)
		if errors.Is(err, sql.ErrNoRows) {
			return match, sqlitefile.ErrUnusable
		} else if err != nil {
			return match, err
		}
		stored, err := decodeVector(components, len(s.query))
		if err != nil {
			return match, err
		}
		centered := stored.subtract(s.table.centroid)
		similarity := centered.dot(s.query) / math.Sqrt(centered.dot(centered)*s.query.dot(s.query))
		if similarity > match.Similarity {
			match.Similarity = similarity
			match.Passage = int(binary.LittleEndian.Uint32(record[passageOffset:]))
		}
	}
	return match, nil
}
