// Package saved is the screen of saved questions.
package saved

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"syrup/app/i18n"
	"syrup/app/questions"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/views/resultview"
	"syrup/app/ui/widgets"
)

type screen struct {
	resultview.Dependencies
	// stage holds the list, or the result of one question.
	stage          *fyne.Container
	listPage       fyne.CanvasObject
	listTask, task *interaction.Task
}

// New builds the screen.
func New(dependencies resultview.Dependencies) fyne.CanvasObject {
	s := &screen{
		Dependencies: dependencies, stage: widgets.Grow(),
		listTask: dependencies.Window.NewTask(), task: dependencies.Window.NewTask(),
	}
	list := widgets.Grow()
	state.Watch(func() { widgets.SetChildren(list, s.buildList()) }, &s.State.Questions, &s.State.Server)
	s.listPage = widgets.Page(
		widgets.Header(i18n.T("Saved"), i18n.T("Questions that run again with one click, on the system in use.")),
		s.listTask.View, list)
	s.showList()
	s.State.RunRequest.Subscribe(func() { s.run(s.State.RunRequest.Get()) })
	return s.stage
}

func (s *screen) showList() {
	s.task.Clear()
	s.Window.Unfocus()
	widgets.SetChildren(s.stage, s.listPage)
}

func (s *screen) buildList() fyne.CanvasObject {
	stored := s.State.Questions.Get()
	if stored.Err != nil {
		return widgets.EmptyState(theme.ErrorIcon(), i18n.T("The saved questions cannot be read"), stored.Err.Error())
	}
	if len(stored.List) == 0 {
		return widgets.EmptyState(theme.DocumentSaveIcon(), i18n.T("No saved questions yet"),
			i18n.T("Choose Save question above any result."),
			widgets.NewButton(i18n.T("Ask a question"), nil, func() { s.State.Screen.Set(state.ScreenAsk) }).Primary())
	}
	cards := widgets.Column(widgets.Gap)
	for _, question := range stored.List {
		cards.Add(s.buildCard(question))
	}
	return cards
}

func (s *screen) buildCard(question questions.Question) fyne.CanvasObject {
	export := widgets.NewButton("Excel…", theme.DownloadIcon(), func() {
		resultview.Export(s.Dependencies, s.listTask, s.State.GetCurrentSystem(), question.Call, question.Name)
	}).Flat()
	tool, _ := s.State.FindTool(question.Tool)
	widgets.ShowIf(tool.Exportable, export)
	remove := widgets.NewButton(i18n.T("Remove…"), nil, func() {
		s.Window.Confirm(i18n.T("Remove this question?"), question.Name, i18n.T("Remove"), func() {
			s.listTask.RunShort(i18n.T("Saving"), func() error { return s.Questions.Remove(question.Name) }, nil)
		})
	}).Flat()
	titles := widgets.Column(0, widgets.Body(question.Name).Bold(),
		widgets.Caption(question.FormatTitle(i18n.Translate)).Truncate())
	run := widgets.NewButton(i18n.T("Run"), theme.MediaPlayIcon(), func() { s.run(question) }).Primary()
	return widgets.Framed(
		widgets.Pad(widgets.Gap, widgets.LargeGap, widgets.Row(widgets.Grow(titles), remove, export, run)))
}

func (s *screen) run(question questions.Question) {
	result := widgets.Grow()
	header := widgets.Row(widgets.NewButton(i18n.T("Back"), theme.NavigateBackIcon(), s.showList).Flat(),
		widgets.Grow(widgets.Heading(question.Name)),
		widgets.NewButton(i18n.T("Open in Try"), nil, func() { s.State.OpenInTry(question.Call) }).Flat(),
		widgets.NewButton(i18n.T("Run again"), theme.ViewRefreshIcon(), func() { s.run(question) }))
	s.Window.Unfocus()
	widgets.SetChildren(s.stage, widgets.Page(header, s.task.View, result))
	s.task.Fetch(i18n.T("Reading the rows"),
		func(ctx context.Context, onProgress interaction.ProgressFunc) (state.Result, error) {
			return s.Queries.Run(ctx, "", question.Call, onProgress)
		}, func(outcome state.Result) {
			if outcome.IsError {
				s.task.ShowNotice(widgets.Error, outcome.Text)
				return
			}
			widgets.SetChildren(result, resultview.New(s.Dependencies, outcome, question.Name))
		})
}
