// Package glossary holds SAP knowledge as data: plain names, columns, codes, relationships and counting rules.
// docs/glossary.md describes the file format.
package glossary

import (
	"maps"
	"slices"
	"sync"

	"syrup/core/textmatch"
)

// Glossary is the content of one or more glossary files.
type Glossary struct {
	Entities []*Entity
	// Words are field words for every entity. The first candidate that an entity has is used.
	Words map[string][]string
	// Synonyms are further names for a field word, a state or the meaning of a code.
	Synonyms map[string][]string
	// Codes are by field name.
	Codes map[string]Codes
	// Units are the codes of the words that can follow a number, as in "10 pcs".
	Units map[string][]string
	// References name, for a field, the directory in which its values have names.
	References  map[string]string
	Directories map[string]Directory
	// Sequences are the fields whose groups are listed completely and in their own order, such as accounts.
	Sequences []string
	// FiscalCalendars are tried in order to find the current fiscal year of each company code.
	FiscalCalendars []FiscalCalendar `yaml:"fiscalCalendars"`
	// Rates says where SAP serves its exchange rates.
	Rates *RateSource

	entitiesByKey  map[string]*Entity
	entitiesByPath map[string]*Entity
}

// Codes are the values of a coded field.
type Codes struct {
	Meanings map[string]string
	// Words are further words for one or more codes.
	Words map[string][]string
}

// Directory says where the names and the master data of customers, products or accounts are.
type Directory struct {
	Entity, ID, Name string
	// SearchTerm is accepted in files of format 1, and has no effect.
	SearchTerm string `yaml:"searchTerm"`
	Language   string
	// Substitutes are fields of a document that already describe the ID, so that a list needs no name beside them.
	Substitutes []string
	// Master is the entity whose fields a referencing row can use, joined on ID. The default is Entity.
	Master string
	// Fields are the words of Master that need no prefix, such as "country".
	Fields []string
}

// FiscalCalendar names the fields of an entity whose rows carry both a posting date and its fiscal period.
type FiscalCalendar struct {
	Entity, Company, Date, Year, Period string
}

// RateSource names the fields of the entity that holds SAP's exchange rates.
type RateSource struct {
	Entity, Date, From, To, Rate string
	// FromUnits and ToUnits are the factors of the rate. Indirect is the flag of an indirect quotation.
	FromUnits string `yaml:"fromUnits"`
	ToUnits   string `yaml:"toUnits"`
	Indirect  string
}

// FindEntity returns the entity with that name or alias, or nil.
func (g *Glossary) FindEntity(name string) *Entity { return g.entitiesByKey[textmatch.Key(name)] }

// FindEntityAt returns the entity that describes all rows of the set at path, or nil.
func (g *Glossary) FindEntityAt(path string) *Entity { return g.entitiesByPath[path] }

// buildIndexes gives names priority over aliases, and earlier entities priority over later ones.
func (g *Glossary) buildIndexes() {
	g.entitiesByKey, g.entitiesByPath = map[string]*Entity{}, map[string]*Entity{}
	for _, entity := range slices.Backward(g.Entities) {
		for _, alias := range entity.Also {
			g.entitiesByKey[textmatch.Key(alias)] = entity
		}
		for _, path := range entity.Paths {
			if entity.Where == "" {
				g.entitiesByPath[path] = entity
			}
		}
	}
	for _, entity := range slices.Backward(g.Entities) {
		g.entitiesByKey[textmatch.Key(entity.Name)] = entity
	}
}

// wordKeys caches textmatch.Key for the glossary's own words, of which there is a bounded number.
var wordKeys sync.Map

// Lookup returns the entry of word in words, however it is spelled.
func Lookup[V any](words map[string]V, word string) (entry V, isFound bool) {
	entry, isFound = words[word]
	if isFound || len(words) == 0 {
		return entry, isFound
	}
	key, match := textmatch.Key(word), ""
	for candidate := range words {
		candidateKey, isCached := wordKeys.Load(candidate)
		if !isCached {
			candidateKey = textmatch.Key(candidate)
			wordKeys.Store(candidate, candidateKey)
		}
		if key != "" && candidateKey == key && (match == "" || candidate < match) {
			match = candidate
		}
	}
	return words[match], match != ""
}

// Find returns the codes that word means.
func (c Codes) Find(word string) []string {
	if codes, isFound := Lookup(c.Words, word); isFound {
		return codes
	}
	var codes []string
	key := textmatch.Key(word)
	for code, meaning := range c.Meanings {
		if textmatch.Key(meaning) == key {
			codes = append(codes, code)
		}
	}
	slices.Sort(codes)
	return codes
}

// ListMeanings returns "code=meaning" for each code, in order.
func (c Codes) ListMeanings() (pairs []string) {
	for _, code := range slices.Sorted(maps.Keys(c.Meanings)) {
		pairs = append(pairs, code+"="+c.Meanings[code])
	}
	return pairs
}
