// Package interaction holds what screens do with the window: dialogs, file pickers, the clipboard and background tasks.
package interaction

import (
	"path/filepath"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
	"github.com/pkg/browser"

	"syrup/app/controller"
	"syrup/app/coreclient"
	"syrup/app/i18n"
	"syrup/app/ui/widgets"
)

// Window is the app's one window, as screens use it.
type Window struct {
	native    fyne.Window
	scheduler *controller.Scheduler
	// saveDirectory is where the user last saved a file.
	saveDirectory string
}

// NewWindow wraps native, and makes dropped files fill its path entries.
func NewWindow(native fyne.Window, scheduler *controller.Scheduler) *Window {
	native.SetOnDropped(func(_ fyne.Position, items []fyne.URI) {
		if entry := widgets.FindDropTarget(native.Canvas()); entry != nil && len(items) > 0 {
			entry.SetText(filepath.FromSlash(items[0].Path()))
		}
	})
	return &Window{native: native, scheduler: scheduler}
}

// Focus gives control the keyboard focus, unless a dialog covers it.
func (win *Window) Focus(control fyne.Focusable) { win.native.Canvas().Focus(control) }

// Unfocus removes the keyboard focus, as is needed before the focused control disappears.
func (win *Window) Unfocus() { win.native.Canvas().Unfocus() }

// RunInBackground runs work off the UI thread, and then the function that it returns on the UI thread.
func (win *Window) RunInBackground(work func() (update func())) {
	win.scheduler.Go(func() { win.scheduler.Post(work()) })
}

// Dialog is a modal dialog in the app's own style.
type Dialog = widget.PopUp

// OpenDialog shows content above a button that closes the dialog and has the focus, and the given buttons.
func (win *Window) OpenDialog(
	title string, width float32, content fyne.CanvasObject, closeText string, buttons ...fyne.CanvasObject,
) *Dialog {
	var popUp *Dialog
	closeButton := widgets.NewButton(closeText, nil, func() { popUp.Hide() })
	footer := widgets.Row(append([]fyne.CanvasObject{widgets.Grow(), closeButton}, buttons...)...)
	body := widgets.MinSize(width,
		0, widgets.Pad(widgets.LargeGap, widgets.LargeGap,
			widgets.Column(widgets.LargeGap, widgets.Heading(title), content, footer)))
	body.Resize(fyne.NewSize(width, 0)) // Wrapped text knows its height only once it has a width.
	popUp = widget.NewModalPopUp(body, win.native.Canvas())
	popUp.Show()
	win.Focus(closeButton)
	return popUp
}

// ShowError reports a failure that belongs to no screen.
func (win *Window) ShowError(title string, err error) {
	win.OpenDialog(title, 460, widgets.WithIcon(widgets.Error, widgets.Body(err.Error())), i18n.T("Close"))
}

// Confirm asks before something is lost.
func (win *Window) Confirm(title, consequence, confirmText string, onConfirmed func()) {
	var popUp *Dialog
	button := widgets.NewButton(confirmText, nil, func() {
		popUp.Hide()
		onConfirmed()
	})
	button.Importance = widget.DangerImportance
	popUp = win.OpenDialog(title, 420, widgets.Body(consequence), i18n.T("Cancel"), button)
}

// Option is one row of a picker.
type Option struct{ Title, Detail string }

// PickField is Pick for the fields of an entity. onPicked receives a field's name.
func (win *Window) PickField(title string, fields []coreclient.Field, onPicked func(name string)) {
	options := make([]Option, len(fields))
	for i, field := range fields {
		options[i] = Option{Title: field.Name, Detail: i18n.Join(field.Label, field.Type, field.Codes)}
	}
	win.Pick(title, options, func(index int) { onPicked(fields[index].Name) })
}

// Pick shows a searchable list, and calls onPicked with an index into options. Enter picks the first match.
func (win *Window) Pick(title string, options []Option, onPicked func(index int)) {
	var popUp *Dialog
	var matches []int
	pick := func(row int) {
		if row < len(matches) {
			popUp.Hide()
			onPicked(matches[row])
		}
	}
	list := widget.NewList(func() int { return len(matches) }, func() fyne.CanvasObject {
		return widgets.Pad(5, 8, widgets.Row(widgets.Body("").NoWrap(), widgets.Grow(widgets.Caption("").Truncate())))
	}, func(row int, object fyne.CanvasObject) {
		cells := object.(*fyne.Container).Objects[0].(*fyne.Container)
		cells.Objects[0].(*widgets.Text).SetText(options[matches[row]].Title)
		cells.Objects[1].(*fyne.Container).Objects[0].(*widgets.Text).SetText(options[matches[row]].Detail)
		cells.Refresh()
	})
	list.OnSelected = pick
	search := widgets.NewEntry(i18n.T("Search"))
	search.OnSubmitted = func(string) { pick(0) }
	search.OnChanged = func(text string) {
		matches = nil
		for index, option := range options {
			if strings.Contains(strings.ToLower(option.Title+" "+option.Detail),
				strings.ToLower(strings.TrimSpace(text))) {
				matches = append(matches, index)
			}
		}
		list.Refresh()
	}
	search.OnChanged("")
	popUp = win.OpenDialog(title, 600,
		widgets.Column(widgets.Gap, search, widgets.MinSize(0, 270, widgets.Inset(list))), i18n.T("Close"))
	win.Focus(search)
}

// Copy puts text on the clipboard.
func (win *Window) Copy(text string) { fyne.CurrentApp().Clipboard().SetContent(text) }

// NewCopyButton returns a button that shows a check mark for a moment once it has copied.
func (win *Window) NewCopyButton(label string, getText func() string) *widgets.Button {
	button := widgets.NewButton(label, theme.ContentCopyIcon(), nil)
	button.OnTapped = func() {
		win.Copy(getText())
		button.SetIcon(theme.ConfirmIcon())
		time.AfterFunc(2*time.Second, func() { win.scheduler.Post(func() { button.SetIcon(theme.ContentCopyIcon()) }) })
	}
	return button
}

// NewOpenButton returns a button that hands a path or a URL to the desktop's program for it.
func (win *Window) NewOpenButton(label, target string) *widgets.Button {
	return widgets.NewButton(label, nil, func() {
		// Some openers stay until that program ends, so the scheduler must not wait for this.
		go func() {
			if err := browser.OpenURL(target); err != nil {
				win.scheduler.Post(func() { win.ShowError(i18n.T("No program opened %s", target), err) })
			}
		}()
	})
}
