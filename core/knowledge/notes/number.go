package notes

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		number = `0*([1-9]\d{0,9})`
		typed  = `(?:(?:sap|oss)[ _-]*)?(?:(?:security )?note|s-?note|kba|knowledge base article|hinweis)?[ :#]*(?:no\.|nr\.|number)? *` + number + `\.?`
		linked = `(?:https?://)?(?:[\w-]+\.)*(?:sap\.com|demo\.invalid)/\S*?(?:notes|knowledge/(?:preview/)?[a-z]{2})/` + number + `(?:[/?#]\S*)?`
		// A copied heading, which has at least five digits: "404 - Not Found" is not one.
		titled = `(?:sap note |kba )?0*([1-9]\d{4,9}) [-–] .+`
	)
	return regexp.MustCompile(`(?i)^(?:` + typed + `|` + linked + `|` + titled + `)$`)
})

// ParseNumber reads a note's number from the ways people write it: 0002744792, "SAP Note 2744792" or a link.
func ParseNumber(text string) (string, error) {
	plain := strings.Trim(strings.Join(strings.Fields(norm.NFKC.String(text)), " "), "\"'<>\ufeff\u200b")
	if match := numberPattern().FindStringSubmatch(plain); match != nil {
		return strings.Join(match[1:], ""), nil
	}
	return "", fmt.Errorf("%s is not a note number such as 2744792. sap_note_search finds notes by keywords.",
		quoteText(text, 30))
}

func trimZeros(number string) string { return strings.TrimLeft(number, "0") }
