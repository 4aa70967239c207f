package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"syrup/core/answer"
	"syrup/core/knowledge"
	"syrup/core/knowledge/docs"
	"syrup/core/modelserver"
	"syrup/core/settings"
	"syrup/core/tokens"
)

const (
	defaultHits = 5
	maxHits     = 50
	// slowSourceTimeout is how long hits that are at hand wait for those of a slower source.
	slowSourceTimeout = 3 * time.Second
)

func queryParam() Param {
	return Param{Name: "query", Required: true, Aliases: []string{"q", "keywords"}}
}

func hitsParam(unlisted bool) Param {
	return Param{Name: "top", Type: Integer, Unlisted: unlisted, Aliases: []string{"limit", "k"}}
}

func searchTool() Tool {
	return Tool{
		Name:        "search",
		Description: "Search SAP documentation (UI5, CAP, ABAP, BTP) by keywords or exact names.",
		Aliases:     []string{"sap_docs_search"},
		Sources:     knowledgeSources,
		Params: []Param{
			queryParam(),
			{Name: "source", Description: "A library, help, community or notes", Aliases: []string{"sources", "library"}},
			hitsParam(false),
		},
		Run: search,
	}
}

func search(ctx context.Context, call Call) (answer.Answer, error) {
	top, err := call.Int("top", defaultHits, 1, maxHits)
	if err != nil {
		return answer.Answer{}, err
	}
	sources, libraries, err := parseSources(call)
	if err != nil {
		return answer.Answer{}, err
	}
	var searches []knowledge.Search
	// A search that Gather gave up on may still send.
	docsResponse := make(chan docs.Response, 1)
	for _, name := range sources {
		searches = append(searches, func(ctx context.Context) ([]knowledge.Hit, error) {
			if name == settings.SourceDocs {
				response, err := call.knowledge().libraries.Find(ctx, docs.Request{
					Query: call.Args["query"], Libraries: libraries, Limit: top,
					ModelOptions: modelserver.NewOptions("", call.Settings, call.Backends.Environment),
				})
				if err == nil {
					docsResponse <- response
				}
				return response.Hits, err
			}
			source, err := call.source(name)
			if err != nil {
				return nil, err
			}
			return source.Search(ctx, call.Args["query"], top)
		})
	}
	hits, failures := knowledge.Gather(ctx, searches, top, slowSourceTimeout)

	var remarks []string
	for i, failure := range failures {
		if unknown, ok := errors.AsType[*docs.UnknownLibraryError](failure); ok {
			return answer.Answer{}, newUnknownSourceError(call, unknown.Name, unknown.Installed)
		}
		switch {
		case failure != nil && len(sources) == 1:
			return answer.Answer{}, failure
		case errors.Is(failure, knowledge.ErrSlow):
			remarks = append(remarks, fmt.Sprintf("Without %s, which was slow; source=%[1]s waits for it.", sources[i]))
		case failure != nil:
			remarks = append(remarks, fmt.Sprintf("Without %s: %s", sources[i], tokens.Clip(failure.Error(), 24)))
		}
	}
	if len(remarks) == len(sources) {
		return answer.Answer{}, errors.New(
			tokens.Clip("No source answered. Name one in source to see how to fix it. "+strings.Join(remarks, " "), 120))
	}
	if len(docsResponse) > 0 {
		response := <-docsResponse
		remarks = append(remarks, response.Remarks...)
		if len(hits) == 0 || hits[0].IsUnlikely {
			remarks = slices.Insert(remarks, 0, suggestSource(call, sources, len(libraries) > 0, response.SuggestedLibrary))
		} else if hits[len(hits)-1].IsUnlikely {
			remarks = append(remarks, "The hits with score 0 are unlikely to answer this.")
		}
	}
	return renderHits(call, hits, remarks...)
}

// suggestSource names what might answer a query that the searched documentation does not. It may return "".
func suggestSource(call Call, searched []settings.Source, isRestricted bool, library string) string {
	if isRestricted {
		return "Search without source to include all libraries."
	}
	if library != "" {
		return fmt.Sprintf("The library %s might answer; the user can add it with `syrup-mcp docs sync %[1]s`.", library)
	}
	candidates := []settings.Source{settings.SourceHelp, settings.SourceCommunity}
	if describesFault(call.Args["query"]) {
		candidates = slices.Insert(candidates, 0, settings.SourceNotes)
	}
	subjects := map[settings.Source]string{
		settings.SourceNotes:     "SAP Notes (errors and corrections)",
		settings.SourceHelp:      "SAP Help (business processes and configuration)",
		settings.SourceCommunity: "SAP Community (other users' questions)",
	}
	for _, source := range candidates {
		switch {
		case slices.Contains(searched, source):
		case slices.Contains(call.Sources, source):
			return fmt.Sprintf("%s might answer: search with source=%s.", subjects[source], source)
		default:
			return fmt.Sprintf("%s might answer; the user can run `syrup-mcp sources on %s`.", subjects[source], source)
		}
	}
	return ""
}

func describesFault(query string) bool {
	markers := []string{"error", "dump", "fail", "bug", "sap note", "fehler", "abbruch"}
	return slices.ContainsFunc(markers,
		func(marker string) bool { return strings.Contains(strings.ToLower(query), marker) })
}

// parseSources reads the source argument: sources, and libraries within the docs. Without it, all that are switched on
// take part.
func parseSources(call Call) (sources []settings.Source, libraries []string, err error) {
	var named []settings.Source
	for name := range strings.SplitSeq(strings.ToLower(call.Args["source"]), ",") {
		name = strings.Trim(name, " /")
		source := settings.Source(strings.TrimPrefix(strings.NewReplacer(" ", "", "-", "", "_", "").Replace(name), "sap"))
		switch {
		case name == "" || name == "all":
			continue
		case slices.Contains(knowledgeSources, source):
		case call.needs(settings.SourceDocs) != nil:
			return nil, nil, newUnknownSourceError(call, name, nil)
		default:
			source, libraries = settings.SourceDocs, append(libraries, name)
		}
		if err := call.needs(source); err != nil {
			return nil, nil, err
		}
		named = append(named, source)
	}
	if named == nil {
		named = call.Sources
	}
	return filterKnowledgeSources(named), libraries, nil
}

func filterKnowledgeSources(sources []settings.Source) []settings.Source {
	return slices.DeleteFunc(slices.Clone(knowledgeSources),
		func(source settings.Source) bool { return !slices.Contains(sources, source) })
}

func newUnknownSourceError(call Call, name string, libraries []string) error {
	var names []string
	for _, source := range filterKnowledgeSources(call.Sources) {
		names = append(names, string(source))
	}
	return fmt.Errorf("No source is named %s. Leave source out, or use: %s.", shown(name),
		tokens.Clip(strings.Join(append(names, libraries...), ", "), 60))
}

func renderHits(call Call, hits []knowledge.Hit, remarks ...string) (answer.Answer, error) {
	if len(hits) == 0 {
		remarks = append(
			[]string{fmt.Sprintf("Nothing matches %s. Try fewer or other words.", shown(call.Args["query"]))},
			remarks...)
	} else if hits[0].IsUnlikely {
		remarks = slices.Insert(remarks, 0,
			"No hit is likely to answer this: the installed documentation does not seem to cover it.")
	}
	remarks = slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
	return answer.Hits(hits, remarks, call.Style)
}
