package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Tabs is a set of flat buttons of which one is highlighted. Its owner arranges Views.
type Tabs struct {
	Buttons    []*Button
	Views      []fyne.CanvasObject
	highlights []*Surface
}

// Add appends a tab. icon may be nil.
func (t *Tabs) Add(title string, icon fyne.Resource, onTapped func()) {
	button, highlight := NewButton(title, icon, onTapped).Flat(), NewSurface(theme.ColorNameSelection, 6)
	button.Alignment = widget.ButtonAlignLeading
	t.Buttons, t.highlights = append(t.Buttons, button), append(t.highlights, highlight)
	t.Views = append(t.Views, container.NewStack(highlight, button))
}

// Highlight marks the tab at index, and no other.
func (t *Tabs) Highlight(index int) {
	for i, highlight := range t.highlights {
		ShowIf(i == index, highlight)
	}
}
