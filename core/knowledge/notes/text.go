package notes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"syrup/core/web"
)

// chapter is one part of a note's long text, such as Symptom.
type chapter struct {
	// name is what the section argument calls it, in every language.
	name    string
	heading string
	html    string
}

// chapterName returns the name of one of SAP's standard chapters, which notes and articles head differently.
func chapterName(heading string) string {
	switch normalizeHeading(heading) {
	case "symptom", "symptoms":
		return "symptom"
	case "solution", "resolution", "lösung":
		return "solution"
	case "cause", "reason", "reasonandprerequisites", "ursache", "ursacheundvoraussetzungen":
		return "cause"
	case "otherterms", "keywords", "weiterebegriffe":
		return "keywords"
	}
	return ""
}

var (
	headingPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)<h3\b([^>]*)>(.*?)</h3>`) })
	sectionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`class="[^"]*\bsection\b`) })
	idPattern      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bid="([^"]*)"`) })
)

// chapters cuts the long text at SAP's own headings, not at the author's, and puts Symptom and Solution first.
func chapters(longText string) []chapter {
	found, start := []chapter{{}}, 0
	for _, at := range headingPattern().FindAllStringSubmatchIndex(longText, -1) {
		attributes, heading := longText[at[2]:at[3]], web.PlainText(longText[at[4]:at[5]])
		name := chapterName(heading)
		if id := idPattern().FindStringSubmatch(attributes); id != nil {
			name = cmp.Or(chapterName(id[1]), name)
		}
		repeated := slices.ContainsFunc(found, func(c chapter) bool { return c.name == name })
		if repeated && !sectionPattern().MatchString(attributes) {
			continue
		}
		found[len(found)-1].html, start = longText[start:at[0]], at[1]
		found = append(found, chapter{name: cmp.Or(name, strings.ToLower(heading)), heading: heading})
	}
	found[len(found)-1].html = longText[start:]

	rank := func(c chapter) int {
		return map[string]int{"": -3, "symptom": -2, "solution": -1, "keywords": 1}[c.name]
	}
	slices.SortStableFunc(found, func(a, b chapter) int { return rank(a) - rank(b) })
	return found
}

// markdown converts a note's HTML, after mending what SAP's editors do to it.
func (l *Library) markdown(source string) (string, error) {
	page, err := goquery.NewDocumentFromReader(strings.NewReader(strings.ReplaceAll(source, "&#65279;", "")))
	if err != nil {
		return "", err
	}
	// A link that shows a note's number says nothing more, and costs fifteen tokens.
	for _, link := range page.Find("a[href]").EachIter() {
		href := link.AttrOr("href", "")
		if strings.HasPrefix(href, "/notes/") {
			href = "me.sap.com" + href
		}
		if number, err := ParseNumber(href); err == nil && strings.Contains(link.Text(), number) {
			link.ReplaceWithSelection(link.Contents())
		}
	}
	// Listings come as lines of non-breaking spaces between <br>s, in elements that Markdown would put on one line.
	for _, listing := range page.Find("code:has(br):not(pre code), tt:has(br)").EachIter() {
		listing.Find("br").ReplaceWithHtml("\u2028")
		listing.Find("p").AppendHtml("\u2028")
		lines := strings.NewReplacer("\n", "", "\u2028", "\n", "\u00a0", " ").Replace(listing.Text())
		listing.ReplaceWithHtml("<pre>" + html.EscapeString(shortenRuns(strings.Trim(lines, " \n"))) + "</pre>")
	}
	// The picture is lost, but a reader must know that the steps may be in it.
	page.Find("img").ReplaceWithHtml("[picture]")
	mended, err := page.Html()
	if err != nil {
		return "", err
	}
	return web.Markdown(mended, l.portal)
}

var paddingPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\|.*?) +\|$|^(---)-+$`) })

// shortenRuns takes the padding out of the boxes that SAP draws around manual activities.
func shortenRuns(listing string) string {
	return paddingPattern().ReplaceAllString(listing, "$1$2")
}

// normalizeHeading drops case and separators, so that "Side effects" and "side_effects" are one name.
func normalizeHeading(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-:", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
