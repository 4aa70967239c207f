package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"syrup/app/i18n"
	"syrup/app/state"
	activityscreen "syrup/app/ui/screens/activity"
	askscreen "syrup/app/ui/screens/ask"
	clientsscreen "syrup/app/ui/screens/clients"
	coveragescreen "syrup/app/ui/screens/coverage"
	savedscreen "syrup/app/ui/screens/saved"
	settingsscreen "syrup/app/ui/screens/settings"
	sourcesscreen "syrup/app/ui/screens/sources"
	systemsscreen "syrup/app/ui/screens/systems"
	tryscreen "syrup/app/ui/screens/try"
	welcomescreen "syrup/app/ui/screens/welcome"
	"syrup/app/ui/views/clientcard"
	"syrup/app/ui/views/connection"
	"syrup/app/ui/views/resultview"
)

// screenView is a built screen. input is its main text input, or nil.
type screenView struct {
	content fyne.CanvasObject
	input   fyne.Focusable
}

// describeScreen returns a screen's title and icon in the sidebar.
func describeScreen(screen state.Screen) (title string, icon fyne.Resource) {
	switch screen {
	case state.ScreenAsk:
		return i18n.T("Ask"), theme.QuestionIcon()
	case state.ScreenSaved:
		return i18n.T("Saved"), theme.DocumentSaveIcon()
	case state.ScreenCoverage:
		return i18n.T("What can I ask?"), theme.ListIcon()
	case state.ScreenTry:
		return i18n.T("Try"), theme.MediaPlayIcon()
	case state.ScreenActivity:
		return i18n.T("Activity"), theme.HistoryIcon()
	case state.ScreenSystems:
		return i18n.T("Systems"), theme.StorageIcon()
	case state.ScreenClients:
		return i18n.T("Clients"), theme.ComputerIcon()
	case state.ScreenSources:
		return i18n.T("Sources"), theme.DocumentIcon()
	default:
		return i18n.T("Settings"), theme.SettingsIcon()
	}
}

// buildScreen hands a screen the dependencies that it needs.
func (s *Shell) buildScreen(screen state.Screen) (built screenView) {
	c := s.controllers
	results := resultview.Dependencies{State: s.state, Window: s.window, Queries: c.Queries, Questions: c.Questions}
	connections := connection.Dependencies{State: s.state, Window: s.window, Systems: c.Systems}
	switch screen {
	case state.ScreenAsk:
		built.content, built.input = askscreen.New(askscreen.Dependencies{
			Dependencies: results, Conversation: c.Conversation, Settings: c.Settings,
		})
	case state.ScreenSaved:
		built.content = savedscreen.New(results)
	case state.ScreenCoverage:
		built.content = coveragescreen.New(coveragescreen.Dependencies{
			State: s.state, Window: s.window, Systems: c.Systems, Queries: c.Queries,
		})
	case state.ScreenTry:
		built.content = tryscreen.New(tryscreen.Dependencies{
			Dependencies: results, Settings: c.Settings, Systems: c.Systems,
		})
	case state.ScreenActivity:
		built.content, built.input = activityscreen.New(activityscreen.Dependencies{
			State: s.state, Window: s.window, Activity: c.Activity,
		})
	case state.ScreenSystems:
		built.content = systemsscreen.New(systemsscreen.Dependencies{Dependencies: connections, Settings: c.Settings})
	case state.ScreenClients:
		built.content = clientsscreen.New(clientcard.Dependencies{State: s.state, Window: s.window, Clients: c.Clients})
	case state.ScreenSources:
		built.content = sourcesscreen.New(sourcesscreen.Dependencies{
			State: s.state, Window: s.window, Settings: c.Settings, Sources: c.Sources,
		})
	case state.ScreenSettings:
		built.content = settingsscreen.New(settingsscreen.Dependencies{
			State: s.state, Window: s.window, Settings: c.Settings, Autostart: c.Autostart, HTTP: c.HTTP,
			ConfigDirectory: s.options.ConfigDirectory,
		})
	case state.ScreenWelcome:
		built.content = welcomescreen.New(welcomescreen.Dependencies{
			Dependencies: connections, Settings: c.Settings, Clients: c.Clients,
		})
	}
	return built
}
