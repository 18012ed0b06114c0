package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// maxTokensPerUser is far above real use, and bounds what every replica keeps in memory.
const maxTokensPerUser = 1000

// Tokens lists a user's API tokens, or everyone's for "". Only admins see others'.
func (r *Registry) Tokens(ctx context.Context, actor Actor, user string) ([]models.Token, error) {
	c, err := r.read(ctx, actor)
	handle, _ := models.Handle(user)
	if err == nil && handle != actor.Name {
		err = c.require(auth.Manage, auth.Everywhere)
	}
	if err == nil && user != "" {
		_, err = c.findUser(user)
	}
	if err != nil {
		return nil, err
	}
	return c.directory.Tokens(handle), nil
}

// AddToken makes an API token, and returns its secret this once. People make their own,
// and admins make those of service accounts: an admin holding another person's token
// could approve their own change with it.
func (r *Registry) AddToken(ctx context.Context, actor Actor, request models.NewToken) (models.Token, error) {
	return writeValue(ctx, r, actor, func(tx *txn) (models.Token, error) {
		if err := tx.require(auth.Read, auth.Anywhere); err != nil {
			return models.Token{}, err
		}
		user, err := tx.findUser(cmp.Or(request.User, actor.Name))
		if err != nil {
			return models.Token{}, err
		}
		if err := tx.mayAddToken(user); err != nil {
			return models.Token{}, err
		}
		if err := tx.checkToken(user, request); err != nil {
			return models.Token{}, err
		}
		credential := auth.Credential{
			Purpose: auth.PurposeToken, UserName: user.Name, Label: request.Label,
			CreatedAt: database.MillisOf(tx.now), ExpiresAt: database.MillisOf(request.ExpiresAt),
		}
		secret, err := credential.Issue(tx.db)
		if err != nil {
			return models.Token{}, err
		}
		token := credential.Token()
		token.Secret = secret
		return token, tx.tokenChanged("token.added", token)
	})
}

func (c *call) mayAddToken(user models.User) error {
	switch {
	case user.Service || c.actor.operator:
		return c.require(auth.Manage, auth.Everywhere)
	case user.Name != c.actor.Name:
		return models.Refuse(models.Forbidden, "people make their own tokens; an admin can make them only for service accounts")
	}
	return nil
}

func (c *call) checkToken(user models.User, request models.NewToken) error {
	limit := c.directory.TokenExpiry(c.actor.token)
	switch expires := request.ExpiresAt; {
	case user.Disabled:
		return models.Refuse(models.Conflicting, "%s is disabled", user.Name)
	case len(c.directory.Tokens(user.Name)) >= maxTokensPerUser:
		return models.Refuse(models.Conflicting, "%s has %s tokens, which is the limit; revoke some", user.Name, maxTokensPerUser)
	case !expires.IsZero() && !expires.After(c.now):
		return models.RefuseField("expires_at", "the expiry must be in the future")
	case !limit.IsZero() && (expires.IsZero() || expires.After(limit)):
		return models.RefuseField("expires_at", "a token cannot make one that outlives it")
	}
	return models.CheckField("label", request.Label, models.MaxNameChars)
}

// RevokeToken ends one of the actor's API tokens or, for an admin, anyone's.
func (r *Registry) RevokeToken(ctx context.Context, actor Actor, id int64) error {
	return r.write(ctx, actor, func(tx *txn) error {
		if err := tx.require(auth.Read, auth.Anywhere); err != nil {
			return err
		}
		tokens := tx.directory.Tokens("")
		at := slices.IndexFunc(tokens, func(token models.Token) bool { return token.ID == id })
		if at < 0 || tokens[at].User != actor.Name && !tx.can(auth.Manage, auth.Everywhere) {
			return models.Refuse(models.NotFound, "there is no token %s that you can revoke", id)
		}
		if err := auth.Revoke(tx.db, auth.Credential{ID: id}); err != nil {
			return err
		}
		return tx.tokenChanged("token.revoked", tokens[at])
	})
}

func (tx *txn) tokenChanged(action string, token models.Token) error {
	tx.accessChanged()
	return tx.audit(action, "user/"+token.User, strings.TrimSpace(fmt.Sprintf("#%d %s", token.ID, token.Label)))
}
