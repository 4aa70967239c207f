package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	mcpserver "github.com/mark3labs/mcp-go/server"
	"golang.org/x/net/netutil"

	"syrup/core/report"
)

const (
	maxBodyBytes   = 1 << 20
	maxHeaderBytes = 32 << 10
	maxConnections = 1024
	// maxRequests bounds the MCP requests in flight, open notification streams included.
	maxRequests   = 256
	headerTimeout = 10 * time.Second
	bodyTimeout   = 30 * time.Second
	idleTimeout   = 2 * time.Minute
	// minRemoteToken is the length below which a token could be guessed over a network.
	minRemoteToken = 16
)

// HTTPOptions say where and to whom MCP is served.
type HTTPOptions struct {
	// Address is host and port, or a port alone for loopback.
	Address string
	Token   string
	// Certificate, unless nil, turns TLS on.
	Certificate *tls.Certificate
	// BehindProxy is the user's statement that a proxy provides TLS.
	BehindProxy bool
	// Hosts are further names under which clients reach the server.
	Hosts []string
	// Libraries describes the documentation index for /status.
	Libraries func() ([]report.Library, error)
	// OnListening is called once calls are accepted.
	OnListening func(report.Listening)

	// keepAliveInterval replaces the default, for tests.
	keepAliveInterval time.Duration
}

// ServeHTTPUntil speaks Streamable HTTP until ctx ends, and then lets the calls in flight finish.
func (s *Server) ServeHTTPUntil(ctx context.Context, options HTTPOptions) error {
	listener, guard, err := listen(options)
	if err != nil {
		return err
	}
	hooks := &mcpserver.Hooks{}
	hooks.AddAfterInitialize(issueSessionID)
	server := &http.Server{
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       bodyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelInfo),
	}
	streamable := mcpserver.NewStreamableHTTPServer(s.protocol(ctx, hooks),
		mcpserver.WithStateLess(true),
		mcpserver.WithMaxRequestBodyBytes(maxBodyBytes),
		mcpserver.WithDisableLocalhostProtection(true), // The guard checks Host, for every path.
		mcpserver.WithStreamableHTTPLogger(slog.Default()),
		mcpserver.WithStreamableHTTPServer(server))

	monitor := newMonitor(s, options.Libraries)
	s.observe = monitor.countCall
	mux := http.NewServeMux()
	endpoint := keepStreamsAlive(cmp.Or(options.keepAliveInterval, keepAliveInterval), labelSessions(streamable))
	mux.Handle("/mcp", guard.requireToken(explainToBrowsers(limitRequests(endpoint))))
	for _, path := range []string{"/{$}", "/sse", "/mcp/", "/message", "/messages", "/messages/"} {
		mux.HandleFunc(path, answerUnknownPath)
	}
	mux.HandleFunc("GET /health", monitor.health)
	mux.HandleFunc("GET /healthz", monitor.health)
	mux.HandleFunc("GET /readyz", monitor.ready)
	mux.Handle("GET /status", guard.requireToken(http.HandlerFunc(monitor.status)))
	mux.Handle("GET /metrics", guard.requireToken(http.HandlerFunc(monitor.metrics)))
	server.Handler = guard.refuseForeign(mux)

	scheme, accepted := "http", netutil.LimitListener(listener, maxConnections)
	if options.Certificate != nil {
		config := &tls.Config{Certificates: []tls.Certificate{*options.Certificate}}
		scheme, accepted = "https", tls.NewListener(accepted, config)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(accepted) }()
	options.OnListening(report.Listening{URL: fmt.Sprintf("%s://%s/mcp", scheme, listener.Addr())})
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.callLimit+time.Second)
	defer cancel()
	if streamable.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// listen opens the port only once the options are known to be safe for its address.
func listen(options HTTPOptions) (net.Listener, guard, error) {
	host, port, err := net.SplitHostPort(options.Address)
	if err != nil {
		host, port = "127.0.0.1", options.Address
	}
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, guard{}, fmt.Errorf("--http takes an address such as 127.0.0.1:3122, not %q (%w).", options.Address, err)
	}
	remote := !address.IP.IsLoopback()
	switch {
	case options.Token == "":
		return nil, guard{}, errors.New("HTTP needs a token. Set SYRUP_HTTP_TOKEN.")
	case remote && options.Certificate == nil && !options.BehindProxy:
		return nil, guard{}, fmt.Errorf("Other machines can reach %s, so it needs TLS. "+
			"Give --tls-cert, or --behind-proxy if a proxy provides TLS, or listen on 127.0.0.1:%s.", options.Address, port)
	case (remote || options.BehindProxy) && len(options.Token) < minRemoteToken:
		return nil, guard{}, fmt.Errorf("Other machines can reach this server, "+
			"so SYRUP_HTTP_TOKEN needs at least %d characters.", minRemoteToken)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, guard{}, fmt.Errorf("Cannot listen on %s (%w). "+
			"Choose another port, or stop the program that uses it.", address, err)
	}
	return listener, newGuard(options, host, remote), nil
}

func limitRequests(next http.Handler) http.Handler {
	slots := make(chan struct{}, maxRequests)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("Retry-After", "1")
			http.Error(w, "Too many requests are in flight. Repeat this one in a moment.", http.StatusServiceUnavailable)
		}
	})
}
