//go:build unix

package platform

import (
	"errors"
	"os"
	"testing"

	"github.com/adrg/xdg"
)

func TestAutostartFollowsAMovedProgram(t *testing.T) {
	t.Cleanup(xdg.Reload)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	xdg.Reload()
	moved := []string{"/opt/Syrup 2/syrup", "--hidden"}
	for name, test := range map[string]struct{ stored, expected []string }{
		"no entry":        {nil, nil},
		"another program": {[]string{"/usr/bin/syrup", "--hidden"}, moved},
		"another home": {[]string{"/usr/bin/syrup", "--hidden", "--home", "/x"},
			[]string{"/usr/bin/syrup", "--hidden", "--home", "/x"}},
	} {
		if err := errors.Join(StartAtLogin(test.stored), RepairAutostart(moved)); err != nil {
			t.Fatal(err)
		}
		path, describe := getLoginItem()
		entry, _ := os.ReadFile(path)
		if StartsAtLogin() != (test.expected != nil) || test.expected != nil &&
			string(entry) != describe(test.expected) {
			t.Errorf("%s: the entry is %q", name, entry)
		}
	}
}
