package registry_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func (s *timedSite) scheduled(actor state.Actor, ahead time.Duration, ops ...models.Op) int64 {
	s.t.Helper()
	id := s.ready(ops...)
	must(s.Schedule(s.t.Context(), actor, id, models.NewSchedule{At: s.Now().Add(ahead)}))(s.t)
	return id
}

func TestScheduledChangesArePublishedOnceAndInOrderByWhicheverReplicaIsFirst(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		later := s.scheduled(s.Owner, 2*time.Hour, orders())
		sooner := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk14"))
		others := []*timedSite{s.replica(), s.replica()}
		s.pass(3 * time.Hour)
		others[0].await(later, "published")
		others[1].await(sooner, "published")
		var releases strings.Builder
		for _, release := range must(others[0].Releases(t.Context(), s.Viewer, false, state.Window{}))(t).Items {
			fmt.Fprintf(&releases, "%d by %s; ", release.ChangeID, release.Publisher)
		}
		equal(t, releases.String()+storedField(t, db)+s.told(), "2 by owner; 3 by owner; 1 by owner; clk14")
	})
}

func TestAScheduleIsSuspendedAsSoonAsItCannotSucceed(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.replica()
	overtaken := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk14"))
	s.Published(fleet.SetField("clk30"))
	s.await(overtaken, "approved, schedule halted feature 100231 has changed since the author saw it; bring the change up to date")

	orphaned := s.scheduled(s.Person("leaver", "owner"), time.Hour, orders())
	must(s.UpdateUser(t.Context(), s.Admin, "leaver", models.UserUpdate{Roles: []models.Grant{"viewer"}}))(t)
	s.await(orphaned, "approved, schedule halted leaver lacks the role owner in the team default")

	drifted := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk60"))
	s.DB.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field":"by hand"}'`)
	s.pass(time.Hour)
	s.await(drifted, "approved, schedule halted feature 100231 was edited with SQL; adopt that drift or put it back first")
	equal(t, storedField(t, s.DB), "by hand")
	equal(t, s.told(), "schedule.suspended A change\nschedule.suspended A change\nschedule.suspended A change")
}

func TestOnlyTheApprovedVersionIsEverPublishedByTheClock(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	edited, cancelled := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk14")), s.scheduled(s.Owner, time.Hour, orders())
	s.Approved(must(s.Amend(t.Context(), s.Owner, edited, models.Amendment{Version: 1, Ops: []models.Op{fleet.SetField("clk30")}}))(t))
	must(s.Unschedule(t.Context(), s.Owner, cancelled))(t)
	s.pass(2 * time.Hour)
	s.tick()
	equal(t, fmt.Sprintln(s.stands(edited), s.stands(cancelled), storedField(t, s.DB)), "approved approved clk7\n")

	refusal(s.Schedule(t.Context(), s.Owner, edited, models.NewSchedule{At: s.Now()}))(t, models.Invalid, "in the future")
	refusal(s.Schedule(t.Context(), s.Owner, s.Proposed(orders()).ID, models.NewSchedule{At: s.Now().Add(time.Hour)}))(t, models.Conflicting, "approvals")
}

func TestAFreezeStopsAllButEmergenciesMetadataAndOtherTeams(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		caught := s.scheduled(s.Owner, 90*time.Minute, orders())
		nightly := models.NewFreeze{Reason: "Rush hour", Team: "Default", From: s.Now().Add(time.Hour), Until: s.Now().Add(2 * time.Hour), Repeat: models.Daily}
		refusal(s.AddFreeze(t.Context(), s.Person("ads-admin", "admin@ads"), nightly))(t, models.Forbidden)
		freeze := must(s.AddFreeze(t.Context(), s.Admin, nightly))(t)
		id := s.ready(fleet.SetField("clk14"))
		refusal(s.Schedule(t.Context(), s.Owner, id, models.NewSchedule{At: s.Now().Add(49 * time.Hour)}))(t, models.Invalid, "2027-01-17 10:00 UTC: Rush hour")

		s.pass(90 * time.Minute)
		const frozen = "publishing is frozen until 2027-01-15 10:00 UTC: Rush hour"
		s.await(caught, "approved, schedule halted "+frozen)
		refusal(s.Publish(t.Context(), s.Owner, id, models.Publication{}))(t, models.Conflicting, frozen)
		equal(t, fmt.Sprint(must(s.Change(t.Context(), s.Owner, id))(t).Blockers), "["+frozen+"]")
		s.Published(site.Put(models.Datasource, 12, `{"description": "Clicks"}`))
		refusal(s.Publish(t.Context(), s.Owner, s.ready(site.Put(models.Datasource, 12, `{"team": "ads"}`)), models.Publication{}))(t, models.Conflicting, frozen)
		s.Published(site.Put(models.Datasource, 13, `{"team": "ads", "source_type": 3, "source_config": {"clientId": "ads"}}`))
		equal(t, must(s.Publish(t.Context(), s.Admin, id, models.Publication{Emergency: true, Reason: "An outage"}))(t).Flagged, true)

		s.pass(30 * time.Minute)
		s.Published(fleet.SetField("between two windows"))
		s.pass(23 * time.Hour)
		refusal(s.Publish(t.Context(), s.Owner, caught, models.Publication{}))(t, models.Conflicting, "2027-01-16 10:00")
		site.Check(t, s.DeleteFreeze(t.Context(), s.Admin, freeze.ID))
		must(s.Publish(t.Context(), s.Owner, caught, models.Publication{}))(t)
		equal(t, s.stands(caught), "published")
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
		refusal(s.AddFreeze(t.Context(), s.Admin, window))(t, models.Invalid, words)
	}
}

func TestAStagedPublishNeverLeavesARegistrationWithoutItsFeature(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newTimedSite(t, db)
		tables := func() string {
			return rows(t, db, "SELECT feature_id FROM t_feature_config ORDER BY 1") + " ← " + rows(t, db, "SELECT feature_id FROM t_feature_register")
		}
		id := s.ready(orders(), site.Put(models.Registration, 500231, `{"feature_id": 100232}`), site.Delete(models.Feature, 100231))
		offer := must(s.Rollout(t.Context(), s.Viewer, id))(t)
		equal(t, fmt.Sprint(offer.Stages), "[{[feature] {1 0 0}} {[registration] {0 1 0}} {[feature] {0 0 1}}]")
		equal(t, offer.StagingAdvice.String(), "a calling app may load registration 500231 before its router has feature 100232")

		must(s.Publish(t.Context(), s.Owner, id, models.Publication{Staged: true}))(t)
		equal(t, tables(), "100231\n100232 ← 100231")
		for _, want := range []string{"100231\n100232 ← 100232", "100232 ← 100232"} {
			id = must(s.Rollout(t.Context(), s.Viewer, id))(t).NextStage
			rest := must(s.Change(t.Context(), s.Viewer, id))(t)
			equal(t, fmt.Sprint(rest.Authors, rest.Approvers), "[owner] [reviewer]")
			equal(t, must(s.Rollout(t.Context(), s.Viewer, id))(t).Rollout.DueAt, s.Now().Add(5*time.Minute))
			s.pass(5 * time.Minute)
			s.await(id, "published")
			equal(t, tables(), want)
		}
		equal(t, must(s.Rollout(t.Context(), s.Viewer, id))(t).NextStage, 0)
		equal(t, must(s.Change(t.Context(), s.Viewer, id))(t).Title, "A change (stage 3)")
	})
}

func TestStagingIsAdvisedOnlyWhenItMatters(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	offer := func(ops ...models.Op) string {
		detail := must(s.Rollout(t.Context(), s.Viewer, s.Proposed(ops...).ID))(t)
		return fmt.Sprint(len(detail.Stages), " ", detail.StagingAdvice)
	}
	equal(t, offer(orders()), "0 ")
	equal(t, offer(orders(), site.Put(models.Registration, 500231, `{"description": "Clicks"}`)), "0 ")
	equal(t, offer(orders(), site.Put(models.Registration, 500231, `{"map_func": "long"}`)), "2 ")
	equal(t, offer(site.Delete(models.Feature, 100231), site.Delete(models.Registration, 500231)),
		"2 a router may drop feature 100231 while a calling app still has registration 500231")

	unapproved := s.Proposed(orders(), site.Delete(models.Registration, 500231)).ID
	refusal(s.Publish(t.Context(), s.Owner, unapproved, models.Publication{Staged: true}))(t, models.Conflicting, "approvals")
	refusal(s.Publish(t.Context(), s.Admin, unapproved, models.Publication{Staged: true, Emergency: true, Reason: "Now"}))(t, models.Invalid, "later stage")
}
