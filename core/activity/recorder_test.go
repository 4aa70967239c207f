package activity_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"syrup/core/activity"
	"syrup/core/report"
)

func listNoCalls() []activity.RunningCall { return nil }

func counted() report.Savings { return report.Savings{Before: 10, After: 1} }

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestIdleRecorderTouchesNoFile(t *testing.T) {
	home := newHome(t)
	must(t, activity.NewRecorder(activity.Open(home), listNoCalls).Close())
	if _, err := os.Stat(home.Data); err == nil {
		t.Error("the data folder was made")
	}
}

func TestRunningCallShowsAsBusyAndThenAsAnEntry(t *testing.T) {
	home := newHome(t)
	recorder, reader := activity.NewRecorder(activity.Open(home), listNoCalls), open(t, home)
	defer recorder.Close()
	busy := func() bool {
		status, err := reader.ReadStatus()
		must(t, err)
		return status.Busy
	}
	if busy() {
		t.Fatal("busy before any call")
	}
	done := recorder.Working()
	waitUntil(t, "busy", busy)
	recorder.Record(entry("t"), 0, counted)
	done()
	waitUntil(t, "the counted entry", func() bool {
		totals, _ := reader.Totals()
		return totals.Saved() == 9
	})
	waitUntil(t, "the end of busy", func() bool { return !busy() })
}

func TestRecordNeverWaitsForCounting(t *testing.T) {
	home := newHome(t)
	recorder := activity.NewRecorder(activity.Open(home), listNoCalls)
	release := make(chan struct{})
	for range 3000 {
		recorder.Record(entry("t"), 2<<10, func() report.Savings {
			<-release
			return counted()
		})
	}
	close(release)
	must(t, recorder.Close())
	totals, err := open(t, home).Totals()
	must(t, err)
	if totals.Calls != 3000 || totals.After < 1000 || totals.After > 1100 {
		t.Errorf("expected every call logged, and 8 MB of them counted: %+v", totals)
	}
}

func TestEntriesWaitOutALock(t *testing.T) {
	home := newHome(t)
	reader := open(t, home)
	must(t, reader.Add(entry("before")))
	locker := directly(t, home)
	_, err := locker.Exec("BEGIN IMMEDIATE")
	must(t, err)

	recorder := activity.NewRecorder(activity.Open(home), listNoCalls)
	defer recorder.Close()
	recorder.Record(entry("during"), 0, counted)
	// This write gives up after the recorder's first one has.
	time.Sleep(300 * time.Millisecond)
	if reader.Add(entry("refused")) == nil {
		t.Fatal("the log was not locked")
	}
	_, err = locker.Exec("COMMIT")
	must(t, err)
	waitUntil(t, "the held entry", func() bool { return toolsOf(t, reader, activity.Filter{}) == "during before" })
}

func TestRecorderClosesThoughTheLogCannotBeMade(t *testing.T) {
	home := newHome(t)
	must(t, os.MkdirAll(filepath.Dir(home.Data), 0o700))
	must(t, os.WriteFile(home.Data, nil, 0o600))
	recorder := activity.NewRecorder(activity.Open(home), listNoCalls)
	recorder.Record(entry("t"), 0, counted)
	must(t, recorder.Close())
	if _, err := open(t, home).Totals(); err == nil {
		t.Error("a reader was not told that the log is unusable")
	}
}
