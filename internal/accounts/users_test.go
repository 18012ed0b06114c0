package accounts_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestNamesThatDifferInCaseAreOnePersonOnEveryDatabase(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		for _, name := range []string{"Owner", " OWNER ", "ｏｗｎｅｒ"} {
			_, err := s.AddUser(t.Context(), s.Admin, models.NewUser{Name: name, Roles: []models.Grant{"reviewer"}})
			assert.Refused(t, err, models.Conflicting)
		}
		// MySQL's default collation would take these for one.
		s.Person("resume", "viewer")
		accented := models.NewUser{Name: "résumé", Roles: []models.Grant{"owner@Ads"}}
		assert.Must(s.AddUser(t.Context(), s.Admin, accented))(t)
		assert.Equal(t, fmt.Sprint(s.ProposableTeams(state.As("résumé"))), "[ads]")
	})
}

func TestTheFirstAdminComesFromAOneTimeSecret(t *testing.T) {
	ctx := t.Context()
	all := assert.Must(services.Open(ctx, services.Config{DatabaseURL: testkit.SQLite(t).URL}))(t)
	defer all.Close()
	assert.Len(t, assert.Must(all.Accounts.Users(state.Operator()))(t), 0)
	secret := assert.Must(all.Accounts.SetupSecret(ctx))(t)
	admin := models.NewUser{Name: "admin", Password: password}

	assert.Refused(t, assert.ErrorOf(all.Accounts.Setup(ctx, "", admin, "")), models.Forbidden)
	_, err := all.Accounts.Setup(ctx, secret, models.NewUser{Name: "admin"}, "")
	assert.Refused(t, err, models.Invalid, "password")
	session := assert.Must(all.Accounts.Setup(ctx, secret, admin, ""))(t)
	assert.Equal(t, assert.Must(all.Accounts.BySession(ctx, session.Secret, ""))(t).Name, "admin")
	_, err = all.Accounts.Setup(ctx, secret, models.NewUser{Name: "second", Password: password}, "")
	assert.Refused(t, err, models.Forbidden)
	assert.Equal(t, assert.Must(all.Accounts.SetupSecret(ctx))(t), "")
}
