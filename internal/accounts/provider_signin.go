package accounts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// SignInAs starts a session for someone whom a provider has identified, and sets the
// roles that they have from it. Their first sign-in makes their user.
func (s *Service) SignInAs(ctx context.Context, person auth.Person, address string) (Session, error) {
	provider := person.Account.Provider()
	if provider == "" {
		return Session{}, errBadAccount(person.Account)
	}
	// The transaction commits even if the person is refused, so that a role that they have lost stays lost.
	var refusal error
	actor := state.Actor{Name: "(" + string(provider) + ")", Address: address}
	session, err := state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (Session, error) {
		refusal = nil // the transaction may be tried again
		name, err := s.admit(tx, person)
		if models.CodeOf(err) == models.Forbidden {
			refusal = err
			return Session{}, tx.Audit("session.refused", userSubject(cmp.Or(name, unknownUser)), err.Error())
		}
		if err != nil {
			return Session{}, err
		}
		tx.Actor.Name = name
		return openSession(tx, s.config.Providers.Session, person.Account)
	})
	if err != nil {
		return Session{}, err
	}
	return session, refusal
}

// admit brings a person's user up to date, and refuses them if they may not sign in.
// It returns the user's name with a refusal too, if they have a user.
func (s *Service) admit(tx *state.Tx, person auth.Person) (name string, err error) {
	id, err := s.identityOf(tx, person)
	if err != nil {
		return "", err
	}
	user := models.User{Name: id.UserName, CreatedAt: tx.Now}
	if existing := tx.Directory.User(id.UserName); existing != nil {
		user = *existing
	}
	if person.GroupsUnknown != nil && !containsAll(person.Roles, id.Roles) {
		// Going on would either take roles away without cause, or renew roles that nobody has confirmed.
		return user.Name, person.GroupsUnknown
	}
	if err := saveProfile(tx, &user, person, id); err != nil {
		return user.Name, err
	}
	id.Login = person.Login
	if err := confirm(tx, id, person); err != nil {
		return user.Name, err
	}
	return user.Name, maySignIn(tx, user, person)
}

// maySignIn refuses a user who is disabled, or has no role from an admin or from any of their accounts.
func maySignIn(tx *state.Tx, user models.User, person auth.Person) error {
	if user.Disabled {
		return models.Refuse(models.Forbidden, "%s is disabled", user.Name)
	}
	identities, err := auth.Identities(tx.DB, auth.Identity{UserName: user.Name})
	if err != nil {
		return err
	}
	givesRoles := func(id auth.Identity) bool { return len(id.Roles) > 0 }
	if len(user.Roles) == 0 && !slices.ContainsFunc(identities, givesRoles) {
		return errNoRole(person, user.Name)
	}
	return nil
}

func errNoRole(person auth.Person, name string) error {
	if person.GroupsUnknown != nil {
		return person.GroupsUnknown
	}
	return models.Refuse(models.Forbidden, "none of the groups of %s has a role in featreg; ask an admin", name)
}

func containsAll(roles, wanted []models.Grant) bool {
	for _, role := range wanted {
		if !slices.Contains(roles, role) {
			return false
		}
	}
	return true
}

func (s *Service) identityOf(tx *state.Tx, person auth.Person) (auth.Identity, error) {
	known, err := auth.FindIdentity(tx.DB, person.Account)
	if err != nil {
		return auth.Identity{}, err
	}
	if known != nil {
		return *known, nil
	}
	return s.newIdentity(tx, person)
}

// newIdentity finds a user for an account that was never seen. The account must not take over someone
// else's user. Nor may a person get a second user, with which they could approve their own change.
func (s *Service) newIdentity(tx *state.Tx, person auth.Person) (auth.Identity, error) {
	name, valid := models.Handle(person.Name)
	samePerson, err := s.isKnownFromOtherProvider(tx, name, person.Account.Provider())
	if err != nil {
		return auth.Identity{}, err
	}
	if samePerson {
		return auth.Identity{Account: person.Account, UserName: name}, nil
	}
	if user, found := findByNameOrEmail(tx.Directory, name, person.Email); found {
		return auth.Identity{}, errNeedsLink(user.Name, person.Account)
	}
	if !valid {
		return auth.Identity{}, models.Refuse(models.Forbidden,
			"%s. An operator can link '%s' to a user of another name", models.NotAHandle(person.Name), person.Account)
	}
	if len(person.Roles) == 0 {
		return auth.Identity{}, errNoRole(person, name)
	}
	return auth.Identity{Account: person.Account, UserName: name, Founding: true}, nil
}

func errNeedsLink(user string, account auth.Account) error {
	return models.Refuse(models.Forbidden,
		"the user %s has this name or e-mail address already. If that is you, ask the operator to run: featreg user link %s '%s'",
		user, user, account)
}

// findByNameOrEmail ignores the addresses of service accounts, which are often those of their keepers.
func findByNameOrEmail(directory *auth.Directory, name, email string) (models.User, bool) {
	for _, user := range directory.Users() {
		sameEmail := email != "" && !user.Service && strings.EqualFold(user.Email, email)
		if user.Name == name || sameEmail {
			return user, true
		}
	}
	return models.User{}, false
}

// isKnownFromOtherProvider reports whether the other provider made a user of that name, and the
// operator has said that a name means the same person at both.
func (s *Service) isKnownFromOtherProvider(tx *state.Tx, name string, provider auth.Provider) (bool, error) {
	if !s.config.Providers.SameNames || tx.Directory.User(name) == nil {
		return false, nil
	}
	theirs, err := auth.Identities(tx.DB, auth.Identity{UserName: name})
	if err != nil {
		return false, err
	}
	return len(theirs) == 1 && theirs[0].Founding && theirs[0].Account.Provider() != provider, nil
}

// saveProfile saves a new user, or the name and address that the provider now gives for one. A user
// whom an admin made only has empty fields filled. What featreg cannot store is left out.
func saveProfile(tx *state.Tx, user *models.User, person auth.Person, id auth.Identity) error {
	before := *user
	nameFits := person.DisplayName != "" && models.CheckField("", person.DisplayName, models.MaxNameChars) == nil
	if nameFits && (id.Founding || user.DisplayName == "") {
		user.DisplayName = person.DisplayName
	}
	emailFits := models.CheckEmail("", person.Email) == nil
	if emailFits && (id.Founding || user.Email == "") {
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
		return err
	}
	if slices.Equal(before, id.Roles) {
		return nil
	}
	tx.AccessChanged()
	detail := fmt.Sprintf("%v from %s", id.Roles, id.Account)
	if reason != "" {
		detail += ", because " + reason
	}
	return tx.Audit("user.group_roles_set", userSubject(id.UserName), detail)
}
