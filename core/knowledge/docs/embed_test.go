package docs_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"syrup/core/knowledge/docs"
	"syrup/core/knowledge/vectors"
	"syrup/core/knowledge/vectors/vectorstest"
	"syrup/core/modelserver"
	"syrup/core/report"
)

const paraphrase, dunningID = "chase tardy debtors", "/team/dunning#dunning"

var guides = tree{
	"dunning.md":  "# Dunning\n\nRemind overdue customers.",
	"closing.md":  "# Closing\n\nThe ledger closes on Friday.",
	"printers.md": "# Printers\n\nReplace the toner with `swapToner`.",
}

func startModelServer(t *testing.T) *vectorstest.Server {
	return vectorstest.Start(t, map[string]string{"chase": "remind", "tardy": "overdue", "debtors": "customers"})
}

func (u user) embed(selection vectors.Selection) report.Embeddings {
	u.t.Helper()
	status, err := u.Embed(u.t.Context(), selection)
	must(u.t, err)
	return status
}

func newEmbeddedUser(t *testing.T) (user, *vectorstest.Server) {
	u, server := newUser(t), startModelServer(t)
	u.add("team", guides)
	u.embed(vectors.Selection{URL: server.URL})
	server.TakeInputs()
	return u, server
}

// assertRemark checks the only remark of a search that has hits by keywords, or that there is none if expected is "".
func (u user) assertRemark(expected string) {
	u.t.Helper()
	response, err := u.Find(u.t.Context(), docs.Request{Query: "ledger", Limit: 5})
	must(u.t, err)
	remarks := strings.Join(response.Remarks, "\n")
	if !strings.Contains(remarks, expected) || (expected == "") != (remarks == "") {
		u.t.Errorf("the remarks are %q, expected %q", remarks, expected)
	}
	if len(response.Hits) == 0 || response.Hits[0].ID != "/team/closing#closing" {
		u.t.Errorf("the hits are %+v, expected /team/closing first", response.Hits)
	}
}

func TestVectorsFindAParaphrase(t *testing.T) {
	u, server := newUser(t), startModelServer(t)
	u.add("team", guides)
	u.add("other", tree{"a.md": "# Lunch\n\nThe canteen opens at noon."})
	u.assertFirstHit(paraphrase, "")

	status := u.embed(vectors.Selection{Options: modelserver.Options{DiscoveryURLs: []string{server.URL}}})
	expected := report.Embeddings{
		Enabled: true, Model: "test-embed", URL: server.URL, Pages: 4, EmbeddedPages: 4, Added: 4, Bytes: status.Bytes,
	}
	if status != expected || status.Bytes == 0 {
		t.Errorf("the status is %+v, expected %+v", status, expected)
	}
	u.assertFirstHit(paraphrase, dunningID)
	if hits := u.search(paraphrase); hits[0].IsUnlikely {
		t.Errorf("the paraphrase gave %+v, expected a likely hit", hits)
	}
	u.assertFirstHit(paraphrase+" on Friday", dunningID)
	u.assertRemark("")
	if hits := u.search("swapToner"); len(hits) != 1 {
		t.Errorf("a name that one page has gave %+v", hits)
	}
	for _, hit := range u.search(paraphrase, "other") {
		if !strings.HasPrefix(hit.ID, "/other/") || !hit.IsUnlikely {
			t.Errorf("a search within other gave %+v", hit)
		}
	}

	must(t, u.RemoveEmbeddings(t.Context()))
	server.TakeInputs()
	u.assertFirstHit(paraphrase, "")
	u.assertRemark("")
	if inputs := server.TakeInputs(); inputs != nil {
		t.Errorf("the server received %q after the vectors were removed", inputs)
	}
}

func TestAParaphraseLeadsToItsSection(t *testing.T) {
	u, server := newEmbeddedUser(t)
	u.add("team",
		tree{"a.md": "# Finance\n\nAn overview.\n\n## Dunning\n\nRemind overdue customers.\n\n## Tax\n\nFile it."})
	u.embed(vectors.Selection{URL: server.URL})
	u.assertFirstHit(paraphrase, "/team/a#dunning")
}

func TestSearchFallsBackToKeywordsAndSaysWhy(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*vectorstest.Behavior)
		expected string
	}{
		"another name":    {func(b *vectorstest.Behavior) { b.Models = []string{"other-embed"} }, "has another model"},
		"only chat":       {func(b *vectorstest.Behavior) { b.Models = []string{"chat"} }, "has another model"},
		"other weights":   {func(b *vectorstest.Behavior) { b.Weights = "other" }, "has another model"},
		"request failure": {func(b *vectorstest.Behavior) { b.MaxInputBytes = 1 }, "the model server failed"},
		"other dimension": {func(b *vectorstest.Behavior) {
			b.Intercept = respondWith(`{"data":[{"index":0,"embedding":[1]},{"index":1,"embedding":[1]}]}`)
		}, "has another model"},
		"zero vectors": {func(b *vectorstest.Behavior) {
			b.Intercept = respondWith(`{"data":[{"index":0,"embedding":[0]},{"index":1,"embedding":[0]}]}`)
		}, "the model server failed"},
		"no response": {func(b *vectorstest.Behavior) {
			b.Intercept = func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true }
		}, "did not respond in time"},
	} {
		t.Run(name, func(t *testing.T) {
			u, server := newEmbeddedUser(t)
			var original vectorstest.Behavior
			server.Configure(func(b *vectorstest.Behavior) { original = *b })
			server.Configure(c.change)
			u.assertRemark(c.expected)
			server.Configure(func(b *vectorstest.Behavior) { *b = original })
			u.assertRemark("")
			server.Close()
			u.assertRemark("Searched by keywords only: the model server is off")
		})
	}
}

func respondWith(body string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		fmt.Fprint(w, body)
		return true
	}
}

func TestAnUpdateEmbedsOnlyWhatChanged(t *testing.T) {
	u, server := newUser(t), startModelServer(t)
	const page = "# Closing\n\nThe ledger closes.\n\n## Day\n\nOn "
	dir := tree{"closing.md": page + "Friday.", "printers.md": guides["printers.md"]}.write(t, t.TempDir())
	u.addDirectory("team", dir)
	u.embed(vectors.Selection{URL: server.URL})

	tree{"closing.md": page + "Monday.", "dunning.md": guides["dunning.md"]}.write(t, dir)
	u.addDirectory("team", dir)
	u.assertRemark("Pages without vectors (2)")
	server.TakeInputs()
	_, err := u.RefreshEmbeddings(t.Context(), modelserver.Options{})
	must(t, err)
	expected := []string{"team: Closing > Day\nOn Monday.", "team: Dunning\nRemind overdue customers."}
	if inputs := server.TakeInputs(); !slices.Equal(inputs, expected) {
		t.Errorf("the server received %q, expected %q", inputs, expected)
	}
	u.assertFirstHit(paraphrase, dunningID)

	// The vectors outlive the index, and nothing is sent if none is missing.
	must(t, u.Close())
	must(t, os.Remove(filepath.Join(u.data, "docs", "index.db")))
	u.sync(docs.GitHub{})
	u.assertRemark("")
	server.Close()
	if addedCount, err := u.RefreshEmbeddings(t.Context(), modelserver.Options{}); addedCount != 0 || err != nil {
		t.Errorf("RefreshEmbeddings returned %d, %v", addedCount, err)
	}
}

func TestEmbeddingResumesAfterCancellation(t *testing.T) {
	u, server := newUser(t), startModelServer(t)
	pages := tree{}
	for i := range 100 {
		pages[fmt.Sprint(i, ".md")] = fmt.Sprint("Page ", i)
	}
	u.add("team", pages)
	ctx, cancel := context.WithCancel(t.Context())
	var requestCount atomic.Int32
	server.Configure(func(b *vectorstest.Behavior) {
		b.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			// The first request is the fingerprint, so two batches are stored.
			if requestCount.Add(1) != 4 {
				return false
			}
			_, err := docs.Open(u.data).Embed(t.Context(), vectors.Selection{})
			if !errors.Is(err, vectors.ErrLocked) {
				t.Errorf("a concurrent Embed returned %v", err)
			}
			cancel()
			<-r.Context().Done()
			return true
		}
	})
	_, err := u.Embed(ctx, vectors.Selection{URL: server.URL})
	u.assertErrorContains(err, "Cancelled")
	if status, err := u.ReadEmbeddings(); err != nil || !status.Enabled || status.EmbeddedPages != 64 {
		t.Errorf("the status is %+v, %v; expected 64 embedded pages", status, err)
	}
	if status := u.embed(vectors.Selection{}); status.Added != 36 || status.EmbeddedPages != 100 {
		t.Errorf("the status is %+v, expected 36 vectors added", status)
	}
}

func TestOnlyAnExplicitEmbedReplacesTheModel(t *testing.T) {
	u, server := newEmbeddedUser(t)
	_, err := u.Embed(t.Context(), vectors.Selection{Model: "missing"})
	u.assertErrorContains(err, "Set --model to one of: test-embed")
	u.assertFirstHit(paraphrase, dunningID)

	server.Configure(func(b *vectorstest.Behavior) { b.Weights = "other" })
	u.add("other", tree{"a.md": "Lunch"})
	_, err = u.RefreshEmbeddings(t.Context(), modelserver.Options{})
	u.assertErrorContains(err, "another model")
	if status := u.embed(vectors.Selection{}); status.Added != 4 {
		t.Errorf("the status is %+v, expected all 4 vectors replaced", status)
	}
	u.assertFirstHit(paraphrase, dunningID)
}

func TestModelSelectionAndPrefixes(t *testing.T) {
	u, server := newUser(t), startModelServer(t)
	_, err := u.Embed(t.Context(), vectors.Selection{URL: server.URL})
	u.assertErrorContains(err, "No documentation is installed")
	u.add("team", tree{"a.md": "# Title\n\nText."})
	_, err = u.Embed(t.Context(), vectors.Selection{URL: "http://models.invalid/v1"})
	u.assertErrorContains(err, "--allow-host models.invalid")
	server.Configure(func(b *vectorstest.Behavior) { b.Models = []string{"chat"} })
	_, err = u.Embed(t.Context(), vectors.Selection{URL: server.URL})
	u.assertErrorContains(err, report.RecommendedEmbeddingModel)

	server.Configure(func(b *vectorstest.Behavior) { b.Models = []string{"model-q8_0.gguf"} })
	u.embed(vectors.Selection{URL: server.URL})
	must(t, u.RemoveEmbeddings(t.Context()))

	const nomic = "text-embedding-nomic-embed-text-v1.5"
	server.Configure(
		func(b *vectorstest.Behavior) { b.Models = []string{"chat", nomic, report.RecommendedEmbeddingModel} })
	if status := u.embed(vectors.Selection{URL: server.URL}); status.Model != report.RecommendedEmbeddingModel {
		t.Errorf("the model is %s, expected the recommended one", status.Model)
	}
	server.TakeInputs()
	u.embed(vectors.Selection{Model: nomic})
	u.search("question")
	expected := []string{"search_document: team: Title\nText.", "search_query: question"}
	if inputs := server.TakeInputs(); !slices.Equal(inputs, expected) {
		t.Errorf("the server received %q, expected %q", inputs, expected)
	}
}

func TestAPIKeyIsNotSentToADiscoveredServer(t *testing.T) {
	u, server := newUser(t), startModelServer(t)
	u.add("team", guides)
	var authorization atomic.Value
	server.Configure(func(b *vectorstest.Behavior) {
		b.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			authorization.Store(r.Header.Get("Authorization"))
			return false
		}
	})
	options := modelserver.Options{DiscoveryURLs: []string{server.URL}, APIKey: "secret"}
	for _, step := range []struct{ url, expected string }{{"", ""}, {"", ""}, {server.URL, "Bearer secret"}, {"", "Bearer secret"}} {
		u.embed(vectors.Selection{Options: options, URL: step.url})
		_, err := u.Find(t.Context(), docs.Request{Query: "ledger", Limit: 1, ModelOptions: options})
		if got := authorization.Load(); err != nil || got != step.expected {
			t.Errorf("after %+v a search sent %q and returned %v", step, got, err)
		}
	}
}

func TestOnlyARejectedChunkIsTruncated(t *testing.T) {
	u, server := newUser(t), startModelServer(t)
	u.add("team", tree{"long.md": strings.Repeat("日本語", 60), "dunning.md": guides["dunning.md"]})
	server.Configure(func(b *vectorstest.Behavior) { b.MaxInputBytes = 300 })
	if status := u.embed(vectors.Selection{URL: server.URL}); status.EmbeddedPages != 2 {
		t.Errorf("the status is %+v, expected 2 embedded pages", status)
	}
	if inputs := server.TakeInputs(); !slices.Contains(inputs, "team: Dunning\nRemind overdue customers.") {
		t.Errorf("the server received %q", inputs)
	}
}

func TestDamagedVectorsAreRebuilt(t *testing.T) {
	u, server := newEmbeddedUser(t)
	path := filepath.Join(u.data, "docs", "vectors.db")
	must(t, u.Close())
	must(t, os.WriteFile(path, []byte(strings.Repeat("rubbish ", 999)), 0o600))
	u.assertRemark("the stored vectors are damaged")
	_, err := u.List(nil)
	must(t, err)
	u.embed(vectors.Selection{URL: server.URL})
	u.assertFirstHit(paraphrase, dunningID)
}
