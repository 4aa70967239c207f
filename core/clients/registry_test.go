package clients_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"

	"syrup/core/clients"
	"syrup/core/files"
	"syrup/core/settings"
)

// computer is a user's directory with Syrup installed in it.
type computer struct {
	*testing.T
	host clients.Host
	home settings.Home
}

func newComputer(t *testing.T, system string) *computer {
	// Brackets and spaces are legal in a user's name.
	directory := filepath.Join(t.TempDir(), "Zoë [R&D]")
	c := &computer{
		T:    t,
		host: clients.Host{OS: system, Home: directory, Env: map[string]string{}},
		home: settings.NewHome(filepath.Join(directory, "state")),
	}
	c.install("programs")
	return c
}

func (c *computer) install(directory string) {
	c.host.Core = c.write(directory+"/syrup-mcp.exe", "")
	c.must(os.Chmod(c.host.Core, 0o755))
}

func (c *computer) registry() *clients.Registry { return clients.Open(c.home, c.host) }
func (c *computer) path(name string) string     { return filepath.Join(c.host.Home, name) }

func (c *computer) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *computer) write(name, text string) string {
	c.Helper()
	c.must(os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	c.must(os.WriteFile(c.path(name), []byte(text), 0o644))
	return c.path(name)
}

func (c *computer) read(path string) string {
	c.Helper()
	data, err := os.ReadFile(path)
	c.must(err)
	return string(data)
}

func (c *computer) register(client clients.Client) clients.Change {
	c.Helper()
	change, err := c.registry().Register(client, c.registry().Status(client).Options)
	c.must(err)
	return change
}

func (c *computer) undo(client clients.Client) {
	c.Helper()
	_, err := c.registry().Undo(client)
	c.must(err)
}

func (c *computer) assertState(client clients.Client, state clients.State, problem string) clients.Status {
	c.Helper()
	status := c.registry().Status(client)
	if status.State != state || !strings.Contains(status.Problem, problem) {
		c.Fatalf("state %q (%s), expected %q (%s)", status.State, status.Problem, state, problem)
	}
	return status
}

// entryIn reads Syrup's entry as a client would.
func (c *computer) entryIn(path, key string) clients.Entry {
	c.Helper()
	standard, err := hujson.Standardize([]byte(c.read(path) + "\n"))
	c.must(err)
	var top, servers map[string]jsontext.Value
	var entry clients.Entry
	c.must(json.Unmarshal(standard, &top, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)))
	c.must(json.Unmarshal(top[key], &servers))
	c.must(json.Unmarshal(servers["syrup"], &entry))
	return entry
}

func find(id string) clients.Client {
	return clients.All[slices.IndexFunc(clients.All, func(client clients.Client) bool { return client.ID == id })]
}

var lmStudio = find("lmstudio")

const lmStudioConfig = ".lmstudio/mcp.json"

func TestEachClientOnEachSystem(t *testing.T) {
	for system, apps := range map[string]string{"linux": ".config", "darwin": "Library/Application Support", "windows": "AppData/Roaming"} {
		for _, row := range []struct{ id, file, key, transport, size string }{
			{"lmstudio", lmStudioConfig, "mcpServers", "", "1000"},
			{"lmstudio", ".cache/lm-studio/mcp.json", "mcpServers", "", "1000"},
			{"claude-desktop", apps + "/Claude/claude_desktop_config.json", "mcpServers", "", "8000"},
			{"claude-code", ".claude.json", "mcpServers", "stdio", "8000"},
			{"cursor", ".cursor/mcp.json", "mcpServers", "", "4000"},
			{"vscode", apps + "/Code/User/mcp.json", "servers", "stdio", "4000"},
			{"windsurf", ".codeium/windsurf/mcp_config.json", "mcpServers", "", "4000"},
			{"gemini-cli", ".gemini/settings.json", "mcpServers", "", "8000"},
			{"cline", ".cline/data/settings/cline_mcp_settings.json", "mcpServers", "", "4000"},
			{"cline", apps + "/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", "mcpServers", "", "4000"},
		} {
			t.Run(system+"/"+row.id, func(t *testing.T) {
				c, client := newComputer(t, system), find(row.id)
				c.assertState(client, clients.NotInstalled, "")
				original := fmt.Sprintf("{\n  %q: {\n    \"other\": {\"command\": \"x\"} // mine\n  }\n}\n", row.key)
				path := c.write(row.file, "\ufeff"+original)
				c.assertState(client, clients.Installed, "")

				if change := c.register(client); change.Path != path || !strings.Contains(change.Advice, client.Restart) {
					t.Errorf("change %+v, expected one of %s", change, path)
				}
				expected := clients.Entry{
					Type:    row.transport,
					Command: c.host.Core,
					Args:    []string{"serve", "--max-tokens", row.size, "--home", c.home.Dir},
				}
				if got := c.entryIn(path, row.key); !reflect.DeepEqual(got, expected) {
					t.Errorf("entry %+v, expected %+v", got, expected)
				}
				c.assertState(client, clients.Registered, "")

				_, err := c.registry().Unregister(client)
				c.must(err)
				if got := c.read(path); got != original {
					t.Errorf("after unregister:\n%s", got)
				}
				c.assertState(client, clients.Installed, "")
			})
		}
	}
}

func TestClientsThatKeepTheirConfigElsewhere(t *testing.T) {
	const packaged = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json"
	for name, row := range map[string]struct {
		system, id, expected string
		arrange              func(*computer)
	}{
		"pointer": {"darwin", "lmstudio", "models/mcp.json", func(c *computer) {
			c.write(".cache/lm-studio/mcp.json", "{}")
			c.write(".lmstudio-home-pointer", "\ufeff"+c.path("models")+" \r\n")
		}},
		"empty pointer": {"linux", "lmstudio", lmStudioConfig, func(c *computer) { c.write(".lmstudio-home-pointer", "\n") }},
		"packaged": {"windows", "claude-desktop", "AppData/Local/" + packaged, func(c *computer) {
			c.write("AppData/Roaming/Claude/claude_desktop_config.json", "{}")
			c.write("AppData/Local/Packages/Claude_pzs8sxrjxfjjc/Settings/settings.dat", "")
		}},
		"APPDATA":           {"windows", "vscode", "share/Code/User/mcp.json", func(c *computer) { c.host.Env["APPDATA"] = c.path("share") }},
		"XDG_CONFIG_HOME":   {"linux", "vscode", "etc/Code/User/mcp.json", func(c *computer) { c.host.Env["XDG_CONFIG_HOME"] = c.path("etc") }},
		"CLAUDE_CONFIG_DIR": {"linux", "claude-code", "work/.claude.json", func(c *computer) { c.host.Env["CLAUDE_CONFIG_DIR"] = c.path("work") }},
		"both Clines": {"linux", "cline", ".cline/data/settings/cline_mcp_settings.json", func(c *computer) {
			c.write(".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", "{}")
			c.write(".cline/data/settings/cline_mcp_settings.json", "{}")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t, row.system)
			row.arrange(c)
			c.register(find(row.id))
			if !strings.Contains(c.read(c.path(row.expected)), `"syrup"`) {
				t.Errorf("%s lacks the entry", row.expected)
			}
		})
	}
}

func TestPackagedClaudeKeepsTheServersOfItsUsualFile(t *testing.T) {
	c := newComputer(t, "windows")
	const original = `{"mcpServers": {"git": {}}}`
	usual := c.write("AppData/Roaming/Claude/claude_desktop_config.json", original)
	c.write("AppData/Local/Packages/Claude_x/Settings/settings.dat", "")
	path := c.register(find("claude-desktop")).Path
	if got := c.read(path); path == usual || !strings.Contains(got, `"git": {}`) || c.read(usual) != original {
		t.Errorf("%s:\n%s", path, got)
	}
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	const others = `"git": {"command": "uvx", "env": {"KEY": "é\u00e9<1.50>"}, "timeout": 1.50e3}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"mcpServers": {` + others + `}}`)
	for name, row := range map[string]struct{ text, kept string }{
		"empty":           {"", ""},
		"blank":           {" \r\n", ""},
		"only a comment":  {"// none yet", "// none yet\n"},
		"mark":            {"\ufeff{\"mcpServers\": {" + others + "}}", others},
		"UTF-16":          {utf16, others},
		"Windows-1252":    {"{\"name\": \"M\xfcller\"}", "\"M\xfcller\""},
		"trailing commas": {`{"mcpServers": {` + others + `,},}`, others + ","},
		"comments":        {"{\n\t/* a */ \"mcpServers\": {} // b\n} // c", "}\n\t} // b\n} // c"},
		"null servers":    {`{"mcpServers": null, "theme": "dark"}`, `"theme": "dark"`},
		"servers twice":   {`{"mcpServers": {` + others + `}, "mcpServers": {}}`, `{` + others + `}`},
		"entry is text":   {`{"mcpServers": {"syrup": "x", ` + others + `}}`, others},
	} {
		t.Run(name, func(t *testing.T) {
			c := newComputer(t, "windows")
			path := c.write(lmStudioConfig, row.text)
			change := c.register(lmStudio)
			if got := c.read(path); !strings.Contains(got, row.kept) || c.entryIn(path, "mcpServers").Command != c.host.Core {
				t.Errorf("saved:\n%s", got)
			}
			if c.read(change.Backup) != row.text {
				t.Error("the backup differs from the original")
			}
			if again := c.register(lmStudio); again.Changed || c.read(change.Backup) != row.text {
				t.Error("registering again changed a file")
			}
			if c.undo(lmStudio); c.read(path) != row.text {
				t.Errorf("after undo:\n%s", c.read(path))
			}
		})
	}
}

func TestEntryFollowsTheFilesLayout(t *testing.T) {
	c := newComputer(t, "windows")
	c.host.Core, c.home.Dir = `C:\Programs\R&D\syrup-mcp.exe`, "/state"
	path := c.write(lmStudioConfig, "{\r\n\t\"theme\": \"dark\"\r\n}\r\n")
	c.register(lmStudio)
	expected := strings.ReplaceAll(`{
	"theme": "dark",
	"mcpServers": {
		"syrup": {
			"command": "C:\\Programs\\R&D\\syrup-mcp.exe",
			"args": ["serve", "--max-tokens", "1000", "--home", "/state"]
		}
	}
}
`, "\n", "\r\n")
	if got := c.read(path); got != expected {
		t.Errorf("saved:\n%s", got)
	}
}

func TestBrokenConfigIsLeftUntouched(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":         "line 3, column 1: invalid character '\"' after object value",
		"{\n\"command\": \"C:\\Users\"}": "line 2",
		"{\"mcpServers\": {":             "unexpected EOF",
		"\n[]":                           "line 2: the file must be an object",
		"{\n\n\"mcpServers\": []}":       "line 3: mcpServers must be an object",
		"{\n\"env\": 'hunter2'}":         "line 2",
		"{\n\"env\": \"hunter2\\x\"}":    "line 2",
		"{\n\"env\": hunter2}":           "line 2",
	} {
		c := newComputer(t, "linux")
		path := c.write(lmStudioConfig, text)
		_, registerErr := c.registry().Register(lmStudio, clients.Options{})
		_, unregisterErr := c.registry().Unregister(lmStudio)
		for _, err := range []error{registerErr, unregisterErr} {
			if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) ||
				strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%q: error %v, expected the file, %q and no value", text, err, cause)
			}
		}
		c.assertState(lmStudio, clients.Unreadable, cause)
		if files, _ := os.ReadDir(filepath.Dir(path)); c.read(path) != text || len(files) != 1 {
			t.Errorf("%q: the directory changed", text)
		}
	}
}

func TestLinksAndModesAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes, and links need a privilege.")
	}
	c := newComputer(t, "linux")
	target, link := c.write("dotfiles/mcp.json", "{}"), c.path(lmStudioConfig)
	c.must(os.Chmod(target, 0o640))
	c.must(os.Mkdir(filepath.Dir(link), 0o755))
	c.must(os.Symlink("../dotfiles/mcp.json", link))
	assertMode := func(path string, expected os.FileMode) {
		t.Helper()
		if info, err := os.Lstat(path); err != nil || info.Mode() != expected {
			t.Errorf("%s: %v, %v; expected mode %v", path, info, err, expected)
		}
	}
	assertMode(c.register(lmStudio).Backup, 0o600)
	assertMode(target, 0o640)
	c.entryIn(target, "mcpServers")

	c.must(os.Remove(target))
	c.register(lmStudio)
	assertMode(target, 0o600)
	if _, err := os.Readlink(link); err != nil {
		t.Errorf("the link was replaced: %v", err)
	}

	c.must(os.Chmod(target, 0o444))
	if _, err := c.registry().Unregister(lmStudio); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("error %v, expected read-only", err)
	}
	c.assertState(lmStudio, clients.Registered, "")
}

func TestRepairRestoresTheUsersOptions(t *testing.T) {
	const config = "AppData/Local/Packages/Claude_x/LocalCache/Roaming/Claude/claude_desktop_config.json"
	options := clients.Options{
		MaxTokens: 3000,
		System:    "QAS 200",
		Sources:   []settings.Source{"data", "notes"},
		EnvFile:   filepath.Join(t.TempDir(), "a=b.env"),
	}
	if err := os.WriteFile(options.EnvFile, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for problem, breakIt := range map[string]func(*computer){
		"erased":         func(c *computer) { c.write(config, `{"preferences": {}}`) },
		"has moved":      func(c *computer) { c.must(os.Remove(c.host.Core)); c.install("new") },
		"copy of Syrup":  func(c *computer) { c.install("new") },
		"other settings": func(c *computer) { c.home = settings.NewHome(c.path("elsewhere")) },
	} {
		t.Run(problem, func(t *testing.T) {
			c, claude := newComputer(t, "windows"), find("claude-desktop")
			c.write(config, "{}")
			_, err := c.registry().Register(claude, options)
			c.must(err)
			breakIt(c)
			c.assertState(claude, clients.NeedsRepair, problem)
			c.register(claude)
			if status := c.assertState(claude, clients.Registered, ""); !reflect.DeepEqual(status.Options, options) {
				t.Errorf("options %+v, expected %+v", status.Options, options)
			}
		})
	}
}

func TestHandEditsOfTheEntryStayAndAreNotShown(t *testing.T) {
	c := newComputer(t, "linux")
	path := c.write(lmStudioConfig, `{"mcpServers": {"a": {"key": "hunter2"}, "syrup": {"command": "gone",
		"args": ["--max-tokens=500", "--format", "json", "--demo"], "env": {"SAP_PASS": "hunter2"}, "autoApprove": ["query-sap"]}}}`)
	block, err := c.registry().Block(lmStudio, c.registry().Status(lmStudio).Options)
	c.must(err)
	if !strings.Contains(block, "syrup-mcp") || strings.Contains(block, "hunter2") {
		t.Errorf("shown: %s", block)
	}
	c.register(lmStudio)
	entry := c.entryIn(path, "mcpServers")
	expected := []string{"serve", "--max-tokens", "500", "--demo", "--format", "json", "--home", c.home.Dir}
	if !slices.Equal(entry.Args, expected) || entry.Env["SAP_PASS"] != "hunter2" ||
		!strings.Contains(c.read(path), `"autoApprove": ["query-sap"]`) {
		t.Errorf("saved:\n%s", c.read(path))
	}
}

func TestEntryCarriesWhatClientsStrip(t *testing.T) {
	c := newComputer(t, "linux")
	c.home = settings.Home{Config: c.path("c/syrup"), Data: c.path("d/syrup"), Cache: c.path("t/syrup")}
	expected := map[string]string{
		"XDG_CONFIG_HOME": c.path("c"),
		"XDG_DATA_HOME":   c.path("d"),
		"XDG_CACHE_HOME":  c.path("t"),
	}
	if got := c.entryIn(c.register(lmStudio).Path, "mcpServers").Env; !reflect.DeepEqual(got, expected) {
		t.Errorf("env %v, expected %v", got, expected)
	}
	c.assertState(lmStudio, clients.Registered, "")
}

func TestEntryWhoseEnvFileIsGoneNeedsRepair(t *testing.T) {
	c := newComputer(t, "linux")
	options := clients.Options{EnvFile: c.write("sap.env", "")}
	_, err := c.registry().Register(lmStudio, options)
	c.must(err)
	c.assertState(lmStudio, clients.Registered, "")
	c.must(os.Remove(options.EnvFile))
	c.assertState(lmStudio, clients.NeedsRepair, "sap.env")
}

func TestFleetingCoreIsNeverRegistered(t *testing.T) {
	for core, fix := range map[string]string{
		"/tmp/go-build2214/b001/exe/syrup-mcp":                                              "go run",
		"/home/a/.cache/go-build/3f/" + strings.Repeat("3f", 32) + "-d/syrup-mcp":           "go run",
		`C:\Users\a\AppData\Local\Temp\go-build77\b001\exe\syrup-mcp.exe`:                   "go run",
		"/private/var/folders/x/T/AppTranslocation/1F/d/Syrup.app/Contents/MacOS/syrup-mcp": "Applications folder",
		`C:\Users\a\AppData\Local\Temp\Temp1_syrup.zip\Syrup\syrup-mcp.exe`:                 "Extract",
		"": "Install Syrup again",
	} {
		c := newComputer(t, "darwin")
		c.host.Core = core
		if _, err := c.registry().Register(lmStudio, clients.Options{}); err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("%s: error %v, expected %q", core, err, fix)
		}
		c.assertState(lmStudio, clients.NotInstalled, "")
	}
}

func TestUndo(t *testing.T) {
	t.Run("removes a file that Syrup made", func(t *testing.T) {
		c := newComputer(t, "linux")
		path := c.register(lmStudio).Path
		c.undo(lmStudio)
		if _, err := os.Stat(path); !os.IsNotExist(err) || c.assertState(lmStudio, clients.Installed, "").CanUndo {
			t.Errorf("the file or the undo is still there: %v", err)
		}
		if _, err := c.registry().Undo(lmStudio); err == nil {
			t.Error("a second undo succeeded")
		}
	})
	t.Run("keeps later changes", func(t *testing.T) {
		for _, existed := range []bool{true, false} {
			c := newComputer(t, "linux")
			if existed {
				c.write(lmStudioConfig, "{}")
			}
			path := c.register(lmStudio).Path
			c.write(lmStudioConfig, strings.Replace(c.read(path), "{", `{"later": 1,`, 1))
			if c.undo(lmStudio); !strings.Contains(c.read(path), `"later": 1`) {
				t.Errorf("after undo:\n%s", c.read(path))
			}
			c.assertState(lmStudio, clients.Installed, "")
		}
	})
	t.Run("brings back a removed entry", func(t *testing.T) {
		c := newComputer(t, "linux")
		path := c.register(lmStudio).Path
		_, err := c.registry().Unregister(lmStudio)
		c.must(err)
		c.write(lmStudioConfig, `{"mcpServers": {"later": {}}}`)
		if c.undo(lmStudio); !strings.Contains(c.read(path), `"later": {}`) {
			t.Errorf("after undo:\n%s", c.read(path))
		}
		c.assertState(lmStudio, clients.Registered, "")
	})
	t.Run("needs its backup", func(t *testing.T) {
		c := newComputer(t, "linux")
		c.write(lmStudioConfig, "{}")
		c.must(os.Remove(c.register(lmStudio).Backup))
		if _, err := c.registry().Undo(lmStudio); err == nil || !strings.Contains(err.Error(), "is gone") {
			t.Errorf("error %v", err)
		}
		c.assertState(lmStudio, clients.Registered, "")
	})
}

func TestDamagedHistoryOnlyLosesUndo(t *testing.T) {
	c := newComputer(t, "linux")
	c.register(lmStudio)
	c.write("state/clients.json", `{"version": 1, "cli`)
	if c.assertState(lmStudio, clients.Registered, "").CanUndo {
		t.Error("undo is offered")
	}
	c.register(find("cursor"))
	c.undo(find("cursor"))
}

func TestNewerHistoryIsRefusedAndKept(t *testing.T) {
	const newer = `{"version": 2, "clients": []}`
	c := newComputer(t, "linux")
	c.register(lmStudio)
	path := c.write("state/clients.json", newer)
	if _, err := c.registry().Unregister(lmStudio); !errors.Is(err, files.ErrNewerFormat) || c.read(path) != newer {
		t.Errorf("got %v, and the history is %s", err, c.read(path))
	}
	c.assertState(lmStudio, clients.Registered, "")
}

func TestRegisteringAllAtOnce(t *testing.T) {
	c := newComputer(t, "linux")
	var group sync.WaitGroup
	for _, client := range clients.All {
		group.Go(func() {
			if _, err := c.registry().Register(client, clients.Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, status := range c.registry().Statuses() {
		if status.State != clients.Registered || !status.CanUndo {
			t.Errorf("%+v", status)
		}
	}
}
