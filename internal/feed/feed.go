// Package feed delivers the catalog to routers: as a snapshot, and then as deltas by long
// poll or event stream. docs/feed.md describes the protocol.
//
// All that a router can be sent is in one immutable state. Nothing is queued for a watcher:
// it has only its cursor, wakes when the state is replaced, and writes bytes that it shares
// with every other watcher. So a slow one holds up nobody, and costs no more than a quick one.
package feed

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
)

// heartbeatInterval is below the idle timeouts of common proxies. It also bounds how long
// a stream outlives its token's expiry.
const heartbeatInterval = 15 * time.Second

// Feed serves one replica's routers.
type Feed struct {
	reg   *registry.Registry
	state atomic.Pointer[state]
	// leaps holds the deltas that span more than one release, or lead into or out of a canary.
	leaps      *otter.Cache[span, *frame]
	leapsBytes *atomic.Int64
	watchers   atomic.Int64
	streams    streams
	downloads  downloads

	replacing sync.Mutex
	recalling sync.Mutex
}

// New returns the feed of a loaded registry. It serves at once; [Feed.Run] adds heartbeats and the shutdown.
func New(reg *registry.Registry) *Feed {
	f := &Feed{reg: reg, leapsBytes: new(atomic.Int64), leaps: otter.Must(&otter.Options[span, *frame]{
		MaximumWeight:    2 * maxHistoryBytes,
		Weigher:          func(_ span, delta *frame) uint32 { return uint32(cap(delta.event)) }, // history is bounded
		ExpiryCalculator: otter.ExpiryCreating[span, *frame](time.Minute),
	})}
	f.streams.open = map[net.Conn]bool{}
	f.state.Store(&state{replaced: make(chan struct{})})
	reg.Observe(func(advance registry.Advance) { f.replace(func(s *state) { s.follow(advance) }) })
	return f
}

// Run keeps streams alive until ctx ends. Then it answers the long polls, ends the streams, and
// returns once their connections are closed.
func (f *Feed) Run(ctx context.Context) {
	for {
		select {
		case <-time.After(heartbeatInterval):
			f.replace(func(s *state) { s.beats++ })
		case <-ctx.Done():
			f.replace(func(s *state) { s.closed = true })
			f.streams.end()
			return
		}
	}
}

// Watchers counts the open streams and long polls.
func (f *Feed) Watchers() int { return int(f.watchers.Load()) }

// replace stores a changed copy of the state, and wakes the watchers if it holds anything for them.
func (f *Feed) replace(change func(*state)) {
	f.replacing.Lock()
	defer f.replacing.Unlock()
	previous := f.state.Load()
	next := *previous
	change(&next)
	if next.looksLike(previous) {
		f.state.Store(&next)
		return
	}
	next.replaced = make(chan struct{})
	f.state.Store(&next)
	close(previous.replaced)
}

// Router is who asks. One without a name is never in a canary.
type Router struct {
	Actor registry.Actor
	models.RouterIdentity
}

// admit returns the current state, if the router may have it.
func (f *Feed) admit(router *Router) (*state, error) {
	s := f.state.Load()
	if s.closed {
		return nil, errClosed
	}
	return s, s.access.Permits(router.Actor)
}

var errClosed error = models.Refuse(models.Unavailable, "this replica is shutting down")
