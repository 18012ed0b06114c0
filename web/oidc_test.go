package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/web"
)

// withOIDC serves the pages beside a mock provider, whose group "leads" gives reviewer@ads.
func withOIDC(t *testing.T) (root string, provider *mockoidc.MockOIDC) {
	t.Helper()
	provider, err := mockoidc.Run()
	assert.NoError(t, err)
	t.Cleanup(func() { _ = provider.Server.Close() })
	e := echo.New()
	server := httptest.NewUnstartedServer(e)
	t.Cleanup(server.Close)
	root = "http://" + server.Listener.Addr().String()
	rules := make(signin.Rules, 1)
	assert.NoError(t, rules[0].UnmarshalText([]byte("leads=reviewer@ads")))
	client, err := signin.NewOIDC(signin.OIDCConfig{
		Issuer:       provider.Issuer(),
		ClientID:     provider.ClientID,
		ClientSecret: provider.ClientSecret,
		RedirectURL:  root + web.OIDCCallback,
		Scopes:       []string{"profile", "email", "groups"},
		NameClaim:    "preferred_username",
		GroupsClaim:  "groups",
		Rules:        rules,
	})
	assert.NoError(t, err)
	web.Mount(e, site.New(t).Services.UseCases(), web.Options{OIDC: client})
	server.Start()
	return root, provider
}

func atOIDC(name string, groups ...string) *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: "subject of " + name, PreferredUsername: name, Groups: groups}
}

func TestOIDCSignsInAndLeadsToThePageThatWasWanted(t *testing.T) {
	root, provider := withOIDC(t)
	provider.QueueUser(atOIDC("Lead", "leads", "others"))
	page := pages.Visit(t, root).Get("/?from=link").Follow("#oidc").Is(http.StatusOK).
		Shows(".popover", "lead", "reviewer@ads")
	if page.Path != "/?from=link" {
		t.Fatal("arrived at", page.Path)
	}
}

func TestOIDCSaysWhySomeoneIsRefused(t *testing.T) {
	root, provider := withOIDC(t)
	for words, user := range map[string]*mockoidc.MockUser{
		"groups of stranger": atOIDC("stranger", "others"),
		"featreg user link admin 'oidc:" + provider.Issuer() + "#subject+of+admin'": atOIDC("admin", "leads"),
		"gave no preferred_username": atOIDC("", "leads"),
	} {
		provider.QueueUser(user)
		pages.Visit(t, root).Get("/signin/oidc").Is(http.StatusForbidden).Shows("main", words)
	}
}

func TestOIDCRefusesAnAnswerToAnotherAttempt(t *testing.T) {
	root, provider := withOIDC(t)
	for parameter, status := range map[string]int{
		"state":          http.StatusUnauthorized,
		"nonce":          http.StatusServiceUnavailable,
		"code_challenge": http.StatusServiceUnavailable,
	} {
		provider.QueueUser(atOIDC("lead", "leads"))
		visitor := pages.Visit(t, root)
		visitor.Client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
			if query := next.URL.Query(); next.URL.Path == mockoidc.AuthorizationEndpoint {
				query.Set(parameter, "another")
				next.URL.RawQuery = query.Encode()
			}
			return nil
		}
		visitor.Get("/signin/oidc").Is(status)
		visitor.Get("/").Shows("#oidc", "single sign-on")
	}
	pages.Visit(t, root).
		Get(web.OIDCCallback + "?" + url.Values{"code": {"c"}, "state": {""}}.Encode()).Is(http.StatusUnauthorized)
}

func TestOIDCRefusesAnExpiredTokenAndOutlastsAnOutage(t *testing.T) {
	root, provider := withOIDC(t)
	provider.QueueError(&mockoidc.ServerError{Code: http.StatusBadGateway})
	pages.Visit(t, root).Get("/signin/oidc").Is(http.StatusServiceUnavailable).Shows("main", "Single sign-on failed")

	provider.QueueUser(atOIDC("lead", "leads"))
	pages.Visit(t, root).Get("/signin/oidc").Is(http.StatusOK)

	provider.QueueUser(atOIDC("lead", "leads"))
	provider.FastForward(-time.Hour)
	pages.Visit(t, root).Get("/signin/oidc").Is(http.StatusServiceUnavailable)
}
