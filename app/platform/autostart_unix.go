//go:build unix

package platform

import (
	"html"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"syrup/core/files"

	"github.com/adrg/xdg"
)

// StartsAtLogin reports whether the desktop starts Syrup.
func StartsAtLogin() bool {
	path, _ := getLoginItem()
	_, err := os.Stat(path)
	return err == nil
}

// StartAtLogin makes the desktop run a command at login, or none if it is empty.
func StartAtLogin(command []string) error {
	path, describe := getLoginItem()
	if len(command) == 0 {
		return files.Remove(path)
	}
	return files.Write(path, []byte(describe(command)))
}

func getLoginItem() (path string, describe func(command []string) string) {
	if runtime.GOOS == "darwin" {
		return filepath.Join(xdg.Home, "Library", "LaunchAgents", AppID+".plist"), formatLaunchAgent
	}
	return filepath.Join(xdg.ConfigHome, "autostart", "syrup.desktop"), formatDesktopEntry
}

func formatLaunchAgent(command []string) string {
	var arguments strings.Builder
	for _, argument := range command {
		arguments.WriteString("<string>" + html.EscapeString(argument) + "</string>")
	}
	return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key><string>` + AppID + `</string>
<key>ProgramArguments</key><array>` + arguments.String() + `</array>
<key>RunAtLoad</key><true/>
<key>ProcessType</key><string>Interactive</string>
</dict></plist>
`
}

func formatDesktopEntry(command []string) string {
	// Exec is unescaped twice: as a string of the file, then as a quoted argument.
	escape := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, "%", "%%", "\n", `\n`)
	quoted := make([]string, len(command))
	for i, argument := range command {
		quoted[i] = `"` + escape.Replace(argument) + `"`
	}
	return "[Desktop Entry]\nType=Application\nName=Syrup\nIcon=syrup\nExec=" + strings.Join(quoted, " ") + "\n"
}

// RepairAutostart points an entry that differs from command only in its program at command's program.
func RepairAutostart(command []string) error {
	const placeholder = "SYRUP_PROGRAM"
	path, describe := getLoginItem()
	stored, _ := os.ReadFile(path) // Without an entry there is nothing to repair.
	prefix, suffix, _ := strings.Cut(describe(append([]string{placeholder}, command[1:]...)), placeholder)
	entry := string(stored)
	if entry == describe(command) || !strings.HasPrefix(entry, prefix) || !strings.HasSuffix(entry, suffix) {
		return nil
	}
	return StartAtLogin(command)
}
