package accounts

import (
	"context"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// setupLifetime is how long a set-up link works.
const setupLifetime = 24 * time.Hour

// NeedsSetup reports whether there is no admin yet.
func (s *Service) NeedsSetup() bool { return len(s.replica.View().Directory.Admins()) == 0 }

// SetupSecret returns a one-time secret that creates the first admin, or "" if there is one.
func (s *Service) SetupSecret(ctx context.Context) (string, error) {
	if !s.NeedsSetup() {
		return "", nil
	}
	return state.WriteValue(ctx, s.replica, state.System(), func(tx *state.Tx) (string, error) {
		return issueSecret(tx, auth.PurposeSetup, tx.Now.Add(setupLifetime))
	})
}

// CheckSetup returns why a set-up secret cannot be used, or nil.
func (s *Service) CheckSetup(ctx context.Context, secret string) error {
	return checkSetup(s.replica.CallAs(ctx, state.System()), secret)
}

func checkSetup(c *state.Call, secret string) error {
	link, err := auth.FindCredential(c.DB, auth.PurposeSetup, auth.Hash(secret), c.Now)
	if err != nil {
		return err
	}
	if link == nil || len(c.Directory.Admins()) > 0 {
		return models.Refuse(models.Forbidden,
			"this set-up link is wrong, used or expired; while there is no admin, each start of featreg prints a new one")
	}
	return nil
}

// Setup creates the first admin, and signs them in.
func (s *Service) Setup(ctx context.Context, secret string, admin models.NewUser, address string) (Session, error) {
	actor := state.Actor{Name: "(setup)", Address: address}
	user, err := state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.User, error) {
		if err := checkSetup(tx.Call, secret); err != nil {
			return models.User{}, err
		}
		return addFirstAdmin(tx, admin)
	})
	if err != nil {
		return Session{}, err
	}
	return s.StartSession(ctx, state.Actor{Name: user.Name, Address: address})
}

// addFirstAdmin insists on a password, and ends all set-up links.
func addFirstAdmin(tx *state.Tx, admin models.NewUser) (models.User, error) {
	user, err := addUser(tx, models.NewUser{
		Name:        admin.Name,
		DisplayName: admin.DisplayName,
		Email:       admin.Email,
		Roles:       []models.Grant{models.Grant(models.RoleAdmin)},
	})
	if err != nil {
		return models.User{}, err
	}
	if err := setPassword(tx, user, admin.Password); err != nil {
		return models.User{}, err
	}
	if err := auth.Revoke(tx.DB, auth.Credential{Purpose: auth.PurposeSetup}); err != nil {
		return models.User{}, err
	}
	return user, nil
}
