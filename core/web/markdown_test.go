package web_test

import (
	"testing"

	"syrup/core/web"
)

func TestMarkdown(t *testing.T) {
	for name, c := range map[string]struct{ html, expected string }{
		"names stay as typed": {`<p>CL_ABAP_GZIP=&gt;run( &lt;fs&gt; ) a*b &amp;lt;&nbsp;x</p>`, "CL_ABAP_GZIP=>run( <fs> ) a*b &lt; x"},
		"relative link":       {`<a href="../b.html">B</a>`, "[B](https://example.com/b.html)"},
		"no script or image":  {`<script>x()</script><h2>Title</h2><img src="data:image/png;base64,AAAA">`, "## Title"},
		"code":                {"<pre>IF a &lt; b.\n  x &amp;&amp; y.</pre>", "```\nIF a < b.\n  x && y.\n```"},
		"table":               {`<table><tr><td>A</td><td>B</td></tr><tr><td><p>1</p></td><td>2</td></tr></table>`, "| A | B |\n|---|---|\n| 1 | 2 |"},
		"table with a list":   {`<table><tr><td>A</td><td>B</td></tr><tr><td>1</td><td><ul><li>x</li></ul></td></tr></table>`, "| A | B |\n|---|---|\n| 1 | • x |"},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := web.Markdown(c.html, "https://example.com/docs/a.html"); err != nil || got != c.expected {
				t.Errorf("got %q, %v; expected %q", got, err, c.expected)
			}
		})
	}
}

func TestPlainText(t *testing.T) {
	if got, expected := web.PlainText("<p><b>Post</b>ing &amp;\n more</p><p>next</p>"), "Posting & more next"; got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}
