// Package notes searches and reads SAP Notes and Knowledge Base Articles on SAP for Me.
//
// An Account signs in and makes the requests. A Library turns the responses into hits and Markdown.
package notes

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"syrup/core/knowledge"
	"syrup/core/tokens"
)

// idPrefix marks the IDs of notes among those of the other sources.
const idPrefix = "note:"

// The last few responses are kept, so that further pages and sections cost no request and come from one version.
const (
	recentResponses = 32
	recentFor       = 5 * time.Minute
)

// Library is a collection of notes: SAP's, or the demo's. It is a knowledge.Source.
type Library struct {
	// portal is the origin that links to notes have.
	portal string
	// read returns the JSON at a path of the portal.
	read func(ctx context.Context, path string, header http.Header) ([]byte, error)
	// account is nil for the demo.
	account *Account

	mu     sync.Mutex
	recent []recentResponse
}

type recentResponse struct {
	path string
	body []byte
	at   time.Time
}

// IsDemo reports whether the notes are invented.
func (l *Library) IsDemo() bool { return l.account == nil }

func (l *Library) link(number string) string { return l.portal + "/notes/" + number }

func (l *Library) readRecent(ctx context.Context, path string) ([]byte, error) {
	l.mu.Lock()
	l.recent = slices.DeleteFunc(l.recent, func(r recentResponse) bool { return time.Since(r.at) > recentFor })
	if i := slices.IndexFunc(l.recent, func(r recentResponse) bool { return r.path == path }); i >= 0 {
		defer l.mu.Unlock()
		return l.recent[i].body, nil
	}
	l.mu.Unlock()

	body, err := l.read(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent = append(l.recent[max(len(l.recent)+1-recentResponses, 0):], recentResponse{path, body, time.Now().Round(0)})
	return body, nil
}

// forget drops a response that turned out to hold a failure.
func (l *Library) forget(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recent = slices.DeleteFunc(l.recent, func(r recentResponse) bool { return r.path == path })
}

// Search implements knowledge.Source.
func (l *Library) Search(ctx context.Context, words string, limit int) ([]knowledge.Hit, error) {
	found, err := l.Find(ctx, words, english, limit)
	if err != nil {
		return nil, err
	}
	var hits []knowledge.Hit
	for rank, hit := range found.Hits {
		hits = append(hits, knowledge.Hit{
			ID:      idPrefix + hit.Number,
			Title:   l.marked(hit.Title),
			URL:     hit.URL,
			Snippet: joinPresent(", ", hit.Component, hit.Date),
			Score:   knowledge.RankScore(rank),
			Library: "📝 SAP Notes",
		})
	}
	return hits, nil
}

// Owns implements knowledge.Source.
func (l *Library) Owns(id string) bool {
	note, _ := SplitID(id)
	_, err := ParseNumber(note)
	return err == nil || strings.HasPrefix(id, idPrefix)
}

// SplitID parts an ID such as "note:2744792#validity" into note and section. In "note #2744792", a title or a link, #
// names no section.
func SplitID(id string) (note, section string) {
	note, section, _ = strings.Cut(id, "#")
	if _, err := ParseNumber(note); err != nil || strings.ContainsAny(note, " /") {
		return id, ""
	}
	return note, section
}

// Fetch implements knowledge.Source.
func (l *Library) Fetch(ctx context.Context, id string) (knowledge.Document, error) {
	id, section := SplitID(id)
	note, err := l.Get(ctx, id, english)
	if err != nil {
		return knowledge.Document{}, err
	}
	return note.Document(ctx, section)
}

func (l *Library) marked(title string) string {
	if l.IsDemo() {
		return title + " (invented demo note)"
	}
	return title
}

func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// quoteText clips after quoting, since escapes cost tokens too.
func quoteText(text string, budget int) string { return tokens.Clip(strconv.Quote(text), budget) }

func newFormatError(what string) error {
	return fmt.Errorf("SAP sent %s in a form that Syrup cannot read; SAP may have changed this interface. "+
		"The user can run `syrup-mcp doctor` and report it.", what)
}
