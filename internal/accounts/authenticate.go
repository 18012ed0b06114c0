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
	hash := auth.Hash(secret)
	now := s.replica.Now()
	stale := s.syncFor(ctx, hash, now) != nil
	user := s.replica.View().Directory.TokenHolder(hash, now)
	if user == nil && stale {
		return state.Actor{}, state.ErrUnreachable()
	}
	if user == nil {
		return state.Actor{}, state.ErrBadToken()
	}
	actor := state.WithToken(user.Name, address, hash, stale)
	return actor, s.countRequest(user.Name, hash, now)
}

// syncFor brings the replica up to date. For a router it waits less, so that a slow database does not hold up the feed.
func (s *Service) syncFor(ctx context.Context, tokenHash string, now time.Time) error {
	user := s.replica.View().Directory.TokenHolder(tokenHash, now)
	if user != nil && slices.Contains(user.Roles, models.Grant(models.RoleRouter)) {
		return s.replica.SyncPromptly(ctx)
	}
	return s.replica.Sync(ctx)
}

// BySession authenticates a browser.
func (s *Service) BySession(ctx context.Context, secret, address string) (state.Actor, error) {
	if err := s.replica.Sync(ctx); err != nil {
		return state.Actor{}, state.ErrUnreachable()
	}
	db := s.replica.DB().WithContext(ctx)
	session, err := auth.FindCredential(db, auth.PurposeSession, auth.Hash(secret), s.replica.Now())
	if err != nil {
		return state.Actor{}, err
	}
	if session == nil {
		return state.Actor{}, models.Refuse(models.Unauthenticated, "sign in to continue")
	}
	return state.Actor{Name: session.UserName, Address: address}, nil
}
