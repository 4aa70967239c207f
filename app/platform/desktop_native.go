//go:build windows || darwin

package platform

// HasTray reports whether anything shows tray icons, as Windows and macOS always do.
func HasTray() bool { return true }

// SupportsTray reports whether a tray icon can be created, as it always can on Windows and macOS.
func SupportsTray() bool { return true }

// CheckDisplay fails where no window can open, which is never the case on Windows and macOS.
func CheckDisplay() error { return nil }
