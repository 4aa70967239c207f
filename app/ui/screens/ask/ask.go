// Package ask is the screen on which a user puts a question to a local model.
package ask

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/views/resultview"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

// Dependencies are what the screen needs.
type Dependencies struct {
	resultview.Dependencies
	Conversation *controller.Conversation
	Settings     *controller.Settings
}

type screen struct {
	Dependencies
	input             *widgets.Entry
	send, stop, reset *widgets.Button
	page              *container.Scroll
	transcript, intro *fyne.Container
	modelNotice       *fyne.Container

	turnViews []*turnView
}

// New builds the screen, and returns it with the entry for the question.
func New(dependencies Dependencies) (fyne.CanvasObject, fyne.Focusable) {
	s := &screen{
		Dependencies: dependencies, transcript: widgets.Column(widgets.SmallGap), modelNotice: widgets.Column(0),
	}
	s.input = widgets.NewEntry("")
	s.input.OnSubmitted = func(string) { s.submit() }
	s.send = widgets.NewButton(i18n.T("Send"), theme.MailSendIcon(), s.submit).Primary()
	s.stop = widgets.NewButton(i18n.T("Stop"), theme.MediaStopIcon(), s.Conversation.Stop)
	s.reset = widgets.NewButton(i18n.T("New"), theme.ContentAddIcon(), func() {
		s.Conversation.Reset()
		s.Window.Focus(s.input)
	}).Flat()
	s.intro = s.buildSampleList()
	s.page = container.NewVScroll(widgets.Pad(widgets.SmallGap, widgets.Margin, widgets.Column(widgets.Gap,
		indicators.NewNoSystemNotice(s.State, s.Settings), s.modelNotice, s.intro,
		widgets.Grow(s.transcript), widgets.MinSize(0, 0, widgets.Row()))))
	header := widgets.Row(widgets.Title(i18n.T("Ask")).NoWrap(), widgets.Grow(), s.buildModelPicker(), s.reset)
	footer := widgets.Row(widgets.Grow(s.input),
		widgets.NewButton(i18n.T("Samples…"), nil, s.pickSample).Flat(), s.send, s.stop)
	state.Watch(s.showTurns, &s.State.Turns)
	state.Watch(s.showModelNotice, &s.State.Models, &s.State.Turns)
	return widgets.Column(0, widgets.Pad(widgets.LargeGap, widgets.Margin, header),
		widgets.Grow(s.page), widgets.Footer(footer)), s.input
}

func (s *screen) buildSampleList() *fyne.Container {
	list := widgets.Column(0)
	for _, sample := range report.Samples() {
		button := widgets.NewButton(i18n.Translate(sample.Question),
			theme.NavigateNextIcon(), func() { s.askSample(sample) }).Flat()
		button.Alignment = widget.ButtonAlignLeading
		list.Add(button)
	}
	return widgets.Column(widgets.SmallGap,
		widgets.Muted(i18n.T("Type a question about your SAP data below, or start from one of these.")), list)
}

func (s *screen) pickSample() {
	samples := report.Samples()
	options := make([]interaction.Option, len(samples))
	for i, sample := range samples {
		options[i].Title = i18n.Translate(sample.Question)
	}
	s.Window.Pick(i18n.T("Sample questions"), options, func(index int) { s.askSample(samples[index]) })
}

// askSample goes through the model where there is one, so that follow-ups have their context.
func (s *screen) askSample(sample report.Sample) {
	question := i18n.Translate(sample.Question)
	if s.State.Models.Get().IsUsable() {
		s.Conversation.Ask(question)
	} else {
		s.Conversation.RunSample(question, report.Call{Tool: sample.Tool, Arguments: sample.Arguments})
	}
	s.Window.Focus(s.input)
}

// submit keeps the typed question if it cannot be asked now.
func (s *screen) submit() {
	question, models := strings.TrimSpace(s.input.Text), s.State.Models.Get()
	switch {
	case question == "" || s.State.GetRunningTurn() != nil:
	case models.IsKnown && !models.IsUsable():
		s.Window.OpenDialog(i18n.T("A typed question needs a model"), 560, s.buildModelAdvice(models), i18n.T("Close"))
	default:
		s.input.SetText("")
		s.Conversation.Ask(question)
	}
}

func (s *screen) showTurns() {
	turns := s.State.Turns.Get()
	isRunning := s.State.GetRunningTurn() != nil
	widgets.ShowIf(isRunning, s.stop)
	widgets.ShowIf(!isRunning, s.send)
	widgets.ShowIf(len(turns) == 0, s.intro)
	widgets.EnableIf(len(turns) > 0, s.reset)
	if len(turns) == 0 {
		s.input.SetPlaceHolder(i18n.T("Ask about orders, revenue, stock, partners…"))
		for _, discarded := range s.turnViews {
			discarded.spinner.Stop()
		}
		s.turnViews = nil
		widgets.SetChildren(s.transcript)
		return
	}
	s.input.SetPlaceHolder(i18n.T("Ask a follow-up question"))
	if len(s.turnViews) < len(turns) {
		for _, turn := range turns[len(s.turnViews):] {
			s.turnViews = append(s.turnViews, newTurnView(s.Dependencies.Dependencies, turn))
		}
		s.expand(len(turns) - 1)
	}
	s.turnViews[len(turns)-1].update()
}

// expand shows one turn in full, and the others as their questions.
func (s *screen) expand(index int) {
	rows := make([]fyne.CanvasObject, len(s.turnViews))
	for i, view := range s.turnViews {
		collapsed := widgets.NewButton(i18n.Truncate(view.turn.Question, 72),
			theme.MenuExpandIcon(), func() { s.expand(i) }).Flat()
		collapsed.Alignment = widget.ButtonAlignLeading
		rows[i] = collapsed
	}
	rows[index] = widgets.Grow(s.turnViews[index].view)
	widgets.SetChildren(s.transcript, rows...)
	s.page.Refresh()
	widgets.ScrollIntoView(rows[index])
}
