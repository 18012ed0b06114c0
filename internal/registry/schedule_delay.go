package registry

import (
	"context"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// The least and the most that a rollout waits before it tries a locked row again.
const (
	minRolloutDelay = 5 * time.Second
	maxRolloutDelay = 5 * time.Minute
)

// delay puts off a rollout whose rows are locked, and tells its authors the first time.
func (r *Registry) delay(ctx context.Context, ro *rollout, reason models.Message) error {
	return r.write(ctx, system(), func(tx *txn) error {
		change, err := tx.changeIfStill(ro)
		if err != nil {
			return err
		}
		if ro.Reason.Message().IsZero() {
			if err := tx.record(change, models.EventDelayed, reason.String()); err != nil {
				return err
			}
			if err := tx.notifyOf(change, models.TopicScheduleDelayed, reason); err != nil {
				return err
			}
		}
		// The change was last updated by the first delay. Waiting as long again doubles the pause each time.
		delayedFor := tx.now.Sub(change.UpdatedAt.Time())
		pause := min(max(delayedFor, minRolloutDelay), maxRolloutDelay)
		record := ro.Rollout
		record.DueAt = database.MillisOf(tx.now.Add(pause))
		record.Reason = reason.Phrase()
		return tx.saveRollout(record)
	})
}
