// Package meter follows one call through its context: the requests it makes,
// what their bodies would have cost a model, and how far it has got.
package meter

import (
	"context"
	"slices"
	"sync"
	"time"

	"syrup/core/report"
	"syrup/core/tokens"
)

// sampleBytes is how much of the bodies is kept, in memory only, for counting and for inspection.
const sampleBytes = 64 << 10

// Meter gathers the figures of one call. Progress, Received and Spared do nothing on nil,
// so code need not ask whether it is metered.
type Meter struct {
	onProgress func(report.Progress)

	mu       sync.Mutex
	requests []report.Request
	sample   []byte
	received int64
	spared   []func() int
	progress progressTracker
}

type (
	meterKey     struct{}
	asideKey     struct{}
	uncountedKey struct{}
)

// Start returns a context that reports to a new Meter. onProgress may be nil.
func Start(ctx context.Context, onProgress func(report.Progress)) (context.Context, *Meter) {
	m := &Meter{onProgress: onProgress, progress: progressTracker{lastAdvance: time.Now()}}
	return context.WithValue(ctx, meterKey{}, m), m
}

// From returns the Meter of the call, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Aside marks requests that are logged but are no part of a plain answer, such as $metadata and sign-ins.
func Aside(ctx context.Context) context.Context { return context.WithValue(ctx, asideKey{}, true) }

// Uncounted marks Syrup's own look-ups and probes. They are logged with their query, and add nothing to Before.
func Uncounted(ctx context.Context) context.Context {
	return context.WithValue(ctx, uncountedKey{}, true)
}

// IsCounted reports whether the responses of ctx add to Before.
func IsCounted(ctx context.Context) bool { return ctx.Value(uncountedKey{}) == nil }

// Progress tells the caller how far the work has got.
func (m *Meter) Progress(message string, done, total int64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	step := m.progress.record(report.Progress{Message: message, Done: done, Total: total}, time.Now())
	m.mu.Unlock()
	if m.onProgress != nil {
		m.onProgress(step)
	}
}

// LatestProgress returns the last step reported, or the zero value.
func (m *Meter) LatestProgress() report.Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.progress.latest
}

// LastAdvance returns when the call last reported a new step or finished a request.
func (m *Meter) LastAdvance() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.progress.lastAdvance
}

// Received counts text that a model would have had to read without Syrup.
func (m *Meter) Received(body []byte) { m.add(body, int64(len(body))) }

func (m *Meter) add(start []byte, size int64) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.received += size
	m.sample = append(m.sample, start[:min(len(start), sampleBytes-len(m.sample))]...)
}

// Spared adds the tokens of fields that were never requested. estimate runs later, off the reply's path.
func (m *Meter) Spared(estimate func() int) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spared = append(m.spared, estimate)
}

// Discard forgets the bodies so far, for a call whose result no model reads.
func (m *Meter) Discard() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sample, m.received, m.spared = nil, 0, nil
}

// Requests returns the requests that have ended.
func (m *Meter) Requests() []report.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Plain returns the start of the bodies received.
func (m *Meter) Plain() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return string(m.sample)
}

// Savings counts the call's bodies and its answer. It is slow, so call it off the reply's path.
func (m *Meter) Savings(answer string) report.Savings {
	m.mu.Lock()
	sample, received, spared := string(m.sample), m.received, m.spared
	m.mu.Unlock()

	savings := report.Savings{Before: tokens.Estimate(sample, received), After: tokens.Count(answer)}
	for _, estimate := range spared {
		if count := estimate(); count > 0 {
			savings.Before += count
			savings.Estimated = true
		}
	}
	return savings
}
