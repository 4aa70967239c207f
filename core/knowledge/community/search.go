package community

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"syrup/core/knowledge"
	"syrup/core/knowledge/terms"
	"syrup/core/tokens"
	"syrup/core/web"
)

const (
	maxKeywords   = 6
	snippetTokens = 60
	// The best textHits hits carry up to textTokens of their text.
	textHits   = 3
	textTokens = 400
)

// Search implements knowledge.Source.
func (f *Forum) Search(ctx context.Context, words string, limit int) ([]knowledge.Hit, error) {
	found, err := f.find(ctx, words)
	var hits []knowledge.Hit
	for _, p := range found[:min(len(found), limit)] {
		hits = append(hits, knowledge.Hit{
			ID:      idPrefix + p.ID,
			Title:   web.PlainText(p.Subject),
			URL:     p.URL,
			Snippet: tokens.Clip(web.PlainText(p.Snippet), snippetTokens),
			Score:   math.Round(p.score*100) / 100,
			Library: "💬 Community " + p.facts(),
		})
	}
	return hits, err
}

// AddText puts the text of the best hits in place of their snippets.
func (f *Forum) AddText(ctx context.Context, hits []knowledge.Hit) error {
	hits = hits[:min(len(hits), textHits)]
	if len(hits) == 0 {
		return nil
	}
	var ids []string
	for _, hit := range hits {
		ids = append(ids, quote(strings.TrimPrefix(hit.ID, idPrefix)))
	}
	posts, err := f.posts(ctx, postFields+",body", "id in ("+strings.Join(ids, ", ")+")")
	for _, p := range posts {
		if at := slices.IndexFunc(hits, func(hit knowledge.Hit) bool { return hit.ID == idPrefix+p.ID }); at >= 0 {
			hits[at].Snippet = cmp.Or(tokens.Clip(p.text(), textTokens), hits[at].Snippet)
		}
	}
	return err
}

type scoredPost struct {
	post
	score float64
}

// find returns threads, the most relevant first. MATCHES takes any one of its words and lists the newest posts,
// so the threads that have all the words are asked for apart, and the order is made here.
func (f *Forum) find(ctx context.Context, words string) ([]scoredPost, error) {
	keywords := terms.ExtractKeywords(words)
	keywords = keywords[:min(len(keywords), maxKeywords)]
	if len(keywords) == 0 {
		return nil, nil
	}
	const inSubject, anywhere = "subject MATCHES %s", "(subject MATCHES %[1]s OR body MATCHES %[1]s)"
	all := func(format string) string {
		var conditions []string
		for _, keyword := range keywords {
			conditions = append(conditions, fmt.Sprintf(format, quote(keyword)))
		}
		return strings.Join(conditions, " AND ")
	}
	conditions := slices.Compact(
		[]string{all(inSubject), all(anywhere), fmt.Sprintf(anywhere, quote(strings.Join(keywords, " ")))})
	lists, failures := make([][]post, len(conditions)), make([]error, len(conditions))
	var running sync.WaitGroup
	for i, condition := range conditions {
		running.Go(func() { lists[i], failures[i] = f.posts(ctx, postFields, condition+" AND depth = 0 LIMIT 20") })
	}
	running.Wait()

	concepts := terms.Parse(words)
	var analyzer terms.Analyzer
	var found []scoredPost
	for i, list := range lists {
		for _, p := range list {
			if slices.ContainsFunc(found, func(other scoredPost) bool { return other.ID == p.ID }) {
				continue
			}
			inText := analyzer.ComputeCoverage(web.PlainText(p.Subject+" "+p.Snippet), concepts)
			if hasAllWords := i < 2; hasAllWords {
				inText = 1
			}
			// Having all the words counts most. Kudos only settle the order of posts that match alike.
			score := analyzer.ComputeCoverage(web.PlainText(p.Subject), concepts) + 2*inText + 0.05*math.Log1p(
				float64(max(p.Kudos.Sum.Weight, 0)),
			)
			found = append(found, scoredPost{p, score})
		}
	}
	if len(found) == 0 {
		return nil, cmp.Or(failures...)
	}
	slices.SortStableFunc(found,
		func(a, b scoredPost) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.Time, a.Time)) })
	return found, nil
}
