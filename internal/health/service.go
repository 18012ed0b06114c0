// Package health holds the use cases about how serving goes: how features are read, whether a
// canary has made that worse, graph loaders' reports, and the alerts on them.
package health

import (
	"context"
	"sync"

	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Service sums up what routers, nodes and loaders report, and judges it.
type Service struct {
	config  MonitorConfig
	replica *state.Replica
	fleet   *fleet.Service

	intake        intake
	canaryWatches canaryWatches
	monitor       monitorMemory
}

// New returns the service.
func New(replica *state.Replica, routers *fleet.Service, config MonitorConfig) *Service {
	s := &Service{config: config, replica: replica, fleet: routers}
	s.canaryWatches.byChange = map[int64]*canaryWatch{}
	return s
}

// Run saves counts and judges thresholds until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { s.keepUsage(ctx) })
	group.Go(func() { s.keepMonitor(ctx) })
	group.Wait()
}

// Count takes the counts in a router's report. If the router serves a canary, it says
// which feature's misses or errors have jumped under that, if any.
func (s *Service) Count(ctx context.Context, report fleet.Report) (jump models.Message, err error) {
	s.takeSources(report.Sources)
	if report.Usage == nil {
		return models.Message{}, nil
	}
	// The counts are added after the canary is judged, or they would also count as reads from before it.
	defer s.intake.add(models.DayOf(s.replica.Now()), report.Usage)
	if !report.Serving {
		return models.Message{}, nil
	}
	return s.watchCanary(ctx, report)
}
