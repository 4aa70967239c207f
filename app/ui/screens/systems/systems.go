// Package systems is the screen that lists, edits and tests SAP systems.
package systems

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/state"
	"syrup/app/ui/views/connection"
	"syrup/app/ui/views/indicators"
	"syrup/app/ui/widgets"
	"syrup/core/health"
	"syrup/core/settings"
)

// Dependencies are what the screen needs.
type Dependencies struct {
	connection.Dependencies
	Settings *controller.Settings
}

type screen struct {
	Dependencies
	// stage holds the list, or the form of one system.
	stage    *fyne.Container
	listPage fyne.CanvasObject
	cards    map[string]*card
}

// New builds the screen.
func New(dependencies Dependencies) fyne.CanvasObject {
	s := &screen{Dependencies: dependencies, stage: widgets.Grow(), cards: map[string]*card{}}
	add := widgets.NewButton(i18n.T("Add system"), theme.ContentAddIcon(),
		func() { s.edit(settings.System{}) }).Primary()
	emptyNotice := widgets.Notice(widgets.Info,
		i18n.T("No SAP system is connected yet. Add yours, or look around with the demo."))
	list := widgets.Column(widgets.Gap)
	state.Watch(func() {
		var views []fyne.CanvasObject
		for _, system := range append(slices.Clone(s.State.Settings.Get().Systems), settings.Demo()) {
			systemCard := s.getCard(system.Name)
			systemCard.update(system)
			views = append(views, systemCard.view)
		}
		widgets.ShowIf(len(views) == 1, emptyNotice)
		widgets.SetChildren(list, views...)
	}, &s.State.Settings, &s.State.Logons, &s.State.Contacts)
	header := widgets.Header(i18n.T("Systems"),
		i18n.T("Clients ask the system in use, unless they are pinned to another."), add)
	s.listPage = widgets.Page(header, emptyNotice, list)
	widgets.SetChildren(s.stage, s.listPage)
	return s.stage
}

func (s *screen) edit(system settings.System) {
	showList := func() {
		s.Window.Unfocus()
		widgets.SetChildren(s.stage, s.listPage)
	}
	form := connection.NewForm(s.Dependencies.Dependencies, system, func(saved settings.System) {
		showList()
		savedCard := s.getCard(saved.Name)
		savedCard.update(saved)
		savedCard.tester.RunAfterSave(saved)
		widgets.ScrollIntoView(savedCard.view)
	})
	title := i18n.T("Add a system")
	if system.Name != "" {
		title = i18n.T("Edit %s", system.Name)
	}
	page := widgets.Page(widgets.Header(title, i18n.T("Syrup only reads. Secrets go to this computer's keychain.")),
		widgets.Card(form.View))
	footer := widgets.Footer(form.Task.View,
		widgets.Row(widgets.Grow(), widgets.NewButton(i18n.T("Cancel"), nil, showList), form.SaveButton))
	widgets.SetChildren(s.stage, widgets.Column(0, widgets.Grow(page), footer))
	form.FocusAddress()
}

// card outlasts changes of its system, and so keeps the keyboard focus and a running test.
type card struct {
	state                   *state.State
	system                  settings.System
	tester                  *connection.Tester
	use, test, edit, remove *widgets.Button
	view, body              *fyne.Container
}

func (s *screen) getCard(name string) *card {
	if existing, found := s.cards[name]; found {
		return existing
	}
	c := &card{state: s.State, body: widgets.Column(widgets.Gap)}
	c.use = widgets.NewButton(i18n.T("Use"), nil, func() { s.Settings.UseSystem(name) })
	c.test = widgets.NewButton(i18n.T("Test"), nil, func() { c.tester.Run(c.system) })
	c.tester = connection.NewTester(s.Dependencies.Dependencies, c.test)
	c.tester.ShowsFailure.Subscribe(func() { c.update(c.system) })
	c.edit = widgets.NewButton(i18n.T("Edit"), nil, func() { s.edit(c.system) })
	c.remove = widgets.NewButton(i18n.T("Remove…"), nil, func() {
		consequence := i18n.T("Its settings and its secret are removed from this computer. " +
			"Clients that are pinned to it stop getting answers.")
		s.Window.Confirm(i18n.T("Remove %s?", name), consequence, i18n.T("Remove"), func() {
			c.tester.Task.RunShort(i18n.T("Removing %s", name), func() error { return s.Systems.Remove(name) }, nil)
		})
	}).Flat()
	c.view = widgets.Card(c.body, c.tester.Task.View)
	s.cards[name] = c
	return c
}

func (c *card) update(system settings.System) {
	c.system = system
	isInUse := system.Name == c.state.GetCurrentSystem()
	title := widgets.Row(widgets.Heading(i18n.Truncate(system.Name, 28)).NoWrap())
	if isInUse {
		title.Add(widgets.Badge(widgets.Info, i18n.T("In use")))
	}
	if system.Production {
		title.Add(widgets.Badge(widgets.ColorProduction, i18n.T("Production")))
	}
	widgets.ShowIf(!isInUse, c.use)
	if system.IsDemo() {
		c.use.Text = i18n.T("Use demo system")
		description := widgets.Muted(
			i18n.T("The demo is built in, with invented partners, orders and stock. It needs no network."))
		widgets.SetChildren(c.body,
			widgets.Column(widgets.SmallGap, widgets.Row(widgets.Grow(title), c.test, c.use), description))
		return
	}
	client, lastAnswer := "", i18n.T("It has not answered yet.")
	if system.Client != "" {
		client = i18n.T("client %s", system.Client)
	}
	if answered := c.state.Contacts.Get().FindSystem(system.Name).LastAnswered; !answered.IsZero() {
		lastAnswer = i18n.T("Last answer: %s", i18n.FormatTime(answered))
	}
	summary := widgets.Column(widgets.SmallGap,
		widgets.Row(widgets.Grow(title), c.remove, c.edit, c.test, c.use),
		widgets.Muted(
			i18n.Join(system.URL, client, connection.FormatLogon(system.Method()), system.User, system.Currency)),
		widgets.Caption(lastAnswer))
	widgets.SetChildren(c.body, append([]fyne.CanvasObject{summary}, c.buildNotices()...)...)
}

func (c *card) buildNotices() (notices []fyne.CanvasObject) {
	for _, logon := range c.state.Logons.Get() {
		if logon.Name == c.system.Name && logon.Certificate != nil {
			severity := indicators.GetCertificateSeverity(*logon.Certificate)
			notices = append(notices,
				widgets.WithIcon(severity, widgets.Body(i18n.FormatCertificate(*logon.Certificate))))
		}
	}
	signIn := widgets.NewButton(i18n.T("Sign in"), theme.LoginIcon(), func() { c.tester.SignIn(c.system) })
	isSignedIn := c.system.Logon.NeedsSignIn()
	for _, finding := range c.state.CheckSystem(c.system.Name) {
		switch finding.Kind {
		case health.CertificateExpiring:
		case health.SignInRequired:
			isSignedIn = false
			notices = append(notices, widgets.Notice(widgets.Warning, i18n.FormatProblem(finding), signIn.Primary()))
		default:
			// A failed test says the same in more detail, but not that Syrup has stopped trying.
			if c.tester.ShowsFailure.Get() && finding.Kind != health.LogonRefused {
				continue
			}
			text := i18n.FormatProblem(finding)
			if !finding.Time.IsZero() {
				text += " (" + i18n.FormatTime(finding.Time) + ")"
			}
			notices = append(notices, widgets.Notice(widgets.Error, text))
		}
	}
	if isSignedIn {
		notices = append(notices,
			widgets.Notice(widgets.Info, i18n.T("Signed in. Sign in again to change the user."), signIn))
	}
	return notices
}
