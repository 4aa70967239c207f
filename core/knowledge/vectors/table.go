package vectors

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"

	"syrup/core/sqlitefile"
)

// A chunk's record is the id of its vector, the index of its passage, and its signature.
const (
	passageOffset   = 8
	signatureOffset = 12
)

// table is one generation of the published pages, in memory.
type table struct {
	generation int64
	centroid   vector
	pages      []pageRecords
}

type pageRecords struct {
	key     int64
	records []byte
}

func getRecordSize(dimensions int) int { return signatureOffset + getSignatureSize(dimensions) }

// loadTable returns current if it is still the published generation.
func loadTable(tx *sql.Tx, current *table, dimensions int) (*table, error) {
	loaded := &table{centroid: make(vector, dimensions)}
	var centroid []byte
	err := tx.QueryRow("SELECT generation, centroid FROM layout").Scan(&loaded.generation, &centroid)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return loaded, nil
	case err != nil:
		return nil, err
	case current != nil && current.generation == loaded.generation:
		return current, nil
	}
	if _, err := binary.Decode(centroid, binary.LittleEndian, []float32(loaded.centroid)); err != nil {
		return nil, sqlitefile.ErrUnusable
	}
	err = sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
		var page pageRecords
		if err := row.Scan(&page.key, &page.records); err != nil {
			return err
		}
		if len(page.records)%getRecordSize(dimensions) != 0 {
			return sqlitefile.ErrUnusable
		}
		loaded.pages = append(loaded.pages, page)
		return nil
	}, "SELECT key, chunks FROM pages")
	if err != nil {
		return nil, err
	}
	return loaded, nil
}

// publishPages makes the pages whose vectors are all stored searchable, and deletes all other pages and unused vectors.
func publishPages(tx *sql.Tx, pages []Page, dimensions int) error {
	if err := deleteUnusedVectors(tx, pages); err != nil {
		return err
	}
	centroid, err := computeCentroid(tx, dimensions)
	if err != nil {
		return err
	}
	signatures := map[int64][]byte{}
	err = scanVectors(tx, dimensions, func(id int64, v vector) { signatures[id] = v.computeSignature(centroid) })
	if err != nil {
		return err
	}
	encodedCentroid, err := binary.Append(nil, binary.LittleEndian, []float32(centroid))
	if err != nil {
		return err
	}
	const reset = "DELETE FROM pages; DELETE FROM layout; INSERT INTO layout VALUES (random(), ?)"
	if _, err := tx.Exec(reset, encodedCentroid); err != nil {
		return err
	}
	insert, err := tx.Prepare("REPLACE INTO pages VALUES (?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, page := range pages {
		if records, isComplete := encodeRecords(page, signatures); isComplete {
			if _, err := insert.Exec(page.Key, records); err != nil {
				return err
			}
		}
	}
	return nil
}

func encodeRecords(page Page, signatures map[int64][]byte) (records []byte, isComplete bool) {
	records = []byte{}
	for _, chunk := range page.Chunks {
		id := ComputeKey(chunk.Text)
		signature, found := signatures[id]
		if !found {
			return nil, false
		}
		records = binary.LittleEndian.AppendUint64(records, uint64(id))
		records = binary.LittleEndian.AppendUint32(records, uint32(chunk.Passage))
		records = append(records, signature...)
	}
	return slices.Clip(records), true
}

func deleteUnusedVectors(tx *sql.Tx, pages []Page) error {
	unused, err := readIDs(tx, "SELECT id FROM vectors")
	if err != nil {
		return err
	}
	for _, page := range pages {
		for _, chunk := range page.Chunks {
			delete(unused, ComputeKey(chunk.Text))
		}
	}
	for id := range unused {
		if _, err := tx.Exec("DELETE FROM vectors WHERE id = ?", id); err != nil {
			return err
		}
	}
	return nil
}

// computeCentroid returns the mean of the vectors and the origin. The origin keeps a sole vector apart from the mean.
func computeCentroid(tx *sql.Tx, dimensions int) (vector, error) {
	centroid, count := make(vector, dimensions), 1
	err := scanVectors(tx, dimensions, func(_ int64, v vector) {
		count++
		for i, value := range v {
			centroid[i] += (value - centroid[i]) / float32(count)
		}
	})
	return centroid, err
}

func scanVectors(tx *sql.Tx, dimensions int, visit func(id int64, v vector)) error {
	return sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
		var id int64
		var components sql.RawBytes
		if err := row.Scan(&id, &components); err != nil {
			return err
		}
		v, err := decodeVector(components, dimensions)
		if err == nil {
			visit(id, v)
		}
		return err
	}, "SELECT id, components FROM vectors")
}

func decodeVector(components []byte, dimensions int) (vector, error) {
	v, err := dequantize(components)
	if err != nil || len(v) != dimensions {
		return nil, sqlitefile.ErrUnusable
	}
	return v, nil
}
