package registry

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// AdoptDrift opens a change that makes the catalog say what the tables hold, for the
// given items or, if there are none, for all that have drifted. If just that change is
// already waiting, it returns that one.
func (r *Registry) AdoptDrift(
	ctx context.Context, actor state.Actor, items []models.Ref,
) (*models.ChangeDetail, error) {
	keepFound := func(drift models.Edit) *models.Item { return drift.After }
	return r.drift.settle(ctx, actor, items, "Adopt edits made with SQL", keepFound)
}

// PutBackDrift is the opposite of AdoptDrift: its change makes the tables hold what the catalog says.
func (r *Registry) PutBackDrift(
	ctx context.Context, actor state.Actor, items []models.Ref,
) (*models.ChangeDetail, error) {
	putBack := func(drift models.Edit) *models.Item {
		restored := r.replica.Schema().Table(drift.Kind).Restore(drift.Before, drift.After)
		if restored != nil {
			// The change asks for no more rows with this id than were published, so the checks
			// say how to remove the others.
			restored.Copies = min(restored.Copies, drift.Before.Copies)
		}
		return restored
	}
	return r.drift.settle(ctx, actor, items, "Put back rows edited with SQL", putBack)
}

// settle opens a change that turns each drifted item into what outcome returns for it.
func (w *driftWatcher) settle(
	ctx context.Context, actor state.Actor, items []models.Ref, title string,
	outcome func(drift models.Edit) *models.Item,
) (*models.ChangeDetail, error) {
	if err := w.r.replica.Authorize(actor, auth.Propose, auth.Anywhere); err != nil {
		return nil, err
	}
	scan, err := w.scan(ctx)
	if err != nil {
		return nil, err
	}
	edits, err := scan.pick(items)
	if err != nil {
		return nil, err
	}
	if err := scan.requireSeen(actor, edits); err != nil {
		return nil, err
	}
	for i, drift := range edits {
		edits[i].Drift = &models.Found{Item: drift.After}
		edits[i].After = outcome(drift)
	}
	awaitRoom := w.r.callAs(ctx, actor).RoomFor(len(edits))
	if err := awaitRoom(); err != nil {
		return nil, err
	}
	assessed, err := writeValue(ctx, w.r, actor, func(tx *txn) (*assessment, error) {
		waiting, err := store.PendingWith(tx.DB, store.NewContent(edits).Fingerprint)
		if err != nil {
			return nil, fmt.Errorf("look for a change that settles the same drift: %w", err)
		}
		if waiting != nil {
			return tx.assess(waiting)
		}
		change := &store.Change{Status: models.InReview, Origin: models.OriginDrift, Title: title}
		return tx.saveVersion(change, edits, nil, models.EventCreated)
	})
	if err != nil {
		return nil, err
	}
	return assessed.finish(ctx), nil
}

// requireSeen refuses an actor who was shown neither the picked rows as they are, nor all the drift as it is.
func (s *driftScan) requireSeen(actor state.Actor, picked []models.Edit) error {
	if actor.Seen() == "" || actor.Seen() == models.SeenOfDrifts(s.shown) {
		return nil
	}
	shown := make([]models.Drift, len(picked))
	for i, edit := range picked {
		at, _ := s.find(edit.Ref())
		shown[i] = s.shown[at]
	}
	return actor.RequireSeen(models.Say("the drift"), models.SeenOfDrifts(shown))
}
