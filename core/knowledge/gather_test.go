package knowledge_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"syrup/core/knowledge"
)

func newDelayedSearch(after time.Duration, ids ...string) knowledge.Search {
	return func(ctx context.Context) (hits []knowledge.Hit, err error) {
		select {
		case <-time.After(after):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		for _, id := range ids {
			hits = append(hits, knowledge.Hit{ID: id, Score: 7})
		}
		return hits, nil
	}
}

func TestGather(t *testing.T) {
	failing := func(context.Context) ([]knowledge.Hit, error) { return nil, errors.New("down") }
	for name, c := range map[string]struct {
		searches []knowledge.Search
		expected string
	}{
		"hits take turns":            {[]knowledge.Search{newDelayedSearch(time.Second, "a", "b", "c"), newDelayedSearch(0, "x", "y")}, "a=1 x=1 b=0.5 y=0.5 [<nil> <nil>] 1s"},
		"one list keeps its scores":  {[]knowledge.Search{newDelayedSearch(0, "a"), failing}, "a=7 [<nil> down] 0s"},
		"a slow one is left behind":  {[]knowledge.Search{newDelayedSearch(0, "a"), newDelayedSearch(time.Hour, "x")}, "a=7 [<nil> it did not answer in time] 3s"},
		"with no hit, it is awaited": {[]knowledge.Search{newDelayedSearch(0), newDelayedSearch(time.Minute, "x")}, "x=7 [<nil> <nil>] 1m0s"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				started := time.Now() // The bubble's clock, which only waiting moves.
				hits, failures := knowledge.Gather(t.Context(), c.searches, 4, 3*time.Second)
				var got strings.Builder
				for _, hit := range hits {
					fmt.Fprintf(&got, "%s=%v ", hit.ID, hit.Score)
				}
				if fmt.Fprint(&got, failures, " ", time.Since(started)); got.String() != c.expected {
					t.Errorf("got %q, expected %q", &got, c.expected)
				}
			})
		})
	}
}
