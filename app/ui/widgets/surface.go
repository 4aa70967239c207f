package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Surface is a rounded rectangle that follows the theme.
type Surface struct {
	widget.BaseWidget
	colorName, outline fyne.ThemeColorName
	shape              *canvas.Rectangle
	faint              bool
}

// NewSurface returns a surface in one of the theme's colours.
func NewSurface(colorName fyne.ThemeColorName, radius float32) *Surface {
	s := &Surface{colorName: colorName, shape: &canvas.Rectangle{CornerRadius: radius}}
	s.ExtendBaseWidget(s)
	return s
}

func (s *Surface) outlined(colorName fyne.ThemeColorName, width float32) *Surface {
	s.outline, s.shape.StrokeWidth = colorName, width
	return s
}

// SetColor changes the colour.
func (s *Surface) SetColor(colorName fyne.ThemeColorName) {
	s.colorName = colorName
	s.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (s *Surface) CreateRenderer() fyne.WidgetRenderer {
	renderer := surfaceRenderer{widget.NewSimpleRenderer(s.shape), s}
	renderer.Refresh()
	return renderer
}

type surfaceRenderer struct {
	fyne.WidgetRenderer
	surface *Surface
}

func (r surfaceRenderer) Refresh() {
	s := r.surface
	fill := color.NRGBAModel.Convert(theme.Color(s.colorName)).(color.NRGBA)
	if s.faint {
		fill.A = 0x1e
	}
	s.shape.FillColor = fill
	if s.outline != "" {
		s.shape.StrokeColor = theme.Color(s.outline)
	}
	s.shape.Refresh()
}

// Severity says how things stand, by colour and by icon.
type Severity = fyne.ThemeColorName

// The severities.
const (
	Info    Severity = ColorMuted
	Success Severity = theme.ColorNameSuccess
	Warning Severity = theme.ColorNameWarning
	Error   Severity = theme.ColorNameError
)

// getSeverityIcon tells severities apart for those who cannot tell their colours apart.
func getSeverityIcon(severity Severity) fyne.Resource {
	icon := theme.InfoIcon()
	switch severity {
	case Success:
		icon = theme.ConfirmIcon()
	case Warning:
		icon = theme.WarningIcon()
	case Error:
		icon = theme.ErrorIcon()
	}
	return theme.NewColoredResource(icon, severity)
}

// WithIcon puts a severity's icon beside the first line of an object.
func WithIcon(severity Severity, object fyne.CanvasObject) *fyne.Container {
	return Panes(Gap, Column(0, widget.NewIcon(getSeverityIcon(severity))), Grow(object))
}

func tinted(severity Severity, radius float32, object fyne.CanvasObject) *fyne.Container {
	surface := NewSurface(severity, radius)
	surface.faint = true
	return container.NewStack(surface, object)
}

// Notice is a message on a tinted ground, with what can be done about it.
func Notice(severity Severity, message string, actions ...fyne.CanvasObject) *fyne.Container {
	row := Row(append([]fyne.CanvasObject{Grow(WithIcon(severity, Body(message)))}, actions...)...)
	return tinted(severity, 6, Pad(8, Gap, row))
}

// Badge is a word or two on how something stands.
func Badge(severity Severity, text string) *fyne.Container {
	return tinted(severity, 9, Pad(2, 8, Caption(text).Bold().WithColor(severity).NoWrap()))
}

// Logo shows a picture as a square.
func Logo(png []byte, side float32) *canvas.Image {
	image := canvas.NewImageFromResource(fyne.NewStaticResource("logo.png", png))
	image.FillMode = canvas.ImageFillContain
	image.SetMinSize(fyne.NewSquareSize(side))
	return image
}
