package platform

import (
	"os"
	"path/filepath"
	"runtime/debug"
)

// RecordCrashes sends the trace of a panic to a file in dir, since the app has no console.
// If the last run left a trace, it returns the path where that is kept.
func RecordCrashes(dir string) (lastCrash string, err error) {
	current := filepath.Join(dir, "crash.log")
	if info, err := os.Stat(current); err == nil && info.Size() > 0 {
		lastCrash = filepath.Join(dir, "last-crash.log")
		if err := os.Rename(current, lastCrash); err != nil {
			return "", err
		}
	}
	file, err := os.OpenFile(current, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return lastCrash, debug.SetCrashOutput(file, debug.CrashOptions{})
}
