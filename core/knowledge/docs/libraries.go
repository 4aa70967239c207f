package docs

import (
	"context"
	"database/sql"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"syrup/core/files"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/sqlitefile"
)

const manifestVersion = 1

// manifest lists what the user installed. It is kept apart from the index, which can be rebuilt from it.
type manifest struct {
	Version   int                  `json:"version"`
	Libraries map[string]installed `json:"libraries"`
}

type installed struct {
	// Directory is empty for a library from GitHub.
	Directory string `json:"folder,omitempty"`
	ETag      string `json:"etag,omitempty"`
	// Rules is a hash of the catalog entry that selected the pages. ETag applies only while it is unchanged.
	Rules   string    `json:"rules,omitempty"`
	Pages   int       `json:"pages"`
	Updated time.Time `json:"updated"`
}

func (x *Index) getManifestPath() string { return filepath.Join(x.dir, "libraries.json") }

func (x *Index) readManifest() (manifest, error) {
	s := manifest{Version: manifestVersion}
	data, err := files.Read(x.getManifestPath())
	if err == nil && (json.Unmarshal(data, &s) != nil || s.Version != manifestVersion) {
		return s, fmt.Errorf("%s is damaged or of another version. Delete it and add the libraries again.",
			x.getManifestPath())
	}
	if s.Libraries == nil {
		s.Libraries = map[string]installed{}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	return s, err
}

// Changes says what a command did to each library that it indexed.
type Changes map[string]report.LibraryChange

// List returns the known libraries, then the user's own, each with its change if it has one.
func (x *Index) List(changes Changes) ([]report.Library, error) {
	s, err := x.readManifest()
	libraries := slices.Clone(catalog())
	for _, name := range slices.Sorted(maps.Keys(s.Libraries)) {
		if l := getLibrary(name); l.repository == "" {
			libraries = append(libraries, l)
		}
	}
	embeddedCounts := x.countEmbeddedPages()
	var list []report.Library
	for _, l := range libraries {
		state, isInstalled := s.Libraries[l.name]
		row := report.Library{
			Name: l.name, Title: l.title, Repository: l.repository, Licence: l.licence, Recommended: l.recommended,
			Installed: isInstalled, Directory: state.Directory, Pages: state.Pages, Updated: state.Updated,
			EmbeddedPages: embeddedCounts[l.name],
		}
		if change, changed := changes[l.name]; changed {
			row.Change = &change
		}
		list = append(list, row)
	}
	return list, err
}

// Add indexes a directory of Markdown as the library name, in place of any earlier one of that name.
func (x *Index) Add(ctx context.Context, name, dir string) (Changes, error) {
	name = strings.ToLower(name)
	if !isLibraryName(name) {
		return nil, fmt.Errorf(
			"%q cannot name a library. Use up to 64 letters, digits, dots, hyphens or underscores, and no name "+
				"of a source.", name)
	}
	if dir == "" {
		return nil, errors.New("Name the folder that holds the Markdown files.")
	}
	dir = files.AbsolutePath(dir)
	return x.edit(ctx, func(e *editor) error { return e.indexDirectory(ctx, name, dir) })
}

func isLibraryName(name string) bool {
	return slugify(name) != "" && len(name) <= 64 && name != "all" &&
		!slices.Contains(settings.AllSources, settings.Source(name)) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(".-_", r) })
}

// Sync installs or updates the named libraries; with no name, it updates all that are installed.
// It rebuilds a damaged index. A library that fails keeps its old pages and does not stop the others.
func (x *Index) Sync(ctx context.Context, from GitHub, names ...string) (Changes, error) {
	return x.edit(ctx, func(e *editor) error {
		var selected []string
		for _, name := range names {
			name = strings.ToLower(name)
			if _, isInstalled := e.manifest.Libraries[name]; !isInstalled && getLibrary(name).repository == "" {
				return fmt.Errorf("No library is named %q. `syrup-mcp docs list` shows them all.", name)
			}
			selected = append(selected, name)
		}
		if len(names)+len(e.manifest.Libraries) == 0 {
			return errors.New(
				"No library is installed. Name some, as in `syrup-mcp docs sync sapui5 cap`, or add --recommended; " +
					"`syrup-mcp docs list` shows them all.")
		}
		indexed, err := e.repair(ctx)
		if err != nil {
			return err
		}
		for name := range e.manifest.Libraries {
			if len(names) == 0 || !indexed[name] {
				selected = append(selected, name)
			}
		}
		slices.Sort(selected)
		var failures []error
		for _, name := range slices.Compact(selected) {
			if state := e.manifest.Libraries[name]; state.Directory != "" {
				err = e.indexDirectory(ctx, name, state.Directory)
			} else {
				err = e.indexDownload(ctx, from, name, indexed[name])
			}
			if err != nil && ctx.Err() != nil {
				return err
			} else if err != nil {
				failures = append(failures, fmt.Errorf("%s is left as it was. %w", name, err))
			}
		}
		return errors.Join(failures...)
	})
}

// Remove takes a library out of the index. A user's directory is not touched.
func (x *Index) Remove(ctx context.Context, name string) error {
	name = strings.ToLower(name)
	_, err := x.edit(ctx, func(e *editor) error {
		if _, isInstalled := e.manifest.Libraries[name]; !isInstalled {
			return fmt.Errorf("No library named %q is installed. `syrup-mcp docs list` shows them all.", name)
		}
		// A damaged index is rebuilt from the manifest, so it need not hold up the removal.
		if _, err := e.reindex(ctx, getLibrary(name), "", nil); err != nil && !errors.Is(err, errDamaged) {
			return err
		}
		delete(e.manifest.Libraries, name)
		return e.saveManifest()
	})
	return err
}

// editor changes the libraries, while no other process can.
type editor struct {
	index    *Index
	manifest manifest
	changes  Changes
}

func (x *Index) edit(ctx context.Context, work func(*editor) error) (Changes, error) {
	if err := os.MkdirAll(x.dir, 0o700); err != nil {
		return nil, err
	}
	e := editor{index: x, changes: Changes{}}
	unlock, err := files.Lock(ctx, x.getManifestPath())
	if err == nil {
		defer unlock()
		e.manifest, err = x.readManifest()
	}
	if err == nil {
		err = work(&e)
	}
	if err != nil && ctx.Err() != nil {
		err = errors.New("Cancelled. The library in progress is left as it was.")
	}
	return e.changes, err
}

func (e *editor) indexDirectory(ctx context.Context, name, dir string) error {
	l := getLibrary(name)
	return e.install(ctx, l, installed{Directory: dir}, readDirectory(ctx, l, dir))
}

func (e *editor) indexDownload(ctx context.Context, from GitHub, name string, indexed bool) error {
	l, state := getLibrary(name), e.manifest.Libraries[name]
	if !indexed || state.Rules != l.hashRules() {
		state.ETag = ""
	}
	d, err := from.get(ctx, l, state.ETag)
	if err != nil {
		return err
	}
	defer d.response.Body.Close()
	if d.response.StatusCode == http.StatusNotModified {
		return e.record(name, state, report.LibraryChange{Unchanged: state.Pages})
	}
	return e.install(ctx, l, installed{ETag: d.response.Header.Get("ETag"), Rules: l.hashRules()}, d.files)
}

func (e *editor) install(ctx context.Context, l library, state installed, source fileSource) error {
	switch l.content {
	case ui5Comments:
		source = buildAPIPages(source)
	case ui5Samples:
		source = buildAllSamplePages(source)
	}
	change, err := e.reindex(ctx, l, state.Directory, source)
	if err != nil {
		return err
	}
	return e.record(l.name, state, change)
}

func (e *editor) reindex(
	ctx context.Context, l library, dir string, source fileSource,
) (change report.LibraryChange, err error) {
	err = e.index.file.Write(func(db *sql.DB) (err error) {
		change, err = reindex(ctx, db, l, dir, source)
		return err
	})
	return change, translateError(err)
}

func (e *editor) record(name string, state installed, change report.LibraryChange) error {
	state.Pages, state.Updated = change.Indexed+change.Unchanged, time.Now().Truncate(time.Second)
	e.manifest.Libraries[name], e.changes[name] = state, change
	return e.saveManifest()
}

func (e *editor) saveManifest() error {
	data, err := json.Marshal(e.manifest, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return files.Write(e.index.getManifestPath(), data)
}

// repair deletes the index if it is damaged, and returns the libraries that it holds.
func (e *editor) repair(ctx context.Context) (indexed map[string]bool, err error) {
	indexed = map[string]bool{}
	err = e.index.file.Check(ctx)
	if errors.Is(err, sqlitefile.ErrEmpty) || errors.Is(err, sqlitefile.ErrUnusable) {
		if err := sqlitefile.Remove(e.index.file.Path); err != nil {
			return nil, fmt.Errorf("The damaged index cannot be deleted (%w). Close the MCP clients and try again.", err)
		}
		return indexed, nil
	} else if err != nil {
		return nil, err
	}
	return indexed, e.index.read(func(tx *sql.Tx) error {
		return sqlitefile.ScanRows(tx, func(row *sql.Rows) error {
			var name string
			err := row.Scan(&name)
			indexed[name] = true
			return err
		}, "SELECT DISTINCT library FROM pages")
	})
}
