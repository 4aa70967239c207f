package tokens

import (
	"encoding/base64"
	"hash/maphash"
	"slices"
	"sync"
)

// counter holds the buffers of byte-pair encoding, so that counting does not allocate.
type counter struct {
	token     [maxTokenBytes]byte
	key, line [2 * maxTokenBytes]byte
	// parts is a doubly linked list of a piece's current tokens, indexed by their offset in the piece.
	parts []part
	// merges is a tournament tree. Leaf len(parts)+offset has the rank of merging the part at offset with the next,
	// above that offset. Each other node is the minimum of its children, so node 1 is the next merge.
	merges []uint64
	// recent is a direct-mapped cache. Tables and JSON repeat the same few pieces between their numbers.
	recent [1 << 10]cachedPiece
}

type cachedPiece struct {
	length, tokenCount uint8
	text               [30]byte
}

type part struct{ previous, next int32 }

// maxPooledParts keeps the buffers of an unusually long piece out of the pool.
const maxPooledParts = 1 << 10

var (
	counters  = sync.Pool{New: func() any { return new(counter) }}
	cacheSeed = maphash.MakeSeed()
)

func acquireCounter() *counter { return counters.Get().(*counter) }

func (c *counter) release() {
	if cap(c.parts) <= maxPooledParts {
		counters.Put(c)
	}
}

func (c *counter) findRank(token string) rank {
	if len(token) > maxTokenBytes {
		return noRank
	}
	key := append(base64.StdEncoding.AppendEncode(c.key[:0], append(c.token[:0], token...)), ' ')
	return loadVocabulary().findRank(key, c.line[:len(key)])
}

// countPiece returns the number of tokens in one piece of the split pattern.
func (c *counter) countPiece(piece string) int {
	// Each byte is a token, and so is each number of up to three digits.
	if len(piece) == 1 || isDigits(piece) {
		return 1
	}
	cached := &c.recent[maphash.String(cacheSeed, piece)%uint64(len(c.recent))]
	if len(piece) > len(cached.text) {
		return c.mergeBytes(piece)
	}
	if string(cached.text[:cached.length]) != piece {
		cached.length = uint8(copy(cached.text[:], piece))
		cached.tokenCount = uint8(c.mergeBytes(piece))
	}
	return int(cached.tokenCount)
}

// mergeBytes applies byte-pair encoding to piece in O(n log n), and returns the number of tokens.
func (c *counter) mergeBytes(piece string) int {
	if c.findRank(piece) != noRank {
		return 1
	}
	length := int32(len(piece))
	c.parts = slices.Grow(c.parts[:0], len(piece))[:length]
	c.merges = slices.Grow(c.merges[:0], 2*len(piece))[:2*length]
	for offset := range length {
		c.parts[offset] = part{previous: offset - 1, next: offset + 1}
	}
	for offset := range length {
		c.merges[length+offset] = c.rankMerge(piece, offset)
	}
	for node := length - 1; node > 0; node-- {
		c.merges[node] = min(c.merges[2*node], c.merges[2*node+1])
	}

	tokenCount := len(piece)
	for ; rank(c.merges[1]>>32) != noRank; tokenCount-- {
		left := int32(c.merges[1])
		right := c.parts[left].next
		end := c.parts[right].next
		c.parts[left].next = end
		if end < length {
			c.parts[end].previous = left
		}
		c.setMerge(right, noMerge)
		c.setMerge(left, c.rankMerge(piece, left))
		if previous := c.parts[left].previous; previous >= 0 {
			c.setMerge(previous, c.rankMerge(piece, previous))
		}
	}
	return tokenCount
}

const noMerge = uint64(noRank) << 32

// rankMerge returns the leaf of the part at offset.
func (c *counter) rankMerge(piece string, offset int32) uint64 {
	next := c.parts[offset].next
	if int(next) == len(piece) {
		return noMerge
	}
	return uint64(c.findRank(piece[offset:c.parts[next].next]))<<32 | uint64(offset)
}

func (c *counter) setMerge(offset int32, leaf uint64) {
	node := len(c.parts) + int(offset)
	c.merges[node] = leaf
	for node /= 2; node > 0; node /= 2 {
		c.merges[node] = min(c.merges[2*node], c.merges[2*node+1])
	}
}
