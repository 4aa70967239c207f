package app_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
	"github.com/godbus/dbus/v5"
	"software.sslmate.com/src/go-pkcs12"

	"syrup/core/demo"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

const passphrase = "the file's passphrase"

// writePFX makes a self-signed client certificate that is good for some days.
func (u *user) writePFX(owner string, days int) (path string, certificate *x509.Certificate) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(u.t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: owner}, NotAfter: time.Now().AddDate(0, 0, days)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(u.t, err)
	certificate, err = x509.ParseCertificate(signed)
	must(u.t, err)
	pfx, err := pkcs12.Modern.Encode(private, certificate, nil, passphrase)
	must(u.t, err)
	return u.writeFile(owner+".pfx", string(pfx)), certificate
}

// newGuardedSAP answers only the requests that it is told to admit. It has not started.
func newGuardedSAP(t testing.TB, admits func(*http.Request) bool) *httptest.Server {
	gateway := demo.NewGateway(demo.Options{}, getServices()...)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if admits(r) {
			gateway.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	return server
}

func (u *user) startSystem(logon, address string) {
	u.t.Helper()
	u.tapButton("Systems")
	u.tapButton("Add system")
	u.selectOption(logon)
	u.fillEntries("Name", "Cloud", "Address", address)
}

func TestLogonWithAClientCertificateFromDroppedFiles(t *testing.T) {
	u := newReturningUser(t).withKeychain().launch()
	pfx, certificate := u.writePFX("ALICE", 365)
	sap := newGuardedSAP(t, func(r *http.Request) bool { return r.TLS.PeerCertificates[0].Equal(certificate) })
	sap.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	sap.StartTLS()
	authority := u.writeFile("ca.pem",
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: sap.Certificate().Raw})))
	drop := func(path string) { u.window.drop(fyne.Position{}, []fyne.URI{storage.NewFileURI(path)}) }

	u.startSystem("Client certificate", sap.URL)
	u.tapButton("Certificates, proxy and services")
	drop(pfx)
	u.window.Canvas().Focus(u.findEntry("CA certificate"))
	drop(authority)
	u.fillEntries("Passphrase", passphrase)
	u.tapButton("Save and test")
	u.waitForText("The connection works.", "CN=ALICE, valid until "+certificate.NotAfter.Local().Format("2 Jan 2006"))
	u.checkLayout("systems-certificate")
	u.stop()
	u.assertNoFileContains(passphrase)
}

func TestLogonWithAnAPIKey(t *testing.T) {
	const key = "the-key-of-the-account"
	sap := newGuardedSAP(t, func(r *http.Request) bool { return r.Header.Get("APIKey") == key })
	sap.Start()
	u := newReturningUser(t).withKeychain().launch()
	u.startSystem("API key", sap.URL)
	u.fillEntries("Log on with", key)
	u.tapButton("Save and test")
	u.waitForText("The connection works.")
	u.stop()
	u.assertNoFileContains(key)
}

func TestLogonWithOAuth(t *testing.T) {
	const secret, code, token = "the-client-secret", "the-code", "the-access-token"
	authorization := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/authorize":
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {code},
				"state": {r.FormValue("state")}}.Encode(), http.StatusFound)
		case given == secret && (r.FormValue("grant_type") == "client_credentials" || r.FormValue("code") == code):
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"access_token":%q,"token_type":"bearer","expires_in":3600}`, token)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer authorization.Close()
	sap := newGuardedSAP(t, func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+token })
	sap.Start()

	u := newReturningUser(t).withKeychain().withOpener().launch()
	u.startSystem("OAuth with client credentials", sap.URL)
	u.fillEntries("Client ID", "syrup", "Client secret", secret, "Token URL", authorization.URL+"/token")
	u.tapButton("Save and test")
	u.waitForText("The connection works.")

	u.tapButton("Edit")
	u.selectOption("OAuth with your own sign-in")
	u.fillEntries("Client secret", secret, "Authorize URL", authorization.URL+"/authorize")
	u.tapButton("Save and test")
	u.waitForText("Waiting for you to sign in")
	page := u.waitForOpened()
	u.waitForText("Sign-in needed")
	u.tapButton("Copy link")
	if copied := u.Clipboard().Content(); copied != page {
		t.Errorf("the browser got %q, and the clipboard %q", page, copied)
	}
	u.checkLayout("systems-signing-in")
	response, err := http.Get(page)
	must(t, err)
	response.Body.Close()
	u.waitForText("The connection works.", "Signed in.", "Ready")
	u.checkLayout("systems-signed-in")
	u.stop()
	u.assertNoFileContains(secret, token)
}

func TestALockedKeychainIsNamed(t *testing.T) {
	u := newReturningUser(t).withKeychain().launch()
	bus, err := dbus.Connect(os.Getenv(harness.BusVariable))
	must(t, err)
	defer bus.Close()
	login := []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login"}
	must(t, bus.Object("org.freedesktop.secrets",
		"/org/freedesktop/secrets").Call("org.freedesktop.Secret.Service.Lock", 0, login).Err)
	u.addSystem("Quality", "http://127.0.0.1:1", sapPassword)
	u.waitForText("The keychain is locked.")
	u.stop()
	u.assertNoFileContains(sapPassword)
}

func TestAnOldServerIsOfferedRSAKeyExchange(t *testing.T) {
	sap := newGuardedSAP(t, func(*http.Request) bool { return true })
	sap.TLS = &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}}
	sap.StartTLS()
	u := newReturningUser(t).withKeychain().launch()
	u.addSystem("Old", sap.URL, sapPassword)
	u.waitForText("only RSA key exchange")
	u.checkLayout("systems-rsa")
	u.tapButton("Allow it for this system")
	u.tapButton("Trust this certificate")
	u.waitForText("The connection works.")
}

func TestASystemWithoutPasswordsIsOfferedTheBrowserSignIn(t *testing.T) {
	sap := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
		response.Header().Set("WWW-Authenticate", "Negotiate")
		response.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(sap.Close)
	u := newReturningUser(t).withKeychain().withOpener().launch()
	u.addSystem("Quality", sap.URL, sapPassword)
	u.waitForText("This system takes no password.")
	u.checkLayout("systems-single-sign-on")
	u.tapButton("Browser sign-in (single sign-on)")
	if page := u.waitForOpened(); !strings.HasPrefix(page, sap.URL) ||
		u.loadSettings().Systems[0].Logon != settings.LogonBrowser {
		t.Errorf("the browser opened %s for %+v", page, u.loadSettings().Systems)
	}
}

// The core's own tests cover the discovery. Here a script answers for it, so that no guessed port is dialed.
func TestASystemOfSAPLogonFillsTheForm(t *testing.T) {
	u := newReturningUser(t)
	u.options.Host.Core = u.writeScript("programs/core", `case "$*" in
*"discover -- Quality assurance") echo '[{"name":"Quality assurance","systemId":"QAS","singleSignOn":true,
	"addresses":[{"url":"https://qas.example:44300","outcome":"passed"}]}]' ;;
*discover*) echo '[{"name":"Development","systemId":"DEV"},{"name":"Quality assurance","systemId":"QAS"}]' ;;
*) exec '`+harness.Binary(t)+`' "$@" ;;
esac`)
	u.launch().open("Systems").tapButton("Add system")
	u.tapButton("SAP Logon…")
	u.waitForText("Development")
	u.checkLayout("systems-sap-logon")
	u.pickOption("qas")
	u.waitForText("Check that it is your system", "Your browser opens SAP's sign-in page.")
	if address, name := u.findEntry("Address").Text,
		u.findEntry("Name").Text; address != "https://qas.example:44300" || name != "QAS" {
		t.Errorf("the form has the address %q and the name %q", address, name)
	}
}
