package state

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

const (
	// ProbeTimeout is how long a silent database can hold up a request that could do without it.
	ProbeTimeout = 2 * time.Second
	// feedPatience is how long loading what has changed can hold up a router.
	feedPatience = 5 * time.Second
	// refreshTimeout is ample for loading the largest catalog.
	refreshTimeout = 5 * time.Minute
)

// freshness lets concurrent requests share one check of the database. A request joins
// only a check that has not yet begun: one under way might miss a publish that has
// just returned on another replica.
type freshness struct {
	probe      store.Probe
	committing atomic.Pointer[pendingCommit]
	// loadingSince is set while a check loads what has changed.
	loadingSince atomic.Pointer[time.Time]

	mu       sync.Mutex
	checking bool
	next     *stateCheck
}

// stateCheck is one reading of the state, for all requests that joined it. err is set before done is closed.
type stateCheck struct {
	done chan struct{}
	err  error
}

// Sync returns once this replica reflects every write that had returned, on any replica,
// when it was called. Authentication calls it, so use cases need not.
func (r *Replica) Sync(ctx context.Context) error {
	f := &r.freshness
	f.mu.Lock()
	if f.next == nil {
		f.next = &stateCheck{done: make(chan struct{})}
	}
	mine := f.next
	if !f.checking {
		f.checking = true
		go r.checkWhileAsked()
	}
	f.mu.Unlock()

	select {
	case <-mine.done:
		return mine.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SyncPromptly is [Replica.Sync] for callers that do better with an old view than with a wait.
// It fails once loading what has changed has taken feedPatience.
func (r *Replica) SyncPromptly(ctx context.Context) error {
	since := time.Now()
	if loading := r.freshness.loadingSince.Load(); loading != nil {
		since = *loading
	}
	ctx, cancel := context.WithDeadline(ctx, since.Add(feedPatience))
	defer cancel()
	return r.Sync(ctx)
}

// checkWhileAsked runs one check after another, until no request waits for one.
func (r *Replica) checkWhileAsked() {
	f := &r.freshness
	for {
		runtime.Gosched() // so that the requests that are ready to run join this check
		f.mu.Lock()
		current := f.next
		f.next = nil
		f.checking = current != nil
		f.mu.Unlock()
		if current == nil {
			return
		}
		current.err = r.checkState()
		close(current.done)
	}
}

// checkState brings the view up to the database. It serves many requests, so none of their contexts may cancel it.
func (r *Replica) checkState() error {
	patience := ProbeTimeout
	if r.db.Dialect == database.SQLite {
		patience = refreshTimeout // a file cannot fall silent, so a slow answer means only that this replica is busy
	}
	probe, cancelProbe := context.WithTimeout(context.Background(), patience)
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
