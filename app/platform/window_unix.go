//go:build unix

package platform

// RestoreWindow does nothing where focusing a minimized window restores it.
func RestoreWindow(uintptr) {}

func yieldForeground() {}
