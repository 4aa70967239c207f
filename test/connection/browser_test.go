package connection

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"syrup/core/gateway"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

const sessionCookie = "SAP_SESSIONID_DEV_100"

// ticketSystem takes no password: only a single-use reentrance ticket, and then its session cookie.
type ticketSystem struct {
	apiURL string
	// uiURL is empty on premise.
	uiURL string
	// strayCount counts requests with a password or a used ticket, and those with a secret at the UI host.
	strayCount atomic.Int32

	mu       sync.Mutex
	tickets  map[string]bool
	sessions map[string]bool
	// isRenewing makes the next response replace the session cookie.
	isRenewing bool
	secrets    []string
}

func newTicketSystem(t testing.TB, isCloud bool, next http.HandlerFunc) *ticketSystem {
	s := &ticketSystem{tickets: map[string]bool{}, sessions: map[string]bool{}}
	if isCloud {
		s.uiURL = strings.Replace(startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("MYSAPSSO2")+r.Header.Get("Cookie") != "" {
				s.strayCount.Add(1)
			}
			if r.URL.Path == "/sap/bc/sec/reentrance" && r.FormValue("scenario") == "FTO1" {
				s.issueTicket(w, r)
			}
		}), "127.0.0.1", "localhost", 1)
	}
	s.apiURL = startServer(t, nil, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/sap/public/bc/icf/virtualhost" && isCloud:
			fmt.Fprintf(w, `{"relatedUrls":{"API":%q,"UI":%q}}`, s.apiURL, s.uiURL+"/ui")
		case r.URL.Path == "/sap/bc/adt/core/http/reentranceticket" && !isCloud && r.FormValue("sap-client") == "100":
			s.issueTicket(w, r)
		case strings.HasPrefix(r.URL.Path, "/sap/public/"):
			http.NotFound(w, r)
		case s.checkLogon(w, r):
			next(w, r)
		default:
			fmt.Fprint(w, `<html><form action="https://idp.invalid"><input name="SAMLRequest"></form></html>`)
		}
	})
	return s
}

func (s *ticketSystem) issueTicket(w http.ResponseWriter, r *http.Request) {
	ticket := rand.Text() + "+/=="
	s.change(func() { s.tickets[ticket], s.secrets = true, append(s.secrets, ticket) })
	target := r.FormValue("redirect-url") + "&reentrance-ticket=" + url.QueryEscape(ticket)
	http.Redirect(w, r, target, http.StatusTemporaryRedirect)
}

func (s *ticketSystem) checkLogon(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	ticket := r.Header.Get("MYSAPSSO2")
	if r.Header.Get("Authorization") != "" || ticket != "" && !s.tickets[ticket] {
		s.strayCount.Add(1)
		return false
	}
	delete(s.tickets, ticket)
	cookie, err := r.Cookie(sessionCookie)
	hasSession := err == nil && s.sessions[cookie.Value]
	if hasSession && s.isRenewing {
		delete(s.sessions, cookie.Value)
	} else if ticket == "" || r.Header.Get("x-sap-security-session") != "create" {
		return hasSession
	}
	value := rand.Text() + "%3d"
	s.sessions[value], s.secrets, s.isRenewing = true, append(s.secrets, value), false
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: value, Path: "/", HttpOnly: true})
	return true
}

func (s *ticketSystem) change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func TestBrowserSessionIsSharedUntilItEnds(t *testing.T) {
	for name, isCloud := range map[string]bool{"cloud": true, "on premise": false} {
		t.Run(name, func(t *testing.T) {
			var refusalCount atomic.Int32
			sap, syrup := newTicketSystem(t, isCloud, refuseService("sales_order", &refusalCount, answerNoRows)), install(t)
			cores := []*gateway.System{syrup.add("", sap.apiURL, "--logon", "browser"), syrup.open()}
			assertKind(t, readPartners(cores[0]), problem.SignInNeeded)

			signIn(t, syrup.open())
			assertCount(t, "reads", readConcurrently(4, cores...), 8)
			assertKind(t, readPath(cores[0], orders), problem.ServiceRefused)
			sap.change(func() { sap.isRenewing = true })
			must(t, readPartners(cores[0]))
			must(t, readPartners(cores[1]))

			for range 3 {
				sap.change(func() { clear(sap.sessions) })
				assertErrorContains(t, readPartners(cores[0]), "has ended", "system sign-in")
				if status := cores[1].Status(); !status.NeedsSignIn || status.Refusal != nil {
					t.Errorf("status after the session's end: %+v", status)
				}
				assertFailedStage(t, diagnose(t, cores[1]), report.StageLogon, "Please sign in")
				signIn(t, syrup.open())
				assertCount(t, "reads after a new sign-in", readConcurrently(1, cores...), 2)
			}
			assertCount(t, "stray secrets", &sap.strayCount, 0)
		})
	}
}

func TestTicketGoesOnlyToTheSavedAddress(t *testing.T) {
	var strayCount atomic.Int32
	other := startServer(t, nil, func(http.ResponseWriter, *http.Request) { strayCount.Add(1) })
	for expected, relatedURLs := range map[string]string{
		"save it as the address": fmt.Sprintf(`{"API":%q,"UI":%q}`, other, other),
		"does not use HTTPS":     `{"API":"https://sap.invalid","UI":"http://sap.invalid"}`,
	} {
		address := startServer(t, nil, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"relatedUrls":%s}`, relatedURLs)
		})
		err := install(t).add("", address, "--logon", "browser").SignIn(t.Context(), func(address string) {
			t.Errorf("the browser was sent to %s", address)
		})
		assertErrorContains(t, err, expected)
	}
	assertCount(t, "requests to the other host", &strayCount, 0)
}

func TestTicketWithoutTheStateIsNotRedeemed(t *testing.T) {
	sap := newTicketSystem(t, false, answerNoRows)
	must(t, install(t).add("", sap.apiURL, "--logon", "browser").SignIn(t.Context(), func(address string) {
		opened, err := url.Parse(address)
		must(t, err)
		redirect, _, _ := strings.Cut(opened.Query().Get("redirect-url"), "?")
		assertContains(t, browse(t, redirect+"?reentrance-ticket=stale"), "not the sign-in")
		assertContains(t, browse(t, address), "You are signed in")
	}))
	assertCount(t, "stray tickets", &sap.strayCount, 0)
}

func TestBrowserSignInWritesNoTicketOrCookie(t *testing.T) {
	sap := newTicketSystem(t, true, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "ECHO") {
			http.Error(w, r.Header.Get("Cookie"), http.StatusBadRequest)
			return
		}
		demoGateway().ServeHTTP(w, r)
	})
	core := harness.New(t, harness.BusVariable+"="+harness.Keychain(t), "LOG_LEVEL=debug")
	transcript := core.MustRun("system", "add", "dev", "--host", sap.apiURL, "--logon", "browser")
	assertContains(t, transcript, "system sign-in")

	signingIn := core.Command("system", "sign-in", "--no-browser")
	stderr, err := signingIn.StderrPipe()
	must(t, err)
	must(t, signingIn.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		transcript += lines.Text()
		if address, isPrompt := strings.CutPrefix(lines.Text(), "Sign in at "); isPrompt {
			transcript += browse(t, address)
		}
	}
	must(t, signingIn.Wait())
	core.Serve().Answer("get-sales-orders", nil)
	for _, args := range [][]string{
		{"doctor"}, {"call", "get-sap-data", "endpoint=/sap/opu/odata/sap/ECHO/Set"}, {"log", "--format", "json"},
	} {
		output := core.Run(args...)
		transcript += output.Stdout + output.Stderr
	}
	assertContains(t, transcript, "Syrup is ready.", sessionCookie+"=***")
	assertNoSecrets(t, core.Home, transcript, sap.secrets...)
}
