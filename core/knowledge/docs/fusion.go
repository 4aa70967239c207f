package docs

import (
	"slices"

	"syrup/core/knowledge/vectors"
)

const (
	// nearestPageCount is how many pages a search takes for their similarity, even if fewer hits are asked for.
	nearestPageCount = 16
	// These are the shares of similarity in the fused score, by the length of the query.
	keywordsVectorShare, sentenceVectorShare = 0.35, 0.45
	// A hit shows its page's nearest passage if that has this share of the best passage's keyword score.
	minNearestPassageShare = 0.8
)

// fuseMatches adds the pages of matches to results, and ranks all by a weighted sum of the keyword score and the
// similarity, each relative to the best one.
func (q *query) fuseMatches(results []result, matches []vectors.Match) ([]result, error) {
	// Pages that lack a name do not answer a search for it.
	acceptsOtherPages := !q.isName() || !q.isIdentifier() || q.unknownWeight > 0
	bestSimilarity := 0.0
	for _, match := range matches {
		page := int(q.pageByKey[match.PageKey])
		index := slices.IndexFunc(results, func(r result) bool { return r.page == page })
		if index < 0 {
			if match.Similarity <= 0 || !acceptsOtherPages {
				continue
			}
			r, err := q.readBestPassage(page)
			if err != nil {
				return nil, err
			}
			index = len(results)
			results = append(results, r)
		}
		results[index].match = &match
		bestSimilarity = max(bestSimilarity, match.Similarity)
	}
	// A page that shares one word with the query must not get the full keyword score for lack of a better one.
	bestKeywordScore := minRelativeScore * q.getTotalWeight()
	for _, r := range results {
		bestKeywordScore = max(bestKeywordScore, r.keywordScore)
	}
	vectorShare := interpolate(keywordsVectorShare, sentenceVectorShare, q.sentenceLikeness)
	for i := range results {
		r := &results[i]
		r.score = computeRatio(r.keywordScore, bestKeywordScore)
		if r.match != nil {
			r.score = interpolate(r.score, computeRatio(r.match.Similarity, bestSimilarity), vectorShare)
		}
	}
	sortByScore(results)
	return results, nil
}

// computeRatio returns a value from 0 to 1.
func computeRatio(value, best float64) float64 {
	if value <= 0 {
		return 0
	}
	return value / best
}

// selectPassage returns the passage to show for a result: the nearest of its page, unless the keywords clearly favour
// another.
func (q *query) selectPassage(r result) (result, error) {
	if r.match == nil || q.isName() && r.keywordScore > 0 {
		return r, nil
	}
	passage := q.pages[r.page].first + r.match.Passage
	if passage == r.passage || passage >= q.pages[r.page].end {
		return r, nil
	}
	nearest, err := q.readPassage(r.page, passage)
	if err != nil || nearest.keywordScore < minNearestPassageShare*r.keywordScore {
		return r, err
	}
	nearest.score = r.score
	return nearest, nil
}
