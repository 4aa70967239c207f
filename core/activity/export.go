package activity

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"syrup/core/report"
)

// ExportFile saves what Export writes, whole or not at all.
func (l *Log) ExportFile(ctx context.Context, path string, filter Filter) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	defer context.AfterFunc(ctx, func() { _ = reader.Close() })()
	go func() { writer.CloseWithError(l.Export(writer, filter)) }()
	if err := atomic.WriteFile(path, reader); err != nil {
		return fmt.Errorf("%s was not written (%w). Check that its folder exists and has free space, "+
			"and that no program has the file open.", path, err)
	}
	return nil
}

// Export writes the entries that match as CSV, newest first.
func (l *Log) Export(w io.Writer, filter Filter) error {
	// Without the byte-order mark, Excel misreads UTF-8.
	const header = "\uFEFFTime,Client,System,Tool,Arguments,Outcome,Error," +
		"Milliseconds,Before,After,Estimated,Requests,URLs\n"
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(header) // Flush reports the error.
	err := l.each(filter, func(e Entry) error {
		urls := make([]string, len(e.Requests))
		for i, request := range e.Requests {
			urls[i] = request.URL
		}
		fields := []string{
			e.Time.Format(time.RFC3339), e.Client, e.System, e.Tool, e.Arguments, string(e.Outcome), e.Error,
			strconv.FormatInt(e.Duration.Milliseconds(), 10), strconv.Itoa(e.Before), strconv.Itoa(e.After),
			strconv.FormatBool(e.Estimated), strconv.Itoa(e.RequestCount), strings.Join(urls, " "),
		}
		for i, field := range fields {
			fields[i] = report.EncodeCSVField(field)
		}
		_, err := out.WriteString(strings.Join(fields, ",") + "\n")
		return err
	})
	return cmp.Or(err, out.Flush())
}
