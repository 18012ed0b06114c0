package registry_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/models"
)

func (s *timedSite) scheduled(actor state.Actor, ahead time.Duration, ops ...models.Op) int64 {
	s.t.Helper()
	id := s.ready(ops...)
	assert.Must(s.Schedule(s.t.Context(), actor, id, models.NewSchedule{At: s.Now().Add(ahead)}))(s.t)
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
		for _, release := range assert.Must(others[0].Releases(t.Context(), s.Viewer, false, state.Window{}))(t).Items {
			fmt.Fprintf(&releases, "%d by %s; ", release.ChangeID, release.Publisher)
		}
		assert.Equal(t, releases.String()+storedField(t, db)+s.told(), "2 by owner; 3 by owner; 1 by owner; clk14")
	})
}

func TestAScheduleIsSuspendedAsSoonAsItCannotSucceed(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	s.replica()
	overtaken := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk14"))
	s.Published(fleet.SetField("clk30"))
	s.await(overtaken,
		"approved, schedule halted feature 100231 has changed since the author saw it; bring the change up to date")

	orphaned := s.scheduled(s.Person("leaver", "owner"), time.Hour, orders())
	assert.Must(s.UpdateUser(t.Context(), s.Admin, "leaver", models.UserUpdate{Roles: []models.Grant{"viewer"}}))(t)
	s.await(orphaned, "approved, schedule halted leaver lacks the role owner in the team default")

	drifted := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk60"))
	s.DB.Exec(t, `UPDATE t_feature_config SET feature_config = '{"field":"by hand"}'`)
	s.pass(time.Hour)
	s.await(drifted,
		"approved, schedule halted feature 100231 was edited with SQL; adopt that drift or put it back first")
	assert.Equal(t, storedField(t, s.DB), "by hand")
	assert.Equal(t, s.told(), "schedule.suspended A change\nschedule.suspended A change\nschedule.suspended A change")
}

func TestOnlyTheApprovedVersionIsEverPublishedByTheClock(t *testing.T) {
	t.Parallel()
	s := newTimedSite(t, testkit.SQLite(t))
	edited := s.scheduled(s.Owner, time.Hour, fleet.SetField("clk14"))
	cancelled := s.scheduled(s.Owner, time.Hour, orders())
	amendment := models.Amendment{Version: 1, Ops: []models.Op{fleet.SetField("clk30")}}
	s.Approved(assert.Must(s.Amend(t.Context(), s.Owner, edited, amendment))(t))
	assert.Must(s.Unschedule(t.Context(), s.Owner, cancelled))(t)
	s.pass(2 * time.Hour)
	s.tick()
	outcome := fmt.Sprintln(s.summary(edited), s.summary(cancelled), storedField(t, s.DB))
	assert.Equal(t, outcome, "approved approved clk7\n")

	_, err := s.Schedule(t.Context(), s.Owner, edited, models.NewSchedule{At: s.Now()})
	assert.Refused(t, err, models.Invalid, "in the future")
	_, err = s.Schedule(t.Context(), s.Owner, s.Proposed(orders()).ID, models.NewSchedule{At: s.Now().Add(time.Hour)})
	assert.Refused(t, err, models.Conflicting, "approvals")
}
