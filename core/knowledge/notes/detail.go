package notes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"syrup/core/knowledge"
)

const detailPath = "/backend/raw/sapnotes/Detail"

// errNoSuchNote is wrapped by the error for a number that SAP does not know.
var errNoSuchNote = errors.New("does not exist")

type (
	scalar = knowledge.Scalar
	field  struct{ Value scalar }
	row    map[string]scalar
	table  struct{ Items []row }
)

// detail is the part of SAP's Detail response that Syrup reads. Actions is left out: its links hold a token.
type detail struct {
	LoadedLanguage     scalar `json:"_loadedLanguage"`
	MachineTranslation scalar `json:"_machineTranslationLanguage"`

	Header struct {
		Number, Type, Version, Language, Category, Priority, Status, ReleasedOn, SAPComponentKey field
	}
	Title, LongText, ManualActions, MessageForUnReleasedNotes field

	Validity, SupportPackage, SupportPackagePatch, Preconditions, CorrectionInstructions, Attachments, Attributes table

	References  struct{ RefTo, RefBy table }
	SideEffects struct{ SideEffectsCausing, SideEffectsSolving table }
	CVSS        struct {
		Score  field                        `json:"CVSS_Score"`
		Vector struct{ VectorValue scalar } `json:"CVSS_Vector"`
	}
}

type detailResponse struct {
	Response *struct {
		Error   struct{ Code, Message scalar }
		SAPNote detail
	}
}

// Note is one SAP Note or Knowledge Base Article.
type Note struct {
	number  string
	asked   Language
	detail  detail
	library *Library
}

func detailRequest(number string, language Language) string {
	return detailPath + "?q=" + number + "&t=" + language.key + "&isVTEnabled=false"
}

// Get reads the note that id names in any way that ParseNumber takes.
func (l *Library) Get(ctx context.Context, id string, language Language) (*Note, error) {
	number, err := ParseNumber(id)
	if err != nil {
		return nil, err
	}
	path := detailRequest(number, language)
	body, err := l.readRecent(ctx, path)
	if err != nil {
		return nil, err
	}
	parsed, err := parseDetail(body, number)
	if err != nil {
		l.forget(path)
		return nil, err
	}
	return &Note{number: number, asked: language, detail: parsed, library: l}, nil
}

func parseDetail(body []byte, number string) (detail, error) {
	var envelope detailResponse
	if knowledge.DecodeReply(body, &envelope) != nil || envelope.Response == nil {
		return detail{}, newFormatError("note " + number)
	}
	switch failure := envelope.Response.Error; {
	case failure.Code == "DOES_NOT_EXIST":
		return detail{}, fmt.Errorf("SAP Note %s %w. Check the number, or search by keywords with sap_note_search.",
			number, errNoSuchNote)
	case failure.Code != "" || failure.Message != "":
		return detail{}, fmt.Errorf("SAP does not show note %s: %s.", number,
			quoteText(joinPresent(": ", failure.Code.JoinLines(), failure.Message.JoinLines()), 70))
	}
	note := envelope.Response.SAPNote
	if sent := trimZeros(note.Header.Number.Value.JoinLines()); note.Title.Value == "" || sent != "" && sent != number {
		return detail{}, newFormatError("note " + number)
	}
	return note, nil
}

func (n *Note) title() string {
	return strings.TrimPrefix(n.detail.Title.Value.JoinLines(), n.number+" - ")
}

// released turns only the dotted form into an ISO date: with slashes, day and month cannot be told apart.
func (n *Note) released() string {
	text := n.detail.Header.ReleasedOn.Value.JoinLines()
	if day, err := time.Parse("02.01.2006", text); err == nil {
		return day.Format(time.DateOnly)
	}
	return text
}

// languageRemark says so if the text is not in the language asked for, or was translated by a machine.
func (n *Note) languageRemark() string {
	given := cmp.Or(n.detail.MachineTranslation, n.detail.LoadedLanguage, n.detail.Header.Language.Value).JoinLines()
	language, err := ParseLanguage(given)
	switch {
	case given == "" && n.asked != english:
		return "SAP did not say whether this text is in " + n.asked.name + "."
	case err != nil && n.detail.LoadedLanguage == "":
		return "SAP gives the language as " + given + "."
	case language != n.asked:
		return fmt.Sprintf("SAP gave this note in %s, not in %s.", cmp.Or(language.name, "another language"), n.asked.name)
	case n.detail.MachineTranslation != "":
		return "This is SAP's machine translation."
	}
	return ""
}
