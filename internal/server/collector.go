package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets the heap double between collections. A small catalog is then marked
// many times a second under load, and a large one takes twice its size.
const (
	minHeadroomBytes   = 48 << 20
	minHeadroomPercent = 40
	// maxHeadroomPercent also bounds the smallest heap, which Go scales with the percentage.
	maxHeadroomPercent = 400
)

// PaceCollector sets the heap's room to grow after each collection, for the rest of the
// process's life. An operator's GOGC turns it off.
func PaceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func pace(previous int) {
	scanned := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(scanned)
	live := scanned[0].Value.Uint64() + scanned[1].Value.Uint64() + 1
	percent := int(min(max(100*minHeadroomBytes/live, minHeadroomPercent), maxHeadroomPercent))
	if percent != previous {
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*int), pace, percent) // garbage, so the next collection runs it
}
