package registry_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const password = "correct horse"

func TestNamesThatDifferInCaseAreOnePersonOnEveryDatabase(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		for _, name := range []string{"Owner", " OWNER ", "ｏｗｎｅｒ"} {
			refusal(s.AddUser(t.Context(), s.Admin, models.NewUser{Name: name, Roles: []models.Grant{"reviewer"}}))(t, models.Conflicting)
		}
		// MySQL's default collation would take these for one.
		s.Person("resume", "viewer")
		must(s.AddUser(t.Context(), s.Admin, models.NewUser{Name: "résumé", Roles: []models.Grant{"owner@Ads"}}))(t)
		equal(t, fmt.Sprint(s.ProposableTeams(state.As("résumé"))), "[ads]")
	})
}

func TestTheFirstAdminComesFromAOneTimeSecret(t *testing.T) {
	ctx := t.Context()
	reg := must(services.Open(ctx, services.Config{DatabaseURL: testkit.SQLite(t).URL}))(t)
	defer reg.Close()
	equal(t, len(must(reg.Accounts.Users(state.Operator()))(t)), 0)
	secret, admin := must(reg.Accounts.SetupSecret(ctx))(t), models.NewUser{Name: "admin", Password: password}

	refusal(reg.Accounts.Setup(ctx, "", admin, ""))(t, models.Forbidden)
	refusal(reg.Accounts.Setup(ctx, secret, models.NewUser{Name: "admin"}, ""))(t, models.Invalid, "password")
	session := must(reg.Accounts.Setup(ctx, secret, admin, ""))(t)
	equal(t, must(reg.Accounts.BySession(ctx, session.Secret, ""))(t).Name, "admin")
	refusal(reg.Accounts.Setup(ctx, secret, models.NewUser{Name: "second", Password: password}, ""))(t, models.Forbidden)
	equal(t, must(reg.Accounts.SetupSecret(ctx))(t), "")
}

func TestCredentialsAreStoredHashedAndEndWithTheirUser(t *testing.T) {
	db := testkit.SQLite(t)
	ctx, s, replica := t.Context(), site.On(t, db, services.Config{}), site.On(t, db, services.Config{})
	must(s.UpdateUser(ctx, s.Admin, "owner", models.UserUpdate{Password: new(password)}))(t)
	token, session := s.Token(s.Owner), must(s.SignIn(ctx, "Owner", password, "192.0.2.1"))(t).Secret
	stored := rows(t, db, "SELECT * FROM featreg_users") + rows(t, db, "SELECT * FROM featreg_credentials") + rows(t, db, "SELECT * FROM featreg_audit")
	for _, secret := range []string{password, token, session} {
		equal(t, strings.Contains(stored, secret), false)
	}
	must(replica.ByToken(ctx, token, ""))(t)
	must(replica.BySession(ctx, session, ""))(t)
	refusal(replica.ByToken(ctx, session, ""))(t, models.Unauthenticated)

	for _, disabled := range []bool{true, false} {
		must(s.UpdateUser(ctx, s.Admin, "owner", models.UserUpdate{Disabled: &disabled}))(t)
		refusal(replica.ByToken(ctx, token, ""))(t, models.Unauthenticated)
		refusal(replica.BySession(ctx, session, ""))(t, models.Unauthenticated)
	}
}

func TestTokensExpireAndCanBeRevoked(t *testing.T) {
	var skipped atomic.Int64
	s := site.On(t, testkit.SQLite(t), services.Config{Now: func() time.Time { return time.Now().Add(time.Duration(skipped.Load())) }})
	ctx := t.Context()
	brief := must(s.AddToken(ctx, s.Owner, models.NewToken{ExpiresAt: s.Now().Add(time.Hour)}))(t)
	lasting := must(s.AddToken(ctx, s.Owner, models.NewToken{}))(t)
	refusal(s.AddToken(ctx, must(s.ByToken(ctx, brief.Secret, ""))(t), models.NewToken{}))(t, models.Invalid, "outlives")
	refusal(s.AddToken(ctx, s.Admin, models.NewToken{User: "reviewer"}))(t, models.Forbidden)

	skipped.Store(int64(time.Hour))
	refusal(s.ByToken(ctx, brief.Secret, ""))(t, models.Unauthenticated)
	refusal(0, s.RevokeToken(ctx, s.Reviewer, lasting.ID))(t, models.NotFound)
	must(s.ByToken(ctx, lasting.Secret, ""))(t)
	site.Check(t, s.RevokeToken(ctx, s.Owner, lasting.ID))
	refusal(s.ByToken(ctx, lasting.Secret, ""))(t, models.Unauthenticated)
}

func TestGuessingAPasswordIsThrottled(t *testing.T) {
	s := site.New(t)
	must(s.UpdateUser(t.Context(), s.Admin, "owner", models.UserUpdate{Password: new(password)}))(t)
	for range 5 {
		refusal(s.SignIn(t.Context(), "owner", "wrong", "192.0.2.1"))(t, models.Unauthenticated)
	}
	refusal(s.SignIn(t.Context(), "OWNER", password, "192.0.2.1"))(t, models.Throttled)
	must(s.SignIn(t.Context(), "owner", password, "192.0.2.2"))(t)
}

func TestTheLastAdminStays(t *testing.T) {
	s := site.New(t)
	s.Service("robot", "admin")
	demote := models.UserUpdate{Roles: []models.Grant{"admin@ads"}}
	refusal(s.UpdateUser(t.Context(), s.Admin, "admin", demote))(t, models.Conflicting, "last admin")
	refusal(s.UpdateUser(t.Context(), s.Admin, "admin", models.UserUpdate{Disabled: new(true)}))(t, models.Conflicting, "last admin")
	s.Person("successor", "admin")
	must(s.UpdateUser(t.Context(), s.Admin, "admin", demote))(t)
	refusal(s.UpdateUser(t.Context(), s.Admin, "admin", models.UserUpdate{Roles: []models.Grant{"admin"}}))(t, models.Forbidden)
}
