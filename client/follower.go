package client

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/models"
)

// FollowOptions describe a router, and say what it does with the catalog. All are optional.
type FollowOptions struct {
	// Name must differ between routers, and should survive a restart. It defaults to the host's.
	Name    string
	Labels  models.Labels
	Version string
	// CacheFile keeps the last published catalog that was applied, for a start while featreg
	// is down. It holds secrets, and is created readable by its owner only.
	CacheFile string
	// LongPoll is for a proxy that holds event streams back.
	LongPoll bool
	Logger   *slog.Logger

	// Apply is called, one call at a time, before a catalog becomes current. An error refuses
	// it: the last one stays, the fleet shows why, and a canary is aborted. What was refused
	// is offered again every 15 seconds, and each later catalog is offered as it comes.
	Apply func(Update) error
	// BeforeReport can add to each report, and AfterReport hears whether it arrived.
	BeforeReport func(*models.RouterReport)
	AfterReport  func(*models.RouterReport, error)
}

// Update is a catalog on offer.
type Update struct {
	Previous *Catalog // the current one; nil at first
	Next     *Catalog
	// Edits lead from Previous to Next.
	Edits []models.Edit
}

// Follower keeps a current copy of the catalog, and tells the fleet how it fares.
type Follower struct {
	client  *Client
	opts    FollowOptions
	id      models.RouterIdentity
	log     *slog.Logger
	current atomic.Pointer[Catalog]
	ready   chan struct{}
	// standing is nil until a catalog has been applied or refused.
	standing           atomic.Pointer[standing]
	reportDue, saveDue chan struct{}
	unsaved            atomic.Pointer[Catalog]

	offering sync.Mutex
	refused  *Catalog
}

// standing is what a report says.
type standing struct {
	cursor  string
	refusal *models.RouterRefusal
}

// Follow returns a follower, which does nothing until [Follower.Run]. The client needs the router role.
func (c *Client) Follow(opts FollowOptions) (*Follower, error) {
	id := models.RouterIdentity{Name: opts.Name, Labels: maps.Clone(opts.Labels)}
	if id.Name == "" {
		var err error
		if id.Name, err = os.Hostname(); err != nil {
			return nil, err
		}
	}
	if err := id.Check(); err != nil {
		return nil, err
	}
	return &Follower{
		client: c, opts: opts, id: id, log: cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		ready: make(chan struct{}), reportDue: make(chan struct{}, 1), saveDue: make(chan struct{}, 1),
	}, nil
}

// Current returns the last catalog that was applied, without taking a lock. It is nil until [Follower.Ready].
func (f *Follower) Current() *Catalog { return f.current.Load() }

// Ready is closed once there is a catalog, from the registry or from the cache file.
func (f *Follower) Ready() <-chan struct{} { return f.ready }

// Run follows the feed until ctx ends, whatever breaks meanwhile. Then it saves the catalog
// and leaves the fleet. Call it once.
func (f *Follower) Run(ctx context.Context) {
	followed, stop := context.WithCancel(context.WithoutCancel(ctx))
	var helpers sync.WaitGroup
	helpers.Go(func() { f.keepReporting(followed) })
	helpers.Go(func() { f.keepSaving(followed) })
	f.follow(ctx)
	stop()
	helpers.Wait()
}

const (
	// startPatience is how long a silent registry can keep a router from starting on its cache file.
	startPatience = 5 * time.Second
	// steadyAfter is how long a connection must last for the pause after it to be short again.
	steadyAfter = 5 * time.Second
)

func (f *Follower) follow(ctx context.Context) {
	// received is where the feed has got to. It runs ahead of the current catalog during a refusal.
	received, err := f.start(ctx)
	var pause backoff
	for ctx.Err() == nil {
		if err != nil {
			f.log.WarnContext(ctx, "cannot follow the feed; trying again", "error", err)
			pause.wait(ctx, err)
		}
		if received == nil {
			received, err = f.fetch(ctx, f.Current(), feedPatience)
			continue
		}
		began, from := time.Now(), received
		if received, err = f.watch(ctx, received); time.Since(began) > steadyAfter || received != nil && received != from {
			pause = backoff{}
		}
	}
}

// start prefers the registry's catalog to the cache file's, which may be weeks old.
func (f *Follower) start(ctx context.Context) (*Catalog, error) {
	cached := f.loadCache(ctx)
	if cached == nil {
		return f.fetch(ctx, nil, feedPatience)
	}
	received, err := f.fetch(ctx, cached, startPatience)
	if f.Current() == nil && received != cached && ctx.Err() == nil {
		f.fallBackOn(cached)
	}
	return received, err
}

// fetch offers a snapshot, which need not be sent if it is held.
func (f *Follower) fetch(ctx context.Context, held *Catalog, patience time.Duration) (*Catalog, error) {
	fresh, err := f.client.snapshot(ctx, asRouter(f.id), held, patience)
	if damage, ok := errors.AsType[damageError](err); ok {
		f.offering.Lock()
		defer f.offering.Unlock()
		f.stand(&models.RouterRefusal{Cursor: damage.cursor.String(), Reason: damage.Error()})
	} else if err == nil {
		f.offer(nil, fresh, nil)
	}
	return fresh, err
}

// watch offers deltas until something breaks. It returns where it got to, or nil if only a snapshot can help.
func (f *Follower) watch(ctx context.Context, received *Catalog) (*Catalog, error) {
	greeted, lost := false, false
	receive := func(delta []byte) error {
		if !greeted { // this may be another replica, or one that has lost the last report
			greeted = true
			f.ReportNow()
		}
		if delta == nil {
			return nil
		}
		next, touched, err := received.with(delta)
		if lost = err != nil; !lost {
			f.offer(received, next, touched)
			received = next
		}
		return err
	}
	listen := f.client.stream
	if f.opts.LongPoll {
		listen = f.client.poll
	}
	for {
		switch err := listen(ctx, asRouter(f.id), received.Cursor, receive); {
		case lost || models.CodeOf(err) == models.Gone:
			return nil, err
		case err != nil:
			return received, err
		}
	}
}

// backoff draws each pause from a range that doubles, so that routers cut off together do not return together.
type backoff struct{ failures int }

const (
	firstBackoff = 250 * time.Millisecond
	maxDoublings = 5 // to 8 seconds
)

func (b *backoff) wait(ctx context.Context, cause error) {
	asked, _ := retryAfter(cause)
	pause := min(asked, longestPause) + rand.N(firstBackoff<<min(b.failures, maxDoublings)) // jitter
	b.failures++
	sleep(ctx, pause)
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}

// signal leaves a wake-up call on a channel with room for one.
func signal(due chan struct{}) {
	select {
	case due <- struct{}{}:
	default:
	}
}
