package packages

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"syrup/core/clients"
	"syrup/core/version"
	"syrup/test/internal/harness"
)

// launchScript prints the command that a client makes of an unpacked bundle and the settings given as JSON.
const launchScript = `
import { readFileSync } from "node:fs";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
const extensionPath = process.argv[1];
const userConfig = JSON.parse(process.argv[2]);
const manifest = JSON.parse(readFileSync(extensionPath + "/manifest.json"));
console.log(JSON.stringify(await getMcpConfigForManifest({ manifest, extensionPath, systemDirs: {}, userConfig, pathSeparator: "/" })));
`

func TestBundleIsValidAndServesCalls(t *testing.T) {
	u := newUser(t)
	node := func(args ...string) []byte {
		t.Helper()
		output, err := harness.Node(t, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("node %v: %v\n%s", args, err, output)
		}
		return output
	}
	const mcpb = "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js"
	node(mcpb, "--version")
	harness.Need(t, "zip")

	dist, unpacked := t.TempDir(), filepath.Join(t.TempDir(), "Claude Extensions")
	build := exec.Command(harness.Need(t, "bash"), filepath.Join(harness.Root(), "packaging", "dist.sh"), "mcpb")
	build.Env = append(os.Environ(), "DIST="+dist, "MCPB_TARGETS="+runtime.GOOS+"-"+runtime.GOARCH)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	node(mcpb, "unpack", filepath.Join(dist, "syrup-"+version.Number+".mcpb"), unpacked)
	node(mcpb, "validate", filepath.Join(unpacked, "manifest.json"))

	configure := func(userConfig string) (entry clients.Entry) {
		u.must(json.Unmarshal(node("--input-type=module", "--eval", launchScript, unpacked, userConfig), &entry))
		return entry
	}
	for _, userConfig := range []string{`{"demo": true}`, `{"demo": true, "max_tokens": ""}`} {
		entry := configure(userConfig)
		if strings.Contains(fmt.Sprint(entry), "${") {
			t.Errorf("a setting that was left empty is not filled in: %v", entry)
		}
		u.askThrough(entry)
	}
	for password, expected := range map[string]string{
		`p&ss'w"0\rd`: `p&ss'w"0\rd`, "pa$$word": "", "a$&b": "", "a$'b": "", "a$`b": "", "end$": "",
	} {
		if sent := findSentPassword(t, configure, password); sent != expected {
			t.Errorf("the password %q arrived as %q, expected %q", password, sent, expected)
		}
	}

	notices, err := os.ReadFile(filepath.Join(unpacked, "THIRD-PARTY-NOTICES.txt"))
	u.must(err)
	for _, module := range []string{"fyne.io/fyne/v2@", "github.com/mark3labs/mcp-go@", "github.com/danieljoos/wincred@"} {
		if !strings.Contains(string(notices), module) {
			t.Errorf("the notices lack %s", module)
		}
	}
}

// findSentPassword returns the password that SAP receives from the bundle, or "" if the core refuses to send one.
func findSentPassword(t *testing.T, configure func(userConfig string) clients.Entry, password string) string {
	received := make(chan string, 8)
	sap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		received <- given
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer sap.Close()
	core := harness.New(t)
	for name, value := range configure(fmt.Sprintf(`{"host": %q, "user": "JDOE", "password": %q}`, sap.URL, password)).Env {
		core.Env = append(core.Env, name+"="+value)
	}
	output := core.Run("call", "get-sales-orders")
	if len(received) > 0 {
		return <-received
	}
	if !strings.Contains(output.Stderr, "contains $") {
		t.Errorf("the password %q was not sent, and the error is: %s", password, output.Stderr)
	}
	return ""
}
