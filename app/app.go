// Package app wires Syrup's tray and window together. It leaves all work with SAP to a spawned core.
//
// Widgets and state belong to the UI thread. Whatever touches a disk, the keychain or a process runs
// in the background and comes back through the controller.Scheduler.
package app

import (
	"fyne.io/fyne/v2"

	"syrup/app/controller"
	"syrup/app/i18n"
	"syrup/app/platform"
	"syrup/app/state"
	"syrup/app/ui"
	"syrup/core/clients"
	"syrup/core/settings"
)

// Options say where the app's state lies and how it starts.
type Options struct {
	Home settings.Home
	// Host is the computer's clients and the path of the core.
	Host clients.Host
	// Instance learns of later launches.
	Instance *platform.Instance
	// HasTray reports whether the window can be reached again once it is hidden.
	HasTray func() bool
	// DisableTray creates no tray icon.
	DisableTray bool
	// Hidden starts the app in the tray alone, if there is one.
	Hidden bool
	// DemoIfEmpty selects the demo system if no system is saved.
	DemoIfEmpty bool
	// LastCrash is the path of the trace that the last run left, if any.
	LastCrash string
}

// Start builds the tray and the window. The caller runs the toolkit's loop, and then calls stop,
// which ends the cores and all background work.
func Start(toolkit fyne.App, options Options) (stop func()) {
	appState := state.New()
	appState.LastCrash.Set(options.LastCrash)
	controllers := controller.New(appState, controller.NewScheduler(fyne.Do), options.Home, options.Host)
	if options.DemoIfEmpty {
		controllers.Settings.UseDemoIfEmpty()
	}
	i18n.SetLanguage(appState.Settings.Get().Language)
	shell := ui.NewShell(toolkit, appState, controllers, ui.Options{
		HasTray: options.HasTray, DisableTray: options.DisableTray, ConfigDirectory: options.Home.Config,
	})
	if !options.Hidden {
		shell.Show()
	}
	controllers.Start()
	controllers.KeepReachable(options.Instance, options.HasTray, shell.Show)
	return controllers.Stop
}
