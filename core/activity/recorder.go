package activity

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"syrup/core/report"
)

const (
	// batchDelay gathers the calls of a burst into one write.
	batchDelay = 100 * time.Millisecond
	// countingTime is how long counting may hold up one write.
	countingTime = 200 * time.Millisecond
	// maxUncountedBytes bounds the text that waits to be counted. Calls beyond it are logged without counts.
	maxUncountedBytes = 8 << 20
	// entryBytes is about what an entry holds besides that text: its plan, its rows and its requests.
	entryBytes = 6 << 10
	// maxUnwritten bounds the entries that are held while the log cannot be written.
	maxUnwritten = 10_000
	// heartbeatInterval is the time between two writes of the running calls.
	heartbeatInterval = 500 * time.Millisecond
	// retryDelay is the pause after a failed write.
	retryDelay = time.Second
)

// Recorder counts and writes calls in the background, so that the log never fails or slows one.
type Recorder struct {
	log *Log
	// listRunning returns the long calls of this process. publishedCount is their number at the last write.
	listRunning    func() []RunningCall
	publishedCount int

	running atomic.Int64
	wake    chan struct{}
	closing chan struct{}
	closed  chan struct{}

	mu             sync.Mutex
	uncounted      []uncountedEntry
	uncountedBytes int
	unwritten      []Entry
}

type uncountedEntry struct {
	Entry
	bytes int
	count func() report.Savings
}

// NewRecorder touches no file until there is a call to record. listRunning is polled while calls are running.
func NewRecorder(log *Log, listRunning func() []RunningCall) *Recorder {
	r := &Recorder{
		log:         log,
		listRunning: listRunning,
		wake:        make(chan struct{}, 1),
		closing:     make(chan struct{}),
		closed:      make(chan struct{}),
	}
	go r.run()
	return r
}

// Working keeps the log's Status busy until done is called.
func (r *Recorder) Working() (done func()) {
	r.running.Add(1)
	r.signal()
	return func() { r.running.Add(-1) }
}

// Record returns at once. count runs later and gives the entry its Savings; until then it holds textBytes of memory.
func (r *Recorder) Record(entry Entry, textBytes int, count func() report.Savings) {
	next := uncountedEntry{entry.truncate(), textBytes + entryBytes, count}
	r.mu.Lock()
	room := r.uncountedBytes < maxUncountedBytes
	if room {
		r.uncounted = append(r.uncounted, next)
		r.uncountedBytes += next.bytes
	}
	r.mu.Unlock()
	if !room {
		r.hold(next.Entry)
	}
	r.signal()
}

// Close writes what is left, in one attempt, and closes the log.
func (r *Recorder) Close() error {
	close(r.closing)
	<-r.closed
	return r.log.Close()
}

func (r *Recorder) signal() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *Recorder) hold(entries ...Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unwritten = append(r.unwritten, entries[:min(len(entries), maxUnwritten-len(r.unwritten))]...)
}

func (r *Recorder) run() {
	defer close(r.closed)
	delay, failing := batchDelay, false
	var heartbeat <-chan time.Time
	for {
		select {
		case <-r.wake:
		case <-heartbeat:
		case <-r.closing:
		}
		select {
		case <-time.After(delay):
		case <-r.closing:
		}
		last := r.isClosing()
		more := true
		for started := time.Now(); more && (last || time.Since(started) < countingTime); {
			more = r.countNext()
		}
		err := r.write()
		if err != nil && !failing {
			slog.Warn("Calls are not being logged", "error", err)
		}
		failing = err != nil
		if last || failing && r.isClosing() {
			return
		}
		delay, heartbeat = batchDelay, nil
		if failing {
			delay = retryDelay
		}
		if failing || more {
			r.signal()
		}
		if r.running.Load() > 0 || r.publishedCount > 0 {
			heartbeat = time.After(heartbeatInterval)
		}
	}
}

func (r *Recorder) isClosing() bool {
	select {
	case <-r.closing:
		return true
	default:
		return false
	}
}

// countNext reports whether there was an entry to count.
func (r *Recorder) countNext() bool {
	r.mu.Lock()
	if len(r.uncounted) == 0 {
		r.mu.Unlock()
		return false
	}
	next := r.uncounted[0]
	r.uncounted[0], r.uncounted = uncountedEntry{}, r.uncounted[1:]
	r.uncountedBytes -= next.bytes
	r.mu.Unlock()

	next.Savings = next.count()
	r.hold(next.Entry)
	return true
}

func (r *Recorder) write() error {
	r.mu.Lock()
	batch := r.unwritten
	r.unwritten = nil
	r.mu.Unlock()
	if len(batch) > 0 {
		if err := r.log.Add(batch...); err != nil {
			r.hold(batch...)
			return err
		}
	}
	calls := r.listRunning()
	isBusyUnrecorded := len(batch) == 0 && r.running.Load() > 0
	if len(calls) == 0 && r.publishedCount == 0 && !isBusyUnrecorded {
		return nil
	}
	r.publishedCount = len(calls)
	return r.log.publishRunning(calls)
}
