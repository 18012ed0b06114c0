package accounts_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"golang.org/x/crypto/argon2"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func storeHash(t *testing.T, s *site.Site, hash string) {
	t.Helper()
	s.DB.Exec(t, "UPDATE featreg_users SET password_hash = ? WHERE name = 'owner'", hash)
}

func TestAPasswordIsCheckedWithTheParametersOfItsHash(t *testing.T) {
	s := site.New(t)
	salt := []byte("twelve bytes")
	encode := base64.RawStdEncoding.EncodeToString
	key := argon2.IDKey([]byte(password), salt, 3, 8192, 2, 24)
	for _, hash := range []string{
		// The first release wrote this one.
		"$argon2id$v=19$m=19456,t=2,p=1$YFNrMJx8dBM120HR9AswlQ$0CiX+D+Viq2m5XFFxtmXQAT3YeWI0pFpIU7BGDl3mSo",
		fmt.Sprintf("$argon2id$v=19$m=8192,t=3,p=2$%s$%s", encode(salt), encode(key)),
	} {
		storeHash(t, s, hash)
		assert.Refused(t, assert.ErrorOf(s.SignIn(t.Context(), "owner", "wrong", "")), models.Unauthenticated)
		assert.Must(s.SignIn(t.Context(), "owner", password, ""))(t)
	}
}

func TestADamagedOrAbsurdHashMatchesNothing(t *testing.T) {
	s := site.New(t)
	const salt, key = "c2FsdHNhbHRzYWx0", "a2V5a2V5a2V5a2V5a2V5a2V5"
	for i, rest := range []string{
		"m=4294967295,t=1,p=1$" + salt + "$" + key,
		"m=64,t=4294967295,p=1$" + salt + "$" + key,
		"m=64,t=0,p=1$" + salt + "$" + key,
		"m=64,t=1,p=0$" + salt + "$" + key,
		"m=64,t=1,p=1$" + salt + "$",
		"damaged",
	} {
		storeHash(t, s, "$argon2id$v=19$"+rest)
		_, err := s.SignIn(t.Context(), "owner", password, fmt.Sprint("192.0.2.", i))
		assert.Refused(t, err, models.Unauthenticated)
	}
}

func TestANewPasswordLiftsALockOutOnEveryReplica(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		ctx := t.Context()
		replicas := []*site.Site{site.On(t, db, services.Config{}), site.On(t, db, services.Config{})}
		reset := func() {
			// As `featreg user password` does, from a process that serves nobody.
			command := assert.Must(services.Open(ctx, services.Config{DatabaseURL: db.URL}))(t)
			defer command.Close()
			update := models.UserUpdate{Password: new(password)}
			assert.Must(command.Accounts.UpdateUser(ctx, state.Operator(), "owner", update))(t)
		}
		reset()
		for _, replica := range replicas {
			for range 5 {
				_, err := replica.SignIn(ctx, "owner", "wrong", "192.0.2.1")
				assert.Refused(t, err, models.Unauthenticated)
			}
			assert.Refused(t, assert.ErrorOf(replica.SignIn(ctx, "owner", password, "192.0.2.1")), models.Throttled)
		}
		reset()
		for _, replica := range replicas {
			assert.Must(replica.SignIn(ctx, "owner", password, "192.0.2.1"))(t)
		}
	})
}

func TestGuessingAPasswordIsThrottled(t *testing.T) {
	s := site.New(t)
	setPassword(t, s, "owner")
	for range 5 {
		assert.Refused(t, assert.ErrorOf(s.SignIn(t.Context(), "owner", "wrong", "192.0.2.1")), models.Unauthenticated)
	}
	assert.Refused(t, assert.ErrorOf(s.SignIn(t.Context(), "OWNER", password, "192.0.2.1")), models.Throttled)
	assert.Must(s.SignIn(t.Context(), "owner", password, "192.0.2.2"))(t)
}
