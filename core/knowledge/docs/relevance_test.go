package docs_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"syrup/core/knowledge/vectors"
)

func TestGermanPagesMatchInflections(t *testing.T) {
	families := [][]string{
		{
			"Gutschrift",
			"Gutschriften",
		},
		{"Rechnung", "Rechnungen"},
		{"Auftrag", "Aufträge", "Aufträgen", "Auftrags", "Auftraege"},
		{"Kunde", "Kunden"},
		{"Konto", "Konten"},
		{"Beleg", "Belege", "Belegen", "Belegs"},
		{"Maßnahme", "Massnahmen"},
		{
			"storniert",
			"stornieren",
		},
		{"Ergebnis", "Ergebnisse"},
		{"offene", "offenen", "offener"},
		{"Material", "Materialien"},
	}
	for _, family := range families {
		u := newUser(t)
		pages := tree{"other.md": "# Anderes\n\nDas ist nicht gemeint."}
		for i, word := range family {
			pages[string(rune('a'+i))+".md"] = "# Hinweis\n\n" + strings.Repeat(
				"Das wird nicht von selbst mit der Zeit erledigt. ", 20) + word
		}
		u.add("team", pages)
		for _, word := range family {
			hits := u.search("Wie ist " + word)
			if len(hits) != len(family) || hits[0].IsUnlikely {
				t.Errorf("%s found %+v, expected the pages of %q", word, hits, family)
			}
		}
	}
}

func TestGermanInflectionsDoNotApplyToEnglishPages(t *testing.T) {
	u := newUser(t)
	u.add("team", tree{
		"english.md": "# Events\n\n" + strings.Repeat("Handlers listen for events that other services emit. ", 10),
		"german.md":  "# Listen\n\nDrucken",
	})
	if hits := u.search("Liste"); len(hits) != 1 || hits[0].ID != "/team/german#listen" {
		t.Errorf("the hits are %+v, expected only the German page", hits)
	}
}

func TestHitsForAnUncoveredSubjectAreMarkedUnlikely(t *testing.T) {
	u := newUser(t)
	u.add("team", guides)
	for query, expected := range map[string]bool{
		"when does the ledger close": false, "swapToner": false, "replace a flat bicycle tyre": true, "swapCartridge": true,
	} {
		if hits := u.search(query); len(hits) == 0 || hits[0].IsUnlikely != expected {
			t.Errorf("%q found %+v, expected IsUnlikely = %v", query, hits, expected)
		}
	}
}

func TestAPageThatOthersLinkToRanksFirst(t *testing.T) {
	u := newUser(t)
	const text = "# Routing\n\nRoutes map addresses."
	u.add("team", tree{"a.md": text, "b.md": text, "c.md": "# Other\n\nThere is more to read on [that page](b.md)."})
	u.assertFirstHit("routing", "/team/b#routing")
}

func TestATopicOfSeveralGuidesIsOneHit(t *testing.T) {
	u := newUser(t)
	const text = "# Mapping\n\nMap the message."
	u.add("btp-integration-suite",
		tree{"ci/mapping-1a2b3c4.md": text, "ISuite/mapping-1a2b3c4.md": text, "ci/mapping-5d6e7f8.md": text})
	if hits := u.search("mapping"); len(hits) != 2 {
		t.Errorf("the hits are %+v, expected 2", hits)
	}
}

func TestOnlyPublishedPagesAreIndexed(t *testing.T) {
	for _, c := range []struct{ library, published, excluded string }{
		{"cap", "index.md guides/menus.md", "README.md cds/_menu.md menu.md redirects.md guides/-draft.md java/README.md"},
		{"sap-styleguides", "README.md clean-abap/CleanABAP.md", "clean-abap/CleanABAP_de.md clean-abap/CleanABAP_zh.md LICENSE.md"},
		{"wdi5", "docs/README.md docs/contributing.md", "docs/_sidebar.md README.md examples/a.md"},
		{"abap-cheat-sheets", "01_Tables.md", "files/a.md"},
		{"team", "README.md LICENSE.md _menu.md a_de.md", ""},
	} {
		u, pages := newUser(t), tree{}
		for name := range strings.FieldsSeq(c.published + " " + c.excluded) {
			pages[name] = "quokka"
		}
		u.add(c.library, pages)
		var found []string
		for _, hit := range u.search("quokka") {
			found = append(found, strings.TrimSuffix(strings.TrimPrefix(hit.ID, "/"+c.library+"/"), "#top")+".md")
		}
		if expected := slices.Sorted(strings.FieldsSeq(c.published)); !slices.Equal(
			slices.Sorted(slices.Values(found)),
			expected,
		) {
			t.Errorf("%s has %q, expected %q", c.library, found, expected)
		}
	}
}

// The files in testdata/0.1.0 were written by `docs add team` and `docs sync wdi5` of that version.
func TestIndexOfVersion010OpensWhole(t *testing.T) {
	u := newUser(t)
	must(t, os.CopyFS(filepath.Join(u.data, "docs"), os.DirFS("testdata/0.1.0")))
	u.assertFirstHit("swapToner", "/team/printers#printers")
	u.assertFirstHit("Gutschrift", "/team/gutschriften#gutschriften")
	if text := u.fetch("/wdi5/usage").Text; text != "Call asControl." {
		t.Errorf("the page is %q", text)
	}
	libraries, err := u.List(nil)
	must(t, err)
	if team := libraries[len(libraries)-1]; team.Name != "team" || team.Pages != 4 || team.Updated.IsZero() {
		t.Errorf("the last library is %+v", team)
	}
	// The library's directory no longer exists.
	u.embed(vectors.Selection{URL: startModelServer(t).URL})
	u.assertFirstHit(paraphrase, dunningID)

	// The stored ETag still holds, but 0.1.0 indexed a page that is not published.
	archive := tree{"docs/usage.md": "# Usage\n\nCall asControl.", "docs/_sidebar.md": "Sidebar"}.archive(t)
	u.assertFirstHit("sidebar", "/wdi5/_sidebar#top")
	from := startGitHub(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"0.1.0"`)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(archive))
	})
	u.assertChange(u.sync(from, "wdi5")["wdi5"], 0, 1, 1)
}
