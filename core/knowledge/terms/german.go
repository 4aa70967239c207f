package terms

import (
	"slices"
	"strings"
	"unicode"
)

// The index holds English stems only. German inflections are found by expanding the query, which needs no language
// detection while indexing, and works on an index that is already built.

const (
	inflectionWeight = 0.9
	minGermanStem    = 4
)

// GetGermanMarkers returns the terms of common German words that are rare in English text and in code.
func GetGermanMarkers() []string {
	var markers []string
	for word := range strings.FieldsSeq("und der das dem den ein eine einen einer ist sind wird werden nicht für auf" +
		" bei zu zum zur von nach oder wenn sie im") {
		markers = append(markers, stem(fold(word)))
	}
	return markers
}

// isGermanStopWord reports the German words that make a sentence of a question and are not English words.
func isGermanStopWord(lowerCase string) bool {
	const stopWords = " wie wo wer wann warum welche welcher welches ich wir sie es der das dem den ein eine einen einem" +
		" einer eines und oder ist sind wird werden kann können muss soll für auf bei zu zum zur von vom im "
	return strings.Contains(stopWords, " "+lowerCase+" ")
}

// addGermanForms adds the regular inflections of a word, in each spelling of its umlauts and of ß.
func (c *Concept) addGermanForms() {
	lowerCase := strings.ToLower(c.Typed)
	if c.Kind != Word || strings.ContainsFunc(lowerCase, func(r rune) bool { return !unicode.Is(unicode.Latin, r) }) {
		return
	}
	// fold drops the dots of an umlaut, which also makes Auftrag the stem of Aufträge.
	spellings := []string{
		fold(lowerCase),
		fold(strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss").Replace(lowerCase)),
		fold(strings.NewReplacer("ae", "a", "oe", "o", "ue", "u").Replace(lowerCase)),
		fold(strings.NewReplacer("ae", "a", "oe", "o", "ue", "u", "ss", "ß").Replace(lowerCase)),
	}
	// A plural may add an umlaut to the last vowel, which may be spelled with an e.
	if index := strings.LastIndexAny(spellings[0], "aou"); index >= 0 {
		spellings = append(spellings, spellings[0][:index+1]+"e"+spellings[0][index+1:])
	}
	endings := []string{"", "e", "en", "er", "ern", "es", "em", "n", "s", "t", "et", "nen", "se", "sen", "ien"}
	for i, spelling := range spellings {
		if slices.Contains(spellings[:i], spelling) {
			continue
		}
		for _, typedEnding := range endings {
			base, found := strings.CutSuffix(spelling, typedEnding)
			if !found || len(base) < minGermanStem || !acceptsEnding(base, typedEnding) {
				continue
			}
			for _, ending := range endings {
				if acceptsEnding(base, ending) {
					c.add(Form{Term: stem(base + ending), Weight: inflectionWeight, IsGerman: true})
				}
			}
			// Konto and Konten, Firma and Firmen, Datum and Daten.
			if typedEnding == "en" {
				for _, ending := range []string{"o", "a", "um"} {
					c.add(Form{Term: stem(base + ending), Weight: inflectionWeight, IsGerman: true})
				}
			}
		}
		for _, ending := range []string{"o", "a", "um"} {
			if base, found := strings.CutSuffix(spelling, ending); found && len(base) >= minGermanStem {
				c.add(Form{Term: stem(base + "en"), Weight: inflectionWeight, IsGerman: true})
			}
		}
	}
}

// acceptsEnding restricts the endings that follow certain letters only.
func acceptsEnding(base, ending string) bool {
	hasSuffix := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(base, suffix) })
	}
	switch ending {
	case "":
		return true
	case "n":
		return hasSuffix("e", "el", "er")
	case "nen":
		return hasSuffix("in")
	case "se", "sen":
		return hasSuffix("nis")
	case "ien":
		return hasSuffix("al", "ip")
	case "s":
		return !hasSuffix("s")
	}
	return !hasSuffix("e")
}

// RemoveGermanForms returns concepts with only the forms that apply to a page in any language.
func RemoveGermanForms(concepts []Concept) []Concept {
	concepts = slices.Clone(concepts)
	for i, concept := range concepts {
		concepts[i].Forms = slices.DeleteFunc(slices.Clone(concept.Forms), func(form Form) bool { return form.IsGerman })
	}
	return concepts
}

// AddGermanForms adds German inflections to each concept.
func AddGermanForms(concepts []Concept) {
	for i := range concepts {
		concepts[i].addGermanForms()
	}
}
