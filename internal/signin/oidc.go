package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// OIDCConfig is what an operator chooses.
type OIDCConfig struct {
	Issuer                 string
	CAFile                 string
	ClientID, ClientSecret string
	RedirectURL            string
	// Scopes are asked for besides "openid".
	Scopes                 []string
	NameClaim, GroupsClaim string
	Rules                  Rules
}

// OIDC signs people in by the authorization code flow.
type OIDC struct {
	config OIDCConfig
	client *http.Client
	// provider is discovered at the first sign-in, so featreg starts while it is down.
	provider atomic.Pointer[oidc.Provider]
}

// NewOIDC checks the configuration, without connecting.
func NewOIDC(config OIDCConfig) (*OIDC, error) {
	issuer, err := url.Parse(config.Issuer)
	switch {
	case err != nil || issuer.Scheme != "https" && (issuer.Scheme != "http" || !isLoopback(issuer.Hostname())):
		return nil, errors.New("--oidc-issuer must be an https:// URL, unless it is on this machine")
	case config.ClientID == "":
		return nil, errors.New("OIDC needs --oidc-client-id")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if transport.TLSClientConfig, err = trusting(config.CAFile); err != nil {
		return nil, err
	}
	return &OIDC{config: config, client: &http.Client{Transport: transport, Timeout: timeout}}, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Attempt is the secrets of one sign-in. The browser keeps them until it comes back, so
// any replica can finish what another began.
type Attempt struct{ State, Nonce, Verifier string }

// Begin returns the provider's page to send the browser to.
func (o *OIDC) Begin(ctx context.Context) (Attempt, string, error) {
	_, client, err := o.discover(oidc.ClientContext(ctx, o.client))
	if err != nil {
		return Attempt{}, "", err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return attempt, client.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)), nil
}

func (o *OIDC) discover(ctx context.Context) (provider *oidc.Provider, client *oauth2.Config, err error) {
	if provider = o.provider.Load(); provider == nil {
		if provider, err = oidc.NewProvider(ctx, o.config.Issuer); err != nil {
			return nil, nil, fmt.Errorf("discover %s: %w", o.config.Issuer, err)
		}
		o.provider.Store(provider)
	}
	others := slices.DeleteFunc(slices.Clone(o.config.Scopes), func(scope string) bool { return scope == oidc.ScopeOpenID })
	return provider, &oauth2.Config{
		ClientID: o.config.ClientID, ClientSecret: o.config.ClientSecret, RedirectURL: o.config.RedirectURL,
		Endpoint: provider.Endpoint(), Scopes: append([]string{oidc.ScopeOpenID}, others...),
	}, nil
}

// maxErrorChars bounds the provider's error code, which is shown.
const maxErrorChars = 64

// Finish returns who came back from the provider with that query.
func (o *OIDC) Finish(ctx context.Context, attempt Attempt, query url.Values) (auth.Person, error) {
	if !sameSecret(attempt.State, query.Get("state")) {
		return auth.Person{}, models.Refuse(models.Unauthenticated, "this sign-in is too old, or began in another browser or tab; try again")
	}
	if code := query.Get("error"); code != "" {
		return auth.Person{}, models.Refuse(models.Unauthenticated, "the provider refused the sign-in: %s", models.Clip(code, maxErrorChars))
	}
	ctx = oidc.ClientContext(ctx, o.client)
	provider, client, err := o.discover(ctx)
	if err != nil {
		return auth.Person{}, err
	}
	tokens, err := client.Exchange(ctx, query.Get("code"), oauth2.VerifierOption(attempt.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its description may quote the code or the client secret
		return auth.Person{}, fmt.Errorf("the provider did not exchange the code: %s %s", refusal.Response.Status, refusal.ErrorCode)
	} else if err != nil {
		return auth.Person{}, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: o.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return auth.Person{}, err
	}
	if !sameSecret(attempt.Nonce, token.Nonce) || token.Subject == "" {
		return auth.Person{}, errors.New("the ID token has the wrong nonce, or no subject")
	}
	claims, err := o.claims(ctx, provider, tokens, token)
	if err != nil {
		return auth.Person{}, err
	}
	return o.person(token, claims)
}

func sameSecret(ours, theirs string) bool {
	return ours != "" && subtle.ConstantTimeCompare([]byte(ours), []byte(theirs)) == 1
}

type claims map[string]json.RawMessage

func (c claims) text(name string) (text string) {
	_ = json.Unmarshal(c[name], &text) // anything else counts as absent
	return text
}

// list takes one text as a list of one, as some providers send it.
func (c claims) list(name string) (list []string) {
	if text := c.text(name); text != "" {
		return []string{text}
	}
	_ = json.Unmarshal(c[name], &list) // anything else counts as absent
	return list
}

// claims adds those of the UserInfo endpoint, where a provider may keep all but the subject.
func (o *OIDC) claims(ctx context.Context, provider *oidc.Provider, tokens *oauth2.Token, token *oidc.IDToken) (all claims, err error) {
	if err := token.Claims(&all); err != nil {
		return nil, err
	}
	if all[o.config.NameClaim] != nil && all[o.config.GroupsClaim] != nil || provider.UserInfoEndpoint() == "" {
		return all, nil
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return nil, fmt.Errorf("read the user's claims: %w", err)
	}
	if info.Subject != token.Subject {
		return nil, errors.New("the UserInfo endpoint describes someone else")
	}
	return all, errors.Join(info.Claims(&all), token.Claims(&all)) // the signed ones win
}

func (o *OIDC) person(token *oidc.IDToken, claims claims) (auth.Person, error) {
	person := auth.Person{
		// A subject is unique only within its issuer. Escaped, it is safe to paste into a command.
		Account: auth.OIDC.Account(o.config.Issuer + "#" + url.QueryEscape(token.Subject)),
		Name:    claims.text(o.config.NameClaim), DisplayName: claims.text("name"),
		Roles: o.config.Rules.Roles(claims.list(o.config.GroupsClaim)),
	}
	if verified := cmp.Or(claims.text("email_verified"), string(claims["email_verified"])); verified != "false" {
		person.Email = claims.text("email")
	}
	if person.Name == "" || o.config.NameClaim == "email" && person.Email == "" {
		return person, models.Refuse(models.Forbidden, "the provider gave no %s, or has not verified it; the operator can choose another with --oidc-name-claim", o.config.NameClaim)
	}
	return person, nil
}
