package controller

import (
	"context"
	"sync"
	"time"
)

// Scheduler moves work off the UI thread and results back onto it.
type Scheduler struct {
	ctx      context.Context
	cancel   context.CancelFunc
	group    sync.WaitGroup
	dispatch func(func())
}

// NewScheduler returns a Scheduler whose dispatch queues a function for the UI thread.
func NewScheduler(dispatch func(func())) *Scheduler {
	s := &Scheduler{dispatch: dispatch}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Context ends when the app stops.
func (s *Scheduler) Context() context.Context { return s.ctx }

// Go runs work in the background. Stop waits for it.
func (s *Scheduler) Go(work func()) { s.group.Go(work) }

// Post runs update on the UI thread, unless the app has stopped by then.
func (s *Scheduler) Post(update func()) {
	if s.ctx.Err() != nil {
		return
	}
	s.dispatch(func() {
		if s.ctx.Err() == nil {
			update()
		}
	})
}

// Stop cancels all background work and waits for it.
func (s *Scheduler) Stop() {
	s.cancel()
	s.group.Wait()
}

// poller repeats a step in the background, never twice at a time.
type poller struct {
	triggered chan struct{}
}

func newPoller() poller { return poller{make(chan struct{}, 1)} }

// trigger makes the step run soon. It is safe on any goroutine.
func (p poller) trigger() {
	select {
	case p.triggered <- struct{}{}:
	default:
	}
}

// start runs step at once, and again after the interval that it returns or after a trigger.
func (p poller) start(scheduler *Scheduler, step func() (interval time.Duration)) {
	scheduler.Go(func() {
		for {
			timer := time.NewTimer(step())
			select {
			case <-scheduler.ctx.Done():
				return
			case <-p.triggered:
			case <-timer.C:
			}
		}
	})
}
