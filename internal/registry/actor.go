package registry

import (
	"context"
	"slices"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// Actor is who calls a use case. Get one for each request, from [Registry.ByToken] or
// [Registry.BySession]: that is what makes the request see the latest publish.
type Actor struct {
	Name    string
	Address string // for the audit log

	operator bool
	// token is the hash of the API token that was presented, so that revoking it ends a stream too.
	token string
	// stale is set if the database could not be reached. Only the feed serves such an actor.
	stale bool
	// claim is set if the request has an Idempotency-Key; see [Registry.Once].
	claim *claim
}

// Operator is whoever runs a command with the database's own password. It manages
// users and may read, but takes no part in changes. No user can have its name.
func Operator() Actor { return Actor{Name: "(operator)", operator: true} }

// system is featreg acting by itself.
func system() Actor { return Actor{Name: "(featreg)"} }

// As acts as a user without any credential. It is for the demo, for tests, and for
// finishing work that the user asked for earlier.
func As(name string) Actor { return Actor{Name: name} }

// ByToken authenticates an API token, and holds it to its rate. While the database is
// down it goes by the last tokens that it knew, which is enough to keep the feed running.
func (r *Registry) ByToken(ctx context.Context, secret, address string) (Actor, error) {
	hash, now := auth.Hash(secret), r.config.Now()
	sync := r.Sync
	if r.isRouterToken(hash, now) {
		sync = r.SyncPromptly
	}
	stale := sync(ctx) != nil
	user := r.view.Load().directory.TokenHolder(hash, now)
	switch {
	case user != nil:
		return Actor{Name: user.Name, Address: address, token: hash, stale: stale}, r.spend(user.Name, hash, now)
	case stale:
		return Actor{}, errUnreachable()
	}
	return Actor{}, errBadToken()
}

func (r *Registry) isRouterToken(hash string, now time.Time) bool {
	user := r.view.Load().directory.TokenHolder(hash, now)
	return user != nil && slices.Contains(user.Roles, models.Grant(models.RoleRouter))
}

func errBadToken() error {
	return models.Refuse(models.Unauthenticated, "the token is missing, unknown, expired or revoked")
}

func errUnreachable() *models.Error {
	return models.Refuse(models.Unavailable, "featreg cannot reach its database; try again shortly")
}

// Authorize returns why the actor may not do something now, or nil. Use cases call it
// themselves; pages use it to hide what would be refused, and streams to notice a revocation.
func (r *Registry) Authorize(actor Actor, action auth.Action, scope auth.Scope) error {
	c := call{view: r.view.Load(), actor: actor, now: r.config.Now()}
	return c.require(action, scope)
}

func (c *call) can(action auth.Action, scope auth.Scope) bool {
	if c.actor.operator {
		return action == auth.Read || action == auth.Manage && scope == auth.Everywhere
	}
	return c.directory.Can(c.actor.Name, action, scope)
}

func (c *call) canInAll(action auth.Action, teams []string) bool {
	return !slices.ContainsFunc(teams, func(team string) bool { return !c.can(action, auth.In(team)) })
}

func (c *call) canInAny(action auth.Action, teams []string) bool {
	return slices.ContainsFunc(teams, func(team string) bool { return c.can(action, auth.In(team)) })
}

func (c *call) require(action auth.Action, scope auth.Scope) error {
	switch {
	case c.actor.token != "" && c.directory.TokenHolder(c.actor.token, c.now) == nil:
		return errBadToken()
	case !c.can(action, scope):
		return models.Refuse(models.Forbidden, "%s lacks the role %s", c.actor.Name, roleFor(action))
	case c.actor.stale && action != auth.ReadFeed:
		return errUnreachable()
	}
	return nil
}

// requireIn needs a permission in each of the teams.
func (c *call) requireIn(action auth.Action, teams []string) error {
	for _, team := range teams {
		if !c.can(action, auth.In(team)) {
			return models.Refuse(models.Forbidden, "%s lacks the role %s in the team %s", c.actor.Name, roleFor(action), team)
		}
	}
	return c.require(action, auth.Anywhere)
}

// roleFor names the least role that permits an action.
func roleFor(action auth.Action) models.Role {
	return map[auth.Action]models.Role{
		auth.Read: models.RoleViewer, auth.Propose: models.RoleOwner, auth.Review: models.RoleReviewer,
		auth.Manage: models.RoleAdmin, auth.ReadFeed: models.RoleRouter,
	}[action]
}

// Me returns the actor's own account. Every role may ask.
func (r *Registry) Me(actor Actor) (models.User, error) {
	user := r.view.Load().directory.User(actor.Name)
	if user == nil {
		return models.User{}, errNoUser(actor.Name)
	}
	return *user, nil
}

// ProposableTeams lists the teams in which the actor may propose changes.
func (r *Registry) ProposableTeams(actor Actor) []string {
	c := call{view: r.view.Load(), actor: actor}
	return c.proposableTeams()
}

func (c *call) proposableTeams() []string {
	var teams []string
	for _, team := range c.directory.Teams() {
		if c.can(auth.Propose, auth.In(team.Name)) {
			teams = append(teams, team.Name)
		}
	}
	return teams
}
