package settings_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"syrup/core/settings"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "hunter") {
		t.Errorf("got %v, want an error with %q and no password", err, part)
	}
}

func TestAddressesAsTyped(t *testing.T) {
	for typed, expected := range map[string]settings.Address{
		"host:44300":                 {URL: "https://host:44300"},
		"\u00a0HTTPS://Host:443/ \n": {URL: "https://host"},
		"\u200ehost:44300\u200b":     {URL: "https://host:44300"},
		"http://[::1]:8000//":        {URL: "http://[::1]:8000"},
		"https://host:44300/sap/bc/ui2/flp?sap-client=100&sap-language=DE#Shell-home?x=%": {URL: "https://host:44300", Client: "100", Language: "DE"},
		"host/s4hanacloud/sap/opu/odata/sap/API_X/Set('1')?SAP-CLIENT=080":                {URL: "https://host/s4hanacloud", Client: "080"},
		"https://host/sap(bD1lbg==)/bc/gui":                                               {URL: "https://host"},
		`"https://host/ui#Shell-home"`:                                                    {URL: "https://host"},
	} {
		if got, err := settings.ParseAddress(typed); got != expected {
			t.Errorf("%q: %+v, %v", typed, got, err)
		}
	}
	for _, typed := range []string{"", "ftp://host", "my host", "host:99999", "host:", "me:hunter2@host", "me:hunter 2@host", "https:/host", `\\host`, "/H/router/H/host"} {
		_, err := settings.ParseAddress(typed)
		expectError(t, err, "The address")
	}
}

func TestCheckingTwiceChangesNothing(t *testing.T) {
	piece := rapid.SampledFrom(
		[]string{
			"http://",
			"https://",
			"host",
			"A",
			".",
			":443",
			":80",
			"/",
			"sap",
			"/ui",
			"?sap-client=1",
			"#",
			"@",
			" ",
			"%2F",
			"%",
			"[::1]",
			"é",
			`"`,
		},
	)
	rapid.Check(t, func(t *rapid.T) {
		typed := strings.Join(rapid.SliceOfN(piece, 1, 6).Draw(t, "address"), "")
		once, err := settings.System{Name: "n", URL: typed, User: "U", AllowHTTP: true}.Checked()
		if err != nil {
			return
		}
		if twice, err := once.Checked(); !twice.Equal(once) || strings.ContainsAny(once.URL, "?# ") {
			t.Fatalf("%+v became %+v, %v", once, twice, err)
		}
	})
}

func TestSystemsAreChecked(t *testing.T) {
	oauth := settings.System{
		URL:          "host",
		User:         "id",
		Logon:        settings.LogonAuthorizationCode,
		TokenURL:     "https://uaa/token",
		AuthorizeURL: "https://uaa/authorize",
	}
	for expected, spoil := range map[string]func(*settings.System){
		"Plain http://":   func(s *settings.System) { s.URL = "http://127.0.0.1.example" },
		"uaa unencrypted": func(s *settings.System) { s.TokenURL = "http://uaa/token" },
		"authorize URL":   func(s *settings.System) { s.AuthorizeURL = "file:///etc/passwd" },
		"this machine":    func(s *settings.System) { s.RedirectURL = "http://0.0.0.0:80/" },
		"three digits":    func(s *settings.System) { s.Client = "1x0" },
		"two letters":     func(s *settings.System) { s.Language = "German" },
		"name has":        func(s *settings.System) { s.Name = "a\nb" },
		"fingerprint":     func(s *settings.System) { s.PinnedSHA256 = "ab:cd" },
		"in the keychain": func(s *settings.System) { s.Proxy = "me:hunter2@proxy:8080" },
		"%23":             func(s *settings.System) { s.Proxy = "http://me:hunter#2@proxy:8080" },
		"on this host":    func(s *settings.System) { s.ExtraServices = []string{"https://other/sap/opu/odata/sap/X"} },
		"is one of":       func(s *settings.System) { s.Logon = "saml" },
	} {
		system := oauth
		spoil(&system)
		_, err := system.Checked()
		expectError(t, err, expected)
	}
	oauth.ExtraServices = []string{"ZX_SRV", "https://host/sap/opu/odata/ns/Y/$metadata?sap-client=100", ""}
	checked, err := oauth.Checked()
	if got := fmt.Sprint(checked.ExtraServices); got != "[/sap/opu/odata/sap/ZX_SRV /sap/opu/odata/ns/Y]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEnvFilesKeepPasswordsExact(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("SAP_PASS=grün\r\n")
	for content, expected := range map[string]string{
		"SAP_PASS=pa$SW0rd":                                "pa$SW0rd",
		"\uFEFFexport SAP_PASS = \"pa$SW0rd\"\r\n":         "pa$SW0rd",
		"SAP_PASS=#a#b= # mine":                            "#a#b=",
		`SAP_PASS=a\n\\b`:                                  `a\n\\b`,
		`SAP_PASS="a\new"`:                                 `a\new`,
		`SAP_PASS=it's"so"`:                                `it's"so"`,
		`SAP_PASS=' a # b ' # it's mine`:                   " a # b ",
		"KEY=\"one\ntwo\"\n# SAP_PASS=old\nset SAP_PASS=x": "x",
		utf16: "grün",
	} {
		env, err := settings.ReadEnvironment(write(t, content))
		if got := env.Get("SAP_PASS"); got != expected {
			t.Errorf("%q: got %q, %v", content, got, err)
		}
	}
	for content, expected := range map[string]string{
		"\nSAP_PASS='hunter":       "line 2: the value's quote",
		`SAP_PASS="hunter\\2"`:     "single quotes",
		"SAP_PASS=hunter\xfc":      "UTF-8",
		"SAP_PASS=“hunter”":        "typographic",
		"SAP_PASS: hunter=2":       "NAME=value",
		"SAP_PASS hunter":          "NAME=value",
		strings.Repeat("#", 2<<20): "larger than 1 MB",
	} {
		_, err := settings.ReadEnvironment(write(t, content))
		expectError(t, err, expected)
	}
}

func TestAnyPasswordSurvivesAnEnvFile(t *testing.T) {
	path := write(t, "")
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringOfN(rapid.RuneFrom([]rune(`aZ9ü$#\"'={}%!`+"`")), 1, 12, -1).Draw(t, "password")
		for _, written := range []string{"'" + password + "'", password} {
			if written == password && strings.ContainsAny(password[:1], `'"`) {
				continue
			}
			if err := os.WriteFile(path, []byte("SAP_PASS="+written+"\r\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			if env, err := settings.ReadEnvironment(path); env.Get("SAP_PASS") != password {
				t.Fatalf("%s became %s, %v", written, env.Get("SAP_PASS"), err)
			}
		}
	})
}

func TestEnvironmentOverridesASystem(t *testing.T) {
	var saved settings.Settings
	if err := saved.Put(
		settings.System{Name: "dev", URL: "http://dev", Client: "100", User: "U", AllowHTTP: true},
	); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"", "", "dev http://dev 100 U"},
		{"DEV", "SAP_CLIENT=20\nSAP_USER=V", "dev http://dev 020 V"},
		{"", "SAP_HOST=http://DEV/", "dev http://dev 100 U"},
		{"", "SAP_HOST=qas?sap-client=300\nSAP_USER=V\nHTTPS_PROXY=proxy:8080", "environment https://qas 300 V http://proxy:8080"},
		{"demo", "SAP_HOST=qas", "demo http://demo.invalid"},
		{"other", "SAP_HOST=qas", "No system is named"},
		{"", "SAP_HOST=qas", "without SAP_USER"},
		{"", "SAP_HOST=http://qas\nSAP_USER=V", "Plain http://"},
		{"", "SAP_HOST=http://qas\nSAP_USER=V\nSAP_ALLOW_HTTP=Yes", "environment http://qas"},
		{"", "SAP_ALLOW_HTTP=0", "Plain http://"},
	} {
		env, _ := settings.ReadEnvironment(write(t, "SAP_HOST=\nSAP_USER=\nSAP_CLIENT=\n"+c[1]))
		s, err := saved.Resolve(c[0], env)
		if got := fmt.Sprintln(s.Name, s.URL, s.Client, s.User, s.Proxy, err); !strings.Contains(got, c[2]) {
			t.Errorf("%q with %q: %s", c[0], c[1], got)
		}
	}
}

func TestImport(t *testing.T) {
	const key = `{"url":"https://abap","uaa":{"url":"https://uaa/","clientid":"id","clientsecret":"s=1"}`
	for content, expected := range map[string]string{
		key + "}": "client-credentials https://abap id s=1 https://uaa/oauth/token",
		"Getting key k for service instance s as me...\n\n" + `{"credentials":` + key + `,"systemid":"TRL"}}`: "authorization-code https://abap id s=1 https://uaa/oauth/token",
		`{"oauth":{"url":"https://api","tokenurl":"https://t","clientid":"id","clientsecret":"s"}}`:           "client-credentials https://api id s https://t",
		"SAP_URL=host\nSAP_USERNAME=U\nSAP_PASSWORD={p}":                                                      "basic https://host U {p}",
		key[:len(key)-3]:         "not valid JSON",
		`{"url":"https://abap"}`: "clientsecret",
		"":                       "neither",
	} {
		d, err := settings.Import(write(t, content))
		if got := fmt.Sprintln(d.Method(), d.URL, d.User, d.Secret, d.TokenURL, err); !strings.Contains(got, expected) {
			t.Errorf("%s: %s", content, got)
		}
	}
}

func TestUpdatesLoseNothing(t *testing.T) {
	home := settings.NewHome(t.TempDir())
	put := func(name string) error {
		return settings.NewStore(home).
			Update(func(s *settings.Settings) error { return s.Put(settings.System{Name: name, URL: "host", User: "U"}) })
	}
	var group sync.WaitGroup
	for index := range 8 {
		group.Go(func() {
			if err := put(fmt.Sprint("s", index)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()

	if saved, err := settings.NewStore(home).Load(); len(saved.Systems) != 8 {
		t.Errorf("%d systems, %v", len(saved.Systems), err)
	}
}

func TestDamagedOrNewerSettingsAreNeverOverwritten(t *testing.T) {
	for content, expected := range map[string]string{
		"{\n\"systems\": [,":       "at line 2",
		"":                         "system restore",
		"\x00\x00\x00":             "is damaged",
		"null":                     `lacks "version"`,
		`{"version":1,"paused":1}`: "is damaged",
		`{"version":1,"systems":[{"allowedService":["A"]}]}`: `unknown field "allowedService"`,
		`{"version":2,"systems":{"dev":{}}}`:                 "newer Syrup",
	} {
		home := settings.NewHome(t.TempDir())
		store, path := settings.NewStore(home), filepath.Join(home.Config, "settings.json")
		welcome := func(s *settings.Settings) error { s.Welcomed = true; return nil }
		if err := errors.Join(store.Update(welcome), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
		expectError(t, store.Update(welcome), expected)

		if err := store.Restore(); expected == "newer Syrup" {
			expectError(t, err, expected)
		} else {
			path += ".damaged"
			if saved, loadErr := store.Load(); err != nil || !saved.Welcomed {
				t.Errorf("%q was restored to %+v: %v, %v", content, saved, err, loadErr)
			}
		}
		if kept, err := os.ReadFile(path); err != nil || string(kept) != content {
			t.Errorf("%q became %q, %v", content, kept, err)
		}
	}
}

func TestPathsMeanTheSameInAnyDirectory(t *testing.T) {
	userHome := t.TempDir()
	t.Setenv("HOME", userHome)
	t.Setenv("USERPROFILE", userHome)
	file := write(t, "SAP_CA_FILE=certs/ca.pem\nPFX_PATH=~/me.pfx\nSYRUP_HOME=")
	env, err := settings.ReadEnvironment(`"` + file + `" `)
	if err != nil {
		t.Fatal(err)
	}
	for name, expected := range map[string]string{"SAP_CA_FILE": filepath.Join(filepath.Dir(file), "certs", "ca.pem"), "PFX_PATH": filepath.Join(userHome, "me.pfx"), "SYRUP_HOME": ""} {
		if got := env.Get(name); got != expected {
			t.Errorf("%s is %q, expected %q", name, got, expected)
		}
	}
	if got := settings.NewHome("'~/state'").Dir; got != filepath.Join(userHome, "state") {
		t.Errorf("the home is %q", got)
	}
}
