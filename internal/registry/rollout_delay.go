package registry

import (
	"context"
	"errors"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// The least and the most that a rollout waits before it tries a locked row again.
const (
	minRolloutDelay = 5 * time.Second
	maxRolloutDelay = 5 * time.Minute
)

// passingObstacle says what stopped a publish, if that is the site's work on its tables, which ends by itself.
func passingObstacle(err error) (reason models.Message, passes bool) {
	if !database.IsBusy(err) && !errors.Is(err, tables.ErrAltered) {
		return models.Message{}, false
	}
	if refusal, refused := errors.AsType[*models.Error](err); refused {
		return refusal.Message, true
	}
	return state.Outage(err).Message, true
}

// delay puts off a rollout that met a lock, and tells its authors the first time.
func (runner rolloutRunner) delay(ctx context.Context, ro *state.Rollout, reason models.Message) error {
	return runner.r.write(ctx, state.System(), func(tx *txn) error {
		change, err := tx.changeIfStill(ro)
		if err != nil {
			return err
		}
		if ro.Reason.Message().IsZero() {
			if err := tx.record(change, models.EventDelayed, reason.String()); err != nil {
				return err
			}
			if err := notify.EnqueueForChange(tx.Call, change, models.TopicScheduleDelayed, reason); err != nil {
				return err
			}
		}
		// The change was last updated by the first delay. So the pauses are 5, 10, 20 seconds and so on.
		delayedFor := tx.Now.Sub(change.UpdatedAt.Time())
		pause := min(max(delayedFor, 0)+minRolloutDelay, maxRolloutDelay)
		record := ro.Rollout
		record.DueAt = database.MillisOf(tx.Now.Add(pause))
		record.Reason = reason.Phrase()
		return tx.saveRollout(record)
	})
}
