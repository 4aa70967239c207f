package docs

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"syrup/core/knowledge/terms"
	"syrup/core/report"
	"syrup/core/sqlitefile"
)

const maxFileBytes = 8 << 20

// file is one file of a library, as UTF-8 with LF line ends.
type file struct {
	// name is relative to the library, with slashes.
	name string
	text []byte
	// problem says why the file is left out.
	problem error
}

// fileSource yields the files of a library. An error ends it and undoes the update.
type fileSource = iter.Seq2[file, error]

// readFile reads a text file however it was saved. It fails only if the reader does.
func readFile(name string, reader io.Reader) (file, error) {
	f := file{name: norm.NFC.String(name)}
	data, err := io.ReadAll(io.LimitReader(reader, maxFileBytes+1))
	if err != nil {
		return f, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	switch {
	case len(data) > maxFileBytes:
		f.problem = fmt.Errorf("it is larger than %d MB", maxFileBytes>>20)
	case err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		f.problem = errors.New("it is not UTF-8 or UTF-16 text; save it as UTF-8")
	case len(bytes.TrimSpace(text)) == 0:
		f.problem = errors.New("it is empty")
	default:
		// No-break spaces come with pasted text, and would undo headings and front matter.
		f.text = norm.NFC.Bytes([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(text))))
	}
	return f, nil
}

// markdown returns a Markdown file as it is, and source code as a page with one block of code.
func (f file) markdown() []byte {
	if isMarkdown(f.name) {
		return f.text
	}
	return fmt.Appendf(nil, "# %s\n\n%s", path.Base(f.name), f.formatCodeBlock())
}

func (f file) formatCodeBlock() string {
	fence := "```"
	if bytes.Contains(f.text, []byte(fence)) {
		fence = "~~~~~~"
	}
	return fmt.Sprintf("%s%s\n%s\n%s\n", fence, strings.TrimPrefix(path.Ext(f.name), "."), bytes.TrimSpace(f.text), fence)
}

type storedPage struct {
	id   int64
	hash []byte
}

// update is one transaction that brings a library's pages in line with its files.
type update struct {
	tx      *sql.Tx
	library library
	// dir is the user's directory, if the files come from one.
	dir    string
	change report.LibraryChange
	// outdated starts as all stored pages; the unchanged ones are taken out.
	outdated map[string]storedPage
}

// reindex indexes the files that changed and drops the pages that are gone, all or nothing.
func reindex(ctx context.Context, db *sql.DB, l library, dir string, source fileSource) (report.LibraryChange, error) {
	u := update{library: l, dir: dir, outdated: map[string]storedPage{}}
	err := sqlitefile.Transact(ctx, db, func(tx *sql.Tx) error {
		u.tx = tx
		err := sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
			var path string
			var stored storedPage
			err := row.Scan(&path, &stored.id, &stored.hash)
			u.outdated[path] = stored
			return err
		}, "SELECT path, id, hash FROM pages WHERE library = ?", l.name)
		if err == nil && source != nil {
			err = u.index(ctx, source)
		}
		if err == nil {
			err = u.purge()
		}
		if err != nil {
			return err
		}
		return updateWeights(tx, l.name)
	})
	return u.change, err
}

// index reads, analyses and writes at once. Entries are written in the order of the files, so that equal scores rank
// alike everywhere.
func (u *update) index(ctx context.Context, source fileSource) error {
	workers := min(runtime.GOMAXPROCS(0), 4)
	analyzers := make(chan *terms.Analyzer, workers)
	for range workers {
		analyzers <- new(terms.Analyzer)
	}
	queue := make(chan chan entry, 4*workers)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return u.write(queue) })
	group.Go(func() error {
		defer close(queue)
		seen := map[string]bool{}
		for f, err := range source {
			if err != nil {
				return err
			}
			hash, changed := u.compare(f, seen)
			if !changed {
				continue
			}
			analysed := make(chan entry, 1)
			select {
			case queue <- analysed:
			case <-ctx.Done():
				return ctx.Err()
			}
			go func() {
				analyzer := <-analyzers
				e := newEntry(parsePage(f.name, f.markdown(), u.library.newLinkResolver(f.name)), u.library, u.dir, analyzer)
				e.hash = hash
				analyzers <- analyzer
				analysed <- e
			}()
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if u.change.Indexed+u.change.Unchanged > 0 {
		return nil
	}
	if len(u.change.Skipped) > 0 {
		return fmt.Errorf("No file could be indexed. %s.", u.change.Skipped[0])
	}
	return errors.New("There is no Markdown file (.md, .mdx, .markdown) to index.")
}

// compare counts a file and reports whether it must be indexed.
func (u *update) compare(f file, seen map[string]bool) (hash []byte, changed bool) {
	path := getPagePath(f.name)
	if f.problem == nil && seen[path] {
		f.problem = errors.New("another file has the same name but for its extension")
	}
	if f.problem != nil {
		u.change.Skipped = append(u.change.Skipped, fmt.Sprintf("%s: %v", f.name, f.problem))
		return nil, false
	}
	seen[path] = true
	digest := sha256.New()
	// The page's link is made from these too.
	fmt.Fprintln(digest, u.dir, u.library.site, f.name)
	digest.Write(f.text)
	hash = digest.Sum(nil)
	stored, known := u.outdated[path]
	if bytes.Equal(stored.hash, hash) {
		delete(u.outdated, path)
		u.change.Unchanged++
		return nil, false
	}
	if u.change.Indexed++; known {
		// purge counts the old page as removed.
		u.change.Removed--
	}
	return hash, true
}

func (u *update) write(queue <-chan chan entry) error {
	addPage, pageErr := u.tx.Prepare(
		"REPLACE INTO pages (library, path, hash, title, url, size, weight, lengths) VALUES (?, ?, ?, ?, ?, ?, 1, ?)")
	addPassage, passageErr := u.tx.Prepare("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)")
	addTerms, termsErr := u.tx.Prepare("INSERT INTO terms (rowid, bag) VALUES (?, ?)")
	if err := errors.Join(pageErr, passageErr, termsErr); err != nil {
		return err
	}
	for analysed := range queue {
		e := <-analysed
		added, err := addPage.Exec(u.library.name, e.path, e.hash, e.title, e.url, e.size, e.lengths)
		if err != nil {
			return err
		}
		pageID, err := added.LastInsertId()
		if err != nil {
			return err
		}
		for i, p := range e.passages {
			id := pageID<<passageBits + int64(i)
			if _, err := addPassage.Exec(id, p.level, p.heading, p.anchor, p.fragment, p.text); err != nil {
				return err
			}
			if _, err := addTerms.Exec(id, p.terms); err != nil {
				return err
			}
		}
	}
	return nil
}

// purge deletes the outdated pages. It comes last and goes by id, because FTS5 writes a segment whenever ids fall.
func (u *update) purge() error {
	u.change.Removed += len(u.outdated)
	for _, stored := range slices.SortedFunc(maps.Values(u.outdated), func(a, b storedPage) int { return int(a.id - b.id) }) {
		first, last := getPassageRange(stored.id)
		if _, err := u.tx.Exec(`
			DELETE FROM terms WHERE rowid IN (SELECT id FROM passages WHERE id BETWEEN ?1 AND ?2);
			DELETE FROM passages WHERE id BETWEEN ?1 AND ?2;
			DELETE FROM pages WHERE id = ?3`, first, last, stored.id); err != nil {
			return err
		}
	}
	_, err := u.tx.Exec("UPDATE state SET generation = random()")
	return err
}

func getPassageRange(pageID int64) (first, last int64) {
	return pageID << passageBits, (pageID+1)<<passageBits - 1
}
