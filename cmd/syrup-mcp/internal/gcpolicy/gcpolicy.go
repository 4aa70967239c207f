// Package gcpolicy paces the garbage collector, unless GOGC is set. Import it for that effect.
//
// It must be a package of its own, since the initialisers of package main run after those of the libraries.
package gcpolicy

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// startupPercent postpones the first cycle to a heap of 7 MB. The libraries' initialisers allocate nearly the
	// default of 4 MB, and a cycle during start-up delays the tool list.
	startupPercent = 175
	// Between two cycles, the heap grows by headroomBytes, but by minPercent at least and maxPercent at most.
	// Go's default of 100% would double the groups and names that a large total or export holds.
	headroomBytes          = 10 << 20
	minPercent, maxPercent = 35, 100
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(startupPercent)
		scheduleUpdate(startupPercent)
	}
}

func scheduleUpdate(currentPercent int) {
	// The next cycle frees the object. It holds a pointer, so that it does not share a block with another object.
	runtime.AddCleanup(new(*byte), updatePercent, currentPercent)
}

func updatePercent(currentPercent int) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	percent := int(min(max(100*headroomBytes/max(samples[0].Value.Uint64(), 1), minPercent), maxPercent))
	// SetGCPercent stops the world, which a small heap is spared.
	if percent != currentPercent {
		debug.SetGCPercent(percent)
	}
	scheduleUpdate(percent)
}
