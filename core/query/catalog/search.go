package catalog

import (
	"context"
	"math"
	"slices"
	"strings"

	"syrup/core/gateway"
	"syrup/core/glossary"
	"syrup/core/odata"
	"syrup/core/query/queryerr"
	"syrup/core/query/schema"
	"syrup/core/textmatch"
)

// exactMatchScore ranks an exact name above every partial match.
const exactMatchScore = 1000

// genericWords occur in too many entity names to identify one.
var genericWords = []string{"document", "item", "master", "account", "order", "center", "centre"}

// ListRoots returns the allowed services that an entry's paths lead to.
func (f *Finder) ListRoots(entry *glossary.Entity) (roots []string) {
	for _, path := range entry.Paths {
		if endpoint, err := f.ParseEndpoint(path); err == nil && f.Services.Allowed(endpoint.Root) {
			roots = append(roots, endpoint.Root)
		}
	}
	return roots
}

// MatchEntries returns up to limit glossary entries that match text, best first, or all allowed ones if text is empty.
func (f *Finder) MatchEntries(text string, limit int) []*glossary.Entity {
	words, exact := textmatch.SplitSearchWords(text), f.Schema.Glossary.FindEntity(text)
	allowed := f.Schema.Glossary.Entities
	if len(f.Services.Config().AllowedServices) > 0 {
		allowed = slices.DeleteFunc(slices.Clone(allowed),
			func(entry *glossary.Entity) bool { return f.ListRoots(entry) == nil })
	}
	if text == "" {
		return allowed
	}
	specific := slices.DeleteFunc(
		slices.Clone(words),
		func(word string) bool { return slices.Contains(genericWords, word) },
	)
	return textmatch.SelectBest(allowed, limit, func(entry *glossary.Entity) int {
		if entry == exact {
			return exactMatchScore
		}
		names := entry.Name + " " + strings.Join(entry.Also, " ")
		matchCount := textmatch.CountMatches(words, names+" "+entry.About+" "+strings.Join(entry.Paths, " "))
		if matchCount*2 <= len(words) && textmatch.CountMatches(specific, entry.Name) == 0 {
			return 0
		}
		return 10*matchCount + 3*textmatch.CountMatches(words, names) + textmatch.CountMatches(words, entry.Name)
	})
}

// MatchServices ranks services by name, title and the glossary's synonyms, with released APIs ahead of UI services.
func (f *Finder) MatchServices(listed gateway.Catalog, text string, limit int) []gateway.Listing {
	const releasedBonus = 20
	phrases := [][]string{textmatch.SplitSearchWords(text)}
	if entry := f.Schema.Glossary.FindEntity(text); entry != nil {
		phrases = append(phrases, textmatch.SplitSearchWords(entry.Name))
	}
	return textmatch.SelectBest(listed.Services, limit, func(listing gateway.Listing) (score int) {
		name := gateway.ServiceName(listing.Root)
		if strings.EqualFold(name, text) {
			return exactMatchScore
		}
		for _, words := range phrases {
			if matchCount := textmatch.CountMatches(words, name+" "+listing.Title); matchCount*2 > len(words) {
				score = max(score, 100*matchCount/len(words)+2*textmatch.CountMatches(words, name))
			}
		}
		if score > 0 && (strings.Contains(strings.ToUpper(name), "API_") || strings.Contains(listing.Root, "/srvd_a2x/")) {
			score += releasedBonus
		}
		return score
	})
}

// ListMainSets returns the sets that can be read: views and the widest first, and value helps last. A set that declares
// itself not addressable is listed only if no navigation reaches it, since it could otherwise not be read at all.
func ListMainSets(model *odata.Model) (names []string) {
	isReached := map[string]bool{}
	for _, rowType := range model.Types {
		for _, navigation := range rowType.Navigations {
			isReached[navigation.Type] = true
		}
	}
	for _, set := range textmatch.SelectBest(model.Sets, len(model.Sets), func(set *odata.Set) int {
		switch rowType := model.Types[set.Type]; {
		case set.Singleton || set.NotAddressable && (isReached[set.Type] || IsValueHelp(set.Name)):
			return 0
		case IsValueHelp(set.Name):
			return 1
		case rowType.Parameters:
			return math.MaxInt
		default:
			return 2 + len(rowType.Properties) + 10*len(rowType.Navigations)
		}
	}) {
		names = append(names, set.Name)
	}
	return names
}

// IsValueHelp reports whether the name of a set marks it as a helper of a screen.
func IsValueHelp(set string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(set, prefix) }
	hasPart := func(part string) bool { return strings.Contains(set, part) }
	return slices.ContainsFunc([]string{"SAP__", "I_", "VL_"}, hasPrefix) ||
		slices.ContainsFunc([]string{"VH", "ValueHelp", "ValHelp"}, hasPart)
}

// search finds a set or a service by its bare name, and reads only the models that are likely to have it.
func (f *Finder) search(ctx context.Context, name string) (*schema.Entity, error) {
	const maxCandidates = 3
	isTechnical := !strings.Contains(name, " ") && strings.ToLower(name) != name
	var roots []string
	for _, entry := range textmatch.SelectBest(f.Schema.Glossary.Entities, maxCandidates, newPathScorer(name, isTechnical)) {
		roots = append(roots, f.ListRoots(entry)...)
	}
	if entity, err := f.findSetAmong(ctx, append(roots, f.Services.ExtraRoots()...), name); entity != nil || err != nil {
		return entity, err
	}
	listed, err := f.Services.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	var suggestions []string
	for _, entry := range f.MatchEntries(name, maxCandidates) {
		suggestions = append(suggestions, entry.Name)
	}
	roots = nil
	for _, listing := range f.MatchServices(listed, name, maxCandidates) {
		if strings.EqualFold(gateway.ServiceName(listing.Root), name) {
			return f.openPath(ctx, listing.Root, nil)
		}
		roots, suggestions = append(roots, listing.Root), append(suggestions, gateway.ShortPath(listing.Root))
	}
	if entity, err := f.findSetAmong(ctx, append(roots, f.Services.Opened()...), name); entity != nil || err != nil {
		return entity, err
	}
	switch {
	case suggestions != nil:
		return nil, queryerr.New(queryerr.UnknownEntity, "No entity is called %.60q.", name).
			WithFix("Similar: %s. find-sap-entities tells more.",
				strings.Join(suggestions[:min(len(suggestions), maxCandidates+1)], ", "))
	case len(listed.Unreadable) > 0 && isTechnical:
		return nil, queryerr.New(queryerr.UnknownEntity, "No known service has %.60q, but SAP refused its catalog.", name).
			WithFix("If you know the service, give SERVICE/Set.")
	}
	return nil, queryerr.New(queryerr.UnknownEntity, "No known service has %.60q.", name).
		WithFix("Say so rather than guess, or try other words in find-sap-entities.")
}

// newPathScorer ranks entries by how likely their services are to have a set of that name.
func newPathScorer(name string, isTechnical bool) func(*glossary.Entity) int {
	words := textmatch.SplitSearchWords(name)
	return func(entry *glossary.Entity) (score int) {
		for _, path := range entry.Paths {
			if strings.EqualFold(path[strings.LastIndexByte(path, '/')+1:], name) {
				return exactMatchScore
			} else if isTechnical {
				score = max(score, textmatch.CountMatches(words, path))
			}
		}
		return score
	}
}

// findSetAmong returns the set of that name in the first service that has one, or nil.
func (f *Finder) findSetAmong(ctx context.Context, roots []string, name string) (*schema.Entity, error) {
	for i, root := range roots {
		if slices.Contains(roots[:i], root) {
			continue
		}
		service, err := f.Services.Open(ctx, root)
		if IsUnavailable(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, spelling := range []string{name, strings.TrimSuffix(name, "s")} {
			if set := service.Model.Set(spelling); set != nil {
				return f.newEntity(service, set, nil)
			}
		}
	}
	return nil, nil
}
