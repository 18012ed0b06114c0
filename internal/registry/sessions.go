package registry

import (
	"context"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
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
func (r *Registry) SignIn(ctx context.Context, name, password, address string) (Session, error) {
	handle, _ := models.Handle(name)
	actor := Actor{Name: handle, Address: address}
	person, err := r.checkPassword(ctx, actor, password, r.config.Providers.LDAP)
	switch {
	case err != nil:
		return Session{}, err
	case person != nil:
		return r.SignInAs(ctx, *person, address)
	}
	return r.StartSession(ctx, actor)
}

func errWrongPassword() error {
	return models.Refuse(models.Unauthenticated, "the name or the password is wrong")
}

// checkPassword returns a person if the password is right in ldap, which may be nil.
func (r *Registry) checkPassword(ctx context.Context, actor Actor, password string, ldap PasswordDirectory) (person *auth.Person, err error) {
	hash, err := auth.FindPasswordHash(r.db.WithContext(ctx), actor.Name)
	if err != nil {
		return nil, err
	}
	// Guesses count against one password, so a new one lifts a lock-out, whichever process sets it.
	target := actor.Name + " " + string(hash)
	if !r.guesses.Allow(target, actor.Address, r.Now()) {
		return nil, models.Refuse(models.Throttled, "too many wrong passwords; try again in %s minutes", int(auth.ThrottleWindow.Minutes()))
	}
	r.hashing <- struct{}{}
	right := hash.Matches(password)
	<-r.hashing
	refusal := errWrongPassword()
	if !right && ldap != nil && actor.Name != "" {
		var silence error
		// It still counts as a guess, or an outage would leave featreg's own passwords open to any number.
		if person, silence = ldap.Check(ctx, actor.Name, password); silence != nil {
			r.log.ErrorContext(ctx, "LDAP sign-in failed", "error", silence)
			refusal = models.Refuse(models.Unavailable, "the password is wrong, or is one that only LDAP knows, which featreg cannot ask now; its log says why")
		}
	}
	if right || person != nil {
		r.guesses.Forgive(target, actor.Address)
		return person, nil
	}
	err = r.write(ctx, actor, func(tx *txn) error {
		if tx.directory.User(actor.Name) == nil {
			tx.actor.Name = "(unknown)" // what was typed there may well be a password
		}
		return tx.audit("session.refused", "user/"+tx.actor.Name, "")
	})
	if err != nil {
		return nil, err
	}
	return nil, refusal
}

// StartSession signs in a person whom the caller has already identified.
func (r *Registry) StartSession(ctx context.Context, actor Actor) (Session, error) {
	return writeValue(ctx, r, actor, (*txn).startSession)
}

func (tx *txn) startSession() (Session, error) {
	if user := tx.directory.User(tx.actor.Name); user == nil || user.Disabled || user.Service {
		return Session{}, errWrongPassword()
	}
	return tx.openSession(sessionLifetime, "")
}

// openSession takes the account that the actor signed in with, if it is a provider's.
func (tx *txn) openSession(lifetime time.Duration, account auth.Account) (Session, error) {
	session, err := tx.issue(auth.PurposeSession, lifetime)
	if err != nil {
		return session, err
	}
	return session, tx.audit("session.started", "user/"+tx.actor.Name, string(account))
}

func (tx *txn) endSessions(user string) error {
	return auth.Revoke(tx.db, auth.Credential{UserName: user, Purpose: auth.PurposeSession})
}

func (tx *txn) issue(purpose auth.Purpose, lifetime time.Duration) (Session, error) {
	expires := tx.now.Add(lifetime)
	credential := auth.Credential{
		Purpose: purpose, UserName: tx.actor.Name, CreatedAt: database.MillisOf(tx.now), ExpiresAt: database.MillisOf(expires),
	}
	secret, err := credential.Issue(tx.db)
	return Session{Secret: secret, ExpiresAt: expires}, err
}

// BySession authenticates a browser.
func (r *Registry) BySession(ctx context.Context, secret, address string) (Actor, error) {
	if r.Sync(ctx) != nil {
		return Actor{}, errUnreachable()
	}
	session, err := auth.FindCredential(r.db.WithContext(ctx), auth.PurposeSession, auth.Hash(secret), r.Now())
	if err != nil {
		return Actor{}, err
	}
	if session == nil {
		return Actor{}, models.Refuse(models.Unauthenticated, "sign in to continue")
	}
	return Actor{Name: session.UserName, Address: address}, nil
}

// SignOut ends the actor's session with that secret.
func (r *Registry) SignOut(ctx context.Context, actor Actor, secret string) error {
	return r.write(ctx, actor, func(tx *txn) error {
		if err := auth.Revoke(tx.db, auth.Credential{Purpose: auth.PurposeSession, Hash: auth.Hash(secret)}); err != nil {
			return err
		}
		return tx.audit("session.ended", "user/"+actor.Name, "")
	})
}

// ChangePassword sets the actor's own password, and ends all their sessions.
func (r *Registry) ChangePassword(ctx context.Context, actor Actor, current, next string) error {
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return err
	}
	if _, err := r.checkPassword(ctx, actor, current, nil); models.CodeOf(err) == models.Unauthenticated {
		return models.RefuseField("current_password", "the current password is wrong")
	} else if err != nil {
		return err
	}
	return r.write(ctx, actor, func(tx *txn) error { return tx.setPassword(*tx.directory.User(actor.Name), next) })
}

// NeedsSetup reports whether there is no admin yet.
func (r *Registry) NeedsSetup() bool { return len(r.view.Load().directory.Admins()) == 0 }

// SetupSecret returns a one-time secret that creates the first admin, or "" if there is one.
func (r *Registry) SetupSecret(ctx context.Context) (string, error) {
	if !r.NeedsSetup() {
		return "", nil
	}
	link, err := writeValue(ctx, r, system(), func(tx *txn) (Session, error) { return tx.issue(auth.PurposeSetup, setupLifetime) })
	return link.Secret, err
}

// CheckSetup returns why a set-up secret cannot be used, or nil.
func (r *Registry) CheckSetup(ctx context.Context, secret string) error {
	c := call{view: r.view.Load(), db: r.db.WithContext(ctx), now: r.Now()}
	return c.checkSetup(secret)
}

func (c *call) checkSetup(secret string) error {
	link, err := auth.FindCredential(c.db, auth.PurposeSetup, auth.Hash(secret), c.now)
	if err == nil && (link == nil || len(c.directory.Admins()) > 0) {
		return models.Refuse(models.Forbidden, "this set-up link is wrong, used or expired; while there is no admin, each start of featreg prints a new one")
	}
	return err
}

// Setup creates the first admin, and signs them in.
func (r *Registry) Setup(ctx context.Context, secret string, admin models.NewUser, address string) (Session, error) {
	user, err := writeValue(ctx, r, Actor{Name: "(setup)", Address: address}, func(tx *txn) (models.User, error) {
		if err := tx.checkSetup(secret); err != nil {
			return models.User{}, err
		}
		user, err := tx.addUser(models.NewUser{
			Name: admin.Name, DisplayName: admin.DisplayName, Email: admin.Email, Roles: []models.Grant{models.Grant(models.RoleAdmin)},
		})
		if err != nil {
			return user, err
		}
		if err := tx.setPassword(user, admin.Password); err != nil {
			return user, err
		}
		return user, auth.Revoke(tx.db, auth.Credential{Purpose: auth.PurposeSetup})
	})
	if err != nil {
		return Session{}, err
	}
	return r.StartSession(ctx, Actor{Name: user.Name, Address: address})
}
