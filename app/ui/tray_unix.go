//go:build unix

package ui

// RemoveTrayIcon does nothing where the icon disappears with its program.
func RemoveTrayIcon() {}
