package docs

import (
	"context"
	"errors"
	"fmt"

	"syrup/core/knowledge/vectors"
	"syrup/core/modelserver"
	"syrup/core/sqlitefile"
)

// semanticSearch is the part of one search that uses vectors.
type semanticSearch struct {
	// store is nil if the search uses keywords only.
	store *vectors.Store
	query vectors.Query
	// remark says why stored vectors were not used, or not for all pages.
	remark string
}

func (x *Index) embedQuery(ctx context.Context, request Request) *semanticSearch {
	query, err := x.vectors.EmbedQuery(ctx, request.ModelOptions, request.Query)
	if err != nil {
		return &semanticSearch{remark: describeFallback(err)}
	}
	return &semanticSearch{store: x.vectors, query: query}
}

// describeFallback is read by a model with every search, so it is shorter than the error.
func describeFallback(err error) string {
	const command = "`syrup-mcp docs embed`"
	cause := "the model server failed; " + command + " shows why"
	switch code := modelserver.GetCode(err); {
	case errors.Is(err, vectors.ErrDisabled):
		return ""
	case errors.Is(err, vectors.ErrTimeout):
		cause = err.Error()
	case errors.Is(err, sqlitefile.ErrUnusable):
		cause = "the stored vectors are damaged; " + command + " rebuilds them"
	case errors.Is(err, vectors.ErrOtherModel), code == modelserver.CodeUnknownModel, code == modelserver.CodeNoModel:
		cause = "the model server has another model than the stored vectors. The user can load it again, or run " + command
	case code == modelserver.CodeNoServer:
		cause = "the model server is off. The user can start it"
	}
	return "Searched by keywords only: " + cause + "."
}

// fuse adds the nearest pages to the results of the keyword search, and ranks all by both scores.
func (s *semanticSearch) fuse(q *query, scope []bool, results []result) ([]result, error) {
	if s.store == nil {
		return results, nil
	}
	filter := vectors.Filter{Required: map[int64]bool{}, NearestCount: max(nearestPageCount, len(results))}
	filter.Includes = func(key int64) bool {
		page, found := q.pageByKey[key]
		return found && scope[q.pages[page].library]
	}
	for _, r := range results {
		filter.Required[q.pages[r.page].key] = true
	}
	matches, embeddedCount, err := s.store.FindNearest(s.query, filter)
	if err != nil {
		s.remark = describeFallback(err)
		return results, nil
	}
	if missingCount := q.countPages(scope) - embeddedCount; missingCount > 0 {
		s.remark = fmt.Sprintf("Pages without vectors (%d) were searched by keywords only. "+
			"The user can run `syrup-mcp docs embed`.", missingCount)
	}
	return q.fuseMatches(results, matches)
}

func (s *snapshot) countPages(scope []bool) (count int) {
	for _, p := range s.pages {
		if scope[p.library] {
			count++
		}
	}
	return count
}
