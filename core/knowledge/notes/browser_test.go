package notes_test

import (
	"bufio"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"syrup/core/knowledge/notes"
	"syrup/core/knowledge/notes/notestest"
)

func needBrowser(t *testing.T) {
	t.Helper()
	if _, err := notes.FindBrowser(); err != nil {
		t.Skip("Neither Chrome, Edge nor Chromium is installed.")
	}
}

// needWindow gives the test a display of its own.
func needWindow(t *testing.T) {
	t.Helper()
	needBrowser(t)
	if _, err := exec.LookPath("Xvfb"); err != nil || runtime.GOOS != "linux" {
		t.Skip("Xvfb is not installed, so there is no display for a browser's window.")
	}
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp")
	output, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(os.Interrupt)
		_ = server.Wait()
	})
	number, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(number))
	t.Setenv("WAYLAND_DISPLAY", "")
}

func TestHiddenBrowserPassesAnUnknownPageWithThePassport(t *testing.T) {
	needBrowser(t)
	sap, config := start(t, notestest.Options{Challenge: notestest.Script})
	core := open(t, config)
	check(t, readNew(t.Context(), core))
	requests := sap.TakeRequests()
	if !slices.ContainsFunc(requests, func(r notestest.Request) bool { return r.InBrowser() && r.Certificate }) {
		t.Error("the browser's requests came without the Passport")
	}
	if requests[len(requests)-1].InBrowser() || core.BrowserClosed() != nil {
		t.Error("the browser was used after the sign-in")
	}
}

func TestSecondFactorInAWindow(t *testing.T) {
	needWindow(t)
	sap, config := start(t, notestest.Options{Challenge: notestest.SecondFactor})
	config.Headful = true
	check(t, readNew(t.Context(), open(t, config)))
	expectSignIns(t, sap, 1)
}

func TestCompanySignOnWithNoPassport(t *testing.T) {
	needWindow(t)
	sap := notestest.Start(t, notestest.Options{Challenge: notestest.CompanySignOn})
	config := setUp(t, sap, "", "")
	check(t, open(t, config).SignIn(t.Context()))

	// While the identity host knows the user, an ended session is renewed with no browser.
	sap.TakeRequests()
	sap.Revoke(notestest.Portal)
	core := open(t, config)
	check(t, readNew(t.Context(), core))
	if slices.ContainsFunc(sap.TakeRequests(), notestest.Request.InBrowser) {
		t.Error("the renewal used a browser")
	}

	sap.Revoke(notestest.Portal, notestest.Identity)
	expectError(t, readNew(t.Context(), core), notestest.Company, "asks for a password", "notes sign-in")
	if core.Status().SignedIn {
		t.Error("the ended session still counts")
	}
}

func TestDataCallsShareOneBrowserWhereSAPWantsOne(t *testing.T) {
	needBrowser(t)
	sap, config := start(t, notestest.Options{BrowserOnly: true})
	first := open(t, config)
	check(t, readNew(t.Context(), first))
	first.Close()

	core := open(t, config)
	check(t, readNew(t.Context(), core))
	browser := core.BrowserClosed()
	if hits, err := core.Library().Search(t.Context(), "posting", 3); len(hits) != 3 || browser == nil ||
		core.BrowserClosed() != browser {
		t.Fatalf("hits %v, error %v, or another browser", hits, err)
	}
	expectSignIns(t, sap, 1)

	sap.Revoke(notestest.Portal)
	check(t, readNew(t.Context(), core))
	expectSignIns(t, sap, 2)

	browser = core.BrowserClosed()
	core.SetBrowserIdle(time.Second)
	check(t, readNew(t.Context(), core))
	<-browser
}

func TestBrowserTakesOverWhenSAPAnswersOnlyTheFirstCall(t *testing.T) {
	needBrowser(t)
	sap, config := start(t, notestest.Options{BrowserOnly: true, Grace: 1})
	core := open(t, config)
	check(t, readNew(t.Context(), core))
	check(t, readNew(t.Context(), core))
	expectSignIns(t, sap, 2)
}
