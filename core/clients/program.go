package clients

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

var errNoCore = errors.New("syrup-mcp is neither beside this program nor on the PATH. Install Syrup again.")

// FindCore returns the path of syrup-mcp: this program, the one beside it, or the one on the PATH.
func FindCore() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	name := "syrup-mcp"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	onPath := lookPath(name)
	core := filepath.Join(filepath.Dir(self), name)
	if strings.HasPrefix(strings.ToLower(filepath.Base(self)), "syrup-mcp") {
		core = self
	} else if !exists(core) {
		if onPath == "" {
			return "", errNoCore
		}
		return onPath, nil
	}
	// Package managers keep each version in its own directory, behind a link that survives an upgrade.
	for _, link := range []string{onPath, lookPath(filepath.Join(filepath.Dir(os.Args[0]), name))} {
		if sameFile(link, core) {
			return link, nil
		}
	}
	return core, nil
}

// lookPath returns the absolute path of a program without resolving links, or "".
func lookPath(program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		return ""
	}
	path, _ = filepath.Abs(path)
	return path
}

// fleeting lists the places from which a program soon vanishes.
var fleeting = []struct{ pattern, problem string }{
	{`/go-build\d+/b\d+/|/[0-9a-f]{64}-d/`, "This program was built by `go run` and will be deleted. " +
		"Run `make install` or `make build`, and start it from there."},
	{`/AppTranslocation/`, "macOS is running Syrup from a temporary copy. " +
		"Move Syrup to the Applications folder, open it there, and try again."},
	{`(?i)/Temp/([^/]+\.zip[^/]*|7zO[^/]+|Rar\$[^/]+)/`, "Syrup is running from inside its zip file. " +
		"Extract the files, start Syrup from there, and try again."},
}

// CheckLasting refuses a program's path that will be gone tomorrow.
func CheckLasting(program string) error {
	for _, place := range fleeting {
		if regexp.MustCompile(place.pattern).MatchString(strings.ReplaceAll(program, `\`, "/")) {
			return errors.New(place.problem)
		}
	}
	return nil
}

func (h Host) lastingCore() (string, error) {
	if h.Core == "" {
		return "", errNoCore
	}
	return h.Core, CheckLasting(h.Core)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
