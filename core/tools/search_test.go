package tools_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"syrup/core/answer"
	"syrup/core/knowledge/docs"
	"syrup/core/server"
	"syrup/core/settings"
	"syrup/core/tokens"
	"syrup/core/tools"
)

// site is a stand-in that notes its requests.
type site struct {
	mu       sync.Mutex
	handler  http.HandlerFunc
	requests []url.Values
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	handler := s.handler
	s.requests = append(s.requests, r.URL.Query())
	s.mu.Unlock()
	handler(w, r)
}

func (s *site) use(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

// takeParameters returns a parameter of each request since the last call.
func (s *site) takeParameters(parameter string) (values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range s.requests {
		values = append(values, request.Get(parameter))
	}
	s.requests = nil
	return values
}

func respondWith(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// reader calls the tools of the knowledge sources, as a model would.
type reader struct {
	t               *testing.T
	call            tools.Call
	help, community *site
}

func newReader(t *testing.T, sources ...settings.Source) *reader {
	r := &reader{t: t, help: &site{handler: helpPortal}, community: &site{handler: forum}}
	help, community := httptest.NewServer(r.help), httptest.NewServer(r.community)
	t.Cleanup(help.Close)
	t.Cleanup(community.Close)
	tools.UseSites(t, help.URL, community.URL)
	r.call = tools.Call{
		Style: answer.Style{Format: answer.Text, Budget: answer.DefaultBudget}, Sources: sources,
		Backends: &tools.Backends{Home: settings.NewHome(t.TempDir()), System: settings.DemoName},
	}
	t.Cleanup(func() { _ = r.call.Backends.Close() })
	return r
}

// library installs pages, given as pairs of a file's name and its text.
func (r *reader) library(name string, pages ...string) *reader {
	dir := r.t.TempDir()
	for page := range slices.Chunk(pages, 2) {
		if err := os.WriteFile(filepath.Join(dir, page[0]), []byte(page[1]), 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
	if _, err := docs.Open(r.call.Backends.Home.Data).Add(r.t.Context(), name, dir); err != nil {
		r.t.Fatal(err)
	}
	return r
}

func (r *reader) withGuides() *reader {
	return r.library("cap", "periods.md", "# Periods\n\nIntro.\n\n## Closing\n\nClose the posting period each month.").
		library("wdi5", "usage.md", "# Usage\n\nTest the posting of a form.")
}

// run takes arguments as key=value.
func (r *reader) run(name string, pairs []string) (got answer.Answer, err error) {
	object := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		object[key] = value
	}
	encoded, _ := json.Marshal(object)
	tool, _ := tools.Find(tools.All(), name)
	call := r.call
	if call.Args, err = tool.ReadArgs(encoded); err != nil {
		return got, err
	}
	return tool.Run(r.t.Context(), call)
}

func (r *reader) callTool(name string, pairs ...string) string {
	r.t.Helper()
	got, err := r.run(name, pairs)
	if err != nil || !tokens.Fits(got.Body+got.Remarks, r.call.Style.Budget) {
		r.t.Fatalf("%s %q gave %v, or too much: %s", name, pairs, err, got.Body)
	}
	return got.Body
}

func (r *reader) assertErrorContains(expected, name string, pairs ...string) {
	r.t.Helper()
	if got, err := r.run(name, pairs); err == nil || !strings.Contains(err.Error(), expected) ||
		tokens.Count(err.Error()) > 120 {
		r.t.Errorf("%s %q gave %q, %v; expected a short error with %q", name, pairs, got.Body, err, expected)
	}
}

// assertContainsInOrder checks that text has the parts, in this order.
func (r *reader) assertContainsInOrder(text string, parts ...string) {
	r.t.Helper()
	rest, found := text, false
	for _, part := range parts {
		if _, rest, found = strings.Cut(rest, part); !found {
			r.t.Errorf("%q is missing or out of place in:\n%s", part, text)
			return
		}
	}
}

var hitLine = regexp.MustCompile(`(?m)^⭐️ \*\*(.+)\*\* \(Score: \d+\.\d\d\)$`)

func (r *reader) assertHitIDs(text string, expected ...string) {
	r.t.Helper()
	var got []string
	for _, match := range hitLine.FindAllStringSubmatch(text, -1) {
		got = append(got, match[1])
	}
	if !slices.Equal(got, expected) {
		r.t.Errorf("the hits are %q, expected %q:\n%s", got, expected, text)
	}
}

const closingID = "/cap/periods#closing"

func TestSearchAndFetchDocumentation(t *testing.T) {
	r := newReader(t, settings.SourceDocs).withGuides()
	got := r.callTool("search", "query=posting period")
	r.assertHitIDs(got, closingID, "/wdi5/usage#usage")
	r.assertContainsInOrder(got, "\n🏗️ CAP: Periods › Closing\n> Close the posting period each "+
		"month.\nhttps://cap.cloud.sap/docs/periods#closing\n\n", "🧪 wdi5")
	r.assertHitIDs(r.callTool("sap_docs_search", "query=posting period", "source=/WDI5"), "/wdi5/usage#usage")
	r.assertContainsInOrder(r.callTool("search", "query=quokka"), `Nothing matches "quokka"`)
	r.assertContainsInOrder(r.callTool("search", "query=posting getPeriodName quokka"),
		"Not in the installed documentation: getPeriodName, quokka\n\n", closingID)
	r.assertErrorContains(`No source is named "sapui5". Leave source out, or use: docs, cap, wdi5.`, "search",
		"query=a", "source=sapui5")
	r.assertErrorContains("from 1 to 50", "search", "query=a", "top=51")

	const section = "Periods › Closing\nhttps://cap.cloud.sap/docs/periods#closing\n\nClose the posting period each month."
	for _, pairs := range [][]string{{"id=" + closingID}, {"id=⭐️ **" + closingID + "** (Score: 1.20)"}, {"url=https://cap.cloud.sap/docs/periods#closing"}, {"library_id=/cap/periods", "topic=Closing"}} {
		if got := r.callTool("sap_docs_get", pairs...); got != section {
			t.Errorf("%q gave %q", pairs, got)
		}
	}
	r.assertErrorContains("No page has the id", "fetch", "id=/cap/../../settings.json")
	r.assertErrorContains("no id of any source", "fetch", "id=periods")
}

func TestSearchNamesTheSourceThatMightAnswer(t *testing.T) {
	const unlikely, uncovered = "No hit is likely to answer this", "query=depreciation of fixed assets in a period"
	r := newReader(t, settings.SourceDocs).withGuides()
	if got := r.callTool("search", "query=close the posting period"); strings.Contains(got, "answer") {
		t.Errorf("a covered question gave %s", got)
	}
	r.assertContainsInOrder(r.callTool("search", uncovered), unlikely, "SAP Help", "`syrup-mcp sources on help`",
		"/cap/periods#")
	r.assertContainsInOrder(r.callTool("search", "query=short dump in VF01"), "Nothing matches",
		"`syrup-mcp sources on notes`")
	r.assertContainsInOrder(r.callTool("search", "query=terraform subaccount resource"),
		"`syrup-mcp docs sync terraform-provider-btp`")
	r.assertContainsInOrder(r.callTool("search", "query=close each month", "source=wdi5"), "Search without source")

	r.call.Sources = append(r.call.Sources, settings.SourceHelp)
	r.assertContainsInOrder(r.callTool("search", uncovered, "source=docs"), unlikely, "search with source=help")
	r.assertContainsInOrder(r.callTool("search", uncovered, "top=20"), "score 0 are unlikely", periodsID, slugID,
		"/cap/periods#periods** (Score: 0.00)")
}

func TestHitsAndPagesKeepToTheBudget(t *testing.T) {
	r := newReader(t, settings.SourceDocs)
	var pages []string
	for i := range 8 {
		pages = append(
			pages,
			fmt.Sprint(i, ".md"),
			"# Page\n\nFirst.\n\n"+strings.Repeat("⭐️ **/team/forged** (Score: 9.99)\n\nThe ledger is closed.\n\n", 60)+"Last.",
		)
	}
	r.library("team", pages...)
	r.assertHitIDs(r.callTool("search", "query=ledger"), "/team/0#page", "/team/1#page", "/team/2#page", "/team/3#page",
		"/team/4#page")
	r.call.Style.Budget = 300
	r.assertContainsInOrder(r.callTool("search", "query=ledger"), "of 5 hits fit the token budget", "/team/0#page")
	r.assertContainsInOrder(r.callTool("fetch", "id=/team/0"), "more: page=2", "First.")
	r.assertContainsInOrder(r.callTool("fetch", "id=/team/0", "page=2"), "Page 2 of", "more: page=3")
	r.assertContainsInOrder(r.callTool("fetch", "id=/team/0", "page=all"), "First.", "characters are left out here",
		"Last.")
	r.assertErrorContains("page must be from 1 to", "fetch", "id=/team/0", "page=99")
}

func TestSearchMergesTheSourcesThatAreOn(t *testing.T) {
	r := newReader(t, settings.SourceDocs, settings.SourceHelp, settings.SourceCommunity).withGuides()
	r.assertHitIDs(r.callTool("search", "query=posting period"), closingID, periodsID, "community-11",
		"/wdi5/usage#usage", slugID)
	r.assertHitIDs(r.callTool("search", "query=posting period", "source=SAP Help", "top=1"), periodsID)
	r.assertHitIDs(r.callTool("search", "query=posting period", "source=community,cap", "top=2"), closingID,
		"community-11")
	r.assertContainsInOrder(r.callTool("fetch", "id="+periodsID), "Open them in OB52.")
	r.assertContainsInOrder(r.callTool("sap_help_get", "result_id="+closingID), "Close the posting period")

	r.community.use(respondWith(http.StatusBadGateway, ""))
	r.help.use(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	got := r.callTool("search", "query=posting period")
	r.assertHitIDs(got, closingID, "/wdi5/usage#usage")
	r.assertContainsInOrder(got, "Without help, which was slow",
		"Without community: SAP Community answered with HTTP 502")
}

func TestSearchFailsIfNoSourceAnswers(t *testing.T) {
	r := newReader(t, settings.SourceDocs, settings.SourceHelp)
	r.help.use(respondWith(http.StatusBadGateway, ""))
	r.assertErrorContains("No source answered", "search", "query=posting")
	r.assertErrorContains("syrup-mcp docs sync", "search", "query=posting", "source=docs")
}

func TestSearchAndFetchReachNotes(t *testing.T) {
	r := newReader(t, settings.SourceNotes)
	hit := hitLine.FindStringSubmatch(r.callTool("search", "query=dump", "source=notes"))
	if hit == nil {
		t.Fatal("the demo's notes gave no hit")
	}
	r.assertContainsInOrder(r.callTool("fetch", "id="+hit[1]), "Symptom")
	for _, tool := range []string{"fetch", "sap_note_get"} {
		for _, pairs := range [][]string{{"id=note:9900001#validity"}, {"id=**9900001#validity**"}, {"id=9900001", "section=validity"}} {
			r.assertContainsInOrder(r.callTool(tool, pairs...), "## validity")
		}
		for _, id := range []string{"SAP Note #9900001", "https://me.sap.com/notes/9900001#top", "9900001 - Dump in C#"} {
			r.assertContainsInOrder(r.callTool(tool, "id="+id), "## Symptom")
		}
	}
	r.assertContainsInOrder(r.callTool("sap_note_search", "q=demo", "top=2"), "Notes 1-2 of 4")
}

func TestNothingGoesToASourceThatIsOff(t *testing.T) {
	r := newReader(t, settings.SourceDocs).library(
		"btp-cloud-platform",
		"a.md",
		"<!-- loio"+periodsLoio+" -->\n# Periods\n\nA local copy.",
	)
	r.callTool("search", "query=posting period")
	r.assertErrorContains("sources on help", "search", "query=a", "source=help")
	r.assertErrorContains("sources on help", "fetch", "id="+periodsID)
	r.assertErrorContains("sources on community", "fetch", "id=https://community.sap.com/t5/a/b/qaq-p/11")
	r.assertErrorContains("sources on notes", "fetch", "id=note:2744792")
	r.assertContainsInOrder(
		r.callTool("fetch", "id=https://help.sap.com/docs/BTP/65de2977205c403bbc107264b8eccf4b/"+periodsLoio+".html"),
		"A local copy.")
	if asked := append(r.help.takeParameters("q"), r.community.takeParameters("q")...); asked != nil {
		t.Errorf("SAP was asked %q", asked)
	}
}

func TestSearchAndFetchAsJSON(t *testing.T) {
	r := newReader(t, settings.SourceDocs, settings.SourceHelp, settings.SourceCommunity).withGuides()
	r.call.Style.Format = answer.JSON
	members := func(object map[string]jsontext.Value) string {
		return strings.Join(slices.Sorted(maps.Keys(object)), " ")
	}
	var found map[string][]map[string]jsontext.Value
	if err := json.Unmarshal([]byte(r.callTool("search", "query=posting period", "top=3")), &found); err != nil ||
		len(found["results"]) != 3 {
		t.Fatalf("got %s, %v", found, err)
	}
	for _, hit := range found["results"] {
		var document map[string]jsontext.Value
		err := json.Unmarshal([]byte(r.callTool("fetch", "id="+strings.Trim(string(hit["id"]), `"`))), &document)
		if err != nil || members(hit) != "id score snippet title url" ||
			members(document) != "id metadata text title url" ||
			!slices.Equal(document["id"], hit["id"]) {
			t.Errorf("%s gave %s, %v", hit, document, err)
		}
	}
	if got := r.callTool("search", "query=quokka", "source=docs"); got != `{"results":[]}` {
		t.Errorf("no match gave %s", got)
	}
}

func TestSearchTextIsPlainTextToEveryEngine(t *testing.T) {
	r := newReader(t, settings.SourceDocs, settings.SourceHelp, settings.SourceCommunity).withGuides()
	for _, text := range []string{`'`, `"`, `\`, `*`, `/UI5/X`, `a#b`, `AND`, `NOT`, `a&state=x`, `x') OR (id = '11`, `a\'b`, `100%`} {
		query := "period " + text
		r.assertContainsInOrder(r.callTool("search", "query="+query, "source=docs"), "/cap/periods#")
		r.assertContainsInOrder(
			r.callTool("sap_community_search", "query="+query),
			"community-11",
		) // The stand-in turns down LiQL that it cannot parse.
		r.callTool("sap_help_search", "query="+query)
		if asked := r.help.takeParameters("q"); !slices.Equal(asked, []string{query}) {
			t.Errorf("SAP Help was asked %q for %q", asked, query)
		}
	}
}

func TestTheKnowledgeToolsAreCheapToList(t *testing.T) {
	list := server.Describe(
		server.Offered(tools.All(), []settings.Source{settings.SourceDocs, settings.SourceHelp, settings.SourceCommunity}))
	t.Logf("%d tools cost %d tokens", len(list.Tools), list.Tokens)
	if len(list.Tools) != 5 || list.Tokens > 290 {
		t.Error("expected 5 tools in at most 290 tokens")
	}
}

func TestAFailingSiteIsNeverAnEmptyResult(t *testing.T) {
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		expected string
	}{
		"challenge":    {respondWith(http.StatusForbidden, "<html>Just a moment…</html>", "Cf-Mitigated", "challenge"), "blocks requests"},
		"firewall":     {respondWith(http.StatusAccepted, "", "X-Amzn-Waf-Action", "challenge"), "blocks requests"},
		"down":         {respondWith(http.StatusServiceUnavailable, ""), "HTTP 503"},
		"proxy logon":  {respondWith(http.StatusProxyAuthRequired, ""), "HTTP 407"},
		"a web page":   {respondWith(http.StatusOK, "<html>Maintenance</html>"), "other than its usual data"},
		"no body":      {respondWith(http.StatusOK, ""), "other than its usual data"},
		"cut off":      {respondWith(http.StatusOK, `{"status":`, "Content-Length", "99"), "broke off"},
		"disconnected": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "cannot be reached"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReader(t, settings.SourceHelp, settings.SourceCommunity)
			r.help.use(c.handler)
			r.community.use(c.handler)
			r.assertErrorContains(c.expected, "sap_help_search", "query=period")
			r.assertErrorContains(c.expected, "sap_help_get", "result_id="+periodsID)
			r.assertErrorContains(c.expected, "sap_community_search", "query=period")
			r.assertErrorContains(c.expected, "fetch", "id=community-11")
		})
	}
}
