package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Providers are the terms on which people sign in through OIDC and LDAP.
type Providers struct {
	// LDAP, if set, is asked about passwords that are not featreg's own.
	LDAP PasswordDirectory
	// RecheckInterval is how often LDAP is asked for everyone's groups.
	RecheckInterval time.Duration
	// Session is how long such a sign-in lasts.
	Session time.Duration
	// RoleLifetime is how long groups give roles after their provider last confirmed them.
	RoleLifetime time.Duration
	// SameNames is the operator's word that a name means the same person at both providers.
	SameNames bool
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

// SignInAs starts a session for someone whom a provider has identified, and sets the
// roles that they have from it. Their first sign-in makes their user.
func (r *Registry) SignInAs(ctx context.Context, person auth.Person, address string) (Session, error) {
	if person.Account.Provider() == "" {
		return Session{}, errBadAccount(person.Account)
	}
	var refusal error // does not undo the transaction: a role that is lost stays lost
	session, err := writeValue(ctx, r, Actor{Name: "(" + string(person.Account.Provider()) + ")", Address: address}, func(tx *txn) (Session, error) {
		var user models.User
		user, refusal = tx.admit(person)
		switch {
		case models.CodeOf(refusal) == models.Forbidden:
			return Session{}, tx.audit("session.refused", "user/"+cmp.Or(user.Name, "(unknown)"), refusal.Error())
		case refusal != nil:
			return Session{}, refusal
		}
		tx.actor.Name = user.Name
		return tx.openSession(r.config.Providers.Session, person.Account)
	})
	if err != nil {
		return session, err
	}
	return session, refusal
}

func errBadAccount(account auth.Account) error {
	return models.RefuseField("account", "%q is not an account; copy it from the refusal on the sign-in page or in the audit log", account)
}

func errNoRole(person auth.Person, name string) error {
	if person.GroupsUnknown != nil {
		return person.GroupsUnknown
	}
	return models.Refuse(models.Forbidden, "none of the groups of %s has a role in featreg; ask an admin", name)
}

// admit brings a person's user up to date, and refuses one who has no business here.
func (tx *txn) admit(person auth.Person) (models.User, error) {
	known, err := auth.Identities(tx.db, auth.Identity{Account: person.Account})
	if err != nil {
		return models.User{}, err
	}
	var id auth.Identity
	if len(known) > 0 {
		id = known[0]
	} else if id, err = tx.newIdentity(person); err != nil {
		return models.User{}, err
	}
	user := models.User{Name: id.UserName, CreatedAt: tx.now}
	if existing := tx.directory.User(id.UserName); existing != nil {
		user = *existing
	}
	if person.GroupsUnknown != nil && !containsAll(person.Roles, id.Roles) {
		// Going on would either take roles away without cause, or renew roles that nobody has confirmed.
		return user, person.GroupsUnknown
	}
	if err := tx.describeUser(&user, person, id); err != nil {
		return user, err
	}
	id.Login = person.Login
	if err := tx.confirm(id, person); err != nil {
		return user, err
	}
	identities, err := auth.Identities(tx.db, auth.Identity{UserName: user.Name})
	switch {
	case err != nil:
		return user, err
	case user.Disabled:
		return user, models.Refuse(models.Forbidden, "%s is disabled", user.Name)
	case len(user.Roles) == 0 && !slices.ContainsFunc(identities, func(id auth.Identity) bool { return len(id.Roles) > 0 }):
		return user, errNoRole(person, user.Name)
	}
	return user, nil
}

func containsAll(roles, wanted []models.Grant) bool {
	for _, role := range wanted {
		if !slices.Contains(roles, role) {
			return false
		}
	}
	return true
}

// newIdentity decides whose an account is that was never seen. It must not become someone
// else, and, for the four-eyes rule, must not become a second user of a person who has one.
func (tx *txn) newIdentity(person auth.Person) (auth.Identity, error) {
	name, ok := models.Handle(person.Name)
	if same, err := tx.hasNamesake(name, person.Account.Provider()); err != nil || same {
		return auth.Identity{Account: person.Account, UserName: name}, err
	}
	users := tx.directory.Users()
	at := slices.IndexFunc(users, func(user models.User) bool {
		return user.Name == name || !user.Service && person.Email != "" && strings.EqualFold(user.Email, person.Email)
	})
	switch {
	case at >= 0:
		return auth.Identity{}, models.Refuse(models.Forbidden,
			"the user %s has this name or e-mail address already. If that is you, ask the operator to run: featreg user link %s '%s'",
			users[at].Name, users[at].Name, person.Account)
	case !ok:
		return auth.Identity{}, models.Refuse(models.Forbidden, "%s. An operator can link '%s' to a user of another name", models.NotAHandle(person.Name), person.Account)
	case len(person.Roles) == 0:
		return auth.Identity{}, errNoRole(person, name)
	}
	return auth.Identity{Account: person.Account, UserName: name, Founding: true}, nil
}

// hasNamesake reports whether the other provider made a user of that name, and the
// operator says that such are one person.
func (tx *txn) hasNamesake(name string, provider auth.Provider) (bool, error) {
	if !tx.r.config.Providers.SameNames || tx.directory.User(name) == nil {
		return false, nil
	}
	theirs, err := auth.Identities(tx.db, auth.Identity{UserName: name})
	return len(theirs) == 1 && theirs[0].Founding && theirs[0].Account.Provider() != provider, err
}

// describeUser saves a new user, or what the provider now says of one. A user that it did
// not make only has its blanks filled, and what featreg cannot store is left out.
func (tx *txn) describeUser(user *models.User, person auth.Person, id auth.Identity) error {
	before := *user
	if person.DisplayName != "" && (id.Founding || user.DisplayName == "") && models.CheckField("", person.DisplayName, models.MaxNameChars) == nil {
		user.DisplayName = person.DisplayName
	}
	if models.CheckEmail("", person.Email) == nil && (id.Founding || user.Email == "") {
		user.Email = person.Email
	}
	switch {
	case tx.directory.User(user.Name) == nil:
		return tx.saveUser(user, "user.added")
	case user.DisplayName != before.DisplayName || user.Email != before.Email:
		return tx.saveUser(user, "user.updated")
	}
	return nil
}

// confirm records what a provider says of an account now.
func (tx *txn) confirm(id auth.Identity, person auth.Person) error {
	id.ConfirmedAt = database.MillisOf(tx.now)
	return tx.setGroupRoles(id, person.Roles, "")
}

// setGroupRoles saves an account with those roles. If they are new, the audit log gets them and any reason.
func (tx *txn) setGroupRoles(id auth.Identity, roles []models.Grant, reason string) error {
	before := id.Roles
	id.Roles = roles
	if err := id.Save(tx.db); err != nil {
		return fmt.Errorf("save the account %s: %w", id.Account, err)
	}
	if slices.Equal(before, id.Roles) {
		return nil
	}
	tx.accessChanged()
	detail := fmt.Sprintf("%v from %s", id.Roles, id.Account)
	if reason != "" {
		detail += ", because " + reason
	}
	return tx.audit("user.group_roles_set", "user/"+id.UserName, detail)
}

// LinkAccount lets a provider's account sign in as an existing person. Only the operator
// may: an admin could link their own account to a reviewer, and approve their own change.
func (r *Registry) LinkAccount(ctx context.Context, actor Actor, name string, account auth.Account) error {
	return r.relink(ctx, actor, name, account, "user.linked", func(tx *txn, user models.User, known []auth.Identity) error {
		switch {
		case user.Service:
			return models.Refuse(models.Conflicting, "%s is a service account, which nobody signs in as", user.Name)
		case len(known) > 0:
			return models.Refuse(models.Conflicting, "%s is linked to %s already; unlink it first", account, known[0].UserName)
		}
		return (&auth.Identity{Account: account, UserName: user.Name}).Save(tx.db)
	})
}

// UnlinkAccount takes an account, and the roles that it gave, from a person, and ends their sessions.
func (r *Registry) UnlinkAccount(ctx context.Context, actor Actor, name string, account auth.Account) error {
	return r.relink(ctx, actor, name, account, "user.unlinked", func(tx *txn, user models.User, known []auth.Identity) error {
		if len(known) == 0 || known[0].UserName != user.Name {
			return models.Refuse(models.NotFound, "%s is not linked to %s", account, user.Name)
		}
		// A link that nobody has used may be a mistake, so it can always be undone.
		err := tx.keepingAnAdmin(user.Name, signInAdmin, func() error { return tx.db.Delete(&known[0]).Error })
		if err != nil {
			return err
		}
		return tx.endSessions(user.Name)
	})
}

func (r *Registry) relink(ctx context.Context, actor Actor, name string, account auth.Account, action string,
	change func(tx *txn, user models.User, known []auth.Identity) error,
) error {
	if !actor.operator {
		return models.Refuse(models.Forbidden, "only the operator links accounts, with `featreg user link`")
	}
	if account.Provider() == "" {
		return errBadAccount(account)
	}
	return r.write(ctx, actor, func(tx *txn) error {
		user, err := tx.findUser(name)
		if err != nil {
			return err
		}
		known, err := auth.Identities(tx.db, auth.Identity{Account: account})
		if err != nil {
			return err
		}
		if err := change(tx, user, known); err != nil {
			return err
		}
		tx.accessChanged()
		return tx.audit(action, "user/"+user.Name, string(account))
	})
}

// Accounts lists the providers' accounts, and whose each is.
func (r *Registry) Accounts(ctx context.Context, actor Actor) ([]auth.Identity, error) {
	if err := r.Authorize(actor, auth.Manage, auth.Everywhere); err != nil {
		return nil, err
	}
	return auth.Identities(r.db.WithContext(ctx), auth.Identity{})
}
