// Package state holds what the tray and the screens show. It does no I/O and knows no widget.
package state

import (
	"cmp"
	"slices"

	"syrup/app/questions"
	"syrup/core/activity"
	"syrup/core/clients"
	"syrup/core/health"
	"syrup/core/report"
	"syrup/core/settings"
)

// Screen identifies a screen. The order is that of the sidebar and of the shortcuts.
type Screen int

// The screens. ScreenWelcome fills the window and is not in the sidebar.
const (
	ScreenAsk Screen = iota
	ScreenSaved
	ScreenCoverage
	ScreenTry
	ScreenActivity
	ScreenSystems
	ScreenClients
	ScreenSources
	ScreenSettings
	ScreenWelcome
)

// State belongs to the UI thread.
type State struct {
	Settings    Value[settings.Settings]
	SettingsErr Value[error]
	// SaveErr is published whenever a change of the settings fails.
	SaveErr Value[error]
	Clients Value[[]clients.Status]
	// Logons has the status of each system's credentials.
	Logons   Value[[]report.SystemStatus]
	Passport Value[*report.Certificate]
	// Coverage holds the latest check of each system, by name.
	Coverage Value[map[string]report.Coverage]

	Server Value[Server]
	HTTP   Value[HTTPServer]

	Log          Value[Log]
	Contacts     Value[activity.Contacts]
	RunningCalls Value[[]activity.RunningCall]
	IsBusy       Value[bool]

	Models    Value[Models]
	Turns     Value[[]*Turn]
	Questions Value[Questions]

	Screen Value[Screen]
	// TryDraft is published to fill the form of Try, and RunRequest to run a saved question.
	TryDraft   Value[report.Call]
	RunRequest Value[questions.Question]
	// IsVisible is false while only the tray shows. IsFocused is false while another program has the focus.
	IsVisible, IsFocused Value[bool]
	StartsAtLogin        Value[bool]
	// LastCrash is the path of the last run's trace, until the user has dismissed it.
	LastCrash Value[string]

	// Health and Status are derived from the values above.
	Health Value[health.Report]
	Status Value[Status]
}

// Server is the core that the app keeps running. It is neither running nor failed while it first starts.
type Server struct {
	IsRunning bool
	// Tools are all that the core has, switched on or not.
	Tools []report.Tool
	Err   error
}

// HTTPServer is the core that serves HTTP.
type HTTPServer struct {
	URL string
	Err error
}

// Log summarizes the activity log. Revision changes with its entries.
type Log struct {
	Revision   int64
	SavedToday int
}

// Questions are the saved questions, or the reason why they cannot be read.
type Questions struct {
	List []questions.Question
	Err  error
}

// New returns a State whose Health and Status follow its other values.
func New() *State {
	s := &State{}
	s.IsFocused.Set(true)
	Watch(s.updateHealth,
		&s.Settings, &s.SettingsErr, &s.Logons, &s.Contacts, &s.Clients, &s.Passport, &s.Server, &s.HTTP, &s.IsBusy)
	return s
}

// IsShown reports whether the user can see screen.
func (s *State) IsShown(screen Screen) bool { return s.IsVisible.Get() && s.Screen.Get() == screen }

// OpenInTry shows call in the form of Try.
func (s *State) OpenInTry(call report.Call) {
	s.Screen.Set(ScreenTry)
	s.TryDraft.Publish(call)
}

// RunSaved runs question on the screen of saved questions.
func (s *State) RunSaved(question questions.Question) {
	s.Screen.Set(ScreenSaved)
	s.RunRequest.Publish(question)
}

// GetCurrentSystem returns the name of the system in use, or "" if there is none.
func (s *State) GetCurrentSystem() string { return s.Health.Get().System }

// ListSystemNames lists the saved systems, and the demo last.
func (s *State) ListSystemNames() (names []string) {
	for _, system := range s.Settings.Get().Systems {
		names = append(names, system.Name)
	}
	return append(names, settings.DemoName)
}

// IsProduction reports whether the named system is marked as production.
func (s *State) IsProduction(name string) bool {
	system, err := s.Settings.Get().System(name)
	return name != "" && err == nil && system.Production
}

// GetContextWindow returns the context window of the user's model, in tokens.
func (s *State) GetContextWindow() int {
	return cmp.Or(s.Settings.Get().ContextWindow, activity.DefaultContextWindow)
}

// ListTools returns the tools of the sources that are switched on. sources, unless empty, narrow them.
func (s *State) ListTools(sources []settings.Source) (list report.ToolList) {
	isOffered := func(name string) bool {
		source := settings.Source(name)
		return s.Settings.Get().Enabled(source) && (len(sources) == 0 || slices.Contains(sources, source))
	}
	for _, tool := range s.Server.Get().Tools {
		if slices.ContainsFunc(tool.Sources, isOffered) {
			list.Tools = append(list.Tools, tool)
			list.Tokens += tool.Tokens
		}
	}
	return list
}

// FindTool returns the named tool, if it is switched on.
func (s *State) FindTool(name string) (report.Tool, bool) {
	for _, tool := range s.ListTools(nil).Tools {
		if tool.Name == name {
			return tool, true
		}
	}
	return report.Tool{}, false
}
