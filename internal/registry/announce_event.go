package registry

import (
	"slices"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// announce notifies of those events in a change's conversation that others wait for.
func (tx *txn) announce(change *store.Change, event models.EventType, comment string) error {
	asks := []models.EventType{models.EventCreated, models.EventSubmitted, models.EventEdited, models.EventRebased}
	switch {
	case slices.Contains(asks, event) && change.Status == models.InReview:
		return notify.EnqueueForChange(tx.Call, change, models.TopicReviewRequested, models.Verbatim(change.Description))
	case event == models.EventRejected, event == models.EventApproved && tx.ChangeStatus(change) == models.Approved:
		return notify.EnqueueForChange(tx.Call, change, models.TopicReviewDecided, models.Verbatim(comment))
	case event == models.EventPublished:
		return notify.EnqueueForChange(tx.Call, change, models.TopicPublished, models.Verbatim(comment))
	case event == models.EventEmergency:
		return notify.EnqueueForChange(tx.Call, change, models.TopicEmergency, models.Verbatim(comment))
	}
	return nil
}
