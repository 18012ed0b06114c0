package web_test

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
	"github.com/featreg/featreg/views/ui"
)

// holderOf names the user as whom a token acts, or nobody if it does not work.
func holderOf(t *testing.T, s *pages.Server, secret string) string {
	actor, _ := s.ByToken(t.Context(), secret, "")
	return actor.Name
}

func TestAnAdminSetsUpATeamAndItsPeople(t *testing.T) {
	s := withClicks(t)
	tab := s.Browse(s.Admin)
	pick := func(selector, value string) { tab.On(selector+" option[value="+value+"]", "e.selected = true") }

	tab.Open(paths.Teams)
	tab.Fill("name", "广告")
	tab.Fill(admin.RiskyApprovalsField, "２")
	tab.Follow("#add")
	tab.Follow(`#teams a[href*="%E5"]`)
	if got := tab.Value(admin.RiskyApprovalsField); got != "2" {
		t.Errorf("the team needs %s approvals for deletes", got)
	}

	tab.Follow(`.tabs a[href="` + paths.People + `"]`)
	tab.Fill("name", "Analyst@Example.org")
	pick("#role-1", "reviewer")
	pick("#team-1", "广告")
	tab.Fill("password", goodPassword)
	tab.Follow("#add")
	tab.Await("#user", "reviewer@广告")
	analystPage := tab.Path()

	tab.Open(paths.Services)
	tab.Fill("name", "ranking")
	pick("#role-1", "router")
	tab.Follow("#add")
	tab.Follow("#add-token")
	routerToken := tab.Text("#secret")
	if holderOf(t, s, routerToken) != "ranking" {
		t.Fatalf("%q is not the service account's token", routerToken)
	}
	tab.Open(paths.Tokens)
	tab.Follow("#tokens button.danger")
	if holderOf(t, s, routerToken) != "" {
		t.Error("a revoked token works")
	}

	tab.Open(paths.MapFuncs)
	tab.Follow("#map-funcs a.button")
	tab.Click("[name=retired]")
	tab.Follow("#save")
	tab.Await("#map-funcs", "double Retired")

	tab.SignIn("analyst@example.org", goodPassword)
	tab.Open(paths.Account)
	tab.Fill("current_password", goodPassword)
	tab.Fill("password", "another long password")
	tab.Fill("repeated", "another long password")
	tab.Follow("#change-password")
	tab.Await("[role=status]", "Your password is changed")
	tab.Follow("#add-token")
	tab.Click("[data-copy]")
	ownToken := tab.On("#secret", "getSelection().toString().trim()")
	if holderOf(t, s, ownToken) != "analyst@example.org" {
		t.Fatalf("%q is not the person's token", ownToken)
	}

	s.As(s.Admin).Get(analystPage).Submit("#disable").Shows("#user", "Disabled")
	tab.Open(paths.Account)
	if !strings.HasPrefix(tab.Path(), paths.SignIn) || holderOf(t, s, ownToken) != "" {
		t.Error("a disabled person still has a session or a token")
	}

	s.Become(tab, s.Admin)
	tab.Open(paths.Audit)
	tab.Fill("actor", "Analyst@Example.org")
	tab.Fill("action", "token")
	tab.Follow("#filter")
	actions := tab.On("#audit", `[...e.querySelectorAll("tbody .action code")].map(action => action.innerText)`)
	assert.Equal(t, actions, "token.added")
}

func TestTheLastAdminCannotStepDown(t *testing.T) {
	s := pages.New(t)
	own := s.As(s.Admin).Get(paths.User("admin", false))
	own.Submit("#disable").Is(http.StatusConflict).Shows("#refusal", "last admin")
	refused := own.Submit("#save", "role", "viewer", "email", "typed@example.org").Is(http.StatusConflict)
	if refused.Value("email") != "typed@example.org" || refused.Value("role") != "viewer" {
		t.Error("the form lost what was typed")
	}
	s.Person("deputy", "admin")
	refused.Submit("#save").Is(http.StatusOK).Shows("h1", "Home")
}

func TestATeamsAdminSetsOnlyItsOwnPolicy(t *testing.T) {
	s := pages.New(t)
	lead := s.As(s.Person("lead", "admin@ads"))
	teams := lead.Get(paths.Admin).Is(http.StatusOK)
	assert.Equal(t, teams.Text("main .tabs a"), "Teams Freeze windows")
	assert.Equal(t, teams.Text("#teams a"), "ads")
	assert.Equal(t, teams.Has("#add"), false)
	ads := teams.Follow("#teams a")
	ads.Submit("#save", admin.ApprovalsField, "3").Is(http.StatusUnprocessableEntity).Shows("#refusal", "from 3 to 10")
	ads.Submit("#save", admin.ApprovalsField, "two").Is(http.StatusUnprocessableEntity).
		Shows("#refusal", "whole number")
	ads.Submit("#save", admin.ApprovalsField, "2", admin.RiskyApprovalsField, "3").Is(http.StatusOK)
	lead.Post(paths.Team(models.DefaultTeam), admin.ApprovalsField, "2", admin.RiskyApprovalsField, "2").
		Is(http.StatusForbidden)

	admin := s.As(s.Admin)
	admin.Get(paths.Teams).Submit("#add", "name", "ADS").Shows("#refusal", "already").
		Shows("#teams tbody tr:first-child", "2", "3")
	admin.Get(paths.Team("ads")).Submit("#delete").Is(http.StatusConflict).Shows("#refusal", "still in use")
	admin.Get(paths.Teams).Submit("#add", "name", "spare").Follow(`a:contains("spare")`).Submit("#delete").
		Lacks("#teams", "spare")
}

func TestATokensSecretIsShownOnceAndNeverCached(t *testing.T) {
	s := pages.New(t)
	viewer := s.As(s.Viewer)
	created := viewer.Get(paths.Account).Submit("#add-token", "label", "laptop", "days", "7")
	secret := created.Text("#secret")
	if holderOf(t, s, secret) != "viewer" || created.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("got %q with the headers %v", secret, created.Header)
	}
	tokens, err := s.Tokens(t.Context(), s.Viewer, "viewer")
	assert.NoError(t, err)
	if lifetime := tokens[0].ExpiresAt.Sub(tokens[0].CreatedAt).Round(time.Hour); lifetime != 7*24*time.Hour {
		t.Errorf("the token lives for %s", lifetime)
	}
	s.As(s.Owner).Post(paths.Account+"/tokens/revoke", "token", ui.ID(tokens[0].ID)).Is(http.StatusNotFound)
	viewer.Get(paths.Account).Lacks("html", secret).Submit("#tokens button.danger").Shows("#tokens", "No tokens")
}

func TestAPasswordIsOnlyChangedWithTheCurrentOne(t *testing.T) {
	s := pages.New(t)
	s.As(s.Admin).Get(paths.User("owner", false)).Submit("#set-password", "password", goodPassword).Is(http.StatusOK)
	elsewhere := s.As(s.Owner)
	account := s.As(s.Owner).Get(paths.Account)
	change := func(current, repeated string) *pages.Page {
		return account.Submit("#change-password",
			"current_password", current, "password", "the next password", "repeated", repeated)
	}
	change("wrong", "the next password").Shows("#refusal", "current password is wrong")
	change(goodPassword, "a typo").Shows("#refusal", "differ")
	elsewhere.Get(paths.Account).Shows("h1", "Account")
	change(goodPassword, "the next password").Shows("h1", "Account")
	elsewhere.Get(paths.Account).Shows("h1", "Sign in")
}

func TestTheAuditLogIsExportedAsItIsFiltered(t *testing.T) {
	s := withClicks(t)
	log := s.As(s.Admin).Get(paths.Audit)
	day := func(offset int) string { return time.Now().AddDate(0, 0, offset).Format(time.DateOnly) }

	export := log.Submit("#export", "action", "change", "from", day(-1), "to", day(0)).Is(http.StatusOK)
	rows, err := csv.NewReader(strings.NewReader(export.Body)).ReadAll()
	assert.NoError(t, err)
	assert.Len(t, rows, 4)
	assert.Contains(t, export.Body, "change.approved")
	assert.Contains(t, export.Header.Get("Content-Disposition"), "audit.csv")
	log.Submit("#filter", "to", day(-2)).Shows("#audit", "Nothing matches")
	log.Submit("#filter", "from", "yesterday").Is(http.StatusUnprocessableEntity).Shows("#refusal", "not a date")
	refused := s.As(s.Reviewer).Get(paths.AuditExport).Is(http.StatusForbidden)
	if refused.Header.Get("Content-Disposition") != "" {
		t.Error("a refusal is offered as a download")
	}
}
