package platform

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// FindSaveDirectory returns the first directory that exists of preferred, downloads, documents and home.
func FindSaveDirectory(preferred string) string {
	for _, path := range []string{preferred, xdg.UserDirs.Download, xdg.UserDirs.Documents} {
		if isDirectory(path) {
			return path
		}
	}
	return xdg.Home
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// TargetState says whether a file can be saved at a path.
type TargetState int

// The states of a path.
const (
	TargetFree TargetState = iota
	TargetExists
	// TargetInUse is a file that another program holds open, or that is read-only.
	TargetInUse
	TargetDirectoryMissing
)

// CheckTarget inspects path without changing it.
func CheckTarget(path string) TargetState {
	directory, name := filepath.Split(path)
	if !filepath.IsAbs(path) || !isDirectory(directory) {
		return TargetDirectoryMissing
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return TargetFree
	} else if err != nil {
		return TargetInUse
	}
	_ = file.Close()
	// Outside Windows, only an owner file shows that Excel or LibreOffice has a workbook open.
	for _, ownerFile := range []string{"~$" + name, ".~lock." + name + "#"} {
		if _, err := os.Stat(filepath.Join(directory, ownerFile)); err == nil {
			return TargetInUse
		}
	}
	return TargetExists
}
