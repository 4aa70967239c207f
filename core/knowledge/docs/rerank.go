package docs

import (
	"cmp"
	"database/sql"
	"path"
	"slices"
	"strings"

	"syrup/core/knowledge/terms"
	"syrup/core/knowledge/vectors"
)

// What a passage gains, as a share of the weight of the concepts involved.
const (
	// nearGain is for matches within nearBytes of each other.
	nearGain, nearBytes = 0.3, 150
	// pairGain is for two words that follow each other as in the query, at most pairBytes apart.
	pairGain, pairBytes = 0.3, 5
	// headingGain is for a title, and again for a heading, that says nothing but the query.
	headingGain = 0.35
	// literalGain is for holding the whole query, letter for letter.
	literalGain = 0.3
)

// contradictionWeight marks down a page about another runtime or OData version than the query names.
const contradictionWeight = 0.7

// tutorialWeight marks down a step of a tutorial when the query is a name: its listings repeat names without
// explaining.
const tutorialWeight = 0.75

type query struct {
	concepts []terms.Concept
	// englishConcepts is concepts without the German forms.
	englishConcepts []terms.Concept
	// literal is the query as typed, in lower case.
	literal string
	// sentenceLikeness rises from 0 for a name or a few keywords to 1 for a sentence.
	sentenceLikeness float64
	// selectText is closed with the transaction.
	selectText *sql.Stmt
	*ranker
}

// newQuery scores all pages for text.
func newQuery(tx *sql.Tx, r *ranker, text string) (*query, error) {
	literal := strings.ToLower(strings.Join(strings.Fields(strings.Trim(text, "\"'`")), " "))
	q := &query{concepts: terms.Parse(text), literal: literal, ranker: r}
	const maxKeywordCount, minSentenceLength = 3, 7
	wordCount := min(max(len(strings.Fields(text)), maxKeywordCount), minSentenceLength)
	q.sentenceLikeness = float64(wordCount-maxKeywordCount) / (minSentenceLength - maxKeywordCount)
	if r.hasGermanPages {
		terms.AddGermanForms(q.concepts)
	}
	err := r.scoreConcepts(tx, q.concepts, q.sentenceLikeness)
	if err != nil {
		return nil, err
	}
	q.englishConcepts = terms.RemoveGermanForms(q.concepts)
	q.selectText, err = tx.Prepare("SELECT path, title, url || fragment, heading, anchor, text, size " +
		"FROM pages, passages WHERE pages.id = ? AND passages.id = ?")
	return q, err
}

func (q *query) isName() bool { return !strings.Contains(q.literal, " ") }

// isIdentifier reports whether the query has parts, as groupHeaderFactory and cds.spawn do.
func (q *query) isIdentifier() bool { return len(q.concepts) > 1 }

// result is a passage that may be its page's hit.
type result struct {
	// page and passage are indexes into the snapshot.
	page, passage int
	library       library
	// concepts has the forms that apply to the page's language.
	concepts                                []terms.Concept
	path, title, url, heading, anchor, text string
	size                                    int64

	// matchedWeight is the weight of the concepts that the passage expresses.
	matchedWeight float64
	keywordScore  float64
	// match is nil if the page has no vectors, or the search uses keywords only.
	match *vectors.Match
	// score determines the rank.
	score float64
}

// readPassage adds to a passage's score what only its text can show.
func (q *query) readPassage(page, passage int) (result, error) {
	stats := q.pages[page]
	r := result{page: page, passage: passage, library: q.libraries[stats.library], concepts: q.englishConcepts}
	if stats.isGerman {
		r.concepts = q.concepts
	}
	row := q.selectText.QueryRow(stats.id, stats.id<<passageBits+int64(passage-stats.first))
	if err := row.Scan(&r.path, &r.title, &r.url, &r.heading, &r.anchor, &r.text, &r.size); err != nil {
		return r, err
	}
	r.text, _ = extractPlainText(r.text)
	titledText := formatSectionTitle(r.title, r.heading) + "\n" + r.text
	matches := q.analyzer.FindMatches(titledText, r.concepts)
	r.matchedWeight = terms.SumMatchedWeight(matches, r.concepts)
	r.score = (q.getScore(page, passage) + q.scoreProximity(matches) + q.scoreHeadings(r)) * q.getBoost(page)
	if strings.Contains(strings.ToLower(titledText), q.literal) {
		r.score += literalGain * terms.SumWeights(q.concepts) * q.getBoost(page)
	}
	if q.contradictsQuery(r) {
		r.score *= contradictionWeight
	}
	if q.isName() && strings.HasPrefix(r.title, "Step ") {
		r.score *= tutorialWeight
	}
	r.keywordScore = r.score
	return r, nil
}

// readBestPassage returns the passage of a page that best matches the keywords, or its first one if none does.
func (q *query) readBestPassage(page int) (best result, err error) {
	passages := q.findBestPassages(page, nil)
	if len(passages) == 0 {
		return q.readPassage(page, q.pages[page].first)
	}
	for i, passage := range passages {
		if passage.Score < secondPassageShare*passages[0].Score {
			break
		}
		r, err := q.readPassage(page, passage.Index)
		if err != nil {
			return best, err
		}
		if i == 0 || r.score > best.score {
			best = r
		}
	}
	return best, nil
}

// rankByKeywords returns the best passage of each of the best pages, best first.
func (q *query) rankByKeywords(scope []bool, count int) ([]result, error) {
	var results []result
	for _, page := range q.findBestPages(scope, count) {
		r, err := q.readBestPassage(page.Index)
		if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	sortByScore(results)
	return results, nil
}

func sortByScore(results []result) {
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.score, a.score) })
}

// contradictsQuery reports whether the page is filed under one of two rivals, such as Java and Node.js, and the query
// names
// only the other.
func (q *query) contradictsQuery(r result) bool {
	queryWords := strings.Split(slugify(q.literal), "-")
	pageWords := strings.Split(slugify(r.library.name+" "+path.Dir(r.path)+" "+r.title), "-")
	for _, alternatives := range [][2]string{{"java", "node nodejs js"}, {"v2", "v4"}} {
		if findSide(queryWords, alternatives)*findSide(pageWords, alternatives) < 0 {
			return true
		}
	}
	return false
}

// findSide is -1 if the words name only the first of the rivals, 1 if only the second, and else 0.
func findSide(words []string, alternatives [2]string) (side int) {
	for i, names := range alternatives {
		if slices.ContainsFunc(strings.Fields(names), func(name string) bool { return slices.Contains(words, name) }) {
			side += 2*i - 1
		}
	}
	return side
}

// scoreProximity rewards matches that stand together, and pairs of words in the query's order.
func (q *query) scoreProximity(matches []terms.Match) float64 {
	_, _, nearWeight := terms.FindDensestSpan(matches, q.concepts, nearBytes)
	pairWeights := make([]float64, len(q.concepts))
	for i, first := range matches {
		if q.concepts[first.Concept].Kind != terms.Word {
			continue
		}
		next := first.Concept + 1
		for next < len(q.concepts) && q.concepts[next].Kind != terms.Word {
			next++
		}
		for _, second := range matches[i+1:] {
			if second.Start > first.End+pairBytes {
				break
			}
			if second.Concept == next {
				weight := min(first.Weight*q.concepts[first.Concept].Weight, second.Weight*q.concepts[next].Weight)
				pairWeights[first.Concept] = max(pairWeights[first.Concept], weight)
			}
		}
	}
	score := nearGain * nearWeight
	for _, weight := range pairWeights {
		score += pairGain * weight
	}
	return score
}

// scoreHeadings rewards a title, and again a heading, by the weight of the concepts in it times the share of its words
// that they make up.
func (q *query) scoreHeadings(r result) (score float64) {
	for _, heading := range []string{r.title, r.heading} {
		wordCount := 0
		for token := range q.analyzer.Tokens(heading) {
			if token.Kind == terms.Word {
				wordCount++
			}
		}
		matches := q.analyzer.FindMatches(heading, r.concepts)
		weight := terms.SumMatchedWeight(matches, r.concepts)
		matchedCount := len(slices.CompactFunc(matches, func(a, b terms.Match) bool { return a.Start == b.Start }))
		score += headingGain * weight * float64(matchedCount) / float64(max(wordCount, matchedCount, 1))
	}
	return score
}
