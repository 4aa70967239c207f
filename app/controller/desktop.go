package controller

import (
	"cmp"
	"os"
	"time"

	"syrup/app/platform"
	"syrup/core/clients"
	"syrup/core/settings"
)

// Autostart makes the desktop start the app at login.
type Autostart struct {
	base
	home   settings.Home
	poller poller
}

func (c *Autostart) start() {
	c.scheduler.Go(func() {
		if command, err := c.buildCommand(); err == nil {
			_ = platform.RepairAutostart(command) // Switching it off and on reports the failure.
		}
	})
	c.poller.start(c.scheduler, func() time.Duration {
		isEnabled := platform.StartsAtLogin()
		c.scheduler.Post(func() { c.state.StartsAtLogin.Set(isEnabled) })
		return 10 * time.Second
	})
}

// SetEnabled changes the desktop's entry in the background. A failure is published as State.SaveErr.
func (c *Autostart) SetEnabled(isEnabled bool) {
	c.scheduler.Go(func() {
		err := c.write(isEnabled)
		actual := platform.StartsAtLogin()
		c.scheduler.Post(func() {
			c.state.StartsAtLogin.Publish(actual)
			if err != nil {
				c.state.SaveErr.Publish(err)
			}
		})
	})
}

func (c *Autostart) write(isEnabled bool) error {
	if !isEnabled {
		return platform.StartAtLogin(nil)
	}
	command, err := c.buildCommand()
	if err != nil {
		return err
	}
	return platform.StartAtLogin(command)
}

func (c *Autostart) buildCommand() ([]string, error) {
	program, err := os.Executable()
	command := []string{program, "--hidden"}
	if c.home.Dir != "" {
		command = append(command, "--home", c.home.Dir)
	}
	return command, cmp.Or(err, clients.CheckLasting(program))
}

// KeepReachable calls show on the UI thread when the app is launched again, or is hidden with no tray to reach it.
func (s Set) KeepReachable(instance *platform.Instance, hasTray func() bool, show func()) {
	const launchInterval, trayInterval = 250 * time.Millisecond, 10 * time.Second
	// At login the tray may come up a little after the app.
	nextTrayCheck := time.Now().Add(3 * time.Second)
	newPoller().start(s.Scheduler, func() time.Duration {
		mustShow := instance.TakeShowRequest()
		if time.Now().After(nextTrayCheck) {
			nextTrayCheck = time.Now().Add(trayInterval)
			mustShow = mustShow || !s.Settings.isVisible.Load() && !hasTray()
		}
		if mustShow {
			s.Scheduler.Post(show)
		}
		return launchInterval
	})
}
