package terms

import (
	"strings"
	"unicode/utf8"
)

// Match is one place where a text expresses a concept.
type Match struct {
	// Concept is an index into the query's concepts.
	Concept int
	// Weight is that of the form.
	Weight     float64
	Start, End int
}

// FindMatches returns where text expresses the concepts, in order.
func (a *Analyzer) FindMatches(text string, concepts []Concept) []Match {
	var matches []Match
	for token := range a.Tokens(text) {
		for i, concept := range concepts {
			for _, form := range concept.Forms {
				if form.Term == token.Term {
					matches = append(matches, Match{i, form.Weight, token.Start, token.End})
				}
			}
		}
	}
	return matches
}

// FindDensestSpan returns the stretch of at most width bytes that holds the most weight, counting each concept once.
func FindDensestSpan(matches []Match, concepts []Concept, width int) (start, end int, weight float64) {
	for i, first := range matches {
		var seen [maxConcepts]float64
		sum, last := 0.0, first.End
		for _, match := range matches[i:] {
			if match.End-first.Start > width {
				break
			}
			if gain := match.Weight - seen[match.Concept]; gain > 0 {
				sum, seen[match.Concept], last = sum+gain*concepts[match.Concept].Weight, match.Weight, match.End
			}
		}
		if sum > weight {
			start, end, weight = first.Start, last, sum
		}
	}
	return start, end, weight
}

// SumMatchedWeight adds up the weights of the concepts that have a match, each times that of its best form.
func SumMatchedWeight(matches []Match, concepts []Concept) (sum float64) {
	var bestForms [maxConcepts]float64
	for _, match := range matches {
		bestForms[match.Concept] = max(bestForms[match.Concept], match.Weight)
	}
	for i, concept := range concepts {
		sum += bestForms[i] * concept.Weight
	}
	return sum
}

// ExtractExcerpt returns about width bytes of text around the best matches, on one line, from the start of a sentence
// if one is near. A text usually explains its heading first, so its start is shown unless a later part matches clearly
// better than the two together.
func (a *Analyzer) ExtractExcerpt(heading, text string, concepts []Concept, width int) string {
	first, last, best := FindDensestSpan(a.FindMatches(text, concepts), concepts, width*2/3)
	opening := heading + "\n" + text[:min(len(text), width*3/4)]
	if _, _, weight := FindDensestSpan(a.FindMatches(opening, concepts), concepts, len(opening)); weight >= 0.8*best {
		first, last = 0, 0
	}
	lead := max(0, last-width*3/4)
	start, prefix := 0, ""
	if lead > 0 {
		before := text[min(lead, first):first]
		if at := max(strings.LastIndex(before, "\n"), strings.LastIndex(before, ". ")); at >= 0 {
			start = first - len(before) + at + 1
		} else {
			start, prefix = first-len(before)+strings.Index(before+" ", " "), "…"
		}
	}
	// Indentation is dropped below, so more is read than will be shown.
	excerpt := strings.Join(strings.Fields(text[start:min(len(text), start+4*width)]), " ")
	if len(excerpt) <= width && start+4*width >= len(text) {
		return prefix + excerpt
	}
	excerpt = strings.ToValidUTF8(excerpt[:min(len(excerpt), width+utf8.UTFMax)], "")
	if at := strings.LastIndex(excerpt, ". "); at > width*3/4 {
		return prefix + excerpt[:at+1]
	}
	if at := strings.LastIndex(excerpt, " "); at > width/2 {
		excerpt = excerpt[:at]
	}
	return prefix + excerpt + "…"
}

// ComputeCoverage returns the share of the concepts' weight that text expresses, from 0 to 1.
func (a *Analyzer) ComputeCoverage(text string, concepts []Concept) float64 {
	weight := SumMatchedWeight(a.FindMatches(text, concepts), concepts)
	if weight == 0 {
		return 0
	}
	return weight / SumWeights(concepts)
}
