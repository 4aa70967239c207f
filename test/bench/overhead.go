package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"syrup/core/demo"
	"syrup/core/report"
)

// raisedBudget holds 1,000 rows.
var raisedBudget = []string{"--max-tokens", "200000"}

const privateMemoryTitle = "… without the program file's pages, which processes share"

// overheadSuite compares Syrup's own cost with that of other servers.
type overheadSuite struct {
	*benchmark
	sap     *sapServer
	results *table
}

func (b *benchmark) measureOverhead() {
	s := overheadSuite{benchmark: b, results: &table{heading: []string{"Measure", "Syrup", "Baseline"}}}
	if b.peer != nil {
		s.results.heading = append(s.results.heading, "Peer")
	}
	if b.previous != "" {
		s.results.heading = append(s.results.heading, "Previous")
	}
	s.results.heading = append(s.results.heading, "Target")
	s.sap = newSAPServer(newReplayHandler(getDemoServices()))
	defer s.sap.Close()
	for _, row := range []struct {
		title   string
		measure func(title string)
	}{
		{"Spawn to `tools/list`", s.measureStartup},
		{"Idle memory", s.measureIdleMemory},
		{"Warm call, 5 rows, stdio", s.measureWarmCall},
		{"Warm call, 5 rows, HTTP", s.measureHTTPCall},
		{"Warm call, 5 rows, slow SAP", func(title string) { s.measureSlowCall(title, 5, 10) }},
		{"One call from the command line, 5 rows", s.measureCommandLineCall},
		{"1,000 rows, budget raised", s.measureThousandRows},
		{"1,000 rows, slow SAP", func(title string) { s.measureSlowCall(title, 1000, 3) }},
		{"Peak memory on a huge response", s.measureHugeResponse},
		{"Spawn to first answer after a restart", s.measureRestart},
		{"Tokens for everyday questions", s.measureTokens},
		{"Grouped total over 200,000 rows", s.measureGroupedTotal},
	} {
		b.measureRow(s.results, row.title, func() { row.measure(row.title) })
	}
}

// addRow takes a figure for each contender.
func (s overheadSuite) addRow(title, target string, figures ...string) {
	s.results.addRow(slices.Concat([]string{title}, figures, []string{target})...)
}

// addRowWithoutPeer takes the figures of Syrup and of any previous build, and the baseline's.
func (s overheadSuite) addRowWithoutPeer(title, target string, figures []string, baseline string) {
	cells := []string{figures[0], baseline}
	if s.peer != nil {
		cells = append(cells, "")
	}
	s.addRow(title, target, append(cells, figures[1:]...)...)
}

// installBuilds installs Syrup and any previous build.
func (b *benchmark) installBuilds(sap *sapServer) []installation {
	builds := []installation{b.install(b.syrup, sap)}
	if b.previous != "" {
		builds = append(builds, b.install(b.previous, sap))
	}
	return builds
}

// newContendersWithoutPeer returns Syrup, the bare server and any previous build.
func (s overheadSuite) newContendersWithoutPeer(calls []toolCall) []contender {
	contenders := s.newContenders(s.sap, calls)
	if s.peer != nil {
		return slices.Delete(contenders, peerIndex, peerIndex+1)
	}
	return contenders
}

// addTimesWithoutPeer takes a time for each result of newContendersWithoutPeer.
func (s overheadSuite) addTimesWithoutPeer(title string, times []time.Duration) {
	cells := mapSlice(times, formatDuration)
	if s.peer != nil {
		cells = slices.Insert(cells, peerIndex, "")
	}
	s.addRow(title, "", cells...)
}

func (s overheadSuite) measureStartup(title string) {
	times := measureInterleaved(60, s.newContenders(s.sap, newOrderPages(5, 1)), func(c contender) time.Duration {
		server, duration := c.listTools()
		server.close()
		return duration
	})
	target := judgeRatio(times[syrupIndex], times[bareIndex], "the baseline", 1.3)
	s.addRow(title, target, mapSlice(times, formatDuration)...)
}

func (s overheadSuite) measureIdleMemory(title string) {
	servers := mapSlice(s.newContenders(s.sap, newOrderPages(5, 1)), func(c contender) *session {
		server, _ := c.listTools()
		return server
	})
	time.Sleep(1500 * time.Millisecond)
	sizes := mapSlice(servers, func(server *session) int { return readMemory(server.Process, residentMemory) })
	s.addRow(title, judgeMemory(sizes[syrupIndex], 16), mapSlice(sizes, formatMegabytes)...)
	s.addRow(privateMemoryTitle, "", mapSlice(servers, func(server *session) string {
		defer server.close()
		return formatMegabytes(readMemory(server.Process, anonymousMemory))
	})...)
}

func (s overheadSuite) measureWarmCall(title string) {
	figures := repeatCalls(s.newContenders(s.sap, newOrderPages(5, 250)), contender.connect, 4, 500)
	target := ""
	if s.peer != nil {
		target = judgeRatio(figures.latency[syrupIndex], figures.latency[peerIndex], "the peer", 1)
	}
	s.addRow(title, target, mapSlice(figures.latency, formatDuration)...)
	s.addRow("… CPU time, with counting and logging", "", mapSlice(figures.cpuTime, formatDuration)...)
	s.addRow("… memory after 2,000 calls", judgeMemory(figures.resident[syrupIndex], 25),
		mapSlice(figures.resident, formatMegabytes)...)
	s.addRow(privateMemoryTitle, "", mapSlice(figures.anonymous, formatMegabytes)...)
}

func (s overheadSuite) measureHTTPCall(title string) {
	connect := func(c contender) *session {
		if c.program == s.bare {
			return c.connectHTTP("http")
		}
		return c.connectHTTP(httpArguments...)
	}
	figures := repeatCalls(s.newContendersWithoutPeer(newOrderPages(5, 250)), connect, 4, 250)
	s.addTimesWithoutPeer(title, figures.latency)
}

func (s overheadSuite) measureSlowCall(title string, rowCount, callCount int) {
	sap := newSAPServer(demo.NewGateway(slowSAP, getDemoServices()...))
	defer sap.Close()
	contenders := s.newContenders(sap, newOrderPages(rowCount, 1), raisedBudget...)
	s.addRow(title, "", mapSlice(repeatCalls(contenders, contender.connect, 1, callCount).latency, formatDuration)...)
}

func (s overheadSuite) measureCommandLineCall(title string) {
	contenders := s.newContendersWithoutPeer(newOrderPages(5, 1))
	s.addTimesWithoutPeer(title, measureInterleaved(20, contenders, func(c contender) time.Duration {
		arguments := c.calls[0].getCommandLine()
		if c.program == s.bare {
			arguments = []string{fmt.Sprint(c.calls[0].Arguments["url"])}
		}
		result := c.runCommand(arguments...)
		checkContains(result.stdout, "SoldToParty")
		return result.duration
	}))
}

func (s overheadSuite) measureThousandRows(title string) {
	figures := repeatCalls(s.newContenders(s.sap, newOrderPages(1000, 4), raisedBudget...), contender.connect, 3, 20)
	target := ""
	if s.peer != nil {
		target = judgeSpeedup(figures.latency[syrupIndex], figures.latency[peerIndex], "the peer", 6)
	}
	s.addRow(title, target, mapSlice(figures.latency, formatDuration)...)
	s.addRow("… CPU time, with counting and logging", "", mapSlice(figures.cpuTime, formatDuration)...)
}

func (s overheadSuite) measureHugeResponse(title string) {
	const orderCount, itemsPerOrder = 1000, 19
	sap := newSAPServer(newReplayHandler(newLongOrderServices(orderCount, itemsPerOrder)))
	defer sap.Close()
	call := newCall("SalesOrder", "get-sap-data", "endpoint="+salesService+ordersQuery+"$top=1000&$expand=to_Item")
	contenders := s.newContenders(sap, []toolCall{call})
	peaks := mapSlice(contenders, func(c contender) int {
		server := c.connect()
		defer server.close()
		server.timeCall(c.calls[0])
		server.waitUntilIdle()
		return readMemory(server.Process, peakMemory)
	})
	responseBytes := int(contenders[syrupIndex].listLoggedCalls()[0].Requests[0].Bytes)
	if responseBytes < 45*megabyte {
		check(fmt.Errorf("only %s of the response were read", formatMegabytes(responseBytes)))
	}
	s.addRow(fmt.Sprintf("%s (%s)", title, formatMegabytes(responseBytes)), judgeMemory(peaks[syrupIndex], 50),
		mapSlice(peaks, formatMegabytes)...)
}

func (s overheadSuite) measureRestart(title string) {
	contenders := s.newContenders(s.sap, newOrderPages(5, 1))
	s.addRow(title, "", mapSlice(measureInterleaved(15, contenders, contender.timeFirstAnswer), formatDuration)...)
	downloadCounts := mapSlice(contenders, func(c contender) int {
		return len(s.sap.recordRequests("$metadata", func() { c.timeFirstAnswer() }))
	})
	s.addRow("… downloads of `$metadata`", formatVerdict("none", downloadCounts[syrupIndex] == 0),
		mapSlice(downloadCounts, strconv.Itoa)...)
}

// measureTokens has as its baseline the cost of the same answers as plain SAP JSON, by Syrup's own count.
func (s overheadSuite) measureTokens(title string) {
	var plainCounts []int
	answerCounts := mapSlice(s.installBuilds(s.sap), func(build installation) (counts []int) {
		server := build.connectStdio()
		defer server.close()
		for _, call := range listEverydayQuestions() {
			call.Meta = map[string]bool{report.InspectKey: true}
			result, _ := server.callTool(call)
			savings := result.Meta[report.InspectKey]
			counts = append(counts, savings.After)
			if build.program == s.syrup {
				checkContains(result.getText(), call.expected)
				if savings.Before > 0 {
					plainCounts = append(plainCounts, savings.Before)
				}
			}
		}
		return counts
	})
	medians := mapSlice(answerCounts, getMedian)
	s.addRowWithoutPeer(fmt.Sprintf("%s, median of %d", title, len(answerCounts[0])),
		formatVerdict("at most 250", medians[0] <= 250),
		mapSlice(medians, formatInteger), formatInteger(getMedian(plainCounts)))
	s.addRowWithoutPeer("… the largest", "",
		mapSlice(mapSlice(answerCounts, slices.Max), formatInteger), formatInteger(slices.Max(plainCounts)))
}

// measureGroupedTotal has as its baseline the same requests one after another, with their bodies discarded.
// Each total runs in a new process, since a repeated call reads no rows.
func (s overheadSuite) measureGroupedTotal(title string) {
	replay := newReplayHandler(newManyOrderServices(200_000))
	sap := newSAPServer(replay)
	defer sap.Close()
	builds := s.installBuilds(sap)
	peaks := map[string]int{}
	timeTotal := func(build installation) time.Duration {
		server := build.connectStdio()
		defer server.close()
		duration := server.timeCall(newTopCustomersCall())
		server.waitUntilIdle()
		peaks[build.program] = readMemory(server.Process, peakMemory)
		return duration
	}
	// The first rounds fill the replay handler.
	s.addRowWithoutPeer(title+", instant SAP", "", mapSlice(measureInterleaved(5, builds, timeTotal), formatDuration), "")

	replay.delay.Store(int64(100 * time.Millisecond))
	var pages []string
	times := mapSlice(builds, func(build installation) time.Duration {
		// Page sizes may follow SAP's speed, so one run fills the replay handler again.
		uris := sap.recordRequests(ordersQuery, func() { timeTotal(build) })
		if build.program == s.syrup {
			pages = uris
		}
		return timeTotal(build)
	})
	var sequentialTime time.Duration
	for _, page := range pages {
		sequentialTime += sap.discardResponse(page)
	}
	s.addRowWithoutPeer(fmt.Sprintf("… with 100 ms of delay on each of %d requests", len(pages)), "",
		mapSlice(times, formatDuration), formatDuration(sequentialTime))
	s.addRowWithoutPeer("… peak memory", judgeMemory(peaks[s.syrup], 60),
		mapSlice(builds, func(build installation) string { return formatMegabytes(peaks[build.program]) }), "")
}
