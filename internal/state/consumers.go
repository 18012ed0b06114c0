package state

import (
	"iter"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Consumers yields how each of a change's stored consumers stands, without what it reads. Until the change is
// published that goes by today's roles and policy, so a team that can no longer answer does not hold it up.
func (v *View) Consumers(change *store.Change) iter.Seq[store.Consumer] {
	if change.Status == models.Published || len(change.Consent.Consumers) == 0 {
		return slices.Values(change.Consent.Consumers)
	}
	return func(yield func(store.Consumer) bool) {
		approversOf := v.approversByTeam(change.Approvers)
		for _, consumer := range change.Consent.Consumers {
			if consumer.OnlyTold == "" {
				consumer.OnlyTold = v.ExemptionOf(consumer.Team, change.Authors)
			}
			if consumer.OnlyTold == "" {
				consumer.Approvers = approversOf(consumer.Team)
			}
			if !yield(consumer) {
				return
			}
		}
	}
}

// AskedTeams lists the consumers that must approve a change now.
func (v *View) AskedTeams(change *store.Change) []string {
	var teams []string
	for consumer := range v.Consumers(change) {
		if consumer.OnlyTold == "" {
			teams = append(teams, consumer.Team)
		}
	}
	return teams
}

// ExemptionOf says why a team cannot now be asked about what some authors wrote. It is empty if the team can be.
func (v *View) ExemptionOf(name string, authors []string) models.Exemption {
	if team, _ := v.Directory.Team(name); team.Policy.OnlyTold {
		return models.ExemptByPolicy
	}
	if !v.HasReviewer(name, authors) {
		return models.ExemptNoReviewer
	}
	return ""
}

// HasReviewer reports whether a team exists, and someone who is not involved can review for it.
func (v *View) HasReviewer(team string, involved []string) bool {
	if _, exists := v.Directory.Team(team); !exists {
		return false
	}
	for name := range v.Directory.ReviewersOf(team) {
		if !slices.Contains(involved, name) {
			return true
		}
	}
	return false
}

// approversByTeam returns a function that picks, in their order, those of the approvers who review for a team.
// Its result is never nil.
func (v *View) approversByTeam(approvers []string) func(team string) []string {
	var inAll []int // these hold positions in approvers
	byTeam := map[string][]int{}
	for i, name := range approvers {
		teams := v.Directory.TeamsOf(name, auth.Review)
		if teams.All {
			inAll = append(inAll, i)
			continue
		}
		for _, team := range teams.Named {
			byTeam[team] = append(byTeam[team], i)
		}
	}
	return func(team string) []string {
		positions := slices.Concat(byTeam[team], inAll)
		slices.Sort(positions)
		names := make([]string, len(positions))
		for i, position := range positions {
			names[i] = approvers[position]
		}
		return names
	}
}
