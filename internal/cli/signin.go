package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/web"
)

type signInFlags struct {
	OIDC oidcFlags `embed:"" prefix:"oidc-" group:"Sign-in with OIDC:"`
	LDAP ldapFlags `embed:"" prefix:"ldap-" group:"Sign-in with LDAP:"`

	SSOSession      time.Duration `name:"sso-session" group:"Sign-in with either:" default:"12h" help:"How long such a sign-in lasts."`
	SSORoleLifetime time.Duration `name:"sso-role-lifetime" group:"Sign-in with either:" default:"168h" help:"How long groups give roles after their provider last confirmed them."`
	SSOSameNames    bool          `name:"sso-same-names" group:"Sign-in with either:" help:"A name means the same person in OIDC and in LDAP, and nobody can choose their own."`
}

type oidcFlags struct {
	Issuer       string       `placeholder:"URL" help:"The provider. Register PUBLIC-URL/signin/oidc/callback with it."`
	ClientID     string       `placeholder:"ID" help:"featreg's id there."`
	ClientSecret string       `placeholder:"SECRET" help:"Its secret. Prefer the variable."`
	Role         signin.Rules `sep:";" placeholder:"GROUP=ROLE[@TEAM]" help:"What a group's members may do. Repeat it for several."`
	Scopes       []string     `placeholder:"SCOPE" help:"The scopes to ask for, besides openid. The default is profile and email, and groups if the provider offers it."`
	NameClaim    string       `default:"preferred_username" help:"The claim that names a new user."`
	GroupsClaim  string       `default:"groups" help:"The claim that lists groups."`
	CA           string       `name:"ca" placeholder:"FILE" help:"Trust these authorities, in PEM, in place of the system's."`
}

type ldapFlags struct {
	URL           string        `placeholder:"URL" help:"ldaps://HOST, or ldap://HOST with StartTLS."`
	BindDN        string        `name:"bind-dn" placeholder:"DN" help:"The account that searches. Without one, searches are anonymous."`
	BindPassword  string        `placeholder:"SECRET" help:"Its password. Prefer the variable."`
	UserBase      string        `placeholder:"DN" help:"Where people are."`
	UserFilter    string        `placeholder:"FILTER" help:"Finds a person. The default is (uid={name})."`
	NameAttribute string        `default:"uid" help:"The attribute that names a new user."`
	GroupBase     string        `placeholder:"DN" help:"Where groups are."`
	GroupFilter   string        `placeholder:"FILTER" help:"Finds a person's groups by {dn} or {name}. The default tries member, uniqueMember and memberUid."`
	Role          signin.Rules  `sep:";" placeholder:"GROUP=ROLE[@TEAM]" help:"What the members of the group with that cn may do. Repeat it for several."`
	Recheck       time.Duration `default:"5m" help:"How often everyone's groups are read again."`
	CA            string        `name:"ca" placeholder:"FILE" help:"Trust these authorities, in PEM, in place of the system's."`
	Plaintext     bool          `help:"Do without StartTLS, and send passwords in clear."`
}

// providers returns the registry's terms, and the pages' OIDC provider, which may be nil.
func (f signInFlags) providers(public server.PublicURL) (terms accounts.Providers, oidc *signin.OIDC, err error) {
	terms = accounts.Providers{Session: f.SSOSession, RoleLifetime: f.SSORoleLifetime, RecheckInterval: f.LDAP.Recheck, SameNames: f.SSOSameNames}
	switch {
	case min(terms.Session, terms.RecheckInterval) <= 0 || terms.RoleLifetime < max(terms.Session, 2*terms.RecheckInterval):
		return terms, nil, errors.New("--sso-session and --ldap-recheck must be positive, and --sso-role-lifetime at least one session and two rechecks long")
	case f.OIDC.Issuer != "" && public == "":
		return terms, nil, errors.New("OIDC needs --public-url, to which the provider sends people back")
	}
	if o := f.OIDC; o.Issuer != "" || o.ClientID != "" {
		oidc, err = signin.NewOIDC(signin.OIDCConfig{
			Issuer: o.Issuer, CAFile: o.CA, ClientID: o.ClientID, ClientSecret: o.ClientSecret, RedirectURL: string(public) + web.OIDCCallback,
			Scopes: o.Scopes, NameClaim: o.NameClaim, GroupsClaim: o.GroupsClaim, Rules: o.Role,
		})
	}
	if l := f.LDAP; err == nil && (l.URL != "" || l.UserBase != "") {
		terms.LDAP, err = signin.NewLDAP(signin.LDAPConfig{
			URL: l.URL, CAFile: l.CA, Plaintext: l.Plaintext, BindDN: l.BindDN, BindPassword: l.BindPassword,
			UserBase: l.UserBase, UserFilter: l.UserFilter, NameAttribute: l.NameAttribute,
			GroupBase: l.GroupBase, GroupFilter: l.GroupFilter, Rules: l.Role,
		})
	}
	return terms, oidc, err
}

type accountArgs struct {
	Name    string       `arg:"" help:"The person's name in featreg."`
	Account auth.Account `arg:"" help:"The provider's account, as a refused sign-in shows it."`
	databaseFlags
}

type userLinkCommand struct{ accountArgs }

func (c *userLinkCommand) Run(ctx context.Context, con *console) error {
	return c.withServices(ctx, services.Config{}, func(all *services.Set) error {
		err := all.Accounts.LinkAccount(ctx, state.Operator(), c.Name, c.Account)
		if err == nil {
			fmt.Fprintf(con.out, "%s now signs in as %s.\n", c.Account, c.Name)
		}
		return err
	})
}

type userUnlinkCommand struct{ accountArgs }

func (c *userUnlinkCommand) Run(ctx context.Context, con *console) error {
	return c.withServices(ctx, services.Config{}, func(all *services.Set) error {
		err := all.Accounts.UnlinkAccount(ctx, state.Operator(), c.Name, c.Account)
		if err == nil {
			fmt.Fprintf(con.out, "Unlinked it, and ended the sessions of %s.\n", c.Name)
		}
		return err
	})
}

type userLinksCommand struct{ databaseFlags }

func (c *userLinksCommand) Run(ctx context.Context, con *console) error {
	return c.withServices(ctx, services.Config{}, func(all *services.Set) error {
		accounts, err := all.Accounts.Accounts(ctx, state.Operator())
		for _, id := range accounts {
			fmt.Fprintf(con.out, "%s\t%s\t%s\n", id.UserName, id.Account, id.Roles)
		}
		return err
	})
}
