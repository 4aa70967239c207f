package main

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// measureSizes times each tool and command at its usual size and at ten times that.
func (b *benchmark) measureSizes() {
	// Each scale has a fixture for Syrup, and one for any previous build.
	getFixtures := sync.OnceValue(func() [][]*fixture {
		return mapSlice(b.scales, func(scale int) []*fixture {
			sap := newSAPServer(newReplayHandler(newScaledServices(scale)))
			return mapSlice(b.installBuilds(sap), func(build installation) *fixture { return newFixture(build, scale) })
		})
	})
	measureScales := func(results *table, title string, skipsPrevious bool, measure func(*fixture) sizeFigures) {
		b.measureRow(results, title, func() {
			cells := []string{title}
			var peak int
			for _, fixtures := range getFixtures() {
				if skipsPrevious {
					fixtures = fixtures[:1]
				}
				figures := mapSlice(fixtures, measure)
				cells, peak = append(cells, formatTimes(figures)...), figures[0].peakMemory
			}
			results.addRow(append(cells, formatMegabytes(peak))...)
		})
	}

	tools := &table{heading: []string{
		"Tool, at its usual size", "First call", "Repeated", "Over HTTP", "By `call`",
		"10×: first call", "Repeated", "Over HTTP", "By `call`", "Peak memory",
	}}
	for _, c := range listToolCases() {
		measureScales(tools, c.title, c.skipsPrevious, c.measure)
	}
	commands := &table{heading: []string{"Command, at its usual size", "Time", "10×: time", "10×: peak memory"}}
	for _, c := range listCommandCases() {
		measureScales(commands, c.title, c.skipsPrevious, c.measure)
	}
}

// sizeFigures has one time for each column of a scale.
type sizeFigures struct {
	times      []time.Duration
	peakMemory int
}

// formatTimes returns Syrup's times, each with its ratio to the previous build's if figures has both.
func formatTimes(figures []sizeFigures) []string {
	cells := mapSlice(figures[0].times, formatDuration)
	for _, previous := range figures[1:] {
		for i, duration := range figures[0].times {
			cells[i] += fmt.Sprintf(" (%.2f×)", getRatio(duration, previous.times[i]))
		}
	}
	return cells
}

func (c toolCase) measure(f *fixture) sizeFigures {
	if c.prepare != nil {
		c.prepare(f)
	}
	call := c.call
	call.Arguments = maps.Clone(call.Arguments)
	if endpoint, isRaw := call.Arguments["endpoint"]; isRaw && c.scalesTop {
		call.Arguments["endpoint"] = fmt.Sprint(endpoint, "$top=", f.formatScaled(100))
	} else if c.scalesTop {
		call.Arguments["top"] = f.formatScaled(100)
	}
	commandLine := slices.Concat(call.getCommandLine(), c.arguments)
	// This fills the replay handler, and the model cache on disk.
	f.runCommand(commandLine...)
	var peak int
	commandTime := measureMedian(func() time.Duration {
		result := f.runCommand(commandLine...)
		checkContains(result.stdout, call.expected)
		peak = max(peak, result.peakMemory)
		return result.duration
	})

	var repeatedTimes []time.Duration
	firstTime := measureMedian(func() time.Duration {
		server := f.connectStdio(c.arguments...)
		defer server.close()
		duration := server.timeCall(call)
		for range 5 {
			repeatedTimes = append(repeatedTimes, server.timeCall(call))
		}
		peak = max(peak, readMemory(server.Process, peakMemory))
		return duration
	})

	server := f.connectHTTP(slices.Concat(httpArguments, c.arguments)...)
	defer server.close()
	server.timeCall(call)
	httpTime := measureMedian(func() time.Duration { return server.timeCall(call) })
	return sizeFigures{
		times:      []time.Duration{firstTime, getMedian(repeatedTimes), httpTime, commandTime},
		peakMemory: peak,
	}
}

func (c commandCase) measure(f *fixture) (figures sizeFigures) {
	runOnce := func() time.Duration {
		if c.prepare != nil {
			c.prepare(f)
		}
		result := f.runCommand(c.arguments...)
		checkContains(result.stdout, c.expected)
		figures.peakMemory = max(figures.peakMemory, result.peakMemory)
		return result.duration
	}
	var duration time.Duration
	// A run that sent requests has only filled the replay handler, and is repeated.
	if requests := f.sap.recordRequests("", func() { duration = measureMedian(runOnce) }); len(requests) > 0 {
		duration = measureMedian(runOnce)
	}
	figures.times = []time.Duration{duration}
	return figures
}
