package accounts

import (
	"cmp"
	"context"
	"time"

	"github.com/featreg/featreg/auth"
)

// Providers are the terms on which people sign in through OIDC and LDAP.
type Providers struct {
	// LDAP, if set, is asked about passwords that are not featreg's own.
	LDAP PasswordDirectory
	// OIDC says whether people can sign in through an OIDC provider.
	OIDC bool
	// RecheckInterval is how often LDAP is asked for everyone's groups.
	RecheckInterval time.Duration
	// Session is how long such a sign-in lasts.
	Session time.Duration
	// RoleLifetime is how long groups give roles after their provider last confirmed them.
	RoleLifetime time.Duration
	// SameNames is the operator's word that a name means the same person at both providers.
	SameNames bool
}

// isOn reports whether people can sign in through a provider.
func (p Providers) isOn(provider auth.Provider) bool {
	if provider == auth.LDAP {
		return p.LDAP != nil
	}
	return p.OIDC
}

func (p Providers) withDefaults() Providers {
	p.RecheckInterval = cmp.Or(p.RecheckInterval, 5*time.Minute)
	p.Session = cmp.Or(p.Session, 12*time.Hour)
	p.RoleLifetime = cmp.Or(p.RoleLifetime, 7*24*time.Hour)
	return p
}

// PasswordDirectory is an LDAP server.
type PasswordDirectory interface {
	// Check returns nil if the name or the password is wrong.
	Check(ctx context.Context, name, password string) (*auth.Person, error)
	// Find looks people up by name, and gives nil for one who is gone. A name that it could not
	// look up is left out, and the error says why; the other answers still hold.
	Find(ctx context.Context, names []string) (map[string]*auth.Person, error)
}
