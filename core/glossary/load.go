package glossary

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"syrup/core/query/queryerr"
	"syrup/core/query/syntax"
	"syrup/core/textmatch"
)

// FileName is the name of the user's own glossary in the config directory.
const FileName = "glossary.yaml"

//go:embed data/*.yaml
var builtInFiles embed.FS

// BuiltIn returns the embedded glossary, which callers must not modify.
var BuiltIn = sync.OnceValue(func() *Glossary { return decodeBuiltIn().applySynonyms() })

// decodeBuiltIn returns the embedded files as they are written, before applySynonyms.
var decodeBuiltIn = sync.OnceValue(func() *Glossary {
	merged := &Glossary{}
	names, _ := fs.Glob(builtInFiles, "data/*.yaml")
	// A process's first call waits for this, so the files are decoded in parallel.
	parts, errs := make([]*Glossary, len(names)), make([]error, len(names))
	var decoders sync.WaitGroup
	for i, name := range names {
		decoders.Go(func() {
			data, _ := builtInFiles.ReadFile(name)
			parts[i], errs[i] = decode(data)
		})
	}
	decoders.Wait()
	for i, name := range names {
		part := parts[i]
		if errs[i] != nil {
			panic(fmt.Sprintf("glossary %s: %v", name, errs[i]))
		}
		for _, entity := range part.Entities {
			entity.Area = strings.TrimSuffix(path.Base(name), ".yaml")
		}
		merged = mergeGlossaries(merged, part)
	}
	merged.buildIndexes()
	return merged
})

// Load returns the built-in glossary merged with the user's file. A missing file adds nothing.
func Load(filePath string) (*Glossary, error) {
	data, err := os.ReadFile(filePath)
	if errors.Is(err, fs.ErrNotExist) {
		return BuiltIn(), nil
	} else if err != nil {
		return nil, err
	}
	merged, err := parseUserGlossary(data)
	if err != nil {
		return nil, queryerr.New(queryerr.InvalidGlossary, "The user must correct %s: %v", filePath, err).Wrap(err)
	}
	return merged, nil
}

func parseUserGlossary(data []byte) (*Glossary, error) {
	own, err := decode(data)
	if err != nil {
		return nil, err
	}
	base := *decodeBuiltIn()
	base.Entities = slices.Clone(base.Entities)
	for i, entity := range own.Entities {
		if entity == nil {
			return nil, fmt.Errorf("entity %d is empty", i+1)
		}
		builtIn := base.FindEntity(entity.Name)
		switch {
		case builtIn == nil:
			continue
		case len(entity.Paths) == 0 || slices.ContainsFunc(entity.Paths, func(path string) bool { return slices.Contains(builtIn.Paths, path) }):
			own.Entities[i] = mergeEntities(entity, builtIn)
		case textmatch.Key(entity.Name) == textmatch.Key(builtIn.Name):
			// Another service has other fields, so only the names carry over.
			entity.Also = slices.Concat(entity.Also, builtIn.Also)
		default:
			continue
		}
		base.Entities = slices.DeleteFunc(base.Entities, func(other *Entity) bool { return other == builtIn })
	}
	merged := mergeGlossaries(own, &base).applySynonyms()
	return merged, merged.Validate()
}

func decode(data []byte) (*Glossary, error) {
	var glossary Glossary
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&glossary); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return &glossary, nil
}

// mergeGlossaries returns both glossaries as one, in which override takes priority.
func mergeGlossaries(override, base *Glossary) *Glossary {
	return &Glossary{
		Entities:        slices.Concat(override.Entities, base.Entities),
		Words:           mergeMaps(override.Words, base.Words),
		Synonyms:        mergeSynonyms(override.Synonyms, base.Synonyms),
		Codes:           mergeMaps(override.Codes, base.Codes),
		Units:           mergeMaps(override.Units, base.Units),
		References:      mergeMaps(override.References, base.References),
		Directories:     mergeMaps(override.Directories, base.Directories),
		Sequences:       slices.Concat(override.Sequences, base.Sequences),
		FiscalCalendars: slices.Concat(override.FiscalCalendars, base.FiscalCalendars),
		Rates:           cmp.Or(override.Rates, base.Rates),
	}
}

// mergeEntities returns base with the keys that override sets.
func mergeEntities(override, base *Entity) *Entity {
	return &Entity{
		Name:       base.Name,
		Also:       slices.Concat(override.Also, base.Also),
		About:      cmp.Or(override.About, base.About),
		Area:       base.Area,
		Paths:      chooseList(override.Paths, base.Paths),
		Where:      cmp.Or(override.Where, base.Where),
		Columns:    chooseList(override.Columns, base.Columns),
		Words:      mergeMaps(override.Words, base.Words),
		Through:    chooseList(override.Through, base.Through),
		Links:      mergeMaps(override.Links, base.Links),
		Relations:  mergeMaps(override.Relations, base.Relations),
		Units:      mergeMaps(override.Units, base.Units),
		Booked:     chooseList(override.Booked, base.Booked),
		Computed:   mergeMaps(override.Computed, base.Computed),
		States:     mergeMaps(override.States, base.States),
		Remarks:    mergeMaps(override.Remarks, base.Remarks),
		Lacks:      mergeMaps(override.Lacks, base.Lacks),
		Rules:      mergeRules(override.Rules, base.Rules),
		Caveat:     cmp.Or(override.Caveat, base.Caveat),
		Summary:    cmp.Or(override.Summary, base.Summary),
		Flow:       chooseList(override.Flow, base.Flow),
		ConvertsAt: cmp.Or(override.ConvertsAt, base.ConvertsAt),
	}
}

// mergeRules replaces the rules of each field that override names. An explicit empty list removes all rules.
func mergeRules(override, base []Rule) []Rule {
	if override != nil && len(override) == 0 {
		return nil
	}
	remaining := slices.DeleteFunc(slices.Clone(base), func(rule Rule) bool {
		return slices.ContainsFunc(override, func(other Rule) bool { return other.Field == rule.Field })
	})
	return append(remaining, override...)
}

func chooseList[T any](override, base []T) []T {
	if override != nil {
		return override
	}
	return base
}

func mergeMaps[V any](override, base map[string]V) map[string]V {
	merged := map[string]V{}
	maps.Copy(merged, base)
	maps.Copy(merged, override)
	return merged
}

// Validate reports the first error that can be found without a system's $metadata.
func (g *Glossary) Validate() error {
	for i, entity := range g.Entities {
		if entity.Name == "" || len(entity.Paths) == 0 {
			return fmt.Errorf("entity %d needs a name and paths", i+1)
		}
		if err := g.validateEntity(entity); err != nil {
			return fmt.Errorf("%s: %w", entity.Name, err)
		}
	}
	for field, name := range g.References {
		if g.FindEntity(g.Directories[name].Entity) == nil {
			return fmt.Errorf("%s refers to %q, which is not a directory of a known entity", field, name)
		}
	}
	return nil
}

func (g *Glossary) validateEntity(entity *Entity) error {
	if slices.Contains(slices.Collect(maps.Values(entity.States)), "") {
		return errors.New("each of its states needs a filter")
	}
	for _, condition := range entity.ListConditions() {
		if _, err := syntax.ParseFilter(condition); err != nil {
			return fmt.Errorf("%q: %w", condition, err)
		}
	}
	for name, formula := range entity.Computed {
		if _, err := syntax.ParseTerm(formula.Expression); formula.Expression != "" && err != nil {
			return fmt.Errorf("the expression of the computed field %s is invalid: %w", name, err)
		}
	}
	for name, relation := range entity.Relations {
		if g.FindEntity(relation.Entity) == nil || len(relation.On) == 0 {
			return fmt.Errorf("the relation %s needs a known entity and on", name)
		}
	}
	for _, step := range entity.Flow {
		if g.FindEntity(step.Entity) == nil || len(step.On) == 0 {
			return fmt.Errorf("the flow step %s needs a known entity and on", step.Step)
		}
	}
	return nil
}
