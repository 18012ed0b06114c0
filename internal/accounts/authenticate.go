package accounts

import (
	"context"
	"slices"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// ByToken authenticates an API token, and holds it to its rate. While the database is
// down it goes by the last tokens that it knew, which is enough to keep the feed running.
func (s *Service) ByToken(ctx context.Context, secret, address string) (state.Actor, error) {
	hash, now := auth.Hash(secret), s.replica.Now()
	sync := s.replica.Sync
	if s.isRouterToken(hash, now) {
		sync = s.replica.SyncPromptly
	}
	stale := sync(ctx) != nil
	user := s.replica.View().Directory.TokenHolder(hash, now)
	switch {
	case user != nil:
		return state.WithToken(user.Name, address, hash, stale), s.spend(user.Name, hash, now)
	case stale:
		return state.Actor{}, state.ErrUnreachable()
	}
	return state.Actor{}, state.ErrBadToken()
}

func (s *Service) isRouterToken(hash string, now time.Time) bool {
	user := s.replica.View().Directory.TokenHolder(hash, now)
	return user != nil && slices.Contains(user.Roles, models.Grant(models.RoleRouter))
}

// Me returns the actor's own account. Every role may ask.
func (s *Service) Me(actor state.Actor) (models.User, error) {
	user := s.replica.View().Directory.User(actor.Name)
	if user == nil {
		return models.User{}, errNoUser(actor.Name)
	}
	return *user, nil
}

// ProposableTeams lists the teams in which the actor may propose changes.
func (s *Service) ProposableTeams(actor state.Actor) []string {
	c := state.Call{View: s.replica.View(), Actor: actor}
	return c.ProposableTeams()
}
