package connection

import (
	"bufio"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"

	"syrup/test/internal/harness"
)

// assertNoSecrets searches a transcript and each file under home, also for the usual encodings.
func assertNoSecrets(t *testing.T, home, transcript string, secrets ...string) (files int) {
	t.Helper()
	search := func(place, content string) {
		for _, secret := range secrets {
			quoted := fmt.Sprintf("%q", secret)
			for _, form := range []string{
				secret, quoted[1 : len(quoted)-1], url.QueryEscape(secret), hex.EncodeToString([]byte(secret)),
				base64.RawStdEncoding.EncodeToString([]byte(secret)), base64.RawStdEncoding.EncodeToString([]byte(user + ":" + secret)),
			} {
				if strings.Contains(content, form) {
					t.Errorf("%s holds %q as %q", place, secret, form)
				}
			}
		}
	}
	search("the output", transcript)
	must(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		content, err := os.ReadFile(path)
		search(path, path+string(content))
		files++
		return err
	}))
	return files
}

func TestNoSecretReachesAFileALogOrAnError(t *testing.T) {
	const wrong, passphrase, apiKey, proxyPassword = "Wr0ng#Secret", "Pass/phrase 77", "k3yK3Yk3y", "Pr0xy@pass"
	core := harness.New(t, harness.BusVariable+"="+harness.Keychain(t), "LOG_LEVEL=debug")
	var transcript strings.Builder
	run := func(expectedCode int, stdin string, args ...string) {
		t.Helper()
		output := core.RunWithInput(stdin, args...)
		transcript.WriteString(output.Stdout + output.Stderr)
		if output.Code != expectedCode {
			t.Errorf("%q: exit code %d\n%s%s", args, output.Code, output.Stdout, output.Stderr)
		}
	}
	// One service repeats what it was sent, as some API proxies do.
	sap := func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, "ECHO") {
			demoGateway().ServeHTTP(w, r)
			return
		}
		_, given, _ := r.BasicAuth()
		http.Error(
			w,
			fmt.Sprintf(
				`{"error":{"code":"X","message":%q}}`,
				given+" "+r.Header.Get("APIKey")+" "+r.Header.Get("Authorization"),
			),
			http.StatusBadRequest,
		)
	}
	use := func(name string) {
		t.Helper()
		run(0, "", "--system", name, "doctor")
		run(0, "", "--system", name, "call", "get-business-partners")
		run(1, "", "--system", name, "call", "get-sap-data", "endpoint=/sap/opu/odata/sap/ECHO/Set")
	}

	basic := newAccount(t, sap)
	run(0, wrong, "system", "add", "basic", "--host", basic.url, "--user", user)
	run(1, "", "call", "get-business-partners")
	run(1, "", "doctor", "--format", "json")
	overriding := writeFile(t, ".env", []byte("SAP_PASS="+wrong))
	run(1, "", "--env-file", overriding, "call", "get-business-partners")
	assertNoSecrets(t, core.Home, "", wrong)
	run(1, "", "--env-file", writeFile(t, ".env", []byte(`SAP_PASS="`+wrong)), "doctor")
	run(0, password, "system", "add", "basic")
	use("basic")

	authority := issueCertificate(t, nil, "Company CA")
	mutual := startServer(t, mutualTLS(t, authority), sap)
	proxy, _ := newProxy(t, mutual, proxyPassword)
	add := []string{
		"system",
		"add",
		"x509",
		"--host",
		mutual,
		"--proxy",
		proxy,
		"--ca-file",
		writeFile(t, "ca.pem", authority.pem()),
		"--certificate",
		writeFile(t, "me.pfx", pfx(t, pkcs12.Modern, issueCertificate(t, authority, user), authority, passphrase)),
	}
	run(1, wrong+"\n"+proxyPassword, add...)
	run(0, passphrase+"\n"+proxyPassword, add...)
	use("x509")

	run(0, apiKey, "system", "add", "key", "--host", demandKey(t, apiKey, sap), "--logon", "api-key")
	use("key")

	server := newAuthorizationServer(t)
	protected := server.protect(t, sap)
	run(0, "", "system", "import", server.serviceKey(t, protected, ""), "machine")
	use("machine")
	run(0, wrong, "system", "add", "machine")
	run(1, "", "--system", "machine", "doctor")

	run(0, "", "system", "import", server.serviceKey(t, protected, "TRL"), "person")
	signingIn := core.Command("system", "sign-in", "person", "--no-browser")
	shown, err := signingIn.StderrPipe()
	must(t, err)
	must(t, signingIn.Start())
	line, err := bufio.NewReader(shown).ReadString('\n')
	must(t, err)
	transcript.WriteString(line + browse(t, strings.TrimSpace(strings.TrimPrefix(line, "Sign in at "))))
	must(t, signingIn.Wait())
	server.change(func() { clear(server.valid) })
	use("person")

	run(0, "", "system", "list", "--format", "json")
	run(0, "", "register", "--system", "basic")
	run(0, "", "log", "--format", "json")
	assertContains(t, transcript.String(), "level=DEBUG", "***")
	if files := assertNoSecrets(
		t,
		core.Home,
		transcript.String(),
		append(server.all, password, wrong, passphrase, apiKey, proxyPassword, clientSecret)...); files < 10 {
		t.Errorf("only %d files were searched", files)
	}
}
