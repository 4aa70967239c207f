package test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"syrup/core/activity"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

// loggedCalls returns the activity log of a core, newest first.
func loggedCalls(t *testing.T, core *harness.Core) []activity.Entry {
	t.Helper()
	log := activity.Open(settings.NewHome(core.Home))
	defer log.Close()
	entries, err := log.List(activity.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestStartUpTouchesNeitherSAPNorTheKeychainNorTheLog(t *testing.T) {
	var sapConnections, busConnections atomic.Int64
	sap := httptest.NewUnstartedServer(http.NotFoundHandler())
	sap.Config.ConnState = func(net.Conn, http.ConnState) { sapConnections.Add(1) }
	sap.Start()
	defer sap.Close()
	bus, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer bus.Close()
	go func() {
		for connection, err := bus.Accept(); err == nil; connection, err = bus.Accept() {
			busConnections.Add(1)
			connection.Close()
		}
	}()
	core := harness.New(t,
		fmt.Sprintf("%s=tcp:host=127.0.0.1,port=%d", harness.BusVariable, bus.Addr().(*net.TCPAddr).Port))
	if err := settings.NewStore(settings.NewHome(core.Home)).Update(func(saved *settings.Settings) error {
		saved.Systems, saved.Current = []settings.System{{Name: "PRD", URL: sap.URL, User: "ANNA"}}, "PRD"
		saved.Sources = []settings.Source{settings.SourceNotes, settings.SourceDocs}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	before, _ := filepath.Glob(filepath.Join(core.Home, "*"))

	client := core.Serve()
	if len(client.Tools()) == 0 {
		t.Error("no tool is listed")
	}
	client.Close()
	after, _ := filepath.Glob(filepath.Join(core.Home, "*"))
	if sapConnections.Load()+busConnections.Load() > 0 || !slices.Equal(before, after) {
		t.Errorf("%d connections to SAP, %d to the keychain; files %v",
			sapConnections.Load(), busConnections.Load(), after)
	}

	// The same watchers do see commands that need them.
	core.Run("token")
	core.Env = append(core.Env, "SAP_HOST="+sap.URL, "SAP_USER=ANNA", "SAP_PASS=secret")
	core.Run("call", "get-sales-orders")
	if sapConnections.Load() == 0 || busConnections.Load() == 0 && runtime.GOOS == "linux" {
		t.Errorf("the watchers are blind: %d connections to SAP, %d to the keychain",
			sapConnections.Load(), busConnections.Load())
	}
}

func TestWithNothingConfiguredACallSaysHowToConnect(t *testing.T) {
	if reply := harness.New(t).Serve().Call("get-sales-orders", nil); !reply.IsError ||
		!strings.Contains(reply.Text, "syrup-mcp system add") {
		t.Errorf("got %+v", reply)
	}
}

func TestOnlyProtocolGoesToStdoutAndTheLogIsWrittenBeforeExit(t *testing.T) {
	core := harness.New(t, "LOG_LEVEL=debug")
	output := core.RunWithInput(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}
{broken
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"get-sales-orders","arguments":{"top":0.5}}}
`, "--demo", "--sources", "data,help")
	lines := slices.Collect(strings.Lines(output.Stdout))
	for _, line := range lines {
		if !jsontext.Value(line).IsValid() || !strings.HasPrefix(line, `{"jsonrpc":"2.0"`) {
			t.Errorf("stdout has %q", line)
		}
	}
	if output.Code != 0 || len(lines) != 3 || !strings.Contains(output.Stderr, "sources on help") ||
		len(loggedCalls(t, core)) != 1 {
		t.Errorf("got %+v", output)
	}
}

func TestKilledCoresLeaveASoundLog(t *testing.T) {
	core := harness.New(t)
	for round := range 5 {
		process := core.Command("--demo")
		calls, err := process.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		before := len(loggedCalls(t, core))
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		// Refused calls cost next to nothing, so the core spends its time writing the log when the kill comes.
		go func() {
			for id := 1; id <= 10_000; id++ {
				if _, err := fmt.Fprintf(
					calls,
					`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"get-sales-orders","arguments":{"top":-1}}}`+"\n",
					id,
				); err != nil {
					return
				}
			}
		}()
		harness.WaitUntil(t, "new entries", func() bool { return len(loggedCalls(t, core)) > before })
		time.Sleep(time.Duration(round) * 30 * time.Millisecond)
		_ = process.Process.Kill()
		_ = process.Wait()
	}
	core.MustRun("call", "--demo", "get-sales-orders")
	var log struct {
		Matches int
		Totals  activity.Totals
	}
	err := json.Unmarshal([]byte(core.MustRun("log", "--format", "json")), &log, json.MatchCaseInsensitiveNames(true))
	if setAside, _ := filepath.Glob(filepath.Join(core.Home, "*.damaged")); err != nil || len(setAside) > 0 ||
		log.Matches != log.Totals.Calls || log.Totals.Errors != log.Matches-1 {
		t.Errorf("%+v, %v, set aside: %v", log, err, setAside)
	}
}

func TestFullDiskFailsNoCallAndKeepsTheLog(t *testing.T) {
	core := harness.New(t)
	core.MustRun("call", "--demo", "get-sales-orders")
	// With this limit no file can grow, as on a full disk.
	limited := exec.Command(harness.Need(t, "sh"), "-c",
		`ulimit -f 0 && exec "$0" call --demo get-purchase-orders`, harness.Binary(t))
	limited.Env = core.Env
	if output, err := limited.CombinedOutput(); err != nil || !strings.Contains(string(output), "Rows 1-5") ||
		!strings.Contains(string(output), "not being logged") {
		t.Errorf("%v\n%s", err, output)
	}
	core.MustRun("call", "--demo", "get-business-partners")
	if entries := loggedCalls(t, core); len(entries) != 2 || entries[1].Tool != "get-sales-orders" {
		t.Errorf("logged %+v", entries)
	}
}

func TestEightCoresLogAtOnce(t *testing.T) {
	const cores, calls = 8, 50
	core := harness.New(t)
	var clients []*harness.Client
	for range cores {
		clients = append(clients, core.Serve("--demo"))
	}
	var callers sync.WaitGroup
	for number, client := range clients {
		callers.Go(func() {
			defer client.Close()
			for call := range calls {
				request := mcp.CallToolRequest{
					Params: mcp.CallToolParams{Name: "get-business-partners",
						Arguments: harness.Args{"skip": number*calls + call}},
				}
				if result, err := client.MCP.CallTool(t.Context(), request); err != nil || result.IsError {
					t.Errorf("got %+v, %v", result, err)
				}
			}
		})
	}
	callers.Wait()
	distinct := map[string]bool{}
	entries := loggedCalls(t, core)
	for _, entry := range entries {
		distinct[entry.Arguments] = true
		if entry.Client != harness.ClientName || entry.System != "demo" ||
			entry.Before <= entry.After || entry.After == 0 || entry.RequestCount == 0 {
			t.Fatalf("logged %+v", entry)
		}
	}
	if len(entries) != cores*calls || len(distinct) != cores*calls {
		t.Errorf("%d entries for %d of %d calls", len(entries), len(distinct), cores*calls)
	}
}

func TestABurstOfCallsIsAnsweredWhole(t *testing.T) {
	const callCount = 1000
	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"get-sales-orders","arguments":{"top":-1}}}`
	var input strings.Builder
	for id := range callCount {
		fmt.Fprintf(&input, call+"\n", id)
	}
	output := harness.New(t).RunWithInput(input.String(), "--demo")
	if answerCount := strings.Count(output.Stdout, "top must be"); answerCount != callCount {
		t.Errorf("%d of %d calls were answered; stderr: %.300s", answerCount, callCount, output.Stderr)
	}
}
