// Package replay tests a change on real traffic before it is published. Routers read their own recent keys without
// the change and with it, and report counts. Every rule about those counts is here.
//
// A change's plan (plan.go) lists what to read. Its run is leased to one router at a time (lease.go), whose report
// settles items (report.go). The run finishes when none is left, or when no router has anything more to give
// (finish.go). The verdict is worked out from the items whenever it is asked for (outcome.go), by people
// (verdict.go) or by the registry (gate.go).
//
// Leases and routers' contact go by the machine's clock. The age of a verdict goes by the registry's.
package replay

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

const (
	// tendInterval is how late a replica hears of what routers did to a running replay through another.
	tendInterval  = 100 * time.Millisecond
	sweepInterval = time.Hour
	// keptFor is how long the counts of a closed change are kept.
	keptFor = 30 * 24 * time.Hour
)

// Hooks are what the registry, which this package cannot import, does for it.
type Hooks struct {
	// Exemption says whether a change ends an incident, and so is held by no replay.
	Exemption func(c *state.Call, change *store.Change) (models.Exemption, error)
	// MayReview returns why the actor may not review a change, or nil. MayReviewFor is the same for other teams
	// than those that the change needs.
	MayReview    func(c *state.Call, change *store.Change) error
	MayReviewFor func(c *state.Call, change *store.Change, teams []string) error
	// Differed is called when a replay ends with a difference that holds its change.
	Differed func(tx *state.Tx, change *store.Change, why models.Message) error
}

// Service leases replays to routers, and gives their verdicts.
type Service struct {
	replica *state.Replica
	hooks   Hooks
	plans   *cache.Section[state.PartKey, *plan]
	items   *cache.Section[state.PartKey, replaystore.Items]

	board atomic.Pointer[board]
	// tendDue wakes the job that keeps the board.
	tendDue chan struct{}
}

// New returns the service. It needs [Service.SetHooks] before any other call.
func New(replica *state.Replica) *Service {
	shared := replica.Caches().Cache
	s := &Service{
		replica: replica,
		plans:   &cache.Section[state.PartKey, *plan]{Cache: shared, Weigh: weighPlan},
		items:   &cache.Section[state.PartKey, replaystore.Items]{Cache: shared, Weigh: weighItems},
		tendDue: make(chan struct{}, 1),
	}
	s.board.Store(&board{replaced: make(chan struct{})})
	return s
}

// SetHooks is for the registry, when it is made.
func (s *Service) SetHooks(hooks Hooks) { s.hooks = hooks }

// Run calls routers to the replays that are running, and finishes those, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { s.replica.Every(ctx, tendInterval, s.tendDue, "look after replays", s.tend) })
	group.Go(func() { s.replica.Every(ctx, sweepInterval, nil, "forget old replays", s.sweep) })
	for ctx.Err() == nil {
		changed := s.replica.Changed()
		if s.replica.View().HasReplayers {
			s.tendSoon()
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	group.Wait()
}

func (s *Service) tendSoon() {
	select {
	case s.tendDue <- struct{}{}:
	default:
	}
}

func (s *Service) sweep(ctx context.Context) error {
	db := s.replica.DB().WithContext(ctx)
	old, err := replaystore.OldRuns(db, fromNow(-keptFor))
	if err != nil {
		return err
	}
	for _, id := range old {
		if err := s.writeAside(ctx, func(tx *gorm.DB) error { return forgetCounts(tx, id) }); err != nil {
			return err
		}
	}
	if !s.replica.View().HasReplayers {
		return nil
	}
	return s.replica.WriteAside(ctx, func(db *gorm.DB) error {
		return replaystore.DeleteReplayers(db, fromNow(-sweepInterval))
	})
}

// forgetCounts keeps only the reasons for accepting, which a release's page shows for good.
func forgetCounts(tx *gorm.DB, id int64) error {
	run, err := replaystore.FindRun(tx, id)
	if err != nil || run == nil {
		return err
	}
	if len(run.Acceptances) == 0 {
		return replaystore.DeleteRun(tx, id)
	}
	kept := &replaystore.Run{ChangeID: id, Version: run.Version, Acceptances: run.Acceptances}
	return replaystore.ReplaceRun(tx, kept)
}

// writeAside runs a transaction that needs no lock on the state.
func (s *Service) writeAside(ctx context.Context, work func(tx *gorm.DB) error) error {
	return s.replica.WriteAside(ctx, func(db *gorm.DB) error { return db.Transaction(work) })
}

// fromNow goes by the machine's clock.
func fromNow(ahead time.Duration) database.Millis { return database.MillisOf(time.Now().Add(ahead)) }
