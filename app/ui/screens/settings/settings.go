// Package settings is the screen of the app's own preferences.
package settings

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/assets"
	"syrup/core/activity"
	"syrup/core/settings"
	"syrup/core/version"
)

// Dependencies are what the screen needs.
type Dependencies struct {
	State     *state.State
	Window    *interaction.Window
	Settings  *controller.Settings
	Autostart *controller.Autostart
	HTTP      *controller.HTTP
	// ConfigDirectory is shown to the user.
	ConfigDirectory string
}

type screen struct{ Dependencies }

// New builds the screen.
func New(dependencies Dependencies) fyne.CanvasObject {
	s := screen{dependencies}
	about := widgets.Column(0, widgets.Heading("Syrup "+version.Number),
		widgets.Caption(i18n.T("Settings are in %s. Syrup sends no telemetry.", s.ConfigDirectory)))
	firstSteps := widgets.NewButton(i18n.T("Show the first steps"), nil, func() {
		s.State.Screen.Set(state.ScreenWelcome)
	})
	return widgets.Page(widgets.Header(i18n.T("Settings"), i18n.T("How Syrup behaves on this computer.")),
		s.buildGeneralCard(), s.buildHTTPCard(), s.buildLimitsCard(),
		widgets.Card(widgets.Row(widgets.Logo(assets.Icon, 44), widgets.Grow(about), firstSteps)))
}

// choice describes a setting that has a few values.
type choice[V comparable] struct {
	label, caption string
	values         []V
	format         func(V) string
	get            func() V
	set            func(*settings.Settings, V)
}

func (s screen) buildChoice[V comparable](c choice[V]) fyne.CanvasObject {
	titles := make([]string, len(c.values))
	for i, value := range c.values {
		titles[i] = c.format(value)
	}
	list := widgets.NewSelect(titles, func(index int) {
		s.Settings.Update(func(saved *settings.Settings) { c.set(saved, c.values[index]) })
	})
	state.Watch(func() { list.Sync(titles, c.format(c.get())) }, &s.State.Settings)
	return widgets.Field(c.label, widgets.Row(widgets.MinSize(180, 0, list), widgets.Grow(widgets.Caption(c.caption))))
}

func (s screen) buildGeneralCard() fyne.CanvasObject {
	autostart := widgets.NewCheck(i18n.T("Start Syrup at login"), s.Autostart.SetEnabled)
	pause := widgets.NewCheck(i18n.T("Pause access for every client"), s.Settings.SetPaused)
	state.Watch(func() {
		autostart.Sync(s.State.StartsAtLogin.Get())
		pause.Sync(s.State.Settings.Get().Paused)
	}, &s.State.Settings, &s.State.StartsAtLogin)
	titles := map[string]string{
		string(widgets.Light): i18n.T("Light"), string(widgets.Dark): i18n.T("Dark"),
		i18n.English: "English", i18n.German: "Deutsch",
	}
	formatOption := func(value string) string { return cmp.Or(titles[value], i18n.T("Like the desktop")) }
	return widgets.Card(widgets.Heading(i18n.T("General")), widgets.Row(widgets.Grow(autostart), widgets.Grow(pause)),
		s.buildChoice(choice[string]{
			label: i18n.T("Appearance"), values: []string{"", string(widgets.Light), string(widgets.Dark)},
			format: formatOption,
			get:    func() string { return s.State.Settings.Get().Appearance },
			set:    func(saved *settings.Settings, value string) { saved.Appearance = value },
		}),
		s.buildChoice(choice[string]{
			label: i18n.T("Language"), caption: i18n.T("It changes when Syrup next starts."),
			values: []string{"", i18n.English, i18n.German}, format: formatOption,
			get: func() string { return s.State.Settings.Get().Language },
			set: func(saved *settings.Settings, value string) { saved.Language = value },
		}),
		s.buildChoice(choice[int]{
			label:   i18n.T("Context window"),
			caption: i18n.T("As set for your model. It scales the bars and caps the savings."),
			values:  []int{4096, activity.DefaultContextWindow, 16384, 32768, 131072, 200000, 1000000},
			format:  i18n.FormatTokens, get: s.State.GetContextWindow,
			set: func(saved *settings.Settings, value int) { saved.ContextWindow = value },
		}))
}

func (s screen) buildLimitsCard() fyne.CanvasObject {
	rowLimit := s.buildChoice(choice[int]{
		label: i18n.T("Row limit"), caption: i18n.T("The most that one total or one export reads."),
		values: []int{50_000, 200_000, 500_000, settings.DefaultRowLimit, 5_000_000},
		format: func(limit int) string { return i18n.N(limit, "%s row", "%s rows") },
		get:    func() int { return s.State.Settings.Get().MaxRows() },
		set:    func(saved *settings.Settings, value int) { saved.RowLimit = value },
	})
	task := s.Window.NewTask()
	getProxy := func() string { return s.State.Settings.Get().Proxy }
	var proxy *widgets.Entry
	proxy, proxyRow := s.buildEntry(i18n.T("The computer's; or direct, or http://user@proxy:8080"),
		getProxy, func(text string) {
			// A password in the text goes to the keychain, and then disappears from the entry.
			task.RunShort(i18n.T("Saving"), func() error { return s.Settings.SaveSourceProxy(text) },
				func() { proxy.SetText(getProxy()) })
		})
	proxyCaption := widgets.Caption(i18n.T("For Notes, Help, Community and downloads. Each system has its own."))
	return widgets.Card(widgets.Heading(i18n.T("Limit and proxy")), rowLimit,
		widgets.Field(i18n.T("Proxy"), widgets.Column(widgets.SmallGap, proxyRow, proxyCaption)), task.View)
}

// buildEntry saves its text on Enter or with a button, which shows only while the text differs from the saved one.
func (s screen) buildEntry(
	placeholder string, getSaved func() string, save func(text string),
) (*widgets.Entry, fyne.CanvasObject) {
	entry := widgets.NewEntry(placeholder)
	apply := widgets.NewButton(i18n.T("Apply"), nil, func() { save(strings.TrimSpace(entry.Text)) }).Primary()
	row := widgets.Row(widgets.Grow(entry), apply)
	var savedText string
	entry.OnSubmitted = func(string) { apply.OnTapped() }
	entry.OnChanged = func(text string) {
		widgets.ShowIf(text != savedText, apply)
		row.Refresh()
	}
	state.Watch(func() {
		if getSaved() != savedText {
			savedText = getSaved()
			entry.SetText(savedText)
		}
		entry.OnChanged(entry.Text)
	}, &s.State.Settings)
	return entry, row
}
