// Package browse holds the use cases that only read: items, search, history, exports, the audit log, and
// a change's conversation and impact. All that they return to an actor has its secrets masked.
package browse

import (
	"sync/atomic"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/state"
)

// Service holds the use cases that read the published state.
type Service struct {
	replica *state.Replica
	health  *health.Service
	reaches *cache.Section[state.PartKey, *catalog.Reach]

	lineages *cache.Section[state.PartKey, *lineage]
	byTeam   atomic.Pointer[teamIndex]
}

// New returns the service. It asks health which features are unread.
func New(replica *state.Replica, usage *health.Service) *Service {
	return &Service{
		replica:  replica,
		health:   usage,
		reaches:  &cache.Section[state.PartKey, *catalog.Reach]{Cache: replica.Caches().Cache, Weigh: weighReach},
		lineages: &cache.Section[state.PartKey, *lineage]{Cache: replica.Caches().Cache, Weigh: weighLineage},
	}
}
