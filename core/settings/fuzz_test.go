package settings

import (
	"encoding/json/v2"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"host:44300", " HTTPS://Host:443/pre/sap/bc/ui2/flp?sap-client=100#Shell ", "http://[::1]:80//", "me:pw@host", "host/a%2Fb/ui", "[fe80::1%25eth0]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		address, err := ParseAddress(typed)
		if err != nil {
			return
		}
		// Secrets are kept by the address, and paths are appended to it.
		if again, err := ParseAddress(address.URL); again.URL != address.URL {
			t.Fatalf("%q became %q, %v", address.URL, again.URL, err)
		}
		request, err := url.Parse(address.URL + "/sap/x")
		if err != nil || request.User != nil || request.RawQuery+request.Fragment != "" ||
			!strings.HasPrefix(address.URL+"/", Origin(request)+"/") {
			t.Fatalf("%q gives the request %v, %v", address.URL, request, err)
		}
		if strings.ContainsFunc(
			address.URL,
			func(r rune) bool { return r == ' ' || r == utf8.RuneError || !unicode.IsPrint(r) },
		) {
			t.Fatalf("%q holds what no one can see", address.URL)
		}
	})
}

func FuzzEnvFile(f *testing.F) {
	f.Add("export SAP_HOST = host # mine\r\nKEY=\"a\nb\"\nSAP_USER='U'", `pa$SW0rd#1\x`)
	f.Add("SAP_PASS=\"old", `it's "so"`)
	f.Fuzz(func(t *testing.T, others, password string) {
		variables, err := parseEnvFile(others+"\nSAP_PASS='"+password+"'", "")
		// Only a quote before a comment, or a line's end, ends a value in single quotes.
		ambiguous := strings.ContainsAny(password, "\r\n") ||
			strings.Contains(password, "'") && strings.Contains(password, "#")
		if err == nil && !ambiguous && variables["SAP_PASS"] != password {
			t.Fatalf("%q became %q", password, variables["SAP_PASS"])
		}
		if err != nil && (len(err.Error()) > 130 || !strings.HasPrefix(err.Error(), "line ")) {
			t.Fatalf("the error names no line, or repeats the file: %v", err)
		}
	})
}

func FuzzImportedSystemSurvivesASave(f *testing.F) {
	f.Add(
		`{"credentials":{"url":"https://abap","systemid":"TRL","uaa":{"url":"https://uaa/","clientid":"id","clientsecret":"s"}}}`,
	)
	f.Add(`{"oauth":{"url":"https://api","tokenurl":"https://t","clientid":"id","clientsecret":"s"}}`)
	f.Add(
		"SAP_URL=http://host?sap-client=1\nSAP_USERNAME=U\nSAP_PASSWORD=p\nSAP_ALLOW_HTTP=yes\nSAP_LANGUAGE=de\nHTTP_PROXY=me@proxy:80",
	)
	f.Fuzz(func(t *testing.T, text string) {
		var saved Settings
		if draft, err := parseImport(text, ""); err != nil || saved.Put(draft.System) != nil {
			return
		}
		data, err := json.Marshal(settingsFile{formatVersion, saved})
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := parseSettings(data)
		if err != nil || !reflect.DeepEqual(loaded, saved) {
			t.Fatalf("%+v was loaded as %+v, %v", saved, loaded, err)
		}
		if used, err := loaded.Systems[0].Checked(); !used.Equal(saved.Systems[0]) {
			t.Fatalf("%+v is used as %+v, %v", saved.Systems[0], used, err)
		}
	})
}
