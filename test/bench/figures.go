package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const megabyte = 1 << 20

// table prints Markdown rows as they are added, and its heading before the first.
type table struct {
	heading          []string
	isHeadingPrinted bool
}

// addRow pads cells to the number of columns.
func (t *table) addRow(cells ...string) {
	if !t.isHeadingPrinted {
		t.isHeadingPrinted = true
		fmt.Printf("\n| %s |\n%s|\n", strings.Join(t.heading, " | "), strings.Repeat("|---", len(t.heading)))
	}
	padding := make([]string, len(t.heading)-len(cells))
	fmt.Printf("| %s |\n", strings.Join(slices.Concat(cells, padding), " | "))
}

func mapSlice[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func getMedian[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// measureMedian returns the median of as many runs as fit into a short time, and of one at least.
func measureMedian(run func() time.Duration) time.Duration {
	const maxRunCount, timeLimit = 15, 150 * time.Millisecond
	started := time.Now()
	times := []time.Duration{run()}
	for len(times) < maxRunCount && time.Since(started) < timeLimit {
		times = append(times, run())
	}
	return getMedian(times)
}

// measureInterleaved returns each subject's median. The subjects alternate, so that noise affects all alike.
func measureInterleaved[T any](roundCount int, subjects []T, measure func(T) time.Duration) []time.Duration {
	times := make([][]time.Duration, len(subjects))
	for range roundCount {
		for i, subject := range subjects {
			times[i] = append(times[i], measure(subject))
		}
	}
	return mapSlice(times, getMedian)
}

func formatDuration(d time.Duration) string {
	if d >= 10*time.Second {
		return formatThreeDigits(d.Seconds()) + " s"
	}
	return formatThreeDigits(d.Seconds()*1000) + " ms"
}

func formatMegabytes(bytes int) string { return formatThreeDigits(float64(bytes)/megabyte) + " MB" }

func formatThreeDigits(value float64) string {
	switch {
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 100:
		return fmt.Sprintf("%.1f", value)
	}
	return formatInteger(int(value + 0.5))
}

func formatInteger(number int) string {
	if number < 1000 {
		return strconv.Itoa(number)
	}
	return fmt.Sprintf("%s,%03d", formatInteger(number/1000), number%1000)
}

func getRatio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func formatVerdict(target string, isHeld bool) string {
	if isHeld {
		return target + ": held"
	}
	return target + ": **missed**"
}

// judgeRatio compares actual with maxRatio times reference, whose name is referenceName.
func judgeRatio(actual, reference time.Duration, referenceName string, maxRatio float64) string {
	ratio := getRatio(actual, reference)
	return formatVerdict(fmt.Sprintf("%.2f× %s; at most %g×", ratio, referenceName, maxRatio), ratio <= maxRatio)
}

// judgeSpeedup requires actual to be at least minRatio times faster than reference.
func judgeSpeedup(actual, reference time.Duration, referenceName string, minRatio float64) string {
	ratio := getRatio(reference, actual)
	target := fmt.Sprintf("%.1f× faster than %s; at least %g×", ratio, referenceName, minRatio)
	return formatVerdict(target, ratio >= minRatio)
}

func judgeMemory(bytes, maxMegabytes int) string {
	return formatVerdict(fmt.Sprintf("at most %d MB", maxMegabytes), bytes <= maxMegabytes*megabyte)
}
