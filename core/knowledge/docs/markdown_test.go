package docs_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMarkdownLosesOnlyItsNoise(t *testing.T) {
	cases := map[string]struct{ source, title, text string }{
		"noise": {
			"# T\n\n<!-- note -->\n<a name=\"x\"></a>\n\n\n![logo](a.png)A\\_b &amp; <b>c</b> [[toc]]",
			"T",
			"A_b & c",
		},
		"code": {
			"# T\n\n```sh\n# no heading\n<b>a\\_b</b>   <!-- x -->\n```\n\n`<b>` <your-name>",
			"T",
			"```sh\n# no heading\n<b>a\\_b</b>   <!-- x -->\n```\n\n`<b>` <your-name>",
		},
		"links": {
			"# T\n\n[a](sub/b.md#c) [web](https://example.com/(1)) [out](../x.md) [js](javascript:x)",
			"T",
			"[a](/team/sub/b) [web](https://example.com/(1)) out js",
		},
		"table": {
			"# T\n\n<table>\n<tr>\n<td>\n\nA\n\n</td>\n<td>\n\nB\n\n</td>\n</tr>\n</table>",
			"T",
			"A | B |",
		},
		"front-matter": {
			"---\ntitle: Given\ndescription: In short.\n---\n## Part\n\nText.",
			"Given",
			"In short.\n\n## Part\n\nText.",
		},
		"rules":            {"---\nJust text\n\n---\nMore.", "rules", "---\nJust text\n\n---\nMore."},
		"underlined":       {"Title\n=====\n\nText.", "Title", "Text."},
		"no_title":         {"## One\n\nA\n\n## Two\n\nB", "no title", "## One\n\nA\n\n## Two\n\nB"},
		"low-title":        {"### Shims\n\nA\n\n#### Use\n\nB", "Shims", "A\n\n#### Use\n\nB"},
		"second-anchor":    {"# T\n\n## `.one` {.property}\n###### select-one\n\nA", "T", "## .one\n\nA"},
		"hidden-heading":   {"# T\n\nA\n\n<!--\n\n## Old\n\nB\n-->\n\nC", "T", "A\n\nC"},
		"unclosed-comment": {"# T\n\nA <!-- starts a comment.\n\nB", "T", "A <!-- starts a comment.\n\nB"},
		"comment-in-code": {
			"# T\n\n```html\n<!-- open\n```\n\n## Next\n\nA --> B",
			"T",
			"```html\n<!-- open\n```\n\n## Next\n\nA --> B",
		},
		"paragraph-on-rule": {
			"# T\n\n" + strings.Repeat("Word. ", 200) + "End.\n---",
			"T",
			strings.Repeat("Word. ", 200) + "End.\n---",
		},
		"back-to-top": {"# T\n\nA\n\n<p align=\"right\"><a href=\"#top\">back to top</a></p>", "T", "A"},
		"deep-quotes": {"# T\n\n" + strings.Repeat(">", 1<<20), "T", strings.Repeat(">", 1<<20)},
		"deep-lists":  {"# T\n\n" + strings.Repeat("- ", 1<<17) + "A", "T", strings.Repeat("- ", 1<<17) + "A"},
		"dashes":      {"# T\n\nUse ----- here, or `a----b`.", "T", "Use --- here, or `a----b`."},
		"indented-code": {
			"# T\n\nA\n\n    List<b> x  =  \"a\\_b\";\n\nB",
			"T",
			"A\n\n    List<b> x  =  \"a\\_b\";\n\nB",
		},
		"template": {
			"<!-- loio1 -->\n# Prerequisites\n\nA\n\n## Procedure\n\nB",
			"Prerequisites",
			"A\n\n## Procedure\n\nB",
		},
	}
	files := tree{}
	for name, c := range cases {
		files[name+".md"] = c.source
	}
	u := newUser(t)
	u.add("team", files)
	for name, c := range cases {
		if got := u.fetch("/team/" + name); got.Title != c.title || got.Text != c.text {
			t.Errorf("%s: got %q and %q, expected %q and %q", name, got.Title, got.Text, c.title, c.text)
		}
	}
	u.fetch("/team/comment-in-code#next")
}

func TestFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	const clean = "---\ntitle: Café\n---\nIntro.\n\n## Größe\n\n```\na\n```\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	must(t, err)
	files := tree{
		"crlf.md":       crlf,
		"cr.MD":         strings.ReplaceAll(clean, "\n", "\r"),
		"mark.markdown": "\ufeff" + clean,
		"utf16.md":      utf16,
		"decomposed.mdx": strings.NewReplacer("é", "e\u0301", "ö", "o\u0308").Replace(
			clean,
		),
		"pasted.md": strings.ReplaceAll(clean, " ", "\u00a0"),
		"padded.md": "\n\n" + clean + "\n\n",
	}
	u := newUser(t)
	u.add("team", files)
	for name := range files {
		if got := u.fetch("/team/" + name); got.Title != "Café" || got.Text != "Intro.\n\n## Größe\n\n```\na\n```" {
			t.Errorf("%s: got %q and %q", name, got.Title, got.Text)
		}
	}
}

func TestAnyMarkdownIndexesAndAnyQueryIsPlainText(t *testing.T) {
	piece := rapid.OneOf(rapid.StringMatching(`[^\x00]{0,6}`), rapid.SampledFrom([]string{
		"\n",
		"\n\n",
		"\n# ",
		"\n## ",
		"\n###### ",
		"\n===\n",
		"---\n",
		"```",
		"\n~~~\n",
		"`",
		"<!--",
		"-->",
		"<td>",
		"</td>",
		"<tr>",
		"<li>",
		"<script>",
		"[",
		"![",
		"](",
		")",
		"a.md",
		"{#",
		"{.",
		"}",
		"/>",
		"\\",
		"&amp;",
		"> ",
		"- ",
		"    ",
		"\t",
		"**",
		"word ",
		"日本",
		"'",
		`"`,
		"*",
		" AND ",
		" NEAR(",
		"/UI5/X",
		"a#b",
		strings.Repeat("é", 1200),
	}))
	text := rapid.Custom(
		func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(piece, 0, 40).Draw(t, "pieces"), "") })
	u, dir := newUser(t), t.TempDir()
	rapid.Check(t, func(rt *rapid.T) {
		files := tree{}
		for i := range 5 {
			files[fmt.Sprint(i, ".md")] = "quokka\n\n" + text.Draw(rt, "file")
		}
		if _, err := u.Add(t.Context(), "team", files.write(t, dir)); err != nil {
			rt.Fatal(err)
		}
		hits, err := u.Search(t.Context(), "quokka "+text.Draw(rt, "query"), 5)
		if err != nil || len(hits) != len(files) {
			rt.Fatalf("got %d hits, %v", len(hits), err)
		}
		for _, hit := range hits {
			if document, err := u.Fetch(t.Context(), hit.ID); err != nil || document.Title != hit.Title ||
				!utf8.ValidString(document.Text+hit.Snippet) {
				rt.Fatalf("%+v gave %+v, %v", hit, document, err)
			}
		}
	})
}
