package ui

import (
	"errors"
	"slices"

	"fyne.io/fyne/v2"

	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/widgets"
	"syrup/core/health"
	"syrup/core/settings"
)

// banner is a problem, and the button that leads out of it. action may be nil.
type banner struct {
	severity         widgets.Severity
	text, actionText string
	action           func()
}

// problemScreens lists the screens that show a kind of problem themselves. The first is where it is fixed.
var problemScreens = map[health.Kind][]state.Screen{
	health.NoSystem:            {state.ScreenSystems, state.ScreenAsk, state.ScreenTry},
	health.ClientNeedsRepair:   {state.ScreenClients},
	health.ClientSystemMissing: {state.ScreenClients},
	health.HTTPStopped:         {state.ScreenSettings},
}

// buildBanner shows, above every screen, the most severe problem that the screen does not show itself.
func (s *Shell) buildBanner() fyne.CanvasObject {
	box := widgets.Column(0)
	box.Hide()
	var shownText string
	// dismissed holds the texts of the warnings that the user has closed.
	var dismissed state.Value[[]string]
	state.Watch(func() {
		next := s.chooseBanner(&dismissed)
		if next.text == shownText {
			return // A new button would lose the keyboard focus.
		}
		shownText = next.text
		if next.text == "" {
			widgets.SetChildren(box)
			return
		}
		button := widgets.NewButton(next.actionText, nil, next.action)
		widgets.ShowIf(next.action != nil, button)
		widgets.SetChildren(box, widgets.MinSize(0, widgets.Gap, widgets.Row()),
			widgets.Pad(0, widgets.Margin, widgets.Notice(next.severity, next.text, button)))
	}, &s.state.Health, &s.state.Screen, &s.state.LastCrash, &dismissed)
	return box
}

func (s *Shell) chooseBanner(dismissed *state.Value[[]string]) banner {
	for _, finding := range s.state.Health.Get().Problems {
		text := i18n.FormatProblem(finding)
		switch finding.Kind {
		case health.SettingsUnreadable:
			if errors.Is(s.state.SettingsErr.Get(), settings.ErrDamaged) {
				return banner{widgets.Error, text, i18n.T("Restore the last save"), s.controllers.Settings.Restore}
			}
			return banner{severity: widgets.Error, text: text}
		case health.ServerStopped:
			return banner{severity: widgets.Error, text: text}
		case health.Paused:
			return banner{widgets.Warning, text, i18n.T("Resume"), func() { s.controllers.Settings.SetPaused(false) }}
		case health.CertificateExpiring:
			if !slices.Contains(dismissed.Get(), text) {
				return banner{
					widgets.Warning, text, i18n.T("Dismiss"), func() {
						dismissed.Publish(append(dismissed.Get(), text))
					},
				}
			}
		default:
			screens, severity := problemScreens[finding.Kind], widgets.Warning
			if screens == nil {
				screens, severity = []state.Screen{state.ScreenSystems}, widgets.Error
			}
			if !slices.Contains(screens, s.state.Screen.Get()) {
				title, _ := describeScreen(screens[0])
				return banner{severity, text, i18n.T("Open %s", title), func() { s.state.Screen.Set(screens[0]) }}
			}
		}
	}
	if path := s.state.LastCrash.Get(); path != "" {
		text := i18n.T("Syrup closed unexpectedly last time. The details are in %s.", path)
		return banner{widgets.Warning, text, i18n.T("Dismiss"), func() { s.state.LastCrash.Set("") }}
	}
	return banner{}
}
