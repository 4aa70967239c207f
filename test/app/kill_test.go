package app_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsnotify/fsnotify"

	"syrup/core/settings"
	"syrup/test/internal/harness"
)

// A copy of the test binary in which these are set plays the app that is killed.
const (
	victimHome = "SYRUP_TEST_VICTIM_HOME"
	victimCore = "SYRUP_TEST_VICTIM_CORE"
	victimSAP  = "SYRUP_TEST_VICTIM_SAP"
)

// save is one kind of write by the app.
type save struct {
	name, file string
	prepare    func(u *user)
	act        func(u *user)
	// isNew holds for the file as act leaves it.
	isNew func(content string) bool
	// works checks whatever else must survive.
	works func(u *user)
}

func has(text string) func(string) bool {
	return func(content string) bool { return strings.Contains(content, text) }
}

var saves = []save{
	{
		name: "settings", file: "syrup/settings.json",
		act: func(u *user) {
			u.findTrayItem("Pause access").Action()
			u.waitForText("Access is paused.")
		},
		isNew: has(`"paused": true`),
	},
	{
		name: "system", file: "syrup/settings.json",
		prepare: func(u *user) {
			former, next := newSAP(u.t), newSAP(u.t)
			former.Start()
			next.Start()
			u.t.Setenv(victimSAP, next.URL)
			if added := u.withKeychain().core.RunWithInput(sapPassword+"\n", "system", "add",
				"Quality", "--host", former.URL, "--user", sapUser); added.Code != 0 {
				u.t.Fatal(added.Stderr)
			}
		},
		act: func(u *user) {
			u.tapButton("Systems")
			u.tapButton("Edit")
			u.fillEntries("Name", "Production", "Address", os.Getenv(victimSAP), "Password", sapPassword)
			u.tapButton("Save and test")
			u.waitForText("System: Production")
		},
		isNew: has(`"current": "Production"`),
		// Whichever system is saved still has its password.
		works: func(u *user) { u.core.MustRun("call", "get-sales-orders") },
	},
	{
		name: "client", file: lmStudioConfig,
		prepare: func(u *user) {
			u.writeFile(lmStudioConfig, `{"mcpServers": {}, "history": "`+strings.Repeat("x", 1<<20)+`the end"}`)
		},
		act: func(u *user) {
			u.tapButton("Clients")
			u.tapButton("Register with LM Studio")
			u.waitForText("Registered.")
		},
		isNew: func(content string) bool { return has("syrup-mcp")(content) && has(`the end"`)(content) },
	},
	{
		name: "export", file: "exports/calls.csv",
		prepare: func(u *user) {
			addCalls(u.t, u.core.Home, 500)
			u.writeFile("exports/calls.csv", "an earlier export")
		},
		act: func(u *user) {
			u.open("Activity").waitForText("500 calls")
			u.tapButton("Export…")
			u.fillEntries("Name", "calls", "Folder", filepath.Join(u.directory, "exports"))
			u.tapButton("Save")
			u.tapButton("Replace")
			u.waitForText("Saved as")
		},
		isNew: func(content string) bool { return strings.Count(content, "customer-") == 500 },
	},
}

// The app is killed at the first change that it makes to a file or its temporary copy, then at the second, the fourth,
// and so on until it gets through.
func TestAKillDuringASaveLeavesTheOldFileOrTheNew(t *testing.T) {
	for _, save := range saves {
		t.Run(save.name, func(t *testing.T) {
			if home := os.Getenv(victimHome); home != "" {
				save.act(newUserIn(t, home, os.Getenv(victimCore)).launch())
				return
			}
			pattern := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
			for changes, killed := 1, true; killed; changes *= 2 {
				killed = false
				t.Run(fmt.Sprint("change ", changes), func(t *testing.T) {
					killed = save.interrupt(t, pattern, changes)
				})
			}
		})
	}
}

func (s save) interrupt(t *testing.T, pattern string, changes int) (killed bool) {
	u := newReturningUser(t)
	if s.prepare != nil {
		s.prepare(u)
	}
	old := u.readFile(s.file)
	watcher, err := fsnotify.NewWatcher()
	must(t, err)
	defer watcher.Close()
	must(t, watcher.Add(filepath.Join(u.directory, filepath.Dir(s.file))))

	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run", pattern)
	victim.Env = append(os.Environ(), victimHome+"="+u.core.Home, victimCore+"="+harness.Binary(t))
	var output strings.Builder
	victim.Stdout = &output
	must(t, victim.Start())
	go func() {
		for event := range watcher.Events {
			if name := filepath.Base(event.Name); strings.Contains(name, filepath.Base(s.file)) &&
				!strings.HasSuffix(name, ".lock") {
				if changes--; changes == 0 {
					_ = victim.Process.Kill()
				}
			}
		}
	}()
	err = victim.Wait()
	killed = !victim.ProcessState.Exited()
	if !killed && err != nil {
		t.Fatal(output.String())
	}
	if now := u.readFile(s.file); !s.isNew(now) && (now != old || !killed) {
		t.Fatalf("%s has %d bytes, and is neither the old file nor the new", s.file, len(now))
	}
	if s.works != nil {
		s.works(u)
	}
	// No lock or leftover holds up the next app.
	u.launch().findTrayItem("System", settings.DemoName).Action()
	u.waitForText("System: demo")
	u.waitForNoText("Starting")
	return killed
}
