package executor

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"syrup/core/meter"
	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/value"
)

// Source reads the rows of entity sets. A row has a value for each of the scan's Fields and then its Subtotals.
// A method returns a *schema.CapabilityError if the service refused or ignored a feature that the scan relied on.
type Source interface {
	// Scan passes every matching row to emit exactly once, in batches and on the calling goroutine.
	Scan(ctx context.Context, scan plan.Scan, budget *Budget, emit EmitFunc) error
	// ReadPage reads one ordered page. It ignores the scan's Batches.
	ReadPage(ctx context.Context, request PageRequest) (Page, error)
}

// EmitFunc receives a batch of rows. It can retain the rows, but must not modify their values.
type EmitFunc func([]value.Row) error

// PageRequest asks for one page of a scan.
type PageRequest struct {
	Scan               plan.Scan
	Order, TieBreakers []plan.SortKey
	Skip, Top          int
	IncludesTotal      bool
}

// Page is the response to a PageRequest.
type Page struct {
	Rows []value.Row
	// Total is the number of all matching rows, or -1 if it is unknown.
	Total   int
	HasMore bool
}

// Converter supplies exchange rates.
type Converter interface {
	// Convert multiplies amount in place, and returns the name of the rate's source.
	Convert(ctx context.Context, amount *value.Number, from, to, date string) (source string, err error)
	// GetVersion changes whenever the rates may have.
	GetVersion() string
}

// Runner runs the engine's own look-ups, with the same fallbacks as a call's main query.
type Runner interface {
	// Collect returns all rows of query. It reads at most rowLimit rows, or the call's limit if that is 0.
	Collect(ctx context.Context, query plan.Query, rowLimit int) ([]value.Row, error)
}

// LargeRowCount is the number of rows above which another plan is worth trying: about two full pages.
const LargeRowCount = 10_000

// MaxParallelReads is the number of requests that long reads can have in flight. It leaves one of a system's four
// connections to quick calls.
const MaxParallelReads = 3

// Budget counts the rows that one call reads. It is safe for concurrent use.
type Budget struct {
	Limit int

	read, expected atomic.Int64
}

// GetRemaining returns how many more rows can be read.
func (b *Budget) GetRemaining() int { return b.Limit - int(b.read.Load()) }

// Expect adds the size of a scan as soon as the service reports it, and refuses if that exceeds the limit.
func (b *Budget) Expect(scan plan.Scan, rowCount int) error {
	expected := int(b.expected.Add(int64(rowCount)))
	if expected > b.Limit && !scan.MayStopEarly {
		return b.newLimitError(scan, fmt.Sprint(expected, " rows"))
	}
	return nil
}

// Add counts rows that were read, and reports the progress.
func (b *Budget) Add(ctx context.Context, scan plan.Scan, rowCount int) error {
	if int(b.read.Add(int64(rowCount))) > b.Limit {
		return b.newLimitError(scan, "More rows")
	}
	b.reportProgress(ctx)
	return nil
}

func (b *Budget) reportProgress(ctx context.Context) {
	read, expected := b.read.Load(), b.expected.Load()
	if expected < read {
		expected = 0
	}
	meter.From(ctx).Progress("Reading rows", read, expected)
}

func (b *Budget) newLimitError(scan plan.Scan, rows string) error {
	if scan.LocalField != "" {
		rows = fmt.Sprintf("SAP cannot apply the condition on %.40s, so %s", scan.LocalField, strings.ToLower(rows))
	}
	return queryerr.New(queryerr.RowLimit, "%s of %.40s would have to be read; the limit is %d.", rows, scan.Entity.Set.Name, b.Limit).
		WithFix("Narrow the filter, such as by date, or the user can raise --row-limit.")
}

// Go runs task in group. A panic in it fails the group, and not the process.
func Go(group *errgroup.Group, task func() error) {
	group.Go(func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("A parallel read panicked", "panic", cause, "stack", string(debug.Stack()))
				err = queryerr.New(queryerr.Internal, "Syrup failed on this call through a fault of its own.").
					WithFix("Try other arguments; the details are in the client's server log.")
			}
		}()
		return task()
	})
}

// runParallel calls task for each index below count, MaxParallelReads at a time.
func runParallel(ctx context.Context, count int, task func(ctx context.Context, index int) error) error {
	if count == 1 {
		return task(ctx, 0)
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(MaxParallelReads)
	for index := range count {
		Go(group, func() error { return task(groupCtx, index) })
	}
	return group.Wait()
}
