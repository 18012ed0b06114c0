package auth

import (
	"iter"
	"slices"

	"github.com/featreg/featreg/models"
)

// A change can need the approval of hundreds of teams, and asking casbin about each person in each of them
// would take seconds. These give the same answers as [Directory.Can], straight from the grants.

// allTeams stands for the team of a role that is held in all of them.
const allTeams = ""

// Teams is where someone holds a permission.
type Teams struct {
	// Named are the teams that their grants name, sorted.
	Named []string
	All   bool
}

// Has reports whether the permission holds in a team.
func (t Teams) Has(team string) bool { return t.All || slices.Contains(t.Named, team) }

// TeamsOf says where a user may do something.
func (d *Directory) TeamsOf(name string, action Action) Teams {
	var teams Teams
	user := d.users[name]
	if !mayAct(user, action) {
		return teams
	}
	for _, grant := range user.AllRoles() {
		role, team := grant.Split()
		switch {
		case !slices.Contains(actionsOf(role), action):
			continue
		case team == allTeams:
			teams.All = true
		default:
			teams.Named = append(teams.Named, team)
		}
	}
	slices.Sort(teams.Named)
	teams.Named = slices.Compact(teams.Named)
	return teams
}

// ReviewersOf yields the people who can approve for a team: its own first, then those who review for all teams.
func (d *Directory) ReviewersOf(team string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, group := range [][]string{d.reviewers[team], d.reviewers[allTeams]} {
			for _, name := range group {
				if !yield(name) {
					return
				}
			}
		}
	}
}

// indexReviewers lists people under each team that they review for, or else only under allTeams.
func (d *Directory) indexReviewers(users []models.User) map[string][]string {
	byTeam := map[string][]string{}
	for _, user := range users {
		teams := d.TeamsOf(user.Name, Review)
		if teams.All {
			teams.Named = []string{allTeams}
		}
		for _, team := range teams.Named {
			byTeam[team] = append(byTeam[team], user.Name)
		}
	}
	return byTeam
}
