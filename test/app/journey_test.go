package app_test

import (
	"encoding/json/v2"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/clients"
	"syrup/core/demo"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

const (
	sapUser        = "ALICE"
	sapPassword    = "pa$SW0rd-in-the-keychain"
	lmStudioConfig = ".lmstudio/mcp.json"
)

var getServices = sync.OnceValue(func() []demo.Service { return demo.Services(time.Now()) })

// newSAP returns a loopback system that demands a password. It has not started.
func newSAP(t testing.TB) *httptest.Server {
	server := httptest.NewUnstartedServer(
		demo.NewGateway(demo.Options{User: sapUser, Password: sapPassword}, getServices()...))
	t.Cleanup(server.Close)
	return server
}

// startAsLMStudio runs exactly what mcp.json says, with the environment that clients give.
func startAsLMStudio(t testing.TB, userDirectory string) *harness.Client {
	t.Helper()
	var config struct{ MCPServers map[string]clients.Entry }
	content, err := os.ReadFile(filepath.Join(userDirectory, lmStudioConfig))
	must(t, err)
	must(t, json.Unmarshal(content, &config, json.MatchCaseInsensitiveNames(true)))
	entry := config.MCPServers["syrup"]
	command := exec.Command(entry.Command, entry.Args...)
	command.Env = harness.Stripped(userDirectory)
	for name, value := range entry.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	return harness.Connect(t, command)
}

func (u *user) assertNoFileContains(secrets ...string) {
	u.t.Helper()
	must(u.t, filepath.WalkDir(u.directory, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, secret := range secrets {
			if strings.Contains(string(content), secret) {
				u.t.Errorf("%s holds a secret", path)
			}
		}
		return err
	}))
}

func TestFromFirstLaunchToAClientsCallsInTheLog(t *testing.T) {
	sap := newSAP(t)
	sap.Start()
	u := newUser(t).withKeychain()
	u.options.Host.Env = clients.ThisHost().Env
	u.launch()

	u.waitForText("Welcome to Syrup", "whichever model your client uses", "agreement with SAP")
	u.checkLayout("welcome-connect")
	u.fillEntries("Address", sap.URL+"/sap/bc/ui2/flp?sap-client=100#Shell-home",
		"User", sapUser, "Password", sapPassword)
	u.waitForText("Syrup connects to " + sap.URL)
	u.tapButton("Save and test")
	u.waitForText("The connection works.")
	u.checkLayout("welcome-test")
	u.tapButton("Continue")
	u.tapButton("Register with LM Studio")
	u.waitForText("Restart LM Studio.", "trained for tool use", report.Samples()[0].Question)
	u.checkLayout("welcome-register")
	u.tapButtonAfter(report.Samples()[0].Question, "")
	if got := u.Clipboard().Content(); got != report.Samples()[0].Question {
		t.Errorf("copied %q", got)
	}
	u.tapButton("Finish")
	u.waitForText("No model server was found")
	u.open("Activity").waitForText("No calls yet")

	lmStudio := startAsLMStudio(t, u.directory)
	calls := map[string]harness.Args{
		"get-business-partners": {},
		"get-sales-orders":      {"top": 3},
		"get-purchase-orders":   {"skip": 5},
		"query-sap":             {"entity": "sales orders", "aggregate": "count"},
		"find-sap-entities":     {"q": "sales order"},
		"list-entity-fields":    {"entity": "businessPartner"},
		"get-sap-data":          {"endpoint": "/sap/opu/odata/sap/API_BUSINESS_PARTNER/A_BusinessPartner?$top=1"},
	}
	for tool, arguments := range calls {
		lmStudio.Answer(tool, arguments)
		u.waitForText(tool)
	}
	u.waitForText("7 calls", harness.ClientName)
	u.waitForNoText("Saved today: 0")
	lmStudio.Close()
	u.stop()
	if saved := u.loadSettings(); !saved.Welcomed || saved.Systems[0].Client != "100" {
		t.Errorf("saved %+v", saved)
	}
	u.assertNoFileContains(sapPassword)
}

func TestFirstStepsWithTheDemoAreShownOnce(t *testing.T) {
	u := newUser(t).launch()
	u.tapButton("Use demo system")
	u.waitForText("The connection works.")
	u.tapButton("Continue")
	u.tapButton("Finish")
	u.waitForText("System: demo", "start from one of these")
	u.stop()
	u.launch().waitForText("start from one of these")
}

func TestFirstStepsSayWhereToGetLMStudio(t *testing.T) {
	u := newUser(t).withOpener()
	must(t, os.Remove(filepath.Join(u.directory, ".lmstudio")))
	u.launch().tapButton("Use demo system")
	u.tapButton("Continue")
	u.waitForText("LM Studio was not found", "lmstudio.ai", "Qwen3 4B")
	u.checkLayout("welcome-no-client")
	u.tapButton("Get LM Studio")
	if address := u.waitForOpened(); !strings.HasPrefix(address, "https://lmstudio.ai/") {
		t.Errorf("opened %s", address)
	}
}
