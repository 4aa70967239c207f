package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"syrup/core/activity"
	"syrup/core/rates"
	"syrup/core/report"
)

const (
	usualPageCount   = 400
	usualEntryCount  = 10_000
	usualServerCount = 10
	usualRateDays    = 700
)

// fixture is an installation whose system, handbook, log, rates and client config have scale times the usual size.
type fixture struct {
	installation
	scale int
	// These create the expensive parts when a row first needs them.
	ensureHandbook, ensureLog func()
}

func newFixture(build installation, scale int) *fixture {
	f := &fixture{installation: build, scale: scale}
	f.ensureHandbook = sync.OnceFunc(f.writeHandbook)
	f.ensureLog = sync.OnceFunc(f.fillLog)
	return f
}

func (f *fixture) formatScaled(usual int) string { return strconv.Itoa(usual * f.scale) }

func (f *fixture) hasIndex() bool {
	return strings.Contains(f.runCommand("docs", "list").stdout, "handbook")
}

func (f *fixture) ensureIndex() {
	f.ensureHandbook()
	if !f.hasIndex() {
		f.runCommand("docs", "add", "handbook", "handbook")
	}
}

func (f *fixture) removeIndex() {
	f.ensureHandbook()
	if f.hasIndex() {
		f.runCommand("docs", "remove", "handbook")
	}
}

// writeHandbook draws words from a Zipf distribution, as in prose.
func (f *fixture) writeHandbook() {
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 2, 20_000)
	commonWords := strings.Fields(
		"the a of to and service entity order view field table control model binding annotation draft")
	drawWords := func(count int) string {
		words := make([]string, count)
		for i := range words {
			rank := int(ranks.Uint64())
			words[i] = "term" + strconv.FormatInt(int64(rank), 36)
			if rank < len(commonWords) {
				words[i] = commonWords[rank]
			}
		}
		return strings.Join(words, " ")
	}
	for number := range usualPageCount * f.scale {
		page := fmt.Appendf(nil, "# %s\n", drawWords(4))
		for range 4 {
			page = fmt.Appendf(page, "\n## %s\n\n%s.\n\n%s.\n", drawWords(3), drawWords(80), drawWords(80))
		}
		writeFile(filepath.Join(f.homeDirectory, "handbook", fmt.Sprintf("page%d.md", number)), page)
	}
}

func (f *fixture) fillLog() {
	url := f.sap.URL + salesService + ordersQuery + "$select=" + strings.Repeat("SalesOrderType,", 12)
	entries := make([]activity.Entry, usualEntryCount*f.scale)
	for i := range entries {
		entries[i] = activity.Entry{
			Time:   time.Now().Add(time.Duration(i-len(entries)) * 20 * time.Second),
			Client: "LM Studio", System: "PRD", Tool: "get-sales-orders", Outcome: activity.Answered,
			Arguments: fmt.Sprintf(`{"soldToParty":"%d","filter":"date in last month"}`, 17100000+i),
			Requests:  []report.Request{{Method: "GET", URL: url, Status: 200}},
			Before:    8000, After: 200,
		}
	}
	log := activity.Open(f.getHome())
	defer log.Close()
	check(log.Add(entries...))
}

// writeRates has the European Central Bank's format, and at ten times the usual size also that of its history.
func (f *fixture) writeRates() {
	currencies := strings.Fields("USD JPY BGN CYP CZK DKK EEK GBP HUF LTL LVL MTL PLN ROL RON SEK SIT SKK CHF ISK " +
		"NOK HRK RUB TRL TRY AUD BRL CAD CNY HKD IDR ILS INR KRW MXN MYR NZD PHP SGD THB ZAR")
	content := fmt.Appendf(nil, "Date,%s,", strings.Join(currencies, ","))
	// Every second day has rates, so that the usual size covers the demo's three years.
	for day := range usualRateDays * f.scale {
		content = time.Now().AddDate(0, 0, -2*day).AppendFormat(content, "\n2006-01-02,")
		for index := range currencies {
			content = fmt.Appendf(content, "%d.%04d,", index+1, day)
		}
	}
	writeFile(filepath.Join(f.getHome().Config, rates.FileName), content)
}

func (f *fixture) writeClientConfig() {
	servers := make([]string, usualServerCount*f.scale)
	for i := range servers {
		servers[i] = fmt.Sprintf(`"other%d": {"command": "npx", "args": ["-y", "other-%[1]d"]}`, i)
	}
	content := `{"mcpServers": {` + strings.Join(servers, ",\n") + "}}"
	writeFile(filepath.Join(f.homeDirectory, ".lmstudio", "mcp.json"), []byte(content))
}

func writeFile(path string, content []byte) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, content, 0o600))
}
