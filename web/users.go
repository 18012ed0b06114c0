package web

import (
	"fmt"
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
)

// userRoutes adds the pages of service accounts, or of people.
func (s *server) userRoutes(service bool) {
	list := paths.Users(service)
	user := list + "/:name"
	s.get(list, s.forAdmins(auth.Everywhere, func(r *request) error {
		return s.showUsers(r, models.User{Service: service}, nil)
	}))
	s.post(list, auth.Manage, s.forAdmins(auth.Everywhere, func(r *request) error { return s.addUser(r, service) }))
	s.get(user, s.onUser(service, func(r *request, view *admin.UserDetail) error {
		return r.render(admin.UserPage(view))
	}))
	s.post(user, auth.Manage, s.onUser(service, s.saveProfile))
	s.post(user+"/access", auth.Manage, s.onUser(service, s.setAccess))
	s.post(user+"/tokens/revoke", auth.Manage, s.onUser(service, func(r *request, view *admin.UserDetail) error {
		return s.revokeToken(r, paths.User(view.Saved.Name, service))
	}))
	if service {
		s.post(user+"/tokens", auth.Manage, s.onUser(service, s.addServiceToken))
	} else {
		s.post(user+"/password", auth.Manage, s.onUser(service, s.resetPassword))
	}
}

// showUsers lists people or service accounts, whichever typed is. The form that adds one is filled in from typed.
func (s *server) showUsers(r *request, typed models.User, refused error) error {
	users, err := s.Accounts.Users(r.actor)
	if err != nil {
		return err
	}
	users = searched(r, users, func(user models.User) string {
		return fmt.Sprintln(user.Name, user.DisplayName, user.Email, user.AllRoles())
	})
	users = slices.DeleteFunc(users, func(user models.User) bool { return user.Service != typed.Service })
	list := admin.UserList{Paged: numberedPage(r, users), New: admin.UserForm{User: typed}}
	list.New.Teams, err = s.teamNames(r)
	if err != nil {
		return err
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		list.New.Refusal = refusal
		return admin.UsersPage(&list)
	})
}

// typedUser reads the fields that the forms for a new user and for an old one share.
func (r *request) typedUser(name string, service bool) models.User {
	return models.User{
		Name:        name,
		Service:     service,
		DisplayName: r.FormValue("display_name"),
		Email:       r.FormValue("email"),
		Roles:       r.typedRoles(),
	}
}

// typedRoles reads the form's rows of a role and a team. It never returns nil,
// because an update would take that to mean that the roles stay as they are.
func (r *request) typedRoles() []models.Grant {
	grants := []models.Grant{}
	teams := r.Request().PostForm["team"]
	for i, role := range r.Request().PostForm["role"] {
		if role == "" {
			continue
		}
		if i < len(teams) && teams[i] != "" {
			role += "@" + teams[i]
		}
		grants = append(grants, models.Grant(role))
	}
	return grants
}

func (s *server) addUser(r *request, service bool) error {
	typed := r.typedUser(r.FormValue("name"), service)
	user, err := s.Accounts.AddUser(r.ctx, r.actor, models.NewUser{
		Name:        typed.Name,
		DisplayName: typed.DisplayName,
		Email:       typed.Email,
		Service:     service,
		Roles:       typed.Roles,
		Password:    r.FormValue("password"),
	})
	if err != nil {
		return s.showUsers(r, typed, err)
	}
	return r.done(paths.User(user.Name, service), i18n.T(r.ctx, "Added %s.", user.Name))
}

// onUser loads the page of the user in the path, for act to show or to act on.
func (s *server) onUser(service bool, act func(*request, *admin.UserDetail) error) handler {
	return s.forAdmins(auth.Everywhere, func(r *request) error {
		user, err := s.Accounts.User(r.ctx, r.actor, r.nameInPath())
		if err != nil {
			return err
		}
		if user.Service != service {
			return errNoPage()
		}
		view := admin.UserDetail{Saved: user, Form: admin.UserForm{User: user}}
		view.Form.Teams, err = s.teamNames(r)
		if err != nil {
			return err
		}
		address := paths.User(user.Name, service)
		view.Tokens, err = s.tokenPanel(r, user.Name, address+"/tokens")
		if err != nil {
			return err
		}
		view.Tokens.CanAdd = service && !user.Disabled
		if r.isPost() {
			r.showAt(address)
		}
		return act(r, &view)
	})
}

func (s *server) updateUser(r *request, view *admin.UserDetail, update models.UserUpdate, flash string) error {
	user, err := s.Accounts.UpdateUser(r.ctx, r.actor, view.Saved.Name, update)
	if err != nil {
		showMoved(r, view.Saved.Settings())
		return r.refuse(err, func(refusal *models.Error) templ.Component {
			view.Form.Refusal = refusal
			return admin.UserPage(view)
		})
	}
	if !r.can(auth.Manage, auth.Everywhere) { // an admin stepped down
		return r.done(paths.Home, flash)
	}
	return r.done(paths.User(user.Name, user.Service), flash)
}

func (s *server) saveProfile(r *request, view *admin.UserDetail) error {
	typed := r.typedUser(view.Saved.Name, view.Saved.Service)
	typed.Disabled = view.Saved.Disabled
	view.Form.User = typedOnTop(r, typed, view.Saved.Settings())
	update := models.UserUpdate{DisplayName: &typed.DisplayName, Email: &typed.Email, Roles: typed.Roles}
	return s.updateUser(r, view, update, i18n.T(r.ctx, "Saved."))
}

func (s *server) resetPassword(r *request, view *admin.UserDetail) error {
	update := models.UserUpdate{Password: new(r.FormValue("password"))}
	flash := i18n.T(r.ctx, "The password is set, and that person's sessions have ended.")
	return s.updateUser(r, view, update, flash)
}

func (s *server) setAccess(r *request, view *admin.UserDetail) error {
	disabled := r.ticked("disabled")
	flash := i18n.T(r.ctx, "%s is enabled.", view.Saved.Name)
	if disabled {
		flash = i18n.T(r.ctx, "%s is disabled, and has no sessions or tokens left.", view.Saved.Name)
	}
	return s.updateUser(r, view, models.UserUpdate{Disabled: &disabled}, flash)
}

func (s *server) addServiceToken(r *request, view *admin.UserDetail) error {
	return s.addToken(r, view.Saved.Name, &view.Tokens, func(refusal *models.Error) templ.Component {
		view.Form.Refusal = refusal
		return admin.UserPage(view)
	})
}
