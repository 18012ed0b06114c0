// Package budget shares a replica's memory among the requests that it answers.
//
// A request passes through three steps. Its body arrives in a [Spool]. It then reserves the memory that its
// work needs, and writes its answer to another Spool. Last it releases that memory, and the answer is sent.
// So memory that others wait for is never held by a request that waits for the network.
package budget

import (
	"runtime/debug"
	"runtime/metrics"
)

const (
	// freeBytes is about what a connection costs anyway. A request that needs no more never waits.
	freeBytes = 64 << 10
	// maxMemory keeps a very large machine from starting more work than its processors can do.
	maxMemory = 16 << 30
	// maxUploadBytes is enough to plan the largest files that an import may have.
	maxUploadBytes = 4 << 30
	// uploadCopies is how many times an upload is in memory while its text is decoded.
	uploadCopies = 4
	// uploadGrowth is how many times its size a usual upload takes while it is planned.
	uploadGrowth = 32
	// minUploadBytes allows for what does not depend on an upload's size, such as the parts of a workbook.
	minUploadBytes = 4 << 20

	// These bound the temporary files of a replica, and those of one user.
	diskBytes     = 4 << 30
	diskUserBytes = 1 << 30
)

// Budget is what all the requests of one replica may hold at once. docs/limits.md has the sizes.
type Budget struct {
	// Small and large work have separate pools, so that small work never queues behind an import.
	small, large *pool
	// buffers and disk hold the spools.
	buffers, disk *pool
	// streams is for answers that are sent as they are read. Unlike spools, they have no file to fall back on.
	streams *pool
	// overflow stands in for disk where no temporary file can be made.
	overflow *pool

	memory int64
	// dropCaches frees what can be loaded again.
	dropCaches func()
}

// New divides a replica's memory. What is left over is for the catalog, the caches and the connections.
func New(memory int64) *Budget {
	memory = min(memory, maxMemory)
	return &Budget{
		small:    newPool(memory/16, memory/64),
		large:    newPool(memory/16*9, memory/16*9),
		buffers:  newPool(memory/64, memory/256),
		streams:  newPool(memory/64, memory/256),
		disk:     newPool(diskBytes, diskUserBytes),
		overflow: newPool(memory/16, memory/16),

		memory:     memory,
		dropCaches: func() {},
	}
}

// OfProcess divides the memory to which the Go runtime is limited. See [LimitRuntime].
func OfProcess() *Budget { return New(debug.SetMemoryLimit(-1)) }

// DropCachesWith names the function that empties the replica's caches. Call it before the first request.
func (b *Budget) DropCachesWith(dropCaches func()) { b.dropCaches = dropCaches }

// makeRoom empties the caches if large work would not fit beside them. The collector needs a quarter of the
// memory to keep up.
func (b *Budget) makeRoom(bytes int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if int64(live[0].Value.Uint64())+bytes > b.memory/4*3 {
		b.dropCaches()
	}
}

// uploadLimit is the most memory that one upload can have.
func (b *Budget) uploadLimit() int64 { return min(b.large.share, maxUploadBytes) }
