package state

import (
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// Actor is who calls a use case. Get one for each request, from [Replica.ByToken] or
// [Replica.BySession]: that is what makes the request see the latest publish.
type Actor struct {
	Name    string
	Address string // for the audit log

	operator bool
	// token is the hash of the API token that was presented, so that revoking it ends a stream too.
	token string
	// stale is set if the database could not be reached. Only the feed serves such an actor.
	stale bool
	// claim is set if the request has an Idempotency-Key; see [Replica.Once].
	claim *claim
}

// Operator is whoever runs a command with the database's own password. It manages
// users and may read, but takes no part in changes. No user can have its name.
func Operator() Actor { return Actor{Name: "(operator)", operator: true} }

// System is featreg acting by itself.
func System() Actor { return Actor{Name: "(featreg)"} }

// As acts as a user without any credential. It is for the demo, for tests, and for
// finishing work that the user asked for earlier.
func As(name string) Actor { return Actor{Name: name} }

func ErrBadToken() error {
	return models.Refuse(models.Unauthenticated, "the token is missing, unknown, expired or revoked")
}

func ErrUnreachable() *models.Error {
	return models.Refuse(models.Unavailable, "featreg cannot reach its database; try again shortly")
}

// Authorize returns why the actor may not do something now, or nil. Use cases call it
// themselves; pages use it to hide what would be refused, and streams to notice a revocation.
func (r *Replica) Authorize(actor Actor, action auth.Action, scope auth.Scope) error {
	c := Call{View: r.view.Load(), Actor: actor, Now: r.config.Now()}
	return c.Require(action, scope)
}

func (c *Call) Can(action auth.Action, scope auth.Scope) bool {
	if c.Actor.operator {
		return action == auth.Read || action == auth.Manage && scope == auth.Everywhere
	}
	return c.Directory.Can(c.Actor.Name, action, scope)
}

func (c *Call) CanInAll(action auth.Action, teams []string) bool {
	return !slices.ContainsFunc(teams, func(team string) bool { return !c.Can(action, auth.In(team)) })
}

func (c *Call) CanInAny(action auth.Action, teams []string) bool {
	return slices.ContainsFunc(teams, func(team string) bool { return c.Can(action, auth.In(team)) })
}

func (c *Call) Require(action auth.Action, scope auth.Scope) error {
	switch {
	case c.Actor.token != "" && c.Directory.TokenHolder(c.Actor.token, c.Now) == nil:
		return ErrBadToken()
	case !c.Can(action, scope):
		return models.Refuse(models.Forbidden, "%s lacks the role %s", c.Actor.Name, roleFor(action))
	case c.Actor.stale && action != auth.ReadFeed:
		return ErrUnreachable()
	}
	return nil
}

// RequireIn needs a permission in each of the teams.
func (c *Call) RequireIn(action auth.Action, teams []string) error {
	for _, team := range teams {
		if !c.Can(action, auth.In(team)) {
			return models.Refuse(models.Forbidden, "%s lacks the role %s in the team %s", c.Actor.Name, roleFor(action), team)
		}
	}
	return c.Require(action, auth.Anywhere)
}

// roleFor names the least role that permits an action.
func roleFor(action auth.Action) models.Role {
	return map[auth.Action]models.Role{
		auth.Read: models.RoleViewer, auth.Propose: models.RoleOwner, auth.Review: models.RoleReviewer,
		auth.Manage: models.RoleAdmin, auth.ReadFeed: models.RoleRouter,
	}[action]
}

func (c *Call) ProposableTeams() []string {
	var teams []string
	for _, team := range c.Directory.Teams() {
		if c.Can(auth.Propose, auth.In(team.Name)) {
			teams = append(teams, team.Name)
		}
	}
	return teams
}

// WithToken returns the actor who presented an API token with that hash. stale says that
// the database could not be asked whether the token still holds.
func WithToken(name, address, hash string, stale bool) Actor {
	return Actor{Name: name, Address: address, token: hash, stale: stale}
}

// Token returns the hash of the API token that the actor presented, or "".
func (a Actor) Token() string { return a.token }

// IsOperator reports whether the actor is the [Operator].
func (a Actor) IsOperator() bool { return a.operator }
