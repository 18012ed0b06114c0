// Package heap measures the memory of the test process. A test that uses it must not run in parallel.
package heap

import (
	"runtime"
	"testing"
)

// LiveMiB returns what is in use after a collection.
func LiveMiB() int {
	runtime.GC()
	runtime.GC() // the first leaves what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc >> 20)
}

// WantGrowthWithin fails the test if more is in use than an earlier [LiveMiB] and mostMiB together.
func WantGrowthWithin(t testing.TB, before, mostMiB int) {
	t.Helper()
	if grown := LiveMiB() - before; grown > mostMiB {
		t.Errorf("memory grew by %d MiB, want at most %d", grown, mostMiB)
	}
}
