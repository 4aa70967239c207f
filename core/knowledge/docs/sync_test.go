package docs_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"syrup/core/knowledge/docs"
)

const wdi5Archive = "/ui5-community/wdi5/archive/main.tar.gz"

// archive packs the files below one top directory, as GitHub does.
func (files tree) archive(t *testing.T, more ...tar.Header) []byte {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipper)
	must(
		t,
		writer.WriteHeader(
			&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "commit"}}),
	)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(t, writer.WriteHeader(&tar.Header{Name: "repo-main/" + name, Size: int64(len(files[name]))}))
		_, err := writer.Write([]byte(files[name]))
		must(t, err)
	}
	for _, header := range more {
		must(t, writer.WriteHeader(&header))
	}
	must(t, writer.Close())
	must(t, zipper.Close())
	return packed.Bytes()
}

func startGitHub(t *testing.T, handler http.HandlerFunc) docs.GitHub {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return docs.GitHub{Client: server.Client(), URL: server.URL}
}

// serveDownload has one download, with an ETag.
func serveDownload(t *testing.T, path string, body []byte) docs.GitHub {
	return startGitHub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != path {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(body)))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
	})
}

func (u user) sync(from docs.GitHub, names ...string) docs.Changes {
	u.t.Helper()
	changes, err := u.Sync(u.t.Context(), from, names...)
	must(u.t, err)
	return changes
}

func TestSyncInstallsAndUpdates(t *testing.T) {
	u := newUser(t)
	files := tree{
		"docs/a.md":     "alpha",
		"docs/sub/b.md": "beta",
		"docs/logo.png": "gamma",
		"README.md":     "gamma",
		"docs-old/c.md": "gamma",
	}
	link := tar.Header{Typeflag: tar.TypeSymlink, Name: "repo-main/docs/link.md", Linkname: "../README.md"}
	u.assertChange(u.sync(serveDownload(t, wdi5Archive, files.archive(t, link)), "WDI5")["wdi5"], 2, 0, 0)
	u.assertFirstHit("beta", "/wdi5/sub/b#top")
	u.assertFirstHit("gamma", "")

	unchanged := startGitHub(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
		}
	})
	u.assertChange(u.sync(unchanged)["wdi5"], 0, 2, 0)

	files["docs/a.md"] = "delta"
	updated := serveDownload(t, wdi5Archive, files.archive(t))
	u.assertChange(u.sync(updated)["wdi5"], 1, 1, 0)
	u.assertFirstHit("alpha", "")

	// The ETag still holds, but the pages are gone.
	must(t, u.Close())
	must(t, os.Remove(filepath.Join(u.data, "docs", "index.db")))
	u.assertChange(u.sync(updated)["wdi5"], 2, 0, 0)
	u.assertFirstHit("delta", "/wdi5/a#top")
}

func TestAFailedUpdateLeavesTheOldIndex(t *testing.T) {
	u := newUser(t)
	u.sync(serveDownload(t, wdi5Archive, tree{"docs/a.md": "alpha"}.archive(t)), "wdi5")
	files := tree{}
	for i := range 200 {
		files[fmt.Sprintf("docs/%d.md", i)] = fmt.Sprintf("beta %x", sha256.Sum256([]byte{byte(i)}))
	}
	whole := files.archive(t)
	badChecksum := slices.Clone(whole)
	badChecksum[len(whole)-6]++
	absolute := filepath.Join(u.data, "escaped.md")
	gone := httptest.NewServer(nil)
	gone.Close()
	for name, c := range map[string]struct {
		from     docs.GitHub
		expected string
	}{
		"cut off":       {serveDownload(t, wdi5Archive, whole[:len(whole)/2]), "The download is broken"},
		"bad checksum":  {serveDownload(t, wdi5Archive, badChecksum), "The download is broken"},
		"a web page":    {serveDownload(t, wdi5Archive, []byte("<html>Sign in to the proxy</html>")), "The download is broken"},
		"empty":         {serveDownload(t, wdi5Archive, nil), "The download is broken"},
		"folder moved":  {serveDownload(t, wdi5Archive, tree{"site/a.md": "beta"}.archive(t)), "no Markdown file"},
		"not found":     {serveDownload(t, "/elsewhere", nil), "GitHub answered 404"},
		"unreachable":   {docs.GitHub{Client: http.DefaultClient, URL: gone.URL}, "cannot be reached"},
		"climbing path": {serveDownload(t, wdi5Archive, files.archive(t, tar.Header{Name: "repo-main/docs/../../../escaped.md"})), "leads out of the archive"},
		"absolute path": {serveDownload(t, wdi5Archive, files.archive(t, tar.Header{Name: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")})), "leads out of the archive"},
		"dropped connection": {startGitHub(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(whole)))
			_, _ = w.Write(whole[:len(whole)/2])
		}), "The download is broken"},
	} {
		t.Run(name, func(t *testing.T) {
			u := user{u.Index, t, u.data}
			_, err := u.Sync(t.Context(), c.from)
			u.assertErrorContains(err, "wdi5 is left as it was")
			u.assertErrorContains(err, c.expected)
			u.assertFirstHit("alpha", "/wdi5/a#top")
			u.assertFirstHit("beta", "")
		})
	}
	if entries, err := os.ReadDir(u.data); err != nil || len(entries) != 1 {
		t.Errorf("the data folder holds %v, %v", entries, err)
	}
}

func TestACancelledDownloadLeavesTheOldIndex(t *testing.T) {
	u := newUser(t)
	u.sync(serveDownload(t, wdi5Archive, tree{"docs/a.md": "alpha"}.archive(t)), "wdi5")
	ctx, cancel := context.WithCancel(t.Context())
	update := tree{"docs/a.md": "beta"}.archive(t)
	_, err := u.Sync(ctx, startGitHub(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(update[:len(update)-4])
		_ = http.NewResponseController(w).Flush()
		cancel()
		<-r.Context().Done()
	}))
	u.assertErrorContains(err, "Cancelled")
	u.assertFirstHit("alpha", "/wdi5/a#top")
}

func TestOneFailureDoesNotStopTheOthers(t *testing.T) {
	u := newUser(t)
	from := serveDownload(t, "/SAP/open-ux-tools/raw/main/packages/create/README.md", []byte("# Create\n\nalpha"))
	changes, err := u.Sync(t.Context(), from, "cap", "sap-ux-create")
	u.assertErrorContains(err, "cap is left as it was")
	u.assertChange(changes["sap-ux-create"], 1, 0, 0)
	u.assertFirstHit("alpha", "/sap-ux-create/README#create")

	_, err = u.Sync(t.Context(), from, "capire")
	u.assertErrorContains(err, `No library is named "capire"`)
	_, err = newUser(t).Sync(t.Context(), from)
	u.assertErrorContains(err, "--recommended")
}

func TestSourceCodeBesideMarkdown(t *testing.T) {
	u := newUser(t)
	files := tree{"src/zcl_a.abap": "CLASS zcl_quokka DEFINITION.", "src/zcl_a.xml": "quokka"}
	u.assertChange(
		u.sync(serveDownload(t, "/SAP-samples/cloud-abap-rap/archive/main.tar.gz", files.archive(t)), "cloud-abap-rap")["cloud-abap-rap"],
		1,
		0,
		0,
	)
	if got := u.fetch(u.search("zcl_quokka")[0].ID).Text; got != "```abap\nCLASS zcl_quokka DEFINITION.\n```" {
		t.Errorf("got %q", got)
	}
}

const gaugeModule = `sap.ui.define([], function() {
	/**
	 * Constructor for a new Gauge.
	 *
	 * @class
	 * Shows a <code>value</code>; see {@link sap.m.Dial the dial}.
	 * @extends sap.ui.core.Control
	 * @public
	 * @alias sap.m.Gauge
	 */
	var Gauge = Control.extend("sap.m.Gauge", { metadata: { properties: {
		/**
		 * Where the needle rests.
		 */
		needleAngle: {type: "int", defaultValue: 0}
	}}});
	/**
	 * Swings the needle.
	 * @param {int} iBy Degrees
	 * @public
	 */
	Gauge.prototype.swing = function(iBy) {};
	/**
	 * Oils the bearing.
	 * @private
	 */
	Gauge.prototype._oil = function() {};
});`

func TestOpenUI5CommentsAndSamples(t *testing.T) {
	const demokit = "src/sap.m/test/sap/m/demokit/"
	from := serveDownload(t, "/UI5/openui5/archive/master.tar.gz", tree{
		"src/sap.m/src/sap/m/Gauge.js":            gaugeModule,
		"src/sap.m/src/sap/m/GaugeRenderer.js":    "/** Draws it. @private */",
		"src/sap.m/src/sap/m/thirdparty/Gauge.js": gaugeModule,
		demokit + "sample/GaugeRed/V.view.xml":    `<Gauge needleAngle="90"/>`,
		demokit + "docuindex.json": `{"explored": {"entities": [{"id": "sap.m.Gauge", "samples": ["sap.m.sample.GaugeRed"]}],
			"samples": [{"id": "sap.m.sample.GaugeRed", "name": "Red", "description": "A <b>red</b> gauge"}]}}`,
	}.archive(t))
	u := newUser(t)
	changes := u.sync(from, "openui5-api", "openui5-samples")
	u.assertChange(changes["openui5-api"], 1, 0, 0)
	u.assertChange(changes["openui5-samples"], 1, 0, 0)
	u.assertFirstHit("needleAngle", "/openui5-api/sap.m.Gauge#needleangle")

	api := u.fetch("/openui5-api/sap.m.Gauge")
	expected := "Shows a `value`; see `sap.m.Dial`.\n\nConstructor for a new Gauge.\n\n- extends sap.ui.core.Control\n\n" +
		"## needleAngle\n\nWhere the needle rests.\n\n`needleAngle: {type: \"int\", defaultValue: 0}`\n\n## swing\n\nSwings the needle.\n\n- param {int} iBy Degrees"
	if api.Text != expected || api.URL != "https://sdk.openui5.org/#/api/sap.m.Gauge" {
		t.Errorf("got %q at %s", api.Text, api.URL)
	}
	sample := u.fetch("/openui5-samples/sap.m.sample.GaugeRed")
	if sample.Text != "A red gauge\n\n## V.view.xml\n\n```xml\n<Gauge needleAngle=\"90\"/>\n```" ||
		sample.URL != "https://sdk.openui5.org/#/entity/sap.m.Gauge/sample/sap.m.sample.GaugeRed" {
		t.Errorf("got %q at %s", sample.Text, sample.URL)
	}
}
