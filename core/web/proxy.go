package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"syrup/core/kerberos"
	"syrup/core/problem"
	"syrup/core/proxy"
	"syrup/core/settings"
)

const proxyAuthorizationHeader = "Proxy-Authorization"

// ProxyError is a proxy's refusal to open a tunnel.
type ProxyError struct {
	Status int
	// offersKerberos is set if the proxy's challenge names Negotiate, and its URL no user.
	offersKerberos bool
}

func (e *ProxyError) Error() string {
	return fmt.Sprintf("the proxy answered %d %s", e.Status, http.StatusText(e.Status))
}

// kerberosProxies is the set of the proxies, by host and port, that have asked for Kerberos. No other gets a token.
var kerberosProxies sync.Map

// DescribeRoute tells a user how a request to address leaves the computer, and what chose that.
func DescribeRoute(options Options, address *url.URL) string {
	route, err := findRoute(options.Proxy, address)
	if err != nil {
		return "the saved proxy is not valid"
	}
	return route.String()
}

func findRoute(savedProxy string, address *url.URL) (proxy.Route, error) {
	switch savedProxy {
	case "":
		return proxy.FindRoute(address), nil
	case settings.ProxyDirect:
		return proxy.Route{Source: "as saved"}, nil
	}
	parsed, err := settings.ParseProxy(savedProxy)
	return proxy.Route{Proxy: parsed, Source: "as saved"}, err
}

// OffersScheme reports whether a WWW-Authenticate or Proxy-Authenticate header holds a challenge of scheme.
func OffersScheme(header http.Header, name, scheme string) bool {
	for challenge := range strings.SplitSeq(strings.Join(header.Values(name), ","), ",") {
		if offered, _, _ := strings.Cut(strings.TrimSpace(challenge), " "); strings.EqualFold(offered, scheme) {
			return true
		}
	}
	return false
}

// recordChallenge reports whether a proxy's response asks for Kerberos, and remembers that for later requests.
func recordChallenge(proxyURL *url.URL, response *http.Response) bool {
	offersKerberos := response.StatusCode == http.StatusProxyAuthRequired && proxyURL.User == nil &&
		OffersScheme(response.Header, "Proxy-Authenticate", "Negotiate")
	if offersKerberos {
		kerberosProxies.Store(proxyURL.Host, true)
	}
	return offersKerberos
}

func checkTunnelResponse(_ context.Context, proxyURL *url.URL, request *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	isUntried := request.Header.Get(proxyAuthorizationHeader) == ""
	return &ProxyError{Status: response.StatusCode, offersKerberos: recordChallenge(proxyURL, response) && isUntried}
}

// createProxyHeader returns a Kerberos token for a proxy that has asked for one, and otherwise nil.
func createProxyHeader(ctx context.Context, proxyURL *url.URL, _ string) (http.Header, error) {
	if _, hasAsked := kerberosProxies.Load(proxyURL.Host); !hasAsked || proxyURL.User != nil {
		return nil, nil
	}
	authorization, err := kerberos.CreateAuthorization(ctx, proxyURL.Hostname())
	if missing, found := errors.AsType[*problem.Error](err); found {
		return nil, &problem.Error{
			Kind:   problem.Proxy,
			Cause:  "The proxy demands a logon. " + missing.Cause,
			Action: missing.Action + "; or save the proxy with a user and password",
		}
	}
	return http.Header{proxyAuthorizationHeader: {authorization}}, err
}

// isKerberosChallenge reports whether a tunnel was refused for want of a token that the next try will carry.
func isKerberosChallenge(err error) bool {
	refusal, found := errors.AsType[*ProxyError](err)
	return found && refusal.offersKerberos
}

// kerberosProxyTransport repeats a request whose proxy asked for Kerberos, and so did not forward it.
type kerberosProxyTransport struct{ base *http.Transport }

func (t kerberosProxyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, isChallenged, err := t.send(request)
	hasBody := request.Body != nil && request.ContentLength != 0
	if !isChallenged || hasBody && request.GetBody == nil {
		return response, err
	}
	if response != nil {
		response.Body.Close()
	}
	if hasBody {
		request = request.Clone(request.Context())
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	response, _, err = t.send(request)
	return response, err
}

func (t kerberosProxyTransport) send(request *http.Request) (response *http.Response, isChallenged bool, err error) {
	proxyURL, _ := t.base.Proxy(request) // RoundTrip returns its error.
	if proxyURL == nil || request.URL.Scheme != "http" || !strings.HasPrefix(proxyURL.Scheme, "http") {
		response, err = t.base.RoundTrip(request)
		return response, isKerberosChallenge(err), err
	}
	// Plain HTTP has no tunnel: the proxy reads the request itself.
	header, err := createProxyHeader(request.Context(), proxyURL, "")
	if err != nil {
		return nil, false, err
	}
	if header != nil {
		request = request.Clone(request.Context())
		request.Header.Set(proxyAuthorizationHeader, header.Get(proxyAuthorizationHeader))
	}
	response, err = t.base.RoundTrip(request)
	return response, err == nil && recordChallenge(proxyURL, response) && header == nil, err
}
