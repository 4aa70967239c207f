//go:build !windows

package proxy

import (
	"context"
	"os/exec"
	"runtime"
)

// readSystemConfig returns no settings where the program that prints them is missing.
func readSystemConfig(ctx context.Context) systemConfig {
	if runtime.GOOS == "darwin" {
		output, _ := exec.CommandContext(ctx, "/usr/sbin/scutil", "--proxy").Output()
		return parseScutilOutput(string(output))
	}
	output, _ := exec.CommandContext(ctx, "gsettings", "list-recursively", "org.gnome.system.proxy").Output()
	return parseGSettingsOutput(string(output))
}
