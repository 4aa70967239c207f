package tokens

import (
	"bufio"
	"bytes"
	"hash/maphash"
	"io"
	"math"
	"sync"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// rank orders merges: the pair with the lowest rank is merged first. It is the offset of the token's line in the
// vocabulary file, which has a line "BASE64 NUMBER" for each token, in ascending order of NUMBER.
type rank uint32

const (
	vocabularyFile      = "o200k_base.tiktoken"
	noRank         rank = math.MaxUint32

	// slotCount is a power of two above the vocabulary's 199,998 tokens.
	slotCount = 1 << 18
	// rankBits holds any offset in the file of 3.6 MB.
	rankBits = 22
	rankMask = 1<<rankBits - 1
)

// vocabulary is a hash table with linear probing, whose keys stay in the embedded file.
type vocabulary struct {
	file io.ReaderAt
	seed maphash.Seed
	// A slot is 0 if it is empty. Otherwise it has a rank in its low rankBits, and a non-zero hash tag above them.
	slots []uint32
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	file, err := assets.Assets.Open(vocabularyFile)
	if err != nil {
		panic(err) // The file is embedded.
	}
	v := &vocabulary{file: file.(io.ReaderAt), seed: maphash.MakeSeed(), slots: make([]uint32, slotCount)}
	lines := bufio.NewReaderSize(file, 32<<10)
	for offset := uint32(0); ; {
		line, err := lines.ReadSlice('\n')
		if err != nil {
			return v
		}
		index, tag := v.hashKey(line[:bytes.IndexByte(line, ' ')+1])
		for v.slots[index] != 0 {
			index = (index + 1) % slotCount
		}
		v.slots[index] = tag | offset
		offset += uint32(len(line))
	}
})

func (v *vocabulary) hashKey(key []byte) (index, tag uint32) {
	hash := maphash.Bytes(v.seed, key)
	return uint32(hash % slotCount), uint32(hash>>32)&^rankMask | 1<<rankBits
}

// findRank returns the rank of the line that starts with key, or noRank. buffer has the length of key.
func (v *vocabulary) findRank(key, buffer []byte) rank {
	index, tag := v.hashKey(key)
	for ; v.slots[index] != 0; index = (index + 1) % slotCount {
		if v.slots[index]&^rankMask != tag {
			continue
		}
		offset := v.slots[index] & rankMask
		if _, err := v.file.ReadAt(buffer, int64(offset)); err == nil && bytes.Equal(buffer, key) {
			return rank(offset)
		}
	}
	return noRank
}
