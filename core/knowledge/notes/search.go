package notes

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"syrup/core/meter"
)

const (
	searchPath = odataPath + "/sfm/snogwsmynotes/SAPNotes"

	maxSearchCharacters = 200
	maxHits             = 100
)

// Hit is a note that a search found.
type Hit struct {
	Number    string `json:"id"`
	Title     string `json:"title"`
	Component string `json:"component"`
	Date      string `json:"date"`
	URL       string `json:"url"`
}

// Results are the best hits of a search.
type Results struct {
	Hits  []Hit
	Total int
	// Remark says so if SAP answered in another language.
	Remark string
}

// Find returns the note of that number, or else at most limit notes that match the words.
func (l *Library) Find(ctx context.Context, words string, language Language, limit int) (Results, error) {
	if _, err := ParseNumber(words); err == nil {
		note, err := l.Get(ctx, words, language)
		if err == nil {
			hit := Hit{
				note.number,
				note.title(),
				note.detail.Header.SAPComponentKey.Value.JoinLines(),
				note.released(),
				l.link(note.number),
			}
			return Results{Hits: []Hit{hit}, Total: 1, Remark: note.languageRemark()}, nil
		}
		// A number that is no note may be an error code.
		if !errors.Is(err, errNoSuchNote) {
			return Results{}, err
		}
	}
	words, limit = strings.Join(strings.Fields(words), " "), min(limit, maxHits)
	if length := utf8.RuneCountInString(words); length < 2 || length > maxSearchCharacters {
		return Results{}, fmt.Errorf("A search of SAP Notes takes 2 to %d characters, not %d. "+
			"Give a few keywords, such as an error code and a transaction.", maxSearchCharacters, length)
	}

	meter.From(ctx).Progress("Searching SAP Notes", 0, 0)
	found, err := l.searchPortal(ctx, words, language, limit)
	_, brokenSearch := errors.AsType[searchFailure](err)
	if l.IsDemo() || len(found.Hits) > 0 || err != nil && !brokenSearch {
		return found, err
	}
	second, secondErr := l.searchCoveo(ctx, words, language, limit)
	switch {
	case secondErr == nil:
		return second, nil
	case err == nil:
		return found, ctx.Err()
	}
	return Results{}, fmt.Errorf("Both of SAP's searches failed; sap_note_get may still read a note by number. %w",
		secondErr)
}

// searchFailure is a fault of the portal's search alone. After any other, such as overload, a second search would not
// help.
type searchFailure struct{ error }

func (l *Library) searchPortal(ctx context.Context, words string, language Language, limit int) (Results, error) {
	path := fmt.Sprintf(
		"%s?$top=%d&$inlinecount=allpages&$orderby=Relevance%%20desc&$filter=FilterKeywordsFuzzy%%20eq%%20%s", searchPath,
		limit, quoteODataLiteral(words))
	if language != english {
		path += "&sap-language=" + language.iso
	}
	body, err := l.read(ctx, path, http.Header{"Accept-Language": {language.locale}})
	if _, refused := errors.AsType[statusError](err); refused {
		return Results{}, searchFailure{err}
	} else if err != nil {
		return Results{}, err
	}
	parsed, readable := parseODataList(body)
	if !readable {
		return Results{}, searchFailure{newFormatError("the search results")}
	}
	var found Results
	for _, result := range parsed.Results {
		milliseconds := strings.TrimSuffix(strings.TrimPrefix(string(result["ReleasedOn"]), "/Date("), ")/")
		found.add(l, result["Number"], result["Title"], result["Component"], milliseconds)
	}
	if len(found.Hits) == 0 && len(parsed.Results) > 0 {
		return Results{}, searchFailure{newFormatError("the search results")}
	}
	total, _ := strconv.Atoi(string(parsed.Count))
	return found.limited(limit, total), nil
}

// add leaves out a result with no note number, which could not be read.
func (r *Results) add(l *Library, id, title, component scalar, milliseconds string) {
	number, err := ParseNumber(string(id))
	if err != nil {
		return
	}
	hit := Hit{
		Number:    number,
		Title:     strings.TrimPrefix(title.JoinLines(), number+" - "),
		Component: component.JoinLines(),
		URL:       l.link(number),
	}
	if since1970, err := strconv.ParseInt(milliseconds, 10, 64); err == nil {
		hit.Date = time.UnixMilli(since1970).UTC().Format(time.DateOnly)
	}
	r.Hits = append(r.Hits, hit)
}

func (r *Results) limited(limit, total int) Results {
	return Results{Hits: r.Hits[:min(len(r.Hits), limit)], Total: max(total, len(r.Hits))}
}
