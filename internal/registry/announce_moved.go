package registry

import (
	"slices"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// announceMovedChanges tells people of each change that the roles and policy of the next view
// approve, or send back to review. Nothing happens to such a change itself, so no event tells them.
func announceMovedChanges(tx, next *state.Call) error {
	if len(next.Endpoints) == 0 {
		return nil
	}
	before, err := store.PendingIDs(tx.DB, state.ChangeFilter{}, tx.ChangeStatus)
	if err != nil {
		return err
	}
	after, err := store.PendingIDs(tx.DB, state.ChangeFilter{}, next.ChangeStatus)
	if err != nil {
		return err
	}
	// The notifications go by the next view too, so that someone who was just disabled is not written to.
	for _, id := range inOnlyOne(before[models.Approved], after[models.Approved]) {
		change, err := store.FindChange(tx.DB, id)
		if err != nil {
			return err
		}
		topic := models.TopicReviewDecided
		why := models.Say("after a change of roles or policy, its approvals are enough")
		if missing := state.MissingApprovals(next.Approvals(change)); len(missing) > 0 {
			topic = models.TopicReviewRequested
			why = models.Say("after a change of roles or policy, %s", missing[0])
		}
		if err := notify.EnqueueForChange(next, change, topic, why); err != nil {
			return err
		}
	}
	return nil
}

// inOnlyOne lists, in order, the ids that are in one list and not in the other.
func inOnlyOne(first, second []int64) []int64 {
	counts := map[int64]int{}
	for _, id := range slices.Concat(first, second) {
		counts[id]++
	}
	var ids []int64
	for id, count := range counts {
		if count == 1 {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
