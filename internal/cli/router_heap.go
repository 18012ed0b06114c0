package cli

import (
	"runtime"
	"runtime/debug"
)

// maxHeapPadding is about the garbage of a dozen ranking requests.
const maxHeapPadding = 64 << 20

// padHeap makes the garbage collector run less often, until release is called. It runs when the heap has doubled, and
// a router keeps so little that this is after every other large request. A higher GOGC would also multiply the memory
// of a router that keeps much, and Go has no setting for the smallest heap. The padding is never written to, so the
// system gives it no memory, but as much more garbage piles up between collections.
func padHeap() (release func()) {
	padding := make([]byte, min(maxHeapPadding, debug.SetMemoryLimit(-1)/16))
	return func() { runtime.KeepAlive(padding) }
}
