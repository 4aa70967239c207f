package docs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"syrup/core/knowledge"
	"syrup/core/meter"
	"syrup/core/sqlitefile"
	"syrup/core/tokens"
)

// ErrNoPage is in the error for an id that names no page of the libraries.
var ErrNoPage = errors.New("No page has the id")

// Owns reports whether id has the form /library/path, or is a link, which may be a page's.
func (x *Index) Owns(id string) bool { return strings.Contains(id, "/") }

// location is what an id names.
type location struct {
	page, size                        int64
	library, path, title, url, anchor string
}

func locate(tx *sql.Tx, id string) (l location, err error) {
	const columns = "SELECT pages.id, size, library, path, title, url, "
	found := func(query string, args ...any) bool {
		err = tx.QueryRow(
			query+" LIMIT 1",
			args...).Scan(
			&l.page,
			&l.size,
			&l.library,
			&l.path,
			&l.title,
			&l.url,
			&l.anchor,
		)
		return !errors.Is(err, sql.ErrNoRows)
	}
	name, path, _ := strings.Cut(strings.TrimPrefix(id, "/"), "/")
	byPath := func(path, anchor string) bool {
		const inLibrary = columns + "?1 FROM pages WHERE library = ?2 AND "
		return found(inLibrary+"path = ?3 UNION ALL "+inLibrary+"path COLLATE NOCASE IN (?3, ?4, ?5)", anchor,
			strings.ToLower(name), path, getPagePath(path), strings.TrimSuffix(path, "/")+"/index")
	}
	byLink := columns + "iif(fragment = '', '', anchor) FROM pages CROSS JOIN passages " +
		"ON passages.id BETWEEN pages.id << ?1 AND (pages.id + 1 << ?1) - 1 " +
		"WHERE instr(?2, url) = 1 AND url || fragment = ?2"
	// A file's name may hold a # too.
	at := strings.LastIndex(path, "#")
	if strings.Contains(id, "://") && found(byLink, passageBits, id) || at >= 0 && byPath(path[:at], path[at+1:]) ||
		byPath(path, "") {
		return l, err
	}
	return l, fmt.Errorf("%w %q. Use an id exactly as search gives it.", ErrNoPage, tokens.Clip(id, 50))
}

// Fetch returns a section with its subsections, or the whole page if id names none. It reads the index alone, never a
// file.
func (x *Index) Fetch(ctx context.Context, id string) (document knowledge.Document, err error) {
	var at location
	var sections []section
	err = x.read(func(tx *sql.Tx) (err error) {
		if at, err = locate(tx, id); err == nil {
			sections, err = readSections(tx, at.page)
		}
		return err
	})
	if err != nil {
		return document, err
	}

	first := 0
	if at.anchor != "" {
		if first = findSection(sections, at.anchor); first < 0 {
			return document, fmt.Errorf(
				"That page has no section %q. Leave out the # and what follows it to read the whole page.",
				tokens.Clip(at.anchor, 40))
		}
		at.anchor = sections[first].anchor
	}
	head := sections[first]
	paragraphs := []string{head.text}
	for _, s := range sections[first+1:] {
		if first > 0 && s.level <= head.level {
			break
		}
		paragraphs = append(paragraphs, strings.Repeat("#", s.level)+" "+s.heading, s.text)
	}
	document.ID = formatSectionID(at.library, at.path, at.anchor)
	document.Title = formatSectionTitle(at.title, head.heading)
	document.URL = at.url + head.fragment
	document.Text = joinParagraphs(paragraphs...)
	document.Metadata = map[string]string{
		"source":        "docs",
		"library":       at.library,
		"contentLength": strconv.Itoa(len(document.Text)),
	}
	if licence := getLibrary(at.library).licence; licence != "" {
		document.Metadata["licence"] = licence
	}
	text := document.Text
	meter.From(ctx).Spared(func() int { return tokens.Estimate(text, max(at.size, int64(len(text)))) })
	return document, nil
}

// findSection also knows a section by the end of its link, which a hit shows beside its id.
func findSection(sections []section, anchor string) int {
	if at := slices.IndexFunc(sections, func(s section) bool { return s.anchor == slugify(anchor) }); at >= 0 {
		return at
	}
	return slices.IndexFunc(sections, func(s section) bool { return s.fragment == "#"+anchor })
}

// readPassages returns a page's passages in order. Those that continue a section have level 0.
func readPassages(tx *sql.Tx, pageID int64) ([]section, error) {
	const query = "SELECT level, heading, anchor, fragment, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
	var passages []section
	first, last := getPassageRange(pageID)
	err := sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
		var s section
		err := row.Scan(&s.level, &s.heading, &s.anchor, &s.fragment, &s.text)
		passages = append(passages, s)
		return err
	}, query, first, last)
	if err == nil && passages == nil {
		return nil, sqlitefile.ErrUnusable
	}
	return passages, err
}

// readSections concatenates the passages of each section.
func readSections(tx *sql.Tx, pageID int64) ([]section, error) {
	passages, err := readPassages(tx, pageID)
	if err != nil {
		return nil, err
	}
	var sections []section
	var texts [][]string
	for _, p := range passages {
		if p.level > 0 || sections == nil {
			sections = append(sections, p)
			texts = append(texts, nil)
		}
		texts[len(texts)-1] = append(texts[len(texts)-1], p.text)
	}
	for i := range sections {
		sections[i].text = strings.Join(texts[i], "")
	}
	return sections, nil
}
