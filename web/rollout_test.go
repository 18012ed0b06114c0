package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

func TestACanaryIsWatchedAndPromotedInTheBrowser(t *testing.T) {
	s := withClicks(t)
	feed := rest.Serve(t, s.Site, api.Options{})
	goAhead := make(chan struct{})
	awaitGoAhead := func(update client.Update) error {
		if update.Previous != nil {
			select {
			case <-goAhead:
			case <-t.Context().Done():
			}
		}
		return nil
	}
	canary := client.FollowOptions{Name: "east-1", Labels: models.Labels{"tier": "canary"}, Apply: fleet.RefuseBad}
	fleet.Follow(t, feed.Client(s.Router), canary)
	fleet.Follow(t, feed.Client(s.Router), client.FollowOptions{Name: "east-2", Apply: awaitGoAhead})
	tab := s.Browse(s.Owner)
	tab.Open(paths.Fleet)
	tab.Await(`#routers [data-router="east-1"]`, "Current")
	tab.Await(`#routers [data-router="east-2"]`, "Current")
	startCanary := func(field string) {
		tab.Open(paths.Change(s.Approved(s.Proposed(fleet.SetField(field))).ID))
		tab.Click("#canary summary")
		tab.Fill("labels", "tier=canary")
		tab.Follow("#start-canary")
	}

	startCanary("bad")
	tab.Await("#halted", "The router east-1 refused it: the field is bad")
	tab.Await("#status", "In review")

	startCanary("clk14")
	tab.Await("#rollout-state", "Canary on 1 of 1")
	tab.Follow("#promote")
	tab.Await("#uptake", "Applied by 1 of 2")
	tab.Follow("#release")
	tab.Await("#uptake", "east-2")
	close(goAhead)
	tab.Await("#uptake", "Applied by 2 of 2")
}

func TestPlannedTimesAreInTheBrowsersTimeZone(t *testing.T) {
	s := withClicks(t)
	id := s.Approved(s.Proposed(fleet.SetField("clk14"))).ID
	tab := s.Browse(s.Owner)
	travel(t, tab, "Asia/Shanghai")
	tab.Open(paths.Change(id))
	tab.Click("#schedule summary")
	day := time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	tab.On("[name=at]", `e.value = "`+day+`T09:30"`)
	tab.Follow("#set-schedule")

	rollout, err := s.Rollout(t.Context(), s.Viewer, id)
	assert.NoError(t, err)
	if got := rollout.Rollout.DueAt.Format(time.RFC3339); got != day+"T01:30:00Z" {
		t.Errorf("09:30 in Shanghai was taken for %s", got)
	}
	tab.Await("#due", "09:30")
	tab.Follow("#unschedule")
	tab.Await("#timeline", "cancelled the schedule")
}

func TestStagesAreAdvisedAndLeadToTheRestOfTheChange(t *testing.T) {
	s := pages.New(t)
	change := s.Approved(s.Proposed(site.Clicks()...))
	s.As(s.Owner).Get(paths.Change(change.ID)).
		Shows("#staging-advice", "may load registration 500231 before its router has feature 100231").
		Shows("#stages", "5 minutes apart").
		Submit("#publish-staged").
		Shows("#uptake", "No router that follows the feed is in contact", "will have it by").
		Follow("#next-stage a").
		Shows("h1", "(stage 2)").Shows("#rollout-state", "Scheduled").Shows("#edits", "500231").Lacks("#edits", "clk7")
	s.As(s.Viewer).Get(paths.Fleet).Shows("#upcoming", "(stage 2)").Shows("#routers", "No router has reported yet")
}

func TestARefusedCanaryFormKeepsWhatWasTyped(t *testing.T) {
	s := withClicks(t)
	page := s.As(s.Owner).Get(paths.Change(s.Approved(s.Proposed(fleet.SetField("clk14"))).ID)).
		Submit("#start-canary", "labels", "tier=canery", "percent", "10").Is(http.StatusUnprocessableEntity).
		Shows("#canary[open] #f-canary-labels-notes", "no router in contact is among tier=canery 10%")
	if got := page.Value("labels") + " " + page.Value("percent"); got != "tier=canery 10" {
		t.Errorf("the form holds %q", got)
	}
}

func TestAnAdminFreezesPublishingWithoutScripts(t *testing.T) {
	s := withClicks(t)
	change := paths.Change(s.Approved(s.Proposed(fleet.SetField("clk14"))).ID)
	from := time.Now().Add(-time.Hour).Format(ui.MomentLayout)
	until := time.Now().Add(time.Hour).Format(ui.MomentLayout)
	freezes := s.As(s.Admin).Get(paths.Freezes).
		Submit("#add-freeze", "reason", "双十一", "from", until, "until", from).Is(http.StatusUnprocessableEntity).
		Shows("#f-until-notes", "must end after it starts").
		Submit("#add-freeze", "from", from, "until", until).
		Shows("#freezes", "双十一", "Frozen now")
	s.As(s.Owner).Get(change).Shows("#blockers", "Publishing is frozen until", "双十一").
		Shows("#publish[disabled]", "Publish")
	freezes.Submit("#freezes button").Shows("#freezes", "No freeze windows")
	s.As(s.Owner).Get(change).Submit("#publish").Shows("#status", "Published")
}
