package accounts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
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
func (s *Service) SignInAs(ctx context.Context, person auth.Person, address string) (Session, error) {
	if person.Account.Provider() == "" {
		return Session{}, errBadAccount(person.Account)
	}
	var refusal error // does not undo the transaction: a role that is lost stays lost
	session, err := state.WriteValue(ctx, s.replica, state.Actor{Name: "(" + string(person.Account.Provider()) + ")", Address: address}, func(tx *state.Tx) (Session, error) {
		var user models.User
		user, refusal = s.admit(tx, person)
		switch {
		case models.CodeOf(refusal) == models.Forbidden:
			return Session{}, tx.Audit("session.refused", "user/"+cmp.Or(user.Name, "(unknown)"), refusal.Error())
		case refusal != nil:
			return Session{}, refusal
		}
		tx.Actor.Name = user.Name
		return openSession(tx, s.config.Providers.Session, person.Account)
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
func (s *Service) admit(tx *state.Tx, person auth.Person) (models.User, error) {
	known, err := auth.Identities(tx.DB, auth.Identity{Account: person.Account})
	if err != nil {
		return models.User{}, err
	}
	var id auth.Identity
	if len(known) > 0 {
		id = known[0]
	} else if id, err = s.newIdentity(tx, person); err != nil {
		return models.User{}, err
	}
	user := models.User{Name: id.UserName, CreatedAt: tx.Now}
	if existing := tx.Directory.User(id.UserName); existing != nil {
		user = *existing
	}
	if person.GroupsUnknown != nil && !containsAll(person.Roles, id.Roles) {
		// Going on would either take roles away without cause, or renew roles that nobody has confirmed.
		return user, person.GroupsUnknown
	}
	if err := describeUser(tx, &user, person, id); err != nil {
		return user, err
	}
	id.Login = person.Login
	if err := confirm(tx, id, person); err != nil {
		return user, err
	}
	identities, err := auth.Identities(tx.DB, auth.Identity{UserName: user.Name})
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
func (s *Service) newIdentity(tx *state.Tx, person auth.Person) (auth.Identity, error) {
	name, ok := models.Handle(person.Name)
	if same, err := s.hasNamesake(tx, name, person.Account.Provider()); err != nil || same {
		return auth.Identity{Account: person.Account, UserName: name}, err
	}
	users := tx.Directory.Users()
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
func (s *Service) hasNamesake(tx *state.Tx, name string, provider auth.Provider) (bool, error) {
	if !s.config.Providers.SameNames || tx.Directory.User(name) == nil {
		return false, nil
	}
	theirs, err := auth.Identities(tx.DB, auth.Identity{UserName: name})
	return len(theirs) == 1 && theirs[0].Founding && theirs[0].Account.Provider() != provider, err
}

// describeUser saves a new user, or what the provider now says of one. A user that it did
// not make only has its blanks filled, and what featreg cannot store is left out.
func describeUser(tx *state.Tx, user *models.User, person auth.Person, id auth.Identity) error {
	before := *user
	if person.DisplayName != "" && (id.Founding || user.DisplayName == "") && models.CheckField("", person.DisplayName, models.MaxNameChars) == nil {
		user.DisplayName = person.DisplayName
	}
	if models.CheckEmail("", person.Email) == nil && (id.Founding || user.Email == "") {
		user.Email = person.Email
	}
	switch {
	case tx.Directory.User(user.Name) == nil:
		return saveUser(tx, user, "user.added")
	case user.DisplayName != before.DisplayName || user.Email != before.Email:
		return saveUser(tx, user, "user.updated")
	}
	return nil
}

// confirm records what a provider says of an account now.
func confirm(tx *state.Tx, id auth.Identity, person auth.Person) error {
	id.ConfirmedAt = database.MillisOf(tx.Now)
	return setGroupRoles(tx, id, person.Roles, "")
}

// setGroupRoles saves an account with those roles. If they are new, the audit log gets them and any reason.
func setGroupRoles(tx *state.Tx, id auth.Identity, roles []models.Grant, reason string) error {
	before := id.Roles
	id.Roles = roles
	if err := id.Save(tx.DB); err != nil {
		return fmt.Errorf("save the account %s: %w", id.Account, err)
	}
	if slices.Equal(before, id.Roles) {
		return nil
	}
	tx.AccessChanged()
	detail := fmt.Sprintf("%v from %s", id.Roles, id.Account)
	if reason != "" {
		detail += ", because " + reason
	}
	return tx.Audit("user.group_roles_set", "user/"+id.UserName, detail)
}

// LinkAccount lets a provider's account sign in as an existing person. Only the operator
// may: an admin could link their own account to a reviewer, and approve their own change.
func (s *Service) LinkAccount(ctx context.Context, actor state.Actor, name string, account auth.Account) error {
	return s.relink(ctx, actor, name, account, "user.linked", func(tx *state.Tx, user models.User, known []auth.Identity) error {
		switch {
		case user.Service:
			return models.Refuse(models.Conflicting, "%s is a service account, which nobody signs in as", user.Name)
		case len(known) > 0:
			return models.Refuse(models.Conflicting, "%s is linked to %s already; unlink it first", account, known[0].UserName)
		}
		return (&auth.Identity{Account: account, UserName: user.Name}).Save(tx.DB)
	})
}

// UnlinkAccount takes an account, and the roles that it gave, from a person, and ends their sessions.
func (s *Service) UnlinkAccount(ctx context.Context, actor state.Actor, name string, account auth.Account) error {
	return s.relink(ctx, actor, name, account, "user.unlinked", func(tx *state.Tx, user models.User, known []auth.Identity) error {
		if len(known) == 0 || known[0].UserName != user.Name {
			return models.Refuse(models.NotFound, "%s is not linked to %s", account, user.Name)
		}
		// A link that nobody has used may be a mistake, so it can always be undone.
		err := s.keepingAnAdmin(tx, user.Name, signInAdmin, func() error { return tx.DB.Delete(&known[0]).Error })
		if err != nil {
			return err
		}
		return endSessions(tx, user.Name)
	})
}

func (s *Service) relink(ctx context.Context, actor state.Actor, name string, account auth.Account, action string,
	change func(tx *state.Tx, user models.User, known []auth.Identity) error,
) error {
	if !actor.IsOperator() {
		return models.Refuse(models.Forbidden, "only the operator links accounts, with `featreg user link`")
	}
	if account.Provider() == "" {
		return errBadAccount(account)
	}
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		user, err := findUser(tx.Call, name)
		if err != nil {
			return err
		}
		known, err := auth.Identities(tx.DB, auth.Identity{Account: account})
		if err != nil {
			return err
		}
		if err := change(tx, user, known); err != nil {
			return err
		}
		tx.AccessChanged()
		return tx.Audit(action, "user/"+user.Name, string(account))
	})
}

// Accounts lists the providers' accounts, and whose each is.
func (s *Service) Accounts(ctx context.Context, actor state.Actor) ([]auth.Identity, error) {
	if err := s.replica.Authorize(actor, auth.Manage, auth.Everywhere); err != nil {
		return nil, err
	}
	return auth.Identities(s.replica.DB().WithContext(ctx), auth.Identity{})
}
