package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"syrup/core/odata"
	"syrup/core/problem"
	"syrup/core/settings"
)

const maxRedirects = 3

// exchange is one GET.
type exchange struct {
	address *url.URL
	header  http.Header
	// isAttempt keeps net/http from silently repeating the request on another connection.
	isAttempt bool
}

// followRedirects sends a request, and follows redirects that stay on the system's host.
func (s *System) followRedirects(ctx context.Context, address *url.URL, header http.Header) (*http.Response, error) {
	current, err := s.getSession(ctx)
	if err != nil {
		return nil, err
	}
	for range 1 + maxRedirects {
		result := s.sendWithLogon(ctx, current, exchange{address: address, header: header})
		if result.err != nil {
			return nil, result.err
		}
		target := findRedirect(result.response)
		if target == nil {
			return result.response, nil
		}
		result.response.Body.Close()
		if !s.isOwnHost(target) || target.User != nil {
			const fix = "It redirects to %.80q, where Syrup sends no credentials. " +
				"If that is the system, the user must save it as the address."
			return nil, &odata.Failure{Status: result.response.StatusCode, Fix: fmt.Sprintf(fix, settings.Origin(target))}
		}
		target.RawQuery = s.completeQuery(target.RawQuery)
		address = target
	}
	return nil, errors.New("SAP redirects in a circle. The user must check the system's address.")
}

// sendWithLogon passes an exchange through the lock guard, unless the logon has no secret that SAP could refuse.
func (s *System) sendWithLogon(ctx context.Context, current *session, request exchange) reply {
	switch {
	case s.InProcess():
		return s.send(ctx, current, request, "")
	case s.config.Logon == settings.LogonBrowser:
		return s.sendWithCookies(ctx, current, request)
	case s.config.Logon == settings.LogonKerberos:
		return s.sendWithKerberos(ctx, current, request)
	}
	service := findServiceRoot(request.address.EscapedPath())
	guarded := guardedRequest{
		credentials:    s.identifyCredentials(current.stamp),
		service:        service,
		preferredProbe: service,
		send: func(ctx context.Context, isAttempt bool) reply {
			return s.sendWithSecret(ctx, current, exchange{request.address, request.header, isAttempt})
		},
		probe: func(ctx context.Context, service string) reply {
			return discardResponse(s.sendWithSecret(ctx, current, s.newProbe(request.address, service)))
		},
	}
	if isCatalog(service) {
		if address, err := s.buildURL(s.listTestedServices()[0].path, ""); err == nil {
			guarded.preferredProbe = address.EscapedPath()
		}
	}
	result := s.guard.send(ctx, guarded)
	if blocked, isBlocked := errors.AsType[*blockedError](result.err); isBlocked {
		if blocked.action == actionFailLogon {
			// The next attempt starts from the keychain, and without cookies.
			s.session.CompareAndSwap(current, nil)
		}
		result.err = s.explainBlock(blocked, service)
	}
	return result
}

// serviceRootPattern matches up to the name of a V2 service, the version of a V4 one, or the parent of a resource.
var serviceRootPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^.*?/sap/opu/odata(/[^/]+){2}|^.*?/sap/opu/odata4(/[^/]+){6}|^[^($]*/`)
})

func findServiceRoot(escapedPath string) string {
	return strings.TrimSuffix(serviceRootPattern().FindString(escapedPath), "/")
}

// newProbe returns the request for a service document, which SAP answers without reading business data.
func (s *System) newProbe(origin *url.URL, service string) exchange {
	address := &url.URL{Scheme: origin.Scheme, Host: origin.Host, RawPath: service + "/", RawQuery: s.completeQuery("")}
	address.Path, _ = url.PathUnescape(address.RawPath)
	return exchange{address: address, header: http.Header{"Accept": {"application/json"}}, isAttempt: true}
}

func discardResponse(result reply) reply {
	if result.response == nil {
		return result
	}
	result.response.Body.Close()
	if result.verdict != verdictAccepted {
		const fix = "The user must check the system's address."
		return reply{err: &odata.Failure{Status: result.response.StatusCode, Fix: fix}, verdict: result.verdict}
	}
	return reply{verdict: verdictAccepted}
}

// sendWithSecret sends a password, an API key, a client certificate or an OAuth token.
func (s *System) sendWithSecret(ctx context.Context, current *session, request exchange) reply {
	if current.tokens == nil {
		return s.send(ctx, current, request, "")
	}
	// A token can be revoked before it expires. Trying its successor repeats no credentials.
	for rejected := ""; ; {
		token, isFresh, err := current.tokens.getToken(ctx, rejected)
		if problem.KindOf(err) == problem.LogonRefused {
			return reply{err: err, verdict: verdictRefusedForAll}
		} else if err != nil {
			return reply{err: err, verdict: verdictNotChecked}
		}
		result := s.send(ctx, current, request, "Bearer "+token)
		if result.verdict != verdictRefused || isFresh || rejected != "" {
			return result
		}
		rejected = token
	}
}

// send makes one exchange, with the given Authorization header or else the session's secret.
func (s *System) send(ctx context.Context, current *session, outgoing exchange, authorization string) reply {
	var isConnected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { isConnected.Store(true) }}
	request := &http.Request{Method: http.MethodGet, URL: outgoing.address, Header: outgoing.header.Clone()}
	request = request.WithContext(httptrace.WithClientTrace(ctx, trace))
	if outgoing.isAttempt {
		// net/http repeats only requests without a Body, and sends an empty one as none.
		request.Body = io.NopCloser(strings.NewReader(""))
	}
	s.authorize(request, current, authorization)
	response, err := current.client.Do(request)
	if err != nil {
		result := reply{err: s.explainNetworkError(ctx, outgoing.address, err)}
		if !isConnected.Load() || problem.KindOf(result.err) == problem.Proxy {
			result.verdict = verdictNotChecked
		}
		return result
	}
	slog.Debug("SAP answered", "path", outgoing.address.Path, "status", response.StatusCode)
	_, proof, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	secrets := []string{proof, current.secret, request.Header.Get(ticketHeader)}
	for _, cookie := range request.Cookies() {
		if isSessionCookie(cookie) {
			secrets = append(secrets, cookie.Value)
		}
	}
	result := checkResponse(response, outgoing.address, secrets...)
	if result.err != nil {
		response.Body.Close()
	}
	if errors.Is(result.err, errContextEnded) {
		current.cookies.dropContext(request.Cookies())
	}
	return result
}

// authorize adds the credentials that travel in a header.
func (s *System) authorize(request *http.Request, current *session, authorization string) {
	switch {
	case s.InProcess():
	case authorization != "":
		request.Header.Set("Authorization", authorization)
	case s.config.Logon == settings.LogonAPIKey:
		request.Header.Set("APIKey", current.secret)
	case s.config.Method() == settings.LogonBasic:
		request.SetBasicAuth(s.config.User, current.secret)
		// Sent at once: repeating the request after a SAML page could cost a second failed logon.
		request.Header.Set(samlHeader, "disabled")
	}
}

func (s *System) isOwnHost(address *url.URL) bool {
	return strings.HasPrefix(s.config.URL+"/", settings.Origin(address)+"/")
}
