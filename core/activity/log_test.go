package activity_test

import (
	"bytes"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"syrup/core/activity"
	"syrup/core/report"
	"syrup/core/settings"
)

func newHome(t testing.TB) settings.Home {
	return settings.NewHome(filepath.Join(t.TempDir(), "Jürgen's 100% #1"))
}

func open(t testing.TB, home settings.Home) *activity.Log {
	log := activity.Open(home)
	t.Cleanup(func() { log.Close() })
	return log
}

func logFile(home settings.Home) string { return filepath.Join(home.Data, "activity.db") }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func entry(tool string) activity.Entry {
	return activity.Entry{
		Time: time.Now(), Client: "LM Studio", System: "PRD", Tool: tool, Arguments: "{}", Outcome: activity.Answered,
	}
}

func toolsOf(t testing.TB, log *activity.Log, filter activity.Filter) string {
	t.Helper()
	entries, err := log.List(filter)
	must(t, err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Tool)
	}
	return strings.Join(names, " ")
}

func TestEntryComesBackWhole(t *testing.T) {
	log := open(t, newHome(t))
	expected := activity.Entry{
		ID: 1, Time: time.Now().Round(0), Client: "c", System: "s",
		Tool: "t", Arguments: `{"top":12345678901234567890}`,
		Outcome: activity.Failed, Error: "No.", Duration: time.Second, RequestCount: 1,
		Requests: []report.Request{
			{Method: "GET", URL: "https://sap.test/a?$top=1", Status: 200, Bytes: 7, Duration: time.Millisecond},
		},
		Before: 9, After: 3, Estimated: true,
	}
	must(t, log.Add(expected))
	got, err := log.List(activity.Filter{})
	must(t, err)
	if !reflect.DeepEqual(got, []activity.Entry{expected}) {
		t.Errorf("got  %+v\nexpected %+v", got, expected)
	}
}

func TestFilters(t *testing.T) {
	log := open(t, newHome(t))
	now := time.Now()
	must(t, log.Add(
		activity.Entry{
			Time: now.Add(-4 * time.Second), Client: "Claude", System: "PRD", Tool: "a",
			Arguments: `{"name": "M\u00dcLLER"}`, Outcome: activity.Answered,
		},
		activity.Entry{
			Time: now.Add(-3 * time.Second), Client: "Cursor", System: "PRD",
			Tool: "b", Outcome: activity.Failed, Error: "100% wrong",
		},
		activity.Entry{
			Time: now.Add(-2 * time.Second), Client: "Claude", System: "QAS", Tool: "c", Outcome: activity.LogonRefused,
		},
		activity.Entry{Time: now.Add(-1 * time.Second), Client: "Claude", Tool: "d", Outcome: activity.Cancelled},
	))
	for filter, expected := range map[activity.Filter]string{
		{}:                                   "d c b a",
		{Client: "claude"}:                   "d c a",
		{System: "prd"}:                      "b a",
		{Tool: "c"}:                          "c",
		{ErrorsOnly: true}:                   "c b",
		{ErrorsOnly: true, Client: "Claude"}: "c",
		{Text: " müller"}:                    "a",
		{Text: "%"}:                          "b",
		{Text: "' OR 1=1 --"}:                "",
		{Offset: 1, Limit: 2}:                "c b",
	} {
		if got := toolsOf(t, log, filter); got != expected {
			t.Errorf("%+v: got %q, expected %q", filter, got, expected)
		}
	}
	if count, err := log.Count(activity.Filter{Client: "Claude", Limit: 1}); err != nil || count != 3 {
		t.Errorf("Count = %d, %v", count, err)
	}
	expected := activity.Choices{
		Clients: []string{"Claude", "Cursor"}, Tools: []string{"a", "b", "c", "d"}, Systems: []string{"PRD", "QAS"},
	}
	if got, err := log.Choices(); err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("Choices = %+v, %v", got, err)
	}
}

func TestTotalsOutliveEntriesAndCountOnlyCallsWithABefore(t *testing.T) {
	home := newHome(t)
	log := open(t, home)
	old, yesterday, today, failed := entry("old"), entry("yesterday"), entry("today"), entry("failed")
	old.Time, old.Savings = old.Time.AddDate(0, 0, -activity.RetentionDays-1), report.Savings{Before: 1000, After: 100}
	yesterday.Time = yesterday.Time.AddDate(0, 0, -1)
	yesterday.Savings = report.Savings{Before: 200, After: 20, Estimated: true}
	today.Savings = report.Savings{Before: 30, After: 3}
	failed.Outcome, failed.Savings = activity.Failed, report.Savings{After: 50}
	must(t, log.Add(old, yesterday, today))
	must(t, log.Add(failed))

	var stored int
	must(t, directly(t, home).QueryRow("SELECT count(*) FROM calls").Scan(&stored))
	if stored != 3 {
		t.Errorf("the file holds %d entries; the old one should be gone", stored)
	}
	expected := activity.Totals{Calls: 4, Errors: 1, Before: 1230, After: 123, Estimated: true}
	if got, err := log.Totals(); err != nil || got != expected {
		t.Errorf("Totals = %+v, %v", got, err)
	}
}

func directly(t testing.TB, home settings.Home) *sql.DB {
	db, err := sql.Open("sqlite", logFile(home))
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return db
}

func TestOneCallAddsLittle(t *testing.T) {
	log := open(t, newHome(t))
	huge := entry("huge")
	huge.Arguments, huge.Requests = strings.Repeat("ü", 1<<20), make([]report.Request, 400)
	must(t, log.Add(huge))
	got, err := log.List(activity.Filter{})
	must(t, err)
	if e := got[0]; len(e.Arguments) > 4096 || !strings.HasSuffix(e.Arguments, "ü…") ||
		len(e.Requests) != 50 || e.RequestCount != 400 {
		t.Errorf("kept %d bytes of arguments and %d of %d requests", len(e.Arguments), len(e.Requests), e.RequestCount)
	}
}

func TestClearLeavesNoTraceAndOthersNotice(t *testing.T) {
	home := newHome(t)
	writer, reader := open(t, home), open(t, home)
	revisions := map[int64]bool{}
	poll := func() {
		status, err := reader.ReadStatus()
		must(t, err)
		revisions[status.Revision] = true
	}
	poll()
	private := entry("t")
	private.Arguments = `{"name":"confidential"}`
	must(t, writer.Add(private))
	poll()
	poll()
	must(t, writer.Clear())
	poll()
	if totals, _ := reader.Totals(); len(revisions) != 3 || totals.Calls != 0 ||
		toolsOf(t, reader, activity.Filter{}) != "" {
		t.Errorf("revisions %v, totals %+v", revisions, totals)
	}
	files, _ := filepath.Glob(logFile(home) + "*")
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte("confidential")) {
			t.Errorf("%s still holds the argument", file)
		}
	}
}

func TestFilesAreOwnerOnly(t *testing.T) {
	home := newHome(t)
	must(t, open(t, home).Add(entry("t")))
	for _, file := range []string{home.Data, logFile(home), logFile(home) + "-wal", logFile(home) + "-shm"} {
		info, err := os.Stat(file)
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %s", file, info.Mode())
		}
	}
}

func TestDamagedLogIsSetAside(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"not a database": func([]byte) []byte { return bytes.Repeat([]byte("junk"), 2000) },
		"cut off":        func(data []byte) []byte { return data[:len(data)/2] },
		"overwritten": func(data []byte) []byte {
			return append(data[:4096], bytes.Repeat([]byte{0xAB}, len(data)-4096)...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t)
			log := open(t, home)
			must(t, log.Add(entry("lost")))
			must(t, log.Close())
			data, err := os.ReadFile(logFile(home))
			must(t, err)
			must(t, os.WriteFile(logFile(home), damage(data), 0o600))

			var writers sync.WaitGroup
			for range 4 {
				writers.Go(func() {
					if err := open(t, home).Add(entry("new")); err != nil {
						t.Error(err)
					}
				})
			}
			writers.Wait()
			if got := toolsOf(t, log, activity.Filter{}); got != "new new new new" {
				t.Errorf("the new log holds %q", got)
			}
			_, err = os.Stat(logFile(home) + ".damaged")
			must(t, err)
			must(t, log.Clear())
			if _, err := os.Stat(logFile(home) + ".damaged"); err == nil {
				t.Error("Clear left the damaged log, and the arguments in it")
			}
		})
	}
}

func TestDeletedLogIsStartedAnew(t *testing.T) {
	home := newHome(t)
	writer := open(t, home)
	must(t, writer.Add(entry("lost")))
	if os.Remove(logFile(home)) != nil {
		return // Windows protects an open file.
	}
	reader := open(t, home)
	must(t, reader.Add(entry("first")))
	must(t, writer.Add(entry("second")))
	if got := toolsOf(t, open(t, home), activity.Filter{}); got != "second first" {
		t.Errorf("the log holds %q", got)
	}
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	home := newHome(t)
	must(t, open(t, home).Add(entry("t")))
	_, err := directly(t, home).Exec("PRAGMA user_version = 99")
	must(t, err)
	if err := open(t, home).Add(entry("t")); err == nil || !strings.Contains(err.Error(), "newer Syrup") {
		t.Errorf("Add = %v", err)
	}
}

func TestExportKeepsTextAsText(t *testing.T) {
	unguard := strings.NewReplacer("'", "").Replace
	log := open(t, newHome(t))
	rapid.Check(t, func(rt *rapid.T) {
		e := entry("t")
		e.Client = rapid.StringOfN(rapid.RuneFrom([]rune("=+-@\t\n ,;\"'aü1")), 1, 8, -1).Draw(rt, "client")
		e.Error = e.Client
		must(t, log.Add(e))
		var out bytes.Buffer
		must(t, log.Export(&out, activity.Filter{Limit: 1}))
		text, marked := strings.CutPrefix(out.String(), "\uFEFF")
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || !marked || len(rows) != 2 {
			rt.Fatalf("%q: %v", out.String(), err)
		}
		for _, column := range []string{"Client", "Error"} {
			cell := rows[1][slices.Index(rows[0], column)]
			if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 || unguard(cell) != unguard(e.Client) {
				rt.Fatalf("%q became %q", e.Client, cell)
			}
		}
	})
}

func BenchmarkHundredThousandEntries(b *testing.B) {
	home := newHome(b)
	log := open(b, home)
	entries := make([]activity.Entry, 100_000)
	for i := range entries {
		entries[i] = activity.Entry{
			Time: time.Now().Add(time.Duration(i-len(entries)) * 20 * time.Second), Outcome: activity.Answered,
			Client: fmt.Sprint("client-", i%4), System: fmt.Sprint("S", i%3), Tool: fmt.Sprint("get-tool-", i%7),
			Arguments: fmt.Sprintf(`{"entity":"sales orders","filter":"status = open and customer = %d","top":5}`, i),
			Requests: []report.Request{
				{Method: "GET", URL: "https://sap.test/sap/opu/odata/sap/" + strings.Repeat("Field,", 50), Status: 200},
			},
			Before: 9000, After: 200,
		}
	}
	must(b, log.Add(entries...))
	must(b, log.Close())

	page := func(filter activity.Filter) {
		filter.Limit = 200
		_, err := log.List(filter)
		must(b, err)
		_, err = log.Count(filter)
		must(b, err)
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			must(b, log.Close())
			page(activity.Filter{})
			_, choicesErr := log.Choices()
			_, totalsErr := log.Totals()
			_, summaryErr := log.Summarize(activity.Filter{}, 0)
			must(b, errors.Join(choicesErr, totalsErr, summaryErr))
		}
	})
	for name, filter := range map[string]activity.Filter{
		"client": {Client: "client-1"}, "tool": {Tool: "get-tool-1"},
		"system": {System: "S1"}, "errors": {ErrorsOnly: true},
		"common text": {Text: "Open"}, "absent text": {Text: "nowhere"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				page(filter)
			}
		})
	}
	b.Run("status", func(b *testing.B) {
		for b.Loop() {
			_, err := log.ReadStatus()
			must(b, err)
		}
	})
}
