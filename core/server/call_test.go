package server

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"syrup/core/activity"
	"syrup/core/answer"
	"syrup/core/meter"
	"syrup/core/odata"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/tokens"
	"syrup/core/tools"
)

// fixture is a Server whose tools do as the test says.
type fixture struct {
	*Server
	t testing.TB
	// starts counts the runs of the slow tool. Each ends with one value from release,
	// or reports to stopped why it could not.
	starts  atomic.Int64
	release chan string
	stopped chan error
}

func newFixture(t testing.TB, narrowed ...settings.Source) *fixture {
	f := &fixture{t: t, release: make(chan string), stopped: make(chan error, 2*maxJobs)}
	data, text := []settings.Source{settings.SourceData}, []tools.Param{{Name: "text"}}
	f.Server = New(Options{
		Home:    settings.NewHome(t.TempDir()),
		Sources: narrowed,
		Style:   answer.Style{Format: answer.Text, Budget: answer.DefaultBudget},
		Tools: []tools.Tool{
			{Name: "slow", Description: "Waits.", Sources: data, Params: text, Run: f.slow},
			{Name: "echo-text", Description: "Echoes.", Aliases: []string{"repeat"},
				Sources: data, Params: text, Run: echo},
			{Name: "note", Description: "Echoes.",
				Sources: []settings.Source{settings.SourceNotes}, Params: text, Run: echo},
		},
	})
	t.Cleanup(func() { f.Close() })
	f.change(func(saved *settings.Settings) { saved.Current = settings.DemoName })
	return f
}

func echo(ctx context.Context, call tools.Call) (answer.Answer, error) {
	meter.From(ctx).Received([]byte(strings.Repeat("plain words ", 50)))
	switch text := call.Args["text"]; text {
	case "panic":
		panic("hidden detail")
	case "ramble":
		return answer.Answer{}, errors.New(strings.Repeat("Field 12345 is wrong. ", 200))
	case "refuse":
		return answer.Answer{}, fmt.Errorf("reading: %w", &odata.Failure{Status: 401, Message: "Logon refused."})
	case "flood":
		return answer.Answer{Body: strings.Repeat("<<<<<<< ", 1<<18)}, nil
	case "remark":
		return answer.Answer{Body: "[]", Remarks: "No rows"}, nil
	default:
		return answer.Answer{Body: text}, nil
	}
}

func (f *fixture) slow(ctx context.Context, _ tools.Call) (answer.Answer, error) {
	meter.From(ctx).Progress("Rows read", 40, 100)
	f.starts.Add(1)
	select {
	case text := <-f.release:
		return answer.Answer{Body: text}, nil
	case <-ctx.Done():
		f.stopped <- context.Cause(ctx)
		return answer.Answer{}, ctx.Err()
	}
}

func (f *fixture) change(change func(*settings.Settings)) {
	must(f.t, settings.NewStore(f.options.Home).Update(func(saved *settings.Settings) error {
		change(saved)
		return nil
	}))
}

func (f *fixture) call(tool, arguments string) Result {
	return f.Call(f.t.Context(), Request{Client: "test", Tool: tool, Arguments: jsontext.Value(arguments)})
}

// startParkedCall makes a call whose work goes on without it.
func (f *fixture) startParkedCall(arguments string) {
	f.t.Helper()
	f.callLimit = time.Millisecond
	assertErrorContains(f.t, f.call("slow", arguments), "repeat this call with the same arguments")
	f.callLimit = time.Minute
}

func (f *fixture) waitForStarts(count int64) {
	f.t.Helper()
	waitUntil(f.t, "the slow tool", func() bool { return f.starts.Load() == count })
}

// logged returns the log, newest first, once it has count entries.
func (f *fixture) logged(count int) (entries []activity.Entry) {
	f.t.Helper()
	log := activity.Open(f.options.Home)
	defer log.Close()
	waitUntil(f.t, "the log", func() bool {
		entries, _ = log.List(activity.Filter{})
		return len(entries) == count
	})
	return entries
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitUntil(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func assertErrorContains(t testing.TB, result Result, part string) {
	t.Helper()
	if result.Err == nil || !strings.Contains(result.Err.Error(), part) || result.Body != "" {
		t.Fatalf("got %.80q and error %v, expected an error with %q", result.Body, result.Err, part)
	}
	if count := tokens.Count(result.Err.Error()); count > 120 {
		t.Errorf("the error takes %d tokens", count)
	}
}

func assertAnswer(t *testing.T, result Result, body string) {
	t.Helper()
	if result.Err != nil || result.Body != body {
		t.Fatalf("got %.80q and error %v, expected %q", result.Body, result.Err, body)
	}
}

func TestCallsAreLoggedUnderTheirOwnNameWithTheirSavings(t *testing.T) {
	f := newFixture(t)
	assertAnswer(t, f.call("Echo_Text", `{"text":"remark"}`), "[]")
	e := f.logged(1)[0]
	expected := report.Savings{
		Before: tokens.Count(strings.Repeat("plain words ", 50)), After: tokens.Count("[]") + tokens.Count("No rows"),
	}
	if e.Client != "test" || e.System != "demo" || e.Tool != "echo-text" ||
		e.Arguments != `{"text":"remark"}` || e.Outcome != activity.Answered || e.Savings != expected {
		t.Errorf("logged %+v", e)
	}
}

func TestErrorsAreShortLoggedAndSaveNothing(t *testing.T) {
	f := newFixture(t)
	for i, c := range []struct {
		tool, arguments, part string
		outcome               activity.Outcome
	}{
		{"repeat", `{"text":"panic"}`, "a fault of its own", activity.Failed},
		{"repeat", `{"text":"ramble"}`, "Field 12345 is wrong.", activity.Failed},
		{"repeat", `{"text":"refuse"}`, "reading:", activity.LogonRefused},
		{"repeat", `{"text":"flood"}`, "larger than the 9 MB", activity.Failed},
		{"repeat", `{"txet":"a"}`, "echo-text takes: text.", activity.Failed},
		{"repeat", `[1]`, "must be a JSON object", activity.Failed},
		{strings.Repeat("x", 1e5), ``, "Tools: slow, echo-text.", activity.Failed},
		{"note", ``, "`syrup-mcp sources on notes`", activity.Failed},
	} {
		result := f.call(c.tool, c.arguments)
		assertErrorContains(t, result, c.part)
		if e := f.logged(i + 1)[0]; e.Outcome != c.outcome ||
			e.Error != result.Err.Error() || e.Before != 0 || e.After == 0 {
			t.Errorf("logged %+v", e)
		}
	}
}

func TestClippingAnErrorIsLogged(t *testing.T) {
	var logged strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	clipError(errPaused)
	if logged.Len() > 0 {
		t.Errorf("a short error logged %s", &logged)
	}
	clipError(errors.New(strings.Repeat("Field 12345 is wrong. ", 200)))
	assertContains(t, logged.String(), ClippedErrorWarning)
}

func TestToolThatWritesFilesExistsOnlyForLocalClients(t *testing.T) {
	saver := tools.Tool{Name: "save", Sources: []settings.Source{settings.SourceData}, WritesFiles: true, Run: echo}
	for _, isLocal := range []bool{false, true} {
		core := New(Options{Home: settings.NewHome(t.TempDir()), Tools: []tools.Tool{saver}, LocalFiles: isLocal})
		described, result := core.describeTools(), core.Call(t.Context(), Request{Tool: "save"})
		must(t, core.Close())
		if result.unknownTool == isLocal || isLocal != (len(described) == 1) ||
			isLocal && *described[0].Annotations.ReadOnlyHint {
			t.Errorf("LocalFiles = %v: listed %+v, and the call gave %v", isLocal, described, result.Err)
		}
	}
}

func TestEachCallFollowsTheSettings(t *testing.T) {
	f := newFixture(t)
	f.change(func(saved *settings.Settings) { saved.Switch(settings.SourceNotes, true) })
	assertAnswer(t, f.call("note", `{"text":"on"}`), "on")
	f.change(func(saved *settings.Settings) { saved.Paused = true })
	assertErrorContains(t, f.call("note", ""), "paused")
	assertErrorContains(t, f.call("echo-text", ""), "paused")

	must(t, os.WriteFile(filepath.Join(f.options.Home.Config, "settings.json"), []byte("{"), 0o600))
	assertErrorContains(t, f.call("echo-text", ""), "damaged")
	if got := names(f.ListTools()); got != "slow, echo-text" {
		t.Errorf("with damaged settings the list is %q", got)
	}
}

func TestSourcesFlagOnlyNarrows(t *testing.T) {
	f := newFixture(t, settings.SourceNotes)
	assertErrorContains(t, f.call("echo-text", ""), `switched off for this client`)
	assertAnswer(t, f.call("note", `{"text":"the demo's notes need no switch"}`), "the demo's notes need no switch")
	f.change(func(saved *settings.Settings) { saved.Current = "" })
	assertErrorContains(t, f.call("note", ""), "sources on notes")
	t.Setenv("PFX_PATH", "passport.pfx")
	if got := names(f.ListTools()); got != "note" {
		t.Errorf("with PFX_PATH the list is %q", got)
	}
}

func TestRepeatedCallJoinsSlowWorkOnce(t *testing.T) {
	f := newFixture(t)
	f.startParkedCall(`{"text":"a"}`)
	f.waitForStarts(1)
	f.callLimit = time.Millisecond
	assertErrorContains(t, f.call("slow", `{"text":"a"}`), "(Rows read: 40 of 100, 40%)")
	f.release <- "first"
	f.callLimit = time.Minute
	assertAnswer(t, f.call("SLOW", `{"Text": "a", "unused": null}`), "first")

	go func() { f.release <- "second" }()
	assertAnswer(t, f.call("slow", `{"text":"a"}`), "second")
	if entries := f.logged(4); f.starts.Load() != 2 || entries[3].Outcome != activity.Unfinished {
		t.Errorf("%d starts; first entry %+v", f.starts.Load(), entries[3])
	}
}

func TestSlowWorkAnswersOnlyTheSameCallOnTheSameSystem(t *testing.T) {
	f := newFixture(t)
	f.startParkedCall(`{"text":"a"}`)
	f.release <- "for a on demo"
	go func() { f.release <- "for b" }()
	assertAnswer(t, f.call("slow", `{"text":"b"}`), "for b")

	f.change(func(saved *settings.Settings) {
		saved.Systems, saved.Current = []settings.System{{Name: "PRD", URL: "https://sap.test"}}, "PRD"
	})
	go func() { f.release <- "for a on PRD" }()
	assertAnswer(t, f.call("slow", `{"text":"a"}`), "for a on PRD")
}

func TestTerminalWaitsForSlowWorkAndTakesAnySize(t *testing.T) {
	f := newFixture(t)
	f.callLimit = time.Nanosecond
	assertAnswer(t, f.Call(t.Context(), Request{Tool: "slow", Terminal: true, OnProgress: func(step report.Progress) {
		f.release <- DescribeProgress(step)
	}}), "Rows read: 40 of 100, 40%")
	if result := f.Call(t.Context(),
		Request{Tool: "repeat", Arguments: jsontext.Value(`{"text":"flood"}`), Terminal: true}); result.Err != nil {
		t.Error(result.Err)
	}
}

func TestCallsInFlightAreBounded(t *testing.T) {
	f := newFixture(t)
	for i := range maxJobs {
		f.startParkedCall(fmt.Sprintf(`{"text":%d}`, i))
	}
	assertErrorContains(t, f.call("echo-text", ""), "already working on 128 calls")
	f.release <- ""
	waitUntil(t, "a free place", func() bool { return f.call("echo-text", "").Err == nil })
}

func TestUnusableLogFailsNoCall(t *testing.T) {
	f := newFixture(t)
	must(t, os.Mkdir(filepath.Join(f.options.Home.Data, "activity.db"), 0o700))
	assertAnswer(t, f.call("echo-text", `{"text":"fine"}`), "fine")
}

// BenchmarkCall measures what the server adds to a tool's own work on the reply's path, logging included.
func BenchmarkCall(b *testing.B) {
	f := newFixture(b)
	for b.Loop() {
		if result := f.call("echo-text", `{"text":"five short rows"}`); result.Err != nil {
			b.Fatal(result.Err)
		}
	}
}
