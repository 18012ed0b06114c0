package accounts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// maxTokensPerUser is far above real use, and bounds what every replica keeps in memory.
const maxTokensPerUser = 1000

// Tokens lists a user's API tokens, or everyone's for "". Only admins see others'.
func (s *Service) Tokens(ctx context.Context, actor state.Actor, user string) ([]models.Token, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return nil, err
	}
	handle, _ := models.Handle(user)
	if handle != actor.Name {
		if err := c.Require(auth.Manage, auth.Everywhere); err != nil {
			return nil, err
		}
	}
	if user != "" && c.Directory.User(handle) == nil {
		return nil, errNoUser(user)
	}
	return c.Directory.Tokens(handle), nil
}

// AddToken makes an API token, and returns its secret this once. People make their own,
// and admins make those of service accounts: an admin holding another person's token
// could approve their own change with it.
func (s *Service) AddToken(ctx context.Context, actor state.Actor, request models.NewToken) (models.Token, error) {
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Token, error) {
		if err := tx.Require(auth.Read, auth.Anywhere); err != nil {
			return models.Token{}, err
		}
		user, err := findUser(tx.Call, cmp.Or(request.User, actor.Name))
		if err != nil {
			return models.Token{}, err
		}
		if err := mayAddToken(tx.Call, user); err != nil {
			return models.Token{}, err
		}
		if err := checkToken(tx.Call, user, request); err != nil {
			return models.Token{}, err
		}
		held := models.SeenOfTokens(tx.Directory.Tokens(user.Name))
		if err := actor.RequireSeen(models.Say("the list of tokens"), held); err != nil {
			return models.Token{}, err
		}
		return issueToken(tx, user, request)
	})
}

func issueToken(tx *state.Tx, user models.User, request models.NewToken) (models.Token, error) {
	credential := auth.Credential{
		Purpose:   auth.PurposeToken,
		UserName:  user.Name,
		Label:     request.Label,
		CreatedAt: database.MillisOf(tx.Now),
		ExpiresAt: database.MillisOf(request.ExpiresAt),
	}
	secret, err := credential.Issue(tx.DB)
	if err != nil {
		return models.Token{}, err
	}
	token := credential.Token()
	if err := recordTokenChange(tx, "token.added", token); err != nil {
		return models.Token{}, err
	}
	token.Secret = secret
	return token, nil
}

func mayAddToken(c *state.Call, user models.User) error {
	switch {
	case user.Service || c.Actor.IsOperator():
		return c.Require(auth.Manage, auth.Everywhere)
	case user.Name != c.Actor.Name:
		return models.Refuse(models.Forbidden,
			"people make their own tokens; an admin can make them only for service accounts")
	}
	return nil
}

func checkToken(c *state.Call, user models.User, request models.NewToken) error {
	expires := request.ExpiresAt
	limit := c.Directory.TokenExpiry(c.Actor.Token()) // zero unless the actor came with a token that expires
	switch {
	case user.Disabled:
		return models.Refuse(models.Conflicting, "%s is disabled", user.Name)
	case len(c.Directory.Tokens(user.Name)) >= maxTokensPerUser:
		return models.Refuse(models.Conflicting,
			"%s has %s tokens, which is the limit; revoke some", user.Name, maxTokensPerUser)
	case !expires.IsZero() && !expires.After(c.Now):
		return models.RefuseField("expires_at", "the expiry must be in the future")
	case !limit.IsZero() && (expires.IsZero() || expires.After(limit)):
		return models.RefuseField("expires_at", "a token cannot make one that outlives it")
	}
	return models.CheckField("label", request.Label, models.MaxNameChars)
}

// RevokeToken ends one of the actor's API tokens or, for an admin, anyone's.
func (s *Service) RevokeToken(ctx context.Context, actor state.Actor, id int64) error {
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		if err := tx.Require(auth.Read, auth.Anywhere); err != nil {
			return err
		}
		tokens := tx.Directory.Tokens("")
		at := slices.IndexFunc(tokens, func(token models.Token) bool { return token.ID == id })
		mayRevoke := at >= 0 && (tokens[at].User == actor.Name || tx.Can(auth.Manage, auth.Everywhere))
		if !mayRevoke {
			return models.Refuse(models.NotFound, "there is no token %s that you can revoke", id)
		}
		if err := auth.Revoke(tx.DB, auth.Credential{ID: id}); err != nil {
			return err
		}
		return recordTokenChange(tx, "token.revoked", tokens[at])
	})
}

func recordTokenChange(tx *state.Tx, action string, token models.Token) error {
	tx.AccessChanged()
	detail := strings.TrimSpace(fmt.Sprintf("#%d %s", token.ID, token.Label))
	return tx.Audit(action, userSubject(token.User), detail)
}
