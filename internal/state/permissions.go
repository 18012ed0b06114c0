package state

import (
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// Authorize returns why the actor may not do something now, or nil. Use cases call it
// themselves; pages use it to hide what would be refused, and streams to notice a revocation.
func (r *Replica) Authorize(actor Actor, action auth.Action, scope auth.Scope) error {
	c := Call{View: r.view.Load(), Actor: actor, Now: r.config.Now()}
	return c.Require(action, scope)
}

// Can reports whether the actor's roles permit an action.
func (c *Call) Can(action auth.Action, scope auth.Scope) bool {
	if c.Actor.operator {
		return action == auth.Read || action == auth.Manage && scope == auth.Everywhere
	}
	return c.Directory.Can(c.Actor.Name, action, scope)
}

// CanInAll reports whether they permit it in each of the teams.
func (c *Call) CanInAll(action auth.Action, teams []string) bool {
	return !slices.ContainsFunc(teams, func(team string) bool { return !c.Can(action, auth.In(team)) })
}

// CanInAny reports whether they permit it in at least one of the teams.
func (c *Call) CanInAny(action auth.Action, teams []string) bool {
	return slices.ContainsFunc(teams, func(team string) bool { return c.Can(action, auth.In(team)) })
}

// Require returns why the actor may not do something, or nil. It also refuses a token that was
// revoked since the request began.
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
			return models.Refuse(models.Forbidden, "%s lacks the role %s in the team %s",
				c.Actor.Name, roleFor(action), team)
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

// ProposableTeams lists the teams in which the actor may propose changes.
func (c *Call) ProposableTeams() []string {
	var teams []string
	for _, team := range c.Directory.Teams() {
		if c.Can(auth.Propose, auth.In(team.Name)) {
			teams = append(teams, team.Name)
		}
	}
	return teams
}
