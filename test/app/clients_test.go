package app_test

import (
	"slices"
	"strings"
	"testing"

	fynetest "fyne.io/fyne/v2/test"
	"github.com/mark3labs/mcp-go/mcp"

	"syrup/app/ui/widgets"
	"syrup/core/clients"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

func TestAClientIsRegisteredRepairedAndUnregistered(t *testing.T) {
	u := newReturningUser(t)
	const others = `{"mcpServers": {"other": {"command": "other"}}}`
	u.writeFile(lmStudioConfig, others)
	u.writeFile(".cursor/mcp.json", `{"mcpServers": `)
	u.writeFile(".gemini/settings.json", `{}`)
	u.launch().tapButton("Clients")
	u.waitForText("Installed", "Config unreadable", "Not found on this computer", "listed in")
	u.checkLayout("clients")
	u.tapButton("Register with LM Studio")
	u.waitForText("Registered", "The former config is kept as")

	u.writeFile(lmStudioConfig, others)
	u.waitForText("Needs repair", "A client needs repair")
	u.waitForNoText("Restart LM Studio.")
	u.waitForTrayIcon("attention")
	u.checkLayout("clients-repair")
	u.tapButton("Repair")
	u.waitForText("Registered.")
	u.tapButton("Unregister")
	u.waitForText("Unregistered.")
	if config := u.readFile(lmStudioConfig); strings.Contains(config, `"syrup"`) ||
		!strings.Contains(config, `"other"`) {
		t.Errorf("after unregistering: %s", config)
	}
	u.tapButton("Undo")
	u.waitForText("Undone.", "Registered")

	// A user who took the entry out on purpose can end the reminders.
	u.writeFile(lmStudioConfig, others)
	u.stop()
	u.launch().tapButton("Open Clients")
	u.tapButton("Unregister")
	u.waitForText("Ready")
}

func TestAClientsOptionsReachItsCore(t *testing.T) {
	u := newReturningUser(t)
	u.updateSettings(func(saved *settings.Settings) {
		saved.Current, saved.Sources = "", []settings.Source{settings.SourceDocs}
	})
	u.launch().tapButton("Clients")
	u.waitForText("listed in")
	u.tapButtonAfter("LM Studio", "Options…")
	u.selectOption("Up to 500 tokens")
	u.selectOption("demo")
	u.toggleCheck("All that are switched on under Sources")
	u.toggleCheck("Docs")
	u.waitForText(`"500"`, `"--demo"`, `"--sources", "data"`)
	u.checkLayout("clients-options")
	u.tapButton("Save and register")
	u.waitForText("Registered", "always asks demo")

	client := startAsLMStudio(t, u.directory)
	if tools := client.Tools(); slices.ContainsFunc(tools, func(tool mcp.Tool) bool { return tool.Name == "search" }) {
		t.Error("the client got a documentation tool")
	}
	client.Answer("get-sales-orders", nil)
}

func TestAClientThatIsPinnedToALostSystemIsPointedOut(t *testing.T) {
	u := newReturningUser(t)
	u.updateSettings(func(saved *settings.Settings) {
		must(t, saved.Put(settings.System{Name: "Quality", URL: "http://127.0.0.1:1", User: sapUser}))
	})
	u.core.MustRun("register", "--write", "--system", "Quality")
	u.launch().tapButton("Clients")
	u.waitForText("always asks Quality")
	u.waitForNoText("No system is named")
	u.updateSettings(func(saved *settings.Settings) { must(t, saved.Remove("Quality")) })
	u.waitForText("No system is named Quality")
	u.checkLayout("clients-pinned")
}

func TestAnotherClientsConfigIsCopied(t *testing.T) {
	u := newReturningUser(t).launch()
	u.tapButton("Clients")
	u.tapButton("Another client…")
	u.pickOption("Open WebUI")
	u.waitForText("admin settings", "--http")
	u.checkLayout("clients-manual")
	u.tapButton("Close")
	u.tapButton("Another client…")
	u.pickOption("Any other")
	u.waitForText("mcpServers")
	u.tapButton("Copy config")
	if copied := u.Clipboard().Content(); !strings.Contains(copied, "syrup-mcp") {
		t.Errorf("copied %q", copied)
	}
}

func TestADoubleClickOnRegisterRegisters(t *testing.T) {
	u := newReturningUser(t).launch().open("Clients")
	button := findControl(u, "", "Register", func(button *widgets.Button) bool {
		return button.Text == "Register with LM Studio"
	})
	u.layOut()
	position := u.Driver().AbsolutePositionForObject(button).AddXY(8, 8)
	fynetest.TapCanvas(u.window.Canvas(), position)
	// The second click comes once the card has changed.
	u.waitForText("Registered.")
	u.layOut()
	fynetest.TapCanvas(u.window.Canvas(), position)
	u.stop()
	if config := u.readFile(lmStudioConfig); !strings.Contains(config, `"syrup"`) ||
		u.window.Canvas().Overlays().Top() != nil {
		t.Errorf("the second click opened a dialog, or the config is %s", config)
	}
}

func TestAClientsPinFollowsARenamedSystem(t *testing.T) {
	sap := newSAP(t)
	sap.Start()
	u := newReturningUser(t).withKeychain()
	u.options.Host.Env = clients.ThisHost().Env
	u.addSystemInTerminal("Quality", sap.URL)
	u.core.MustRun("register", "--write", "--system", "Quality")
	u.launch().open("Systems").tapButton("Edit")
	u.fillEntries("Name", "Test system")
	u.tapButton("Save and test")
	u.waitForText("The connection works.")
	u.open("Clients").waitForText("always asks Test system")
	startAsLMStudio(t, u.directory).Answer("get-sales-orders", nil)
	u.waitForText("Last calls: " + harness.ClientName)
	u.checkLayout("clients-registered")
}
