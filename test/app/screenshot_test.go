package app_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
	fynetest "fyne.io/fyne/v2/test"

	"syrup/app/ui/widgets"
	"syrup/core/modelserver/modeltest"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

var (
	screenshots = flag.String("screenshots", "", "save the README's screenshots in this `directory`")
	gallery     = flag.String("gallery", "",
		"save each screen that the tests pass, in both themes, in this `directory`")
)

// TestScreenshot shows real calls to the demo's data, served as a system of its own. The model's words are scripted.
func TestScreenshot(t *testing.T) {
	u := newReturningUser(t).withKeychain()
	sap := newSAP(t)
	sap.Start()
	u.addSystemInTerminal("Quality", sap.URL)
	u.withModel(modeltest.CallReply("query-sap", revenueByMonthArguments),
		modeltest.TextReply(
			"Here is last year's revenue by month, net of credit memos. Each currency has its own totals."))
	client := u.core.Serve("--max-tokens", "1000")
	for _, sample := range report.Samples() {
		arguments := harness.Args{}
		for name, value := range sample.Arguments {
			arguments[name] = value
		}
		client.Answer(sample.Tool, arguments)
	}
	client.Close()

	directory := cmp.Or(*screenshots, t.TempDir())
	u.launch().window.Resize(fyne.NewSize(1080, 700))
	u.window.Canvas().(fynetest.WindowlessCanvas).SetScale(2)
	u.askQuestion("What was our revenue by month last year?")
	u.findChart()
	u.waitForText("its own totals.", "Ready")
	u.capture(widgets.Light, filepath.Join(directory, "ask.png"))
	u.open("Activity").waitForText(fmt.Sprint("Counted: ", len(report.Samples())+1, " calls"), "Plain SAP")
	u.capture(widgets.Light, filepath.Join(directory, "activity.png"))
}

// checkLayout checks that the screen fits a small window, and adds it to the gallery.
func (u *user) checkLayout(name string) {
	u.t.Helper()
	u.layOut()
	framed := u.window.Content().(*fyne.Container).Objects[0]
	least, room := framed.MinSize().Max(u.listVisible()[0].MinSize()), u.window.Canvas().Size()
	if least.Width > room.Width || least.Height > room.Height {
		u.t.Errorf("%s needs %v, and the window has %v", name, least, room)
	}
	if *gallery != "" {
		u.capture(widgets.Dark, filepath.Join(*gallery, name+"-dark.png"))
		u.capture(widgets.Light, filepath.Join(*gallery, name+"-light.png"))
	}
}

// layOut does what a real driver does over a few frames, as wrapped text finds its height.
func (u *user) layOut() {
	for range 3 {
		for _, object := range append(listVisibleIn(u.window.Content()), u.listVisible()...) {
			switch parent := object.(type) {
			case *fyne.Container:
				if parent.Layout != nil {
					parent.Layout.Layout(parent.Objects, parent.Size())
				}
			case fyne.Widget:
				fynetest.WidgetRenderer(parent).Layout(parent.Size())
			}
		}
	}
}

func (u *user) capture(theme widgets.Theme, path string) {
	u.Settings().SetTheme(theme)
	u.layOut()
	var file bytes.Buffer
	must(u.t, png.Encode(&file, u.window.Canvas().Capture()))
	must(u.t, os.WriteFile(path, file.Bytes(), 0o644))
}
