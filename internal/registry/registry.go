// Package registry holds the use cases that lead to the three tables: changes, review, publishing,
// rollouts, reverts, imports and drift. Each takes the actor, authorises it, and does its work in one
// transaction with its audit entry, so the browser, REST and the command line cannot differ.
//
// Everything that it returns has its secrets masked.
//
// To follow a change from start to end, read propose.go, review.go and publish.go. The rules of who may do
// what are in workflow.go, and the ways to read and write in call.go.
package registry

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/replay"
	"github.com/featreg/featreg/internal/state"
)

const defaultDriftInterval = time.Minute

// Config is what an operator chooses, and the services that the registry asks.
type Config struct {
	// DriftInterval is how often the tables are compared with the catalog.
	DriftInterval time.Duration

	Browse *browse.Service
	Fleet  *fleet.Service
	Health *health.Service
	Replay *replay.Service
}

// Registry has a method for each use case.
type Registry struct {
	replica *state.Replica
	browse  *browse.Service
	fleet   *fleet.Service
	health  *health.Service
	replay  *replay.Service

	adopter  adopter
	rollouts rolloutRunner
	drift    *driftWatcher
	// previews limits the checks of references that run outside a write.
	previews *semaphore.Weighted
	verdicts *cache.Section[verdictKey, *verdict]
}

// New returns the registry.
func New(replica *state.Replica, config Config) *Registry {
	r := &Registry{
		replica:  replica,
		browse:   config.Browse,
		fleet:    config.Fleet,
		health:   config.Health,
		replay:   config.Replay,
		previews: semaphore.NewWeighted(maxPreviews),
		verdicts: &cache.Section[verdictKey, *verdict]{Cache: replica.Caches().Cache, Weigh: weighVerdict},
	}
	r.rollouts = rolloutRunner{r: r}
	r.adopter = adopter{r: r}
	r.drift = newDriftWatcher(r, cmp.Or(config.DriftInterval, defaultDriftInterval))
	r.replay.SetHooks(replayHooks(r))
	r.fleet.CountDriftWith(r.drift.countReadDifferently)
	replica.Observe(r.drift.forgetSettled)
	replica.OnAccessChange(announceMovedChanges)
	return r
}

// Adopt records the rows that the tables hold as revision 1, unless there is history already, and
// follows any columns that the site has added since. The replica must be loaded.
func (r *Registry) Adopt(ctx context.Context) error {
	if err := r.adopter.adoptRows(ctx); err != nil {
		return fmt.Errorf("adopt the tables: %w", err)
	}
	return r.adopter.syncColumns(ctx)
}

// Run watches for drift, and runs canaries and schedules, until ctx ends.
func (r *Registry) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { r.replica.Every(ctx, r.drift.interval, r.drift.wake, "look for drift", r.drift.watch) })
	group.Go(func() { r.replica.Every(ctx, rolloutInterval, nil, "run canaries and schedules", r.rollouts.tick) })
	group.Wait()
}
