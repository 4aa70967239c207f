//go:build !windows && !darwin

package platform

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/godbus/dbus/v5"
)

// HasTray reports whether anything shows tray icons. Plain GNOME, for one, does not.
func HasTray() bool {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	defer bus.Close()
	var hosted bool
	return bus.Auth(nil) == nil && bus.Hello() == nil &&
		bus.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0,
			"org.kde.StatusNotifierWatcher").Store(&hosted) == nil && hosted
}

// SupportsTray is false without a session bus, where the tray library would panic when the app quits.
func SupportsTray() bool {
	_, err := dbus.SessionBus()
	return err == nil
}

// CheckDisplay fails where no window can open, which the toolkit would answer with a panic.
func CheckDisplay() error {
	if os.Getenv("DISPLAY") == "" {
		return errors.New("Syrup needs a desktop, and DISPLAY is not set. In a terminal, use syrup-mcp.")
	}
	return nil
}
