package notes

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net/http"
	"sync"

	"golang.org/x/sync/singleflight"

	"syrup/core/meter"
	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

// probeNote is read to verify a session. Any answer in JSON will do, even that it does not exist.
const probeNote = "2744792"

// Account is the user's access to SAP for Me. It is safe for concurrent use.
type Account struct {
	config Config
	site   *Site
	// proxy has its password.
	proxy string
	// network has no client certificate.
	network  http.RoundTripper
	library  *Library
	sessions sessionStore
	browsers browserCache
	coveo    coveoAccess

	signIns singleflight.Group
	// life ends at Close, which then waits for running.
	life    context.Context
	end     context.CancelFunc
	running sync.Mutex
}

// Open makes no request.
func Open(config Config) (*Account, error) {
	keychain := secrets.Open(config.Home)
	proxy, err := keychain.ProxyURL(config.Proxy)
	if err != nil {
		return nil, err
	}
	client, err := web.NewClient(web.Options{Proxy: proxy, TLS: &tls.Config{RootCAs: config.Site.Roots}})
	if err != nil {
		return nil, err
	}
	a := &Account{
		config:   config,
		site:     config.Site,
		proxy:    proxy,
		network:  client.Transport,
		sessions: sessionStore{config: config, path: sessionPath(config.Home), secrets: keychain},
		browsers: browserCache{idle: browserIdleTimeout},
	}
	a.life, a.end = context.WithCancel(context.Background())
	a.library = &Library{portal: a.site.Portal, read: a.read, account: a}
	return a, nil
}

// Library returns SAP's notes.
func (a *Account) Library() *Library { return a.library }

// Close stops a sign-in under way and returns once no browser is left.
func (a *Account) Close() {
	a.end()
	a.running.Lock()
	defer a.running.Unlock()
	a.browsers.close()
}

// client follows no redirect by itself. Each hop is checked by whoever asks.
func (a *Account) client(cookies http.CookieJar, transport http.RoundTripper) *http.Client {
	if transport == nil {
		transport = a.network
	}
	return &http.Client{
		Transport:     transport,
		Jar:           cookies,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// passportTransport returns a transport that can show the Passport, or nil for a user who has none.
func (a *Account) passportTransport() (http.RoundTripper, error) {
	if a.config.PassportFile == "" {
		return nil, nil
	}
	identity, err := a.config.passport()
	if err != nil {
		return nil, err
	}
	client, err := web.NewClient(web.Options{Proxy: a.proxy, TLS: &tls.Config{
		RootCAs: a.site.Roots,
		// With Certificates, Go would hold the Passport back from a server that lists only the root of its chain.
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &identity, nil },
		// Some of SAP's servers ask for the certificate only after they have seen the path.
		Renegotiation: tls.RenegotiateFreelyAsClient,
	}})
	if err != nil {
		return nil, err
	}
	return passportRouter{a.site.Identity, client.Transport, a.network}, nil
}

// passportRouter keeps the Passport to the connections of one origin.
type passportRouter struct {
	identity      string
	with, without http.RoundTripper
}

func (r passportRouter) RoundTrip(request *http.Request) (*http.Response, error) {
	if settings.Origin(request.URL) == r.identity {
		return r.with.RoundTrip(request)
	}
	return r.without.RoundTrip(request)
}

// signedOutError is an answer of the kind that an ended session gets.
type signedOutError struct{ statusError }

var errNeverAnswered = errors.New("SAP accepts the sign-in but then answers with its logon page, also in a browser. " +
	"The user can run `syrup-mcp doctor` and report it.")

// read returns the JSON at a path of the portal, signing in as needed.
func (a *Account) read(ctx context.Context, path string, header http.Header) ([]byte, error) {
	var err error
	current := a.sessions.load()
	renewed := current == nil
	if renewed {
		if current, err = a.signIn(ctx, signInNeed{}); err != nil {
			return nil, err
		}
	}
	// One try each with the saved session, a new one, and one inside a browser; and one for another core's cookies.
	for range 4 {
		body, err := a.readAs(ctx, current, path, header)
		answer, looksEnded := errors.AsType[signedOutError](err)
		if !looksEnded {
			return body, err
		}
		// A missing authorization looks the same, and a sign-in would not cure it.
		if err := a.verify(ctx, current); err == nil {
			return nil, answer.statusError
		} else if _, ended := errors.AsType[signedOutError](err); !ended {
			return nil, err
		}
		if renewed && current.InBrowser {
			break
		}
		next, err := a.signIn(ctx, signInNeed{ended: current, inBrowser: renewed || current.InBrowser})
		if err != nil {
			return nil, err
		}
		current, renewed = next, renewed || !next.Renewed.Equal(current.Renewed)
	}
	return nil, errNeverAnswered
}

func (a *Account) verify(ctx context.Context, s *session) error {
	_, err := a.readAs(meter.Aside(ctx), s, detailRequest(probeNote, english), nil)
	return err
}

func (a *Account) readAs(ctx context.Context, s *session, path string, header http.Header) ([]byte, error) {
	client := a.client(s.jar, nil)
	if s.InBrowser {
		client = a.client(nil, meter.Transport{Base: browserTransport{a, s}})
	}
	defer a.sessions.keepCookies(s)
	return web.Retry(ctx, func() ([]byte, error) { return a.readJSON(ctx, client, path, header) })
}

func (a *Account) readJSON(ctx context.Context, client *http.Client, path string, header http.Header) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.site.Portal+path, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Accept", "application/json")
	got, err := exchange(client, request)
	if err != nil {
		return nil, err
	}
	answer := statusError{request.URL.Host, got.status}
	switch isPage := bytes.HasPrefix(bytes.TrimLeft(got.body, "\ufeff \t\r\n"), []byte("<")); {
	case got.status == http.StatusOK && !isPage:
		return got.body, nil
	case got.status < http.StatusBadRequest, got.status == http.StatusUnauthorized, got.status == http.StatusForbidden:
		return nil, signedOutError{answer}
	}
	return nil, answer
}
