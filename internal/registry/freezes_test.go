package registry_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAFreezeStopsAllButEmergenciesMetadataAndOtherTeams(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		caught := s.scheduled(s.Owner, 90*time.Minute, orders())
		nightly := models.NewFreeze{
			Reason: "Rush hour", Team: "Default",
			From: s.Now().Add(time.Hour), Until: s.Now().Add(2 * time.Hour), Repeat: models.Daily,
		}
		_, err := s.AddFreeze(t.Context(), s.Person("ads-admin", "admin@ads"), nightly)
		assert.Refused(t, err, models.Forbidden)
		freeze := assert.Must(s.AddFreeze(t.Context(), s.Admin, nightly))(t)
		id := s.ready(fleet.SetField("clk14"))
		_, err = s.Schedule(t.Context(), s.Owner, id, models.NewSchedule{At: s.Now().Add(49 * time.Hour)})
		assert.Refused(t, err, models.Invalid, "2027-01-17 10:00 UTC: Rush hour")

		s.pass(90 * time.Minute)
		const frozen = "publishing is frozen until 2027-01-15 10:00 UTC: Rush hour"
		s.await(caught, "approved, schedule halted "+frozen)
		_, err = s.Publish(t.Context(), s.Owner, id, models.Publication{})
		assert.Refused(t, err, models.Conflicting, frozen)
		assert.Equal(t, fmt.Sprint(assert.Must(s.Change(t.Context(), s.Owner, id))(t).Blockers), "["+frozen+"]")
		s.Published(site.Put(models.Datasource, 12, `{"description": "Clicks"}`))
		handover := s.ready(site.Put(models.Datasource, 12, `{"team": "ads"}`))
		_, err = s.Publish(t.Context(), s.Owner, handover, models.Publication{})
		assert.Refused(t, err, models.Conflicting, frozen)
		const ofAds = `{"team": "ads", "source_type": 3, "source_config": {"clientId": "ads"}}`
		s.Published(site.Put(models.Datasource, 13, ofAds))
		emergency := models.Publication{Emergency: true, Reason: "An outage"}
		assert.Equal(t, assert.Must(s.Publish(t.Context(), s.Admin, id, emergency))(t).Flagged, true)

		s.pass(30 * time.Minute)
		s.Published(fleet.SetField("between two windows"))
		s.pass(23 * time.Hour)
		_, err = s.Publish(t.Context(), s.Owner, caught, models.Publication{})
		assert.Refused(t, err, models.Conflicting, "2027-01-16 10:00")
		assert.NoError(t, s.DeleteFreeze(t.Context(), s.Admin, freeze.ID))
		assert.Must(s.Publish(t.Context(), s.Owner, caught, models.Publication{}))(t)
		assert.Equal(t, s.summary(caught), "published")
	})
}

func TestAFreezeWindowMustMakeSense(t *testing.T) {
	t.Parallel()
	s := site.New(t)
	now := s.Now()
	for words, window := range map[string]models.NewFreeze{
		"reason is required":     {From: now, Until: now.Add(time.Hour)},
		"from is required":       {Reason: "r", Until: now.Add(time.Hour)},
		"end after it starts":    {Reason: "r", From: now.Add(time.Hour), Until: now},
		"already over":           {Reason: "r", From: now.Add(-2 * time.Hour), Until: now.Add(-time.Hour)},
		"before it starts again": {Reason: "r", From: now, Until: now.Add(24 * time.Hour), Repeat: models.Daily},
		"daily, weekly":          {Reason: "r", From: now, Until: now.Add(time.Hour), Repeat: "monthly"},
		"no team":                {Reason: "r", From: now, Until: now.Add(time.Hour), Team: "nobody"},
	} {
		assert.Refused(t, assert.ErrorOf(s.AddFreeze(t.Context(), s.Admin, window)), models.Invalid, words)
	}
}
