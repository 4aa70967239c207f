package docs

import (
	"context"
	"database/sql"
	"math"
	"path"
	"slices"
	"strings"

	"syrup/core/knowledge"
	"syrup/core/knowledge/terms"
	"syrup/core/meter"
	"syrup/core/modelserver"
	"syrup/core/tokens"
)

// The best hit is the one most often read, so it shows more.
const (
	firstSnippetBytes = 480
	snippetBytes      = 220
)

// minRerankedPages is how many pages are read, even if fewer hits are asked for.
const minRerankedPages = 12

// Request is one search.
type Request struct {
	Query string
	// Libraries restricts the search to the libraries that have one of these names or products.
	Libraries []string
	Limit     int
	// ModelOptions are needed to reach the model server, if vectors are stored.
	ModelOptions modelserver.Options
}

// Response has the best passage of each of the best pages.
type Response struct {
	Hits []knowledge.Hit
	// Remarks name the words that no page has, and say why vectors that are stored were not used.
	Remarks []string
	// SuggestedLibrary is a library that is not installed, and whose product the query names.
	SuggestedLibrary string
}

// Search implements knowledge.Source.
func (x *Index) Search(ctx context.Context, words string, limit int) ([]knowledge.Hit, error) {
	response, err := x.Find(ctx, Request{Query: words, Limit: limit})
	return response.Hits, err
}

// Find ranks by keywords, and by meaning too if vectors are stored. It fails with *UnknownLibraryError.
func (x *Index) Find(ctx context.Context, request Request) (response Response, err error) {
	// The request to the model server must not hold the index.
	semantic := x.embedQuery(ctx, request)
	err = x.readRanked(func(tx *sql.Tx, r *ranker) error {
		scope, err := r.resolveScope(request.Libraries)
		if err != nil {
			return err
		}
		q, err := newQuery(tx, r, request.Query)
		if err != nil {
			return err
		}
		results, err := q.rankByKeywords(scope, max(request.Limit, minRerankedPages))
		if err != nil {
			return err
		}
		if results, err = semantic.fuse(q, scope, results); err != nil {
			return err
		}
		if response.Hits, err = q.buildHits(ctx, results, request.Limit); err != nil {
			return err
		}
		if len(results) > 0 {
			response.Remarks = append(response.Remarks, describeUnknownWords(q.concepts))
		}
		response.Remarks = slices.DeleteFunc(append(response.Remarks, semantic.remark),
			func(s string) bool { return s == "" })
		response.SuggestedLibrary = r.suggestLibrary(q.literal)
		return nil
	})
	return response, err
}

func (q *query) buildHits(ctx context.Context, results []result, limit int) (hits []knowledge.Hit, err error) {
	isUnlikely := len(results) > 0 && !q.isAnswered(results)
	width := firstSnippetBytes
	for i, found := range results {
		if len(hits) == limit {
			break
		}
		if slices.ContainsFunc(results[:i], found.isSameTopic) {
			continue
		}
		if found, err = q.selectPassage(found); err != nil {
			return nil, err
		}
		hits = append(hits, knowledge.Hit{
			ID:         formatSectionID(found.library.name, found.path, found.anchor),
			Title:      formatSectionTitle(found.title, found.heading),
			URL:        found.url,
			Snippet:    q.analyzer.ExtractExcerpt(found.heading, found.text, found.concepts, width),
			Score:      math.Round(found.score*100) / 100,
			Library:    found.library.title,
			IsUnlikely: isUnlikely,
		})
		width = snippetBytes
		meter.From(ctx).Spared(func() int { return tokens.Estimate(found.text, found.size) })
	}
	return hits, nil
}

// isSameTopic detects a topic that SAP publishes in several guides of one repository. Its file name ends in its id.
func (r result) isSameTopic(other result) bool {
	return strings.HasPrefix(r.library.repository, "SAP-docs/") && r.library.name == other.library.name &&
		path.Base(r.path) == path.Base(other.path)
}

func describeUnknownWords(ranked []terms.Concept) string {
	var unknown []string
	for _, concept := range ranked {
		if concept.Kind == terms.Word && concept.Weight == 0 {
			unknown = append(unknown, concept.Typed)
		}
	}
	if unknown == nil {
		return ""
	}
	return "Not in the installed documentation: " + tokens.Clip(strings.Join(unknown, ", "), 24)
}

// UnknownLibraryError is a name that no installed library has.
type UnknownLibraryError struct {
	Name      string
	Installed []string
}

func (e *UnknownLibraryError) Error() string { return "No library named " + e.Name + " is installed." }

// resolveScope says of each library whether names take it in. Models guess "ui5" sooner than "sapui5", so a product
// will do.
func (s *snapshot) resolveScope(names []string) ([]bool, error) {
	scope := slices.Repeat([]bool{len(names) == 0}, len(s.libraries))
	for _, name := range names {
		exact, found := s.findLibraryIndex(name), false
		var installed []string
		for i, l := range s.libraries {
			if i == exact || exact < 0 && slices.Contains(strings.Fields(l.products), name) {
				scope[i], found = true, true
			}
			installed = append(installed, l.name)
		}
		if !found {
			return nil, &UnknownLibraryError{name, installed}
		}
	}
	return scope, nil
}

func formatSectionID(library, path, anchor string) string {
	return strings.TrimSuffix("/"+library+"/"+path+"#"+anchor, "#")
}

func formatSectionTitle(title, heading string) string {
	if heading == title {
		return title
	}
	return title + " › " + heading
}
