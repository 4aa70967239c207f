package ui

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"syrup/app/i18n"
	"syrup/app/questions"
	"syrup/app/state"
	"syrup/app/ui/views/clientcard"
	"syrup/app/ui/views/indicators"
	"syrup/assets"
	"syrup/core/clients"
)

func (s *Shell) addTray() {
	tray, hasTray := s.toolkit.(desktop.App)
	if !hasTray || s.options.DisableTray {
		return
	}
	ready := fyne.NewStaticResource("ready.png", assets.TrayReady)
	icons := map[state.Level]fyne.Resource{
		state.LevelStarting:  ready,
		state.LevelReady:     ready,
		state.LevelBusy:      fyne.NewStaticResource("busy.png", assets.TrayBusy),
		state.LevelPaused:    fyne.NewStaticResource("paused.png", assets.TrayPaused),
		state.LevelAttention: fyne.NewStaticResource("attention.png", assets.TrayAttention),
	}
	// Fyne draws the first menu again once the tray is up, so all updates go through that one.
	menu := fyne.NewMenu("Syrup")
	var shownIcon fyne.Resource
	state.Watch(func() {
		// Replacing the menu closes an open one, so only a change does.
		if items := s.buildTrayItems(); fingerprintMenu(items) != fingerprintMenu(menu.Items) {
			menu.Items = items
			tray.SetSystemTrayMenu(menu)
			setTrayTooltip(
				i18n.Join("Syrup", s.formatTrayStatus(), indicators.FormatSystem(s.state, s.state.GetCurrentSystem())))
		}
		if icon := icons[s.state.Status.Get().Level]; icon != shownIcon {
			shownIcon = icon
			tray.SetSystemTrayIcon(icon)
		}
	}, &s.state.Status, &s.state.Settings, &s.state.Clients, &s.state.Log, &s.state.StartsAtLogin, &s.state.Questions)
	onTrayClick(func() { s.controllers.Scheduler.Post(s.Show) })
}

func (s *Shell) formatTrayStatus() string {
	status := s.state.Status.Get()
	if status.Level == state.LevelBusy {
		return i18n.T("Ready") // The icon shows work, which comes and goes too fast for a menu.
	}
	return i18n.Translate(status.Title)
}

// buildTrayItems returns actions that read the state when they run,
// since a menu outlives changes that do not show in it.
func (s *Shell) buildTrayItems() []*fyne.MenuItem {
	isPaused, startsAtLogin := s.state.Settings.Get().Paused, s.state.StartsAtLogin.Get()
	defaultClient, statuses := clients.All[0], s.state.Clients.Get()
	savedToday := i18n.FormatCompact(float64(s.state.Log.Get().SavedToday))
	items := []*fyne.MenuItem{
		{Label: i18n.T("Open Syrup"), Action: s.Show},
		s.buildQuestionsItem(),
		{IsSeparator: true},
		{Label: s.formatTrayStatus(), Disabled: true},
		{Label: i18n.T("Saved today: %s tokens", savedToday), Disabled: true},
		{IsSeparator: true},
		s.buildSystemsItem(),
		{
			Label: i18n.T("Register with %s", defaultClient.Name), Action: func() { s.registerFromTray(defaultClient) },
			Checked: len(statuses) > 0 && statuses[0].State == clients.Registered,
		},
		{Label: i18n.T("Pause access"), Checked: isPaused,
			Action: func() { s.controllers.Settings.SetPaused(!isPaused) }},
		{Label: i18n.T("Start at login"), Checked: startsAtLogin,
			Action: func() { s.controllers.Autostart.SetEnabled(!startsAtLogin) }},
		{IsSeparator: true},
		{Label: i18n.T("Quit"), IsQuit: true, Action: s.toolkit.Quit},
	}
	return slices.DeleteFunc(items, func(item *fyne.MenuItem) bool { return item == nil })
}

func (s *Shell) buildSystemsItem() *fyne.MenuItem {
	current := s.state.GetCurrentSystem()
	item := &fyne.MenuItem{Label: i18n.T("System"), ChildMenu: fyne.NewMenu("")}
	if current != "" {
		item.Label = i18n.T("System: %s", indicators.FormatSystem(s.state, current))
	}
	for _, name := range s.state.ListSystemNames() {
		item.ChildMenu.Items = append(item.ChildMenu.Items, &fyne.MenuItem{
			Label: indicators.FormatSystem(s.state, name), Checked: name == current,
			Action: func() { s.controllers.Settings.UseSystem(name) },
		})
	}
	return item
}

// buildQuestionsItem returns nil if no question is saved.
func (s *Shell) buildQuestionsItem() *fyne.MenuItem {
	var children []*fyne.MenuItem
	for _, question := range s.state.Questions.Get().List {
		children = append(children, fyne.NewMenuItem(question.Name, func() {
			list := s.state.Questions.Get().List
			if index := questions.Find(list, question.Name); index >= 0 {
				s.state.RunSaved(list[index])
				s.Show()
			}
		}))
	}
	if children == nil {
		return nil
	}
	return &fyne.MenuItem{Label: i18n.T("Saved questions"), ChildMenu: fyne.NewMenu("", children...)}
}

// fingerprintMenu is equal for menus that look alike.
func fingerprintMenu(items []*fyne.MenuItem) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintln(&text, item.Label, item.Checked)
		if item.ChildMenu != nil {
			text.WriteString(fingerprintMenu(item.ChildMenu.Items))
		}
	}
	return text.String()
}

func (s *Shell) registerFromTray(client clients.Client) {
	s.window.RunInBackground(func() func() {
		change, err := s.controllers.Clients.RegisterAsBefore(client)
		return func() {
			if err != nil {
				s.showError(i18n.T("Syrup was not registered with %s", client.Name), err)
				return
			}
			s.notify(i18n.T("Syrup is registered with %s", client.Name), clientcard.TranslateAdvice(client, change))
		}
	})
}
