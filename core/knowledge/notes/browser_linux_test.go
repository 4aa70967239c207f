package notes_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"syrup/core/knowledge/notes/notestest"
)

const asCore = "NOTES_TEST_AS_CORE"

// runAsCore keeps a browser open until a line comes on stdin, and itself until stdin ends.
func runAsCore(t *testing.T) {
	_, config := start(t, notestest.Options{BrowserOnly: true})
	core := open(t, config)
	check(t, readNew(t.Context(), core))
	fmt.Println("open")
	_, _ = fmt.Scanln()
	core.Close()
	fmt.Println("closed")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// browsersUnder returns the command line and environment of each process whose profile is in directory.
func browsersUnder(directory string) (found []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if line, _ := os.ReadFile(process + "/cmdline"); strings.Contains(string(line), "--user-data-dir="+directory) {
			environment, _ := os.ReadFile(process + "/environ")
			found = append(found, string(line)+string(environment))
		}
	}
	return found
}

func TestNoBrowserOutlivesTheCore(t *testing.T) {
	if os.Getenv(asCore) != "" {
		runAsCore(t)
		return
	}
	needBrowser(t)
	for _, ending := range []string{"closed", "killed"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			// Chromium puts a socket here, whose path must be short.
			directory, err := os.MkdirTemp("", "core") //nolint:usetesting // t.TempDir is too long.
			check(t, err)
			defer os.RemoveAll(directory)
			core := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestNoBrowserOutlivesTheCore$")
			core.Env = append(os.Environ(), asCore+"=1", "TMPDIR="+directory, "PFX_PASSPHRASE="+notestest.Passphrase)
			input, err := core.StdinPipe()
			check(t, err)
			output, err := core.StdoutPipe()
			check(t, err)
			check(t, core.Start())
			lines := bufio.NewScanner(output)
			await := func(expected string) {
				if !lines.Scan() || lines.Text() != expected {
					rest, _ := io.ReadAll(output)
					t.Fatalf("the core said %q, not %q: %s", lines.Text(), expected, rest)
				}
			}

			await("open")
			running := strings.Join(browsersUnder(directory), "\n")
			if !strings.Contains(running, "--remote-debugging-pipe") ||
				strings.Contains(running, "--remote-debugging-port") ||
				strings.Contains(running, notestest.Passphrase) {
				t.Error("the browser has no pipe, has a port, or was given the passphrase")
			}
			if ending == "killed" {
				check(t, core.Process.Kill())
			} else {
				fmt.Fprintln(input)
				await("closed")
			}
			for deadline := time.Now().Add(time.Minute); browsersUnder(directory) != nil; time.Sleep(20 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("%d browser processes are left", len(browsersUnder(directory)))
				}
			}
			check(t, input.Close())
			_ = core.Wait() // A killed core's is an error.
		})
	}
}

func TestMissingBrowserOrDisplayIsNamed(t *testing.T) {
	needBrowser(t)
	_, config := start(t, notestest.Options{Challenge: notestest.SecondFactor})
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	expectError(t, open(t, config).SignIn(t.Context()), "there is no display")
	t.Setenv("PATH", "")
	expectError(t, open(t, config).SignIn(t.Context()), "neither Chrome nor Edge")
}
