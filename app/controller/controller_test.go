package controller_test

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"syrup/app/controller"
	"syrup/app/state"
	"syrup/core/activity"
	"syrup/core/clients"
	"syrup/core/health"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
)

// fixture has controllers without a core, whose UI thread is the test's.
type fixture struct {
	controller.Set
	t     *testing.T
	state *state.State
	home  settings.Home
	queue chan func()
}

func newFixture(t *testing.T) *fixture {
	directory := t.TempDir()
	f := &fixture{t: t, state: state.New(), home: settings.NewHome(directory), queue: make(chan func(), 1024)}
	scheduler := controller.NewScheduler(func(update func()) { f.queue <- update })
	f.Set = controller.New(f.state, scheduler, f.home, clients.Host{OS: runtime.GOOS, Home: directory})
	f.state.IsVisible.Set(true)
	f.Start()
	t.Cleanup(f.Stop)
	return f
}

func (f *fixture) waitUntil(description string, condition func() bool) {
	f.t.Helper()
	for timeout := time.After(time.Minute); !condition(); {
		select {
		case update := <-f.queue:
			update()
		case <-timeout:
			f.t.Fatalf("timed out waiting for %s", description)
		}
	}
}

func TestChangesAreSavedInOrderEvenWhenTheAppStops(t *testing.T) {
	f := newFixture(t)
	for window := 1; window <= 20; window++ {
		f.Settings.Update(func(saved *settings.Settings) { saved.ContextWindow = window })
	}
	f.Stop()
	if saved, err := settings.NewStore(f.home).Load(); err != nil || saved.ContextWindow != 20 {
		t.Errorf("context window = %d, %v", saved.ContextWindow, err)
	}
}

func TestAMissingCoreFailsQuestionsAndHealth(t *testing.T) {
	f := newFixture(t)
	f.waitUntil("the status", func() bool { return f.state.Status.Get().Title == "Server stopped" })
	for _, ask := range []func(){
		func() { f.Conversation.Ask("typed") },
		func() { f.Conversation.RunSample("sample", report.Call{Tool: "query-sap"}) },
	} {
		ask()
		turn := f.state.GetRunningTurn()
		f.Conversation.Ask("ignored while a turn runs")
		f.waitUntil("the end of the turn", func() bool { return turn.HasEnded })
		if !strings.Contains(turn.Failure.Error, "syrup-mcp is missing") {
			t.Errorf("turn = %+v", turn)
		}
	}
	if turns := f.state.Turns.Get(); len(turns) != 2 {
		t.Errorf("%d turns, expected 2", len(turns))
	}
}

func TestTheStateFollowsAnotherProcessesLog(t *testing.T) {
	f := newFixture(t)
	otherLog := activity.Open(f.home)
	defer otherLog.Close()
	err := otherLog.Add(activity.Entry{
		Time: time.Now(), Client: "LM Studio", System: "PRD", Outcome: activity.Answered,
		Before: 50_000, After: 100,
	})
	if err != nil {
		t.Fatal(err)
	}
	f.waitUntil("the savings", func() bool { return f.state.Log.Get().SavedToday == activity.DefaultContextWindow })
	f.Settings.Update(func(saved *settings.Settings) { saved.ContextWindow = 4096 })
	f.waitUntil("the savings under a smaller window", func() bool { return f.state.Log.Get().SavedToday == 4096 })
}

func TestAProblemIsNotifiedOncePerOccurrence(t *testing.T) {
	appState := state.New()
	appState.Settings.Set(settings.Settings{Current: "PRD", Systems: []settings.System{{Name: "PRD"}}})
	setFault := func(fault problem.Kind, offset time.Duration) {
		contact := activity.Contact{System: "PRD", Fault: fault, Time: time.Now().Add(offset)}
		appState.Contacts.Set(activity.Contacts{Systems: []activity.Contact{contact}})
	}
	setFault(problem.Unreachable, -time.Hour)
	notificationCount := 0
	controller.NotifyOfProblems(appState, func(health.Problem) { notificationCount++ })
	for index, step := range []struct {
		fault         problem.Kind
		expectedCount int
	}{
		{problem.Unreachable, 1}, {problem.Unreachable, 1}, {problem.None, 1}, {problem.Unreachable, 2},
	} {
		if index == 0 && notificationCount > 0 {
			t.Error("a failure from before the start was notified")
		}
		setFault(step.fault, time.Second)
		if notificationCount != step.expectedCount {
			t.Errorf("after step %d: %d notifications, expected %d", index, notificationCount, step.expectedCount)
		}
	}
}
