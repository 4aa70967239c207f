//go:build !darwin

package ui

import "fyne.io/systray"

// onTrayClick calls clicked, off the UI thread, at each click on the tray's icon.
// Fyne's SetSystemTrayWindow would draw the window on that thread, which leaves black boxes in place of text.
func onTrayClick(clicked func()) { systray.SetOnTapped(clicked) }

// setTrayTooltip sets the text that shows while the pointer rests on the tray's icon.
func setTrayTooltip(text string) { systray.SetTooltip(text) }
