package state

import (
	"slices"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// ChangeStatus returns the status that users see. "Approved" is never stored: it is a change in
// review that has all its approvals now.
func (v *View) ChangeStatus(change *store.Change) models.Status {
	if change.Status != models.InReview || len(change.Approvers) == 0 {
		return change.Status
	}
	if slices.ContainsFunc(v.ownApprovals(change), func(a models.TeamApproval) bool { return !a.Met() }) {
		return models.InReview
	}
	for consumer := range v.Consumers(change) {
		if consumer.OnlyTold == "" && len(consumer.Approvers) == 0 {
			return models.InReview
		}
	}
	return models.Approved
}

// Approvals lists a change's own teams, then the consumers that have yet to approve, then those that have.
// It counts by today's roles and policy, so that an approval by someone who has since left or lost the role
// no longer counts.
func (v *View) Approvals(change *store.Change) []models.TeamApproval {
	approvals := v.ownApprovals(change)
	var given []models.TeamApproval
	for consumer := range v.Consumers(change) {
		if consumer.OnlyTold != "" {
			continue
		}
		approval := models.TeamApproval{Team: consumer.Team, Needed: 1, Approvers: []string{}, Consumer: true}
		approval.Approvers = append(approval.Approvers, consumer.Approvers...)
		if approval.Met() {
			given = append(given, approval)
		} else {
			approvals = append(approvals, approval)
		}
	}
	return append(approvals, given...)
}

func (v *View) ownApprovals(change *store.Change) []models.TeamApproval {
	approversOf := v.approversByTeam(change.Approvers)
	approvals := make([]models.TeamApproval, len(change.Teams))
	for i, name := range change.Teams {
		team, _ := v.Directory.Team(name)
		approvals[i] = models.TeamApproval{Team: name, Needed: team.Policy.Approvals, Approvers: approversOf(name)}
		if slices.Contains(change.RiskyTeams, name) {
			approvals[i].Needed = team.Policy.RiskyApprovals
		}
	}
	return approvals
}

// consumersNamed is how many of the consumers that have yet to approve are named, before the rest are counted.
const consumersNamed = 3

// MissingApprovals says which teams have yet to approve.
func MissingApprovals(approvals []models.TeamApproval) []models.Message {
	var missing []models.Message
	consumers := 0
	for _, a := range approvals {
		if a.Met() {
			continue
		}
		if a.Consumer {
			consumers++
		}
		if consumers <= consumersNamed {
			missing = append(missing,
				models.Say("the team %s has given %s of the %s approvals needed", a.Team, len(a.Approvers), a.Needed))
		}
	}
	if more := consumers - consumersNamed; more > 0 {
		missing = append(missing, models.Say("further teams that read through it and have yet to approve: %s", more))
	}
	return missing
}
