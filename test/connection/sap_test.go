// Package connection tests logons, guards and their commands against loopback servers that really demand them.
package connection

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json/v2"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"syrup/core/cli"
	"syrup/core/connect"
	"syrup/core/gateway"
	"syrup/core/secrets/secretstest"
	"syrup/core/settings"
	"syrup/core/tokens"
)

const (
	user     = "JDOE"
	password = `pa$SW0rd#1\x`
	partners = "/sap/opu/odata/sap/API_BUSINESS_PARTNER/A_BusinessPartner"
	noRows   = `{"d":{"results":[]}}`
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertErrorContains(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; expected one with %q", parts)
	}
	assertContains(t, err.Error(), parts...)
	if text := err.Error(); strings.ContainsAny(text, "\n<") || tokens.Count(text) > 120 {
		t.Errorf("not one short line: %s", text)
	}
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func assertCount(t testing.TB, what string, counter *atomic.Int32, expected int32) {
	t.Helper()
	if got := counter.Load(); got != expected {
		t.Errorf("%s: %d, expected %d", what, got, expected)
	}
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func writeFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func answerNoRows(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, noRows)
}

// startServer starts a loopback server, with TLS if config is not nil.
func startServer(t testing.TB, config *tls.Config, handler http.HandlerFunc) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if server.TLS = config; config != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	return server.URL
}

// account demands a password, and counts as SAP does towards the lock.
type account struct {
	url      string
	password atomic.Value
	failed   atomic.Int32
}

func newAccount(t testing.TB, next http.HandlerFunc) *account {
	a := &account{}
	a.password.Store(password)
	a.url = startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if name, given, _ := r.BasicAuth(); name == user && given == a.password.Load() {
			next(w, r)
			return
		}
		a.failed.Add(1)
		// Time for unguarded requests to arrive side by side.
		time.Sleep(30 * time.Millisecond)
		http.Error(
			w,
			"<html><title>Anmeldung fehlgeschlagen</title>"+strings.Repeat("<p>Hinweis</p>", 700),
			http.StatusUnauthorized,
		)
	})
	return a
}

// installation is one user's Syrup inside the test's process, with a keychain in memory.
type installation struct {
	t    testing.TB
	home settings.Home
}

func install(t testing.TB) installation {
	secretstest.MockKeychain()
	t.Setenv("TMPDIR", t.TempDir())
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SAP_") {
			t.Setenv(name, "")
		}
	}
	return installation{t, settings.NewHome(t.TempDir())}
}

func (i installation) try(stdin string, args ...string) (output string, code int) {
	var out bytes.Buffer
	code = cli.Run(
		context.Background(),
		append([]string{"--home", i.home.Dir}, args...),
		strings.NewReader(stdin),
		&out,
		&out,
	)
	return out.String(), code
}

func (i installation) run(stdin string, args ...string) string {
	i.t.Helper()
	output, code := i.try(stdin, args...)
	if code != 0 {
		i.t.Fatalf("%q failed: %s", args, output)
	}
	return output
}

// add saves the system "dev", and opens it.
func (i installation) add(secret, address string, flags ...string) *gateway.System {
	i.t.Helper()
	i.run(
		secret+"\n",
		append([]string{"system", "add", "dev", "--host", address, "--client", "100", "--user", user}, flags...)...)
	return i.open()
}

// open connects as a newly started core would.
func (i installation) open() *gateway.System {
	i.t.Helper()
	saved, err := settings.NewStore(i.home).Load()
	must(i.t, err)
	system, err := saved.Resolve("", settings.Environment{})
	must(i.t, err)
	return connect.Open(i.home, system, settings.Environment{})
}

func fetch(ctx context.Context, system *gateway.System, request gateway.Request) (string, error) {
	response, err := system.Get(ctx, request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func readPartners(system *gateway.System) error {
	_, err := fetch(context.Background(), system, gateway.Request{Path: partners})
	return err
}

// readConcurrently makes count reads side by side on each system, and returns how many succeeded.
func readConcurrently(count int, systems ...*gateway.System) *atomic.Int32 {
	var group sync.WaitGroup
	succeeded := &atomic.Int32{}
	for _, system := range systems {
		for range count {
			group.Go(func() {
				if readPartners(system) == nil {
					succeeded.Add(1)
				}
			})
		}
	}
	group.Wait()
	return succeeded
}

type identity struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// issueCertificate makes a certificate for 127.0.0.1, or an authority if issuer is nil.
func issueCertificate(t testing.TB, issuer *identity, name string, changes ...func(*x509.Certificate)) *identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().AddDate(-1, 0, 0), NotAfter: time.Now().AddDate(1, 0, 0),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	for _, change := range changes {
		change(template)
	}
	if issuer == nil {
		issuer = &identity{template, key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.certificate, key.Public(), issuer.key)
	must(t, err)
	certificate, err := x509.ParseCertificate(der)
	must(t, err)
	return &identity{certificate, key}
}

func expiringIn(days int) func(*x509.Certificate) {
	return func(c *x509.Certificate) { c.NotAfter = time.Now().AddDate(0, 0, days) }
}

func (i *identity) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.certificate.Raw})
}

func (i *identity) serverTLS() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{i.certificate.Raw}, PrivateKey: i.key}}}
}

// mutualTLS demands a client certificate of the authority.
func mutualTLS(t testing.TB, authority *identity) *tls.Config {
	config := issueCertificate(t, authority, "sap").serverTLS()
	config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	config.ClientCAs.AddCert(authority.certificate)
	return config
}
