package app_test

import (
	"io"
	"log"
	"slices"
	"strings"
	"testing"

	"syrup/core/settings"
)

func (u *user) addSystem(name, address, password string) {
	u.t.Helper()
	u.tapButton("Systems")
	u.tapButton("Add system")
	u.fillEntries("Name", name, "Address", address, "User", sapUser, "Password", password)
	u.tapButton("Save and test")
}

func TestSystemsAreAddedRenamedSwitchedAndRemoved(t *testing.T) {
	sap := newSAP(t)
	sap.Start()
	u := newReturningUser(t).withKeychain().launch()
	u.tapButton("Systems")
	u.waitForText("No SAP system is connected yet.")
	u.checkLayout("systems-empty")
	u.addSystem("Quality", sap.URL, sapPassword)
	u.waitForText("The connection works.", "System: Quality")
	u.checkLayout("systems-tested")

	u.addSystem("quality", sap.URL+"/other", "another password")
	u.waitForText(`Another system is named "quality"`)
	u.tapButton("Cancel")

	u.tapButtonAfter("Quality", "Edit")
	u.tapButton("Certificates, proxy and services")
	u.fillEntries("Name", "Production", "Allowed services", "API_SALES_ORDER_SRV, API_BUSINESS_PARTNER")
	u.fillEntries("Currency", "eur")
	u.toggleCheck("Production system")
	u.checkLayout("systems-form")
	u.tapButton("Save and test")
	u.waitForText("The connection works.", "System: Production (production)", "ALICE · EUR")
	u.checkLayout("systems-production")
	if systems := u.loadSettings().Systems; len(systems) != 1 || systems[0].URL != sap.URL ||
		!slices.Equal(systems[0].AllowedServices, []string{"API_SALES_ORDER_SRV", "API_BUSINESS_PARTNER"}) {
		t.Errorf("saved %+v", systems)
	}

	u.tapButton("Use demo system")
	u.waitForText("System: demo")
	u.findTrayItem("System", "Production (production)").Action()
	u.waitForText("System: Production")
	u.tapButton("Remove…")
	u.checkLayout("systems-remove")
	u.tapButton("Remove")
	u.waitForText("No SAP system is connected yet.", "No system chosen")
	u.waitForTrayIcon("attention")
}

func TestAnUnknownCertificateCanBePinned(t *testing.T) {
	sap := newSAP(t)
	sap.Config.ErrorLog = log.New(io.Discard, "", 0)
	sap.StartTLS()
	u := newReturningUser(t).withKeychain().launch()
	u.addSystem("Lab", sap.URL, sapPassword)
	u.waitForText("SHA-256", "Acme Co")
	u.checkLayout("systems-untrusted")
	u.tapButton("Trust this certificate")
	u.waitForText("The connection works.")
	if u.loadSettings().Systems[0].PinnedSHA256 == "" {
		t.Error("no fingerprint was saved")
	}
}

func TestARefusedLogonIsNotifiedOnceAndMendedInTheForm(t *testing.T) {
	sap := newSAP(t)
	sap.Start()
	u := newReturningUser(t).withKeychain()
	if added := u.core.RunWithInput("wrong password\n", "system", "add", "Quality",
		"--host", sap.URL, "--user", sapUser); added.Code != 0 {
		t.Fatal(added.Stderr)
	}
	u.launch().open("Activity").waitForText("Ready")
	client := u.core.Serve()
	for _, count := range []string{"1 call", "2 calls", "3 calls"} {
		client.Call("get-sales-orders", nil)
		u.waitForText(count, "Logon refused", "The logon to Quality was refused.")
	}
	u.waitForTrayIcon("attention")
	u.checkLayout("activity-refused")

	u.tapButton("Open Systems")
	u.tapButtonAfter("Quality", "Test")
	u.waitForText("The test failed at")
	u.checkLayout("systems-refused")
	u.tapButton("Edit")
	u.fillEntries("Password", sapPassword)
	u.tapButton("Save and test")
	u.waitForText("The connection works.", "Ready")
	u.stop()
	if len(u.notifications) != 1 {
		t.Errorf("%d notifications", len(u.notifications))
	}
	u.assertNoFileContains("wrong password", sapPassword)
}

func TestALogonMendedInATerminalClearsTheWarning(t *testing.T) {
	sap := newSAP(t)
	sap.Start()
	u := newReturningUser(t).withKeychain()
	u.core.RunWithInput("wrong password", "system", "add", "Quality", "--host", sap.URL, "--user", sapUser)
	u.core.Run("call", "get-sales-orders")
	u.launch().waitForText("Logon refused")
	u.core.RunWithInput(sapPassword, "system", "add", "Quality")
	u.core.MustRun("call", "get-sales-orders")
	u.waitForNoText("The logon to Quality was refused.")
	u.waitForTrayIcon("ready")
}

func TestTheShellsVariablesDoNotChangeWhatIsTested(t *testing.T) {
	sap := newSAP(t)
	sap.Start()
	u := newReturningUser(t).withKeychain()
	t.Setenv("SAP_PASS", "the password of another system")
	u.launch().addSystem("Quality", sap.URL, sapPassword)
	u.waitForText("The connection works.")
}

func TestWithoutAKeychainNothingIsSaved(t *testing.T) {
	u := newReturningUser(t).launch()
	u.addSystem("Quality", "http://127.0.0.1:1", sapPassword)
	u.waitForNoText("Saving;")
	if shown := strings.ReplaceAll(u.getWindowText(), "computer's keychain", ""); !strings.Contains(shown, "keychain") {
		t.Errorf("no word of the keychain in:\n%s", shown)
	}
	u.checkLayout("systems-no-keychain")
	u.stop()
	if systems := u.loadSettings().Systems; len(systems) > 0 {
		t.Errorf("saved %+v", systems)
	}
	u.assertNoFileContains(sapPassword)
}

func TestTheFormAsksForWhatEachLogonNeeds(t *testing.T) {
	u := newReturningUser(t).launch()
	u.tapButton("Systems")
	u.tapButton("Add system")
	u.tapButton("Save and test")
	u.waitForNoText("Saving;")
	u.waitForText("Add a system")
	for _, logon := range [][]string{
		{"Client certificate", "Certificate", "Passphrase"},
		{"OAuth with client credentials", "Client ID", "Client secret", "Token URL"},
		{"OAuth with your own sign-in", "Client ID", "Token URL", "Authorize URL"},
	} {
		u.selectOption(logon[0])
		u.waitForText(logon[1:]...)
		u.waitForNoText("Password")
	}
	u.checkLayout("systems-oauth")
	u.tapButton("SAP's sandbox")
	if u.findEntry("Address").Text != settings.Sandbox().URL || !u.findEntry("API key").Password {
		t.Errorf("the preset gave:\n%s", u.getWindowText())
	}
}

func TestImportFillsTheForm(t *testing.T) {
	u := newReturningUser(t).launch()
	u.tapButton("Systems")
	u.tapButton("Add system")
	file := u.writeFile("sap.env",
		"\ufeffexport SAP_HOST=127.0.0.1:44300\r\nSAP_USER=ALICE\r\nSAP_PASS="+sapPassword+"\r\nSAP_CLIENT=100\r\n")
	u.tapButton("A file…")
	u.fillEntries("File", file+".missing")
	u.tapButton("Import")
	u.waitForText("sap.env.missing")
	u.fillEntries("File", `"`+file+`"`)
	u.checkLayout("systems-import")
	u.tapButton("Import")
	u.waitForText("The form is filled from the file.")
	for name, expected := range map[string]string{"SAP client": "100", "User": sapUser, "Password": sapPassword} {
		if got := u.findEntry(name).Text; got != expected {
			t.Errorf("%s is %q, expected %q", name, got, expected)
		}
	}
}
