package accounts_test

import (
	"testing"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestTheLastAdminStays(t *testing.T) {
	s := site.New(t)
	s.Service("robot", "admin")
	demote := models.UserUpdate{Roles: []models.Grant{"admin@ads"}}
	_, err := s.UpdateUser(t.Context(), s.Admin, "admin", demote)
	assert.Refused(t, err, models.Conflicting, "last admin")
	_, err = s.UpdateUser(t.Context(), s.Admin, "admin", models.UserUpdate{Disabled: new(true)})
	assert.Refused(t, err, models.Conflicting, "last admin")
	s.Person("successor", "admin")
	assert.Must(s.UpdateUser(t.Context(), s.Admin, "admin", demote))(t)
	_, err = s.UpdateUser(t.Context(), s.Admin, "admin", models.UserUpdate{Roles: []models.Grant{"admin"}})
	assert.Refused(t, err, models.Forbidden)
}

func TestTheLastAdminWhoCanSignInStays(t *testing.T) {
	s := site.On(t, testkit.SQLite(t), services.Config{Providers: accounts.Providers{OIDC: true}})
	ctx := t.Context()
	disable := models.UserUpdate{Disabled: new(true)}
	demote := models.UserUpdate{Roles: []models.Grant{"viewer"}}
	setPassword(t, s, "admin")
	robot, heir := s.Service("robot", "admin"), s.Person("heir", "admin")
	assert.NoError(t, s.LinkAccount(ctx, state.Operator(), "heir", "oidc:a"))
	for _, actor := range []state.Actor{s.Admin, robot, heir} {
		_, err := s.UpdateUser(ctx, actor, "admin", disable)
		assert.Refused(t, err, models.Conflicting, "last admin who can sign in")
		_, err = s.UpdateUser(ctx, actor, "admin", demote)
		assert.Refused(t, err, models.Conflicting, "last admin who can sign in")
	}
	assert.Must(s.SignIn(ctx, "admin", password, ""))(t)

	signedInAs(t, s, atProvider("oidc:a", "heir"))
	assert.Must(s.UpdateUser(ctx, heir, "admin", disable))(t)
	err := s.UnlinkAccount(ctx, state.Operator(), "heir", "oidc:a")
	assert.Refused(t, err, models.Conflicting, "last admin who can sign in")
	assert.Must(s.UpdateUser(ctx, heir, "heir", models.UserUpdate{Password: new(password)}))(t)
	assert.NoError(t, s.UnlinkAccount(ctx, state.Operator(), "heir", "oidc:a"))
}

func TestAnAdminWhoseProviderIsTurnedOffCannotSignIn(t *testing.T) {
	for _, account := range []auth.Account{"oidc:a", "ldap:a"} {
		s := site.New(t) // which has neither provider, as after a restart without their flags
		setPassword(t, s, "admin")
		signedInAs(t, s, atProvider(account, "heir", "admin"))
		_, err := s.UpdateUser(t.Context(), s.Admin, "admin", models.UserUpdate{Disabled: new(true)})
		assert.Refused(t, err, models.Conflicting, "last admin who can sign in")
	}
}
