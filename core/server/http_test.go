package server

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/version"
)

const testToken = "a-token-of-the-test"

// site is a client's end of HTTP.
type site struct {
	t      testing.TB
	url    string
	client *http.Client
	// shutDown returns once the server has.
	shutDown func()
}

func (f *fixture) serve(options HTTPOptions) site {
	ctx, stop := context.WithCancel(f.t.Context())
	listening, ended := make(chan string), make(chan error)
	options.Address, options.Token = "0", testToken
	options.OnListening = func(l report.Listening) { listening <- l.URL }
	options.Libraries = func() ([]report.Library, error) {
		return []report.Library{{Name: "ui5", Installed: true, Pages: 7}, {Name: "absent"}}, nil
	}
	go func() { ended <- f.ServeHTTPUntil(ctx, options) }()
	s := site{t: f.t, url: strings.TrimSuffix(<-listening, "/mcp"), client: &http.Client{Transport: &http.Transport{}}}
	s.shutDown = sync.OnceFunc(func() {
		s.client.CloseIdleConnections()
		stop()
		if err := <-ended; err != nil {
			f.t.Error(err)
		}
	})
	f.t.Cleanup(s.shutDown)
	return s
}

// request is a POST if it has a body. It carries the token, unless the headers, given as name and value, say otherwise.
func (s site) request(path, body string, headers ...string) *http.Request {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+testToken)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return request
}

func (s site) send(path, body string, headers ...string) (code int, text string, header http.Header) {
	response, err := s.client.Do(s.request(path, body, headers...))
	if err != nil {
		return 0, err.Error(), nil
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data), response.Header
}

func (s site) expect(path string, code int, parts ...string) string {
	s.t.Helper()
	got, text, _ := s.send(path, "")
	if got != code {
		s.t.Fatalf("%s gave %d %s, expected %d", path, got, text, code)
	}
	assertContains(s.t, text, parts...)
	return text
}

func (s site) post(body string, headers ...string) <-chan string {
	reply := make(chan string, 1)
	go func() {
		_, text, _ := s.send("/mcp", body, headers...)
		reply <- text
	}()
	return reply
}

func TestTokenHostAndOrigin(t *testing.T) {
	s := newFixture(t).serve(HTTPOptions{Hosts: []string{"https://MCP.example.test:8443/mcp"}})
	for _, c := range []struct {
		path, header, value string
		expected            int
	}{
		{"/mcp", "Authorization", "bearer " + testToken, 200},
		{"/mcp", "Authorization", "", 401},
		{"/mcp", "Authorization", "Bearer ", 401},
		{"/mcp", "Authorization", "Bearer " + testToken + "x", 401},
		{"/mcp", "Authorization", "Basic " + testToken, 401},
		{"/status", "Authorization", "", 401},
		{"/metrics", "Authorization", "", 401},
		{"/health", "Authorization", "", 200},
		{"/healthz", "Authorization", "", 200},
		{"/readyz", "Authorization", "", 200},
		{"/mcp", "Host", "LOCALHOST:1", 200},
		{"/mcp", "Host", "[::1]:3122", 200},
		{"/mcp", "Host", "mcp.example.test", 200},
		{"/mcp", "Host", "localhost.evil.test", 403},
		{"/mcp", "Host", "192.0.2.1", 403},
		{"/health", "Host", "evil.test", 403},
		{"/mcp", "Origin", "http://localhost:6274", 200},
		{"/mcp", "Origin", "https://mcp.example.test", 200},
		{"/mcp", "Origin", "https://evil.test", 403},
		{"/mcp", "Origin", "http://127.0.0.1@evil.test", 403},
		{"/mcp", "Origin", "null", 403},
		{"/status", "Origin", "https://evil.test", 403},
	} {
		body := map[string]string{"/mcp": listTools}[c.path]
		if got, text, _ := s.send(c.path, body, c.header, c.value); got != c.expected {
			t.Errorf("%+v: got %d %s", c, got, text)
		}
	}
}

func TestNoOtherNamePassesTheGuard(t *testing.T) {
	g := newGuard(HTTPOptions{Hosts: []string{"mcp.test"}}, "", true)
	if !g.acceptsHost("192.0.2.1:3122") || !g.isForeignOrigin("http://192.0.2.1") {
		t.Error("on a remote port an IP address is a good Host, but no good Origin")
	}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`(localhost|127\.0\.0\.1|mcp\.test|[a-z]{1,4})[.-]?[g-z]{1,5}(\.mcp\.test|\.localhost)?(:80)?`).
			Draw(t, "name")
		if g.acceptsHost(name) || !g.isForeignOrigin("https://"+name) {
			t.Fatal("it passed")
		}
	})
}

func TestUnsafeOptionsOpenNoPort(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	for expected, options := range map[string]HTTPOptions{
		"so it needs TLS":        {Address: "0.0.0.0:0", Token: testToken},
		"listen on 127.0.0.1:0":  {Address: ":0", Token: testToken},
		"at least 16 characters": {Address: "127.0.0.1:0", Token: "short", BehindProxy: true},
		"needs a token":          {Address: "127.0.0.1:0"},
		"takes an address":       {Address: "127.0.0.1:70000", Token: testToken},
		"Choose another port":    {Address: taken.Addr().String(), Token: testToken},
	} {
		if err := newFixture(t).ServeHTTPUntil(t.Context(), options); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%+v: got %v, expected %q", options, err, expected)
		}
	}
}

func TestTLSAcceptsTheNamesOfItsCertificate(t *testing.T) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	certificate := tls.Certificate{
		Certificate: issuer.TLS.Certificates[0].Certificate,
		PrivateKey:  issuer.TLS.Certificates[0].PrivateKey,
		Leaf:        issuer.Certificate(),
	}
	s := newFixture(t).serve(HTTPOptions{Certificate: &certificate})
	s.client = issuer.Client()
	if code, text, _ := s.send(
		"/mcp",
		listTools,
		"Host",
		certificate.Leaf.DNSNames[0],
	); code != 200 ||
		!strings.HasPrefix(s.url, "https://127.0.0.1:") {
		t.Errorf("%s gave %d %s", s.url, code, text)
	}
}

func TestAnyCopyServesAnySession(t *testing.T) {
	_, _, header := newFixture(t).serve(HTTPOptions{}).send("/mcp", initialize)
	f := newFixture(t)
	s := f.serve(HTTPOptions{})
	call := callMessage("repeat", `{"text":"served"}`, "")
	for i, c := range []struct {
		client, body string
		headers      []string
	}{
		{"LM Studiö", call, []string{"Mcp-Session-Id", header.Get("Mcp-Session-Id")}},
		{"curl/8", call, []string{"Mcp-Session-Id", "stale.?", "User-Agent", "curl/8"}},
		{"curl/8", call, []string{"User-Agent", "curl/8"}},
		{"modern", callMessage("repeat", `{"text":"served"}`, modernMeta), []string{"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "repeat"}},
	} {
		assertContains(t, <-s.post(c.body, c.headers...), `"text":"served"`)
		if got := f.logged(i + 1)[0].Client; got != c.client {
			t.Errorf("%v: the client is logged as %q", c.headers, got)
		}
	}
}

func TestCancellationHitsOnlyItsOwnClient(t *testing.T) {
	f := newFixture(t)
	s := f.serve(HTTPOptions{})
	slow := callMessage("slow", `{}`, "")
	cancelled, other, anonymous := s.post(
		slow,
		"Mcp-Session-Id",
		"one",
	), s.post(
		slow,
		"Mcp-Session-Id",
		"two",
	), s.post(
		slow,
	)
	f.waitForStarts(3)
	<-s.post(cancelCall)
	<-s.post(cancelCall, "Mcp-Session-Id", "one")
	assertContains(t, <-cancelled, "cancelled")
	if err := <-f.stopped; err == nil {
		t.Error("the call ended without a cause")
	}
	close(f.release)
	if replies := <-other + <-anonymous; strings.Count(replies, `"text":""`) != 2 {
		t.Errorf("the others got %s", replies)
	}
}

func TestHangingUpStopsTheWork(t *testing.T) {
	f := newFixture(t)
	s := f.serve(HTTPOptions{})
	response, err := s.client.Do(s.request("/mcp", callMessage("slow", `{}`, `"progressToken":1`)))
	must(t, err)
	response.Body.Close()
	if cause := <-f.stopped; !errors.Is(cause, errCancelled) {
		t.Errorf("stopped by %v", cause)
	}
}

func TestBodiesAndRequestsAreBounded(t *testing.T) {
	s := newFixture(t).serve(HTTPOptions{})
	if code, _, _ := s.send("/mcp", listTools+strings.Repeat(" ", maxBodyBytes-len(listTools))); code != http.StatusOK {
		t.Errorf("the largest body gave %d", code)
	}
	if code, _, _ := s.send(
		"/mcp",
		listTools+strings.Repeat(" ", maxBodyBytes),
	); code != http.StatusRequestEntityTooLarge {
		t.Errorf("too large a body gave %d", code)
	}
	for range maxRequests {
		stream, err := s.client.Do(s.request("/mcp", ""))
		must(t, err)
		defer stream.Body.Close()
	}
	if code, _, header := s.send(
		"/mcp",
		listTools,
	); code != http.StatusServiceUnavailable ||
		header.Get("Retry-After") == "" {
		t.Errorf("one request too many gave %d", code)
	}
	s.expect("/healthz", 200)
}

func TestShutdownEndsStreamsAndLetsCallsFinish(t *testing.T) {
	f := newFixture(t)
	s := f.serve(HTTPOptions{})
	stream, err := s.client.Do(s.request("/mcp", ""))
	must(t, err)
	defer stream.Body.Close()
	reply := s.post(callMessage("slow", `{}`, ""))
	f.waitForStarts(1)

	go s.shutDown()
	_, err = io.ReadAll(stream.Body)
	must(t, err)
	waitUntil(t, "the port to close", func() bool {
		code, _, _ := s.send("/healthz", "")
		return code == 0
	})
	f.release <- "finished"
	assertContains(t, <-reply, `"text":"finished"`)
}

func TestMonitoring(t *testing.T) {
	f := newFixture(t)
	s := f.serve(HTTPOptions{})
	s.expect("/health", 200, `"version":"`+version.Number)
	s.expect("/readyz", 200, `"status":"ready"`)
	if text := s.expect(
		"/status",
		200,
		`"system":"demo"`,
		`"sources":["data"]`,
		`"name":"ui5"`,
		`"pages":7`,
	); strings.Contains(
		text,
		"absent",
	) {
		t.Errorf("/status lists a library that is not installed: %s", text)
	}
	<-s.post(callMessage("repeat", `{}`, ""))
	<-s.post(callMessage(`in"vented`, `{}`, ""))
	s.expect(
		"/metrics",
		200,
		`syrup_calls_total{tool="echo-text",outcome="answered"} 1`,
		`syrup_calls_total{tool="unknown",outcome="failed"} 1`,
		`syrup_call_duration_seconds_count{tool="echo-text"} 1`,
		"syrup_calls_in_flight 0",
		"go_goroutines",
	)

	f.change(func(saved *settings.Settings) { saved.Current = "" })
	s.expect("/readyz", 503, `{"status":"no-system","version":"`+version.Number+`"}`)
	s.expect("/status", 200, `"problem":"No SAP system is connected.`)
	f.change(func(saved *settings.Settings) { saved.Paused = true })
	s.expect("/readyz", 503, `"status":"paused"`)
	s.expect("/healthz", 200)
}
