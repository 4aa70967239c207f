// Draw writes Syrup's icons into the current directory: a drop that holds three lines of text, each shorter than the last.
package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"log"
	"os"

	"golang.org/x/image/vector"
)

var (
	honey    = color.NRGBA{R: 0xff, G: 0xcb, B: 0x5c, A: 0xff}
	amber    = color.NRGBA{R: 0xe0, G: 0x7b, B: 0x0e, A: 0xff}
	bark     = color.NRGBA{R: 0x43, G: 0x2c, B: 0x1a, A: 0xff}
	molasses = color.NRGBA{R: 0x21, G: 0x15, B: 0x0c, A: 0xff}
	ash      = color.NRGBA{R: 0xa8, G: 0xa2, B: 0x9a, A: 0xff}
	blue     = color.NRGBA{R: 0x1f, G: 0x7a, B: 0xe0, A: 0xff}
	red      = color.NRGBA{R: 0xd9, G: 0x2d, B: 0x20, A: 0xff}
)

func main() {
	icon := newPicture(512)
	icon.fill(icon.rounded(6, 6, 88, 88, 20), bark, molasses)
	icon.drop(0.72, honey, amber)
	icon.save("icon.png")

	ready := newPicture(64)
	ready.drop(1, honey, amber)
	ready.save("tray-ready.png")

	paused := newPicture(64)
	paused.drop(1, ash, ash)
	paused.save("tray-paused.png")

	busy := newPicture(64)
	busy.drop(1, honey, amber)
	busy.badge(blue, [4]float32{58, 70, 8, 8}, [4]float32{70, 70, 8, 8}, [4]float32{82, 70, 8, 8})
	busy.save("tray-busy.png")

	attention := newPicture(64)
	attention.drop(1, honey, amber)
	attention.badge(red, [4]float32{70, 57, 8, 22}, [4]float32{70, 83, 8, 8})
	attention.save("tray-attention.png")
}

// picture is a square that is drawn on in hundredths of its side.
type picture struct {
	*image.RGBA
	unit float32
}

func newPicture(side int) picture {
	return picture{image.NewRGBA(image.Rect(0, 0, side, side)), float32(side) / 100}
}

// drop draws the drop about the centre; at scale 1 it fills the height.
func (p picture) drop(scale float32, top, bottom color.NRGBA) {
	place := func(v float32) float32 { return 50 + (v-50)*scale }
	at := func(v float32) float32 { return place(v) * p.unit }
	shape := vector.NewRasterizer(p.Rect.Dx(), p.Rect.Dy())
	shape.MoveTo(at(50), at(2))
	shape.CubeTo(at(61), at(21), at(86), at(39), at(86), at(62))
	shape.CubeTo(at(86), at(82), at(70), at(98), at(50), at(98))
	shape.CubeTo(at(30), at(98), at(14), at(82), at(14), at(62))
	shape.CubeTo(at(14), at(39), at(39), at(21), at(50), at(2))
	p.fill(shape, top, bottom)
	for line, width := range []float32{44, 29, 14} {
		p.fill(p.rounded(place(50-width/2), place(49+13*float32(line)), width*scale, 7*scale, 3.5*scale), molasses, molasses)
	}
}

// badge draws a disc in the lower right corner with white marks, each given as x, y, width and height.
func (p picture) badge(tint color.NRGBA, marks ...[4]float32) {
	white := color.NRGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}
	p.fill(p.rounded(48, 48, 52, 52, 26), tint, tint)
	for _, mark := range marks {
		p.fill(p.rounded(mark[0], mark[1], mark[2], mark[3], 4), white, white)
	}
}

func (p picture) rounded(x, y, width, height, radius float32) *vector.Rasterizer {
	left, top, right, bottom, r := x*p.unit, y*p.unit, (x+width)*p.unit, (y+height)*p.unit, radius*p.unit
	// A cubic curve follows a quarter circle best with its handles this far from the corner.
	k := r * 0.4477
	shape := vector.NewRasterizer(p.Rect.Dx(), p.Rect.Dy())
	shape.MoveTo(left+r, top)
	shape.LineTo(right-r, top)
	shape.CubeTo(right-k, top, right, top+k, right, top+r)
	shape.LineTo(right, bottom-r)
	shape.CubeTo(right, bottom-k, right-k, bottom, right-r, bottom)
	shape.LineTo(left+r, bottom)
	shape.CubeTo(left+k, bottom, left, bottom-k, left, bottom-r)
	shape.LineTo(left, top+r)
	shape.CubeTo(left, top+k, left+k, top, left+r, top)
	return shape
}

// fill paints a shape with a gradient that runs down the whole picture.
func (p picture) fill(shape *vector.Rasterizer, top, bottom color.NRGBA) {
	gradient := image.NewRGBA(p.Rect)
	side := p.Rect.Dy()
	for y := range side {
		mix := func(a, b uint8) uint8 { return uint8((int(a)*(side-y) + int(b)*y) / side) }
		row := color.NRGBA{R: mix(top.R, bottom.R), G: mix(top.G, bottom.G), B: mix(top.B, bottom.B), A: 0xff}
		draw.Draw(gradient, image.Rect(0, y, side, y+1), image.NewUniform(row), image.Point{}, draw.Src)
	}
	shape.Draw(p, p.Rect, gradient, image.Point{})
}

func (p picture) save(name string) {
	var file bytes.Buffer
	if err := png.Encode(&file, p.RGBA); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(name, file.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}
