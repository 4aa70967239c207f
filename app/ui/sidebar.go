package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/assets"
)

var levelColors = map[state.Level]fyne.ThemeColorName{
	state.LevelStarting: widgets.Info, state.LevelReady: widgets.Success, state.LevelBusy: theme.ColorNamePrimary,
	state.LevelPaused: widgets.Info, state.LevelAttention: widgets.Error,
}

func (s *Shell) buildSidebar() fyne.CanvasObject {
	for screen := range state.ScreenWelcome {
		title, icon := describeScreen(screen)
		s.tabs.Add(title, icon, func() { s.state.Screen.Set(screen) })
	}
	// The screens for asking are set apart from those for setting up.
	separator := fyne.CanvasObject(widgets.Pad(3, 6, widget.NewSeparator()))
	tabs := widgets.Column(2, slices.Insert(slices.Clone(s.tabs.Views), int(state.ScreenSystems), separator)...)
	brand := widgets.Row(widgets.Logo(assets.Icon, 34), widgets.Title("Syrup").NoWrap())
	column := widgets.Column(widgets.Gap, widgets.Pad(4, 2, brand), tabs,
		widgets.Grow(), widgets.Pad(2, 4, s.buildStatus()))
	return widgets.MinSize(196,
		0, container.NewStack(widgets.NewSurface(widgets.ColorSidebar, 0),
			widgets.Pad(widgets.LargeGap, widgets.Gap, column)))
}

func (s *Shell) buildStatus() fyne.CanvasObject {
	indicator, title := widgets.NewSurface(widgets.Info, 4.5), widgets.Body("").Bold().Truncate()
	system := widgets.Caption("").Truncate()
	lastAnswer := widgets.Caption("").Truncate()
	savings := widgets.Caption("").Truncate()
	state.Watch(func() {
		if !s.state.IsVisible.Get() {
			return
		}
		status, current := s.state.Status.Get(), s.state.Health.Get()
		indicator.SetColor(levelColors[status.Level])
		title.SetText(i18n.Translate(status.Title))
		system.WithColor(indicators.GetSystemColor(s.state, current.System))
		system.SetText(i18n.T("System: %s", indicators.FormatSystem(s.state, current.System)))
		lastAnswer.SetText(i18n.T("Last answer: %s", i18n.FormatTime(current.LastAnswered)))
		savings.SetText(i18n.T("Saved today: %s", i18n.FormatCompact(float64(s.state.Log.Get().SavedToday))))
		widgets.ShowIf(current.System != "", system)
		widgets.ShowIf(!current.LastAnswered.IsZero(), lastAnswer)
	}, &s.state.Status, &s.state.Health, &s.state.Log, &s.state.IsVisible)
	return widgets.Column(2, widgets.Row(widgets.MinSize(9, 9, indicator), widgets.Grow(title)),
		system, lastAnswer, savings)
}

// buildProductionStrip colors the top of every screen while a production system is in use.
func (s *Shell) buildProductionStrip() fyne.CanvasObject {
	strip := widgets.MinSize(0, 5, widgets.NewSurface(widgets.ColorProduction, 0))
	state.Watch(func() { widgets.ShowIf(s.state.Health.Get().Production, strip) }, &s.state.Health)
	return strip
}
