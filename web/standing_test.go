package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// reading is a site in one browser, which its tests share to save time. Its pages are in their final state when
// they are opened, so nothing needs waiting for.
type reading struct {
	*pages.Server
	tab      *pages.Tab
	features int64
}

func (s *reading) shows(t *testing.T, path, selector string, texts ...string) {
	t.Helper()
	s.tab.Open(path)
	got := s.tab.Text(selector)
	for _, want := range texts {
		assert.True(t, strings.Contains(got, want), "%s on %s lacks %q: %s", selector, path, want, got)
	}
}

func (s *reading) lacks(t *testing.T, path, selector, text string) {
	t.Helper()
	s.tab.Open(path)
	got := s.tab.Text(selector)
	assert.True(t, !strings.Contains(got, text), "%s on %s shows %q: %s", selector, path, text, got)
}

// stands checks that the list and the change's own page agree.
func (s *reading) stands(t *testing.T, id int64, words string) {
	t.Helper()
	s.shows(t, paths.Changes, fmt.Sprintf(`#changes li:has(a[href$="/%d"]) .badge`, id), words)
	s.shows(t, paths.Change(id), "#status", words)
}

// approved returns a change that touches nothing that another does.
func (s *reading) approved() int64 {
	s.features++
	value := fmt.Sprintf(`{"source_id": 12, "feature_config": {"field": "f%d"}}`, s.features)
	return s.Approved(s.Proposed(site.Put(models.Feature, s.features, value))).ID
}

// freeze sets a window until the test ends.
func (s *reading) freeze(t *testing.T, reason string, from, until time.Time) {
	t.Helper()
	request := models.NewFreeze{Reason: reason, From: from, Until: until}
	window := assert.Must(s.AddFreeze(t.Context(), s.Admin, request))(t)
	t.Cleanup(func() { s.As(s.Admin).Post(fmt.Sprint(paths.Freezes, "/", window.ID, "/delete")) })
}

func TestPagesSayHowAChangeStandsInChromium(t *testing.T) {
	t.Parallel()
	s := &reading{Server: withClicks(t)}
	s.tab = s.Browse(s.Admin)
	feed := rest.Serve(t, s.Site, api.Options{})
	fleet.Follow(t, feed.Client(s.Router), client.FollowOptions{Name: "east-1"})
	fleet.AwaitState(t, feed.Client(s.Viewer), "east-1", models.RouterCurrent)
	now := s.Now()
	inAnHour := models.NewSchedule{At: now.Add(time.Hour)}
	everyRouter := models.NewCanary{Audience: models.Audience{Percent: 100}, PromoteAfterSeconds: 3600}

	t.Run("overlapping freezes end with the last", func(t *testing.T) {
		id := s.approved()
		end := time.Date(now.Year()+2, time.June, 15, 12, 0, 0, 0, time.UTC)
		s.freeze(t, "Rush hour", now.Add(-time.Hour), now.Add(time.Hour))
		s.freeze(t, "Migration", now.Add(30*time.Minute), end)
		s.shows(t, paths.Change(id), "#blockers", end.Format("2006-01-"), "Rush hour", "Migration")
		s.stands(t, id, "Held by a freeze")
	})
	t.Run("an approved change goes through a freeze", func(t *testing.T) {
		id := s.approved()
		s.freeze(t, "Rush hour", now.Add(-time.Hour), now.Add(time.Hour))
		s.tab.Open(paths.Change(id))
		assert.Equal(t, strings.TrimSpace(s.tab.On("#publish-now", "e.textContent")), "Publish it anyway")
		emergency := models.Publication{Emergency: true, Reason: "An outage"}
		release := assert.Must(s.Publish(t.Context(), s.Admin, id, emergency))(t)
		for _, path := range []string{paths.Change(id), paths.Release(release.Revision), paths.Home} {
			s.lacks(t, path, "main", "without approval")
		}
	})
	t.Run("a schedule that a freeze will stop", func(t *testing.T) {
		id := s.approved()
		assert.Must(s.Schedule(t.Context(), s.Owner, id, inAnHour))(t)
		s.stands(t, id, "Scheduled")
		s.freeze(t, "Rush hour", now.Add(30*time.Minute), now.Add(2*time.Hour))
		s.shows(t, paths.Change(id), "#rollout-state", "will be suspended", "Rush hour")
		s.lacks(t, paths.Change(id), "#rollout-state", "It will be published")
		s.shows(t, paths.Fleet, "#upcoming", "Held by a freeze")
		s.stands(t, id, "Held by a freeze")
	})
	t.Run("a canary waits for a freeze, is aborted and is dismissed", func(t *testing.T) {
		id := s.approved()
		assert.Must(s.StartCanary(t.Context(), s.Owner, id, everyRouter))(t)
		s.stands(t, id, "Canary")
		s.freeze(t, "Rush hour", now.Add(30*time.Minute), now.Add(5*time.Hour))
		s.shows(t, paths.Change(id), "#rollout-state", "is not promoted", "Rush hour")
		s.lacks(t, paths.Change(id), "#rollout-state", "it is promoted at")
		assert.Must(s.AbortCanary(t.Context(), s.Person("bob", "owner"), id, ""))(t)
		s.stands(t, id, "Canary aborted")
		s.shows(t, paths.Change(id), "#halted", "bob aborted it")
		s.tab.Follow("#dismiss")
		s.stands(t, id, "Approved")
		s.lacks(t, paths.Fleet, "#upcoming", "aborted")
	})
	t.Run("a later stage, and a schedule that is suspended", func(t *testing.T) {
		change := s.Approved(s.Proposed(site.Many(1)...))
		assert.Must(s.Publish(t.Context(), s.Owner, change.ID, models.Publication{Staged: true}))(t)
		next := assert.Must(s.Rollout(t.Context(), s.Owner, change.ID))(t).NextStage
		s.stands(t, next, "Waiting stage")

		id := s.Approved(s.Proposed(fleet.SetField("clk14"))).ID
		assert.Must(s.Schedule(t.Context(), s.Owner, id, inAnHour))(t)
		s.Published(fleet.SetField("clk30"))
		s.tab.Open(paths.Change(id))
		s.tab.Await("#rollout-state", "Schedule suspended")
		s.stands(t, id, "Schedule suspended")
	})
	t.Run("drift that has moved on", func(t *testing.T) {
		const edit = `UPDATE t_feature_config SET feature_config = '{"field":"%s"}' WHERE feature_id = 100231`
		s.DB.Exec(t, fmt.Sprintf(edit, "first"))
		id := s.Approved(assert.Must(s.AdoptDrift(t.Context(), s.Owner, nil))(t)).ID
		s.shows(t, paths.Change(id), "#next-step", "Ready to publish")
		s.shows(t, paths.Fleet, "main", "Routers that read the tables differ from those that follow the feed")
		s.DB.Exec(t, fmt.Sprintf(edit, "second"))
		s.lacks(t, paths.Change(id), "#next-step", "Ready to publish")
		s.stands(t, id, "Outdated")
	})
	t.Run("a message that was sent again has not failed", func(t *testing.T) {
		hook := receiver.New(t)
		hook.Answer(http.StatusForbidden, "")
		receiver.Notify(t, s.Services, notify.Config{})
		endpoint := assert.Must(s.AddEndpoint(t.Context(), s.Admin, hook.Endpoint("Bot", models.TopicEmergency)))(t)
		assert.Must(s.TestEndpoint(t.Context(), s.Admin, endpoint.ID))(t)
		failed := paths.With(paths.Endpoint(endpoint.ID), "status", "failed")
		s.shows(t, failed, "#deliveries", "Test message")
		hook.Answer(http.StatusOK, "")
		s.tab.Follow(".redeliver")
		s.shows(t, failed, "#deliveries", "No deliveries here")
		s.lacks(t, failed, "#deliveries .tabs", "1")
	})
	t.Run("the audit log says what changed", func(t *testing.T) {
		update := models.UserUpdate{Roles: []models.Grant{"reviewer@ads"}}
		assert.Must(s.UpdateUser(t.Context(), s.Admin, "viewer", update))(t)
		team := models.Team{Name: models.DefaultTeam, Policy: models.Policy{Approvals: 1, RiskyApprovals: 2}}
		assert.Must(s.SaveTeam(t.Context(), s.Admin, team))(t)
		s.shows(t, paths.Audit, "#audit", "Roles: viewer → reviewer@ads", "Approvals if risky: 1 → 2")
		s.tab.Follow("[name=language]")
		s.shows(t, paths.Audit, "#audit", "修改了账号", "角色：只读成员 → 审核人@ads")
		s.shows(t, paths.People, "main", "审核人@ads")
		s.shows(t, paths.Changes, "#changes", "采纳用 SQL 做的修改")
		s.shows(t, paths.Endpoint(1), "#deliveries", "接收方返回了 HTTP 403")
	})
}
