package notes_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"syrup/core/files"
	"syrup/core/knowledge/notes"
	"syrup/core/knowledge/notes/notestest"
	"syrup/core/meter"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/tokens"
)

// start runs a stand-in, and returns the configuration of a user who has set its Passport up.
func start(t testing.TB, options notestest.Options) (*notestest.SAP, notes.Config) {
	t.Helper()
	sap := notestest.Start(t, options)
	return sap, setUp(t, sap, sap.Passport, notestest.Passphrase)
}

func setUp(t testing.TB, sap *notestest.SAP, passport, passphrase string) notes.Config {
	t.Helper()
	home := sap.Home()
	store := settings.NewStore(home)
	check(t, notes.SetUp(home, store, passport, passphrase))
	saved, err := store.Load()
	check(t, err)
	config, err := notes.Configure(notes.SAP, home, saved, settings.Environment{})
	check(t, err)
	return config
}

// open stands for one core: accounts share only files and the keychain.
func open(t testing.TB, config notes.Config) *notes.Account {
	t.Helper()
	account, err := notes.Open(config)
	check(t, err)
	t.Cleanup(account.Close)
	return account
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var lastNumber atomic.Int64

// readNew reads a note that was not read before, so SAP must be asked.
func readNew(ctx context.Context, account *notes.Account) error {
	number := fmt.Sprint(1000000 + lastNumber.Add(1))
	document, err := account.Library().Fetch(ctx, number)
	if err == nil &&
		(document.Title != "SAP Note "+number+": Posting stops" || !strings.HasSuffix(document.Text, "Start it.")) {
		return fmt.Errorf("note %s is %+v", number, document)
	}
	return err
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, expected one with %q", parts)
	}
	expectText(t, err.Error(), parts...)
	if notestest.HoldsSecret(err.Error()) || tokens.Count(err.Error()) > 120 {
		t.Errorf("the error is too long or holds a secret: %v", err)
	}
}

// expectText checks that text has the parts, in that order.
func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func expectSignIns(t *testing.T, sap *notestest.SAP, expected int) {
	t.Helper()
	if got := sap.SignIns(); got != expected {
		t.Fatalf("%d sign-ins, expected %d", got, expected)
	}
}

func TestPassportSignsInWithNoBrowser(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	ctx, metered := meter.Start(t.Context(), nil)
	check(t, readNew(ctx, open(t, config)))

	requests := sap.TakeRequests()
	if slices.ContainsFunc(requests, notestest.Request.InBrowser) ||
		!slices.ContainsFunc(requests, func(r notestest.Request) bool { return r.Certificate }) {
		t.Errorf("requests: %+v", requests)
	}
	if logged := fmt.Sprint(
		metered.Requests(),
		metered.Plain(),
	); strings.Contains(logged, "SAML") ||
		strings.Contains(logged, "code=") ||
		!strings.Contains(logged, "/login/callback") {
		t.Errorf("the log has %s", logged)
	}
}

func TestSavedSessionReadsANoteInOneRequest(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	check(t, open(t, config).SignIn(t.Context()))
	sap.TakeRequests()

	core := open(t, config)
	for _, id := range []string{"2744792", "note:2744792#validity"} {
		_, err := core.Library().Fetch(t.Context(), id)
		check(t, err)
	}
	if requests := sap.TakeRequests(); len(requests) != 1 || requests[0].InBrowser() {
		t.Errorf("requests: %+v", requests)
	}
	path := notes.SessionPath(config.Home)
	content, err := os.ReadFile(path)
	check(t, err)
	info, err := os.Stat(path)
	check(t, err)
	if notestest.HoldsSecret(string(content)) || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the session file has mode %v and holds %q", info.Mode(), content)
	}
}

func TestExpiryCausesOneSignInForAllCallsAndCores(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	var cores []*notes.Account
	for range 8 {
		cores = append(cores, open(t, config))
	}
	for round := 1; round <= 3; round++ {
		var calls sync.WaitGroup
		for i := range 24 {
			calls.Go(func() {
				if err := readNew(t.Context(), cores[i%len(cores)]); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
		expectSignIns(t, sap, round)
		sap.Revoke(notestest.Portal, notestest.Identity)
	}
}

func TestSignInOutlastsTheCallThatStartedIt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	left := make(chan struct{})
	sap, config := start(t, notestest.Options{BeforeSignIn: func() { cancel(); <-left }})
	core := open(t, config)
	err := readNew(ctx, core)
	close(left)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the cancelled call gave %v", err)
	}
	check(t, readNew(t.Context(), core))
	if shown := slices.DeleteFunc(sap.TakeRequests(), func(r notestest.Request) bool { return !r.Certificate }); len(
		shown,
	) != 1 {
		t.Errorf("the Passport was shown %d times", len(shown))
	}
}

func TestDamagedSessionFileMeansAFreshSignIn(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	check(t, readNew(t.Context(), open(t, config)))
	path := notes.SessionPath(config.Home)
	for i, length := range []int{0, 1, 200} {
		check(t, os.Truncate(path, int64(length)))
		check(t, readNew(t.Context(), open(t, config)))
		expectSignIns(t, sap, i+2)
	}
}

func TestNewerSessionIsKept(t *testing.T) {
	sap, config := start(t, notestest.Options{Rotate: true})
	path := notes.SessionPath(config.Home)
	newerContent, err := secrets.Open(config.Home).Seal([]byte(`{"version":2,"cookies":{}}`))
	check(t, err)
	for i, newer := range []string{string(newerContent), "syrup2:sealed in another way"} {
		check(t, files.Write(path, []byte(newer)))
		core := open(t, config)
		check(t, readNew(t.Context(), core))
		check(t, readNew(t.Context(), core))
		expectSignIns(t, sap, 2*i+1)
		if err := core.SignIn(t.Context()); !errors.Is(err, files.ErrNewerFormat) {
			t.Errorf("signing in gave %v", err)
		}
		if kept, err := os.ReadFile(path); string(kept) != newer {
			t.Errorf("the file became %q, %v", kept, err)
		}
	}
}

func TestOldSessionIsErased(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	check(t, readNew(t.Context(), open(t, config)))
	strict := config
	strict.MaxAge = time.Nanosecond
	if open(t, strict).Status().SignedIn {
		t.Error("a session past its age counts")
	}
	check(t, readNew(t.Context(), open(t, config)))
	expectSignIns(t, sap, 2)
}

func TestRenewalDoesNotLengthenTheSession(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	core := open(t, config)
	check(t, readNew(t.Context(), core))
	until := core.Status().Until
	sap.Revoke(notestest.Portal)
	check(t, readNew(t.Context(), core))
	if renewed := core.Status().Until; !renewed.Equal(until) {
		t.Errorf("it ended at %v and now ends at %v", until, renewed)
	}
}

func TestRotatedCookiesReachOtherCores(t *testing.T) {
	sap, config := start(t, notestest.Options{Rotate: true})
	cores := []*notes.Account{open(t, config), open(t, config)}
	for i := range 6 {
		check(t, readNew(t.Context(), cores[i%2]))
	}
	expectSignIns(t, sap, 1)
}

func TestSignOutReachesOtherCores(t *testing.T) {
	_, config := start(t, notestest.Options{})
	core := open(t, config)
	check(t, readNew(t.Context(), core))
	check(t, open(t, config).SignOut())
	if core.Status().SignedIn {
		t.Error("still signed in")
	}
}

func TestAnotherPassportGetsItsOwnSession(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	t.Setenv("PFX_PATH", sap.WritePassport(nil, time.Now().AddDate(1, 0, 0)))
	t.Setenv("PFX_PASSPHRASE", notestest.Passphrase)
	other, err := notes.Configure(notes.SAP, config.Home, settings.Settings{Proxy: sap.Proxy}, settings.Environment{})
	check(t, err)
	cores := []*notes.Account{open(t, config), open(t, other)}
	for i := range 4 {
		check(t, readNew(t.Context(), cores[i%2]))
	}
	expectSignIns(t, sap, 2)
}

func TestSessionStaysInMemoryWithNoKeychain(t *testing.T) {
	sap := notestest.Start(t, notestest.Options{})
	keyring.MockInitWithError(errors.New("no keychain"))
	t.Setenv("PFX_PATH", `"`+sap.Passport+`"`)
	t.Setenv("PFX_PASSPHRASE", notestest.Passphrase)
	config, err := notes.Configure(notes.SAP, sap.Home(), settings.Settings{Proxy: sap.Proxy}, settings.Environment{})
	check(t, err)

	core := open(t, config)
	check(t, readNew(t.Context(), core))
	check(t, readNew(t.Context(), core))
	expectSignIns(t, sap, 1)
	if _, err := os.Stat(notes.SessionPath(config.Home)); err == nil {
		t.Error("the session was written")
	}
	expectError(t, core.SignIn(t.Context()), "cannot be saved")
}

func TestPassingFaultsAreRetriedAndKeepTheSession(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	failOnce := func(address string, handler http.HandlerFunc) {
		sap.Override(address, func(w http.ResponseWriter, r *http.Request) {
			sap.Override(address, nil)
			handler(w, r)
		})
	}
	core := open(t, config)
	failOnce(notestest.Broker+"/login", notestest.Status(http.StatusBadGateway))
	failOnce(notestest.DetailAddress, notestest.Status(http.StatusTooManyRequests))
	check(t, readNew(t.Context(), core))
	failOnce(notestest.DetailAddress, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "5000")
		fmt.Fprint(w, `{"Response":`)
	})
	check(t, readNew(t.Context(), core))

	sap.TakeRequests()
	sap.Override(notestest.SearchAddress, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	_, err := core.Library().Search(t.Context(), "posting", 5)
	expectError(t, err, "busy or down (HTTP 503)")
	if requests := sap.TakeRequests(); len(requests) != 1 {
		t.Errorf("a long Retry-After was followed by %+v", requests)
	}
	expectSignIns(t, sap, 1)
}

func TestMissingAuthorizationIsNotExpiry(t *testing.T) {
	sap, config := start(t, notestest.Options{})
	sap.Override(notestest.DetailAddress, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("q") == "7" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, "{}")
	})
	_, err := open(t, config).Library().Fetch(t.Context(), "7")
	expectError(t, err, "HTTP 403", "authorization")
	expectSignIns(t, sap, 1)
}

func TestSignInThatCannotWorkSaysWhy(t *testing.T) {
	t.Run("second factor", func(t *testing.T) {
		sap, config := start(t, notestest.Options{Challenge: notestest.SecondFactor})
		core := open(t, config)
		expectError(t, readNew(t.Context(), core), "asks for a second factor", "notes sign-in")
		if slices.ContainsFunc(sap.TakeRequests(), notestest.Request.InBrowser) || core.Status().SignedIn {
			t.Error("a browser was started, or a session saved")
		}
	})
	t.Run("no Passport", func(t *testing.T) {
		sap := notestest.Start(t, notestest.Options{})
		expectError(t, readNew(t.Context(), open(t, setUp(t, sap, "", ""))), "not signed in", "notes sign-in")
		if requests := sap.TakeRequests(); requests != nil {
			t.Errorf("requests: %+v", requests)
		}
	})
	t.Run("Passport of another authority", func(t *testing.T) {
		foreign, sap := notestest.Start(t, notestest.Options{}), notestest.Start(t, notestest.Options{})
		expectError(t, readNew(t.Context(), open(t, setUp(t, sap, foreign.Passport, notestest.Passphrase))),
			notestest.Identity, "refused", "revoked")
	})
	t.Run("server of another authority", func(t *testing.T) {
		_, foreign := start(t, notestest.Options{})
		sap, config := start(t, notestest.Options{})
		config.Site = foreign.Site
		expectError(t, readNew(t.Context(), open(t, config)), "does not trust", notestest.Portal)
		if requests := sap.TakeRequests(); requests != nil {
			t.Errorf("requests: %+v", requests)
		}
	})
}

func TestWalkIsBoundedAndStaysOnSAPsHosts(t *testing.T) {
	for challenge, expected := range map[notestest.Challenge]string{
		notestest.Loop:          "not over after 25 pages",
		notestest.CompanySignOn: "leads to https://" + notestest.Company,
	} {
		sap, config := start(t, notestest.Options{Challenge: challenge})
		stages := open(t, config).Diagnose(t.Context())
		expectText(t, stages[len(stages)-1].Detail, "Needs a browser", expected)
		requests := sap.TakeRequests()
		if len(requests) > 25 ||
			slices.ContainsFunc(requests, func(r notestest.Request) bool { return r.Host == notestest.Company }) {
			t.Errorf("requests: %+v", requests)
		}
	}
}

func BenchmarkNoteWithSavedSession(b *testing.B) {
	_, config := start(b, notestest.Options{})
	core := open(b, config)
	check(b, core.SignIn(b.Context()))
	for b.Loop() {
		check(b, readNew(b.Context(), core))
	}
}
