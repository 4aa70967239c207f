// Package knowledge puts SAP Notes, SAP Help, SAP Community and local documentation behind one interface.
package knowledge

import "context"

// Source is something that can be searched and read.
type Source interface {
	// Search returns at most limit hits, best first. The words are plain text, never an engine's syntax.
	Search(ctx context.Context, words string, limit int) ([]Hit, error)
	// Owns reports whether id is of the kind that this source's hits have.
	Owns(id string) bool
	// Fetch returns the document or section that id names.
	Fetch(ctx context.Context, id string) (Document, error)
}

// Hit is one search result.
type Hit struct {
	ID      string  `json:"id"`
	Title   string  `json:"title"`
	URL     string  `json:"url"`
	Snippet string  `json:"snippet"`
	Score   float64 `json:"score"`
	// Library names the hit's origin for a reader, such as "🎨 UI5".
	Library string `json:"-"`
	// IsUnlikely is set on all hits of a search if none of them is likely to answer it.
	IsUnlikely bool `json:"-"`
}

// Document is a text in Markdown, whole; paging is the caller's.
type Document struct {
	ID       string            `json:"id"`
	Title    string            `json:"title"`
	Text     string            `json:"text"`
	URL      string            `json:"url"`
	Metadata map[string]string `json:"metadata"`
}
