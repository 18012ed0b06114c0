package signin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// claims are what a provider says about someone.
type claims map[string]json.RawMessage

// text returns "" for a claim that is missing, or is not a string.
func (c claims) text(name string) string {
	var text string
	if err := json.Unmarshal(c[name], &text); err != nil {
		return ""
	}
	return text
}

// list takes one string as a list of one, which is how some providers send it.
func (c claims) list(name string) ([]string, error) {
	var single string
	if err := json.Unmarshal(c[name], &single); err == nil {
		return []string{single}, nil
	}
	var list []string
	if err := json.Unmarshal(c[name], &list); err != nil {
		return nil, err
	}
	return list, nil
}

// email returns "" if the provider marks the address as unverified. Some do that with a string.
func (c claims) email() string {
	if string(c["email_verified"]) == "false" || c.text("email_verified") == "false" {
		return ""
	}
	return c.text("email")
}

// fillFrom adds the claims that c lacks.
func (c claims) fillFrom(others claims) {
	for name, value := range others {
		if c[name] == nil {
			c[name] = value
		}
	}
}

// identify describes the person whom a verified ID token is about.
func (o *OIDC) identify(
	ctx context.Context, provider *provider, tokens *oauth2.Token, idToken *oidc.IDToken,
) (auth.Person, error) {
	var all claims
	if err := idToken.Claims(&all); err != nil {
		return auth.Person{}, fmt.Errorf("read the ID token's claims: %w", err)
	}
	// A provider may keep everything but the subject for UserInfo. Others, such as AD FS, put everything
	// into the ID token and refuse that call, so its failure matters only if a needed claim is missing.
	var userInfoErr error
	complete := all[o.config.NameClaim] != nil && all[o.config.GroupsClaim] != nil
	if !complete && provider.UserInfoEndpoint() != "" {
		var more claims
		more, userInfoErr = o.userInfo(ctx, provider, tokens)
		if userInfoErr == nil && more.text("sub") != idToken.Subject {
			return auth.Person{}, errors.New("the UserInfo endpoint describes someone else")
		}
		all.fillFrom(more)
	}

	name := all.text(o.config.NameClaim)
	if o.config.NameClaim == "email" {
		name = all.email()
	}
	if name == "" && userInfoErr != nil {
		return auth.Person{}, fmt.Errorf("the ID token has no usable %s (see --oidc-name-claim): %w",
			o.config.NameClaim, userInfoErr)
	}
	if name == "" {
		return auth.Person{}, models.Refuse(models.Forbidden,
			"the provider gave no %s, or has not verified it; the operator can choose another with --oidc-name-claim",
			o.config.NameClaim)
	}

	groups, groupsErr := o.groups(ctx, provider, tokens, all, userInfoErr)
	return auth.Person{
		// A subject is unique only within its issuer. Escaped, it is safe to paste into a command.
		Account:       auth.OIDC.Account(o.config.Issuer + "#" + url.QueryEscape(idToken.Subject)),
		Name:          name,
		DisplayName:   all.text("name"),
		Email:         all.email(),
		Roles:         o.config.Rules.Roles(groups),
		GroupsUnknown: groupsErr,
	}, nil
}

func (o *OIDC) userInfo(ctx context.Context, provider *provider, tokens *oauth2.Token) (claims, error) {
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return nil, fmt.Errorf("ask UserInfo: %s", o.quote(err.Error(), tokens.AccessToken))
	}
	var all claims
	if err := info.Claims(&all); err != nil {
		return nil, fmt.Errorf("read UserInfo's claims: %w", err)
	}
	return all, nil
}

// groups returns someone's groups, as far as the rules need them. If they cannot be known, which is not
// the same as having none, its error wraps the refusal to show to that person.
func (o *OIDC) groups(
	ctx context.Context, provider *provider, tokens *oauth2.Token, all claims, userInfoErr error,
) ([]string, error) {
	claim := o.config.GroupsClaim
	switch {
	case !o.config.Rules.needGroups():
		return nil, nil

	case all[claim] != nil:
		groups, err := all.list(claim)
		if err != nil {
			return nil, models.Refuse(models.Forbidden,
				"the provider's claim %s is not a list of names; the operator can change --oidc-groups-claim",
				claim)
		}
		return groups, nil

	case all.inOverage(claim):
		groups, err := o.groupsFromGraph(ctx, provider, tokens)
		if err != nil {
			refusal := models.Refuse(models.Forbidden,
				"you are in too many groups for the provider to list them; ask the operator, whose log says what to do")
			return nil, fmt.Errorf("%w (%w)", refusal, err)
		}
		return groups, nil

	case userInfoErr != nil:
		refusal := models.Refuse(models.Forbidden,
			"your groups are unknown, because the provider's UserInfo failed; try again, or ask the operator")
		return nil, fmt.Errorf("%w (%w)", refusal, userInfoErr)

	default:
		return nil, nil // providers leave the claim out for someone who is in no group
	}
}
