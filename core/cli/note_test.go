package cli_test

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"syrup/core/cli"
	"syrup/core/knowledge/notes/notestest"
	"syrup/core/report"
	"syrup/core/tokens"
)

// notesUser runs commands in a home of their own, with a stand-in in SAP's place.
type notesUser struct {
	*notestest.SAP
	t    *testing.T
	home string
}

func newNotesUser(t *testing.T) notesUser {
	sap := notestest.Start(t, notestest.Options{})
	return notesUser{sap, t, sap.Home().Dir}
}

func newPassportUser(t *testing.T) notesUser {
	user := newNotesUser(t)
	user.does("notes", "setup", user.Passport)
	return user
}

// run has the passphrase on stdin, as Windows would write it.
func (u notesUser) run(args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	code = cli.Run(u.t.Context(), append(args, "--home", u.home), strings.NewReader(notestest.Passphrase+"\r\n"), &out,
		&errs)
	if all := out.String() + errs.String(); notestest.HoldsSecret(all) || strings.Contains(all, notestest.Passphrase) {
		u.t.Errorf("%q printed a secret: %s", args, all)
	}
	return out.String(), errs.String(), code
}

func (u notesUser) does(args ...string) string {
	u.t.Helper()
	stdout, stderr, code := u.run(args...)
	if code != 0 {
		u.t.Fatalf("%q failed: %s%s", args, stdout, stderr)
	}
	return stdout
}

func (u notesUser) fails(expected string, args ...string) {
	u.t.Helper()
	if stdout, stderr, code := u.run(
		args...); code != 1 || stdout != "" || !strings.Contains(stderr, expected) ||
		tokens.Count(stderr) > 120 {
		u.t.Errorf("%q gave %d, %q and %q, want an error with %q", args, code, stdout, stderr, expected)
	}
}

func (u notesUser) sees(text string, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.t.Errorf("%q is missing in:\n%s", part, text)
		}
	}
}

func (u notesUser) status(args ...string) (status report.NotesStatus) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(u.does(append(args, "--format", "json")...)), &status); err != nil {
		u.t.Fatal(err)
	}
	return status
}

func TestNotesFromSetUpToSignOut(t *testing.T) {
	user := newNotesUser(t)
	if status := user.status("notes", "status"); status != (report.NotesStatus{}) {
		t.Errorf("at first: %+v", status)
	}
	user.fails("notes sign-in", "note", "2744792")
	status := user.status("notes", "setup", user.Passport)
	if !status.Enabled || status.SignedIn || status.Problem != "" ||
		!strings.Contains(status.Passport.Subject, notestest.User) ||
		user.TakeRequests() != nil {
		t.Errorf("after setup: %+v", status)
	}
	if status := user.status("notes", "sign-in"); !status.SignedIn || status.Until.IsZero() {
		t.Errorf("after sign-in: %+v", status)
	}
	user.sees(user.does("notes"), "SAP Notes is on", notestest.User, "Signed in until")

	directory := filepath.Join(t.TempDir(), "new")
	user.sees(user.does("note", "SAP", "Note", "2744792", "--section", "all", "--attachments", directory),
		"SAP Note 2744792: Posting stops\nhttps://me.sap.test/notes/2744792", "ZTEST,100,102", "Attachments saved: 2",
		filepath.Join(directory, "guide.pdf"))
	if status := user.status("notes", "sign-out"); status.SignedIn || user.SignIns() != 1 {
		t.Errorf("after sign-out: %+v, with %d sign-ins", status, user.SignIns())
	}
	user.does("notes", "sign-in")
	if status := user.status("notes", "setup"); status != (report.NotesStatus{Enabled: true}) {
		t.Errorf("with the Passport forgotten: %+v", status)
	}
}

func TestNotesSetUpLoadsAPassportOrNamesTheCause(t *testing.T) {
	user := newNotesUser(t)
	nextYear := time.Now().AddDate(1, 0, 0)
	var good string
	for _, encoder := range []*pkcs12.Encoder{pkcs12.LegacyRC2, pkcs12.LegacyDES, pkcs12.Modern2023} {
		good = user.WritePassport(encoder, nextYear)
		user.does("notes", "setup", good)
		user.does("notes", "sign-in")
	}
	user.fails("expired on", "notes", "setup", user.WritePassport(nil, time.Now().AddDate(0, 0, -2)))
	user.fails("missing.pfx", "notes", "setup", filepath.Join(t.TempDir(), "missing.pfx"))
	var stderr strings.Builder
	cli.Run(t.Context(), []string{"notes", "setup", user.Passport, "--home", user.home}, strings.NewReader("wrong\n"),
		&stderr, &stderr)
	user.sees(stderr.String(), "passphrase is wrong")
	if status := user.status("notes", "status"); status.PassportFile != good || status.Problem != "" || !status.SignedIn {
		t.Errorf("a failed setup left %+v", status)
	}

	if err := os.Remove(good); err != nil {
		t.Fatal(err)
	}
	user.sees(user.status("notes", "sign-out").Problem, "cannot be used", "notes setup")
}

func TestPauseStopsNotes(t *testing.T) {
	user := newPassportUser(t)
	user.does("pause")
	user.fails("paused", "note", "2744792")
	user.fails("paused", "call", "sap_note_get", "id=2744792")
	if requests := user.TakeRequests(); requests != nil {
		t.Errorf("requests: %+v", requests)
	}
}

func TestNotesFromTheEnvironmentAlone(t *testing.T) {
	user := newNotesUser(t)
	t.Setenv("PFX_PATH", user.Passport)
	t.Setenv("PFX_PASSPHRASE", notestest.Passphrase)
	user.sees(user.does("call", "sap_note_get", "id=2744792"), "Start it.")
	for name, value := range map[string]string{"MAX_JWT_AGE_H": "NaN", "HEADFUL": "perhaps"} {
		t.Setenv(name, value)
		user.fails(name+" takes", "call", "sap_note_get", "id=2744792")
		t.Setenv(name, "")
	}
}

func TestNoteNumberAsPeopleWriteIt(t *testing.T) {
	user := newPassportUser(t)
	for _, id := range []string{"0002744792", "SAP Note 2744792", "https://me.sap.com/notes/2744792"} {
		user.sees(user.does("call", "sap_note_get", "id="+id), "SAP Note 2744792: Posting stops")
		user.sees(user.does("call", "sap_note_search", "q="+id), "2744792,Posting stops,XX-TST,2025-01-31")
	}
	user.sees(user.does("call", "sap_note_search", "q="+notestest.MissingNote), "of 137")
	user.fails("sap_note_search finds", "call", "sap_note_get", "id=posting stops")
	user.fails("2 to 200 characters", "call", "sap_note_search", "q="+strings.Repeat("dump ", 50))
}

func TestNoteLanguages(t *testing.T) {
	user := newPassportUser(t)
	if german := user.does("call", "sap_note_get", "id=1", "lang=de"); strings.Contains(german, "SAP gave") {
		t.Errorf("got %s", german)
	}
	user.sees(user.does("call", "sap_note_get", "id=1", "lang=ja-JP", "section=solution"),
		"SAP gave this note in English, not in Japanese.")
	user.sees(user.does("call", "sap_note_search", "q=1", "lang=French"), "not in French")
	user.fails("EN, DE, JA", "call", "sap_note_get", "id=1", "lang=NL")
}

func TestNoteSearchIsShort(t *testing.T) {
	user := newPassportUser(t)
	for budget, most := range map[string]int{"200": 200, "8000": 400} {
		found := user.does("call", "sap_note_search", "q=balance", "--max-tokens", budget)
		rows := strings.Count(found, "\n") - 2
		user.sees(found, fmt.Sprintf("Notes 1-%d of 137", rows),
			`2000001,"Error F5 701, ""Balance in transaction currency"", when posting an invoice",FI-GL-GL-A,2025-01-31`)
		if t.Logf("%d hits in %d tokens", rows, tokens.Count(found)); tokens.Cost(found) > most+1 || rows < most/70 {
			t.Errorf("with a budget of %s: %s", budget, found)
		}
	}
	var hits []map[string]string
	if err := json.Unmarshal(
		[]byte(user.does("call", "sap_note_search", "q=balance", "--format", "json")),
		&hits,
	); err != nil ||
		len(hits) != 10 ||
		hits[0]["url"] == "" {
		t.Errorf("got %v, %v", hits, err)
	}
}

func TestLongNoteIsPaged(t *testing.T) {
	user := newPassportUser(t)
	user.Override(
		notestest.DetailAddress,
		notestest.JSON(`{"Response":{"SAPNote":{"Title":{"value":"Long"},"LongText":{"value":"`+
			strings.Repeat("<p>Do the next step with care.</p>", 100)+`<p>The end.</p>"}}}}`),
	)
	read := ""
	for page, more := 1, true; more; page++ {
		text := user.does("call", "sap_note_get", "id=1", fmt.Sprint("page=", page), "--max-tokens", "300")
		if user.sees(text, "https://me.sap.test/notes/1"); tokens.Cost(text) > 301 {
			t.Errorf("page %d is too long", page)
		}
		read, more = read+text, strings.Contains(text, "more: page=")
	}
	if strings.Count(read, "with care.") != 100 || !strings.HasSuffix(read, "The end.\n") {
		t.Errorf("the pages are %s", read)
	}
}

func TestNoteToolsCostFewTokens(t *testing.T) {
	user := newPassportUser(t)
	var list report.ToolList
	if err := json.Unmarshal([]byte(user.does("tools", "--format", "json")), &list); err != nil {
		t.Fatal(err)
	}
	cost, count := 0, 0
	for _, tool := range list.Tools {
		if strings.HasPrefix(tool.Name, "sap_note_") {
			cost, count = cost+tool.Tokens, count+1
		}
	}
	if t.Logf("%d tokens", cost); count != 2 || cost > 150 {
		t.Errorf("%d tools cost %d tokens", count, cost)
	}
}

func TestDoctorTracesTheNotesSignIn(t *testing.T) {
	user := newPassportUser(t)
	trace, _, _ := user.run("doctor", "--demo") // Its last stage needs an installed core.
	user.sees(trace, "Works without a browser.", "GET me.sap.test/home: 200, script",
		"POST accounts.sap.test/saml2/idp/sso: 200, sets JSESSIONID", "GET me.sap.test/login/callback: 302")
	if strings.Contains(trace, "?") || strings.Contains(trace, notestest.User) {
		t.Errorf("the trace is not redacted: %s", trace)
	}

	user.Override(notestest.Broker+"/login", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/new/0123456789-secret-abcdef0123/page;jsessionid=a-secret-b", http.StatusFound)
	})
	trace, _, _ = user.run("doctor", "--demo")
	user.sees(trace, "does not know (HTTP 404)", "/new/…/page: 404")
}

func TestDemoNotesAreMarkedAndNeedNoNetwork(t *testing.T) {
	user := newNotesUser(t)
	call := func(args ...string) string {
		return user.does(append([]string{"call", "--demo", "--sources", "data,notes"}, args...)...)
	}
	user.sees(call("sap_note_search", "q=sales order dump"), "Invented demo notes", "date\n9900001,")
	user.sees(call("sap_note_search", "q=zebra"), `No note matches "zebra"`)
	user.sees(call("sap_note_get", "id=9900001", "section=solution,corrections"), "(invented demo note)",
		"IF <item>-price_unit = 0.\n  <item>", "METH ZCL_DEMO_PRICING")
	user.sees(call("sap_note_get", "id=9900004"), "CVSS 4.3 CVSS:3.0/AV:N")
	user.sees(call("search", "query=odata service"), "note:9900003", "(invented demo note)")
	user.sees(call("fetch", "id=note:9900003"), "/IWFND/MAINT_SERVICE")
	user.sees(user.does("note", "--demo", "9900002", "--attachments", t.TempDir()), "| ZDF | Free item | B |",
		"checklist.txt")
	user.fails("only the invented notes", "note", "--demo", "2744792")
	if requests := user.TakeRequests(); requests != nil {
		t.Errorf("requests: %+v", requests)
	}

	user.does("notes", "setup", user.Passport)
	user.sees(call("sap_note_get", "id=9900001"), "Posting stops")
}
