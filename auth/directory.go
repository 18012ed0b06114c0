// Package auth knows who may do what: users, teams, their credentials, and the casbin
// policy that turns roles into permissions.
//
// Grants live in featreg's tables. A [Directory] is an immutable copy of them, replaced
// whole when they change, so checking a request needs no query.
package auth

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

// Directory is all users, teams and API tokens at one moment.
type Directory struct {
	users  map[string]*models.User
	teams  map[string]models.Team
	tokens map[string]*Credential // by hash
	policy *policy
	// reviewers are by team; see indexReviewers.
	reviewers map[string][]string
}

// Load reads the directory.
func Load(tx *gorm.DB) (*Directory, error) {
	users, err := loadUsers(tx)
	if err != nil {
		return nil, err
	}
	teams, err := loadTeams(tx)
	if err != nil {
		return nil, err
	}
	tokens, err := loadTokens(tx)
	if err != nil {
		return nil, err
	}
	d := &Directory{users: users, teams: teams, tokens: tokens}
	sorted := d.Users()
	d.reviewers = d.indexReviewers(sorted)
	d.policy, err = newPolicy(sorted)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// User returns a user by handle, or nil. Callers must not modify it.
func (d *Directory) User(name string) *models.User { return d.users[name] }

// Users lists everyone, by name.
func (d *Directory) Users() []models.User {
	users := make([]models.User, 0, len(d.users))
	for _, name := range slices.Sorted(maps.Keys(d.users)) {
		users = append(users, *d.users[name])
	}
	return users
}

// Team returns a team, and whether it exists. One that does not has the default policy.
func (d *Directory) Team(name string) (models.Team, bool) {
	if team, ok := d.teams[name]; ok {
		return team, true
	}
	return newTeam(name), false
}

// Teams lists the teams, by name.
func (d *Directory) Teams() []models.Team {
	teams := make([]models.Team, 0, len(d.teams))
	for _, name := range slices.Sorted(maps.Keys(d.teams)) {
		teams = append(teams, d.teams[name])
	}
	return teams
}

// Tokens lists a user's API tokens, or everyone's for "", oldest first.
func (d *Directory) Tokens(user string) []models.Token {
	tokens := []models.Token{}
	for _, credential := range d.tokens {
		if user == "" || credential.UserName == user {
			tokens = append(tokens, credential.Token())
		}
	}
	slices.SortFunc(tokens, func(a, b models.Token) int { return cmp.Compare(a.ID, b.ID) })
	return tokens
}

// TokenHolder returns the user of the API token with that [Hash], or nil unless it is valid now.
func (d *Directory) TokenHolder(hash string, now time.Time) *models.User {
	token := d.tokens[hash]
	if token == nil || token.expired(now) {
		return nil
	}
	user := d.users[token.UserName]
	if user == nil || user.Disabled {
		return nil
	}
	return user
}

// TokenExpiry returns when the API token with that [Hash] expires, or the zero time.
func (d *Directory) TokenExpiry(hash string) time.Time {
	if token := d.tokens[hash]; token != nil {
		return token.ExpiresAt.Time()
	}
	return time.Time{}
}

// Can reports whether a user may do something within a scope.
func (d *Directory) Can(name string, action Action, scope Scope) bool {
	return mayAct(d.users[name], action) && d.policy.allows(name, action, scope)
}

// mayAct reports whether any role could let a user, who may be nil, do something.
func mayAct(user *models.User, action Action) bool {
	if user == nil || user.Disabled {
		return false
	}
	return !user.Service || action != Review // only people approve
}

// Admins lists the enabled users who manage everything.
func (d *Directory) Admins() []models.User {
	return slices.DeleteFunc(d.Users(), func(user models.User) bool { return !d.Can(user.Name, Manage, Everywhere) })
}
