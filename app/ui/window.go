// Package ui is the app's window and tray. Its widgets show the state and call the controllers.
package ui

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver"
	"fyne.io/fyne/v2/driver/desktop"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/platform"
	"syrup/app/state"
	"syrup/app/ui/interaction"
	"syrup/app/ui/widgets"
	"syrup/assets"
	"syrup/core/health"
	"syrup/core/settings"
)

// Options configure the Shell.
type Options struct {
	// HasTray reports whether the window can be reached again once it is hidden. It blocks.
	HasTray func() bool
	// DisableTray creates no tray icon.
	DisableTray bool
	// ConfigDirectory is shown under Settings.
	ConfigDirectory string
}

// Shell is the window's frame and the tray: the sidebar, the banner, and one screen at a time.
type Shell struct {
	toolkit     fyne.App
	native      fyne.Window
	window      *interaction.Window
	state       *state.State
	controllers controller.Set
	options     Options

	root, main, stage *fyne.Container
	tabs              widgets.Tabs
	// screens are built at their first visit.
	screens map[state.Screen]screenView
}

// NewShell builds the window and the tray. The window stays hidden until Show.
func NewShell(toolkit fyne.App, appState *state.State, controllers controller.Set, options Options) *Shell {
	state.Watch(func() {
		if chosen := widgets.Theme(appState.Settings.Get().Appearance); toolkit.Settings().Theme() != chosen {
			toolkit.Settings().SetTheme(chosen)
		}
	}, &appState.Settings)
	native := toolkit.NewWindow("Syrup")
	s := &Shell{
		toolkit: toolkit, native: native, window: interaction.NewWindow(native, controllers.Scheduler),
		state: appState, controllers: controllers, options: options,
		root: container.NewStack(), stage: widgets.Grow(), screens: map[state.Screen]screenView{},
	}
	s.main = widgets.Panes(0, s.buildSidebar(),
		widgets.Grow(widgets.Column(0, s.buildProductionStrip(), s.buildBanner(), s.stage)))
	native.SetPadded(false)
	native.SetIcon(fyne.NewStaticResource("syrup.png", assets.Icon))
	native.SetContent(widgets.Frame(880, 560, s.root))
	native.SetCloseIntercept(s.hideOrQuit)
	native.Resize(fyne.NewSize(1080, 700))
	native.CenterOnScreen()
	toolkit.Lifecycle().SetOnEnteredForeground(func() { appState.IsFocused.Set(true) })
	toolkit.Lifecycle().SetOnExitedForeground(func() { appState.IsFocused.Set(false) })
	s.addShortcuts()
	s.addTray()

	if !appState.Settings.Get().Welcomed && appState.SettingsErr.Get() == nil {
		appState.Screen.Set(state.ScreenWelcome)
	}
	state.Watch(s.showScreen, &appState.Screen)
	appState.SaveErr.Subscribe(func() { s.showError(i18n.T("The change was not saved"), appState.SaveErr.Get()) })
	controller.NotifyOfProblems(appState, func(finding health.Problem) {
		s.notify(i18n.Translate(finding.Describe().Title), i18n.FormatProblem(finding))
	})
	return s
}

// Show shows the window and brings it to the front.
func (s *Shell) Show() {
	if withHandle, hasHandle := s.native.(driver.NativeWindow); hasHandle {
		withHandle.RunNative(func(nativeContext any) {
			if onWindows, isWindows := nativeContext.(driver.WindowsWindowContext); isWindows {
				platform.RestoreWindow(onWindows.HWND)
			}
		})
	}
	s.state.IsVisible.Set(true)
	s.native.Show()
	s.native.RequestFocus()
	if s.state.Screen.Get() == state.ScreenAsk && s.native.Canvas().Overlays().Top() == nil {
		s.window.Focus(s.screens[state.ScreenAsk].input)
	}
}

// hideOrQuit never leaves a process that the user cannot reach.
func (s *Shell) hideOrQuit() {
	s.window.RunInBackground(func() func() {
		if !s.options.HasTray() {
			return s.toolkit.Quit
		}
		return func() {
			s.window.Unfocus() // A blinking cursor would keep the hidden app busy.
			s.state.IsVisible.Set(false)
			s.native.Hide()
		}
	})
}

func (s *Shell) showError(title string, err error) {
	s.Show()
	s.window.ShowError(title, err)
}

func (s *Shell) notify(title, text string) {
	s.controllers.Scheduler.Go(func() { s.toolkit.SendNotification(fyne.NewNotification(title, text)) })
}

func (s *Shell) showScreen() {
	current := s.state.Screen.Get()
	shown, isBuilt := s.screens[current]
	if !isBuilt {
		shown = s.buildScreen(current)
		s.screens[current] = shown
	}
	if current == state.ScreenWelcome {
		widgets.SetChildren(s.root, shown.content)
		if !isBuilt {
			s.state.Screen.Notify() // The steps start once they are in the window, where they can take the focus.
		}
		return
	}
	// Leaving the first steps by any way ends them for good.
	if !s.state.Settings.Get().Welcomed && s.state.SettingsErr.Get() == nil {
		s.controllers.Settings.Update(func(saved *settings.Settings) { saved.Welcomed = true })
	}
	s.tabs.Highlight(int(current))
	s.stage.Objects = []fyne.CanvasObject{shown.content}
	widgets.SetChildren(s.root, s.main)
	switch {
	case current == state.ScreenAsk && s.state.IsVisible.Get():
		s.window.Focus(shown.input)
	case s.native.Canvas().Focused() != fyne.Focusable(s.tabs.Buttons[current]):
		s.window.Unfocus() // The focused control is no longer visible.
	}
}

func (s *Shell) addShortcuts() {
	windowCanvas := s.native.Canvas()
	add := func(key fyne.KeyName, action func()) {
		shortcut := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
		windowCanvas.AddShortcut(shortcut, func(fyne.Shortcut) {
			if windowCanvas.Overlays().Top() == nil {
				action()
			}
		})
	}
	add(fyne.KeyW, s.hideOrQuit)
	add(fyne.KeyQ, s.toolkit.Quit)
	add(fyne.KeyF, func() {
		s.state.Screen.Set(state.ScreenActivity)
		s.window.Focus(s.screens[state.ScreenActivity].input)
	})
	for screen := range state.ScreenWelcome {
		add(fyne.KeyName(strconv.Itoa(int(screen)+1)), func() {
			s.state.Screen.Set(screen)
			if screen == state.ScreenAsk {
				s.window.Focus(s.screens[screen].input)
				return
			}
			s.window.Focus(s.tabs.Buttons[len(s.tabs.Buttons)-1])
			windowCanvas.FocusNext() // The first control after the sidebar.
		})
	}
	windowCanvas.SetOnTypedKey(func(event *fyne.KeyEvent) { widgets.DismissOnEscape(windowCanvas, event) })
}
