package answer_test

import (
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"syrup/core/answer"
	"syrup/core/knowledge"
	"syrup/core/tokens"
)

func numberedDocument(paragraphs int) knowledge.Document {
	var text strings.Builder
	for i := range paragraphs {
		fmt.Fprintf(&text, "Paragraph %d says what to do. It has a second sentence.\n\n", i)
	}
	return knowledge.Document{ID: "/guide/a", Title: "A guide", URL: "https://example.com/a", Text: text.String()}
}

func TestPagesFitAndJoinUp(t *testing.T) {
	piece := rapid.SampledFrom(
		[]string{
			"word ",
			"\n\n",
			"\n",
			"## Head\n\n",
			"\n```go\n",
			"\n```\n",
			"| a | b |\n",
			"4711081512 ",
			"日本語",
			`"\`,
			"🎨",
			". ",
			strings.Repeat("x", 300),
			strings.Repeat("Some plain prose. ", 20),
		},
	)
	rapid.Check(t, func(t *rapid.T) {
		document := numberedDocument(0)
		document.Text = strings.Join(rapid.SliceOfN(piece, 0, 60).Draw(t, "text"), "")
		budget := rapid.IntRange(answer.MinBudget, 500).Draw(t, "budget")
		page := func(number int, format answer.Format) answer.Answer {
			got, err := answer.Page(document, number, answer.Style{Format: format, Budget: budget})
			if err != nil || !tokens.Fits(got.Body+got.Remarks, budget) || !utf8.ValidString(got.Body) {
				t.Fatalf("page %d as %s: %v, %+v", number, format, err, got)
			}
			return got
		}
		page(answer.AllPages, answer.Text)
		page(answer.AllPages, answer.JSON)
		for number := 1; strings.Contains(page(number, answer.Text).Body, "more: page="); {
			number++
		}
		joined := ""
		for number, more := 1, true; more; number++ {
			got := page(number, answer.JSON)
			var part knowledge.Document
			if err := json.Unmarshal([]byte(got.Body), &part); err != nil {
				t.Fatal(err)
			}
			joined, more = joined+part.Text, strings.Contains(got.Remarks, "more: page=")
		}
		if joined != document.Text {
			t.Fatalf("the pages join up to %q", joined)
		}
	})
}

func TestPageEndsAtAParagraph(t *testing.T) {
	style := answer.Style{Format: answer.Text, Budget: 300}
	got, err := answer.Page(numberedDocument(40), 1, style)
	if err != nil ||
		!strings.HasPrefix(got.Body, "A guide\nhttps://example.com/a\nPage 1 of 3; more: page=2\n\nParagraph 0") ||
		!strings.HasSuffix(got.Body, "second sentence.") {
		t.Errorf("got %q, %v", got.Body, err)
	}
	if _, err := answer.Page(numberedDocument(40), 4, style); err == nil ||
		!strings.Contains(err.Error(), "from 1 to 3") {
		t.Errorf("a page past the end gave %v", err)
	}
}

func TestAPageReopensTheListingOrTableThatItContinues(t *testing.T) {
	style := answer.Style{Format: answer.Text, Budget: 300}
	for opening, line := range map[string]string{"```abap\n": "CLEAR total.\n", "| Code | Meaning |\n|---|---|\n": "| A | open |\n"} {
		document := knowledge.Document{Title: "T", Text: "```\nclosed\n```\n\n" + opening + strings.Repeat(line, 400)}
		for page, before := range map[int]string{2: "page=3\n\n", 3: "page=4\n\n", answer.AllPages: ".]\n\n"} {
			if got, err := answer.Page(
				document,
				page,
				style,
			); err != nil ||
				!strings.Contains(got.Body, before+opening+line) {
				t.Errorf("page %d is %q, %v", page, got.Body, err)
			}
		}
	}
	got, _ := answer.Page(
		knowledge.Document{Text: "~~~\n" + strings.Repeat("CLEAR total.\n", 400)},
		answer.AllPages,
		style,
	)
	if !strings.Contains(got.Body, "total.\n~~~\n\n[") {
		t.Errorf("the notice stands inside the listing: %q", got.Body)
	}
}

func TestAllPagesKeepsHeadAndTail(t *testing.T) {
	got, err := answer.Page(
		numberedDocument(3000),
		answer.AllPages,
		answer.Style{Format: answer.Text, Budget: answer.Unlimited},
	)
	if err != nil {
		t.Fatal(err)
	}
	head, rest, _ := strings.Cut(got.Body, "\n\n[")
	notice, tail, _ := strings.Cut(rest, "]\n\n")
	if len(head) < 44_000 || len(head) > 45_100 || !strings.HasSuffix(head, "second sentence.") {
		t.Errorf("the head has %d bytes", len(head))
	}
	if len(tail) < 14_000 || len(tail) > 15_000 || !strings.HasPrefix(tail, "Paragraph") ||
		!strings.Contains(tail, "Paragraph 2999") {
		t.Errorf("the tail has %d bytes", len(tail))
	}
	if !strings.Contains(notice, "of 175890 characters") || !strings.Contains(notice, "page=1 to page=3") {
		t.Errorf("the notice is %q", notice)
	}
}

func TestParsePage(t *testing.T) {
	for text, expected := range map[string]int{"": 1, "0": 1, "7": 7, "ALL": answer.AllPages} {
		if got, err := answer.ParsePage(text); got != expected || err != nil {
			t.Errorf("%q gave %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"-1", "next", "1.5"} {
		if _, err := answer.ParsePage(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
