package app_test

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"syrup/app/ui/widgets"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

func TestSourcesAreOffUntilSwitchedOn(t *testing.T) {
	u := newReturningUser(t).launch()
	u.tapButton("Sources")
	u.waitForText(report.NotesNotice, report.DocsNotice, report.HelpNotice, report.CommunityNotice, "listed in")
	u.checkLayout("sources-off")
	dataToolCount := len(u.core.Serve().Tools())
	u.toggleCheck("Use SAP Help")
	u.toggleCheck("Use SAP Community")
	u.waitForText(fmt.Sprint(dataToolCount+5, " tools"))
	u.toggleCheck("Use SAP Help")
	u.waitForText(fmt.Sprint(dataToolCount+3, " tools"))
	if saved := u.loadSettings(); saved.Enabled(settings.SourceHelp) || !saved.Enabled(settings.SourceCommunity) {
		t.Errorf("saved %v", saved.Sources)
	}
}

func TestADirectoryBecomesALibrary(t *testing.T) {
	u := newReturningUser(t).launch()
	guides := filepath.Dir(
		u.writeFile("Team Handbücher/closing.md", "# Month-end closing\n\nRun the depreciation before the accruals.\n"))
	u.tapButton("Sources")
	u.toggleCheck("Use Documentation")
	u.tapButton("Add a folder…")
	u.fillEntries("Name", "Team Handbücher", "Folder", guides+"-missing")
	pressEnter(u.findEntry("Name"))
	u.waitForNoText("Indexing")
	u.checkLayout("sources-add-failing")
	if name := u.findEntry("Name").Text; name != "Team Handbücher" {
		t.Errorf("after a refusal the name is %q", name)
	}
	u.fillEntries("Folder", guides)
	pressEnter(u.findEntry("Folder"))
	u.waitForText("1 page indexed", "handbücher", "Download")
	u.checkLayout("sources-libraries")

	u.tapButton("Try")
	u.selectOption("search")
	u.fillEntries("query (required)", "depreciation")
	u.tapButton("Run")
	u.waitForText("before the accruals")
	u.waitForNoText("SAP's response")
	u.checkLayout("try-search")

	u.tapButton("Sources")
	u.tapButton("Remove")
	u.waitForNoText(guides)
}

func TestLibrariesAreDownloadedAndCancelled(t *testing.T) {
	asked, dropped := make(chan bool, 8), make(chan bool, 8)
	gitHub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/capire/docs/"):
			const page = "# Domain models\n\nEntities are declared in CDS.\n"
			packed := gzip.NewWriter(w)
			defer packed.Close()
			archive := tar.NewWriter(packed)
			defer archive.Close()
			_ = archive.WriteHeader(&tar.Header{Name: "docs-main/guides/models.md", Size: int64(len(page))})
			_, _ = archive.Write([]byte(page))
		case strings.Contains(r.URL.Path, "/wdi5/"):
			asked <- true
			<-r.Context().Done()
			dropped <- true
		default:
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(gitHub.Close)
	core := filepath.Join(t.TempDir(), filepath.Base(harness.Binary(t)))
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags",
		"-s -w -X syrup/core/cli.gitHubURL="+gitHub.URL, "-o", core, "./cmd/syrup-mcp")
	build.Dir, build.Env = harness.Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// The linker says nothing of a variable that is gone, and the core would then ask GitHub itself.
	// The build's record of its flags accounts for two mentions.
	if program, err := os.ReadFile(core); err != nil || strings.Count(string(program), gitHub.URL) < 3 {
		t.Fatalf("the core does not use the stand-in (%v)", err)
	}

	u := newReturningUser(t)
	u.options.Host.Core = core
	u.launch().tapButton("Sources")
	u.toggleCheck("Use Documentation")
	u.tapButton("Download recommended")
	u.waitForText("GitHub answered 503", "1 page · updated")
	u.checkLayout("sources-download-failing")

	u.toggleCheck("Show all")
	u.tapButtonAfter("wdi5", "Download")
	u.waitUntil("the request", func() bool { return len(asked) > 0 })
	u.waitForText("Downloading wdi5")
	u.checkLayout("sources-downloading")
	u.tapButton("Cancel")
	u.waitUntil("the request to end", func() bool { return len(dropped) > 0 })
	u.tapButton("Update all")
	u.waitForText("CAP: 0 pages indexed, 1 unchanged.")
}

// The sign-in itself is tested with the Notes source. Here a script answers for it, so that no request goes to SAP.
func TestSigningInToNotesAndOut(t *testing.T) {
	u := newReturningUser(t)
	u.options.Host.Core = u.writeScript("programs/core", `case "$*" in
*sign-in*) echo '{"message":"Waiting for the browser"}' >&2
	until [ -e "$HOME/signed-in" ]; do sleep 0.05; done
	echo '{"signedIn":true,"until":"2040-06-15T12:00:00Z"}' ;;
*) exec '`+harness.Binary(t)+`' "$@" ;;
esac`)
	u.launch().tapButton("Sources")
	u.toggleCheck("Use SAP Notes")
	u.waitForText("Not signed in.")
	u.tapButton("Sign in")
	u.waitForText("Waiting for the browser")
	u.writeFile("signed-in", "")
	u.waitForText("Signed in until")
	u.checkLayout("sources-signed-in")
	u.tapButton("Sign out")
	u.waitForText("Not signed in.")
}

func TestAPassportShowsItsOwnerAndWarnsOfExpiry(t *testing.T) {
	u := newReturningUser(t).withKeychain().launch()
	passport, _ := u.writePFX("S0012345678", 9)
	u.tapButton("Sources")
	u.toggleCheck("Use SAP Notes")
	u.waitForText("No Passport is chosen", "Not signed in.")
	u.tapButton("Choose Passport…")
	u.fillEntries("File", passport, "Passphrase", "mistyped")
	u.tapButton("Save")
	u.waitForText("The passphrase is wrong")
	u.checkLayout("sources-passport-failing")
	u.fillEntries("Passphrase", passphrase)
	u.tapButton("Save")
	u.waitForText("Passport of", "S0012345678", "Your certificate for SAP Notes expires soon")
	u.checkLayout("sources-passport")
	u.tapButton("Dismiss")
	u.waitForNoText("expires soon")
	u.stop()
	if len(u.notifications) != 1 {
		t.Errorf("%d notifications", len(u.notifications))
	}
	u.assertNoFileContains(passphrase)
}

func TestSearchByMeaningIsSwitchedOnAndOff(t *testing.T) {
	var hasModel atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		var sent struct {
			Input []string `json:"input"`
		}
		switch {
		case request.URL.Path == "/v1/models" && hasModel.Load():
			fmt.Fprint(response, `{"data":[{"id":"text-embedding-small"}]}`)
		case request.URL.Path == "/v1/embeddings" && json.UnmarshalRead(request.Body, &sent) == nil:
			var vectors []string
			for index, text := range sent.Input {
				vectors = append(vectors, fmt.Sprintf(`{"index":%d,"embedding":[%d,1,2,3]}`, index, len(text)))
			}
			fmt.Fprintf(response, `{"data":[%s]}`, strings.Join(vectors, ","))
		default:
			response.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	u := newReturningUser(t)
	u.updateSettings(func(saved *settings.Settings) {
		saved.ModelURL, saved.Sources = server.URL+"/v1", []settings.Source{settings.SourceDocs}
	})
	u.core.MustRun("docs", "add", "team",
		filepath.Dir(u.writeFile("guides/closing.md", "# Closing\n\nRun the depreciation.\n")))
	u.launch().open("Sources").toggleCheck("Search by meaning")
	findControl(u, "", "switched off again", func(check *widgets.Check) bool {
		return check.Text == "Search by meaning" && !check.Checked && !check.Disabled()
	})
	hasModel.Store(true)
	u.toggleCheck("Search by meaning")
	u.waitForText("text-embedding-small · 1 of 1")
	u.checkLayout("sources-embeddings")
	u.toggleCheck("Search by meaning")
	u.waitForNoText("text-embedding-small")
}
