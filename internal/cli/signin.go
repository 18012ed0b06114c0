package cli

import (
	"errors"
	"time"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/signin"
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

// providers returns how long sign-ins through OIDC and LDAP last, and the LDAP directory if there is one.
func (f signInFlags) providers() (accounts.Providers, error) {
	arePositive := f.SSOSession > 0 && f.LDAP.Recheck > 0
	rolesLastLongEnough := f.SSORoleLifetime >= max(f.SSOSession, 2*f.LDAP.Recheck)
	if !arePositive || !rolesLastLongEnough {
		return accounts.Providers{}, errors.New("--sso-session and --ldap-recheck must be positive, " +
			"and --sso-role-lifetime at least one session and two rechecks long")
	}
	providers := accounts.Providers{
		OIDC:            f.OIDC.Issuer != "",
		Session:         f.SSOSession,
		RoleLifetime:    f.SSORoleLifetime,
		RecheckInterval: f.LDAP.Recheck,
		SameNames:       f.SSOSameNames,
	}
	if f.LDAP.URL == "" && f.LDAP.UserBase == "" {
		return providers, nil
	}
	directory, err := signin.NewLDAP(f.LDAP.config())
	if err != nil {
		return accounts.Providers{}, err
	}
	providers.LDAP = directory
	return providers, nil
}

func (f ldapFlags) config() signin.LDAPConfig {
	return signin.LDAPConfig{
		URL:           f.URL,
		CAFile:        f.CA,
		Plaintext:     f.Plaintext,
		BindDN:        f.BindDN,
		BindPassword:  f.BindPassword,
		UserBase:      f.UserBase,
		UserFilter:    f.UserFilter,
		NameAttribute: f.NameAttribute,
		GroupBase:     f.GroupBase,
		GroupFilter:   f.GroupFilter,
		Rules:         f.Role,
	}
}

// provider returns the OIDC provider, or nil if the flags name none.
func (f oidcFlags) provider(public server.PublicURL) (*signin.OIDC, error) {
	if f.Issuer == "" && f.ClientID == "" {
		return nil, nil
	}
	if f.Issuer != "" && public == "" {
		return nil, errors.New("OIDC needs --public-url, to which the provider sends people back")
	}
	return signin.NewOIDC(signin.OIDCConfig{
		Issuer:       f.Issuer,
		CAFile:       f.CA,
		ClientID:     f.ClientID,
		ClientSecret: f.ClientSecret,
		RedirectURL:  string(public) + web.OIDCCallback,
		Scopes:       f.Scopes,
		NameClaim:    f.NameClaim,
		GroupsClaim:  f.GroupsClaim,
		Rules:        f.Role,
	})
}
