package controller

import (
	"sync"
	"time"

	"syrup/core/clients"
)

// Clients edits the clients' configs, and follows changes that the clients make.
type Clients struct {
	base
	registry *clients.Registry
	poller   poller
	// reloading keeps an older reading from being published after a newer one.
	reloading sync.Mutex
}

func (c *Clients) start() {
	c.onReturn(c.poller.trigger)
	c.poller.start(c.scheduler, func() time.Duration {
		c.reload()
		return c.chooseInterval(10*time.Second, 2*time.Minute)
	})
}

func (c *Clients) reload() {
	c.reloading.Lock()
	defer c.reloading.Unlock()
	statuses := c.registry.Statuses()
	c.scheduler.Post(func() { c.state.Clients.Set(statuses) })
}

// Register adds or updates Syrup's entry.
func (c *Clients) Register(client clients.Client, options clients.Options) (clients.Change, error) {
	defer c.reload()
	return c.registry.Register(client, options)
}

// RegisterAsBefore is Register with the options of the existing entry, or else the client's defaults.
func (c *Clients) RegisterAsBefore(client clients.Client) (clients.Change, error) {
	return c.Register(client, c.registry.Status(client).Options)
}

// Unregister removes Syrup's entry.
func (c *Clients) Unregister(client clients.Client) (clients.Change, error) {
	defer c.reload()
	return c.registry.Unregister(client)
}

// Undo takes back Syrup's last change to the client's config.
func (c *Clients) Undo(client clients.Client) (clients.Change, error) {
	defer c.reload()
	return c.registry.Undo(client)
}

// FormatConfig returns the text to paste into the client's config by hand.
func (c *Clients) FormatConfig(client clients.Client, options clients.Options) (string, error) {
	return c.registry.Block(client, options)
}
