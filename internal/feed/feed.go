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

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// heartbeatInterval is below the idle timeouts of common proxies. It also bounds how long
// a stream outlives its token's expiry.
const heartbeatInterval = 15 * time.Second

// Feed serves one replica's routers.
type Feed struct {
	replica *state.Replica
	// rowsOnly is what most routers get. Those that ask for feature sets get withSets.
	rowsOnly, withSets view
	// leaps holds the deltas that span more than one release, or lead into or out of a canary.
	leaps *otter.Cache[span, *frame]
	// leapsBytes counts towards [maxLeapsBytes]. It is a pointer, so that a leap's cleanup does not keep the feed.
	leapsBytes *atomic.Int64

	streams   streams
	downloads downloads
}

// view is the feed for one sort of router. Each has its own cursors, and wakes only its own watchers.
type view struct {
	current   atomic.Pointer[served]
	replacing sync.Mutex // held while current is replaced
	recalling sync.Mutex // held while earlier releases are read from the database
}

// New returns the feed of a loaded replica. It serves at once; [Feed.Run] adds heartbeats and the shutdown.
func New(replica *state.Replica) *Feed {
	leaps := otter.Must(&otter.Options[span, *frame]{
		MaximumWeight:    2 * maxHistoryBytes,
		Weigher:          func(_ span, delta *frame) uint32 { return uint32(cap(delta.event)) }, // history is bounded
		ExpiryCalculator: otter.ExpiryCreating[span, *frame](time.Minute),
	})
	f := &Feed{replica: replica, leaps: leaps, leapsBytes: new(atomic.Int64)}
	f.streams.open = map[net.Conn]bool{}
	f.rowsOnly.current.Store(&served{replaced: make(chan struct{})})
	f.withSets.current.Store(&served{hasSets: true, replaced: make(chan struct{})})
	replica.Observe(func(advance state.Advance) { f.replace(func(s *served) { s.follow(advance) }) })
	return f
}

// Run keeps streams alive until ctx ends. Then it answers the long polls, ends the streams, and
// returns once their connections are closed.
func (f *Feed) Run(ctx context.Context) {
	for {
		select {
		case <-time.After(heartbeatInterval):
			f.replace(func(s *served) { s.beats++ })
		case <-ctx.Done():
			f.replace(func(s *served) { s.closed = true })
			f.streams.end()
			return
		}
	}
}

// Watchers counts the open streams and long polls.
func (f *Feed) Watchers() int { return f.replica.Watchers() }

func (f *Feed) viewOf(router *Router) *view {
	if router.ReadsSets {
		return &f.withSets
	}
	return &f.rowsOnly
}

// stateFor returns the current state of a router's view.
func (f *Feed) stateFor(router *Router) *served { return f.viewOf(router).current.Load() }

// replace makes a change to both views.
func (f *Feed) replace(change func(*served)) {
	f.withSets.replace(change)
	f.rowsOnly.replace(change)
}

// replace stores a changed copy of the state, and wakes the watchers if it holds anything for them.
func (v *view) replace(change func(*served)) {
	v.replacing.Lock()
	defer v.replacing.Unlock()
	previous := v.current.Load()
	next := *previous
	change(&next)
	if next.isSameToWatchers(previous) {
		v.current.Store(&next)
		return
	}
	next.replaced = make(chan struct{})
	v.current.Store(&next)
	close(previous.replaced)
}

// Router is who asks. One without a name is never in a canary.
type Router struct {
	Actor state.Actor
	models.RouterIdentity
}

// admit returns the current state, if the router may have it.
func (f *Feed) admit(router *Router) (*served, error) {
	s := f.stateFor(router)
	if s.closed {
		return nil, errClosed
	}
	return s, s.access.Permits(router.Actor)
}

var errClosed error = models.Refuse(models.Unavailable, "this replica is shutting down")
