package widgets

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// ChartPoint is one bar, or one point of a line.
type ChartPoint struct {
	Label string
	Value float64
}

// Chart draws values from a zero baseline: as horizontal bars, or as a line for a sequence of periods.
type Chart struct {
	widget.BaseWidget
	Points      []ChartPoint
	IsLine      bool
	formatValue func(float64) string
}

// NewChart returns a chart of points, which must not be empty.
func NewChart(points []ChartPoint, isLine bool, formatValue func(float64) string) *Chart {
	c := &Chart{Points: points, IsLine: isLine, formatValue: formatValue}
	c.ExtendBaseWidget(c)
	return c
}

// CreateRenderer implements fyne.Widget.
func (c *Chart) CreateRenderer() fyne.WidgetRenderer { return &chartRenderer{chart: c} }

const (
	minBarPitch, maxBarPitch = 16, 30
	labelGap                 = 6
)

// chartRenderer rebuilds its objects for each size and theme.
type chartRenderer struct {
	chart   *Chart
	objects []fyne.CanvasObject
}

func (r *chartRenderer) Destroy() {}

func (r *chartRenderer) Objects() []fyne.CanvasObject { return r.objects }

func (r *chartRenderer) MinSize() fyne.Size {
	if r.chart.IsLine {
		return fyne.NewSize(220, 140)
	}
	return fyne.NewSize(220, float32(minBarPitch*len(r.chart.Points)))
}

func (r *chartRenderer) Refresh() {
	r.Layout(r.chart.Size())
	canvas.Refresh(r.chart)
}

func (r *chartRenderer) Layout(size fyne.Size) {
	r.objects = nil
	var low, high float64
	for _, point := range r.chart.Points {
		low, high = min(low, point.Value), max(high, point.Value)
	}
	if low == high {
		high = 1
	}
	if r.chart.IsLine {
		r.drawLine(size, low, high)
	} else {
		r.drawBars(size, low, high)
	}
}

func (r *chartRenderer) drawBars(size fyne.Size, low, high float64) {
	points := r.chart.Points
	var labelWidth, valueWidth float32
	for _, point := range points {
		labelWidth = max(labelWidth, measureCaption(point.Label))
		valueWidth = max(valueWidth, measureCaption(r.chart.formatValue(point.Value)))
	}
	labelWidth = min(labelWidth, 0.4*size.Width)
	plotWidth := size.Width - labelWidth - valueWidth - 2*labelGap
	toX := func(value float64) float32 { return labelWidth + labelGap + plotWidth*float32((value-low)/(high-low)) }
	pitch := min(size.Height/float32(len(points)), maxBarPitch)
	for i, point := range points {
		middle, left, right := pitch*(float32(i)+0.5), toX(min(point.Value, 0)), toX(max(point.Value, 0))
		bar := &canvas.Rectangle{FillColor: theme.Color(theme.ColorNamePrimary), CornerRadius: 2}
		r.place(bar, left, middle-0.32*pitch, max(right-left, 1), 0.64*pitch)
		label := fitText(point.Label, labelWidth, theme.CaptionTextSize(), fyne.TextStyle{})
		r.addCaption(label, labelWidth-measureCaption(label), middle, theme.ColorNameForeground)
		r.addCaption(r.chart.formatValue(point.Value), right+labelGap, middle, ColorMuted)
	}
}

func (r *chartRenderer) drawLine(size fyne.Size, low, high float64) {
	const top, axisHeight, markerRadius, maxMarkers = 8, 24, 3, 40
	points, ticks := r.chart.Points, computeTicks(low, high)
	low, high = ticks[0], ticks[len(ticks)-1]
	var left, labelWidth float32
	for _, tick := range ticks {
		left = max(left, measureCaption(r.chart.formatValue(tick))+labelGap)
	}
	for _, point := range points {
		labelWidth = max(labelWidth, measureCaption(point.Label))
	}
	toY := func(value float64) float32 {
		return top + (size.Height-top-axisHeight)*float32((high-value)/(high-low))
	}
	for _, tick := range ticks {
		label := r.chart.formatValue(tick)
		r.addCaption(label, left-labelGap-measureCaption(label), toY(tick), ColorMuted)
		r.place(canvas.NewRectangle(theme.Color(theme.ColorNameSeparator)), left, toY(tick), size.Width-left, 1)
	}
	pitch := max(size.Width-left-labelWidth, 1) / float32(max(len(points)-1, 1))
	labelStride := int((labelWidth+2*labelGap)/pitch) + 1
	primary := theme.Color(theme.ColorNamePrimary)
	var previous fyne.Position
	for i, point := range points {
		position := fyne.NewPos(left+labelWidth/2+pitch*float32(i), toY(point.Value))
		if i > 0 {
			segment := &canvas.Line{Position1: previous, Position2: position, StrokeColor: primary, StrokeWidth: 2}
			r.objects = append(r.objects, segment)
		}
		if len(points) <= maxMarkers {
			r.place(canvas.NewCircle(primary), position.X-markerRadius,
				position.Y-markerRadius, 2*markerRadius, 2*markerRadius)
		}
		if i%labelStride == 0 {
			r.addCaption(point.Label, position.X-measureCaption(point.Label)/2, size.Height-axisHeight/3, ColorMuted)
		}
		previous = position
	}
}

// computeTicks returns multiples of 1, 2 or 5 times a power of ten that span low to high. low is less than high.
func computeTicks(low, high float64) (ticks []float64) {
	const maxIntervals = 4
	minStep := (high - low) / maxIntervals
	magnitude := math.Pow(10, math.Floor(math.Log10(minStep)))
	var step float64
	for _, factor := range []float64{10, 5, 2, 1} {
		if factor*magnitude >= minStep {
			step = factor * magnitude
		}
	}
	for multiple := math.Floor(low / step); multiple <= math.Ceil(high/step); multiple++ {
		ticks = append(ticks, multiple*step)
	}
	return ticks
}

func measureCaption(text string) float32 {
	return fyne.MeasureText(text, theme.CaptionTextSize(), fyne.TextStyle{}).Width
}

func (r *chartRenderer) addCaption(text string, left, middle float32, colorName fyne.ThemeColorName) {
	caption := &canvas.Text{Text: text, TextSize: theme.CaptionTextSize(), Color: theme.Color(colorName)}
	size := caption.MinSize()
	r.place(caption, left, middle-size.Height/2, size.Width, size.Height)
}

func (r *chartRenderer) place(object fyne.CanvasObject, x, y, width, height float32) {
	object.Move(fyne.NewPos(x, y))
	object.Resize(fyne.NewSize(width, height))
	r.objects = append(r.objects, object)
}

// GridWithChart puts chart beside grid where the grid leaves enough width, and else above it.
func GridWithChart(grid fyne.CanvasObject, gridWidth float32, chart fyne.CanvasObject) *fyne.Container {
	return container.New(&gridWithChart{gridWidth: gridWidth}, grid, chart)
}

type gridWithChart struct {
	gridWidth float32
	// isStacked is the arrangement at the last width.
	isStacked bool
}

func (l *gridWithChart) MinSize(objects []fyne.CanvasObject) fyne.Size {
	grid, chart := objects[0].MinSize(), objects[1].MinSize()
	if l.isStacked {
		return fyne.NewSize(max(grid.Width, chart.Width), grid.Height+Gap+chart.Height)
	}
	return grid.Max(chart)
}

func (l *gridWithChart) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const minChartWidth = 280
	grid, chart := objects[0], objects[1]
	l.isStacked = size.Width-l.gridWidth-LargeGap < minChartWidth
	if l.isStacked {
		chartHeight := chart.MinSize().Height
		chart.Move(fyne.Position{})
		chart.Resize(fyne.NewSize(size.Width, chartHeight))
		grid.Move(fyne.NewPos(0, chartHeight+Gap))
		grid.Resize(fyne.NewSize(size.Width, size.Height-chartHeight-Gap))
		return
	}
	grid.Move(fyne.Position{})
	grid.Resize(fyne.NewSize(l.gridWidth, size.Height))
	chart.Move(fyne.NewPos(l.gridWidth+LargeGap, 0))
	chart.Resize(fyne.NewSize(size.Width-l.gridWidth-LargeGap, size.Height))
}
