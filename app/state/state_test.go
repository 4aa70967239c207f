package state_test

import (
	"testing"
	"time"

	"syrup/app/state"
	"syrup/core/activity"
	"syrup/core/clients"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/settings"
)

func newReadyState() *state.State {
	appState := state.New()
	appState.Settings.Set(settings.Settings{
		Current: "PRD", Systems: []settings.System{{Name: "PRD", Production: true}},
	})
	appState.Server.Set(state.Server{IsRunning: true})
	return appState
}

func TestSetNotifiesOnlyOfChanges(t *testing.T) {
	var value state.Value[[]string]
	callCount := 0
	state.Watch(func() { callCount++ }, &value)
	value.Set([]string{"a"})
	value.Set([]string{"a"})
	if callCount != 2 {
		t.Errorf("the observer ran %d times, expected once at first and once for the change", callCount)
	}
}

func TestStatusFollowsItsInputs(t *testing.T) {
	unreachable := activity.Contacts{Systems: []activity.Contact{{System: "PRD", Fault: problem.Unreachable}}}
	expiring := &report.Certificate{Expires: time.Now().AddDate(0, 0, 9)}
	for name, test := range map[string]struct {
		change   func(*state.State)
		expected state.Status
	}{
		"ready":    {func(*state.State) {}, state.Status{Level: state.LevelReady, Title: "Ready"}},
		"starting": {func(s *state.State) { s.Server.Set(state.Server{}) }, state.Status{Title: "Starting"}},
		"busy": {func(s *state.State) { s.IsBusy.Set(true) },
			state.Status{Level: state.LevelBusy, Title: "Answering"}},
		"busy and unreachable": {func(s *state.State) {
			s.Contacts.Set(unreachable)
			s.IsBusy.Set(true)
		}, state.Status{Level: state.LevelAttention, Title: "SAP unreachable"}},
		"paused": {
			func(s *state.State) { s.Settings.Set(settings.Settings{Paused: true}) },
			state.Status{Level: state.LevelPaused, Title: "Paused"},
		},
		"certificate still valid": {
			func(s *state.State) { s.Passport.Set(expiring) }, state.Status{Level: state.LevelReady, Title: "Ready"},
		},
	} {
		appState := newReadyState()
		test.change(appState)
		if status := appState.Status.Get(); status != test.expected {
			t.Errorf("%s: status = %+v, expected %+v", name, status, test.expected)
		}
	}
}

func TestACallWithoutASystemIsNotProduction(t *testing.T) {
	if appState := newReadyState(); !appState.IsProduction("prd") || appState.IsProduction("") {
		t.Error("IsProduction does not follow the named system alone")
	}
}

func TestFindLastCallMatchesTheNamesThatClientsGiveThemselves(t *testing.T) {
	appState, called := newReadyState(), time.Now()
	appState.Contacts.Set(activity.Contacts{Clients: []activity.ClientContact{{Client: "claude-ai", Time: called}}})
	for id, expected := range map[string]time.Time{"claude-desktop": called, "claude-code": {}, "lmstudio": {}} {
		client, err := clients.Find(id)
		if actual := appState.FindLastCall(client); err != nil || !actual.Equal(expected) {
			t.Errorf("last call of %s = %v, %v", id, actual, err)
		}
	}
}

func TestTurnDropsTheWordsBeforeACall(t *testing.T) {
	call := &report.AskCall{Tool: "query-sap", Arguments: `{"top":3}`, Inspection: &report.Inspection{System: "PRD"}}
	var turn state.Turn
	for _, event := range []report.AskEvent{
		{Type: report.AskText, Text: "Let me look."},
		{Type: report.AskCallStarted, Call: call},
		{Type: report.AskCallFinished, Call: call},
		{Type: report.AskText, Text: "Three "},
		{Type: report.AskText, Text: "rows."},
	} {
		turn.Apply(event)
	}
	if turn.Text != "Three rows." || turn.Call != nil || turn.HasEnded ||
		turn.Results[0].System != "PRD" || turn.Results[0].Call.Arguments["top"] != "3" {
		t.Errorf("turn = %+v", turn)
	}
}
