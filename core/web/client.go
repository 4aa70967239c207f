// Package web holds the one HTTP client set-up, and turns HTML into Markdown.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"time"

	"syrup/core/meter"
	"syrup/core/settings"
	"syrup/core/version"
)

// maxBodyBytes limits one response body, after decompression.
const maxBodyBytes = 256 << 20

const (
	connectTimeout = 10 * time.Second
	// headerTimeout is long because SAP does all its work before the first byte.
	headerTimeout = 5 * time.Minute
	stallTimeout  = time.Minute
	drainTimeout  = 50 * time.Millisecond
	drainBytes    = 4 << 10
)

var (
	// errTooLarge is in the read error of a body past the limit.
	errTooLarge = errors.New("the response is larger than the limit")
	// errStalled is the read error of a body that stopped arriving.
	errStalled = errors.New("the server sent nothing for a minute")
)

// Options are what differs between Syrup's HTTP clients.
type Options struct {
	// Proxy is a proxy's URL, or settings.ProxyDirect. Empty selects the computer's proxy or PAC script.
	Proxy string
	TLS   *tls.Config
	Jar   http.CookieJar
	// MaxBodyBytes replaces the usual limit, for downloads.
	MaxBodyBytes int64
	// Transport replaces the network, for the demo system.
	Transport http.RoundTripper
}

// NewClient returns a metered client with keep-alive, gzip and a limit on bodies.
// It ends stalled responses; deadlines come from each request's context.
func NewClient(options Options) (*http.Client, error) {
	base := options.Transport
	if base == nil {
		transport, err := newTransport(options)
		if err != nil {
			return nil, err
		}
		base = kerberosProxyTransport{transport}
	}
	bounded := boundedTransport{base, cmp.Or(options.MaxBodyBytes, maxBodyBytes)}
	return &http.Client{Transport: meter.Transport{Base: bounded}, Jar: options.Jar}, nil
}

// Probe connects as a client would, and sends no request. It returns the TLS state, which is empty for plain HTTP.
func Probe(ctx context.Context, options Options, address *url.URL) (tls.ConnectionState, error) {
	transport, err := newTransport(options)
	if err != nil {
		return tls.ConnectionState{}, err
	}
	// NewClientConn would ask for the proxy of an address with an explicit port.
	route, _ := findRoute(options.Proxy, address)
	transport.Proxy = http.ProxyURL(route.Proxy)
	var state tls.ConnectionState
	trace := &httptrace.ClientTrace{TLSHandshakeDone: func(done tls.ConnectionState, _ error) { state = done }}
	ctx = httptrace.WithClientTrace(ctx, trace)
	defaultPort := "443"
	if address.Scheme == "http" {
		defaultPort = "80"
	}
	target := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), defaultPort))
	connection, err := transport.NewClientConn(ctx, address.Scheme, target)
	if isKerberosChallenge(err) {
		connection, err = transport.NewClientConn(ctx, address.Scheme, target)
	}
	if err != nil {
		return tls.ConnectionState{}, err
	}
	return state, connection.Close()
}

func newTransport(options Options) (*http.Transport, error) {
	if options.Proxy != "" && options.Proxy != settings.ProxyDirect {
		if _, err := settings.ParseProxy(options.Proxy); err != nil {
			return nil, err
		}
	}
	return &http.Transport{
		Proxy: func(request *http.Request) (*url.URL, error) {
			route, err := findRoute(options.Proxy, request.URL)
			return route.Proxy, err
		},
		GetProxyConnectHeader:  createProxyHeader,
		OnProxyConnectResponse: checkTunnelResponse,
		DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:        options.TLS,
		TLSHandshakeTimeout:    connectTimeout,
		ResponseHeaderTimeout:  headerTimeout,
		MaxIdleConnsPerHost:    4,
		IdleConnTimeout:        time.Minute,
		ReadBufferSize:         32 << 10,
	}, nil
}

type boundedTransport struct {
	base  http.RoundTripper
	limit int64
}

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	request = request.Clone(ctx)
	if request.Header.Get("User-Agent") == "" {
		request.Header.Set("User-Agent", "Syrup/"+version.Number)
	}
	response, err := t.base.RoundTrip(request)
	if err != nil {
		cancel(nil)
		return nil, err
	}
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	watchdog.Stop()
	response.Body = &boundedBody{
		body:     http.MaxBytesReader(nil, response.Body, t.limit),
		watchdog: watchdog,
		cancel:   cancel,
	}
	return response, nil
}

type boundedBody struct {
	body     io.ReadCloser
	watchdog *time.Timer
	cancel   context.CancelCauseFunc
}

func (b *boundedBody) Read(p []byte) (int, error) {
	b.watchdog.Reset(stallTimeout)
	n, err := b.body.Read(p)
	b.watchdog.Stop()
	if past, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		err = fmt.Errorf("%w of %d MB", errTooLarge, past.Limit>>20)
	}
	return n, err
}

// Close first reads the little that a streaming decoder leaves, without which the connection would not be used again.
func (b *boundedBody) Close() error {
	b.watchdog.Reset(drainTimeout)
	_, _ = io.CopyN(io.Discard, b.body, drainBytes)
	b.watchdog.Stop()
	defer b.cancel(nil)
	return b.body.Close()
}
