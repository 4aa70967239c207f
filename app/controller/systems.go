package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"syrup/app/coreclient"
	"syrup/core/problem"
	"syrup/core/report"
	"syrup/core/secrets"
	"syrup/core/settings"
)

// logonInterval is the longest time between two checks of the credentials, which catches expiring certificates.
const logonInterval = 6 * time.Hour

// Systems saves, tests and removes systems, and follows the status of their credentials.
type Systems struct {
	base
	core     coreclient.Client
	secrets  *secrets.Store
	settings *Settings
	clients  *Clients
	poller   poller
}

// NameTakenError refuses a new system that would replace a saved one.
type NameTakenError struct{ Name string }

func (e NameTakenError) Error() string { return fmt.Sprintf("Another system is named %q.", e.Name) }

func (c *Systems) start() {
	c.onReturn(c.poller.trigger)
	c.state.Settings.Subscribe(c.poller.trigger)
	// A call that fails, or that succeeds again, may mean that a terminal has changed the credentials.
	faults := map[string]problem.Kind{}
	c.state.Contacts.Subscribe(func() {
		for _, contact := range c.state.Contacts.Get().Systems {
			hasProblem := len(c.state.CheckSystem(contact.System)) > 0
			if faults[contact.System] != contact.Fault || contact.Fault == problem.None && hasProblem {
				c.poller.trigger()
			}
			faults[contact.System] = contact.Fault
		}
	})
	// Check tells the cores that clients start where the keychain is. Saving a secret reports a failure.
	checkKeychain := sync.OnceValue(c.secrets.Check)
	c.poller.start(c.scheduler, func() time.Duration {
		_ = checkKeychain()
		c.reloadLogons()
		return logonInterval
	})
}

func (c *Systems) reloadLogons() {
	logons, err := c.core.ListSystems(c.scheduler.ctx)
	if err != nil {
		return
	}
	var notes report.NotesStatus
	if saved, _ := c.settings.store.Load(); saved.Enabled(settings.SourceNotes) && saved.PassportFile != "" {
		notes, _ = c.core.RunNotes(c.scheduler.ctx, coreclient.NotesStatus, nil)
	}
	c.scheduler.Post(func() {
		c.state.Logons.Set(logons)
		c.state.Passport.Set(notes.Passport)
	})
}

// Add is Save for a new system, and fails with NameTakenError rather than replace one.
func (c *Systems) Add(draft settings.Draft) (settings.System, error) {
	withoutProxy := draft.System
	withoutProxy.Proxy = "" // It may still hold a password, which Checked refuses.
	checked, checkErr := withoutProxy.Checked()
	saved, _ := c.settings.store.Load()
	if _, err := saved.System(checked.Name); checkErr == nil && err == nil {
		return checked, NameTakenError{checked.Name}
	}
	return c.Save(draft)
}

// Save saves a system and its secrets. Clients that are pinned to it follow a new name.
func (c *Systems) Save(draft settings.Draft) (settings.System, error) {
	defer c.poller.trigger()
	defer c.settings.Reload()
	system, err := c.secrets.SaveSystem(c.settings.store, draft)
	if err != nil {
		return system, err
	}
	if draft.Replaces != "" && draft.Replaces != system.Name {
		// A client whose config cannot be written shows up as a health problem.
		_, _ = c.clients.registry.RenameSystem(draft.Replaces, system.Name)
		c.clients.reload()
	}
	c.publishCoverage(system.Name, nil)
	return system, nil
}

// Remove deletes a system and its secrets.
func (c *Systems) Remove(name string) error {
	defer c.settings.Reload()
	return c.secrets.RemoveSystem(c.settings.store, name)
}

// Test runs the connection test, which also finds out what can be asked.
func (c *Systems) Test(ctx context.Context, name string, onProgress coreclient.ProgressFunc) (report.Diagnosis, error) {
	defer c.poller.trigger()
	diagnosis, err := c.core.Diagnose(ctx, name, onProgress)
	if diagnosis.Coverage != nil {
		c.publishCoverage(name, diagnosis.Coverage)
	}
	return diagnosis, err
}

// NeedsSignIn reports whether the named system waits for a browser sign-in.
func (c *Systems) NeedsSignIn(ctx context.Context, name string) (bool, error) {
	logons, err := c.core.ListSystems(ctx)
	return slices.ContainsFunc(logons, func(logon report.SystemStatus) bool {
		return logon.Name == name && logon.NeedsSignIn
	}), err
}

// SignIn signs in to the named system with a browser.
func (c *Systems) SignIn(ctx context.Context, name string, onProgress coreclient.ProgressFunc) error {
	defer c.poller.trigger()
	_, err := c.core.SignIn(ctx, name, onProgress)
	return err
}

// Discover lists the systems of SAP Logon. Given the name of one, it returns that one with its addresses tried.
func (c *Systems) Discover(ctx context.Context, entryName ...string) ([]report.SAPLogonEntry, error) {
	return c.core.DiscoverSystems(ctx, entryName...)
}

// CheckCoverage updates State.Coverage for the named system.
func (c *Systems) CheckCoverage(ctx context.Context, name string, onProgress coreclient.ProgressFunc) error {
	defer c.poller.trigger()
	coverage, err := c.core.CheckCoverage(ctx, name, onProgress)
	if err == nil {
		c.publishCoverage(name, &coverage)
	}
	return err
}

// publishCoverage drops the system's coverage if coverage is nil.
func (c *Systems) publishCoverage(name string, coverage *report.Coverage) {
	c.scheduler.Post(func() {
		bySystem := map[string]report.Coverage{}
		maps.Copy(bySystem, c.state.Coverage.Get())
		delete(bySystem, name)
		if coverage != nil {
			bySystem[name] = *coverage
		}
		c.state.Coverage.Set(bySystem)
	})
}
