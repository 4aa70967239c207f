// Package packages tests Syrup as it is installed: registration from the terminal, and the packages themselves.
package packages

import (
	"cmp"
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"syrup/core/clients"
	"syrup/test/internal/harness"
)

// user runs syrup-mcp in a home directory of their own, outside the checkout.
type user struct {
	*testing.T
	program, home string
	env           []string
}

// newUser runs the program that SYRUP_TEST_INSTALLED names, or else a fresh build.
func newUser(t *testing.T) *user {
	program := os.Getenv("SYRUP_TEST_INSTALLED")
	if program == "" {
		program = harness.Binary(t)
	}
	home := t.TempDir()
	return &user{T: t, program: program, home: home, env: harness.Stripped(home)}
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) command(args ...string) *exec.Cmd {
	command := exec.Command(u.program, args...)
	command.Dir, command.Env = u.home, u.env
	return command
}

// run checks the exit code and that stdout or stderr has the wanted text. It returns stdout.
func (u *user) run(code int, expected string, args ...string) string {
	u.Helper()
	var stderr strings.Builder
	command := u.command(args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if all := string(stdout) + stderr.String(); command.ProcessState.ExitCode() != code || !strings.Contains(all, expected) {
		u.Fatalf("%v: %v\n%s\nwant code %d and %q", args, err, all, code, expected)
	}
	return string(stdout)
}

func (u *user) parseEntry(config []byte) clients.Entry {
	u.Helper()
	var file struct{ MCPServers map[string]clients.Entry }
	u.must(json.Unmarshal(config, &file, json.MatchCaseInsensitiveNames(true)))
	return file.MCPServers["syrup"]
}

func (u *user) lmStudioConfig() string { return filepath.Join(u.home, ".lmstudio", "mcp.json") }

func (u *user) entry() clients.Entry {
	u.Helper()
	config, err := os.ReadFile(u.lmStudioConfig())
	u.must(err)
	return u.parseEntry(config)
}

// askThrough starts an entry as a client does, and asks it for demo data.
func (u *user) askThrough(entry clients.Entry) {
	u.Helper()
	command := exec.Command(entry.Command, entry.Args...)
	command.Dir, command.Env = u.TempDir(), harness.Stripped(u.home)
	for name, value := range entry.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	client := harness.Connect(u.T, command)
	defer client.Close()
	if answer := client.Answer("get-sales-orders", harness.Args{"top": 2}); !strings.Contains(answer, "Rows 1-2 of") {
		u.Errorf("answer:\n%s", answer)
	}
}

// copyTo installs the program in a directory under the user's home.
func (u *user) copyTo(directory string) string {
	program, err := os.ReadFile(u.program)
	u.must(err)
	u.program = filepath.Join(u.home, directory, filepath.Base(u.program))
	u.must(os.MkdirAll(filepath.Dir(u.program), 0o755))
	u.must(os.WriteFile(u.program, program, 0o755))
	return u.program
}

func TestRegisteredCommandServesCalls(t *testing.T) {
	for _, variable := range []string{"", "SYRUP_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		t.Run(cmp.Or(variable, "default folders"), func(t *testing.T) {
			u := newUser(t)
			if variable != "" {
				u.env = append(u.env, variable+"="+filepath.Join(u.home, "my state"))
			}
			u.run(0, "TotalNetAmount", "call", "--demo", "get-sales-orders")
			u.run(0, "", "system", "use", "demo")
			u.run(0, "Restart LM Studio. Load a model trained for tool use", "register", "--write")
			u.askThrough(u.entry())
			u.run(0, harness.ClientName, "log")
			u.run(0, "lmstudio         registered", "clients")
		})
	}
}

func TestRegisterWithoutWriteOnlyPrints(t *testing.T) {
	u := newUser(t)
	block := u.run(0, u.lmStudioConfig(), "register", "--demo")
	u.run(0, "mcpServers", "register", "other")
	u.run(0, `"servers"`, "register", "VS", "Code")
	if files, _ := os.ReadDir(u.home); len(files) > 0 {
		t.Errorf("made %v", files)
	}
	u.askThrough(u.parseEntry([]byte(block)))
}

func TestFlagsAreKeptUntilCleared(t *testing.T) {
	u := newUser(t)
	expectedArgs := func(expected ...string) {
		t.Helper()
		if got := u.entry().Args; !slices.Equal(got, expected) {
			t.Errorf("args %q, expected %q", got, expected)
		}
	}
	u.run(
		0,
		"docs is switched off",
		"register",
		"--write",
		"--max-tokens",
		"1500",
		"--sources",
		"Data, docs",
		"--system",
		"DEMO",
	)
	u.run(0, "already registered", "register", "--write")
	expectedArgs("serve", "--max-tokens", "1500", "--sources", "data,docs", "--demo")
	u.run(0, "No SAP system is connected", "register", "--write", "--system=", "--sources=")
	expectedArgs("serve", "--max-tokens", "1500")
	u.run(0, "Undid", "clients", "undo", "lmstudio")
	expectedArgs("serve", "--max-tokens", "1500", "--sources", "data,docs", "--demo")
}

func TestMistakesWriteNothing(t *testing.T) {
	u := newUser(t)
	u.run(1, "claude-desktop, claude-code", "register", "claude", "--write")
	u.run(1, "at least 200", "register", "--write", "--max-tokens", "10")
	u.run(1, `not "note"`, "register", "--write", "--sources", "note")
	u.run(1, `No system is named "PRD"`, "register", "--write", "--system", "PRD")
	u.run(1, "Copy the block", "register", "other", "--write")
	u.run(1, "Name the client", "unregister")
	u.run(1, "no change", "clients", "undo", "lmstudio")
	u.run(0, "not registered", "unregister", "lmstudio")
	u.run(0, "lmstudio         not installed", "clients")
}

func TestNoSecretReachesAConfig(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "SAP_HOST=https://127.0.0.1:1", "SAP_USER=a", "SAP_PASS=hunter2", "SYRUP_HTTP_TOKEN=hunter2")
	u.must(os.WriteFile(filepath.Join(u.home, "sap.env"), []byte("SAP_PASS=hunter2\n"), 0o600))
	u.run(0, "Clients do not pass SAP_HOST on", "register", "--write")
	u.run(0, "Registered", "register", "--write", "--env-file", "sap.env")
	config, err := os.ReadFile(u.lmStudioConfig())
	if path := u.entry().Args[4]; err != nil || strings.Contains(string(config), "hunter2") || !filepath.IsAbs(path) {
		t.Errorf("%v\n%s", err, config)
	}
}

func TestUnregisterAllGoesPastABrokenConfig(t *testing.T) {
	u := newUser(t)
	for _, client := range []string{"lmstudio", "cursor", "gemini-cli"} {
		u.run(0, "Registered", "register", client, "--write")
	}
	u.must(os.WriteFile(u.lmStudioConfig(), []byte("{\n,"), 0o600))
	u.run(0, "line 2", "register")
	u.run(1, "line 2", "unregister", "--all")
	var statuses []clients.Status
	u.must(json.Unmarshal([]byte(u.run(0, "", "clients", "--format", "json")), &statuses))
	expected := map[string]clients.State{
		"lmstudio":   clients.Unreadable,
		"cursor":     clients.Installed,
		"gemini-cli": clients.Installed,
	}
	for _, status := range statuses {
		if status.State != cmp.Or(expected[status.Client.ID], clients.NotInstalled) {
			t.Errorf("%+v", status)
		}
	}
	if len(statuses) != len(clients.All) {
		t.Errorf("%d clients", len(statuses))
	}
}

func TestRegisteredPathSurvivesAnUpgrade(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege on Windows")
	}
	u := newUser(t)
	link := filepath.Join(u.home, "syrup-mcp")
	old := u.copyTo("cellar/1")
	upgraded := u.copyTo("cellar/2")
	u.must(os.Symlink(old, link))
	u.program = link
	u.run(0, "Registered", "register", "--write", "--demo")

	u.must(os.Remove(old))
	u.must(os.Remove(link))
	u.program = upgraded
	u.run(0, "The program has moved", "clients")
	u.must(os.Symlink(upgraded, link))
	u.run(0, "lmstudio         registered", "clients")
	u.askThrough(u.entry())
}

func TestGoRunIsNeverRegistered(t *testing.T) {
	home := t.TempDir()
	// -exec gives the program a home of its own and leaves Go its caches.
	command := exec.Command(
		"go",
		"run",
		"-exec",
		harness.Need(t, "env")+" HOME="+home+" USERPROFILE="+home,
		"./cmd/syrup-mcp",
		"register",
		"--write",
		"--home",
		home,
	)
	command.Dir, command.Env = harness.Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), "make install") {
		t.Errorf("%v\n%s", err, output)
	}
}
