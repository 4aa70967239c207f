package cli_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"syrup/core/activity"
	"syrup/core/cli"
	"syrup/core/report"
	"syrup/core/tokens"
)

// shell runs commands in a home of its own.
type shell struct {
	t    *testing.T
	home string
}

func newShell(t *testing.T) shell { return shell{t, t.TempDir()} }

func (s shell) run(expectedCode int, args ...string) (stdout, stderr string) {
	s.t.Helper()
	var out, errs bytes.Buffer
	if code := cli.Run(
		s.t.Context(),
		append(args, "--home", s.home),
		strings.NewReader(""),
		&out,
		&errs,
	); code != expectedCode {
		s.t.Fatalf("%v: exit %d\n%s%s", args, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func (s shell) decode(into any, args ...string) (stderr string) {
	s.t.Helper()
	stdout, stderr := s.run(0, append(args, "--format", "json")...)
	if err := json.Unmarshal([]byte(stdout), into); err != nil {
		s.t.Fatalf("%v printed %.200q: %v", args, stdout, err)
	}
	return stderr
}

func TestCallPrintsTheAnswerAndTheSavingsApart(t *testing.T) {
	stdout, stderr := newShell(t).run(0, "call", "--demo", "get_sales_orders", "top=2", "filter=SalesOrder >= 1")
	if !strings.Contains(stdout, "Rows 1-2 of") ||
		!regexp.MustCompile(`^Tokens: ≈\d+ before, \d+ after \(\d+\.\d×\)\n$`).MatchString(stderr) {
		t.Errorf("stdout %q\nstderr %q", stdout, stderr)
	}
}

func TestCallForProgramsHasNoBudgetUnlessGiven(t *testing.T) {
	s := newShell(t)
	var rows []map[string]string
	if stderr := s.decode(
		&rows,
		"call",
		"--demo",
		"get-sales-orders",
		"top=500",
	); len(rows) != 500 ||
		!strings.Contains(stderr, "skip=500") {
		t.Errorf("%d rows; stderr %q", len(rows), stderr)
	}
	if s.decode(
		&rows,
		"call",
		"--demo",
		"get-sales-orders",
		"top=500",
		"--max-tokens",
		"2000",
	); len(rows) == 0 ||
		len(rows) > 100 {
		t.Errorf("%d rows within the budget", len(rows))
	}
	if stdout, _ := s.run(0, "call", "--demo", "get-sales-orders", "top=500"); tokens.Count(stdout) > 2000 {
		t.Errorf("the text answer takes %d tokens", tokens.Count(stdout))
	}
}

func TestMistypedServerCommandsSayWhatToType(t *testing.T) {
	s := newShell(t)
	for line, expected := range map[string]string{
		"call":                                  "Name a tool",
		"call orders":                           "Tools: get-business-partners,",
		"call get-sales-orders top 5":           `"top" is not key=value`,
		"call get-sales-orders top=1 top=2":     "top is given twice",
		"call get-sales-orders":                 "No SAP system is connected",
		"call sap_help_search query=x":          "sources on help",
		"--max-tokens 10":                       "at least 200",
		"serve --sources data,mail":             `not "mail"`,
		"serve --behind-proxy":                  "needs an address",
		"serve --http=":                         "needs an address",
		"serve --http 0 --tls-key k.pem":        "needs --tls-cert",
		"serve --http 0 --tls-cert nowhere.pem": "nowhere.pem",
		"log clear --demo":                      "all systems",
		"sreve":                                 "Did you mean",
		"docs add x":                            "Usage: syrup-mcp docs add NAME DIR",
		"export top=1":                          "syrup-mcp export --help",
		"tools --demo --system PRD":             "not both",
		"log export nowhere/calls.csv":          "its folder exists",
	} {
		if stdout, stderr := s.run(1, strings.Fields(line)...); stdout != "" || !strings.Contains(stderr, expected) {
			t.Errorf("%s: got %q and %q, expected %q", line, stdout, stderr, expected)
		}
	}
}

func TestToolsReportsWhatEachListCosts(t *testing.T) {
	s := newShell(t)
	var on, all, help report.ToolList
	s.decode(&on, "tools")
	s.decode(&all, "tools", "--all")
	s.decode(&help, "tools", "--all", "--sources", "Help")
	if len(on.Tools) != 8 || len(all.Tools) != 15 || len(help.Tools) != 4 ||
		on.Tokens < 8*tokens.Count(on.Tools[0].Name) ||
		all.Tokens <= on.Tokens+help.Tokens {
		t.Errorf(
			"on: %d tools, %d tokens; all: %d, %d; help: %d, %d",
			len(on.Tools),
			on.Tokens,
			len(all.Tools),
			all.Tokens,
			len(help.Tools),
			help.Tokens,
		)
	}
	if stdout, _ := s.run(0, "tools"); !regexp.MustCompile(`list-entity-fields +\d+ +entity, q\n`).MatchString(stdout) {
		t.Errorf("got %s", stdout)
	}
}

func TestLogListsFiltersExportsAndClears(t *testing.T) {
	s := newShell(t)
	s.run(0, "call", "--demo", "get-sales-orders", "top=1")
	s.run(1, "call", "--demo", "get-purchase-orders", "größe=1")
	s.run(1, "call", "=cmd()\n\x1b[2J")

	for flags, expected := range map[string]int{"": 3, "--errors": 2, "--demo": 2, "--tool get_sales_orders": 1, "--client other": 0, "--text GRÖ": 1, "-n 1": 1} {
		var listed struct {
			Entries []activity.Entry
			Totals  activity.Totals
		}
		if s.decode(
			&listed,
			strings.Fields("log "+flags)...); len(listed.Entries) != expected || listed.Totals.Calls != 3 ||
			listed.Totals.Saved() <= 0 {
			t.Errorf("log %s: %+v", flags, listed)
		}
	}
	if stdout, _ := s.run(
		0,
		"log",
		"--requests",
	); !strings.Contains(stdout, "200 GET ") || !strings.Contains(stdout, "Unknown argument") ||
		strings.Contains(stdout, "\x1b") {
		t.Errorf("got %q", stdout)
	}

	file := filepath.Join(t.TempDir(), "calls.csv")
	s.run(0, "log", "export", file, "--errors")
	data, _ := os.ReadFile(file)
	if rows, err := csv.NewReader(bytes.NewReader(data)).
		ReadAll(); err != nil || len(rows) != 3 ||
		!strings.HasPrefix(rows[1][3], "'=cmd()") {
		t.Errorf("exported %q, %v", data, err)
	}

	s.run(0, "log", "clear")
	if stdout, _ := s.run(0, "log"); stdout != "No call has been logged.\n" {
		t.Errorf("after clear: %q", stdout)
	}
}
