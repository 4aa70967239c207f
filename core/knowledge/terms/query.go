package terms

import (
	_ "embed" // For the synonyms.
	"slices"
	"strings"
	"sync"
)

// maxConcepts bounds the work that a pasted page of text causes.
const maxConcepts = 32

// How much a term counts beside the word that was typed.
const (
	partWeight    = 0.3
	joinedWeight  = 0.8
	synonymWeight = 0.8
	vagueWeight   = 0.2
)

// Concept is one thing that a query asks for. A text counts for the best of its forms only.
type Concept struct {
	// Typed is the word of the query that it comes from.
	Typed  string
	Weight float64
	// Forms starts with the term that was typed.
	Forms []Form
	// Kind is that of the typed term.
	Kind Kind
}

// Form is one way in which a text may express a concept.
type Form struct {
	Term   string
	Weight float64
	// IsGerman restricts the form to German pages: on others, "list" would match "listen".
	IsGerman bool
}

// Parse reads a query as plain text: no character and no word is an operator.
func Parse(query string) []Concept {
	var analyzer Analyzer
	var concepts []Concept
	tokens := slices.Collect(analyzer.Tokens(query))
	isIgnored := func(token Token) bool { return token.Kind == Word && isStopWord(query[token.Start:token.End]) }
	if meaningful := slices.DeleteFunc(slices.Clone(tokens), isIgnored); len(meaningful) > 0 {
		tokens = meaningful
	}
	for _, token := range tokens {
		weight := [...]float64{Word: 1, Part: partWeight, Joined: joinedWeight}[token.Kind]
		if isVague(query[token.Start:token.End]) {
			weight *= vagueWeight
		}
		if at := indexOf(concepts, token.Term); at >= 0 {
			concepts[at].Weight = max(concepts[at].Weight, weight)
		} else if token.Term != "" && len(concepts) < maxConcepts {
			concepts = append(
				concepts,
				Concept{
					Typed:  query[token.Start:token.End],
					Weight: weight,
					Kind:   token.Kind,
					Forms:  []Form{{Term: token.Term, Weight: 1}},
				},
			)
		}
	}
	addForms(concepts, query, &analyzer)
	return concepts
}

func indexOf(concepts []Concept, term string) int {
	return slices.IndexFunc(concepts, func(c Concept) bool { return c.Forms[0].Term == term })
}

// addForms adds synonyms. Neighbours may have one together ("value help"), or be written as one word elsewhere ("change
// log").
func addForms(concepts []Concept, query string, analyzer *Analyzer) {
	var typed []word
	for start, end := range scanWords(query) {
		typed = append(typed, analyzer.analyze(query[start:end]))
	}
	for i := range min(len(typed), 4*maxConcepts) {
		var joined strings.Builder
		for n, last := range typed[i:min(i+3, len(typed))] {
			joined.WriteString(last.folded)
			term := analyzer.analyze(joined.String()).term
			for _, member := range typed[i : i+n+1] {
				at := indexOf(concepts, member.term)
				if at < 0 {
					continue
				}
				// The members share the weight, or one match would count once for each of them.
				share := 1 / (1 + 0.5*float64(n))
				if n == 1 && indexOf(concepts, term) < 0 {
					concepts[at].add(Form{Term: term, Weight: share})
				}
				for _, synonym := range synonyms()[term] {
					if indexOf(concepts, synonym) < 0 {
						concepts[at].add(Form{Term: synonym, Weight: synonymWeight * share})
					}
				}
			}
		}
	}
}

// SumWeights adds up the weights of the concepts.
func SumWeights(concepts []Concept) (total float64) {
	for _, concept := range concepts {
		total += concept.Weight
	}
	return total
}

// ExtractKeywords returns the words of a query that carry its meaning, as typed, for an engine that weighs all words
// alike.
func ExtractKeywords(query string) []string {
	var typed, keywords []string
	for field := range strings.FieldsSeq(query) {
		field = strings.Trim(field, `"*?!,.;:()`)
		if field == "" {
			continue
		}
		if typed = append(typed, field); stem(fold(field)) != "" && !isStopWord(field) && !isVague(field) {
			keywords = append(keywords, field)
		}
	}
	if keywords == nil {
		return typed
	}
	return keywords
}

func (c *Concept) add(form Form) {
	if form.Term != "" && !slices.ContainsFunc(c.Forms, func(other Form) bool { return other.Term == form.Term }) {
		c.Forms = append(c.Forms, form)
	}
}

// isStopWord reports the words that make a sentence of a question. In capitals they are keywords, as in ABAP's WHERE.
func isStopWord(typed string) bool {
	const stopWords = " i me my we our us he she his her its they them their these those there here how what which " +
		"who why when where do does did doesn don didn isn aren was were been being am has have had " +
		"will would should could shall may might must if so but then than from into onto on about " +
		"some any please want wants way also just very really someone something "
	if len(typed) > 1 && typed == strings.ToUpper(typed) {
		return false
	}
	lowerCase := strings.ToLower(typed)
	return strings.Contains(stopWords, " "+lowerCase+" ") || isGermanStopWord(lowerCase)
}

// isVague reports the words that say little in a question, however rare they are in documentation.
func isVague(typed string) bool {
	const vague = " make makes sure let lets get gets give see use using need find know put go goes going keep " +
		"take come tell turn instead several many much most more another other same one each every " +
		"everyone all only without after before until while because not no out up off over between " +
		"still already again even themselves itself own thing things sap "
	return strings.Contains(vague, " "+strings.ToLower(typed)+" ") && typed != strings.ToUpper(typed)
}

//go:embed synonyms.txt
var synonymRows string

var synonyms = sync.OnceValue(func() map[string][]string {
	table := map[string][]string{}
	termsOf := func(list string) (terms []string) {
		for entry := range strings.SplitSeq(list, ",") {
			terms = append(terms, stem(strings.ReplaceAll(entry, " ", "")))
		}
		return terms
	}
	for row := range strings.Lines(synonymRows) {
		if row = strings.TrimSpace(row); row == "" || row[0] == '#' {
			continue
		}
		from, to, oneWay := strings.Cut(row, ">")
		if !oneWay {
			to = from
		}
		targets := termsOf(to)
		for _, term := range termsOf(from) {
			table[term] = append(table[term], targets...)
		}
	}
	return table
})
