package render

import (
	"strings"

	"syrup/core/answer"
)

// quote applies CSV's quoting, extended to whatever could make a value look like Syrup's own words.
func quote(text string) string {
	for i := range len(text) {
		switch character := text[i]; {
		case character == ',' || character == '"' || character == ';' || character == '=' || character < ' ',
			character == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ':'):
			return forceQuote(text)
		case character > '~' && answer.EscapeLine(text) != text:
			return forceQuote(text)
		}
	}
	return text
}

// quoteName leaves commas unquoted, since names are separated by semicolons.
func quoteName(name string) string {
	if withoutCommas := strings.ReplaceAll(name, ",", ""); quote(withoutCommas) == withoutCommas {
		return name
	}
	return forceQuote(name)
}

func forceQuote(text string) string {
	return `"` + answer.EscapeLine(strings.ReplaceAll(text, `"`, `""`)) + `"`
}
