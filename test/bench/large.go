package main

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"syrup/core/demo"
)

const (
	largeOrderCount = 1_000_000
	// parallelPageCount is the number of connections that Syrup gives to long reads.
	parallelPageCount = 3
	maxLargeMegabytes = 100
)

// speeds are the options of the table's two columns.
var speeds = []demo.Options{instantSAP, slowSAP}

// largeSuite measures calls on a company with largeOrderCount orders.
type largeSuite struct {
	*benchmark
	results *table
}

func (b *benchmark) measureLargeCompany() {
	s := largeSuite{b, &table{heading: []string{"Measure, on 1,000,000 orders", "Instant SAP", "Slow SAP", "Target"}}}
	for _, row := range []struct {
		title   string
		measure func(title string)
	}{
		{"Top customers, V4", s.measureV4Total},
		{"Top customers, V2", s.measureV2Total},
		{"Seeded totals while orders change", s.measureSeededRuns},
		{"A look-up during six totals", s.measureLookup},
		{"Export to .csv", func(title string) { s.measureExport(title, "orders.csv") }},
		{"Export to .xlsx", func(title string) { s.measureExport(title, "orders.xlsx") }},
	} {
		b.measureRow(s.results, row.title, func() { row.measure(row.title) })
	}
}

// addColumns adds a row with one cell for each of speeds.
func addColumns[T any](s largeSuite, title, target string, figures []T, format func(T) string) {
	s.results.addRow(slices.Concat([]string{title}, mapSlice(figures, format), []string{target})...)
}

// largeSystem is a large company with a Syrup server that is connected to it.
type largeSystem struct {
	installation
	company *demo.LargeCompany
	server  *session
}

func (s largeSuite) startSystem(options demo.LargeOptions) largeSystem {
	options.OrderCount = cmp.Or(options.OrderCount, s.orderCount)
	company := demo.NewLargeCompany(options)
	system := largeSystem{installation: s.install(s.syrup, newSAPServer(company)), company: company}
	system.server = system.connectStdio()
	return system
}

func (l largeSystem) close() {
	l.server.close()
	l.sap.Close()
}

func (s largeSuite) measureV4Total(title string) {
	expected := getExpectedTotals(s.orderCount)
	var times []time.Duration
	requestCounts := mapSlice(speeds, func(speed demo.Options) int {
		system := s.startSystem(demo.LargeOptions{Options: speed})
		defer system.close()
		uris := system.sap.recordRequests("", func() {
			answer, duration := system.server.getAnswer(newTopCustomersCall())
			checkRanking(answer, expected, expected)
			times = append(times, duration)
		})
		return len(slices.DeleteFunc(uris, isModelRequest))
	})
	addColumns(s, title, "", times, formatDuration)
	addColumns(s, "… requests, besides `$metadata` and catalogs",
		formatVerdict("at most 4", slices.Max(requestCounts) <= 4), requestCounts, formatInteger)
}

func isModelRequest(uri string) bool {
	return strings.Contains(uri, "$metadata") || strings.Contains(strings.ToLower(uri), "catalog")
}

// v2Figures are the cost of one total that reads every order.
type v2Figures struct {
	duration, discardDuration, nextPageDuration time.Duration
	peakMemory, nextPageRequestCount            int
}

func (s largeSuite) measureV2Total(title string) {
	// The slow runs mostly wait, so they overlap.
	figures := []v2Figures{s.runV2Total(instantSAP)}
	timeChangingTotal := func(speed demo.Options) time.Duration {
		return s.runChangingTotal(demo.LargeOptions{Options: speed, ChangeInterval: time.Second})
	}
	changingTimes := []time.Duration{timeChangingTotal(instantSAP)}
	waitForChanging := startWork(func() time.Duration { return timeChangingTotal(slowSAP) })
	figures = append(figures, s.runV2Total(slowSAP))
	changingTimes = append(changingTimes, waitForChanging())

	const maxRatio = 1.2
	isHeldByAll := func(isHeld func(v2Figures) bool) bool { return !slices.Contains(mapSlice(figures, isHeld), false) }
	addColumns(s, title, "exact: held", figures, func(f v2Figures) string { return formatDuration(f.duration) })
	addColumns(s, "… reading its pages three at a time and discarding them", "", figures,
		func(f v2Figures) string { return formatDuration(f.discardDuration) })
	addColumns(s, "… the ratio of the two", "at most 1.2×", figures, func(f v2Figures) string {
		ratio := getRatio(f.duration, f.discardDuration)
		return formatVerdict(fmt.Sprintf("%.2f×", ratio), ratio <= maxRatio)
	})
	addColumns(s, "… peak memory", judgeMemory(max(figures[0].peakMemory, figures[1].peakMemory), maxLargeMegabytes),
		figures, func(f v2Figures) string { return formatMegabytes(f.peakMemory) })
	addColumns(s, "… its next page",
		formatVerdict("no order is read", isHeldByAll(func(f v2Figures) bool { return f.nextPageRequestCount == 0 })),
		figures, func(f v2Figures) string { return formatDuration(f.nextPageDuration) })
	addColumns(s, "… while an order changes every second", "each unchanged order counts once: held",
		changingTimes, formatDuration)
}

func (s largeSuite) runV2Total(speed demo.Options) (figures v2Figures) {
	expected := getExpectedTotals(s.orderCount)
	system := s.startSystem(demo.LargeOptions{Options: speed, OmitV4Sales: true})
	defer system.close()
	baseline := newSAPServer(system.company)
	defer baseline.Close()

	pages := make(chan string, largeOrderCount/100)
	discardPages := func() time.Duration { return baseline.discardPages(pages) }
	// A slow SAP leaves the CPU idle, so the baseline can follow Syrup's requests as they are sent.
	if speed.RowDelay > 0 {
		discardPages = startWork(discardPages)
	}
	system.sap.observeRequests(func(uri string) {
		if isPageOfOrders(uri) {
			pages <- uri
		}
	}, func() {
		var answer string
		answer, figures.duration = system.server.getAnswer(newTopCustomersCall())
		checkRanking(answer, expected, expected)
	})
	close(pages)
	figures.discardDuration = discardPages()

	figures.nextPageRequestCount = len(system.sap.recordRequests("/A_SalesOrder", func() {
		figures.nextPageDuration = system.server.timeCall(newTopCustomersCall("skip=5"))
	}))
	system.server.waitUntilIdle()
	figures.peakMemory = readMemory(system.server.Process, peakMemory)
	return figures
}

// isPageOfOrders excludes counts and probes of one row.
func isPageOfOrders(uri string) bool {
	_, query, found := strings.Cut(uri, ordersQuery)
	options, _ := url.ParseQuery(query)
	return found && options.Get("$top") != "0" && options.Get("$top") != "1"
}

// discardPages reads pages over parallelPageCount connections, and returns the mean time that each was busy.
func (s *sapServer) discardPages(pages <-chan string) (total time.Duration) {
	var workers []func() time.Duration
	for range parallelPageCount {
		workers = append(workers, startWork(func() (busyTime time.Duration) {
			for page := range pages {
				busyTime += s.discardResponse(page)
			}
			return busyTime
		}))
	}
	for _, wait := range workers {
		total += wait()
	}
	return total / parallelPageCount
}

// runChangingTotal fails unless each unchanged order counts once, and each changed order at most once.
func (s largeSuite) runChangingTotal(options demo.LargeOptions) time.Duration {
	options.OmitV4Sales = true
	system := s.startSystem(options)
	defer system.close()
	answer, duration := system.server.getAnswer(newTopCustomersCall())
	minTotals, maxTotals := getTotalBounds(system.company, cmp.Or(options.OrderCount, s.orderCount))
	checkRanking(answer, minTotals, maxTotals)
	return duration
}

func (s largeSuite) measureSeededRuns(title string) {
	const orderCount, changesPerRequest = 20_000, 3
	runCount := s.orderCount / 10_000
	correctCount := 0
	for seed := range uint64(runCount) {
		err := catchFailure(func() {
			s.runChangingTotal(demo.LargeOptions{
				Options: instantSAP, OrderCount: orderCount, ChangesPerRequest: changesPerRequest, Seed: seed,
			})
		})
		if err != nil {
			fmt.Fprintf(os.Stderr, "seed %d: %v\n", seed, err)
			continue
		}
		correctCount++
	}
	s.results.addRow(
		fmt.Sprintf("%s (%s orders, %d changes before each request)", title, formatInteger(orderCount), changesPerRequest),
		fmt.Sprintf("%d of %d right", correctCount, runCount), "", formatVerdict("all", correctCount == runCount))
}

// lookupTimes are the medians of a look-up on an idle server, and on one that computes totals.
type lookupTimes struct{ idle, busy time.Duration }

func (s largeSuite) measureLookup(title string) {
	figures := mapSlice(speeds, s.runLookups)
	addColumns(s, title, "", figures, func(f lookupTimes) string { return formatDuration(f.busy) })
	addColumns(s, "… alone", "", figures, func(f lookupTimes) string { return formatDuration(f.idle) })
	addColumns(s, "… the ratio of the two", "at most 2×", figures, func(f lookupTimes) string {
		ratio := getRatio(f.busy, f.idle)
		return formatVerdict(fmt.Sprintf("%.2f×", ratio), ratio <= 2)
	})
}

func (s largeSuite) runLookups(speed demo.Options) (times lookupTimes) {
	const totalCount, lookupCount = 6, 21
	system := s.startSystem(demo.LargeOptions{Options: speed, OmitV4Sales: true})
	defer system.close()
	var orders []string
	for row := range system.company.IterateRows("A_SalesOrder", "SalesOrder") {
		if orders = append(orders, row["SalesOrder"]); len(orders) == 2*lookupCount {
			break
		}
	}
	timeLookups := func(orders []string) time.Duration {
		return getMedian(mapSlice(orders, func(order string) time.Duration {
			return system.server.timeCall(newCall("SalesOrder: "+order+"\n", "get-sales-orders", "filter=SalesOrder = "+order))
		}))
	}
	times.idle = timeLookups(orders[:lookupCount])

	// The totals differ, so that they cannot share one read. A total that ends too early fails the next look-up.
	hasStarted := make(chan struct{}, largeOrderCount)
	system.sap.observeRequests(func(uri string) {
		if isPageOfOrders(uri) {
			hasStarted <- struct{}{}
		}
	}, func() {
		for number := range totalCount {
			total := newTopCustomersCall(fmt.Sprint("filter=date >= 2000-01-0", number+1))
			must(system.server.stdin.Write(system.server.encodeRequest("tools/call", total.encode())))
		}
		for range totalCount {
			select {
			case <-hasStarted:
			case <-time.After(20 * time.Second):
				check(fmt.Errorf("the %d totals read no pages", totalCount))
			}
		}
	})
	times.busy = timeLookups(orders[lookupCount:])
	return times
}

func (s largeSuite) measureExport(title, fileName string) {
	options := demo.LargeOptions{Options: instantSAP, OrderCount: s.orderCount, OmitV4Sales: true}
	sap := newSAPServer(demo.NewLargeCompany(options))
	defer sap.Close()
	syrup := s.install(s.syrup, sap)
	result := syrup.runCommand("export", "entity=sales orders", "--out", fileName)
	checkContains(strings.ReplaceAll(result.stdout, ",", ""), fmt.Sprint(s.orderCount, " rows"))
	path := filepath.Join(syrup.homeDirectory, fileName)
	fileSize := int(must(os.Stat(path)).Size())
	check(os.Remove(path))
	s.results.addRow(fmt.Sprintf("%s (%s)", title, formatMegabytes(fileSize)), formatDuration(result.duration))
	s.results.addRow("… peak memory", formatMegabytes(result.peakMemory), "",
		judgeMemory(result.peakMemory, maxLargeMegabytes))
}
