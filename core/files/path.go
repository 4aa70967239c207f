package files

import (
	"os"
	"path/filepath"
	"strings"
)

// AbsolutePath makes a typed path fit for cores, which clients start in any directory and with no shell:
// it resolves ~, and drops the quotes that "Copy as path" and dropping a file on a terminal add.
func AbsolutePath(typed string) string { return ResolvePath("", typed) }

// ResolvePath is AbsolutePath with relative paths starting in baseDirectory.
func ResolvePath(baseDirectory, typed string) string {
	path := strings.TrimSpace(typed)
	if last := len(path) - 1; last > 0 && path[0] == path[last] && (path[0] == '"' || path[0] == '\'') {
		path = path[1:last]
	}
	if path == "" {
		return ""
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path), "~/") {
		path = filepath.Join(home, path[1:])
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(baseDirectory, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
