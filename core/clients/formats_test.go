package clients_test

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"uuid"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"syrup/core/clients"
	"syrup/core/settings"
)

const (
	codexConfig  = ".codex/config.toml"
	gooseConfig  = ".config/goose/config.yaml"
	bionicConfig = ".lmstudio/apps/bionic/.internal/ng-mcp.json"
)

func (c *computer) unregister(client clients.Client) {
	c.Helper()
	_, err := c.registry().Unregister(client)
	c.must(err)
}

func TestNewClientsOnEachSystem(t *testing.T) {
	for _, row := range []struct{ system, id, file, expected string }{
		{"linux", "antigravity", ".gemini/config/mcp_config.json", `"mcpServers"`},
		{"windows", "copilot-cli", ".copilot/mcp-config.json", `"tools": ["*"]`},
		{"linux", "jan", ".local/share/Jan/data/mcp_config.json", `"active": true`},
		{"darwin", "jan", "Library/Application Support/Jan/data/mcp_config.json", `"active": true`},
		{"windows", "jan", "AppData/Roaming/Jan/data/mcp_config.json", `"active": true`},
		{"darwin", "zed", ".config/zed/settings.json", `"context_servers"`},
		{"windows", "zed", "AppData/Roaming/Zed/settings.json", `"context_servers"`},
		{"darwin", "goose", gooseConfig, "extensions:\n  syrup:\n    type: \"stdio\"\n    cmd: "},
		{"windows", "goose", "AppData/Roaming/Block/goose/config/config.yaml", "enabled: true"},
		{"windows", "codex", codexConfig, "[mcp_servers.syrup]\ncommand = "},
		{"darwin", "lmstudio-bionic", bionicConfig, `"connection": {`},
	} {
		t.Run(row.system+"/"+row.id, func(t *testing.T) {
			c, client := newComputer(t, row.system), find(row.id)
			c.assertState(client, clients.NotInstalled, "")
			path := c.write(row.file, "")
			c.assertState(client, clients.Installed, "")
			if change := c.register(client); change.Path != path || !strings.Contains(c.read(path), row.expected) {
				t.Errorf("%s holds:\n%s", change.Path, c.read(path))
			}
			c.assertState(client, clients.Registered, "")
			if c.register(client).Changed {
				t.Error("registering again changed the file")
			}
			c.unregister(client)
			c.assertState(client, clients.Installed, "")
		})
	}
}

func TestClientsThatShareADirectoryAreToldApart(t *testing.T) {
	for _, row := range []struct{ directory, id, siblingID, siblingFile string }{
		{".lmstudio/apps/bionic", "lmstudio-bionic", "lmstudio", lmStudioConfig},
		{".gemini/antigravity", "antigravity", "gemini-cli", ".gemini/settings.json"},
	} {
		c := newComputer(t, "linux")
		c.must(os.MkdirAll(c.path(row.directory), 0o755))
		c.assertState(find(row.id), clients.Installed, "")
		c.assertState(find(row.siblingID), clients.NotInstalled, "")
		c.write(row.siblingFile, "{}")
		c.assertState(find(row.siblingID), clients.Installed, "")
	}
}

func TestBionicKeepsItsIDAndTheOtherServers(t *testing.T) {
	const original = "{\n  \"servers\": [\n    {\"id\": \"1\", \"name\": \"git\"}\n  ]\n}\n"
	c, bionic := newComputer(t, "linux"), find("lmstudio-bionic")
	path := c.write(bionicConfig, original)
	readID := func() uuid.UUID {
		var file struct {
			Servers []struct {
				ID, Name   string
				Enabled    bool
				Connection clients.Entry
			}
		}
		c.must(json.Unmarshal([]byte(c.read(path)), &file, json.MatchCaseInsensitiveNames(true)))
		own := file.Servers[len(file.Servers)-1]
		if len(file.Servers) != 2 || own.Name != "syrup" || !own.Enabled || own.Connection.Command != c.host.Core {
			t.Fatalf("saved:\n%s", c.read(path))
		}
		return uuid.MustParse(own.ID)
	}
	c.register(bionic)
	first := readID()
	c.install("moved")
	c.register(bionic)
	if readID() != first {
		t.Error("the ID changed")
	}
	c.unregister(bionic)
	if c.read(path) != original {
		t.Errorf("after unregister:\n%s", c.read(path))
	}
	c.write(bionicConfig, original+" ")
	c.undo(bionic)
	if readID() != first {
		t.Error("undo changed the ID")
	}
}

// textFormats holds, for TOML and YAML, blocks that are valid in any order, and ways to write an existing entry.
var textFormats = map[string]struct {
	file, serversKey, commandKey string
	unmarshal                    func([]byte, any) error
	blocks, entries              []string
}{
	"codex": {codexConfig, "mcp_servers", "command", toml.Unmarshal,
		[]string{
			"# <1>\n[tools] # <2>\nweb = true\n",
			"[projects.'C:\\My # Work']\ntrust = \"x\"\n\n# <3>\n",
			"[notes]\ntext = \"\"\"\n[mcp_servers.syrup]\ncommand = 'quoted'\n\"\"\"\nsince = 2026-01-01\n",
			"[[hooks]]\nrun = [\n  [1], # <4>\n]\n",
			"[mcp_servers.git]\n  command = 'uvx'   # <5>\n",
		},
		[]string{
			"",
			"[mcp_servers.syrup]\ncommand = 'old'\nargs = [\n 'serve',\n]\nkept = 7\n",
			"[mcp_servers.\"syrup\"]\nkept = 7\nenv = { XDG_DATA_HOME = 'old', OWN = 'a#b' }\n",
			"[mcp_servers.syrup]\nkept = 7\n[mcp_servers.syrup.env]\nXDG_DATA_HOME = 'old'\n",
			"[mcp_servers]\nsyrup = { command = 'old', kept = 7, env = {} }\n",
			"[mcp_servers]\nsyrup.kept = 7\n",
		}},
	"goose": {
		gooseConfig,
		"extensions",
		"cmd",
		yaml.Unmarshal,
		[]string{
			"# <1>\nGOOSE_MODEL: qwen   # <2>\n",
			"\nproviders:\n    local:\n        models:\n        - a\n        - b\n\n# <3>\n",
			"prompt: |\n  extensions:\n    syrup: quoted\n",
		},
		[]string{
			"",
			"extensions:\n",
			"extensions: {}\n",
			"extensions: {git: {cmd: uvx}}\n",
			"extensions:   # <4>\n    git:\n        args:\n        - x # <5>\n    # <6>\n",
			"extensions:\n  # <4>\n  syrup:\n    cmd: old\n    args:\n    - serve\n    envs: {}\n    kept: 7\n  # <5>\n\n  git: {}\n",
			"extensions:\n  git: {}\n  syrup:\n    kept: 7\n    envs:\n      XDG_DATA_HOME: old\n  # <4>\n",
		},
	},
}

func TestTOMLAndYAMLEditsKeepCommentsAndOtherValues(t *testing.T) {
	comment := regexp.MustCompile(`<\d>`)
	for id, format := range textFormats {
		t.Run(id, func(t *testing.T) {
			c, client := newComputer(t, "linux"), find(id)
			c.home = settings.Home{Config: c.path("c/syrup"), Data: c.path(`d "1" \ #/syrup`), Cache: c.path("e/syrup")}
			rapid.Check(t, func(random *rapid.T) {
				blocks := append(slices.Clone(format.blocks), rapid.SampledFrom(format.entries).Draw(random, "entry"))
				blocks = rapid.Permutation(blocks).Draw(random, "order")
				original := strings.Join(blocks[:rapid.IntRange(0, len(blocks)).Draw(random, "count")], "")
				if rapid.Bool().Draw(random, "CRLF") {
					original = strings.ReplaceAll(original, "\n", "\r\n")
				}
				path := c.write(format.file, original)
				decode := func() (others string, entry map[string]any) {
					text := c.read(path)
					var root map[string]any
					if err := format.unmarshal([]byte(text), &root); err != nil {
						random.Fatalf("%v in:\n%s", err, text)
					}
					servers, _ := root[format.serversKey].(map[string]any)
					entry, _ = servers["syrup"].(map[string]any)
					delete(servers, "syrup")
					delete(root, format.serversKey)
					return fmt.Sprint(root, servers, comment.FindAllString(text, -1)), entry
				}
				others, oldEntry := decode()

				if _, err := c.registry().Register(client, clients.Options{}); err != nil {
					random.Fatalf("%v:\n%s", err, original)
				}
				kept, entry := decode()
				isEntryRight := entry[format.commandKey] == c.host.Core && reflect.DeepEqual(entry["kept"], oldEntry["kept"])
				if kept != others || !isEntryRight || c.registry().Status(client).State != clients.Registered {
					random.Fatalf("from\n%s\nto\n%s", original, c.read(path))
				}
				if _, err := c.registry().Unregister(client); err != nil {
					random.Fatalf("%v:\n%s", err, c.read(path))
				}
				if kept, entry := decode(); kept != others || entry != nil {
					random.Fatalf("from\n%s\nto\n%s", original, c.read(path))
				}
			})
		})
	}
}

func TestTOMLAndYAMLComeBackByteForByte(t *testing.T) {
	for id, original := range map[string]string{
		"codex": "model = \"x\"  # mine\r\n\r\n[mcp_servers.git]\r\ncommand = 'uvx'",
		"goose": "extensions:\n    git:   {cmd: uvx}  # mine\n\n# end\nGOOSE_MODE: auto\n",
	} {
		c, client := newComputer(t, "linux"), find(id)
		path := c.write(textFormats[id].file, original)
		c.register(client)
		c.unregister(client)
		if c.read(path) != original {
			t.Errorf("%q became %q", original, c.read(path))
		}
		c.write(textFormats[id].file, "# edited since\n"+original)
		c.undo(client)
		c.assertState(client, clients.Registered, "")
	}
}

func TestInvalidTOMLAndYAMLAreLeftUntouched(t *testing.T) {
	for _, row := range [][3]string{
		{"codex", "a = 1\nkey = hunter2\n", "line 2"},
		{"codex", "mcp_servers = 'hunter2'\n", "mcp_servers must hold"},
		{"goose", "a: 1\nkey: [hunter2\n", "line"},
		{"goose", "hunter2\n", "must be a mapping"},
		{"goose", "base: &shared {git: {key: hunter2}}\nextensions: *shared\n", "cannot edit safely"},
	} {
		c := newComputer(t, "linux")
		path := c.write(textFormats[row[0]].file, row[1])
		_, err := c.registry().Register(find(row[0]), clients.Options{})
		if message := fmt.Sprint(
			err,
		); !strings.Contains(message, row[2]) || strings.Contains(message, "hunter2") ||
			c.read(path) != row[1] {
			t.Errorf("%q: %v; the file is %q", row[1], err, c.read(path))
		}
	}
}

func TestBlocksOfClientsWithoutAConfigFile(t *testing.T) {
	c := newComputer(t, "linux")
	for id, expected := range map[string]string{
		"copilot-eclipse": "\"servers\": {\n    \"syrup\": {\n      \"type\": \"stdio\"",
		"open-webui":      "syrup-mcp.exe' serve --home '" + c.home.Dir + "' --http 127.0.0.1:3122\n",
	} {
		client, err := clients.Find(id)
		c.must(err)
		if block, err := c.registry().Block(client, clients.Options{}); !strings.Contains(block, expected) {
			t.Errorf("%s: %v\n%s", id, err, block)
		}
		if _, err := c.registry().Register(client, clients.Options{}); err == nil {
			t.Errorf("%s was registered", id)
		}
	}
}
