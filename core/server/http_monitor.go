package server

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"syrup/core/activity"
	"syrup/core/connect"
	"syrup/core/report"
	"syrup/core/settings"
	"syrup/core/tools"
	"syrup/core/version"
)

const (
	reachTimeout = 3 * time.Second
	findingLife  = 5 * time.Second
)

// monitor answers the probes and scrapers of those who run the server.
type monitor struct {
	server    *Server
	libraries func() ([]report.Library, error)
	started   time.Time
	set       *metrics.Set

	mu    sync.Mutex
	found finding
}

// finding is what was last learnt about a system. It has no problem if the system can be asked.
type finding struct {
	system          settings.System
	time            time.Time
	status, problem string
}

type health struct {
	Status  string `json:"status"`
	Version string `json:"version"`
}

type status struct {
	health
	// Problem says what keeps the server from being ready.
	Problem       string            `json:"problem,omitempty"`
	UptimeSeconds int               `json:"uptimeSeconds"`
	System        string            `json:"system"`
	Sources       []settings.Source `json:"sources"`
	Index         []report.Library  `json:"index"`
	IndexProblem  string            `json:"indexProblem,omitempty"`
}

func newMonitor(server *Server, libraries func() ([]report.Library, error)) *monitor {
	metrics.ExposeMetadata(true)
	m := &monitor{server: server, libraries: libraries, started: time.Now(), set: metrics.NewSet()}
	m.set.NewGauge("syrup_calls_in_flight", func() float64 { return float64(server.jobs.count()) })
	m.set.NewGauge(fmt.Sprintf("syrup_build_info{version=%q}", version.Number), func() float64 { return 1 })
	return m
}

func (m *monitor) health(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, health{"ok", version.Number})
}

// ready needs no token, so it names the kind of problem and leaves the details to /status.
func (m *monitor) ready(w http.ResponseWriter, _ *http.Request) {
	state, code := m.state(), http.StatusOK
	if state.Problem != "" {
		code = http.StatusServiceUnavailable
	}
	writeJSON(w, code, state.health)
}

func (m *monitor) status(w http.ResponseWriter, _ *http.Request) {
	state := m.state()
	libraries, err := m.libraries()
	if err != nil {
		state.IndexProblem = err.Error()
	}
	state.Index = slices.DeleteFunc(append([]report.Library{}, libraries...), func(library report.Library) bool {
		return !library.Installed
	})
	writeJSON(w, http.StatusOK, state)
}

// state never logs on: a probe that did could lock the SAP user.
func (m *monitor) state() status {
	s := m.server
	saved, settingsErr := s.store.Load()
	system, systemErr := saved.Resolve(s.options.System, s.options.Environment)
	state := status{
		health:        health{"ready", version.Number},
		UptimeSeconds: int(time.Since(m.started).Seconds()),
		System:        system.Name,
		Sources:       append([]settings.Source{}, s.sources(saved)...),
	}
	switch {
	case settingsErr != nil:
		state.Status, state.Problem = "damaged-settings", settingsErr.Error()
	case saved.Paused:
		state.Status, state.Problem = "paused", errPaused.Error()
	case len(state.Sources) == 0:
		state.Status, state.Problem = "no-source", "None of the sources that --sources names is switched on."
	case !slices.Contains(state.Sources, settings.SourceData):
	case systemErr != nil:
		state.Status, state.Problem = "no-system", systemErr.Error()
	default:
		if found := m.checkSystem(system); found.problem != "" {
			state.Status, state.Problem = found.status, found.problem
		}
	}
	return state
}

// checkSystem repeats its last finding for a while, so that no flood of probes reaches SAP.
func (m *monitor) checkSystem(system settings.System) finding {
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Since(m.found.time) < findingLife && m.found.system.Equal(system) {
		return m.found
	}
	ctx, cancel := context.WithTimeout(context.Background(), reachTimeout)
	defer cancel()
	connection := connect.Open(m.server.options.Home, system, m.server.options.Environment)
	m.found = finding{system: system}
	switch logon := connection.Status(); {
	case logon.Refusal != nil:
		m.found.status, m.found.problem = "logon-refused", logon.Refusal.Reason
	case logon.NeedsSignIn:
		m.found.status, m.found.problem = "no-credentials", "Nobody has signed in. Run `syrup-mcp system sign-in`."
	case logon.Problem != "":
		m.found.status, m.found.problem = "no-credentials", logon.Problem
	default:
		if err := connection.Reach(ctx); err != nil {
			m.found.status, m.found.problem = "unreachable", err.Error()
		}
	}
	m.found.time = time.Now()
	return m.found
}

func (m *monitor) metrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	m.set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}

func (m *monitor) countCall(entry activity.Entry) {
	// Names that clients invent would make a series each.
	name := "unknown"
	if tool, found := tools.Find(m.server.options.Tools, entry.Tool); found {
		name = tool.Name
	}
	m.set.GetOrCreateCounter(fmt.Sprintf("syrup_calls_total{tool=%q,outcome=%q}", name, entry.Outcome)).Inc()
	histogram := fmt.Sprintf("syrup_call_duration_seconds{tool=%q}", name)
	m.set.GetOrCreatePrometheusHistogramExt(histogram, durationBuckets).Update(entry.Duration.Seconds())
	if entry.Outcome != activity.Unfinished { // The repeated call reports its requests again.
		m.set.GetOrCreateCounter("syrup_upstream_requests_total").Add(len(entry.Requests))
	}
}

var durationBuckets = []float64{0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25}

func writeJSON[T any](w http.ResponseWriter, code int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(code)
	// It fails only if the caller has gone.
	_ = json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), value)
}
