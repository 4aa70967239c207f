package i18n

import (
	"math"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2/lang"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// FormatInt writes 12345 as 12,345.
func FormatInt(number int) string { return printer.Sprint(number) }

// FormatCompact writes a large number short enough for a tile or an axis.
func FormatCompact(number float64) string {
	switch magnitude := math.Abs(number); {
	case magnitude >= 999_950_000:
		return T("%s billion", printer.Sprintf("%.1f", number/1e9))
	case magnitude >= 1_000_000:
		return T("%s million", printer.Sprintf("%.1f", number/1e6))
	case magnitude < 100 && number != math.Trunc(number):
		return printer.Sprintf("%.2f", number)
	}
	return printer.Sprintf("%.0f", number)
}

// FormatDecimal groups the digits of a plain decimal such as -1234.50, and changes none of them.
// Any other text is returned unchanged.
func FormatDecimal(decimal string) string {
	unsigned := strings.TrimPrefix(decimal, "-")
	whole, fraction, hasFraction := strings.Cut(unsigned, ".")
	if whole == "" || strings.Trim(whole+fraction, "0123456789") != "" {
		return decimal
	}
	groupSeparator, decimalSeparator := ",", "."
	if isGerman() {
		groupSeparator, decimalSeparator = ".", ","
	}
	var text strings.Builder
	text.WriteString(decimal[:len(decimal)-len(unsigned)])
	for i, digit := range whole {
		if i > 0 && (len(whole)-i)%3 == 0 {
			text.WriteString(groupSeparator)
		}
		text.WriteRune(digit)
	}
	if hasFraction {
		text.WriteString(decimalSeparator + fraction)
	}
	return text.String()
}

// GetDesktopDecimalSeparator returns the separator that a spreadsheet on this desktop expects.
func GetDesktopDecimalSeparator() string {
	desktopPrinter := message.NewPrinter(language.Make(lang.SystemLocale().LanguageString()))
	if strings.Contains(desktopPrinter.Sprintf("%.1f", 0.5), ",") {
		return ","
	}
	return "."
}

// FormatFactor writes how many times smaller something is, or a dash for 0.
func FormatFactor(factor float64) string {
	switch {
	case factor == 0:
		return "–"
	case factor < 10:
		return printer.Sprintf("%.1f×", factor)
	}
	return printer.Sprintf("%.0f×", factor)
}

// FormatDuration writes a duration in its most readable unit.
func FormatDuration(duration time.Duration) string {
	switch {
	case duration < time.Second:
		return printer.Sprintf("%d ms", duration.Milliseconds())
	case duration < 10*time.Second:
		return printer.Sprintf("%.1f s", duration.Seconds())
	case duration < 2*time.Minute:
		return printer.Sprintf("%.0f s", duration.Seconds())
	}
	return printer.Sprintf("%.0f min", duration.Minutes())
}

// FormatDate writes the calendar day of moment, in its own time zone.
func FormatDate(moment time.Time) string { return moment.Format(T("2 Jan 2006")) }

// FormatDay is FormatDate without the year.
func FormatDay(moment time.Time) string { return moment.Format(T("2 Jan")) }

// FormatTime writes the local time, with the day unless that is today.
func FormatTime(moment time.Time) string {
	moment = moment.Local()
	if FormatDate(moment) == FormatDate(time.Now()) {
		return moment.Format(time.TimeOnly)
	}
	return FormatDay(moment) + moment.Format(" 15:04")
}

// Join joins the parts that are not empty with middle dots.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), " · ")
}

// Truncate cuts text to maxRunes and marks the cut.
func Truncate(text string, maxRunes int) string {
	if len(text) <= maxRunes {
		return text
	}
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return text
}
