package export

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createSpool returns a file in directory that Windows deletes when its handle is closed.
func createSpool(directory string) (*os.File, error) {
	path := filepath.Join(directory, "~syrup-export-"+rand.Text()+".tmp")
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// isSharingViolation reports whether err means that another program has the file open.
func isSharingViolation(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
