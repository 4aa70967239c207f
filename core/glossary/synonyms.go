package glossary

import (
	"maps"
	"slices"
)

// applySynonyms returns a copy of the glossary in which each synonym is defined wherever its word is.
// A definition of the synonym itself takes priority.
func (g *Glossary) applySynonyms() *Glossary {
	expanded := *g
	expanded.Words = addSynonyms(g.Words, g.Synonyms, getDefinition)
	expanded.Entities = make([]*Entity, len(g.Entities))
	for i, original := range g.Entities {
		entity := *original
		entity.wordNames = slices.Sorted(maps.Keys(entity.Words))
		entity.Words = addSynonyms(entity.Words, g.Synonyms, getDefinition)
		entity.Lacks = addSynonyms(entity.Lacks, g.Synonyms, getDefinition)
		// A state that consists of another state's name is that state.
		entity.States = addSynonyms(entity.States, g.Synonyms, func(state, _ string) string { return state })
		expanded.Entities[i] = &entity
	}
	expanded.Codes = map[string]Codes{}
	for field, codes := range g.Codes {
		words := maps.Clone(codes.Words)
		for _, meaning := range codes.Meanings {
			words = mergeMaps(words, map[string][]string{meaning: codes.Find(meaning)})
		}
		expanded.Codes[field] = Codes{Meanings: codes.Meanings, Words: addSynonyms(words, g.Synonyms, getDefinition)}
	}
	expanded.Directories = map[string]Directory{}
	for name, directory := range g.Directories {
		var fields []string
		for _, field := range directory.Fields {
			fields = append(append(fields, field), g.Synonyms[field]...)
		}
		directory.Fields = fields
		expanded.Directories[name] = directory
	}
	expanded.buildIndexes()
	return &expanded
}

func getDefinition[V any](_ string, definition V) V { return definition }

func addSynonyms[V any](definitions map[string]V, synonyms map[string][]string, define func(string, V) V) map[string]V {
	expanded := map[string]V{}
	for _, word := range slices.Sorted(maps.Keys(definitions)) {
		for _, synonym := range synonyms[word] {
			if _, isDefined := expanded[synonym]; !isDefined {
				expanded[synonym] = define(word, definitions[word])
			}
		}
	}
	maps.Copy(expanded, definitions)
	return expanded
}

// mergeSynonyms adds to the synonyms of a word, so that a user's do not replace the built-in ones.
func mergeSynonyms(added, base map[string][]string) map[string][]string {
	merged := mergeMaps(nil, base)
	for word, synonyms := range added {
		merged[word] = slices.Concat(synonyms, merged[word])
	}
	return merged
}
