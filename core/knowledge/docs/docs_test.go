package docs_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"syrup/core/knowledge"
	"syrup/core/knowledge/docs"
	"syrup/core/report"
	"syrup/core/tokens"
)

// tree maps the names of files to their content.
type tree map[string]string

// user has an index of their own.
type user struct {
	*docs.Index
	t    *testing.T
	data string
}

func newUser(t *testing.T) user {
	data := t.TempDir()
	index := docs.Open(data)
	t.Cleanup(func() { _ = index.Close() })
	return user{index, t, data}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (files tree) write(t testing.TB, dir string) string {
	t.Helper()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func (u user) add(name string, files tree) {
	u.t.Helper()
	u.addDirectory(name, files.write(u.t, u.t.TempDir()))
}

func (u user) addDirectory(name, dir string) report.LibraryChange {
	u.t.Helper()
	changes, err := u.Add(u.t.Context(), name, dir)
	must(u.t, err)
	return changes[name]
}

func (u user) search(query string, libraries ...string) []knowledge.Hit {
	u.t.Helper()
	response, err := u.Find(u.t.Context(), docs.Request{Query: query, Libraries: libraries, Limit: 5})
	must(u.t, err)
	return response.Hits
}

// assertFirstHit checks that the best hit has this id, or that there is none if id is empty.
func (u user) assertFirstHit(query, id string) {
	u.t.Helper()
	if hits := append(u.search(query), knowledge.Hit{}); hits[0].ID != id {
		u.t.Errorf("%q found %q first, expected %q", query, hits[0].ID, id)
	}
}

func (u user) fetch(id string) knowledge.Document {
	u.t.Helper()
	document, err := u.Fetch(u.t.Context(), id)
	must(u.t, err)
	return document
}

func (u user) assertErrorContains(err error, expected string) {
	u.t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) || tokens.Count(err.Error()) > 120 {
		u.t.Errorf("got the error %v, expected a short one with %q", err, expected)
	}
}

func (u user) assertChange(got report.LibraryChange, indexed, unchanged, removed int) {
	u.t.Helper()
	if got.Indexed != indexed || got.Unchanged != unchanged || got.Removed != removed {
		u.t.Errorf("the change is %+v, expected %d indexed, %d unchanged, %d removed", got, indexed, unchanged, removed)
	}
}

func TestIdentifiersAreFoundWholeAndSplit(t *testing.T) {
	u := newUser(t)
	u.add("team", tree{
		"lists.md":  "# Lists\n\nSet `groupHeaderFactory` on the binding.",
		"zip.md":    "# Packing\n\nCall CL\\_ABAP\\_GZIP.",
		"load.md":   "# Loading\n\nRun /UI5/X once.",
		"items.md":  "# Columns\n\nAnnotate with @UI.LineItem.",
		"decoys.md": "# Words\n\nA group has a header. An item is on a line of the UI. UI5 is no X, and ABAP no factory.",
	})
	for query, id := range map[string]string{
		"groupHeaderFactory": "lists#lists", "GROUPHEADERFACTORY": "lists#lists", "header factory binding": "lists#lists",
		"CL_ABAP_GZIP": "zip#packing", "gzip": "zip#packing", "/UI5/X": "load#loading", "@UI.LineItem": "items#columns", "LineItem": "items#columns",
	} {
		u.assertFirstHit(query, "/team/"+id)
	}
	if hits := u.search("groupHeaderFactory"); len(hits) != 1 {
		t.Errorf("the parts of a known name gave hits: %+v", hits)
	}
}

func TestTheEndOfALongSectionIsSearched(t *testing.T) {
	u := newUser(t)
	text := strings.Repeat("Some words about nothing much.\n\n", 2000) + "The quarantine lasts nine days."
	u.add("team", tree{"long.md": "# Long\n\n## Rules\n\n" + text + "\n\n## Other\n\nNo quarantine here."})
	hits := u.search("how long does the quarantine last, in days")
	if len(hits) != 1 || hits[0].ID != "/team/long#rules" || !strings.Contains(hits[0].Snippet, "nine days") {
		t.Fatalf("got %+v, expected the page once, with its answer", hits)
	}
	if got := u.fetch(hits[0].ID).Text; got != text {
		t.Errorf("the section has %d bytes, expected %d", len(got), len(text))
	}
}

func TestWhatTheQueryNamesComesFirst(t *testing.T) {
	u := newUser(t)
	const text = "\n\nA draft keeps unsaved changes."
	u.add(
		"sapui5",
		tree{
			"v2.md":        "# Drafts in OData V2" + text + " V4 differs.",
			"v4.md":        "# Drafts in OData V4" + text + " V2 differs.",
			"whats-new.md": "# Drafts" + text,
		},
	)
	u.add("cap", tree{"java/drafts.md": "# Drafts" + text, "node.js/drafts.md": "# Drafts" + text})
	u.add("team-guides", tree{"drafts.md": "# Drafts" + text})
	for query, id := range map[string]string{
		"cap java drafts": "/cap/java/drafts#drafts", "drafts in CAP nodejs": "/cap/node.js/drafts#drafts", "team-guides drafts": "/team-guides/drafts#drafts",
		"ui5 v4 drafts": "/sapui5/v4#drafts-in-odata-v4", "fiori v2 drafts": "/sapui5/v2#drafts-in-odata-v2", "drafts": "/cap/java/drafts#drafts",
	} {
		u.assertFirstHit(query, id)
	}
	for _, name := range []string{"sapui5", "ui5"} {
		if hits := u.search("cap drafts", name); len(hits) != 3 ||
			slices.ContainsFunc(hits, func(hit knowledge.Hit) bool { return hit.Library != "🎨 UI5" }) {
			t.Errorf("within %s: %+v", name, hits)
		}
	}
}

func TestTheWholePageIsEvidence(t *testing.T) {
	u := newUser(t)
	const shared = "# Guide\n\n## Timeouts\n\nRaise the timeout.\n\n## More\n\n"
	u.add("team", tree{"a.md": shared + "All about printers.", "b.md": shared + "All about routers."})
	u.assertFirstHit("raise timeouts router", "/team/b#timeouts")
}

func TestASummaryAndKeywordsInCapitalsAreEvidence(t *testing.T) {
	u := newUser(t)
	u.add("team", tree{
		"a-aside.md":   "# Three\n\nAbout printers.\n\nAbout routers.",
		"b-summary.md": "# Four\n\nAbout routers.\n\nAbout printers.",
		"c-words.md":   "# Five\n\nSome words.\n\nAll entries of an empty table.",
		"d-keyword.md": "# Six\n\nSome words.\n\nAn empty table makes FOR ALL ENTRIES read everything.",
	})
	u.assertFirstHit("routers", "/team/b-summary#four")
	u.assertFirstHit("ALL ENTRIES empty table", "/team/d-keyword#six")
}

func TestADirectoryNamesItsIndexPage(t *testing.T) {
	u := newUser(t)
	u.add("team", tree{"guides/index.md": "# Guides"})
	if got := u.fetch("/team/guides/").ID; got != "/team/guides/index" {
		t.Errorf("got %s", got)
	}
}

func TestFetchGivesASectionWithItsSubsections(t *testing.T) {
	u := newUser(t)
	u.add(
		"cap",
		tree{
			"guides/C# Tips.md": "# Tips\n\nIntro.\n\n## Set-up {#own}\n\nOne.\n\n### Detail\n\nTwo.\n\n## Set-up\n\nThree.",
		},
	)
	const page, link = "/cap/guides/C# Tips", "https://cap.cloud.sap/docs/guides/C%23%20Tips"
	const first, whole = "One.\n\n### Detail\n\nTwo.", "Intro.\n\n## Set-up\n\nOne.\n\n### Detail\n\nTwo.\n\n## Set-up\n\nThree."
	for id, expected := range map[string]string{
		page + "#set-up": first, page + "#Set up": first, link + "#own": first, page + "#own": first, page + "#set-up-1": "Three.",
		page: whole, page + "#tips": whole, "CAP/Guides/c# tips.md": whole, link: whole,
	} {
		if got := u.fetch(id).Text; got != expected {
			t.Errorf("%s gave %q", id, got)
		}
	}
	if got := u.fetch(page + "#set-up"); got.URL != link+"#own" || got.Title != "Tips › Set-up" ||
		got.Metadata["licence"] != "Apache-2.0" {
		t.Errorf("got %+v", got)
	}
	_, err := u.Fetch(t.Context(), page+"#missing")
	u.assertErrorContains(err, `no section "missing"`)
}

func TestNothingOutsideALibraryCanBeRead(t *testing.T) {
	u := newUser(t)
	outside := tree{
		"secret.md":        "# Secret\n\nswordfish",
		"guides/a.md":      "# A\n\nText.",
		"guides/.git/b.md": "swordfish",
	}.write(t, t.TempDir())
	must(t, os.Symlink(filepath.Join(outside, "secret.md"), filepath.Join(outside, "guides", "link.md")))
	change := u.addDirectory("team", filepath.Join(outside, "guides"))
	if change.Indexed != 1 || len(change.Skipped) != 1 ||
		!strings.Contains(change.Skipped[0], "link.md: it is a link that leads out") {
		t.Errorf("the change is %+v", change)
	}
	u.assertFirstHit("swordfish", "")
	secret := filepath.ToSlash(filepath.Join(outside, "secret.md"))
	for _, id := range []string{"/team/../secret", "/team/%2e%2e/secret", `/team/..\secret`, "/team/link", "/team/" + secret, secret, "file://" + secret, "/team/%", "/team/a' OR '1"} {
		if document, err := u.Fetch(t.Context(), id); !errors.Is(err, docs.ErrNoPage) {
			t.Errorf("%s gave %+v, %v", id, document, err)
		}
	}
}

func TestAnUpdateIndexesOnlyWhatChanged(t *testing.T) {
	u := newUser(t)
	dir := tree{"same.md": "alpha", "edited.md": "beta", "gone.md": "gamma"}.write(t, t.TempDir())
	u.assertChange(u.addDirectory("team", dir), 3, 0, 0)
	u.assertFirstHit("beta", "/team/edited#top")

	must(t, os.Remove(filepath.Join(tree{"edited.md": "delta", "new.md": "epsilon"}.write(t, dir), "gone.md")))
	changes, err := u.Sync(t.Context(), docs.GitHub{})
	must(t, err)
	u.assertChange(changes["team"], 2, 1, 1)
	for query, id := range map[string]string{"alpha": "/team/same#top", "beta": "", "gamma": "", "delta": "/team/edited#top", "epsilon": "/team/new#top"} {
		u.assertFirstHit(query, id)
	}

	must(t, os.RemoveAll(dir))
	_, err = u.Sync(t.Context(), docs.GitHub{})
	u.assertErrorContains(err, "team is left as it was")
	u.assertFirstHit("alpha", "/team/same#top")

	must(t, u.Remove(t.Context(), "TEAM"))
	_, err = u.Search(t.Context(), "alpha", 5)
	u.assertErrorContains(err, "No documentation is installed")
	u.assertErrorContains(u.Remove(t.Context(), "team"), "No library named")
}

func TestAddRefusesWhatIsNoLibrary(t *testing.T) {
	u := newUser(t)
	good := tree{"a.md": "text"}.write(t, t.TempDir())
	for _, name := range []string{"", "help", "all", "a/b", "..", "a b", strings.Repeat("x", 65)} {
		_, err := u.Add(t.Context(), name, good)
		u.assertErrorContains(err, "cannot name a library")
	}
	for dir, expected := range map[string]string{
		"": "Name the folder", filepath.Join(good, "missing"): "cannot be read as a folder", filepath.Join(good, "a.md"): "cannot be read as a folder",
		tree{"a.md": "\n"}.write(t, t.TempDir()):      "a.md: it is empty",
		tree{"a.docx": "text"}.write(t, t.TempDir()):  "no Markdown file",
		tree{"a.md": "caf\xe9"}.write(t, t.TempDir()): "a.md: it is not UTF-8",
	} {
		_, err := u.Add(t.Context(), "team", dir)
		u.assertErrorContains(err, expected)
	}
	libraries, err := u.List(nil)
	if err != nil || slices.ContainsFunc(libraries, func(l report.Library) bool { return l.Installed }) {
		t.Errorf("something is installed, or %v", err)
	}
}

func TestSyncRebuildsADamagedIndex(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"overwritten":   func([]byte) []byte { return []byte(strings.Repeat("rubbish ", 999)) },
		"cut off":       func(data []byte) []byte { return data[:len(data)/2] },
		"other version": func(data []byte) []byte { data[63]++; return data }, // The last byte of SQLite's user_version.
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.add("team", tree{"a.md": "alpha"})
			path := filepath.Join(u.data, "docs", "index.db")
			data, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, damage(data), 0o600))
			_, err = u.Search(t.Context(), "alpha", 5)
			u.assertErrorContains(err, "`syrup-mcp docs sync`, which rebuilds it")
			_, err = u.Sync(t.Context(), docs.GitHub{})
			must(t, err)
			u.assertFirstHit("alpha", "/team/a#top")
		})
	}
}

func TestAKnownNameTakesItsLinks(t *testing.T) {
	const loio = "0123456789abcdef0123456789abcdef"
	const body = "# Title\n\n## Two Words\n\nquokka"
	u := newUser(t)
	for _, c := range []struct{ library, file, head, expected string }{
		{"sapui5", "docs/04/a.md", "<!-- loio" + loio + " -->\n", "https://ui5.sap.com/#/topic/" + loio},
		{"btp-cloud-platform", "a.md", "", "https://github.com/SAP-docs/btp-cloud-platform/blob/main/docs/a.md"},
		{"cap", "guides/index.md", "", "https://cap.cloud.sap/docs/guides/#two-words"},
		{"wdi5", "docs/usage.md", "", "https://ui5-community.github.io/wdi5/#/usage?id=two-words"},
		{"ui5-tooling", "pages/README.md", "", "https://ui5.github.io/cli/v4/pages/#two-words"},
		{"abap-cheat-sheets", "01 Tables.md", "", "https://github.com/SAP-samples/abap-cheat-sheets/blob/main/01%20Tables.md#two-words"},
		{"cloud-sdk-js", "02-guides/01-a.mdx", "---\nid: renamed\n---\n", "https://sap.github.io/cloud-sdk/docs/js/guides/renamed#two-words"},
		{"dsag-abap-leitfaden", "a.md", "---\npermalink: /clean/core/\n---\n", "https://marianfoo.github.io/DSAG-ABAP-Guide/clean/core/#two-words"},
		{"abap-docs-755", "abapappend.md", "", "https://help.sap.com/doc/abapdocu_755_index_htm/7.55/en-US/abapappend.htm"},
	} {
		u.add(c.library, tree{c.file: c.head + body})
		if hits := u.search("quokka", c.library); len(hits) != 1 || hits[0].URL != c.expected {
			t.Errorf("%s: got %+v, expected %s", c.library, hits, c.expected)
		}
	}
	u.add("team", tree{"a b.md": body})
	if got := u.fetch("/team/a b").URL; !strings.HasPrefix(got, "file:///") || !strings.HasSuffix(got, "/a%20b.md") {
		t.Errorf("a page of a folder links to %s", got)
	}
}

func TestSearchesGoOnDuringUpdates(t *testing.T) {
	u := newUser(t)
	dir := tree{"a.md": "alpha 0"}.write(t, t.TempDir())
	u.addDirectory("team", dir)
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 1; i <= 10 && err == nil; i++ {
			if err = os.WriteFile(filepath.Join(dir, "a.md"), fmt.Append(nil, "alpha ", i), 0o600); err == nil {
				_, err = docs.Open(u.data).Add(t.Context(), "team", dir)
			}
		}
		done <- err
	}()
	for len(done) == 0 {
		u.assertFirstHit("alpha", "/team/a#top")
	}
	must(t, <-done)
	u.assertFirstHit("10", "/team/a#top")
}
