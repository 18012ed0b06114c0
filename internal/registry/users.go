package registry

import (
	"cmp"
	"context"
	"fmt"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// Users lists people and service accounts, by name.
func (r *Registry) Users(actor Actor) ([]models.User, error) {
	if err := r.Authorize(actor, auth.Read, auth.Anywhere); err != nil {
		return nil, err
	}
	return r.view.Load().directory.Users(), nil
}

// User returns one person or service account.
func (r *Registry) User(ctx context.Context, actor Actor, name string) (models.User, error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return models.User{}, err
	}
	return c.findUser(name)
}

func (c *call) findUser(name string) (models.User, error) {
	handle, _ := models.Handle(name)
	if user := c.directory.User(handle); user != nil {
		return *user, nil
	}
	return models.User{}, errNoUser(name)
}

func errNoUser(name string) error { return models.Refuse(models.NotFound, "there is no user %q", name) }

// AddUser adds a person or a service account.
func (r *Registry) AddUser(ctx context.Context, actor Actor, request models.NewUser) (models.User, error) {
	return writeValue(ctx, r, actor, func(tx *txn) (models.User, error) {
		if err := tx.require(auth.Manage, auth.Everywhere); err != nil {
			return models.User{}, err
		}
		return tx.addUser(request)
	})
}

func (tx *txn) addUser(request models.NewUser) (models.User, error) {
	name, ok := models.Handle(request.Name)
	if !ok {
		return models.User{}, models.RefuseField("name", "%s", models.NotAHandle(request.Name))
	}
	if tx.directory.User(name) != nil {
		return models.User{}, models.Refuse(models.Conflicting, "there is a user %q already", name)
	}
	user := models.User{
		Name: name, DisplayName: request.DisplayName, Email: request.Email,
		Service: request.Service, Roles: request.Roles, CreatedAt: tx.now,
	}
	err := tx.saveUser(&user, "user.added")
	if err == nil && request.Password != "" {
		err = tx.setPassword(user, request.Password)
	}
	return user, err
}

// UpdateUser changes a user. Users are never deleted, because history names them;
// disabling one ends their sessions and tokens at once.
func (r *Registry) UpdateUser(ctx context.Context, actor Actor, name string, update models.UserUpdate) (models.User, error) {
	return writeValue(ctx, r, actor, func(tx *txn) (models.User, error) {
		if err := tx.require(auth.Manage, auth.Everywhere); err != nil {
			return models.User{}, err
		}
		user, err := tx.findUser(name)
		if err != nil {
			return user, err
		}
		user.DisplayName, user.Email = *cmp.Or(update.DisplayName, &user.DisplayName), *cmp.Or(update.Email, &user.Email)
		user.Disabled = *cmp.Or(update.Disabled, &user.Disabled)
		if update.Roles != nil {
			user.Roles = update.Roles
		}
		err = tx.keepingAnAdmin(user.Name, serviceAdmin, func() error { return tx.updateUser(&user, update.Password) })
		return user, err
	})
}

// updateUser keeps the user's password if the new one is nil.
func (tx *txn) updateUser(user *models.User, password *string) error {
	if err := tx.saveUser(user, "user.updated"); err != nil {
		return err
	}
	if password != nil {
		if err := tx.setPassword(*user, *password); err != nil {
			return err
		}
	}
	if user.Disabled {
		return auth.Revoke(tx.db, auth.Credential{UserName: user.Name})
	}
	return nil
}

func (tx *txn) saveUser(user *models.User, action string) error {
	tx.accessChanged()
	if err := auth.SaveUser(tx.db, user); err != nil {
		return err
	}
	return tx.audit(action, "user/"+user.Name, fmt.Sprintf("roles %v, service %t, disabled %t", user.Roles, user.Service, user.Disabled))
}

// setPassword also signs the user out everywhere.
func (tx *txn) setPassword(user models.User, password string) error {
	if user.Service {
		return models.RefuseField("password", "a service account has tokens, and no password")
	}
	if err := auth.SetPassword(tx.db, user.Name, password); err != nil {
		return err
	}
	if err := tx.endSessions(user.Name); err != nil {
		return err
	}
	return tx.audit("user.password_set", "user/"+user.Name, "")
}
