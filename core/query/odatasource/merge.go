package odatasource

import (
	"context"

	"golang.org/x/sync/errgroup"

	"syrup/core/query/executor"
	"syrup/core/value"
)

// readFunc reads one part of a scan.
type readFunc func(ctx context.Context, emit executor.EmitFunc) error

// orderedBufferPages is how many pages a part can read ahead of the part that is being emitted.
const orderedBufferPages = 3

// mergeReads runs the parts that produce starts, MaxParallelReads at a time, and passes their rows to emit on the
// calling goroutine. If isOrdered, the rows of each part follow those of the part before.
func mergeReads(
	ctx context.Context,
	isOrdered bool,
	emit executor.EmitFunc,
	produce func(ctx context.Context, start func(readFunc)) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, groupCtx := errgroup.WithContext(ctx)
	// One goroutine of the group is the producer.
	group.SetLimit(executor.MaxParallelReads + 1)
	shared := make(chan []value.Row)
	outputs := make(chan chan []value.Row, executor.MaxParallelReads-1)
	if !isOrdered {
		outputs <- shared
	}
	start := func(read readFunc) {
		output := shared
		if isOrdered {
			output = make(chan []value.Row, orderedBufferPages)
			if send(groupCtx, outputs, output) != nil {
				return
			}
		}
		executor.Go(group, func() error {
			err := read(groupCtx, func(rows []value.Row) error { return send(groupCtx, output, rows) })
			if isOrdered {
				close(output)
			}
			return err
		})
	}
	executor.Go(group, func() error { return produce(groupCtx, start) })
	var readErr error
	finished := make(chan struct{})
	go func() {
		readErr = group.Wait()
		close(outputs)
		close(finished)
	}()
	for output := range outputs {
		if err := drain(output, finished, emit); err != nil {
			return err
		}
	}
	<-finished
	if readErr == nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return readErr
}

// drain emits the batches of output until it is closed, or until it is empty and all reads have finished.
func drain(output <-chan []value.Row, finished <-chan struct{}, emit executor.EmitFunc) error {
	for {
		var rows []value.Row
		var isOpen bool
		select {
		case rows, isOpen = <-output:
		case <-finished:
			select {
			case rows, isOpen = <-output:
			default:
			}
		}
		if !isOpen {
			return nil
		}
		if err := emit(rows); err != nil {
			return err
		}
	}
}

func send[T any](ctx context.Context, channel chan<- T, item T) error {
	select {
	case channel <- item:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
