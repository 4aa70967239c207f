package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/adrg/xdg"

	"syrup/core/files"
)

// Home names the directories that hold Syrup's state. None exists until something is written.
type Home struct {
	// Dir is the one directory that holds all state, or empty for the XDG directories.
	Dir string
	// Config holds what the user chose.
	Config string
	// Data holds what Syrup gathered: the log, sessions, documentation.
	Data string
	// Cache holds what can be fetched again.
	Cache string
}

// NewHome puts all state in dir, else in SYRUP_HOME, else in the operating system's default directories.
func NewHome(dir string) Home {
	dir = files.AbsolutePath(cmp.Or(dir, os.Getenv("SYRUP_HOME")))
	hasXDGVariable := os.Getenv("XDG_CONFIG_HOME")+os.Getenv("XDG_DATA_HOME") != ""
	if dir == "" && runtime.GOOS == "windows" && !hasXDGVariable {
		dir = selectWindowsDirectory(xdg.Home, xdg.ConfigHome)
	}
	if dir == "" {
		return Home{
			Config: filepath.Join(xdg.ConfigHome, "syrup"),
			Data:   filepath.Join(xdg.DataHome, "syrup"),
			Cache:  filepath.Join(xdg.CacheHome, "syrup"),
		}
	}
	return Home{Dir: dir, Config: dir, Data: dir, Cache: filepath.Join(dir, "cache")}
}

// selectWindowsDirectory returns .syrup in the user's profile, or "" to keep an existing directory in localAppData.
// Windows moves a directory that a packaged client's core creates under AppData into the package's private
// store, where the app would not see it. The profile itself is not redirected.
func selectWindowsDirectory(userProfile, localAppData string) string {
	shared, existing := filepath.Join(userProfile, ".syrup"), filepath.Join(localAppData, "syrup")
	if files.ReadStamp(shared).Exists() || !files.ReadStamp(existing).Exists() {
		return shared
	}
	// Inside the package a private directory looks real. It holds no settings, which only the app and commands save.
	if !files.ReadStamp(filepath.Join(existing, settingsFileName)).Exists() && hasPrivateDirectory(localAppData) {
		return shared
	}
	return ""
}

func hasPrivateDirectory(localAppData string) bool {
	packages, _ := os.ReadDir(filepath.Join(localAppData, "Packages"))
	for _, entry := range packages {
		private := filepath.Join(localAppData, "Packages", entry.Name(), "LocalCache", "Local", "syrup")
		if strings.HasPrefix(entry.Name(), "Claude_") && files.ReadStamp(private).Exists() {
			return true
		}
	}
	return false
}
