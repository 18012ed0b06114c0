package fleet

import (
	"context"

	"github.com/featreg/featreg/models"
)

// Trier has a router read through items that need not be published.
type Trier func(context.Context, models.Trial) (models.TrialAnswer, error)

// ErrNoRouter refuses a live read on a site that has no router for them.
func ErrNoRouter() *models.Error {
	return models.Refuse(models.Conflicting,
		"live reads are off; an operator turns them on with --router-url and --router-token")
}

// HasLiveReads reports whether the operator has named a router for live reads.
func (s *Service) HasLiveReads() bool { return s.config.Trier != nil }

// Try has that router make a read. The caller has authorised and audited it.
func (s *Service) Try(ctx context.Context, trial models.Trial) (models.TrialAnswer, error) {
	return s.config.Trier(ctx, trial)
}
