package tools

import (
	"cmp"
	"context"

	"syrup/core/answer"
	"syrup/core/knowledge/notes"
	"syrup/core/settings"
)

func noteGetTool() Tool {
	return Tool{
		Name:        "sap_note_get",
		Description: "Read an SAP Note or KBA.",
		Sources:     []settings.Source{settings.SourceNotes},
		Params: []Param{
			{
				Name:        "id",
				Description: "Note number",
				Required:    true,
				Aliases:     []string{"number", "note", "noteId", "noteNumber", "url"},
			},
			{Name: "lang", Aliases: []string{"language"}},
			{
				Name:        "section",
				Description: "Omit for the text; or validity, prerequisites, support-packages, corrections",
				Aliases:     []string{"sections"},
			},
			{Name: "page", Type: Integer},
		},
		Run: getNote,
	}
}

func getNote(ctx context.Context, call Call) (answer.Answer, error) {
	language, err := notes.ParseLanguage(call.Args["lang"])
	if err != nil {
		return answer.Answer{}, err
	}
	page, err := answer.ParsePage(call.Args["page"])
	if err != nil {
		return answer.Answer{}, err
	}
	library, err := call.Backends.noteLibrary(call)
	if err != nil {
		return answer.Answer{}, err
	}
	id, section := notes.SplitID(trimID(call.Args["id"]))
	note, err := library.Get(ctx, id, language)
	if err != nil {
		return answer.Answer{}, err
	}
	document, err := note.Document(ctx, cmp.Or(call.Args["section"], section))
	if err != nil {
		return answer.Answer{}, err
	}
	return answer.Page(document, page, call.Style)
}
