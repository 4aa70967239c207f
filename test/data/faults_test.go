package data_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"syrup/core/demo"
)

// A fault answers a request badly. body is what the Gateway would have sent.
type fault func(s *system, w http.ResponseWriter, r *http.Request, body []byte, random *rand.Rand)

func writeBody(w http.ResponseWriter, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(body)
}

func resetConnection(w http.ResponseWriter) {
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		if tcp, isTCP := connection.(*net.TCPConn); isTCP {
			_ = tcp.SetLinger(0)
		}
		_ = connection.Close()
	}
}

func compressGzip(content []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(content)
	_ = writer.Close()
	return packed.Bytes()
}

func newStatusFault(code int, retryAfter string) fault {
	return func(_ *system, w http.ResponseWriter, _ *http.Request, _ []byte, _ *rand.Rand) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(code)
	}
}

// faultRunRowCount are few, so that 2,000 runs are quick, and fill several pages.
const faultRunRowCount = 60

var faults = map[string]fault{
	"reset": func(_ *system, w http.ResponseWriter, _ *http.Request, _ []byte, _ *rand.Rand) { resetConnection(w) },
	"reset in the body": func(_ *system, w http.ResponseWriter, _ *http.Request, body []byte, random *rand.Rand) {
		writeBody(w, "application/json", body[:random.IntN(len(body))])
		_ = http.NewResponseController(w).Flush()
		resetConnection(w)
	},
	"cut body": func(_ *system, w http.ResponseWriter, _ *http.Request, body []byte, random *rand.Rand) {
		writeBody(w, "application/json", body[:random.IntN(len(body))])
	},
	"cut gzip": func(_ *system, w http.ResponseWriter, _ *http.Request, body []byte, random *rand.Rand) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := compressGzip(body)
		writeBody(w, "application/json", packed[:random.IntN(len(packed))])
	},
	"wrong content type": func(_ *system, w http.ResponseWriter, _ *http.Request, body []byte, random *rand.Rand) {
		writeBody(w, []string{"text/html", "application/xml", "application/octet-stream"}[random.IntN(3)], body)
	},
	"web page": func(_ *system, w http.ResponseWriter, _ *http.Request, _ []byte, _ *rand.Rand) {
		writeBody(w, "application/json", []byte("<html><title>Maintenance</title></html>"))
	},
	"looping link": func(_ *system, w http.ResponseWriter, r *http.Request, _ []byte, _ *rand.Rand) {
		writeBody(w, "application/json", fmt.Appendf(nil,
			`{"d":{"results":[],"__next":%q},"value":[],"@odata.nextLink":%[1]q}`, r.URL.String()))
	},
	"429":         newStatusFault(http.StatusTooManyRequests, "0"),
	"503":         newStatusFault(http.StatusServiceUnavailable, "0"),
	"503 for now": newStatusFault(http.StatusServiceUnavailable, "3600"),
	"502":         newStatusFault(http.StatusBadGateway, ""),
	"session expires": func(s *system, w http.ResponseWriter, r *http.Request, _ []byte, _ *rand.Rand) {
		r.Header.Del("Cookie")
		s.gateway.ServeHTTP(w, r)
	},
	"stall": func(_ *system, _ http.ResponseWriter, r *http.Request, _ []byte, _ *rand.Rand) { <-r.Context().Done() },
}

// retriedFaults must each end in the right answer, if no other fault strikes the call.
var retriedFaults = []string{"429", "reset", "reset in the body", "session expires"}

// faultyCall is a call with its right answer for any rows.
type faultyCall struct {
	call     string
	expected func(orders []demo.Row) []demo.Row
	fields   []string
}

var faultyCalls = []faultyCall{
	{orderTotal, computeOrderTotal, orderTotalFields},
	{"entity=sales orders|aggregate=count",
		func(orders []demo.Row) []demo.Row { return sumBy(excludeRejected(orders), "") }, []string{"count"}},
	{"get-sales-orders|top=25|skip=3", func(orders []demo.Row) []demo.Row { return orders[3:28] },
		[]string{"SalesOrder", "TotalNetAmount"}},
	{"get-sales-orders|top=3|sort=amount desc",
		func(orders []demo.Row) []demo.Row {
			return rankByAmount(excludeRejected(orders), "TotalNetAmount",
				"TransactionCurrency", 3)
		}, []string{"SalesOrder"}},
}

func TestEveryFaultGivesTheRightAnswerOrAClearError(t *testing.T) {
	t.Parallel()
	const workers, runs = 20, 2000
	var mu sync.Mutex
	outcomes := map[string]int{}
	var group sync.WaitGroup
	for worker := range workers {
		service, set, absent := sales, "A_SalesOrder", salesV4
		if worker%2 == 1 {
			service, set, absent = salesV4, "SalesOrder", sales
		}
		s := newSystem(t, demo.Options{PageSize: 10}, listServicesExcept(absent, partners)...)
		group.Go(func() {
			for seed := worker; seed < runs; seed += workers {
				outcome := runWithFaults(s, service, set, uint64(seed))
				mu.Lock()
				outcomes[outcome]++
				mu.Unlock()
			}
		})
	}
	group.Wait()
	if t.Log(outcomes); outcomes["right"] < runs/4 || outcomes["error"] < runs/4 {
		t.Error("the faults are too mild or too harsh to show anything")
	}
}

// runWithFaults lets up to three of a call's requests fail, or posts an order before one of them.
func runWithFaults(s *system, service, set string, seed uint64) (outcome string) {
	random := rand.New(rand.NewPCG(seed, 0))
	kinds := append(slices.Sorted(maps.Keys(faults)), "row posted", "row posted")
	c, planned := faultyCalls[random.IntN(len(faultyCalls))], map[int]string{}
	for range 1 + random.IntN(3) {
		planned[random.IntN(5)] = kinds[random.IntN(len(kinds))]
	}
	states := [][]demo.Row{getRows(set)[10 : 10+faultRunRowCount]}
	s.gateway.SetRows(service, set, states[0])

	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	var mu sync.Mutex
	requests := 0
	var injected []string
	s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		kind, own := planned[requests], rand.New(rand.NewPCG(seed, uint64(requests)))
		requests++
		if kind == "row posted" && ctx.Err() == nil {
			states = append(states, getRows(set)[10-len(states):10+faultRunRowCount])
			s.gateway.SetRows(service, set, states[len(states)-1])
		}
		if kind != "" {
			injected = append(injected, kind)
		}
		mu.Unlock()
		if kind == "stall" {
			// The caller's limit ends a stall. It is 25 s for a client, and shorter here.
			time.AfterFunc(20*time.Millisecond, cancel)
		}
		if faults[kind] != nil {
			faults[kind](s, w, r, s.recordResponse(r).Body.Bytes(), own)
		}
		return faults[kind] != nil
	})
	tool, args := parseCall(c.call)
	result := s.callTool(ctx, asJSON, tool, args)
	s.takeRequests()
	cancel()

	mu.Lock()
	defer mu.Unlock()
	if result.Err != nil {
		if message := result.Err.Error(); !isActionable(message) {
			s.t.Errorf("seed %d, %v: unclear: %s", seed, planned, message)
		}
		if len(injected) == 1 && slices.Contains(retriedFaults, injected[0]) {
			s.t.Errorf("seed %d: one %s ended %s in an error: %v", seed, injected[0], c.call, result.Err)
		}
		return "error"
	}
	formatResult := func(rows []demo.Row) []string {
		formatted := formatRows(rows, c.fields...)
		if len(states) > 1 && strings.Contains(c.call, "sort=amount") {
			// A row that is posted between the rankings of two currencies can change their order.
			slices.Sort(formatted)
		}
		return formatted
	}
	actual := formatResult(decodeRows(s.t, result.Body))
	if !slices.ContainsFunc(states, func(orders []demo.Row) bool {
		return slices.Equal(actual,
			formatResult(c.expected(orders)))
	}) {
		s.t.Errorf("seed %d, %v: %s is wrong: %q", seed, planned, c.call, actual)
	}
	return "right"
}

// isActionable holds for a short, whole message that says what to do.
func isActionable(message string) bool {
	advice := []string{"Repeat the call", "Try again", "Narrow the filter", "must check", "was cancelled"}
	return !wasClipped(message) &&
		slices.ContainsFunc(advice, func(words string) bool { return strings.Contains(message, words) })
}

func TestAGzipBombIsRefused(t *testing.T) {
	t.Parallel()
	s := newSystem(t, demo.Options{})
	for _, bomb := range []struct{ path, start, filler, limit string }{
		{"/$metadata", "<Edmx>", "a", "32 MB"},
		{"/A_SalesOrder", `{"d":{"results":[`, " ", "8 MB"},
		{"/A_SalesOrder", `{"d":{"results":[{"SalesOrder":"`, "a", "8 MB"},
		{"/A_SalesOrder", `{"d":{"other":[`, `"` + strings.Repeat("a", 1021) + `",`, "256 MB"},
	} {
		// Members of a gzip file may follow one another.
		megabyte := compressGzip(bytes.Repeat([]byte(bomb.filler), 1<<20/len(bomb.filler)))
		s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, bomb.path) {
				return false
			}
			w.Header().Set("Content-Encoding", "gzip")
			writeBody(w, "application/json",
				slices.Concat(compressGzip([]byte(bomb.start)), bytes.Repeat(megabyte, 1000)))
			return true
		})
		s.assertErrorContains("get-sales-orders", "limit of "+bomb.limit)
	}
}

func TestEndlessRowsEndAtTheLimit(t *testing.T) {
	t.Parallel()
	s := newThingsSystem(t)
	s.rowLimit = 50_000
	var mu sync.Mutex
	next := 0
	s.setInterceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, "/Things") {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		body := []byte(`{"d":{"results":[`)
		for range 4000 {
			next++
			body = fmt.Appendf(body, `{"Id":"%d","Weight":1},`, next)
		}
		writeBody(w, "application/json", fmt.Appendf(body[:len(body)-1], `],"__next":"Things?$skiptoken=%d"}}`, next))
		return true
	})
	if result := s.call(asText, things+"aggregate=sum(Weight)"); result.Err == nil ||
		!isActionable(result.Err.Error()) || errors.Is(result.Err, context.Canceled) {
		t.Errorf("%+v", result)
	}
}
