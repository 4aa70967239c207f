package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"syrup/core/query/queryerr"
)

type tokenKind int

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuoted
	tokenSymbol
)

type token struct {
	kind tokenKind
	text string
	// start and end are byte offsets, so that an unquoted value of several words keeps its spacing.
	start, end int
}

// is reports whether the token is one of the keywords or symbols in spellings, in any letter case.
func (t token) is(spellings ...string) bool {
	return t.kind != tokenQuoted && equalsAny(t.text, spellings...)
}

func equalsAny(text string, spellings ...string) bool {
	return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(text, spelling) })
}

var symbols = []string{"<=", ">=", "!=", "<>", "==", "&&", "||", "=", "<", ">", "≤", "≥", "≠", "(", ")", "[", "]", ","}

// Word processors and chat windows replace straight quotes with the later pairs.
const (
	openingQuotes = `'"‘“„` + "`"
	closingQuotes = `'"’”“` + "`"
)

func matchSymbol(text string) string {
	for _, symbol := range symbols {
		if strings.HasPrefix(text, symbol) {
			return symbol
		}
	}
	return ""
}

func tokenize(text string) ([]token, error) {
	var tokens []token
	for offset := 0; ; {
		offset = len(text) - len(strings.TrimLeftFunc(text[offset:], unicode.IsSpace))
		if offset == len(text) {
			return append(tokens, token{kind: tokenEnd, start: offset, end: offset}), nil
		}
		next, err := scanToken(text, offset)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, next)
		offset = next.end
	}
}

func scanToken(text string, start int) (token, error) {
	if symbol := matchSymbol(text[start:]); symbol != "" {
		return token{tokenSymbol, symbol, start, start + len(symbol)}, nil
	}
	for offset := start; offset < len(text); {
		character, size := utf8.DecodeRuneInString(text[offset:])
		opensQuote := offset == start && strings.ContainsRune(openingQuotes, character)
		if opensQuote || character == '\'' && isLiteralPrefix(text[start:offset]) {
			unquoted, length, err := scanQuoted(text[offset:])
			return token{tokenQuoted, unquoted, start, offset + length}, err
		}
		if unicode.IsSpace(character) || matchSymbol(text[offset:]) != "" {
			return token{tokenWord, text[start:offset], start, offset}, nil
		}
		offset += size
	}
	return token{tokenWord, text[start:], start, len(text)}, nil
}

// isLiteralPrefix distinguishes datetime'…' and Namespace.Enum'…' from O'Brien.
func isLiteralPrefix(text string) bool {
	dotIndex := strings.LastIndexByte(text, '.')
	return dotIndex > 0 && dotIndex < len(text)-2 ||
		equalsAny(text, "datetime", "datetimeoffset", "date", "time", "guid", "binary", "x")
}

// scanQuoted reads a quoted value. A quote inside it is doubled, escaped, or followed by a letter.
func scanQuoted(text string) (unquoted string, length int, err error) {
	opening, offset := utf8.DecodeRuneInString(text)
	closing := string([]rune(closingQuotes)[slices.Index([]rune(openingQuotes), opening)])
	var content strings.Builder
	for offset < len(text) {
		rest := text[offset:]
		afterQuote, isQuote := strings.CutPrefix(rest, closing)
		switch {
		case isQuote && strings.HasPrefix(afterQuote, closing):
			content.WriteString(closing)
			offset += 2 * len(closing)
		case isQuote && !startsWithLetter(afterQuote):
			return content.String(), offset + len(closing), nil
		case strings.HasPrefix(rest, `\`+closing) && startsWithLetter(rest[1+len(closing):]):
			offset++
		default:
			content.WriteByte(text[offset])
			offset++
		}
	}
	return "", 0, queryerr.New(queryerr.Syntax, "The quote before %.30q is never closed.", content.String())
}

func startsWithLetter(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first)
}
