package signin_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestOneUnreadableLDAPEntryDoesNotStopTheRecheckOfOthers(t *testing.T) {
	server := testkit.LDAP(t)
	broken := server.AddPerson("broken", password)
	leads := server.AddGroup("ads-leads", server.AddPerson("lead", password))
	server.AddGroup("staff", broken)
	directory := connect(t, server, func(c *signin.LDAPConfig) { c.NameAttribute = "givenName" })
	server.SetAttribute(broken, "givenName", "broken")
	server.SetAttribute("cn=lead (test),"+testkit.LDAPPeople, "givenName", "lead")
	s := site.On(t, testkit.SQLite(t), services.Config{Providers: accounts.Providers{LDAP: directory}})
	for _, name := range []string{"broken", "lead"} {
		assert.Must(s.SignIn(t.Context(), name, password, ""))(t)
	}

	server.SetAttribute(broken, "givenName")
	server.Delete(leads)
	assert.ErrorContains(t, s.RecheckGroups(t.Context()), broken, "must show givenName")
	assert.Refused(t, s.Authorize(state.As("lead"), auth.Review, auth.In("ads")), models.Forbidden)
	assert.NoError(t, s.Authorize(state.As("broken"), auth.Read, auth.Anywhere))
}

func TestTheAuditLogSaysWhyUnconfirmedRolesLapse(t *testing.T) {
	var ahead atomic.Int64
	now := func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	s := site.On(t, testkit.SQLite(t), services.Config{Now: now})
	lead := auth.Person{Account: "oidc:a", Name: "lead", Roles: []models.Grant{"reviewer"}}
	assert.Must(s.SignInAs(t.Context(), lead, ""))(t)

	ahead.Add(int64(8 * 24 * time.Hour))
	assert.NoError(t, s.RecheckGroups(t.Context()))
	audit := assert.Must(s.Audit(t.Context(), s.Admin, browse.AuditFilter{}, state.Window{}))(t)
	assert.Contains(t, audit.Items[0].Detail, "oidc:a", "the provider has not confirmed [reviewer] since")
}
