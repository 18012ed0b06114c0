package registry

import (
	"context"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Drift compares the three tables with the catalog now. Callers must not modify the result.
func (r *Registry) Drift(ctx context.Context, actor state.Actor) ([]models.Drift, error) {
	if err := r.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	scan, err := r.drift.scan(ctx)
	if err != nil {
		return nil, err
	}
	return scan.shown, nil
}

// LastDrift returns what the latest comparison found, less what has been settled since,
// and when that was. It costs no query. Callers must not modify the result.
func (r *Registry) LastDrift(actor state.Actor) ([]models.Drift, time.Time, error) {
	if err := r.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, time.Time{}, err
	}
	scan := r.drift.last.Load()
	if scan == nil {
		return nil, time.Time{}, nil
	}
	return scan.shown, scan.at, nil
}

// LastDriftOf is LastDrift for one item. It returns nil if that had not drifted.
func (r *Registry) LastDriftOf(actor state.Actor, ref models.Ref) (*models.Drift, error) {
	if err := r.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	scan := r.drift.last.Load()
	if at, drifted := scan.find(ref); drifted {
		return &scan.shown[at], nil
	}
	return nil, nil
}
