// Package gateway reads from one SAP system: logon, TLS, guards, catalog and metadata cache.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"syrup/core/secrets"
	"syrup/core/settings"
	"syrup/core/web"
)

// maxRequests is how many requests one core has under way to one system.
const maxRequests = 4

// System is a connection to one SAP system. It is safe for concurrent use,
// and notices changed secrets and certificate files.
type System struct {
	home    settings.Home
	config  settings.System
	secrets *secrets.Store
	// password is SAP_PASS, which stands in for the keychain.
	password string
	// transport is nil for a system on the network.
	transport http.RoundTripper
	guard     *logonGuard
	slots     semaphore

	opening semaphore
	session atomic.Pointer[session]
}

// Request is one read.
type Request struct {
	// Path is escaped, and starts at /sap/. The system's prefix is added.
	Path string
	// Query is encoded. The system's client and language are added.
	Query string
	// Accept defaults to JSON.
	Accept string
	Header http.Header
}

// OpenOption changes what Open returns.
type OpenOption func(*System)

// WithTransport makes transport answer every request in process, with no logon, TLS or proxy.
func WithTransport(transport http.RoundTripper) OpenOption {
	return func(s *System) { s.transport = transport }
}

// Open touches neither the network, a file nor the keychain. system comes from Settings.Resolve.
func Open(home settings.Home, system settings.System, env settings.Environment, options ...OpenOption) *System {
	s := &System{
		home:    home,
		config:  system,
		secrets: secrets.Open(home),
		guard:   newLogonGuard(home, system),
		slots:   make(semaphore, maxRequests),
		opening: make(semaphore, 1),
	}
	if system.Method() == settings.LogonBasic {
		s.password = env.Get("SAP_PASS")
	}
	for _, option := range options {
		option(s)
	}
	return s
}

// Config returns what Open was given.
func (s *System) Config() settings.System { return s.config }

// InProcess reports whether the system was opened with WithTransport.
func (s *System) InProcess() bool { return s.transport != nil }

// Home returns what Open was given.
func (s *System) Home() settings.Home { return s.home }

// Get returns a response of status 200, 204 or 304, whose body must be closed to release its request slot.
// Anything else is an error: an *odata.Failure if SAP answered, with status 401 for every kind of refused logon,
// and 403 if only this service refuses it. A 429 or a reset before the response is retried.
func (s *System) Get(ctx context.Context, request Request) (*http.Response, error) {
	address, err := s.buildURL(request.Path, request.Query)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Accept": {cmp.Or(request.Accept, "application/json")}}
	for name, values := range request.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	if err := s.slots.acquire(ctx); err != nil {
		return nil, err
	}
	response, err := web.Retry(ctx, func() (*http.Response, error) { return s.followRedirects(ctx, address, header) })
	if err != nil {
		s.slots.release()
		return nil, err
	}
	response.Body = &slotBody{ReadCloser: response.Body, free: sync.OnceFunc(s.slots.release)}
	return response, nil
}

// buildURL builds a URL on the configured host and for the configured client, whatever path and query say.
func (s *System) buildURL(path, query string) (*url.URL, error) {
	address, err := url.Parse(s.config.URL + path)
	isUnescaped := func(r rune) bool { return r <= ' ' || r == '#' }
	isPathValid := err == nil && strings.HasPrefix(path, "/") && !strings.ContainsAny(path, "?#")
	if !isPathValid || strings.ContainsFunc(query, isUnescaped) {
		return nil, errors.New("The path or the query is not encoded as a URL needs. Give a path that starts with /sap/.")
	}
	address.RawQuery = s.completeQuery(query)
	return address, nil
}

// completeQuery replaces the client and the language by the configured ones.
func (s *System) completeQuery(given string) string {
	parameters := slices.DeleteFunc(strings.Split(given, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		name, _ = url.QueryUnescape(name)
		isLanguage := s.config.Language != "" && strings.EqualFold(name, "sap-language")
		return parameter == "" || strings.EqualFold(name, "sap-client") || isLanguage
	})
	if s.config.Client != "" {
		parameters = append(parameters, "sap-client="+url.QueryEscape(s.config.Client))
	}
	if s.config.Language != "" {
		parameters = append(parameters, "sap-language="+url.QueryEscape(s.config.Language))
	}
	return strings.Join(parameters, "&")
}

type slotBody struct {
	io.ReadCloser
	free func()
}

func (b *slotBody) Close() error {
	defer b.free()
	return b.ReadCloser.Close()
}

// semaphore admits as many holders as its capacity.
type semaphore chan struct{}

func (t semaphore) acquire(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t semaphore) release() { <-t }
