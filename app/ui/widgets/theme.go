// Package widgets holds Syrup's theme and the parts that its screens are built from.
package widgets

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/image/font/gofont/gomono"
)

// The colours that Fyne has no name for.
const (
	ColorMuted      fyne.ThemeColorName = "muted"
	ColorCard       fyne.ThemeColorName = "card"
	ColorSidebar    fyne.ThemeColorName = "sidebar"
	ColorInset      fyne.ThemeColorName = "inset"
	ColorBefore     fyne.ThemeColorName = "before"
	ColorProduction fyne.ThemeColorName = "production"
	colorNone       fyne.ThemeColorName = "none"
)

// Theme is amber on warm greys.
type Theme string

// The themes, as the settings spell them.
const (
	FollowDesktop Theme = ""
	Light         Theme = "light"
	Dark          Theme = "dark"
)

// Color implements fyne.Theme.
func (t Theme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	switch t {
	case Light:
		variant = theme.VariantLight
	case Dark:
		variant = theme.VariantDark
	}
	pick := func(light, dark uint32) color.Color {
		if variant == theme.VariantDark {
			light = dark
		}
		return color.NRGBA{R: uint8(light >> 24), G: uint8(light >> 16), B: uint8(light >> 8), A: uint8(light)}
	}
	switch name {
	case theme.ColorNameBackground:
		return pick(0xf8f6f2ff, 0x1b1917ff)
	case ColorSidebar:
		return pick(0xefebe4ff, 0x141210ff)
	case ColorCard, theme.ColorNameMenuBackground, theme.ColorNameOverlayBackground:
		return pick(0xffffffff, 0x252220ff)
	case ColorInset, theme.ColorNameHeaderBackground:
		return pick(0xf4f1ebff, 0x1b1917ff)
	case theme.ColorNameInputBackground:
		return pick(0xffffffff, 0x2c2825ff)
	case theme.ColorNameButton:
		return pick(0x5a401c1e, 0xffeedd1e)
	case theme.ColorNameDisabledButton:
		return pick(0x5a401c0e, 0xffeedd0c)
	case theme.ColorNameForeground:
		return pick(0x26211cff, 0xf1ece5ff)
	case ColorMuted:
		return pick(0x6b6258ff, 0xaca398ff)
	case theme.ColorNamePlaceHolder, theme.ColorNameDisabled:
		return pick(0x8f867bff, 0x8a8279ff)
	case theme.ColorNameSeparator:
		return pick(0xe4dfd6ff, 0x36322eff)
	case theme.ColorNameInputBorder:
		return pick(0xb9b0a2ff, 0x6a635aff)
	case ColorProduction:
		return pick(0x7b2fbeff, 0xc9a0f5ff)
	case ColorBefore:
		return pick(0xa9a094ff, 0x7b736aff)
	case theme.ColorNamePrimary, theme.ColorNameHyperlink:
		return pick(0xb25a00ff, 0xf2a93bff)
	case theme.ColorNameForegroundOnPrimary, theme.ColorNameForegroundOnError:
		return pick(0xffffffff, 0x21150cff)
	case theme.ColorNameSelection:
		return pick(0xe8961e38, 0xf2a93b30)
	case theme.ColorNameFocus:
		return pick(0xe8961e48, 0xf2a93b40)
	case theme.ColorNameSuccess:
		return pick(0x23793fff, 0x63c783ff)
	case theme.ColorNameWarning:
		return pick(0x94650aff, 0xe9c04fff)
	case theme.ColorNameError:
		return pick(0xbf2c22ff, 0xf5867aff)
	case theme.ColorNameShadow:
		return pick(0x26211c28, 0x00000070)
	case theme.ColorNameScrollBar:
		return pick(0x26211c55, 0xf1ece555)
	case colorNone, theme.ColorNameScrollBarBackground:
		return color.Transparent
	}
	return theme.DefaultTheme().Color(name, variant)
}

// Size implements fyne.Theme.
func (Theme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 13
	case theme.SizeNameCaptionText:
		return 12
	case theme.SizeNameSubHeadingText:
		return 15
	case theme.SizeNameHeadingText:
		return 21
	case theme.SizeNameInnerPadding:
		return 7
	case theme.SizeNameInlineIcon:
		return 18
	case theme.SizeNameInputRadius, theme.SizeNameSelectionRadius:
		return 6
	}
	return theme.DefaultTheme().Size(name)
}

// Fyne's own monospace font loses its underscores at small sizes, and SAP's names are full of them.
var monospace = &fyne.StaticResource{StaticName: "GoMono.ttf", StaticContent: gomono.TTF}

// Font implements fyne.Theme.
func (Theme) Font(style fyne.TextStyle) fyne.Resource {
	if style.Monospace {
		return monospace
	}
	return theme.DefaultTheme().Font(style)
}

// Icon implements fyne.Theme.
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }
