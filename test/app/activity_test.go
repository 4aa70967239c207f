package app_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"syrup/app/ui/widgets"
	"syrup/core/activity"
	"syrup/core/report"
	"syrup/core/settings"
)

// addCalls spreads count calls over four weeks, up to now. Every tenth failed, and every third is Cursor's.
func addCalls(t testing.TB, home string, count int) {
	entries := make([]activity.Entry, count)
	for i := range entries {
		age := 1 - float64(i+1)/float64(count)
		entries[i] = activity.Entry{
			Time:   time.Now().Add(-time.Duration(age * age * float64(28*24*time.Hour))),
			Client: "LM Studio", System: "Production", Tool: "get-sales-orders",
			Arguments: fmt.Sprintf(`{"soldToParty":"customer-%d."}`, i),
			Outcome:   activity.Answered, Duration: 240 * time.Millisecond,
			RequestCount: 1, Before: 12000, After: 200, Estimated: true,
			Requests: []report.Request{
				{Method: "GET", URL: "/sap/A_SalesOrder?$filter=Note%20eq%20%27a%26b%27&$top=5",
					Status: 200, Bytes: 2048},
			},
		}
		if i%3 == 0 {
			entries[i].Client, entries[i].Tool = "Cursor", "query-sap"
		}
		if i%10 == 0 {
			entries[i].Outcome, entries[i].Error, entries[i].Before = activity.Failed, "No field is named NetAmount.", 0
		}
	}
	log := activity.Open(settings.NewHome(home))
	defer log.Close()
	must(t, log.Add(entries...))
}

func (u *user) searchCalls(text string) {
	u.findEntryByPlaceholder("Search calls").SetText(text)
}

func (u *user) findCallList() *widget.List {
	return findControl(u, "", "of calls", func(*widget.List) bool { return true })
}

func TestActivityIsFilteredExportedAndCleared(t *testing.T) {
	u := newReturningUser(t).withOpener().launch().open("Activity")
	u.waitForText("No calls yet")
	u.checkLayout("activity-empty")
	addCalls(t, u.core.Home, 300)
	u.waitForText("\n300 calls", "2.2 million", "Counted: 270 calls", "Sales orders: customer-298.", "60×",
		"≈12,000 · does not fit", "200 · 3%", "customer-299.", "?$filter=Note eq 'a&b'\n&$top=5")
	u.checkLayout("activity-full")
	chart := findControl(u, "", "of days", func(*widgets.Sparkline) bool { return true })
	chart.MouseIn(&desktop.MouseEvent{Position: fyne.NewPos(1, 1)})
	u.waitForText(time.Now().AddDate(0, 0, 1-activity.RetentionDays).Format("2 Jan") + ": 0")

	u.selectOption("Cursor")
	// Of Cursor's 100 calls 90 succeeded, and each is credited with 8,192 tokens.
	u.waitForText("\n100 calls", "737,280")
	u.toggleCheck("Errors")
	u.waitForText("\n10 calls", "No field is named NetAmount.")
	u.checkLayout("activity-errors")
	u.searchCalls("no such words")
	u.waitForText("No call matches")
	u.searchCalls("CUSTOMER-30.")
	u.waitForText("\n1 call\n")

	u.writeFile("calls.csv", "an earlier export")
	u.tapButton("Export…")
	u.fillEntries("Name", "calls.csv", "Folder", u.directory+"/absent")
	u.tapButton("Save")
	u.waitForText("That folder does not exist.")
	u.fillEntries("Folder", u.directory)
	u.tapButton("Save")
	u.waitForText("calls.csv is already there.")
	u.checkLayout("activity-export")
	if u.readFile("calls.csv") != "an earlier export" {
		t.Error("the file changed before the user agreed")
	}
	u.tapButton("Replace")
	u.waitForText("Saved as")
	if exported := u.readFile("calls.csv"); strings.Count(exported, "customer-") != 1 ||
		!strings.Contains(exported, "customer-30.") {
		t.Errorf("exported %s", exported)
	}
	u.checkLayout("activity-exported")
	u.tapButton("Open")
	if opened := u.waitForOpened(); opened != filepath.Join(u.directory, "calls.csv") {
		t.Errorf("opened %s", opened)
	}

	u.tapButton("Clear…")
	u.tapButton("Clear")
	u.waitForText("No calls yet", "Saved today: 0")
	addCalls(t, u.core.Home, 2)
	u.waitForText("\n2 calls")
}

func TestTheListReachesOldCallsAndKeepsTheChosenOne(t *testing.T) {
	u := newReturningUser(t)
	addCalls(t, u.core.Home, 450)
	u.launch().open("Activity").waitForText("\n450 calls")
	list := u.findCallList()
	u.waitUntil("the oldest call", func() bool {
		u.layOut()
		list.ScrollToBottom()
		return list.Length() == 450
	})
	list.Select(449)
	u.waitForText("customer-0.")
	addCalls(t, u.core.Home, 2)
	u.waitForText("\n452 calls", "customer-0.")
}

func BenchmarkActivityWith100000Calls(b *testing.B) {
	u := newReturningUser(b)
	addCalls(b, u.core.Home, 100_000)
	b.Run("launch", func(b *testing.B) {
		for b.Loop() {
			u.launch().open("Activity").waitForText("\n100,000 calls")
			u.stop()
		}
	})
	u.launch().open("Activity").waitForText("\n100,000 calls")
	// Each round sets a filter and lifts it.
	filter := func(name, matches string, set, lift func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				set()
				u.waitForText(matches)
				b.StopTimer()
				lift()
				u.waitForText("\n100,000 calls")
				b.StartTimer()
			}
		})
	}
	filter("client", "\n33,334 calls", func() { u.selectOption("Cursor") }, func() { u.selectOption("All clients") })
	filter("errors", "\n10,000 calls", func() { u.toggleCheck("Errors") }, func() { u.toggleCheck("Errors") })
	filter("common text", "\n66,666 calls", func() { u.searchCalls("studio") }, func() { u.searchCalls("") })
	filter("rare text", "\n1 call\n", func() { u.searchCalls("customer-77.") }, func() { u.searchCalls("") })
}

func BenchmarkFromACallToItsRow(b *testing.B) {
	u := newReturningUser(b).launch().open("Activity")
	client := u.core.Serve()
	var longest time.Duration
	for count := 1; b.Loop(); count++ {
		b.StopTimer()
		time.Sleep(time.Duration(count*37%200) * time.Millisecond) // Calls meet the app's polling at every phase.
		client.Answer("get-sales-orders", nil)
		b.StartTimer()
		answered := time.Now()
		u.waitForText(fmt.Sprint("\n", count, " call"))
		longest = max(longest, time.Since(answered))
	}
	b.ReportMetric(float64(longest.Milliseconds()), "ms-longest")
}
