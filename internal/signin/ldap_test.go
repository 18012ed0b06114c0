package signin_test

import (
	"testing"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const password = "example-password"

func connect(t *testing.T, server *testkit.LDAPServer, adjust func(*signin.LDAPConfig)) *signin.LDAP {
	t.Helper()
	config := signin.LDAPConfig{
		URL:          server.PlainURL,
		CAFile:       server.Certificate.File,
		BindDN:       testkit.LDAPBindDN,
		BindPassword: testkit.LDAPBindPassword,
		UserBase:     testkit.LDAPPeople,
		GroupBase:    testkit.LDAPGroups,
		Rules:        rules(t, "STAFF=viewer", "*-leads=reviewer@*"),
	}
	if adjust != nil {
		adjust(&config)
	}
	return assert.Must(signin.NewLDAP(config))(t)
}

func TestLDAP(t *testing.T) {
	server := testkit.LDAP(t)
	lead := server.AddPerson("Lead", password)
	server.AddGroup("Staff", lead, server.AddPerson("other", password))
	server.AddGroup("ads-leads", lead)

	t.Run("a right password gives the entry's own name, and its groups' roles", func(t *testing.T) {
		for _, address := range []string{server.PlainURL, server.SecureURL} {
			directory := connect(t, server, func(c *signin.LDAPConfig) {
				c.URL = address
				c.UserFilter = "(|(uid={name})(mail={name}))"
			})
			person := assert.Must(directory.Check(t.Context(), "lead@example.com", password))(t)
			assert.Equal(t, person.Name, "Lead")
			assert.Equal(t, person.DisplayName, "Lead (test)")
			assert.Equal(t, person.Email, "Lead@example.com")
			assert.Equal(t, person.Login, "lead@example.com")
			assert.Equal(t, person.Roles, []models.Grant{"reviewer@ads", "viewer"})
		}
	})
	t.Run("anything else is nobody", func(t *testing.T) {
		directory := connect(t, server, nil)
		for _, try := range []struct{ name, password string }{
			{name: "lead", password: "wrong"},
			{name: "lead", password: ""},
			{name: "nobody", password: password},
			{name: "le*", password: password},
			{name: "lead)(uid=*", password: password},
		} {
			person := assert.Must(directory.Check(t.Context(), try.name, try.password))(t)
			assert.True(t, person == nil, "%q gives %v", try, person)
		}
	})
	t.Run("a name that fits two entries is nobody", func(t *testing.T) {
		loose := connect(t, server, func(c *signin.LDAPConfig) { c.UserFilter = "(|(uid={name})(uid=other))" })
		person := assert.Must(loose.Check(t.Context(), "lead", password))(t)
		assert.Equal(t, person, nil)
	})
	t.Run("TLS is verified unless it is turned off", func(t *testing.T) {
		for _, address := range []string{server.PlainURL, server.SecureURL} {
			untrusted := connect(t, server, func(c *signin.LDAPConfig) {
				c.URL = address
				c.CAFile = ""
			})
			_, err := untrusted.Check(t.Context(), "lead", password)
			assert.ErrorContains(t, err, "certificate")
		}
		plaintext := connect(t, server, func(c *signin.LDAPConfig) {
			c.CAFile = ""
			c.Plaintext = true
		})
		person := assert.Must(plaintext.Check(t.Context(), "lead", password))(t)
		assert.Equal(t, person.Name, "Lead")
	})
	t.Run("the searching account's wrong password is not taken for the person's", func(t *testing.T) {
		directory := connect(t, server, func(c *signin.LDAPConfig) { c.BindPassword = "wrong" })
		_, err := directory.Check(t.Context(), "lead", password)
		assert.ErrorContains(t, err, "bind as "+testkit.LDAPBindDN)
	})
}

func TestLeavingAnLDAPGroupLosesTheRoleWithoutASignIn(t *testing.T) {
	server := testkit.LDAP(t)
	lead := server.AddPerson("lead", password)
	server.AddGroup("staff", lead)
	leads := server.AddGroup("ads-leads", lead)
	byMail := connect(t, server, func(c *signin.LDAPConfig) { c.UserFilter = "(mail={name})" })
	s := site.On(t, testkit.SQLite(t), services.Config{Providers: accounts.Providers{LDAP: byMail}})
	session, err := s.SignIn(t.Context(), "LEAD@example.com", password, "")
	assert.NoError(t, err)
	actor, err := s.ByToken(t.Context(), s.Token(state.As("lead")), "")
	assert.NoError(t, err)
	assert.NoError(t, s.Authorize(actor, auth.Review, auth.In("ads")))

	server.Delete(leads)
	assert.NoError(t, s.RecheckGroups(t.Context()))
	assert.ErrorContains(t, s.Authorize(actor, auth.Review, auth.In("ads")), "lacks the role reviewer")
	assert.NoError(t, s.Authorize(actor, auth.Read, auth.Anywhere))

	server.Delete(lead)
	server.AddPerson("lead", password) // someone else, who was given the name
	assert.NoError(t, s.RecheckGroups(t.Context()))
	assert.ErrorContains(t, s.Authorize(actor, auth.Read, auth.Anywhere), "lacks the role viewer")
	_, err = s.BySession(t.Context(), session.Secret, "")
	assert.ErrorContains(t, err, "sign in to continue")
	_, err = s.SignIn(t.Context(), "lead@example.com", password, "")
	assert.ErrorContains(t, err, "featreg user link lead 'ldap:")
}

func TestWhileLDAPIsDownRolesStayAndOwnPasswordsWork(t *testing.T) {
	server := testkit.LDAP(t)
	server.AddGroup("staff", server.AddPerson("lead", password))
	s := site.On(t, testkit.SQLite(t), services.Config{Providers: accounts.Providers{LDAP: connect(t, server, nil)}})
	_, err := s.SignIn(t.Context(), "lead", password, "")
	assert.NoError(t, err)
	_, err = s.UpdateUser(t.Context(), s.Admin, "admin", models.UserUpdate{Password: new("its-own-password")})
	assert.NoError(t, err)
	server.Kill()

	assert.ErrorContains(t, s.RecheckGroups(t.Context()), "Network Error")
	assert.NoError(t, s.Authorize(state.As("lead"), auth.Read, auth.Anywhere))
	_, err = s.SignIn(t.Context(), "lead", password, "")
	assert.Refused(t, err, models.Unavailable)
	_, err = s.SignIn(t.Context(), "admin", "its-own-password", "")
	assert.NoError(t, err)
}
