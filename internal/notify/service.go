package notify

import (
	"context"

	"github.com/featreg/featreg/internal/state"
)

// Service holds the use cases about endpoints and their deliveries.
type Service struct {
	replica *state.Replica
}

// NewService returns the service.
func NewService(replica *state.Replica) *Service { return &Service{replica: replica} }

// Run trims the queues and their logs until ctx ends. A [Notifier] does the sending.
func (s *Service) Run(ctx context.Context) {
	s.replica.Every(ctx, outboxSweepInterval, nil, "sweep the outbox", s.Sweep)
}
