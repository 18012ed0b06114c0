package accounts

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/auditlog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Users lists people and service accounts, by name.
func (s *Service) Users(actor state.Actor) ([]models.User, error) {
	if err := s.replica.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	return s.replica.View().Directory.Users(), nil
}

// User returns one person or service account.
func (s *Service) User(ctx context.Context, actor state.Actor, name string) (models.User, error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return models.User{}, err
	}
	return findUser(c, name)
}

// Me returns the actor's own account. Every role may ask.
func (s *Service) Me(actor state.Actor) (models.User, error) {
	user := s.replica.View().Directory.User(actor.Name)
	if user == nil {
		return models.User{}, errNoUser(actor.Name)
	}
	return *user, nil
}

func findUser(c *state.Call, name string) (models.User, error) {
	handle, _ := models.Handle(name)
	if user := c.Directory.User(handle); user != nil {
		return *user, nil
	}
	return models.User{}, errNoUser(name)
}

func errNoUser(name string) error { return models.Refuse(models.NotFound, "there is no user %q", name) }

// AddUser adds a person or a service account.
func (s *Service) AddUser(ctx context.Context, actor state.Actor, request models.NewUser) (models.User, error) {
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.User, error) {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return models.User{}, err
		}
		return addUser(tx, request)
	})
}

func addUser(tx *state.Tx, request models.NewUser) (models.User, error) {
	name, ok := models.Handle(request.Name)
	if !ok {
		return models.User{}, models.RefuseField("name", "%s", models.NotAHandle(request.Name))
	}
	if tx.Directory.User(name) != nil {
		return models.User{}, models.Refuse(models.Conflicting, "there is a user %q already", name)
	}
	user := models.User{
		Name:        name,
		DisplayName: request.DisplayName,
		Email:       request.Email,
		Service:     request.Service,
		Roles:       request.Roles,
		CreatedAt:   tx.Now,
	}
	if err := saveUser(tx, &user, "user.added"); err != nil {
		return models.User{}, err
	}
	if request.Password != "" {
		if err := setPassword(tx, user, request.Password); err != nil {
			return models.User{}, err
		}
	}
	return user, nil
}

// UpdateUser changes a user. Users are never deleted, because history names them;
// disabling one ends their sessions and tokens at once.
func (s *Service) UpdateUser(
	ctx context.Context, actor state.Actor, name string, update models.UserUpdate,
) (models.User, error) {
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.User, error) {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return models.User{}, err
		}
		user, err := findUser(tx.Call, name)
		if err != nil {
			return models.User{}, err
		}
		err = actor.RequireSeen(models.Say("the account %s", user.Name), models.SeenOf(user.Settings()))
		if err != nil {
			return models.User{}, err
		}
		err = s.keepingAnAdmin(tx, user.Name, serviceAdmin, func() error { return updateUser(tx, &user, update) })
		if err != nil {
			return models.User{}, err
		}
		return user, nil
	})
}

// updateUser changes what the update sets, and keeps the rest.
func updateUser(tx *state.Tx, user *models.User, update models.UserUpdate) error {
	if update.DisplayName != nil {
		user.DisplayName = *update.DisplayName
	}
	if update.Email != nil {
		user.Email = *update.Email
	}
	if update.Disabled != nil {
		user.Disabled = *update.Disabled
	}
	if update.Roles != nil {
		user.Roles = update.Roles
	}
	if err := saveUser(tx, user, "user.updated"); err != nil {
		return err
	}
	if update.Password != nil {
		if err := setPassword(tx, *user, *update.Password); err != nil {
			return err
		}
	}
	if user.Disabled {
		return auth.Revoke(tx.DB, auth.Credential{UserName: user.Name})
	}
	return nil
}

func saveUser(tx *state.Tx, user *models.User, action string) error {
	tx.AccessChanged()
	if err := auth.SaveUser(tx.DB, user); err != nil {
		return err
	}
	detail := auditlog.Fields(user)
	if before := tx.Directory.User(user.Name); before != nil {
		detail = auditlog.Changes(before, user)
	}
	return tx.Audit(action, userSubject(user.Name), detail)
}

// userSubject names a user in the audit log.
func userSubject(name string) string { return "user/" + name }
