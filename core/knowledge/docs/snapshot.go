package docs

import (
	"database/sql"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"syrup/core/knowledge/terms"
	"syrup/core/knowledge/vectors"
	"syrup/core/sqlitefile"
)

// maxCachedPostings bounds the postings that stay in memory between searches, at 12 bytes each.
const maxCachedPostings = 100_000

// snapshot is what scoring needs of one generation of the index: a few bytes a passage.
type snapshot struct {
	generation int64
	libraries  []library
	pages      []pageStats
	pageByID   map[int64]int32
	pageByKey  map[int64]int32
	// lengths has the number of terms in each passage, page after page.
	lengths               []uint16
	meanPassage, meanPage float64
	hasGermanPages        bool

	// cachedPostings has the postings of recent terms, since the questions of one conversation share their commonest
	// words.
	cachedPostings map[string][]posting
	cachedCount    int
}

type pageStats struct {
	id int64
	// key identifies the page's content in the vector store, and survives a rebuild of the index.
	key     int64
	library int
	weight  float64
	// The page's passages are lengths[first:end].
	first, end int
	length     float64
	isGerman   bool
}

// posting is one passage's use of a term. page and passage index the snapshot's tables.
type posting struct {
	page, passage int32
	occurrence
}

func loadSnapshot(tx *sql.Tx, generation int64) (*snapshot, error) {
	s := &snapshot{
		generation:     generation,
		pageByID:       map[int64]int32{},
		pageByKey:      map[int64]int32{},
		cachedPostings: map[string][]posting{},
	}
	total := 0.0
	err := sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
		var name string
		var hash, lengths sql.RawBytes
		p := pageStats{first: len(s.lengths)}
		if err := row.Scan(&p.id, &name, &hash, &p.weight, &lengths); err != nil {
			return err
		}
		if p.library = s.findLibraryIndex(name); p.library < 0 {
			p.library, s.libraries = len(s.libraries), append(s.libraries, getLibrary(name))
		}
		for ; len(lengths) >= 2; lengths = lengths[2:] {
			length := binary.BigEndian.Uint16(lengths)
			s.lengths, p.length = append(s.lengths, length), p.length+float64(length)
		}
		p.end, total = len(s.lengths), total+p.length
		s.pageByID[p.id] = int32(len(s.pages))
		p.key = vectors.ComputeKey(name + "/" + string(hash))
		s.pageByKey[p.key] = int32(len(s.pages))
		s.pages = append(s.pages, p)
		return nil
	}, "SELECT id, library, hash, weight, lengths FROM pages ORDER BY id")
	s.meanPassage, s.meanPage = (total+1)/float64(len(s.lengths)+1), (total+1)/float64(len(s.pages)+1)
	if err != nil {
		return nil, err
	}
	return s, s.markGermanPages(tx)
}

// markGermanPages detects the language from the postings of German function words.
func (s *snapshot) markGermanPages(tx *sql.Tx) error {
	// A page needs one distinct marker for each termsPerMarker terms, up to sufficientMarkerCount, so the shortest
	// pages count as German too. The catalog's libraries are English, and some of their pages quote German.
	const termsPerMarker, sufficientMarkerCount = 30, 5
	markerCounts := make([]int, len(s.pages))
	for _, marker := range terms.GetGermanMarkers() {
		found, err := s.readPostings(tx, marker)
		if err != nil {
			return err
		}
		counted := map[int32]bool{}
		for _, p := range found {
			if !counted[p.page] {
				counted[p.page] = true
				markerCounts[p.page]++
			}
		}
	}
	for i := range s.pages {
		p := &s.pages[i]
		requiredCount := min(int(p.length)/termsPerMarker, sufficientMarkerCount)
		if s.libraries[p.library].repository != "" {
			requiredCount = 2 * sufficientMarkerCount
		}
		p.isGerman = markerCounts[i] >= requiredCount
		s.hasGermanPages = s.hasGermanPages || p.isGerman
	}
	return nil
}

func (s *snapshot) findLibraryIndex(name string) int {
	return slices.IndexFunc(s.libraries, func(l library) bool { return l.name == name })
}

func (s *snapshot) readPostings(tx *sql.Tx, term string) ([]posting, error) {
	found, isCached := s.cachedPostings[term]
	if isCached {
		return found, nil
	}
	// One row for each kind of evidence, since every row costs a crossing from SQLite to Go.
	const byOccurrence = "SELECT term, group_concat(doc) FROM postings WHERE term >= ? AND term <= ? GROUP BY term"
	err := sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
		var stored, ids string
		if err := row.Scan(&stored, &ids); err != nil {
			return err
		}
		use := decodeOccurrence(stored)
		found = slices.Grow(found, strings.Count(ids, ",")+1)
		for text := range strings.SplitSeq(ids, ",") {
			id, _ := strconv.Atoi(text)
			page, known := s.pageByID[int64(id>>passageBits)]
			passage := s.pages[page].first + id&(1<<passageBits-1)
			if !known || passage >= s.pages[page].end {
				return sqlitefile.ErrUnusable
			}
			found = append(found, posting{page, int32(passage), use})
		}
		return nil
	}, byOccurrence, term+"_", term+"_~")
	if err != nil {
		return nil, err
	}
	found = slices.Clone(found) // Without the spare room.
	s.cachePostings(term, found)
	return found, nil
}

// cachePostings makes room by dropping terms at random.
func (s *snapshot) cachePostings(term string, found []posting) {
	const entryCost = 8
	s.cachedCount += len(found) + entryCost
	for other, postings := range s.cachedPostings {
		if s.cachedCount <= maxCachedPostings {
			break
		}
		s.cachedCount -= len(postings) + entryCost
		delete(s.cachedPostings, other)
	}
	s.cachedPostings[term] = found
}
