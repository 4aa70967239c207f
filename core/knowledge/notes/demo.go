package notes

import (
	"context"
	"embed"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"syrup/core/meter"
	"syrup/core/web"
)

// demoFiles are invented responses, in the form that SAP's have.
//
//go:embed demo
var demoFiles embed.FS

// Demo returns a few invented notes that need no network.
func Demo() *Library {
	return &Library{
		portal: "https://demo.invalid",
		read: func(ctx context.Context, target string, _ http.Header) ([]byte, error) {
			body, err := readDemo(target)
			meter.From(ctx).Received(body)
			return body, err
		},
	}
}

func readDemo(target string) ([]byte, error) {
	address, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	switch query := address.Query(); {
	case address.Path == detailPath:
		body, err := demoFiles.ReadFile("demo/note-" + query.Get("q") + ".json")
		if err != nil {
			err = errors.New("The demo has only the invented notes 9900001 to 9900004. " +
				"For SAP's own, the user must set up SAP Notes in the Syrup app, or run `syrup-mcp notes sign-in`.")
		}
		return body, err
	case address.Path == searchPath:
		return searchDemo(strings.TrimPrefix(query.Get("$filter"), "FilterKeywordsFuzzy eq "))
	case strings.HasPrefix(address.Path, correctionsPath):
		return demoFiles.ReadFile("demo/" + path.Base(address.Path) + ".json")
	}
	return demoFiles.ReadFile("demo" + address.Path)
}

// searchDemo ranks the notes by how many of the words they hold.
func searchDemo(words string) ([]byte, error) {
	files, err := demoFiles.ReadDir("demo")
	if err != nil {
		return nil, err
	}
	results, matches := []row{}, map[scalar]int{}
	for _, file := range files {
		number, isNote := strings.CutPrefix(strings.TrimSuffix(file.Name(), ".json"), "note-")
		if !isNote {
			continue
		}
		note, err := Demo().Get(context.Background(), number, english)
		if err != nil {
			return nil, err
		}
		text := strings.ToLower("demo notes " + note.title() + " " + web.PlainText(string(note.detail.LongText.Value)))
		for word := range strings.FieldsSeq(strings.ToLower(words)) {
			if word = strings.Trim(word, `'"?.,`); len(word) > 2 && strings.Contains(text, strings.TrimSuffix(word, "s")) {
				matches[scalar(number)]++
			}
		}
		if released, err := time.Parse(time.DateOnly, note.released()); err == nil && matches[scalar(number)] > 0 {
			results = append(results, row{
				"Number": scalar(number), "Title": scalar(note.title()), "Component": note.detail.Header.SAPComponentKey.Value,
				"ReleasedOn": scalar(fmt.Sprintf("/Date(%d)/", released.UnixMilli())),
			})
		}
	}
	slices.SortStableFunc(results, func(a, b row) int { return matches[b["Number"]] - matches[a["Number"]] })
	return json.Marshal(struct{ D odataList }{odataList{Results: results}})
}
