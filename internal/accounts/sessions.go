package accounts

import (
	"context"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	sessionLifetime = 7 * 24 * time.Hour
	setupLifetime   = 24 * time.Hour
)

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
	switch {
	case err != nil:
		return Session{}, err
	case person != nil:
		return s.SignInAs(ctx, *person, address)
	}
	return s.StartSession(ctx, actor)
}

func errWrongPassword() error {
	return models.Refuse(models.Unauthenticated, "the name or the password is wrong")
}

// checkPassword returns a person if the password is right in ldap, which may be nil.
func (s *Service) checkPassword(ctx context.Context, actor state.Actor, password string, ldap PasswordDirectory) (person *auth.Person, err error) {
	hash, err := auth.FindPasswordHash(s.replica.DB().WithContext(ctx), actor.Name)
	if err != nil {
		return nil, err
	}
	// Guesses count against one password, so a new one lifts a lock-out, whichever process sets it.
	target := actor.Name + " " + string(hash)
	if !s.guesses.Allow(target, actor.Address, s.replica.Now()) {
		return nil, models.Refuse(models.Throttled, "too many wrong passwords; try again in %s minutes", int(auth.ThrottleWindow.Minutes()))
	}
	s.hashing <- struct{}{}
	right := hash.Matches(password)
	<-s.hashing
	refusal := errWrongPassword()
	if !right && ldap != nil && actor.Name != "" {
		var silence error
		// It still counts as a guess, or an outage would leave featreg's own passwords open to any number.
		if person, silence = ldap.Check(ctx, actor.Name, password); silence != nil {
			s.replica.Log().ErrorContext(ctx, "LDAP sign-in failed", "error", silence)
			refusal = models.Refuse(models.Unavailable, "the password is wrong, or is one that only LDAP knows, which featreg cannot ask now; its log says why")
		}
	}
	if right || person != nil {
		s.guesses.Forgive(target, actor.Address)
		return person, nil
	}
	err = s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		if tx.Directory.User(actor.Name) == nil {
			tx.Actor.Name = "(unknown)" // what was typed there may well be a password
		}
		return tx.Audit("session.refused", "user/"+tx.Actor.Name, "")
	})
	if err != nil {
		return nil, err
	}
	return nil, refusal
}

// StartSession signs in a person whom the caller has already identified.
func (s *Service) StartSession(ctx context.Context, actor state.Actor) (Session, error) {
	return state.WriteValue(ctx, s.replica, actor, startSession)
}

func startSession(tx *state.Tx) (Session, error) {
	if user := tx.Directory.User(tx.Actor.Name); user == nil || user.Disabled || user.Service {
		return Session{}, errWrongPassword()
	}
	return openSession(tx, sessionLifetime, "")
}

// openSession takes the account that the actor signed in with, if it is a provider's.
func openSession(tx *state.Tx, lifetime time.Duration, account auth.Account) (Session, error) {
	session, err := issue(tx, auth.PurposeSession, lifetime)
	if err != nil {
		return session, err
	}
	return session, tx.Audit("session.started", "user/"+tx.Actor.Name, string(account))
}

func endSessions(tx *state.Tx, user string) error {
	return auth.Revoke(tx.DB, auth.Credential{UserName: user, Purpose: auth.PurposeSession})
}

func issue(tx *state.Tx, purpose auth.Purpose, lifetime time.Duration) (Session, error) {
	expires := tx.Now.Add(lifetime)
	credential := auth.Credential{
		Purpose: purpose, UserName: tx.Actor.Name, CreatedAt: database.MillisOf(tx.Now), ExpiresAt: database.MillisOf(expires),
	}
	secret, err := credential.Issue(tx.DB)
	return Session{Secret: secret, ExpiresAt: expires}, err
}

// BySession authenticates a browser.
func (s *Service) BySession(ctx context.Context, secret, address string) (state.Actor, error) {
	if s.replica.Sync(ctx) != nil {
		return state.Actor{}, state.ErrUnreachable()
	}
	session, err := auth.FindCredential(s.replica.DB().WithContext(ctx), auth.PurposeSession, auth.Hash(secret), s.replica.Now())
	if err != nil {
		return state.Actor{}, err
	}
	if session == nil {
		return state.Actor{}, models.Refuse(models.Unauthenticated, "sign in to continue")
	}
	return state.Actor{Name: session.UserName, Address: address}, nil
}

// SignOut ends the actor's session with that secret.
func (s *Service) SignOut(ctx context.Context, actor state.Actor, secret string) error {
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		if err := auth.Revoke(tx.DB, auth.Credential{Purpose: auth.PurposeSession, Hash: auth.Hash(secret)}); err != nil {
			return err
		}
		return tx.Audit("session.ended", "user/"+actor.Name, "")
	})
}

// ChangePassword sets the actor's own password, and ends all their sessions.
func (s *Service) ChangePassword(ctx context.Context, actor state.Actor, current, next string) error {
	if err := s.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return err
	}
	if _, err := s.checkPassword(ctx, actor, current, nil); models.CodeOf(err) == models.Unauthenticated {
		return models.RefuseField("current_password", "the current password is wrong")
	} else if err != nil {
		return err
	}
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error { return setPassword(tx, *tx.Directory.User(actor.Name), next) })
}

// NeedsSetup reports whether there is no admin yet.
func (s *Service) NeedsSetup() bool { return len(s.replica.View().Directory.Admins()) == 0 }

// SetupSecret returns a one-time secret that creates the first admin, or "" if there is one.
func (s *Service) SetupSecret(ctx context.Context) (string, error) {
	if !s.NeedsSetup() {
		return "", nil
	}
	link, err := state.WriteValue(ctx, s.replica, state.System(), func(tx *state.Tx) (Session, error) { return issue(tx, auth.PurposeSetup, setupLifetime) })
	return link.Secret, err
}

// CheckSetup returns why a set-up secret cannot be used, or nil.
func (s *Service) CheckSetup(ctx context.Context, secret string) error {
	c := s.replica.CallAs(ctx, state.System())
	return checkSetup(c, secret)
}

func checkSetup(c *state.Call, secret string) error {
	link, err := auth.FindCredential(c.DB, auth.PurposeSetup, auth.Hash(secret), c.Now)
	if err == nil && (link == nil || len(c.Directory.Admins()) > 0) {
		return models.Refuse(models.Forbidden, "this set-up link is wrong, used or expired; while there is no admin, each start of featreg prints a new one")
	}
	return err
}

// Setup creates the first admin, and signs them in.
func (s *Service) Setup(ctx context.Context, secret string, admin models.NewUser, address string) (Session, error) {
	user, err := state.WriteValue(ctx, s.replica, state.Actor{Name: "(setup)", Address: address}, func(tx *state.Tx) (models.User, error) {
		if err := checkSetup(tx.Call, secret); err != nil {
			return models.User{}, err
		}
		user, err := addUser(tx, models.NewUser{
			Name: admin.Name, DisplayName: admin.DisplayName, Email: admin.Email, Roles: []models.Grant{models.Grant(models.RoleAdmin)},
		})
		if err != nil {
			return user, err
		}
		if err := setPassword(tx, user, admin.Password); err != nil {
			return user, err
		}
		return user, auth.Revoke(tx.DB, auth.Credential{Purpose: auth.PurposeSetup})
	})
	if err != nil {
		return Session{}, err
	}
	return s.StartSession(ctx, state.Actor{Name: user.Name, Address: address})
}
