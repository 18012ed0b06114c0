package registry_test

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAListAndAChangeAgreeOnWhatHoldsItUp(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		ctx := t.Context()
		s := site.On(t, db, services.Config{})
		s.Published(site.Clicks()...)
		id := s.Approved(s.Proposed(fleet.SetField("clk14"))).ID
		stands := func(want models.Standing) {
			t.Helper()
			listed := assert.Must(s.Changes(ctx, s.Viewer, state.ChangeFilter{}, state.Window{}))(t).Items[0]
			assert.Equal(t, listed.Status, models.Approved)
			assert.Equal(t, listed.Standing, want)
			assert.Equal(t, assert.Must(s.Change(ctx, s.Viewer, id))(t).Standing, want)
		}
		stands(models.Standing(models.Approved))

		for _, start := range []time.Duration{-time.Hour, 11 * time.Hour} {
			from := s.Now().Add(start)
			assert.Must(s.AddFreeze(ctx, s.Admin, models.NewFreeze{
				Reason: "Shift", From: from, Until: from.Add(14 * time.Hour),
				Repeat: models.Daily, TimeZone: "Europe/London",
			}))(t)
		}
		assert.Equal(t, assert.Must(s.Freezes(ctx, s.Viewer))(t)[0].TimeZone, "Europe/London")
		stands(models.StandingFrozen)
		_, err := s.Publish(ctx, s.Owner, id, models.Publication{})
		assert.Refused(t, err, models.Conflicting, "leave no gap: Shift")

		strict := models.Team{Name: models.DefaultTeam, Policy: models.DefaultPolicy()}
		strict.Policy.Replay = true
		assert.Must(s.SaveTeam(ctx, s.Admin, strict))(t)
		stands(models.StandingHeldByReplay)

		db.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field":"by_hand"}'`)
		assert.Must(s.Drift(ctx, s.Viewer))(t)
		stands(models.StandingOutdated)
	})
}
