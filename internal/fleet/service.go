// Package fleet holds the use cases about routers and feature nodes: what they report, how far a
// release has spread, and the reads that featreg asks a router to make.
package fleet

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const defaultReloadInterval = 5 * time.Minute

// Config is what an operator says of the site's routers.
type Config struct {
	// ReloadInterval is how often routers and calling apps read the tables.
	ReloadInterval time.Duration
	// NoSQLRouters says that every router follows the feed.
	NoSQLRouters bool
	// Trier makes live reads. Without one there are none.
	Trier Trier
}

// Service keeps the reports of routers and nodes, and answers questions about them.
type Service struct {
	config   Config
	replica  *state.Replica
	roster   *roster
	nodeList cache.SharedLoad[[]models.Node]
	drifted  func() int
}

// New returns the service.
func New(replica *state.Replica, config Config) *Service {
	config.ReloadInterval = cmp.Or(config.ReloadInterval, defaultReloadInterval)
	return &Service{config: config, replica: replica, roster: newRoster(), drifted: func() int { return 0 }}
}

// CountDriftWith says where to find [models.Fleet.Drifted]. Call it before the first request.
func (s *Service) CountDriftWith(count func() int) { s.drifted = count }

// Run shares routers' reports with the other replicas, and tells people of routers that are behind, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { s.keepRoster(ctx) })
	group.Go(func() { s.replica.Every(ctx, tendInterval, nil, "look after the fleet", s.tendFleet) })
	group.Wait()
}

// ReloadInterval returns how often routers and calling apps read the tables.
func (s *Service) ReloadInterval() time.Duration { return s.config.ReloadInterval }

// HasSQLRouters reports whether some routers read the tables, and not the feed.
func (s *Service) HasSQLRouters() bool { return !s.config.NoSQLRouters }
