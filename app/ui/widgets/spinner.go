package widgets

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Spinner shows that work is under way. It repaints three times a second, where widget.Activity repaints
// every frame, which without a GPU takes a processor core from the model that the user is waiting for.
type Spinner struct {
	*fyne.Container
	animation *fyne.Animation
}

// StartSpinner returns a running Spinner.
func StartSpinner() Spinner {
	const dotCount, dotSize = 3, 6
	dots := Panes(SmallGap)
	var surfaces []*Surface
	for range dotCount {
		surface := NewSurface(ColorBefore, dotSize/2)
		surfaces = append(surfaces, surface)
		dots.Add(MinSize(dotSize, dotSize, surface))
	}
	active := dotCount - 1
	animation := &fyne.Animation{
		Duration: time.Second, Curve: fyne.AnimationLinear, RepeatCount: fyne.AnimationRepeatForever,
	}
	animation.Tick = func(progress float32) {
		if next := min(int(progress*dotCount), dotCount-1); next != active {
			surfaces[active].SetColor(ColorBefore)
			surfaces[next].SetColor(theme.ColorNamePrimary)
			active = next
		}
	}
	animation.Start()
	return Spinner{dots, animation}
}

// Stop ends the animation.
func (s Spinner) Stop() { s.animation.Stop() }
