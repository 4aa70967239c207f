package connection

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"syrup/core/clients"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

func TestEnvFileIsReadAsImportReadsItOrRefused(t *testing.T) {
	var savedRequestCount atomic.Int32
	syrup := install(t)
	syrup.add(password, startServer(t, nil, func(http.ResponseWriter, *http.Request) { savedRequestCount.Add(1) }))
	named := newAccount(t, func(w http.ResponseWriter, r *http.Request) {
		if client := r.FormValue("sap-client"); client != "200" {
			t.Errorf("client %q", client)
		}
		demoGateway().ServeHTTP(w, r)
	})
	aliases := "SAP_URL=" + named.url + "\nSAP_USERNAME=" + user + "\nSAP_PASSWORD=" + password + "\nSAP_INSECURE=1\n"
	syrup.run("", "--env-file", writeFile(t, ".env", []byte(aliases+"SAP_MANDT=200")), "call", "get-sales-orders")

	for text, expected := range map[string]string{
		"":                                      "sets none",
		"SAP_HOST=\n# SAP_USER=x\nOTHER=1":      "sets none",
		aliases + "SAP_CLEINT=200":              "Write SAP_CLIENT",
		aliases + "SAP_CLIENT=1\nSAP_MANDT=200": "different clients",
		"SAP_SERVER=dev\nSAP_USER=x":            "SAP_HOST is not set",
	} {
		output, code := syrup.try("", "--env-file", writeFile(t, ".env", []byte(text)), "call", "get-sales-orders")
		if code == 0 || !strings.Contains(output, expected) {
			t.Errorf("%q: exit code %d, %s", text, code, output)
		}
	}
	assertCount(t, "requests to the saved system", &savedRequestCount, 0)
}

func TestCurrencyAndProductionAreSaved(t *testing.T) {
	syrup := install(t)
	system := syrup.add(password, "localhost", "--currency", " eur", "--production").Config()
	if system.Currency != "EUR" || !system.Production {
		t.Errorf("saved %+v", system)
	}
	output, _ := syrup.try("", "system", "add", "dev", "--currency", "EUE")
	assertContains(t, output, "ISO 4217")
	syrup.run("", "system", "add", "dev", "--currency=", "--production=false")
	if system := syrup.open().Config(); system.Currency != "" || system.Production {
		t.Errorf("saved %+v", system)
	}
}

func TestClientPinsFollowARename(t *testing.T) {
	core := harness.New(t, "SAP_PASS="+password)
	address := newAccount(t, demoGateway().ServeHTTP).url
	for _, name := range []string{"dev", "qas"} {
		saveSystem(t, core, settings.System{Name: name, URL: address, User: user})
	}
	for client, system := range map[string]string{"lmstudio": "dev", "codex": "dev", "cursor": "qas"} {
		core.MustRun("register", client, "--write", "--system", system, "--max-tokens", "777")
	}
	assertContains(t, core.Run("system", "rename", "dev", "QAS").Stderr, "Another system is named")
	assertContains(t, core.MustRun("system", "rename", "DEV", "Dev 100"), "Restart LM Studio.")

	pins := map[string]string{}
	for _, status := range decode[[]clients.Status](t, core.MustRun("clients", "--format", "json")) {
		if status.State == clients.Registered && status.Options.MaxTokens == 777 {
			pins[status.Client.ID] = status.Options.System
		}
	}
	if pins["lmstudio"] != "Dev 100" || pins["codex"] != "Dev 100" || pins["cursor"] != "qas" {
		t.Errorf("pins: %v", pins)
	}
	core.MustRun("call", "get-sales-orders", "--system", "Dev 100")
	assertContains(t, core.MustRun("system", "list"), "*  Dev 100")
}

func TestRegisterChoosesBionicWhereOnlyItIsInstalled(t *testing.T) {
	core := harness.New(t)
	must(t, os.MkdirAll(filepath.Join(filepath.Dir(core.Home), ".lmstudio", "apps", "bionic"), 0o700))
	assertContains(t, core.MustRun("register", "--write"), "LM Studio Bionic", "ng-mcp.json")
	assertContains(t, core.MustRun("register", "lmstudio", "--write"), "ignores this file", "register lmstudio-bionic")
}

func saveSystem(t *testing.T, core *harness.Core, system settings.System) {
	must(t, settings.NewStore(settings.NewHome(core.Home)).Update(func(saved *settings.Settings) error {
		return saved.Put(system)
	}))
}
