package docs

import (
	"math"
	"slices"
	"strings"

	"syrup/core/knowledge/terms"
)

// A search is considered answered if one of its first results passes one of these thresholds.
const (
	examinedResultCount = 5
	// minCoverage applies to the share of the query's weight that one passage matches.
	minCoverage = 0.75
	// minRelativeScore applies to the keyword score, divided by the query's weight.
	minRelativeScore = 1.25
	// The similarity that an unrelated query reaches by chance grows with the logarithm of the size of the index.
	smallIndexMinSimilarity, largeIndexMinSimilarity = 0.16, 0.55
	// A small index lacks many ordinary words, so there an unknown word counts less against a result.
	smallIndexUnknownShare = 0.5
	largeIndexPassageCount = 20_000
)

// isAnswered reports whether one of results is likely to answer. Words that no page has count against all of them.
func (q *query) isAnswered(results []result) bool {
	weight := q.getTotalWeight()
	minSimilarity := q.interpolateBySize(smallIndexMinSimilarity, largeIndexMinSimilarity)
	return slices.ContainsFunc(results[:min(len(results), examinedResultCount)], func(r result) bool {
		return r.matchedWeight >= minCoverage*weight || r.keywordScore >= minRelativeScore*weight ||
			r.match != nil && r.match.Similarity >= minSimilarity
	})
}

func (q *query) getTotalWeight() float64 {
	return terms.SumWeights(q.concepts) + q.interpolateBySize(smallIndexUnknownShare, 1)*q.unknownWeight
}

func (s *snapshot) interpolateBySize(small, large float64) float64 {
	return interpolate(small, large, min(math.Log(float64(len(s.lengths)))/math.Log(largeIndexPassageCount), 1))
}

// suggestLibrary returns the first library of the catalog that covers a product which the query names and no installed
// library covers, or "".
func (s *snapshot) suggestLibrary(query string) string {
	words := strings.Split(slugify(query), "-")
	for _, candidate := range catalog() {
		for product := range strings.FieldsSeq(candidate.products) {
			covers := func(l library) bool { return slices.Contains(strings.Fields(l.products), product) }
			if slices.Contains(words, product) && !slices.ContainsFunc(s.libraries, covers) {
				return candidate.name
			}
		}
	}
	return ""
}
