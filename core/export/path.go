package export

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/adrg/xdg"
)

const (
	formatCSV  = "csv"
	formatXLSX = "xlsx"
	// maxTitleRunes keeps a name of four-byte characters below the 255 bytes that file systems allow.
	maxTitleRunes = 48
)

// getFormat returns the extension of path, in lower case and without the dot.
func getFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

// CheckPath reports why no export can be saved at path, so that a caller can fail before it reads any row.
func CheckPath(path string) error {
	if format := getFormat(path); format != formatCSV && format != formatXLSX {
		return fmt.Errorf("%q must end in .csv or .xlsx.", path)
	}
	directory := filepath.Dir(path)
	info, err := os.Stat(directory)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return fmt.Errorf("The directory %s does not exist. Create it, or choose another path.", directory)
	}
	if err := cmp.Or(err, checkReplaceable(path)); err != nil {
		return newWriteError(path, err)
	}
	return nil
}

// checkReplaceable fails if path exists and is not a regular file, is read-only, or is locked by another program.
func checkReplaceable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// issuedPaths holds the results of NewDownloadPath, whose files exist only after Commit.
var issuedPaths sync.Map

// NewDownloadPath returns an unused path in the user's download directory, which it creates if necessary.
// The name consists of the letters and digits of title, which is untrusted, and the time. format is csv or xlsx.
func NewDownloadPath(title, format string) (string, error) {
	extension := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(format), "."))
	if extension != formatCSV && extension != formatXLSX {
		return "", fmt.Errorf("format: %q is not supported; expected xlsx or csv.", format)
	}
	directory := xdg.UserDirs.Download
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return "", newWriteError(directory, err)
	}
	// The time also keeps the name from being a Windows device name, such as CON.
	stem := filepath.Join(directory, sanitizeTitle(title)+time.Now().Format("-2006-01-02-150405"))
	path := stem + "." + extension
	for number := 2; ; number++ {
		_, err := os.Lstat(path)
		isUnused := errors.Is(err, fs.ErrNotExist)
		if err != nil && !isUnused {
			return "", newWriteError(path, err)
		}
		if _, isIssued := issuedPaths.LoadOrStore(path, nil); isUnused && !isIssued {
			return path, nil
		}
		path = fmt.Sprintf("%s-%d.%s", stem, number, extension)
	}
}

func sanitizeTitle(title string) string {
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, "-"))
	return cmp.Or(strings.TrimSuffix(string(name[:min(len(name), maxTitleRunes)]), "-"), "export")
}
