package signin_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

const entraGroup = "0e129f6b-6b0a-4944-982d-f776000632af"

// deployment runs the binary, so that the flags' defaults are tested too. Tests read its users through replica.
type deployment struct {
	*testkit.Process
	t       *testing.T
	replica *site.Site
}

func serve(t *testing.T, address, issuer string, flags ...string) *deployment {
	replica := site.New(t)
	args := []string{
		"serve", "--listen", address, "--public-url", "http://" + address, "--db", replica.DB.URL,
		"--oidc-issuer", issuer, "--oidc-client-id", clientID,
	}
	return &deployment{Process: testkit.Start(t, append(args, flags...)...), t: t, replica: replica}
}

func serveWithStandIn(t *testing.T, flags ...string) (*deployment, *standIn) {
	provider := newStandIn(t)
	flags = append(flags, "--oidc-client-secret", clientSecret)
	return serve(t, "127.0.0.1:"+testkit.FreePort(t), provider.issuer, flags...), provider
}

func (d *deployment) signIn() *pages.Page {
	d.t.Helper()
	return pages.Visit(d.t, d.URL).Get("/signin/oidc")
}

func (d *deployment) assertGroupRoles(name string, want ...models.Grant) {
	d.t.Helper()
	assert.NoError(d.t, d.replica.Sync(d.t.Context()))
	user := assert.Must(d.replica.User(d.t.Context(), d.replica.Admin, name))(d.t)
	assert.Equal(d.t, user.GroupRoles, want)
}

func person(name string) object { return object{"sub": name, "preferred_username": name} }

func member(name string, groups ...string) object {
	claims := person(name)
	claims["groups"] = groups
	return claims
}

// inOverage is someone in more groups than Entra puts into a token.
func inOverage(name string) object {
	claims := person(name)
	claims["_claim_names"] = object{"groups": "src1"}
	claims["_claim_sources"] = object{"src1": object{"endpoint": "not to be called"}}
	return claims
}

func TestSignInAtGlewlwyd(t *testing.T) {
	t.Parallel()
	address := "127.0.0.1:" + testkit.FreePort(t)
	provider := testkit.Glewlwyd(t, "http://"+address+web.OIDCCallback)
	d := serve(t, address, provider.Issuer,
		"--oidc-client-secret", testkit.GlewlwydClientSecret, "--oidc-role", "leads=reviewer@ads")

	lead := pages.Visit(t, d.URL)
	provider.SignIn(lead.Client, "lead", "leads")
	lead.Get("/signin/oidc").Is(http.StatusOK).Shows(".popover", "lead", "reviewer@ads")

	stranger := pages.Visit(t, d.URL)
	provider.SignIn(stranger.Client, "stranger", "others")
	stranger.Get("/signin/oidc").Is(http.StatusForbidden).Shows("main", "None of the groups of stranger")
}

func TestTheDefaultScopesSuitAProviderWithoutAGroupsScope(t *testing.T) {
	t.Parallel()
	d, provider := serveWithStandIn(t, "--oidc-role", "leads=reviewer@ads")
	provider.willSay(answers{claims: member("lead", "leads")})
	d.signIn().Is(http.StatusOK).Shows(".popover", "reviewer@ads")
}

func TestTheProvidersReasonIsShownAndLoggedAsText(t *testing.T) {
	t.Parallel()
	d, _ := serveWithStandIn(t, "--oidc-scopes", "profile,teams")
	d.signIn().Is(http.StatusUnauthorized).Shows("main", "invalid_scope", "Invalid scopes: <b>teams</b>")
	d.Await("invalid_scope: Invalid scopes: <b>teams</b>")
}

func TestARefusedExchangeIsExplainedWithoutItsSecrets(t *testing.T) {
	t.Parallel()
	d, provider := serveWithStandIn(t, "--oidc-scopes", "profile")
	provider.willSay(answers{tokenError: "AADSTS7000215: " + clientSecret + " is wrong for example-code"})
	page := d.signIn().Is(http.StatusServiceUnavailable).Shows("main", "invalid_client", "AADSTS7000215")
	d.Await("AADSTS7000215.* is wrong for")
	assert.NotContains(t, page.Text("main")+d.Output(), clientSecret, "example-code")
}

func TestAUserInfoFailureDoesNotBlockASignInThatNeedsNoGroups(t *testing.T) {
	t.Parallel()
	d, provider := serveWithStandIn(t, "--oidc-scopes", "profile", "--oidc-role", "*=viewer")
	provider.willSay(answers{claims: person("lead")})
	d.signIn().Is(http.StatusOK).Shows(".popover", "lead", "viewer")

	provider.willSay(answers{claims: object{"sub": "nameless"}})
	d.signIn().Is(http.StatusServiceUnavailable)
	d.Await("UserInfo.*401")
	assert.NotContains(t, d.Output(), accessToken)
}

func TestAUserInfoFailureBlocksOnlyThoseWhoWouldLoseARole(t *testing.T) {
	t.Parallel()
	d, provider := serveWithStandIn(t, "--oidc-scopes", "profile", "--oidc-role", "*=viewer;leads=reviewer@ads")
	provider.willSay(answers{claims: person("lead"), userInfo: member("lead", "leads")})
	d.signIn().Is(http.StatusOK)

	provider.willSay(answers{claims: person("newcomer")})
	d.signIn().Is(http.StatusOK).Shows(".popover", "newcomer", "viewer")
	d.Await("groups are unknown.*newcomer")

	provider.willSay(answers{claims: person("lead")})
	d.signIn().Is(http.StatusForbidden).Shows("main", "UserInfo")
	d.assertGroupRoles("lead", "reviewer@ads", "viewer")

	provider.willSay(answers{claims: person("lead"), userInfo: member("other", "leads")})
	d.signIn().Is(http.StatusServiceUnavailable)

	provider.willSay(answers{claims: person("lead"), userInfo: person("lead")}) // in no group any more
	d.signIn().Is(http.StatusOK)
	d.assertGroupRoles("lead", "viewer")
}

func TestGroupsThatAreNotListedRemoveNoRole(t *testing.T) {
	t.Parallel()
	d, provider := serveWithStandIn(t, "--oidc-scopes", "profile", "--oidc-role", "*=viewer;leads=reviewer@ads")
	provider.willSay(answers{claims: member("lead", "leads")})
	d.signIn().Is(http.StatusOK)

	flagged, malformed := person("lead"), person("lead")
	flagged["hasgroups"] = true
	malformed["groups"] = []object{{"name": "leads"}}
	for _, try := range []struct {
		claims object
		reason string
	}{
		{claims: inOverage("lead"), reason: "too many groups"},
		{claims: flagged, reason: "too many groups"},
		{claims: malformed, reason: "not a list of names"},
	} {
		// Microsoft Graph gives ids, which say nothing about a rule that has a group's name.
		provider.willSay(answers{claims: try.claims, userInfo: person("lead"), memberObjects: []string{entraGroup}})
		d.signIn().Is(http.StatusForbidden).Shows("main", try.reason)
		d.assertGroupRoles("lead", "reviewer@ads", "viewer")
	}
}

func TestGroupsInOverageAreReadFromMicrosoftGraph(t *testing.T) {
	t.Parallel()
	d, provider := serveWithStandIn(t, "--oidc-scopes", "profile", "--oidc-role", entraGroup+"=reviewer@ads")
	provider.willSay(answers{claims: inOverage("lead"), userInfo: person("lead"), memberObjects: []string{entraGroup}})
	d.signIn().Is(http.StatusOK).Shows(".popover", "reviewer@ads")

	provider.willSay(answers{claims: inOverage("lead"), userInfo: person("lead")})
	d.signIn().Is(http.StatusForbidden).Shows("main", "too many groups")
	d.Await("Microsoft Graph.*InvalidAuthenticationToken")
	d.assertGroupRoles("lead", "reviewer@ads")

	provider.willSay(answers{claims: inOverage("lead"), userInfo: person("lead"), memberObjects: []string{}})
	d.signIn().Is(http.StatusForbidden).Shows("main", "None of the groups")
	d.assertGroupRoles("lead")
}
