package registry

import (
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

func (tx *txn) saveRollout(record store.Rollout) error {
	tx.TimetableChanged()
	return store.SaveRollout(tx.DB, record)
}

func (tx *txn) deleteRollout(change int64) error {
	tx.TimetableChanged()
	return store.DeleteRollout(tx.DB, change)
}

// halt aborts a canary or suspends a schedule, and tells people why.
func (tx *txn) halt(ro *state.Rollout, change *store.Change, reason models.Message) error {
	event, topic := models.EventSuspended, models.TopicScheduleSuspended
	if ro.Kind == models.RolloutCanary {
		event, topic = models.EventCanaryAborted, models.TopicCanaryAborted
	}
	record := ro.Rollout
	record.State = models.RolloutHalted
	record.Reason = reason.Phrase()
	if err := tx.saveRollout(record); err != nil {
		return err
	}
	comment := models.Clip(record.Reason.Message().String(), models.MaxCommentChars)
	if err := tx.record(change, event, comment); err != nil {
		return err
	}
	return notify.EnqueueForChange(tx.Call, change, topic, reason)
}

// followWithRollout does to a change's rollout what an event calls for. A rollout is of one approved
// version, so it ends when that is published, edited, rejected or withdrawn.
func (tx *txn) followWithRollout(change *store.Change, event models.EventType) error {
	ro := tx.RolloutOf(change.ID)
	if ro == nil {
		return nil
	}
	var why models.Message
	switch event {
	case models.EventApproved, models.EventSubmitted:
		tx.TimetableChanged() // the view holds a copy of the change
		return nil
	case models.EventPublished, models.EventEmergency:
		return tx.deleteRollout(change.ID)
	case models.EventEdited, models.EventRebased:
		why = models.Say("the change was edited")
	case models.EventRejected, models.EventWithdrawn:
		why = models.Say("the change was %s", change.Status.Label())
	default:
		return nil
	}
	if ro.State == models.RolloutActive {
		if err := tx.halt(ro, change, why); err != nil {
			return err
		}
	}
	return tx.deleteRollout(change.ID)
}
