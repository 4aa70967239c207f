package widgets

import (
	"sort"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Text is plain text in one of the theme's colours. Unlike a label it has no margin,
// so it lines up with its neighbours.
type Text struct {
	widget.BaseWidget
	rich    *widget.RichText
	segment *widget.TextSegment
}

// Body is text that wraps.
func Body(text string) *Text {
	t := &Text{segment: &widget.TextSegment{Text: text, Style: widget.RichTextStyleInline}}
	t.rich = widget.NewRichText(t.segment)
	t.rich.Wrapping = fyne.TextWrapWord
	t.ExtendBaseWidget(t)
	return t
}

// Title names a screen.
func Title(text string) *Text { return Body(text).Bold().sized(theme.SizeNameHeadingText) }

// Heading names a card.
func Heading(text string) *Text { return Body(text).Bold().sized(theme.SizeNameSubHeadingText) }

// Muted explains.
func Muted(text string) *Text { return Body(text).WithColor(ColorMuted) }

// Caption is small print.
func Caption(text string) *Text { return Muted(text).sized(theme.SizeNameCaptionText) }

func (t *Text) sized(name fyne.ThemeSizeName) *Text {
	t.segment.Style.SizeName = name
	return t
}

// Bold stresses the text.
func (t *Text) Bold() *Text {
	t.segment.Style.TextStyle.Bold = true
	return t
}

// WithColor colours the text from its next refresh on.
func (t *Text) WithColor(name fyne.ThemeColorName) *Text {
	t.segment.Style.ColorName = name
	return t
}

// Align places the text within its width.
func (t *Text) Align(alignment fyne.TextAlign) *Text {
	t.segment.Style.Alignment = alignment
	return t
}

// NoWrap keeps the text on one line and asks for the width of it.
func (t *Text) NoWrap() *Text {
	t.rich.Wrapping = fyne.TextWrapOff
	return t
}

// Truncate keeps the text on one line and cuts it to the width at hand.
func (t *Text) Truncate() *Text {
	t.rich.Truncation = fyne.TextTruncateEllipsis
	return t.NoWrap()
}

// SetText replaces the text.
func (t *Text) SetText(text string) {
	t.segment.Text = text
	t.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (t *Text) CreateRenderer() fyne.WidgetRenderer {
	inset := -theme.InnerPadding()
	return widget.NewSimpleRenderer(container.New(layout.NewCustomPaddedLayout(inset, inset, inset, inset), t.rich))
}

// Code is selectable text of fixed width, broken at the edge.
func Code(text string) *widget.Label {
	label := &widget.Label{
		Text: text, TextStyle: fyne.TextStyle{Monospace: true}, SizeName: theme.SizeNameCaptionText,
		Wrapping: fyne.TextWrapBreak, Selectable: true,
	}
	label.ExtendBaseWidget(label)
	return label
}

// Scrolled shows code unbroken, in a pane that scrolls both ways.
func Scrolled(code *widget.Label) *container.Scroll {
	code.Wrapping = fyne.TextWrapOff
	return container.NewScroll(code)
}

// Paragraph is selectable text that wraps. Unlike a label, its container has no margin.
func Paragraph() (*widget.Label, *fyne.Container) {
	label := &widget.Label{Wrapping: fyne.TextWrapWord, Selectable: true}
	label.ExtendBaseWidget(label)
	return label, Pad(-theme.InnerPadding(), -theme.InnerPadding(), label)
}

// fitText cuts text so that it is at most width wide.
func fitText(text string, width, size float32, style fyne.TextStyle) string {
	if width <= 0 { // A new cell is filled before it has a size.
		return ""
	}
	if fyne.MeasureText(text, size, style).Width <= width {
		return text
	}
	const maxRunes = 200
	runes := []rune(text)
	count := sort.Search(min(len(runes), maxRunes), func(count int) bool {
		return fyne.MeasureText(string(runes[:count+1])+"…", size, style).Width > width
	})
	return string(runes[:count]) + "…"
}
