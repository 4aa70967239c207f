package knowledge

import "slices"

// Scored is an index into the caller's list, with its score.
type Scored struct {
	Index int
	Score float64
}

// InsertBest adds entry to a list of at most maxLength entries, highest score first. Ties keep their insertion order.
func InsertBest(list []Scored, entry Scored, maxLength int) []Scored {
	position := len(list)
	for position > 0 && list[position-1].Score < entry.Score {
		position--
	}
	if position == maxLength {
		return list
	}
	return slices.Insert(list[:min(len(list), maxLength-1)], position, entry)
}
