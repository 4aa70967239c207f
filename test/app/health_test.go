package app_test

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"syrup/core/demo"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/test/internal/harness"
)

func (u *user) addSystemInTerminal(name, address string, args ...string) {
	u.t.Helper()
	args = append([]string{"system", "add", name, "--host", address, "--user", sapUser}, args...)
	if added := u.core.RunWithInput(sapPassword+"\n", args...); added.Code != 0 {
		u.t.Fatal(added.Stderr)
	}
}

// assertProblemIsShown makes calls that fail, and checks the window, the tray, `status` and the notifications.
func (u *user) assertProblemIsShown(title, advice string) {
	u.t.Helper()
	for range 2 {
		if output := u.core.Run("call", "get-sales-orders"); output.Code == 0 {
			u.t.Fatalf("the call succeeded: %s", output.Stdout)
		}
	}
	u.waitForText(title, advice)
	u.findTrayItem(title)
	u.waitForTrayIcon("attention")
	if status := u.core.Run("status"); status.Code != 1 || !strings.HasPrefix(status.Stdout, title) {
		u.t.Errorf("status exited with %d and printed %s", status.Code, status.Stdout)
	}
	u.waitUntil("a notification", func() bool { return len(u.notifications) > 0 })
	if notification := <-u.notifications; notification.Title != title {
		u.t.Errorf("notified %+v", notification)
	}
}

func (u *user) assertNoFurtherNotification() {
	u.t.Helper()
	u.stop()
	if len(u.notifications) > 0 {
		u.t.Errorf("also notified %+v", <-u.notifications)
	}
}

func TestAnUnreachableSystemIsShownUntilItAnswersAgain(t *testing.T) {
	var isOffline atomic.Bool
	sap := newGuardedSAP(t, func(*http.Request) bool {
		if isOffline.Load() {
			panic(http.ErrAbortHandler)
		}
		return true
	})
	sap.Start()
	u := newReturningUser(t).withKeychain()
	u.addSystemInTerminal("Quality", sap.URL)
	u.core.MustRun("call", "get-sales-orders")
	u.launch().waitForText("Ready", "Last answer: ")

	isOffline.Store(true)
	u.assertProblemIsShown("SAP unreachable", "Check the VPN")
	u.checkLayout("health-unreachable")
	isOffline.Store(false)
	u.core.MustRun("call", "get-sales-orders")
	u.waitForNoText("SAP unreachable")
	u.waitForTrayIcon("ready")
	if status := u.core.Run("status"); status.Code != 0 || !strings.Contains(status.Stdout, "Quality last answered") {
		t.Errorf("status exited with %d and printed %s", status.Code, status.Stdout)
	}
	u.assertNoFurtherNotification()
}

func TestAChangedCertificateIsShown(t *testing.T) {
	sap := newGuardedSAP(t, func(*http.Request) bool { return true })
	sap.StartTLS()
	u := newReturningUser(t).withKeychain()
	u.addSystemInTerminal("Quality", sap.URL, "--pin", strings.Repeat("ab", 32))
	u.launch().waitForText("Ready")
	u.assertProblemIsShown("Certificate changed", "no longer the one that you accepted")
	u.tapButton("Open Systems")
	u.tapButtonAfter("Quality", "Test")
	u.tapButton("Trust this certificate")
	u.waitForText("The connection works.", "Ready")
	u.assertNoFurtherNotification()
}

func TestRemovingTheSystemInUseIsShown(t *testing.T) {
	u := newReturningUser(t).withKeychain()
	u.addSystemInTerminal("Quality", "http://127.0.0.1:1")
	u.updateSettings(func(saved *settings.Settings) { saved.Switch(settings.SourceDocs, true) })
	u.launch().open("Activity").waitForText("Ready")
	u.core.MustRun("system", "remove", "Quality")
	u.assertProblemIsShown("No system chosen", "clients get no answers")
	u.assertNoFurtherNotification()
}

func TestAPassedTestIsDatedAndGivesWayToARefusal(t *testing.T) {
	var isPasswordChanged atomic.Bool
	sap := newGuardedSAP(t, func(*http.Request) bool { return !isPasswordChanged.Load() })
	sap.Start()
	u := newReturningUser(t).withKeychain().launch()
	u.addSystem("Quality", sap.URL, sapPassword)
	u.waitForText("The connection works. Tested ")
	isPasswordChanged.Store(true)
	u.core.Run("call", "get-sales-orders")
	u.waitForText("The logon to Quality was refused.")
	u.waitForNoText("The connection works.")
	u.checkLayout("health-refused")
}

func TestOnlyModelsOnRealSystemsSaveTokens(t *testing.T) {
	sap := newSAP(t)
	sap.Start()
	u := newReturningUser(t).withKeychain().launch()
	u.open("Try").selectOption(report.Samples()[0].Question)
	u.findChart()
	client := u.core.Serve()
	client.Answer("get-sales-orders", nil)
	u.addSystemInTerminal("Quality", sap.URL)
	u.waitForText("System: Quality")
	u.runInTry("get-sales-orders")
	u.open("Activity").waitForText("\n3 calls", "Counted: 0 calls", "Saved today: 0\n")

	client.Answer("query-sap",
		harness.Args{"entity": "sales orders", "groupBy": "customer", "aggregate": "sum(amount)"})
	u.waitForText("Sales orders by customer", "Counted: 1 call ", "Saved today: 8,192\n")
	u.findTrayItem("Saved today: 8,192 tokens")
	u.tapButton("How is this counted?")
	u.waitForText("one context window at most, now 8,192 tokens")
	u.checkLayout("activity-explanation")
}

func TestALongCallIsListedWhileItRunsAndStopsOnPause(t *testing.T) {
	sap := newGuardedSAP(t, func(request *http.Request) bool {
		<-request.Context().Done()
		return true
	})
	sap.Start()
	u := newReturningUser(t).withKeychain()
	u.addSystemInTerminal("Quality", sap.URL)
	u.launch().open("Activity")
	ended := make(chan harness.Output, 1)
	go func() {
		ended <- u.core.Run("export", "entity=revenue", "--out", filepath.Join(u.directory, "revenue.csv"))
	}()
	u.waitForText("Running", "Export: revenue")
	u.checkLayout("activity-running")
	u.findTrayItem("Pause access").Action()
	u.waitForNoText("Running")
	if output := <-ended; !strings.Contains(output.Stderr, "paused") || u.readFile("revenue.csv") != "" {
		t.Errorf("the export ended with %+v", output)
	}
}

func TestTheConnectionTestListsWhatCanBeAsked(t *testing.T) {
	gateway := demo.NewGateway(demo.Options{}, getServices()...)
	sap := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		switch path := strings.ToLower(request.URL.Path); {
		case strings.Contains(path, "billing") && !strings.HasSuffix(path, "$metadata"):
			response.WriteHeader(http.StatusForbidden)
		case strings.Contains(path, "material_stock"):
			response.WriteHeader(http.StatusNotFound)
		default:
			gateway.ServeHTTP(response, request)
		}
	}))
	t.Cleanup(sap.Close)
	u := newReturningUser(t).withKeychain().launch()
	u.addSystem("Quality", sap.URL, sapPassword)
	u.waitForText("The connection works.", "Can be asked: sales order", "Not authorized: billing document")
	u.checkLayout("systems-coverage")

	u.open("What can I ask?").waitForText("not authorized for API_BILLING_DOCUMENT_SRV",
		"API_MATERIAL_STOCK_SRV is not activated")
	u.checkLayout("coverage")
	u.tapButton("Show request…")
	u.checkLayout("coverage-request")
	u.tapButton("Copy request")
	request := u.Clipboard().Content()
	forbidden, missing, _ := strings.Cut(request, "These are not activated")
	if !strings.Contains(forbidden, "API_BILLING_DOCUMENT_SRV") ||
		!strings.Contains(missing, "API_MATERIAL_STOCK_SRV") ||
		!strings.Contains(request, sapUser) || strings.Contains(request, "API_SALES_ORDER_SRV") {
		t.Errorf("the request is:\n%s", request)
	}
	u.tapButton("Close")
	u.tapButtonAfter("Sales order", "Fields…")
	u.pickOption("SoldToParty")
	if copied := u.Clipboard().Content(); copied != "SoldToParty" {
		t.Errorf("copied %q", copied)
	}
	u.tapButtonAfter("Sales order", "Open in Try")
	u.tapButton("Run")
	u.findGrid()
}
