package web_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

// withClock serves a site whose clock stands still. setClock takes a time in UTC.
func withClock(t *testing.T, start string) (s *pages.Server, setClock func(utc string)) {
	var now atomic.Pointer[time.Time]
	setClock = func(utc string) { now.Store(new(assert.Must(time.Parse("2006-01-02 15:04", utc))(t))) }
	setClock(start)
	config := services.Config{Now: func() time.Time { return *now.Load() }}
	s = pages.Serve(t, site.On(t, testkit.SQLite(t), config), web.Options{})
	s.Published(site.Clicks()...)
	return s, setClock
}

// travel sets the browser's zone, and waits until the pages follow it.
func travel(t *testing.T, tab *pages.Tab, zone string) {
	t.Helper()
	override := emulation.SetTimezoneOverrideParams{TimezoneID: zone}
	_, err := chromedp.Call(tab.Context, emulation.SetTimezoneOverride, override)
	assert.NoError(t, err)
	tab.Open(paths.Account)
	tab.Await("#time-zone", zone)
}

func TestTimesAndDatesAreInTheReadersZoneInChromium(t *testing.T) {
	t.Parallel()
	server, setClock := withClock(t, "2030-03-08 10:00")
	s := &reading{Server: server}
	setClock("2030-03-08 23:00") // 07:00 the next morning in Shanghai
	s.Published(fleet.SetField("next_morning"))
	s.tab = s.Browse(s.Admin)
	id := s.approved()

	t.Run("days and messages", func(t *testing.T) {
		travel(t, s.tab, "Asia/Shanghai")
		s.shows(t, "/features/100231?date=2030-03-08", "main", "clk7")
		s.lacks(t, paths.Audit+"?to=2030-03-08", "#audit", "change/2")
		s.shows(t, paths.Audit+"?from=2030-03-09", "#audit", "change/2", "2030-03-09 07:00")
		s.freeze(t, "Rush hour", s.Now(), s.Now().Add(time.Hour))
		s.shows(t, paths.Change(id), "#blockers", "until 2030-03-09 08:00 UTC+08:00")
	})
	t.Run("a time that the clocks skip or repeat is refused", func(t *testing.T) {
		travel(t, s.tab, "America/New_York")
		for typed, why := range map[string]string{"2030-03-10T02:30": "skip", "2030-11-03T01:30": "twice"} {
			s.tab.Open(paths.Change(id))
			s.tab.On("#schedule", `e.open = true, e.querySelector("[name=at]").value = "`+typed+`"`)
			s.tab.Follow("#set-schedule")
			s.tab.Await("#refusal", why)
		}
	})
	t.Run("a daily freeze keeps its hours", func(t *testing.T) {
		s.tab.Open(paths.Freezes)
		s.tab.Fill("reason", "Rush hour")
		s.tab.On("[name=from]", `e.value = "2030-03-09T17:00"`)
		s.tab.On("[name=until]", `e.value = "2030-03-09T19:00"`)
		s.tab.Choose("repeat", "daily")
		s.tab.Follow("#add-freeze")
		setClock("2030-03-11 21:30") // 17:30 in New York, whose clocks have gone forward
		s.shows(t, paths.Freezes, "#freezes", "Frozen now", "2030-03-11 19:00", "America/New_York")
	})
}

func TestAReaderWithoutScriptsChoosesAZone(t *testing.T) {
	t.Parallel()
	s, _ := withClock(t, "2030-03-08 10:00")
	id := s.Approved(s.Proposed(fleet.SetField("clk14"))).ID
	owner := s.As(s.Owner)
	account := owner.Get(paths.Account).
		Submit("#set-zone", "zone", "Shanghai").Is(http.StatusUnprocessableEntity).Shows("#refusal", "not a time zone").
		Submit("#set-zone", "zone", "Asia/Shanghai").Is(http.StatusOK)
	form := owner.Get(paths.Change(id)).Shows("#schedule", "Asia/Shanghai")

	// A form is read in the zone that it showed.
	account.Submit("#set-zone", "zone", "Europe/London")
	form.Submit("#set-schedule", "at", "2030-03-09T09:30").Shows("#due", "2030-03-09 01:30 UTC")
	due := assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t).Rollout
	assert.Equal(t, due.Kind, models.RolloutSchedule)
	assert.Equal(t, due.DueAt.Format(time.RFC3339), "2030-03-09T01:30:00Z")
}
