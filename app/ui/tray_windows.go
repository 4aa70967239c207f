package ui

import "fyne.io/systray"

// RemoveTrayIcon removes the icon, which Windows keeps after a program ends.
// Fyne does so only if a window has the focus.
func RemoveTrayIcon() { systray.Quit() }
