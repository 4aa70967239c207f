//go:build linux && amd64

// Package windows runs the Windows build of the core, and its installer, under Wine.
package windows

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/demo"
	"syrup/test/internal/harness"
)

const (
	// winePath and wineServerPath are Debian's.
	winePath       = "/usr/lib/wine/wine64"
	wineServerPath = "/usr/lib/wine/wineserver"
	compiler       = "x86_64-w64-mingw32-gcc"
	windowsUser    = "jdoe"

	// processPrngSource supplies the one function that Go's runtime needs and Wine 8.0 lacks.
	processPrngSource = `#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, size); }
`
)

var demoGateway = sync.OnceValue(func() *demo.Gateway {
	return demo.NewGateway(demo.Options{}, demo.Services(time.Now())...)
})

// computer is a Wine prefix: one Windows installation with one user.
type computer struct {
	*testing.T
	prefix string
	env    []string
	// core is the Unix path of syrup-mcp.exe.
	core string
}

// startComputer creates a prefix and builds the core, or skips the test.
func startComputer(t *testing.T) computer {
	for _, program := range []string{winePath, compiler, "makensis"} {
		harness.Need(t, program)
	}
	c := computer{T: t, prefix: t.TempDir(), core: filepath.Join(harness.Root(), "bin", "test", "syrup-mcp.exe")}
	c.env = []string{
		"HOME=" + t.TempDir(), "USER=" + windowsUser, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8",
		"WINEPREFIX=" + c.prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=;winemenubuilder.exe=d",
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", c.core, "./cmd/syrup-mcp")
	build.Dir, build.Env = harness.Root(), append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	c.runTool(build)

	// Wine's services keep the pipes of whoever starts them, so they start first, with none.
	c.must(c.newHostCommand(wineServerPath, "-p").Run())
	t.Cleanup(func() {
		// Both act on the server of this prefix alone.
		_ = c.newHostCommand(wineServerPath, "-k").Run()
		_ = c.newHostCommand(wineServerPath, "-w").Run()
	})
	c.must(c.newCommand("wineboot", "-i").Run())
	library := exec.Command(compiler, "-shared", "-x", "c", "-", "-ladvapi32",
		"-o", c.getPath("windows/system32/bcryptprimitives.dll"))
	library.Stdin = strings.NewReader(processPrngSource)
	c.runTool(library)
	c.setRegistryValue(`HKCU\Software\Wine`, "Version", "REG_SZ", "win10")
	// Without this value Wine would look for a proxy by WPAD.
	c.setProxy(directFlag, "", "", "")
	return c
}

func (c computer) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c computer) runTool(command *exec.Cmd) {
	c.Helper()
	if output, err := command.CombinedOutput(); err != nil {
		c.Fatalf("%s: %v\n%s", command, err, output)
	}
}

func (c computer) newHostCommand(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = c.env
	return command
}

func (c computer) newCommand(program string, args ...string) *exec.Cmd {
	return c.newHostCommand(winePath, append([]string{program}, args...)...)
}

// run returns what a Windows program printed, and its exit code.
func (c computer) run(stdin, program string, args ...string) (output string, code int) {
	c.Helper()
	var printed bytes.Buffer
	command := c.newCommand(program, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &printed, &printed
	// A process that the program leaves behind, such as the uninstaller's copy, inherits the pipes.
	command.WaitDelay = time.Second
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) && !errors.Is(err, exec.ErrWaitDelay) {
		c.Fatal(err)
	}
	return printed.String(), command.ProcessState.ExitCode()
}

func (c computer) mustRun(stdin, program string, args ...string) string {
	c.Helper()
	output, code := c.run(stdin, program, args...)
	if code != 0 {
		c.Fatalf("%s %q: exit code %d\n%s", filepath.Base(program), args, code, output)
	}
	return output
}

// runCore runs a command of the core that must succeed, in a home of the test's own.
func (c computer) runCore(stdin string, args ...string) string {
	c.Helper()
	return c.mustRun(stdin, c.core, c.addHome(args...)...)
}

func (c computer) addHome(args ...string) []string {
	return slices.Concat([]string{"--home", `C:\Zoë's state\` + filepath.Base(c.Name())}, args)
}

func (c computer) setRegistryValue(key, name, kind, value string) {
	c.Helper()
	c.mustRun("", "reg", "add", key, "/v", name, "/t", kind, "/d", value, "/f")
}

// getPath returns the Unix path of a file on drive C.
func (c computer) getPath(path string) string { return filepath.Join(c.prefix, "drive_c", path) }

// getProfilePath returns the Unix path of a file in the user's profile.
func (c computer) getProfilePath(path string) string {
	return c.getPath(filepath.Join("users", windowsUser, path))
}

func (c computer) writeFile(path, text string) {
	c.Helper()
	c.must(os.MkdirAll(filepath.Dir(path), 0o755))
	c.must(os.WriteFile(path, []byte(text), 0o644))
}

func (c computer) readFile(path string) string {
	c.Helper()
	data, err := os.ReadFile(path)
	c.must(err)
	return string(data)
}

func (c computer) assertContains(text string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (c computer) assertExists(path string, expected bool) {
	c.Helper()
	if _, err := os.Stat(path); (err == nil) != expected {
		c.Errorf("%s exists: %t, expected %t", path, err == nil, expected)
	}
}

func (c computer) startServer(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	c.Cleanup(server.Close)
	return server.URL
}

// TestUnderWine shares one prefix between its subtests, since creating one takes about 20 seconds.
func TestUnderWine(t *testing.T) {
	shared := startComputer(t)
	for _, subtest := range []struct {
		name string
		run  func(computer)
	}{
		{"commands and stdio", testCommandsAndStdio},
		{"Credential Manager and lock guard", testCredentialManagerAndLockGuard},
		{"proxy and PAC", testProxyAndPACScript},
		{"Kerberos", testKerberos},
		{"SAP Logon", testSAPLogon},
		{"state directory", testStateDirectory},
		{"installer", testInstaller},
	} {
		t.Run(subtest.name, func(t *testing.T) {
			c := shared
			c.T = t
			subtest.run(c)
		})
	}
}

// The flags of DefaultConnectionSettings.
const (
	directFlag = 1
	proxyFlag  = 2
	scriptFlag = 4
)

// setProxy writes the value that Windows' proxy settings page does.
func (c computer) setProxy(flags uint32, proxy, exceptions, scriptURL string) {
	const version = 0x46
	var value []byte
	for _, number := range []uint32{version, 0, flags} {
		value = binary.LittleEndian.AppendUint32(value, number)
	}
	for _, text := range []string{proxy, exceptions, scriptURL} {
		value = append(binary.LittleEndian.AppendUint32(value, uint32(len(text))), text...)
	}
	c.setRegistryValue(`HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings\Connections`,
		"DefaultConnectionSettings", "REG_BINARY", fmt.Sprintf("%x", value))
}
