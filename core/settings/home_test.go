package settings

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAppAndPackagedClientSelectOneWindowsDirectory(t *testing.T) {
	const private = "Local/Packages/Claude_x/LocalCache/Local/syrup/activity.db"
	for name, c := range map[string]struct {
		// appView and packageView are the files that each process sees.
		appView, packageView []string
		expected             string
	}{
		"new computer":        {nil, nil, ".syrup"},
		"0.1.0's app":         {[]string{"Local/syrup/settings.json"}, []string{"Local/syrup/settings.json"}, ""},
		"0.1.0, no settings":  {[]string{"Local/syrup/activity.db"}, []string{"Local/syrup/activity.db"}, ""},
		"0.1.0's bundle only": {[]string{private}, []string{private, "Local/syrup/activity.db"}, ".syrup"},
		"0.1.0's bundle, then its app": {
			[]string{private, "Local/syrup/settings.json"}, []string{private, "Local/syrup/settings.json"}, "",
		},
		"already in use": {[]string{".syrup/settings.json"}, []string{".syrup/settings.json", "Local/syrup/x"}, ".syrup"},
	} {
		for _, view := range [][]string{c.appView, c.packageView} {
			profile := t.TempDir()
			for _, file := range view {
				if err := os.MkdirAll(filepath.Join(profile, file), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			expected := c.expected
			if expected != "" {
				expected = filepath.Join(profile, expected)
			}
			if selected := selectWindowsDirectory(profile, filepath.Join(profile, "Local")); selected != expected {
				t.Errorf("%s, with %q: %q, expected %q", name, view, selected, expected)
			}
		}
	}
}
