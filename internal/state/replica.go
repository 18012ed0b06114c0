// Package state holds one replica's view of the database, and the one way to read or write as
// an actor. A write takes the lock that orders all writes, and commits with its audit entry and
// its idempotency key. The packages of use cases are built on it.
package state

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/migrations"
	"github.com/featreg/featreg/models"
)

// These bound how late a replica hears of another's write when no request asks. Each poll reads one row by its key.
const (
	pollInterval = 20 * time.Millisecond
	// watchedPollInterval holds while routers wait on this replica for a release that another may make.
	watchedPollInterval = 4 * time.Millisecond
)

// Config is what an operator chooses.
type Config struct {
	DatabaseURL string
	// RegisterSchema is where t_feature_register is. The database remembers it once given.
	RegisterSchema string
	// Assumptions default to [models.DefaultAssumptions].
	Assumptions models.Assumptions
	Logger      *slog.Logger
	// Now is the clock. It defaults to [time.Now].
	Now func() time.Time
}

// Replica is one process's connection to the database, and its view of it. Any number can share a database.
type Replica struct {
	config Config
	db     *database.DB
	log    *slog.Logger
	caches Caches

	view      atomic.Pointer[View]
	tables    atomic.Pointer[tables.Tables] // nil until Load
	freshness freshness
	watchers  atomic.Int64
	// sharesDatabase is set once another process has written since Load. A lone replica has nothing to poll for.
	sharesDatabase atomic.Bool

	// writing queues this replica's writes, so that they wait here and not on a connection.
	writing chan struct{}
	// advancing is held while the view is being replaced.
	advancing      sync.Mutex
	observers      []func(Advance)
	onAccessChange []func(before, after *Call) error
}

// Open connects to the database and brings featreg's own tables up to date. That is
// enough for managing users; everything else needs [Replica.Load].
func Open(ctx context.Context, config Config) (*Replica, error) {
	config.Assumptions = cmp.Or(config.Assumptions, models.DefaultAssumptions())
	if config.Now == nil {
		config.Now = time.Now
	}
	db, err := database.Open(ctx, config.DatabaseURL)
	if err != nil {
		return nil, err
	}
	r := &Replica{
		config:  config,
		db:      db,
		log:     cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		caches:  newCaches(),
		writing: make(chan struct{}, 1),
	}
	r.view.Store(&View{Catalog: catalog.Empty(config.Assumptions), replaced: make(chan struct{})})
	if err := r.start(ctx); err != nil {
		_ = db.Close() // err says more
		return nil, err
	}
	return r, nil
}

func (r *Replica) start(ctx context.Context) error {
	if err := migrations.Up(ctx, r.db); err != nil {
		return err
	}
	if err := store.Prepare(ctx, r.db); err != nil {
		return err
	}
	probe, err := store.NewProbe(ctx, r.db.SQL)
	if err != nil {
		return err
	}
	r.freshness.probe = probe
	return r.refresh(ctx)
}

// Close disconnects from the database. [Replica.Run] must have returned.
func (r *Replica) Close() error {
	r.caches.Clear()
	return r.db.Close()
}

// Run follows other replicas' writes until ctx ends.
func (r *Replica) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { r.atIntervals(ctx, r.pollPause, nil, "follow the database", r.Sync) })
	group.Go(func() { r.Every(ctx, keySweepInterval, nil, "forget expired idempotency keys", r.sweepKeys) })
	group.Go(func() { r.logHold(ctx) })
	group.Wait()
}

func (r *Replica) pollPause() time.Duration {
	if r.db.Dialect == database.MySQL && r.sharesDatabase.Load() && r.Watchers() > 0 { // replicas are for MySQL
		return watchedPollInterval
	}
	return pollInterval
}

// AddWatcher notes that a router waits for the next release, until remove is called.
func (r *Replica) AddWatcher() (remove func()) {
	r.watchers.Add(1)
	return func() { r.watchers.Add(-1) }
}

// Watchers counts the routers that wait for the next release.
func (r *Replica) Watchers() int { return int(r.watchers.Load()) }

// View returns the latest view that this replica has. It holds secrets.
func (r *Replica) View() *View { return r.view.Load() }

// DB returns the database, for reads and for work that needs no lock on the state.
func (r *Replica) DB() *database.DB { return r.db }

// Log returns the logger.
func (r *Replica) Log() *slog.Logger { return r.log }

// Caches returns what this replica keeps of history.
func (r *Replica) Caches() Caches { return r.caches }

// Identity tells this registry from others, such as test from production.
func (r *Replica) Identity() string { return r.view.Load().State.Identity }

// Assumptions returns the site's numbers.
func (r *Replica) Assumptions() models.Assumptions { return r.config.Assumptions }

// Now is the registry's clock, at the precision that it stores.
func (r *Replica) Now() time.Time { return r.config.Now().UTC().Truncate(time.Millisecond) }
