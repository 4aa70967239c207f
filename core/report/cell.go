package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// invisible holds the characters that hide text, reorder it or break a line without being displayed.
// Joiners, direction marks and variation selectors are absent: Persian, Hebrew and Japanese names contain them.
var invisible = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0000, Hi: 0x0008, Stride: 1}, // C0 controls, except tab, line feed and carriage return
		{Lo: 0x000B, Hi: 0x000C, Stride: 1},
		{Lo: 0x000E, Hi: 0x001F, Stride: 1},
		{Lo: 0x007F, Hi: 0x009F, Stride: 1}, // delete and C1 controls, with U+0085
		{Lo: 0x200B, Hi: 0x200B, Stride: 1}, // zero-width space
		{Lo: 0x2028, Hi: 0x202E, Stride: 1}, // line separators, bidirectional embeddings and overrides
		{Lo: 0x2060, Hi: 0x206F, Stride: 1}, // invisible operators and bidirectional isolates
		{Lo: 0xFEFF, Hi: 0xFEFF, Stride: 1}, // byte-order mark
		{Lo: 0xFFF9, Hi: 0xFFFB, Stride: 1}, // interlinear annotations
		{Lo: 0xFFFE, Hi: 0xFFFF, Stride: 1}, // noncharacters, which XML forbids
	},
	R32:         []unicode.Range32{{Lo: 0xE0000, Hi: 0xE007F, Stride: 1}}, // tag characters
	LatinOffset: 4,
}

func isInvisible(r rune) bool {
	return (r < ' ' || r > '~') && unicode.Is(invisible, r)
}

// EscapeInvisible replaces each invisible character of text with an escape such as \u202E,
// and each invalid byte with U+FFFD. Tabs and line breaks are unchanged.
func EscapeInvisible(text string) string {
	if !strings.ContainsFunc(text, isInvisible) && utf8.ValidString(text) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case !isInvisible(r):
			escaped.WriteRune(r)
		case r > 0xFFFF:
			fmt.Fprintf(&escaped, `\U%08X`, r)
		default:
			fmt.Fprintf(&escaped, `\u%04X`, r)
		}
	}
	return escaped.String()
}

// cellSeparators start a new cell in a spreadsheet whose list separator is not the comma.
const cellSeparators = ";\t\r\n"

// EncodeCSVField returns untrusted text as one field of a comma-separated file.
//
// A spreadsheet that splits on semicolons ignores quotes that begin after a comma, so every part of text
// that could start a cell there is guarded against formulas. encoding/csv cannot quote on a semicolon.
func EncodeCSVField(text string) string {
	text = EscapeInvisible(text)
	if !strings.ContainsAny(text, `,"`+cellSeparators) {
		return CellText(text)
	}
	var field strings.Builder
	field.WriteByte('"')
	for text != "" {
		end := strings.IndexAny(text, cellSeparators) + 1
		if end == 0 {
			end = len(text)
		}
		part := text[:end]
		// A doubled quote at the start of a cell is an empty string, after which a formula can begin.
		if unquoted := strings.TrimLeft(part, `" `); CellText(unquoted) != unquoted {
			field.WriteByte('\'')
		}
		field.WriteString(strings.ReplaceAll(part, `"`, `""`))
		text = text[end:]
	}
	field.WriteByte('"')
	return field.String()
}
