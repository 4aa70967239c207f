// Package knowledge_test runs documentation search on the real binary, with real pages.
package knowledge_test

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json/v2"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"syrup/core/tokens"
	"syrup/test/internal/harness"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unpackCorpus returns a directory for each library.
func unpackCorpus(t testing.TB) []string {
	file, err := os.Open(harness.Shared(t, "docs", "corpus.tar.gz"))
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	defer root.Close()
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		if header.Typeflag == tar.TypeReg {
			text, err := io.ReadAll(archive)
			must(t,
				errors.Join(err, root.MkdirAll(filepath.Dir(header.Name), 0o700), root.WriteFile(header.Name, text, 0o600)))
		}
	}
	directories, err := filepath.Glob(filepath.Join(root.Name(), "*"))
	must(t, err)
	return directories
}

// question is model-labelled. Gold has the files that answer it, and is empty if the corpus does not cover it.
type question struct {
	Q    string   `json:"q"`
	Kind string   `json:"kind"`
	Gold []string `json:"gold"`
}

// findRank returns the position of the first right page among the hits, or 0.
func (q question) findRank(answer string) int {
	return 1 + slices.IndexFunc(hitIDs(answer), func(id string) bool {
		page, _, _ := strings.Cut(id[1:], "#")
		return slices.Contains(q.Gold, page+".md")
	})
}

func givenQuestions(t testing.TB) string { return harness.Shared(t, "docs", "questions.jsonl") }

func readQuestions(t testing.TB, file string) (questions []question) {
	lines, err := os.ReadFile(file)
	must(t, err)
	for line := range strings.Lines(string(lines)) {
		var q question
		must(t, json.Unmarshal([]byte(line), &q))
		questions = append(questions, q)
	}
	return questions
}

var hitLine = regexp.MustCompile(`(?m)^⭐️ \*\*(.+)\*\* \(Score: `)

func hitIDs(answer string) (ids []string) {
	for _, match := range hitLine.FindAllStringSubmatch(answer, -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value
	}
	return mean / float64(max(len(values), 1))
}

func indexCorpus(t testing.TB) *harness.Core {
	core := harness.New(t)
	for _, directory := range unpackCorpus(t) {
		if printed := core.MustRun("docs", "add", filepath.Base(directory), directory); strings.Contains(
			printed,
			"Skipped",
		) {
			t.Error(printed)
		}
	}
	return core
}

// scores has the MRR@10 of all questions and by kind, and the shares of searches that report no likely answer.
type scores struct{ all, exact, keyword, paraphrase, uncoveredFlagged, coveredFlagged, medianTokens float64 }

func scoreQuestions(t testing.TB, client *harness.Client, file string) scores {
	values := map[string][]float64{}
	record := func(name string, value float64) { values[name] = append(values[name], value) }
	for _, q := range readQuestions(t, file) {
		answer := client.Answer("search", harness.Args{"query": q.Q})
		flagged := 0.0
		if strings.HasPrefix(answer, "No hit is likely") || strings.HasPrefix(answer, "Nothing matches") {
			flagged = 1
		}
		if len(q.Gold) == 0 {
			record("uncovered", flagged)
			continue
		}
		if strings.Contains(answer, "by keywords only") {
			t.Errorf("%s: the vectors were not used: %s", q.Q, answer)
		}
		client.Answer("fetch", harness.Args{"id": hitIDs(answer)[0]})
		reciprocalRank := 0.0
		if rank := q.findRank(client.Answer("search", harness.Args{"query": q.Q, "top": 10})); rank > 0 {
			reciprocalRank = 1 / float64(rank)
		}
		record("all", reciprocalRank)
		record(q.Kind, reciprocalRank)
		record("covered", flagged)
		record("tokens", float64(tokens.Count(answer)))
	}
	s := scores{
		all: mean(values["all"]), exact: mean(values["exact"]), keyword: mean(values["keyword"]),
		paraphrase: mean(values["paraphrase"]), uncoveredFlagged: mean(values["uncovered"]),
		coveredFlagged: mean(values["covered"]), medianTokens: median(values["tokens"]),
	}
	t.Logf("%s: %+.3v", filepath.Base(file), s)
	return s
}

// assertScores takes minimums that lie a little under the measured scores, so that a regression fails.
func assertScores(t testing.TB, actual, minimum scores) {
	t.Helper()
	if actual.all < minimum.all || actual.exact < minimum.exact || actual.paraphrase < minimum.paraphrase ||
		actual.uncoveredFlagged < minimum.uncoveredFlagged {
		t.Errorf("the scores are %+.3v, expected at least %+.3v", actual, minimum)
	}
	if actual.coveredFlagged > 0.08 || actual.medianTokens > 800 {
		t.Errorf("the scores are %+.3v, expected at most 8%% of covered questions flagged, and 800 tokens", actual)
	}
}

func TestKeywordRankingOnTheCorpus(t *testing.T) {
	client := indexCorpus(t).Serve("--max-tokens", "4000")
	for file, minimum := range map[string]scores{
		givenQuestions(t):         {all: 0.84, exact: 0.97, paraphrase: 0.57},
		"testdata/tuning.jsonl":   {all: 0.79, exact: 0.86, paraphrase: 0.60, uncoveredFlagged: 0.85},
		"testdata/held-out.jsonl": {all: 0.76, exact: 0.92, paraphrase: 0.50, uncoveredFlagged: 0.85},
	} {
		assertScores(t, scoreQuestions(t, client, file), minimum)
	}
}

func TestARunningServerSeesLibrariesChange(t *testing.T) {
	core, directory := harness.New(t), t.TempDir()
	client := core.Serve()
	for _, day := range []string{"Monday", "Friday"} {
		must(t,
			os.WriteFile(filepath.Join(directory, "closing.md"), []byte("# Closing\n\nThe ledger closes on "+day+"."), 0o600))
		core.MustRun("docs", "add", "team", directory)
		if got := client.Answer("search", harness.Args{"query": "ledger"}); !strings.Contains(got, day) ||
			len(hitIDs(got)) != 1 {
			t.Errorf("got %s, expected one hit with %s", got, day)
		}
	}
	core.MustRun("docs", "remove", "team")
	if got := client.Call("fetch", harness.Args{"id": "/team/closing"}); !got.IsError {
		t.Errorf("a removed page gave %s", got.Text)
	}
}
