package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Gauge is a bar that fills a share of its track, and at most all of it.
func Gauge(colorName fyne.ThemeColorName, share float32) *fyne.Container {
	return container.New(gauge(min(share, 1)), NewSurface(theme.ColorNameSeparator, gaugeThickness/2),
		NewSurface(colorName, gaugeThickness/2))
}

const gaugeThickness = 8

type gauge float32

func (gauge) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(60, gaugeThickness) }

func (g gauge) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	track, bar := objects[0], objects[1]
	track.Resize(size)
	bar.Resize(fyne.NewSize(max(size.Height, size.Width*float32(g)), size.Height))
}

// Sparkline is a bar chart. The largest value fills its height, and a value of 0 or less leaves a dash.
type Sparkline struct {
	widget.BaseWidget
	values  []int
	onHover func(index int)
}

// NewSparkline tells onHover which column the pointer is on, or -1 once it has left.
func NewSparkline(values []int, onHover func(index int)) *Sparkline {
	c := &Sparkline{values: values, onHover: onHover}
	c.ExtendBaseWidget(c)
	return c
}

// CreateRenderer implements fyne.Widget.
func (c *Sparkline) CreateRenderer() fyne.WidgetRenderer {
	chart := container.New(sparklineLayout(c.values))
	for _, value := range c.values {
		colorName := theme.ColorNamePrimary
		if value <= 0 {
			colorName = theme.ColorNameInputBorder
		}
		chart.Objects = append(chart.Objects, NewSurface(colorName, 1))
	}
	return widget.NewSimpleRenderer(chart)
}

// MouseIn implements desktop.Hoverable.
func (c *Sparkline) MouseIn(event *desktop.MouseEvent) { c.MouseMoved(event) }

// MouseMoved implements desktop.Hoverable.
func (c *Sparkline) MouseMoved(event *desktop.MouseEvent) {
	c.onHover(min(int(event.Position.X/c.Size().Width*float32(len(c.values))), len(c.values)-1))
}

// MouseOut implements desktop.Hoverable.
func (c *Sparkline) MouseOut() { c.onHover(-1) }

type sparklineLayout []int

func (c sparklineLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(float32(4*len(c)), 28)
}

func (c sparklineLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	largest := 1
	for _, value := range c {
		largest = max(largest, value)
	}
	step := size.Width / float32(len(c))
	for i, bar := range objects {
		height := max(2, size.Height*float32(c[i])/float32(largest))
		bar.Move(fyne.NewPos(step*float32(i), size.Height-height))
		bar.Resize(fyne.NewSize(step-2, height))
	}
}
