package main

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"syrup/test/internal/harness"
)

// The indexes of the contenders. The peer and the previous build are optional, and follow in that order.
const (
	syrupIndex = iota
	bareIndex
	peerIndex
)

// contender is a server, with its way to request the same rows as the others.
type contender struct {
	installation
	arguments []string
	calls     []toolCall
}

// newContenders returns the servers to compare. The bare server and the peer are given the query options that
// Syrup sends to SAP for calls. arguments apply to Syrup and its previous build.
func (b *benchmark) newContenders(sap *sapServer, calls []toolCall, arguments ...string) []contender {
	syrup := contender{installation: b.install(b.syrup, sap), arguments: arguments, calls: calls}
	bare := contender{installation: b.install(b.bare, sap)}
	var peer contender
	server := syrup.connectStdio(arguments...)
	defer server.close()
	for _, call := range calls {
		uris := sap.recordRequests(ordersQuery, func() { server.timeCall(call) })
		if len(uris) == 0 {
			check(fmt.Errorf("%s %v sent no request to %s", call.Name, call.Arguments, ordersQuery))
		}
		bare.calls = append(bare.calls, newCall("SoldToParty", "get", "url="+sap.URL+uris[0]))
		options := must(url.Parse(uris[0])).Query()
		peer.calls = append(peer.calls, toolCall{Name: b.peerTool, expected: "SoldToParty", Arguments: harness.Args{
			"$top":    must(strconv.Atoi(options.Get("$top"))),
			"$skip":   must(strconv.Atoi(cmp.Or(options.Get("$skip"), "0"))),
			"$select": options.Get("$select"),
			"$expand": options.Get("$expand"),
		}})
	}
	contenders := []contender{syrup, bare}
	if b.peer != nil {
		peer.installation = b.install(b.peer[0], sap)
		peer.arguments = mapSlice(b.peer[1:], func(argument string) string {
			return strings.ReplaceAll(argument, "{service}", sap.URL+salesService+"/")
		})
		contenders = append(contenders, peer)
	}
	if b.previous != "" {
		previous := contender{installation: b.install(b.previous, sap), arguments: arguments, calls: calls}
		// This fills its model cache, as the calls above did Syrup's.
		previous.timeFirstAnswer()
		contenders = append(contenders, previous)
	}
	return contenders
}

func (c contender) connect() *session { return c.connectStdio(c.arguments...) }

// listTools starts the server, and returns the time from spawning it to its tool list.
func (c contender) listTools() (*session, time.Duration) {
	started := time.Now()
	server := c.connect()
	list, _ := server.exchange("tools/list", "{}")
	duration := server.getTimeSince(started)
	checkContains(string(list), c.calls[0].Name)
	return server, duration
}

// timeFirstAnswer returns the time from spawning the server to its first answer.
func (c contender) timeFirstAnswer() time.Duration {
	started := time.Now()
	server := c.connect()
	defer server.close()
	server.timeCall(c.calls[0])
	return server.getTimeSince(started)
}

func (s *session) getTimeSince(spawnTime time.Time) time.Duration {
	if s.usesCPUTime {
		return readCPUTime(s.Process)
	}
	return time.Since(spawnTime)
}

// newOrderPages requests pageCount different pages of rowCount orders, so that no cache of text affects the result.
func newOrderPages(rowCount, pageCount int) []toolCall {
	calls := make([]toolCall, pageCount)
	for page := range calls {
		skip := page * rowCount
		calls[page] = toolCall{
			Name: "get-sales-orders", Arguments: harness.Args{"top": rowCount, "skip": skip},
			expected: fmt.Sprintf("Rows %d-%d of", skip+1, skip+rowCount),
		}
	}
	return calls
}

// warmFigures has a value for each contender. cpuTime is for one call, and includes the work after the reply.
type warmFigures struct {
	latency, cpuTime    []time.Duration
	resident, anonymous []int
}

// repeatCalls gives each server blockCount blocks of callCount calls in turn.
func repeatCalls(contenders []contender, connect func(contender) *session, blockCount, callCount int) warmFigures {
	servers := mapSlice(contenders, connect)
	times := make([][]time.Duration, len(servers))
	initialCPUTimes := make([]time.Duration, len(servers))
	for i, server := range servers {
		for _, call := range contenders[i].calls {
			server.timeCall(call)
		}
		initialCPUTimes[i] = server.waitUntilIdle()
	}
	for range blockCount {
		for i, server := range servers {
			calls := contenders[i].calls
			for number := range callCount {
				times[i] = append(times[i], server.timeCall(calls[number%len(calls)]))
			}
			server.waitUntilIdle()
		}
	}
	figures := warmFigures{latency: mapSlice(times, getMedian)}
	for i, server := range servers {
		cpuTime := readCPUTime(server.Process) - initialCPUTimes[i]
		figures.cpuTime = append(figures.cpuTime, cpuTime/time.Duration(blockCount*callCount))
		figures.resident = append(figures.resident, readMemory(server.Process, residentMemory))
		figures.anonymous = append(figures.anonymous, readMemory(server.Process, anonymousMemory))
		server.close()
	}
	contenders[syrupIndex].checkCallsAreLogged(blockCount * callCount)
	return figures
}

// checkCallsAreLogged fails unless the last callCount calls were logged with their token counts.
func (i installation) checkCallsAreLogged(callCount int) {
	entries := i.listLoggedCalls()
	countedCalls := 0
	for _, entry := range entries[:min(len(entries), callCount)] {
		if entry.Before > 0 {
			countedCalls++
		}
	}
	if countedCalls < callCount {
		check(fmt.Errorf("only %d of %d calls were counted and logged", countedCalls, callCount))
	}
}
