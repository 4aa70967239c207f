package platform

import (
	"errors"
	"slices"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const (
	runKey = `Software\Microsoft\Windows\CurrentVersion\Run`
	// approvedKey holds the switches of Task Manager and Settings.
	approvedKey = `Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run`
	runValue    = "Syrup"
)

// StartsAtLogin reports whether the desktop starts Syrup.
func StartsAtLogin() bool {
	listed := withKey(runKey, func(key registry.Key) error {
		_, _, err := key.GetStringValue(runValue)
		return err
	}) == nil
	var state []byte
	_ = withKey(approvedKey, func(key registry.Key) (err error) {
		state, _, err = key.GetBinaryValue(runValue)
		return err
	})
	switchedOff := len(state) > 0 && state[0]%2 == 1
	return listed && !switchedOff
}

// StartAtLogin makes the desktop run a command at login, or none if it is empty.
func StartAtLogin(command []string) error {
	if err := withKey(approvedKey, deleteValue); err != nil {
		return err
	}
	if len(command) == 0 {
		return withKey(runKey, deleteValue)
	}
	return withKey(runKey, func(key registry.Key) error {
		return key.SetStringValue(runValue, windows.ComposeCommandLine(command))
	})
}

func withKey(path string, use func(registry.Key) error) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	return use(key)
}

func deleteValue(key registry.Key) error {
	if err := key.DeleteValue(runValue); !errors.Is(err, registry.ErrNotExist) {
		return err
	}
	return nil
}

// RepairAutostart points an entry that differs from command only in its program at command's program.
// The switch in Task Manager stays as it is.
func RepairAutostart(command []string) error {
	return withKey(runKey, func(key registry.Key) error {
		line, _, _ := key.GetStringValue(runValue) // Without an entry there is nothing to repair.
		stored, _ := windows.DecomposeCommandLine(line)
		if len(stored) == 0 || stored[0] == command[0] || !slices.Equal(stored[1:], command[1:]) {
			return nil
		}
		return key.SetStringValue(runValue, windows.ComposeCommandLine(command))
	})
}
