package accounts

import (
	"context"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const sessionLifetime = 7 * 24 * time.Hour

// Session is a browser's sign-in.
type Session struct {
	Secret    string
	ExpiresAt time.Time
}

// SignIn checks a person's password, which is featreg's own or else LDAP's, and starts a session.
func (s *Service) SignIn(ctx context.Context, name, password, address string) (Session, error) {
	handle, _ := models.Handle(name)
	actor := state.Actor{Name: handle, Address: address}
	person, err := s.checkPassword(ctx, actor, password, s.config.Providers.LDAP)
	if err != nil {
		return Session{}, err
	}
	if person != nil {
		return s.SignInAs(ctx, *person, address)
	}
	return s.StartSession(ctx, actor)
}

// StartSession signs in a person whom the caller has already identified.
func (s *Service) StartSession(ctx context.Context, actor state.Actor) (Session, error) {
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (Session, error) {
		if user := tx.Directory.User(actor.Name); user == nil || user.Disabled || user.Service {
			return Session{}, errWrongPassword()
		}
		return openSession(tx, sessionLifetime, "")
	})
}

// openSession makes a session for the actor. The account is the provider's one that they signed in with, or "".
func openSession(tx *state.Tx, lifetime time.Duration, account auth.Account) (Session, error) {
	expiresAt := tx.Now.Add(lifetime)
	secret, err := issueSecret(tx, auth.PurposeSession, expiresAt)
	if err != nil {
		return Session{}, err
	}
	if err := tx.Audit("session.started", userSubject(tx.Actor.Name), string(account)); err != nil {
		return Session{}, err
	}
	return Session{Secret: secret, ExpiresAt: expiresAt}, nil
}

// issueSecret makes a credential for the actor, and returns its secret.
func issueSecret(tx *state.Tx, purpose auth.Purpose, expiresAt time.Time) (string, error) {
	credential := auth.Credential{
		Purpose:   purpose,
		UserName:  tx.Actor.Name,
		CreatedAt: database.MillisOf(tx.Now),
		ExpiresAt: database.MillisOf(expiresAt),
	}
	return credential.Issue(tx.DB)
}

// SignOut ends the actor's session with that secret.
func (s *Service) SignOut(ctx context.Context, actor state.Actor, secret string) error {
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		session := auth.Credential{Purpose: auth.PurposeSession, Hash: auth.Hash(secret)}
		if err := auth.Revoke(tx.DB, session); err != nil {
			return err
		}
		return tx.Audit("session.ended", userSubject(actor.Name), "")
	})
}

func endSessions(tx *state.Tx, user string) error {
	return auth.Revoke(tx.DB, auth.Credential{UserName: user, Purpose: auth.PurposeSession})
}
