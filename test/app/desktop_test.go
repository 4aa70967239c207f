// Package app_test uses the app as a person does: by the words on its widgets, with the real core behind it.
package app_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	fynetest "fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"
	"github.com/adrg/xdg"

	"syrup/app"
	"syrup/app/platform"
	"syrup/app/ui/widgets"
	"syrup/core/clients"
	"syrup/core/modelserver"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

// fakeDesktop adds to Fyne's test app what a real one has: a tray, and one thread for all widgets, which is the test's.
type fakeDesktop struct {
	fyne.App
	queue         chan func()
	notifications chan *fyne.Notification
	window        *window
	menu          *fyne.Menu
	icon          fyne.Resource
	quit          bool
}

type queuedDriver struct {
	fyne.Driver
	queue chan func()
}

func (d queuedDriver) DoFromGoroutine(work func(), _ bool) { d.queue <- work }

type window struct {
	fyne.Window
	shown bool
	close func()
	drop  func(fyne.Position, []fyne.URI)
}

func (w *window) Show()                              { w.shown = true }
func (w *window) Hide()                              { w.shown = false }
func (w *window) SetCloseIntercept(intercept func()) { w.close = intercept }

func (w *window) SetOnDropped(drop func(fyne.Position, []fyne.URI)) { w.drop = drop }

func (d *fakeDesktop) Driver() fyne.Driver                   { return queuedDriver{d.App.Driver(), d.queue} }
func (d *fakeDesktop) SendNotification(n *fyne.Notification) { d.notifications <- n }
func (d *fakeDesktop) SetSystemTrayMenu(menu *fyne.Menu)     { d.menu = menu }
func (d *fakeDesktop) SetSystemTrayIcon(icon fyne.Resource)  { d.icon = icon }
func (d *fakeDesktop) SetSystemTrayWindow(fyne.Window)       {}
func (d *fakeDesktop) Quit()                                 { d.quit = true }

func (d *fakeDesktop) NewWindow(title string) fyne.Window {
	d.window = &window{Window: d.App.NewWindow(title)}
	return d.window
}

// user has a computer of their own, with LM Studio on it and no keychain.
type user struct {
	*fakeDesktop
	t         testing.TB
	directory string
	options   app.Options
	store     *settings.Store
	// core runs commands on the same state.
	core    *harness.Core
	hasTray atomic.Bool
	stop    func()
}

func newUser(t testing.TB) *user {
	core := harness.New(t)
	u := newUserIn(t, core.Home, harness.Binary(t))
	u.core = core
	t.Cleanup(xdg.Reload)
	for _, entry := range append(harness.Stripped(u.directory),
		"XDG_CONFIG_HOME="+filepath.Join(u.directory, ".config")) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	t.Setenv(modelserver.DiscoveryVariable, "none")
	t.Setenv("LC_ALL", "en_US.UTF-8")
	xdg.Reload()
	must(t, os.Mkdir(filepath.Join(u.directory, ".lmstudio"), 0o700))
	return u
}

func newUserIn(t testing.TB, home, core string) *user {
	u := &user{t: t, directory: filepath.Dir(home)}
	u.hasTray.Store(true)
	u.options = app.Options{
		Home:    settings.NewHome(home),
		Host:    clients.Host{OS: runtime.GOOS, Home: u.directory, Core: core},
		HasTray: u.hasTray.Load,
	}
	u.store = settings.NewStore(u.options.Home)
	return u
}

// newReturningUser is a user who has been through the first steps and chose the demo.
func newReturningUser(t testing.TB) *user {
	u := newUser(t)
	u.updateSettings(func(saved *settings.Settings) { saved.Welcomed, saved.Current = true, settings.DemoName })
	return u
}

func (u *user) withKeychain() *user {
	bus := harness.Keychain(u.t)
	u.t.Setenv(harness.BusVariable, bus)
	u.core.Env = append(u.core.Env, harness.BusVariable+"="+bus)
	return u
}

func (u *user) launch() *user {
	// A child that a killed app had just forked holds its lock for a moment.
	harness.WaitUntil(u.t, "the app's lock", func() bool {
		u.options.Instance, _ = platform.Claim(u.options.Home.Data, false)
		return u.options.Instance != nil
	})
	u.fakeDesktop = &fakeDesktop{
		App: fynetest.NewApp(), queue: make(chan func(), 1<<14), notifications: make(chan *fyne.Notification, 16),
	}
	fyne.SetCurrentApp(u.fakeDesktop)
	stopApp := app.Start(u.fakeDesktop, u.options)
	u.window.Resize(smallestSize)
	u.stop = sync.OnceFunc(func() {
		stopApp()
		u.options.Instance.Release()
	})
	u.t.Cleanup(u.stop)
	return u
}

func (u *user) updateSettings(change func(*settings.Settings)) {
	must(u.t, u.store.Update(func(saved *settings.Settings) error {
		change(saved)
		return nil
	}))
}

func (u *user) loadSettings() settings.Settings {
	saved, err := u.store.Load()
	must(u.t, err)
	return saved
}

func (u *user) writeFile(name, content string) string {
	path := filepath.Join(u.directory, name)
	must(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(u.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// writeScript writes a program for the shell.
func (u *user) writeScript(name, lines string) string {
	path := u.writeFile(name, "#!"+harness.Need(u.t, "sh")+"\n"+lines+"\n")
	must(u.t, os.Chmod(path, 0o700))
	return path
}

// withOpener notes each file or link that the desktop is asked to open, for waitForOpened.
func (u *user) withOpener() *user {
	if runtime.GOOS != "linux" {
		u.t.Skip("needs a desktop that opens files with xdg-open")
	}
	opener := u.writeScript("programs/xdg-open",
		`printf %s "$1" > "$HOME/opening" && mv "$HOME/opening" "$HOME/opened"`)
	u.t.Setenv("PATH", filepath.Dir(opener)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return u
}

func (u *user) waitForOpened() string {
	u.t.Helper()
	u.waitUntil("something to be opened", func() bool { return u.readFile("opened") != "" })
	defer os.Remove(filepath.Join(u.directory, "opened"))
	return u.readFile("opened")
}

// readFile returns nothing for a file that is not there.
func (u *user) readFile(name string) string {
	content, _ := os.ReadFile(filepath.Join(u.directory, name))
	return string(content)
}

// waitUntil runs the app's UI thread until the condition holds.
func (u *user) waitUntil(what string, holds func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(waitTimeout); ; {
		for len(u.queue) > 0 {
			(<-u.queue)()
		}
		if holds() {
			return
		}
		if time.Now().After(deadline) {
			u.t.Fatalf("gave up waiting for %s; the window shows:\n%s", what, u.getWindowText())
		}
		select {
		case work := <-u.queue:
			work()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

const waitTimeout = time.Minute

var smallestSize = fyne.NewSize(880, 560)

// listVisible lists what is visible, in reading order: the topmost dialog if there is one, else the window.
func (u *user) listVisible() []fyne.CanvasObject {
	return listVisibleIn(cmp.Or(u.window.Canvas().Overlays().Top(), u.window.Content()))
}

func listVisibleIn(root fyne.CanvasObject) (objects []fyne.CanvasObject) {
	var walk func(fyne.CanvasObject)
	walk = func(object fyne.CanvasObject) {
		if !object.Visible() {
			return
		}
		objects = append(objects, object)
		var children []fyne.CanvasObject
		switch parent := object.(type) {
		case *fyne.Container:
			children = parent.Objects
		case *widget.RichText, *widget.Label:
		case fyne.Widget:
			children = fynetest.WidgetRenderer(parent).Objects()
		}
		for _, child := range children {
			walk(child)
		}
	}
	walk(root)
	return objects
}

func getText(object fyne.CanvasObject) string {
	switch text := object.(type) {
	case *widget.RichText:
		return text.String()
	case *widget.Label:
		return text.Text
	case *canvas.Text:
		return text.Text
	}
	return ""
}

func (u *user) getWindowText() string {
	var lines []string
	for _, object := range u.listVisible() {
		if line := getText(object); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func (u *user) waitForText(texts ...string) {
	u.t.Helper()
	u.waitUntil(fmt.Sprintf("%q", texts), func() bool {
		all := u.getWindowText()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(all, text) })
	})
}

func (u *user) waitForNoText(text string) {
	u.t.Helper()
	u.waitUntil(fmt.Sprintf("%q to go", text), func() bool { return !strings.Contains(u.getWindowText(), text) })
}

// findControl waits for the first control that matches and follows a text, or any if that text is empty.
func findControl[T fyne.CanvasObject](u *user, after, what string, matches func(T) bool) (found T) {
	u.t.Helper()
	u.waitUntil(fmt.Sprintf("the %T %q after %q", found, what, after), func() bool {
		passed := after == ""
		for _, object := range u.listVisible() {
			if control, is := object.(T); is && passed && matches(control) {
				found = control
				return true
			}
			passed = passed || getText(object) == after
		}
		return false
	})
	return found
}

func (u *user) tapButton(label string) {
	u.t.Helper()
	u.tapButtonAfter("", label)
}

func (u *user) tapButtonAfter(text, label string) {
	u.t.Helper()
	fynetest.Tap(findControl(u, text, label, func(button *widgets.Button) bool {
		return button.Text == label && !button.Disabled()
	}))
}

// open goes to a screen through the sidebar.
func (u *user) open(screen string) *user {
	u.t.Helper()
	u.tapButton(screen)
	return u
}

func pressEnter(entry *widgets.Entry) { entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn}) }

// pickOption searches the open picker, and takes the first match.
func (u *user) pickOption(search string) {
	u.t.Helper()
	entry := u.findEntryByPlaceholder("Search")
	entry.SetText(search)
	pressEnter(entry)
}

func (u *user) findEntryByPlaceholder(prefix string) *widgets.Entry {
	u.t.Helper()
	return findControl(u, "", prefix, func(entry *widgets.Entry) bool {
		return strings.HasPrefix(entry.PlaceHolder, prefix)
	})
}

func (u *user) toggleCheck(label string) {
	u.t.Helper()
	check := findControl(u, "", label, func(check *widgets.Check) bool {
		return check.Text == label && !check.Disabled()
	})
	check.TypedRune(' ')
}

func (u *user) selectOption(option string) {
	u.t.Helper()
	findControl(u, "", option, func(list *widgets.Select) bool {
		return slices.Contains(list.Options, option) && !list.Disabled()
	}).SetSelected(option)
}

func (u *user) findEntry(name string) *widgets.Entry {
	u.t.Helper()
	return findControl(u, name, "", func(*widgets.Entry) bool { return true })
}

func (u *user) fillEntries(namesAndTexts ...string) {
	u.t.Helper()
	for pair := range slices.Chunk(namesAndTexts, 2) {
		u.findEntry(pair[0]).SetText(pair[1])
	}
}

func (u *user) findTrayItem(path ...string) (item *fyne.MenuItem) {
	u.t.Helper()
	u.waitUntil(fmt.Sprintf("the tray's %q", path), func() bool {
		menu := u.menu
		for _, label := range path {
			index := slices.IndexFunc(menu.Items, func(item *fyne.MenuItem) bool {
				return strings.HasPrefix(item.Label, label)
			})
			if index < 0 {
				return false
			}
			item = menu.Items[index]
			menu = item.ChildMenu
		}
		return true
	})
	return item
}

func (u *user) waitForTrayIcon(icon string) {
	u.t.Helper()
	u.waitUntil("the icon "+icon, func() bool { return u.icon.Name() == icon+".png" })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
