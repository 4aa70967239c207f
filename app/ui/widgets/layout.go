package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// The distances between things.
const (
	SmallGap float32 = 3
	Gap      float32 = 10
	LargeGap float32 = 14
	Margin   float32 = 20
)

// Column puts objects below each other.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(&line{gap: gap, vertical: true}, objects...)
}

// Row puts objects beside each other, centred on one line.
func Row(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(&line{gap: Gap, centred: true}, objects...)
}

// Panes puts objects beside each other, each as high as the whole.
func Panes(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(&line{gap: gap}, objects...)
}

// Grow gives an object in a Column, Row or Panes an equal share of the room that the others leave.
func Grow(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(growing{layout.NewStackLayout()}, objects...)
}

type (
	stacked = fyne.Layout
	growing struct{ stacked }
)

func grows(object fyne.CanvasObject) bool {
	if box, isBox := object.(*fyne.Container); isBox {
		_, marked := box.Layout.(growing)
		return marked
	}
	return false
}

// line is a box layout that knows Grow, and that gives wrapped text its width before asking for its height.
type line struct {
	gap               float32
	vertical, centred bool
}

// transpose swaps the axes of a column, so that one computation serves both directions.
func (l *line) transpose(size fyne.Size) fyne.Size {
	if l.vertical {
		return fyne.NewSize(size.Height, size.Width)
	}
	return size
}

func (l *line) MinSize(objects []fyne.CanvasObject) fyne.Size {
	var total fyne.Size
	var gap float32
	for _, object := range objects {
		if object.Visible() {
			minimum := l.transpose(object.MinSize())
			total = fyne.NewSize(total.Width+gap+minimum.Width, max(total.Height, minimum.Height))
			gap = l.gap
		}
	}
	return l.transpose(total)
}

func (l *line) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	available := l.transpose(size)
	spare, growingCount := available.Width+l.gap, float32(0)
	lengths := make([]float32, len(objects))
	for i, object := range objects {
		if !object.Visible() {
			continue
		}
		spare -= l.gap
		if grows(object) {
			growingCount++
			continue
		}
		if l.vertical {
			object.Resize(fyne.NewSize(size.Width, object.Size().Height))
		}
		lengths[i] = l.transpose(object.MinSize()).Width
		spare -= lengths[i]
	}
	var offset float32
	for i, object := range objects {
		if !object.Visible() {
			continue
		}
		if grows(object) {
			lengths[i] = max(spare/growingCount, 0)
		}
		across := available.Height
		if l.centred {
			object.Resize(fyne.NewSize(lengths[i], object.Size().Height))
			across = object.MinSize().Height
		}
		object.Resize(l.transpose(fyne.NewSize(lengths[i], across)))
		corner := l.transpose(fyne.NewSize(offset, (available.Height-across)/2))
		object.Move(fyne.NewPos(corner.Width, corner.Height))
		offset += lengths[i] + l.gap
	}
}

// MinSize keeps room for an object.
func MinSize(width, height float32, object fyne.CanvasObject) *fyne.Container {
	available := canvas.NewRectangle(color.Transparent)
	available.SetMinSize(fyne.NewSize(width, height))
	return container.NewStack(available, object)
}

// Frame asks for one size whatever it holds. New text is very high until it has a width,
// and would stretch a window for good.
func Frame(width, height float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(frame{layout.NewStackLayout(), fyne.NewSize(width, height)}, object)
}

type frame struct {
	stacked
	size fyne.Size
}

func (f frame) MinSize([]fyne.CanvasObject) fyne.Size { return f.size }

// Pad leaves a margin around an object.
func Pad(vertical, horizontal float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), object)
}

// Page is a column that scrolls.
func Page(objects ...fyne.CanvasObject) *container.Scroll {
	return container.NewVScroll(Pad(Margin, Margin, Column(LargeGap, objects...)))
}

// Header is a screen's title and purpose, with its actions on the right.
func Header(title, purpose string, actions ...fyne.CanvasObject) *fyne.Container {
	return Row(append([]fyne.CanvasObject{Grow(Column(0, Title(title), Muted(purpose)))}, actions...)...)
}

// Card sets a column apart on a raised surface.
func Card(objects ...fyne.CanvasObject) *fyne.Container {
	return Framed(Pad(LargeGap, LargeGap, Column(Gap, objects...)))
}

// Framed puts an object on a card's surface, with no margin.
func Framed(object fyne.CanvasObject) *fyne.Container {
	return container.NewStack(NewSurface(ColorCard, 9).outlined(theme.ColorNameSeparator, 1), object)
}

// Inset sinks an object into a card.
func Inset(object fyne.CanvasObject) *fyne.Container {
	return container.NewStack(NewSurface(ColorInset, 6), object)
}

// Field puts a name before an input.
func Field(name string, input fyne.CanvasObject) *fyne.Container {
	label := Column(0, Pad(theme.InnerPadding(), 0, Muted(name)))
	return Panes(Gap, MinSize(126, 0, label), Grow(input))
}

// EmptyState fills the place of something that is not there yet, and says how to get it.
func EmptyState(icon fyne.Resource, title, advice string, actions ...fyne.CanvasObject) *fyne.Container {
	picture := MinSize(36, 36, widget.NewIcon(theme.NewColoredResource(icon, ColorBefore)))
	return Pad(LargeGap, 2*Margin, Column(Gap, Grow(),
		container.NewCenter(picture),
		Column(SmallGap, Heading(title).Align(fyne.TextAlignCenter), Muted(advice).Align(fyne.TextAlignCenter)),
		container.NewCenter(Row(actions...)), Grow()))
}

// SetChildren replaces what a container holds, and hides it while that is nothing.
func SetChildren(box *fyne.Container, objects ...fyne.CanvasObject) {
	box.Objects = objects
	box.Hidden = len(objects) == 0
	box.Refresh()
}

// ShowIf shows or hides objects.
func ShowIf(shown bool, objects ...fyne.CanvasObject) {
	for _, object := range objects {
		if shown == object.Visible() {
			continue
		}
		if shown {
			object.Show()
			object.Refresh() // Showing a container does not repaint it.
		} else {
			object.Hide()
		}
	}
}

// EnableIf enables or disables controls.
func EnableIf(enabled bool, controls ...fyne.Disableable) {
	for _, control := range controls {
		if enabled {
			control.Enable()
		} else {
			control.Disable()
		}
	}
}

// Footer stays in sight below a page.
func Footer(objects ...fyne.CanvasObject) *fyne.Container {
	content := Column(0, widget.NewSeparator(), Pad(Gap, Margin, Column(Gap, objects...)))
	return container.NewStack(NewSurface(theme.ColorNameBackground, 0), content)
}
