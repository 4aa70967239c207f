package executor

import (
	"context"
	"slices"
	"sync"
	"time"

	"syrup/core/query/plan"
	"syrup/core/value"
)

const (
	// CacheDuration is how long the groups of a total are retained.
	CacheDuration = 5 * time.Minute
	// MaxCacheBytes bounds the retained groups of one system.
	MaxCacheBytes = 32 << 20

	// A total that reads fewer rows, and takes less time, is cheap enough to be fresh each time.
	minCachedRowCount = 1000
	minCachedDuration = 10 * time.Second

	progressInterval = 500 * time.Millisecond
)

// Cache lets equal totals share one read while it runs, and retains the groups of expensive ones in memory.
// It belongs to one system and user. The zero value is ready to use.
type Cache struct {
	mutex   sync.Mutex
	entries map[string]*cacheEntry
	// retained are the completed entries, oldest first.
	retained []*cacheEntry
	size     int
}

type cacheEntry struct {
	key    string
	budget *Budget
	// done is closed when the other fields are set. rows is valid only if isValid.
	done       chan struct{}
	rows       []value.Row
	isValid    bool
	provenance Provenance
	size       int
}

// loadCached returns the rows of node from the cache, or from a read in flight, or else computes them.
func (e *Executor) loadCached(
	ctx context.Context,
	node plan.Node,
	compute func() ([]value.Row, error),
) ([]value.Row, error) {
	if e.Cache == nil {
		return compute()
	}
	key := plan.Format(node)
	if plan.UsesConversion(node) {
		key += e.Converter.GetVersion()
	}
	for {
		entry, isOwner := e.Cache.acquire(key, e.Budget)
		if isOwner {
			return e.fill(entry, compute)
		}
		wasInFlight, err := entry.wait(ctx)
		if err != nil {
			return nil, err
		}
		// After a failure, which can be the other caller's cancellation, one of the waiting calls takes over.
		if entry.isValid {
			provenance := entry.provenance
			if wasInFlight {
				provenance.ReadAt = time.Time{}
			}
			e.provenance.merge(provenance)
			return entry.rows, nil
		}
	}
}

func (e *Executor) fill(entry *cacheEntry, compute func() ([]value.Row, error)) (rows []value.Row, err error) {
	start, readBefore := time.Now(), e.Budget.read.Load()
	defer func() {
		isExpensive := e.Budget.read.Load()-readBefore >= minCachedRowCount || time.Since(start) >= minCachedDuration
		e.Cache.release(entry, entry.isValid && isExpensive)
	}()
	rows, err = compute()
	entry.rows, entry.isValid = rows, err == nil
	entry.provenance = Provenance{ReadAt: start, RateSources: slices.Clone(e.provenance.RateSources)}
	return rows, err
}

// wait blocks until the entry is complete, and meanwhile reports the progress of its read.
func (c *cacheEntry) wait(ctx context.Context) (wasInFlight bool, err error) {
	select {
	case <-c.done:
		return false, nil
	default:
	}
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-c.done:
			return true, nil
		case <-ticker.C:
			c.budget.reportProgress(ctx)
		case <-ctx.Done():
			return true, context.Cause(ctx)
		}
	}
}

func (c *Cache) acquire(key string, budget *Budget) (entry *cacheEntry, isOwner bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if entry := c.entries[key]; entry != nil {
		return entry, false
	}
	if c.entries == nil {
		c.entries = map[string]*cacheEntry{}
	}
	c.entries[key] = &cacheEntry{key: key, budget: budget, done: make(chan struct{})}
	return c.entries[key], true
}

func (c *Cache) release(entry *cacheEntry, isRetained bool) {
	const rowOverhead = 48
	for i := 0; isRetained && i < len(entry.rows); i++ {
		entry.size += entry.rows[i].EstimateSize() + rowOverhead
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	close(entry.done)
	if !isRetained || entry.size > MaxCacheBytes {
		delete(c.entries, entry.key)
		return
	}
	c.retained, c.size = append(c.retained, entry), c.size+entry.size
	for c.size > MaxCacheBytes {
		c.evict(c.retained[0])
	}
	key := entry.key
	time.AfterFunc(CacheDuration, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if index := slices.IndexFunc(c.retained, func(other *cacheEntry) bool { return other.key == key }); index >= 0 {
			c.evict(c.retained[index])
		}
	})
}

func (c *Cache) evict(entry *cacheEntry) {
	delete(c.entries, entry.key)
	c.retained = slices.DeleteFunc(c.retained, func(other *cacheEntry) bool { return other == entry })
	c.size -= entry.size
}
