package accounts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// RecheckGroups takes roles from those who have left a group, although they hold a
// session or a token and never sign in again. LDAP is asked. An OIDC provider cannot be,
// so its roles lapse, as do those of an LDAP server that stays silent.
func (s *Service) RecheckGroups(ctx context.Context) error {
	identities, err := auth.Identities(s.replica.DB().WithContext(ctx), auth.Identity{})
	if err != nil {
		return err
	}
	answers, err := s.askLDAP(ctx, identities)
	failures := []error{err}
	for _, id := range identities {
		person, answered := answers[id.Account]
		failures = append(failures, s.recheck(ctx, id, person, answered))
	}
	return errors.Join(failures...)
}

// recheck acts on what a provider said of one account. An answer without a person means that it is gone.
func (s *Service) recheck(ctx context.Context, id auth.Identity, person *auth.Person, answered bool) error {
	lifetime := s.config.Providers.RoleLifetime
	age := s.replica.Now().Sub(id.ConfirmedAt.Time())
	switch {
	case person != nil:
		if slices.Equal(person.Roles, id.Roles) && age < lifetime/10 {
			return nil // unchanged roles are renewed seldom, to spare the database
		}
		return s.writeUnlessReconfirmed(ctx, id, func(tx *state.Tx) error { return confirm(tx, id, *person) })
	case id.ConfirmedAt == 0:
		return nil // its roles have ended already
	case answered:
		return s.endGroupRoles(ctx, id, models.Say("the directory no longer has the account").String())
	case age >= lifetime:
		since := id.ConfirmedAt.Time().UTC().Format(time.RFC3339)
		return s.endGroupRoles(ctx, id, fmt.Sprintf("the provider has not confirmed %v since %s", id.Roles, since))
	default:
		return nil
	}
}

// askLDAP returns nil for each account that is gone, and leaves out those about which it got no answer.
// The answers hold even if there is an error too.
func (s *Service) askLDAP(ctx context.Context, identities []auth.Identity) (map[auth.Account]*auth.Person, error) {
	var asked []auth.Identity
	var logins []string
	for _, id := range identities {
		if id.Account.Provider() == auth.LDAP && id.Login != "" {
			asked = append(asked, id)
			logins = append(logins, id.Login)
		}
	}
	if len(asked) == 0 || s.config.Providers.LDAP == nil {
		return nil, nil
	}
	people, err := s.config.Providers.LDAP.Find(ctx, logins)
	answers := map[auth.Account]*auth.Person{}
	for _, id := range asked {
		person, answered := people[id.Login]
		if !answered {
			continue
		}
		if person != nil && person.Account != id.Account {
			person = nil // the name is someone else's now
		}
		answers[id.Account] = person
	}
	return answers, err
}

// endGroupRoles takes away the roles that an account gave, and ends its user's sessions.
func (s *Service) endGroupRoles(ctx context.Context, id auth.Identity, reason string) error {
	return s.writeUnlessReconfirmed(ctx, id, func(tx *state.Tx) error {
		if err := endSessions(tx, id.UserName); err != nil {
			return err
		}
		ended := id
		ended.ConfirmedAt = 0
		return setGroupRoles(tx, ended, nil, reason)
	})
}

// writeUnlessReconfirmed does nothing if a sign-in, or another replica, has changed the account since it was read.
func (s *Service) writeUnlessReconfirmed(ctx context.Context, id auth.Identity, write func(tx *state.Tx) error) error {
	return s.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		current, err := auth.FindIdentity(tx.DB, id.Account)
		if err != nil {
			return err
		}
		if current == nil || current.ConfirmedAt != id.ConfirmedAt || current.UserName != id.UserName {
			return nil
		}
		return write(tx)
	})
}
