package registry_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"golang.org/x/crypto/argon2"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func storeHash(t *testing.T, s *site.Site, hash string) {
	t.Helper()
	s.DB.Exec(t, "UPDATE featreg_users SET password_hash = ? WHERE name = 'owner'", hash)
}

func TestAPasswordIsCheckedWithTheParametersOfItsHash(t *testing.T) {
	s, salt, encode := site.New(t), []byte("twelve bytes"), base64.RawStdEncoding.EncodeToString
	key := argon2.IDKey([]byte(password), salt, 3, 8192, 2, 24)
	for _, hash := range []string{
		"$argon2id$v=19$m=19456,t=2,p=1$YFNrMJx8dBM120HR9AswlQ$0CiX+D+Viq2m5XFFxtmXQAT3YeWI0pFpIU7BGDl3mSo", // written by the first release
		fmt.Sprintf("$argon2id$v=19$m=8192,t=3,p=2$%s$%s", encode(salt), encode(key)),
	} {
		storeHash(t, s, hash)
		refusal(s.SignIn(t.Context(), "owner", "wrong", ""))(t, models.Unauthenticated)
		must(s.SignIn(t.Context(), "owner", password, ""))(t)
	}
}

func TestADamagedOrAbsurdHashMatchesNothing(t *testing.T) {
	s := site.New(t)
	const salt, key = "c2FsdHNhbHRzYWx0", "a2V5a2V5a2V5a2V5a2V5a2V5"
	for i, rest := range []string{
		"m=4294967295,t=1,p=1$" + salt + "$" + key, "m=64,t=4294967295,p=1$" + salt + "$" + key,
		"m=64,t=0,p=1$" + salt + "$" + key, "m=64,t=1,p=0$" + salt + "$" + key, "m=64,t=1,p=1$" + salt + "$", "damaged",
	} {
		storeHash(t, s, "$argon2id$v=19$"+rest)
		refusal(s.SignIn(t.Context(), "owner", password, fmt.Sprint("192.0.2.", i)))(t, models.Unauthenticated)
	}
}

func TestANewPasswordLiftsALockOutOnEveryReplica(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		ctx, replicas := t.Context(), []*site.Site{site.On(t, db, services.Config{}), site.On(t, db, services.Config{})}
		reset := func() {
			// As `featreg user password` does, from a process that serves nobody.
			command := must(services.Open(ctx, services.Config{DatabaseURL: db.URL}))(t)
			defer command.Close()
			must(command.Accounts.UpdateUser(ctx, state.Operator(), "owner", models.UserUpdate{Password: new(password)}))(t)
		}
		reset()
		for _, replica := range replicas {
			for range 5 {
				refusal(replica.SignIn(ctx, "owner", "wrong", "192.0.2.1"))(t, models.Unauthenticated)
			}
			refusal(replica.SignIn(ctx, "owner", password, "192.0.2.1"))(t, models.Throttled)
		}
		reset()
		for _, replica := range replicas {
			must(replica.SignIn(ctx, "owner", password, "192.0.2.1"))(t)
		}
	})
}

func TestTheLastAdminWhoCanSignInStays(t *testing.T) {
	s, ctx := site.New(t), t.Context()
	disable, demote := models.UserUpdate{Disabled: new(true)}, models.UserUpdate{Roles: []models.Grant{"viewer"}}
	must(s.UpdateUser(ctx, s.Admin, "admin", models.UserUpdate{Password: new(password)}))(t)
	robot, heir := s.Service("robot", "admin"), s.Person("heir", "admin")
	site.Check(t, s.LinkAccount(ctx, state.Operator(), "heir", "oidc:a"))
	for _, actor := range []state.Actor{s.Admin, robot, heir} {
		refusal(s.UpdateUser(ctx, actor, "admin", disable))(t, models.Conflicting, "last admin who can sign in")
		refusal(s.UpdateUser(ctx, actor, "admin", demote))(t, models.Conflicting, "last admin who can sign in")
	}
	must(s.SignIn(ctx, "admin", password, ""))(t)

	signedInAs(t, s, atProvider("oidc:a", "heir"))
	must(s.UpdateUser(ctx, heir, "admin", disable))(t)
	refusal(0, s.UnlinkAccount(ctx, state.Operator(), "heir", "oidc:a"))(t, models.Conflicting, "last admin who can sign in")
	must(s.UpdateUser(ctx, heir, "heir", models.UserUpdate{Password: new(password)}))(t)
	site.Check(t, s.UnlinkAccount(ctx, state.Operator(), "heir", "oidc:a"))
}
