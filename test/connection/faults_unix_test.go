//go:build unix

package connection

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"syrup/core/clients"
	"syrup/core/report"
	"syrup/test/internal/harness"
)

const otherServer = `{"mcpServers": {"other": {"command": "kept"}}}`

// workstation is a user with a real keychain, the working system "dev", and an LM Studio that has another server.
type workstation struct {
	*harness.Core
	t        *testing.T
	sap      *account
	lmStudio string
}

func newWorkstation(t *testing.T) workstation {
	d := workstation{
		Core: harness.New(t, harness.BusVariable+"="+harness.Keychain(t)),
		t:    t,
		sap:  newAccount(t, demoGateway().ServeHTTP),
	}
	d.lmStudio = filepath.Join(filepath.Dir(d.Home), ".lmstudio", "mcp.json")
	must(t, os.Mkdir(filepath.Dir(d.lmStudio), 0o700))
	must(t, os.WriteFile(d.lmStudio, []byte(otherServer), 0o600))
	d.add("dev", password)
	return d
}

func (d workstation) adding(name string, flags ...string) []string {
	return append([]string{"system", "add", name, "--host", d.sap.url, "--user", user}, flags...)
}

func (d workstation) add(name, secret string, flags ...string) {
	if output := d.RunWithInput(secret, d.adding(name, flags...)...); output.Code != 0 {
		d.t.Errorf("adding %s: %s", name, output.Stderr)
	}
}

func (d workstation) systems() []report.SystemStatus {
	return decode[[]report.SystemStatus](d.t, d.MustRun("system", "list", "--format", "json"))
}

// files returns the content of each file of the user's that is not empty.
func (d workstation) files() map[string]string {
	files := map[string]string{}
	must(d.t, filepath.WalkDir(filepath.Dir(d.Home), func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); len(content) > 0 {
			files[path] = string(content)
		}
		return err
	}))
	return files
}

func TestFullDiskChangesNothing(t *testing.T) {
	d := newWorkstation(t)
	d.MustRun("register", "cursor", "--write")
	authority := issueCertificate(t, nil, "SAP")
	passport := func(passphrase string) string {
		return writeFile(
			t,
			"passport.pfx",
			pfx(t, pkcs12.Modern, issueCertificate(t, authority, user), authority, passphrase),
		)
	}
	d.RunWithInput(password, "notes", "setup", passport(password))
	before := d.files()
	for _, args := range [][]string{
		d.adding("dev"), d.adding("qas", "--client", "200"), {"system", "remove", "dev"}, {"system", "use", "demo"}, {"pause"},
		{"notes", "setup"}, {"notes", "setup", passport("another password")},
		{"register", "lmstudio", "--write"}, {"register", "vscode", "--write"}, {"unregister", "cursor"},
	} {
		// With files limited to no bytes, each write fails as on a full disk.
		command := d.Command(args...)
		command.Path, command.Args = harness.Need(
			t,
			"sh",
		), append(
			[]string{"sh", "-c", `ulimit -f 0 && exec "$@"`, "sh"},
			command.Args...)
		command.Stdin = strings.NewReader("another password")
		output, err := command.CombinedOutput()
		if assertContains(
			t,
			string(output),
			"cannot be saved",
			"free disk space",
		); err == nil ||
			!maps.Equal(d.files(), before) {
			t.Fatalf("%q: %v; the files became %q", args, err, d.files())
		}
	}
	d.MustRun("call", "get-business-partners")
	assertContains(t, d.MustRun("notes", "status"), "Passport: CN="+user)
}

func TestKillDuringASaveLosesNothing(t *testing.T) {
	const rounds = 25
	d := newWorkstation(t)
	started := time.Now()
	d.add("changing", "first", "--client", "200")
	oneSave := time.Since(started)
	for round := range rounds {
		// The larger password goes to a sealed file, so the secret moves to and from the keychain.
		secret := strings.Repeat(fmt.Sprint("password ", round), 1+round%2*300)
		command := d.Command(d.adding("changing", "--language", fmt.Sprint(round))...)
		command.Stdin = strings.NewReader(secret)
		must(t, command.Start())
		time.Sleep(oneSave * time.Duration(round) / rounds)
		must(t, command.Process.Kill())
		_ = command.Wait()
		if listed := d.systems(); len(listed) != 3 || listed[0].Problem+listed[1].Problem != "" {
			t.Fatalf("after round %d: %+v", round, listed)
		}
		// Whichever password it has, old or new, is sent and refused; a lost one would be reported.
		assertContains(t, d.Run("call", "get-business-partners", "--system", "changing").Stderr, "SAP refused the logon.")
	}
	d.add("changing", password)
	d.MustRun("call", "get-business-partners", "--system", "changing")
	d.MustRun("call", "get-business-partners", "--system", "dev")
}

func TestEightProcessesSaveAtOnce(t *testing.T) {
	d := newWorkstation(t)
	// Sealing it makes each process expected the one key that none has yet.
	large := strings.Repeat(password, 200)
	var group sync.WaitGroup
	for i, client := range clients.All {
		group.Go(func() {
			d.add(client.ID, large, "--client", fmt.Sprint(i))
			if output := d.Run("register", client.ID, "--write", "--system", client.ID); output.Code != 0 {
				t.Error(output.Stderr)
			}
		})
	}
	group.Wait()
	d.sap.password.Store(large)
	for _, status := range decode[[]clients.Status](t, d.MustRun("clients", "--format", "json")) {
		if status.State != clients.Registered || !status.CanUndo {
			t.Errorf("%+v", status)
		}
		d.MustRun("call", "get-business-partners", "--system", status.Options.System)
	}
	assertContains(t, d.files()[d.lmStudio], `"other": {"command": "kept"}`)
}

func TestAnyOneDamagedFileLosesNoSystemOrSecret(t *testing.T) {
	d := newWorkstation(t)
	d.MustRun("register", "--write")
	whole := d.files()
	for path, content := range whole {
		if !strings.HasPrefix(path, d.Home) {
			continue
		}
		for _, damaged := range []string{content[:len(content)/2], strings.Repeat("\x00", len(content))} {
			must(t, os.WriteFile(path, []byte(damaged), 0o600))
			if filepath.Base(path) == "settings.json" {
				assertContains(t, d.Run("call", "get-business-partners").Stderr, "is damaged", "system restore")
				assertContains(t, d.MustRun("system", "restore"), "*  dev")
			}
			d.MustRun("call", "get-business-partners")
			assertContains(t, d.MustRun("clients"), "registered")
		}
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
}
