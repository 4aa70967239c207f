package web

import (
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Markdown turns HTML into Markdown for a model to read, with links made absolute against baseURL.
// Nothing is escaped, so that CL_ABAP_GZIP and <fs>->run stay as typed. Images are left out.
func Markdown(source, baseURL string) (string, error) {
	c := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(
			base.NewBasePlugin(),
			commonmark.NewCommonmarkPlugin(
				commonmark.WithHorizontalRule("---"),
				commonmark.WithListEndComment(false),
				commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
				commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
			),
			table.NewTablePlugin(
				table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
				table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
				table.WithHeaderPromotion(true),
				table.WithSkipEmptyRows(true),
			),
		),
	)
	for _, tag := range []string{"img", "svg", "button"} {
		c.Register.TagType(tag, converter.TagTypeRemove, converter.PriorityEarly)
	}
	c.Register.PreRenderer(flattenCells, converter.PriorityStandard)
	// The base plugin writes < and > as entities. Guarding & around it lets them be turned back exactly.
	c.Register.TextTransformer(replacing("&", "&amp;"), converter.PriorityEarly)
	c.Register.TextTransformer(replacing("&amp;", "&", "&lt;", "<", "&gt;", ">", "\u00a0", " "), converter.PriorityLate)
	return c.ConvertString(source, converter.WithDomain(baseURL))
}

func replacing(pairs ...string) converter.HandleTextTransformFunc {
	replacer := strings.NewReplacer(pairs...)
	return func(_ converter.Context, text string) string { return replacer.Replace(text) }
}

// flattenCells puts each table cell on one line,
// since the table plugin gives up on lists and headings and then runs cells together.
func flattenCells(_ converter.Context, root *html.Node) {
	for cell := range root.Descendants() {
		if cell.DataAtom != atom.Td && cell.DataAtom != atom.Th {
			continue
		}
		inside := slices.Collect(cell.Descendants())
		if slices.ContainsFunc(inside, func(node *html.Node) bool { return node.DataAtom == atom.Table }) {
			continue
		}
		for _, node := range inside {
			separator := " "
			switch node.DataAtom {
			case atom.Li:
				separator = " • "
			case atom.P, atom.Div, atom.Br, atom.Ul, atom.Ol, atom.Hr, atom.Blockquote,
				atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			default:
				continue
			}
			node.DataAtom, node.Data = atom.Span, "span"
			node.InsertBefore(&html.Node{Type: html.TextNode, Data: separator}, node.FirstChild)
			node.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
		}
	}
}

// PlainText returns the words of an HTML fragment on one line.
func PlainText(source string) string {
	var text strings.Builder
	for tokenizer := html.NewTokenizer(strings.NewReader(source)); ; {
		switch tokenizer.Next() {
		case html.ErrorToken:
			return strings.Join(strings.Fields(text.String()), " ")
		case html.TextToken:
			text.Write(tokenizer.Text())
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			// Search engines mark matches with these, also inside a word.
			switch name, _ := tokenizer.TagName(); string(name) {
			case "b", "i", "em", "strong", "span", "mark", "a", "code":
			default:
				text.WriteByte(' ')
			}
		}
	}
}
