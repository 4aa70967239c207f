package platform

import "golang.org/x/sys/windows"

var (
	user32                   = windows.NewLazySystemDLL("user32.dll")
	isIconic                 = user32.NewProc("IsIconic")
	showWindow               = user32.NewProc("ShowWindow")
	allowSetForegroundWindow = user32.NewProc("AllowSetForegroundWindow")
)

// yieldForeground passes on the right to come to the front, which Windows gives only to the newest process.
func yieldForeground() {
	const anyProcess = 0xFFFFFFFF
	_, _, _ = allowSetForegroundWindow.Call(anyProcess)
}

// RestoreWindow restores a minimized window, which on Windows neither showing nor focusing it does.
func RestoreWindow(handle uintptr) {
	if isMinimized, _, _ := isIconic.Call(handle); isMinimized != 0 {
		_, _, _ = showWindow.Call(handle, windows.SW_RESTORE)
	}
}
