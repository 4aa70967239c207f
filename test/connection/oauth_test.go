package connection

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"

	"syrup/core/gateway"
)

const (
	clientID     = "sb-1a2b!b42|abap!b7"
	clientSecret = "0f3c$Zx_9Q="
)

// authorizationServer checks PKCE, and honours each refresh token once.
type authorizationServer struct {
	url             string
	issued, refused atomic.Int32

	mu                                 sync.Mutex
	lifetime                           int
	challenge, redirect, code, refresh string
	valid                              map[string]bool
	noRefresh                          bool
	// all holds each token and code ever issued.
	all []string
}

func newAuthorizationServer(t testing.TB) *authorizationServer {
	s := &authorizationServer{lifetime: 3600, valid: map[string]bool{}}
	s.url = startServer(t, nil, s.serve)
	return s
}

func (s *authorizationServer) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.URL.Path == "/oauth/authorize" && r.FormValue("code_challenge_method") == "S256" {
		s.challenge, s.redirect, s.code = r.FormValue("code_challenge"), r.FormValue("redirect_uri"), rand.Text()
		s.all = append(s.all, s.code)
		http.Redirect(
			w,
			r,
			s.redirect+"?"+url.Values{"code": {s.code}, "state": {r.FormValue("state")}}.Encode(),
			http.StatusFound,
		)
		return
	}
	id, secret, _ := r.BasicAuth()
	granted := map[string]bool{
		"client_credentials": true,
		"refresh_token":      r.FormValue("refresh_token") == s.refresh,
		"authorization_code": r.FormValue("code") == s.code && r.FormValue("redirect_uri") == s.redirect && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == s.challenge,
	}[r.FormValue("grant_type")]
	w.Header().Set("Content-Type", "application/json")
	if id != clientID || secret != clientSecret || !granted {
		s.refused.Add(1)
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error":"invalid_grant","error_description":%q}`, "not valid: "+secret)
		return
	}
	s.issued.Add(1)
	// As large as a real JWT, and so too large for a keychain.
	access := strings.Repeat(rand.Text(), 150)
	s.valid[access], s.refresh = true, rand.Text()
	s.all = append(s.all, access[:26], s.refresh)
	if s.noRefresh {
		s.refresh = ""
	}
	fmt.Fprintf(
		w,
		`{"access_token":%q,"refresh_token":%q,"token_type":"bearer","expires_in":%d}`,
		access,
		s.refresh,
		s.lifetime,
	)
}

func (s *authorizationServer) change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// protect starts a server that demands a valid token.
func (s *authorizationServer) protect(t testing.TB, next http.HandlerFunc) string {
	return startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
		var valid bool
		s.change(func() { valid = s.valid[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")] })
		if valid {
			next(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

func (s *authorizationServer) serviceKey(t testing.TB, address, systemID string) string {
	return writeFile(
		t,
		"key.json",
		fmt.Appendf(
			nil,
			`{"url":%q,"systemid":%q,"uaa":{"url":%q,"clientid":%q,"clientsecret":%q}}`,
			address,
			systemID,
			s.url,
			clientID,
			clientSecret,
		),
	)
}

func browse(t testing.TB, address string) string {
	response, err := http.Get(address)
	must(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	must(t, err)
	return string(page)
}

func signIn(t *testing.T, system *gateway.System) {
	must(
		t,
		system.SignIn(t.Context(), func(address string) { assertContains(t, browse(t, address), "You are signed in") }),
	)
}

func TestClientCredentials(t *testing.T) {
	server, syrup := newAuthorizationServer(t), install(t)
	syrup.run("", "system", "import", server.serviceKey(t, server.protect(t, answerNoRows), ""), "dev")
	system := syrup.open()
	assertCount(t, "reads", readConcurrently(8, system), 8)
	assertCount(t, "tokens", &server.issued, 1)

	server.change(func() { clear(server.valid); server.lifetime = 1 })
	must(t, readPartners(system))
	assertCount(t, "tokens after a revocation", &server.issued, 2)
	must(t, readPartners(system))
	assertCount(t, "tokens after an expiry", &server.issued, 3)

	syrup.run("mistyped\n", "system", "add", "dev")
	readConcurrently(6, system, syrup.open())
	assertErrorContains(t, readPartners(system), "invalid_grant", "client ID, secret")
	assertCount(t, "refused token requests", &server.refused, 1)

	if output, code := syrup.try("", "system", "add", "dev", "--token-url", server.url+"/other"); code == 0 {
		t.Errorf("the secret was kept for another token URL: %s", output)
	}
}

func TestSignInIsSharedAndRefreshedOnce(t *testing.T) {
	server, syrup := newAuthorizationServer(t), install(t)
	assertContains(
		t,
		syrup.run("", "system", "import", server.serviceKey(t, server.protect(t, answerNoRows), "TRL")),
		"system sign-in",
	)
	cores := []*gateway.System{syrup.open(), syrup.open(), syrup.open()}
	assertErrorContains(t, readPartners(cores[0]), "must sign in")

	server.change(func() { server.lifetime = 1 })
	signIn(t, syrup.open())
	server.change(func() { server.lifetime = 3600 })
	assertCount(t, "reads after the expiry", readConcurrently(4, cores...), 12)
	assertCount(t, "tokens", &server.issued, 2)

	server.change(func() { clear(server.valid) })
	assertCount(t, "reads after a revocation", readConcurrently(4, cores...), 12)
	assertCount(t, "tokens", &server.issued, 3)
	assertCount(t, "refused token requests", &server.refused, 0)

	server.change(func() { clear(server.valid); server.refresh = "ended" })
	assertErrorContains(t, readPartners(cores[0]), "sign in again")
	if !cores[1].Status().NeedsSignIn {
		t.Error("the status does not ask for a sign-in")
	}
	signIn(t, syrup.open())
	assertCount(t, "reads after a new sign-in", readConcurrently(1, cores...), 3)
}

func TestExpiredSignInWithoutARefreshTokenShowsInTheStatus(t *testing.T) {
	server, syrup := newAuthorizationServer(t), install(t)
	syrup.run("", "system", "import", server.serviceKey(t, server.protect(t, answerNoRows), "TRL"))
	server.change(func() { server.lifetime, server.noRefresh = 1, true })
	system := syrup.open()
	signIn(t, system)
	assertErrorContains(t, readPartners(system), "has expired", "sign in again")
	assertContains(t, syrup.run("", "system", "list"), "needs `system sign-in`")

	server.change(func() { server.lifetime = 3600 })
	signIn(t, syrup.open())
	must(t, readPartners(system))
}

func TestSignInTakesOnlyItsOwnAnswerAndClosesItsPort(t *testing.T) {
	server, syrup := newAuthorizationServer(t), install(t)
	syrup.run("", "system", "import", server.serviceKey(t, server.protect(t, answerNoRows), "TRL"))
	var redirect string
	err := syrup.open().SignIn(t.Context(), func(address string) {
		asked, err := url.Parse(address)
		must(t, err)
		redirect = asked.Query().Get("redirect_uri")
		assertContains(t, browse(t, redirect+"?code=stale&state=other"), "not the sign-in")
		browse(t, redirect+"?error=access_denied&state="+asked.Query().Get("state"))
	})
	assertErrorContains(t, err, "access_denied")
	assertCount(t, "codes redeemed", &server.refused, 0)
	if response, err := http.Get(redirect); err == nil {
		response.Body.Close()
		t.Error("the port is still open")
	}
}

func demandKey(t testing.TB, key string, next http.HandlerFunc) string {
	return startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("APIKey") != key || r.Header.Get("Authorization") != "" {
			http.Error(w, `{"fault":{"faultstring":"Invalid ApiKey"}}`, http.StatusUnauthorized)
			return
		}
		next(w, r)
	})
}

func TestAPIKey(t *testing.T) {
	address, syrup := demandKey(t, "the key", answerNoRows), install(t)
	system := syrup.add("another key", address, "--logon", "api-key")
	assertErrorContains(t, readPartners(system), "correct the API key")
	syrup.run("the key\r\n", "system", "add", "dev")
	must(t, readPartners(system))

	assertContains(
		t,
		syrup.run("the key\n", "system", "add", "--sandbox"),
		"Saved sandbox: https://sandbox.api.sap.com/s4hanacloud",
		"api-key",
	)
}
