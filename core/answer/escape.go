package answer

import (
	"strings"

	"syrup/core/report"
)

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\u2028", `\u2028`, "\u2029", `\u2029`)

// EscapeLine writes line breaks and invisible characters as escapes, so that external text can neither start a line
// of its own nor hide words from a person.
func EscapeLine(text string) string { return lineBreaks.Replace(report.EscapeInvisible(text)) }
