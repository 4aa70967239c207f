package ask

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Figure is a number in prose.
type Figure struct {
	// Text is the number as written, with its scale word or percent sign.
	Text string
	// readings are the values that Text can denote: "1.500" is 1500 in German and 1.5 in English.
	readings []reading
}

// reading is a value, and the unit of its last written digit.
type reading struct{ value, precision float64 }

// getFigurePattern returns a pattern that captures a list marker, a dotted date, or a number and its suffix.
var getFigurePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(^[ \t*#]*\d{1,2}[.)]\s|\b[QH]\d\b|S/4)` +
		`|(\d{1,2}\.\d{1,2}\.\d{4})` +
		`|(\d{1,3}(?:[,.'’\x{a0}\x{202f}]\d{3})+(?:[.,]\d+)?\b|\d+(?:[.,]\d+)?)` +
		`([ \x{a0}]?%|[kKMB]\b|[ \x{a0}](?i:percent|prozent|thousand|tausend|tsd|million(?:s|en)?|mio|` +
		`billion|bn|milliarden?|mrd)\b)?`)
})

var getPlainNumberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(?:\.\d+)?`) })

var groupSeparators = strings.NewReplacer("'", "", "’", "", "\u00a0", "", "\u202f", "")

// getScaleFactors returns the factors that a number's suffix can denote. A percentage also matches the ratio.
func getScaleFactors(suffix string) []float64 {
	switch strings.ToLower(strings.TrimSpace(suffix)) {
	case "%", "percent", "prozent":
		return []float64{1, 0.01}
	case "k", "thousand", "tausend", "tsd":
		return []float64{1e3}
	case "m", "million", "millions", "millionen", "mio":
		return []float64{1e6}
	case "b", "billion", "bn", "milliarde", "milliarden", "mrd":
		return []float64{1e9}
	}
	return []float64{1}
}

// FindFigures returns the numbers in text, in English or German notation and without their signs.
// The markers of a numbered list and the names of quarters are not figures. A date is three figures.
func FindFigures(text string) []Figure {
	var figures []Figure
	for _, match := range getFigurePattern().FindAllStringSubmatch(text, -1) {
		date, number, suffix := match[2], match[3], match[4]
		for part := range strings.FieldsFuncSeq(date, func(r rune) bool { return r == '.' }) {
			figures = append(figures, parseFigure(part, ""))
		}
		if number != "" {
			figures = append(figures, parseFigure(number, suffix))
		}
	}
	return figures
}

func parseFigure(number, suffix string) Figure {
	figure := Figure{Text: number + suffix}
	for _, separators := range [][2]string{{".", ","}, {",", "."}} {
		integer, fraction, _ := strings.Cut(groupSeparators.Replace(number), separators[0])
		groups := strings.Split(integer, separators[1])
		isGrouped := !slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 })
		value, err := strconv.ParseFloat(strings.Join(groups, "")+"."+fraction, 64)
		if err != nil || !isGrouped {
			continue
		}
		for _, factor := range getScaleFactors(suffix) {
			figure.readings = append(figure.readings, reading{value * factor, math.Pow10(-len(fraction)) * factor})
		}
	}
	return figure
}

// Matches reports whether the magnitude of value rounds to the figure at the precision with which it is written.
func (f Figure) Matches(value float64) bool { return f.MatchesWithin(value, math.Inf(1)) }

// MatchesWithin is Matches with an upper bound on the rounding error.
func (f Figure) MatchesWithin(value, maxError float64) bool {
	// The margin above one half absorbs the binary representation error of a tie.
	const maxRoundingError = 0.5001
	return slices.ContainsFunc(f.readings, func(r reading) bool {
		return math.Abs(math.Abs(value)-r.value) <= min(r.precision*maxRoundingError, maxError)
	})
}

// ExtractValues returns the numbers in a tool result or a question: those of CSV and JSON, and those of prose.
func ExtractValues(text string) []float64 {
	var values []float64
	for _, number := range getPlainNumberPattern().FindAllString(text, -1) {
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			values = append(values, value)
		}
	}
	for _, figure := range FindFigures(text) {
		for _, r := range figure.readings {
			values = append(values, r.value)
		}
	}
	return values
}

// findUnverifiedFigures returns each distinct figure of text that matches none of knownValues.
func findUnverifiedFigures(text string, knownValues []float64) []string {
	var unverified []string
	for _, figure := range FindFigures(text) {
		if !slices.ContainsFunc(knownValues, figure.Matches) && !slices.Contains(unverified, figure.Text) {
			unverified = append(unverified, figure.Text)
		}
	}
	return unverified
}
