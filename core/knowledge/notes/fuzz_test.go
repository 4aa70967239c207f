package notes

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"strings"
	"testing"

	"syrup/core/tokens"
)

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{"0002744792", "SAP Note 2744792 - Title", "<https://launchpad.support.sap.com/#/notes/2744792/E>", "ＫＢＡ ２７４４７９２", "2744792&t=D"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		number, err := ParseNumber(text)
		if err != nil && !tokens.Fits(err.Error(), 120) {
			t.Fatalf("the error is long: %v", err)
		}
		// The number goes into a URL as it is.
		if err == nil &&
			(number == "" || number[0] == '0' || len(number) > 10 || strings.Trim(number, "0123456789") != "") {
			t.Fatalf("got %q", number)
		}
	})
}

func FuzzDetail(f *testing.F) {
	f.Add(
		`<h3 class="section" id="Solution">Lösung</h3><code>a<br>b</code><a href="/notes/7">7</a><table><tr><td>CVSS Score: 4.3<img>`,
		`"Validity":{"Items":[{"From":[1]}]}`,
	)
	f.Add(`<h3>Symptom</h3><h3>Symptom`,
		`"Header":{"Number":{"value":1}},"_loadedLanguage":"D","CorrectionInstructions":{"Items":[{"NumberOfCorrin":2}]}`)
	f.Fuzz(func(t *testing.T, longText, members string) {
		quoted, _ := json.Marshal(longText, jsontext.AllowInvalidUTF8(true))
		library := &Library{
			portal: "https://portal.test",
			read: func(context.Context, string, http.Header) ([]byte, error) {
				return []byte(
					`{"Response":{"SAPNote":{"Title":{"value":"T"},"LongText":{"value":` + string(quoted) + `},` + members + `}}}`,
				), nil
			},
		}
		document, err := library.Fetch(t.Context(), "note:1#all")
		if err != nil && !tokens.Fits(err.Error(), 120) {
			t.Fatalf("the error is long: %v", err)
		}
		if err == nil &&
			(document.Text == "" || document.URL != "https://portal.test/notes/1" || strings.Contains(document.Title, "\n")) {
			t.Fatalf("got %+v", document)
		}
	})
}
