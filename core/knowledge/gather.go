package knowledge

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"
)

// ErrSlow is the failure of a search that the others did not wait for.
var ErrSlow = errors.New("it did not answer in time")

// Search is one source's part in a merged search.
type Search func(context.Context) ([]Hit, error)

// Gather runs the searches at once and merges their hits by rank, earlier searches first.
// Once timeout has passed and there is a likely hit, it waits no longer. failures has an entry for each search.
func Gather(ctx context.Context, searches []Search, limit int, timeout time.Duration) (hits []Hit, failures []error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		index int
		hits  []Hit
		err   error
	}
	outcomes := make(chan outcome, len(searches))
	for i, search := range searches {
		failures = append(failures, ErrSlow)
		go func() {
			found, err := search(ctx)
			outcomes <- outcome{i, found, err}
		}()
	}

	timer := time.NewTimer(timeout)
	defer timer.Stop()
	lists := make([][]Hit, len(searches))
	hasLikelyHit, isLate := false, false
	for pending := len(searches); pending > 0 && (!isLate || !hasLikelyHit); {
		select {
		case done := <-outcomes:
			lists[done.index], failures[done.index] = done.hits, done.err
			pending--
			hasLikelyHit = hasLikelyHit || len(done.hits) > 0 && !done.hits[0].IsUnlikely
		case <-timer.C:
			isLate = true
		}
	}
	return interleave(slices.DeleteFunc(lists, func(list []Hit) bool { return len(list) == 0 }), limit), failures
}

// interleave takes the lists' hits in turns, and unlikely hits last. Their scores do not compare, so those of a mixed
// list come from the rank.
func interleave(lists [][]Hit, limit int) []Hit {
	var likely, unlikely []Hit
	for rank := range limit {
		for _, list := range lists {
			if rank >= len(list) {
				continue
			}
			hit := list[rank]
			if len(lists) > 1 {
				hit.Score = RankScore(rank)
			}
			if hit.IsUnlikely {
				unlikely = append(unlikely, hit)
			} else {
				likely = append(likely, hit)
			}
		}
	}
	if len(likely) > 0 {
		for i := range unlikely {
			unlikely[i].Score = 0
		}
	}
	return append(likely, unlikely...)[:min(len(likely)+len(unlikely), limit)]
}

// RankScore is the score of a hit that has only a rank, counted from 0.
func RankScore(rank int) float64 { return math.Round(100/float64(rank+1)) / 100 }
