package tools

import (
	"context"
	"encoding/csv"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"syrup/core/answer"
	"syrup/core/knowledge/notes"
	"syrup/core/settings"
	"syrup/core/tokens"
)

const (
	noteHits = 10
	// noteSearchBudget leaves a small model room to read one of the hits.
	noteSearchBudget = 400
	noteTitleBudget  = 60
)

func noteSearchTool() Tool {
	return Tool{
		Name:        "sap_note_search",
		Description: "Search SAP Notes and KBAs for errors and fixes.",
		Sources:     []settings.Source{settings.SourceNotes},
		Params: []Param{
			{Name: "q", Description: "Keywords or error code", Required: true, Aliases: []string{"query", "keywords"}},
			{Name: "lang", Description: "EN (default), DE…", Aliases: []string{"language"}},
			hitsParam(true),
		},
		Run: searchNotes,
	}
}

func searchNotes(ctx context.Context, call Call) (answer.Answer, error) {
	language, err := notes.ParseLanguage(call.Args["lang"])
	if err != nil {
		return answer.Answer{}, err
	}
	top, err := call.Int("top", noteHits, 1, maxOnlineHits)
	if err != nil {
		return answer.Answer{}, err
	}
	library, err := call.Backends.noteLibrary(call)
	if err != nil {
		return answer.Answer{}, err
	}
	found, err := library.Find(ctx, call.Args["q"], language, top)
	if err != nil {
		return answer.Answer{}, err
	}
	budget := call.Style.Budget
	if call.Style.Format != answer.JSON {
		budget = min(budget, noteSearchBudget)
	}
	for ; ; found.Hits = found.Hits[:len(found.Hits)-1] {
		laidOut := layOutNoteHits(found, noteSearchSummary(found, call.Args["q"], library.IsDemo()), call.Style.Format)
		if len(found.Hits) <= 1 || tokens.Fits(laidOut.Body+"\n"+laidOut.Remarks, budget) {
			return laidOut, nil
		}
	}
}

func noteSearchSummary(found notes.Results, words string, demo bool) string {
	summary := fmt.Sprintf("Notes 1-%d of %d; read one with sap_note_get.", len(found.Hits), found.Total)
	if len(found.Hits) == 0 {
		summary = fmt.Sprintf("No note matches %s. Try fewer or other keywords.", shown(words))
	} else if found.Total > len(found.Hits) {
		summary += " More keywords narrow the search."
	}
	if demo {
		summary = "Invented demo notes, not SAP's. " + summary
	}
	return strings.TrimSpace(summary + " " + found.Remark)
}

func layOutNoteHits(found notes.Results, summary string, format answer.Format) answer.Answer {
	hits := make([]notes.Hit, len(found.Hits))
	rows := [][]string{{"id", "title", "component", "date"}}
	for i, hit := range found.Hits {
		hit.Title = tokens.Clip(hit.Title, noteTitleBudget)
		hits[i], rows = hit, append(rows, []string{hit.Number, hit.Title, hit.Component, hit.Date})
	}
	if format == answer.JSON {
		body, _ := json.Marshal(hits, jsontext.AllowInvalidUTF8(true)) // Strings always marshal.
		return answer.Answer{Body: string(body), Remarks: summary}
	}
	var table strings.Builder
	if len(hits) > 0 {
		_ = csv.NewWriter(&table).WriteAll(rows) // A Builder takes every write.
	}
	return answer.Answer{Body: strings.TrimSpace(summary + "\n" + table.String())}
}
