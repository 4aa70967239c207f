package app_test

import (
	"encoding/json/v2"
	"errors"
	"net"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"syrup/app/platform"
	"syrup/app/ui/widgets"
	"syrup/core/settings"
	"syrup/core/version"
)

func TestTheTrayPausesAndRegisters(t *testing.T) {
	u := newReturningUser(t).launch()
	client := u.core.Serve()
	u.findTrayItem("Pause access").Action()
	u.waitForText("Access is paused.")
	u.waitForTrayIcon("paused")
	if reply := client.Call("get-sales-orders", nil); !reply.IsError {
		t.Errorf("a paused core answered %s", reply.Text)
	}
	u.checkLayout("paused")
	u.tapButton("Resume")
	u.waitForNoText("Access is paused.")
	client.Answer("get-sales-orders", nil)
	u.waitForTrayIcon("busy")
	u.waitForTrayIcon("ready")

	u.findTrayItem("Register with LM Studio").Action()
	u.waitUntil("the tick", func() bool { return u.findTrayItem("Register with LM Studio").Checked })
	u.waitUntil("a notification", func() bool { return len(u.notifications) > 0 })
	if advice := (<-u.notifications).Content; !strings.Contains(advice, "Restart LM Studio") {
		t.Errorf("notified %q", advice)
	}
}

func TestTheWindowStaysReachable(t *testing.T) {
	u := newReturningUser(t)
	u.options.Hidden = true
	if u.launch().window.shown {
		t.Error("the window opened at login")
	}
	if _, err := platform.Claim(u.options.Home.Data, true); !errors.Is(err, platform.ErrRunning) {
		t.Fatalf("a second launch: %v", err)
	}
	u.waitUntil("the window to be raised", func() bool { return u.window.shown })
	u.window.close()
	u.waitUntil("the window to hide", func() bool { return !u.window.shown })

	u.hasTray.Store(false)
	u.waitUntil("the window to come back, as no tray is left", func() bool { return u.window.shown })
	u.window.close()
	u.waitUntil("the app to quit", func() bool { return u.quit })
}

func TestTheDemoIsChosenOnlyWhereNoSystemIsSaved(t *testing.T) {
	u := newUser(t)
	u.options.DemoIfEmpty = true
	u.launch().stop()
	if current := u.loadSettings().Current; current != settings.DemoName {
		t.Errorf("with no system, %q is in use", current)
	}
	u.updateSettings(func(saved *settings.Settings) {
		must(t, saved.Put(settings.System{Name: "Own", URL: "http://127.0.0.1:1", User: sapUser}))
	})
	u.launch().stop()
	if current := u.loadSettings().Current; current != "Own" {
		t.Errorf("with a system, %q is in use", current)
	}
}

func TestWhatKeepsSyrupFromAnsweringIsSaid(t *testing.T) {
	u := newReturningUser(t)
	u.options.Host.Core = ""
	u.launch().waitForText("The program syrup-mcp is missing.", "Server stopped")
	u.waitForTrayIcon("attention")
	u.tapButton("Clients")
	u.checkLayout("core-missing")

	const damaged = `{"systems": [`
	path := filepath.Join(filepath.Base(u.core.Home), "settings.json")
	u.writeFile(path, damaged)
	u.waitForText("settings.json is damaged")
	u.findTrayItem("Pause access").Action()
	u.waitForText("The change was not saved")
	u.checkLayout("settings-damaged")
	if u.readFile(path) != damaged {
		t.Error("the damaged file was overwritten")
	}
	u.tapButton("Close")
	u.tapButton("Restore the last save")
	u.waitForNoText("settings.json is damaged")
	if current := u.loadSettings().Current; current != settings.DemoName {
		t.Errorf("after restoring, %q is in use", current)
	}
}

func TestTheLastCrashIsNamed(t *testing.T) {
	u := newReturningUser(t)
	u.options.LastCrash = "last-crash.log"
	u.launch().waitForText("closed unexpectedly", "last-crash.log")
	u.tapButton("Dismiss")
	u.waitForNoText("closed unexpectedly")
}

func TestTheKeyboardReachesEverything(t *testing.T) {
	u := newReturningUser(t).launch()
	canvas := u.window.Canvas()
	control := func(key fyne.KeyName) fyne.Shortcut {
		return &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	}
	addCalls(t, u.core.Home, 1)
	u.open("Activity").waitForText("Search calls")
	u.open("Ask")
	canvas.(fyne.Shortcutable).TypedShortcut(control(fyne.KeyF))
	if search, isEntry := canvas.Focused().(*widgets.Entry); !isEntry || search.PlaceHolder != "Search calls" {
		t.Errorf("Ctrl+F gave the focus to %T", canvas.Focused())
	}
	canvas.(fyne.Shortcutable).TypedShortcut(control(fyne.Key4))
	top := u.findEntry("top")
	canvas.Focus(top)
	top.TypedShortcut(control(fyne.Key9))
	u.waitForText("Syrup " + version.Number)
	u.layOut()
	for range 40 {
		canvas.FocusNext()
		button, isButton := canvas.Focused().(*widgets.Button)
		if !isButton || button.Text != "Show the first steps" {
			continue
		}
		if bottom := u.Driver().AbsolutePositionForObject(button).Y +
			button.Size().Height; bottom > canvas.Size().Height {
			t.Errorf("the focused button ends at %v, below the window", bottom)
		}
		button.TypedKey(&fyne.KeyEvent{Name: fyne.KeyReturn})
		u.waitForText("Welcome to Syrup")
		u.tapButton("A file…")
		canvas.Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyEscape})
		u.waitForText("Welcome to Syrup")
		return
	}
	t.Error("Tab never reached the last button")
}

func TestHTTPIsServedWhileItIsSwitchedOn(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	u := newReturningUser(t).withKeychain()
	u.updateSettings(func(saved *settings.Settings) { saved.HTTPAddress = taken.Addr().String() })
	u.launch().tapButton("Open Settings")
	u.waitForText("HTTP server stopped", taken.Addr().String())
	u.checkLayout("settings-http-failing")
	u.fillEntries("Address", "127.0.0.1:0")
	u.tapButton("Apply")

	status := func(token string) int {
		u.waitForText("Listening at")
		address := regexp.MustCompile(`Listening at (\S+)/mcp`).FindStringSubmatch(u.getWindowText())[1]
		request, err := http.NewRequest(http.MethodGet, address+"/status", nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	u.waitForText("Listening at")
	u.tapButton("Copy token")
	u.waitForText("The token is copied.")
	u.checkLayout("settings")
	first := u.Clipboard().Content()
	if got := status(first); got != http.StatusOK {
		t.Errorf("the token gave %d", got)
	}
	u.tapButton("Copy config")
	u.waitForText("The config is copied")
	var config struct {
		MCPServers map[string]struct {
			URL     string
			Headers map[string]string
		}
	}
	must(t, json.Unmarshal([]byte(u.Clipboard().Content()), &config, json.MatchCaseInsensitiveNames(true)))
	if entry := config.MCPServers["syrup"]; !strings.HasSuffix(entry.URL, "/mcp") ||
		entry.Headers["Authorization"] != "Bearer "+first {
		t.Errorf("copied %+v", entry)
	}
	u.tapButton("New token…")
	u.tapButton("Replace the token")
	u.waitForText("The new token is copied.")
	if old, renewed := status(first), status(u.Clipboard().Content()); old != http.StatusUnauthorized ||
		renewed != http.StatusOK {
		t.Errorf("the old token gave %d, and the new one %d", old, renewed)
	}

	address := regexp.MustCompile(`Listening at http://(\S+)/mcp`).FindStringSubmatch(u.getWindowText())[1]
	u.toggleCheck("Serve over HTTP")
	u.waitUntil("the port to close", func() bool {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			connection.Close()
		}
		return err != nil
	})
}

func TestSettingsAreSavedAndApplied(t *testing.T) {
	u := newReturningUser(t).withKeychain()
	addCalls(t, u.core.Home, 2)
	u.launch().tapButton("Settings")
	u.selectOption("Dark")
	u.selectOption("32,768 tokens")
	u.selectOption("50,000 rows")
	u.fillEntries("Proxy", "http://bob:proxy-password@127.0.0.1:8080")
	u.tapButton("Apply")
	u.waitUntil("the proxy", func() bool { return u.loadSettings().Proxy == "http://bob@127.0.0.1:8080" })
	u.tapButton("Activity")
	u.waitForText("a context window of 32,768 tokens")
	if u.Settings().Theme() != widgets.Dark || u.loadSettings().RowLimit != 50_000 {
		t.Errorf("the theme is %q with %+v", u.Settings().Theme(), u.loadSettings())
	}
	u.stop()
	u.assertNoFileContains("proxy-password")
}
