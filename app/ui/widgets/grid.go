package widgets

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	cellPadding    = 8
	cellHeight     = 22
	maxColumnWidth = 260
)

// GridColumn describes a column of a Grid.
type GridColumn struct {
	Title     string
	IsNumeric bool
	// SortMark follows the title of the column that the rows are sorted by.
	SortMark string
}

// Grid is a read-only table of texts, which draws only the visible cells.
type Grid struct {
	widget.Table
	Columns []GridColumn
	Rows    [][]string
	widths  []float32
}

// NewGrid sizes each column to its content. onHeaderTapped receives a column's index.
func NewGrid(columns []GridColumn, rows [][]string, onHeaderTapped func(column int)) *Grid {
	g := &Grid{Columns: columns, Rows: rows}
	g.ShowHeaderRow = true
	g.Length = func() (int, int) { return len(rows), len(columns) }
	g.CreateCell = func() fyne.CanvasObject {
		cell := &gridCell{}
		cell.ExtendBaseWidget(cell)
		return cell
	}
	g.UpdateCell = func(id widget.TableCellID, object fyne.CanvasObject) {
		object.(*gridCell).setText(rows[id.Row][id.Col], columns[id.Col].IsNumeric)
	}
	g.CreateHeader = func() fyne.CanvasObject {
		header := &GridHeader{}
		header.text.TextStyle.Bold = true
		header.ExtendBaseWidget(header)
		return header
	}
	g.UpdateHeader = func(id widget.TableCellID, object fyne.CanvasObject) {
		header := object.(*GridHeader)
		header.onTapped = func() { onHeaderTapped(id.Col) }
		header.setText(columns[id.Col].Title+columns[id.Col].SortMark, columns[id.Col].IsNumeric)
	}
	g.ExtendBaseWidget(g)
	for index := range columns {
		g.widths = append(g.widths, g.measureColumn(index))
		g.SetColumnWidth(index, g.widths[index])
	}
	return g
}

// measureColumn measures only the cells that are longer than all before them, since measuring is slow.
func (g *Grid) measureColumn(index int) float32 {
	const sortMarkWidth, slack = 14, 6
	size := theme.TextSize()
	width := fyne.MeasureText(g.Columns[index].Title, size, fyne.TextStyle{Bold: true}).Width + sortMarkWidth
	longest := 0
	for _, row := range g.Rows {
		if len(row[index]) > longest && width < maxColumnWidth {
			longest = len(row[index])
			width = max(width, fyne.MeasureText(row[index], size, fyne.TextStyle{}).Width+slack)
		}
	}
	// A number is never cut.
	if !g.Columns[index].IsNumeric {
		width = min(width, maxColumnWidth)
	}
	return width + 2*cellPadding
}

// GetContentWidth returns the width at which the grid needs no horizontal scrolling.
func (g *Grid) GetContentWidth() (total float32) {
	for _, width := range g.widths {
		total += width + theme.Padding()
	}
	return total
}

type gridCell struct {
	widget.BaseWidget
	content string
	text    canvas.Text
}

func (c *gridCell) setText(content string, isNumeric bool) {
	alignment, foreground := fyne.TextAlignLeading, theme.Color(theme.ColorNameForeground)
	if isNumeric {
		alignment = fyne.TextAlignTrailing
	}
	if content != c.content || alignment != c.text.Alignment || foreground != c.text.Color {
		c.content, c.text.Alignment, c.text.Color = content, alignment, foreground
		c.Refresh()
	}
}

// CreateRenderer implements fyne.Widget.
func (c *gridCell) CreateRenderer() fyne.WidgetRenderer {
	c.text.TextSize = theme.TextSize()
	return cellRenderer{widget.NewSimpleRenderer(&c.text), c}
}

type cellRenderer struct {
	fyne.WidgetRenderer
	cell *gridCell
}

func (cellRenderer) MinSize() fyne.Size { return fyne.NewSize(2*cellPadding, cellHeight) }

func (r cellRenderer) Layout(size fyne.Size) {
	text := &r.cell.text
	text.Text = fitText(r.cell.content, size.Width-2*cellPadding, text.TextSize, text.TextStyle)
	text.Move(fyne.NewPos(cellPadding, 0))
	text.Resize(fyne.NewSize(size.Width-2*cellPadding, size.Height))
}

func (r cellRenderer) Refresh() {
	r.Layout(r.cell.Size())
	r.cell.text.Refresh()
}

// GridHeader is the header cell of one column.
type GridHeader struct {
	gridCell
	onTapped func()
}

// GetTitle returns the header's text, with any sort mark.
func (h *GridHeader) GetTitle() string { return h.content }

// Tapped implements fyne.Tappable.
func (h *GridHeader) Tapped(*fyne.PointEvent) { h.onTapped() }
