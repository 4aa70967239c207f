// Package harness runs the real syrup-mcp for tests, as MCP clients and users run it.
package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root returns the top directory of the checkout.
func Root() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Shared returns the path of a file of other people's data, which lies beside the checkout, or skips the test.
func Shared(t testing.TB, path ...string) string {
	t.Helper()
	file := filepath.Join(Root(), "..", "shared", "data", filepath.Join(path...))
	if _, err := os.Stat(file); err != nil {
		t.Skipf("needs the test data %s", file)
	}
	return file
}

// Need returns the path of a program, or skips the test.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("needs %s", program)
	}
	return path
}

// Node returns a command that runs Node in test/node, or skips the test if Node or its packages are absent.
func Node(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), Need(t, "node"), args...)
	command.Dir = filepath.Join(Root(), "test", "node")
	if _, err := os.Stat(filepath.Join(command.Dir, "node_modules")); err != nil {
		t.Skip("needs `npm ci --prefix test/node`")
	}
	return command
}

// The build goes to a lasting directory, where Go links it again only after a change.
var build = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), "bin", "test")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	// Packages are tested side by side, and none may replace the program while another starts it.
	lock := flock.New(filepath.Join(dir, "build.lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	command := exec.Command("go", "build", "-buildvcs=false", "-o", dir+string(filepath.Separator), "./cmd/syrup-mcp")
	command.Dir, command.Env = Root(), append(originalEnvironment, "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building syrup-mcp: %w\n%s", err, output)
	}
	if runtime.GOOS == "windows" {
		return filepath.Join(dir, "syrup-mcp.exe"), nil
	}
	return filepath.Join(dir, "syrup-mcp"), nil
})

// originalEnvironment keeps Go's caches in reach after a test has changed HOME.
var originalEnvironment = os.Environ()

// Binary returns the path of syrup-mcp, which is built once per test run.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Stripped returns the few variables that MCP clients pass to a server, with userHome as the user's directory.
// Its D-Bus address leads nowhere, so that no test reaches the real keychain; a later entry replaces it.
func Stripped(userHome string) []string {
	env := []string{
		"HOME=" + userHome,
		"USERPROFILE=" + userHome,
		"APPDATA=" + filepath.Join(
			userHome,
			"AppData",
			"Roaming",
		),
		"LOCALAPPDATA=" + filepath.Join(userHome, "AppData", "Local"),
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(userHome, "no-bus"),
	}
	for _, name := range []string{"LOGNAME", "PATH", "SHELL", "TERM", "USER", "SYSTEMROOT", "TEMP"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Core is an installation of syrup-mcp with a user directory and a home of its own.
type Core struct {
	t testing.TB
	// Home is its SYRUP_HOME.
	Home string
	// Env is the whole environment of its processes.
	Env []string
}

// New returns a Core with the stripped environment and the further NAME=value entries.
func New(t testing.TB, env ...string) *Core {
	userHome := t.TempDir()
	home := filepath.Join(userHome, "syrup")
	return &Core{t: t, Home: home, Env: append(append(Stripped(userHome), "SYRUP_HOME="+home), env...)}
}

// Command returns a process that has not started, and that ends with the test at the latest.
func (c *Core) Command(args ...string) *exec.Cmd {
	c.t.Helper()
	command := exec.Command(Binary(c.t), args...)
	command.Env = c.Env
	c.t.Cleanup(func() {
		if command.Process != nil {
			_ = command.Process.Kill()
		}
	})
	return command
}

// Output is what a finished command left.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// Run runs one command to its end, with no input.
func (c *Core) Run(args ...string) Output {
	c.t.Helper()
	return c.RunWithInput("", args...)
}

// RunWithInput runs one command to its end.
func (c *Core) RunWithInput(stdin string, args ...string) Output {
	c.t.Helper()
	var stdout, stderr bytes.Buffer
	command := c.Command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		c.t.Fatal(err)
	}
	return Output{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// MustRun returns the stdout of a command, and fails the test if the command fails.
func (c *Core) MustRun(args ...string) string {
	c.t.Helper()
	output := c.Run(args...)
	if output.Code != 0 {
		c.t.Fatalf("syrup-mcp %s: exit %d\n%s", strings.Join(args, " "), output.Code, output.Stderr)
	}
	return output.Stdout
}
