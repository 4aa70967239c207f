package cli

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"syrup/core/answer"
	"syrup/core/meter"
	"syrup/core/report"
)

// printResult writes result as JSON under --format json, and text otherwise.
func printResult[T any](p *program, result T, text string) error {
	if p.format == answer.JSON {
		return writeJSONLine(p.stdout, result)
	}
	_, err := fmt.Fprintln(p.stdout, text)
	return err
}

// writeJSONLine writes value as one line of JSON.
func writeJSONLine[T any](stream io.Writer, value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(stream, report.JSONOptions), value)
}

// showProgress shows what is reported to the context's meter: as JSON lines, or as a bar on a terminal.
func (p *program) showProgress(ctx context.Context) (metered context.Context, finish func()) {
	var mu sync.Mutex
	var bar *progressbar.ProgressBar
	metered, _ = meter.Start(ctx, func(step report.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if p.format == answer.JSON {
			_ = writeJSONLine(p.stderr, step)
			return
		}
		if !isTerminal(p.stderr) {
			return
		}
		if bar == nil {
			bar = progressbar.NewOptions(1, progressbar.OptionSetWriter(p.stderr),
				progressbar.OptionThrottle(100*time.Millisecond))
		}
		bar.Describe(step.Message)
		// One more than is done keeps the bar from finishing between steps.
		bar.ChangeMax64(max(step.Total, step.Done+1))
		_ = bar.Set64(step.Done)
	})
	return metered, func() {
		mu.Lock()
		defer mu.Unlock()
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

func isTerminal(stream io.Writer) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
