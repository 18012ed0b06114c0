package registry

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// AdoptDrift opens a change that makes the catalog say what the tables hold, for the
// given items or, if there are none, for all that have drifted. If just that change is
// already waiting, it returns that one.
func (r *Registry) AdoptDrift(ctx context.Context, actor state.Actor, items []models.Ref) (*models.ChangeDetail, error) {
	return r.settleDrift(ctx, actor, items, "Adopt edits made with SQL", func(drift models.Edit) *models.Item { return drift.After })
}

// PutBackDrift is the opposite of AdoptDrift: its change makes the tables hold what the catalog says.
func (r *Registry) PutBackDrift(ctx context.Context, actor state.Actor, items []models.Ref) (*models.ChangeDetail, error) {
	return r.settleDrift(ctx, actor, items, "Put back rows edited with SQL", func(drift models.Edit) *models.Item {
		restored := r.replica.Schema().Table(drift.Kind).Restore(drift.Before, drift.After)
		if restored != nil {
			// Not wanting rows that now share its id makes the checks say how to remove them.
			restored.Copies = min(restored.Copies, drift.Before.Copies)
		}
		return restored
	})
}

func (r *Registry) settleDrift(ctx context.Context, actor state.Actor, items []models.Ref, title string,
	outcome func(drift models.Edit) *models.Item,
) (*models.ChangeDetail, error) {
	if err := r.replica.Authorize(actor, auth.Propose, auth.Anywhere); err != nil {
		return nil, err
	}
	scan, err := r.drift.scan(ctx)
	if err != nil {
		return nil, err
	}
	edits, err := scan.pick(items)
	if err != nil {
		return nil, err
	}
	for i, drift := range edits {
		edits[i].Drift, edits[i].After = &models.Found{Item: drift.After}, outcome(drift)
	}
	awaitRoom := r.callAs(ctx, actor).RoomFor(len(edits))
	if err := awaitRoom(); err != nil {
		return nil, err
	}
	assessed, err := writeValue(ctx, r, actor, func(tx *txn) (*assessment, error) {
		waiting, err := store.PendingWith(tx.DB, store.NewContent(edits).Fingerprint)
		if err != nil {
			return nil, err
		}
		if waiting != nil {
			return tx.assess(waiting)
		}
		return tx.saveVersion(&store.Change{Status: models.InReview, Origin: models.OriginDrift, Title: title}, edits, nil, models.EventCreated)
	})
	if err != nil {
		return nil, err
	}
	return assessed.finish(ctx), nil
}

// pick returns a copy of the edits of some items, or of all if none is named.
func (s *driftScan) pick(items []models.Ref) ([]models.Edit, error) {
	wanted := make([]bool, len(s.edits))
	for _, ref := range items {
		at, drifted := s.find(ref)
		if !drifted {
			return nil, models.Refuse(models.Conflicting, "%s has not drifted", ref)
		}
		wanted[at] = true
	}
	var edits []models.Edit
	for at, edit := range s.edits {
		if wanted[at] || len(items) == 0 {
			edits = append(edits, edit)
		}
	}
	if len(edits) == 0 {
		return nil, models.Refuse(models.Conflicting, "nothing has drifted")
	}
	return edits, nil
}
