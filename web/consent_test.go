package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
	"github.com/featreg/featreg/web"
)

func TestAReviewerSeesWhyTheirTeamIsAskedAmongHundreds(t *testing.T) {
	s := pages.Serve(t, site.New(t), web.Options{})
	s.Published(site.SharedSource(500, 500)...)
	change := s.Proposed(site.MoveSharedSource("new"))
	rita := s.As(s.Person("rita", "reviewer@team-499"))

	rita.Get(paths.With(paths.Changes, "status", "to_review")).Shows("#changes", "Your team reads through it: team-499")
	page := rita.Get(paths.Change(change.ID)).Shows("#consent li:first-child",
		"team-499", "One of its features reads through data source 1", "Can approve: rita")
	assert.Len(t, page.Texts("#consent li"), 5)
	assert.Len(t, page.Texts("#approvals li"), 1)

	page = page.Submit("#approve").Shows("#consent li:first-child", "Approved by rita")
	page = page.Follow("#consent p a").Shows("#consent-counts", "Asked: 500", "Approved: 1")
	assert.Len(t, page.Texts("#consumers .rows li"), models.DefaultPageSize)
}

func TestATeamChoosesToBeOnlyTold(t *testing.T) {
	s := pages.Serve(t, site.New(t), web.Options{})
	s.Published(site.SharedSource(1, 1)...)
	change := s.Proposed(site.MoveSharedSource("new"))

	lead := s.As(s.Person("lead", "admin@team-0"))
	lead.Get(paths.Team("team-0")).Submit("#save", admin.OnlyToldField, "true").Is(http.StatusOK)
	lead.Get(paths.Team("team-0")).Submit("#save").Is(http.StatusOK) // the form keeps the choice
	page := lead.Get(paths.Change(change.ID)).Shows("#consent", "only told, because its policy says so")
	assert.True(t, !page.Has("#approve"), "a team that is only told is offered a verdict")
}

// BenchmarkConsent moves a source under 100,000 features of 500 teams, each of which has a reviewer.
func BenchmarkConsent(b *testing.B) {
	const teams = 500
	s := pages.Serve(b, site.On(b, testkit.MySQL(b), services.Config{}), web.Options{})
	s.Published(site.SharedSource(100_000, teams)...)
	change := s.Proposed(site.MoveSharedSource("new"))
	seen := models.Review{Version: change.Version}
	for i := range teams - 1 {
		reviewer := s.Person(fmt.Sprint("reviewer-", i), models.Grant(fmt.Sprint("reviewer@team-", i)))
		assert.Must(s.Approve(b.Context(), reviewer, change.ID, seen))(b)
	}
	last := s.Person("last", models.Grant(fmt.Sprint("reviewer@team-", teams-1)))
	browser := s.As(last)

	view := func(name, path string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				browser.Get(path).Is(http.StatusOK)
			}
		})
	}
	view("the change's page", paths.Change(change.ID))
	view("a page of teams", paths.ChangeTab(change.ID, paths.ConsumersTab))
	view("awaiting review", paths.With(paths.Changes, "status", "to_review"))
	b.Run("approve", func(b *testing.B) {
		for b.Loop() {
			assert.Must(s.Approve(b.Context(), last, change.ID, seen))(b)
		}
	})
	b.Run("propose", func(b *testing.B) {
		moves := 0
		for b.Loop() {
			moves++
			s.Proposed(site.MoveSharedSource(fmt.Sprint("cluster-", moves)))
		}
	})
}
