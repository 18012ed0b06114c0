package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/featreg/featreg/auth"
)

// RecheckGroups takes roles from those who have left a group, although they hold a
// session or a token and never sign in again. LDAP is asked. An OIDC provider cannot be,
// so its roles lapse, as do those of an LDAP server that stays silent.
func (r *Registry) RecheckGroups(ctx context.Context) error {
	identities, err := auth.Identities(r.db.WithContext(ctx), auth.Identity{})
	if err != nil {
		return err
	}
	found, silence := r.askLDAP(ctx, identities)
	lifetime := r.config.Providers.RoleLifetime
	for _, id := range identities {
		person, asked := found[id.Account]
		age := r.Now().Sub(id.ConfirmedAt.Time())
		due := id.ConfirmedAt != 0 && (asked || age >= lifetime)
		if person != nil {
			due = !slices.Equal(person.Roles, id.Roles) || age >= lifetime/10 // renewed seldom, to spare the database
		}
		if due {
			err = errors.Join(err, r.reconfirm(ctx, id, person))
		}
	}
	return errors.Join(silence, err)
}

// askLDAP returns nil for each account that is gone, and nothing if there is no answer.
func (r *Registry) askLDAP(ctx context.Context, identities []auth.Identity) (map[auth.Account]*auth.Person, error) {
	var logins []string
	identities = slices.DeleteFunc(slices.Clone(identities), func(id auth.Identity) bool {
		return id.Account.Provider() != auth.LDAP || id.Login == ""
	})
	for _, id := range identities {
		logins = append(logins, id.Login)
	}
	if len(logins) == 0 || r.config.Providers.LDAP == nil {
		return nil, nil
	}
	people, err := r.config.Providers.LDAP.Find(ctx, logins)
	if err != nil {
		return nil, err
	}
	found := map[auth.Account]*auth.Person{}
	for _, id := range identities {
		found[id.Account] = nil
		if person := people[id.Login]; person != nil && person.Account == id.Account { // or the name is someone else's now
			found[id.Account] = person
		}
	}
	return found, nil
}

func (r *Registry) reconfirm(ctx context.Context, id auth.Identity, person *auth.Person) error {
	return r.write(ctx, system(), func(tx *txn) error {
		now, err := auth.Identities(tx.db, auth.Identity{Account: id.Account})
		if err != nil || len(now) == 0 || now[0].ConfirmedAt != id.ConfirmedAt {
			return err // a sign-in, or another replica, knows better
		}
		if person == nil {
			if err := tx.endSessions(id.UserName); err != nil {
				return err
			}
		}
		return tx.confirm(now[0], person)
	})
}
