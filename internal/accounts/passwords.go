package accounts

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// unknownUser stands in the audit log for someone who tried to sign in, and has no user.
const unknownUser = "(unknown)"

// ChangePassword sets the actor's own password, and ends all their sessions.
func (s *Service) ChangePassword(ctx context.Context, actor state.Actor, current, next string) error {
	user, _ := s.Me(actor)
	isPerson := user.Name != "" && !user.Service && !user.Disabled
	// A person needs no role for this.
	err := s.replica.Authorize(actor, auth.Read, auth.Anywhere)
	if err != nil && (!isPerson || models.CodeOf(err) != models.Forbidden) {
		return err
	}
	_, err = s.checkPassword(ctx, actor, current, nil)
	if models.CodeOf(err) == models.Unauthenticated {
		return models.RefuseField("current_password", "the current password is wrong")
	}
	if err != nil {
		return err
	}
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		return setPassword(tx, *tx.Directory.User(actor.Name), next)
	})
}

// setPassword also signs the user out everywhere.
func setPassword(tx *state.Tx, user models.User, password string) error {
	if user.Service {
		return models.RefuseField("password", "a service account has tokens, and no password")
	}
	if err := auth.SetPassword(tx.DB, user.Name, password); err != nil {
		return err
	}
	if err := endSessions(tx, user.Name); err != nil {
		return err
	}
	return tx.Audit("user.password_set", userSubject(user.Name), "")
}

// checkPassword refuses a password unless it is the actor's own in featreg, or else in ldap, which may be nil.
// It returns a person only if it was LDAP that knew the password.
func (s *Service) checkPassword(
	ctx context.Context, actor state.Actor, password string, ldap PasswordDirectory,
) (*auth.Person, error) {
	hash, err := auth.FindPasswordHash(s.replica.DB().WithContext(ctx), actor.Name)
	if err != nil {
		return nil, err
	}
	// Guesses count against one password, so a new one lifts a lock-out, whichever process sets it.
	target := actor.Name + " " + string(hash)
	if !s.guesses.Allow(target, actor.Address, s.replica.Now()) {
		return nil, models.Refuse(models.Throttled,
			"too many wrong passwords; try again in %s minutes", int(auth.ThrottleWindow.Minutes()))
	}
	if s.matches(hash, password) {
		s.guesses.Forgive(target, actor.Address)
		return nil, nil
	}
	if ldap == nil || actor.Name == "" {
		return nil, s.refuseSignIn(ctx, actor, errWrongPassword())
	}

	person, err := ldap.Check(ctx, actor.Name, password)
	if err != nil {
		// It still counts as a guess, or an outage would leave featreg's own passwords open to any number.
		s.replica.Log().ErrorContext(ctx, "LDAP sign-in failed", "error", err)
		return nil, s.refuseSignIn(ctx, actor, errLDAPUnavailable())
	}
	if person == nil {
		return nil, s.refuseSignIn(ctx, actor, errWrongPassword())
	}
	s.guesses.Forgive(target, actor.Address)
	return person, nil
}

// matches waits for its turn to hash the password.
func (s *Service) matches(hash auth.PasswordHash, password string) bool {
	s.hashing <- struct{}{}
	defer func() { <-s.hashing }()
	return hash.Matches(password)
}

// refuseSignIn writes a failed attempt to the audit log, and returns the refusal.
func (s *Service) refuseSignIn(ctx context.Context, actor state.Actor, refusal error) error {
	err := s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		if tx.Directory.User(actor.Name) == nil {
			tx.Actor.Name = unknownUser // what was typed as a name may well be a password
		}
		return tx.Audit("session.refused", userSubject(tx.Actor.Name), "")
	})
	if err != nil {
		return err
	}
	return refusal
}

func errWrongPassword() error {
	return models.Refuse(models.Unauthenticated, "the name or the password is wrong")
}

func errLDAPUnavailable() error {
	return models.Refuse(models.Unavailable,
		"the password is wrong, or is one that only LDAP knows, which featreg cannot ask now; its log says why")
}
