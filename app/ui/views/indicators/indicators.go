// Package indicators holds the small displays that several screens share.
package indicators

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/report"
	"syrup/core/settings"
)

// FormatSystem returns a system's name, with a mark if it is a production system.
func FormatSystem(appState *state.State, name string) string {
	if appState.IsProduction(name) {
		return i18n.T("%s (production)", name)
	}
	return name
}

// GetSystemColor returns the color of a system's name.
func GetSystemColor(appState *state.State, name string) fyne.ThemeColorName {
	if appState.IsProduction(name) {
		return widgets.ColorProduction
	}
	return widgets.ColorMuted
}

// NewSystemBadge names a system in its color.
func NewSystemBadge(appState *state.State, name string) fyne.CanvasObject {
	badge := widgets.Badge(GetSystemColor(appState, name), FormatSystem(appState, i18n.Truncate(name, 64)))
	widgets.ShowIf(name != "", badge)
	return badge
}

// NewNoSystemNotice offers the demo, and shows only while no system is in use.
func NewNoSystemNotice(appState *state.State, preferences *controller.Settings) fyne.CanvasObject {
	notice := widgets.Notice(widgets.Info, i18n.T("No system is in use."),
		widgets.NewButton(i18n.T("Open Systems"), nil, func() { appState.Screen.Set(state.ScreenSystems) }),
		widgets.NewButton(i18n.T("Use demo system"), nil, func() {
			preferences.UseSystem(settings.DemoName)
		}).Primary())
	state.Watch(func() { widgets.ShowIf(appState.GetCurrentSystem() == "", notice) }, &appState.Health)
	return notice
}

// FormatBefore writes the tokens of SAP's plain response, and marks an estimate as one.
func FormatBefore(savings report.Savings) string {
	if savings.Estimated {
		return "≈" + i18n.FormatInt(savings.Before)
	}
	return i18n.FormatInt(savings.Before)
}

// NewTokenComparison draws a call's tokens before and after against contextWindow.
func NewTokenComparison(savings report.Savings, contextWindow int) fyne.CanvasObject {
	newBar := func(title, count string, tokenCount int, colorName fyne.ThemeColorName) fyne.CanvasObject {
		share := fmt.Sprintf("%d%%", (100*tokenCount+contextWindow-1)/contextWindow)
		if tokenCount > contextWindow {
			share, colorName = i18n.T("does not fit"), widgets.Error
		}
		return widgets.Column(widgets.SmallGap,
			widgets.Row(widgets.Grow(widgets.Body(title).Truncate()),
				widgets.Body(i18n.Join(count, share)).Bold().NoWrap()),
			widgets.Gauge(colorName, float32(tokenCount)/float32(contextWindow)))
	}
	return widgets.Column(6,
		newBar(i18n.T("Plain SAP"), FormatBefore(savings), savings.Before, widgets.ColorBefore),
		newBar(i18n.T("With Syrup"), i18n.FormatInt(savings.After), savings.After, theme.ColorNamePrimary),
		widgets.Caption(i18n.T("A full bar is a context window of %s.", i18n.FormatTokens(contextWindow))))
}

// NewModelAdvice says where to get a model server and which model to load.
func NewModelAdvice(window *interaction.Window, title string, actions ...fyne.CanvasObject) fyne.CanvasObject {
	steps := widgets.Column(widgets.SmallGap,
		widgets.Body(i18n.T("1. Install LM Studio from lmstudio.ai. It runs a model on this computer.")),
		widgets.Body(i18n.T("2. In it, download and load a model that is trained for tool use, "+
			"such as Qwen3 4B Instruct 2507.")),
		widgets.Body(i18n.T("3. To ask in Syrup's own window, start the server under Developer. Ollama works too.")))
	download := window.NewOpenButton(i18n.T("Get LM Studio"), "https://lmstudio.ai/download")
	return widgets.Card(widgets.Heading(title), steps,
		widgets.Row(append([]fyne.CanvasObject{download}, actions...)...))
}

// GetCertificateSeverity warns of a certificate that expires soon.
func GetCertificateSeverity(certificate report.Certificate) widgets.Severity {
	if certificate.ExpiresSoon() {
		return widgets.Warning
	}
	return widgets.Success
}
