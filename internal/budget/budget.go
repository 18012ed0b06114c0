// Package budget shares a replica's memory among the requests that it answers.
//
// A request passes through three steps. Its body arrives in a [Spool]. It then reserves the memory that its
// work needs, and writes its answer to another Spool. Last it releases that memory, and the answer is sent.
// So memory that others wait for is never held by a request that waits for the network.
package budget

import (
	"context"
	"math"
	"runtime/debug"
	"runtime/metrics"

	"github.com/featreg/featreg/models"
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

	diskBytes     = 4 << 30
	diskUserBytes = 1 << 30
)

// Budget is what all the requests of one replica may hold at once. docs/limits.md has the sizes.
type Budget struct {
	// Small and large work have separate pools, so that small work never queues behind an import.
	small, large *pool
	// buffers and disk hold the spools.
	buffers, disk *pool

	memory int64
	// dropCaches frees what can be loaded again.
	dropCaches func()
}

// New divides a replica's memory. What is left over is for the catalog, the caches and the connections.
func New(memory int64) *Budget {
	memory = min(memory, maxMemory)
	return &Budget{
		small:   newPool(memory/16, memory/64),
		large:   newPool(memory/16*9, memory/16*9),
		buffers: newPool(memory/64, memory/256),
		disk:    newPool(diskBytes, diskUserBytes),

		memory:     memory,
		dropCaches: func() {},
	}
}

// OfProcess divides the memory to which the Go runtime is limited. See [LimitRuntime].
func OfProcess() *Budget { return New(debug.SetMemoryLimit(-1)) }

// YieldWith names the function that empties the replica's caches. Call it before the first request.
func (b *Budget) YieldWith(dropCaches func()) { b.dropCaches = dropCaches }

// makeRoom empties the caches if large work would not fit beside them. The collector needs a quarter of the
// memory to keep up.
func (b *Budget) makeRoom(bytes int64) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if int64(live[0].Value.Uint64())+bytes > b.memory/4*3 {
		b.dropCaches()
	}
}

// Request is one request's part of a budget. It is for one goroutine.
type Request struct {
	budget *Budget
	user   string

	// small and large are what it holds of each pool.
	small, large int64
}

// Request starts the account of a request. All of a user's tokens and sessions have one share, and so
// have all who are not signed in, under the empty name.
func (b *Budget) Request(user string) Request { return Request{budget: b, user: user} }

// Admit waits until there is memory for work that its sender could split, and refuses work that can never fit.
func (r *Request) Admit(ctx context.Context, bytes int64) error {
	if bytes > r.budget.large.share {
		return ErrTooLarge(r.budget.large.share)
	}
	return r.Reserve(ctx, bytes)
}

// AdmitUpload is Admit for files. A small file can unpack to a large one, so each upload reserves the most
// that one may need, and whoever reads the files keeps within [Reserved].
func (r *Request) AdmitUpload(ctx context.Context, size int64) error {
	most := min(r.budget.large.share, maxUploadBytes)
	return r.Admit(ctx, max(most, uploadCopies*size))
}

// ErrTooLarge refuses a request that needs more memory than it can be given.
func ErrTooLarge(limit int64) error {
	return models.Refuse(models.TooLarge,
		"this needs more than the %s MiB of memory that one request can have; split it, or give featreg more memory",
		limit>>20)
}

// Reserve waits until the request holds that much memory in all, or as much as one request can have.
//
// Two requests that each held part of a pool and waited for more of it could wait for ever. So a request
// that outgrows the small pool moves on to the large one, and one that cannot grow there at once is refused.
func (r *Request) Reserve(ctx context.Context, bytes int64) error {
	small, large := r.budget.small, r.budget.large
	bytes = min(bytes, large.share)
	switch {
	case bytes <= r.reserved():
	case r.large > 0:
		if large.takeNow(r.user, bytes-r.large) != nil {
			return models.Refuse(models.Unavailable, "other large requests are using the memory; try again shortly")
		}
		r.budget.makeRoom(bytes - r.large)
		r.large = bytes
	case r.small == 0 && bytes <= small.share:
		if err := small.take(ctx, r.user, bytes); err != nil {
			return err
		}
		r.small = bytes
	case r.small > 0 && small.takeNow(r.user, bytes-r.small) == nil:
		r.small = bytes
	default:
		if err := large.take(ctx, r.user, bytes); err != nil {
			return err
		}
		r.budget.makeRoom(bytes)
		r.large = bytes
	}
	return nil
}

func (r *Request) reserved() int64 { return max(freeBytes, r.small, r.large) }

// Release gives the reserved memory back.
func (r *Request) Release() {
	r.budget.small.give(r.user, r.small)
	r.budget.large.give(r.user, r.large)
	r.small, r.large = 0, 0
}

type requestKey struct{}

// With returns a context through which use cases reach the request's account.
func With(ctx context.Context, r *Request) context.Context {
	return context.WithValue(ctx, requestKey{}, r)
}

// Reserve is [Request.Reserve] for the request that ctx belongs to, if any. It may wait for another
// request's write, so it must not be called with a lock held or in a transaction.
func Reserve(ctx context.Context, bytes int64) error {
	r, found := ctx.Value(requestKey{}).(*Request)
	if !found {
		return nil
	}
	return r.Reserve(ctx, bytes)
}

// Reserved returns how much memory the request that ctx belongs to holds. Other work has no limit.
func Reserved(ctx context.Context) int64 {
	r, found := ctx.Value(requestKey{}).(*Request)
	if !found {
		return math.MaxInt64
	}
	return r.reserved()
}
