// Syrup is the tray app: it connects to SAP, answers questions through a local model, and registers the MCP server.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"

	"syrup/app"
	"syrup/app/i18n"
	"syrup/app/platform"
	"syrup/app/ui"
	"syrup/assets"
	"syrup/core/clients"
	"syrup/core/settings"
	"syrup/core/version"
)

func main() {
	options := app.Options{HasTray: platform.HasTray}
	home := flag.String("home", "", "keep all state in `DIR`")
	showVersion := flag.Bool("version", false, "print the version")
	flag.BoolVar(&options.Hidden, "hidden", false, "start in the tray, with no window")
	flag.BoolVar(&options.DemoIfEmpty, "demo-if-empty", false, "choose the demo if no system is saved")
	flag.Parse()
	if *showVersion {
		fmt.Println("syrup version", version.Number)
		return
	}
	options.Home, options.Host = settings.NewHome(*home), clients.ThisHost()
	if err := run(options); errors.Is(err, platform.ErrRunning) {
		fmt.Println(err)
	} else if err != nil {
		exitWithError(err)
	}
}

func exitWithError(err error) {
	platform.ShowStartupError(err)
	os.Exit(1)
}

func run(options app.Options) (err error) {
	if err := platform.CheckDisplay(); err != nil {
		return err
	}
	if options.Instance, err = platform.Claim(options.Home.Data, !options.Hidden); err != nil {
		return err
	}
	defer options.Instance.Release()
	if options.LastCrash, err = platform.RecordCrashes(options.Home.Data); err != nil {
		return err
	}
	options.DisableTray = !platform.SupportsTray()
	log.SetOutput(toolkitLog{})
	fyneapp.SetMetadata(fyne.AppMetadata{
		ID: platform.AppID, Name: "Syrup", Version: version.Number, Build: 1,
		Icon: fyne.NewStaticResource("syrup.png", assets.Icon), Migrations: map[string]bool{"fyneDo": true},
	})
	toolkit := fyneapp.NewWithID(platform.AppID)
	stop := app.Start(toolkit, options)
	defer stop()
	toolkit.Run()
	ui.RemoveTrayIcon()
	return nil
}

// toolkitLog passes the standard log to stderr, and reports a window that cannot be created.
// Fyne 2.7 returns no error for that: it logs one of two fixed messages, and then exits or panics.
type toolkitLog struct{}

func (toolkitLog) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("window creation error")) ||
		bytes.Contains(line, []byte("failed to initialise GLFW")) {
		_, _ = os.Stderr.Write(line)
		exitWithError(errors.New(i18n.T("Syrup cannot open its window. It needs OpenGL 2.1, " +
			"which some virtual desktops lack. Update the graphics driver, or use syrup-mcp in a terminal: " +
			"it needs no window.")))
	}
	return os.Stderr.Write(line)
}
