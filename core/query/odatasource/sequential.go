package odatasource

import (
	"context"
	"hash/maphash"

	"syrup/core/odata"
	"syrup/core/query/executor"
	"syrup/core/query/plan"
	"syrup/core/query/schema"
	"syrup/core/value"
)

// The readers in this file serve sets that cannot be paged by key. They notice rows that move, but cannot tolerate them.

func (s *scanner) listIdentityIndexes() []int {
	indexes := make([]int, len(s.identity))
	for i, field := range s.identity {
		indexes[i] = plan.IndexOf(s.fields, field)
	}
	return indexes
}

// readByOffset pages by $skip. Each page starts on the last row of the one before, so a posted or deleted row breaks
// the chain.
func (s *scanner) readByOffset(ctx context.Context, filter plan.Predicate, emit executor.EmitFunc) error {
	request, identity := s.getFirstRequest(filter), s.listIdentityIndexes()
	var firstKey, lastKey string
	readCount, count := 0, -1
	for hasMore := true; hasMore; {
		page, err := s.fetch(ctx, request, readCount == 0)
		if err == nil && readCount == 0 && page.count >= 0 {
			count, err = page.count, s.expect(page.count)
		}
		if err != nil {
			return err
		}
		rows := page.rows
		if _, isPlausible := s.checkOrder(rows, s.order); !isPlausible {
			return schema.NewCapabilityError(s.entity, schema.OrderBy, schema.Proven)
		}
		switch {
		case readCount == 0 && len(rows) > 0:
			firstKey = rows[0].JoinKey(identity)
		case readCount == 0:
		case len(rows) > 0 && rows[0].JoinKey(identity) == lastKey:
			rows = rows[1:]
		case len(rows) > 0 && rows[0].JoinKey(identity) == firstKey:
			return schema.NewCapabilityError(s.entity, schema.Skip, schema.Proven)
		default:
			return newRowsMovedError()
		}
		readCount += len(rows)
		hasMore = len(rows) > 0 && (page.hasLink || len(page.rows) == page.size || readCount < count || s.mayBeCapped(page))
		if hasMore {
			lastKey = rows[len(rows)-1].JoinKey(identity)
		}
		if err := emit(rows); err != nil {
			return err
		}
		request.skip, request.includesCount = readCount-1, false
	}
	if readCount < count {
		return newRowsMovedError()
	}
	return nil
}

// readByLinks follows the service's own next links. It watches for repeated keys, and checks the count.
func (s *scanner) readByLinks(ctx context.Context, filter plan.Predicate, emit executor.EmitFunc) error {
	identity, seed := s.listIdentityIndexes(), maphash.MakeSeed()
	// responseOfKey holds the number of the response in which each key was seen.
	responseOfKey := map[uint64]int{}
	var rows []value.Row
	responseCount := 0
	var reader odata.Reader
	reader.OnCount = func(count int) error {
		if responseCount > 0 {
			return nil
		}
		return s.expect(count)
	}
	reader.OnRow = func(row value.Row) error {
		// Some views repeat a key. Only a repetition in another response shows that rows moved.
		key := maphash.String(seed, row.JoinKey(identity))
		if earlier, isRepeated := responseOfKey[key]; isRepeated && earlier != responseCount && len(identity) > 0 {
			return newRowsMovedError()
		}
		responseOfKey[key], rows = responseCount, append(rows, row)
		if len(rows) > s.budget.GetRemaining() {
			return s.budget.Add(ctx, s.scan, len(rows))
		}
		return nil
	}
	reader.AfterPage = func() error {
		if _, isPlausible := s.checkOrder(rows, s.order); !isPlausible && s.scan.IsOrdered {
			return schema.NewCapabilityError(s.entity, schema.OrderBy, schema.Proven)
		}
		complete := rows
		rows, responseCount = nil, responseCount+1
		return emit(complete)
	}
	response, err := s.send(ctx, s.getFirstRequest(filter), 0, reader)
	if err == nil && response.Rows < response.Count {
		return newRowsMovedError()
	}
	return err
}
