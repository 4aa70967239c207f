// Package coverage is the screen that lists what can be asked on a system.
package coverage

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"syrup/app/controller"
	"syrup/app/coreclient"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/core/report"
	"syrup/core/settings"
)

// Dependencies are what the screen needs.
type Dependencies struct {
	State   *state.State
	Window  *interaction.Window
	Systems *controller.Systems
	Queries *controller.Queries
}

type screen struct {
	Dependencies
	// system is the one that is shown. It follows the system in use whenever that changes.
	system, systemInUse string
	picker              *widgets.Select
	task, fieldsTask    *interaction.Task
	content             *fyne.Container
}

// New builds the screen.
func New(dependencies Dependencies) fyne.CanvasObject {
	s := &screen{Dependencies: dependencies, content: widgets.Column(widgets.Gap)}
	again := widgets.NewButton(i18n.T("Check again"), theme.ViewRefreshIcon(), s.check)
	s.task, s.fieldsTask = s.Window.NewTask(again), s.Window.NewTask()
	s.picker = widgets.NewSelect(nil, func(int) { s.selectSystem(s.picker.Selected) })
	state.Watch(func() {
		names, inUse := s.State.ListSystemNames(), s.State.GetCurrentSystem()
		if inUse != s.systemInUse || !slices.Contains(names, s.system) {
			s.systemInUse = inUse
			s.selectSystem(cmp.Or(inUse, settings.DemoName))
		}
		s.picker.Sync(names, s.system)
	}, &s.State.Settings)
	s.State.Coverage.Subscribe(s.showCoverage)
	s.State.Screen.Subscribe(s.checkIfUnknown)
	header := widgets.Header(i18n.T("What can I ask?"), i18n.T("The business areas that a system answers for."),
		widgets.MinSize(150, 0, s.picker), again)
	// The outcome of reading fields stays in sight, wherever the list is scrolled to.
	page := widgets.Page(header, s.task.View, s.content)
	return widgets.Column(0, widgets.Grow(page), widgets.Pad(0, widgets.Margin, s.fieldsTask.View))
}

func (s *screen) selectSystem(name string) {
	s.system = name
	s.task.Clear()
	s.showCoverage()
	s.checkIfUnknown()
}

func (s *screen) checkIfUnknown() {
	_, isKnown := s.State.Coverage.Get()[s.system]
	if !isKnown && s.State.Screen.Get() == state.ScreenCoverage && !s.task.IsRunning() {
		s.check()
	}
}

func (s *screen) check() {
	system := s.system
	s.task.Run(i18n.T("Checking the services"), func(ctx context.Context, onProgress interaction.ProgressFunc) error {
		return s.Systems.CheckCoverage(ctx, system, onProgress)
	}, nil)
}

func (s *screen) showCoverage() {
	result := s.State.Coverage.Get()[s.system]
	var cards []fyne.CanvasObject
	if request := result.AdministratorRequest; request != "" {
		show := widgets.NewButton(i18n.T("Show request…"), nil, func() {
			code := widgets.Code(request)
			code.Wrapping = fyne.TextWrapWord
			s.Window.OpenDialog(i18n.T("Request to your SAP administrator"), 680,
				widgets.MinSize(0, 300, widgets.Inset(container.NewVScroll(code))),
				i18n.T("Close"),
				s.Window.NewCopyButton(i18n.T("Copy request"), func() string { return request }).Primary())
		})
		cards = append(cards, widgets.Notice(widgets.Warning,
			i18n.T("Some services are missing or forbidden. Your SAP administrator can open them."), show))
	}
	for _, area := range result.Areas {
		rows := widgets.Column(8)
		for _, entity := range area.Entities {
			rows.Add(s.buildEntityRow(entity))
		}
		severity := widgets.Success
		if area.AvailableCount() < len(area.Entities) {
			severity = widgets.Warning
		}
		count := widgets.Badge(severity,
			i18n.T("%s of %s", i18n.FormatInt(area.AvailableCount()), i18n.FormatInt(len(area.Entities))))
		title := widgets.Heading(i18n.Translate(report.FormatEntityName(area.Name))).NoWrap()
		cards = append(cards,
			widgets.Card(widgets.Row(title, count, widgets.Grow(), indicators.NewSystemBadge(s.State, s.system)), rows))
	}
	widgets.SetChildren(s.content, cards...)
}

func (s *screen) buildEntityRow(entity report.EntityCoverage) fyne.CanvasObject {
	describe := func(severity widgets.Severity, details string) fyne.CanvasObject {
		title := widgets.Body(i18n.Translate(entity.Title)).Bold()
		return widgets.WithIcon(severity, widgets.Column(0, title, widgets.Caption(details)))
	}
	switch entity.Availability {
	case report.Forbidden:
		return describe(widgets.Warning, i18n.T("Your user is not authorized for %s.", entity.Service))
	case report.Missing:
		return describe(widgets.Warning, i18n.T("%s is not activated.", entity.Service))
	case report.NotAllowed:
		return describe(widgets.Info, i18n.T("%s is not among this system's allowed services.", entity.Service))
	case report.CheckFailed:
		return describe(widgets.Error, entity.Detail)
	}
	call := report.Call{Tool: "query-sap", Arguments: map[string]string{"entity": entity.Name}}
	fields := widgets.NewButton(i18n.T("Fields…"), nil, func() { s.showFields(entity) }).Flat()
	try := widgets.NewButton(i18n.T("Open in Try"), nil, func() { s.State.OpenInTry(call) }).Flat()
	widgets.ShowIf(s.system == s.systemInUse, try)
	return widgets.Row(widgets.Grow(describe(widgets.Success, i18n.Translate(entity.About))), fields, try)
}

func (s *screen) showFields(entity report.EntityCoverage) {
	system := s.system
	s.fieldsTask.Fetch(i18n.T("Reading the fields"),
		func(ctx context.Context, onProgress interaction.ProgressFunc) ([]coreclient.Field, error) {
			return s.Queries.ListFields(ctx, system, entity.Name, onProgress)
		}, func(fields []coreclient.Field) {
			title := i18n.T("Fields of %s. Pick one to copy its name.", i18n.Translate(entity.Title))
			s.Window.PickField(title, fields, s.Window.Copy)
		})
}
