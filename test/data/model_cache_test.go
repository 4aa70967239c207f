package data_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"syrup/core/demo"
	"syrup/core/gateway"
	"syrup/core/odata"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

func TestADamagedModelCacheRebuildsItself(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	ask := func() string {
		return harness.New(t).MustRun("call", "--home", s.home, "--env-file", s.envFile, "get-purchase-orders")
	}
	expected := ask()
	files, _ := filepath.Glob(filepath.Join(s.home, "cache", "metadata", "*"))
	if len(files) == 0 {
		t.Fatal("nothing was cached")
	}
	for _, damage := range []func([]byte) []byte{
		func([]byte) []byte { return nil },
		func(whole []byte) []byte { return whole[:len(whole)/2] },
		func(whole []byte) []byte { return bytes.ReplaceAll(whole, []byte("Supplier"), []byte("Sopplier")) },
	} {
		for _, file := range files {
			whole, err := os.ReadFile(file)
			requireNoError(t, err)
			requireNoError(t, os.WriteFile(file, damage(whole), 0o600))
		}
		if actual := ask(); actual != expected {
			t.Errorf("actual\n%s\nexpected\n%s", actual, expected)
		}
	}
}

func TestAFieldAddedSinceTheModelWasCachedIsFound(t *testing.T) {
	t.Parallel()
	s := newThingsSystem(t, demo.Row{"Id": "1", "Code": "AB"})
	older := strings.Replace(string(newThingsService(nil).Metadata), `Name="Code"`, `Name="Older"`, 1)
	s.stubResponse("/$metadata", http.StatusOK, "application/xml", older)
	s.startServer().Answer(parseCall(things + "fields=Name"))
	s.setInterceptor(nil)
	s.assertResponseContains(things+"fields=Code", "Code: AB")
}

// BenchmarkLargeModel reports how many times faster the largest real model loads from the cache than it parses.
func BenchmarkLargeModel(b *testing.B) {
	document, err := os.ReadFile(harness.Shared(b, "edmx", "UI_PURCHASEORDER_LARGE.edmx"))
	requireNoError(b, err)
	sap := httptest.NewServer(demo.NewGateway(demo.Options{}, demo.Service{Path: thingsPath, Metadata: document}))
	defer sap.Close()
	b.Setenv("SAP_HOST", sap.URL)
	b.Setenv("SAP_USER", "READER")
	b.Setenv("SAP_PASS", "right horse")
	config, err := settings.Settings{}.Resolve("", settings.Environment{})
	requireNoError(b, err)
	home := settings.NewHome(b.TempDir())
	open := func() {
		_, err := gateway.NewServices(gateway.Open(home, config, settings.Environment{})).Open(b.Context(), thingsPath)
		requireNoError(b, err)
	}
	open()
	sap.Close()
	var parsing, loading time.Duration
	for b.Loop() {
		start := time.Now()
		_, err := odata.ParseMetadata(bytes.NewReader(document))
		requireNoError(b, err)
		parsed := time.Now()
		open()
		parsing, loading = parsing+parsed.Sub(start), loading+time.Since(parsed)
	}
	b.ReportMetric(parsing.Seconds()*1000/float64(b.N), "ms/parse")
	b.ReportMetric(loading.Seconds()*1000/float64(b.N), "ms/load")
	b.ReportMetric(float64(parsing)/float64(loading), "times-faster")
}
