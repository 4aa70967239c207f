//go:build !windows

package export

import "os"

// createSpool returns an unlinked file in directory.
func createSpool(directory string) (*os.File, error) {
	file, err := os.CreateTemp(directory, ".syrup-export-*")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// isSharingViolation is false: only Windows prevents replacing a file that is open.
func isSharingViolation(error) bool { return false }
