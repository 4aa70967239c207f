package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"syrup/core/answer"
	"syrup/core/knowledge"
	"syrup/core/knowledge/docs"
	"syrup/core/settings"
)

func documentPageParam() Param { return Param{Name: "page", Description: "Number or all"} }

func fetchTool() Tool {
	return Tool{
		Name:        "fetch",
		Description: "Read a search hit by its id.",
		Aliases:     []string{"sap_docs_get"},
		Sources:     knowledgeSources,
		Params: []Param{
			{Name: "id", Required: true, Aliases: []string{"library_id", "result_id", "url"}},
			documentPageParam(),
			{Name: "topic", Unlisted: true, Aliases: []string{"section"}},
		},
		Run: func(ctx context.Context, call Call) (answer.Answer, error) { return fetch(ctx, call, call.Args["id"]) },
	}
}

// fetch reads an id of any source.
func fetch(ctx context.Context, call Call, id string) (answer.Answer, error) {
	id = trimID(id)
	var switchedOff error
	// The docs come last, since they take anything with a slash. They may hold a page of SAP Help while that is switched
	// off.
	order := []settings.Source{settings.SourceHelp, settings.SourceCommunity, settings.SourceNotes, settings.SourceDocs}
	for _, name := range order {
		source, err := call.source(name)
		if err != nil && strings.HasPrefix(id, "note:") {
			return answer.Answer{}, cmp.Or(call.needs(name), err)
		} else if err != nil || !source.Owns(id) {
			continue
		}
		if err := call.needs(name); err != nil {
			// Whether a link is a page of the docs shows only in their index.
			if name != settings.SourceDocs || !strings.Contains(id, "://") {
				switchedOff = cmp.Or(switchedOff, err)
			}
			continue
		}
		if topic := call.Args["topic"]; topic != "" {
			switch page, _, _ := strings.Cut(id, "#"); name {
			case settings.SourceDocs:
				id = withTopic(page, topic)
			case settings.SourceNotes:
				id = page + "#" + topic
			default:
				return answer.Answer{}, fmt.Errorf("An id of %s takes no topic. Leave it out, and use page.", name)
			}
		}
		page, err := documentAnswer(ctx, call, source, id)
		if errors.Is(err, docs.ErrNoPage) || errors.Is(err, docs.ErrNoLibraries) {
			err = cmp.Or(switchedOff, err)
		}
		return page, err
	}
	return answer.Answer{}, cmp.Or(
		switchedOff,
		fmt.Errorf("%s is no id of any source. Use an id exactly as search gives it; other links need a browser.",
			shown(id)),
	)
}

// trimID drops the marks that a model may copy with an id.
func trimID(id string) string {
	id, _, _ = strings.Cut(id, " (Score: ")
	return strings.Trim(id, "⭐️ *`\"<>")
}

// withTopic names a page of a library, or a section of a page.
func withTopic(page, topic string) string {
	if page = strings.Trim(page, "/"); strings.Contains(page, "/") {
		return "/" + page + "#" + topic
	}
	return "/" + page + "/" + strings.TrimPrefix(topic, "/")
}

func documentAnswer(ctx context.Context, call Call, source knowledge.Source, id string) (answer.Answer, error) {
	page, err := answer.ParsePage(call.Args["page"])
	if err != nil {
		return answer.Answer{}, err
	}
	document, err := source.Fetch(ctx, id)
	if err != nil {
		return answer.Answer{}, err
	}
	return answer.Page(document, page, call.Style)
}
