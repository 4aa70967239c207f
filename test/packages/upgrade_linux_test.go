package packages

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"syrup/core/clients"
	"syrup/core/demo"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

// savedBy010 holds the home and the GNOME keyring that the commands of release 0.1.0 wrote. Only the path in
// clients.json was changed. The systems have names under corp.test, which the test's proxy answers for.
const savedBy010 = "testdata/0.1.0"

// openSavedKeyring starts gnome-keyring on a copy of the saved keyring, and returns the address of its bus.
func openSavedKeyring(t *testing.T) string {
	userHome, bus := t.TempDir(), harness.Bus(t)
	if err := os.CopyFS(filepath.Join(userHome, ".local/share/keyrings"), os.DirFS(savedBy010+"/keyrings")); err != nil {
		t.Fatal(err)
	}
	daemon := exec.CommandContext(t.Context(), harness.Need(t, "gnome-keyring-daemon"),
		"--foreground", "--unlock", "--components=secrets")
	daemon.Env = append(harness.Stripped(userHome), harness.BusVariable+"="+bus, "XDG_RUNTIME_DIR="+userHome)
	daemon.Stdin = strings.NewReader("keyring password")
	if err := daemon.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = daemon.Wait() })
	t.Setenv(harness.BusVariable, bus)
	store := secrets.Open(settings.NewHome(t.TempDir()))
	harness.WaitUntil(t, "the keyring is unlocked", func() bool { return store.Check() == nil })
	return bus
}

func TestSettingsAndSecretsOf010OpenWhole(t *testing.T) {
	sap := demo.NewGateway(demo.Options{}, demo.Services(time.Now())...)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, secret, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/oauth/token" && name == "sb-client" && secret == "0f3c$Zx_9Q=" && r.FormValue("scope") == "read":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token":"issued","token_type":"bearer"}`)
		case r.Host == "sap.corp.test" && name == "JDOE" && secret == `pä$$W0rd#1\x` && r.FormValue("sap-client") == "100",
			r.Host == "key.corp.test" && r.Header.Get("APIKey") == strings.Repeat("0123456789", 300),
			r.Host == "oauth.corp.test" && r.Header.Get("Authorization") == "Bearer issued":
			sap.ServeHTTP(w, r)
		default:
			t.Errorf("a failed logon at %s", r.URL)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer proxy.Close()
	core := harness.New(t, harness.BusVariable+"="+openSavedKeyring(t), "HTTP_PROXY="+proxy.URL)
	if err := os.CopyFS(core.Home, os.DirFS(savedBy010+"/home")); err != nil {
		t.Fatal(err)
	}
	assertEqual := func(what, actual, expected string) {
		t.Helper()
		if actual != expected {
			t.Errorf("%s: %s, expected %s", what, actual, expected)
		}
	}

	for _, system := range []string{"dev", "key", "oauth"} {
		core.MustRun("call", "get-sales-orders", "--system", system)
	}
	if output := core.Run(
		"call",
		"get-sales-orders",
		"--system",
		"refused",
	); !strings.Contains(
		output.Stderr,
		"will not try again",
	) {
		t.Errorf("the refusal was forgotten: %+v", output)
	}
	assertEqual("HTTP token", core.MustRun("token"), "E2RCXOZIZ7B2UUEQSXOZR5VVEH\n")
	proxyURL, err := secrets.Open(settings.NewHome(core.Home)).
		ProxyURL(strings.TrimSpace(core.MustRun("sources", "proxy")))
	assertEqual("proxy", fmt.Sprint(proxyURL, " ", err), "http://me:p%40ss%2Fw%23rd@proxy.corp.test:8080 <nil>")

	var statuses []clients.Status
	if err := json.Unmarshal([]byte(core.MustRun("clients", "--format", "json")), &statuses); err != nil {
		t.Fatal(err)
	}
	cursor := statuses[slices.IndexFunc(statuses, func(status clients.Status) bool { return status.Client.ID == "cursor" })]
	assertEqual("Cursor's history", fmt.Sprint(cursor.Options.Flags(), cursor.CanUndo),
		"[--max-tokens 777 --sources data,help --system dev] true")

	core.MustRun("pause")
	core.MustRun("resume")
	original, _ := os.ReadFile(savedBy010 + "/home/settings.json")
	saved, _ := os.ReadFile(filepath.Join(core.Home, "settings.json"))
	assertEqual("settings after a save", string(saved), string(original))
}
