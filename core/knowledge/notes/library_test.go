package notes_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"syrup/core/knowledge/notes"
	"syrup/core/knowledge/notes/notestest"
)

// recorded returns a handler that sends a response recorded from SAP.
func recorded(t *testing.T, name string) http.HandlerFunc {
	t.Helper()
	body, err := os.ReadFile(filepath.Join("../../../../shared/data/responses/knowledge", name))
	if err != nil {
		t.Skip("The recorded responses in ../shared/data are absent.")
	}
	return notestest.JSON(string(body))
}

func signedIn(t *testing.T) (*notestest.SAP, *notes.Library) {
	t.Helper()
	sap, config := start(t, notestest.Options{})
	account := open(t, config)
	check(t, account.SignIn(t.Context()))
	sap.TakeRequests()
	return sap, account.Library()
}

// noteWith returns a handler for a note that has those members beside its title.
func noteWith(members string) http.HandlerFunc {
	return notestest.JSON(`{"Response":{"SAPNote":{"Title":{"value":"A title"},` + members + `}}}`)
}

func fetch(t *testing.T, library *notes.Library, id string) string {
	t.Helper()
	document, err := library.Fetch(t.Context(), id)
	check(t, err)
	return document.Title + "\n" + document.URL + "\n" + document.Text
}

func TestRecordedSecurityNote(t *testing.T) {
	sap, library := signedIn(t)
	sap.Override(notestest.DetailAddress, recorded(t, "notes-detail-security.json"))
	expectText(t, fetch(t, library, "1234567"),
		"SAP Security Note 1234567: Demo widget shows a wrong label\nhttps://me.sap.test/notes/1234567\n",
		"Component XX-DEM; version 11; released 2025-01-31; Program error;", "CVSS 5.4 (from the text)",
		"validity (2), support-packages (2), manual-activities (1), attributes (2)", "## Symptom",
		"- first invented effect", "| Invented metric | Invented value |", "## Solution",
		`An invented fix for "Widgets & Labels".`, "## Reason and Prerequisites", "## Other Terms\nDEMO, widget")
	expectText(
		t,
		fetch(t, library, "note:1234567#all"),
		"## Other Terms",
		"SoftwareComponent,From,To\nZDEMO_JAVA,7.40,7.40\nZDEMO,100,100",
		"DEMO RUNTIME 7.40,SP002,000007",
		"```\n---\n|Manual Activity\n---\n|VALID FOR\n|Software Component   ZDEMO\n",
		"An invented manual step.\n```",
		"Externally Reported,Yes",
	)
	expectText(t, fetch(t, library, "note:1234567#Side effects"), "SAP lists no side effects")
	if cause := fetch(t, library, "note:1234567#reason"); !strings.HasSuffix(
		cause,
		"1234567\n## Reason and Prerequisites\nAn invented cause.",
	) {
		t.Errorf("got %s", cause)
	}
	_, err := library.Fetch(t.Context(), "note:1234567#price")
	expectError(t, err, `no section "price"`, "symptom, solution, cause, keywords, validity")
	_, err = library.Fetch(t.Context(), "7654321")
	expectError(t, err, "note 7654321 in a form that Syrup cannot read")
}

func TestRecordedCorrections(t *testing.T) {
	sap, library := signedIn(t)
	sap.Override(notestest.DetailAddress, recorded(t, "notes-detail-corrections.json"))
	expectText(t, fetch(t, library, "2345678"), "prerequisites (1), corrections (2)", "Invented error **DEMO_ERROR**.",
		"## Solution\nSee 1234567.")
	expectText(t, fetch(t, library, "note:2345678#prerequisites"), "1234567,Invented prerequisite,ZDEMO 104; ZDEMO 106-107")
	expectText(t, fetch(t, library, "note:2345678#corrections"), "ZDEMO,2", "could not be read", "HTTP 404")

	sap.TakeRequests()
	sap.Override(notestest.CorrectionsAddress, recorded(t, "notes-corrins.json"))
	sap.Override(
		notestest.CorrectionsAddress+"(Aleid='0000000101',PakId='41',Insta='0000000001',Vernr='0001',Name='ZDEMO',VerFrom='104',VerTo='104')/TADIR",
		recorded(t, "notes-corrins-tadir.json"),
	)
	expectText(t, fetch(t, library, "note:2345678#corrections"),
		"101,ZDEMO 104,METH ZCL_DEMO ZIF_DEMO~RUN\n102,ZDEMO 106,(not read)", "could not be read")
	if query, _ := url.ParseQuery(sap.TakeRequests()[0].Query); query.Get("$filter") != "SapNotesNumber eq '0002345678'" {
		t.Errorf("the query is %v", query)
	}
}

func TestRecordedSearch(t *testing.T) {
	sap, library := signedIn(t)
	sap.Override(notestest.SearchAddress, recorded(t, "notes-search.json"))
	english, _ := notes.ParseLanguage("")
	found, err := library.Find(t.Context(), "posting", english, 1)
	expected := notes.Hit{
		Number:    "2345678",
		Title:     "Demo posting stops",
		Component: "XX-DEM",
		Date:      "2025-02-28",
		URL:       "https://me.sap.test/notes/2345678",
	}
	if err != nil || found.Total != 37 || !slices.Equal(found.Hits, []notes.Hit{expected}) {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestTextKeepsItsShape(t *testing.T) {
	sap, library := signedIn(t)
	longText, _ := json.Marshal(`<p>Withdrawn for release 100.</p>
		<h3 class="section" id="Symptom">Symptom</h3><p>CVSS Score: 9.1 and CVSS Score: 3.0</p><img src="a.png">
		<h3 class="section" id="Environment">Environment</h3><p>Any</p>
		<h3 class="section" id="Resolution">解決</h3><h3>Step 1</h3><pre>IF a &lt; b.<br>  x = 1.<br>ENDIF.</pre><h3>Solution</h3><p>Last, <a href="/notes/42">this</a>.</p>`)
	sap.Override(
		notestest.DetailAddress,
		noteWith(`"Header":{"ReleasedOn":{"value":"03/04/2025"}},"LongText":{"value":`+string(longText)+`},
		"References":{"RefTo":{"Items":[{"RefNumber":"0000042 ","RefTitle":"One,\nTwo"},{"RefNumber":"","RefTitle":"Guide","RefUrl":"https://help.sap.test/a"}]}}`),
	)
	text := fetch(t, library, "note:1#all")
	expectText(
		t,
		text,
		"released 03/04/2025\nMore",
		"Withdrawn",
		"## Symptom",
		"[picture]",
		"## 解決\n### Step 1",
		"```\nIF a < b.\n  x = 1.\nENDIF.\n```",
		"### Solution",
		"[this](https://me.sap.test/notes/42)",
		"## Environment",
		`42,"One, Two",`,
		"https://help.sap.test/a,Guide,",
	)
}

func TestFailuresAreNeverContent(t *testing.T) {
	sap, library := signedIn(t)
	_, err := library.Fetch(t.Context(), notestest.MissingNote)
	expectError(t, err, "SAP Note 4040404 does not exist")
	for body, expected := range map[string]string{
		`{"Response":{"Error":{"Code":"NOT_RELEASED","Message":"In work"}}}`: "NOT_RELEASED: In work",
		`{"Response":{"SAPNote":{"Title":{"value":"Cut`:                      "cannot read",
		`{"Response":{}}`: "cannot read",
		`[]`:              "cannot read",
		``:                "cannot read",
	} {
		sap.Override(notestest.DetailAddress, notestest.JSON(body))
		_, err := library.Fetch(t.Context(), "5")
		expectError(t, err, expected)
	}
}

func TestSearchTextIsPlainToBothEngines(t *testing.T) {
	sap, library := signedIn(t)
	sap.Override(notestest.SearchAddress, notestest.JSON(`{"d":{"results":[]}}`))
	piece := rapid.SampledFrom(
		[]string{
			"'",
			`"`,
			`\`,
			"*",
			"/UI5/X",
			"a#b",
			" AND x",
			"&$top=1",
			"%27",
			"+",
			"' or x eq '",
			"@f==1",
			"größe",
			";",
		},
	)
	rapid.Check(t, func(t *rapid.T) {
		words := "dump" + strings.Join(rapid.SliceOfN(piece, 0, 10).Draw(t, "pieces"), "")
		if _, err := library.Search(t.Context(), words, 3); err != nil {
			t.Fatal(err)
		}
		requests := sap.TakeRequests()
		query, err := url.ParseQuery(requests[0].Query)
		if sent, _ := notestest.SearchedWords(query.Get("$filter")); err != nil || sent != words || len(query) != 4 {
			t.Fatalf("the portal got %q", requests[0].Query)
		}
		var coveo struct {
			Q                 string
			EnableQuerySyntax *bool
		}
		if body := requests[len(requests)-1].Body; json.Unmarshal(
			[]byte(body),
			&coveo,
			json.MatchCaseInsensitiveNames(true),
		) != nil ||
			coveo.Q != words ||
			*coveo.EnableQuerySyntax {
			t.Fatalf("Coveo got %s", body)
		}
	})
}

func TestSearchFallsBackOnCoveo(t *testing.T) {
	sap, library := signedIn(t)
	for _, broken := range []http.HandlerFunc{notestest.Status(http.StatusNotFound), notestest.Status(http.StatusForbidden), notestest.JSON(`{"value":[]}`)} {
		sap.Override(notestest.SearchAddress, broken)
		hits, err := library.Search(t.Context(), "posting", 5)
		if got := fmt.Sprint(
			hits,
		); err != nil ||
			got != "[{note:3000001 Found by Coveo https://me.sap.test/notes/3000001 XX-COV, 2025-01-31 1 📝 SAP Notes false}]" {
			t.Fatalf("got %s, %v", got, err)
		}
		sap.Revoke(notestest.Search)
	}
	expectSignIns(t, sap, 1)
	for _, request := range sap.TakeRequests() {
		if request.Host == notestest.Search && request.Header.Get("Cookie") != "" {
			t.Errorf("Coveo got %v", request.Header)
		}
	}

	sap.Override(notestest.CoveoAddress, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://"+notestest.Company, http.StatusTemporaryRedirect)
	})
	_, err := library.Search(t.Context(), "posting", 5)
	expectError(t, err, "Both of SAP's searches failed")
}

func TestAttachmentsAreSavedUnderSafeNames(t *testing.T) {
	sap, library := signedIn(t)
	english, _ := notes.ParseLanguage("")
	save := func(id, directory string) ([]string, error) {
		note, err := library.Get(t.Context(), id, english)
		check(t, err)
		return note.SaveAttachments(t.Context(), directory)
	}
	directory := t.TempDir()
	check(t, os.WriteFile(filepath.Join(directory, "steps.txt"), []byte("mine"), 0o600))
	_, err := save("1", directory)
	check(t, err)
	for name, expected := range map[string]string{"steps.txt": "mine", "steps (2).txt": "Step one", "guide.pdf": "%PDF-1.7"} {
		if content, err := os.ReadFile(filepath.Join(directory, name)); string(content) != expected {
			t.Errorf("%s holds %q, %v", name, content, err)
		}
	}

	sap.Override(notestest.Files+"/logon", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		fmt.Fprint(w, "\ufeff\n"+`<html><form method="post"><input type="password"></form>`)
	})
	sap.Override(notestest.Files+"/xhtml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/xhtml+xml")
		fmt.Fprint(w, `<?xml version="1.0"?><html>Please sign in</html>`)
	})
	sap.Override(notestest.Files+"/away", http.RedirectHandler("https://"+notestest.Company, http.StatusFound).ServeHTTP)
	sap.Override(notestest.DetailAddress, noteWith(`"Attachments":{"Items":[
		{"FileName":"a.pdf","URL":"https://`+notestest.Files+`/logon"}, {"FileName":"b.pdf","URL":"https://`+notestest.Files+`/xhtml"},
		{"FileName":"c.pdf","URL":"https://`+notestest.Files+`/away"}, {"FileName":"d.pdf","URL":"https://`+notestest.Company+`/"},
		{"FileName":"e.pdf","URL":"http://`+notestest.Files+`/steps"}, {"FileName":"good.txt","URL":"https://`+notestest.Files+`/steps"}]}`))
	directory = t.TempDir()
	_, err = save("2", directory)
	if files, _ := os.ReadDir(directory); err == nil || len(files) != 1 || files[0].Name() != "good.txt" {
		t.Fatalf("saved %v, %v", files, err)
	}
	expectText(t, err.Error(), "a.pdf was not saved", "asks for a user name", "b.pdf", "c.pdf", "not one of SAP's",
		"d.pdf", "e.pdf", "https://me.sap.test/notes/2")
	if slices.ContainsFunc(sap.TakeRequests(), func(r notestest.Request) bool { return r.Host == notestest.Company }) {
		t.Error("another host was asked")
	}
}

func TestSafeFileName(t *testing.T) {
	for name, expected := range map[string]string{
		`..\..\evil.bat`: "evil.bat", "..": "attachment", ".bashrc": "bashrc", "nul.txt": "_nul.txt", "COM1.tar.gz": "_COM1.tar.gz",
		"a:b?.pdf ": "a_b_.pdf", "photo\u202egpj.exe": "photo_gpj.exe", "Übersicht 2.xlsx": "Übersicht 2.xlsx",
	} {
		if got := notes.SafeFileName(name); got != expected {
			t.Errorf("%q gave %q, expected %q", name, got, expected)
		}
	}
	piece := rapid.OneOf(rapid.SampledFrom([]string{"/", `\`, ".", "..", " ", ":", "\x00", strings.Repeat("語", 90)}),
		rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		got := notes.SafeFileName(strings.Join(rapid.SliceOf(piece).Draw(t, "name"), ""))
		if !filepath.IsLocal(got) || strings.ContainsAny(got, "/\\:\x00") || got != strings.Trim(got, ". ") ||
			len(got) > 200 ||
			!utf8.ValidString(got) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestParseNumber(t *testing.T) {
	forms := []string{
		"%d",
		"%010d",
		" SAP Note %d ",
		"note:%d",
		"SAP-Hinweis\u00a0%d",
		"KBA #%d",
		"OSS note no. %d.",
		"SAP Note %d - The title 7",
		"https://me.sap.com/notes/%010d/E",
		"<https://launchpad.support.sap.com/#/notes/%d>",
		"me.sap.com/notes/%d?x=1#y",
		"https://userapps.support.sap.com/sap/support/knowledge/en/%d",
		"https://service.sap.com/sap/support/notes/%d",
	}
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.IntRange(10000, 99999999).Draw(t, "number")
		text := fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), number)
		if got, err := notes.ParseNumber(text); got != fmt.Sprint(number) {
			t.Fatalf("%q gave %q, %v", text, got, err)
		}
	})
	for _, text := range []string{"", "0", "-5", "1.5", "12 34", "12345678901", "2744792&t=D", "404 - Not Found", "https://example.com/notes/1", "https://sap.com.example.com/notes/1"} {
		if got, err := notes.ParseNumber(text); err == nil {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
