package registry

import (
	"fmt"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// changeStatus returns the status that users see. "Approved" is never stored: it is a change in
// review that has all its approvals now.
func (v *view) changeStatus(change *store.Change) models.Status {
	if change.Status != models.InReview || len(change.Approvers) == 0 {
		return change.Status
	}
	if len(missingApprovals(v.approvals(change))) > 0 {
		return models.InReview
	}
	return models.Approved
}

// approvals counts by today's roles and policy, so that one given by someone who has
// since left or lost the role no longer counts.
func (v *view) approvals(change *store.Change) []models.TeamApproval {
	approvals := make([]models.TeamApproval, len(change.Teams))
	for i, name := range change.Teams {
		team, _ := v.directory.Team(name)
		approvals[i] = models.TeamApproval{Team: name, Needed: team.Policy.Approvals, Approvers: []string{}}
		if slices.Contains(change.RiskyTeams, name) {
			approvals[i].Needed = team.Policy.RiskyApprovals
		}
		for _, approver := range change.Approvers {
			if v.directory.Can(approver, auth.Review, auth.In(name)) {
				approvals[i].Approvers = append(approvals[i].Approvers, approver)
			}
		}
	}
	return approvals
}

func missingApprovals(approvals []models.TeamApproval) []models.Message {
	var missing []models.Message
	for _, a := range approvals {
		if !a.Met() {
			missing = append(missing,
				models.Say("the team %s has given %s of the %s approvals needed", a.Team, len(a.Approvers), a.Needed))
		}
	}
	return missing
}

// announceMovedChanges tells people of each change that the roles and policy of the next view
// approve, or send back to review. Nothing happens to such a change itself, so no event tells them.
func (tx *txn) announceMovedChanges(next *view) error {
	if len(next.endpoints) == 0 {
		return nil
	}
	before, err := store.PendingIDs(tx.db, ChangeFilter{}, tx.changeStatus)
	if err != nil {
		return err
	}
	after, err := store.PendingIDs(tx.db, ChangeFilter{}, next.changeStatus)
	if err != nil {
		return err
	}
	// The notifications go by the next view too, so that someone who was just disabled is not written to.
	announcer := *tx
	announcer.view = next
	for _, id := range inOnlyOne(before[models.Approved], after[models.Approved]) {
		change, err := store.FindChange(tx.db, id)
		if err != nil {
			return fmt.Errorf("read change %d: %w", id, err)
		}
		topic := models.TopicReviewDecided
		why := models.Say("after a change of roles or policy, its approvals are enough")
		if missing := missingApprovals(next.approvals(change)); len(missing) > 0 {
			topic, why = models.TopicReviewRequested, models.Say("after a change of roles or policy, %s", missing[0])
		}
		if err := announcer.notifyOf(change, topic, why); err != nil {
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
