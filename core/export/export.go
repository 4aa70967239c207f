// Package export streams a result into a CSV file or an Excel workbook.
package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/natefinch/atomic"

	"syrup/core/report"
)

const bufferBytes = 64 << 10

// ErrClosed is returned by a Writer that was committed or aborted, or whose earlier call failed.
var ErrClosed = errors.New("The export is already closed.")

// Details describes where a workbook's rows came from. A CSV file does not store them.
type Details struct {
	Question string
	System   string
	// Time is when the rows were read.
	Time    time.Time
	Notices []string
}

// encoder writes one file format.
type encoder interface {
	writeRow(values []string) error
	finish(details Details) error
}

// Writer writes one file, completely or not at all, in constant memory. It is safe for concurrent use.
//
// Until Commit, the rows are in a spool file that the operating system deletes when it is closed,
// so that even a killed process leaves no data behind.
type Writer struct {
	path        string
	columnCount int

	mutex sync.Mutex
	// spool is nil once the Writer is closed.
	spool   *os.File
	buffer  *bufio.Writer
	encoder encoder
}

// Create starts the file at path, in the format that its extension names. An existing file is unchanged until Commit.
// The caller must call Commit or Abort.
func Create(path string, columns []report.Column) (*Writer, error) {
	if err := CheckPath(path); err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, errors.New("export: columns is empty")
	}
	isWorkbook := getFormat(path) == formatXLSX
	// Replacing a symbolic link would leave its target unchanged.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	spool, err := createSpool(filepath.Dir(path))
	if err != nil {
		return nil, newWriteError(path, err)
	}
	w := &Writer{path: path, columnCount: len(columns), spool: spool, buffer: bufio.NewWriterSize(spool, bufferBytes)}
	if isWorkbook {
		w.encoder, err = newWorkbookEncoder(w.buffer, columns)
	} else {
		w.encoder, err = newCSVEncoder(w.buffer, columns)
	}
	if err != nil {
		w.closeSpool()
		return nil, newWriteError(path, err)
	}
	return w, nil
}

// WriteRow appends one value for each column, in the form of report.Table's rows. It does not retain values.
// After an error, the Writer is closed.
func (w *Writer) WriteRow(values []string) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.spool == nil {
		return ErrClosed
	}
	if len(values) != w.columnCount {
		w.closeSpool()
		return fmt.Errorf("export: a row has %d values; expected %d", len(values), w.columnCount)
	}
	if err := w.encoder.writeRow(values); err != nil {
		w.closeSpool()
		return newWriteError(w.path, err)
	}
	return nil
}

// Commit completes the file and atomically replaces whatever is at its path. It always closes the Writer.
func (w *Writer) Commit(details Details) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.spool == nil {
		return ErrClosed
	}
	defer w.closeSpool()
	if err := w.publish(details); err != nil {
		return newWriteError(w.path, err)
	}
	return nil
}

func (w *Writer) publish(details Details) error {
	if err := w.encoder.finish(details); err != nil {
		return err
	}
	if err := w.buffer.Flush(); err != nil {
		return err
	}
	if _, err := w.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	// The file may have been opened since Create, and atomic.WriteFile does not wrap its errors.
	if err := checkReplaceable(w.path); err != nil {
		return err
	}
	return atomic.WriteFile(w.path, w.spool)
}

// Abort discards the rows. It has no effect on a closed Writer, and waits for a Commit that is in progress.
func (w *Writer) Abort() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.spool != nil {
		w.closeSpool()
	}
}

func (w *Writer) closeSpool() {
	_ = w.spool.Close() // Its content was copied or is discarded.
	w.spool, w.buffer, w.encoder = nil, nil, nil
}
