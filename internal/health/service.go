// Package health holds the use cases about how serving goes: how items are read, whether that has got
// worse under a canary or over time, graph loaders' reports, and the alerts on them.
//
// To follow a router's counts, read reads_intake.go, reads_save.go and then alarm_watch.go or canary_verdict.go.
package health

import (
	"context"
	"sync"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Service sums up what routers, nodes and loaders report, and judges it.
type Service struct {
	config  MonitorConfig
	replica *state.Replica
	fleet   *fleet.Service

	intake     intake
	reads      readIntake
	canaries   canaryScopes
	watcher    watcher
	conditions [models.KindCount]cache.SharedLoad[*condition]
	monitor    monitorMemory
}

// New returns the service.
func New(replica *state.Replica, routers *fleet.Service, config MonitorConfig) *Service {
	s := &Service{config: config, replica: replica, fleet: routers}
	s.canaries.byChange = map[int64]*canaryScope{}
	return s
}

// Run saves counts and judges thresholds until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { s.keepUsage(ctx) })
	group.Go(func() { s.keepMonitor(ctx) })
	group.Go(func() { s.replica.Every(ctx, watchInterval, nil, "watch routers' reads", s.WatchReads) })
	group.Go(func() { s.keepTidy(ctx) })
	group.Wait()
}
