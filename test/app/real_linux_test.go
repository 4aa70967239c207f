package app_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"syrup/core/activity"
	"syrup/core/modelserver"
	"syrup/core/modelserver/modeltest"
	"syrup/core/settings"
	"syrup/core/version"
	"syrup/test/internal/harness"
)

// The build lies beside the harness's core, as in a package. It takes the environment from before any test changed it.
var buildApp = func(environment []string) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		build := exec.Command("go", "build", "-buildvcs=false", "-o", "bin/test/syrup", "./cmd/syrup")
		build.Dir, build.Env = harness.Root(), append(environment, "CGO_ENABLED=1", "GOFLAGS=")
		return build.CombinedOutput()
	})
}(os.Environ())

// realDesktop is an X server and a session bus, on which the real program runs.
type realDesktop struct {
	t         testing.TB
	core      *harness.Core
	directory string
	program   string
	bus       *dbus.Conn
	app       *exec.Cmd
	ended     chan error
}

func newRealDesktop(t testing.TB, xvfbArgs ...string) *realDesktop {
	for _, program := range []string{"Xvfb", "xdotool", "convert", "pgrep", "gcc"} {
		harness.Need(t, program)
	}
	if exec.Command(harness.Need(t, "pkg-config"), "--exists", "gl", "xcursor",
		"xrandr", "xinerama", "xi", "xxf86vm").Run() != nil {
		t.Skip("needs the headers of OpenGL and X11")
	}
	address := harness.Bus(t)
	if output, err := buildApp(); err != nil {
		t.Fatalf("building the app: %v\n%s", err, output)
	}
	xvfbArgs = append(xvfbArgs, "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset")
	display := harness.FirstLine(t, exec.Command("Xvfb", xvfbArgs...))
	d := &realDesktop{
		t: t, core: harness.New(t, "DISPLAY=:"+display, harness.BusVariable+"="+address,
			modelserver.DiscoveryVariable+"=none"),
	}
	d.directory, d.program = filepath.Dir(d.core.Home), filepath.Join(filepath.Dir(harness.Binary(t)), "syrup")
	var err error
	d.bus, err = dbus.Connect(address)
	must(t, err)
	t.Cleanup(func() { _ = d.bus.Close() })
	must(t, os.Mkdir(filepath.Join(d.directory, ".lmstudio"), 0o700))
	return d
}

// hostTray stands in for the panel of a desktop.
func (d *realDesktop) hostTray() {
	const watcher = "org.kde.StatusNotifierWatcher"
	methods := map[string]any{"RegisterStatusNotifierItem": func(string) *dbus.Error { return nil }}
	must(d.t, d.bus.ExportMethodTable(methods, "/StatusNotifierWatcher", watcher))
	_, err := d.bus.RequestName(watcher, 0)
	must(d.t, err)
}

func (d *realDesktop) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = d.core.Env
	return command
}

func (d *realDesktop) run(program string, args ...string) string {
	output, _ := d.command(program, args...).Output()
	return strings.TrimSpace(string(output))
}

func (d *realDesktop) launch(args ...string) {
	app, ended := d.command(d.program, args...), make(chan error, 1)
	var output bytes.Buffer
	app.Stdout, app.Stderr = &output, &output
	must(d.t, app.Start())
	go func() {
		ended <- app.Wait()
		close(ended)
	}()
	d.app, d.ended = app, ended
	d.t.Cleanup(func() {
		_ = app.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(waitTimeout, func() { _ = app.Process.Kill() }).Stop()
		exitErr := <-ended
		if d.t.Failed() {
			d.t.Log(exitErr, output.String())
		}
	})
}

func (d *realDesktop) window() string {
	return d.run("xdotool", "search", "--onlyvisible", "--name", "^Syrup$")
}

func (d *realDesktop) press(keys ...string) {
	d.run("xdotool", "windowfocus", "--sync", d.window())
	d.run("xdotool", append([]string{"key", "--delay", "80"}, keys...)...)
}

// chartShare is more of the window than its buttons fill with the accent color, and less than a bar chart does.
const chartShare = 0.012

// measureAccentShare returns the share of the window's pixels that have the light theme's accent color.
func (d *realDesktop) measureAccentShare() float64 {
	mean := d.run("convert", "x:"+d.window(), "-fill", "black", "+opaque",
		"#b25a00", "-fill", "white", "-opaque", "#b25a00",
		"-format", "%[fx:mean]", "info:")
	share, err := strconv.ParseFloat(mean, 64)
	must(d.t, err)
	return share
}

// server returns the process ID of the core that the app keeps running, or 0.
func (d *realDesktop) server() int {
	id, _ := strconv.Atoi(d.run("pgrep", "--parent", strconv.Itoa(d.app.Process.Pid), "--full", " serve$"))
	return id
}

type menuItem struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

func (d *realDesktop) trayPart(path dbus.ObjectPath) dbus.BusObject {
	return d.bus.Object(fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", d.app.Process.Pid), path)
}

func (d *realDesktop) trayMenu() dbus.BusObject { return d.trayPart("/StatusNotifierItem/menu") }

// trayItems gives each label's ID, which changes whenever the menu does. A menu that is being rebuilt has no items.
func (d *realDesktop) trayItems() map[string]int32 {
	var revision uint32
	var root menuItem
	_ = d.trayMenu().Call("com.canonical.dbusmenu.GetLayout", 0,
		int32(0), int32(-1), []string{}).Store(&revision, &root)
	items := map[string]int32{}
	for pending := root.Children; len(pending) > 0; pending = pending[1:] {
		var item menuItem
		must(d.t, pending[0].Store(&item))
		if label, has := item.Properties["label"].Value().(string); has {
			items[label] = item.ID
		}
		pending = append(pending, item.Children...)
	}
	if _, whole := items["Quit"]; !whole {
		return nil
	}
	return items
}

func (d *realDesktop) waitForTrayItem(label string) {
	d.t.Helper()
	harness.WaitUntil(d.t, "the tray to show "+label, func() bool { return d.trayItems()[label] != 0 })
}

// click waits until the menu stands still, as a person does.
func (d *realDesktop) click(label string) {
	d.t.Helper()
	var id int32
	harness.WaitUntil(d.t, "the tray to offer "+label, func() bool {
		id = d.trayItems()[label]
		time.Sleep(300 * time.Millisecond)
		return id != 0 && id == d.trayItems()[label]
	})
	d.trayMenu().Call("com.canonical.dbusmenu.Event", 0, id, "clicked", dbus.MakeVariant(int32(0)), uint32(0))
}

func (d *realDesktop) holds(name, text string) func() bool {
	return func() bool {
		content, _ := os.ReadFile(filepath.Join(d.directory, name))
		return strings.Contains(string(content), text)
	}
}

func TestTheRealAppFromItsTray(t *testing.T) {
	d := newRealDesktop(t)
	if said := d.run(d.program, "--version"); !strings.Contains(said, version.Number) {
		t.Errorf("--version said %q", said)
	}
	model := modeltest.Start(t, modeltest.CallReply("query-sap", topCustomersArguments),
		modeltest.TextReply("Here they are."))
	must(t, settings.NewStore(settings.NewHome(d.core.Home)).Update(func(saved *settings.Settings) error {
		saved.ModelURL, saved.Appearance = model.URL, "light"
		return nil
	}))
	d.hostTray()
	d.launch("--hidden", "--home", d.core.Home)
	d.waitForTrayItem("No system chosen")
	d.click(settings.DemoName)
	d.waitForTrayItem("System: demo")
	d.click("Register with LM Studio")
	harness.WaitUntil(t, "the registration", d.holds(lmStudioConfig, "syrup-mcp"))
	lmStudio := startAsLMStudio(t, d.directory)
	lmStudio.Answer("get-business-partners", nil)

	d.click("Pause access")
	d.waitForTrayItem("Paused")
	if reply := lmStudio.Call("get-business-partners", nil); !reply.IsError {
		t.Errorf("a paused core answered %s", reply.Text)
	}
	d.click("Pause access")
	d.waitForTrayItem("Ready")
	d.click("Start at login")
	harness.WaitUntil(t, "the autostart entry", d.holds(".config/autostart/syrup.desktop", `"--hidden" "--home"`))

	killed := d.server()
	if killed == 0 {
		t.Fatal("the app runs no core")
	}
	must(t, syscall.Kill(killed, syscall.SIGKILL))
	harness.WaitUntil(t, "a new core", func() bool { return !slices.Contains([]int{0, killed}, d.server()) })
	d.waitForTrayItem("Ready")

	shown := func() bool { return d.window() != "" }
	if shown() {
		t.Error("the window opened by itself")
	}
	must(t, d.trayPart("/StatusNotifierItem").Call("org.kde.StatusNotifierItem.Activate", 0, int32(0), int32(0)).Err)
	harness.WaitUntil(t, "a click on the icon to open the window", shown)
	// The theme has no pure black, which is what text becomes when it is drawn off the UI thread.
	harness.WaitUntil(t, "a window without black boxes", func() bool {
		window := d.window() // Without one, convert would wait for a click.
		return window != "" && d.run("convert", "x:"+window, "-fill", "white",
			"+opaque", "black", "-format", "%[fx:mean>0.999]", "info:") == "1"
	})
	// The first steps are open. Ctrl+1 leaves them for Ask, with the focus in the question's entry.
	d.press("ctrl+1")
	harness.WaitUntil(t, "the empty Ask screen", func() bool { return d.measureAccentShare() < chartShare })
	d.run("xdotool", "type", "--delay", "40", "Top five customers?")
	d.press("Return")
	log := activity.Open(settings.NewHome(d.core.Home))
	defer log.Close()
	harness.WaitUntil(t, "the model's call", func() bool {
		calls, _ := log.List(activity.Filter{Client: activity.ClientAsk})
		return len(calls) == 1 && calls[0].Outcome == activity.Answered
	})
	if messages := model.GetRequests()[0].Messages; !strings.Contains(messages[len(messages)-1].Content,
		"Top five customers?") {
		t.Errorf("the model received %+v", messages)
	}
	harness.WaitUntil(t, "the chart's bars", func() bool { return d.measureAccentShare() > chartShare })
	d.press("ctrl+w")
	harness.WaitUntil(t, "the window to hide", func() bool { return !shown() })
	d.click("Open Syrup")
	harness.WaitUntil(t, "the menu to open the window", shown)
	d.press("ctrl+w")
	harness.WaitUntil(t, "the window to hide", func() bool { return !shown() })
	must(t, d.command(d.program, "--home", d.core.Home).Run())
	harness.WaitUntil(t, "a second launch to raise the window", shown)

	server := d.server()
	d.click("Quit")
	harness.WaitUntil(t, "the app to end", func() bool { return len(d.ended) > 0 })
	must(t, <-d.ended)
	if syscall.Kill(server, 0) == nil {
		t.Error("the core outlived the app")
	}
}

func TestTheRealAppWithoutATrayShowsItsWindowAndReportsACrash(t *testing.T) {
	d := newRealDesktop(t)
	d.launch("--hidden")
	harness.WaitUntil(t, "the window", func() bool { return d.window() != "" })
	must(t, d.app.Process.Signal(syscall.SIGABRT))
	t.Log(<-d.ended)
	d.launch()
	harness.WaitUntil(t, "the trace", d.holds("syrup/last-crash.log", "goroutine"))
	harness.WaitUntil(t, "the window", func() bool { return d.window() != "" })
	d.press("ctrl+w")
	harness.WaitUntil(t, "closing to end the app", func() bool { return len(d.ended) > 0 })
	must(t, <-d.ended)
}

func TestTheRealAppQuitsCleanlyWithoutASessionBus(t *testing.T) {
	d := newRealDesktop(t)
	d.core.Env = append(d.core.Env, harness.BusVariable+"=unix:path="+filepath.Join(d.directory, "no-bus"))
	d.launch()
	harness.WaitUntil(t, "the window", func() bool { return d.window() != "" })
	d.press("ctrl+q")
	must(t, <-d.ended)
}

func TestWithoutOpenGLTheRealAppShowsANativeMessage(t *testing.T) {
	d := newRealDesktop(t, "-extension", "GLX")
	// The stand-in is the first dialog program that the app looks for.
	program := filepath.Join(d.directory, "qarma")
	must(t, os.WriteFile(program, []byte("#!/bin/sh\necho \"$@\" > \"$HOME/dialog\"\n"), 0o700))
	d.core.Env = append(d.core.Env, "PATH="+d.directory+":"+os.Getenv("PATH"))
	d.launch()
	harness.WaitUntil(t, "the message", d.holds("dialog", "It needs OpenGL 2.1"))
	if err := <-d.ended; err == nil {
		t.Error("the exit code is 0")
	}
}

func TestAKilledAppLeavesNoCoreBehind(t *testing.T) {
	d := newRealDesktop(t)
	d.core.Env = append(d.core.Env, "SYRUP_HTTP_TOKEN=a token for the test")
	must(t, settings.NewStore(settings.NewHome(d.core.Home)).Update(func(saved *settings.Settings) error {
		saved.Current, saved.HTTPAddress = settings.DemoName, "127.0.0.1:0"
		return nil
	}))
	servers := func() int {
		return len(strings.Fields(d.run("pgrep", "--full", regexp.QuoteMeta(d.core.Home)+" .*serve")))
	}
	d.hostTray()
	d.launch("--hidden")
	harness.WaitUntil(t, "a core on stdio and one on HTTP", func() bool { return servers() == 2 })
	must(t, d.app.Process.Kill())
	t.Log(<-d.ended)
	harness.WaitUntil(t, "both to end", func() bool { return servers() == 0 })
	d.launch("--hidden")
	d.waitForTrayItem("Ready")
}

// BenchmarkHiddenApp reports the share of one processor that the app takes once its window
// is closed and nothing happens.
func BenchmarkHiddenApp(b *testing.B) {
	d := newRealDesktop(b)
	addCalls(b, d.core.Home, 100_000)
	d.hostTray()
	d.launch("--demo-if-empty")
	d.waitForTrayItem("Ready")
	harness.WaitUntil(b, "the window", func() bool { return d.window() != "" })
	d.press("ctrl+f", "ctrl+1", "ctrl+w")
	harness.WaitUntil(b, "the window to hide", func() bool { return d.window() == "" })
	time.Sleep(20 * time.Second) // Reading the large log may outlast the window.
	usage := func() (processor time.Duration, megabytes int) {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.app.Process.Pid))
		must(b, err)
		field := func(number int) int {
			value, _ := strconv.Atoi(strings.Fields(string(stat))[number-1])
			return value
		}
		const userTicks, systemTicks, residentPages, tick = 14, 15, 24, 10 * time.Millisecond
		return time.Duration(field(userTicks)+field(systemTicks)) * tick, field(residentPages) * os.Getpagesize() >> 20
	}
	first, _ := usage()
	for b.Loop() {
		time.Sleep(20 * time.Second)
	}
	last, megabytes := usage()
	b.ReportMetric(100*float64(last-first)/float64(b.Elapsed()), "%cpu")
	b.ReportMetric(float64(megabytes), "MB")
}
