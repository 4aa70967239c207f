package interaction

import (
	"context"
	"path/filepath"
	"regexp"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"syrup/app/i18n"
	"syrup/app/ui/widgets"
	"syrup/core/report"
)

// ProgressFunc receives the steps of a task's work, on any goroutine.
type ProgressFunc = func(report.Progress)

// Task runs one piece of background work at a time, and shows its progress and then its outcome in View.
type Task struct {
	View *fyne.Container
	// Controls are disabled while the work runs.
	Controls []fyne.Disableable
	// OnError, unless nil, replaces the error notice.
	OnError func(error)

	window       *Window
	cancelButton *widgets.Button
	// stop is nil while nothing runs.
	stop func()
}

// signInURL matches the page that a step names for when no browser opens by itself.
var signInURL = regexp.MustCompile(`https?://\S+\?\S+`)

// NewTask returns an idle task, whose View is hidden.
func (win *Window) NewTask(controls ...fyne.Disableable) *Task {
	t := &Task{window: win, View: widgets.Column(widgets.Gap), Controls: controls}
	t.cancelButton = widgets.NewButton(i18n.T("Cancel"), nil, func() {
		t.ShowNotice(widgets.Info, i18n.T("Cancelled."))
	})
	t.View.Hide()
	return t
}

// Fetch cancels the task's earlier work and runs work. A failure is shown; a result goes to onDone.
func (t *Task) Fetch[V any](label string, work func(context.Context, ProgressFunc) (V, error), onDone func(V)) {
	t.Clear()
	t.cancelButton.Show()
	scheduler := t.window.scheduler
	ctx, cancel := context.WithCancel(scheduler.Context())
	spinner, status, bar := widgets.StartSpinner(), widgets.Muted(label).Truncate(), widget.NewProgressBar()
	var link string
	copyLink := t.window.NewCopyButton(i18n.T("Copy link"), func() string { return link })
	barBox := widgets.MinSize(160, 0, bar)
	widgets.ShowIf(false, barBox, copyLink)
	t.stop = func() {
		cancel()
		spinner.Stop()
		widgets.EnableIf(true, t.Controls...)
	}
	widgets.EnableIf(false, t.Controls...)
	row := widgets.Row(spinner.Container, widgets.Grow(status), barBox, copyLink, t.cancelButton)
	widgets.SetChildren(t.View, row)

	// Steps that come faster than frames replace each other.
	var pending atomic.Pointer[report.Progress]
	showPending := func() {
		step := *pending.Swap(nil)
		link = signInURL.FindString(step.Message)
		if link == "" && step.Message != "" {
			status.SetText(i18n.FormatProgress(step))
		}
		widgets.ShowIf(link != "", copyLink)
		widgets.ShowIf(step.Total > 0, barBox)
		bar.SetValue(float64(step.Done) / float64(max(step.Total, 1)))
		row.Refresh()
	}
	t.window.RunInBackground(func() func() {
		value, err := work(ctx, func(step report.Progress) {
			if pending.Swap(&step) == nil {
				scheduler.Post(showPending)
			}
		})
		return func() {
			if ctx.Err() != nil {
				return
			}
			t.Clear()
			switch {
			case err == nil:
				onDone(value)
			case t.OnError != nil:
				t.OnError(err)
			default:
				t.ShowNotice(widgets.Error, err.Error())
			}
		}
	})
}

// Run is Fetch for work without a result. onDone may be nil.
func (t *Task) Run(label string, work func(context.Context, ProgressFunc) error, onDone func()) {
	t.Fetch(label, func(ctx context.Context, onProgress ProgressFunc) (struct{}, error) {
		return struct{}{}, work(ctx, onProgress)
	}, func(struct{}) {
		if onDone != nil {
			onDone()
		}
	})
}

// RunShort is Run for work that is short and cannot be cancelled, such as saving.
func (t *Task) RunShort(label string, work func() error, onDone func()) {
	t.Run(label, func(context.Context, ProgressFunc) error { return work() }, onDone)
	t.cancelButton.Hide()
}

// IsRunning reports whether work is under way.
func (t *Task) IsRunning() bool { return t.stop != nil }

// Clear cancels the work, and empties View.
func (t *Task) Clear() {
	if t.stop != nil {
		t.stop()
		t.stop = nil
	}
	widgets.SetChildren(t.View)
}

// ShowNotice cancels the work, and shows text in its place.
func (t *Task) ShowNotice(severity widgets.Severity, text string, actions ...fyne.CanvasObject) {
	t.Clear()
	widgets.SetChildren(t.View, widgets.Notice(severity, text, actions...))
}

// ShowSaved shows text with buttons that open the file at path and its directory.
func (t *Task) ShowSaved(text, path string) {
	t.ShowNotice(widgets.Success, text,
		t.window.NewOpenButton(i18n.T("Open"), path), t.window.NewOpenButton(i18n.T("Show folder"), filepath.Dir(path)),
		widgets.NewButton("", theme.CancelIcon(), t.Clear).Flat())
}
