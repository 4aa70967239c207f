package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"syrup/core/files"
	"syrup/core/problem"
	"syrup/core/settings"
)

const (
	signInTimeout = 5 * time.Minute
	signInAction  = "sign in, in the Syrup app or with `syrup-mcp system sign-in`"
)

var (
	errNotSignedIn      error = newLogonError(problem.SignInNeeded, "No one is signed in to this system.", signInAction)
	errSignInUnfinished       = errors.New("The sign-in was not finished.")
)

// SignIn lets a person sign in with a browser, and saves the tokens or the session for all cores.
// show is given the address to open. A loopback port is open until SignIn returns.
func (s *System) SignIn(ctx context.Context, show func(address string)) error {
	if !s.config.Logon.NeedsSignIn() {
		return fmt.Errorf("The system %q needs no sign-in: only the logons %s and %s do.",
			s.config.Name, settings.LogonBrowser, settings.LogonAuthorizationCode)
	}
	// A missing keychain is reported before the user has typed a password.
	if err := s.secrets.Check(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	if s.config.Logon == settings.LogonBrowser {
		return s.signInWithTicket(ctx, show)
	}
	return s.signInWithOAuth(ctx, show)
}

// lockSignIn serialises the changes of the saved tokens or cookies across all cores.
func (s *System) lockSignIn(ctx context.Context) (unlock func(), err error) {
	return files.Lock(ctx, s.guard.store.path+".tokens")
}

// redirectListener is the loopback port to which the browser returns.
type redirectListener struct {
	net.Listener
	// redirectURL is the address of the port.
	redirectURL string
	// state is the random value that the browser's request must carry.
	state string
}

// listenForRedirect listens on the port of registeredURL, or on a free one at path if that is empty.
func listenForRedirect(registeredURL, path string) (*redirectListener, error) {
	address, err := url.Parse(cmp.Or(registeredURL, "http://localhost:0"))
	if err != nil {
		return nil, err
	}
	host := address.Hostname()
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, address.Port()))
	if err != nil {
		const message = "The redirect URL's port cannot be opened (%w). End the other sign-in or program that uses it."
		return nil, fmt.Errorf(message, err)
	}
	freeURL := fmt.Sprintf("http://localhost:%d%s", listener.Addr().(*net.TCPAddr).Port, path)
	return &redirectListener{Listener: listener, redirectURL: cmp.Or(registeredURL, freeURL), state: rand.Text()}, nil
}

// awaitRedirect calls openBrowser, passes the first request with the right state to redeem, and closes the port.
func (l *redirectListener) awaitRedirect(ctx context.Context, openBrowser func(), redeem func(url.Values) error) error {
	var redeemOnce sync.Once
	var redeemErr error
	done := make(chan struct{})
	handler := func(w http.ResponseWriter, r *http.Request) {
		// A server may append its parameter with a second question mark.
		parameters, _ := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, "?", "&"))
		w.Header().Set("Cache-Control", "no-store")
		if subtle.ConstantTimeCompare([]byte(parameters.Get("state")), []byte(l.state)) != 1 {
			http.Error(w, "This is not the sign-in that Syrup is waiting for.", http.StatusBadRequest)
			return
		}
		redeemOnce.Do(func() {
			redeemErr = redeem(parameters)
			close(done)
		})
		if redeemErr != nil {
			http.Error(w, redeemErr.Error(), http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You are signed in to Syrup. You can close this page.")
	}
	server := &http.Server{ReadHeaderTimeout: tokenTimeout, Handler: http.HandlerFunc(handler)}
	go func() { _ = server.Serve(l) }()
	defer func() {
		// The page gets a second to arrive; browsers also hold spare connections open.
		closing, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = server.Shutdown(closing)
		_ = server.Close()
	}()

	openBrowser()
	select {
	case <-done:
		return redeemErr
	case <-ctx.Done():
		return errSignInUnfinished
	}
}
