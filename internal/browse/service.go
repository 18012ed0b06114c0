// Package browse holds the use cases that only read what was published: items, search, history,
// exports and the audit log. All that they return has its secrets masked.
package browse

import (
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/state"
)

// Service holds the use cases that read the published state.
type Service struct {
	replica *state.Replica
	health  *health.Service
}

// New returns the service. It asks health which features are unread.
func New(replica *state.Replica, usage *health.Service) *Service {
	return &Service{replica: replica, health: usage}
}
