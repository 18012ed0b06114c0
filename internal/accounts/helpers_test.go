package accounts_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const password = "correct horse"

// clock stands still until a test moves it.
type clock struct{ passed atomic.Int64 }

func (c *clock) now() time.Time       { return time.Unix(1_800_000_000, c.passed.Load()) }
func (c *clock) pass(d time.Duration) { c.passed.Add(int64(d)) }

func atProvider(account auth.Account, name string, roles ...models.Grant) auth.Person {
	return auth.Person{Account: account, Name: name, Roles: roles}
}

func signedInAs(t *testing.T, s *site.Site, person auth.Person) state.Actor {
	t.Helper()
	session := assert.Must(s.SignInAs(t.Context(), person, ""))(t)
	return assert.Must(s.BySession(t.Context(), session.Secret, ""))(t)
}

func setPassword(t *testing.T, s *site.Site, name string) {
	t.Helper()
	assert.Must(s.UpdateUser(t.Context(), s.Admin, name, models.UserUpdate{Password: new(password)}))(t)
}
