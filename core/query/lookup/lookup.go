// Package lookup gives the engine's own look-ups, such as names and exchange rates, one way to read and to cache rows.
package lookup

import (
	"context"
	"maps"
	"sync"
	"time"

	"syrup/core/meter"
	"syrup/core/query/binder"
	"syrup/core/query/executor"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

const (
	// cacheDuration is how long rows are retained. No rows are retained for emptyCacheDuration only, since a name that
	// was not found can be new.
	cacheDuration      = executor.CacheDuration
	emptyCacheDuration = 15 * time.Second
	maxCacheBytes      = 8 << 20
)

// Reader runs look-ups for one call. Their responses do not count as saved tokens.
type Reader struct {
	Schema *schema.Schema
	Runner executor.Runner
	Cache  *Cache
	Now    time.Time
}

// NewQuery returns the query for some fields of a glossary entity. filter is in the filter language, and can be empty.
func (r Reader) NewQuery(
	entityName, filter string,
	fields ...string,
) (query plan.Query, outputs []plan.Output, err error) {
	if query.Entity, err = r.Schema.OpenNamed(entityName); err != nil {
		return query, nil, err
	}
	if query.Where, err = binder.BindFilter(query.Entity, filter, r.Now); err != nil {
		return query, nil, err
	}
	for _, field := range fields {
		output := plan.Output{Expr: plan.NewText("")}
		if field != "" {
			if output, err = binder.BindField(query.Entity, field, r.Now); err != nil {
				return query, nil, err
			}
		}
		outputs = append(outputs, output)
	}
	query.Projection.Exprs, query.SkipsCount = plan.ListExprs(outputs), true
	return query, outputs, nil
}

// Collect implements executor.Runner.
func (r Reader) Collect(ctx context.Context, query plan.Query, rowLimit int) ([]value.Row, error) {
	return r.Runner.Collect(meter.Uncounted(ctx), query, rowLimit)
}

// CollectCached is Collect through the cache. The caller must not modify the rows.
func (r Reader) CollectCached(ctx context.Context, query plan.Query, rowLimit int) ([]value.Row, error) {
	key := query.String()
	if rows, isCached := r.Cache.Get(key); isCached {
		return rows, nil
	}
	rows, err := r.Collect(ctx, query, rowLimit)
	if err == nil {
		r.Cache.Put(key, rows)
	}
	return rows, err
}

// Cache retains the rows of look-ups in memory, for one system. The zero value is ready to use.
type Cache struct {
	mutex   sync.Mutex
	entries map[string]cacheEntry
	size    int
}

type cacheEntry struct {
	rows   []value.Row
	expiry time.Time
	size   int
}

// Get returns the rows of key unless they have expired.
func (c *Cache) Get(key string) (rows []value.Row, isCached bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry := c.entries[key]
	return entry.rows, time.Now().Before(entry.expiry)
}

// Put retains rows, unless they alone exceed the size of the cache.
func (c *Cache) Put(key string, rows []value.Row) {
	const overhead = 64
	entry := cacheEntry{rows, time.Now().Add(cacheDuration), len(key) + 2*overhead}
	if len(rows) == 0 {
		entry.expiry = time.Now().Add(emptyCacheDuration)
	}
	for _, row := range rows {
		entry.size += row.EstimateSize() + overhead
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.size+entry.size > maxCacheBytes {
		maps.DeleteFunc(c.entries, func(_ string, old cacheEntry) bool {
			isExpired := time.Now().After(old.expiry)
			if isExpired {
				c.size -= old.size
			}
			return isExpired
		})
	}
	if entry.size > maxCacheBytes {
		return
	}
	if c.entries == nil || c.size+entry.size > maxCacheBytes {
		c.entries, c.size = map[string]cacheEntry{}, 0
	}
	c.size += entry.size - c.entries[key].size
	c.entries[key] = entry
}
