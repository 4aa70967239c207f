// Package welcome leads from the first launch to a first question, in three steps.
package welcome

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/views/clientcard"
	"syrup/app/ui/views/connection"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/assets"
	"syrup/core/clients"
	"syrup/core/report"
	"syrup/core/settings"
)

// Dependencies are what the steps need.
type Dependencies struct {
	connection.Dependencies
	Settings *controller.Settings
	Clients  *controller.Clients
}

type stepIndex int

const (
	stepConnect stepIndex = iota
	stepTest
	stepRegister
)

type screen struct {
	Dependencies
	view, clientList *fyne.Container
	form             *connection.Form
	tester           *connection.Tester
	retest           *widgets.Button
	// savedName is the system that the form has saved, if any.
	savedName string
	// hasPassed is false for a user who went on without a passed test.
	hasPassed bool
}

// New builds the steps, which start over whenever State.Screen notifies of ScreenWelcome.
func New(dependencies Dependencies) fyne.CanvasObject {
	s := &screen{
		Dependencies: dependencies, view: widgets.Column(0), retest: widgets.NewButton(i18n.T("Test again"), nil, nil),
	}
	s.tester = connection.NewTester(dependencies.Dependencies, s.retest)
	s.clientList = s.buildClientList()
	s.State.Screen.Subscribe(func() {
		s.tester.Task.Clear()
		if s.State.Screen.Get() != state.ScreenWelcome {
			return
		}
		s.savedName = ""
		s.form = connection.NewForm(dependencies.Dependencies, settings.System{}, func(system settings.System) {
			s.savedName = system.Name
			s.showTest(system)
		})
		s.showConnect()
	})
	return s.view
}

func (s *screen) showStep(
	step stepIndex, title, purpose string, content fyne.CanvasObject, footer ...fyne.CanvasObject,
) {
	badges := widgets.Row()
	for index, name := range []string{i18n.T("Connect"), i18n.T("Test"), i18n.T("Register")} {
		severity := widgets.Info
		if stepIndex(index) == step {
			severity = theme.ColorNamePrimary
		} else if stepIndex(index) < step && (stepIndex(index) != stepTest || s.hasPassed) {
			severity = widgets.Success
		}
		badges.Add(widgets.Badge(severity, fmt.Sprint(index+1, "  ", name)))
	}
	header := widgets.Row(widgets.Logo(assets.Icon, 48), widgets.Grow(widgets.Header(title, purpose)), badges)
	s.Window.Unfocus()
	widgets.SetChildren(s.view, widgets.Grow(widgets.Page(header, content)), widgets.Footer(footer...))
}

func (s *screen) buildButtonRow(buttons ...fyne.CanvasObject) fyne.CanvasObject {
	skip := widgets.NewButton(i18n.T("Skip these steps"), nil, func() {
		s.State.Screen.Set(state.ScreenSystems)
	}).Flat()
	return widgets.Row(append([]fyne.CanvasObject{skip, widgets.Grow()}, buttons...)...)
}

func (s *screen) showConnect() {
	s.tester.Task.Clear()
	// The test may have changed the system, for example by pinning its certificate.
	if system, err := s.State.Settings.Get().System(s.savedName); err == nil && s.savedName != "" {
		s.form.SetSystem(system)
	}
	useDemo := widgets.NewButton(i18n.T("Use demo system"),
		theme.MediaPlayIcon(), func() { s.showTest(settings.Demo()) })
	demoText := widgets.Muted(
		i18n.T("The demo is built in, with invented partners, orders and stock. It needs no network."))
	side := widgets.Column(widgets.LargeGap,
		widgets.Card(widgets.Heading(i18n.T("No system at hand?")), demoText, useDemo))
	if current, err := s.State.Settings.Get().System(""); err == nil && !current.IsDemo() {
		proceed := widgets.NewButton(i18n.T("Go on with this system"), nil, func() { s.showTest(current) })
		side.Add(widgets.Card(widgets.Heading(i18n.T("Already connected")), proceed, widgets.Caption(current.Name)))
	}
	side.Add(widgets.Notice(widgets.Info, i18n.T("Answers go to whichever model your client uses, "+
		"and so leave this computer if that model runs elsewhere. Check that your agreement with SAP allows access "+
		"by AI.")))
	content := widgets.Panes(widgets.LargeGap,
		widgets.Grow(widgets.Card(widgets.Heading(i18n.T("Connect your SAP system")), s.form.View)),
		widgets.MinSize(230, 0, side))
	s.showStep(stepConnect, i18n.T("Welcome to Syrup"), i18n.T("It boils SAP down to what a small model can use."),
		content, s.form.Task.View, s.buildButtonRow(s.form.SaveButton))
	s.form.FocusAddress()
}

func (s *screen) showTest(system settings.System) {
	s.Settings.UseSystem(system.Name)
	s.hasPassed = false
	next := widgets.NewButton(i18n.T("Continue"), nil, s.showRegister)
	s.retest.OnTapped = func() {
		if saved, err := s.State.Settings.Get().System(system.Name); err == nil {
			s.tester.RunAfterSave(saved)
		}
	}
	s.tester.OnPassed = func() {
		s.hasPassed = true
		next.Primary().Refresh()
		s.Window.Focus(next)
	}
	s.showStep(stepTest, i18n.T("Test the connection"),
		i18n.T("Syrup tries %s stage by stage, and says how to fix what fails.", system.Name),
		widgets.Card(s.tester.Task.View),
		s.buildButtonRow(widgets.NewButton(i18n.T("Back"), nil, s.showConnect), s.retest, next))
	s.tester.RunAfterSave(system)
}

func (s *screen) buildClientList() *fyne.Container {
	list, cards := widgets.Column(widgets.Gap), map[string]*clientcard.Card{}
	cardDependencies := clientcard.Dependencies{State: s.State, Window: s.Window, Clients: s.Clients}
	state.Watch(func() {
		var views []fyne.CanvasObject
		for index, status := range s.State.Clients.Get() {
			if status.State == clients.NotInstalled {
				if index == 0 {
					views = append(views, indicators.NewModelAdvice(s.Window, i18n.T("LM Studio was not found")))
				}
				continue
			}
			if cards[status.Client.ID] == nil {
				cards[status.Client.ID] = clientcard.New(cardDependencies, status.Client)
			}
			cards[status.Client.ID].Update(status)
			views = append(views, cards[status.Client.ID].View)
		}
		widgets.SetChildren(list,
			append(views, widgets.Caption(i18n.T("Other clients are under Clients, with a config to copy.")))...)
	}, &s.State.Clients, &s.State.Server)
	return list
}

func (s *screen) showRegister() {
	s.tester.Task.Clear()
	samples := widgets.Column(widgets.SmallGap)
	for _, sample := range report.Samples() {
		question := i18n.Translate(sample.Question)
		samples.Add(widgets.Row(widgets.Grow(widgets.Body(question)),
			s.Window.NewCopyButton("", func() string { return question }).Flat()))
	}
	side := widgets.MinSize(290, 0,
		widgets.Column(0, widgets.Card(widgets.Heading(i18n.T("Then paste a question")), samples)))
	finish := widgets.NewButton(i18n.T("Finish"), nil, func() { s.State.Screen.Set(state.ScreenAsk) }).Primary()
	s.showStep(stepRegister, i18n.T("Register with your client"),
		i18n.T("One click adds Syrup to it. Or finish, and ask in Syrup's own window."),
		widgets.Panes(widgets.LargeGap, widgets.Grow(s.clientList), side),
		widgets.Row(widgets.NewButton(i18n.T("Back"), nil, s.showConnect), widgets.Grow(), finish))
}
