package cli_test

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"syrup/core/cli"
	"syrup/core/knowledge/vectors/vectorstest"
	"syrup/core/report"
)

// docsCommands returns a way to run commands in a new home, with a stand-in for GitHub that has only wdi5.
func docsCommands(t *testing.T) func(code int, args ...string) (stdout, stderr string) {
	gitHub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, "/wdi5/") {
			http.NotFound(w, r)
			return
		}
		zipper := gzip.NewWriter(w)
		defer zipper.Close()
		archive := tar.NewWriter(zipper)
		defer archive.Close()
		_ = archive.AddFS(
			fstest.MapFS{
				"wdi5-main/docs/usage.md": {Data: []byte("# Usage\n\nCall asControl.")},
				"wdi5-main/docs/old.md":   {Data: []byte("caf\xe9")},
			},
		)
	}))
	t.Cleanup(gitHub.Close)
	cli.UseGitHub(t, gitHub.URL)
	home := t.TempDir()
	return func(code int, args ...string) (string, string) {
		t.Helper()
		var stdout, stderr strings.Builder
		if got := cli.Run(t.Context(), append(args, "--home", home), strings.NewReader(""), &stdout, &stderr); got != code {
			t.Fatalf("%q ended with %d: %s%s", args, got, &stdout, &stderr)
		}
		return stdout.String(), stderr.String()
	}
}

func TestDocsAndSourcesCommands(t *testing.T) {
	run := docsCommands(t)
	for _, step := range []struct {
		command  string
		code     int
		expected string
	}{
		{"sources", 0, `docs +off.*\nhelp +off +Search words go to SAP.*\ncommunity +off +Search words go to SAP`},
		{"call sap_help_search query=a", 1, `off`},
		{"docs sync", 1, `--recommended`},
		{"docs sync --recommended", 1, `sapui5 is left as it was`},
		{"docs sync wdi5 cap", 1, `wdi5: 1 indexed, 0 unchanged, 0 removed.\n  Skipped old.md: it is not UTF-8.*\ncap is left as it was. GitHub answered 404`},
		{"call search query=asControl", 0, `/wdi5/usage#usage`},
		{"docs sync", 0, `wdi5: 0 indexed, 1 unchanged`},
		{"docs list", 0, `FROM\nwdi5 +1 +\d{4}-\d\d-\d\d +Apache-2.0 +github.com/ui5-community/wdi5\nsapui5 +- +- +CC-BY-4.0`},
		{"sources on Help,community", 0, `docs +on.*\nhelp +on.*\ncommunity +on`},
		{"sources off help community", 0, `docs +on.*\nhelp +off.*\ncommunity +off`},
		{"sources on wiki", 1, `Use notes, docs, help or community`},
		{"sources off data", 1, `has no switch`},
		{"docs remove wdi5", 0, `Removed wdi5`},
		{"call search query=asControl", 1, `No documentation is installed`},
	} {
		if stdout, stderr := run(
			step.code,
			strings.Fields(step.command)...); !regexp.MustCompile(
			step.expected,
		).MatchString(
			stdout + stderr,
		) {
			t.Errorf("%s printed %s%s", step.command, stdout, stderr)
		}
	}
}

func TestSyncReportsProgressAndLibrariesAsJSON(t *testing.T) {
	stdout, stderr := docsCommands(t)(0, "docs", "sync", "wdi5", "--format", "json")
	var progress report.Progress
	if err := json.UnmarshalDecode(jsontext.NewDecoder(strings.NewReader(stderr)), &progress); err != nil ||
		progress.Message != "Downloading wdi5" {
		t.Errorf("the progress is %q, %v", stderr, err)
	}
	var libraries []report.Library
	err := json.Unmarshal([]byte(stdout), &libraries)
	installed := slices.DeleteFunc(libraries, func(l report.Library) bool { return !l.Installed })
	if err != nil || len(installed) != 1 || installed[0].Name != "wdi5" || installed[0].Change.Indexed != 1 {
		t.Errorf("got %s, %v", stdout, err)
	}
}

func TestEmbedCommand(t *testing.T) {
	run := docsCommands(t)
	server := vectorstest.Start(t, map[string]string{"invoke": "call", "widget": "ascontrol"})
	assertOutput := func(code int, command, expected string) {
		t.Helper()
		stdout, stderr := run(code, strings.Fields(command)...)
		if !regexp.MustCompile(expected).MatchString(stdout + stderr) {
			t.Errorf("%s printed %s%s, expected %s", command, stdout, stderr, expected)
		}
	}
	assertOutput(0, "docs embed --status --format json", `"enabled":false,"pages":0`)
	assertOutput(1, "docs embed --model-url "+server.URL, `No documentation is installed`)
	run(0, "docs", "sync", "wdi5")
	assertOutput(0, "call search query=widget", `Nothing matches`)
	assertOutput(0, "docs embed --format json --model-url "+server.URL,
		`(?s)"model":"test-embed".*"embeddedPages":1,"added":1.*"Embedding","done":1,"total":1`)
	assertOutput(0, "call search query=widget", `/wdi5/usage#usage`)

	t.Chdir(t.TempDir())
	addPage := func(name, expected string) {
		t.Helper()
		if err := os.WriteFile(name, []byte("Text"), 0o600); err != nil {
			t.Fatal(err)
		}
		assertOutput(0, "docs add team .", expected)
	}
	addPage("a.md", `1 indexed.*\nVectors added: 1\.`)
	assertOutput(0, "docs list", `Search by meaning is on for 2 of 2 pages, with test-embed`)
	server.Close()
	addPage("b.md", `1 indexed.*\nThe vectors were not updated.*No model server answers`)
	assertOutput(0, "docs list --format json", `"name":"team".*"pages":2.*"embeddedPages":1`)
	assertOutput(0, "call search query=asControl", `(?s)keywords only: the model server is off.*/wdi5/usage#usage`)
	assertOutput(0, "docs remove team", `^Removed team\.\n$`)
	assertOutput(0, "docs embed --remove", `Search by meaning is off`)
	assertOutput(0, "call search query=asControl", `^⭐️`)
}
