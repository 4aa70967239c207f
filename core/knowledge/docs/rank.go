package docs

import (
	"cmp"
	"database/sql"
	"math"
	"slices"
	"strings"

	"syrup/core/knowledge"
	"syrup/core/knowledge/terms"
)

// bm25 holds the parameters of BM25F for one kind of text.
type bm25 struct {
	// saturation is k1, and lengthShare is b.
	saturation, lengthShare float64
	// These say how many uses in the text a use in that place is worth.
	heading, title, context float64
}

var (
	forPassages = bm25{saturation: 1.8, lengthShare: 0.5, heading: 2, title: 1.5, context: 1}
	forPages    = bm25{saturation: 4, lengthShare: 0.75, heading: 2, title: 6, context: 1}
)

const (
	// A page's score adds to that of each of its passages. The words of a sentence are spread more widely over the page
	// that answers it than keywords are.
	keywordsPageShare, sentencePageShare = 0.9, 2.0
	// openingBoost favours a page's first passage, which says what the page is about.
	openingBoost = 1.08
	// productBoost favours the libraries whose product the query names. Their pages seldom say it, so the word itself
	// counts less.
	productBoost, productWeight = 1.5, 0.5
	// rarityPower is below 1 because the rarest word of a question is often one that the asker merely happened to use.
	rarityPower = 0.7
	// A page's second-best passage is a candidate too if it has secondPassageShare of the best one's score.
	secondPassageShare = 0.85
)

// score is a term's worth from 0 to 1, in a text of relativeLength times the usual length.
func (m bm25) score(count, relativeLength float64, fields fieldSet) float64 {
	frequency := count / (1 - m.lengthShare + m.lengthShare*relativeLength)
	if fields&inHeading != 0 {
		frequency += m.heading
	}
	if fields&inTitle != 0 {
		frequency += m.title
	}
	if fields&(inParent|inTopic) != 0 {
		frequency += m.context
	}
	return frequency / (frequency + m.saturation)
}

// ranker scores the passages and pages of a snapshot.
type ranker struct {
	*snapshot
	// Room for one search's sums.
	passageScores, pageScores scores
	pageUses                  []pageUse
	pageShare                 float64
	// unknownWeight is the weight that the words which no page has would have as the rarest words.
	unknownWeight float64
	libraryBoosts []float64
	// analyzer keeps the stems that reranking has met.
	analyzer terms.Analyzer
}

func newRanker(s *snapshot) *ranker {
	return &ranker{
		snapshot:      s,
		passageScores: newScores(len(s.lengths)),
		pageScores:    newScores(len(s.pages)),
		pageUses:      make([]pageUse, len(s.pages)),
	}
}

// scores adds up, for each text, the best form of each concept.
type scores struct {
	sum, best []float32
	touched   []int32
}

func newScores(texts int) scores {
	return scores{sum: make([]float32, texts), best: make([]float32, texts)}
}

func (s *scores) recordForm(text int, score float64) {
	if s.best[text] == 0 {
		s.touched = append(s.touched, int32(text))
	}
	s.best[text] = max(s.best[text], float32(score))
}

// finishConcept ends a concept.
func (s *scores) finishConcept() {
	for _, text := range s.touched {
		s.sum[text], s.best[text] = s.sum[text]+s.best[text], 0
	}
	s.touched = s.touched[:0]
}

// pageUse sums up a page's postings of one term.
type pageUse struct {
	count  float32
	fields fieldSet
}

// scoreConcepts computes the score of each page and passage, which stays valid until the next call.
// It multiplies each concept's weight by its rarity, which is 0 for one that no page has.
func (r *ranker) scoreConcepts(tx *sql.Tx, concepts []terms.Concept, sentenceLikeness float64) error {
	r.pageShare = interpolate(keywordsPageShare, sentencePageShare, sentenceLikeness)
	clear(r.passageScores.sum)
	clear(r.pageScores.sum)
	r.libraryBoosts = r.computeProductBoosts(concepts)
	r.unknownWeight = 0
	isWholeFound := false
	for i := range concepts {
		concept := &concepts[i]
		// The parts of an identifier count only if the whole is unknown; otherwise their hits would pad the answer.
		if concept.Kind == terms.Part && isWholeFound {
			concept.Weight = 0
		} else if err := r.addConcept(tx, concept); err != nil {
			return err
		}
		if concept.Kind == terms.Word {
			isWholeFound = concept.Weight > 0
		}
	}
	return nil
}

// getBoost is the factor that a page's own weight and the product named in the query apply to its scores.
func (r *ranker) getBoost(page int) float64 {
	return r.pages[page].weight * r.libraryBoosts[r.pages[page].library]
}

// findBestPages returns the pages with the highest scores among the libraries in scope.
func (r *ranker) findBestPages(scope []bool, count int) (best []knowledge.Scored) {
	var passages []knowledge.Scored
	for i, p := range r.pages {
		if r.pageScores.sum[i] > 0 && scope[p.library] {
			passages = r.findBestPassages(i, passages[:0])
			best = knowledge.InsertBest(best, knowledge.Scored{Index: i, Score: passages[0].Score * r.getBoost(i)}, count)
		}
	}
	return best
}

// findBestPassages appends the two best matching passages of a page to an empty list.
func (r *ranker) findBestPassages(page int, list []knowledge.Scored) []knowledge.Scored {
	for passage := r.pages[page].first; passage < r.pages[page].end; passage++ {
		if r.passageScores.sum[passage] > 0 {
			list = knowledge.InsertBest(list, knowledge.Scored{Index: passage, Score: r.getScore(page, passage)}, 2)
		}
	}
	return list
}

// getScore is a passage's score together with that of its page, before the boost.
func (r *ranker) getScore(page, passage int) float64 {
	score := float64(r.passageScores.sum[passage]) + r.pageShare*float64(r.pageScores.sum[page])
	if passage == r.pages[page].first {
		return score * openingBoost
	}
	return score
}

// computeProductBoosts returns each library's boost, and lowers the weight of the concepts that name a product.
func (r *ranker) computeProductBoosts(concepts []terms.Concept) []float64 {
	boosts := slices.Repeat([]float64{1}, len(r.libraries))
	named := map[int]bool{}
	for i, l := range r.libraries {
		for product := range r.analyzer.Tokens(l.products) {
			at := slices.IndexFunc(concepts,
				func(c terms.Concept) bool { return c.Kind == product.Kind && c.Forms[0].Term == product.Term })
			// One word of a name such as team-guides does not name it.
			if at >= 0 &&
				(product.Kind == terms.Joined || product.Kind == terms.Word && !strings.ContainsAny(l.products, "-.")) {
				boosts[i], named[at] = productBoost, true
			}
		}
	}
	for at := range named {
		concepts[at].Weight *= productWeight
	}
	return boosts
}

// addConcept adds a concept's best form to the score of each passage and page.
func (r *ranker) addConcept(tx *sql.Tx, concept *terms.Concept) error {
	defer r.passageScores.finishConcept()
	defer r.pageScores.finishConcept()
	typedRarity := 0.0
	for _, form := range concept.Forms {
		found, err := r.readPostings(tx, form.Term)
		if err != nil {
			return err
		}
		if form.IsGerman {
			found = slices.DeleteFunc(slices.Clone(found), func(p posting) bool { return !r.pages[p.page].isGerman })
		}
		if len(found) == 0 {
			continue
		}
		using := r.sumByPage(found)
		rarity := r.computeRarity(len(using), len(found))
		// A rare synonym is no better evidence than the word that was typed.
		typedRarity = cmp.Or(typedRarity, rarity)
		weight := concept.Weight * form.Weight * min(rarity, typedRarity)
		for _, p := range found {
			fields := p.fields | r.pageUses[p.page].fields&pageFields
			r.passageScores.recordForm(int(p.passage),
				weight*forPassages.score(float64(p.count), float64(r.lengths[p.passage])/r.meanPassage, fields))
		}
		for _, index := range using {
			use, page := r.pageUses[index], r.pages[index]
			r.pageUses[index] = pageUse{}
			r.pageScores.recordForm(index, weight*forPages.score(float64(use.count), page.length/r.meanPage, use.fields))
			if inherited := weight * forPassages.score(0, 1, use.fields&pageFields); inherited > 0 {
				for passage := page.first; passage < page.end; passage++ {
					r.passageScores.recordForm(passage, inherited)
				}
			}
		}
	}
	if typedRarity == 0 && concept.Kind == terms.Word {
		r.unknownWeight += concept.Weight * r.computeRarity(1, 1)
	}
	concept.Weight *= typedRarity
	return nil
}

func (r *ranker) computeRarity(pageCount, passageCount int) float64 {
	return math.Pow(computeIDF(pageCount, len(r.pages))+computeIDF(passageCount, len(r.lengths)), rarityPower)
}

// sumByPage fills in pageUses, and returns the pages that it touched.
func (r *ranker) sumByPage(found []posting) (using []int) {
	for _, p := range found {
		use := &r.pageUses[p.page]
		if *use == (pageUse{}) {
			using = append(using, int(p.page))
		}
		*use = pageUse{use.count + float32(p.count), use.fields | p.fields}
	}
	return using
}

func interpolate(from, to, fraction float64) float64 { return from + (to-from)*fraction }

func computeIDF(matching, all int) float64 {
	return math.Log(1 + (float64(all-matching)+0.5)/(float64(matching)+0.5))
}
