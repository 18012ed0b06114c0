package registry_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func onTier(tier string) models.NewCanary {
	return models.NewCanary{Audience: models.Audience{Labels: models.Labels{"tier": tier}}}
}

// followed runs a real follower for each tier, named after it.
func (s *timedSite) followed(tiers ...string) (followers []*fleet.Follower) {
	server := rest.Serve(s.t, s.Site, api.Options{})
	for _, tier := range tiers {
		options := client.FollowOptions{Name: tier, Labels: models.Labels{"tier": tier}, Apply: fleet.RefuseBad}
		followers = append(followers, fleet.Follow(s.t, server.Client(s.Router), options))
		fleet.AwaitState(s.t, server.Client(s.Viewer), tier, models.RouterCurrent)
	}
	return followers
}

func TestACanaryReachesOnlyItsRoutersUntilItIsPromoted(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		followers := s.followed("canary", "stable")
		canary, stable := followers[0], followers[1]
		id := s.ready(fleet.SetField("clk14"))
		assert.Equal(t, assert.Must(s.StartCanary(t.Context(), s.Owner, id, onTier("canary")))(t).Chosen, 1)
		canary.AwaitField("clk14")

		_, err := s.Publish(t.Context(), s.Owner, s.ready(fleet.SetField("clk30")), models.Publication{})
		assert.Refused(t, err, models.Conflicting, "in the canary of change 2")
		meanwhile := s.Published(orders())
		assert.Equal(t, assert.Must(s.AwaitUptake(t.Context(), s.Viewer, meanwhile.Revision, nil))(t).Applied, 2)
		served := fmt.Sprintln(canary.Field(), canary.Current().Len(models.Feature), stable.Field(), storedField(t, db))
		assert.Equal(t, served, "clk14 2 clk7 clk7\n")
		assert.Equal(t, assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t).Serving, 1)

		release := assert.Must(s.PromoteCanary(t.Context(), s.Owner, id))(t)
		assert.Equal(t, assert.Must(s.AwaitUptake(t.Context(), s.Viewer, release.Revision, nil))(t).Applied, 2)
		assert.Equal(t, canary.Current().Cursor, stable.Current().Cursor)
		promoted := fmt.Sprintln(stable.Field(), storedField(t, db), s.summary(id), s.told())
		assert.Equal(t, promoted, "clk14 clk14 published \n")
	})
}

func TestAnAbortedOrEditedCanaryIsTakenBackFromItsRouters(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	canary := s.followed("canary")[0]
	published := canary.Current().Cursor
	id := s.ready(fleet.SetField("clk14"), orders(), site.Delete(models.Registration, 500231))
	for _, end := range []struct {
		by   func()
		want string
	}{
		{
			by:   func() { assert.Must(s.AbortCanary(t.Context(), s.Owner, id, "too slow"))(t) },
			want: "approved, canary halted owner aborted it: too slow",
		},
		{
			by: func() {
				assert.Must(s.Amend(t.Context(), s.Owner, id, models.Amendment{Version: 1, Title: "Reworded"}))(t)
			},
			want: "in_review",
		},
	} {
		assert.Must(s.StartCanary(t.Context(), s.Owner, id, onTier("canary")))(t)
		canary.AwaitField("clk14")
		end.by()
		canary.AwaitField("clk7")
		assert.Equal(t, canary.Current().Cursor, published)
		assert.Equal(t, s.summary(id), end.want)
		_, err := s.PromoteCanary(t.Context(), s.Owner, id)
		assert.Refused(t, err, models.Conflicting, "no running canary")
	}
	assert.Equal(t, s.told(), "canary.aborted A change\ncanary.aborted Reworded")
}

func TestARefusalAbortsACanaryAndVoidsItsApprovals(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	canary := s.followed("canary")[0]
	id := s.ready(fleet.SetField("bad"))
	assert.Must(s.StartCanary(t.Context(), s.Owner, id, onTier("canary")))(t)
	s.await(id, "in_review, canary halted the router canary refused it: the field is bad")
	_, err := s.Publish(t.Context(), s.Owner, id, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "0 of the 1 approvals")
	becomes(t, "current", func() string { return s.fleetLine("state") })
	assert.Equal(t, fmt.Sprintln(canary.Field(), storedField(t, s.DB), s.told()), "clk7 clk7 canary.aborted A change\n")
}

func TestAReleaseThatWouldBreakACanaryAbortsIt(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.serves("r1", 0, "tier=a")
	s.serves("r2", 0, "tier=b")
	s.Published(site.Put(models.Datasource, 13, `{"source_type": 3, "source_config": {"clientId": "other"}}`))
	needsSource := s.ready(site.Put(models.Feature, 7, `{"source_id": 13, "feature_config": {"field": "f"}}`))
	sharesItem := s.ready(fleet.SetField("clk14"))
	assert.Must(s.StartCanary(t.Context(), s.Owner, needsSource, onTier("a")))(t)
	_, err := s.StartCanary(t.Context(), s.Owner, sharesItem, onTier("a"))
	assert.Refused(t, err, models.Conflicting, "busy with the canary of change 3")
	assert.Must(s.StartCanary(t.Context(), s.Owner, sharesItem, onTier("b")))(t)

	s.Published(site.Delete(models.Datasource, 13))
	assert.Equal(t, s.summary(needsSource),
		"approved, canary halted after release 3 it fails its checks: "+
			"feature 7: it refers to data source 13, which does not exist")
	assert.Equal(t, s.summary(sharesItem), "approved, canary active")
	emergency := models.Publication{Emergency: true, Reason: "An outage"}
	assert.Must(s.Publish(t.Context(), s.Admin, s.ready(fleet.SetField("clk30")), emergency))(t)
	assert.Equal(t, s.summary(sharesItem), "approved, canary halted release 4 changed feature 100231")
}

func TestACanaryNeedsApprovalAndAnAudience(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.serves("r1", 0, "tier=canary")
	start := func(id int64, canary models.NewCanary) (*models.RolloutDetail, error) {
		return s.StartCanary(t.Context(), s.Owner, id, canary)
	}
	assert.Refused(t, assert.ErrorOf(start(s.Proposed(orders()).ID, onTier("canary"))), models.Conflicting, "approvals")
	_, err := start(s.ready(site.Put(models.Feature, 100231, `{"owner": "ads"}`)), onTier("canary"))
	assert.Refused(t, err, models.Conflicting, "nothing that routers read")
	id := s.ready(orders())
	_, err = start(id, onTier("canery"))
	assert.Refused(t, err, models.Invalid, "no router in contact is among tier=canery")
	assert.Refused(t, assert.ErrorOf(start(id, models.NewCanary{})), models.Invalid, "labels, a percentage or both")
	_, err = start(id, models.NewCanary{Audience: models.Audience{Percent: 101}})
	assert.Refused(t, err, models.Invalid, "1 to 100")
	_, err = start(id, models.NewCanary{Version: 2, Audience: models.Audience{Percent: 100}})
	assert.Refused(t, err, models.Conflicting, "version 1, not 2")
	_, err = s.StartCanary(t.Context(), s.Person("outsider", "owner@ads"), id, onTier("canary"))
	assert.Refused(t, err, models.Forbidden)
}

func TestACanaryIsPromotedOnlyWhenAllItsRoutersOutliveTheHealthyTime(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.serves("r1", 0, "tier=canary")
	s.serves("r2", 0, "tier=canary")
	id, request := s.ready(fleet.SetField("clk14")), onTier("canary")
	request.PromoteAfterSeconds = 60
	assert.Must(s.StartCanary(t.Context(), s.Owner, id, request))(t)
	counting := func() string {
		return fmt.Sprint(!assert.Must(s.Rollout(t.Context(), s.Viewer, id))(t).Rollout.DueAt.IsZero())
	}
	report := func(names ...string) {
		for _, name := range names {
			s.serves(name, id, "tier=canary")
		}
	}

	report("r1")
	s.tick()
	assert.Equal(t, counting(), "false") // r2 does not have it yet
	report("r2")
	becomes(t, "true", counting)

	s.pass(61 * time.Second)
	report("r1")
	s.tick()
	assert.Equal(t, s.summary(id), "approved, canary active") // r2 may have crashed
	s.pass(40 * time.Second)
	becomes(t, "false", counting) // and now it is silent

	report("r1", "r2")
	becomes(t, "true", counting)
	s.pass(61 * time.Second)
	report("r1", "r2")
	s.await(id, "published")
	assert.Equal(t, storedField(t, s.DB), "clk14")
}

func TestAPercentageIsStableAndOnlyGrows(t *testing.T) {
	t.Parallel()
	const routers = 2000
	var chosen, chosenTwice int
	for i := range routers {
		router := models.RouterIdentity{Name: fmt.Sprint("router-", i)}
		if !(models.Audience{Percent: 10}).Includes(7, router) {
			continue
		}
		chosen++
		assert.Equal(t, models.Audience{Percent: 25}.Includes(7, router), true)
		if (models.Audience{Percent: 10}).Includes(8, router) {
			chosenTwice++
		}
	}
	if chosen < 160 || chosen > 240 || chosenTwice > chosen/4 {
		t.Errorf("10%% of %d routers is %d, and %d of them are in another change's too", routers, chosen, chosenTwice)
	}
	assert.Equal(t, models.Audience{Percent: 100}.Includes(7, models.RouterIdentity{}), false)
}
