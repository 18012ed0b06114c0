package signin

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

const (
	// groupsScope is not part of OIDC. Some providers need it, and others refuse it.
	groupsScope = "groups"
	// maxReasonChars bounds what is shown and logged of a provider's error.
	maxReasonChars = 500
)

// OIDCConfig is what an operator chooses.
type OIDCConfig struct {
	Issuer       string
	CAFile       string
	ClientID     string
	ClientSecret string
	RedirectURL  string
	// Scopes are asked for besides "openid". If there are none, they are chosen to suit the provider.
	Scopes      []string
	NameClaim   string
	GroupsClaim string
	Rules       Rules
}

// OIDC signs people in by the authorization code flow.
type OIDC struct {
	config OIDCConfig
	client *http.Client
	// discovered is filled at the first sign-in, so featreg starts while the provider is down.
	discovered atomic.Pointer[provider]
}

// provider is what discovery found, and how to speak OAuth to it.
type provider struct {
	*oidc.Provider
	oauth *oauth2.Config
}

// NewOIDC checks the configuration, without connecting.
func NewOIDC(config OIDCConfig) (*OIDC, error) {
	if !isSafeIssuer(config.Issuer) {
		return nil, errors.New("--oidc-issuer must be an https:// URL, unless it is on this machine")
	}
	if config.ClientID == "" {
		return nil, errors.New("OIDC needs --oidc-client-id")
	}
	trust, err := trusting(config.CAFile)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = trust
	return &OIDC{config: config, client: &http.Client{Transport: transport, Timeout: timeout}}, nil
}

func isSafeIssuer(issuer string) bool {
	address, err := url.Parse(issuer)
	if err != nil {
		return false
	}
	local := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
	return address.Scheme == "https" || (address.Scheme == "http" && local)
}

// Attempt is the secrets of one sign-in. The browser keeps them until it comes back, so
// any replica can finish what another began.
type Attempt struct{ State, Nonce, Verifier string }

// Begin returns the provider's page to send the browser to.
func (o *OIDC) Begin(ctx context.Context) (Attempt, string, error) {
	provider, err := o.discover(oidc.ClientContext(ctx, o.client))
	if err != nil {
		return Attempt{}, "", err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	challenge := oauth2.S256ChallengeOption(attempt.Verifier)
	return attempt, provider.oauth.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), challenge), nil
}

// Finish returns who came back from the provider with that query.
func (o *OIDC) Finish(ctx context.Context, attempt Attempt, query url.Values) (auth.Person, error) {
	// The state comes first, so that a link cannot put words of its own on the sign-in page.
	if !sameSecret(attempt.State, query.Get("state")) {
		return auth.Person{}, models.Refuse(models.Unauthenticated,
			"this sign-in is too old, or began in another browser or tab; try again")
	}
	if code := query.Get("error"); code != "" {
		// The browser can choose these words, so masking the client secret in them would confirm a guess at it.
		reason := oneShortLine(errorText(code, query.Get("error_description")))
		return auth.Person{}, models.Refuse(models.Unauthenticated, "the provider refused the sign-in: %s", reason)
	}

	ctx = oidc.ClientContext(ctx, o.client)
	provider, err := o.discover(ctx)
	if err != nil {
		return auth.Person{}, err
	}
	tokens, err := o.exchange(ctx, provider, attempt, query.Get("code"))
	if err != nil {
		return auth.Person{}, err
	}
	idToken, err := o.verify(ctx, provider, attempt, tokens)
	if err != nil {
		return auth.Person{}, err
	}
	return o.identify(ctx, provider, tokens, idToken)
}

func (o *OIDC) discover(ctx context.Context) (*provider, error) {
	if known := o.discovered.Load(); known != nil {
		return known, nil
	}
	found, err := oidc.NewProvider(ctx, o.config.Issuer)
	if err != nil {
		return nil, fmt.Errorf("discover %s: %w", o.config.Issuer, err)
	}
	var metadata struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := found.Claims(&metadata); err != nil {
		return nil, fmt.Errorf("read the scopes of %s: %w", o.config.Issuer, err)
	}
	discovered := &provider{Provider: found, oauth: &oauth2.Config{
		ClientID:     o.config.ClientID,
		ClientSecret: o.config.ClientSecret,
		RedirectURL:  o.config.RedirectURL,
		Endpoint:     found.Endpoint(),
		Scopes:       o.scopes(metadata.Scopes),
	}}
	o.discovered.Store(discovered)
	return discovered, nil
}

// scopes returns those to ask of a provider that lists the supported ones.
func (o *OIDC) scopes(supported []string) []string {
	scopes := []string{oidc.ScopeOpenID}
	if len(o.config.Scopes) > 0 {
		for _, scope := range o.config.Scopes {
			if scope != oidc.ScopeOpenID {
				scopes = append(scopes, scope)
			}
		}
		return scopes
	}
	scopes = append(scopes, "profile", "email")
	// A provider that lists nothing is asked too: its refusal would be seen, while missing groups would not.
	offered := len(supported) == 0 || slices.Contains(supported, groupsScope)
	if offered && o.config.Rules.needGroups() {
		scopes = append(scopes, groupsScope)
	}
	return scopes
}

func (o *OIDC) exchange(ctx context.Context, provider *provider, attempt Attempt, code string) (*oauth2.Token, error) {
	tokens, err := provider.oauth.Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if err == nil {
		return tokens, nil
	}
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return nil, fmt.Errorf("exchange the code: %w", err)
	}
	if refusal.ErrorCode == "" { // the body is then some proxy's page
		return nil, fmt.Errorf("exchange the code: the provider answered %s", refusal.Response.Status)
	}
	reason := o.quote(errorText(refusal.ErrorCode, refusal.ErrorDescription), code, attempt.Verifier)
	return nil, models.Refuse(models.Unavailable, "the provider refused the sign-in: %s", reason)
}

func (o *OIDC) verify(
	ctx context.Context, provider *provider, attempt Attempt, tokens *oauth2.Token,
) (*oidc.IDToken, error) {
	raw, _ := tokens.Extra("id_token").(string) // a missing one fails below
	idToken, err := provider.Verifier(&oidc.Config{ClientID: o.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, fmt.Errorf("verify the ID token: %w", err)
	}
	if !sameSecret(attempt.Nonce, idToken.Nonce) || idToken.Subject == "" {
		return nil, errors.New("the ID token has the wrong nonce, or no subject")
	}
	return idToken, nil
}

func sameSecret(ours, theirs string) bool {
	return ours != "" && subtle.ConstantTimeCompare([]byte(ours), []byte(theirs)) == 1
}

func errorText(code, description string) string {
	if description == "" {
		return code
	}
	return code + ": " + description
}

// quote makes a provider's answer fit to show and to log: one short line, with the client secret and the
// other given secrets masked. Providers repeat what they refuse, also in the form in which it was sent.
func (o *OIDC) quote(text string, secrets ...string) string {
	// The client secret goes first. A browser chooses the code, and masking that could break the secret up.
	text = o.maskClientSecret(text)
	for _, secret := range secrets {
		// A code that holds a right guess at the client secret must be masked just as one with a wrong guess.
		text = maskAll(text, o.maskClientSecret(secret), o.maskClientSecret(url.QueryEscape(secret)))
	}
	return oneShortLine(text)
}

func (o *OIDC) maskClientSecret(text string) string {
	secret := o.config.ClientSecret
	basicAuth := url.QueryEscape(o.config.ClientID) + ":" + url.QueryEscape(secret)
	return maskAll(text, base64.StdEncoding.EncodeToString([]byte(basicAuth)), secret, url.QueryEscape(secret))
}

func maskAll(text string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, models.Mask)
		}
	}
	return text
}

func oneShortLine(text string) string {
	words := strings.Fields(strings.ToValidUTF8(text, "�"))
	return models.Clip(strings.Join(words, " "), maxReasonChars)
}
