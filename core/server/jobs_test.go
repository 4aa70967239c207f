package server

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"syrup/core/activity"
	"syrup/core/answer"
	"syrup/core/meter"
)

// startReading starts a job that reports one of rowCount rows each interval.
func startReading(t *testing.T, all *jobs, rowCount int64, interval time.Duration) *job {
	key := func() string { return "key" }
	started, err := all.resumeOrStart(key, activity.Entry{Time: time.Now()},
		func(ctx context.Context) (answer.Answer, error) {
			for row := range rowCount {
				meter.From(ctx).Progress("Rows read", row, rowCount)
				select {
				case <-ctx.Done():
					return answer.Answer{}, ctx.Err()
				case <-time.After(interval):
				}
			}
			return answer.Answer{Body: "total"}, nil
		})
	must(t, err)
	return started
}

func isNeverPaused() bool { return false }

func TestJobRunsWhileItMakesProgress(t *testing.T) {
	for name, test := range map[string]struct {
		rowCount    int64
		interval    time.Duration
		expectedErr error
	}{
		"29 minutes with progress":   {29, time.Minute, nil},
		"31 minutes with progress":   {31, time.Minute, errTooSlow},
		"6 minutes without progress": {1, 6 * time.Minute, errStalled},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				started := startReading(t, newJobs(isNeverPaused), test.rowCount, test.interval)
				<-started.done
				if !errors.Is(started.err, test.expectedErr) {
					t.Errorf("error = %v, expected %v", started.err, test.expectedErr)
				}
			})
		})
	}
}

func TestUnfinishedJobReportsShareAndTimeLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := newJobs(isNeverPaused)
		defer all.close()
		started := startReading(t, all, 100, 10*time.Second)
		time.Sleep(255 * time.Second)
		assertContains(t, unfinishedError{started.progress()}.Error(),
			"Rows read: 25 of 100, 25%, about 12 minutes left")
		if running := all.listRunning(); len(running) != 1 || running[0].Progress.SecondsLeft != 750 {
			t.Errorf("running calls = %+v", running)
		}
	})
}

func TestPauseStopsParkedJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var isPaused atomic.Bool
		all := newJobs(isPaused.Load)
		started := startReading(t, all, 100, time.Second)
		all.park(started)
		time.Sleep(10 * time.Second)
		isPaused.Store(true)
		<-started.done
		if !errors.Is(started.err, errPaused) || len(all.parked) != 0 {
			t.Errorf("error = %v with %d parked jobs", started.err, len(all.parked))
		}
	})
}

func TestParkedResultIsRetainedFromTheEndOfItsJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := newJobs(isNeverPaused)
		countParked := func() int {
			all.mu.Lock()
			defer all.mu.Unlock()
			return len(all.parked)
		}
		started := startReading(t, all, 25, time.Minute)
		all.park(started)
		<-started.done
		time.Sleep(resultRetention - time.Second)
		if countParked() != 1 {
			t.Error("the result was dropped before resultRetention had passed")
		}
		time.Sleep(2 * time.Second)
		if countParked() != 0 {
			t.Error("the result outlived resultRetention")
		}
	})
}
