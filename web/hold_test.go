package web_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAHoldShowsOnEveryPageUntilAnAdminResumesOrDropsWhatWaits(t *testing.T) {
	s := withClicks(t)
	endpoint := receiver.New(t).Endpoint("Deploy bot", models.TopicPublished)
	assert.Must(s.AddEndpoint(t.Context(), s.Admin, endpoint))(t)
	id := s.Approved(s.Proposed(fleet.SetField("clk14"))).ID
	assert.Must(s.Schedule(t.Context(), s.Owner, id, models.NewSchedule{At: time.Now().Add(time.Hour)}))(t)
	assert.NoError(t, s.SetHold(t.Context(), state.Operator()))

	owner, admin := s.As(s.Owner), s.As(s.Admin)
	owner.Get(paths.Change(id)).Shows("#held", "not published until an admin resumes").
		Shows("#hold-banner", "on hold").Lacks("#hold-banner", "See what is waiting")
	owner.Get(paths.Fleet).Shows("main", "On hold")

	page := admin.Get(paths.Home).Follow("#hold-banner a").Shows("#held-rollouts", "A change")
	s.Published(site.Put(models.Datasource, 12, `{"description": "Queues a notification"}`))
	page = page.Submit("#resume", "drop_changes", fmt.Sprint(id)).Is(http.StatusConflict).
		Shows("#refusal", "has changed since you looked").Shows("#held-queues", "Deploy bot", "1 notification").
		Lacks("#held-queues", receiver.Token)
	page = page.Submit("#resume", "drop_queues", "1").Is(http.StatusOK).Shows("main", "are resumed")
	assert.Equal(t, page.Has("#hold-banner"), false)

	owner.Get(paths.Change(id)).Shows("#halted", "dropped it after a restore")
	admin.Get(paths.Endpoint(1)).Shows("main", "dropped by admin after a restore")
	admin.Get(paths.Hold).Shows("main", "Nothing is on hold")
}
