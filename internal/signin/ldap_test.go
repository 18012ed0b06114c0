package signin_test

import (
	"testing"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const password = "example-password"

func connect(t *testing.T, server *testkit.LDAPServer, adjust func(*signin.LDAPConfig)) *signin.LDAP {
	t.Helper()
	config := signin.LDAPConfig{
		URL: server.PlainURL, CAFile: server.Certificate.File, BindDN: testkit.LDAPBindDN, BindPassword: testkit.LDAPBindPassword,
		UserBase: testkit.LDAPPeople, GroupBase: testkit.LDAPGroups, Rules: rules(t, "STAFF=viewer", "*-leads=reviewer@*"),
	}
	if adjust != nil {
		adjust(&config)
	}
	directory, err := signin.NewLDAP(config)
	site.Check(t, err)
	return directory
}

func TestLDAP(t *testing.T) {
	server := testkit.LDAP(t)
	lead := server.AddPerson("Lead", password)
	server.AddGroup("Staff", lead, server.AddPerson("other", password))
	server.AddGroup("ads-leads", lead)

	t.Run("a right password gives the entry's own name, and its groups' roles", func(t *testing.T) {
		for _, address := range []string{server.PlainURL, server.SecureURL} {
			person, err := connect(t, server, func(c *signin.LDAPConfig) {
				c.URL, c.UserFilter = address, "(|(uid={name})(mail={name}))"
			}).Check(t.Context(), "lead@example.com", password)
			site.Check(t, err)
			says(t, *person, "Lead Lead (test) Lead@example.com lead@example.com [reviewer@ads viewer]")
		}
	})
	t.Run("anything else is nobody", func(t *testing.T) {
		for _, try := range [][2]string{{"lead", "wrong"}, {"lead", ""}, {"nobody", password}, {"le*", password}, {"lead)(uid=*", password}} {
			if person, err := connect(t, server, nil).Check(t.Context(), try[0], try[1]); person != nil || err != nil {
				t.Errorf("%q: %v, %v", try, person, err)
			}
		}
	})
	t.Run("a name that fits two entries is nobody", func(t *testing.T) {
		loose := connect(t, server, func(c *signin.LDAPConfig) { c.UserFilter = "(|(uid={name})(uid=other))" })
		if person, err := loose.Check(t.Context(), "lead", password); person != nil || err != nil {
			t.Fatal(person, err)
		}
	})
	t.Run("TLS is verified unless it is turned off", func(t *testing.T) {
		for _, address := range []string{server.PlainURL, server.SecureURL} {
			_, err := connect(t, server, func(c *signin.LDAPConfig) { c.URL, c.CAFile = address, "" }).Check(t.Context(), "lead", password)
			says(t, err, "certificate")
		}
		person, _ := connect(t, server, func(c *signin.LDAPConfig) { c.CAFile, c.Plaintext = "", true }).Check(t.Context(), "lead", password)
		says(t, person, "Lead")
	})
	t.Run("the searching account's wrong password is not taken for the person's", func(t *testing.T) {
		_, err := connect(t, server, func(c *signin.LDAPConfig) { c.BindPassword = "wrong" }).Check(t.Context(), "lead", password)
		says(t, err, "bind as "+testkit.LDAPBindDN)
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
	site.Check(t, err)
	actor, err := s.ByToken(t.Context(), s.Token(state.As("lead")), "")
	site.Check(t, err)
	site.Check(t, s.Authorize(actor, auth.Review, auth.In("ads")))

	server.Delete(leads)
	site.Check(t, s.RecheckGroups(t.Context()))
	says(t, s.Authorize(actor, auth.Review, auth.In("ads")), "lacks the role reviewer")
	site.Check(t, s.Authorize(actor, auth.Read, auth.Anywhere))

	server.Delete(lead)
	server.AddPerson("lead", password) // someone else, who was given the name
	site.Check(t, s.RecheckGroups(t.Context()))
	says(t, s.Authorize(actor, auth.Read, auth.Anywhere), "lacks the role viewer")
	_, err = s.BySession(t.Context(), session.Secret, "")
	says(t, err, "sign in to continue")
	_, err = s.SignIn(t.Context(), "lead@example.com", password, "")
	says(t, err, "featreg user link lead 'ldap:")
}

func TestWhileLDAPIsDownRolesStayAndOwnPasswordsWork(t *testing.T) {
	server := testkit.LDAP(t)
	server.AddGroup("staff", server.AddPerson("lead", password))
	s := site.On(t, testkit.SQLite(t), services.Config{Providers: accounts.Providers{LDAP: connect(t, server, nil)}})
	_, err := s.SignIn(t.Context(), "lead", password, "")
	site.Check(t, err)
	_, err = s.UpdateUser(t.Context(), s.Admin, "admin", models.UserUpdate{Password: new("its-own-password")})
	site.Check(t, err)
	server.Kill()

	says(t, s.RecheckGroups(t.Context()), "Network Error")
	site.Check(t, s.Authorize(state.As("lead"), auth.Read, auth.Anywhere))
	_, err = s.SignIn(t.Context(), "lead", password, "")
	says(t, models.CodeOf(err), string(models.Unavailable))
	_, err = s.SignIn(t.Context(), "admin", "its-own-password", "")
	site.Check(t, err)
}
