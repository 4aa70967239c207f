package widgets

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Fyne's controls take the focus even where they are scrolled out of sight. Those in this file scroll
// into view, and close their dialog on Escape.

// Button also answers to the Enter key, and has a ring while it has the focus.
type Button struct {
	widget.Button
	ring *Surface
}

func newRing(colorName fyne.ThemeColorName, width float32) *Surface {
	return NewSurface(colorNone, theme.Size(theme.SizeNameInputRadius)).outlined(colorName, width)
}

// NewButton returns an ordinary button. The icon may be nil.
func NewButton(text string, icon fyne.Resource, tapped func()) *Button {
	b := &Button{widget.Button{Text: text, Icon: icon, OnTapped: tapped}, newRing(colorNone, 1.5)}
	b.ExtendBaseWidget(b)
	return b
}

// Primary marks the button that most users want next.
func (b *Button) Primary() *Button {
	b.Importance = widget.HighImportance
	return b
}

// Flat drops the button's background.
func (b *Button) Flat() *Button {
	b.Importance = widget.LowImportance
	return b
}

// FocusGained implements fyne.Focusable.
func (b *Button) FocusGained() {
	b.ring.outline = theme.ColorNameForeground
	b.Button.FocusGained()
	ScrollIntoView(b)
}

// FocusLost implements fyne.Focusable.
func (b *Button) FocusLost() {
	b.ring.outline = colorNone
	b.Button.FocusLost()
}

// CreateRenderer implements fyne.Widget.
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	return covered{b.Button.CreateRenderer(), b.ring}
}

// TypedKey implements fyne.Focusable.
func (b *Button) TypedKey(event *fyne.KeyEvent) {
	if event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter || event.Name == fyne.KeySpace {
		b.Tapped(nil)
	}
	dismissOnEscape(b, event)
}

func dismissOnEscape(control fyne.CanvasObject, event *fyne.KeyEvent) {
	if window := fyne.CurrentApp().Driver().CanvasForObject(control); window != nil {
		DismissOnEscape(window, event)
	}
}

// DismissOnEscape closes the window's topmost dialog if the key is Escape.
func DismissOnEscape(window fyne.Canvas, event *fyne.KeyEvent) {
	if dialog := window.Overlays().Top(); dialog != nil && event.Name == fyne.KeyEscape {
		dialog.Hide()
	}
}

// Check is a check box.
type Check struct{ widget.Check }

// NewCheck calls changed when the user, or SetChecked, changes the box.
func NewCheck(text string, changed func(bool)) *Check {
	c := &Check{widget.Check{Text: text, OnChanged: changed}}
	c.ExtendBaseWidget(c)
	return c
}

// Sync shows a value without reporting a change.
func (c *Check) Sync(checked bool) {
	c.Checked = checked
	c.Refresh()
}

// FocusGained implements fyne.Focusable.
func (c *Check) FocusGained() { c.Check.FocusGained(); ScrollIntoView(c) }

// TypedKey implements fyne.Focusable.
func (c *Check) TypedKey(event *fyne.KeyEvent) { dismissOnEscape(c, event) }

// Select is a drop-down list.
type Select struct{ widget.Select }

// NewSelect starts on the first option, and calls changed with the index of each later choice.
func NewSelect(options []string, changed func(index int)) *Select {
	s := &Select{widget.Select{Options: options}}
	if len(options) > 0 {
		s.Selected = options[0]
	}
	if changed != nil {
		s.OnChanged = func(string) { changed(s.SelectedIndex()) }
	}
	s.ExtendBaseWidget(s)
	return s
}

// Sync shows options and a choice without reporting a change.
func (s *Select) Sync(options []string, selected string) {
	s.Options, s.Selected = options, selected
	s.Refresh()
}

// FocusGained implements fyne.Focusable.
func (s *Select) FocusGained() { s.Select.FocusGained(); ScrollIntoView(s) }

// TypedKey implements fyne.Focusable.
func (s *Select) TypedKey(event *fyne.KeyEvent) { s.Select.TypedKey(event); dismissOnEscape(s, event) }

// CreateRenderer implements fyne.Widget.
func (s *Select) CreateRenderer() fyne.WidgetRenderer {
	return covered{s.Select.CreateRenderer(), newRing(theme.ColorNameInputBorder, 1)}
}

// Entry is one line of input that leaves the window's shortcuts and the mouse wheel to the window.
type Entry struct {
	widget.Entry
	// OnFocus, unless nil, is called when the entry gains the focus.
	OnFocus func()
	// TakesPath marks an entry that a dropped file or directory fills.
	TakesPath bool
}

// NewEntry returns an empty entry that shows a hint.
func NewEntry(hint string) *Entry {
	e := &Entry{PlaceHolder: hint, Wrapping: fyne.TextWrap(fyne.TextTruncateClip)}
	e.ExtendBaseWidget(e)
	return e
}

// NewSecretEntry hides what is typed.
func NewSecretEntry(hint string) *Entry {
	e := NewEntry(hint)
	e.Password = true
	return e
}

// FocusGained implements fyne.Focusable.
func (e *Entry) FocusGained() {
	e.Entry.FocusGained()
	if e.OnFocus != nil {
		e.OnFocus()
	}
	ScrollIntoView(e)
}

// TypedKey implements fyne.Focusable.
func (e *Entry) TypedKey(event *fyne.KeyEvent) { e.Entry.TypedKey(event); dismissOnEscape(e, event) }

// TypedShortcut implements fyne.Shortcutable.
func (e *Entry) TypedShortcut(shortcut fyne.Shortcut) {
	e.Entry.TypedShortcut(shortcut)
	if _, isCustom := shortcut.(*desktop.CustomShortcut); !isCustom {
		return
	}
	// CanvasForObject knows an object only once it has been painted, and a key can come sooner.
	for _, window := range fyne.CurrentApp().Driver().AllWindows() {
		if handler, handlesShortcuts := window.Canvas().(fyne.Shortcutable); handlesShortcuts &&
			window.Canvas().Focused() == e {
			handler.TypedShortcut(shortcut)
			return
		}
	}
}

// CreateRenderer implements fyne.Widget.
func (e *Entry) CreateRenderer() fyne.WidgetRenderer {
	cover := &wheelCover{entry: e}
	cover.ExtendBaseWidget(cover)
	return covered{e.Entry.CreateRenderer(), cover}
}

// covered lays an object over a whole widget.
type covered struct {
	fyne.WidgetRenderer
	cover fyne.CanvasObject
}

func (r covered) Refresh() {
	r.WidgetRenderer.Refresh()
	r.cover.Refresh()
}

func (r covered) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.cover.Resize(size)
}

func (r covered) Objects() []fyne.CanvasObject {
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.cover)
}

// wheelCover lies over an entry, whose own scroller would stop a page from scrolling under the pointer.
type wheelCover struct {
	widget.BaseWidget
	entry *Entry
}

func (w *wheelCover) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewWithoutLayout())
}

func (w *wheelCover) Scrolled(event *fyne.ScrollEvent) {
	if page, _ := findScroller(w.entry); page != nil {
		page.Scrolled(event)
	}
}

// ScrollIntoView scrolls an object's page until the object can be seen.
func ScrollIntoView(object fyne.CanvasObject) {
	page, _ := findScroller(object)
	if page == nil {
		return
	}
	if page.Content.MinSize().Height > page.Content.Size().Height {
		page.Refresh() // The page has just grown, and would be laid out only for the next frame.
	}
	_, top := findScroller(object)
	lowest := top + object.Size().Height + Margin - page.Size().Height
	page.ScrollToOffset(fyne.NewPos(0, max(0, min(max(page.Offset.Y, lowest), top-Margin))))
}

// findScroller finds the scroller that holds target, and how far down in it target lies.
func findScroller(target fyne.CanvasObject) (page *container.Scroll, top float32) {
	var search func(object fyne.CanvasObject, within *container.Scroll, y float32) bool
	search = func(object fyne.CanvasObject, within *container.Scroll, y float32) bool {
		if object == target {
			page, top = within, y
			return true
		}
		switch parent := object.(type) {
		case *container.Scroll:
			return search(parent.Content, parent, 0)
		case *fyne.Container:
			return slices.ContainsFunc(parent.Objects, func(child fyne.CanvasObject) bool {
				return search(child, within, y+child.Position().Y)
			})
		}
		return false
	}
	for _, window := range fyne.CurrentApp().Driver().AllWindows() {
		search(window.Content(), nil, 0)
	}
	return page, top
}

// FindDropTarget returns the entry that a dropped file is for: the focused one that takes a path,
// else the first in sight, else nil.
func FindDropTarget(window fyne.Canvas) *Entry {
	if entry, isEntry := window.Focused().(*Entry); isEntry && entry.TakesPath {
		return entry
	}
	for pending := []fyne.CanvasObject{cmp.Or(window.Overlays().Top(), window.Content())}; len(pending) > 0; {
		object := pending[0]
		if pending = pending[1:]; !object.Visible() {
			continue
		}
		switch object := object.(type) {
		case *Entry:
			if object.TakesPath {
				return object
			}
		case *widget.PopUp:
			pending = slices.Insert(pending, 0, object.Content)
		case *container.Scroll:
			pending = slices.Insert(pending, 0, object.Content)
		case *fyne.Container:
			pending = slices.Insert(pending, 0, object.Objects...)
		}
	}
	return nil
}
