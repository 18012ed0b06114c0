package registry

import (
	"context"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

func (c *call) maySchedule(change *store.Change, edits []models.Edit) error {
	if err := c.mayRollOut(change, edits); err != nil {
		return err
	}
	if c.RolloutOf(change.ID).IsActive(models.RolloutCanary) {
		return models.Refuse(models.Conflicting, "change %s is in a canary; promote or abort that first", change.ID)
	}
	return c.requireNoReplayBlocker(change)
}

// Schedule has an approved change published at a time, in place of any that was set before.
func (r *Registry) Schedule(
	ctx context.Context, actor state.Actor, id int64, request models.NewSchedule,
) (*models.RolloutDetail, error) {
	return r.rollOut(ctx, actor, id, func(tx *txn, change *store.Change, edits []models.Edit) error {
		if err := tx.maySchedule(change, edits); err != nil {
			return err
		}
		if err := tx.requireSound(change, edits, nil); err != nil {
			return err
		}
		if err := requireVersionIfGiven(change, request.Version); err != nil {
			return err
		}
		if err := tx.checkStaging(change, edits, request.Staged); err != nil {
			return err
		}
		if ahead := request.At.Sub(tx.Now); ahead <= 0 || ahead > maxScheduleAhead {
			return models.RefuseField("at", "the time must be in the future, and within a year")
		}
		if why := frozen(tx.View, change, edits, request.At); !why.IsZero() {
			return models.RefuseField("at", "%s", why)
		}
		return tx.schedule(change, request.At, request.Staged, tx.RunningCanary(id))
	})
}

// schedule saves a schedule. If canary is not nil, the schedule takes over its routers, so that they keep
// what they serve.
func (tx *txn) schedule(change *store.Change, at time.Time, staged bool, canary *state.Rollout) error {
	record := store.Rollout{
		ChangeID: change.ID, Kind: models.RolloutSchedule, State: models.RolloutActive, StartedBy: tx.Actor.Name,
		StartedAt: database.MillisOf(tx.Now), DueAt: database.MillisOf(at), Staged: staged,
	}
	if canary != nil {
		record.Audience = canary.Audience
		record.StartedAt = canary.StartedAt // it keeps its routers from younger canaries
	}
	if err := tx.saveRollout(record); err != nil {
		return err
	}
	return tx.record(change, models.EventScheduled, at.UTC().Format(time.RFC3339))
}

// Unschedule cancels a change's schedule, or dismisses a rollout that has ended: a suspended schedule or an
// aborted canary. The change keeps its approvals.
func (r *Registry) Unschedule(ctx context.Context, actor state.Actor, id int64) (*models.RolloutDetail, error) {
	return r.rollOut(ctx, actor, id, func(tx *txn, change *store.Change, _ []models.Edit) error {
		if err := tx.mayStop(change); err != nil {
			return err
		}
		ro := tx.RolloutOf(id)
		if ro == nil || ro.IsActive(models.RolloutCanary) {
			return models.Refuse(models.Conflicting, "change %s is not scheduled", id)
		}
		if err := tx.deleteRollout(id); err != nil {
			return err
		}
		if ro.Kind == models.RolloutCanary {
			return tx.record(change, models.EventDismissed, "")
		}
		return tx.record(change, models.EventUnscheduled, "")
	})
}
