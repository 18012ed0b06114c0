package web_test

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/featreg/featreg/internal/demo"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

// withDemoRouter serves the demo's story, with its router for live reads and its month of usage.
func withDemoRouter(t *testing.T) *pages.Server {
	router := assert.Must(demo.NewRouter(filepath.Join(t.TempDir(), "clients")))(t)
	t.Cleanup(router.Close)
	db := testkit.SQLite(t)
	clock := demo.NewClock()
	past := assert.Must(services.Open(t.Context(), services.Config{DatabaseURL: db.URL, Now: clock.Now}))(t)
	defer past.Close()
	assert.NoError(t, past.Load(t.Context()))
	story := demo.Story{Clock: clock, Accounts: past.Accounts, Registry: past.Registry, Browse: past.Browse}
	assert.NoError(t, story.Play(t.Context()))
	assert.NoError(t, past.Health.SaveUsage(t.Context()))
	return pages.Serve(t, site.On(t, db, services.Config{Trier: router.Try}), web.Options{})
}

func TestALiveReadFromTheGuidedPageToApprovalInChromium(t *testing.T) {
	s := withDemoRouter(t)
	s.As(s.Admin).Get("/admin/teams/feed").Submit("#save", "policy.require_live_read", "true").Is(http.StatusOK)
	tab := s.Browse(s.Owner)
	tab.Open("/register")
	tab.Choose("feature.source_id", "1")
	tab.Fill("feature.feature_config.field", "clk90")
	tab.Fill("registration.key_prefix", "U_")
	tab.Fill("registration.map_func", "double")
	tab.Choose("feature.team", "feed")
	tab.Fill("live.uid", "42")
	tab.Click("#live-read")
	tab.Await("#live-result .after", `There is a value under "u_42"`)
	tab.Fill("registration.key_prefix", "u_")
	tab.Click("#live-read")
	tab.Await("#live-result .after", "203")
	tab.Follow(forReview)
	tab.Await("#evidence", "Version 1: values found for 2 of 2")

	const edit = `{"feature_config": {"field": "clk90"}, "description": "again"}`
	change := s.Proposed(site.Put(models.Feature, 100001, edit))
	s.Become(tab, s.Reviewer)
	tab.Open("/changes/" + models.Integer(change.ID).Text())
	tab.Await("#evidence", "Team policy needs 1 more")
	tab.Follow("#evidence a")
	tab.Fill("live.uid", "42")
	tab.Click("#live-read")
	tab.Await("#evidence", "values found for 1 of 1")
	s.Approved(change)
	tab.Await("#head", "Approved") // the page follows that write, and keeps what was read
	tab.Await("#live-result .before", "17")
	tab.Await("#live-result .after", "203")
}

func TestAnItemIsReadLiveWithoutScriptsAndOnlyByItsTeam(t *testing.T) {
	s := withDemoRouter(t)
	owner := s.As(s.Owner)
	owner.Get("/registrations/500022").Submit("#live-read", "live.uid", " 42 ").Shows("#live-result", "psg_42", " ms").
		Shows("#live-result dd:last-child", `"trips":12}`)
	owner.Get("/registrations/500011").Submit("#live-read", "live.nid", "42，<b>x").
		Shows("#live-result", "0.027", "i_<b>x", "no such id")
	owner.Get("/features/100031").Submit("#live-read", "live.did", "42").Shows("#live-result", `the prefix ""`)
	owner.Get("/features/100031").Submit("#live-read").Shows("#live-result", "Give a sample key")
	owner.Get("/features/100001/live?live=true&live.uid=42").Lacks("main", "u_42")
	for _, actor := range []state.Actor{s.Viewer, s.Person("outsider", "owner@ads")} {
		if s.As(actor).Get("/features/100001").Has("#live-read") {
			t.Errorf("%s is offered a live read", actor.Name)
		}
		s.As(actor).Post("/features/100001/live", "live", "true", "live.uid", "42").
			Shows("main", "lacks the role owner").Lacks("main", "u_42")
	}
}

func TestUsageIsSummedUpFilteredAndWarnedOf(t *testing.T) {
	s := withDemoRouter(t)
	owner := s.As(s.Owner)
	owner.Get("/registrations/500001").Shows("#usage", "Reads", "Misses", "0.90 ms")
	owner.Get("/features/100005").Shows("#usage", "Unread for 30 days")
	owner.Get("/features?only=unread").Shows("main", "user_active_days_30d", "1 result")
	owner.Get("/features/bulk?only=unread&all=true&do=delete").Lacks("main", "user_clicks_7d", "still reading")
	owner.Get("/datasources/1/delete").Shows("#still-read", "feature 100001: it is still being read")
	owner.Get("/registrations/500020/delete").Submit(forReview).Shows("#alerts", "routers are still reading")
}

func TestWithoutARouterUsageIsUnknownAndLiveReadsAreOff(t *testing.T) {
	s := withClicks(t)
	s.As(s.Owner).Get("/features/100231").Shows("#usage", "Unknown").Shows("#live", "--router-url")
	s.As(s.Owner).Get("/features?only=unread").Is(http.StatusConflict).
		Shows("#refusal", "reported on 0 of the last 30 days")
	s.As(s.Admin).Get("/admin/teams/default").
		Submit("#save", "policy.require_live_read", "true").Is(http.StatusConflict)
}

func TestAnAuthorIsToldWhyTheirChangeHasNoEvidence(t *testing.T) {
	down := func(context.Context, models.Trial) (models.TrialAnswer, error) {
		return models.TrialAnswer{}, errors.New("connection refused")
	}
	s := pages.Serve(t, site.On(t, testkit.SQLite(t), services.Config{Trier: down}), web.Options{})
	s.Published(site.Clicks()...)

	change := s.As(s.Owner).Get("/register?copy=100231").
		Submit(forReview, "feature.name", "clicks_14d", "feature.feature_config.field", "clk14", "live.uid", "42")
	assert.Equal(t, change.Is(http.StatusOK).Path, "/changes/2")
	change.Shows("body", "The change is waiting for review. The router could not be asked: connection refused")
}
