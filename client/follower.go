package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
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
	// Sets asks for feature sets too. Each has a name, [models.Item.Members] and [models.Item.ColumnNames].
	// A registry that is too old to know them sends none, and its cursors lack Sets.
	Sets bool
	// LongPoll is for a proxy that holds event streams back.
	LongPoll bool
	Logger   *slog.Logger

	// Apply is called, one call at a time, before a catalog becomes current. An error refuses
	// it: the last one stays, the fleet shows why, and a canary is aborted. What was refused
	// is offered again every 15 seconds, and each later catalog is offered as it comes.
	Apply func(Update) error
	// Replayer, if set, tests changes on the router's recent keys. The Follow of package caller sets it.
	Replayer Replayer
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
	// status is nil until a catalog has been applied or refused.
	status    atomic.Pointer[followerStatus]
	reportDue chan struct{}
	// reportPlanned is set while [Follower.reportIn] waits.
	reportPlanned atomic.Bool
	// unsaved is the catalog that the cache file should hold, if it does not yet.
	unsaved atomic.Pointer[Catalog]
	saveDue chan struct{}

	offering sync.Mutex // held while a catalog is offered to the router
	refused  *Catalog   // the last one offered, if the router refused it
}

// followerStatus is what the next report says.
type followerStatus struct {
	cursor  string
	refusal *models.RouterRefusal
	canary  bool
}

// isRoutine reports whether the router serves a published catalog, and refuses nothing. The status may be nil.
func (s *followerStatus) isRoutine() bool { return s != nil && s.refusal == nil && !s.canary }

// Follow returns a follower, which does nothing until [Follower.Run]. The client needs the router role.
func (c *Client) Follow(opts FollowOptions) (*Follower, error) {
	id := models.RouterIdentity{Name: opts.Name, Labels: maps.Clone(opts.Labels)}
	if id.Name == "" {
		host, err := os.Hostname()
		if err != nil {
			return nil, fmt.Errorf("name the router after its host: %w", err)
		}
		id.Name = host
	}
	if err := id.Check(); err != nil {
		return nil, err
	}
	return &Follower{
		client:    c,
		opts:      opts,
		id:        id,
		log:       cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)),
		ready:     make(chan struct{}),
		reportDue: make(chan struct{}, 1),
		saveDue:   make(chan struct{}, 1),
	}, nil
}

// Current returns the last catalog that was applied, without taking a lock. It is nil until [Follower.Ready].
func (f *Follower) Current() *Catalog { return f.current.Load() }

// Ready is closed once there is a catalog, from the registry or from the cache file.
func (f *Follower) Ready() <-chan struct{} { return f.ready }

// Run follows the feed until ctx ends, whatever breaks meanwhile. Then it saves the catalog
// and leaves the fleet. Call it once.
func (f *Follower) Run(ctx context.Context) {
	// Reporting and saving end after following does, so that they see the last catalog.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	workers.Go(func() { f.keepReporting(background) })
	workers.Go(func() { f.keepSaving(background) })
	workers.Go(func() { f.keepReplaying(ctx) })
	f.follow(ctx)
	stop()
	workers.Wait()
}

const (
	// startTimeout is how long a silent registry can keep a router from starting on its cache file.
	startTimeout = 5 * time.Second
	// steadyAfter is how long a connection must last for the pause after it to be short again.
	steadyAfter = 5 * time.Second
)

func (f *Follower) follow(ctx context.Context) {
	// received is where the feed has got to. It runs ahead of the current catalog during a refusal.
	received, err := f.start(ctx)
	pauses := newFollowerPauses()
	for ctx.Err() == nil {
		if err != nil {
			f.log.WarnContext(ctx, "cannot follow the feed; trying again", "error", err)
			sleep(ctx, retryAfter(err)+pauses.NextBackOff())
		}
		if received == nil {
			received, err = f.fetch(ctx, f.Current(), feedTimeout)
			continue
		}
		began := time.Now()
		from := received
		isReconnect := err != nil
		received, err = f.watch(ctx, from, isReconnect)
		advanced := received != nil && received != from
		if advanced || time.Since(began) > steadyAfter {
			pauses.Reset()
		}
	}
}

// start prefers the registry's catalog to the cache file's, which may be weeks old.
func (f *Follower) start(ctx context.Context) (*Catalog, error) {
	cached := f.loadCache(ctx)
	if cached == nil {
		return f.fetch(ctx, nil, feedTimeout)
	}
	received, err := f.fetch(ctx, cached, startTimeout)
	if f.Current() == nil && received != cached && ctx.Err() == nil {
		f.fallBackOn(cached)
	}
	return received, err
}

// fetch gets a snapshot, and offers it. The registry sends none if held, which may be nil, is current.
func (f *Follower) fetch(ctx context.Context, held *Catalog, timeout time.Duration) (*Catalog, error) {
	fresh, err := f.client.snapshot(ctx, f.asRouter(), held, timeout)
	if mismatch, ok := errors.AsType[digestError](err); ok {
		f.offering.Lock()
		defer f.offering.Unlock()
		f.setStatus(&models.RouterRefusal{Cursor: mismatch.cursor.String(), Reason: mismatch.Error()})
	}
	if err != nil {
		return nil, err
	}
	if f.opts.Sets && !fresh.Cursor.Sets {
		f.log.WarnContext(ctx, "the registry is too old to send feature sets; following it without them")
	}
	f.offer(nil, fresh, nil)
	return fresh, nil
}

// watch offers deltas until something breaks. It returns where it got to, or nil if only a snapshot can help.
func (f *Follower) watch(ctx context.Context, received *Catalog, isReconnect bool) (*Catalog, error) {
	var connected, needsSnapshot bool
	receive := func(delta []byte) error {
		if !connected {
			connected = true
			f.reportConnected(isReconnect)
		}
		if delta == nil {
			return nil
		}
		next, touched, err := received.with(delta)
		if err != nil {
			needsSnapshot = true
			return err
		}
		f.offer(received, next, touched)
		received = next
		return nil
	}
	listen := f.client.stream
	if f.opts.LongPoll {
		listen = f.client.poll
	}
	for {
		err := listen(ctx, f.asRouter(), received.Cursor, receive)
		if needsSnapshot || models.CodeOf(err) == models.Gone {
			return nil, err
		}
		if err != nil {
			return received, err
		}
	}
}

// signal wakes whoever waits on a channel with room for one. It never blocks.
func signal(due chan struct{}) {
	select {
	case due <- struct{}{}:
	default:
	}
}
