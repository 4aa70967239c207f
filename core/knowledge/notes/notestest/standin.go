// Package notestest is a stand-in for SAP's hosts, for tests.
//
// Its hosts have names under .test, which no resolver knows. They are reached through its proxy on
// loopback, which serves no other name. Every host asks for a client certificate, and a test fails
// if a certificate, cookie or token reaches a host that it does not belong to.
package notestest

import (
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"syrup/core/knowledge/notes"
	"syrup/core/secrets/secretstest"
	"syrup/core/settings"
)

// The hosts.
const (
	Portal    = "me.sap.test"
	Identity  = "accounts.sap.test"
	Broker    = "forme.authentication.broker.test"
	Search    = "search.coveo.test"
	Files     = "userapps.sap.test"
	Documents = "documents.sap.test"
	Company   = "login.company.test"
)

var hosts = []string{Portal, Identity, Broker, Search, Files, Documents, Company}

// Challenge is what the identity host wants of someone it does not know yet.
type Challenge int

// Where a challenge needs a person, a script plays one, but only in a visible browser.
const (
	// Certificate demands the Passport in the handshake, and nothing more.
	Certificate Challenge = iota
	// Script demands the Passport, and then shows a page that only a browser gets past.
	Script
	// SecondFactor demands the Passport and a code.
	SecondFactor
	// CompanySignOn sends the user to the Company host for a password.
	CompanySignOn
	// Loop redirects for ever.
	Loop
)

// Options say how the stand-in behaves.
type Options struct {
	Challenge Challenge
	// BrowserOnly gives data calls the anonymous page unless a browser makes them.
	BrowserOnly bool
	// Grace is how many such calls are answered after each sign-in all the same.
	Grace int32
	// Rotate replaces the portal's cookie at each data call.
	Rotate bool
	// BeforeSignIn runs while the identity host has a request to answer.
	BeforeSignIn func()
}

// Request is one that a host received.
type Request struct {
	Host, Path, Query, Body string
	Header                  http.Header
	Certificate             bool
}

// InBrowser reports whether a browser made the request.
func (r Request) InBrowser() bool { return strings.Contains(r.Header.Get("User-Agent"), "Chrome") }

// SAP is the stand-in.
type SAP struct {
	// Proxy is the only way to the hosts.
	Proxy string
	// Passport is a PFX file that the identity host accepts. It opens with Passphrase.
	Passport string

	t         testing.TB
	options   Options
	authority *authority
	routes    *http.ServeMux

	graceLeft atomic.Int32

	mu       sync.Mutex
	requests []Request
	// valid holds the cookies and tokens in force. Each starts with the name of the host that it is for.
	valid     map[string]bool
	signIns   int
	overrides map[string]http.HandlerFunc
}

// Start puts a stand-in in SAP's place until the test ends, and gives the process an empty keychain in memory.
// The test must not be parallel.
func Start(t testing.TB, options Options) *SAP {
	t.Helper()
	secretstest.MockKeychain()
	s := &SAP{
		t:         t,
		options:   options,
		authority: newAuthority(t),
		routes:    http.NewServeMux(),
		valid:     map[string]bool{},
		overrides: map[string]http.HandlerFunc{},
	}
	s.routeSignIn()
	s.routeData()

	certificate := s.authority.server(hosts)
	server := httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		config := &tls.Config{
			Certificates: []tls.Certificate{certificate},
			ClientAuth:   tls.RequestClientCert,
			ClientCAs:    s.authority.pool,
		}
		if hello.ServerName == Identity && options.Challenge != CompanySignOn {
			config.ClientAuth = tls.RequireAndVerifyClientCert
		}
		return config, nil
	}}
	server.StartTLS()
	t.Cleanup(server.Close)
	proxy := httptest.NewServer(tunnelTo(server.Listener.Addr().String()))
	t.Cleanup(proxy.Close)

	s.Proxy = proxy.URL
	s.Passport = s.WritePassport(nil, time.Now().AddDate(1, 0, 0))
	replaced := notes.SAP
	t.Cleanup(func() { notes.SAP = replaced })
	notes.SAP = &notes.Site{
		Portal: "https://" + Portal, Identity: "https://" + Identity, Search: "https://" + Search,
		Domain: "sap.test", Brokers: []string{"broker.test"},
		Roots: s.authority.pool,
		BrowserFlags: map[string]string{
			"ignore-certificate-errors-spki-list": publicKeyHash(certificate),
			"host-resolver-rules":                 "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		},
	}
	return s
}

// Home returns a new home whose settings name the proxy.
func (s *SAP) Home() settings.Home {
	home := settings.NewHome(s.t.TempDir())
	err := settings.NewStore(home).Update(func(saved *settings.Settings) error {
		saved.Proxy = s.Proxy
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return home
}

func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || !slices.Contains(hosts, strings.TrimSuffix(r.Host, ":443")) {
			http.Error(w, "unknown host", http.StatusForbidden)
			return
		}
		server, err := net.Dial("tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

func (s *SAP) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	request := Request{r.Host, r.URL.Path, r.URL.RawQuery, string(body), r.Header, len(r.TLS.PeerCertificates) > 0}
	s.checkForLeaks(request, r.Cookies())

	s.mu.Lock()
	s.requests = append(s.requests, request)
	override := s.overrides[r.Host+r.URL.Path]
	s.mu.Unlock()
	if override != nil {
		override(w, r)
		return
	}
	s.routes.ServeHTTP(w, r)
}

func (s *SAP) checkForLeaks(request Request, cookies []*http.Cookie) {
	if request.Certificate && request.Host != Identity {
		s.t.Errorf("The Passport reached %s.", request.Host)
	}
	if token := request.Header.Get("Authorization"); token != "" && request.Host != Search {
		s.t.Errorf("The token %q reached %s.", token, request.Host)
	}
	for _, cookie := range cookies {
		owner, _, issued := strings.Cut(cookie.Value, secretMark)
		if !issued {
			owner = Portal // The anonymous page's script set it.
		}
		if !strings.HasSuffix("."+request.Host, "."+owner) {
			s.t.Errorf("The cookie %s of %s reached %s.", cookie.Name, owner, request.Host)
		}
	}
}

// secretMark is in every cookie, code and token that the stand-in issues.
const secretMark = "-secret-"

// HoldsSecret reports whether text has a cookie, code or token in it.
func HoldsSecret(text string) bool { return strings.Contains(text, secretMark) }

func (s *SAP) issue(owner string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	secret := owner + secretMark + rand.Text()
	s.valid[secret] = true
	return secret
}

func (s *SAP) accepts(owner, secret string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.valid[secret] && strings.HasPrefix(secret, owner+secretMark)
}

// Revoke ends the sessions and tokens of those hosts.
func (s *SAP) Revoke(owners ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for secret := range s.valid {
		if owner, _, _ := strings.Cut(secret, secretMark); slices.Contains(owners, owner) {
			delete(s.valid, secret)
		}
	}
}

// Override hands the requests for a host and path to handler. With nil they go to the stand-in again.
func (s *SAP) Override(hostAndPath string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.overrides[hostAndPath] = handler
}

// SignIns counts the sessions that the portal has begun.
func (s *SAP) SignIns() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.signIns
}

// TakeRequests returns the requests since it was last called.
func (s *SAP) TakeRequests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}
