package terms_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"syrup/core/knowledge/terms"
)

func coverage(query, text string) float64 {
	var analyzer terms.Analyzer
	return analyzer.ComputeCoverage(text, terms.Parse(query))
}

func TestIdentifiersCountWholeAndSplit(t *testing.T) {
	for text, expected := range map[string]string{
		"groupHeaderFactory": "groupheaderfactori group header factori",
		"CL_ABAP_GZIP":       "clabapgzip cl abap gzip",
		"/UI5/X":             "ui5 ui5x x",
		"@UI.LineItem":       "ui uilineitem lineitem line item",
		"ODataListBinding":   "odatalistbind odata list bind",
		"the URLs":           "url",
		"Größe 日本":           "große 日 日本 本",
	} {
		var analyzer terms.Analyzer
		var got []string
		for token := range analyzer.Tokens(text) {
			got = append(got, token.Term)
		}
		if strings.Join(got, " ") != expected {
			t.Errorf("%q gave %q, expected %q", text, got, expected)
		}
	}
}

func TestFormsOfAWordMatch(t *testing.T) {
	for query, text := range map[string]string{
		"extending": "extensions", "subscribe": "subscription", "created": "creation", "register": "registration",
		"convert": "conversion", "compare": "comparison", "define": "definition", "modify": "modification", "consume": "consumption",
		"child": "children", "indexes": "indices", "analyze": "analysis", "binding": "bound", "builds": "built", "catch": "caught",
		"choose": "chosen", "hiding": "hidden", "keep": "kept", "sending": "sent", "shows": "shown", "throw": "thrown", "writing": "written",
		"localized": "localization", "authorisation": "authorized", "cafe": "Café",
	} {
		if got := coverage(query, text); got != 1 {
			t.Errorf("%q matches %q by %v", query, text, got)
		}
	}
}

func TestLookalikesStayApart(t *testing.T) {
	for query, text := range map[string]string{
		"controller": "control", "responsive": "response", "localized": "local", "importance": "import",
		"personalization": "personal", "container": "contains", "authorization": "author", "settings": "set", "production": "product",
	} {
		if got := coverage(query, text); got != 0 {
			t.Errorf("%q matches %q by %v", query, text, got)
		}
	}
}

func TestSynonymsCountLessThanTheWord(t *testing.T) {
	for query, text := range map[string]string{"itab": "internal", "value help": "ValueList", "change log": "changelog", "db": "database"} {
		if got := coverage(query, text); got <= 0 || got >= 1 {
			t.Errorf("%q matches %q by %v", query, text, got)
		}
	}
	if got := coverage("foundry", "nothing but cf"); got != 0 {
		t.Errorf("a one-way synonym matches the other way, by %v", got)
	}
}

func TestKeywords(t *testing.T) {
	for query, expected := range map[string][]string{
		"How do I use the WHERE clause in /UI5/X?": {"WHERE", "clause", "/UI5/X"},
		"to be or": {"to", "be", "or"},
		`"*"`:      nil,
	} {
		if got := terms.ExtractKeywords(query); !slices.Equal(got, expected) {
			t.Errorf("%q gave %q", query, got)
		}
	}
}

func TestExcerptStartsAtTheSentenceThatAnswers(t *testing.T) {
	isIgnored := strings.Repeat("Nothing of note happens here. ", 30)
	var analyzer terms.Analyzer
	got := analyzer.ExtractExcerpt("Limits", isIgnored+"Set the growing threshold to 20. "+isIgnored,
		terms.Parse("growing threshold"), 100)
	if !strings.HasPrefix(got, "Set the growing threshold to 20.") || len(got) > 110 {
		t.Errorf("got %q", got)
	}
}

func TestAnyExcerptIsShortAndWellFormed(t *testing.T) {
	piece := rapid.OneOf(
		rapid.String(),
		rapid.SampledFrom(
			[]string{
				"draft ",
				"cds.spawn",
				"CL_X",
				". ",
				"\n",
				"日本語",
				"é",
				strings.Repeat("x", 200),
				strings.Repeat("ü ", 90),
			},
		),
	)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "text"), "")
		query := strings.Join(rapid.SliceOf(piece).Draw(t, "query"), " ")
		width := rapid.IntRange(20, 500).Draw(t, "width")
		var analyzer terms.Analyzer
		got := analyzer.ExtractExcerpt("", text, terms.Parse(query), width)
		if !utf8.ValidString(got) || strings.Contains(got, "\n") || len(got) > width+10 {
			t.Fatalf("got %q", got)
		}
	})
}
