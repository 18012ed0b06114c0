package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/outbound"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/web"
)

func TestSigningInLeadsBackToThePageThatWasWanted(t *testing.T) {
	s := pages.New(t)
	givePassword(t, s, s.Owner)
	visitor := s.Anonymous()

	refused := visitor.Get("/?x=1").Submit(mainButton, "name", "Owner", "password", "wrong").Is(http.StatusUnauthorized)
	refused.Shows("#refusal", "The name or the password is wrong")
	if refused.Value("name") != "Owner" || refused.Value("password") != "" {
		t.Error("a refused sign-in should keep the name, and not the password")
	}
	home := refused.Submit(mainButton, "password", goodPassword).Is(http.StatusOK)
	if home.Path != "/?x=1" {
		t.Errorf("arrived at %s", home.Path)
	}
	visitor.Client.CheckRedirect = outbound.NoRedirects
	for _, elsewhere := range []string{"//127.0.0.1:1/", `/\127.0.0.1:1/`, "http://127.0.0.1:1/", "/\t/127.0.0.1:1/"} {
		if to := visitor.Post("/language", "next", elsewhere).Header.Get("Location"); to != "/" {
			t.Errorf("next=%q leads to %q", elsewhere, to)
		}
	}
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	s := pages.New(t)
	visitor := s.As(s.Owner)
	home := visitor.Get("/")
	sameCookie := s.Anonymous()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL, http.NoBody)
	assert.NoError(t, err)
	sameCookie.Client.Jar.SetCookies(request.URL, visitor.Client.Jar.Cookies(request.URL))
	sameCookie.Get("/").Shows("h1", "Home")

	home.Submit(`button:contains("Sign out")`).Shows("[role=status]", "You have signed out")
	visitor.Get("/signin").Lacks("main", "You have signed out")
	sameCookie.Get("/").Shows("h1", "Sign in")
}

func TestRepeatedWrongPasswordsAreThrottled(t *testing.T) {
	s := pages.New(t)
	givePassword(t, s, s.Owner)
	page := s.Anonymous().Get("/signin")
	for tries := 0; page.Status != http.StatusTooManyRequests; tries++ {
		if tries > 30 {
			t.Fatal("never throttled")
		}
		page = page.Submit(mainButton, "name", "owner", "password", "wrong")
	}
	page.Submit(mainButton, "password", goodPassword).Is(http.StatusTooManyRequests).
		Shows("#refusal", "Too many wrong passwords")
}

func TestTheSetupLinkMakesOneAdmin(t *testing.T) {
	all, err := services.Open(t.Context(), services.Config{DatabaseURL: testkit.SQLite(t).URL})
	assert.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, all.Close()) })
	assert.NoError(t, all.Load(t.Context()))
	secret, err := all.Accounts.SetupSecret(t.Context())
	assert.NoError(t, err)
	visitor := pages.Serve(t, &site.Site{Services: all}, web.Options{}).Anonymous()

	visitor.Get("/setup?token=wrong").Is(http.StatusForbidden)
	form := visitor.Get("/setup?token=" + secret)
	form.Submit(mainButton, "name", "root", "password", "short").Is(http.StatusUnprocessableEntity).
		Shows("#f-password-notes", "a password needs")
	form.Submit(mainButton, "name", "root", "password", goodPassword).Is(http.StatusOK).Shows(".sidebar", "Admin")
	form.Submit(mainButton, "name", "second", "password", goodPassword).Is(http.StatusForbidden)
}

func TestPersonasExistOnlyWhenGiven(t *testing.T) {
	plain := pages.New(t)
	plain.Anonymous().Post("/demo/persona", "persona", "admin").Is(http.StatusNotFound)

	visitor := pages.Serve(t, plain.Site, web.Options{Personas: []string{"owner", "reviewer"}}).Anonymous()
	visitor.Post("/demo/persona", "persona", "admin").Is(http.StatusNotFound)
	home := visitor.Get("/signin").Submit("button[value=owner]").Shows("h1", "Home").Shows(".menu summary", "owner")
	home.Submit("button[value=reviewer]").Shows(".menu summary", "reviewer")
}

func TestAFormNeedsItsTokenOrToComeFromTheSameOrigin(t *testing.T) {
	s := pages.New(t)
	visitor := s.As(s.Owner)
	home := visitor.Get("/")
	home.Submit(`button:contains("Sign out")`, "csrf", "stale").Is(http.StatusForbidden).
		Shows("#refusal", "reload the page")
	visitor.Header.Set("Sec-Fetch-Site", "cross-site")
	home.Submit(`button:contains("Sign out")`).Is(http.StatusForbidden)
	visitor.Get("/").Shows("h1", "Home")
}

func TestTheLanguageFollowsTheBrowserUntilOneIsChosen(t *testing.T) {
	visitor := pages.New(t).Anonymous()
	visitor.Header.Set("Accept-Language", "zh-CN")
	visitor.Get("/nowhere").Is(http.StatusNotFound).Shows("#refusal", "此地址没有页面")
	visitor.Get("/signin").Shows("h1", "登录").Submit("button[name=language]").Shows("h1", "Sign in")
}

func TestUnreadableAndOversizedFormsAreRefused(t *testing.T) {
	visitor := pages.New(t).Anonymous()
	visitor.Get("/signin?next=%zz").Is(http.StatusUnprocessableEntity)
	visitor.Post("/signin", "name", strings.Repeat("a", 1<<20)).Is(http.StatusRequestEntityTooLarge).
		Shows("#refusal", "1 MiB")
}

func TestSigningInWorksInChromiumUnderABasePath(t *testing.T) {
	s := pages.Serve(t, site.New(t), web.Options{BasePath: "/tools/featreg"})
	givePassword(t, s, s.Owner)
	tab := pages.Browse(t, s.URL)
	tab.SignIn("owner", goodPassword)
	tab.Await("h1", "Home")
	if tab.On(".app", "getComputedStyle(e).display") != "grid" {
		t.Error("the stylesheet did not load")
	}
	s.Become(tab, s.Admin)
	tab.Open("/")
	tab.Await(".menu summary", "admin")
}

func TestBackAfterSigningOutAsksToSignIn(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	tab := s.Browse(s.Owner)
	tab.Open("/features")
	tab.Await("main", "clicks_7d")
	tab.Click(".menu summary")
	tab.Follow(`form[action$="/signout"] button`)
	tab.Await("[role=status]", "You have signed out")

	tab.On("body", "e.id = 'signed-out', setTimeout(() => history.back())")
	if heading := tab.Text("body:not(#signed-out) h1"); heading != "Sign in" {
		t.Errorf("Back shows %q", heading)
	}
}
