package registry

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/internal/store"
)

const (
	// probeTimeout is how long a silent database can hold up a request that could do without it.
	probeTimeout = 2 * time.Second
	// feedPatience is how long loading what has changed can hold up a router.
	feedPatience = 5 * time.Second
	// refreshTimeout is ample for loading the largest catalog.
	refreshTimeout = 5 * time.Minute
)

// freshness lets concurrent requests share one look at the database. A request joins
// only a look that has not yet begun: one under way might miss a publish that has
// just returned on another replica.
type freshness struct {
	probe      store.Probe
	committing atomic.Pointer[pendingCommit]
	// loadingSince is set while a look loads what has changed.
	loadingSince atomic.Pointer[time.Time]

	mu      sync.Mutex
	looking bool
	next    *look
}

type look struct {
	done chan struct{}
	err  error
}

// Sync returns once this replica reflects every write that had returned, on any replica,
// when it was called. Authentication calls it, so use cases need not.
func (r *Registry) Sync(ctx context.Context) error {
	f := &r.freshness
	f.mu.Lock()
	if f.next == nil {
		f.next = &look{done: make(chan struct{})}
	}
	mine := f.next
	if !f.looking {
		f.looking = true
		go r.lookWhileAsked()
	}
	f.mu.Unlock()

	select {
	case <-mine.done:
		return mine.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SyncPromptly is [Registry.Sync] for callers that do better with an old view than with a wait.
// It fails once loading what has changed has taken feedPatience.
func (r *Registry) SyncPromptly(ctx context.Context) error {
	since := time.Now()
	if loading := r.freshness.loadingSince.Load(); loading != nil {
		since = *loading
	}
	ctx, cancel := context.WithDeadline(ctx, since.Add(feedPatience))
	defer cancel()
	return r.Sync(ctx)
}

func (r *Registry) lookWhileAsked() {
	for f := &r.freshness; ; {
		runtime.Gosched() // so that the requests that are ready to run join this look
		f.mu.Lock()
		current := f.next
		f.next, f.looking = nil, current != nil
		f.mu.Unlock()
		if current == nil {
			return
		}
		current.err = r.look()
		close(current.done)
	}
}

// look serves many requests, so none of their contexts may cancel it.
func (r *Registry) look() error {
	probe, cancelProbe := context.WithTimeout(context.Background(), probeTimeout)
	defer cancelProbe()
	state, err := r.freshness.probe.Read(probe)
	if err != nil {
		r.db.Notice(err)
		return err
	}
	if r.isAt(r.view.Load(), state) {
		return nil
	}
	r.freshness.loadingSince.Store(new(time.Now()))
	defer r.freshness.loadingSince.Store(nil)
	ctx, cancel := context.WithTimeout(context.Background(), refreshTimeout)
	defer cancel()
	return r.refresh(ctx)
}
