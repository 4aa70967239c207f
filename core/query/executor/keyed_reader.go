package executor

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"syrup/core/query/plan"
	"syrup/core/query/queryerr"
	"syrup/core/value"
)

const (
	// keysPerQuery stays within the number of batches that one scan can have.
	keysPerQuery = 2000
	// countThreshold is the number of keys from which reading the whole set is considered.
	countThreshold = 600
	// rowsPerKey is how many rows of a full read cost about as much as one key in a URL.
	rowsPerKey = 20
	// maxRetainedRows bounds the memory of a reader, and so the size of a set that it reads whole.
	maxRetainedRows = 200_000
)

// KeyedReader reads the rows of a query by key, each key once. If the keys become many, it reads the whole set.
type KeyedReader struct {
	// IsBetter, if set, reports whether the values of a second row with the same key replace those of the first.
	IsBetter func(candidate, current []string) bool

	runner Runner
	query  plan.Query
	keys   []plan.Expr
	kinds  []value.Kind
	// rows holds nil for a key that has no row.
	rows map[string][]string
	// totalRowCount is 0 until the set was counted, and -1 if it cannot be.
	totalRowCount int
	isComplete    bool
}

// NewKeyedReader returns the reader of a query whose first keyCount columns are the key.
func NewKeyedReader(runner Runner, query plan.Query, keyCount int) *KeyedReader {
	keys := query.Projection.Exprs[:keyCount]
	return &KeyedReader{runner: runner, query: query, keys: keys, kinds: plan.ListKinds(keys), rows: map[string][]string{}}
}

// Get returns the columns after the key, or nil if a loaded key has no row.
func (r *KeyedReader) Get(key string) []string { return r.rows[plan.NormalizeKey(key, r.kinds)] }

// Load reads the rows of those keys that it does not hold. It can discard those of earlier calls.
func (r *KeyedReader) Load(ctx context.Context, keys []string) error {
	if len(r.rows) > maxRetainedRows && !r.isComplete {
		clear(r.rows)
	}
	var missing []string
	for _, key := range keys {
		normalized := plan.NormalizeKey(key, r.kinds)
		_, isKnown := r.rows[normalized]
		if !isKnown && !r.isComplete && key != "" && !strings.HasPrefix(key, value.KeySeparator) {
			r.rows[normalized], missing = nil, append(missing, key)
		}
	}
	if missing == nil {
		return nil
	}
	if len(r.rows) > countThreshold {
		if err := r.countRows(ctx); err != nil {
			return err
		}
		if r.totalRowCount >= 0 && r.totalRowCount <= min(rowsPerKey*len(r.rows), maxRetainedRows) {
			r.isComplete = true
			return r.read(ctx, plan.True)
		}
	}
	slices.Sort(missing)
	for chunk := range slices.Chunk(missing, keysPerQuery) {
		if err := r.read(ctx, plan.NewKeySet(r.keys, chunk)); err != nil {
			return err
		}
	}
	return nil
}

func (r *KeyedReader) countRows(ctx context.Context) error {
	if r.totalRowCount != 0 {
		return nil
	}
	count := plan.Query{Entity: r.query.Entity, Where: r.query.Where, IsGrouped: true, ForbidsScan: true}
	count.Projection.Exprs = []plan.Expr{plan.RowCount}
	rows, err := r.runner.Collect(ctx, count, 0)
	switch {
	case queryerr.HasCode(err, queryerr.Unsupported) || queryerr.HasCode(err, queryerr.MissingFilter):
		r.totalRowCount = -1
	case err != nil:
		return err
	default:
		r.totalRowCount, _ = strconv.Atoi(rows[0].Values[0])
	}
	return nil
}

func (r *KeyedReader) read(ctx context.Context, filter plan.Predicate) error {
	query := r.query
	query.Where = plan.And(query.Where, filter)
	rows, err := r.runner.Collect(ctx, query, 0)
	for _, row := range rows {
		key := plan.NormalizeKey(strings.Join(row.Values[:len(r.keys)], value.KeySeparator), r.kinds)
		values, current := row.Values[len(r.keys):], r.rows[key]
		if row.Values[0] != "" && (current == nil || r.IsBetter != nil && r.IsBetter(values, current)) {
			r.rows[key] = values
		}
	}
	return err
}
