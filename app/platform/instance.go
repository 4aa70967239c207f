// Package platform fits the app into the desktop that it runs on.
package platform

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// AppID names Syrup to the desktop.
const AppID = "app.syrup.Syrup"

// ErrRunning says that another app uses the same state, and was asked to show its window.
var ErrRunning = errors.New("Syrup is already running.")

// Instance is the one app that runs on a state directory. A later launch leaves it a file, so no port is open.
type Instance struct {
	lock        *flock.Flock
	showRequest string
}

// Claim makes this process the app of dir, or returns ErrRunning. With raise, the running app then shows its window.
func Claim(dir string, raise bool) (*Instance, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	instance := &Instance{lock: flock.New(filepath.Join(dir, "app.lock")), showRequest: filepath.Join(dir, "app.show")}
	first, err := instance.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if first {
		instance.TakeShowRequest() // A request that an earlier process never took is not for this one.
		return instance, nil
	}
	if raise {
		yieldForeground()
		if err := os.WriteFile(instance.showRequest, nil, 0o600); err != nil {
			return nil, err
		}
	}
	return nil, ErrRunning
}

// TakeShowRequest reports whether Syrup was launched again since it was last asked.
func (i *Instance) TakeShowRequest() bool {
	return takeReopenEvent() || os.Remove(i.showRequest) == nil
}

// Release lets another app start.
func (i *Instance) Release() { _ = i.lock.Close() }
