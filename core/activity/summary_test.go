package activity_test

import (
	"os"
	"testing"
	"time"

	"syrup/core/activity"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
)

func newSavingEntry(client, system string, before, after int) activity.Entry {
	call := entry("query-sap")
	call.Client, call.System, call.Savings = client, system, report.Savings{Before: before, After: after}
	return call
}

func TestSummaryCountsOnlyModelsOnRealSystemsAndCapsEachCall(t *testing.T) {
	log := open(t, newHome(t))
	earlier := newSavingEntry("Cursor", "PRD", 1100, 100)
	earlier.Time = earlier.Time.AddDate(0, 0, -2)
	must(t, log.Add(earlier,
		newSavingEntry("LM Studio", "PRD", 3_000_000, 200),
		newSavingEntry("LM Studio", "PRD", 3600, 100),
		newSavingEntry("LM Studio", "PRD", 0, 50),
		newSavingEntry("LM Studio", settings.DemoName, 9000, 100),
		newSavingEntry(activity.ClientApp, "PRD", 9000, 100),
		newSavingEntry(activity.ClientTerminal, "PRD", 9000, 100)))

	summary, err := log.Summarize(activity.Filter{}, 0)
	must(t, err)
	if summary.CallCount != 3 || summary.Saved != 1000+8192+3500 || summary.MedianFactor != 36 ||
		summary.SavedToday() != 8192+3500 || summary.Days[activity.RetentionDays-3].Saved != 1000 {
		t.Errorf("summary = %+v", summary)
	}
	summary, err = log.Summarize(activity.Filter{Client: "LM Studio"}, 2000)
	if err != nil || summary.Saved != 4000 {
		t.Errorf("filtered summary for a window of 2000 tokens = %d, %v", summary.Saved, err)
	}
}

func TestContactsFollowTheLatestOutcome(t *testing.T) {
	log := open(t, newHome(t))
	answered, failed, cached := entry("t"), entry("t"), entry("t")
	answered.Time, answered.Requests = answered.Time.Add(-time.Hour), []report.Request{{Status: 200}}
	failed.Time, failed.Outcome, failed.Fault = failed.Time.Add(-time.Minute), activity.Failed, problem.Unreachable
	// The older outcome arrives last, and the newest call sent no request.
	for _, call := range []activity.Entry{failed, cached, answered} {
		must(t, log.Add(call))
	}
	must(t, log.Clear())
	contacts, err := log.ReadContacts()
	must(t, err)
	if contact := contacts.FindSystem("prd"); contact.Fault != problem.Unreachable ||
		!contact.LastAnswered.Equal(answered.Time) {
		t.Errorf("contact = %+v", contact)
	}
	must(t, log.RecordContact("PRD", "", ""))
	if contacts, err = log.ReadContacts(); err != nil || contacts.FindSystem("PRD").Fault != "" {
		t.Errorf("after a passed test: %+v, %v", contacts, err)
	}
}

// format1Schema is the database as Syrup 0.1.0 created it.
const format1Schema = `
CREATE TABLE calls (
	id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER, client TEXT, system TEXT, tool TEXT, arguments TEXT,
	outcome TEXT, error TEXT, duration INTEGER, requests TEXT, request_count INTEGER,
	before INTEGER, after INTEGER, estimated INTEGER, words TEXT);
CREATE INDEX calls_by_time ON calls (time, client, system, tool, outcome, words);
CREATE TABLE days (
	day TEXT, client TEXT, system TEXT, tool TEXT,
	calls INTEGER, errors INTEGER, before INTEGER, after INTEGER, estimated INTEGER,
	PRIMARY KEY (day, client, system, tool)) WITHOUT ROWID;
CREATE TABLE pulse (revision INTEGER, busy_until INTEGER);
INSERT INTO pulse VALUES (0, 0);
INSERT INTO days VALUES ('2026-01-05', 'LM Studio', 'PRD', 'query-sap', 7, 1, 900000, 700, 1);
PRAGMA user_version = 1;`

func TestFormat1KeepsItsEntriesAndFigures(t *testing.T) {
	home := newHome(t)
	must(t, os.MkdirAll(home.Data, 0o700))
	db, called := directly(t, home), time.Now().Add(-time.Hour)
	_, err := db.Exec(format1Schema)
	must(t, err)
	_, err = db.Exec(`INSERT INTO calls VALUES (1, ?, 'LM Studio', 'PRD', 'query-sap', '{}', 'answered', '', 5,
		'[{"method":"GET","url":"/a","status":200,"bytes":3,"duration":4000}]', 1, 50000, 100, 1, '')`, called.UnixNano())
	must(t, err)
	must(t, db.Close())

	log := open(t, home)
	entries, err := log.List(activity.Filter{})
	must(t, err)
	expected := report.Savings{Before: 50000, After: 100, Estimated: true}
	if len(entries) != 1 || entries[0].Savings != expected || entries[0].Requests[0].Duration != 4*time.Microsecond {
		t.Errorf("entries = %+v", entries)
	}
	if totals, err := log.Totals(); err != nil || totals.Calls != 7 || totals.Before != 900000 {
		t.Errorf("totals = %+v, %v", totals, err)
	}
	if contacts, err := log.ReadContacts(); err != nil || !contacts.FindSystem("PRD").LastAnswered.Equal(called) {
		t.Errorf("contacts = %+v, %v", contacts, err)
	}
}

func TestRunningCallIsListedUntilItEnds(t *testing.T) {
	home := newHome(t)
	running := make(chan activity.RunningCall, 1)
	running <- activity.NewRunningCall(entry("query-sap"), report.Progress{Done: 1, Total: 4})
	recorder := activity.NewRecorder(activity.Open(home), func() []activity.RunningCall {
		select {
		case call := <-running:
			running <- call
			return []activity.RunningCall{call}
		default:
			return nil
		}
	})
	defer recorder.Close()
	reader, done := open(t, home), recorder.Working()
	countRunning := func() int {
		calls, err := reader.ListRunning()
		must(t, err)
		return len(calls)
	}
	waitUntil(t, "the running call", func() bool { return countRunning() == 1 })
	<-running
	done()
	waitUntil(t, "the end of the running call", func() bool { return countRunning() == 0 })
}
