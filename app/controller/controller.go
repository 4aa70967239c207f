// Package controller holds the app's actions, and the pollers that keep the state in step with other processes.
//
// A method that returns an error blocks, and runs off the UI thread. All others belong to the UI thread.
package controller

import (
	"sync/atomic"
	"time"

	"syrup/app/coreclient"
	"syrup/app/questions"
	"syrup/app/state"
	"syrup/core/activity"
	"syrup/core/clients"
	"syrup/core/secrets"
	"syrup/core/settings"
)

// Set is all controllers of one app. A screen gets only those that it needs.
type Set struct {
	Scheduler    *Scheduler
	Settings     *Settings
	Systems      *Systems
	Clients      *Clients
	Activity     *Activity
	Queries      *Queries
	Conversation *Conversation
	Questions    *Questions
	Sources      *Sources
	HTTP         *HTTP
	Autostart    *Autostart
}

// base is what every controller uses.
type base struct {
	state     *state.State
	scheduler *Scheduler
	// isVisible mirrors State.IsVisible for the pollers.
	isVisible *atomic.Bool
}

// chooseInterval returns the polling interval that fits the window's visibility.
func (b base) chooseInterval(visible, hidden time.Duration) time.Duration {
	if b.isVisible.Load() {
		return visible
	}
	return hidden
}

// New loads the settings into appState, since the first frame depends on them. It starts nothing.
func New(appState *state.State, scheduler *Scheduler, home settings.Home, host clients.Host) Set {
	shared := base{appState, scheduler, new(atomic.Bool)}
	state.Watch(func() { shared.isVisible.Store(appState.IsVisible.Get()) }, &appState.IsVisible)
	core := coreclient.Client{Path: host.Core, Home: home}
	set := Set{Scheduler: scheduler, Settings: newSettings(shared, home)}
	set.Clients = &Clients{base: shared, registry: clients.Open(home, host), poller: newPoller()}
	set.Systems = &Systems{
		base: shared, core: core, secrets: secrets.Open(home), settings: set.Settings, clients: set.Clients,
		poller: newPoller(),
	}
	set.Activity = &Activity{base: shared, log: activity.Open(home), poller: newPoller()}
	set.Queries = &Queries{base: shared, core: core, store: set.Settings.store, started: make(chan struct{})}
	set.Conversation = &Conversation{base: shared, core: core, queries: set.Queries, poller: newPoller()}
	set.Questions = &Questions{base: shared, store: questions.NewStore(home)}
	set.Sources = &Sources{base: shared, core: core, systems: set.Systems}
	set.HTTP = &HTTP{base: shared, core: core}
	set.Autostart = &Autostart{base: shared, home: home, poller: newPoller()}
	return set
}

// Start starts the cores and the pollers.
func (s Set) Start() {
	s.Settings.start()
	s.Clients.start()
	s.Systems.start()
	s.Activity.start()
	s.Queries.start()
	s.Conversation.start()
	s.Questions.start()
	s.HTTP.start()
	s.Autostart.start()
}

// Stop ends the cores and all background work, and waits for them.
func (s Set) Stop() {
	s.Scheduler.Stop()
	_ = s.Activity.log.Close()
}

// onReturn calls observer whenever the window appears or regains the focus,
// since other programs may have changed things meanwhile.
func (b base) onReturn(observer func()) {
	for _, flag := range []*state.Value[bool]{&b.state.IsVisible, &b.state.IsFocused} {
		flag.Subscribe(func() {
			if flag.Get() {
				observer()
			}
		})
	}
}
