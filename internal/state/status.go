package state

import (
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// ChangeStatus returns the status that users see. "Approved" is never stored: it is a change in
// review that has all its approvals now.
func (v *View) ChangeStatus(change *store.Change) models.Status {
	if change.Status != models.InReview || len(change.Approvers) == 0 {
		return change.Status
	}
	if len(MissingApprovals(v.Approvals(change))) > 0 {
		return models.InReview
	}
	return models.Approved
}

// Approvals counts by today's roles and policy, so that one given by someone who has
// since left or lost the role no longer counts.
func (v *View) Approvals(change *store.Change) []models.TeamApproval {
	approvals := make([]models.TeamApproval, len(change.Teams))
	for i, name := range change.Teams {
		team, _ := v.Directory.Team(name)
		approvals[i] = models.TeamApproval{Team: name, Needed: team.Policy.Approvals, Approvers: []string{}}
		if slices.Contains(change.RiskyTeams, name) {
			approvals[i].Needed = team.Policy.RiskyApprovals
		}
		for _, approver := range change.Approvers {
			if v.Directory.Can(approver, auth.Review, auth.In(name)) {
				approvals[i].Approvers = append(approvals[i].Approvers, approver)
			}
		}
	}
	return approvals
}

// MissingApprovals says which teams have yet to approve.
func MissingApprovals(approvals []models.TeamApproval) []models.Message {
	var missing []models.Message
	for _, a := range approvals {
		if !a.Met() {
			missing = append(missing,
				models.Say("the team %s has given %s of the %s approvals needed", a.Team, len(a.Approvers), a.Needed))
		}
	}
	return missing
}
