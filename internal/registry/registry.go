// Package registry holds featreg's use cases. Each takes the actor, authorises it, and
// does its work in one transaction with its audit entry, so the browser, REST and the
// command line cannot differ.
//
// Everything that it returns has its secrets masked, except what it gives to the feed.
package registry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/migrations"
	"github.com/featreg/featreg/models"
)

const (
	// pollInterval bounds how late a replica hears of another's publish when no request asks.
	pollInterval          = 20 * time.Millisecond
	defaultDriftInterval  = time.Minute
	defaultReloadInterval = 5 * time.Minute
)

// Config is what an operator chooses.
type Config struct {
	DatabaseURL string
	// RegisterSchema is where t_feature_register is. The database remembers it once given.
	RegisterSchema string
	// Assumptions default to [models.DefaultAssumptions].
	Assumptions models.Assumptions
	// DriftInterval is how often the tables are compared with the catalog.
	DriftInterval time.Duration
	// ReloadInterval is how often the site's routers and calling apps read the tables.
	ReloadInterval time.Duration
	Providers      Providers
	TokenRates     TokenRates
	Logger         *slog.Logger
	// Trier makes live reads. Without one there are none.
	Trier Trier
	// NoSQLRouters says that every router follows the feed.
	NoSQLRouters bool
	Monitor      MonitorConfig
	// Now is the clock. It defaults to [time.Now].
	Now func() time.Time
}

// Registry is one replica of featreg.
type Registry struct {
	config Config
	db     *database.DB
	log    *slog.Logger

	view    atomic.Pointer[view]
	tables  atomic.Pointer[tables.Tables] // nil until Load
	drift   atomic.Pointer[driftScan]
	scanner driftScanner
	rescan  chan struct{}
	caches  caches
	guesses auth.Throttle
	buckets buckets
	hashing chan struct{} // bounds the memory that password checks take

	roster        *roster
	nodeList      sharedLoad[[]models.Node]
	intake        intake
	canaryWatches canaryWatches
	monitor       monitor

	freshness freshness
	// writing queues this replica's writes, so that they wait here and not on a connection.
	writing chan struct{}
	// advancing is held while the view is being replaced.
	advancing sync.Mutex
	observers []func(Advance)
}

// Open connects to the database and brings featreg's own tables up to date. That is
// enough for managing users; everything else needs [Registry.Load].
func Open(ctx context.Context, config Config) (*Registry, error) {
	config.Assumptions = cmp.Or(config.Assumptions, models.DefaultAssumptions())
	config.DriftInterval = cmp.Or(config.DriftInterval, defaultDriftInterval)
	config.ReloadInterval = cmp.Or(config.ReloadInterval, defaultReloadInterval)
	config.Providers = config.Providers.withDefaults()
	if config.Now == nil {
		config.Now = time.Now
	}
	db, err := database.Open(ctx, config.DatabaseURL)
	if err != nil {
		return nil, err
	}
	r := &Registry{
		config: config, db: db, log: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)), caches: newCaches(),
		roster:  newRoster(),
		writing: make(chan struct{}, 1), hashing: make(chan struct{}, 4), rescan: make(chan struct{}, 1),
		scanner: driftScanner{turn: make(chan struct{}, 1)},
	}
	r.view.Store(&view{catalog: catalog.Empty(config.Assumptions), replaced: make(chan struct{})})
	if err = migrations.Up(ctx, db); err == nil {
		err = store.Prepare(ctx, db)
	}
	if err == nil {
		r.freshness.probe, err = store.NewProbe(ctx, db.SQL)
	}
	if err == nil {
		err = r.refresh(ctx)
	}
	if err != nil {
		_ = db.Close() // err says more
		return nil, err
	}
	return r, nil
}

// Close disconnects from the database. [Registry.Run] must have returned.
func (r *Registry) Close() error {
	r.caches.clear()
	return r.db.Close()
}

// CreateTables makes the three tables if the database has none of them, or, with
// evenIfSomeExist, whichever are missing.
func (r *Registry) CreateTables(ctx context.Context, evenIfSomeExist bool) error {
	located, err := r.locateTables()
	if err != nil {
		return err
	}
	// Alone, or a replica that starts beside this one could find only some of them.
	return r.db.Alone(ctx, func(tx *gorm.DB) error { return located.Create(tx, evenIfSomeExist) })
}

func (r *Registry) registerSchema() string {
	return cmp.Or(r.config.RegisterSchema, r.view.Load().state.RegisterSchema)
}

func (r *Registry) locateTables() (*tables.Tables, error) {
	return tables.At(r.db.Dialect, r.registerSchema())
}

// Load readies the registry to serve: it creates the three tables or adopts their rows,
// and loads the catalog.
func (r *Registry) Load(ctx context.Context) error {
	if err := r.CreateTables(ctx, false); err != nil {
		return err
	}
	located, err := r.locateTables()
	if err != nil {
		return err
	}
	described, err := located.Describe(r.db.WithContext(ctx))
	if err != nil {
		return err
	}
	r.tables.Store(described)
	if err := r.refresh(ctx); err != nil {
		return fmt.Errorf("load the catalog: %w", err)
	}
	if err := r.settleTimeZone(ctx); err != nil {
		return err
	}
	if err := r.adopt(ctx); err != nil {
		return fmt.Errorf("adopt the tables: %w", err)
	}
	return r.syncColumns(ctx)
}

// Run follows other replicas' writes, watches for drift and does timed work, until ctx ends.
func (r *Registry) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { r.every(ctx, pollInterval, nil, "follow the database", r.Sync) })
	group.Go(func() { r.every(ctx, r.config.DriftInterval, r.rescan, "look for drift", r.watchDrift) })
	group.Go(func() { r.every(ctx, outboxSweepInterval, nil, "sweep the outbox", r.Outbox().Sweep) })
	group.Go(func() { r.every(ctx, keySweepInterval, nil, "forget expired idempotency keys", r.sweepKeys) })
	group.Go(func() { r.every(ctx, time.Minute, nil, "forget idle tokens", r.dropFullBuckets) })
	group.Go(func() { r.logHold(ctx) })
	group.Go(func() { r.keepRoster(ctx) })
	group.Go(func() { r.keepUsage(ctx) })
	group.Go(func() { r.keepMonitor(ctx) })
	group.Go(func() { r.every(ctx, fleetInterval, nil, "look after the fleet", r.tendFleet) })
	group.Go(func() { r.every(ctx, rolloutInterval, nil, "run canaries and schedules", r.runRollouts) })
	group.Go(func() {
		r.every(ctx, r.config.Providers.RecheckInterval, nil, "check people's groups", r.RecheckGroups)
	})
	group.Wait()
}

// every does a job now, then at intervals and when woken. It logs when the job starts and stops failing.
func (r *Registry) every(ctx context.Context, interval time.Duration, wake <-chan struct{}, name string, job func(context.Context) error) {
	for failing := false; ; {
		err := job(ctx)
		pause := interval
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			r.log.ErrorContext(ctx, "cannot "+name, "error", err)
		case err == nil && failing:
			r.log.InfoContext(ctx, "can "+name+" again")
		}
		if failing = err != nil; failing {
			pause = max(interval, retryPause)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// retryPause keeps a failing job from hammering a database that is trying to start.
const retryPause = 250 * time.Millisecond

// Identity tells this registry from others, such as test from production.
func (r *Registry) Identity() string { return r.view.Load().state.Identity }

// Assumptions returns the site's numbers.
func (r *Registry) Assumptions() models.Assumptions { return r.config.Assumptions }

// Schema describes the site's three tables. Callers must not modify it.
func (r *Registry) Schema() *models.Schema { return &r.tables.Load().Schema }

// Now is the registry's clock, at the precision that it stores.
func (r *Registry) Now() time.Time { return r.config.Now().UTC().Truncate(time.Millisecond) }
