// Package tokens counts text exactly as OpenAI's o200k_base tokenizer does.
//
// Every call is counted, so each server process holds the vocabulary. Tokenizer libraries keep it as a map of
// 12 MB. This package only counts, which needs an index of 1 MB into the embedded vocabulary file.
package tokens

import (
	"math"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	// sampleBytes is how much of a large text Estimate reads.
	sampleBytes = 16 << 10
	// maxTokenBytes is the length of the longest token in the vocabulary.
	maxTokenBytes = 128
)

// Count returns the exact number of o200k tokens in text.
func Count(text string) int {
	counter := acquireCounter()
	defer counter.release()
	tokenCount := 0
	for text != "" {
		length := findPieceEnd(text)
		tokenCount += counter.countPiece(text[:length])
		text = text[length:]
	}
	return tokenCount
}

// Estimate returns the tokens of a text of size bytes that starts with sample. It is exact for short texts.
func Estimate(sample string, size int64) int {
	sample = sample[:min(len(sample), sampleBytes)]
	if sample == "" {
		return 0
	}
	return int(int64(Count(sample)) * size / int64(len(sample)))
}

// Cost is what text takes of a budget: its count for a model that spends a token on each digit.
func Cost(text string) int {
	remaining, _ := spendBudget(text, math.MaxInt, false)
	return math.MaxInt - remaining
}

// Fits reports whether the Cost of text is at most budget. It counts no more of text than the result requires.
func Fits(text string, budget int) bool {
	remaining, uncountedBytes := spendBudget(text, budget, true)
	return uncountedBytes <= remaining
}

// spendBudget subtracts the cost of text from budget. With stopsEarly, it stops when the uncounted bytes
// must fit, at one token for each byte, or cannot fit, at maxTokenBytes for each token.
func spendBudget(text string, budget int, stopsEarly bool) (remaining, uncountedBytes int) {
	counter := acquireCounter()
	defer counter.release()
	for text != "" {
		if stopsEarly && (len(text) <= budget || len(text)/maxTokenBytes > budget) {
			break
		}
		piece := text[:findPieceEnd(text)]
		text = text[len(piece):]
		if isDigits(piece) {
			budget -= len(piece)
		} else {
			budget -= counter.countPiece(piece)
		}
	}
	return budget, len(text)
}

// isDigits reports whether text consists of ASCII digits.
func isDigits(text string) bool {
	for index := range len(text) {
		if text[index]-'0' > 9 {
			return false
		}
	}
	return true
}

// Clip shortens text to the budget, ending it with "…" if anything was cut.
func Clip(text string, budget int) string {
	if Fits(text, budget) {
		return text
	}
	truncate := func(length int) string {
		for length > 0 && length < len(text) && !utf8.RuneStart(text[length]) {
			length--
		}
		return strings.TrimRight(text[:length], " \n") + "…"
	}
	tooLong := sort.Search(min(len(text), budget*8), func(length int) bool { return !Fits(truncate(length), budget) })
	return truncate(max(tooLong-1, 0))
}
