package test

import (
	"context"
	"crypto/x509"
	"encoding/json/v2"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"syrup/core/demo"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

const bearerToken = "the-token-of-these-tests"

// httpCore is a running `serve --http`.
type httpCore struct {
	t       *testing.T
	process *exec.Cmd
	stdin   io.Closer
	// url is the MCP endpoint.
	url, token string
	client     *http.Client
}

func serveHTTP(t *testing.T, core *harness.Core, args ...string) *httpCore {
	t.Helper()
	process := core.Command(append([]string{"serve", "--http", "127.0.0.1:0"}, args...)...)
	process.Stderr = t.Output()
	stdin, err := process.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	url := regexp.MustCompile(`https?://[\d.:]+/mcp`).FindString(harness.FirstLine(t, process))
	return &httpCore{
		t,
		process,
		stdin,
		url,
		bearerToken,
		&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
}

func withToken(t *testing.T, env ...string) *harness.Core {
	return harness.New(t, append(env, "SYRUP_HTTP_TOKEN="+bearerToken)...)
}

func (c *httpCore) send(method, url, body, session string) (code int, text string, header http.Header) {
	request, _ := http.NewRequestWithContext(c.t.Context(), method, url, strings.NewReader(body))
	request.Header = http.Header{
		"Authorization":  {"Bearer " + c.token},
		"Content-Type":   {"application/json"},
		"Mcp-Session-Id": {session},
	}
	response, err := c.client.Do(request)
	if err != nil {
		return 0, err.Error(), nil
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data), response.Header
}

func (c *httpCore) get(path string) (code int, text string) {
	code, text, _ = c.send(http.MethodGet, strings.TrimSuffix(c.url, "/mcp")+path, "", "")
	return code, text
}

// call gives every request the same number, as separate clients do.
func (c *httpCore) call(session, tool, arguments string) (code int, text string) {
	code, text, _ = c.send(
		http.MethodPost,
		c.url,
		fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments),
		session,
	)
	return code, text
}

func TestSessionOfAnEarlierServerStillWorks(t *testing.T) {
	core := withToken(t)
	first := serveHTTP(t, core, "--demo", "--exit-with-stdin")
	_, _, header := first.send(
		http.MethodPost,
		first.url,
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"patient","version":"1"}}}`,
		"",
	)
	first.stdin.Close()
	if err := first.process.Wait(); err != nil {
		t.Fatalf("the end of stdin did not end the server cleanly: %v", err)
	}

	second := serveHTTP(t, core, "--demo")
	second.stdin.Close()
	for _, session := range []string{"mcp-session-of-another-product", header.Get("Mcp-Session-Id")} {
		if code, text := second.call(
			session,
			"get-sales-orders",
			"{}",
		); code != http.StatusOK ||
			!strings.Contains(text, "Rows 1-5") {
			t.Errorf("session %q: %d %s", session, code, text)
		}
	}
	harness.WaitUntil(t, "both calls in the log", func() bool { return len(loggedCalls(t, core)) == 2 })
	if client := loggedCalls(t, core)[0].Client; client != "patient" {
		t.Errorf("the client is logged as %q", client)
	}
}

func TestTokenIsMadeOnceAndKeptInTheKeychain(t *testing.T) {
	if output := harness.New(t).
		Run("serve", "--http", "127.0.0.1:0"); runtime.GOOS == "linux" &&
		(output.Code != 1 || !strings.Contains(output.Stderr, "SYRUP_HTTP_TOKEN")) {
		t.Errorf("without a keychain: %+v", output)
	}
	core := harness.New(t, harness.BusVariable+"="+harness.Keychain(t))
	server := serveHTTP(t, core, "--demo")
	var shown report.Token
	if err := json.Unmarshal([]byte(core.MustRun("token", "--format", "json")), &shown); err != nil {
		t.Fatal(err)
	}
	server.token = shown.Token
	if code, text := server.get("/status"); code != http.StatusOK || len(shown.Token) < 26 {
		t.Errorf("token %q: %d %s", shown.Token, code, text)
	}
	server.token = strings.TrimSpace(core.MustRun("token", "--renew"))
	if code, _ := server.get("/status"); code != http.StatusUnauthorized || server.token+"\n" != core.MustRun("token") {
		t.Errorf("the renewed token gave %d", code)
	}
}

func TestHTTPSWithFilesAsWindowsSavesThem(t *testing.T) {
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	saved := func(kind string, der []byte) string {
		return "\uFEFF" + strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})), "\n", "\r\n")
	}
	dir := createDirectory(
		t,
		map[string]string{"chain.pem": saved("CERTIFICATE", issuer.Certificate().Raw), "key.pem": saved("PRIVATE KEY", key)},
	)
	server := serveHTTP(
		t,
		withToken(t),
		"--demo",
		"--tls-cert",
		filepath.Join(dir, "chain.pem"),
		"--tls-key",
		filepath.Join(dir, "key.pem"),
	)
	server.client = issuer.Client()
	if code, text := server.call(
		"",
		"get-sales-orders",
		"{}",
	); code != http.StatusOK ||
		!strings.HasPrefix(server.url, "https://") {
		t.Errorf("%s gave %d %s", server.url, code, text)
	}
}

func TestReadinessFollowsSAPWithoutLoggingOn(t *testing.T) {
	var logons atomic.Int64
	gateway := demo.NewGateway(demo.Options{User: "ANNA", Password: "right"}, demo.Services(time.Now())...)
	sap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			logons.Add(1)
		}
		gateway.ServeHTTP(w, r)
	}))
	defer sap.Close()
	expect := func(core *harness.Core, expectedCode int, expectedStatus string) *httpCore {
		t.Helper()
		server := serveHTTP(t, core)
		if code, text := server.get("/readyz"); code != expectedCode || !strings.Contains(text, `"status":"`+expectedStatus+`"`) {
			t.Errorf("got %d %s, expected %s", code, text, expectedStatus)
		}
		return server
	}
	core := withToken(t, "SAP_HOST="+sap.URL, "SAP_USER=ANNA", "SAP_PASS=wrong")
	server := expect(core, http.StatusOK, "ready")
	if logons.Load() != 0 {
		t.Error("the probe logged on")
	}
	server.call("", "get-sales-orders", "{}")
	expect(core, http.StatusServiceUnavailable, "logon-refused")
	if logons.Load() != 1 {
		t.Errorf("%d logons, want the call's alone", logons.Load())
	}
	sap.Close()
	expect(
		withToken(t, "SAP_HOST="+sap.URL, "SAP_USER=ANNA", "SAP_PASS=right"),
		http.StatusServiceUnavailable,
		"unreachable",
	)
}

func TestSixtyFourCallersGetTheirOwnAnswersInLevelMemory(t *testing.T) {
	const callers, rounds, callsPerRound, orders = 64, 10, 2000, 1000
	core := withToken(t)
	server := serveHTTP(t, core, "--demo", "--exit-with-stdin")
	var heaps []float64
	for range rounds {
		group, ctx := errgroup.WithContext(context.Background())
		var next atomic.Int64
		for caller := range callers {
			group.Go(func() error {
				for n := next.Add(1); n <= callsPerRound && ctx.Err() == nil; n = next.Add(1) {
					skip := n % orders
					code, text := server.call(
						fmt.Sprint("caller-", caller),
						"get-business-partners",
						fmt.Sprintf(`{"skip":%d,"top":2}`, skip),
					)
					if code != http.StatusOK || !strings.Contains(text, fmt.Sprintf("Rows %d-%d of", skip+1, skip+2)) {
						return fmt.Errorf("skip=%d gave %d %s", skip, code, text)
					}
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		heaps = append(heaps, server.metric("go_memstats_next_gc_bytes")/(1<<20))
	}
	t.Logf("heap goal after each round, in MB: %.0f", heaps)
	// The goal is twice the live heap, so a leak of 1 KB a call would raise it by 16 MB between the rounds compared.
	if early, late := slices.Max(heaps[:rounds/2]), slices.Min(heaps[rounds-2:]); late > early+8 {
		t.Errorf("memory grows: %.0f", heaps)
	}
	server.stdin.Close()
	if err := server.process.Wait(); err != nil {
		t.Error(err)
	}
	if logged := len(loggedCalls(t, core)); logged != rounds*callsPerRound {
		t.Errorf("%d calls were logged", logged)
	}
}

func (c *httpCore) metric(name string) float64 {
	_, text := c.get("/metrics")
	_, rest, _ := strings.Cut(text, "\n"+name+" ")
	line, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(line, 64)
	if err != nil {
		c.t.Fatalf("/metrics has no %s", name)
	}
	return value
}
