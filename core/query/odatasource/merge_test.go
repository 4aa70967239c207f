package odatasource

import (
	"context"
	"testing"
	"testing/synctest"

	"syrup/core/query/executor"
	"syrup/core/query/queryerr"
	"syrup/core/value"
)

// No response can make a read panic, so the test injects one. synctest also fails it if a goroutine is left blocked.
func TestAPanicInAParallelReadFailsOnlyThatScan(t *testing.T) {
	for _, isOrdered := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			readForever := func(_ context.Context, emit executor.EmitFunc) (err error) {
				for err == nil {
					err = emit([]value.Row{{}})
				}
				return err
			}
			discard := func([]value.Row) error { return nil }
			err := mergeReads(t.Context(), isOrdered, discard, func(_ context.Context, start func(readFunc)) error {
				start(readForever)
				start(func(context.Context, executor.EmitFunc) error { panic("injected") })
				start(readForever)
				return nil
			})
			if !queryerr.HasCode(err, queryerr.Internal) {
				t.Errorf("isOrdered=%v: error %v, expected one with the code Internal", isOrdered, err)
			}
		})
	}
}
