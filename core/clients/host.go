package clients

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"syrup/core/files"
)

// Host is the computer on which the clients are installed.
type Host struct {
	// OS is a value of runtime.GOOS.
	OS string
	// Home is the user's home directory.
	Home string
	// Env holds the variables that say where clients keep their files.
	Env map[string]string
	// Core is the path of syrup-mcp, or empty if it is missing.
	Core string
}

// ThisHost describes the computer that the program runs on.
func ThisHost() Host {
	host := Host{OS: runtime.GOOS, Env: map[string]string{}}
	for _, name := range []string{
		"APPDATA", "LOCALAPPDATA", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME",
	} {
		host.Env[name] = os.Getenv(name)
	}
	// What is missing here is reported by the call that needs it.
	host.Home, _ = os.UserHomeDir()
	host.Core, _ = FindCore()
	return host
}

// baseDirectory is a directory whose path depends on the operating system.
type baseDirectory int

const (
	userHome baseDirectory = iota
	// appConfig and appData differ on Linux only.
	appConfig
	appData
	// localAppData and roamingAppData exist on Windows only, and dotConfig elsewhere only.
	localAppData
	roamingAppData
	dotConfig
)

// resolveBase returns "" for a directory that the operating system lacks.
func (h Host) resolveBase(base baseDirectory) string {
	switch {
	case base == userHome:
		return h.Home
	case (base == localAppData || base == roamingAppData) && h.OS != "windows", base == dotConfig && h.OS == "windows":
		return ""
	case base == localAppData:
		return cmp.Or(h.Env["LOCALAPPDATA"], filepath.Join(h.Home, "AppData", "Local"))
	case h.OS == "windows":
		return cmp.Or(h.Env["APPDATA"], filepath.Join(h.Home, "AppData", "Roaming"))
	case h.OS == "darwin" && base == dotConfig:
		return filepath.Join(h.Home, ".config")
	case h.OS == "darwin":
		return filepath.Join(h.Home, "Library", "Application Support")
	case base == appData:
		return cmp.Or(h.Env["XDG_DATA_HOME"], filepath.Join(h.Home, ".local", "share"))
	default:
		return cmp.Or(h.Env["XDG_CONFIG_HOME"], filepath.Join(h.Home, ".config"))
	}
}

// locateConfig returns the config file that the client reads, and whether the client seems to be installed.
func (h Host) locateConfig(client Client) (path string, isInstalled bool, err error) {
	if !client.HasConfigFile() {
		const message = "Syrup knows no config file of %s. Copy the block that `syrup-mcp register %s` shows."
		return "", false, fmt.Errorf(message, client.Name, client.ID)
	}
	if h.Home == "" {
		return "", false, errors.New("Your home directory is unknown. Set HOME (on Windows, USERPROFILE).")
	}
	for _, location := range client.locations {
		base := h.resolveBase(location.base)
		if base == "" {
			continue
		}
		marker := expandWildcard(filepath.Join(base, location.marker))
		path, isInstalled = filepath.Join(marker, location.file), exists(marker)
		if isInstalled {
			break
		}
	}
	if client.findOverride != nil {
		if directory := client.findOverride(h); directory != "" {
			path, isInstalled = filepath.Join(directory, filepath.Base(path)), exists(directory)
		}
	}
	if sibling, found := client.FindSibling(); found && isInstalled && !exists(path) {
		_, isSiblingInstalled, _ := h.locateConfig(sibling)
		isInstalled = !isSiblingInstalled
	}
	return path, isInstalled, nil
}

// expandWildcard fills in a last *. filepath.Glob would also read brackets in the user's name as a pattern.
func expandWildcard(path string) string {
	if prefix, hasWildcard := strings.CutSuffix(filepath.Base(path), "*"); hasWildcard {
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), prefix) {
				return filepath.Join(filepath.Dir(path), entry.Name())
			}
		}
	}
	return path
}

func followVariable(name string) func(Host) string {
	return func(host Host) string { return host.Env[name] }
}

// followLMStudioPointer finds a subdirectory of LM Studio's home, if the user has moved that.
func followLMStudioPointer(subdirectory string) func(Host) string {
	return func(host Host) string {
		text, _ := files.Read(filepath.Join(host.Home, ".lmstudio-home-pointer"))
		if home := strings.TrimSpace(string(text)); home != "" {
			return filepath.Join(home, subdirectory)
		}
		return ""
	}
}
