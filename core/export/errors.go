package export

import (
	"errors"
	"fmt"
	"io/fs"
)

// WriteError reports that the file at Path was not written. A file that existed there is unchanged.
type WriteError struct {
	Path string
	Err  error
}

// newWriteError removes the operation and the spool file's name from err.
func newWriteError(path string, err error) *WriteError {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return &WriteError{Path: path, Err: err}
}

func (e *WriteError) Error() string {
	if isSharingViolation(e.Err) {
		return fmt.Sprintf("%s is open in another program, such as Excel. Close the file, or choose another name.", e.Path)
	}
	if _, ok := errors.AsType[*workbookLimitError](e.Err); ok {
		return fmt.Sprintf("%s cannot be written: %v. Export to .csv.", e.Path, e.Err)
	}
	return fmt.Sprintf("%s cannot be written (%v). Check the permissions and the free disk space.", e.Path, e.Err)
}

func (e *WriteError) Unwrap() error { return e.Err }

// workbookLimitError reports a result that exceeds one of Excel's limits.
type workbookLimitError struct {
	subject     string
	size, limit int
}

func (e *workbookLimitError) Error() string {
	return fmt.Sprintf("%s is %d, and Excel's maximum is %d", e.subject, e.size, e.limit)
}
