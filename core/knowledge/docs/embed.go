package docs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"syrup/core/knowledge/vectors"
	"syrup/core/modelserver"
	"syrup/core/report"
	"syrup/core/sqlitefile"
)

var errVectorsDamaged = errors.New("The stored vectors are damaged. Run `syrup-mcp docs embed`, which rebuilds them.")

// Embed turns embedding on, and computes the vectors that are missing. Those computed before a failure are kept.
func (x *Index) Embed(ctx context.Context, selection vectors.Selection) (report.Embeddings, error) {
	pages, err := x.readChunks()
	if err != nil {
		return report.Embeddings{}, err
	}
	addedCount, err := x.vectors.Enable(ctx, selection, pages)
	if err != nil {
		return report.Embeddings{}, translateEmbeddingError(ctx, err)
	}
	status, err := x.ReadEmbeddings()
	status.Added = addedCount
	return status, err
}

// RefreshEmbeddings brings the vectors in line with the pages, if embedding is on, and returns the number added.
func (x *Index) RefreshEmbeddings(ctx context.Context, options modelserver.Options) (addedCount int, err error) {
	addedCount, err = x.vectors.Refresh(ctx, options, func() ([]vectors.Page, error) {
		pages, err := x.readChunks()
		if errors.Is(err, ErrNoLibraries) {
			return nil, nil
		}
		return pages, err
	})
	if err == nil || errors.Is(err, vectors.ErrDisabled) {
		return addedCount, nil
	}
	return addedCount, translateEmbeddingError(ctx, err)
}

// RemoveEmbeddings turns embedding off and deletes the vectors.
func (x *Index) RemoveEmbeddings(ctx context.Context) error { return x.vectors.Clear(ctx) }

func translateEmbeddingError(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return errors.New("Cancelled. The vectors computed so far are kept; `syrup-mcp docs embed` resumes.")
	case errors.Is(err, sqlitefile.ErrUnusable):
		return errVectorsDamaged
	case errors.Is(err, vectors.ErrOtherModel):
		return errors.New("The model server has another model than the one that computed the stored vectors. " +
			"Load that model again, or run `syrup-mcp docs embed` to replace them.")
	case modelserver.GetCode(err) == modelserver.CodeNoModel:
		return fmt.Errorf("%w The recommended one is %s.", err, report.RecommendedEmbeddingModel)
	}
	return err
}

// ReadEmbeddings describes the stored vectors. It sends no request.
func (x *Index) ReadEmbeddings() (report.Embeddings, error) {
	stored, err := x.vectors.ReadStatus()
	if errors.Is(err, sqlitefile.ErrUnusable) {
		return report.Embeddings{}, errVectorsDamaged
	} else if err != nil && !errors.Is(err, vectors.ErrDisabled) {
		return report.Embeddings{}, err
	}
	status := report.Embeddings{
		Enabled: err == nil, Model: stored.Model.Name, URL: stored.Model.URL, Bytes: stored.FileBytes,
	}
	err = x.visitPages(func(_ string, key int64) {
		status.Pages++
		if stored.PageKeys[key] {
			status.EmbeddedPages++
		}
	})
	if errors.Is(err, ErrNoLibraries) {
		return status, nil
	}
	return status, err
}

// countEmbeddedPages returns the number of pages with vectors by library. It is empty if either file is unreadable,
// since the libraries must be listed even then.
func (x *Index) countEmbeddedPages() map[string]int {
	counts := map[string]int{}
	if stored, err := x.vectors.ReadStatus(); err == nil {
		_ = x.visitPages(func(library string, key int64) {
			if stored.PageKeys[key] {
				counts[library]++
			}
		})
	}
	return counts
}

func (x *Index) visitPages(visit func(library string, key int64)) error {
	return x.readRanked(func(_ *sql.Tx, r *ranker) error {
		for _, p := range r.pages {
			visit(r.libraries[p.library].name, p.key)
		}
		return nil
	})
}

// readChunks takes the text from the index, so that neither the files nor a download are needed.
func (x *Index) readChunks() (pages []vectors.Page, err error) {
	err = x.readRanked(func(tx *sql.Tx, r *ranker) error {
		for _, p := range r.pages {
			var path string
			if err := tx.QueryRow("SELECT path FROM pages WHERE id = ?", p.id).Scan(&path); err != nil {
				return err
			}
			passages, err := readPassages(tx, p.id)
			if err != nil {
				return err
			}
			chunks := splitIntoChunks(r.libraries[p.library], passages)
			// Change logs are an eighth of SAP's prose, and are searched by the names that they mention.
			if isChangeLog(passages[0].heading, path) && r.libraries[p.library].repository != "" {
				chunks = chunks[:min(len(chunks), 1)]
			}
			pages = append(pages, vectors.Page{Key: p.key, Chunks: chunks})
		}
		return nil
	})
	return pages, err
}
