package registry

import (
	"slices"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// announce notifies of those events in a change's conversation that others wait for.
func (tx *txn) announce(change *store.Change, event models.EventType, comment string) error {
	enqueue := func(topic models.Topic, detail string) error {
		return notify.EnqueueForChange(tx.Call, change, topic, models.Verbatim(detail))
	}
	switch event {
	case models.EventCreated, models.EventSubmitted, models.EventEdited, models.EventRebased:
		if change.Status == models.InReview {
			return enqueue(models.TopicReviewRequested, change.Description)
		}
	case models.EventApproved:
		if tx.ChangeStatus(change) == models.Approved {
			return tx.announceApproval(change, comment)
		}
	case models.EventRejected:
		return enqueue(models.TopicReviewDecided, comment)
	case models.EventPublished:
		return enqueue(models.TopicPublished, comment)
	case models.EventEmergency:
		return enqueue(models.TopicEmergency, comment)
	}
	return nil
}

// announceApproval also tells the teams that missed the request for review, while there is still time to speak up.
func (tx *txn) announceApproval(change *store.Change, comment string) error {
	edits, err := tx.EditsOf(change)
	if err != nil {
		return err
	}
	reads, err := tx.dependencesOn(change, edits)
	if err != nil {
		return err
	}
	announced := *change
	announced.Consent.Consumers = slices.Concat(change.Consent.Consumers, laterConsumers(change, reads))
	return notify.EnqueueForChange(tx.Call, &announced, models.TopicReviewDecided, models.Verbatim(comment))
}
