// Package try is the screen on which a user calls a tool as a model would.
package try

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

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
	Settings *controller.Settings
	Systems  *controller.Systems
}

type screen struct {
	Dependencies
	tool report.Tool
	// readers return the value of each parameter's input.
	readers map[string]func() string

	tools, samples *widgets.Select
	help, synopsis *widgets.Text
	runButton      *widgets.Button
	task           *interaction.Task
	form, result   *fyne.Container
	// editor gives way to summary while a result needs the space.
	editor, summary *fyne.Container
}

// New builds the screen.
func New(dependencies Dependencies) fyne.CanvasObject {
	s := &screen{
		Dependencies: dependencies, help: widgets.Caption(""), synopsis: widgets.Muted("").Truncate(),
		form: container.NewGridWithColumns(3), result: widgets.Grow(),
	}
	s.editor = widgets.Column(widgets.Gap, s.help, s.form)
	s.summary = widgets.Row(widgets.Grow(s.synopsis),
		widgets.NewButton(i18n.T("Change"), theme.DocumentCreateIcon(), func() { s.setCollapsed(false) }).Flat())
	s.runButton = widgets.NewButton(i18n.T("Run"), theme.MediaPlayIcon(), s.run).Primary()
	s.task = s.Window.NewTask(s.runButton)
	s.tools = widgets.NewSelect(nil, func(int) { s.load(report.Call{Tool: s.tools.Selected}) })
	s.tools.PlaceHolder = i18n.T("Tool")
	samples := report.Samples()
	var titles []string
	for _, sample := range samples {
		titles = append(titles, i18n.Translate(sample.Question))
	}
	s.samples = widgets.NewSelect(titles, func(index int) {
		s.load(report.Call{Tool: samples[index].Tool, Arguments: samples[index].Arguments})
		s.samples.Sync(titles, titles[index])
		s.run()
	})
	s.samples.PlaceHolder, s.samples.Selected = i18n.T("Pick a sample question"), ""
	s.setCollapsed(false)
	state.Watch(s.showTools, &s.State.Server, &s.State.Settings)
	s.State.TryDraft.Subscribe(func() {
		s.load(s.State.TryDraft.Get())
		s.Window.Focus(s.runButton)
	})
	toolRow := widgets.Row(widgets.MinSize(200, 0, s.tools), widgets.Grow(s.summary), s.runButton)
	return widgets.Page(
		widgets.Header(i18n.T("Try"), i18n.T("Call a tool as a model would."), widgets.MinSize(330, 0, s.samples)),
		indicators.NewNoSystemNotice(s.State, s.Settings), widgets.Card(toolRow, s.editor), s.task.View, s.result)
}

func (s *screen) showTools() {
	var names []string
	for _, tool := range s.State.ListTools(nil).Tools {
		names = append(names, tool.Name)
	}
	s.tools.Sync(names, s.tool.Name)
	widgets.EnableIf(len(names) > 0 && !s.task.IsRunning(), s.runButton, s.samples)
	if len(names) > 0 && !slices.Contains(names, s.tool.Name) {
		// The general tool comes first, since its form can pick any entity.
		s.load(report.Call{Tool: names[max(0, slices.Index(names, "query-sap"))]})
	}
}

func (s *screen) setCollapsed(isCollapsed bool) {
	widgets.ShowIf(isCollapsed, s.summary)
	widgets.ShowIf(!isCollapsed, s.editor)
}

// load shows call in the form, and discards the result.
func (s *screen) load(call report.Call) {
	tool, found := s.State.FindTool(call.Tool)
	if !found {
		s.task.ShowNotice(widgets.Warning, i18n.T("The tool %s is not available now.", call.Tool))
		return
	}
	s.tool = tool
	s.task.Clear()
	s.samples.Sync(s.samples.Options, "")
	s.tools.Sync(s.tools.Options, tool.Name)
	s.help.SetText(tool.Description)
	s.setCollapsed(false)
	widgets.SetChildren(s.result)
	s.buildForm(call.Arguments)
}

func (s *screen) readCall() report.Call {
	call := report.Call{Tool: s.tool.Name, Arguments: map[string]string{}}
	for name, read := range s.readers {
		if value := read(); value != "" {
			call.Arguments[name] = value
		}
	}
	return call
}

func (s *screen) run() {
	call, name := s.readCall(), s.samples.Selected
	widgets.SetChildren(s.result)
	s.task.Fetch(i18n.T("Running %s", call.Tool),
		func(ctx context.Context, onProgress interaction.ProgressFunc) (state.Result, error) {
			return s.Queries.Run(ctx, "", call, onProgress)
		}, func(outcome state.Result) {
			if outcome.IsError {
				s.setCollapsed(false)
				s.task.ShowNotice(widgets.Error, outcome.Text)
				widgets.ScrollIntoView(s.task.View)
				return
			}
			s.synopsis.SetText(i18n.Join(call.ListArguments(": ")...))
			s.setCollapsed(true)
			widgets.SetChildren(s.result, resultview.New(s.Dependencies.Dependencies, outcome, name))
			widgets.ScrollIntoView(s.tools)
		})
}
