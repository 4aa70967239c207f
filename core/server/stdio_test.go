package server

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"syrup/core/activity"
	"syrup/core/report"
	"syrup/core/settings"
)

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"lm","title":"LM Studiö","version":"1"}}}`
	listTools  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	cancelCall = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	modernMeta = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"modern","version":"1"}`
)

func callMessage(tool, arguments, meta string) string {
	return fmt.Sprintf(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{%s}}}`,
		tool, arguments, meta)
}

// wire is a client's end of stdio.
type wire struct {
	t     testing.TB
	input io.WriteCloser
	lines *bufio.Reader
}

func (f *fixture) connect() wire {
	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	ended := make(chan error)
	go func() { ended <- f.ServeStdio(f.t.Context(), stdin, stdout) }()
	f.t.Cleanup(func() {
		go func() { _, _ = io.Copy(io.Discard, output) }()
		must(f.t, errors.Join(input.Close(), <-ended, stdout.Close()))
	})
	return wire{f.t, input, bufio.NewReader(output)}
}

func (w wire) send(message string) wire {
	_, err := io.WriteString(w.input, message+"\n")
	must(w.t, err)
	return w
}

// expect returns the next message, which must hold each of the parts.
func (w wire) expect(parts ...string) string {
	w.t.Helper()
	line, err := w.lines.ReadString('\n')
	must(w.t, err)
	assertContains(w.t, line, parts...)
	return line
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%s\nlacks %s", text, part)
		}
	}
}

func TestResultsOnTheWire(t *testing.T) {
	f := newFixture(t)
	w := f.connect()
	w.send(initialize).expect(`"tools":{"listChanged":true}`, `"name":"syrup"`)
	w.send(listTools).expect(
		`"tools":[{"annotations":{"readOnlyHint":true,"destructiveHint":false,"idempotentHint":true,"openWorldHint":true},` +
			`"description":"Waits.","inputSchema":{"type":"object","properties":{"text":{"type":"string"}}},"name":"slow"},{`)
	w.send(callMessage("repeat", `{"text":12345678901234567891}`, "")).expect(
		`"result":{"content":[{"type":"text","text":"12345678901234567891"}]}}`)
	w.send(callMessage("repeat", `{"text":"remark"}`, "")).expect(
		`[{"type":"text","text":"[]"},{"type":"text","text":"No rows"}]`)
	w.send(callMessage("note", `null`, "")).expect(`"isError":true`, "switched off")
	w.send(callMessage(dispatcher, `{}`, "")).expect(`"code":-32602`, "Tools: slow, echo-text.")
	w.send("not JSON").expect(`"code":-32700`)
	if client := f.logged(4)[0].Client; client != "LM Studiö" {
		t.Errorf("the client is logged as %q", client)
	}
}

func TestHugeMessagesGetAShortRefusal(t *testing.T) {
	w := newFixture(t).connect()
	w.send(callMessage("repeat", `{"text":"`+strings.Repeat("x", 2*maxLineBytes)+`"}`, "")).expect(`"id":1`,
		"longer than 16 KB")
	w.send(callMessage("repeat", `{"text":[`+strings.Repeat("1,", maxLineBytes)+`1]}`, "")).expect(`"code":-32700`)
	w.send(listTools).expect("echo-text")
}

func TestShorteningKeepsMessagesValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		padding := strings.Repeat("x", rapid.SampledFrom([]int{0, maxStringBytes - 5}).Draw(t, "padding"))
		text := padding + rapid.StringOfN(rapid.RuneFrom([]rune("\"\\<\nu1")), 0, 12, -1).Draw(t, "text")
		message, _ := json.Marshal([]string{text, `the "end"`})
		shortened, _ := io.ReadAll(&shortener{Reader: bytes.NewReader(message)})
		var got []string
		if err := json.Unmarshal(shortened, &got); err != nil ||
			got[0] != text[:min(len(text), maxStringBytes)] || got[1] != `the "end"` {
			t.Fatalf("got …%s, %v", shortened[len(padding):], err)
		}
	})
}

func TestClientOfTheRevisionWithoutHandshake(t *testing.T) {
	f := newFixture(t)
	w := f.connect()
	w.send(`{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{`+modernMeta+`}}}`).expect(
		"2026-07-28", "2024-11-05")
	w.send(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{`+modernMeta+`}}}`).expect(
		`"name":"echo-text"`, `"ttlMs"`)
	w.send(callMessage("repeat", `{"text":"new"}`, modernMeta)).expect(`"text":"new"`, `"resultType":"complete"`)
	w.send(callMessage("slow", `{}`, modernMeta+`,"progressToken":7`)).expect(`"progressToken":7`)
	f.release <- "done"
	if client := f.logged(2)[0].Client; client != "modern" {
		t.Errorf("the client is logged as %q", client)
	}
}

func TestInspectionShowsWhatLayBehindAnAnswer(t *testing.T) {
	f := newFixture(t)
	var reply struct {
		Result struct {
			Meta map[string]report.Inspection `json:"_meta"`
		}
	}
	line := f.connect().send(callMessage("repeat", `{"text":"short"}`, `"syrup/inspect":true`)).expect()
	must(t, json.Unmarshal([]byte(line), &reply, json.MatchCaseInsensitiveNames(true), report.JSONOptions))
	if got := reply.Result.Meta[report.InspectKey]; !strings.HasPrefix(got.Plain, "plain words") ||
		got.Savings != f.logged(1)[0].Savings || got.Saved() < 50 {
		t.Errorf("got %+v", got)
	}
}

func TestClientHearsOfANewSource(t *testing.T) {
	f := newFixture(t)
	w := f.connect()
	w.send(initialize).expect()
	f.change(func(saved *settings.Settings) { saved.Switch(settings.SourceNotes, true) })
	w.expect("notifications/tools/list_changed")
	w.send(listTools).expect(`"name":"note"`)
}

func TestProgressAndCancellation(t *testing.T) {
	f := newFixture(t)
	w := f.connect()
	w.send(initialize).expect()
	w.send(callMessage("slow", `{}`, `"progressToken":"p"`))
	f.waitForStarts(1)
	w.expect("notifications/progress", `"progressToken":"p"`, "Rows read: 40 of 100")
	w.send(cancelCall)
	if cause := <-f.stopped; !errors.Is(cause, errCancelled) || f.logged(1)[0].Outcome != activity.Cancelled {
		t.Errorf("stopped by %v", cause)
	}
}

func TestPauseStopsWorkThatIsUnderWay(t *testing.T) {
	f := newFixture(t)
	w := f.connect().send(callMessage("slow", `{}`, ""))
	f.waitForStarts(1)
	f.change(func(saved *settings.Settings) { saved.Paused = true })
	w.expect(`"isError":true`, "paused")
}

func TestEndOfInputAnswersQuickCallsAndStopsSlowOnes(t *testing.T) {
	f := newFixture(t)
	slow := strings.Replace(callMessage("slow", `{}`, ""), `"id":1`, `"id":2`, 1)
	var output bytes.Buffer
	must(t, f.ServeStdio(t.Context(),
		strings.NewReader(slow+"\r\n"+callMessage("repeat", `{"text":"piped"}`, "")), &output))
	assertContains(t, output.String(), `"text":"piped"`)
	if cause := <-f.stopped; !errors.Is(cause, errCancelled) {
		t.Errorf("stopped by %v", cause)
	}
}
