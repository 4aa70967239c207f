// Package discovery answers find-sap-entities and list-entity-fields, from the glossary and from $metadata.
package discovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"syrup/core/gateway"
	"syrup/core/glossary"
	"syrup/core/query/catalog"
	"syrup/core/result"
	"syrup/core/textmatch"
)

const (
	maxEntities = 6
	maxServices = 5
	// maxOpenedServices is the number of services whose models are read, to name their sets.
	maxOpenedServices = 2
	maxSetsPerService = 5
)

// FindEntities lists the entities and services that match text: the glossary's first, and then the catalogs'.
func FindEntities(ctx context.Context, services *catalog.Catalog, text string) (*result.Result, error) {
	finder, err := services.NewFinder(ctx)
	if err != nil {
		return nil, err
	}
	found := &result.Result{
		Layout: result.NewTextLayout("entity", "about"), Continuation: "narrow q",
		Condition: text + ". No known service has it; say so rather than guess.",
	}
	entries := finder.MatchEntries(text, maxEntities)
	for _, entry := range entries {
		found.AddRow(entry.Name, entry.About)
	}
	if text == "" {
		return found, nil
	}
	listed, err := finder.Services.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	addServices(ctx, finder, found, finder.MatchServices(listed, text, maxServices), text, entries)
	if len(listed.Unreadable) > 0 {
		found.Notices = []string{
			fmt.Sprintf("SAP refused the %s catalog, so other services may exist. The user can add their paths to the system.",
				strings.Join(listed.Unreadable, " and ")),
		}
	}
	return found, nil
}

// addServices adds the services that no entry covers, and the sets of the best ones if the glossary had no exact match.
func addServices(
	ctx context.Context,
	finder *catalog.Finder,
	found *result.Result,
	listings []gateway.Listing,
	text string,
	entries []*glossary.Entity,
) {
	var covered []string
	for _, entry := range entries {
		covered = append(covered, finder.ListRoots(entry)...)
	}
	openedCount := 0
	for _, listing := range listings {
		isNamed := strings.EqualFold(gateway.ServiceName(listing.Root), text)
		if slices.Contains(covered, listing.Root) && !isNamed {
			continue
		}
		var service *gateway.Service
		if openedCount < maxOpenedServices && (finder.Schema.Glossary.FindEntity(text) == nil || isNamed) {
			// A service that cannot be opened is still listed. A call on it then says why.
			service, _ = finder.Services.Open(ctx, listing.Root)
			openedCount++
		}
		if service == nil {
			found.AddRow(gateway.ShortPath(listing.Root), "service: "+listing.Title)
		} else {
			addSets(found, service, listing, text, isNamed)
		}
	}
}

func addSets(found *result.Result, service *gateway.Service, listing gateway.Listing, text string, listsAll bool) {
	sets, limit := catalog.ListMainSets(service.Model), maxSetsPerService
	if listsAll {
		limit = len(sets)
	} else if firstValueHelp := slices.IndexFunc(sets, catalog.IsValueHelp); firstValueHelp > 0 {
		sets = sets[:firstValueHelp]
	}
	words := textmatch.SplitSearchWords(text)
	getScore := func(name string) int {
		return 1 + textmatch.CountMatches(words, name+" "+service.Model.Set(name).Label)
	}
	for _, name := range textmatch.SelectBest(sets, limit, getScore) {
		found.AddRow(gateway.ShortPath(listing.Root)+"/"+name, cmp.Or(service.Model.Set(name).Label, listing.Title))
	}
}
