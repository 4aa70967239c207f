package tokens

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// runeClass is a set of the character classes in o200k's split pattern.
type runeClass uint8

const (
	// wordHead has the letters that are not lower case, and wordTail those that are not upper or title case.
	// Marks belong to both.
	wordHead runeClass = 1 << iota
	wordTail
	number
	lineBreak
	// blank is white space other than lineBreak.
	blank
	// symbol is neither a letter, a number nor white space.
	symbol
)

func classifyRune(r rune) runeClass {
	switch {
	case unicode.IsLower(r):
		return wordTail
	case unicode.IsUpper(r), unicode.IsTitle(r):
		return wordHead
	case unicode.IsLetter(r):
		return wordHead | wordTail
	case unicode.IsMark(r):
		return wordHead | wordTail | symbol
	case unicode.IsNumber(r):
		return number
	case r == '\r', r == '\n':
		return lineBreak
	case unicode.IsSpace(r):
		return blank
	}
	return symbol
}

var asciiClasses = func() (classes [utf8.RuneSelf]runeClass) {
	for r := range classes {
		classes[r] = classifyRune(rune(r))
	}
	return classes
}()

// readClass returns the class of the character at offset, and the offset after it. The class is 0 at the end of text.
func readClass(text string, offset int) (class runeClass, nextOffset int) {
	if offset >= len(text) {
		return 0, offset
	}
	if text[offset] < utf8.RuneSelf {
		return asciiClasses[text[offset]], offset + 1
	}
	r, size := utf8.DecodeRuneInString(text[offset:])
	return classifyRune(r), offset + size
}

// skipClass returns the offset of the first character from offset on that is not in classes.
func skipClass(text string, offset int, classes runeClass) int {
	for {
		class, nextOffset := readClass(text, offset)
		if class&classes == 0 {
			return offset
		}
		offset = nextOffset
	}
}

// findPieceEnd returns the length of the first piece of a non-empty text. No token spans two pieces.
// It implements o200k's split pattern, whose lookahead package regexp does not support. The alternatives are:
//
//	[blank symbol]? wordHead* wordTail+ contraction?
//	[blank symbol]? wordHead+ wordTail* contraction?
//	number{1,3}
//	" "? symbol+ [\r\n/]*
//	\s* lineBreak+
//	\s+(?!\S)
//	\s+
func findPieceEnd(text string) int {
	const word = wordHead | wordTail
	first, secondOffset := readClass(text, 0)
	if first&word != 0 {
		return findWordEnd(text, 0)
	}
	second, thirdOffset := readClass(text, secondOffset)
	switch {
	case first == number:
		if second != number {
			return secondOffset
		}
		if third, end := readClass(text, thirdOffset); third == number {
			return end
		}
		return thirdOffset
	case first != lineBreak && second&word != 0:
		return findWordEnd(text, secondOffset)
	case first == symbol, text[0] == ' ' && second == symbol:
		end := skipClass(text, secondOffset, symbol)
		for end < len(text) && (text[end] == '\r' || text[end] == '\n' || text[end] == '/') {
			end++
		}
		return end
	}
	return findWhiteSpaceEnd(text)
}

var contractions = []string{"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}

func findWordEnd(text string, offset int) int {
	lastTailEnd := 0
	class, nextOffset := readClass(text, offset)
	for class&wordHead != 0 {
		if class&wordTail != 0 {
			lastTailEnd = nextOffset
		}
		offset = nextOffset
		class, nextOffset = readClass(text, offset)
	}
	if class&wordTail != 0 {
		offset = skipClass(text, nextOffset, wordTail)
	} else if lastTailEnd > 0 {
		// The first alternative backtracks to the last character that can end a word.
		offset = lastTailEnd
	}
	if rest := text[offset:]; strings.HasPrefix(rest, "'") {
		for _, contraction := range contractions {
			if strings.EqualFold(rest[:min(len(rest), len(contraction))], contraction) {
				return offset + len(contraction)
			}
		}
	}
	return offset
}

func findWhiteSpaceEnd(text string) int {
	end := skipClass(text, 0, blank|lineBreak)
	if index := strings.LastIndexAny(text[:end], "\r\n"); index >= 0 {
		return index + 1
	}
	// The last blank belongs to the next piece, unless it is the only one.
	if _, lastSize := utf8.DecodeLastRuneInString(text[:end]); end < len(text) && end > lastSize {
		return end - lastSize
	}
	return end
}
