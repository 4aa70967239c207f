package connection

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"syrup/core/settings"
	"syrup/test/internal/harness"
	"syrup/test/internal/intranet"
)

func TestKerberosLogonWithATicketOfAnMITKDC(t *testing.T) {
	realm := intranet.StartRealm(t)
	var sessions sync.Map
	address := startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if _, hasSession := sessions.Load(r.Header.Get("Cookie")); !hasSession {
			if !realm.AcceptToken(r.Header.Get("Authorization")) {
				w.Header().Set("WWW-Authenticate", "Negotiate")
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			cookie := fmt.Sprint(sessionCookie, "=session", len(realm.ListTokens()))
			sessions.Store(cookie, true)
			w.Header().Set("Set-Cookie", cookie+"; Path=/")
		}
		demoGateway().ServeHTTP(w, r)
	})
	core := harness.New(t, append(realm.Env, "LOG_LEVEL=debug")...)
	core.MustRun(
		"system",
		"add",
		"dev",
		"--host",
		strings.Replace(address, "127.0.0.1", "localhost", 1),
		"--logon",
		"kerberos",
	)
	assertContains(t, core.Run("call", "get-sales-orders").Stderr, "no Kerberos ticket", "kinit")

	realm.SignIn()
	running := core.Serve()
	running.Answer("get-sales-orders", nil)
	running.Answer("get-purchase-orders", nil)
	if count := len(realm.ListTokens()); count != 1 {
		t.Errorf("%d tokens for one session, expected 1", count)
	}
	sessions.Clear()
	running.Answer("get-business-partners", nil)
	doctor := core.Run("doctor")
	assertContains(t, doctor.Stdout, "ok    Logon", "will not pass on KRB5CCNAME, KRB5_CONFIG")
	assertNoSecrets(t, core.Home, doctor.Stdout+doctor.Stderr, realm.ListTokens()...)

	core.MustRun("system", "add", "dev", "--host", address)
	assertContains(t, core.Run("call", "get-sales-orders").Stderr, "no ticket for HTTP/127.0.0.1", "PRINCIPAL_UNKNOWN")
	must(t, os.Truncate(realm.CachePath, 40))
	assertContains(t, core.Run("call", "get-sales-orders").Stderr, "Kerberos ticket", "kinit")
}

func TestKerberosLogonAtAProxy(t *testing.T) {
	realm := intranet.StartRealm(t)
	identity := issueCertificate(t, nil, "sap", func(c *x509.Certificate) { c.DNSNames = []string{intranet.Host} })
	sap := startServer(t, identity.serverTLS(), func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "" {
			t.Error("the proxy's token reached SAP")
		}
		demoGateway().ServeHTTP(w, r)
	})
	for _, scheme := range []string{"https", "http"} {
		t.Run(scheme, func(t *testing.T) {
			proxy := startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
				switch {
				case !realm.AcceptToken(r.Header.Get("Proxy-Authorization")):
					w.Header()["Proxy-Authenticate"] = []string{"NTLM", "Negotiate"}
					w.WriteHeader(http.StatusProxyAuthRequired)
				case r.Method == http.MethodConnect:
					intranet.OpenTunnel(w, sap)
				default:
					demoGateway().ServeHTTP(w, r)
				}
			})
			core := harness.New(t, append(realm.Env, "SAP_PASS="+password)...)
			saveSystem(t, core, settings.System{
				URL: scheme + "://" + intranet.Host, User: user, AllowHTTP: true,
				CAFile: writeFile(t, "ca.pem", identity.pem()), Proxy: strings.Replace(proxy, "127.0.0.1", "localhost", 1),
			})
			realm.SignOut()
			for range 3 {
				assertContains(t, core.Run("call", "get-sales-orders").Stderr, "The proxy demands a logon.", "kinit")
			}
			realm.SignIn()
			core.MustRun("call", "get-sales-orders")
			assertContains(t, core.MustRun("doctor"), "through http://localhost:", "ok    Logon")
		})
	}
}
