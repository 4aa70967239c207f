package files

import (
	"fmt"
	"os"
	"path/filepath"
)

func getTemporaryDirectory() string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("syrup-user-%d", max(os.Getuid(), 0)))
}

// FindTemporaryPath returns the path of name in the user's private temporary directory, if that directory exists.
// Its name is predictable, so that all of the user's processes find it; one that another user made is not used.
func FindTemporaryPath(name string) (path string, found bool) {
	directory := getTemporaryDirectory()
	info, err := os.Lstat(directory)
	return filepath.Join(directory, name), err == nil && info.IsDir() && isPrivate(info)
}

// CreateTemporaryPath is FindTemporaryPath after creating the directory.
func CreateTemporaryPath(name string) (string, error) {
	_ = os.Mkdir(getTemporaryDirectory(), 0o700) // FindTemporaryPath checks the result.
	path, found := FindTemporaryPath(name)
	if !found {
		return "", &WriteError{path, os.ErrPermission}
	}
	return path, nil
}
