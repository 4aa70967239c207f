// Package sources is the screen that switches the knowledge sources on and off.
package sources

import (
	"fyne.io/fyne/v2"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/core/report"
	"syrup/core/settings"
)

// Dependencies are what the screen needs.
type Dependencies struct {
	State    *state.State
	Window   *interaction.Window
	Settings *controller.Settings
	Sources  *controller.Sources
}

type screen struct{ Dependencies }

// New builds the screen.
func New(dependencies Dependencies) fyne.CanvasObject {
	s := screen{dependencies}
	cost := widgets.Caption("")
	state.Watch(func() {
		tools := i18n.FormatToolList(s.State.ListTools(nil))
		cost.SetText(i18n.T("Clients now get %s. A client may need a restart to see a change.", tools))
		widgets.ShowIf(tools != "", cost)
	}, &s.State.Settings, &s.State.Server)
	header := widgets.Header(i18n.T("Sources"),
		i18n.T("What a model may look up besides your SAP data. Each is off until you switch it on."))
	return widgets.Page(widgets.Column(widgets.SmallGap, header, cost),
		s.buildCard(settings.SourceNotes, "SAP Notes",
			i18n.T("Notes and Knowledge Base Articles, read with your S-user."),
			report.NotesNotice, s.buildNotesPanel()),
		s.buildCard(settings.SourceDocs, i18n.T("Documentation"),
			i18n.T("UI5, CAP, ABAP, BTP and your own guides, searched offline."),
			report.DocsNotice, s.buildLibraryPanel()),
		s.buildCard(settings.SourceHelp, "SAP Help",
			i18n.T("The Help Portal, by product and version."), report.HelpNotice),
		s.buildCard(settings.SourceCommunity, "SAP Community",
			i18n.T("Blog posts, questions and their accepted answers."), report.CommunityNotice))
}

// buildCard shows panels only while source is on. privacyNotice is English.
func (s screen) buildCard(
	source settings.Source, title, purpose, privacyNotice string, panels ...fyne.CanvasObject,
) fyne.CanvasObject {
	toggle := widgets.NewCheck(i18n.T("Use %s", title), func(isOn bool) {
		s.Settings.Update(func(saved *settings.Settings) { saved.Switch(source, isOn) })
	})
	state.Watch(func() {
		toggle.Sync(s.State.Settings.Get().Enabled(source))
		widgets.ShowIf(toggle.Checked, panels...)
	}, &s.State.Settings)
	header := widgets.Column(widgets.SmallGap,
		widgets.Row(widgets.Grow(widgets.Column(0, widgets.Heading(title), widgets.Body(purpose))), toggle),
		widgets.Caption(i18n.Translate(privacyNotice)))
	return widgets.Card(append([]fyne.CanvasObject{header}, panels...)...)
}

// onPanelShown calls load each time the source's panel appears, unless task has something to show.
func (s screen) onPanelShown(source settings.Source, task *interaction.Task, load func()) {
	var wasShown bool
	state.Watch(func() {
		isShown := s.State.Screen.Get() == state.ScreenSources && s.State.Settings.Get().Enabled(source)
		if isShown && !wasShown && !task.View.Visible() {
			load()
		}
		wasShown = isShown
	}, &s.State.Settings, &s.State.Screen)
}
