package controller

import (
	"sync"
	"time"

	"syrup/core/secrets"
	"syrup/core/settings"
)

const settingsInterval = time.Second

// Settings saves changes of the settings, and follows those of other processes.
type Settings struct {
	base
	store   *settings.Store
	secrets *secrets.Store
	// changes are saved in the order in which the user made them.
	changes chan func(*settings.Settings)
	// reloading keeps an older version from being published after a newer one.
	reloading sync.Mutex
}

func newSettings(shared base, home settings.Home) *Settings {
	const maxPendingChanges = 64
	c := &Settings{
		base: shared, store: settings.NewStore(home), secrets: secrets.Open(home),
		changes: make(chan func(*settings.Settings), maxPendingChanges),
	}
	saved, err := c.store.Load()
	c.state.SettingsErr.Set(err)
	c.state.Settings.Set(saved)
	return c
}

// Update saves a change in the background. The state follows; a failure is published as State.SaveErr.
func (c *Settings) Update(change func(*settings.Settings)) { c.changes <- change }

// SetPaused pauses or resumes every client's access.
func (c *Settings) SetPaused(isPaused bool) {
	c.Update(func(saved *settings.Settings) { saved.Paused = isPaused })
}

// UseSystem makes the named system the one in use.
func (c *Settings) UseSystem(name string) {
	c.Update(func(saved *settings.Settings) { saved.Current = name })
}

// UseDemoIfEmpty selects the demo if no system is saved.
func (c *Settings) UseDemoIfEmpty() {
	c.Update(func(saved *settings.Settings) {
		if len(saved.Systems) == 0 {
			saved.Current = settings.DemoName
		}
	})
}

// Restore replaces damaged settings by the last save, in the background.
func (c *Settings) Restore() {
	c.scheduler.Go(func() {
		c.publishFailure(c.store.Restore())
		c.Reload()
	})
}

// SaveSourceProxy saves the proxy of the knowledge sources. A password in it goes to the keychain.
func (c *Settings) SaveSourceProxy(proxy string) error {
	defer c.Reload()
	return c.secrets.SaveSourceProxy(c.store, proxy, "")
}

// Reload reads the file and publishes it. It blocks.
func (c *Settings) Reload() {
	c.reloading.Lock()
	defer c.reloading.Unlock()
	saved, err := c.store.Load()
	c.scheduler.Post(func() {
		c.state.SettingsErr.Set(err)
		if err == nil {
			c.state.Settings.Set(saved)
		}
	})
}

func (c *Settings) start() {
	c.scheduler.Go(func() {
		for tick := time.Tick(settingsInterval); ; c.Reload() {
			select {
			case change := <-c.changes:
				c.save(change)
			case <-tick:
			case <-c.scheduler.ctx.Done():
				for len(c.changes) > 0 {
					c.save(<-c.changes)
				}
				return
			}
		}
	})
}

func (c *Settings) save(change func(*settings.Settings)) {
	c.publishFailure(c.store.Update(func(saved *settings.Settings) error {
		change(saved)
		return nil
	}))
}

func (c *Settings) publishFailure(err error) {
	if err != nil {
		c.scheduler.Post(func() {
			c.state.Settings.Notify() // Controls go back to what is saved.
			c.state.SaveErr.Publish(err)
		})
	}
}
