package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"syrup/core/activity"
	"syrup/core/answer"
	"syrup/core/meter"
	"syrup/core/report"
)

const (
	// maxJobs bounds the calls in flight, together with the slow work that no call is waiting for.
	maxJobs = 128
	// workTimeout is how long a job may run while it makes progress.
	workTimeout = 30 * time.Minute
	// stallTimeout is how long a job may run without a new progress step or a finished request.
	stallTimeout = 5 * time.Minute
	// resultRetention is how long a finished job's result waits for the repeated call.
	resultRetention = 10 * time.Minute
	// superviseInterval is the time between checks of a job's timeouts and of the pause setting.
	// A job is listed in the activity log from this age on.
	superviseInterval = time.Second
	shutdownTimeout   = time.Second
)

var (
	errBusy    = fmt.Errorf("Syrup is already working on %d calls. Repeat this one in a moment.", maxJobs)
	errTooSlow = fmt.Errorf(
		"There was no answer in %.0f minutes. Narrow the request with a filter, or try again later.",
		workTimeout.Minutes())
	errStalled = fmt.Errorf(
		"The work made no progress for %.0f minutes. Narrow the request with a filter, or try again later.",
		stallTimeout.Minutes())
	errInternal = errors.New("Syrup failed on this call through a fault of its own. " +
		"Try other arguments; the details are in the client's server log.")
)

type workFunc func(context.Context) (answer.Answer, error)

// job is the work behind a call. It has one waiting caller at most, so a result is never used twice.
type job struct {
	key func() string
	// entry describes the call that started the job.
	entry activity.Entry
	meter *meter.Meter
	stop  context.CancelCauseFunc

	// done is closed once answer and err are set.
	done   chan struct{}
	answer answer.Answer
	err    error

	// supervisor and expiry are guarded by jobs.mu. expiry drops a finished job that is still parked.
	supervisor, expiry *time.Timer
}

func (j *job) progress() report.Progress {
	if step := j.meter.LatestProgress(); step.Message != "" {
		return step
	}
	return report.Progress{Message: "Waiting for a response"}
}

func (j *job) waitForCleanup(timeout time.Duration) {
	select {
	case <-j.done:
	case <-time.After(timeout):
	}
}

type jobs struct {
	isPaused func() bool

	mu      sync.Mutex
	running map[*job]struct{}
	// parked are the jobs whose callers were told to repeat the call.
	parked map[string]*job
}

func newJobs(isPaused func() bool) *jobs {
	return &jobs{isPaused: isPaused, running: map[*job]struct{}{}, parked: map[string]*job{}}
}

// resumeOrStart returns the job that is parked under key, or else starts work.
func (s *jobs) resumeOrStart(key func() string, entry activity.Entry, work workFunc) (*job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.parked) > 0 {
		name := key()
		if j := s.parked[name]; j != nil {
			delete(s.parked, name)
			return j, nil
		}
	}
	if len(s.running) >= maxJobs {
		return nil, errBusy
	}
	ctx, stop := context.WithCancelCause(context.Background())
	j := &job{key: key, entry: entry, stop: stop, done: make(chan struct{})}
	ctx, j.meter = meter.Start(ctx, nil)
	j.supervisor = time.AfterFunc(superviseInterval, func() { s.supervise(j) })
	s.running[j] = struct{}{}
	go s.run(ctx, j, work)
	return j, nil
}

// growStack gives a new goroutine the stack that a query needs in one step, while there is nothing to copy.
// Doubling it on demand takes a twentieth of a small call's CPU time.
//
//go:noinline
func growStack() {
	var frame [24 << 10]byte
	runtime.KeepAlive(&frame)
}

func (s *jobs) run(ctx context.Context, j *job, work workFunc) {
	growStack()
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("A tool panicked", "panic", fault, "stack", string(debug.Stack()))
			j.err = errInternal
		}
		j.stop(nil)
		s.mu.Lock()
		j.supervisor.Stop()
		delete(s.running, j)
		if j.expiry != nil {
			j.expiry.Reset(resultRetention)
		}
		s.mu.Unlock()
		close(j.done)
	}()
	j.answer, j.err = work(ctx)
	if j.err != nil && ctx.Err() != nil {
		j.err = context.Cause(ctx)
	}
}

// supervise stops j if access is paused or a timeout has passed, and otherwise schedules the next check.
func (s *jobs) supervise(j *job) {
	switch {
	case s.isPaused():
		s.stopAll(errPaused)
	case time.Since(j.entry.Time) >= workTimeout:
		j.stop(errTooSlow)
	case time.Since(j.meter.LastAdvance()) >= stallTimeout:
		j.stop(errStalled)
	default:
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, isRunning := s.running[j]; isRunning {
			j.supervisor.Reset(superviseInterval)
		}
	}
}

// park keeps a job, and then its result, for the repeated call.
func (s *jobs) park(j *job) {
	name := j.key()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.parked[name] != nil {
		j.stop(errCancelled) // The same work is already waiting for the repeat.
		return
	}
	s.parked[name] = j
	if j.expiry != nil {
		return
	}
	j.expiry = time.AfterFunc(resultRetention, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		// A job that is still running restarts this timer when it ends.
		if _, isRunning := s.running[j]; !isRunning && s.parked[name] == j {
			delete(s.parked, name)
		}
	})
}

// listRunning describes the jobs that have run for superviseInterval or longer.
func (s *jobs) listRunning() (calls []activity.RunningCall) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for j := range s.running {
		if time.Since(j.entry.Time) >= superviseInterval {
			calls = append(calls, activity.NewRunningCall(j.entry, j.progress()))
		}
	}
	return calls
}

// stopAll cancels all jobs with cause as their error, drops the parked results, and returns the cancelled jobs.
func (s *jobs) stopAll(cause error) []*job {
	s.mu.Lock()
	defer s.mu.Unlock()
	for j := range s.running {
		j.stop(cause)
	}
	clear(s.parked)
	return slices.Collect(maps.Keys(s.running))
}

// close stops all jobs and gives them shutdownTimeout to release their resources, such as a browser process.
func (s *jobs) close() {
	deadline := time.Now().Add(shutdownTimeout)
	for _, j := range s.stopAll(errCancelled) {
		j.waitForCleanup(time.Until(deadline))
	}
}

func (s *jobs) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.running)
}
