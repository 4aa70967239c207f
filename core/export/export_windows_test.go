package export_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"syrup/core/export"
)

func TestLockedFileGivesAdviceToCloseIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.xlsx")
	requireNoError(t, os.WriteFile(path, []byte("old"), 0o600))
	writer, err := export.Create(path, textColumns)
	requireNoError(t, err)

	// Excel opens a workbook for writing, and lets others only read it.
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.GENERIC_READ|windows.GENERIC_WRITE,
		windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	requireNoError(t, err)
	defer windows.Close(handle)

	for _, err := range []error{export.CheckPath(path), writer.Commit(export.Details{})} {
		if err == nil || !strings.Contains(err.Error(), "Close the file") {
			t.Errorf("got %v; expected the advice to close the file", err)
		}
	}
	assertFileCount(t, filepath.Dir(path), 1)
}
