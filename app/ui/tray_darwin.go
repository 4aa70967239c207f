package ui

// onTrayClick does nothing on macOS, where a click on an item of the menu bar opens its menu.
func onTrayClick(func()) {}

// setTrayTooltip does nothing on macOS, where one click shows the same text in the menu.
func setTrayTooltip(string) {}
